"""General lemmas for Theorems 1 to 3: one coordinate outgrows the rest, and sets the quotient."""

from sympy import Sum, exp, log

from certiform.theory.claim import Reason, Rewrite, Step, Summed, Use
from certiform.theory.direction.coordinates import factor, lam, points
from certiform.theory.direction.min_norm import i, n
from certiform.theory.direction.toy import k, s
from certiform.theory.elementary import (
    exp_of_log,
    exp_of_sum,
    exp_order,
    first_term,
    last_term,
    product,
)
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
    integers,
    ne,
    reals,
    within,
)

c, F, L = functions("c F L")  # coordinates, their factors, and the logarithm of a lead
j, low, high = integers("j low high")  # the leader, and the range of the others
x, y, z, u, A, G, R, epsilon = reals("x y z u A G R epsilon")
others, elapsed = (i, low, high), (s, 0, k - 1)
Span = tuple[Expr, Expr, Expr]

_square = c(i, k) ** 2
_share = c(i, 0) ** 2 / c(j, 0) ** 2
_growth = exp(L(s + 1) - L(s))
_rule = (
    eq(c(j, s + 1), F(j, s) * c(j, s)),
    ne(F(j, s), 0),
    each(others, eq(c(i, s + 1), F(i, s) * c(i, s)), F(i, s) ** 2 <= _growth * F(j, s) ** 2),
)
_bound = exp(L(s)) * _share * c(j, s) ** 2
_each_other = Step(
    "by induction on the epochs",
    always(s, given(s <= k, c(i, s) ** 2 <= _bound)),
    (
        Rewrite(exp_of_sum(L(s + 1) - L(s), L(s))),
        Rewrite(both(eq(c(i, s + 1), F(i, s) * c(i, s)), _rule[0])),
        product(F(i, s) ** 2, _bound - c(i, s) ** 2),
        product(_bound, _growth * F(j, s) ** 2 - F(i, s) ** 2),
    ),
    induction=True,
    base=(Rewrite(eq(L(0), 0)),),
)
OUTGROWS = Step(
    "the other coordinates, against the leader j",
    given(
        (k >= 0, ne(c(j, 0), 0), eq(L(0), 0), each(elapsed, *_rule)),
        ne(c(j, k), 0),
        Sum(c(i, k) ** 2, others) <= exp(L(k)) * Sum(_share, others) * c(j, k) ** 2,
    ),
    (
        Step("the leader never vanishes", always(s, given(s <= k, ne(c(j, s), 0))), induction=True),
        Summed(
            Step("each of them", each(others, c(i, k) ** 2 <= _bound.subs(s, k)), (_each_other,))
        ),
    ),
    general=True,
)

_smaller = (x > 0, y > 0, within(-x, z, x))
_up, _down = held(log(x / y)), held(log(y / x))
SQUARED_RATIO = Step(
    "a ratio of factors, as an exponential",
    given(_smaller, z**2 <= exp(2 * _up) * y**2),
    (Rewrite(exp_of_sum(_up, _up)), exp_of_log(x / y)),
    general=True,
)
INVERSE_RATIO = Step(
    "the same, with the ratio upside down",
    given(_smaller, z**2 <= exp(-2 * _down) * y**2),
    (exp_of_sum(_down, _down), exp_of_sum(2 * _down, -2 * _down), exp_of_log(y / x)),
    general=True,
)
LONG_ENOUGH = Step(
    "enough epochs make the others' share small",
    given((R > 0, x + log(R) <= 0), exp(x) * R <= 1),
    (exp_order(x + held(log(R)), 0), exp_of_sum(x, held(log(R))), exp_of_log(R)),
    general=True,
)

_split = (ne(y, 0), eq(u, y**2 + z), z >= 0, G > 0)
NEAR_TOP = Step(
    "the quotient is near the top",
    given(
        (*_split, z <= epsilon * y**2, A > 0, within(A * y**2 + G * z, x, A * y**2 + A * z)),
        ne(u, 0),
        within((1 - epsilon) * A, x / u, A),
    ),
    general=True,
)
_tolerance = (epsilon > 0, A > G, z <= epsilon * G / (A - G) * y**2)
NEAR_BOTTOM = Step(
    "the quotient is near the bottom",
    given(
        (*_split, *_tolerance, within(G * y**2 + G * z, x, G * y**2 + A * z)),
        ne(u, 0),
        within(G, x / u, (1 + epsilon) * G),
    ),
    general=True,
)


def share_of(leader: Expr, others: Span) -> Expr:
    """The other coordinates' squares at the start, over the leader's."""
    return held(Sum(c(i, 0) ** 2, others) / c(leader, 0) ** 2)


def keeps_pace(leader: Expr, rate: Expr, lead: Expr) -> Formula:
    """In epoch s, point i gains on the leader by no more than `lead` grows, in squares and logs."""
    own, growth = factor(rate, leader), exp(lead.subs(s, s + 1) - lead)
    return both(factor(rate, i) ** 2 <= growth * own**2, ne(own, 0))


def rises(value: Expr, bound: Expr, own: Expr) -> Use:
    """For a factor that is at most `bound` in size, against the leader's own."""
    return Use(SQUARED_RATIO, {z: value, x: bound, y: own})


def falls(value: Expr, bound: Expr, own: Expr) -> Use:
    return Use(INVERSE_RATIO, {z: value, x: bound, y: own})


def outgrows(leader: Expr, others: Span, rate: Expr, lead: Expr, *reasons: Reason) -> Step:
    """After k epochs the others' share is at most exp(lead) times as large."""
    (_, first, last), pace = others, keeps_pace(leader, rate, lead)
    factors = Step("compare the factors", each(elapsed, each(others, pace)), reasons)
    alive = each(elapsed, ne(factor(rate, leader), 0))
    bound = exp(lead.subs(s, k)) * share_of(leader, others) * c(leader, k) ** 2
    return Step(
        "one coordinate outgrows the rest",
        both(ne(c(leader, k), 0), Sum(_square, others) <= bound),
        (
            factors,
            Step("the leader's factor is not 0", alive, (Use(factors, {s: s, i: first}),)),
            Use(
                OUTGROWS, {j: leader, low: first, high: last, F(i, s): factor(rate, i), L(s): lead}
            ),
        ),
    )


def negligible(share: Expr, tolerance: Expr, lead: Expr) -> Use:
    """After enough epochs, exp(lead) times the share is within the tolerance."""
    return Use(LONG_ENOUGH, {x: lead, R: share / tolerance})


def quotient(leader: Expr, others: Span, near: Step) -> tuple[Reason, ...]:
    """Take the leader's term out of both sums, and bound the weights of the others."""
    split = first_term if leader == 1 else last_term
    bounds = within(lam(n) * _square, lam(i) * _square, lam(1) * _square)
    weights = Step("the weights", each(others, bounds, held(_square) >= 0))
    where = {x: Sum(lam(i) * _square, points), u: Sum(_square, points), y: c(leader, k)}
    where |= {z: Sum(_square, others), A: lam(1), G: lam(n)}
    return (
        split(_square, points),
        split(lam(i) * _square, points),
        Summed(weights),
        Use(near, where),
    )
