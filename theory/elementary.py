"""Small general lemmas for a written proof to cite. Those on exp and log are the prover's own."""

from sympy import Min, Piecewise, Sum

from certiform.theory import textbook
from certiform.theory.claim import Rewrite, Step, Use
from certiform.theory.notation import Expr, always, eq, given
from certiform.theory.textbook import f, i, j, m, n, x, y
from certiform.verify.language.hints import Law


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


def exp_order(first: Expr, second: Expr) -> Use:
    """first <= second exactly when exp(first) <= exp(second)."""
    return Use(Law("exp-increasing"), {x: first, y: second})


def decay(at: Expr) -> Use:
    """For x >= 0, exp(-x) is positive, and lies between 1 - x and 1/(1 + x)."""
    return Use(Law("decay"), {x: at})


def log_of_product(first: Expr, second: Expr) -> Use:
    return Use(Law("log-of-product"), {x: first, y: second})


def log_order(first: Expr, second: Expr) -> Use:
    """first < second exactly when log(first) < log(second)."""
    return Use(Law("log-increasing"), {x: first, y: second})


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
_by_level = Step(
    "by induction on the number of terms",
    always(n, eq(Sum(_level, (i, 1, n)), Min(m, n) * x + (n - Min(m, n)) * y)),
    (last_term(_level, (i, 1, n + 1)),),
    induction=True,
)
_two_level_sum = Step(
    "m terms equal to x, and the rest equal to y",
    given((m >= 0, m <= n), eq(Sum(_level, (i, 1, n)), m * x + (n - m) * y)),
    (Use(_by_level, {n: n}), Rewrite(eq(Min(m, n), m))),
    general=True,
)


def two_level_sum(first: Expr, rest: Expr, count: Expr, size: Expr) -> Use:
    """The sum over 1..size of `first` up to `count`, and of `rest` after it."""
    return Use(_two_level_sum, {x: first, y: rest, m: count, n: size})


def product(first: Expr, second: Expr) -> Use:
    """first·second >= 0. The rest of most proofs is linear in such products."""
    return Use(Law("product"), {x: first, y: second})
