"""The gradient, and the class and balanced losses: Section 3.4 and eq. (6)."""

from sympy import Identity, MatrixSymbol, Rational, Trace, ZeroMatrix

from certiform.theory import textbook
from certiform.theory.claim import Claim, Step, Summed, Use
from certiform.theory.notation import Expr, Moment, Unit, each, eq, integers, within
from certiform.theory.specgd.model import (
    MEANS,
    PAPER,
    M,
    Sigma_x,
    Sigma_xy,
    W,
    balanced_loss,
    c,
    class_loss,
    d,
    diag,
    diagonal_balanced_loss,
    diagonal_loss,
    gradient,
    j,
    k,
    v,
    w,
)

n = integers("n")  # outcomes: see Moment
x, y, noise = MatrixSymbol("x", d, n), MatrixSymbol("y", k, n), MatrixSymbol("epsilon", d, n)
Delta = MatrixSymbol("Delta", k, d)

NOISE = (
    eq(x, M * y + noise),
    eq(Moment(noise, noise), v * Identity(d)),
    eq(Moment(y, noise), ZeroMatrix(k, d)),
)
"""All that the results need of (DM)'s Gaussian noise: it is white, and uncorrelated with y."""


def squared_error(weights: Expr) -> Expr:
    """E‖y − Wx‖²."""
    return Trace(Moment(y - weights * x, y - weights * x))


_means = [[Rational(3, 5), 0], [Rational(4, 5), 0], [0, 1]]
_example = {k: 2, d: 3, j: 2, v: Rational(1, 4), M: _means, w: [Rational(1, 3), Rational(1, 5)]}
_half = Rational(1, 2)
_noise = [[0, _half, 0, 0], [0, 0, _half, 0], [0, 0, 0, _half]]

GRADIENT = Claim(
    id="specgd.gradient",
    title="The loss is quadratic, with gradient W·Σx − Σxy",
    citation=PAPER.at("Appendix B.2"),
    given=(eq(Sigma_x, Moment(x, x)), eq(Sigma_xy, Moment(y, x))),
    claim=eq(
        squared_error(W + Delta) / 2,
        squared_error(W) / 2 + Trace(gradient(W) * Delta.T) + Trace(Delta * Sigma_x * Delta.T) / 2,
    ),
    point={k: 1, d: 1, n: 2, x: [[1, 2]], y: [[1, 1]], Sigma_x: [[5]], Sigma_xy: [[3]]}
    | {W: [[2]], Delta: [[3]]},
)

EXPECTATION = Claim(
    id="specgd.class-loss.expectation",
    title="A class's expected squared error, for any weights",
    citation=PAPER.at("Appendix B.3"),
    given=(within(1, j, k), *NOISE, eq(Moment(y, y), Unit(k, j) * Unit(k, j).T)),
    claim=eq(squared_error(W), class_loss(W, j)),
    point=_example
    | {n: 4, y: [[0] * 4, [1, 0, 0, 0]], noise: _noise, x: [*_noise[:2], [1, 0, 0, _half]]}
    | {W: [[1, 2, 3], [4, 5, 6]]},
    note="The expectation is given class j, so that y is e(j).",
)

CLASS_LOSS = Claim(
    id="specgd.class-loss",
    title="A class's loss in terms of the diagonal entries",
    citation=PAPER.at("eq. (6)"),
    given=(*MEANS, within(1, j, k)),
    claim=eq(class_loss(diag(w(c)) * M.T, j), diagonal_loss(w(c), j)),
    steps=(Use(textbook.unit_length, {textbook.n: k}),),
    point=_example,
    note="Eq. (6) drops the ½ of the main text's class loss. So do both sides here.",
)

_each_class = Step(
    "eq. (6), for each class",
    each((j, 1, k), CLASS_LOSS.claim),
    (CLASS_LOSS,),
)

BALANCED_LOSS = Claim(
    id="specgd.balanced-loss",
    title="The balanced loss in terms of the diagonal entries",
    citation=PAPER.at("Section 3.4 and eq. (6)"),
    given=(k >= 1, *MEANS),
    claim=eq(balanced_loss(diag(w(c)) * M.T), diagonal_balanced_loss(w(c))),
    steps=(Summed(_each_class),),
    point=_example,
)

CLAIMS = (GRADIENT, EXPECTATION, CLASS_LOSS, BALANCED_LOSS)
