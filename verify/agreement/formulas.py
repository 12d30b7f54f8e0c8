"""The theory's scalar formulas as NumPy functions.

A formula is evaluated in floats, with a running bound on the rounding error. The few points
where that bound is poor (cancellation, a jump, overflow) are redone in exact or ball arithmetic.
"""

from collections.abc import Callable, Mapping
from fractions import Fraction
from functools import reduce
from typing import Any

import numpy as np
import sympy
from flint import arb, ctx
from numpy.typing import ArrayLike

from certiform.theory.notation import Expr
from certiform.verify.dynamics.run import Floats
from certiform.verify.kernel.building import ONE, ZERO, variable
from certiform.verify.kernel.calculus import expand_derivative
from certiform.verify.kernel.evaluation import PRECISIONS, Evaluator
from certiform.verify.kernel.numbers import UndefinedError, UnknownError
from certiform.verify.kernel.operators import COMPARISONS
from certiform.verify.kernel.terms import Term
from certiform.verify.language.encoding import from_sympy

ACCURACY = 1e-12
"""The relative error that a value may have."""
_ROUNDING = float(np.finfo(float).eps)
_Bounded = tuple[Any, Any]
"""Values, and bounds on their errors."""

_COMPARE: dict[str, Callable[..., Any]] = dict(
    zip(
        COMPARISONS,
        (np.less, np.less_equal, np.equal, np.not_equal, np.greater_equal, np.greater),
        strict=True,
    )
)
_ON_ARRAYS: dict[str, Callable[..., Any]] = {
    "add": lambda *xs: reduce(np.add, xs),
    "mul": lambda *xs: reduce(np.multiply, xs),
    "min": lambda *xs: reduce(np.minimum, xs),
    "max": lambda *xs: reduce(np.maximum, xs),
    "pow": np.float_power,
    "exp": np.exp,
    "log": np.log,
    "abs": np.abs,
    "sign": np.sign,
    "floor": np.floor,
    "ceil": np.ceil,
    "mod": np.mod,
}
_LOGIC: dict[str, Callable[..., Any]] = {
    "and": _ON_ARRAYS["min"],
    "or": _ON_ARRAYS["max"],
    "not": lambda x: 1 - x,
    "implies": lambda a, b: np.maximum(1 - a, b),
}


def numeric(expression: Expr, *symbols: Expr) -> Callable[..., Floats]:
    """A function of `symbols` that broadcasts its arguments, accurate to `ACCURACY`.

    A symbol may be any part of the expression, such as p(m) or a whole Sum. An argument is read as
    the decimal that it prints as, so 0.3/0.1 is 3. An undefined value is NaN; a relation gives 1
    where it holds and 0 where it does not.
    """
    names = [f"argument {place}" for place in range(len(symbols))]
    stand_ins = {
        from_sympy(symbol): variable(name, from_sympy(symbol).sort)
        for symbol, name in zip(symbols, names, strict=True)
    }
    term = _replaced(from_sympy(sympy.sympify(expression, strict=True)), stand_ins)
    if missing := sorted({name for name, _ in term.free} - set(names)):
        raise ValueError(f"The formula also depends on {', '.join(missing)}.")
    if term.sort == "boolean":
        term = Term("ite", term, ONE, ZERO)

    def function(*arguments: ArrayLike) -> Floats:
        arrays = np.broadcast_arrays(0.0, *(np.asarray(each, float) for each in arguments))
        given = dict(zip(names, arrays[1:], strict=True))
        with np.errstate(all="ignore"):
            value, error = _bounded(term, given)
            result = np.array(np.broadcast_to(value, arrays[0].shape), float)
            doubtful = ~(np.isfinite(result) & (error <= ACCURACY * np.abs(result)))
        for place in map(tuple, np.argwhere(doubtful & np.isfinite(arrays).all(axis=0))):
            point = {name: Fraction(repr(float(array[place]))) for name, array in given.items()}
            result[place] = _rigorous(term, point, result[place])
        return result

    return function


def _replaced(term: Term, stand_ins: Mapping[Term, Term]) -> Term:
    if term.op == "derivative":
        term = expand_derivative(term)
    if term in stand_ins:
        return stand_ins[term]
    if term.op == "sum" or term.shape:
        raise ValueError("Only scalar formulas can be evaluated. Pass a whole Sum as a symbol.")
    return term.with_args(*(_replaced(arg, stand_ins) for arg in term.args))


def _bounded(term: Term, given: Mapping[str, Floats]) -> _Bounded:
    if term.op in ("number", "variable"):
        value = np.float64(term.value) if term.op == "number" else given[term.value[0]]
        return value, np.where(_is_whole(value), 0, _ROUNDING * np.abs(value))
    parts = [_bounded(arg, given) for arg in term.args]
    values, errors = [value for value, _ in parts], [error for _, error in parts]
    if term.op == "ite":
        return np.where(*values), errors[0] + np.where(values[0], *errors[1:])
    if term.op in _LOGIC:
        return _LOGIC[term.op](*values) if values else float(term.op == "and"), sum(errors)
    if term.op in _COMPARE:
        value = _COMPARE[term.op](*values).astype(float)
        return value, _jump(values[0] - values[1], sum(errors))
    value = _ON_ARRAYS[term.op](*values)
    error = _propagated(term.op, value, values, errors)
    exact = (sum(errors) == 0) & _is_whole(value) & (term.op not in ("exp", "pow") or value != 0)
    if term.op in ("floor", "ceil", "sign"):
        exact = True
    rounding = np.where(exact, 0, _ROUNDING * np.abs(value))
    return value, np.where(np.isfinite(value), error + rounding, np.inf)


def _propagated(op: str, value: Any, values: list[Any], errors: list[Any]) -> Any:
    """How far the arguments' errors move the value, to first order."""
    if op == "mul":
        sizes = [np.abs(each) for each in values]
        spread = sum(
            _ON_ARRAYS["mul"](*sizes[:at], error, *sizes[at + 1 :])
            for at, error in enumerate(errors)
        )
        return spread + np.where(value == 0, _ON_ARRAYS["mul"](*errors), 0)
    if op == "pow":
        (base, exponent), size = values, np.abs(values[0])
        relative = np.abs(exponent) * errors[0] / size + np.abs(np.log(size)) * errors[1]
        return np.where((base == 0) & (sum(errors) == 0), 0, np.abs(value) * relative)
    if op in ("exp", "log"):
        return errors[0] * (value if op == "exp" else 1 / np.abs(values[0]))
    if op in ("floor", "ceil", "sign"):
        return _jump(values[0] - (0 if op == "sign" else np.rint(values[0])), errors[0])
    if op == "mod":
        turns = np.rint(values[0] / values[1])
        spread = errors[0] + (np.abs(turns) + 1) * errors[1]
        return spread + _jump(values[0] - turns * values[1], spread)
    return sum(errors)


def _is_whole(value: Any) -> Any:
    return (value == np.rint(value)) & (np.abs(value) < 2.0**53)


def _jump(distance: Any, error: Any) -> Any:
    """No error where the argument is surely on one side of a jump, and no bound elsewhere."""
    return np.where((error == 0) | (np.abs(distance) > error), 0, np.inf)


def _rigorous(term: Term, point: Mapping[str, Fraction], estimate: float) -> float:
    for precision in PRECISIONS:
        with ctx.workprec(precision):
            try:
                ball = arb(Evaluator(point).value(term))
            except UndefinedError:
                return np.nan
            except UnknownError:
                continue
            estimate = float(ball.mid())
            if float(ball.rad()) <= _ROUNDING * abs(estimate):
                break
    return estimate
