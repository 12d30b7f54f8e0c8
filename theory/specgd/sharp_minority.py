"""The exact infimum of the minority constant in Theorem 3's window.

The first step of the longest allowed length is the worst case. Later steps fall behind p·ηt by a
multiple of δ = η(t − 1): that gains more on the rarest class than it loses in noise.
"""

from sympy import Or, Rational

from certiform.theory.claim import Rewrite, Step, Use
from certiform.theory.elementary import product, term_below_sum
from certiform.theory.notation import Expr, always, both, each, eq, given, held, reals, within
from certiform.theory.specgd import general
from certiform.theory.specgd.early_phase import AT_MOST_ONE, GAPS, below_target, g
from certiform.theory.specgd.gap_bounds import guaranteed_gap, phi
from certiform.theory.specgd.gradient_descent import gd_entry, gd_step
from certiform.theory.specgd.model import c, classes, eta, k, m, p, s, t, tau, total, v
from certiform.theory.specgd.sharp import attained, minority_constant
from certiform.theory.specgd.theorem3 import AT_RAREST, CORNER, IN_CORNER, q, x, y

INFIMUM = Rational(4717517, 2696640)
a, r, u, delta, lam = reals("a r u delta lambda")
_eighth = Rational(1, 8)


def _lagging(prior: Expr, rate: Expr, step: Expr, share: Expr) -> Expr:
    return prior * eta * step * (1 - share * rate * eta * (step - 1))


_entry = gd_entry(q, lam, s)
_second_order = Step(
    "by induction",
    always(
        s,
        given(
            lam * eta * s <= Rational(1, 2),
            within(
                _lagging(q, lam, s, Rational(1, 2)), _entry, _lagging(q, lam, s, Rational(1, 4))
            ),
        ),
    ),
    (gd_step(q, lam),),
    induction=True,
)
_expansion = Step(
    "GD's entry to second order",
    given(
        (q > 0, lam > 0, eta > 0, t >= 0, lam * eta * t <= Rational(1, 2)),
        _second_order.formula.args[1].args[1].args[1].subs(s, t),
    ),
    (Use(_second_order, {s: t}),),
    general=True,
)
_delta = eta * (t - 1)
_timing = Step("δ lies between 0 and ηt", within(0, _delta, tau))


def _expand(i: Expr) -> tuple[object, ...]:
    return (
        Step(
            "the expansion applies",
            (p(i) + v) * tau <= Rational(1, 2),
            (*IN_CORNER, AT_MOST_ONE, below_target(tau, m), product(1 - p(i), tau)),
        ),
        Use(_expansion, {q: p(i), lam: p(i) + v}),
    )


def _square(prior: Expr) -> Expr:
    """A lower bound on (entry/ηt)², which is convex in the prior."""
    return prior**2 * (1 - (prior + v) * delta)


def _tangent(prior: Expr) -> Expr:
    return _square(a) + (2 * a - (3 * a**2 + 2 * a * v) * delta) * (prior - a)


_above_tangent = Step(
    "an entry's square lies above a line in its prior",
    given(
        (
            within(0, q, 1),
            within(0, a, 1),
            within(0, v, 1),
            within(0, delta, _eighth),
            x >= 0,
            y >= q * x * (1 - (q + v) * delta / 2),
        ),
        y**2 >= x**2 * _tangent(q),
    ),
    (
        Step("convexity", _square(q) >= _tangent(q)),
        product(x**2, _square(q) - _tangent(q)),
        Step("the bound on the entry is not negative", q * x * (1 - (q + v) * delta / 2) >= 0),
        product(q * x * (q + v) * delta, q * x * (q + v) * delta),
        product(y - q * x * (1 - (q + v) * delta / 2), y + q * x * (1 - (q + v) * delta / 2)),
    ),
    general=True,
)

_mean = held((1 - p(m)) / (k - 1))
"""The mean of the other priors."""
_here = {a: _mean, delta: _delta, x: tau}
_excess = g(c) ** 2 - tau**2 * _tangent(p(c)).subs(_here)
_mean_is = Step(
    "the other priors' mean",
    both(within(0, _mean, 1), eq(_mean * (k - 1), 1 - p(m)), v <= 1),
    IN_CORNER,
)
_each_above = Step(
    "for each class",
    each(classes, _excess >= 0),
    (
        *IN_CORNER,
        AT_MOST_ONE,
        _mean_is,
        _timing,
        *_expand(c),
        Use(_above_tangent, _here | {q: p(c), y: g(c)}),
    ),
)
_others = Step(
    "the other classes' entries are smallest at equal priors",
    total(g(c) ** 2) - g(m) ** 2 >= tau**2 * (k - 1) * _square(a).subs(_here),
    (
        _each_above,
        term_below_sum(_excess, classes, m),
        Rewrite(eq(total(p(c)), 1)),
        _mean_is,
        Use(
            Step(
                "the tangent's slope drops out",
                given(eq(a * (k - 1), 1 - q), eq(u * a * (k - 1), u * (1 - q))),
                general=True,
            ),
            {a: _mean, q: p(m), u: (tau**2 * (2 * a - (3 * a**2 + 2 * a * v) * delta)).subs(_here)},
        ),
    ),
)

_WINDOW = (
    *CORNER,
    7 * q <= v,
    x * (q + v) <= q,
    q * (7 * k + 1) <= 1,
    within(0, a, 1),
    eq(a * (k - 1), 1 - q),
    within(0, delta, x),
)
_crowd = k - q**2 - (1 - q) * a
_first = 2 * (1 - q) - x * (1 - q**2 + v * _crowd)
_gain, _loss = Rational(59, 120) * q * (q + v), v * x * (1 - q) * a * (a + v)
_rate = _first + delta * (_gain - _loss)
"""A lower bound on the gap for each unit of time."""

_few = Step(
    "with at most 6 classes, the other classes' noise leaves room",
    given(k <= 6, _rate >= Rational(7, 4) * (1 - q)),
    (
        Step("the other priors are large", both(a >= Rational(14, 75), v <= Rational(1, 2))),
        Step("the lag is short", (a + v) * delta <= Rational(3, 16), (v <= Rational(1, 2),)),
        Step(
            "so they add enough noise",
            v * a * (1 - (a + v) * delta) >= q,
            (a >= Rational(14, 75), (a + v) * delta <= Rational(3, 16)),
        ),
        product(x * (1 - q), v * a * (1 - (a + v) * delta) - q),
        product(x, 1 - q - v * k),
        product(1 - q, _eighth - x),
        product(x, v * q**2),
        product(delta, _gain),
    ),
)
_tight = (1 + q) * (1 + v * k) * x > Rational(1, 4)
_noisy = Step("the noise is near the top of the window", v * k >= Rational(7, 8))
_small = Step(
    "the other priors are small", both(a <= 4 * v / 3, a + v <= Rational(13, 42)), (_noisy,)
)
_lag_helps = Step(
    "lagging gains more than it loses",
    _gain >= _loss,
    (
        Step("in two factors", within(0, a * (a + v), Rational(26, 63) * v), (_small,)),
        Step("and the other", within(0, v * x * (1 - q), q)),
        product(q - v * x * (1 - q), a * (a + v)),
        product(q, Rational(26, 63) * v - a * (a + v)),
        product(q, v),
    ),
)
_at_corner = 1 - q**2 + 7 * q * _crowd <= 8 * (2 - INFIMUM) * (1 - q)
_crowded = Step("the crowd", both(within(0, _crowd, k), q * _crowd <= 1 - q**2))
_many = Step(
    "with more, the worst case is one step to the corner of the window",
    given((k >= 7, _tight), _rate >= INFIMUM * (1 - q)),
    (
        _lag_helps,
        product(delta, _gain - _loss),
        _crowded,
        product(_crowd, q - x * (q + v)),
        product(1 - q**2 - q * _crowd, _eighth - x),
        Step("up to 14 classes", given(k <= 14, _at_corner)),
        Step("15 classes", given(eq(k, 15), _at_corner)),
        Step("16 classes or more", given(k >= 16, _at_corner)),
    ),
)
_own = (1 - y) ** 2 + v * y**2
_own_class = Step(
    "the rarest class's own entry",
    _own >= _own.subs(y, q * x) + x * delta * _gain,
    (
        Step("its slope", (1 + v) * q * x <= Rational(1, 60), (v <= 1,)),
        product(1 + v, (q * x - y) ** 2),
        Step("its lag", q * x * (q + v) * delta >= 0),
        product(1 - (1 + v) * q * x, q * x * (1 - (q + v) * delta / 4) - y),
        product(Rational(1, 60) - (1 + v) * q * x, q * x * (q + v) * delta),
    ),
)
_gap = _own + v * u - phi(x)
_optimum = Step(
    "minimise, with y for the rarest entry and u for the other entries' squares",
    given(
        (
            *_WINDOW,
            y <= q * x * (1 - (q + v) * delta / 4),
            u >= x**2 * (k - 1) * _square(a),
            _gap >= guaranteed_gap(q, x),
        ),
        _gap >= INFIMUM * (1 - q) * x,
    ),
    (
        Step(
            "the gap, to second order",
            _gap >= x * _rate,
            (
                _own_class,
                product(v, u - x**2 * (k - 1) * _square(a)),
                Rewrite(eq(a * k, a + 1 - q)),
            ),
        ),
        Step(
            "both cases",
            given(Or(k <= 6, _tight), x * _rate >= INFIMUM * (1 - q) * x),
            (
                _few,
                _many,
                Step(
                    "scale",
                    given(_rate >= INFIMUM * (1 - q), x * _rate >= INFIMUM * (1 - q) * x),
                    (product(x, _rate - INFIMUM * (1 - q)),),
                ),
            ),
        ),
        Step(
            "away from the corner, B(p) is enough",
            given(~_tight, guaranteed_gap(q, x) >= INFIMUM * (1 - q) * x),
            (product(1 - q, x), product((1 - q) * x, Rational(1, 4) - _tight.lhs)),
        ),
    ),
    general=True,
)

MINORITY_INFIMUM = minority_constant(
    INFIMUM,
    id="specgd.sharp.minority-infimum",
    title="The best minority constant is 4717517/2696640, about 1.74941",
    proof=(
        *IN_CORNER,
        below_target(tau, m),
        _mean_is,
        _timing,
        *_expand(m),
        _others,
        general.MINORITY,
        GAPS,
        Use(_optimum, AT_RAREST | _here | {y: g(m), u: total(g(c) ** 2) - g(m) ** 2}),
    ),
)

CLAIMS = (MINORITY_INFIMUM, attained(MINORITY_INFIMUM))
