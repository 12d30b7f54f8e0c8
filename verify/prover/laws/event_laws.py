"""Bounds on a probability: bound the event's indicator at one outcome, and take the mean.

An event is a formula at `OUTCOME`. No variable ranges over formulas, so most of these laws are
functions of the event.
"""

from collections.abc import Sequence
from functools import cache, lru_cache

from certiform.verify.kernel import rules
from certiform.verify.kernel.building import (
    MINUS_ONE,
    ONE,
    ZERO,
    add,
    all_of,
    any_of,
    between,
    div,
    eq,
    for_each,
    ge,
    gt,
    implies,
    le,
    lt,
    mul,
    neg,
    number,
    power,
    sub,
)
from certiform.verify.kernel.outcomes import (
    almost_surely,
    body_of,
    indicator,
    integrable,
    mean,
    probability,
)
from certiform.verify.kernel.probability import X
from certiform.verify.kernel.rules import Fact
from certiform.verify.kernel.terms import Term
from certiform.verify.prover.engine import memoised
from certiform.verify.prover.engine.scope import restated
from certiform.verify.prover.laws.deriving import A, B, C, J, M, N, algebraic, at, parts, prove
from certiform.verify.prover.laws.expectation_laws import (
    alike,
    between_integrable,
    combined,
    constant,
    granted,
    law_of,
    mean_of_sum,
    member,
    positive,
    square_sign,
    surely,
    use,
)
from certiform.verify.prover.laws.range_laws import added_up, f, for_each_of


def fails(event: Term) -> Term:
    return event.args[0] if event.op == "not" else Term("not", event)


@lru_cache(maxsize=5_000)
def has_probability(event: Term) -> Fact:
    """The indicator is integrable."""
    return between_integrable(indicator(event), constant(ZERO)[0], constant(ONE)[0])


def in_the_mean(weighted: Sequence[tuple[Term, Fact]], *facts: Fact) -> Fact:
    """A weighted sum of integrable terms is not negative, by the facts: nor is its mean."""
    whole, opened, _ = combined(weighted)
    sign = surely(ge(body_of(whole.formula.args[0])), *facts)
    return restated(ge(opened.formula.args[1]), positive(whole, sign, None), opened)


def from_0_to_1(event: Term) -> Fact:
    exists, (one, own) = has_probability(event), constant(ONE)
    sides = in_the_mean([(ONE, exists)]), in_the_mean([(ONE, one), (MINUS_ONE, exists)])
    return restated(between(ZERO, probability(event), ONE), *sides, own)


def partitioned(event: Term, cells: Sequence[Term], *facts: Fact) -> Fact:
    """P(event) = ΣP(cell), where by the facts it almost surely is the cells' disjoint union."""
    weighted = [(ONE, has_probability(cell)) for cell in cells] or [(ZERO, constant(ZERO)[0])]
    whole, opened, _ = combined(weighted)
    same = alike(probability(event), body_of(whole.formula.args[0]), *facts)
    return restated(eq(probability(event), add(*map(probability, cells))), same, opened)


def complement(event: Term) -> Fact:
    """P(event) = 1 − P(not event)."""
    other = fails(event)
    whole, opened, _ = combined([(ONE, constant(ONE)[0]), (MINUS_ONE, has_probability(other))])
    same = alike(probability(event), body_of(whole.formula.args[0]))
    return restated(
        eq(probability(event), sub(ONE, probability(other))), same, opened, constant(ONE)[1]
    )


def union_bound(event: Term, others: Sequence[Term], *facts: Fact) -> Fact:
    """P(event) ≤ ΣP(other), where by the facts it almost surely implies one of the others."""
    weighted = [(MINUS_ONE, has_probability(event)), *((ONE, has_probability(x)) for x in others)]
    bound = le(probability(event), add(*map(probability, others)))
    return restated(bound, in_the_mean(weighted, *facts))


def union_over_a_range(
    event: Term, i: Term, first: Term, last: Term, each: Term, cover: Fact
) -> Fact:
    """P(event) ≤ Σᵢ P(each). By `cover`, the event a.s. fails if `each` does at every i."""
    one = indicator(each)
    count, inside = Term("sum", i, first, last, one), memoised.assume(between(first, i, last))
    signs = for_each_of(i, first, last, restated(ge(one)))
    below = at("sum-exceeds-term", {f(i): one, M: first, N: last, J: i}, signs, inside)
    few = memoised.assume(lt(count, ONE))
    none = for_each_of(i, first, last, restated(fails(each), below, few))
    facts = (
        cover,
        memoised.discharge(few.formula, none),
        added_up(i, first, last, restated(ge(one))),
    )
    values = {member(False, i): one, M: first, N: last}
    exist = for_each_of(i, first, last, has_probability(each))
    exists, opened, _ = parts(use(mean_of_sum(False), values, exist))
    shown = in_the_mean([(MINUS_ONE, has_probability(event)), (ONE, exists)], *facts)
    total = Term("sum", i, first, last, probability(each))
    return restated(le(probability(event), total), shown, opened)


def none_of(i: Term, first: Term, last: Term, each: Term) -> Term:
    return for_each(i, first, last, fails(each))


def by_markov(event: Term, level: Term, exists: Fact, *facts: Fact) -> Fact:
    """level·P(event) ≤ E(Y), for the Y that `exists` shows integrable.

    By the facts, almost surely Y ≥ 0, and Y ≥ level in the event.
    """
    size = body_of(exists.formula.args[0])
    cases = any_of(all_of(eq(B), ge(C)), all_of(eq(B, ONE), ge(C, A)))
    line = at(algebraic(le(mul(A, B), C), cases), {A: level, B: indicator(event), C: size})
    shown = in_the_mean([(neg(level), has_probability(event)), (ONE, exists)], line, *facts)
    return restated(le(mul(level, probability(event)), mean(size)), shown)


def null_if_no_mean(event: Term, exists: Fact, *facts: Fact) -> Fact:
    """E(Y) = 0 gives P(event) = 0. By the facts, almost surely Y ≥ 0, and Y > 0 in the event."""
    size = body_of(exists.formula.args[0])
    none = memoised.assume(eq(mean(size)))
    zero = granted(parts(use("mean-positive", {X: size}, exists, *facts))[2], none)
    return rules.discharge(none.formula, partitioned(event, [], zero, *facts))


@cache
def markov() -> Fact:
    """If X is integrable and not negative, and c > 0: P(X ≥ c) ≤ E(X)/c."""
    given = [memoised.assume(each) for each in (integrable(X), almost_surely(ge(X)), gt(C))]
    line = by_markov(ge(X, C), C, *given[:2])
    return law_of([prove(le(probability(ge(X, C)), div(mean(X), C)), by=[line, given[2]])], *given)


@cache
def cantelli() -> Fact:
    """If E(X) ≤ 0: P(X ≥ 0)·E(X²) ≤ E(X²) − E(X)². That is Markov's inequality for (1 − a·X)²."""
    given = [memoised.assume(integrable(each)) for each in (X, power(X, 2))]
    (one, own), first, second, chance = (
        constant(ONE),
        mean(X),
        mean(power(X, 2)),
        probability(ge(X)),
    )
    weighted = [(ONE, one), (mul(number(-2), A), given[0]), (power(A, 2), given[1])]
    exists, opened, _ = combined(weighted)
    size, negative = body_of(exists.formula.args[0]), memoised.assume(le(A))
    large = surely(all_of(ge(size), implies(ge(X), ge(size, ONE))), negative, seconds=rules.SECONDS)
    line = by_markov(ge(X), ONE, exists, large)
    value = add(ONE, mul(number(-2), A, first), mul(power(A, 2), second))
    general = rules.discharge(le(A), restated(le(chance, value), line, opened, own))
    by = [at(general, {A: each}) for each in (div(first, second), div(ONE, first))]
    by += [positive(given[1], square_sign(X), None), from_0_to_1(ge(X))]
    bound = le(mul(chance, second), sub(second, power(first, 2)))
    return law_of([prove(implies(le(first), bound), by=by)], *given)
