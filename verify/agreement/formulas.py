"""The theory's scalar formulas as NumPy functions.

A formula is evaluated in floats, with a running bound on the rounding error. The few points
where that bound is poor (cancellation, a jump, overflow) are redone in exact or ball arithmetic.
"""

from collections.abc import Callable, Mapping
from fractions import Fraction
from functools import partial
from importlib import import_module
from operator import itemgetter
from typing import NamedTuple

import numpy as np
import sympy
from flint import arb, ctx
from numpy.typing import ArrayLike, NDArray

from certiform.theory.notation import Expr
from certiform.verify.dynamics.run import Floats
from certiform.verify.kernel.building import ONE, ZERO, stated, variable
from certiform.verify.kernel.calculus import expand_derivative
from certiform.verify.kernel.evaluation import PRECISIONS, Evaluator
from certiform.verify.kernel.numbers import UndefinedError, UnknownError
from certiform.verify.kernel.operators import COUNTING, OPERATORS, SIGNS, SMOOTH
from certiform.verify.kernel.terms import Term
from certiform.verify.language.evaluating import Traversal
from certiform.verify.language.sympy.exact import from_sympy
from certiform.verify.numerals import read_float

ACCURACY = 1e-12
"""The relative error that a value may have."""
_ROUNDING = float(np.finfo(float).eps)
_ON_ARRAYS: dict[str, Callable[..., Floats]] = {
    op: getattr(np, each.numpy, None) or getattr(import_module("scipy.special"), each.numpy)
    for op, each in OPERATORS.items()
    if each.numpy
}


class _Bounded(NamedTuple):
    value: Floats
    error: Floats


def numeric(expression: Expr, *symbols: Expr) -> Callable[..., Floats]:
    """A function of `symbols` that broadcasts its arguments, accurate to `ACCURACY`.

    A symbol may be any part of the expression, such as p(m) or a whole Sum. An argument is read as
    it was typed, so 0.3/0.1 is 3 and (1/9)/(1/90) is 10. An undefined value is NaN; a relation
    gives 1 where it holds and 0 where it does not.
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

    compiled = _BOUNDED.compiled(term)

    def function(*arguments: ArrayLike) -> Floats:
        arrays = np.broadcast_arrays(0.0, *(np.asarray(each, float) for each in arguments))
        given = dict(zip(names, arrays[1:], strict=True))
        with np.errstate(all="ignore"):
            value, error = compiled({name: _rounded(array) for name, array in given.items()})
            result = np.array(np.broadcast_to(value, arrays[0].shape), float)
            doubtful = ~(np.isfinite(result) & (error <= ACCURACY * np.abs(result)))
        for place in map(tuple, np.argwhere(doubtful & np.isfinite(arrays).all(axis=0))):
            point = {name: read_float(float(array[place])) for name, array in given.items()}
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


def _rounded(number: Floats | Fraction) -> _Bounded:
    value = np.asarray(number, float)
    return _Bounded(value, np.where(_is_whole(value), 0, _ROUNDING * np.abs(value)))


def _applied(op: str, *parts: _Bounded) -> _Bounded:
    value = _ON_ARRAYS[op](*(part.value for part in parts))
    exact = (sum(part.error for part in parts) == 0) & _is_whole(value)
    if op in SMOOTH:
        exact = exact & np.isin(parts[0].value, list(OPERATORS[op].exact))
    exact = exact | (OPERATORS[op].gives == "integer")
    error = _propagated(op, value, *parts) + np.where(exact, 0, _ROUNDING * np.abs(value))
    return _Bounded(value, np.where(np.isfinite(value), error, np.inf))


def _propagated(op: str, value: Floats, x: _Bounded, y: _Bounded | None = None) -> Floats:
    """How far the arguments' errors move the value, to first order."""
    if op in SMOOTH:
        slope = _PLAIN.compiled(stated(OPERATORS[op].slope, Term(op, _ARGUMENT)))
        return np.abs(slope({_ARGUMENT: x.value})) * x.error
    if OPERATORS[op].gives == "integer":
        return _jump(x.value - (0 if op == "sign" else np.rint(x.value)), x.error)
    if y is None:
        return x.error
    if op == "mul":
        return np.abs(x.value) * y.error + np.abs(y.value) * x.error + x.error * y.error
    if op == "pow":
        size = np.abs(x.value)
        relative = np.abs(y.value) * x.error / size + np.abs(np.log(size)) * y.error
        return np.where((size == 0) & (x.error + y.error == 0), 0, np.abs(value) * relative)
    if op == "mod":
        turns = np.rint(x.value / y.value)
        spread = x.error + (np.abs(turns) + 1) * y.error
        return np.asarray(spread + _jump(x.value - turns * y.value, spread))
    return x.error + y.error


def _compared(op: str, x: _Bounded, y: _Bounded) -> _Bounded:
    gap = x.value - y.value
    holds = np.isin(np.sign(gap), list(SIGNS[op]))
    return _Bounded(np.where(holds, 1.0, 0.0), _jump(gap, x.error + y.error))


def _chosen(condition: _Bounded, then: _Bounded, otherwise: _Bounded) -> _Bounded:
    value, error = (np.where(condition.value, *pair) for pair in zip(then, otherwise, strict=True))
    return _Bounded(value, condition.error + error)


def _is_whole(value: Floats) -> NDArray[np.bool_]:
    return np.asarray((value == np.rint(value)) & (np.abs(value) < 2.0**53))


def _jump(distance: Floats, error: Floats) -> Floats:
    """No error where the argument is surely on one side of a jump, and no bound elsewhere."""
    return np.where((error == 0) | (np.abs(distance) > error), 0, np.inf)


_ARGUMENT, _TRUE, _FALSE = variable("x"), _rounded(Fraction(1)), _rounded(Fraction(0))
_UNBOUNDED = _Bounded(np.asarray(np.nan), np.asarray(np.inf))
"""For what is left to exact arithmetic."""
_PLAIN: Traversal[Mapping[Term, Floats], Floats] = Traversal(
    lambda number: _rounded(number).value, itemgetter, _ON_ARRAYS
)
_BOUNDED: Traversal[Mapping[str, _Bounded], _Bounded] = Traversal(
    _rounded,
    lambda name: itemgetter(name.value[0]),
    {
        **{op: partial(_applied, op) for op in _ON_ARRAYS},
        **{op: partial(_compared, op) for op in SIGNS},
        **dict.fromkeys(COUNTING, lambda *_: _UNBOUNDED),
        "pi": lambda: _rounded(np.asarray(np.pi)),
        "ite": _chosen,
        "and": partial(_applied, "min"),
        "or": partial(_applied, "max"),
        "not": lambda a: _chosen(a, _FALSE, _TRUE),
        "implies": lambda a, b: _chosen(a, b, _TRUE),
    },
)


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
