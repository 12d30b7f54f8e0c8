"""Quantifiers over reals and matrices. A body that is quadratic is settled by where it is flat."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from fractions import Fraction
from functools import cache
from itertools import product
from typing import Any

from flint import fmpq, fmpq_mat

from certiform.verify.checking.certificates.spot import matrices
from certiform.verify.checking.certificates.spot.classes import certainly
from certiform.verify.checking.certificates.spot.series import ONE, ZERO, UndefinedError, sign
from certiform.verify.kernel.terms import Symbol, Term

MAX_COORDINATES = 8
TRIED = tuple(fmpq(k, 2) for k in (0, 2, -2, 1, -1, 6, -6))
"""Along each axis, these values are tried of a body that is not quadratic."""
_ADDITIVE = "add", "matrix_add", "transpose", "trace", "sum", "matrix_sum"
_MULTIPLYING = "mul", "scale", "matrix_mul", "dot", "moment"
_TOO_HIGH = 3
Values = dict[Symbol | None, Any]


class Unknowns:
    """Some bound variables, each with its shape."""

    def __init__(
        self, shapes: Mapping[Symbol | None, tuple[int, ...]], value: Callable[[Term, Values], Any]
    ) -> None:
        self._shapes, self._value = shapes, value
        places = {name: product(*map(range, shape)) for name, shape in shapes.items()}
        self._axes = [(name, place) for name in shapes for place in places[name]]

    def tried(self) -> Iterator[Values]:
        yield self._at([ZERO] * len(self._axes))
        for axis, length in product(self._axes[:MAX_COORDINATES], TRIED[1:]):
            yield self._at([length * (each == axis) for each in self._axes])

    def lowest(self, body: Term, scale: int = 1, only: bool = False) -> tuple[Any, Values]:
        """The least value of the scaled body, and a place that has it, which may be the `only`."""
        size = len(self._axes)
        certainly(0 < size <= MAX_COORDINATES and self._degree(body) < _TOO_HIGH)

        @cache
        def height(*steps: int) -> fmpq:
            found = self._value(body, self._at([fmpq(steps.count(at)) for at in range(size)]))
            certainly(isinstance(found, fmpq))
            return scale * found

        def second(i: int, j: int) -> fmpq:
            return height(*sorted((i, j))) - height(i) - height(j) + height()

        hessian = matrices.filled((size, size), lambda r, c: second(r - 1, c - 1))
        slopes = (height(at) - height() - hessian[at, at] / 2 for at in range(size))
        system = fmpq_mat([[*row, -slope] for row, slope in zip(hessian, slopes, strict=True)])
        place = [ZERO] * (size + 1)
        for row in filter(any, system.rref()[0].tolist()):
            place[row.index(ONE)] = row[-1]
        if place.pop() or not matrices.is_psd(hessian, strictly=only):
            raise UndefinedError
        return self._value(body, self._at(place)), self._at(place)

    def always(self, comparison: Term) -> bool:
        """Raises `UnknownError` unless both sides are quadratic."""
        left, right = comparison.args
        minus_one = Term("number", value=Fraction(-1))
        if comparison.op == "matrix_eq":
            gap = Term("norm2", Term("matrix_add", left, Term("scale", minus_one, right)))
        else:
            gap = Term("add", left, Term("mul", minus_one, right))
        self._value(gap, next(self.tried()))  # From here on, undefined means unbounded.
        scales = {"ge": [1], "gt": [1], "le": [-1], "lt": [-1], "eq": [1, -1], "matrix_eq": [-1]}
        certainly(comparison.op in scales)
        try:
            signs = [each * sign(self.lowest(gap, each)[0]) for each in scales[comparison.op]]
        except UndefinedError:
            return False
        return min(signs) > (0 if comparison.op in ("gt", "lt") else -1)

    def _at(self, coordinates: Sequence[fmpq]) -> Values:
        values: Values = {
            x: matrices.filled(y, lambda r, c: ZERO) for x, y in self._shapes.items() if y
        }
        for (name, place), each in zip(self._axes, coordinates, strict=True):
            if place:
                values[name][place] = each
            else:
                values[name] = each
        return values

    def _degree(self, term: Term) -> int:
        if term.free.isdisjoint(self._shapes) or term.symbol in self._shapes:
            return int(term.symbol in self._shapes)
        *others, last = degrees = [*map(self._degree, term.args)]
        match term.op:
            case op if op in _ADDITIVE and not (op.endswith("sum") and any(others)):
                return max(degrees)
            case op if op in _MULTIPLYING:
                return sum(degrees)
            case "norm2":
                return 2 * last
            case "pow" if term.args[1].value == 2:
                return 2 * degrees[0]
            case "value" | "grad" | "image" if not any(others):
                if self._value(term.args[0], {}).is_affine:
                    return last * (2 if term.op == "value" else 1)
        return _TOO_HIGH
