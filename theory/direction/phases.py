"""What an epoch, and each phase of the schedule, does to the cone that holds SGD's coefficients."""

from sympy import Abs, Matrix, Rational

from certiform.theory.claim import Claim, Reason, Rewrite, Step, Summed, Use, listed
from certiform.theory.direction import cone
from certiform.theory.direction.coefficients import (
    alpha,
    alpha_0,
    coefficients,
    example,
    m,
    partners,
)
from certiform.theory.direction.cone import M, R, drifts, in_cone, p, q, room, theta
from certiform.theory.direction.coordinates import b, factor, lam, points
from certiform.theory.direction.crossover import eta_2, k_1
from certiform.theory.direction.dominant import LENGTHS, tau
from certiform.theory.direction.iterates import BATCHES, TWO_RATES
from certiform.theory.direction.min_norm import i, n
from certiform.theory.direction.overlaps import EPOCH, OVERLAPS, leader, nu, total
from certiform.theory.direction.sgd import J, rate
from certiform.theory.direction.toy import PAPER, eta, k, s
from certiform.theory.elementary import product
from certiform.theory.notation import Expr, Formula, both, each, eq, given, held, ne, reals, within


def sizes(point: Expr, epoch: Expr) -> cone.Sizes:
    """One coefficient's size after some epochs, and the total of all."""
    return Abs(alpha(point, epoch * J)), total(alpha(m, epoch * J))


def start(point: Expr) -> tuple[Formula, ...]:
    """The other coefficients are together at most R times this one."""
    return ne(alpha_0(point), 0), R >= 0, total(alpha_0(m)) <= (1 + R) * Abs(alpha_0(point))


def drift(step_size: Expr, largest: Expr) -> Expr:
    return 4 * n * nu * step_size / b * (1 + largest)


def narrowing(own: Expr, others: Expr) -> Expr:
    return held(held(own + others) / (2 * own))


DECAYED = factor(eta_2, 1)
WIDENING = held(2 / DECAYED)
SMALL_RATE = (eta_2 > 0, eta_2 < b / (2 * lam(1)))


def _factors(step_size: Expr) -> tuple[Formula, ...]:
    return (
        within(1, leader, n),
        eq(Abs(held(factor(step_size, leader))), p),
        each(points, given(ne(i, leader), Abs(held(factor(step_size, i))) <= q)),
        p <= M,
    )


_overlap = Rational(1, 10**5)
EXAMPLE = example(Matrix([[3, 0, 0], [0, 2, 0], [_overlap, _overlap, 1]]))
EXAMPLE |= {nu: _overlap, R: 2, theta: Rational(1, 256), k_1: 14, k: 16}
EXAMPLE |= {eta: Rational(1, 5), eta_2: Rational(1, 90), q: Rational(2, 3)}
_example = EXAMPLE | {leader: 1, p: Rational(13, 5) + 2 * _overlap**2 / 5, M: 3}

_rate = rate(k + 1)
DRIFT = Claim(
    id="direction.overlap.drift",
    title="With small overlaps, an epoch scales one coefficient and the rest nearly apart",
    citation=PAPER.beyond("Theorems 1 and 3"),
    recurrence=EPOCH.recurrence,
    given=(*listed(EPOCH.given), *_factors(_rate), within(0, q, M), drift(_rate, 0) <= 1),
    claim=drifts(sizes(leader, k), sizes(leader, k + 1), p, q, drift(_rate, M)),
    steps=(
        Step("the slip is not negative", _rate * nu / b >= 0),
        EPOCH,
        Use(
            cone.BY_SIZES,
            {cone.u(i): alpha(i, k * J), cone.v(i): alpha(i, k * J + J)}
            | {cone.F(i): factor(_rate, i), cone.E: 2 * _rate * nu / b},
        ),
    ),
    point=_example | {k: 1, rate: Rational(1, 5)},
    note="In epoch k + 1 the factor of point l has the size p, and the others' at most q. M bounds "
    "both. The two inequalities are for αₗ, and for the total size of the rest.",
)


def _epochs(
    first: Expr, count: Expr, step_size: Expr, where: dict[Expr, Expr], *reasons: Reason
) -> Step:
    """The drift in some epochs at one rate. `where` gives the leader, p, q and M."""
    now = first + s
    each_epoch = DRIFT.claim.subs(_rate, step_size).xreplace(where | {k: now})
    return Step(
        "each epoch is nearly the orthogonal one",
        each((s, 0, count - 1), each_epoch),
        (
            Rewrite(eq(TWO_RATES.subs(s, now + 1), step_size)),
            *reasons,
            Use(DRIFT, where | {k: now, rate(s): TWO_RATES}),
        ),
    )


def _sequences(point: Expr) -> dict[Expr, Expr]:
    return dict(zip((cone.A(s), cone.S(s)), sizes(point, s), strict=True))


_x = reals("x")
_SLIGHT = Step(
    "the drift is slight",
    given(
        (_x >= 0, R >= 0, theta > 0, M > 0, 2 * _x * (1 + M) * room <= M),
        _x <= 1,
        _x * (1 + M) >= 0,
    ),
    (product(_x, 1 + M), Step("the room", room >= 1), product(_x * (1 + M), room - 1)),
    general=True,
)
_slight = Step(
    "the drift",
    both(drift(eta, 0) <= 1, drift(eta, M) >= 0),
    (Step("its sign", drift(eta, 0) >= 0), Use(_SLIGHT, {_x: drift(eta, 0)})),
)

NARROWS = Claim(
    id="direction.overlap.narrows",
    title="With small overlaps, the coefficient with the largest factor comes to dominate",
    citation=PAPER.beyond("Theorems 1 and 3"),
    recurrence=(coefficients(TWO_RATES),),
    given=(
        *OVERLAPS,
        *(each_one.subs(k, k_1) for each_one in BATCHES),
        *_factors(eta),
        *start(leader),
        b > 0,
        eta > 0,
        q > 0,
        q < p,
        theta > 0,
        theta <= 1,
        2 * drift(eta, M) * room <= p - q,
        k_1 >= 0,
        R * narrowing(p, q) ** k_1 <= theta,
    ),
    claim=in_cone(sizes(leader, k_1), 2 * theta),
    steps=(
        product(k_1, J),
        _slight,
        Step("the rate of narrowing", eq(2 * narrowing(p, q) * p, p + q)),
        Step(
            "the start",
            in_cone(sizes(leader, 0), R),
            (Summed(each(partners, eq(Abs(alpha(m, 0)), Abs(alpha_0(m))))),),
        ),
        _epochs(0, k_1, eta, {}, _slight),
        Use(
            cone.NARROWING,
            _sequences(leader) | {k: k_1, cone.kappa: drift(eta, M), cone.mu: narrowing(p, q)},
        ),
    ),
    point=_example,
    note="The letters are those of direction.overlap.drift. After k₁ epochs at the rate η, the "
    "other coefficients are together at most 2θ times αₗ.",
)

_stable = Step("the first factor is positive", both(DECAYED > 0, DECAYED <= 1, eta_2 / b > 0))
_small = Step(
    "the drift at the small rate",
    both(within(0, 2 * drift(eta_2, 1), theta), theta <= 1),
    (
        _stable,
        Step("the cone does widen", WIDENING >= 1, (_stable,)),
        Use(cone.GROWING, {cone.mu: WIDENING, k: k - k_1}),
        product(n, nu),
        product(eta_2 / b, n * nu),
        product(eta_2 / b, theta * lam(1) - 8 * n * nu),
        product(theta, DECAYED),
    ),
)
_others = Step(
    "the other factors",
    each(points, within(0, factor(eta_2, i), 1)),
    (_stable, product(eta_2 / b, lam(i)), product(eta_2 / b, lam(1) - lam(i))),
)

WIDENS = Claim(
    id="direction.overlap.widens",
    title="With small overlaps, the first coefficient loses its lead slowly once the rate decays",
    citation=PAPER.beyond("Theorem 1"),
    recurrence=(coefficients(TWO_RATES),),
    given=(
        *OVERLAPS,
        *BATCHES,
        LENGTHS,
        n >= 1,
        b > 0,
        lam(1) > 0,
        *SMALL_RATE,
        within(0, k_1, k),
        theta > 0,
        8 * n * nu <= theta * lam(1),
        within(2 * theta * WIDENING ** (k - k_1), tau, 1),
        in_cone(sizes(1, k_1), 2 * theta),
    ),
    claim=in_cone(sizes(1, k), tau),
    steps=(
        product(k, J),
        _stable,
        _small,
        Step("the rate of widening", eq(WIDENING * DECAYED, 2), (_stable,)),
        _epochs(k_1, k - k_1, eta_2, {leader: 1, p: DECAYED, q: 1, M: 1}, _stable, _small, _others),
        Use(
            cone.WIDENING,
            _sequences(1)
            | {k: k - k_1, p: DECAYED, cone.kappa: drift(eta_2, 1), cone.mu: WIDENING, R: tau},
        ),
    ),
    point=EXAMPLE | {tau: Rational(1, 8)},
    note="From epoch k₁ to epoch k the rate is η′ (eta_2). The other coefficients go from at most "
    "2θ times α₁, together, to at most τ times.",
)

CLAIMS = (DRIFT, NARROWS, WIDENS)
