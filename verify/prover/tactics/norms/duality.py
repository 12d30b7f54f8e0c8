"""The way in: norms become numbers, and z3 combines the laws that relate them."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial

from certiform.verify.kernel import rules
from certiform.verify.kernel.building import ONE, div, dual, eq, ge, le, mul, neg
from certiform.verify.kernel.normal import normal
from certiform.verify.kernel.norms import EUCLIDEAN, MAX, OPERATOR, N, U, gram, less, norm_in
from certiform.verify.kernel.rules import Fact, RefusedError
from certiform.verify.kernel.terms import Term
from certiform.verify.prover.engine import memoised
from certiform.verify.prover.engine.goals import CLOSING, Goal, Move
from certiform.verify.prover.engine.scope import Scope, restated
from certiform.verify.prover.engine.solver import ask_solver
from certiform.verify.prover.engine.universals import plainly
from certiform.verify.prover.laws import matrix_laws, norm_laws, spectral_laws
from certiform.verify.prover.laws.deriving import A, B, C, J, M, X, algebraic, at, parts
from certiform.verify.prover.laws.vector_laws import summand
from certiform.verify.prover.numbers.atoms import (
    RANGES,
    has_matrices,
    has_op,
    opaque_atoms,
    replaced,
)
from certiform.verify.prover.numbers.words import turned
from certiform.verify.prover.squares.interpolation import Member
from certiform.verify.prover.squares.parameters import shown
from certiform.verify.prover.tactics.algebra.abstraction import by_names
from certiform.verify.prover.tactics.norms.decomposition import as_multiple
from certiform.verify.prover.tactics.norms.eigenvalues import Spectra
from certiform.verify.prover.tactics.norms.lengths import Lengths, directed, free_parts
from certiform.verify.prover.tactics.norms.smoothness import add_classes, smooth_functions
from certiform.verify.prover.tactics.vectors import inner_products
from certiform.verify.prover.tactics.vectors.relevance import with_instances

TEXT = "Hölder's and the triangle inequality, at the norms in sight"
GRAM_SECONDS = 2.0


def duality(goal: Goal) -> Iterator[Move]:
    """Each norm is a number. Hölder's inequality, the triangle and smoothness relate them.

    Before: dot(g, polar(M)) >= norm(g, nuc) - 2*norm(g - M, nuc)
    After: a >= x - 2*z, given b = y and abs(a - b) <= z and x <= y + z
    """
    known = [*goal.scope.known, *(each.step for each in goal.scope.recurrences)]
    in_sight = (part for term in (goal.f, *known) for part in term.subterms())
    if not any(directed(part) or part.op in ("norm_in", "eig", "smooth_in") for part in in_sight):
        return
    if goal.is_comparison:
        yield Move(TEXT, partial(prove, goal.scope, goal.written), CLOSING)
        if goal.is_inequality and (bounds := [*_over_ranges(goal)]):
            run = partial(_with_bounds, bounds, goal)
            yield Move("the triangle inequality, over a range", run, CLOSING)
    elif goal.f.op == "matrix_eq" and goal.f.args[0] not in goal.scope.asked:
        yield from _equation(goal)


def _with_bounds(facts: list[Fact], goal: Goal) -> Fact:
    """With each norm replaced by its bound."""
    table = {each.formula.args[0]: each.formula.args[1] for each in facts}
    wider = goal.scope.knowing(*facts, goal.scope.prove(goal.like(replaced(goal.f, table))))
    if found := ask_solver(wider, goal.formula, wider.facts):
        return found
    raise RefusedError("the bounds do not give it")


def _over_ranges(goal: Goal) -> Iterator[Fact]:
    """The norm of a multiple of a sum is at most that multiple of the sum of the terms' norms."""
    scope = goal.scope
    for length in (each for each in free_parts(goal.f) if each.op == "norm_in"):
        matrix, norm = length.args
        weight, total = as_multiple(matrix) or (ONE, matrix)
        if total.op != "matrix_sum" or (positive := shown(scope, ge(weight))) is None:
            continue
        index, first, last, body = total.args
        values = {summand(index): body, M: first, J: last, N: norm}
        law = at(norm_laws.triangle_over_a_range(), values)
        if forwards := plainly(scope, law.formula.args[0]):
            own, bound = (within := memoised.detach(law, forwards)).formula.args
            scaled = at(norm_laws.homogeneous(), {X: weight, U: total, N: norm})
            given = eq(A, mul(norm_laws.size(X), B)), ge(X), le(B, C)
            numbers = {A: length, X: weight, B: own, C: bound}
            yield at(algebraic(le(A, mul(X, C)), *given), numbers, scaled, positive, within)


def _equation(goal: Goal) -> Iterator[Move]:
    """With each named norm's direction written out; or since the difference has the norm 0."""
    scope, difference = goal.scope, less(*goal.f.args)
    if equations := _named_directions([goal.f], MAX, OPERATOR, EUCLIDEAN):
        yield Move("", partial(scope.by_rewriting, goal.formula, equations), CLOSING)
    lengths = (part for part in free_parts(*scope.known) if part.op == "norm_in")
    for norm in dict.fromkeys(x.args[1] for x in lengths if x.args[0].shape == difference.shape):
        if not has_op(goal.f, "transpose", "inverse"):
            yield Move(TEXT, partial(_vanishes, goal, difference, norm), CLOSING)


def _vanishes(goal: Goal, difference: Term, norm: Term) -> Fact:
    short = prove(goal.scope, le(norm_in(difference, norm)))
    return restated(goal.formula, short, at("norm-definite", {U: difference, N: norm}))


def _named_directions(terms: list[Term], *norms: Term) -> list[Fact]:
    found = []
    for part in free_parts(*map(normal, terms)):
        if part.op == "steepest" and (norm := part.args[1]) in norms:
            is_unit = norm == EUCLIDEAN
            law = parts(rules.textbook("euclidean-norm"))[1] if is_unit else None
            found.append(at(law or norm_laws.named_direction(norm), {U: part.args[0]}))
    return found


def _definitions(scope: Scope) -> list[Fact]:
    """The equations that give a name, or a gradient, its value."""
    found: dict[Term, Fact] = {}
    for fact in (each for each in scope.known.values() if each.formula.op == "matrix_eq"):
        for name, value in fact.formula.args, fact.formula.args[::-1]:
            is_name = name.op in ("matrix", "grad") and normal(name) not in found
            if is_name and name not in value.subterms() and value.op != "transpose":
                found[normal(name)] = restated(Term("matrix_eq", name, value), fact)
                break
    return [*found.values()]


def _isometries(scope: Scope) -> Iterator[tuple[Term, Fact]]:
    """Each matrix Q of which QᵀQ = I is known, with that equation."""
    for fact in (each for each in scope.known.values() if each.formula.op == "matrix_eq"):
        left, right = fact.formula.args
        is_product = (left.op, right.op, len(left.args)) == ("matrix_mul", "identity", 2)
        if is_product and normal(gram(left.args[1])) == normal(left):
            yield left.args[1], fact


def prove(scope: Scope, formula: Term) -> Fact:
    """A comparison, with ever more of the laws."""
    scope = with_instances(scope, formula)
    lengths = _lengths(scope, formula)
    for stage in _stages(lengths):
        stage()
        lengths.triangles()
        lengths.holder()
        if fact := _solved(lengths, formula):
            return fact
    return _by_other_tactics(_lengths(scope, formula), formula)


def _lengths(scope: Scope, formula: Term) -> Lengths:
    stated = [f.formula for f in scope.stated if has_matrices(f.formula)]
    terms = [formula, *(each for each in stated if each.op not in ("forall", "every"))]
    equations = [*_definitions(scope), *_named_directions(terms, MAX, OPERATOR)]
    for root in (each for each in free_parts(*terms) if each.op == "matrix_root"):
        if positive := scope.known.get(normal(Term("psd", *root.args))):
            equations += matrix_laws.root_equations(positive)
    isometries = [*_isometries(scope)]
    lengths = Lengths(scope, terms, [*equations, *(equation for _, equation in isometries)])
    for matrix, equation in isometries:
        lengths.learn(at(spectral_laws.of_isometry(), {U: matrix}, equation))
        lengths.add(matrix, OPERATOR)
        lengths.add(turned(matrix), OPERATOR)
    add_classes(lengths)
    Spectra(lengths).relate()
    return lengths


def _stages(lengths: Lengths) -> list[Callable[[], object]]:
    def widest() -> None:
        lengths.summands()
        lengths.comparisons(with_new=True)

    return [lengths.entries, lengths.products, partial(lengths.comparisons, with_new=False), widest]


def _solved(lengths: Lengths, formula: Term) -> Fact | None:
    own = (each for each in lengths.scope.facts if each.formula.op != "every")
    premises = [*own, *lengths.facts.values()]
    quickly = memoised.linearly(formula, premises, [*lengths.equations, *lengths.attained])
    return quickly or ask_solver(lengths.scope, formula, premises, lengths.equations)


def best_steps(goal: Goal) -> Iterator[Move]:
    """Each "for all" at the points in sight, and at the best step from each in the function's norm.

    Before: norm(grad(f, x), dual(N))^2 <= 2*L*(f(x) - c), given for all u: f(u) >= c
    After: the same, given f(x - norm(g, dual(N))/L*steepest(g, N)) >= c for g = grad(f, x)
    """
    scope, found = goal.scope, []
    for smooth in smooth_functions(scope):
        for point in Member(smooth.membership, [goal.f]).points:
            slope = smooth.grad(point)
            length = neg(div(norm_in(slope, dual(smooth.norm)), smooth.bound))
            step = norm_laws.scale(length, norm_laws.direction(slope, smooth.norm))
            for fact in scope.known.values():
                if fact.formula.op == "every" and fact.formula.args[0].shape == point.shape:
                    places = point, Term("matrix_add", point, step)
                    found += [memoised.specialise(fact, each) for each in places]
    if found and goal.is_comparison and not has_op(goal.f, *RANGES):
        yield Move(TEXT, partial(prove, scope.knowing(*found), goal.written), CLOSING)


def _by_other_tactics(lengths: Lengths, formula: Term) -> Fact:
    """By a sum of squares, if the goal has inner products; or else as a goal about numbers."""
    lengths.triangles()
    lengths.holder()
    scope, simple = lengths.scope, lengths.simple(formula)
    if has_op(simple, "trace", "value") and (squares := _of_squares(lengths)):
        with suppress(RefusedError):
            wider = scope.knowing(*squares)
            return scope.briefly(partial(inner_products.prove, wider, formula), GRAM_SECONDS)
    if not any(atom.op in ("exp", "log", "pow") for atom in opaque_atoms(simple)):
        raise RefusedError("the laws of norms do not give it")
    wider = scope.knowing(*lengths.facts.values()).rewritten(lengths.equations)
    numbers = [each for each in wider.facts if each.formula.op in ("le", "lt", "eq")]
    return rules.arithmetic(formula, [by_names(wider, simple, numbers)], lengths.equations, 0)


def _of_squares(lengths: Lengths) -> list[Fact]:
    """What is known of each direction, in inner products."""
    found = []
    for unit, short in lengths.short.items():
        if bound := lengths.square_bound(unit, EUCLIDEAN):
            wanted = le(Term("norm2", unit), bound.formula.args[1])
            found.append(restated(wanted, bound, at(norm_laws.euclidean(), {U: unit})))
        own = short.formula.args[0]
        found += [each for each in lengths.facts.values() if _is_about(each.formula, own)]
    return found


def _is_about(formula: Term, length: Term) -> bool:
    """Whether it is an inner product of this direction, or a bound on one."""
    inner = (part for part in formula.subterms() if part.op == "dot")
    is_linear = formula.op == "eq" or formula.args[0].op == "abs"
    return (
        is_linear and not has_op(formula, "value") and any(length.args[0] in x.args for x in inner)
    )
