"""Orthogonal data: the error's coordinates along the points, and what an epoch does to them."""

from sympy import MatrixSymbol, Piecewise, Rational, Sum

from certiform.theory import textbook
from certiform.theory.claim import Claim, Diagonal, Recursion, Step, Summed, Use
from certiform.theory.direction.min_norm import X, d, i, n
from certiform.theory.direction.toy import PAPER, eta, k, s
from certiform.theory.notation import (
    Diag,
    Expr,
    Norm2,
    Unit,
    always,
    both,
    each,
    eq,
    functions,
    held,
    reals,
    sequence_of_matrices,
    within,
)

b = reals("b")  # the batch size
lam, batch = functions("lambda batch")  # λᵢ = ‖xᵢ‖², and the number of point i's batch
points = (i, 1, n)
e_0 = MatrixSymbol("e_0", d, 1)  # the error w − w*
e = sequence_of_matrices("e", d, 1)


def diag(entry: Expr) -> Expr:
    return Diag(i, n, n, entry)


def factor(rate: Expr, at: Expr) -> Expr:
    """What an epoch multiplies a coordinate by."""
    return 1 - 2 * rate * lam(at) / b


ORTHOGONAL = eq(X.T * X, diag(lam(i)))
_example = {d: 2, n: 2, X: [[2, 0], [0, 1]], lam: [4, 1], e_0: [[1], [1]], b: 1}


def chosen(step: Expr) -> Expr:
    return Piecewise((1, (batch(i) > step) & (batch(i) <= step + 1)), (0, True), evaluate=False)


def so_far(step: Expr) -> Expr:
    """What the first steps of an epoch have multiplied coordinate i by."""
    return Piecewise((factor(eta, i), batch(i) <= step), (1, True), evaluate=False)


_during = Step(
    "a step changes only its own batch's coordinates",
    always(s, eq(X.T * e(s), diag(so_far(s)) * X.T * e_0)),
    (
        Diagonal(
            each(points, eq(so_far(s + 1), (1 - 2 * eta * lam(i) / b * chosen(s)) * so_far(s)))
        ),
    ),
    induction=True,
    base=(Diagonal(each(points, eq(so_far(0), 1))),),
)

EPOCH = Claim(
    id="direction.orthogonal.epoch",
    title="On orthogonal data, an epoch multiplies coordinate i by 1 − 2ηλᵢ/b",
    citation=PAPER.beyond("Theorems 1 to 3"),
    recurrence=(Recursion(e(k), e_0, e(k) - 2 * eta / b * X * diag(chosen(k)) * X.T * e(k)),),
    given=(
        ORTHOGONAL,
        b > 0,
        k >= 1,
        each(points, within(1, batch(i), k)),
    ),
    claim=eq(X.T * e(k), diag(factor(eta, i)) * X.T * e_0),
    steps=(Use(_during, {s: k}), Diagonal(each(points, eq(so_far(k), factor(eta, i))))),
    point=_example | {k: 2, batch: [2, 1], eta: Rational(3, 10)},
    note="The error is e = w − w*. The epoch has k batches, and the points go into them in any "
    "way. GD is the case k = 1 and b = n.",
)

P = X * diag(1 / lam(i)) * X.T
_projected = P * e_0
_squared = Norm2(Unit(n, i).T * X.T * e_0) / lam(i)
"""cᵢ², where cᵢ is the error along the unit vector xᵢ/‖xᵢ‖."""


def _by_entries(weight: Expr) -> Use:
    return Use(textbook.trace_entries, {textbook.Q: diag(weight) * X.T * e_0 * e_0.T * X})


QUOTIENT = Claim(
    id="direction.orthogonal.quotient",
    title="The Rayleigh quotient of the projected error is Σλᵢcᵢ²/Σcᵢ²",
    citation=PAPER.beyond("Theorems 1 to 3"),
    given=(ORTHOGONAL, each(points, lam(i) > 0)),
    claim=both(
        eq(Norm2(X.T * _projected), Sum(lam(i) * held(_squared), points)),
        eq(Norm2(_projected), Sum(_squared, points)),
    ),
    steps=(
        Diagonal(each(points, eq(lam(i) * held(1 / lam(i)), 1))),
        _by_entries(1),
        _by_entries(1 / lam(i)),
        Summed(each(points, eq(lam(i) * held(_squared), Norm2(Unit(n, i).T * X.T * e_0)))),
    ),
    point=_example,
    note="The two equations are its numerator and its denominator.",
)

CLAIMS = (EPOCH, QUOTIENT)
