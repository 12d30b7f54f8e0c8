"""Section 3: the letters, the data model, Assumption 1, the losses and the update rules."""

from sympy import Identity, Matrix, MatrixSymbol, Piecewise, Rational, Sum, ZeroMatrix, eye

from certiform.theory.claim import Citation, Recursion
from certiform.theory.notation import (
    Diag,
    Expr,
    Norm2,
    Unit,
    each,
    eq,
    functions,
    held,
    integers,
    polar,
    reals,
    sequence_of_matrices,
    within,
)

PAPER = Citation(
    "Vasudeva, Deora and Thrampoulidis",
    "On Generalization of Spectral Gradient Descent: A Case Study on Imbalanced Data",
)

k, d = integers("k d")  # classes and dimensions
c, j, m = integers("c j m")  # classes; m is a rarest one
t, s = integers("t s")  # steps
eta, v = reals("eta v")  # the step size, and the noise variance σ_x²
p, sigma, lam = functions("p sigma lambda")  # priors, and the two spectra
w = functions("w")  # the diagonal entries of an iterate

classes = (c, 1, k)
M = MatrixSymbol("M", d, k)  # the class means, as columns
U, V = MatrixSymbol("U", k, k), MatrixSymbol("V", d, d)
Sigma_x, Sigma_xy = MatrixSymbol("Sigma_x", d, d), MatrixSymbol("Sigma_xy", k, d)
W = MatrixSymbol("W", k, d)
W_gd, W_spec = (sequence_of_matrices(name, k, d) for name in ("W_gd", "W_spec"))


def diag(entry: Expr, rows: Expr = k, columns: Expr = k) -> Expr:
    """The diagonal matrix with `entry` at each place (c, c)."""
    return Diag(c, rows, columns, entry)


def total(term: Expr) -> Expr:
    """The sum over the classes c."""
    return Sum(term, classes)


def alpha(i: Expr) -> Expr:
    """Where class i's entry ends up: p_i / λ_i."""
    return held(p(i) / (p(i) + v))


PRIORS = (k >= 1, each(classes, p(c) > 0), eq(total(p(c)), 1))
MEANS = (eq(M.T * M, Identity(k)),)
MOMENTS = (eq(Sigma_xy, diag(p(c)) * M.T), eq(Sigma_x, M * diag(p(c)) * M.T + v * Identity(d)))
DATA_MODEL = (*PRIORS, v >= 0, *MEANS, *MOMENTS)
"""(DM), through the moments that `specgd.moments` derives from it."""
RAREST = (within(1, m, k), each(classes, p(m) <= p(c)))

ASSUMPTION_1 = (
    within(1, k, d),
    eq(U.T * U, Identity(k)),
    eq(V.T * V, Identity(d)),
    eq(Sigma_xy, U * diag(sigma(c), k, d) * V.T),
    eq(Sigma_x, V * diag(lam(c), d, d) * V.T),
)
"""Without the order of the spectra, which no result needs."""


tau = eta * t
BEFORE_FIT = t <= alpha(m) / eta
EARLY = (eta > 0, t >= 1, BEFORE_FIT)
"""The steps up to t*, when SpecGD fits the rarest class."""
WINDOW = ENOUGH_NOISE, LITTLE_NOISE = (7 * p(m) <= v, v <= (1 - p(m)) / k)

k_M, p_M = integers("k_M"), reals("p_M")
FEW_MAJORITY = k_M <= (1 - p(m)) * k / 4
ON_A_LEVEL = eq(p(c), Piecewise((p_M, c <= k_M), (p(m), True)))
STEP = (within(1, k_M, FEW_MAJORITY.rhs), each(classes, ON_A_LEVEL))


def gradient(weights: Expr) -> Expr:
    """Of the loss ½·E‖y − Wx‖²."""
    return weights * Sigma_x - Sigma_xy


def class_loss(weights: Expr, i: Expr) -> Expr:
    """E‖y − Wx‖² given class i: the appendix's convention, without the main text's ½."""
    return held(Norm2(Unit(k, i) - weights * M * Unit(k, i)) + v * Norm2(weights))


def balanced_loss(weights: Expr) -> Expr:
    """The mean of the class losses, without the ½."""
    return held(Sum(class_loss(weights, j), (j, 1, k)) / k)


def diagonal_loss(entry: Expr, i: Expr) -> Expr:
    """Eq. (6): class i's loss when the iterate has `entry` at each place (c, c)."""
    return (1 - entry.subs(c, i)) ** 2 + v * total(entry**2)


def diagonal_balanced_loss(entry: Expr) -> Expr:
    return total((1 - entry) ** 2) / k + v * total(entry**2)


GD = Recursion(W_gd(t), ZeroMatrix(k, d), W_gd(t) - eta * gradient(W_gd(t)))
SPECGD = Recursion(W_spec(t), ZeroMatrix(k, d), W_spec(t) - eta * polar(gradient(W_spec(t))))


def minority_gap(other: Expr) -> Expr:
    """Another method's loss on the rarest class at step t, minus SpecGD's, without the ½."""
    return class_loss(other(t), m) - class_loss(W_spec(t), m)


def balanced_gap(other: Expr) -> Expr:
    return balanced_loss(other(t)) - balanced_loss(W_spec(t))


def instance(priors: list[Expr], noise: Expr, means: Expr = None) -> dict[Expr, Expr]:
    """The data model with these numbers. The last class is the rarest."""
    size = len(priors)
    means = eye(size) if means is None else means
    weights = Matrix.diag(*priors)
    return {
        p: priors,
        v: noise,
        k: size,
        d: means.rows,
        m: size,
        M: means.tolist(),
        Sigma_xy: (weights * means.T).tolist(),
        Sigma_x: (means * weights * means.T + noise * eye(means.rows)).tolist(),
    }


TWO_CLASSES = instance([Rational(19, 20), Rational(1, 20)], Rational(2, 5))
TWO_CLASSES |= {eta: Rational(1, 90), t: 1}
"""A point in the window."""
FIVE_CLASSES = instance([Rational(8, 9), *[Rational(1, 36)] * 4], Rational(7, 36))
FIVE_CLASSES |= {k_M: 1, p_M: Rational(8, 9), eta: Rational(1, 8), t: 1}
"""The corner of the window, with the fewest classes that the STEP condition allows."""
