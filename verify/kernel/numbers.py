"""Arithmetic that is exact on rationals and rigorous, in Arb's balls, on everything else."""

import math
from fractions import Fraction
from functools import reduce
from operator import add
from typing import TypeAlias

from flint import arb, fmpq

Number: TypeAlias = fmpq | arb
"""An exact rational, or a ball that contains the true value."""

MAX_EXACT_BITS = 400_000
MAX_EXACT_FACTORS = 3_000


class UndefinedError(ArithmeticError):
    """An operation is certainly outside its domain."""


class UnknownError(ArithmeticError):
    """A ball is too wide to tell, or the work would be too long."""


def exact(value: Fraction | int) -> Number:
    return fmpq(*value.as_integer_ratio())


def fraction(value: fmpq) -> Fraction:
    return Fraction(int(value.p), int(value.q))


def is_exact(value: Number) -> bool:
    return isinstance(value, fmpq)


def whole(value: Number) -> int:
    """`value` as an integer, where that is certain."""
    if not is_exact(value) or value.q != 1:
        raise UnknownError("an index is not known exactly")
    return int(value.p)


def bounded(value: Number) -> Number:
    """A huge rational becomes a ball. A ball that is not finite says nothing."""
    if is_exact(value):
        return arb(value) if value.height_bits() > MAX_EXACT_BITS else value
    if not value.is_finite():
        raise UnknownError("a value is out of range")
    return value


def signs(value: Number) -> set[int]:
    """The signs that `value` may have. A comparison of balls is true only when it is certain."""
    excluded = {-1: value >= 0, 0: value < 0 or value > 0, 1: value <= 0}
    return {sign for sign, impossible in excluded.items() if not impossible}


def sign(value: Number) -> int:
    possible = signs(value)
    if len(possible) > 1:
        raise UnknownError("a sign is not certain")
    return possible.pop()


def total(*values: Number) -> Number:
    return reduce(add, values)


def product(*values: Number) -> Number:
    return reduce(lambda one, other: bounded(one * other), values)


def floor(value: Number) -> Number:
    if is_exact(value):
        return fmpq(value.floor())
    if abs(value) < arb(2) ** MAX_EXACT_BITS and (found := value.floor().unique_fmpz()) is not None:
        return fmpq(found)
    return value.floor()


def factorial(value: Number) -> Number:
    """0 for a negative number."""
    if (n := whole(value)) > MAX_EXACT_FACTORS:
        return arb(n + 1).gamma()
    return fmpq(math.factorial(n) if n >= 0 else 0)


def binomial(total: Number, chosen: Number) -> Number:
    n, k = whole(total), whole(chosen)
    if (factors := min(k, n - k)) > MAX_EXACT_FACTORS or factors * n.bit_length() > MAX_EXACT_BITS:
        return factorial(total) / (factorial(chosen) * factorial(total - chosen))
    return fmpq(math.comb(n, k) if factors >= 0 else 0)


def least(*values: Number) -> Number:
    return reduce(_lesser, values)


def greatest(*values: Number) -> Number:
    return -least(*(-value for value in values))


def _lesser(one: Number, other: Number) -> Number:
    possible = signs(one - other)
    if 1 in possible and -1 in possible:
        return arb(one).min(arb(other))
    return other if 1 in possible else one


def power(base: Number, exponent: Number) -> Number:
    """0**0 is 1, and a negative base needs a whole exponent."""
    if is_exact(exponent) and exponent.q == 1:
        return _whole_power(base, int(exponent.p))
    match sign(base):
        case 0 if sign(exponent) < 0:
            raise UndefinedError("a division by zero")
        case 0:
            return fmpq(1 - sign(exponent))
        case -1 if is_exact(exponent) or not exponent.contains_integer():
            raise UndefinedError("a fractional power of a negative number")
        case -1:
            raise UnknownError("an exponent may be a whole number")
    if is_exact(base) and base == 1:
        return base
    if is_exact(base) and is_exact(exponent) and exponent.q <= base.height_bits():
        degree = int(exponent.q)
        root = fmpq(base.p.root(degree), base.q.root(degree))
        if root**degree == base:
            return _whole_power(root, int(exponent.p))
    return (arb(base).log() * exponent).exp()


def _whole_power(base: Number, exponent: int) -> Number:
    if exponent == 0:
        return fmpq(1)
    if exponent < 0:
        if sign(base) == 0:
            raise UndefinedError("a division by zero")
        base, exponent = 1 / base, -exponent
    if is_exact(base) and base in (-1, 0, 1):
        return base if exponent % 2 else abs(base)
    if is_exact(base) and base.height_bits() * exponent <= MAX_EXACT_BITS:
        return base**exponent
    if exponent.bit_length() > 4096:
        raise UnknownError("an exponent is out of range")
    result, base = arb(1), arb(base)
    for digit in f"{exponent:b}":
        result = result * result * base if digit == "1" else result * result
    return result
