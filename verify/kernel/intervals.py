"""Intervals whose ends may be infinite. Arb rounds each end outwards.

A result holds all the values that an operation takes where it is defined, so 1/[0, 1] is [1, ∞).
"""

from collections.abc import Callable, Mapping
from functools import partial, reduce
from typing import NamedTuple

from flint import arb

from certiform.verify.kernel.numbers import exact
from certiform.verify.kernel.terms import Term

_ZERO, _ONE, _INFINITY = arb(0), arb(1), arb.pos_inf()


class Interval(NamedTuple):
    low: arb
    high: arb

    @property
    def ball(self) -> arb:
        """Not finite if the interval is not."""
        return self.low.union(self.high)

    @property
    def signs(self) -> set[int]:
        possible = {-1: self.low < 0, 0: self.low <= 0 <= self.high, 1: self.high > 0}
        return {sign for sign, is_possible in possible.items() if is_possible}

    def meet(self, other: "Interval") -> "Interval":
        return Interval(max(self.low, other.low), min(self.high, other.high))


LINE = Interval(-_INFINITY, _INFINITY)
_HALF_LINE, _UNIT = Interval(_ZERO, _INFINITY), Interval(-_ONE, _ONE)


def spanning(low: arb, high: arb) -> Interval:
    """From the bottom of one ball to the top of another. One that is not finite is no bound."""
    return Interval(
        low.lower() if low.is_finite() else LINE.low,
        high.upper() if high.is_finite() else LINE.high,
    )


def applied(term: Term, parts: list[Interval]) -> Interval:
    """The values of a term, from those of its arguments."""
    if term.op == "number":
        return spanning(*[arb(exact(term.value))] * 2)
    if term.op == "pow":
        base, exponent = parts
        return _power(base, exponent, term.args[1])
    if term.op in _FOLDS:
        return reduce(_FOLDS[term.op], parts)
    return _FUNCTIONS[term.op](*parts) if term.op in _FUNCTIONS else LINE


def _opposite(x: Interval) -> Interval:
    return spanning(-x.high, -x.low)


def _absolute(x: Interval) -> Interval:
    mirrored = _opposite(x)
    return Interval(max(x.low, mirrored.low, _ZERO), max(x.high, mirrored.high))


def _product(x: Interval, y: Interval) -> Interval:
    corners = [_corner(a, b) for a in x for b in y]
    return Interval(min(map(arb.lower, corners)), max(map(arb.upper, corners)))


def _corner(a: arb, b: arb) -> arb:
    if a.is_finite() and b.is_finite():
        return a * b
    if a.is_zero() or b.is_zero():
        return _ZERO
    return LINE.high if (a > 0) == (b > 0) else LINE.low


def _rising(function: Callable[[arb], arb], x: Interval) -> Interval:
    return spanning(*(function(end) if end.is_finite() else end for end in x))


def _inverse(x: Interval) -> Interval:
    if x.low >= 0:
        return spanning(1 / x.high, 1 / x.low).meet(_HALF_LINE)
    return _opposite(_inverse(_opposite(x))) if x.high <= 0 else LINE


def _power(base: Interval, exponent: Interval, written: Term) -> Interval:
    if written.op == "number" and written.sort == "integer":
        count = abs(int(written.value))
        if count % 2:
            result = _rising(lambda end: end**count, base)
        else:
            result = _rising(lambda end: end**count, _absolute(base)).meet(_HALF_LINE)
        return _inverse(result) if written.value < 0 else result
    if written.op != "number" and base.low < 0:
        return LINE
    return _exp(_product(exponent, _rising(arb.log, base)))


def _exp(x: Interval) -> Interval:
    return _rising(arb.exp, x).meet(_HALF_LINE)


def _wave(function: Callable[[arb], arb], slope: Callable[[arb], arb], x: Interval) -> Interval:
    """sin or cos, given the other, which is its slope but for the sign."""
    if abs(slope(x.ball)) > 0:
        ends = [function(end) for end in x]
        return Interval(min(map(arb.lower, ends)), max(map(arb.upper, ends))).meet(_UNIT)
    return spanning(*[function(x.ball)] * 2).meet(_UNIT)


def _acos(x: Interval) -> Interval:
    low, high = x.meet(_UNIT)
    return spanning(high.acos(), low.acos())


_FOLDS: Mapping[str, Callable[[Interval, Interval], Interval]] = {
    "add": lambda x, y: spanning(x.low + y.low, x.high + y.high),
    "mul": _product,
    "min": lambda x, y: Interval(*map(min, x, y)),
    "max": lambda x, y: Interval(*map(max, x, y)),
}
_FUNCTIONS: Mapping[str, Callable[..., Interval]] = {
    "pi": lambda: spanning(arb.pi(), arb.pi()),
    "abs": _absolute,
    "exp": _exp,
    "log": partial(_rising, arb.log),
    "sin": partial(_wave, arb.sin, arb.cos),
    "cos": partial(_wave, arb.cos, arb.sin),
    "tan": lambda x: _rising(arb.tan, x) if abs(x.ball.cos()) > 0 else LINE,
    "asin": lambda x: _rising(arb.asin, x.meet(_UNIT)),
    "acos": _acos,
    "atan": lambda x: _rising(arb.atan, x).meet(spanning(-arb.pi() / 2, arb.pi() / 2)),
    "asinh": partial(_rising, arb.asinh),
}
ENCLOSED = frozenset(["pow", *_FOLDS, *_FUNCTIONS])
"""The operators that are looked into. Each is defined only where all its arguments are."""
