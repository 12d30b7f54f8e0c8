"""The theory's scalar formulas as NumPy functions.

A formula is evaluated in floats, with a running bound on the rounding error. The points where that
bound is poor (cancellation, a jump, overflow) are redone in extended precision, where a part that
many of them share is computed exactly, once. Any that remain are redone one by one, in exact or
ball arithmetic.
"""

import math
from collections.abc import Callable, Mapping
from operator import itemgetter
from typing import Any

import numpy as np
import sympy
from flint import arb, ctx
from numpy.typing import ArrayLike, NDArray

from certiform.theory.notation import Expr
from certiform.verify.agreement.rounding import (
    OPERATIONS,
    Bounded,
    Mask,
    as_typed,
    extended,
    rounded,
)
from certiform.verify.dynamics.run import Floats
from certiform.verify.kernel.building import ONE, ZERO, variable
from certiform.verify.kernel.calculus import expand_derivative
from certiform.verify.kernel.evaluation import PRECISIONS, Evaluator
from certiform.verify.kernel.numbers import UndefinedError, UnknownError
from certiform.verify.kernel.terms import Term
from certiform.verify.language.evaluating import Traversal
from certiform.verify.language.sympy.exact import from_sympy
from certiform.verify.numerals import read_float

ACCURACY = 1e-12
"""The relative error that a value may have."""
_ROUNDING = float(np.finfo(float).eps)
_SHARED_ACCURACY = 1e-14
"""A part that is less accurate than this is computed exactly, if that is cheap."""
_MIN_SHARING = 10
"""It is cheap if each of its values serves this many points."""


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
        zeros, *arrays = np.broadcast_arrays(0.0, *(np.asarray(each, float) for each in arguments))
        given = {name: array.ravel() for name, array in zip(names, arrays, strict=True)}
        result = np.zeros(zeros.size)
        with np.errstate(all="ignore"):
            found = compiled({name: rounded(array) for name, array in given.items()})
            doubtful = _accept(found, result, np.arange(zeros.size))
            doubtful = doubtful[np.isfinite([zeros, *arrays]).all(axis=0).ravel()[doubtful]]
            if given and doubtful.size >= _MIN_SHARING:
                points = _Points({name: array[doubtful] for name, array in given.items()})
                doubtful = _accept(_EXTENDED.compiled(term)(points), result, doubtful)
        for at in doubtful:
            if rigorous := _rigorous(term, {name: array[at] for name, array in given.items()}):
                result[at] = rigorous[0]
        return result.reshape(zeros.shape)

    return function


def _replaced(term: Term, stand_ins: Mapping[Term, Term]) -> Term:
    if term.op == "derivative":
        term = expand_derivative(term)
    if term in stand_ins:
        return stand_ins[term]
    if term.op == "sum" or term.shape:
        raise ValueError("Only scalar formulas can be evaluated. Pass a whole Sum as a symbol.")
    return term.with_args(*(_replaced(arg, stand_ins) for arg in term.args))


def _accept(found: Bounded, result: Floats, places: NDArray[np.intp]) -> NDArray[np.intp]:
    """Put the values at their `places` in the result, and return those that are in doubt."""
    result[places] = np.where(found.undefined, np.nan, found.value)
    return places[np.broadcast_to(_is_poor(found, ACCURACY), places.shape)]


def _is_poor(found: Bounded, accuracy: float) -> Mask:
    is_good = np.isfinite(found.value) & (found.error <= accuracy * np.abs(found.value))
    return np.asarray(~(is_good | found.undefined))


class _Points:
    """The arguments at the points in doubt."""

    def __init__(self, floats: Mapping[str, Floats]) -> None:
        self._floats = floats
        self._distinct = {name: np.unique(x, return_inverse=True) for name, x in floats.items()}
        self._count = len(next(iter(floats.values())))
        self.typed: dict[str, Bounded] = {}
        for name, (values, ranks) in self._distinct.items():
            typed = as_typed(values)
            self.typed[name] = rounded(typed[ranks] if len(typed) > 1 else typed)

    def refined(self, term: Term, found: Bounded) -> Bounded:
        """Exact where the part `term` is poor, if its own arguments take few values there."""
        poor = np.flatnonzero(np.broadcast_to(_is_poor(found, _SHARED_ACCURACY), self._count))
        if not poor.size:
            return found
        names = [name for name, _ in term.free]
        first, groups = np.zeros(1, np.intp), np.zeros(poor.size, np.intp)
        for values, ranks in (self._distinct[name] for name in names):
            pairs = groups * len(values) + ranks[poor]
            _, first, groups = np.unique(pairs, return_index=True, return_inverse=True)
        if len(first) * _MIN_SHARING > poor.size:
            return found
        points = ({name: self._floats[name][at] for name in names} for at in poor[first])
        shared = np.array([_rigorous(term, point) or (np.nan, np.inf, False) for point in points])
        parts: list[NDArray[Any]] = [np.broadcast_to(each, self._count).copy() for each in found]
        for part, exact in zip(parts, shared[groups].T, strict=True):
            part[poor] = exact
        return Bounded(*parts)


class _Refining(Traversal[_Points, Bounded]):
    def compile(self, term: Term) -> Callable[[_Points], Bounded]:
        plain = super().compile(term)
        # A relation counts as the number that `_rigorous` can evaluate.
        number = Term("ite", term, ONE, ZERO) if term.sort == "boolean" else term

        def refined(points: _Points) -> Bounded:
            found = points.refined(number, plain(points))
            # Logic has three values, so an undefined part does not make the whole undefined.
            return found._replace(undefined=np.asarray(False)) if number is not term else found

        return refined if term.args else plain


_BOUNDED: Traversal[Mapping[str, Bounded], Bounded] = Traversal(
    lambda number: rounded(np.asarray(number, float)),
    lambda name: itemgetter(name.value[0]),
    OPERATIONS,
)
_EXTENDED = _Refining(
    lambda number: rounded(extended(number)),
    lambda name: lambda points: points.typed[name.value[0]],
    OPERATIONS,
)


def _rigorous(term: Term, floats: Mapping[str, Any]) -> tuple[float, float, bool] | None:
    """A value, a bound on its error and whether it is undefined; or None if Arb cannot tell."""
    point, found = {name: read_float(float(value)) for name, value in floats.items()}, None
    for precision in PRECISIONS:
        with ctx.workprec(precision):
            try:
                ball = arb(Evaluator(point).value(term))
            except UndefinedError:
                return np.nan, np.inf, True
            except UnknownError:
                continue
            value = float(ball.mid())
            error = (ball - value).abs_upper()
            found = value, 0.0 if error == 0 else math.nextafter(float(error), math.inf), False
            if float(ball.rad()) <= _ROUNDING * abs(value):
                break
    return found
