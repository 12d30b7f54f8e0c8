"""The stability of SpecGD's 2-cycle against an error orthogonal to the class means.

Rounding makes such errors whenever d > k, so an unstable cycle is not seen in floating point.
"""

from sympy import Abs, Identity, Matrix, MatrixSymbol, Rational, ZeroMatrix, floor, sign, sqrt

from certiform.theory.claim import Claim, Diagonal, Rewrite, Step, Use
from certiform.theory.notation import (
    Expr,
    Slope,
    both,
    each,
    eq,
    functions,
    given,
    held,
    ne,
    polar,
    reals,
)
from certiform.theory.specgd.decoupling import polar_of_diagonal
from certiform.theory.specgd.model import (
    MEANS,
    MOMENTS,
    PAPER,
    M,
    c,
    classes,
    d,
    diag,
    eta,
    gradient,
    instance,
    k,
    p,
    v,
    w,
)

G, Z = MatrixSymbol("G", k, d), MatrixSymbol("Z", k, d)
h, z = functions("h z")


def squared_length(residual: Expr, error: Expr) -> Expr:
    """Of a row of the gradient."""
    return held(residual**2 + v**2 * error**2)


def row_step(residual: Expr, error: Expr) -> tuple[Expr, Expr]:
    """For a row with the gradient entry λw − p: the change in w, and the factor on its error."""
    length = sqrt(squared_length(residual, error))
    return -eta * residual / length, 1 - eta * v / length


def multiplier(alpha: Expr, f: Expr) -> Expr:
    """The factor on a small error in two steps, where f is the fractional part of α/η."""
    return 1 - alpha * (1 - alpha) / (f * (1 - f))


_root = held(sqrt(h(c)))
_inverse = held(1 / sqrt(h(c)))
_orthogonal_rows = Step(
    "the polar factor of a matrix with orthogonal rows normalises each row",
    given(
        (each(classes, h(c) > 0), eq(G * G.T, diag(h(c)))),
        eq(polar(G), diag(_inverse) * G),
    ),
    (
        Diagonal(each(classes, eq(_inverse**2 * h(c), 1))),
        Diagonal(each(classes, eq(_inverse * _root, 1))),
        Diagonal(each(classes, eq(sign(_root) * _inverse, _inverse))),
        polar_of_diagonal(_root, Identity(k), G.T * diag(_inverse)),
    ),
    general=True,
)
_W = diag(w(c)) * M.T + Z
_residual = (p(c) + v) * w(c) - p(c)
_change, _factor = row_step(_residual, z(c))
x = reals("x")

ROWS = Claim(
    id="specgd.cycle-stability.rows",
    title="With errors orthogonal to the means and to each other, SpecGD acts on each row alone",
    citation=PAPER.beyond("Proposition 2"),
    given=(
        *MEANS,
        *MOMENTS,
        eq(Z * M, ZeroMatrix(k, k)),
        eq(Z * Z.T, diag(z(c) ** 2)),
        each(classes, ne(_residual, 0)),
    ),
    claim=eq(_W - eta * polar(gradient(_W)), diag(w(c) + _change) * M.T + diag(_factor) * Z),
    steps=(Use(_orthogonal_rows, {G: gradient(_W), h(c): _residual**2 + v**2 * z(c) ** 2}),),
    point=instance([1], 1, Matrix([1, 0]))
    | {Z: [[0, Rational(1, 5)]], z: [Rational(1, 5)], w: [Rational(2, 5)], eta: Rational(1, 5)},
    note="Z is the error, and z(c) the length of its row c. One perturbed row needs only d > k.",
)

prior, alpha, f, error, rate = reals("p alpha f z lambda")


def two_steps(residual: Expr, rate: Expr, error: Expr) -> tuple[Expr, Expr]:
    """A row's change and its error after two steps."""
    first, factor = row_step(residual, error)
    second, other = row_step(residual + rate * first, factor * error)
    return first + second, other * factor * error


_up = x + eta * rate
_lengths_at_zero = (
    Rewrite(Step("the first gradient's length", eq(1 / sqrt(held(x**2)), -1 / x))),
    Rewrite(eq(x * held(1 / x), 1)),
    Rewrite(Step("the second's", eq(1 / sqrt(held(_up**2)), 1 / _up))),
)
_linearised = Step(
    "differentiate at z = 0, where the gradient entry x changes sign",
    given(
        (x < 0, _up > 0),
        held(x**2) > 0,
        held((x + rate * row_step(x, 0)[0]) ** 2) > 0,
        eq(two_steps(x, rate, 0)[0], 0),
        eq(Slope(error, 0, two_steps(x, rate, error)[1]), (1 + eta * v / x) * (1 - eta * v / _up)),
    ),
    _lengths_at_zero,
    general=True,
)
_rate = prior + v
LOW = held(_rate * eta * floor(alpha / eta) - prior)
"""The gradient's entry at the lower point of the cycle."""
_rise, _kept = row_step(LOW, error)
SECOND_LENGTH = squared_length(LOW + _rate * _rise, _kept * error)
_unstable = 2 * f * (1 - f) < alpha * (1 - alpha)
_criterion = Step(
    "the multiplier is at most 1, so only −1 can be crossed",
    given(
        (f > 0, f < 1, alpha >= 0, alpha <= 1),
        given(_unstable, Abs(held(multiplier(alpha, f))) > 1),
        given(Abs(held(multiplier(alpha, f))) > 1, _unstable),
    ),
    general=True,
)

FRACTIONAL_PART = alpha / eta - floor(alpha / eta)
STABILITY = Claim(
    id="specgd.cycle-stability",
    title="The 2-cycle is unstable exactly when 2f(1 − f) < α(1 − α)",
    citation=PAPER.beyond("Proposition 2"),
    given=(
        prior > 0,
        v >= 0,
        eta > 0,
        eq(alpha, prior / _rate),
        eq(f, FRACTIONAL_PART),
        f > 0,
    ),
    claim=both(
        eq(two_steps(LOW, _rate, 0)[0], 0),
        eq(Slope(error, 0, two_steps(LOW, _rate, error)[1]), multiplier(alpha, f)),
        *_criterion.formula.args[1].args,
    ),
    steps=(
        Step("α is a fraction", both(alpha >= 0, alpha <= 1, eq(prior, _rate * alpha))),
        Use(_linearised, {x: LOW, rate: _rate}),
        Use(_criterion, {}),
    ),
    point={prior: Rational(1, 4), v: Rational(1, 4), eta: Rational(1, 5)}
    | {alpha: Rational(1, 2), f: Rational(1, 2)},
    note="Two steps of the row map of specgd.cycle-stability.rows, from the cycle's lower point "
    "η·floor(α/η), return to it and multiply a small error z by the multiplier. Unstable means "
    "that the multiplier exceeds 1 in size.",
)

CLAIMS = (ROWS, STABILITY)
