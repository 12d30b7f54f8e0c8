"""Lemma 1: the data model's moments satisfy Assumption 1."""

from sympy import Identity, Matrix, Piecewise, Rational, eye

from certiform.theory.claim import Claim, Diagonal
from certiform.theory.notation import Moment, both, each, eq, within
from certiform.theory.specgd.losses import NOISE, n, noise, x, y
from certiform.theory.specgd.model import (
    MOMENTS,
    PAPER,
    M,
    Sigma_x,
    Sigma_xy,
    U,
    V,
    c,
    classes,
    d,
    diag,
    instance,
    k,
    p,
    sigma,
    v,
)

eigenvalue = Piecewise((sigma(c) + v, c <= k), (v, True))
"""The c-th eigenvalue of Σx, where σ lists the priors from the largest down."""

_labels = Matrix([[Rational(3, 5), 0, 0, 0], [0, Rational(4, 5), 0, 0]])
_noise = Matrix([[0, 0, 1, 0], [0, 0, 0, 1]]) / 2
_priors = [Rational(9, 25), Rational(16, 25)]

POPULATION_MOMENTS = Claim(
    id="specgd.moments",
    title="The data model's moments",
    citation=PAPER.at("Appendix B.1"),
    given=(*NOISE, eq(Moment(y, y), diag(p(c)))),
    claim=both(
        eq(Moment(y, x), MOMENTS[0].rhs),
        eq(Moment(x, x), MOMENTS[1].rhs),
    ),
    point=instance(_priors, Rational(1, 4))
    | {n: 4, y: _labels.tolist(), noise: _noise.tolist(), x: (_labels + _noise).tolist()},
    note="The label y is one-hot, so E[y·yᵀ] is the diagonal matrix of the priors.",
)

_swap = Matrix([[0, 1], [1, 0]])
_completed = Matrix([[1, 2, 2], [2, 1, -2], [2, -2, 1]]) / 3

LEMMA_1 = Claim(
    id="specgd.lemma1",
    title="Lemma 1: the moments are jointly diagonalisable",
    citation=PAPER.at("Lemma 1, eqs. (2) and (3)"),
    given=(
        within(1, k, d),
        v >= 0,
        *MOMENTS,
        eq(U.T * U, Identity(k)),
        eq(diag(p(c)), U * diag(sigma(c)) * U.T),
        each((c, 1, k - 1), sigma(c) >= sigma(c + 1)),
        each(classes, sigma(c) >= 0),
        eq(V * V.T, Identity(d)),
        eq(M, V * diag(1, d, k) * U.T),
    ),
    claim=both(
        eq(Sigma_xy, U * diag(sigma(c), k, d) * V.T),
        eq(Sigma_x, V * diag(eigenvalue, d, d) * V.T),
        each((c, 1, d - 1), eigenvalue >= eigenvalue.subs(c, c + 1)),
        each((c, 1, d), eigenvalue >= 0),
    ),
    steps=(
        Diagonal(each((c, 1, d), eq(eigenvalue, sigma(c) * Piecewise((1, c <= k), (0, True)) + v))),
    ),
    point=instance(_priors, Rational(1, 4), _completed * eye(3, 2) * _swap)
    | {U: _swap.tolist(), V: _completed.tolist(), sigma: _priors[::-1]},
    note="U is any permutation that sorts the priors into σ: the paper's U = I needs sorted "
    "priors. V is any orthogonal matrix that starts with the means in that order. That both exist "
    "is specgd.lemma1.exists.",
)

CLAIMS = (POPULATION_MOMENTS, LEMMA_1)
