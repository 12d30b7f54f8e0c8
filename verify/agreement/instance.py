"""The value of a term at numbers that come from a simulation, with a bound on its error.

Every input carries its error and every operation passes it on, so no comparison needs a
tolerance of its own. Two sides that are within their errors of each other count as a tie.
"""

import math
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from functools import partial, reduce
from typing import Any, NamedTuple

import numpy as np
from flint import arb

from certiform.verify.dynamics.run import Floats
from certiform.verify.kernel import norms
from certiform.verify.kernel.building import stated, variable
from certiform.verify.kernel.calculus import expand_derivative
from certiform.verify.kernel.numbers import exact
from certiform.verify.kernel.operators import COMPARISONS, OPERATORS, SMOOTH
from certiform.verify.kernel.terms import Symbol, Term
from certiform.verify.language.evaluating import ON_BALLS, WithLogic
from certiform.verify.language.evaluating import Truth as Truth

ROUNDING = 1e-14
"""The relative error of a given number or matrix."""
MAX_RANGE = 10_000
OUTCOMES = "outcomes"
"""The name for how many there are. All are equally likely, and a random name lists its values."""

_Scope = tuple[tuple[Symbol | None, int], ...]


class Measured(NamedTuple):
    """A number, a list of numbers or a matrix. A matrix's error is in the Frobenius norm."""

    value: Any
    error: float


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
        self.known: dict[tuple[Term, _Scope], arb | Measured] = {}

    def truth(self, formula: Term, scope: _Scope = ()) -> Truth:
        return Truth(_Place(self, scope).value(formula))

    def value(self, term: Term, scope: _Scope = ()) -> arb:
        """An Arb ball or, for a matrix, a `Measured`."""
        return _Place(self, scope).value(term)


_NORMS: dict[Term, Callable[[Floats], np.floating]] = {
    norms.OPERATOR: lambda matrix: np.linalg.norm(matrix, 2),
    norms.NUCLEAR: lambda matrix: np.linalg.norm(matrix, "nuc"),
    norms.MAX: lambda matrix: np.abs(matrix).max(),
    norms.SUM: lambda matrix: np.abs(matrix).sum(),
}


class _Place(NamedTuple):
    """An instance, and the values of the bound indices."""

    instance: Instance
    scope: _Scope

    def value(self, term: Term) -> arb:
        return _MEASURED.compiled(term)(self)

    def whole(self, term: Term) -> int:
        return int(_floor(self.value(term)).unique_fmpz())

    def binding(self, index: Term, at: int) -> "_Place":
        return _Place(self.instance, (*self.scope, (index.symbol, at)))


class _Measuring(WithLogic[_Place]):
    def compile(self, term: Term) -> Callable[[_Place], arb]:
        function = super().compile(term)

        def truth(place: _Place) -> arb:
            try:
                return function(place)
            except UndefinedError:
                return Truth.UNDEFINED

        def remembered(place: _Place) -> arb:
            instance, scope = place
            scope = scope and tuple(entry for entry in scope if entry[0] in term.free)
            if (known := instance.known.get((term, scope))) is None:
                known = instance.known[term, scope] = function(_Place(instance, scope))
            return known

        return truth if term.sort == "boolean" else remembered

    def points(self, index: Term, first: Term, last: Term, point: _Place) -> Iterator[_Place]:
        low, high = int(-_floor(-point.value(first)).unique_fmpz()), point.whole(last)
        if high - low > MAX_RANGE:
            raise NoValueError("a range is too long")
        return (point.binding(index, at) for at in range(low, high + 1))

    def undefined(self) -> arb:
        raise UndefinedError("a condition is undefined")

    def other(self, term: Term) -> Callable[[_Place], arb]:
        match term.op, term.args:
            case "derivative", _:
                return self.compiled(expand_derivative(term))
            case "sum", (index, first, last, body):
                summand, points = self.compiled(body), partial(self.points, index, first, last)
                return lambda place: sum(map(summand, points(place)), arb(0))
            case "norm_in", (matrix, norm) if norm in _NORMS:
                return lambda place: _norm_in(place.value(matrix), norm)
            case "implies", (condition, consequence):
                return partial(_implied, condition, consequence)
            case "almost_surely", _:
                return lambda place: min(_at_each_outcome(term, place))
            case "mean", (source,):
                return lambda place: _average(_at_each_outcome(source, place))
            case "independent", sources:
                return lambda place: _independent(*(_at_each_outcome(x, place) for x in sources))
        return partial(_sparse, term)


def _at_each_outcome(binder: Term, place: _Place) -> list[Any]:
    (outcome, body), count = binder.args, place.instance.values[OUTCOMES]
    return [place.binding(outcome, at + 1).value(body) for at in range(count)]


def _average(values: list[Any]) -> arb | Measured:
    if isinstance(values[0], Measured):
        return _scale(1 / arb(len(values)), reduce(_OPERATIONS["matrix_add"], values))
    return sum(values) / len(values)


def _independent(*variables: list[Measured]) -> Truth:
    """Of two matrices: each pair of values has the product of their probabilities."""
    ones, others = ([each.value.tobytes() for each in values] for values in variables)
    pairs = Counter(zip(ones, others, strict=True))
    holds = all(
        pairs[one, other] * len(ones) == ones.count(one) * others.count(other)
        for one in set(ones)
        for other in set(others)
    )
    return Truth.TRUE if holds else Truth.FALSE


def _implied(condition: Term, consequence: Term, place: _Place) -> Truth:
    if (truth := Truth(place.value(condition))) is Truth.UNDEFINED:
        return truth
    return Truth(place.value(consequence)) if truth.holds else Truth.TRUE


def _given(term: Term, place: _Place) -> arb | Measured:
    if term.op == "variable" and place.scope:
        return arb(dict(place.scope)[term.symbol])
    name = term.value[0] if term.op == "variable" else term.value
    if name not in place.instance.values:
        raise NoValueError(f"{name} has no value")
    given, indices = place.instance.values[name], [place.whole(index) for index in term.indices]
    if indices and term.indices[0].sort == "outcome":
        given = given[indices.pop(0) - 1]
    if callable(given):
        given, indices = given(*indices), []
    value, error = given if isinstance(given, Measured) else (given, 0.0)
    for index in indices:
        if not 1 <= index <= len(value):
            raise NoValueError(f"{name} has no value at {index}")
        value = value[index - 1]
    if not term.shape:
        return arb(value) if type(value) in (int, arb) else _ball(float(value), error)
    if value.shape != tuple(map(place.whole, term.shape)):
        raise NoValueError(f"{name} has the wrong shape")
    return Measured(value, error + ROUNDING * _norm(value))


def _sparse(term: Term, place: _Place) -> Measured:
    if term.op not in ("zeros", "identity", "unit", "diag"):
        raise NoValueError("a range has no end" if term.op == "forall" else f"{term.op} is unknown")
    rows, columns = map(place.whole, term.shape)
    if min(rows, columns) < 1:
        raise NoValueError("a matrix is empty")
    matrix = np.eye(rows, columns) if term.op == "identity" else np.zeros((rows, columns))
    if term.op == "unit":
        if not 1 <= (row := place.whole(term.args[1])) <= rows:
            raise UndefinedError("a unit vector does not exist")
        matrix[row - 1] = 1
    if term.op != "diag":
        return Measured(matrix, 0.0)
    index, *_, entry = term.args
    entries = [place.binding(index, at + 1).value(entry) for at in range(min(rows, columns))]
    np.fill_diagonal(matrix, [float(each.mid()) for each in entries])
    return Measured(matrix, math.hypot(*(float(each.rad()) for each in entries)))


def _ball(value: float, error: float) -> arb:
    if not math.isfinite(value + error):
        raise NoValueError("a value overflowed")
    return arb(value, error + ROUNDING * abs(value))


def _norm(matrix: Floats) -> float:
    return math.sqrt(np.vdot(matrix, matrix))


def _norm_in(matrix: Measured, norm: Term) -> arb:
    """No norm here exceeds Frobenius's by more than the root of the number of entries."""
    if not np.isfinite(matrix.value).all():
        raise NoValueError("a value overflowed")
    return _ball(float(_NORMS[norm](matrix.value)), matrix.error * math.sqrt(matrix.value.size))


def _sign(x: arb) -> int:
    if not x.is_finite():
        raise NoValueError("a value overflowed")
    return 1 if x > 0 else -1 if x < 0 else 0


def _compare(op: str, left: arb, right: arb) -> Truth:
    sign = _sign(left - right)
    return Truth.of(op, sign, is_tie=sign == 0)


def _equal(left: Measured, right: Measured) -> Truth:
    return _compare("eq", _ball(_norm(left.value - right.value), left.error + right.error), arb(0))


def _floor(x: arb) -> arb:
    if not x.rad() < 0.01:
        raise NoValueError("a whole number is not known")
    nearest = (x + 0.5).mid().floor()
    return nearest if x.contains(nearest) else x.mid().floor()


def _power(base: arb, exponent: arb) -> arb:
    sign, whole = _sign(base), exponent.is_exact() and exponent.is_integer()
    if (sign == 0 and exponent < 0) or (sign < 0 and not whole):
        raise UndefinedError("a power is undefined")
    if sign or _sign(exponent) == 0:
        return base**exponent if sign else arb(1)
    return arb(0, (abs(base).upper() ** exponent).upper()) if base.rad() else arb(0)


def _smooth(op: str, x: arb) -> arb:
    if (domain := OPERATORS[op].domain) is not None:
        inside = stated(domain, Term(op, _ARGUMENT))
        if not Instance({"x": x}).truth(inside).holds:
            raise UndefinedError(OPERATORS[op].outside)
    return ON_BALLS[op](x)


def _product(left: Measured, right: Measured) -> Measured:
    size = _norm(left.value), _norm(right.value)
    error = left.error * size[1] + right.error * size[0] + left.error * right.error
    return Measured(left.value @ right.value, error)


def _scale(factor: arb, matrix: Measured) -> Measured:
    middle, radius = float(factor.mid()), float(factor.rad())
    error = (abs(middle) + radius) * matrix.error + radius * _norm(matrix.value)
    return Measured(middle * matrix.value, error)


def _transpose(matrix: Measured) -> Measured:
    return Measured(matrix.value.T, matrix.error)


def _svd_power(matrix: Measured, exponent: arb) -> Measured:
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


def _completion(matrix: Measured) -> Measured:
    """A vector within the error of the span of those before it is dependent."""
    size = len(matrix.value)
    basis, error = np.zeros((size, 0)), matrix.error + ROUNDING
    for vector in (*matrix.value.T, *np.eye(size)):
        rest = vector - basis @ (basis.T @ vector)
        rest -= basis @ (basis.T @ rest)
        if basis.shape[1] < size and (length := _norm(rest)) > error:
            basis = np.column_stack([basis, rest / length])
            error += (matrix.error + ROUNDING) / length
    return Measured(basis, error)


def _sorting(matrix: Measured) -> Measured:
    order = np.argsort(-matrix.value.diagonal(), kind="stable")
    return Measured(np.eye(len(order))[:, order], 0.0)


_ARGUMENT = variable("x")
_OPERATIONS: dict[str, Callable[..., arb | Measured]] = {
    **ON_BALLS,
    **{op: partial(_smooth, op) for op in SMOOTH},
    **{op: partial(_compare, op) for op in COMPARISONS},
    "pow": _power,
    "sign": lambda x: arb(_sign(x)),
    "floor": _floor,
    "ceil": lambda x: -_floor(-x),
    "mod": lambda a, b: a - b * _floor(a * _power(b, arb(-1))),
    "matrix_eq": _equal,
    "matrix_add": lambda a, b: Measured(a.value + b.value, a.error + b.error),
    "matrix_mul": _product,
    "scale": _scale,
    "transpose": _transpose,
    "moment": lambda a, b: _product(a, _transpose(b)),
    "trace": lambda m: _ball(float(np.trace(m.value)), m.error * math.sqrt(len(m.value))),
    "norm2": lambda m: _ball(_norm(m.value) ** 2, (2 * _norm(m.value) + m.error) * m.error),
    "svd_power": _svd_power,
    "entry_sign": _entry_sign,
    "completion": _completion,
    "sorting": _sorting,
}
_MEASURED = _Measuring(lambda x: arb(exact(x)), lambda term: partial(_given, term), _OPERATIONS)
