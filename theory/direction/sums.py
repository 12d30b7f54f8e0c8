"""Lemmas on sums, for vectors that are written by their entries."""

from sympy import Piecewise, Sum

from certiform.theory.claim import Rewrite, Step, Summed, Use
from certiform.theory.elementary import last_term
from certiform.theory.notation import (
    Expr,
    always,
    each,
    eq,
    functions,
    given,
    held,
    integers,
    reals,
    within,
)

a, d, i, j, n = integers("a d i j n")
f, y = functions("f"), reals("y")


def only_at(index: Expr, place: Expr, value: Expr) -> Expr:
    return Piecewise((value, eq(index, place)), (0, True), evaluate=False)


_single = Sum(only_at(i, j, y), (i, 1, n))
_by_length = Step(
    "by induction on the number of terms",
    always(n, eq(_single, Piecewise((y, (j >= 1) & (j <= n)), (0, True)))),
    (last_term(only_at(i, j, y), (i, 1, n + 1)),),
    induction=True,
)
_ONE_TERM = Step(
    "a sum with one term that is not 0",
    given(within(1, j, n), eq(_single, y)),
    (Use(_by_length, {n: n}),),
    general=True,
)


def one_term(place: Expr, value: Expr) -> Rewrite[Expr]:
    """The sum of `only_at` over the n points is the value."""
    return Rewrite(Use(_ONE_TERM, {j: place, y: value}))


def _column(length: Expr) -> Expr:
    return Sum(f(i, a), (i, 1, length))


_swapped = eq(Sum(held(_column(n)), (a, 1, d)), Sum(held(Sum(f(i, a), (a, 1, d))), (i, 1, n)))
_longer = Step(
    "each inner sum gains a term",
    each((a, 1, d), eq(_column(n + 1), _column(n) + f(n + 1, a))),
    (last_term(f(i, a), (i, 1, n + 1)),),
)
_by_rows = Step(
    "by induction on the number of terms",
    always(n, _swapped),
    (Summed(_longer), last_term(Sum(f(i, a), (a, 1, d)), (i, 1, n + 1))),
    induction=True,
)
_SWAP = Step("two sums swap", given(n >= 0, _swapped), (Use(_by_rows, {n: n}),), general=True)


def swap(term: Expr, point: Expr, entry: Expr) -> Use:
    """The sums of a term over the n points and over the d entries can be taken in either order."""
    return Use(_SWAP, {f(point, entry): term})
