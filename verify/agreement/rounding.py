"""Arithmetic on arrays of floats, of any precision, with a running bound on the rounding error."""

from collections.abc import Callable, Mapping
from fractions import Fraction
from functools import partial
from importlib import import_module
from operator import itemgetter
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from certiform.verify.kernel.building import stated, variable
from certiform.verify.kernel.operators import COUNTING, OPERATORS, SIGNS, SMOOTH
from certiform.verify.kernel.terms import Term
from certiform.verify.language.evaluating import Traversal
from certiform.verify.numerals import SMALL_DENOMINATOR, TYPED_DIGITS, read_float

Floats: TypeAlias = NDArray[np.floating[Any]]
Mask: TypeAlias = NDArray[np.bool_]
_ON_ARRAYS: dict[str, Callable[..., Floats]] = {
    op: getattr(np, each.numpy, None) or getattr(import_module("scipy.special"), each.numpy)
    for op, each in OPERATORS.items()
    if each.numpy
}
_NOWHERE = np.asarray(False)
_CONVERGENTS_BELOW = 1_000
"""A small fraction that rounds to a smaller float than this is one of its convergents."""


class Bounded(NamedTuple):
    value: Floats
    error: Floats
    undefined: Mask = _NOWHERE
    """Where there is surely no value, so that no more precision is needed."""


def rounded(value: Floats) -> Bounded:
    """Numbers that are at most a rounding away from the ones meant."""
    return Bounded(value, np.where(_is_whole(value), 0, _rounding(value)))


def extended(number: Fraction) -> Floats:
    return np.asarray(np.longdouble(number.numerator) / np.longdouble(number.denominator))


def as_typed(values: Floats) -> Floats:
    """What `read_float` makes of each of these finite floats, in extended precision."""
    typed = values.astype(str).astype(np.longdouble)
    is_small = np.abs(values) < _CONVERGENTS_BELOW
    top, bottom = _last_convergents(np.where(is_small, values, 0))
    fitting = np.flatnonzero(is_small & (top / bottom == values))
    shortened = np.char.mod(f"%.{TYPED_DIGITS}g", values[fitting]).astype(float)
    fractions = fitting[shortened != values[fitting]]
    typed[fractions] = top[fractions].astype(np.longdouble) / bottom[fractions]
    for at in np.flatnonzero(~is_small & ~_is_whole(values)):
        typed[at] = extended(read_float(float(values[at])))
    return typed


def _last_convergents(values: Floats) -> tuple[Floats, Floats]:
    """Of each continued fraction, the last with a small denominator. `fmod` does not round."""
    dividend, divisor = np.abs(values), np.ones_like(values)
    last = np.stack([divisor, 0 * divisor])
    before, is_open = last[::-1], divisor > 0
    while is_open.any():
        remainder = np.fmod(dividend, divisor)
        following = np.rint((dividend - remainder) / divisor) * last + before
        is_open &= following[1] <= SMALL_DENOMINATOR
        before, last = last, np.where(is_open, following, last)
        dividend, divisor = divisor, remainder
    return np.copysign(last[0], values), last[1]


def _rounding(value: Floats) -> Floats:
    return np.asarray(np.finfo(value.dtype).eps * np.abs(value))


def _applied(op: str, *parts: Bounded) -> Bounded:
    value = _ON_ARRAYS[op](*(part.value for part in parts))
    exact = (sum(part.error for part in parts) == 0) & _is_whole(value)
    if op in SMOOTH:
        exact = exact & np.isin(parts[0].value, list(OPERATORS[op].exact))
    exact = exact | (OPERATORS[op].gives == "integer")
    error = _propagated(op, value, *parts) + np.where(exact, 0, _rounding(value))
    undefined = _is_outside(op, *parts) | parts[0].undefined | parts[-1].undefined
    return Bounded(value, np.where(np.isfinite(value), error, np.inf), undefined)


def _propagated(op: str, value: Floats, x: Bounded, y: Bounded | None = None) -> Floats:
    """How far the arguments' errors move the value, to first order."""
    if op in SMOOTH:
        slope = _PLAIN.compiled(stated(OPERATORS[op].slope, Term(op, _ARGUMENT)))
        return np.asarray(np.abs(slope({_ARGUMENT: x.value})) * x.error)
    if OPERATORS[op].gives == "integer":
        return _jump(x.value - (0 if op == "sign" else np.rint(x.value)), x.error)
    if y is None:
        return x.error
    if op == "mul":
        return np.asarray(np.abs(x.value) * y.error + np.abs(y.value) * x.error + x.error * y.error)
    if op == "pow":
        size = np.abs(x.value)
        relative = np.abs(y.value) * x.error / size + np.abs(np.log(size)) * y.error
        return np.where((size == 0) & (x.error + y.error == 0), 0, np.abs(value) * relative)
    if op == "mod":
        turns = np.rint(x.value / y.value)
        spread = x.error + (np.abs(turns) + 1) * y.error
        return np.asarray(spread + _jump(x.value - turns * y.value, spread))
    return x.error + y.error


def _is_outside(op: str, x: Bounded, y: Bounded | None = None) -> Mask:
    """Of the domain, by more than the errors. A zero may be an underflow, so it does not count."""
    is_negative = x.value + 2 * x.error < 0
    if op == "pow" and y:
        return np.asarray(is_negative & (np.abs(y.value - np.rint(y.value)) > 2 * y.error))
    return is_negative if op == "log" else _NOWHERE


def _compared(op: str, x: Bounded, y: Bounded) -> Bounded:
    gap = x.value - y.value
    holds = np.isin(np.sign(gap), list(SIGNS[op]))
    return Bounded(holds.astype(gap.dtype), _jump(gap, x.error + y.error))


def _chosen(condition: Bounded, then: Bounded, otherwise: Bounded) -> Bounded:
    pairs = zip(then, otherwise, strict=True)
    value, error, undefined = (np.where(condition.value, *pair) for pair in pairs)
    return Bounded(value, condition.error + error, undefined & (condition.error == 0))


def _is_whole(value: Floats) -> Mask:
    return np.asarray((value == np.rint(value)) & (np.abs(value) < 2.0**53))


def _jump(distance: Floats, error: Floats) -> Floats:
    """No error where the argument is surely on one side of a jump, and no bound elsewhere."""
    return np.where((error == 0) | (np.abs(distance) > error), 0, np.inf)


_ARGUMENT, _TRUE, _FALSE = variable("x"), rounded(np.asarray(1.0)), rounded(np.asarray(0.0))
_UNBOUNDED = Bounded(np.asarray(np.nan), np.asarray(np.inf))
"""For what is left to exact arithmetic."""
_PLAIN: Traversal[Mapping[Term, Floats], Floats] = Traversal(
    lambda number: np.asarray(number, float), itemgetter, _ON_ARRAYS
)
OPERATIONS: Mapping[str, Callable[..., Bounded]] = {
    **{op: partial(_applied, op) for op in _ON_ARRAYS},
    **{op: partial(_compared, op) for op in SIGNS},
    **dict.fromkeys(COUNTING, lambda *_: _UNBOUNDED),
    "pi": lambda: rounded(np.asarray(np.pi)),
    "ite": _chosen,
    "and": partial(_applied, "min"),
    "or": partial(_applied, "max"),
    "not": lambda a: _chosen(a, _FALSE, _TRUE),
    "implies": lambda a, b: _chosen(a, b, _TRUE),
}
