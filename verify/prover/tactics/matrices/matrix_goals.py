"""Equations, comparisons and `psd` goals about matrices."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import partial
from itertools import chain, islice

from certiform.verify.kernel import polynomial as poly
from certiform.verify.kernel.building import ONE, TRUE, eq, ge, le
from certiform.verify.kernel.normal import expanded, normal
from certiform.verify.kernel.rules import Fact, RefusedError
from certiform.verify.kernel.terms import Term
from certiform.verify.language.outline import ProvedStep
from certiform.verify.prover.engine import memoised
from certiform.verify.prover.engine.goals import CLOSING, Goal, Move
from certiform.verify.prover.engine.scope import Scope, Technique, restated
from certiform.verify.prover.engine.solver import ask_solver
from certiform.verify.prover.engine.state import FAILURES
from certiform.verify.prover.laws import matrix_laws
from certiform.verify.prover.laws.deriving import at
from certiform.verify.prover.laws.matrix_laws import Q, S
from certiform.verify.prover.laws.vector_laws import dot, norm2, norm_positive, vanishes
from certiform.verify.prover.numbers import words
from certiform.verify.prover.numbers.atoms import has_matrices, has_op, opposite, relation
from certiform.verify.prover.numbers.indices import counters
from certiform.verify.prover.numbers.words import matrix_sub, zeros
from certiform.verify.prover.tactics.induction import starts
from certiform.verify.prover.tactics.matrices.completion import Multiple, Zero, summed
from certiform.verify.prover.tactics.matrices.entry_sums import contractions
from certiform.verify.prover.tactics.matrices.letter_equations import shorter_sums
from certiform.verify.prover.tactics.matrices.rewrite_system import System
from certiform.verify.prover.tactics.matrices.trace_products import by_products
from certiform.verify.prover.tactics.matrices.trace_squares import by_squares
from certiform.verify.prover.tactics.matrices.word_basis import Vectors, unknowns
from certiform.verify.prover.tactics.vectors.norms import readied

SHARE = 0.6
"""The most of the remaining time that one way may take."""
WHOLE_SHARE = 0.85
"""The same for all of them together, which leaves some to the tactics for other kinds."""
_COLUMNS = "#k"
"""How the arbitrary number of columns of a matrix that tests another is named."""


_Way = Callable[[], Fact]


def rewriting(goal: Goal) -> Iterator[Move]:
    """Equations become rewriting rules, and what is left of a comparison is a sum of squares.

    Before: trace(Q^T*A^T*A*Q) >= 0, given Q*Q^T = I
    After: norm(A)^2 >= 0
    """
    yield Move("", partial(_within_its_share, goal), CLOSING)


def _within_its_share(goal: Goal) -> Fact:
    """In the first round, a goal that awaits an induction gets only a glance."""
    scope = goal.scope
    briefly = not scope.state.effort and _awaits_induction(goal)
    with scope.state.within(SHARE if briefly else WHOLE_SHARE):
        return _at_once(scope, goal.written, briefly)


def cases(goal: Goal) -> Iterator[Move]:
    """Cases on a disjunction about matrices among the facts.

    Before: A*B = 0, given A = 0 or B = 0
    After: A*B = 0, given A = 0; and given B = 0
    """
    for fact in goal.scope.facts:
        either = opposite(*fact.formula.args) if fact.formula.op == "not" else fact.formula
        if either.op == "or" and has_matrices(either):
            rest = goal.scope.forgetting([fact])
            proofs = (partial(_in_case, rest, case, goal.written) for case in either.args)
            yield Move("", partial(_from_cases, goal, fact, list(proofs)), CLOSING)
            return


def _from_cases(goal: Goal, either: Fact, proofs: list[_Way]) -> Fact:
    return restated(goal.written, either, *(proof() for proof in proofs))


def _awaits_induction(goal: Goal) -> bool:
    inductions = (start for n in counters(goal.f) for start in starts(goal.scope, n))
    return Technique.INDUCTION not in goal.scope.path and any(inductions)


def _in_case(scope: Scope, case: Term, formula: Term) -> Fact:
    denial = memoised.linearly(Term("not", case), tuple(scope.known.values()))
    return denial or memoised.discharge(case, scope.assuming(case).prove(formula))


def _first(scope: Scope, ways: Iterable[_Way]) -> Fact:
    for way in ways:
        with suppress(*FAILURES), scope.state.within(SHARE):
            return way()
    raise RefusedError("no law of matrices gives it")


def _at_once(scope: Scope, formula: Term, briefly: bool) -> Fact:
    """With no induction."""
    scope = readied(scope.knowing(*_roots_of_norms(formula)), formula)
    if formula.op == "psd":
        return _positive(scope, formula.args[0])
    if formula.op != "matrix_eq":
        return _comparison(scope, formula, briefly)
    left, right = formula.args
    if (
        right.op == "identity"
        and left.op == "matrix_mul"
        and left.args[1:] == (_inverse(left.args[0]),)
    ):
        return _invertible(scope, left.args[0])
    return _equation(scope, formula, briefly)


def _inverse(matrix: Term) -> Term | None:
    return Term("inverse", matrix) if matrix.shape[0] == matrix.shape[1] else None


def _roots_of_norms(formula: Term) -> Iterator[Fact]:
    free = normal(formula).free
    squares = (t for t in formula.subterms() if t.op == "norm2" and t.free <= free)
    return (
        (norm_positive(*square.args) for square in squares) if has_op(formula, "pow") else iter(())
    )


def _told(scope: Scope, fact: Fact, line: str) -> Fact:
    scope.state.accounts.setdefault(fact, (ProvedStep(line, fact.formula, scope.local),))
    return fact


def _equation(scope: Scope, formula: Term, briefly: bool = False) -> Fact:
    """By rewriting; or since the coefficients that are left, or the squared norm, are 0."""
    system, difference = System(scope, formula), matrix_sub(*formula.args)
    for _ in chain([None], system.growing(briefly)):
        if zero := system.vanishing(difference):
            return _told(scope, restated(formula, zero.fact), "rewriting with the equations")
    if briefly:
        raise RefusedError("the equations do not give it")
    rest, gap = system.simplified(difference)

    def termwise() -> Fact:
        parts = [Multiple(gap)]
        for word, coefficient in rest.items():
            zero = Zero.of(_comparison(scope, eq(poly.to_term(coefficient))))
            parts.append(Multiple(zero.times(words.product(word, difference.shape[0]))))
        return summed(difference, parts).fact

    def by_length() -> Fact:
        return vanishes(difference, _comparison(scope, le(norm2(difference))))

    is_constant = any(poly.as_constant(each) for each in rest.values())
    return restated(formula, _first(scope, [by_length] if is_constant else [termwise, by_length]))


def _tester(scope: Scope, matrix: Term, columns: Term | None = None) -> Term:
    """An arbitrary matrix that this one can multiply."""
    columns = columns or scope.fresh(_COLUMNS, "integer", matrix)
    name, _ = scope.fresh("z", "real", matrix).value
    return Term("matrix", matrix.shape[1], columns, value=name)


def _invertible(scope: Scope, matrix: Term) -> Fact:
    """It takes only 0 to 0, and it takes I − inv(matrix)·matrix to 0."""
    tester, inverse = _tester(scope, matrix), Term("inverse", matrix)
    lost = eq(words.times(matrix, tester), zeros(tester))
    shown = _equation(scope.assuming(lost), eq(tester, zeros(tester)))
    rest = matrix_sub(matrix_laws.identity(matrix), words.times(inverse, matrix))
    law = matrix_laws.with_columns(memoised.discharge(lost, shown), tester, rest)
    left = at(law, {}, at("inverse", {Q: matrix}))
    both = at("one-sided-inverse", {Q: inverse, S: matrix}, left)
    return _told(scope, both, "the inverse exists, since only 0 is taken to 0")


def _positive(scope: Scope, matrix: Term) -> Fact:
    mirrored = scope.prove(eq(words.turned(matrix), matrix))

    def by_testing(tester: Term) -> Fact:
        form = _comparison(scope, ge(dot(tester, words.times(matrix, tester))))
        return matrix_laws.tested(matrix, mirrored, tester, form)

    testers = [_tester(scope, matrix)]
    if any(each.shape[1] == ONE for each in words.matrices_in(matrix)):
        testers.insert(0, _tester(scope, matrix, ONE))
    fact = _first(scope, (partial(by_testing, tester) for tester in testers))
    return _told(scope, fact, "it is symmetric, and its quadratic form is not negative")


def _comparison(scope: Scope, formula: Term, briefly: bool = False) -> Fact:
    for law in contractions, shorter_sums:
        if equations := list(law(scope, formula, *(fact.formula for fact in scope.facts))):
            return scope.by_rewriting(formula, equations, partial(_of_traces, briefly=briefly))
    return _of_traces(scope, formula, briefly)


def _of_traces(scope: Scope, formula: Term, briefly: bool = False) -> Fact:
    system = System(scope, formula)
    for _ in chain([None], system.growing(briefly)):
        if system.reduced(formula) == TRUE:
            return _told(scope, system.follows(formula), "rewriting with the equations")
    system.test_equations()
    goal, numbers = system.reduced(formula), system.numbers
    if fact := ask_solver(numbers, goal, numbers.about(goal) if goal.free else numbers.facts):
        return system.follows(formula, fact)
    return _first(scope, islice(_ways(system, goal), 1 if briefly else None))


def _ways(system: System, goal: Term) -> Iterator[_Way]:
    """With ever longer words, and each set of them once."""
    terms = [goal, *(fact.formula for fact in system.numbers.facts)]
    sizes = {size for each in system.seen for size in each.shape if size.op == "variable"}
    space = Vectors(system, terms, frozenset(k for k in sizes if k.value[0].startswith(_COLUMNS)))
    found = relation(goal)
    keys = unknowns(expanded(found.f)) if found else set()
    is_linear = all(len(key) == 1 and key[0][1] == 1 for key in keys)
    tried = set()
    for longer in range(2 if system.scope.state.effort < 2 else 3):
        vectors = space.candidates(longer)
        products = [partial(by_products, system, space, vectors, new) for new in (0, 2, 1)]
        yield from products if not longer and not is_linear else ()
        for across in False, True:
            useful = space.useful(vectors, True)
            if not across:
                useful += [v for v in vectors if v.word != v.middle and v not in useful]
                useful += space.as_written()
            has_roots = any(each.word != each.middle for each in useful)
            if (key := (tuple(useful), across and has_roots)) not in tried:
                tried.add(key)
                yield partial(by_squares, system, space, useful, across)
        yield from (
            products if (not longer and is_linear) or (longer and system.scope.state.effort) else ()
        )
