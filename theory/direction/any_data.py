"""Theorems 2 and 4 for any data. In the eigenbasis of XXᵀ, GD is the scalar recursion.

The points may overlap, repeat, or outnumber the dimensions: r is their rank.
"""

from functools import partial

from sympy import Identity, Matrix, MatrixSymbol, Rational, Sum, Trace, eye, log

from certiform.theory import textbook
from certiform.theory.claim import Claim, Recursion, Rewrite, Step, Summed, Use
from certiform.theory.direction import generalisation
from certiform.theory.direction.coordinates import b, e, e_0, factor, lam
from certiform.theory.direction.dominance import (
    NEAR_BOTTOM,
    c,
    epsilon,
    falls,
    negligible,
    outgrows,
    quotient,
    share_of,
)
from certiform.theory.direction.generalisation import A, mu
from certiform.theory.direction.iterates import quotient_of, t, w_star
from certiform.theory.direction.min_norm import X, Y, d, gamma, i, n, residual, u, w, w_0
from certiform.theory.direction.orthogonal import RQ, c_0
from certiform.theory.direction.sgd import rate
from certiform.theory.direction.toy import PAPER, k, s
from certiform.theory.elementary import last_term
from certiform.theory.notation import (
    Diag,
    Expr,
    Formula,
    Moment,
    Norm2,
    Unit,
    always,
    both,
    each,
    eq,
    given,
    held,
    integers,
    ne,
    reals,
    within,
)

r, m = integers("r m")  # the rank; the outcomes of a test point: see Moment
U, x = MatrixSymbol("U", d, r), MatrixSymbol("x", d, m)
directions = (i, 1, r)
EIGENBASIS = (eq(U.T * U, Identity(r)), eq(X * X.T, U * Diag(i, r, r, gamma(i)) * U.T))
P = U * U.T
"""If every γ is positive, this projects onto the span of the points."""


def _along(error: Expr) -> Expr:
    """The square of an error's coordinate along eigenvector i."""
    return Norm2(Unit(r, i).T * U.T * error)


def _sums(error: Expr, coordinate: Expr) -> Formula:
    """The numerator and the denominator of the projected error's quotient."""
    return both(
        eq(Norm2(X.T * P * error), Sum(gamma(i) * coordinate**2, directions)),
        eq(Norm2(P * error), Sum(coordinate**2, directions)),
    )


_c = generalisation.c(i)
_outer = U.T * e_0 * e_0.T * U
_BY_COORDINATES = Step(
    "the quotient's two parts, as sums over the eigenvectors",
    given((*EIGENBASIS, each(directions, eq(_along(e_0), _c**2))), _sums(e_0, _c)),
    (
        Use(textbook.trace_entries, {textbook.n: r, textbook.Q: _outer}),
        Use(textbook.trace_entries, {textbook.n: r, textbook.Q: Diag(i, r, r, gamma(i)) * _outer}),
        Summed(
            each(directions, eq(_along(e_0), _c**2), eq(gamma(i) * _along(e_0), gamma(i) * _c**2))
        ),
    ),
    general=True,
)


def _general(formula: Expr) -> Expr:
    """A formula of the orthogonal theorems, for r eigenvalues γ and one batch of n points."""
    return formula.replace(lam, gamma).xreplace({n: r, b: n})


_factor = _general(factor(rate(s + 1), i))
_COORDINATES = Recursion(c(i, k), c_0(i), _factor.subs(s, k) * c(i, k))
_matches = eq(_along(e(s)), c(i, s) ** 2)
_by_step = Step(
    "by induction on the steps",
    always(s, _matches),
    (Rewrite(_matches), Rewrite(eq(c(i, s + 1), _factor * c(i, s)))),
    induction=True,
)

_axes = Matrix([[3, 4], [4, -3], [0, 0]]) / 5
_points = _axes * Matrix([[2, 2, 1], [1, -1, 0]])
_DATA = {d: 3, n: 3, r: 2, X: _points.tolist(), U: _axes.tolist(), gamma: [9, 2], c_0: [2, 1]}
_DATA |= {e_0: [[2], [1], [1]], w_0: [[3], [3], [1]], w_star: [[1], [2], [0]]}
_DATA |= {Y: (_points.T * Matrix([1, 2, 0])).tolist(), epsilon: Rational(1, 10)}

GD = Claim(
    id="direction.general.gd",
    title="On any data, GD's Rayleigh quotient is Σγᵢcᵢ²/Σcᵢ², with cᵢ ← (1 − 2ηγᵢ/n)·cᵢ",
    citation=PAPER.beyond("Theorem 2"),
    recurrence=(Recursion(e(k), e_0, e(k) - 2 * rate(k + 1) / n * X * X.T * e(k)), _COORDINATES),
    given=(*EIGENBASIS, each(directions, eq(_along(e_0), c_0(i) ** 2)), n >= 1, k >= 0),
    claim=_sums(e(k), c(i, k)),
    steps=(
        Step("each coordinate", each(directions, _matches.subs(s, k)), (Use(_by_step, {s: k}),)),
        Use(_BY_COORDINATES, {e_0: e(k), _c: c(i, k)}),
    ),
    point=_DATA | {k: 2, rate: [Rational(1, 20), Rational(1, 50)]},
    note="e(k) is the error w − w* after k steps, and step k has the rate η(k). U's columns are "
    "the eigenvectors of XXᵀ, with the eigenvalues γ. The two equations are the numerator and the "
    "denominator of the projected error's Rayleigh quotient.",
)

_most = (i, 1, n - 1)
_tolerance = epsilon * lam(n) / (lam(1) - lam(n))


def _gain(step: Expr) -> Expr:
    """What a step adds to log|cₙ/cᵢ|, at least."""
    return held(log(factor(rate(step), n) / factor(rate(step), n - 1)))


_gained, _needed = Sum(_gain(t), (t, 1, k)), log(share_of(n, _most) / _tolerance) / 2
_schedule = (
    n >= 2,
    b > 0,
    lam(n) > 0,
    lam(n) < lam(n - 1),
    each(_most, within(lam(n - 1), lam(i), lam(1))),
    each((t, 1, k), rate(t) > 0, rate(t) < b / (2 * lam(1))),
    epsilon > 0,
    k >= 0,
    _gained >= _needed,
)
_lead = -2 * _gained.subs(k, s)
_small = partial(factor, rate(s + 1))
ENOUGH_STEPS = _general(_gained >= _needed)
_ANY_SCHEDULE = Step(
    "the last coordinate outgrows the rest, whatever the small rates",
    given(
        (
            *_schedule,
            ne(c(n, 0), 0),
            share_of(n, _most) / _tolerance > 0,
            always(s, always(i, eq(c(i, s + 1), _small(i) * c(i, s)))),
        ),
        ne(Sum(c(i, k) ** 2, (i, 1, n)), 0),
        within(lam(n), RQ, (1 + epsilon) * lam(n)),
    ),
    (
        Step("the ends of the spectrum", lam(1) > lam(n)),
        outgrows(
            n,
            _most,
            rate(s + 1),
            _lead,
            Step("the first factor is positive", _small(1) > 0),
            Step("the last two are in order", both(_small(n - 1) > 0, _small(n - 1) < _small(n))),
            falls(_small(i), _small(n - 1), _small(n)),
            Rewrite(last_term(_gain(t), (t, 1, s + 1))),
        ),
        negligible(share_of(n, _most), _tolerance, -2 * _gained),
        *quotient(n, _most, NEAR_BOTTOM),
    ),
    general=True,
)

GD_QUOTIENT = quotient_of(P * (w(k) - w_star))

THEOREM_2 = Claim(
    id="direction.general.thm2",
    title="Theorem 2 for any small rates: GD ends along the smallest eigenvalue, if not tied",
    citation=PAPER.beyond("Theorem 2"),
    recurrence=(
        Recursion(w(k), w_0, w(k) - 2 * rate(k + 1) / n * X * residual(w(k))),
        _COORDINATES,
    ),
    given=(
        *EIGENBASIS,
        eq(X * Y, X * X.T * w_star),
        each(directions, eq(_along(w_0 - w_star), c_0(i) ** 2)),
        *map(_general, _schedule),
    ),
    claim=within(gamma(r), GD_QUOTIENT, (1 + epsilon) * gamma(r)),
    steps=(
        Use(GD, {e(k): w(k) - w_star, e_0: w_0 - w_star}),
        Use(_ANY_SCHEDULE, {lam(i): gamma(i), n: r, b: n}),
    ),
    point=_DATA | {k: 6, rate: [Rational(1, 10), Rational(1, 20)] * 3},
    note="w(k) is GD's weights after k steps, step t has the rate η(t), and w* is any minimum of "
    "the training loss. U's columns are the eigenvectors of XXᵀ with positive eigenvalues γ, and "
    "c₀(i) is the first error along eigenvector i. The bound on the steps is defined only if the "
    "last coordinate, and some other, start away from 0.",
)


def expected_loss(weights: Expr) -> Expr:
    """E(wᵀx − y)², where the label y is w*ᵀx."""
    miss = weights.T * x - w_star.T * x
    return Trace(Moment(miss, miss))


_projected = P * (u - w_star)
TEST_ERROR = held(expected_loss(u) - expected_loss(u - _projected))
FINAL_QUOTIENT = quotient_of(_projected)
_best = mu * n * A / gamma(1)
_mass, _weighted = Sum(_c**2, directions), Sum(gamma(i) * _c**2, directions)


def _effects(error: Expr, direction: Expr) -> Formula:
    worst = gamma(1) / ((1 + epsilon) * gamma(r)) * held(_best)
    return both(
        eq(error, mu * n * A / direction),
        error >= _best,
        given(direction >= (1 - epsilon) * gamma(1), (1 - epsilon) * error <= _best),
        given(direction <= (1 + epsilon) * gamma(r), error >= worst),
    )


_top, _bottom, _error = reals("N D Delta")
_signs = mu > 0, epsilon > 0, gamma(r) > 0, gamma(1) > 0, _top > 0, _bottom > 0
_EFFECTS = Step(
    "the test error, from the quotient N/D",
    given(
        (*_signs, _top <= gamma(1) * _bottom, eq(n * A, _top), eq(_error, mu * _bottom)),
        _effects(_error, held(_top / _bottom)),
    ),
    (Rewrite(eq(n * A, _top)), Rewrite(eq(_error, mu * _bottom))),
    general=True,
)
_parts = Use(_BY_COORDINATES, {e_0: u - w_star})
_weights = Summed(Step("the weights", each(directions, gamma(i) * _c**2 <= gamma(1) * _c**2)))
_loss = Step(
    "the training loss",
    both(eq(n * A, _weighted), _weighted > 0),
    (
        _parts,
        Step("it sees only the projected error", eq(Norm2(residual(u)), Norm2(X.T * _projected))),
    ),
)

THEOREM_4 = Claim(
    id="direction.general.thm4",
    title="Theorem 4 for any data: the direction sets the expected test error",
    citation=PAPER.beyond("Theorem 4"),
    given=(
        *EIGENBASIS,
        eq(Y, X.T * w_star),
        eq(Moment(x, x), mu * Identity(d)),
        each(directions, gamma(i) > 0, gamma(i) <= gamma(1), eq(_along(u - w_star), _c**2)),
        n >= 1,
        r >= 1,
        mu > 0,
        epsilon > 0,
        A > 0,
        eq(A, Norm2(residual(u)) / n),
    ),
    claim=_effects(TEST_ERROR, FINAL_QUOTIENT),
    steps=(
        _parts,
        _loss,
        Step(
            "so some coordinate is not 0",
            both(_mass > 0, _weighted <= gamma(1) * _mass),
            (_weights, _loss),
        ),
        Step("the test error is μΣc²", eq(TEST_ERROR, mu * _mass), (_parts,)),
        Use(
            _EFFECTS,
            {_top: Norm2(X.T * _projected), _bottom: Norm2(_projected), _error: TEST_ERROR},
        ),
    ),
    point=_DATA
    | {u: _DATA[w_0], _c.func: [2, 1], A: Rational(38, 3), mu: 4, m: 3, x: (2 * eye(3)).tolist()},
    note="The weights u have the training loss A, and w* gives every label. A test point x has "
    "E[xxᵀ] = μI. The test error is E(uᵀx − w*ᵀx)², less its value at the solution nearest to u. "
    "In order: it is μnA over the quotient; it is at least μnA/γ₁; where Theorem "
    "1's bound holds it is within 1 − ε of that; and where the bound of Theorems 2 and 3 holds it "
    "is about γ₁/γᵣ times as large.",
)

CLAIMS = (GD, THEOREM_2, THEOREM_4)
