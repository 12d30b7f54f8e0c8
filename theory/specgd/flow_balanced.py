"""The paper's own proof of Theorem 3, continued: the balanced gap, eqs. (14) to (18).

Class 1 is a majority class, and all the losses are without the ½.
"""

from dataclasses import replace

from sympy import Piecewise, Sum, exp

from certiform.theory.claim import Rewrite, Step, Summed, Use
from certiform.theory.elementary import exp_order, exp_positive, product, two_level_sum
from certiform.theory.notation import Expr, both, each, eq, given, held, reals, within
from certiform.theory.specgd.early_phase import TARGETS, horizon
from certiform.theory.specgd.flow_steps import (
    ANY_CLASS,
    BALANCED_GAP,
    EQ_9,
    EQ_11,
    EQ_13,
    MINORITY_GAP,
    NOISE_TERM,
    SETTING,
    Phi,
    Psi,
    delta_s,
    equation,
    flow_facts,
    rate,
    sigma_gd,
    slope_is,
)
from certiform.theory.specgd.gradient_descent import time as t
from certiform.theory.specgd.model import (
    STEP,
    WINDOW,
    alpha,
    c,
    classes,
    eta,
    j,
    k,
    k_M,
    m,
    p,
    total,
    v,
)

x, y = reals("x y")
_summed_gaps = Sum(MINORITY_GAP.subs(m, j), (j, 1, k))

EQ_14_PRINTED = replace(
    equation(
        14, "The balanced gap as printed: the sum of the class gaps", eq(BALANCED_GAP, _summed_gaps)
    ),
    id="specgd.eq14.printed",
    expect="refuted",
    repair="specgd.eq14",
    note="A misprint, which may be a fault of the text's extraction. The factor 1/k is missing. "
    "Eq. (15) has it, so nothing else changes.",
)
EQ_14 = equation(
    14,
    "The balanced gap is the mean of the class gaps",
    eq(BALANCED_GAP, _summed_gaps / k),
    Rewrite(eq(k * held(1 / k), 1)),
)

_by_level = Step(
    "each class is like class 1 or like class m",
    each(classes, eq(Phi(c), Piecewise((Phi(1), c <= k_M), (Phi(m), True)))),
    tuple(
        Step("by its level", given(level, eq(Phi(c), Phi(like))), (Rewrite(eq(p(c), p(like))),))
        for level, like in ((c <= k_M, 1), (c > k_M, m))
    ),
)
MAJORITY = Step("there are at most k majority classes", within(1, k_M, k), (p(m) > 0,))
_own_term = slope_is(c, (1 - sigma_gd(c)) / k)
_over_k = Step("divide by k", given((k >= 1, eq(x, y)), eq(x / k, y / k)), general=True)

EQ_15 = equation(
    15,
    "The derivative of the balanced gap under STEP imbalance",
    eq(rate(BALANCED_GAP), -2 * k_M / k * Phi(1) - 2 * (k - k_M) / k * Phi(m) + 2 * v * Psi),
    MAJORITY,
    Summed(Step("each class's own term", each(classes, _own_term.formula), (_own_term,))),
    NOISE_TERM,
    Summed(_by_level),
    two_level_sum(Phi(1), Phi(m), k_M, k),
    Use(_over_k, {x: total(Phi(c)), y: k_M * Phi(1) + (k - k_M) * Phi(m)}),
    Rewrite(eq(k * held(1 / k), 1)),
    also=STEP,
)


def _ceiling(i: Expr) -> Expr:
    """Δs at t*. The paper writes p/α for p + v."""
    return eta * (1 - p(i) * exp(-alpha(m) * (p(i) + v)))


def _lead_grows(i: Expr) -> Step:
    now, last = -(p(i) + v) * eta * t, -alpha(m) * (p(i) + v)
    return Step(
        "Δs is largest at t*",
        within(delta_s(i), _ceiling(i), eta),
        (horizon(t), exp_order(last, now), exp_positive(last)),
    )


EQ_16 = equation(
    16,
    "Term 3, which is Φ for a majority class, is at most η",
    both(
        Phi(j) <= -(1 - 2 * alpha(j)) * delta_s(j),
        within(-(1 - 2 * alpha(j)) * delta_s(j), _ceiling(j), eta),
    ),
    EQ_11,
    *flow_facts(j),
    TARGETS,
    _lead_grows(j),
    product(1 - alpha(j), delta_s(j)),
    also=(ANY_CLASS,),
)

_chain = (
    -Phi(m) >= (1 - 2 * alpha(m)) * delta_s(m),
    (1 - 2 * alpha(m)) * delta_s(m) >= -_ceiling(m),
)
EQ_17_PRINTED = replace(
    equation(
        17, "Eq. (17) as printed: it ends in “negative ≥ η”", both(*_chain, -_ceiling(m) >= eta)
    ),
    id="specgd.eq17.printed",
    given=(*SETTING, *WINDOW, *STEP),
    expect="refuted",
    repair="specgd.eq17",
    note="A misprint, which may be a fault of the text's extraction. The last inequality compares "
    "a negative number with η. Eq. (18) needs −Φ ≤ η instead, which is true, so the proof "
    "survives.",
)
EQ_17 = equation(
    17,
    "Eq. (17) repaired: −Φ is at most η",
    both(*_chain, -Phi(m) <= eta),
    Use(EQ_16, {j: m}),
    *flow_facts(m),
    TARGETS,
)

_share = k_M / k
_few = Step("the majority's share", within(0, _share, (1 - p(m)) / 4))
EQ_18 = equation(
    18,
    "The balanced gap grows at a rate of at least η(1 − p)/4",
    both(
        rate(BALANCED_GAP) >= 5 * eta * (1 - p(m)) / 4 - 4 * eta * _share,
        5 * eta * (1 - p(m)) / 4 - 4 * eta * _share >= eta * (1 - p(m)) / 4,
    ),
    EQ_9,
    EQ_13,
    EQ_15,
    Use(EQ_16, {j: 1}),
    EQ_17,
    _few,
    product(_share, eta - Phi(1)),
    product(_share, eta + Phi(m)),
    product(eta, (1 - p(m)) / 4 - _share),
    Rewrite(eq(k * held(1 / k), 1)),
    also=(*WINDOW, *STEP),
)

CLAIMS = (EQ_14_PRINTED, EQ_14, EQ_15, EQ_16, EQ_17_PRINTED, EQ_17, EQ_18)
