"""The minimum-norm bias of GD and SGD on linear regression."""

from sympy import Identity, MatrixSymbol, Rational

from certiform.theory.claim import Claim, Diagonal, Recursion, Step, Use
from certiform.theory.direction.toy import PAPER, eta, k, s
from certiform.theory.elementary import power_step
from certiform.theory.notation import (
    Diag,
    Expr,
    Norm2,
    always,
    both,
    each,
    eq,
    functions,
    given,
    held,
    integers,
    sequence_of_matrices,
)

d, n, i = integers("d n i")
X, Y = MatrixSymbol("X", d, n), MatrixSymbol("Y", n, 1)  # one column a point, and the labels
K = MatrixSymbol("K", n, n)  # the inverse of XᵀX
w_0, u = MatrixSymbol("w_0", d, 1), MatrixSymbol("u", d, 1)
w, B = sequence_of_matrices("w", d, 1), sequence_of_matrices("B", n, n)

P = X * K * X.T
P_perp = Identity(d) - P
LIMIT = X * K * Y + P_perp * w_0
"""w* + P⊥·w₀."""


def residual(weights: Expr) -> Expr:
    return X.T * weights - Y


_in_span = Step(
    "every step lies in the span of the data",
    always(s, eq(P * w(s), w(s) - P_perp * w_0)),
    induction=True,
)
_example = {d: 2, n: 1, k: 2, X: [[1], [2]], Y: [[3]], w_0: [[1], [0]], eta: Rational(1, 20)}

MIN_NORM = Claim(
    id="direction.min-norm",
    title="GD and SGD can only converge to the solution nearest to their start",
    citation=PAPER.at("the minimum-norm bias"),
    recurrence=(Recursion(w(k), w_0, w(k) - X * B(k) * residual(w(k))),),
    given=(eq(K.T, K), eq(X.T * X * K, Identity(n)), k >= 0),
    claim=both(
        eq(P_perp * w(k), P_perp * w_0),
        eq(w(k) - LIMIT, X * K * residual(w(k))),
        eq(X.T * LIMIT, Y),
        given(
            eq(X.T * u, Y),
            eq(Norm2(u - w_0), Norm2(LIMIT - w_0) + Norm2(P_perp * (u - w_0))),
        ),
    ),
    steps=(Use(_in_span, {s: k}),),
    point=_example | {K: [[Rational(1, 5)]], u: [[3], [0]], B(k).args[0]: [[Rational(1, 10)]]},
    note="B(k) is any matrix: 2η/n times the identity for GD, or 2η/b on a batch's points for SGD, "
    "with any schedule. In order: the iterate never leaves w₀ + span(X); it tends to w* + P⊥·w₀ "
    "exactly when its residual vanishes; that point is a solution; and every solution u is at "
    "least as far from w₀.",
)

Q, gamma = MatrixSymbol("Q", n, n), functions("gamma")
_factor = 1 - 2 * eta * gamma(i) / n


def _decayed(step: Expr) -> Expr:
    return Diag(i, n, n, _factor**step) * Q.T * residual(w_0)


_shrinks = Step(
    "by induction",
    always(s, eq(Q.T * X.T * w(s), Q.T * Y + _decayed(s))),
    (
        Diagonal(
            Step(
                "one more factor",
                each((i, 1, n), eq(_factor ** (s + 1), _factor * held(_factor**s))),
                (power_step(_factor, s),),
            )
        ),
    ),
    induction=True,
)

CONVERGENCE = Claim(
    id="direction.min-norm.residual",
    title="GD's residual shrinks by 1 − 2ηγ/n along each eigenvector of XᵀX",
    citation=PAPER.beyond("the minimum-norm bias"),
    recurrence=(Recursion(w(k), w_0, w(k) - 2 * eta / n * X * residual(w(k))),),
    given=(n >= 1, eq(Q.T * X.T * X, Diag(i, n, n, gamma(i)) * Q.T), k >= 0),
    claim=eq(Q.T * residual(w(k)), _decayed(k)),
    steps=(Use(_shrinks, {s: k}),),
    point=_example | {Q: [[1]], gamma: [5]},
    note="Q's columns are eigenvectors with eigenvalues γ. So for 0 < η < n/γ₁ and independent "
    "points the residual vanishes, and GD does reach the limit of direction.min-norm.",
)

CLAIMS = (MIN_NORM, CONVERGENCE)
