"""The paper's own proof of Theorem 3, which is about the flow: the minority gap, eqs. (7) to (13).

All the losses here are the appendix's, without the ½.
"""

from sympy import Rational, exp

from certiform.theory.claim import Claim, Reason, Rewrite, Step, Summed, Use
from certiform.theory.elementary import decay, product
from certiform.theory.notation import (
    Expr,
    Formula,
    Slope,
    both,
    each,
    eq,
    given,
    held,
    reals,
    within,
)
from certiform.theory.specgd.early_phase import AT_MOST_ONE, TARGETS, diagonal_gaps, horizon
from certiform.theory.specgd.gradient_descent import flow_entry
from certiform.theory.specgd.gradient_descent import time as t
from certiform.theory.specgd.model import (
    FIVE_CLASSES,
    PAPER,
    PRIORS,
    RAREST,
    WINDOW,
    alpha,
    c,
    classes,
    eta,
    j,
    k,
    m,
    p,
    total,
    v,
)
from certiform.theory.specgd.window import IN_WINDOW

SETTING = (*PRIORS, v >= 0, *RAREST, eta > 0, t > 0, t <= alpha(m) / eta)
ANY_CLASS = within(1, j, k)
EXAMPLE = FIVE_CLASSES | {j: 1}


def sigma_gd(i: Expr) -> Expr:
    return held(flow_entry(p(i), p(i) + v, t))


def s_gd(i: Expr) -> Expr:
    return held(p(i) * eta * exp(-(v + p(i)) * eta * t))


sigma_spec, s_spec = eta * t, eta


def delta_sigma(i: Expr) -> Expr:
    return held(sigma_spec - sigma_gd(i))


def delta_s(i: Expr) -> Expr:
    return held(s_spec - s_gd(i))


def Phi(i: Expr) -> Expr:
    """Term 1 for class m, and term 3 (Λ) for a majority class."""
    return held((1 - sigma_gd(i)) * s_gd(i) - (1 - sigma_spec) * s_spec)


Psi = held(total(sigma_gd(c) * s_gd(c)) - total(sigma_spec * s_spec))
MINORITY_GAP, BALANCED_GAP = map(held, diagonal_gaps(sigma_gd(c), t))


def rate(expression: Expr) -> Expr:
    return Slope(t, t, expression)


def equation(
    number: int, title: str, conclusion: Formula, *proof: Reason, also: tuple[Formula, ...] = ()
) -> Claim:
    """One of the paper's numbered steps, which may have hypotheses beyond the setting."""
    return Claim(
        id=f"specgd.eq{number}",
        title=title,
        citation=PAPER.at(f"eq. ({number})"),
        given=(*SETTING, *also),
        claim=conclusion,
        steps=proof,
        point=EXAMPLE,
    )


q, a, E, y = reals("q a E y")
_entry, _speed = q / (q + v) * (1 - E), q * eta * E
_facts = Step(
    "an entry of the flow, with E for its exponential",
    given(
        (
            q > 0,
            q <= 1,
            v >= 0,
            eta > 0,
            t > 0,
            E > 0,
            1 - (q + v) * eta * t <= E,
            (1 + (q + v) * eta * t) * E <= 1,
        ),
        within(0, _entry, q / (q + v)),
        within(t * _speed, _entry, eta * t),
        _entry <= q * eta * t,
        _speed > 0,
        _speed < eta,
        _speed <= q * eta,
        (q + v) * eta * _speed > 0,
    ),
    general=True,
)


def flow_facts(i: Expr) -> tuple[Reason, ...]:
    """Bounds on class i's entry and on its speed."""
    exponent = (p(i) + v) * eta * t
    return AT_MOST_ONE, decay(exponent), Use(_facts, {q: p(i), E: exp(-exponent)})


def slope_is(i: Expr, factor: Expr = 1) -> Step:
    """The derivative of class i's entry, times a factor."""
    cancel = Rewrite(eq(v * (1 / (p(i) + v)), 1 - p(i) / (p(i) + v)))
    formula = eq(factor * rate(sigma_gd(i)), factor * s_gd(i))
    return Step("differentiate eq. (4)", formula, (cancel,))


EQ_7 = equation(
    7,
    "SpecGD's entries lead GD's, and pull away ever faster",
    both(eq(rate(sigma_gd(j)), s_gd(j)), delta_sigma(j) >= 0, delta_s(j) > 0, rate(delta_s(j)) > 0),
    slope_is(j),
    *flow_facts(j),
    also=(ANY_CLASS,),
)

NOISE_TERM = Summed(
    Step(
        "the noise term, class by class",
        each(classes, slope_is(c, v * sigma_gd(c)).formula),
        (slope_is(c, v * sigma_gd(c)),),
    )
)
EQ_9 = equation(
    9,
    "The derivative of the minority gap, eq. (8), is −2Φ + 2vΨ",
    eq(rate(MINORITY_GAP), -2 * Phi(m) + 2 * v * Psi),
    slope_is(m, 1 - sigma_gd(m)),
    NOISE_TERM,
)

EQ_10 = equation(
    10,
    "Φ in terms of the two leads",
    eq(Phi(j), -(1 - sigma_gd(j)) * delta_s(j) + delta_sigma(j) * s_spec),
    also=(ANY_CLASS,),
)

EQ_11 = equation(
    11,
    "Φ is at most −(1 − 2α)·Δs",
    Phi(j) <= -(1 - 2 * alpha(j)) * delta_s(j),
    *flow_facts(j),
    horizon(t),
    TARGETS,
    also=(ANY_CLASS,),
)

EQ_12 = equation(
    12,
    "Ψ is at least −ηkα",
    Psi >= -eta * k * alpha(m),
    horizon(t),
    Summed(
        Step(
            "class by class",
            each(classes, sigma_gd(c) * s_gd(c) - sigma_spec * s_spec >= -eta * alpha(m)),
            (
                *flow_facts(c),
                horizon(t),
                product(sigma_gd(c), s_gd(c)),
                product(eta, alpha(m) - eta * t),
            ),
        )
    ),
)

_in_window = Step(
    "with a for α and y for Δs",
    given(
        (eta > 0, v >= 0, k >= 1, within(0, a, Rational(1, 8)), y >= eta * (1 - q), v * k <= 1 - q),
        2 * (1 - 2 * a) * y - 2 * v * eta * k * a >= 5 * eta * (1 - q) / 4,
    ),
    general=True,
)
EQ_13 = equation(
    13,
    "The minority gap grows at a rate of at least 5η(1 − p)/4",
    rate(MINORITY_GAP) >= 5 * eta * (1 - p(m)) / 4,
    EQ_9,
    Use(EQ_11, {j: m}),
    EQ_12,
    product(v, Psi + eta * k * alpha(m)),
    IN_WINDOW,
    *flow_facts(m),
    Use(_in_window, {a: alpha(m), y: delta_s(m), q: p(m)}),
    also=WINDOW,
)

CLAIMS = (EQ_7, EQ_9, EQ_10, EQ_11, EQ_12, EQ_13)
