"""Rationals, Arb's balls and first-order series in them, which nest for higher derivatives."""

from dataclasses import dataclass
from typing import TypeAlias

from flint import arb, fmpq

MAX_BITS = 4000
"""A longer rational becomes a ball."""
MAX_EXPONENT = 2**64
ZERO, ONE = fmpq(0), fmpq(1)


class UnknownError(ArithmeticError):
    """The value cannot be told for certain."""


class UndefinedError(ArithmeticError):
    """An operation is certainly outside its domain."""


@dataclass(frozen=True)
class Series:
    """value + slope·h, for a quantity that is analytic in h near 0.

    Each derivative that is being taken has its own h. Inner ones have a higher `level`.
    """

    level: int
    value: "Number"
    slope: "Number"

    def __add__(self, other: "Number") -> "Number":
        level = max(self.level, level_of(other))
        (a, da), (b, db) = split(self, level), split(other, level)
        return Series(level, a + b, da + db)

    def __mul__(self, other: "Number") -> "Number":
        if isinstance(other, fmpq) and other == 0:
            return ZERO
        level = max(self.level, level_of(other))
        (a, da), (b, db) = split(self, level), split(other, level)
        return Series(level, a * b, a * db + da * b)

    def __neg__(self) -> "Number":
        return Series(self.level, -self.value, -self.slope)

    __radd__ = __add__
    __rmul__ = __mul__


Number: TypeAlias = fmpq | arb | Series


def level_of(x: Number) -> int:
    return x.level if isinstance(x, Series) else 0


def order(*numbers: Number) -> int:
    """In how many different h these are series."""
    levels, waiting = set(), list(numbers)
    while waiting:
        if isinstance(x := waiting.pop(), Series):
            levels.add(x.level)
            waiting += [x.value, x.slope]
    return len(levels)


def split(x: Number, level: int) -> tuple[Number, Number]:
    """The value and the slope in the h of `level`, above which `x` has none."""
    return (x.value, x.slope) if isinstance(x, Series) and x.level == level else (x, ZERO)


def centre(x: Number) -> fmpq | arb:
    return centre(x.value) if isinstance(x, Series) else x


def short(x: Number) -> Number:
    return arb(x) if isinstance(x, fmpq) and x.height_bits() > MAX_BITS else x


def sign(x: Number) -> int:
    """The sign, which for a series must be the same all around its centre."""
    middle = centre(x)
    if middle > 0:
        return 1
    if middle < 0:
        return -1
    if middle == 0 and not isinstance(x, Series):
        return 0
    raise UnknownError


def floor(x: Number) -> fmpq:
    middle = centre(x)
    if isinstance(middle, fmpq):
        below = middle.floor()
    elif not abs(middle) < MAX_EXPONENT or (below := middle.floor().unique_fmpz()) is None:
        raise UnknownError
    if isinstance(x, Series) and not middle > below:
        raise UnknownError
    return fmpq(below)


def whole(x: Number) -> int:
    if not isinstance(x, fmpq) or x.q != 1:
        raise UnknownError
    return int(x.p)


def exp(x: Number) -> Number:
    if isinstance(x, Series):
        value = exp(x.value)
        return Series(x.level, value, value * x.slope)
    return ONE if x == 0 else arb(x).exp()


def log(x: Number) -> Number:
    if sign(x) <= 0:
        raise UndefinedError
    if isinstance(x, Series):
        return Series(x.level, log(x.value), x.slope * power(x.value, -ONE))
    return ZERO if x == 1 else arb(x).log()


def power(base: Number, exponent: Number) -> Number:
    """0**0 is 1, and a negative base needs a whole exponent."""
    if isinstance(exponent, fmpq) and exponent.q == 1:
        return _whole_power(base, int(exponent.p))
    if sign(base) == 0:
        if sign(exponent) < 0:
            raise UndefinedError
        return ZERO if sign(exponent) else ONE
    if sign(base) < 0:
        if centre(exponent) > floor(exponent):
            raise UndefinedError
        raise UnknownError
    if isinstance(base, fmpq) and isinstance(exponent, fmpq) and exponent.q <= MAX_BITS:
        degree = int(exponent.q)
        root = fmpq(base.p.root(degree), base.q.root(degree))
        if _whole_power(root, degree) == base:
            return _whole_power(root, int(exponent.p))
    return exp(exponent * log(base))


def _whole_power(base: Number, n: int) -> Number:
    if n == 0:
        return ONE
    if abs(n) > MAX_EXPONENT:
        raise UnknownError
    if n < 0 and sign(base) == 0:
        raise UndefinedError
    if isinstance(base, Series):
        slope = _whole_power(base.value, n - 1) * base.slope * fmpq(n)
        return Series(base.level, _whole_power(base.value, n), slope)
    if isinstance(base, fmpq) and base.height_bits() * abs(n) <= MAX_BITS:
        return base**n
    return arb(base) ** n
