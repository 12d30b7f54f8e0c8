"""Two lower bounds on the loss of any diagonal iterate that lags behind SpecGD's ramp.

With φ(w) = (1 − w)² + vk·w², SpecGD's losses are φ(τ) at τ = ηt, and φ decreases up to τ.
"""

from sympy import Rational

from certiform.theory.claim import Claim, Step, Summed
from certiform.theory.notation import Expr, each, given, reals, within
from certiform.theory.specgd.model import (
    PAPER,
    c,
    classes,
    diagonal_balanced_loss,
    diagonal_loss,
    k,
    m,
    total,
    v,
    w,
)

r, tau = reals("r tau")


def phi(entry: Expr) -> Expr:
    """Every class's loss when all the entries equal `entry`."""
    return (1 - entry) ** 2 + v * k * entry**2


def guaranteed_gap(r: Expr, tau: Expr) -> Expr:
    """B(r) = φ(rτ) − φ(τ)."""
    return (1 - r) * tau * (2 - (1 + r) * (1 + v * k) * tau)


_RAMP = (k >= 1, v >= 0, tau >= 0, (1 + v * k) * tau <= 1, r <= 1)
_example = {k: 2, m: 2, v: Rational(2, 5), tau: Rational(1, 9), r: Rational(1, 2)}
_example[w] = [Rational(1, 12), Rational(1, 180)]

POSITIVE = Step(
    "B(r) is positive",
    given((r >= 0, r < 1, tau > 0, (1 + v * k) * tau <= 1), guaranteed_gap(r, tau) > 0),
    general=True,
)


def phi_decreases(low: Expr, high: Expr) -> Step:
    return Step("φ decreases", given((low <= high, (1 + v * k) * high <= 1), phi(low) >= phi(high)))


MINORITY = Claim(
    id="specgd.gap.minority",
    title="A smallest entry of at most rτ costs its class at least B(r)",
    citation=PAPER.beyond("Theorem 3"),
    given=(*_RAMP, within(0, w(m), r * tau), each(classes, w(m) <= w(c))),
    claim=diagonal_loss(w(c), m) - phi(tau) >= guaranteed_gap(r, tau),
    steps=(
        Summed(Step("no entry is smaller", each(classes, v * w(m) ** 2 <= v * w(c) ** 2))),
        phi_decreases(w(m), r * tau),
    ),
    point=_example,
    note="B(r) = φ(rτ) − φ(τ), where φ(w) = (1 − w)² + vk·w² is the loss at equal entries w.",
)

_slope = 2 * ((1 + v * k) * r * tau - 1)

BALANCED = Claim(
    id="specgd.gap.balanced",
    title="A mean entry of at most rτ costs the balanced loss at least B(r)",
    citation=PAPER.beyond("Theorem 3"),
    given=(*_RAMP, total(w(c)) <= k * r * tau),
    claim=diagonal_balanced_loss(w(c)) - phi(tau) >= guaranteed_gap(r, tau),
    steps=(
        Summed(
            Step(
                "φ lies above its tangent at rτ",
                each(classes, phi(w(c)) >= phi(r * tau) + _slope * (w(c) - r * tau)),
            )
        ),
    ),
    point=_example,
)

CLAIMS = (MINORITY, BALANCED)
