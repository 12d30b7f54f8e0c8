"""Theorems 1 to 3, which are informal and probabilistic, made exact for orthogonal data.

c(i, k) is the error along point i after k epochs: see `coordinates`. Each proof shows
that one coordinate outgrows the rest, and so sets the quotient: see `dominance`.
"""

from dataclasses import replace
from functools import partial

from sympy import Abs, Max, Min, Piecewise, Rational, Sum, log

from certiform.theory.claim import Claim, Reason, Recursion, Rewrite, Step, listed
from certiform.theory.direction.coordinates import b, factor, lam, points
from certiform.theory.direction.crossover import eta_2, k_1
from certiform.theory.direction.dominance import (
    NEAR_BOTTOM,
    NEAR_TOP,
    c,
    falls,
    keeps_pace,
    negligible,
    outgrows,
    quotient,
    rises,
)
from certiform.theory.direction.dominance import epsilon as epsilon
from certiform.theory.direction.dominance import share_of as share_of
from certiform.theory.direction.min_norm import i, n
from certiform.theory.direction.toy import PAPER, eta, k, s
from certiform.theory.elementary import log_order
from certiform.theory.notation import (
    Expr,
    Formula,
    both,
    each,
    eq,
    functions,
    given,
    held,
    reals,
    within,
)

c_0 = functions("c_0")
q = reals("q")


def rayleigh(coordinate: Expr) -> Expr:
    return held(Sum(lam(i) * coordinate**2, points) / Sum(coordinate**2, points))


def epochs(rate: Expr) -> Recursion:
    return Recursion(c(i, k), c_0(i), factor(rate, i) * c(i, k))


RQ = rayleigh(c(i, k))
EXAMPLE = {n: 3, b: 1, lam: [4, 2, 1], c_0: [1, 1, 1], epsilon: Rational(1, 10), k: 12, k_1: 9}
EXAMPLE |= {eta: Rational(2, 5), eta_2: Rational(1, 10), q: Rational(3, 5)}
_LINK = (
    "By direction.orthogonal.steps, RQ is the Rayleigh quotient of SGD's projected error. The "
    "bound on the epochs is defined only if the leading coordinate, and some other, start away "
    "from 0."
)
_rest, _most = (i, 2, n), (i, 1, n - 1)

# In an epoch, log|c₁/cᵢ| rises by at least _shrink at the moderate rate. At the small rate it falls
# by at most _regain, and log|cₙ/cᵢ| rises by at least _gain.
q_1, _small = -factor(eta, 1), partial(factor, eta_2)
_shrink, _regain = held(log(q_1 / q)), held(log(_small(n) / _small(1)))
_gain = held(log(_small(n) / _small(n - 1)))
_tolerance = epsilon * lam(n) / (lam(1) - lam(n))
MODERATE_EPOCHS = (log(share_of(1, _rest) / epsilon) + 2 * (k - k_1) * _regain) / (2 * _shrink)
SMALL_RATE_EPOCHS = log(share_of(n, _most) / _tolerance) / (2 * _gain)

_rate = Piecewise((eta, s < k_1), (eta_2, True))
_lead = -2 * Min(s, k_1) * _shrink + 2 * Max(s - k_1, 0) * _regain
_unstable = Step("at the moderate rate, the first factor exceeds 1 in size", q_1 > 1)
_stable = Step("at the small rate, the first factor is positive", _small(1) > 0)
_ordered = Step(
    "the last two factors are positive, and in the opposite order to λ",
    both(_small(n - 1) > 0, _small(n - 1) < _small(n)),
    (_stable,),
)


def _phase(text: str, condition: Formula, rate: Expr, before: Expr, *reasons: Reason) -> Step:
    """An epoch of Theorem 1 at this rate, after `before` moderate ones."""
    counts = both(eq(Min(s, k_1), before), eq(Max(s - k_1, 0), s - before))
    rewrite = Rewrite(both(eq(_rate, rate), counts, counts.subs(s, s + 1)))
    return Step(text, given(condition, keeps_pace(1, _rate, _lead)), (*reasons, rewrite))


_phases = (
    _phase("a moderate epoch", s < k_1, eta, s, _unstable, falls(factor(eta, i), q, q_1)),
    _phase(
        "a decayed epoch", s >= k_1, eta_2, k_1, _stable, rises(_small(i), _small(n), _small(1))
    ),
)

THEOREM_1 = Claim(
    id="direction.orthogonal.thm1",
    title="Theorem 1 for orthogonal data: moderate-rate SGD ends along the largest eigenvalue",
    citation=PAPER.beyond("Theorem 1"),
    recurrence=(epochs(_rate.subs(s, k)),),
    given=(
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
    claim=within((1 - epsilon) * lam(1), RQ, lam(1)),
    steps=(
        lam(1) > 0,
        outgrows(1, _rest, _rate, _lead, *_phases),
        Step("the moderate rate favours c₁", _shrink > 0, (_unstable, log_order(1, q_1 / q))),
        Rewrite(both(eq(Min(k, k_1), k_1), eq(Max(k - k_1, 0), k - k_1))),
        negligible(share_of(1, _rest), epsilon, 2 * (k - k_1) * _regain - 2 * k_1 * _shrink),
        *quotient(1, _rest, NEAR_TOP),
    ),
    point=EXAMPLE,
    note="The rate is η for k₁ epochs and η′ (eta_2) up to epoch k. The best q is the largest size "
    "of the other points' factors, and q = 1 always serves. " + _LINK,
)

THEOREM_3 = Claim(
    id="direction.orthogonal.thm3",
    title="Theorem 3 for orthogonal data: small-rate SGD ends along the smallest eigenvalue",
    citation=PAPER.beyond("Theorem 3"),
    recurrence=(epochs(eta_2),),
    given=(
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
    claim=within(lam(n), RQ, (1 + epsilon) * lam(n)),
    steps=(
        lam(1) > lam(n),
        outgrows(
            n,
            _most,
            eta_2,
            -2 * s * _gain,
            _ordered,
            _stable,
            falls(_small(i), _small(n - 1), _small(n)),
        ),
        Step(
            "the small rate favours cₙ",
            _gain > 0,
            (_ordered, log_order(1, _small(n) / _small(n - 1))),
        ),
        negligible(share_of(n, _most), _tolerance, -2 * k * _gain),
        *quotient(n, _most, NEAR_BOTTOM),
    ),
    point=EXAMPLE | {k: 10},
    note="The rate η′ (eta_2) is the same in every epoch. " + _LINK,
)

THEOREM_2 = replace(
    THEOREM_3,
    id="direction.orthogonal.thm2",
    title="Theorem 2 for orthogonal data: GD ends along the smallest eigenvalue",
    citation=PAPER.beyond("Theorem 2"),
    given=(eq(b, n), *listed(THEOREM_3.given)),
    steps=(THEOREM_3,),
    point=EXAMPLE | {b: 3, eta_2: Rational(3, 10)},
    note="GD is SGD with one batch of all n points, at a constant rate (eta_2). " + _LINK,
)

CLAIMS = (THEOREM_1, THEOREM_2, THEOREM_3)
