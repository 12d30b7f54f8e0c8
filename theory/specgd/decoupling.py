"""From zero, each method keeps the iterate diagonal, so a scalar recurrence describes it.

These lemmas use only the first k columns B of Assumption 1's V. The data model is the case
U = I, B = M, so its results need no completion of the means to a basis and no sorting.
"""

from collections.abc import Callable
from typing import Any

from sympy import Identity, MatrixSymbol, Piecewise, Rational, sign

from certiform.theory import textbook
from certiform.theory.claim import Claim, Diagonal, Listed, Reason, Recursion, Step, Use
from certiform.theory.notation import Expr, always, each, eq, given
from certiform.theory.specgd.model import (
    GD,
    PAPER,
    SPECGD,
    M,
    Sigma_x,
    Sigma_xy,
    U,
    V,
    c,
    classes,
    d,
    diag,
    eta,
    instance,
    k,
    lam,
    p,
    s,
    sigma,
    t,
    v,
    w,
)

B = MatrixSymbol("B", d, k)
THIN = (
    eq(U.T * U, Identity(k)),
    eq(B.T * B, Identity(k)),
    eq(Sigma_xy, U * diag(sigma(c)) * B.T),
    eq(B.T * Sigma_x, diag(lam(c)) * B.T),
)
FROM_DATA_MODEL = {U: Identity(k), B: M, sigma(c): p(c), lam(c): p(c) + v}
FROM_ASSUMPTION_1 = {B: V * diag(1, d, k)}
TRUNCATION = Diagonal(each(classes, eq(Piecewise((1, c <= d), (0, True)), 1)))
"""Since k ≤ d, the first k columns of V are orthonormal."""

EXAMPLE = instance([Rational(3, 4), Rational(1, 4)], Rational(1, 4)) | {
    **dict.fromkeys((U, V, B), ((1, 0), (0, 1))),
    sigma: [Rational(3, 4), Rational(1, 4)],
    lam: [1, Rational(1, 2)],
    eta: Rational(1, 5),
    t: 3,
}


def residual(entry: Expr) -> Expr:
    """The gradient's entry at (c, c)."""
    return lam(c) * entry - sigma(c)


def polar_of_diagonal(entry: Expr, left: Expr = U, right: Expr = B) -> Use:
    where = {textbook.m: k, textbook.n: d, textbook.r: k, textbook.f(c): entry}
    return Use(textbook.polar_factor, where | {textbook.U: left, textbook.V: right})


def _entries(direction: Callable[[Expr], Expr]) -> Listed:
    """For each class of the example, w(c, 0) to w(c, t)."""
    example: dict[Expr, Any] = EXAMPLE
    listed = []
    for target, curvature in zip(example[sigma], example[lam], strict=True):
        path = [Rational(0)]
        for _ in range(example[t]):
            path.append(path[-1] - example[eta] * direction(curvature * path[-1] - target))
        listed.append(Listed(0, path, 0))
    return Listed(1, listed, Listed(0, (), 0))


def _decoupling(
    name: str, method: Recursion, direction: Callable[[Expr], Expr], *reasons: Reason
) -> Claim:
    rule = eq(w(c, s + 1), w(c, s) - eta * direction(residual(w(c, s))))
    diagonal = eq(method.head.subs(t, s), U * diag(w(c, s)) * B.T)
    start = each(classes, eq(w(c, 0), 0))
    induction = Step(
        "the gradient of a diagonal iterate is diagonal, and so is the step",
        always(s, given(s <= t, diagonal)),
        (*reasons, Diagonal(each(classes, rule))),
        induction=True,
        base=(Diagonal(start),),
    )
    return Claim(
        id=f"specgd.decoupling.{name.lower()}",
        title=f"{name} acts on each diagonal entry alone",
        citation=PAPER.at("Appendix B.2"),
        recurrence=(method,),
        given=(*THIN, t >= 0, start, each((s, 0, t - 1), each(classes, rule))),
        claim=diagonal.subs(s, t),
        steps=(induction,),
        point=EXAMPLE | {w: _entries(direction)},
        note="B is the first k columns of Assumption 1's V.",
    )


GD_DECOUPLES = _decoupling("GD", GD, lambda entry: entry)
SPECGD_DECOUPLES = _decoupling("SpecGD", SPECGD, sign, polar_of_diagonal(residual(w(c, s))))

CLAIMS = (GD_DECOUPLES, SPECGD_DECOUPLES)
