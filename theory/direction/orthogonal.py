"""Theorems 1 to 3, which are informal and probabilistic, made exact for orthogonal data.

c(i, k) is the error along point i after k epochs: see `coordinates`.
"""

from collections.abc import Callable
from dataclasses import replace

from sympy import Abs, Max, Min, Piecewise, Rational, Sum, exp, log

from certiform.theory.claim import Claim, Reason, Recursion, Rewrite, Step, Summed, Use
from certiform.theory.direction import dominance
from certiform.theory.direction.coordinates import b, factor, lam, points
from certiform.theory.direction.crossover import eta_2, k_1
from certiform.theory.direction.dominance import A, F, G, L, R, c, u, x, y, z
from certiform.theory.direction.min_norm import i, n
from certiform.theory.direction.toy import PAPER, eta, k, s
from certiform.theory.elementary import first_term, last_term, log_order, product
from certiform.theory.notation import (
    Expr,
    always,
    both,
    each,
    eq,
    functions,
    given,
    held,
    ne,
    reals,
    within,
)

c_0 = functions("c_0")
epsilon, q = reals("epsilon q")
Span = tuple[Expr, Expr, Expr]


def rayleigh(coordinate: Expr) -> Expr:
    return held(Sum(lam(i) * coordinate**2, points) / Sum(coordinate**2, points))


def epochs(rate: Expr) -> Recursion:
    return Recursion(c(i, k), c_0(i), factor(rate, i) * c(i, k))


RQ = rayleigh(c(i, k))
EXAMPLE = {n: 3, b: 1, lam: [4, 2, 1], c_0: [1, 1, 1], epsilon: Rational(1, 10), k: 12, k_1: 9}
EXAMPLE |= {eta: Rational(2, 5), eta_2: Rational(1, 10), q: Rational(3, 5)}
_LINK = (
    "By direction.orthogonal.sgd, RQ is the Rayleigh quotient of SGD's projected error. The bound "
    "on the epochs is defined only if the leading coordinate, and some other, start away from 0."
)
_square = c(i, k) ** 2


def share_of(leader: Expr, others: Span) -> Expr:
    """The other coordinates' squares at the start, over the leader's."""
    return held(Sum(c(i, 0) ** 2, others) / c(leader, 0) ** 2)


def _outgrows(leader: Expr, others: Span, rate: Expr, lead: Expr, *reasons: Reason) -> Step:
    """After k epochs the share is exp(lead) times as large, at most."""
    own, other = factor(rate, leader), factor(rate, i)
    compared = other**2 <= exp(lead.subs(s, s + 1) - lead) * own**2
    factors = Step("compare the factors", always(s, each(others, compared, ne(own, 0))), reasons)
    where = {dominance.j: leader, dominance.low: others[1], dominance.high: others[2]}
    bound = exp(lead.subs(s, k)) * share_of(leader, others) * c(leader, k) ** 2
    return Step(
        "one coordinate outgrows the rest",
        both(ne(c(leader, k), 0), Sum(_square, others) <= bound),
        (
            factors,
            Step(
                "the leader's factor is not 0",
                always(s, ne(own, 0)),
                (Use(factors, {s: s, i: others[1]}),),
            ),
            Use(dominance.OUTGROWS, where | {F(i, s): other, L(s): lead}),
        ),
    )


def _weights(others: Span) -> Summed:
    bounds = within(lam(n) * _square, lam(i) * _square, lam(1) * _square)
    return Summed(Step("the weights", each(others, bounds, held(_square) >= 0)))


_STABLE = Step(
    "at the small rate, the first factor is positive",
    both(factor(eta_2, 1) > 0, eta_2 / b > 0),
)
_enough = Step(
    "clear the denominator", given((y > 0, z >= x / (2 * y)), x <= 2 * z * y), general=True
)
_small = Step(
    "so the others' squares add up to little",
    given((z <= G * R * y**2, G * R / A <= 1, A > 0), z <= A * y**2),
    (product(A - G * R, y**2), Step("clear the denominator", G * R <= A)),
    general=True,
)


def _negligible(leader: Expr, others: Span, lead: Expr, tolerance: Expr) -> tuple[Reason, ...]:
    share = share_of(leader, others)
    where = {z: Sum(_square, others), G: exp(lead), R: share, y: c(leader, k), A: tolerance}
    return Use(dominance.LONG_ENOUGH, {x: lead, R: share / tolerance}), Use(_small, where)


def _quotient(
    leader: Expr, others: Span, lemma: Step, split: Callable[..., Use]
) -> tuple[Reason, ...]:
    where = {x: Sum(lam(i) * _square, points), u: Sum(_square, points), y: c(leader, k)}
    where |= {z: Sum(_square, others), A: lam(1), G: lam(n)}
    splits = split(_square, points), split(lam(i) * _square, points)
    return *splits, _weights(others), Use(lemma, where)


_rest = (i, 2, n)
q_1 = -factor(eta, 1)
_shrink, _regain = held(log(q_1 / q)), held(log(factor(eta_2, n) / factor(eta_2, 1)))
MODERATE_EPOCHS = (log(share_of(1, _rest) / epsilon) + 2 * (k - k_1) * _regain) / (2 * _shrink)

_rate = Piecewise((eta, s < k_1), (eta_2, True))
_lead = -2 * Min(s, k_1) * _shrink + 2 * Max(s - k_1, 0) * _regain
_compared = factor(_rate, i) ** 2 <= exp(_lead.subs(s, s + 1) - _lead) * factor(_rate, 1) ** 2
_unstable = Step("at the moderate rate, the first factor exceeds 1 in size", q_1 > 1)


def _phase(text: str, condition: Expr, rate: Expr, before: Expr, *reasons: Reason) -> Step:
    counts = [eq(Min(s, k_1), before), eq(Max(s - k_1, 0), s - before)]
    counts += [count.subs(s, s + 1) for count in counts]
    rewrites = Rewrite(both(eq(_rate, rate), *counts))
    return Step(text, given(condition, _compared, ne(factor(_rate, 1), 0)), (*reasons, rewrites))


_moderate = _phase(
    "a moderate epoch",
    s < k_1,
    eta,
    s,
    _unstable,
    Use(dominance.INVERSE_RATIO, {x: q, y: q_1, z: factor(eta, i)}),
)
_decayed = _phase(
    "a decayed epoch",
    s >= k_1,
    eta_2,
    k_1,
    _STABLE,
    product(eta_2 / b, lam(1) - lam(i)),
    product(eta_2 / b, lam(i) - lam(n)),
    Use(dominance.SQUARED_RATIO, {x: factor(eta_2, n), y: factor(eta_2, 1), z: factor(eta_2, i)}),
)
_near_top = Step(
    "the quotient is near the top",
    given(
        (
            ne(y, 0),
            eq(u, y**2 + z),
            within(0, z, epsilon * y**2),
            A > 0,
            G > 0,
            within(A * y**2 + G * z, x, A * y**2 + A * z),
        ),
        ne(u, 0),
        within((1 - epsilon) * A, x / u, A),
    ),
    general=True,
)
_final_lead = -2 * k_1 * _shrink + 2 * (k - k_1) * _regain

THEOREM_1 = Claim(
    id="direction.orthogonal.thm1",
    title="Theorem 1 for orthogonal data: moderate-rate SGD ends along the largest eigenvalue",
    citation=PAPER.beyond("Theorem 1"),
    recursions=(epochs(_rate.subs(s, k)),),
    hypotheses=(
        n >= 2,
        b > 0,
        lam(n) > 0,
        lam(2) < lam(1),
        each(_rest, within(lam(n), lam(i), lam(2))),
        eta > b / lam(1),
        eta < b / lam(2),
        eta_2 > 0,
        eta_2 < b / (2 * lam(1)),
        q > 0,
        q <= 1,
        each(_rest, Abs(held(factor(eta, i))) <= q),
        epsilon > 0,
        within(0, k_1, k),
        k_1 >= MODERATE_EPOCHS,
    ),
    conclusion=within((1 - epsilon) * lam(1), RQ, lam(1)),
    proof=(
        lam(1) > 0,
        _outgrows(1, _rest, _rate, _lead, _moderate, _decayed),
        Step(
            "the moderate rate favours the first point",
            _shrink > 0,
            (_unstable, q_1 / q > 1, log_order(1, q_1 / q)),
        ),
        Use(_enough, {x: MODERATE_EPOCHS * 2 * _shrink, y: _shrink, z: k_1}),
        Rewrite(both(eq(Min(k, k_1), k_1), eq(Max(k - k_1, 0), k - k_1))),
        *_negligible(1, _rest, _final_lead, epsilon),
        *_quotient(1, _rest, _near_top, first_term),
    ),
    point=EXAMPLE,
    note="The rate is η for k₁ epochs and η′ (eta_2) up to epoch k. The best q is the largest size "
    "of the other points' factors, and q = 1 always serves. " + _LINK,
)

_most = (i, 1, n - 1)
_gain = held(log(factor(eta_2, n) / factor(eta_2, n - 1)))
_tolerance = epsilon * lam(n) / (lam(1) - lam(n))
SMALL_RATE_EPOCHS = log(share_of(n, _most) / _tolerance) / (2 * _gain)

_ordered = Step(
    "the factors are positive, and in the opposite order to λ",
    both(factor(eta_2, n - 1) > 0, factor(eta_2, n - 1) < factor(eta_2, n)),
    (_STABLE, product(eta_2 / b, lam(1) - lam(n - 1))),
)
_near_bottom = Step(
    "the quotient is near the bottom",
    given(
        (
            ne(y, 0),
            eq(u, y**2 + z),
            within(0, z, epsilon * G / (A - G) * y**2),
            A > G,
            G > 0,
            epsilon > 0,
            within(G * y**2 + G * z, x, G * y**2 + A * z),
        ),
        ne(u, 0),
        within(G, x / u, (1 + epsilon) * G),
    ),
    general=True,
)

THEOREM_3 = Claim(
    id="direction.orthogonal.thm3",
    title="Theorem 3 for orthogonal data: small-rate SGD ends along the smallest eigenvalue",
    citation=PAPER.beyond("Theorem 3"),
    recursions=(epochs(eta_2),),
    hypotheses=(
        n >= 2,
        b > 0,
        lam(n) > 0,
        lam(n) < lam(n - 1),
        each(_most, within(lam(n - 1), lam(i), lam(1))),
        eta_2 > 0,
        eta_2 < b / (2 * lam(1)),
        epsilon > 0,
        k >= 0,
        k >= SMALL_RATE_EPOCHS,
    ),
    conclusion=within(lam(n), RQ, (1 + epsilon) * lam(n)),
    proof=(
        lam(1) > lam(n),
        _outgrows(
            n,
            _most,
            eta_2,
            -2 * s * _gain,
            _ordered,
            _STABLE,
            product(eta_2 / b, lam(1) - lam(i)),
            product(eta_2 / b, lam(i) - lam(n - 1)),
            Use(
                dominance.INVERSE_RATIO,
                {x: factor(eta_2, n - 1), y: factor(eta_2, n), z: factor(eta_2, i)},
            ),
        ),
        Step(
            "the small rate favours the last point",
            _gain > 0,
            (_ordered, log_order(1, _gain.args[0].args[0])),
        ),
        Use(_enough, {x: SMALL_RATE_EPOCHS * 2 * _gain, y: _gain, z: k}),
        *_negligible(n, _most, -2 * k * _gain, _tolerance),
        *_quotient(n, _most, _near_bottom, last_term),
    ),
    point=EXAMPLE | {k: 10},
    note="The rate η′ (eta_2) is the same in every epoch. " + _LINK,
)

THEOREM_2 = replace(
    THEOREM_3,
    id="direction.orthogonal.thm2",
    title="Theorem 2 for orthogonal data: GD ends along the smallest eigenvalue",
    citation=PAPER.beyond("Theorem 2"),
    hypotheses=(eq(b, n), *THEOREM_3.hypotheses),
    proof=(THEOREM_3,),
    point=EXAMPLE | {b: 3, eta_2: Rational(3, 10)},
    note="GD is SGD with one batch of all n points, at a constant rate (eta_2). " + _LINK,
)

CLAIMS = (THEOREM_1, THEOREM_2, THEOREM_3)
