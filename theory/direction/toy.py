"""The toy example: two orthogonal points, x₁ = (√κ, 0) and x₂ = (0, 1), with labels 0."""

from sympy import Abs, Piecewise, Rational

from certiform.theory.claim import Citation, Claim, Recursion, Rewrite, Step, Use
from certiform.theory.elementary import power_step
from certiform.theory.notation import (
    Expr,
    Slope,
    always,
    both,
    eq,
    functions,
    held,
    integers,
    reals,
)

PAPER = Citation(
    "Wu, Zou, Braverman and Gu",
    "Direction Matters: On the Implicit Bias of Stochastic Gradient Descent with Moderate "
    "Learning Rate",
)

kappa, eta = reals("kappa eta")
k, s = integers("k s")  # epochs
w_1, w_2 = functions("w_1 w_2")
START = reals("u_1 u_2")
order = functions("order")  # epoch k takes x₁ first if order(k) > 0
_x, _y = reals("x y")

LOSSES = (kappa * _x**2, _y**2)
"""Each point's loss, (xᵢᵀw)², at w = (x, y)."""
GD_FACTORS = (1 - eta * kappa, 1 - eta)
SGD_FACTORS = (1 - 2 * eta * kappa, 1 - 2 * eta)

FIGURE_1 = {kappa: 4, eta: Rational(11, 40), START[0]: Rational(3, 5), START[1]: Rational(3, 5)}


def _step(loss: Expr, w: tuple[Expr, Expr], rate: Expr) -> tuple[Expr, Expr]:
    """A gradient step on `loss`, from w."""
    return (
        w[0] - rate * Slope(_x, w[0], loss.subs(_y, w[1])),
        w[1] - rate * Slope(_y, w[1], loss.subs(_x, w[0])),
    )


def _recursions(after: tuple[Expr, ...]) -> tuple[Recursion, ...]:
    return Recursion(w_1(k), START[0], after[0]), Recursion(w_2(k), START[1], after[1])


def sgd(rate: Expr) -> tuple[Recursion, ...]:
    """Epochs of two single-point steps, in any order."""
    now = w_1(k), w_2(k)
    forward, backward = (_step(b, _step(a, now, rate), rate) for a, b in (LOSSES, LOSSES[::-1]))
    pairs = zip(forward, backward, strict=True)
    return _recursions(
        tuple(Piecewise((a, order(k) > 0), (b, True), evaluate=False) for a, b in pairs)
    )


def _contracts(
    id: str, title: str, recursions: tuple[Recursion, ...], factors: tuple[Expr, Expr]
) -> Claim:
    closed = both(eq(w_1(s), factors[0] ** s * START[0]), eq(w_2(s), factors[1] ** s * START[1]))
    powers = tuple(Rewrite(power_step(factor, s)) for factor in factors)
    induction = Step("by induction", always(s, closed), powers, induction=True)
    return Claim(
        id=id,
        title=title,
        citation=PAPER.at("the toy example"),
        recurrence=recursions,
        given=(k >= 0,),
        claim=closed.subs(s, k),
        steps=(Use(induction, {s: k}),),
        point=FIGURE_1 | {k: 2, order: 1},
    )


GD = _contracts(
    "direction.toy.gd",
    "GD contracts by 1 − ηκ and 1 − η a step",
    _recursions(_step(sum(LOSSES) / 2, (w_1(k), w_2(k)), eta)),
    GD_FACTORS,
)
SGD = _contracts(
    "direction.toy.sgd",
    "SGD contracts by 1 − 2ηκ and 1 − 2η an epoch, in either order",
    sgd(eta),
    SGD_FACTORS,
)

SMALL_END, MODERATE_START, MODERATE_END = 1 / (2 * kappa), 1 / kappa, 2 / (1 + kappa)
MODERATE = (kappa > 1, eta > MODERATE_START, eta < MODERATE_END)
_gd, _sgd = ([Abs(held(factor)) for factor in each] for each in (GD_FACTORS, SGD_FACTORS))

MODERATE_RATE = Claim(
    id="direction.toy.moderate-rate",
    title="At a moderate rate, GD fits e₁ first, while SGD fits e₂ and grows along e₁",
    citation=PAPER.at("the toy example"),
    given=MODERATE,
    claim=both(_gd[0] < _gd[1], _gd[1] < 1, _sgd[1] < 1, _sgd[0] > 1),
    point=FIGURE_1,
    note="The source assumes κ > 2, but κ > 1 is enough. Its “oscillation” grows geometrically.",
)

SMALL_RATE = Claim(
    id="direction.toy.small-rate",
    title="At a small rate, both methods fit e₁ first, and so arrive along e₂",
    citation=PAPER.at("the toy example"),
    given=(kappa > 1, eta > 0, eta < SMALL_END),
    claim=both(_gd[0] < _gd[1], _gd[1] < 1, _sgd[0] < _sgd[1], _sgd[1] < 1),
    point=FIGURE_1 | {eta: Rational(1, 40)},
)

CLAIMS = (GD, SGD, MODERATE_RATE, SMALL_RATE)
