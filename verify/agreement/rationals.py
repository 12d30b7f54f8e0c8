"""The theory's scalar formulas as functions of rationals, quick enough to call for every class."""

import math
import operator
from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import reduce
from typing import Any

from flint import fmpq

from certiform.theory.notation import Expr
from certiform.verify.kernel.operators import COMPARISONS
from certiform.verify.kernel.terms import Term
from certiform.verify.language.encoding import from_sympy

Rational = Any
"""A `flint.fmpq`."""
_ROOT_BITS = 200


def rational(value: Fraction | int) -> Rational:
    return fmpq(*value.as_integer_ratio())


def exactly(expression: Expr, *symbols: Expr) -> Callable[..., Any]:
    """A function of `symbols`, which may be parts such as p(m). A relation gives a bool.

    Only an irrational square root is rounded, at 200 bits.
    """
    compiled = _compiled(from_sympy(expression), [from_sympy(symbol) for symbol in symbols])
    return lambda *values: compiled([fmpq(value) for value in values])


def _compiled(term: Term, symbols: list[Term]) -> Callable[[Sequence[Rational]], Any]:
    if term in symbols:
        return operator.itemgetter(symbols.index(term))
    if term.op == "number":
        constant = rational(term.value)
        return lambda _: constant
    if term.op not in _OPERATIONS:
        raise ValueError(f"The formula holds {term!r}, which has no rational value.")
    operation, parts = _OPERATIONS[term.op], [_compiled(arg, symbols) for arg in term.args]
    return lambda values: operation(*[part(values) for part in parts])


def _power(base: Rational, exponent: Rational) -> Rational:
    if exponent.q > 2:
        raise ValueError(f"The power {exponent} has no rational value.")
    if exponent.q == 2:
        base = fmpq(math.isqrt(int(base.p * base.q) << 2 * _ROOT_BITS), base.q << _ROOT_BITS)
    return base ** int(exponent.p)


_OPERATIONS: dict[str, Callable[..., Any]] = {
    **{name: getattr(operator, name) for name in COMPARISONS},
    "add": lambda *xs: reduce(operator.add, xs),
    "mul": lambda *xs: reduce(operator.mul, xs),
    "pow": _power,
    "abs": abs,
    "floor": lambda x: fmpq(x.floor()),
    "ceil": lambda x: fmpq(x.ceil()),
    "ite": lambda condition, then, otherwise: then if condition else otherwise,
    "and": lambda *xs: all(xs),
    "or": lambda *xs: any(xs),
}
