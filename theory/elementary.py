"""Small general lemmas that both papers use, each proved from the textbook facts."""

from sympy import Min, Piecewise, Sum, exp, log

from certiform.theory import textbook
from certiform.theory.claim import Rewrite, Step, Use
from certiform.theory.notation import Expr, always, both, eq, given, held
from certiform.theory.textbook import f, i, j, m, n, x, y


def exp_of_sum(first: Expr, second: Expr) -> Use:
    return Use(textbook.exp_of_sum, {x: first, y: second})


def exp_positive(at: Expr) -> Use:
    return Use(textbook.exp_positive, {x: at})


def exp_tangent(at: Expr) -> Use:
    return Use(textbook.exp_tangent, {x: at})


def exp_of_log(at: Expr) -> Use:
    return Use(textbook.exp_of_log, {x: at})


def power_step(base: Expr, exponent: Expr) -> Use:
    return Use(textbook.power_step, {x: base, n: exponent})


_exp_increases = Step(
    "exp increases",
    given(x < y, exp(x) < exp(y)),
    (exp_of_sum(x, y - x), exp_positive(x), exp_tangent(y - x)),
    general=True,
)
_exp_order = Step(
    "exp keeps order",
    both(given(x <= y, exp(x) <= exp(y)), given(y < x, exp(y) < exp(x))),
    (
        _exp_increases,
        Step(
            "and the other way", given(y < x, exp(y) < exp(x)), (Use(_exp_increases, {x: y, y: x}),)
        ),
    ),
    general=True,
)


def exp_order(first: Expr, second: Expr) -> Use:
    """first <= second exactly when exp(first) <= exp(second)."""
    return Use(_exp_order, {x: first, y: second})


_decay = Step(
    "bounds on a decaying exponential",
    given(x >= 0, held(exp(-x)) > held(0), exp(-x) >= 1 - x, (1 + x) * exp(-x) <= 1, exp(-x) <= 1),
    (exp_of_sum(x, -x), exp_positive(-x), exp_tangent(x), exp_tangent(-x)),
    general=True,
)


def decay(at: Expr) -> Use:
    return Use(_decay, {x: at})


_log_of_product = Step(
    "log turns products into sums",
    given((x > 0, y > 0), eq(log(held(x * y)), log(x) + log(y))),
    (
        Rewrite(exp_of_log(x)),
        Rewrite(exp_of_log(y)),
        exp_of_log(x * y),
        exp_of_sum(held(log(x)), held(log(y))),
        exp_order(held(log(x * y)), held(log(x) + log(y))),
        exp_order(held(log(x) + log(y)), held(log(x * y))),
    ),
    general=True,
)


def log_of_product(first: Expr, second: Expr) -> Use:
    return Use(_log_of_product, {x: first, y: second})


_log_order = Step(
    "log keeps order",
    given((x > 0, y > 0), given(x < y, log(x) < log(y)), given(y <= x, log(y) <= log(x))),
    (exp_of_log(x), exp_of_log(y), exp_order(held(log(y)), held(log(x)))),
    general=True,
)


def log_order(first: Expr, second: Expr) -> Use:
    """first < second exactly when log(first) < log(second)."""
    return Use(_log_order, {x: first, y: second})


def last_term(term: Expr, span: tuple[Expr, Expr, Expr]) -> Use:
    """A sum is the sum of all its terms but the last, plus the last."""
    index, first, last = span
    return Use(textbook.sum_step, {f(index): term, m: first, n: last - 1})


_split = eq(Sum(f(i), (i, 1, n)), f(1) + Sum(f(i), (i, 2, n)))
_by_length = Step(
    "by induction on the number of terms",
    always(n, _split, start=1),
    (last_term(f(i), (i, 1, n + 1)), last_term(f(i), (i, 2, n + 1))),
    induction=True,
)
_first_term = Step(
    "a sum's first term", given(n >= 1, _split), (Use(_by_length, {n: n}),), general=True
)


def first_term(term: Expr, span: tuple[Expr, Expr, Expr]) -> Use:
    """A sum from 1 is its first term, plus the sum of the rest."""
    return Use(_first_term, {f(span[0]): term, n: span[2]})


def term_below_sum(term: Expr, span: tuple[Expr, Expr, Expr], at: Expr) -> Use:
    index, first, last = span
    return Use(textbook.sum_exceeds_term, {f(index): term, m: first, n: last, j: at})


_level = Piecewise((x, i <= m), (y, True))
_two_levels = Step(
    "a sum of terms on two levels",
    given(
        m >= 0,
        always(n, eq(Sum(_level, (i, 1, n)), Min(m, n) * x + (n - Min(m, n)) * y)),
    ),
    (
        Step(
            "by induction on the number of terms",
            always(n, eq(Sum(_level, (i, 1, n)), Min(m, n) * x + (n - Min(m, n)) * y)),
            (last_term(_level, (i, 1, n + 1)),),
            induction=True,
        ),
    ),
    general=True,
)
_two_level_sum = Step(
    "m terms equal to x, and the rest equal to y",
    given((m >= 0, m <= n), eq(Sum(_level, (i, 1, n)), m * x + (n - m) * y)),
    (_two_levels, Rewrite(eq(Min(m, n), m))),
    general=True,
)


def two_level_sum(first: Expr, rest: Expr, count: Expr, size: Expr) -> Use:
    """The sum over 1..size of `first` up to `count`, and of `rest` after it."""
    return Use(_two_level_sum, {x: first, y: rest, m: count, n: size})


_product = Step(
    "a product of factors that are not negative",
    given((x >= 0, y >= 0), x * y >= 0),
    general=True,
)


def product(first: Expr, second: Expr) -> Use:
    """first·second >= 0. The rest of most proofs is linear in such products."""
    return Use(_product, {x: first, y: second})
