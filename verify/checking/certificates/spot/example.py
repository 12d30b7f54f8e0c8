"""Reads the point that a certificate gives. Of the kernel's classes it uses only the fields."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from itertools import permutations
from typing import Any

from flint import fmpq

from certiform.verify.checking.certificates.spot import chance, classes, matrices, norms
from certiform.verify.checking.certificates.spot.classes import Bounds, Member, at_most, certainly
from certiform.verify.checking.certificates.spot.matrices import Matrix, dot, product, scaled
from certiform.verify.checking.certificates.spot.meaning import Budget, Cell, Meaning, Scope
from certiform.verify.checking.certificates.spot.search import Point
from certiform.verify.checking.certificates.spot.series import (
    ONE,
    ZERO,
    Number,
    UndefinedError,
    UnknownError,
    sign,
)
from certiform.verify.kernel.draws import Drawn, Finite, Geometric, Law, Normal
from certiform.verify.kernel.formulas import ARGUMENT, Formula
from certiform.verify.kernel.members import Affine, Hull, Samples
from certiform.verify.kernel.points import INDEX, Listed
from certiform.verify.kernel.statement import Statement
from certiform.verify.kernel.terms import Term

_HALF = fmpq(1, 2)


def example_point(statement: Statement, example: Mapping[str, object], budget: Budget) -> Point:
    """The cells of a point as a certificate gives it, as far as the statement reads them."""
    meaning = at_example(statement, example, budget)
    for formula in *statement.hypotheses, statement.conclusion:
        meaning.truth(formula, {})
    return meaning.read


def at_example(statement: Statement, example: Mapping[str, object], budget: Budget) -> Meaning:
    """What the point does not give, or gives wrongly, is unknown."""

    def evaluated(given: Term, scope: Scope) -> Any:
        with suppress(UndefinedError):
            return Meaning(look_up, budget, statement.recurrences).value(given, scope)
        raise UnknownError

    def number(given: object, scope: Scope | None = None) -> Any:
        if isinstance(given, Fraction | int):
            return fmpq(given.numerator, given.denominator)
        if isinstance(given, Term) and given.sort in ("real", "integer"):
            return evaluated(given, scope or {})
        if isinstance(given, Term) and given.sort == "norm" and not given.free:
            return fmpq(norms.NORMS.index(evaluated(given, {})))
        raise UnknownError

    def matrix(given: Any, shape: tuple[int, ...], scope: Scope | None = None) -> Any:
        if isinstance(given, Term) and given.shape:
            certainly((value := evaluated(given, scope or {})).shape == shape)
            return value
        return matrices.filled(shape, lambda r, c: number(given[r - 1][c - 1]))

    def look_up(cell: Cell) -> Any:
        if cell.kind == "chance":
            given = example.get(cell.name)
            if isinstance(given, Drawn | Law):
                return partial(_formula if isinstance(given, Drawn) else _draw, given)
            return lambda meaning, own, outcome: look_up(own)
        given, scope = _at(example.get(cell.name), cell)
        try:
            if cell.kind == "map":
                return _member(given, *cell.shape, number=number, matrix=matrix, budget=budget)
            value = matrix(given, cell.shape, scope) if cell.shape else number(given, scope)
        except (TypeError, IndexError, ValueError):
            raise UnknownError from None
        certainly(cell.kind != "integer" or (isinstance(value, fmpq) and value.q == 1))
        return value

    return Meaning(look_up, budget, statement.recurrences)


def _draw(law: Any, meaning: Meaning, cell: Cell, outcome: chance.Outcome) -> Any:
    certainly(len(cell.indices) == 1)
    if isinstance(law, Finite) and not cell.shape:
        pairs = zip(law.values, law.weights, strict=True)
        weighted = tuple(
            (fmpq(*x.as_integer_ratio()), fmpq(*p.as_integer_ratio())) for x, p in pairs
        )
        certainly(all(p > 0 for _, p in weighted) and sum((p for _, p in weighted), ZERO) == 1)
        return outcome[chance.Draw(cell.name, cell.indices[0], weighted)]
    certainly(meaning.nearly)
    if isinstance(law, Geometric) and not cell.shape:
        counts = chance.like_geometric(fmpq(*law.base.as_integer_ratio()))
        return outcome[chance.Draw(cell.name, cell.indices[0], counts, is_cut=True)]
    certainly(isinstance(law, Normal))

    def entry(row: int, column: int) -> fmpq:
        return outcome[chance.Draw(f"{cell.name} {row}", cell.indices[0], chance.LIKE_NORMAL)]

    return matrices.filled(cell.shape, entry) if cell.shape else entry(1, 1)


def _formula(drawn: Any, meaning: Meaning, cell: Cell, outcome: chance.Outcome) -> Any:
    """One that follows a recurrence has no value before that starts, and is then nearly 0."""
    formula, _ = _at(drawn.formula, cell)
    certainly(isinstance(formula, Term) and bool(formula.shape) == bool(cell.shape))
    scope: dict[Any, Any] = {symbol: outcome for symbol in formula.free if symbol[1] == "outcome"}
    if cell.indices:
        scope[INDEX.symbol] = fmpq(cell.indices[0])
    try:
        return meaning.value(formula, scope)
    except UndefinedError:
        certainly(meaning.nearly)
        return matrices.filled(cell.shape, lambda r, c: ZERO) if cell.shape else ZERO


def _at(given: Any, cell: Cell) -> tuple[Any, Scope]:
    """A sequence's value at the cell's indices, and the scope in which to read it."""
    scope: Scope = {}
    for index in cell.indices:
        if isinstance(given, Listed):
            listed = dict(enumerate(given.values, given.start))
            scope = scope if index in listed else {INDEX.symbol: fmpq(index)}
            given = listed.get(index, given.rest)
        elif isinstance(given, Sequence) and not cell.shape:
            given = dict(enumerate(given, 1)).get(index)
    return given, scope


def _member(
    given: object,
    size: int,
    *,
    number: Callable[[Any], Number],
    matrix: Callable[[Any, tuple[int, ...]], Matrix],
    budget: Budget,
) -> Member:
    column = size, 1
    if isinstance(given, Affine):
        budget.spend(size**4 // 16)
        return _Affine(matrix(given.matrix, (size, size)), matrix(given.offset, column))
    if isinstance(given, Formula) and size == 1:
        return _Formula(given, number)
    if isinstance(given, Hull) and given.points:
        budget.spend(size * len(given.points) ** 2)
        return _Hull([matrix(point, column) for point in given.points])
    if isinstance(given, Samples) and given.kind in ("differentiable", "any_function"):
        rows = [(matrix(x, column), matrix(g, column), number(f)) for x, g, f in given.rows]
        return _Polynomial(Bounds(ZERO), rows)
    if isinstance(given, Samples) and given.kind in classes.CLASSES:
        budget.spend(size * len(given.rows) ** 2)
        own = classes.bounds(given.kind, [number(each) for each in given.parameters])
        rows = [(matrix(x, column), matrix(g, column), number(f)) for x, g, f in given.rows]
        # For these two classes, no condition on pairs is enough.
        certainly(given.kind not in ("quadratic", "monotone_lipschitz"))
        if own and all(_fit(own, *pair) for pair in permutations(rows, 2)):
            return _Samples(own, rows)
    raise UnknownError


def _fit(own: Bounds, one: tuple[Any, ...], other: tuple[Any, ...]) -> bool:
    """Whether two rows agree with a class. A function less low·‖x‖²/2 must be convex and smooth."""
    (u, at_u, f_u), (v, at_v, f_v) = one, other
    dx, dg = u + -v, at_u + -at_v
    if own.is_cocoercive:
        return at_most(dot(dg, dg), own.high * dot(dx, dg))
    if own.is_map and own.high is None:
        return at_most(ZERO, dot(dx, dg))
    if own.is_map:
        return at_most(dot(dg, dg), own.high * own.high * dot(dx, dx))
    gap = f_u + -f_v + -dot(at_v, dx) + -own.low * dot(dx, dx) * _HALF
    rest = dg + -scaled(own.low, dx)
    is_smooth = own.high is None or at_most(dot(rest, rest) * _HALF, (own.high + -own.low) * gap)
    return is_smooth and at_most(ZERO, gap)


def _is_zero(matrix: Matrix) -> bool:
    return not any(sign(x) for x in matrix.flat)


def _first(found: Iterable[Any]) -> Any:
    for each in found:
        return each
    raise UnknownError


@dataclass(frozen=True, eq=False)
class _Samples(Member):
    own: Bounds
    rows: list[tuple[Matrix, Matrix, Number]]

    @property
    def is_differentiable(self) -> bool:
        return self.own.high is not None and not self.own.is_map

    def is_within(self, asked: Bounds) -> bool:
        return asked == self.own

    def value(self, x: Matrix) -> Any:
        certainly(not self.own.is_map)
        return _first(f for at, _, f in self.rows if _is_zero(at + -x))

    def grad(self, x: Matrix) -> Any:
        certainly(not self.own.is_map)
        return _first(g for at, g, _ in self.rows if _is_zero(at + -x))

    def image(self, x: Matrix) -> Any:
        certainly(self.own.is_map)
        return _first(g for at, g, _ in self.rows if _is_zero(at + -x))

    def has_prox(self, step: Number) -> bool:
        certainly(not self.own.is_map)
        return sign(step) > 0 and certainly(sign(step * self.own.low + ONE) > 0)

    def prox(self, step: Number, x: Matrix) -> Any:
        return _first(at for at, g, _ in self.rows if _is_zero(at + scaled(step, g) + -x))


class _Polynomial(_Samples):
    """One that has the first value and gradient that are given at each point. Hermite's does."""

    @property
    def is_differentiable(self) -> bool:
        return True

    def is_within(self, asked: Bounds) -> bool:
        return False

    def has_prox(self, step: Number) -> bool:
        raise UnknownError


@dataclass(frozen=True, eq=False)
class _Affine(Member):
    matrix: Matrix
    offset: Matrix

    @property
    def is_differentiable(self) -> bool:
        return _is_zero(self.matrix + -self.matrix.T)

    @property
    def is_affine(self) -> bool:
        return True

    def is_within(self, asked: Bounds) -> bool:
        H, identity = self.matrix, matrices.identity(self.matrix.shape)
        middle = scaled(_HALF, H + H.T) if asked.is_map else H
        needed = [middle + -scaled(asked.low, identity)]
        if asked.is_cocoercive:
            needed.append(scaled(asked.high, middle) + -product(H.T, H))
        elif asked.high is not None:
            needed.append(scaled(asked.high * asked.high, identity) + -product(H.T, H))
        is_centred = not asked.is_quadratic or _is_zero(self.offset)
        return is_centred and all(map(matrices.is_psd, needed))

    def image(self, x: Matrix) -> Matrix:
        return product(self.matrix, x) + self.offset

    def grad(self, x: Matrix) -> Matrix:
        certainly(_is_zero(self.matrix + -self.matrix.T))
        return self.image(x)

    def value(self, x: Matrix) -> Number:
        return dot(x, self.grad(x) + self.offset) * _HALF

    def has_prox(self, step: Number) -> bool:
        certainly(_is_zero(self.matrix + -self.matrix.T))
        return sign(step) > 0 and matrices.is_psd(self._curvature(step), strictly=True)

    def prox(self, step: Number, x: Matrix) -> Matrix:
        return product(matrices.inverse(self._curvature(step)), x + -scaled(step, self.offset))

    def _curvature(self, step: Number) -> Matrix:
        return matrices.identity(self.matrix.shape) + scaled(step, self.matrix)


@dataclass(frozen=True, eq=False)
class _Formula(Member):
    """Its values. That it is of its class rests on the certificate's proof alone."""

    given: Formula
    number: Callable[..., Number]

    def value(self, x: Matrix) -> Number:
        return self.number(self.given.value, {ARGUMENT.symbol: x[0, 0]})

    def grad(self, x: Matrix) -> Matrix:
        slope = self.number(self.given.slope, {ARGUMENT.symbol: x[0, 0]})
        return matrices.filled((1, 1), lambda r, c: slope)


@dataclass(frozen=True, eq=False)
class _Hull(Member):
    points: list[Matrix]

    def convex_set(self) -> bool:
        return True

    def proj(self, x: Matrix) -> Any:
        """A corner, if it lies farthest in the direction from itself to x."""
        return _first(
            p
            for p in self.points
            if all(at_most(dot(x + -p, q), dot(x + -p, p)) for q in self.points)
        )

    def inside(self, x: Matrix) -> bool:
        return _is_zero(self.proj(x) + -x)
