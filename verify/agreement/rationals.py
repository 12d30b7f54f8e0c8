"""The theory's scalar formulas as functions of rationals, quick enough to call for every class."""

import math
import operator
from collections.abc import Callable, Mapping
from fractions import Fraction

from flint import fmpq

from certiform.theory.notation import Expr
from certiform.verify.kernel.operators import COMPARISONS
from certiform.verify.kernel.terms import Term
from certiform.verify.language.evaluating import Traversal
from certiform.verify.language.sympy.exact import from_sympy

_ROOT_BITS = 200


def rational(value: Fraction | int) -> fmpq:
    return fmpq(*value.as_integer_ratio())


def exactly(expression: Expr, *symbols: Expr) -> Callable[..., fmpq]:
    """A function of `symbols`, which may be parts such as p(m). A relation gives a bool.

    Only an irrational square root is rounded, at 200 bits.
    """
    compiled, parts = _EXACT.compiled(from_sympy(expression)), [*map(from_sympy, symbols)]
    return lambda *values: compiled(dict(zip(parts, map(fmpq, values), strict=True)))


def _power(base: fmpq, exponent: fmpq) -> fmpq:
    if exponent.q > 2:
        raise ValueError(f"The power {exponent} has no rational value.")
    if exponent.q == 2:
        base = fmpq(math.isqrt(int(base.p * base.q) << 2 * _ROOT_BITS), base.q << _ROOT_BITS)
    return base ** int(exponent.p)


_OPERATIONS: dict[str, Callable[..., fmpq | bool]] = {
    **{op: getattr(operator, op) for op in (*COMPARISONS, "add", "mul", "abs")},
    "pow": _power,
    "floor": lambda x: fmpq(x.floor()),
    "ceil": lambda x: fmpq(x.ceil()),
    "ite": lambda condition, then, otherwise: then if condition else otherwise,
    "and": operator.and_,
    "or": operator.or_,
}
_EXACT: Traversal[Mapping[Term, fmpq], fmpq] = Traversal(rational, operator.itemgetter, _OPERATIONS)
