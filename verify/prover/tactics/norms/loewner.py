"""Bounds on an operator norm or an extreme eigenvalue, as `psd` goals and facts."""

from collections.abc import Iterator
from functools import partial

from certiform.verify.kernel import rules
from certiform.verify.kernel.building import (
    ONE,
    ZERO,
    all_of,
    div,
    eq,
    ge,
    le,
    lt,
    mul,
    neg,
    stated,
)
from certiform.verify.kernel.normal import normal
from certiform.verify.kernel.norms import MAX, NUCLEAR, OPERATOR, Q, R, U, gram, less
from certiform.verify.kernel.operators import OPERATORS
from certiform.verify.kernel.rules import Fact, RefusedError
from certiform.verify.kernel.terms import Term
from certiform.verify.prover.engine import memoised
from certiform.verify.prover.engine.goals import CLOSING, COMMITTING, Goal, Move
from certiform.verify.prover.engine.scope import Scope, restated
from certiform.verify.prover.engine.solver import ask_solver
from certiform.verify.prover.laws import eigenvalue_laws, matrix_laws, norm_laws, spectral_laws
from certiform.verify.prover.laws.deriving import X, at, parts
from certiform.verify.prover.laws.matrix_laws import psd
from certiform.verify.prover.numbers.atoms import (
    atoms,
    by_size,
    coefficients,
    has_matrices,
    relation,
    sqrt,
)
from certiform.verify.prover.numbers.rational_functions import linear, tidy
from certiform.verify.prover.numbers.words import times
from certiform.verify.prover.squares.parameters import shown
from certiform.verify.prover.tactics.norms.decomposition import as_multiple
from certiform.verify.prover.tactics.norms.eigenvalues import given_of
from certiform.verify.prover.tactics.norms.lengths import directed, free_parts
from certiform.verify.prover.tactics.vectors.relevance import with_instances

TEXT = "a bound on a spectrum is an inequality between matrices"


def _sides(term: Term) -> tuple[bool, ...]:
    """Whether it is the best bound from above on a spectrum, from below, both or neither."""
    if term.op == "norm_in":
        return (True,) * (term.args[1] == OPERATOR)
    if term.op != "eig":
        return ()
    ends = {True: ONE, False: normal(term.args[0].shape[0])}
    return tuple(is_upper for is_upper, end in ends.items() if term.args[1] == end)


def _meaning(scope: Scope, atom: Term, bound: Term, is_upper: bool) -> tuple[Fact, Term, Term]:
    """A law by which a bound on the atom is the same as a formula about matrices; and both."""
    matrix, compared = atom.args[0], (le if is_upper else ge)(atom, bound)
    if atom.op == "norm_in":
        room = psd(less(mul(bound, bound), gram(matrix)))
        return spectral_laws.ball(matrix, bound), compared, all_of(ge(bound), room)
    if not (given := given_of(scope, matrix)):
        raise RefusedError("the matrix is not known to have eigenvalues")
    room = psd(less(bound, matrix) if is_upper else less(matrix, bound))
    return eigenvalue_laws.extremes(matrix, bound, *given), compared, room


def _bound_in(scope: Scope, term: Term, atom: Term) -> tuple[Term, bool] | None:
    """The bound on an atom, and whether it is from above, that `term` >= 0 amounts to."""
    match coefficients(term, atom):
        case [rest, slope]:
            bound = tidy(div(neg(rest), slope))
        case [rest, middle, slope] if middle == ZERO and atom.op == "norm_in":
            bound = sqrt(tidy(div(neg(rest), slope)))
        case _:
            return None
    if atom not in bound.subterms():
        for is_upper in _sides(atom):
            if shown(scope, Term("lt" if is_upper else "gt", slope, ZERO)):
                return bound, is_upper
    return None


def loewner(goal: Goal) -> Iterator[Move]:
    """Bounds on spectra become `psd` facts, and one in the goal becomes a `psd` goal.

    Before: norm(I(d) - A, op) <= 1, given psd(A) and eig_max(A) <= 2
    After: psd(I(d) - (I(d) - A)^T*(I(d) - A)), given psd(A) and psd(2*I(d) - A)
    """
    scope, formula = goal.scope, normal(goal.formula)
    if goal.f.op == "pd":
        whole = stated(OPERATORS["pd"].stands_for, goal.f)
        yield Move("", partial(scope.prove, whole), COMMITTING)
        return
    if not (has_matrices(formula) and scope.asked.isdisjoint(free_parts(*formula.args[:1]))):
        return
    own = [atom for atom in free_parts(formula) if _sides(atom)]
    if goal.op == "eq" and own:
        halves = partial(scope.prove, all_of(ge(goal.f), le(goal.f)))
        yield Move("", halves, CLOSING)
        return
    for atom in sorted(own, key=by_size, reverse=True) if goal.op == "ge" else ():
        if atom in atoms(goal.f) and (found := _bound_in(scope, goal.f, atom)):
            yield Move(TEXT, partial(_as_a_goal, goal, atom, *found), CLOSING)
    for atom in atoms(goal.f) if goal.op == "ge" else ():
        is_max = atom.op == "norm_in" and (atom.args[0].shape[1], atom.args[1]) == (ONE, MAX)
        if is_max and (line := linear(goal.f, atom)) and shown(scope, lt(line[0])):
            yield Move("entry by entry", partial(_by_entries, goal, atom, line[1]), CLOSING)
    if new := [x for x in _of_roots(goal) if normal(x.formula) not in scope.known]:
        yield Move("the square root", partial(scope.knowing(*new).prove, goal.written), CLOSING)
    if any(map(_sides, free_parts(formula, *scope.known))):
        yield Move(TEXT, partial(_with_facts, scope, goal.written), CLOSING)
    elif polars := [part for part in free_parts(formula) if _is_polar(part)]:
        laws = [x for part in polars for x in parts(at("polar-decomposition", {U: part.args[0]}))]
        if new := [each for each in laws if normal(each.formula) not in scope.known]:
            best = [norm_laws.attained(part.args[0], OPERATOR)[1] for part in polars]
            run = partial(scope.knowing(*new, *best).prove, goal.written)
            yield Move("the polar decomposition", run, CLOSING)


def _of_roots(goal: Goal) -> Iterator[Fact]:
    """Each square root that is written is `psd`. That of a square, or of AᵀA, has a closed form."""
    scope = goal.scope
    for root in (each for each in free_parts(goal.written) if each.op == "matrix_root"):
        square = normal(root.args[0])
        _, word = as_multiple(square) or (ONE, square)
        half = times(*word.args[len(word.args) // 2 :]) if word.op == "matrix_mul" else word
        known = scope.known.get(Term("psd", normal(half))) if half.shape == square.shape else None
        if known and normal(times(half, half)) == square:
            unique = parts(at("positive-root", {Q: square, R: half}))[1]
            yield restated(eq(matrix_laws.root(square), half), unique, known)
        elif normal(gram(half)) == square:
            yield at(spectral_laws.root_of_gram(), {U: half})
        elif known := scope.known.get(psd(square)):
            yield memoised.detach(parts(at("positive-root", {Q: square}))[0], known)


def _is_polar(term: Term) -> bool:
    is_nuclear = term.op == "norm_in" and term.args[1] == NUCLEAR
    return is_nuclear or (term.op == "svd_power" and directed(term) is not None)


def _by_entries(goal: Goal, atom: Term, bound: Term) -> Fact:
    scope, vector = goal.scope, Term("matrix", U.shape[0], ONE, value=U.value)
    law = at(spectral_laws.max_by_entries(), {vector: atom.args[0], X: bound})
    return _from_a_bound(goal, scope.apply(law, {}))


def _as_a_goal(goal: Goal, atom: Term, bound: Term, is_upper: bool) -> Fact:
    scope = goal.scope
    law, compared, needed = _meaning(scope, atom, bound, is_upper)
    fact = restated(compared, law, _with_facts(scope, needed))
    signs = [norm_laws.not_negative(*atom.args)] if atom.op == "norm_in" else []
    return _from_a_bound(goal, fact, *signs)


def _from_a_bound(goal: Goal, *facts: Fact) -> Fact:
    if found := ask_solver(goal.scope, goal.formula, [*facts, *goal.scope.facts]):
        return found
    raise RefusedError("the bound does not give the goal")


def _with_facts(scope: Scope, formula: Term) -> Fact:
    """Each spectral atom gives its `psd` fact, and is then a number like any other."""
    scope = with_instances(scope, formula)
    in_goal = set(free_parts(normal(formula)))
    for fact in scope.facts:
        found = relation(fact.formula)
        own = [x for x in atoms(found.f) if has_matrices(x)] if found and found.op == "ge" else []
        if found and len(own) == 1 and own[0] not in in_goal and _sides(own[0]):
            bounded = _bound_in(scope.forgetting([fact]), found.f, own[0])
            if bounded and not has_matrices(bounded[0]):
                law, compared, meant = _meaning(scope, own[0], *bounded)
                if known := memoised.linearly(compared, [fact]):
                    scope = scope.forgetting([fact]).knowing(restated(meant, law, known))
    names: dict[Term, Term] = {}
    for atom in sorted(filter(_sides, free_parts(normal(formula), *scope.known)), key=by_size):
        for is_upper in _sides(atom):
            law, _, meant = _meaning(scope, atom, atom, is_upper)
            scope = scope.knowing(restated(meant, law))
        names[atom] = scope.fresh("s", "real", formula, *names.values())
    if not names:
        return scope.prove(formula)
    equations = [eq(atom, name) for atom, name in names.items()]
    for equation in equations:
        scope = scope.defining(equation)
    fact = scope.by_rewriting(formula, [*map(memoised.assume, equations)])
    law = rules.instance(
        rules.discharge(all_of(*equations), fact), {y: x for x, y in names.items()}
    )
    return restated(formula, law)
