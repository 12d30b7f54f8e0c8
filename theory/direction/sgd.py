"""Mini-batch SGD on orthogonal data is the scalar recursion of Theorems 1 to 3."""

from sympy import Rational, Sum

from certiform.theory.claim import Claim, Recursion, Rewrite, Step, Summed, Use
from certiform.theory.direction.coordinates import (
    EPOCH,
    ORTHOGONAL,
    QUOTIENT,
    P,
    b,
    batch,
    chosen,
    diag,
    e,
    e_0,
    factor,
    lam,
    points,
)
from certiform.theory.direction.dominance import c
from certiform.theory.direction.min_norm import X, d, i, n
from certiform.theory.direction.orthogonal import c_0, epochs
from certiform.theory.direction.toy import PAPER, eta, k, s
from certiform.theory.notation import (
    Expr,
    Formula,
    Listed,
    Norm2,
    Unit,
    always,
    both,
    each,
    eq,
    functions,
    given,
    held,
    integers,
    sequence_of_matrices,
    within,
)

rate = functions("eta")
j, J = integers("j J")  # batches within an epoch, and their number
E = sequence_of_matrices("E", d, 1)  # the error in epoch s after j batches

_batch_of = {batch(i): batch(s, i)}
_STEPS = Recursion(
    E(s, j),
    e(s),
    E(s, j) - 2 * rate(s) / b * X * diag(chosen(j).subs(_batch_of)) * X.T * E(s, j),
)


def squared(error: Expr) -> Expr:
    return Norm2(Unit(n, i).T * X.T * error)


def _matches(epoch: Expr) -> Formula:
    return eq(squared(e(epoch)), lam(i) * c(i, epoch) ** 2)


_by_epoch = Step(
    "by induction on the epochs",
    always(s, given(s <= k, _matches(s))),
    (
        Use(EPOCH, _batch_of | {e(j): E(s, j), e_0: e(s), k: J, eta: rate(s)}),
        Rewrite(_matches(s)),
        Rewrite(eq(c(i, s + 1), factor(rate(s), i) * c(i, s))),
    ),
    induction=True,
)
_coordinates = Step(
    "c is the error's coordinate, up to its sign",
    each(
        points,
        eq(squared(e(k)) / lam(i), c(i, k) ** 2),
        eq(lam(i) * held(squared(e(k)) / lam(i)), lam(i) * c(i, k) ** 2),
    ),
    (Rewrite(Use(_by_epoch, {s: k})),),
)
_errors = (
    [[1], [1]],
    [[Rational(-7, 5)], [Rational(2, 5)]],
    [[Rational(-7, 25)], [Rational(8, 25)]],
)
"""A moderate epoch, and then a decayed one in the other order."""

SGD = Claim(
    id="direction.orthogonal.sgd",
    title="SGD's Rayleigh quotient is that of the scalar recursion, for any batches and rates",
    citation=PAPER.beyond("Theorems 1 to 3"),
    recurrence=(_STEPS, epochs(rate(k))),
    given=(
        ORTHOGONAL,
        each(points, lam(i) > 0, eq(squared(e(0)), lam(i) * c_0(i) ** 2)),
        b > 0,
        J >= 1,
        k >= 0,
        each((s, 0, k - 1), each(points, within(1, batch(s, i), J)), eq(e(s + 1), E(s, J))),
    ),
    claim=both(
        eq(Norm2(X.T * P * e(k)), Sum(lam(i) * c(i, k) ** 2, points)),
        eq(Norm2(P * e(k)), Sum(c(i, k) ** 2, points)),
    ),
    steps=(Use(QUOTIENT, {e_0: e(k)}), Summed(_coordinates)),
    point={d: 2, n: 2, X: [[2, 0], [0, 1]], lam: [4, 1], c_0: 1, b: 1, J: 2, k: 2}
    | {e(k).args[0]: Listed(0, _errors, [[0], [0]]), batch: Listed(0, ([1, 2], [2, 1]), 1)}
    | {rate: Listed(0, (Rational(3, 10), Rational(1, 10)), 0)},
    note="e(s) is the error at the start of epoch s, and E(s, j) the error after j of its J "
    "batches. Each epoch has its own rate, and puts the points into batches in its own way.",
)

CLAIMS = (SGD,)
