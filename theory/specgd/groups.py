"""Group imbalance in a linear model, the first question that the paper leaves open.

The label y and the attribute a are ±1, and differ with probability q < ½. The input is
x = (y·m + a·s)/√2 plus noise of variance v, where m is the core direction and s the spurious one.
So up to the noise, x is y·u in the large groups and y·u′ in the small ones.
"""

from sympy import (
    Identity,
    Integer,
    Matrix,
    MatrixSymbol,
    Piecewise,
    Rational,
    Trace,
    ZeroMatrix,
    eye,
    sign,
    sqrt,
)

from certiform.theory import textbook
from certiform.theory.claim import Claim, Law, Recursion, Rewrite, Step, Use
from certiform.theory.elementary import product
from certiform.theory.notation import (
    Expr,
    Formula,
    Norm2,
    Unit,
    always,
    both,
    eq,
    given,
    held,
    polar,
    reals,
)
from certiform.theory.specgd import model
from certiform.theory.specgd.early_phase import RAMP
from certiform.theory.specgd.gradient_descent import gd_entry, gd_step
from certiform.theory.specgd.model import GD, PAPER, SPECGD, Sigma_x, c, d, eta, j, k, s, t, tau, v
from certiform.theory.specgd.ngd import NGD, normaliser

q = reals("q")
common, rare = MatrixSymbol("u", d, 1), MatrixSymbol("u_2", d, 1)
ROOT = held(sqrt(2))
core, spurious = (common + rare) / ROOT, (common - rare) / ROOT
"""m and s, which are orthonormal just if u and u′ are."""
_one, _none = Identity(1), ZeroMatrix(1, 1)

_ORTHONORMAL = eq(Norm2(common), 1), eq(Norm2(rare), 1), eq(Trace(common.T * rare), 0)
_products = Rewrite(both(*_ORTHONORMAL))

GROUPS = (
    q > 0,
    q < Rational(1, 2),
    v >= 0,
    eta > 0,
    *_ORTHONORMAL,
    eq(Sigma_x, (1 - q) * common * common.T + q * rare * rare.T + v * Identity(d)),
)
_NOTE = (
    "The label y and an attribute a are ±1, and differ with probability q. The input is "
    "(y·m + a·s)/√2 plus noise of variance v: m is the core direction, and s the spurious one. "
    "The hypotheses state that model's moments, by u = (m + s)/√2 and u_2 = (m − s)/√2. "
)

_q, _v = Rational(1, 10), Rational(1, 10)
_example = {d: 2, q: _q, v: _v, eta: Rational(1, 8), t: 3, common: [[1], [0]], rare: [[0], [1]]}
_example |= {Sigma_x: (Matrix.diag(1 - _q, _q) + _v * eye(2)).tolist()}


def _with_outputs(count: int, method: Recursion) -> Recursion:
    parts = method.head, method.first, method.step
    return Recursion(*(part.xreplace({k: Integer(count)}) for part in parts))


def weight(method: Recursion, step: Expr, direction: Expr) -> Expr:
    """Of the prediction, which is the sum of the outputs, on a direction."""
    weights = method.head.subs(t, step)
    if weights.rows == 1:
        return Trace(weights * direction)
    factor, vector = direction.as_coeff_mmul()
    return factor * Trace((Unit(2, 1) + Unit(2, 2)).T * weights * vector)


def _norm_of(matrix: Expr) -> Use:
    """It is positive, unless the matrix is 0."""
    where = {textbook.m: matrix.rows, textbook.r: matrix.cols, textbook.U: matrix}
    return Use(textbook.norm_positive, where)


# One output

_gd, _spec, _ngd = ONE_ROW = tuple(_with_outputs(1, method) for method in (GD, SPECGD, NGD))
_cross, _G, _V = MatrixSymbol("Sigma_xy", 1, d), MatrixSymbol("G", 1, d), MatrixSymbol("V", d, 1)
x, y = reals("x y")


def _polar_of_row(length: Expr, unit: Expr) -> Use:
    where = {textbook.m: 1, textbook.n: d, textbook.r: 1, textbook.f(c): length}
    return Use(textbook.polar_factor, where | {textbook.U: _one, textbook.V: unit})


_along = Step(
    "a row is its length times a unit vector",
    given((eq(_V.T * _V, _one), eq(_G, y * _V.T)), eq(polar(_G), sign(y) * _V.T)),
    (_polar_of_row(y, _V),),
    general=True,
)
_size, _scale = Norm2(_G), normaliser(Norm2(_G))
_normalised = eq(polar(_G), _scale * _G)
_roots = Step(
    "one over a root",
    given(
        x > 0,
        eq(normaliser(x) ** 2 * x, 1),
        eq(normaliser(x) * sqrt(x), 1),
        eq(sign(sqrt(x), evaluate=False), 1),
    ),
    general=True,
)
_norm = _norm_of(_G)
_unit = _scale**2 * _G * _G.T
_length = Use(_roots, {x: _size})
_nonzero = Step(
    "a row that is not 0",
    given(_size > 0, _normalised),
    (
        Rewrite(_length),
        Step("the unit vector", eq(_unit, _one), (Rewrite(_length), _norm_of(_unit - _one))),
        Use(_along, {y: sqrt(_size), _V: _scale * _G.T}),
    ),
)
_unit_vector = Step(
    "u is a unit vector", eq(common.T * common, _one), (_norm_of(common.T * common - _one),)
)
_zero = Step(
    "the row 0",
    given(eq(_size, 0), _normalised),
    (
        Step("it vanishes", eq(_G, ZeroMatrix(1, d)), (_norm,)),
        _unit_vector,
        Use(_along, {y: 0, _V: common}),
    ),
)
_ONE_ROW = Step(
    "the polar factor of one row is that row, normalised",
    given(eq(Norm2(common), 1), _normalised),
    (_norm, _nonzero, _zero),
    general=True,
)
_same = Step(
    "so the two methods take the same steps",
    always(j, eq(_spec.head.subs(t, j), _ngd.head.subs(t, j))),
    (Use(_ONE_ROW, {_G: _ngd.head.subs(t, j) * Sigma_x - _cross}),),
    induction=True,
)


def _as_the_groups(method: Recursion) -> Formula:
    """The first step weighs u′ against u as q to 1 − q."""
    on_common, on_rare = (weight(method, 1, direction) for direction in (common, rare))
    return both(on_common > 0, eq((1 - q) * on_rare, q * on_common))


_first_step = Step(
    "both go a positive distance along u",
    given(
        (q < 1, eta > 0),
        eta * (1 - q) > 0,
        eta * normaliser((1 - q) ** 2 + q**2) * (1 - q) > 0,
    ),
    general=True,
)


def _from_zero(text: str, method: Recursion) -> Step:
    start = eq(method.head.subs(t, 0), method.first)
    return Step(text, _as_the_groups(method), (_products, start, Use(_first_step, {})))


ONE_OUTPUT = Claim(
    id="specgd.groups.one-output",
    title="With one output SpecGD is NGD, and its first step weighs the groups as GD's does",
    citation=PAPER.beyond("Section 4"),
    recurrence=ONE_ROW,
    given=(*GROUPS, eq(_cross, (1 - q) * common.T + q * rare.T), t >= 0),
    claim=both(eq(_spec.head, _ngd.head), _as_the_groups(_spec), _as_the_groups(_gd)),
    steps=(
        Use(_same, {j: t}),
        _from_zero("the first step of GD", _gd),
        _from_zero("and that of NGD", _ngd),
        Use(_same, {j: 1}),
    ),
    point=_example | {_cross: [[1 - _q, _q]]},
    note=_NOTE + "The target is y. The gradient is one row, so it has one singular value, and a "
    "spectral step has nothing to even out.",
)

# Two outputs

_gd_2, _spec_2 = TWO_ROWS = tuple(_with_outputs(2, method) for method in (GD, SPECGD))
_cross_2, _e_1, _e_2 = MatrixSymbol("Sigma_xy", 2, d), Unit(2, 1), Unit(2, 2)
_means = common * _e_1.T + rare * _e_2.T
_share = held(Piecewise((1 - q, c <= 1), (q, True)))


def entry(share: Expr, step: Expr = t) -> Expr:
    """GD's weight on u for the share 1 − q, and on u′ for the share q."""
    return held(gd_entry(share, share + v, step))


_units = Step(
    "the two unit vectors are orthonormal",
    both(eq(_e_1.T * _e_1, _one), eq(_e_2.T * _e_2, _one), eq(_e_1.T * _e_2, _none)),
    (
        *(Use(textbook.unit_length, {textbook.n: 2, textbook.j: place}) for place in (1, 2)),
        Use(Law("orthogonal-units"), {textbook.n: 2, textbook.m: 1, textbook.r: 2}),
    ),
    general=True,
)
_whole = _e_1 * _e_1.T + _e_2 * _e_2.T
_basis = Step(
    "they are a basis",
    eq(_e_2 * _e_2.T, Identity(2) - _e_1 * _e_1.T),
    (_units, _norm_of(_whole - Identity(2))),
    general=True,
)
_orthonormal = Step("so are u and u′", eq(_means.T * _means, Identity(2)), (_products, _basis))
_as_classes = {k: 2, model.m: 2, model.M: _means, model.p(c): _share}
_ramp = Step(
    "the two kinds of group are two classes of the data model, with the means u and u′",
    eq(_spec_2.head, tau * _means.T),
    (_products, _units, _orthonormal, Use(RAMP, _as_classes)),
)


def _by_rows(large: Expr, small: Expr) -> Expr:
    return large * _e_1 * common.T + small * _e_2 * rare.T


def _stepped(value: Expr, share: Expr) -> Expr:
    return value - eta * ((share + v) * value - share)


_next = reals("x_1 y_1")
_steps = eq(_next[0], _stepped(x, q)), eq(_next[1], _stepped(y, 1 - q))
_ROW_BY_ROW = Step(
    "a step moves each row's weight alone",
    given(_steps, eq(_by_rows(*_next[::-1]), _by_rows(_stepped(y, 1 - q), _stepped(x, q)))),
    (Rewrite(both(*_steps)),),
    general=True,
)
_small, _large = entry(q, s), entry(1 - q, s)
_gd_steps = gd_step(q, q + v), gd_step(1 - q, 1 - q + v)
_entries = {x: _small, y: _large, _next[0]: entry(q, s + 1), _next[1]: entry(1 - q, s + 1)}
_rows = Step(
    "GD's rows stay along u and u′",
    always(s, eq(_gd_2.head.subs(t, s), _by_rows(_large, _small))),
    (_products, *_gd_steps, Use(_ROW_BY_ROW, _entries)),
    induction=True,
)
_short = Step(
    "the step size is small enough by itself",
    both(eta * (q + v) < 1, eta * (1 - q + v) <= 1),
    (product(eta, t - 1),),
)
_ahead = Step(
    "a step puts the large groups' entry ahead",
    given(
        (*GROUPS[:4], _short.formula, x <= y, x < 1),
        _stepped(x, q) < 1,
        _stepped(x, q) < _stepped(y, 1 - q),
    ),
    general=True,
)
_ordered = Step(
    "by induction",
    always(s, _small < 1, _small <= _large, given(s >= 1, _small < _large)),
    (_short, *_gd_steps, Use(_ahead, {x: _small, y: _large})),
    induction=True,
)

_half = Step("a root", both(eq(2 / ROOT, ROOT), 1 / ROOT > 0), general=True)

GD_SPURIOUS = (entry(1 - q) - entry(q)) / ROOT
SPECGD_SPURIOUS, SPECGD_CORE = Integer(0), ROOT * tau

TWO_OUTPUTS = Claim(
    id="specgd.groups.two-outputs",
    title="With an output for each kind of group, until t* GD weighs the spurious direction and "
    "SpecGD does not",
    citation=PAPER.beyond("Section 4"),
    recurrence=TWO_ROWS,
    given=(
        *GROUPS,
        eq(_cross_2, (1 - q) * _e_1 * common.T + q * _e_2 * rare.T),
        t >= 1,
        tau <= q / (q + v),
    ),
    claim=both(
        eq(weight(_spec_2, t, spurious), SPECGD_SPURIOUS),
        eq(weight(_spec_2, t, core), SPECGD_CORE),
        eq(weight(_gd_2, t, spurious), GD_SPURIOUS),
        GD_SPURIOUS > 0,
    ),
    steps=(_products, _half, _units, _ramp, Use(_rows, {s: t}), Use(_ordered, {s: t})),
    point=_example | {_cross_2: Matrix.diag(1 - _q, _q).tolist()},
    note=_NOTE + "The first output's target is y where y = a, the second's is y where y ≠ a, and "
    "each is 0 elsewhere, so training needs the groups' labels. The prediction is their sum. "
    "Assumption 1 holds with σ = (1 − q, q), and t* is where ηt = q/(q + v).",
)

CLAIMS = (ONE_OUTPUT, TWO_OUTPUTS)
