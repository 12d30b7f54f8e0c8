"""Theorems 1 and 3 about SGD's iterates, for points whose overlaps meet an explicit bound.

An epoch is nearly the orthogonal one (`overlaps`), so the error's coefficients are drawn into a
narrow cone about one point (`phases`), and that point sets the quotient (`dominant`).
"""

from sympy import Abs, Rational

from certiform.theory.claim import Claim, Reason, Rewrite, Step, Use
from certiform.theory.direction import cone
from certiform.theory.direction.coefficients import (
    COEFFICIENTS,
    PROBLEM,
    alpha,
    coefficients,
    in_coefficients,
    in_weights,
    m,
    weights,
)
from certiform.theory.direction.cone import M, R, in_cone, p, q, room, theta
from certiform.theory.direction.coordinates import b, factor, lam
from certiform.theory.direction.crossover import eta_2, k_1
from certiform.theory.direction.dominance import epsilon
from certiform.theory.direction.dominant import QUOTIENT, tau
from certiform.theory.direction.iterates import BATCHES, TWO_RATES, t
from certiform.theory.direction.min_norm import i, n
from certiform.theory.direction.overlaps import OVERLAPS, leader, near, nu, v
from certiform.theory.direction.phases import (
    DECAYED,
    EXAMPLE,
    NARROWS,
    SMALL_RATE,
    WIDENING,
    WIDENS,
    drift,
    narrowing,
    sizes,
    start,
)
from certiform.theory.direction.sgd import J, rate
from certiform.theory.direction.toy import PAPER, eta, k, s
from certiform.theory.elementary import product
from certiform.theory.notation import Expr, both, each, eq, given, held, ne, reals, within

_numerator, _denominator = in_weights(k * J)
SGD_QUOTIENT = held(_numerator / _denominator)
SQUARED_ERROR = _denominator
_SETTING = (*PROBLEM, *OVERLAPS, *BATCHES, n >= 2, b > 0, epsilon > 0, epsilon <= 1, lam(n) > 0)
_NOTE = (
    "The letters are those of direction.overlap.coefficients, and the quotient is that of w − w* "
    "after k epochs, in any batches. λᵢ = ‖xᵢ‖², and ν bounds the overlap of any two points. At "
    "the start, the other coefficients are together at most R times the leading one, and θ is how "
    "small that ratio is to become. The constants are not sharp. "
)

_own, _x, _y, _N, _D = reals("lambda_l x y N D")
_SLIGHT = Step(
    "the overlaps are slight",
    given((_x >= 0, R >= 0, theta > 0, 8 * _x * room <= lam(1)), 8 * _x <= theta * lam(1)),
    (product(_x, 3 + R), product(theta, lam(1) - 8 * _x / theta)),
    general=True,
)
_distance = 4 * tau * lam(1) ** 2 / _own
_enough = both(4 * tau <= 1, n * nu <= tau * lam(1), 8 * nu <= _own, _distance <= epsilon * _own)
_WIDTH = Step(
    "the last cone is narrow enough",
    given(
        (
            n >= 2,
            nu >= 0,
            _own > 0,
            _own <= lam(1),
            epsilon <= 1,
            tau > 0,
            4 * tau * lam(1) ** 2 <= epsilon * _own**2,
            16 * n * nu <= tau * lam(1),
        ),
        _enough,
    ),
    (product(n - 1, nu), Step("in lengths", 4 * tau * lam(1) <= _own)),
    general=True,
)
_SAME = Step(
    "equal parts give equal quotients",
    given(
        (eq(_N, _x), eq(_D, _y), near(_x / _y, _own, epsilon * _own)),
        near(_N / _D, _own, epsilon * _own),
    ),
    (Rewrite(both(eq(_N, _x), eq(_D, _y))),),
    general=True,
)


def _sets_the_quotient(
    point: Expr, schedule: Expr, width: Expr, narrow: Step, dominates: Step
) -> tuple[Reason, ...]:
    """The end of both proofs, from a step that the cone is narrow and one that α is in it."""
    top, bottom = in_coefficients(alpha(m, k * J))
    same = Step(
        "the quotient of the weights is that of the coefficients",
        both(eq(_numerator, top), eq(_denominator, bottom)),
        (product(k, J), Use(COEFFICIENTS, {t: k * J, rate(s): schedule})),
    )
    close = Step(
        "the leader sets it",
        both(ne(bottom, 0), near(top / bottom, lam(point), epsilon * lam(point))),
        (narrow, dominates, Use(QUOTIENT, {leader: point, v(m): alpha(m, k * J), tau: width})),
    )
    where = {_N: _numerator, _D: _denominator, _x: top, _y: bottom, _own: lam(point)}
    return product(k, J), same, close, Use(_SAME, where)


def _narrow(point: Expr, width: Expr, *reasons: Reason) -> Step:
    where = {_own: lam(point), tau: width}
    return Step("the last cone", _enough.xreplace(where), (*reasons, Use(_WIDTH, where)))


q_1, _rest = held(-factor(eta, 1)), (i, 2, n)
MODERATE_OVERLAP = b**2 * held(q_1 - q) / (16 * n * eta**2 * lam(1) * room)
MODERATE_NARROWING = narrowing(q_1, q)

_MODERATE = Step(
    "the overlaps, against the longest point",
    given(
        (_y > 0, _y * lam(1) > 2, q > 0, _x >= 0, 4 * _y**2 * lam(1) * _x <= _y * lam(1) - 1 - q),
        8 * _x <= lam(1),
    ),
    general=True,
)
_unstable = Step("the first factor exceeds 1 in size", both(q_1 > 1, eta > 0, eta / b > 0))
_margin = Step("the bound on the overlaps", 2 * drift(eta, q_1) * room <= q_1 - q, (_unstable,))
_slight = Step(
    "so they are slight",
    8 * n * nu <= theta * lam(1),
    (
        _unstable,
        _margin,
        product(n, nu),
        product(n * nu, room),
        Use(_MODERATE, {_y: 2 * eta / b, _x: n * nu * room}),
        Use(_SLIGHT, {_x: n * nu}),
    ),
)
_stable = Step("at the small rate, the first factor is positive", both(DECAYED > 0, DECAYED <= 1))
_ratio = Step(
    "θ is small",
    8 * theta <= epsilon,
    (
        Step("the cone does widen", WIDENING >= 1, (_stable,)),
        Use(cone.GROWING, {cone.mu: WIDENING, k: k - k_1}),
    ),
)
_narrowed = Step(
    "at the moderate rate, the first coefficient takes the lead",
    in_cone(sizes(1, k_1), 2 * theta),
    (_unstable, _margin, _ratio, Use(NARROWS, {leader: 1, p: q_1, M: q_1})),
)
_widened = Step(
    "it keeps enough of it",
    in_cone(sizes(1, k), epsilon / 4),
    (_slight, _narrowed, Use(WIDENS, {tau: epsilon / 4})),
)

THEOREM_1 = Claim(
    id="direction.overlap.thm1",
    title="Theorem 1 under a bound on the overlaps: moderate-rate SGD ends near the largest λ",
    citation=PAPER.beyond("Theorem 1"),
    recurrence=(weights(TWO_RATES), coefficients(TWO_RATES)),
    given=(
        *_SETTING,
        *start(1),
        lam(2) < lam(1),
        each(_rest, within(lam(n), lam(i), lam(2))),
        eta > b / lam(1),
        q > 0,
        q <= 1,
        each(_rest, Abs(held(factor(eta, i))) <= q),
        *SMALL_RATE,
        within(0, k_1, k),
        theta > 0,
        8 * theta * WIDENING ** (k - k_1) <= epsilon,
        nu <= MODERATE_OVERLAP,
        R * MODERATE_NARROWING**k_1 <= theta,
    ),
    claim=within((1 - epsilon) * lam(1), SGD_QUOTIENT, (1 + epsilon) * lam(1)),
    steps=(
        *_sets_the_quotient(
            1,
            TWO_RATES,
            epsilon / 4,
            _narrow(1, epsilon / 4, _slight, _ratio, product(lam(1), epsilon - 8 * theta)),
            _widened,
        ),
    ),
    point=EXAMPLE | {epsilon: Rational(1, 5)},
    note=_NOTE + "The rate is η for k₁ epochs and then η′ (eta_2), and q bounds the other points' "
    "factors. Each epoch at η′ asks for a smaller θ, and so for a smaller ν.",
)

_p, _q, _gap = factor(eta_2, n), factor(eta_2, n - 1), lam(n - 1) - lam(n)
SMALL_RATE_OVERLAP = _gap / (8 * n * room)
SMALL_RATE_NARROWING = narrowing(_p, _q)

_cleared = Step("the bound on the overlaps", 8 * n * nu * room <= _gap)
_positive = Step("the rate is positive", eta_2 / b > 0)
_last_cone = _narrow(
    n,
    2 * theta,
    _cleared,
    product(n, nu),
    Use(_SLIGHT, {_x: n * nu}),
    Step("θ is small", 8 * theta * lam(1) ** 2 <= epsilon * lam(n) ** 2),
)
_dominates = Step(
    "the last coefficient takes the lead",
    in_cone(sizes(n, k), 2 * theta),
    (
        Step("the last two factors", both(_q > 0, _q < _p, _p <= 1), (_stable,)),
        Step(
            "the other factors",
            each((i, 1, n - 1), within(0, factor(eta_2, i), _q)),
            (
                _stable,
                _positive,
                product(eta_2 / b, lam(1) - lam(i)),
                product(eta_2 / b, lam(i) - lam(n - 1)),
            ),
        ),
        Step(
            "the margin",
            2 * drift(eta_2, 1) * room <= _p - _q,
            (_cleared, _positive, product(eta_2 / b, _gap - 8 * n * nu * room)),
        ),
        _last_cone,
        Use(NARROWS, {leader: n, p: _p, q: _q, M: 1, eta: eta_2, k_1: k}),
    ),
)

THEOREM_3 = Claim(
    id="direction.overlap.thm3",
    title="Theorem 3 under a bound on the overlaps: small-rate SGD ends near the smallest λ",
    citation=PAPER.beyond("Theorem 3"),
    recurrence=(weights(eta_2), coefficients(eta_2)),
    given=(
        *_SETTING,
        *start(n),
        lam(n) < lam(n - 1),
        each((i, 1, n - 1), within(lam(n - 1), lam(i), lam(1))),
        *SMALL_RATE,
        theta > 0,
        theta <= epsilon * lam(n) ** 2 / (8 * lam(1) ** 2),
        nu <= SMALL_RATE_OVERLAP,
        k >= 0,
        R * SMALL_RATE_NARROWING**k <= theta,
    ),
    claim=within((1 - epsilon) * lam(n), SGD_QUOTIENT, (1 + epsilon) * lam(n)),
    steps=(*_sets_the_quotient(n, eta_2, 2 * theta, _last_cone, _dominates),),
    point=EXAMPLE
    | {epsilon: Rational(1, 2), eta_2: Rational(1, 19), theta: Rational(1, 1400), k: 41},
    note=_NOTE + "The bound on ν depends neither on the rate nor on k.",
)

CLAIMS = (THEOREM_1, THEOREM_3)
