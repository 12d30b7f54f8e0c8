"""The value of a term at numbers that come from a simulation, with a bound on its error.

Every input carries its error and every operation passes it on, so no comparison needs a
tolerance of its own. Two sides that are within their errors of each other count as a tie.
"""

import math
from collections.abc import Callable, Iterator, Mapping
from enum import IntEnum
from functools import lru_cache, reduce
from typing import Any, NamedTuple

import numpy as np
from flint import arb, fmpq

from certiform.verify.kernel.building import range_of
from certiform.verify.kernel.calculus import expand_derivative
from certiform.verify.kernel.terms import Symbol, Term

ROUNDING = 1e-14
"""The relative error of a given number or matrix."""
MAX_RANGE = 10_000

_Scope = tuple[tuple[Symbol | None, int], ...]
_expanded = lru_cache(maxsize=1000)(expand_derivative)


class Measured(NamedTuple):
    """A number, a list of numbers or a matrix. A matrix's error is in the Frobenius norm."""

    value: Any
    error: float


class Truth(IntEnum):
    """Ordered so that "and" is the least, "or" the greatest, and "not" the negative."""

    FALSE = -2
    FALSE_AT_A_TIE = -1
    UNDEFINED = 0
    TRUE_AT_A_TIE = 1
    TRUE = 2

    @property
    def holds(self) -> bool:
        return self > 0

    @property
    def fails(self) -> bool:
        """Whether rounding cannot be the reason that it does not hold."""
        return self in (Truth.FALSE, Truth.UNDEFINED)


class UndefinedError(ArithmeticError):
    """An operation is outside its domain."""


class NoValueError(LookupError):
    """The instance does not say what a term's value is."""


class Instance:
    """Values by name: numbers, matrices, a function's values at 1, 2, ..., or callables of indices.

    Any of them may be `Measured`. Nothing here unfolds a recurrence: a sequence is given too.
    """

    def __init__(self, values: Mapping[str, Any]) -> None:
        self.values = values
        self._known: dict[tuple[Term, _Scope], Any] = {}

    def truth(self, formula: Term, scope: _Scope = ()) -> Truth:
        args = formula.args
        try:
            match formula.op:
                case "and":
                    return min((self.truth(arg, scope) for arg in args), default=Truth.TRUE)
                case "or":
                    return max((self.truth(arg, scope) for arg in args), default=Truth.FALSE)
                case "not":
                    return Truth(-self.truth(args[0], scope))
                case "implies":
                    return self.truth(args[1], scope) if self._is(args[0], scope) else Truth.TRUE
                case "forall":
                    if (found := range_of(formula)) is None:
                        raise NoValueError("a range has no end")
                    scopes = self._scopes(args[0], found[0], found[1], scope)
                    return min((self.truth(found[2], each) for each in scopes), default=Truth.TRUE)
            return _compare(formula.op, *(self.value(arg, scope) for arg in args))
        except UndefinedError:
            return Truth.UNDEFINED

    def value(self, term: Term, scope: _Scope = ()) -> Any:
        """An Arb ball, or a `Measured` matrix."""
        scope = scope and tuple(entry for entry in scope if entry[0] in term.free)
        if (known := self._known.get((term, scope))) is None:
            known = self._known[term, scope] = self._value(term, scope)
        return known

    def _value(self, term: Term, scope: _Scope) -> Any:
        args = term.args
        match term.op:
            case "number":
                return arb(fmpq(*term.value.as_integer_ratio()))
            case "variable" if scope:
                return arb(scope[-1][1])
            case "variable" | "function" | "matrix":
                return self._given(term, scope)
            case "ite":
                return self.value(args[1] if self._is(args[0], scope) else args[2], scope)
            case "sum":
                scopes = self._scopes(args[0], args[1], args[2], scope)
                return sum((self.value(args[3], each) for each in scopes), arb(0))
            case "derivative":
                return self.value(_expanded(term), scope)
            case "zeros" | "identity" | "unit" | "diag":
                return self._sparse(term, scope)
        return _OPERATIONS[term.op](*[self.value(arg, scope) for arg in args])

    def _is(self, condition: Term, scope: _Scope) -> bool:
        if (truth := self.truth(condition, scope)) is Truth.UNDEFINED:
            raise UndefinedError("a condition is undefined")
        return truth.holds

    def _whole(self, term: Term, scope: _Scope) -> int:
        return int(_floor(self.value(term, scope)).unique_fmpz())

    def _scopes(self, index: Term, first: Term, last: Term, scope: _Scope) -> Iterator[_Scope]:
        low, high = int(-_floor(-self.value(first, scope)).unique_fmpz()), self._whole(last, scope)
        if high - low > MAX_RANGE:
            raise NoValueError("a range is too long")
        return ((*scope, (index.symbol, at)) for at in range(low, high + 1))

    def _given(self, term: Term, scope: _Scope) -> Any:
        name = term.value[0] if term.op == "variable" else term.value
        if name not in self.values:
            raise NoValueError(f"{name} has no value")
        given, indices = self.values[name], [self._whole(index, scope) for index in term.indices]
        if callable(given):
            given, indices = given(*indices), []
        value, error = given if isinstance(given, Measured) else (given, 0.0)
        for index in indices:
            if not 1 <= index <= len(value):
                raise NoValueError(f"{name} has no value at {index}")
            value = value[index - 1]
        if not term.shape:
            return arb(value) if type(value) is int else _ball(float(value), error)
        if value.shape != tuple(self._whole(size, scope) for size in term.shape):
            raise NoValueError(f"{name} has the wrong shape")
        return Measured(value, error + ROUNDING * _norm(value))

    def _sparse(self, term: Term, scope: _Scope) -> Measured:
        rows, columns = (self._whole(size, scope) for size in term.shape)
        if min(rows, columns) < 1:
            raise NoValueError("a matrix is empty")
        matrix = np.eye(rows, columns) if term.op == "identity" else np.zeros((rows, columns))
        if term.op == "unit":
            if not 1 <= (row := self._whole(term.args[1], scope)) <= rows:
                raise UndefinedError("a unit vector does not exist")
            matrix[row - 1] = 1
        if term.op != "diag":
            return Measured(matrix, 0.0)
        places = range(1, min(rows, columns) + 1)
        entries = [self.value(term.args[3], (*scope, (term.args[0].symbol, at))) for at in places]
        np.fill_diagonal(matrix, [float(entry.mid()) for entry in entries])
        return Measured(matrix, math.hypot(*(float(entry.rad()) for entry in entries)))


def _ball(value: float, error: float) -> Any:
    if not math.isfinite(value + error):
        raise NoValueError("a value overflowed")
    return arb(value, error + ROUNDING * abs(value))


def _norm(matrix: Any) -> float:
    return math.sqrt(np.vdot(matrix, matrix))


def _sign(x: Any) -> int:
    if not x.is_finite():
        raise NoValueError("a value overflowed")
    return int(x > 0) - int(x < 0)


def _compare(op: str, left: Any, right: Any) -> Truth:
    if op == "matrix_eq":
        distance = _ball(_norm(left.value - right.value), left.error + right.error)
        op, sign = "eq", _sign(distance)
    else:
        sign = _sign(left - right)
    holds = sign in _SIGNS[op]
    return Truth((1 if holds else -1) * (2 if sign else 1))


def _floor(x: Any) -> Any:
    if not x.rad() < 0.01:
        raise NoValueError("a whole number is not known")
    nearest = (x + 0.5).mid().floor()
    return nearest if x.contains(nearest) else x.mid().floor()


def _power(base: Any, exponent: Any) -> Any:
    sign, whole = _sign(base), exponent.is_exact() and exponent.is_integer()
    if (sign == 0 and exponent < 0) or (sign < 0 and not whole):
        raise UndefinedError("a power is undefined")
    if sign or _sign(exponent) == 0:
        return base**exponent if sign else arb(1)
    return arb(0, (abs(base).upper() ** exponent).upper()) if base.rad() else arb(0)


def _log(x: Any) -> Any:
    if _sign(x) <= 0:
        raise UndefinedError("the logarithm of a number that is not positive")
    return x.log()


def _sum(*matrices: Measured) -> Measured:
    return Measured(sum(each.value for each in matrices), sum(each.error for each in matrices))


def _product(left: Measured, right: Measured) -> Measured:
    size = _norm(left.value), _norm(right.value)
    error = left.error * size[1] + right.error * size[0] + left.error * right.error
    return Measured(left.value @ right.value, error)


def _scale(factor: Any, matrix: Measured) -> Measured:
    middle, radius = float(factor.mid()), float(factor.rad())
    error = (abs(middle) + radius) * matrix.error + radius * _norm(matrix.value)
    return Measured(middle * matrix.value, error)


def _transpose(matrix: Measured) -> Measured:
    return Measured(matrix.value.T, matrix.error)


def _svd_power(matrix: Measured, exponent: Any) -> Measured:
    """A singular value within the error of zero is zero."""
    if not np.isfinite(matrix.value).all():
        raise NoValueError("a value overflowed")
    left, values, right = np.linalg.svd(matrix.value, full_matrices=False)
    kept = values > matrix.error
    result = (left[:, kept] * values[kept] ** float(exponent.mid())) @ right[kept]
    return Measured(result, 2 * matrix.error / values[kept].min(initial=np.inf) * _norm(result))


def _entry_sign(matrix: Measured) -> Measured:
    """An entry within the error of zero, but not zero, may have either sign."""
    doubtful = (np.abs(matrix.value) <= matrix.error) & (matrix.value != 0)
    return Measured(np.sign(matrix.value), 2 * math.sqrt(doubtful.sum()))


def _folded(operation: Callable[[Any, Any], Any]) -> Callable[..., Any]:
    def fold(*values: Any) -> Any:
        return reduce(operation, values)

    return fold


_SIGNS = {"lt": (-1,), "le": (-1, 0), "eq": (0,), "ne": (-1, 1), "ge": (0, 1), "gt": (1,)}
_OPERATIONS: dict[str, Callable[..., Any]] = {
    "add": _folded(lambda a, b: a + b),
    "mul": _folded(lambda a, b: a * b),
    "min": _folded(lambda a, b: a.min(b)),
    "max": _folded(lambda a, b: a.max(b)),
    "pow": _power,
    "exp": lambda x: x.exp(),
    "log": _log,
    "abs": abs,
    "sign": lambda x: arb(_sign(x)),
    "floor": _floor,
    "ceil": lambda x: -_floor(-x),
    "mod": lambda a, b: a - b * _floor(a * _power(b, arb(-1))),
    "matrix_add": _sum,
    "matrix_mul": _folded(_product),
    "scale": _scale,
    "transpose": _transpose,
    "moment": lambda a, b: _product(a, _transpose(b)),
    "trace": lambda m: _ball(float(np.trace(m.value)), m.error * math.sqrt(len(m.value))),
    "norm2": lambda m: _ball(_norm(m.value) ** 2, (2 * _norm(m.value) + m.error) * m.error),
    "svd_power": _svd_power,
    "entry_sign": _entry_sign,
}
