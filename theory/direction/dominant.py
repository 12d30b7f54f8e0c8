"""With small overlaps, the quotient is near λₗ where αₗ dominates, and the spectrum is near λ."""

from sympy import Abs, Rational, Sum

from certiform.theory.claim import Claim, Rewrite, Step, Summed, Use
from certiform.theory.direction.coefficients import G, gram, in_coefficients, m
from certiform.theory.direction.coordinates import lam, points
from certiform.theory.direction.min_norm import i, n
from certiform.theory.direction.overlaps import (
    EXAMPLE,
    OVERLAPS,
    bounded,
    leader,
    near,
    nearly_diagonal,
    nu,
    total,
    v,
)
from certiform.theory.direction.sums import one_term, only_at
from certiform.theory.direction.toy import PAPER
from certiform.theory.elementary import product, term_below_sum
from certiform.theory.notation import both, each, eq, functions, given, held, ne, reals, within

tau, gamma = reals("tau gamma")
S, A, N, D = reals("S A N D")  # Σ|vᵢ|, |vₗ|, and the quotient's two parts
g = functions("g")  # the residuals
_top, _own, _total = lam(1), lam(leader), total(v(m))

_small = (within(0, tau, Rational(1, 4)), n * nu <= tau * _top, 8 * nu <= _own, _own > 0)
_reach, _spread = (_top + nu) * S, _top * (S - A) + n * nu * S
_distance = 4 * tau * _top**2 / _own
_most, _least = 45 * _top * A / 32, 9 * tau * _top * A / 4
_size = Step("the total", S <= 5 * A / 4, (product(Rational(1, 4) - tau, A),))
_below = Step(
    "the denominator",
    both(5 * D >= 4 * _own * A**2, D > 0),
    (_size, bounded(S, 5 * A / 4, S, 5 * A / 4), bounded(nu, _own / 8, S**2, 25 * A**2 / 16)),
)
_above = Step(
    "the numerator",
    near(N, _own * D, 16 * tau * _top**2 * A**2 / 5),
    (
        _size,
        bounded(_top + nu, 9 * _top / 8, S, 5 * A / 4),
        bounded(n * nu, tau * _top, S, 5 * A / 4),
        bounded(_top, _top, S - A, tau * A),
        bounded(_reach, _most, _spread, _least),
        product(tau, _top**2 * A**2),
    ),
)
_x, _y, _z = reals("x y z")
_DIVIDED = Step(
    "divide",
    given(
        (_own > 0, D > 0, _x >= 0, 5 * D >= 4 * _own * _y, near(N, _own * D, 4 * _x * _y / 5)),
        near(N / D, _own, _x / _own),
    ),
    general=True,
)
_CLOSE = Step(
    "the quotient, from bounds on its two parts",
    given(
        (
            *_small,
            within(0, nu, _top / 8),
            A > 0,
            within(A, S, (1 + tau) * A),
            n >= 1,
            near(N, _own * D, _reach * _spread),
            D >= _own * A**2 - nu * S**2,
        ),
        D > 0,
        near(N / D, _own, _distance),
    ),
    (_below, _above, Use(_DIVIDED, {_x: 4 * tau * _top**2, _y: A**2})),
    general=True,
)

LENGTHS = each(points, within(0, lam(i), _top))
_excess = _top * Abs(v(i)) + nu * S - only_at(i, leader, _top * A)
_off = near(g(i), _own * v(i), _excess)
_at_leader = Rewrite(eq(i, leader)), Rewrite(eq(A, Abs(v(leader))))
_only_others = Step(
    "only the others are far from λₗ",
    _off,
    (
        bounded(lam(i) - _own, _top, v(i), Abs(v(i))),
        Step("the leader", given(eq(i, leader), _off), _at_leader),
    ),
)
_squares = Step(
    "the numerator, term by term",
    each(points, near(g(i) ** 2, _own * v(i) * g(i), _reach * _excess)),
    (
        Step("λᵢvᵢ", near(lam(i) * v(i), 0, _top * S), (bounded(lam(i), _top, v(i), S),)),
        _only_others,
        bounded(g(i), _reach, g(i) - _own * v(i), _excess),
    ),
)
_products = Step(
    "the denominator, term by term",
    each(points, v(i) * g(i) >= only_at(i, leader, _own * A**2) - nu * S * Abs(v(i))),
    (
        bounded(v(i), Abs(v(i)), g(i) - lam(i) * v(i), nu * S),
        Step("λᵢvᵢ²", lam(i) * v(i) ** 2 >= only_at(i, leader, _own * A**2)),
    ),
)
_PARTS = Step(
    "the quotient's two parts, from residuals that are near λᵢvᵢ",
    given(
        (
            LENGTHS,
            within(1, leader, n),
            nu >= 0,
            eq(S, _total),
            eq(A, Abs(v(leader))),
            each(points, near(g(i), lam(i) * v(i), nu * S)),
            each(points, Abs(v(i)) <= S),
        ),
        near(Sum(g(i) ** 2, points), _own * Sum(v(i) * g(i), points), _reach * _spread),
        Sum(v(i) * g(i), points) >= _own * A**2 - nu * S**2,
    ),
    (
        Summed(_squares),
        Summed(_products),
        one_term(leader, _top * A),
        one_term(leader, _own * A**2),
        Rewrite(eq(_total, S)),
    ),
    general=True,
)

_residuals = Step(
    "each residual is near λᵢvᵢ",
    each(points, near(gram(i, v(m)), lam(i) * v(i), nu * _total)),
    (nearly_diagonal(v(m), Abs(v(m))),),
)
_terms = Step(
    "no coefficient exceeds the total",
    each(points, Abs(v(i)) <= _total),
    (term_below_sum(Abs(v(m)), (m, 1, n), i),),
)
_numerator, _denominator = in_coefficients(v(m))
_sizes = {S: _total, A: Abs(v(leader))}
COEFFICIENT_QUOTIENT = held(_numerator / _denominator)

QUOTIENT = Claim(
    id="direction.overlap.quotient",
    title="With small overlaps, a dominant coefficient sets the Rayleigh quotient",
    citation=PAPER.beyond("Theorems 1 and 3"),
    given=(
        *OVERLAPS,
        LENGTHS,
        within(1, leader, n),
        *_small,
        ne(v(leader), 0),
        _total <= (1 + tau) * Abs(v(leader)),
    ),
    claim=near(COEFFICIENT_QUOTIENT, _own, _distance),
    steps=(
        _residuals,
        _terms,
        Use(_PARTS, _sizes | {g(i): gram(i, v(m))}),
        Use(_CLOSE, _sizes | {N: _numerator, D: _denominator}),
    ),
    point=EXAMPLE | {leader: 1, v: [100, 1, -1], tau: Rational(1, 50)},
    note="The quotient is that of Σvᵢxᵢ: see direction.overlap.coefficients. The coefficients of "
    "the other points are together at most τ times that of point l.",
)

_gap = held(nu * _total)
_bounds = within(lam(n) * Abs(v(i)) - _gap, gamma * Abs(v(i)), _top * Abs(v(i)) + _gap)
_BY_SIZE = Step(
    "an eigenvector's entry, in size",
    given(
        (within(_y, _z, _top), near(gamma * _x, _z * _x, S)),
        within(_y * Abs(_x) - S, gamma * Abs(_x), _top * Abs(_x) + S),
    ),
    general=True,
)

SPECTRUM = Claim(
    id="direction.overlap.spectrum",
    title="With overlaps of at most ν, no eigenvalue is more than nν outside the range of λ",
    citation=PAPER.beyond("Theorems 1 and 3"),
    given=(
        *OVERLAPS,
        n >= 1,
        each(points, within(lam(n), lam(i), _top), eq(gram(i, v(m)), gamma * v(i))),
        _total > 0,
    ),
    claim=within(lam(n) - n * nu, gamma, _top + n * nu),
    steps=(
        Summed(
            Step(
                "entry by entry",
                each(points, _bounds),
                (
                    nearly_diagonal(v(m), Abs(v(m))),
                    Use(_BY_SIZE, {_x: v(i), _y: lam(n), _z: lam(i), S: _gap}),
                ),
            )
        ),
    ),
    point={n: 2, G: [[9, 2], [2, 6]], lam: [9, 6], nu: 2, v: [2, 1], gamma: 10},
    note="v is an eigenvector of XᵀX, which has the positive eigenvalues of XXᵀ. So λ₁ and λₙ, in "
    "the theorems on overlaps, can take the place of the paper's γ₁ and γₙ.",
)

CLAIMS = (QUOTIENT, SPECTRUM)
