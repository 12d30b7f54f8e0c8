"""The circular functions, asinh and the counting functions, on rationals, balls and series."""

from collections.abc import Callable
from typing import Any

from flint import arb, fmpq

from certiform.verify.checking.certificates.spot import series
from certiform.verify.checking.certificates.spot.series import (
    ONE,
    ZERO,
    Number,
    Series,
    UndefinedError,
    UnknownError,
)

MAX_FACTORS = 2000


def _sin(x: Number) -> Number:
    if isinstance(x, Series):
        return Series(x.level, _sin(x.value), _cos(x.value) * x.slope)
    return ZERO if x == 0 else arb(x).sin()


def _cos(x: Number) -> Number:
    if isinstance(x, Series):
        return Series(x.level, _cos(x.value), -_sin(x.value) * x.slope)
    return ONE if x == 0 else arb(x).cos()


def _atan(x: Number) -> Number:
    if isinstance(x, Series):
        return Series(x.level, _atan(x.value), x.slope * _inverse(x.value * x.value + ONE))
    return ZERO if x == 0 else arb(x).atan()


def _asin(x: Number) -> Number:
    """By the tangent of half the angle."""
    return _atan(x * _inverse(_root(-x * x + ONE) + ONE)) * fmpq(2)


def _acos(x: Number) -> Number:
    return ZERO if x == 1 else -_asin(x) + arb.pi() / 2


def _inverse(x: Number) -> Number:
    return series.power(x, -ONE)


def _root(x: Number) -> Number:
    return series.power(x, fmpq(1, 2))


def _falling(top: int, factors: int) -> fmpq:
    """The product of so many whole numbers, from `top` down."""
    if top < 0:
        raise UndefinedError
    if factors > MAX_FACTORS or top > series.MAX_EXPONENT:
        raise UnknownError
    result = ONE
    for step in range(factors):
        result *= top - step
    return result


def _binomial(total: Number, chosen: Number) -> Number:
    n, k = series.whole(total), series.whole(chosen)
    if n >= 0 and not 0 <= k <= n:
        return ZERO
    return _falling(n, k) / _falling(k, k)


SPECIAL: dict[str, Callable[..., Any]] = {
    "pi": lambda: 4 * _atan(ONE),
    "sin": _sin,
    "cos": _cos,
    "tan": lambda x: _sin(x) * _inverse(_cos(x)),
    "atan": _atan,
    "asin": _asin,
    "acos": _acos,
    "asinh": lambda x: series.log(x + _root(x * x + ONE)),
    "factorial": lambda n: _falling(series.whole(n), series.whole(n)),
    "binomial": _binomial,
}
