"""Evaluates "for all u", `inf`, `sup` and `argmin` at a point, where the body is quadratic in u.

A polynomial of degree 2 is fixed by finitely many values, and completing its squares gives its
least value. Of any other body only a counterexample is certain, and the rest takes a proof.
"""

import math
from collections.abc import Callable, Iterator, Mapping
from fractions import Fraction
from itertools import chain, combinations, islice
from typing import Any

from certiform.verify.kernel import matrices, numbers
from certiform.verify.kernel.building import mul, neg, power, sub
from certiform.verify.kernel.matrices import Matrix
from certiform.verify.kernel.numbers import Number, UndefinedError, UnknownError, exact
from certiform.verify.kernel.terms import Symbol, Term

MAX_COORDINATES = 16
"""Of all the variables of one quantifier. The work grows as the square of this."""
_LINEAR = ("add", "matrix_add", "transpose", "trace")
_MULTILINEAR = ("mul", "scale", "matrix_mul", "dot", "moment")
_OF_THE_LAST = {"norm2": 2, "sum": 1, "matrix_sum": 1, "value": 2, "grad": 1, "image": 1}
"""The degree of an operator in its last argument. Of a map, that holds if the map is affine."""

Values = dict[Symbol | None, Any]
IsAffine = Callable[[Term], bool]


def degree(term: Term, unknowns: frozenset[Symbol | None], is_affine: IsAffine) -> float:
    """At most this, as a polynomial in the entries of the unknowns; infinite if it may be none."""
    if unknowns.isdisjoint(term.free):
        return 0
    if term.symbol in unknowns:
        return 1
    parts = [degree(arg, unknowns, is_affine) for arg in term.args]
    if term.op in (*_LINEAR, *_MULTILINEAR):
        return max(parts) if term.op in _LINEAR else sum(parts)
    if term.op == "pow" and term.args[1].op == "number" and term.args[1].value in range(1, 100):
        return int(term.args[1].value) * parts[0]
    if term.op == "entry" and not any(parts[1:]):
        return parts[0]
    if term.op in _OF_THE_LAST and not any(parts[:-1]):
        is_known = term.args[0].op != "map" or is_affine(term.args[0])
        return _OF_THE_LAST[term.op] * parts[-1] if is_known else math.inf
    return math.inf


def excess(comparison: Term, unknowns: frozenset[Symbol | None]) -> Term:
    """A number with the sign of the larger side less the smaller. Lengths are squared."""
    small, large = comparison.args[:: -1 if comparison.op in ("ge", "gt") else 1]
    one, other = (_signed_square(side, unknowns) for side in (large, small))
    return sub(one, other) if one and other else sub(large, small)


def _signed_square(term: Term, unknowns: frozenset[Symbol | None]) -> Term | None:
    """x·|x|, which rises with x, if the unknowns occur only in factors that are lengths."""
    if unknowns.isdisjoint(term.free):
        return mul(term, Term("abs", term))
    if term.op == "abs":
        return power(term.args[0], 2)
    if term.op == "pow" and term.args[0].op == "norm2" and term.args[1].value == Fraction(1, 2):
        return term.args[0]
    factors = [_signed_square(arg, unknowns) for arg in term.args] if term.op == "mul" else [None]
    return mul(*filter(None, factors)) if all(factors) else None


class Space:
    """The values of some bound variables, as one list of coordinates."""

    def __init__(
        self,
        shapes: Mapping[Symbol | None, tuple[int, ...]],
        value: Callable[[Term, Values], Any],
        is_affine: IsAffine,
    ) -> None:
        """A real variable has the shape (). `value` evaluates a term at values of the variables."""
        self._shapes, self._value, self._is_affine = shapes, value, is_affine
        self._unknowns = frozenset(shapes)
        self._size = sum(map(math.prod, shapes.values()))

    def probes(self) -> Iterator[Values]:
        """A few simple points."""
        for at in range(min(self._size, MAX_COORDINATES)):
            yield from (self._at({at: length}) for length in (1, -1))
        yield self._at({})

    def always(self, comparison: Term) -> bool:
        """Whether it holds at every value. Raises `UnknownError` or `UndefinedError`."""
        if comparison.op == "matrix_eq":
            left, right = comparison.args
            self._require_degree(Term("matrix_add", left, right))
            gaps = (matrices.plus(self._value(left, x), -1, self._value(right, x)) for x in self)
            return not any(numbers.sign(entry) for gap in gaps for entry in chain(*gap))
        gap = excess(comparison, self._unknowns)
        if comparison.op == "eq":
            return not any(map(numbers.sign, chain(*self._form(gap))))
        _require(comparison.op in ("le", "lt", "ge", "gt"))
        least = _least(self._form(gap))
        return least is not None and numbers.sign(least) >= (comparison.op in ("lt", "gt"))

    def extremum(self, op: str, body: Term) -> Any:
        """Raises `UndefinedError` if there is none, and `UnknownError`."""
        form = self._form(neg(body) if op == "sup" else body)
        if op != "argmin":
            if (least := _least(form)) is None:
                raise UndefinedError(f"it is not bounded {'below' if op == 'inf' else 'above'}")
            return least if op == "inf" else -least
        curvature = tuple(row[:-1] for row in form[:-1])
        if not matrices.is_psd(curvature, strictly=True):
            raise UndefinedError("there is not exactly one minimiser")
        place = matrices.times(matrices.inverse(curvature), tuple((-row[-1],) for row in form[:-1]))
        [found] = self._at(dict(enumerate(chain(*place)))).values()
        return found

    def __iter__(self) -> Iterator[Values]:
        """Points whose values fix a polynomial of degree 2."""
        yield from self.probes()
        yield from (self._at({i: 1, j: 1}) for i, j in combinations(range(self._size), 2))

    def _at(self, coordinates: Mapping[int, Any]) -> Values:
        entries = (coordinates.get(at, 0) + exact(0) for at in range(self._size))
        return {
            symbol: tuple(tuple(islice(entries, shape[1])) for _ in range(shape[0]))
            if shape
            else next(entries)
            for symbol, shape in self._shapes.items()
        }

    def _require_degree(self, term: Term) -> None:
        _require(degree(term, self._unknowns, self._is_affine) <= 2)
        _require(self._size <= MAX_COORDINATES)

    def _form(self, term: Term) -> Matrix:
        """The symmetric Q for which the term is zᵀQz, where z is the coordinates and then 1."""
        self._require_degree(term)
        last, constant = self._size, self._value(term, self._at({}))
        entries: dict[tuple[int, int], Number] = {(last, last): constant}
        for i in range(last):
            ahead, behind = (self._value(term, self._at({i: length})) for length in (1, -1))
            entries[i, i], entries[i, last] = (ahead + behind) / 2 - constant, (ahead - behind) / 4
        for i, j in combinations(range(last), 2):
            alone = entries[i, i] + entries[j, j] + 2 * (entries[i, last] + entries[j, last])
            entries[i, j] = (self._value(term, self._at({i: 1, j: 1})) - constant - alone) / 2
        places = range(last + 1)
        return tuple(tuple(entries[min(i, j), max(i, j)] for j in places) for i in places)


def _least(form: Matrix) -> Number | None:
    """Of zᵀQz where z ends in 1, by completing one square after another. None is minus infinity."""
    while form[1:]:
        (pivot, *row), *rest = form
        if numbers.sign(pivot) < 0 or (not numbers.sign(pivot) and any(map(numbers.sign, row))):
            return None
        shares = [each / pivot if numbers.sign(pivot) else exact(0) for each in row]
        square = tuple(tuple(share * entry for entry in row) for share in shares)
        form = matrices.plus(tuple(each[1:] for each in rest), -1, square)
    return form[0][0]


def _require(condition: object) -> None:
    if not condition:
        raise UnknownError("only a small quadratic is evaluated at all its points")
