"""Theorems 1 and 3 for orthogonal data, about the weights that SGD computes.

t counts steps, J to an epoch. Epochs count from 1 here, as in the paper.
"""

from dataclasses import replace

from sympy import MatrixSymbol, Mod, Piecewise, Rational, Sum, floor

from certiform.theory.claim import Claim, Diagonal, Recursion, Rewrite, Step, Summed, Use, listed
from certiform.theory.direction import orthogonal
from certiform.theory.direction.coordinates import (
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
    so_far,
)
from certiform.theory.direction.crossover import eta_2, k_1
from certiform.theory.direction.dominance import c
from certiform.theory.direction.min_norm import X, Y, d, i, n, residual, w, w_0
from certiform.theory.direction.orthogonal import RQ, c_0, epochs
from certiform.theory.direction.sgd import J, j, rate, squared
from certiform.theory.direction.toy import PAPER, eta, k, s
from certiform.theory.elementary import product
from certiform.theory.notation import (
    Expr,
    Formula,
    Norm2,
    always,
    both,
    each,
    eq,
    given,
    held,
    integers,
    within,
)

t = integers("t")
w_star = MatrixSymbol("w_star", d, 1)
EPOCH_OF_STEP = floor(t / J) + 1
IN_BATCH = chosen(Mod(t, J)).subs(batch(i), batch(EPOCH_OF_STEP, i))
"""1 if step t uses point i, and 0 if not."""
BATCHES = (J >= 1, each((s, 1, k), each(points, within(1, batch(s, i), J))))
TWO_RATES = Piecewise((eta, s - 1 < k_1), (eta_2, True))
"""The rate of Theorem 1 in epoch s."""


def quotient_of(projected: Expr) -> Expr:
    """The Rayleigh quotient of XXᵀ."""
    return held(Norm2(X.T * projected) / Norm2(projected))


def _data(error: Expr) -> tuple[Formula, ...]:
    return ORTHOGONAL, each(points, lam(i) > 0, eq(squared(error), lam(i) * c_0(i) ** 2)), *BATCHES


_now = s * J + j
_in_epoch = {eta: rate(s + 1), batch(i): batch(s + 1, i)}
_shrunk, _used = so_far(j).subs(_in_epoch), chosen(j).subs(_in_epoch)
_factor = factor(rate(s + 1), i)

CLOCK = Step(
    "step j of epoch s + 1",
    given((s >= 0, within(0, j, J - 1)), eq(floor(_now / J), s), _now >= 0),
    (product(s, J),),
    general=True,
)
_during = Step(
    "a step changes only its own batch's coordinates",
    always(j, given(j <= J, eq(X.T * e(_now), diag(_shrunk) * X.T * e(s * J)))),
    (
        Step(
            "one step",
            eq(e(_now + 1), e(_now) - 2 * rate(s + 1) / b * X * diag(_used) * X.T * e(_now)),
            (Rewrite(Use(CLOCK, {})),),
        ),
        Diagonal(
            each(points, eq(_shrunk.subs(j, j + 1), (1 - (1 - _factor) * _used) * _shrunk)),
        ),
    ),
    induction=True,
    base=(Diagonal(each(points, eq(_shrunk.subs(j, 0), 1))),),
)
_epoch = Step(
    "an epoch multiplies each coordinate by its factor",
    eq(X.T * e(s * J + J), diag(_factor) * X.T * e(s * J)),
    (Use(_during, {j: J}), Diagonal(each(points, eq(_shrunk.subs(j, J), _factor)))),
)
_matches = eq(squared(e(s * J)), lam(i) * c(i, s) ** 2)
_by_epoch = Step(
    "by induction on the epochs",
    always(s, given(s <= k, _matches)),
    (_epoch, Rewrite(_matches), Rewrite(eq(c(i, s + 1), _factor * c(i, s)))),
    induction=True,
)
_last = squared(e(k * J)) / lam(i)
_coordinates = Step(
    "c is the error's coordinate, up to its sign",
    each(points, eq(_last, c(i, k) ** 2), eq(lam(i) * held(_last), lam(i) * c(i, k) ** 2)),
    (Rewrite(Use(_by_epoch, {s: k})),),
)

_DATA = {d: 4, n: 3, X: [[3, 0, 0], [0, 0, 1], [0, 2, 0], [0, 0, 0]], lam: [9, 4, 1]}
_DATA |= {c_0: [1, 1, 1], b: 1, J: 3, batch: [[1, 2, 3], [3, 1, 2], [2, 1, 3]] * 4}

STEPS = Claim(
    id="direction.orthogonal.steps",
    title="Step by step, SGD's error has the Rayleigh quotient of the scalar recursion",
    citation=PAPER.beyond("Theorems 1 to 3"),
    recurrence=(
        Recursion(e(t), e_0, e(t) - 2 * rate(EPOCH_OF_STEP) / b * X * diag(IN_BATCH) * X.T * e(t)),
        epochs(rate(k + 1)),
    ),
    given=(*_data(e_0), b > 0, k >= 0),
    claim=both(
        eq(Norm2(X.T * P * e(k * J)), Sum(lam(i) * c(i, k) ** 2, points)),
        eq(Norm2(P * e(k * J)), Sum(c(i, k) ** 2, points)),
    ),
    steps=(Use(QUOTIENT, {e_0: e(k * J)}), Summed(_coordinates)),
    point=_DATA | {e_0: [[1]] * 4, k: 3, rate: [Rational(1, 5), Rational(1, 8), Rational(1, 20)]},
    note="e(t) is the error w − w* after t steps. Epoch s has J steps at the rate η(s), and "
    "batch(s, i) is the one that uses point i, so each epoch may shuffle the points anew.",
)

_error = w(k * J) - w_star
SGD_QUOTIENT = quotient_of(P * _error)
_example = _DATA | {w_0: [[2], [0], [3], [1]], w_star: [[1], [-1], [2], [0]], Y: [[3], [4], [-1]]}


def _about_sgd(scalar: Claim, in_epoch: Expr, title: str, point: dict[Expr, Expr]) -> Claim:
    """A theorem about the scalar recursion, whose rate in epoch s is `in_epoch`."""
    step = 2 * in_epoch.subs(s, EPOCH_OF_STEP) / b * X * diag(IN_BATCH) * residual(w(t))
    same = Use(STEPS, {e(t): w(t) - w_star, e_0: w_0 - w_star, rate(s): in_epoch})
    return replace(
        scalar,
        id=f"{scalar.id}.sgd",
        title=title,
        recurrence=(Recursion(w(t), w_0, w(t) - step), *listed(scalar.recurrence)),
        given=(eq(X.T * w_star, Y), *_data(w_0 - w_star), *listed(scalar.given)),
        claim=scalar.claim.xreplace({RQ: SGD_QUOTIENT}),
        steps=(same, scalar),
        point={**scalar.point, **_example, **point},
        note="w(t) is SGD's weights after t steps, and w* any solution. The quotient is that of "
        "w − w* after k epochs, projected onto the points' span. An epoch has J steps, and in "
        "epoch s, step batch(s, i) uses point i. c₀(i) is the first error along point i, which the "
        f"bound on the epochs needs. The rates and that bound are those of {scalar.id}.",
    )


THEOREM_1 = _about_sgd(
    orthogonal.THEOREM_1,
    TWO_RATES,
    "Theorem 1 for orthogonal data, about SGD's own iterates",
    {eta: Rational(1, 5), eta_2: Rational(1, 25), k_1: 6, k: 9, orthogonal.q: Rational(3, 5)},
)
THEOREM_3 = _about_sgd(
    orthogonal.THEOREM_3,
    eta_2,
    "Theorem 3 for orthogonal data, about SGD's own iterates",
    {eta_2: Rational(1, 20), k: 8},
)

CLAIMS = (STEPS, THEOREM_1, THEOREM_3)
