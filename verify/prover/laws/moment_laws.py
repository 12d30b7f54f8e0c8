"""The laws by which moments exist: Minkowski's, Hölder's and Lyapunov's, without their constants.

They are about squares. `finite(S, k)` says that S^(k/2) is integrable, so that a number or a matrix
whose `square` is S has a moment of order k.
"""

from fractions import Fraction
from functools import cache

from certiform.verify.kernel import rules
from certiform.verify.kernel.building import (
    MINUS_ONE,
    ONE,
    ZERO,
    add,
    all_of,
    between,
    eq,
    exp,
    ge,
    le,
    mul,
    neg,
    number,
    power,
)
from certiform.verify.kernel.outcomes import almost_surely, body_of, integrable, known
from certiform.verify.kernel.probability import U, V, X, Y, Z, a, t
from certiform.verify.kernel.rules import SECONDS, Fact
from certiform.verify.kernel.terms import Term
from certiform.verify.prover.engine import memoised
from certiform.verify.prover.engine.scope import restated
from certiform.verify.prover.laws.deriving import (
    NEXT,
    A,
    B,
    C,
    K,
    M,
    algebraic,
    at,
    of,
    parts,
    prove,
)
from certiform.verify.prover.laws.exp_log import exp_increasing
from certiform.verify.prover.laws.expectation_laws import (
    at_next,
    average,
    between_integrable,
    by_range,
    combined,
    constant,
    each_one,
    granted,
    inner,
    law_of,
    member,
    minus,
    one_longer,
    own_mean,
    passed_on,
    positive,
    pulled_out,
    square,
    square_sign,
    surely,
    times,
    tower,
    use,
)
from certiform.verify.prover.laws.range_laws import EXTREMES, empty, over
from certiform.verify.prover.numbers.atoms import sqrt

ORDERS = 1, 2, 4
"""Of the moments that pass through sums and products. Each doubles the degree of these laws."""
TWO = number(2)


def raised(squared: Term, order: int) -> Term:
    return power(squared, Fraction(order, 2))


def finite(squared: Term, order: int) -> Term:
    return integrable(raised(squared, order))


def _dominated(body: Term, weighted: list[tuple[Term, Fact]], *given: Term) -> Fact:
    """A law: a body is integrable, since algebra puts it between 0 and a weighted sum."""
    high, sure = combined(weighted)[0], memoised.assume(almost_surely(all_of(*given)))
    bounds = between(ZERO, body, body_of(high.formula.args[0]))
    shown = between_integrable(body, constant(ZERO)[0], high, surely(bounds, sure, seconds=SECONDS))
    return law_of([shown], *(f for _, f in weighted if f.assumptions), sure)


@cache
def linear_growth(order: int) -> Fact:
    """Z ≤ a·(X + Y), for squares."""
    weight = {1: add(ONE, power(a, 2)), 2: a, 4: mul(TWO, a, a)}[order]
    weighted = [(weight, memoised.assume(finite(each, order))) for each in (X, Y)]
    return _dominated(raised(Z, order), weighted, ge(X), ge(Y), ge(Z), le(Z, mul(a, add(X, Y))))


@cache
def product_growth(order: int) -> Fact:
    """Z ≤ X·Y, for squares with moments of twice the order."""
    weighted = [(ONE, memoised.assume(finite(each, 2 * order))) for each in (X, Y)]
    return _dominated(raised(Z, order), weighted, ge(X), ge(Y), ge(Z), le(Z, mul(X, Y)))


@cache
def lower_order(order: int, higher: int) -> Fact:
    """The square X has each moment below one that it has."""
    weighted = [(ONE, memoised.assume(finite(X, higher))), (ONE, constant(ONE)[0])]
    return _dominated(raised(X, order), weighted, ge(X))


def grown(
    order: int, term: Term, weight: Term, sources: list[tuple[Term, Fact]], *by: Fact
) -> Fact:
    """A term has a moment, if its square is at most `weight` times those of two that have it."""
    (one, first), (other, second) = sources
    values = {X: square(one), Y: square(other), Z: square(term), a: weight}
    signs = map(square_sign, (term, one, other))
    return use(linear_growth(order), values, first, second, *by, *signs)


@cache
def first_moment(of_matrices: bool) -> tuple[Fact, Fact]:
    """From integrable to a moment of order 1, and back: for the matrix U, or the number X."""
    if of_matrices:
        there, back = parts(memoised.textbook("integrable-norm"))
        return there, back
    exists, size = memoised.assume(integrable(X)), memoised.assume(finite(square(X), 1))
    column = Term("scale", X, Term("identity", ONE))
    scaled = parts(pulled_out(column, 1, None, exists))[0]
    there = restated(size.formula, use(first_moment(True)[0], {U: column}, scaled))
    root = sqrt(square(X))
    inside = surely(between(neg(root), X, root), seconds=SECONDS)
    back = between_integrable(X, combined([(MINUS_ONE, size)])[0], size, inside)
    return law_of([there], exists), law_of([back], size)


def as_moment(exists: Fact) -> Fact:
    """From integrable(T): T has a moment of order 1."""
    body = body_of(exists.formula.args[0])
    return use(first_moment(bool(body.shape))[0], {U if body.shape else X: body}, exists)


def as_integrable(body: Term, moment: Fact) -> Fact:
    return use(first_moment(bool(body.shape))[1], {U if body.shape else X: body}, moment)


@cache
def within_two(op: str) -> Fact:
    """The square of the sum, or of an extreme, of `A` and `B` is at most twice theirs."""
    return algebraic(le(square(Term(op, A, B)), mul(TWO, add(square(A), square(B)))))


def of_two(op: str, one: Term, other: Term) -> Fact:
    """The same, for any two terms."""
    if not one.shape:
        return at(within_two(op), {A: one, B: other})
    bound = le(square(Term(op, one, other)), mul(TWO, add(square(one), square(other))))
    return restated(bound, square_sign(minus(one, other)))


@cache
def over_a_range(op: str, order: int) -> Fact:
    """A sum or an extreme has each moment that all its terms have."""
    body = member(op == "matrix_sum")
    given = each_one(finite(square(body), order))

    def first(last: Term, begun: Fact) -> Fact:
        whole = raised(square(over(op, body, last)), order)
        if op in EXTREMES:
            return restated(integrable(whole), granted(rules.specialise(given, M), begun))
        none = granted(empty(op, body, last), begun)
        return passed_on(constant(ZERO)[0], whole, surely(eq(ZERO, whole), rewriting=[none]))

    def step(before: Fact) -> Fact:
        longer, shorter, last = (
            one_longer(op, body),
            over(op, body, K),
            member(bool(body.shape), NEXT),
        )
        joined = longer.formula.args[1]
        both = [(shorter, before), (last, at_next(given))]
        shown = grown(order, joined, TWO, both, of_two(joined.op, *joined.args))
        whole = raised(square(over(op, body, NEXT)), order)
        same = surely(eq(raised(square(joined), order), whole), rewriting=[longer])
        return passed_on(shown, whole, same)

    shown = by_range(op, finite(square(over(op, body, K)), order), first, step)
    begun = [memoised.assume(each) for each in sorted(shown.assumptions - {given.formula})]
    return law_of([shown], given, *begun)


@cache
def conditional_jensen(of_matrices: bool) -> Fact:
    """If U, or X, has a second moment, so has its E_t, whose square is at most E_t of the square.

    Nothing is known yet of the square of m = E_t(U). So the mean is taken of ‖U − m‖² times
    w = 1/(1 + ‖m‖²), which keeps each of its three parts integrable.
    """
    body = U if of_matrices else X
    second = memoised.assume(integrable(square(body)))
    exists = as_integrable(
        body, use(lower_order(1, 2), {X: square(body)}, second, square_sign(body))
    )
    centre, zero = average(body, t), constant(ZERO)[0]
    is_known, size = tower(exists, t)[0], square(centre)
    weight = power(add(ONE, size), -1)
    lever, share = times(weight, centre), mul(weight, size)
    signs = square_sign(body), square_sign(centre)

    def knows(term: Term) -> Fact:
        return granted(rules.composed(known(term, t)), is_known)

    def by_algebra(formula: Term, b: Term, *given: Term) -> Fact:
        """A fact about the size `A`, and about `B` and `C`."""
        there = {A: size, B: b, C: inner(centre, body)}
        return at(algebraic(formula, ge(A), *given), there)

    w, cross = power(add(ONE, A), -1), inner(lever, body)
    apart = [square_sign(minus(body, times(side, centre))) for side in (ONE, MINUS_ONE)]
    sure = [*signs, *apart]
    given = ge(B), le(mul(TWO, C), add(A, B)), le(mul(number(-2), C), add(A, B))
    bounds = all_of(
        between(ZERO, mul(w, B), B),
        between(ZERO, mul(w, A), ONE),
        between(neg(add(ONE, B)), mul(w, C), add(ONE, B)),
        ge(mul(w, add(A, B, mul(number(-2), C)))),
    )
    bounded = granted(by_algebra(bounds, square(body), *given), *sure)
    one = constant(ONE)[0]
    low, high = (combined([(side, one), (side, second)])[0] for side in (MINUS_ONE, ONE))
    damped = mul(weight, square(body))
    pieces = [
        (ONE, between_integrable(damped, zero, second, bounded)),
        (number(-2), between_integrable(cross, low, high, bounded)),
        (ONE, between_integrable(share, zero, one, bounded)),
    ]
    whole, _, opened = combined(pieces, t)
    means = [
        pulled_out(damped, 0, t, knows(weight), second, pieces[0][1]),
        pulled_out(cross, 0, t, knows(lever), exists, pieces[1][1]),
        own_mean(pieces[2][1], knows(share)),
    ]
    above = average(square(body), t)
    cancelling = by_algebra(le(A, B), above, ge(mul(w, add(B, neg(A)))))
    below = surely(
        le(size, above), cancelling, signs[1], positive(whole, bounded, t), opened, *means
    )
    shown = between_integrable(size, zero, tower(second, t)[1], below, signs[1])
    return law_of([shown, below], second)


@cache
def exp_of_bounded() -> Fact:
    """A² ≤ B gives exp(A)² ≤ exp(1 + B)."""
    by = of(exp_increasing(), add(A, A), add(ONE, B)), of("exp-of-sum", A, A)
    return prove(le(square(exp(A)), exp(add(ONE, B))), le(square(A), B), by=by)


@cache
def cauchy_schwarz(of_matrices: bool) -> Fact:
    """E⟨U, V⟩² ≤ E‖U‖²·E‖V‖², or the same of X and Y, from the means of a few squares."""
    one, other = (U, V) if of_matrices else (X, Y)
    bodies = square(one), inner(one, other), square(other)
    exist = [memoised.assume(integrable(each)) for each in bodies]
    first, cross, second = (average(each, None) for each in bodies)
    facts = []
    for x, y in (ONE, ZERO), (ZERO, ONE), (second, cross), (cross, add(first, ONE)):
        weights = mul(x, x), mul(number(-2), x, y), mul(y, y)
        whole, opened, _ = combined(list(zip(weights, exist, strict=True)))
        sign = positive(whole, square_sign(minus(times(x, one), times(y, other))), None)
        facts.append(restated(ge(opened.formula.args[1]), sign, opened))
    return law_of([rules.arithmetic(le(square(cross), mul(first, second)), facts)], *exist)
