"""Lemmas for Theorems 1 and 3 with overlaps: the error stays in a cone about one point.

In epoch s, A(s) is the size of the leading coefficient, and S(s) the total size of all of them. The
cone of width ρ is where S ≤ (1 + ρ)A.
"""

from sympy import Abs, Rational

from certiform.theory.claim import Rewrite, Step, Summed, Use
from certiform.theory.direction.coefficients import m
from certiform.theory.direction.coordinates import points
from certiform.theory.direction.crossover import k_1
from certiform.theory.direction.dominance import elapsed
from certiform.theory.direction.min_norm import i, n
from certiform.theory.direction.overlaps import bounded, leader, near, total
from certiform.theory.direction.sums import one_term, only_at
from certiform.theory.direction.toy import k, s
from certiform.theory.elementary import power_step, product, term_below_sum
from certiform.theory.notation import (
    Expr,
    Formula,
    always,
    both,
    each,
    eq,
    functions,
    given,
    held,
    ne,
    reals,
    within,
)

A, S, F, u, v = functions("A S F u v")
p, q, M = reals("p q M")  # the leader's factor in size, a bound on the others', and on both
kappa, delta, E = reals("kappa delta E")  # how far an epoch is from the orthogonal one
R, theta, mu, rho, rho_2 = reals("R theta mu rho rho_2")
room = 3 + R + 1 / theta
"""It bounds (1 + ρ)²/ρ for each width ρ from θ to θ + R."""
Sizes = tuple[Expr, Expr]
_old, _new = (_A, _S), (_A_2, _S_2) = reals("A_1 S_1"), reals("A_2 S_2")


def in_cone(sizes: Sizes, width: Expr) -> Formula:
    lead, whole = sizes
    return both(lead > 0, whole <= (1 + width) * lead)


def drifts(before: Sizes, after: Sizes, own: Expr, others: Expr, drift: Expr) -> Formula:
    """An epoch scales the leader by `own` and the rest by at most `others`, up to drift·S."""
    (lead, whole), (next_lead, next_whole) = before, after
    return both(
        next_lead >= own * lead - drift * whole,
        next_whole - next_lead <= others * (whole - lead) + drift * whole,
    )


def _between(before: Sizes, after: Sizes) -> dict[Expr, Expr]:
    return dict(zip((*_old, *_new), (*before, *after), strict=True))


_BY_TOTAL = Step(
    "the new total is at most a multiple of the old",
    given(
        (
            within(0, _A, _S),
            _S_2 >= 0,
            p <= M,
            within(0, q, M),
            within(0, delta, Rational(1, 2)),
            _S_2 <= p * _A + q * (_S - _A) + delta * (_S + _S_2),
        ),
        delta * (_S + _S_2) <= 2 * delta * (1 + M) * _S,
    ),
    (
        product(M - p, _A),
        product(M - q, _S - _A),
        product(Rational(1, 2) - delta, _S + _S_2),
        _S + _S_2 <= 2 * (1 + M) * _S,
        product(delta, 2 * (1 + M) * _S - _S - _S_2),
    ),
    general=True,
)
_x, _y, _z = reals("x y z")
_SIZE = Step(
    "the size of a coefficient after an epoch",
    given(near(_y, _z * _x, E), near(Abs(_y), Abs(_z) * Abs(_x), E)),
    general=True,
)

_before, _after = (Abs(u(leader)), total(u(m))), (Abs(v(leader)), total(v(m)))
_totals = total(u(m)) + total(v(m))
_slip = held(E * _totals)
_extra = held(Abs(v(leader)) - q * Abs(u(leader)) - _slip)
_leads = Step(
    "the leader",
    near(Abs(v(leader)), p * Abs(u(leader)), _slip),
    (Use(_SIZE, {_x: u(leader), _y: v(leader), _z: F(leader), E: _slip}),),
)
_each = Abs(v(i)) <= q * Abs(u(i)) + _slip + only_at(i, leader, _extra)
_all = Step(
    "the others",
    total(v(m)) - Abs(v(leader)) <= q * (total(u(m)) - Abs(u(leader))) + (n - 1) * _slip,
    (
        Summed(
            Step(
                "one by one",
                each(points, _each),
                (
                    Use(_SIZE, {_x: u(i), _y: v(i), _z: F(i), E: _slip}),
                    Step("another", given(ne(i, leader), Abs(F(i)) * Abs(u(i)) <= q * Abs(u(i)))),
                ),
            )
        ),
        one_term(leader, _extra),
    ),
)
BY_SIZES = Step(
    "an epoch, in sizes",
    given(
        (
            within(1, leader, n),
            each(points, near(v(i), F(i) * u(i), _slip), given(ne(i, leader), Abs(F(i)) <= q)),
            eq(Abs(F(leader)), p),
            p <= M,
            within(0, q, M),
            E >= 0,
            2 * n * E <= 1,
        ),
        drifts(_before, _after, p, q, 2 * n * E * (1 + M)),
    ),
    (
        _leads,
        _all,
        term_below_sum(Abs(u(m)), (m, 1, n), leader),
        term_below_sum(Abs(v(m)), (m, 1, n), leader),
        product(E, _totals),
        product(n - 1, _slip),
        product(n, E),
        Use(_BY_TOTAL, _between(_before, _after) | {delta: n * E}),
    ),
    general=True,
)

_margin = q * rho + kappa * (1 + rho) * (1 + rho_2) <= rho_2 * p
_spare = (1 + rho) * _A - _S
_least = p - kappa * (1 + rho)
_NEXT_CONE = Step(
    "an epoch takes one cone into another",
    given(
        (
            q > 0,
            kappa >= 0,
            rho > 0,
            rho_2 > 0,
            _margin,
            in_cone(_old, rho),
            drifts(_old, _new, p, q, kappa),
        ),
        in_cone(_new, rho_2),
    ),
    (
        product(kappa, _spare),
        product(q, _spare),
        product(kappa, 1 + rho),
        Step("the leader keeps its sign", _least > 0, (product(kappa, 1 + rho),)),
        product(rho_2, _A_2 - _least * _A),
        product(_A, _margin.rhs - _margin.lhs),
    ),
    general=True,
)

_now, _next = (A(s), S(s)), (A(s + 1), S(s + 1))
_narrowing = (
    q > 0,
    q < p,
    kappa >= 0,
    theta > 0,
    theta <= 1,
    R >= 0,
    2 * kappa * room <= p - q,
    eq(2 * mu * p, p + q),
)
_fraction = Step("the rate of narrowing", both(mu > 0, mu < 1))
_MARGIN = Step(
    "the overlaps cost at most half of the gap",
    given((*_narrowing, within(theta, rho, theta + R)), _margin.subs(rho_2, mu * rho)),
    (
        _fraction,
        Step(
            "the width",
            (1 + rho) * (1 + mu * rho) <= rho * room,
            (
                product(1 - mu, rho),
                product(1 + rho, (1 - mu) * rho),
                product(rho, 1 + R - rho),
                Step("it is at least θ", rho / theta >= 1),
            ),
        ),
        product(kappa, rho * room - (1 + rho) * (1 + mu * rho)),
        product(rho, p - q - 2 * kappa * room),
        Rewrite(eq(2 * mu * p, p + q)),
    ),
    general=True,
)
_power = held(mu**s)
_width = theta + R * _power
_powers = Step(
    "its powers",
    always(s, within(0, _power, 1)),
    (_fraction, power_step(mu, s), product(mu, _power), product(1 - mu, _power)),
    induction=True,
)
_narrower = Step(
    "by induction on the epochs",
    always(s, given(s <= k, in_cone(_now, _width))),
    (
        _fraction,
        Use(_powers, {s: s}),
        product(R, _power),
        product(R, 1 - _power),
        Use(_MARGIN, {rho: _width}),
        Use(_NEXT_CONE, _between(_now, _next) | {rho: _width, rho_2: mu * _width}),
        product(1 - mu, theta),
        product((1 - mu) * theta, A(s + 1)),
        Rewrite(power_step(mu, s)),
    ),
    induction=True,
    base=(product(theta, A(0)),),
)
NARROWING = Step(
    "while the leader's factor is the largest, the cone narrows to the width 2θ",
    given(
        (
            *_narrowing,
            k >= 0,
            R * mu**k <= theta,
            in_cone((A(0), S(0)), R),
            each(elapsed, drifts(_now, _next, p, q, kappa)),
        ),
        in_cone((A(k), S(k)), 2 * theta),
    ),
    (Use(_narrower, {s: k}), product(theta - R * mu**k, A(k))),
    general=True,
)

_grown = held(2 * theta * mu**s)
_later, _latest = (tuple(each.subs(s, k_1 + s) for each in sizes) for sizes in (_now, _next))
_growth = Step("the rate of widening", mu >= 1)
_at_least_1 = Step(
    "by induction",
    always(s, _power >= 1),
    (power_step(mu, s), product(mu - 1, _power)),
    induction=True,
)
GROWING = Step(
    "powers of a number above 1",
    given((mu >= 1, k >= 0, theta > 0), theta * mu**k >= theta),
    (Use(_at_least_1, {s: k}), product(theta, mu**k - 1)),
    general=True,
)
_wider = Step(
    "by induction on the epochs",
    always(s, given((s <= k, _grown <= 1), in_cone(_later, _grown))),
    (
        _growth,
        Use(GROWING, {k: s}),
        Rewrite(power_step(mu, s)),
        product(mu - 1, _grown),
        bounded(1 + _grown, 2, 1 + mu * _grown, 2),
        product(kappa, 4 - (1 + _grown) * (1 + mu * _grown)),
        Rewrite(eq(mu * p, 2)),
        Use(
            _NEXT_CONE,
            _between(_later, _latest) | {q: 1, rho: _grown, rho_2: mu * _grown},
        ),
    ),
    induction=True,
)
WIDENING = Step(
    "at the small rate, the cone widens by a bounded factor in each epoch",
    given(
        (
            p > 0,
            p <= 1,
            eq(mu * p, 2),
            theta > 0,
            within(0, 2 * kappa, theta),
            k >= 0,
            within(_grown.subs(s, k), R, 1),
            in_cone((A(k_1), S(k_1)), 2 * theta),
            each(elapsed, drifts(_later, _latest, p, 1, kappa)),
        ),
        in_cone((A(k_1 + k), S(k_1 + k)), R),
    ),
    (Use(_wider, {s: k}), product(R - _grown.subs(s, k), A(k_1 + k))),
    general=True,
)
