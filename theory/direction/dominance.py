"""General lemmas for Theorems 1 to 3: one coordinate outgrows the rest, and sets the quotient."""

from sympy import Sum, exp, log

from certiform.theory.claim import Rewrite, Step, Summed, Use
from certiform.theory.direction.min_norm import i
from certiform.theory.direction.toy import k, s
from certiform.theory.elementary import exp_of_log, exp_of_sum, exp_order, exp_positive, product
from certiform.theory.notation import (
    always,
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
x, y, z, u, A, G, R = reals("x y z u A G R")
others = (i, low, high)

_one_more = Step(
    "one more factor",
    given(
        (x**2 <= A * y**2, z**2 <= G * u**2, A >= 0),
        (z * x) ** 2 <= G * A * (u * y) ** 2,
    ),
    (product(z**2, A * y**2 - x**2), product(A * y**2, G * u**2 - z**2)),
    general=True,
)
_nonzero = Step("no factor is 0", given((ne(x, 0), ne(y, 0), eq(z, x * y)), ne(z, 0)), general=True)
_share = c(i, 0) ** 2 / c(j, 0) ** 2
_growth = exp(L(s + 1) - L(s))
_rule = (
    eq(c(j, s + 1), F(j, s) * c(j, s)),
    ne(F(j, s), 0),
    each(others, eq(c(i, s + 1), F(i, s) * c(i, s)), F(i, s) ** 2 <= _growth * F(j, s) ** 2),
)
_leader = Step(
    "the leader never vanishes",
    always(s, ne(c(j, s), 0)),
    (Use(_nonzero, {x: F(j, s), y: c(j, s), z: c(j, s + 1)}),),
    induction=True,
)
_each_other = Step(
    "by induction on the epochs",
    always(s, c(i, s) ** 2 <= exp(L(s)) * _share * c(j, s) ** 2),
    (
        exp_positive(L(s)),
        Step("a share is not negative", held(_share) >= 0),
        product(exp(L(s)), _share),
        Use(
            _one_more,
            {x: c(i, s), y: c(j, s), z: F(i, s), u: F(j, s), G: _growth, A: exp(L(s)) * _share},
        ),
        Rewrite(exp_of_sum(L(s + 1) - L(s), L(s))),
        Rewrite(eq(c(i, s + 1), F(i, s) * c(i, s))),
        Rewrite(_rule[0]),
    ),
    induction=True,
    base=(Rewrite(eq(L(0), 0)),),
)
OUTGROWS = Step(
    "the other coordinates, against the leader j",
    given(
        (k >= 0, ne(c(j, 0), 0), eq(L(0), 0), always(s, *_rule)),
        ne(c(j, k), 0),
        Sum(c(i, k) ** 2, others) <= exp(L(k)) * Sum(_share, others) * c(j, k) ** 2,
    ),
    (
        Use(_leader, {s: k}),
        Summed(
            Step(
                "each of them",
                each(others, c(i, k) ** 2 <= exp(L(k)) * _share * c(j, k) ** 2),
                (Use(_each_other, {s: k}),),
            )
        ),
    ),
    general=True,
)

SQUARED_RATIO = Step(
    "a ratio of factors, as an exponential",
    given((x > 0, y > 0, within(-x, z, x)), z**2 <= exp(2 * held(log(x / y))) * y**2),
    (
        Rewrite(
            Step(
                "square it",
                eq(exp(2 * held(log(x / y))), x**2 / y**2),
                (exp_of_sum(held(log(x / y)), held(log(x / y))), exp_of_log(x / y)),
            )
        ),
    ),
    general=True,
)
INVERSE_RATIO = Step(
    "the same, with the ratio upside down",
    given((x > 0, y > 0, within(-x, z, x)), z**2 <= exp(-2 * held(log(y / x))) * y**2),
    (
        Step(
            "invert it",
            eq(exp(-2 * held(log(y / x))), x**2 / y**2),
            (
                exp_of_sum(held(log(y / x)), held(log(y / x))),
                exp_of_sum(2 * held(log(y / x)), -2 * held(log(y / x))),
                exp_of_log(y / x),
            ),
        ),
    ),
    general=True,
)
LONG_ENOUGH = Step(
    "enough epochs make the others' share small",
    given((R > 0, x + log(R) <= 0), exp(x) * R <= 1),
    (exp_order(x + held(log(R)), 0), exp_of_sum(x, held(log(R))), exp_of_log(R)),
    general=True,
)
