"""Hoeffding's and Bernstein's bounds on a generating function, and the tail that either gives.

The form of both is that of a sub-gamma variable, as in Boucheron, Lugosi and Massart,
“Concentration inequalities”, chapter 2. With the scale 0 it is sub-Gaussian.
"""

from collections.abc import Sequence
from fractions import Fraction
from functools import cache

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
    exp,
    ge,
    gt,
    implies,
    le,
    log,
    lt,
    mul,
    neg,
    number,
    power,
    sub,
    variable,
)
from certiform.verify.kernel.calculus import differentiate
from certiform.verify.kernel.obligations import monotone_condition
from certiform.verify.kernel.outcomes import almost_surely, body_of, integrable, known
from certiform.verify.kernel.probability import X, t
from certiform.verify.kernel.rules import Fact
from certiform.verify.kernel.substitution import substitute
from certiform.verify.kernel.terms import Term
from certiform.verify.prover.engine import memoised
from certiform.verify.prover.engine.scope import restated
from certiform.verify.prover.laws.deriving import A, B, C, algebraic, at, of, prove, scaled
from certiform.verify.prover.laws.exp_log import exp_increasing
from certiform.verify.prover.laws.expectation_laws import (
    average,
    between_integrable,
    combined,
    constant,
    granted,
    law_of,
    own_mean,
    positive,
    surely,
)

RATE, CENTRE, VARIANCE, SCALE, FACTOR = map(variable, ("λ", "μ", "v", "β", "κ"))
LOW, HIGH, CHANCE, EXPONENT = map(variable, ("lo", "hi", "p", "T"))
TWO, THREE, HALF = number(2), number(3), number(Fraction(1, 2))
_x, _h, _w = map(variable, "xhw")


def cumulant(rate: Term, centre: Term, variance: Term, scale: Term) -> Term:
    """The bound on log E exp(rate·X), where the rate is `admissible`."""
    return add(mul(rate, centre), mul(_weight(mul(rate, scale)), power(rate, 2), variance))


def _weight(part: Term) -> Term:
    return div(HALF, sub(ONE, part))


def admissible(rate: Term, scale: Term) -> Term:
    return all_of(ge(rate), lt(mul(rate, scale), ONE))


def _least_at_zero(f: Term, *by: Fact) -> Fact:
    """f(h) ≥ 0, where f and f′ are 0 at 0, and by some facts f is smooth with f″ ≥ 0."""
    y, slope = variable("y"), differentiate(f, _h)

    def rising(function: Term, low: Term, high: Term, *facts: Fact) -> Fact:
        condition = prove(monotone_condition(function, _h, low, high, False), by=[*by, *facts])
        return rules.monotone(function, _h, low, high, False, condition)

    def signed(slopes: Sequence[Fact]) -> Fact:
        there = substitute(slope, {_h: y})
        both = all_of(implies(ge(y), ge(there)), implies(le(y), le(there)))
        return at(prove(both, by=slopes), {y: _h})

    signs = signed([rising(slope, ZERO, y), rising(slope, y, ZERO)])
    sides = rising(f, ZERO, y, signs), rising(neg(f), y, ZERO, signs)
    return at(prove(ge(substitute(f, {_h: y})), by=sides), {y: _h})


@cache
def _two_points() -> Fact:
    """Hoeffding's lemma for a coin: 1 − p + p·exp(h) ≤ exp(p·h + h²/8)."""
    p, given = CHANCE, between(ZERO, CHANCE, ONE)
    mixed, bound = add(ONE, neg(p), mul(p, exp(_h))), add(mul(p, _h), div(power(_h, 2), number(8)))
    sign = prove(gt(mixed), by=[memoised.assume(given), of("exp-positive", _h)])
    square = at(algebraic(ge(power(A, 2))), {A: sub(div(mul(p, exp(_h)), mixed), HALF)})
    by = _least_at_zero(sub(bound, log(mixed)), sign, square), sign, of("exp-of-log", mixed)
    shown = restated(le(mixed, exp(bound)), *by, of(exp_increasing(), log(mixed), bound))
    return rules.discharge(given, shown)


_WIDTH = sub(HIGH, LOW)


def _chord(x: Term) -> Term:
    """The line that meets exp(a·x) at both ends of the interval."""
    low, high = (exp(mul(A, end)) for end in (LOW, HIGH))
    return add(low, mul(div(sub(x, LOW), _WIDTH), sub(high, low)))


def _hoeffding_bound(x: Term) -> Term:
    return add(mul(A, x), div(power(mul(A, _WIDTH), 2), number(8)))


@cache
def _along_the_chord() -> Fact:
    """In the interval: exp(a·x) ≤ the chord ≤ exp(a·x + a²·width²/8)."""
    p, h, u = CHANCE, _h, variable("u")
    here, given = add(u, mul(p, h)), between(ZERO, p, ONE)
    line = add(exp(u), mul(p, sub(exp(add(u, h)), exp(u))))

    def tangent(end: Term, weight: Term) -> list[Fact]:
        gap = sub(end, here)
        lower = at(scaled("le"), {A: add(gap, ONE), B: exp(gap), C: exp(here)})
        by = lower, of("exp-tangent", gap), of("exp-of-sum", here, gap), of("exp-positive", here)
        below = mul(exp(here), add(gap, ONE))
        weighted = at(scaled("le"), {A: below, B: exp(end), C: weight})
        return [restated(le(below, exp(end)), *by), weighted]

    inside = memoised.assume(given)
    convex = restated(le(exp(here), line), *tangent(u, sub(ONE, p)), *tangent(add(u, h), p), inside)
    coin = granted(_two_points(), inside)
    small, large = coin.formula.args
    by = at(scaled("le"), {A: small, B: large, C: exp(u)}), coin, of("exp-positive", u)
    sums = of("exp-of-sum", u, h), of("exp-of-sum", u, large.args[0])
    top = exp(add(u, large.args[0]))
    concave = rules.arithmetic(le(line, top), [*by, sums[1]], [sums[0]], 0)
    law = rules.discharge(given, restated(between(exp(here), line, top), convex, concave))

    within, share = between(LOW, _x, HIGH), div(sub(_x, LOW), _WIDTH)
    placed = prove(
        all_of(between(ZERO, share, ONE), eq(mul(share, _WIDTH), sub(_x, LOW))),
        by=[memoised.assume(within)],
    )
    shown = at(law, {p: share, h: mul(A, _WIDTH), u: mul(A, LOW)}, placed)
    moved = at(scaled("eq"), {A: mul(share, _WIDTH), B: sub(_x, LOW), C: A}, placed)
    low, high = shown.formula.args[0].args[0], shown.formula.args[1].args[1]
    ends = (low, mul(A, _x)), (high, _hoeffding_bound(_x))
    same = (of(exp_increasing(), old.args[0], new) for old, new in ends)
    wanted = between(exp(mul(A, _x)), _chord(_x), exp(_hoeffding_bound(_x)))
    return rules.discharge(within, restated(wanted, shown, moved, *same))


def _mean_below(
    exists: Fact, weighted: list[tuple[Term, Fact]], step: Term | None, *facts: Fact
) -> Fact:
    """The mean of an integrable term is at most that of a weighted sum, if the facts say it is."""
    whole, *means = combined([(MINUS_ONE, exists), *weighted], step or ZERO)
    one, own = constant(ONE)
    if step is not None:
        own = own_mean(one, rules.composed(known(ONE, step)))
    sign = surely(ge(body_of(whole.formula.args[0])), *facts)
    weights = [(weight, body_of(each.formula.args[0])) for weight, each in weighted]
    total = add(*(mul(weight, ONE if x == ONE else average(x, step)) for weight, x in weights))
    below = le(average(body_of(exists.formula.args[0]), step), total)
    return surely(below, positive(whole, sign, step), means[step is not None], rewriting=[own])


def _exp_below(
    exponent: Term, weighted: list[tuple[Term, Fact]], step: Term | None, *facts: Fact
) -> list[Fact]:
    """The same for an exponential, which is then integrable."""
    top, sign = combined(weighted)[0], of("exp-positive", exponent)
    exists = between_integrable(exp(exponent), constant(ZERO)[0], top, sign, *facts)
    return [exists, _mean_below(exists, weighted, step, *facts)]


@cache
def hoeffding_lemma(is_conditional: bool) -> Fact:
    """For lo ≤ X ≤ hi: E exp(a·X) ≤ exp(a·E(X) + a²·(hi − lo)²/8), and the same with E_t."""
    step, one = t if is_conditional else None, constant(ONE)[0]
    given = [memoised.assume(almost_surely(each)) for each in between(LOW, X, HIGH).args]
    exists, centre = (
        between_integrable(X, constant(LOW)[0], constant(HIGH)[0], *given),
        average(X, step),
    )
    line = [(_chord(ZERO), one), (sub(_chord(ONE), _chord(ZERO)), exists)]
    has_mean, below = _exp_below(mul(A, X), line, step, at(_along_the_chord(), {_x: X}), *given)
    opposite, *means = combined([(MINUS_ONE, exists)], t)
    inside = (
        _mean_below(exists, [(HIGH, one)], step, *given),
        _mean_below(opposite, [(neg(LOW), one)], step, *given),
        means[is_conditional],
    )
    bound = le(average(exp(mul(A, X)), step), exp(_hoeffding_bound(centre)))
    shown = surely(bound, below, at(_along_the_chord(), {_x: centre}), *inside)
    return law_of([has_mean, shown], *given)


@cache
def _below_a_parabola() -> Fact:
    """For h ≤ 3·c and c < 1: exp(h) ≤ 1 + h + h²/(2·(1 − c))."""
    rest = sub(exp(_h), add(ONE, _h))
    gap = sub(mul(HALF, power(_h, 2)), mul(rest, sub(ONE, div(_h, THREE))))
    by = of("exp-tangent", neg(_h)), of("exp-of-sum", _h, neg(_h)), of("exp-positive", _h)
    bend = prove(le(mul(sub(ONE, _h), exp(_h)), ONE), by=by)
    bound = le(rest, mul(_weight(C), power(_h, 2)))
    signs = _least_at_zero(gap, bend), restated(ge(rest), of("exp-tangent", _h))
    return prove(bound, le(_h, mul(THREE, C)), lt(C, ONE), by=signs)


@cache
def bernstein_lemma(is_conditional: bool) -> Fact:
    """For κ·X ≤ 3·β: κ·X is sub-gamma with the scale β, and its second moment for a variance."""
    step, square, rate = t if is_conditional else None, power(X, 2), mul(RATE, FACTOR)
    sure = almost_surely(le(mul(FACTOR, X), mul(THREE, SCALE)))
    formulas = integrable(X), integrable(square), sure, *admissible(RATE, SCALE).args
    given = [memoised.assume(each) for each in formulas]
    parabola = at(_below_a_parabola(), {_h: mul(rate, X), C: mul(RATE, SCALE)})
    small = at(scaled("le"), {A: mul(FACTOR, X), B: mul(THREE, SCALE), C: RATE})
    weight = mul(_weight(mul(RATE, SCALE)), power(rate, 2))
    weighted = [(ONE, constant(ONE)[0]), (rate, given[0]), (weight, given[1])]
    exists, below = _exp_below(mul(rate, X), weighted, step, parabola, small, *given[2:])
    moments = mul(FACTOR, average(X, step)), mul(power(FACTOR, 2), average(square, step))
    bound = cumulant(RATE, *moments, SCALE)
    wanted = le(average(exp(mul(rate, X)), step), exp(bound))
    return law_of([exists, surely(wanted, below, of("exp-tangent", bound))], *given)


@cache
def cumulant_rises() -> Fact:
    """From a and b to a larger centre and variance."""
    small, large = cumulant(RATE, A, B, SCALE), cumulant(RATE, CENTRE, VARIANCE, SCALE)
    allowed, weight = admissible(RATE, SCALE), mul(_weight(mul(RATE, SCALE)), power(RATE, 2))
    by = [
        prove(ge(weight), by=[memoised.assume(each) for each in allowed.args]),
        at(scaled("le"), {B: CENTRE, C: RATE}),
        at(scaled("le"), {A: B, B: VARIANCE, C: weight}),
    ]
    given = [memoised.assume(x) for x in (le(A, CENTRE), le(B, VARIANCE), *allowed.args)]
    return law_of([restated(le(small, large), *by, *given)], *given)


def is_far_enough(gap: Term, variance: Term, scale: Term, exponent: Term) -> Term:
    """A deviation by the gap has a probability of at most exp(−exponent)."""
    enough = le(mul(TWO, exponent, add(variance, mul(scale, gap))), power(gap, 2))
    return any_of(le(exponent), all_of(gt(gap), enough))


def chernoff_bound(rate: Term, chance: Term, centre: Term, variance: Term, scale: Term) -> Term:
    bound = le(chance, exp(cumulant(rate, centre, variance, scale)))
    return Term("every", rate, Term("implies", admissible(rate, scale), bound))


@cache
def best_rate() -> Fact:
    """From `chernoff_bound`: p ≤ exp(−T), if −μ `is_far_enough`. The variance may be 0."""
    gap, shape = neg(CENTRE), (CENTRE, VARIANCE, SCALE)
    every = memoised.assume(chernoff_bound(RATE, CHANCE, *shape))
    given = (
        ge(SCALE),
        any_of(ge(VARIANCE), eq(SCALE)),
        is_far_enough(gap, VARIANCE, SCALE, EXPONENT),
    )
    cases = {
        le(EXPONENT): ZERO,
        all_of(gt(EXPONENT), le(VARIANCE)): div(EXPONENT, gap),
        all_of(gt(EXPONENT), gt(VARIANCE)): div(mul(TWO, EXPONENT), gap),
    }
    facts = []
    for case, rate in cases.items():
        bound = cumulant(rate, *shape)
        good = all_of(admissible(rate, SCALE), le(bound, neg(EXPONENT)))
        facts += [algebraic(good, case, *given), rules.specialise(every, rate)]
        facts.append(of(exp_increasing(), bound, neg(EXPONENT)))
    assumed = [every, *map(memoised.assume, given)]
    return law_of([restated(le(CHANCE, exp(neg(EXPONENT))), *facts, *assumed[1:])], *assumed)
