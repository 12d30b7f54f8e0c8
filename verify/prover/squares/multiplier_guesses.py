"""Equations that may fix a multiplier which has room to move, for all values of the parameters."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from itertools import combinations, combinations_with_replacement
from math import prod

import numpy as np
from flint import fmpq_mpoly

from certiform.verify.kernel.building import variable
from certiform.verify.kernel.polynomial import TooLargeError
from certiform.verify.kernel.terms import Term
from certiform.verify.prover.numbers.balls import simplest
from certiform.verify.prover.numbers.function_field import Quotient, Ring, common_denominator
from certiform.verify.prover.squares.linear_forms import combined, pair
from certiform.verify.prover.squares.multiplier_system import Linear, Pencil
from certiform.verify.prover.squares.parameter_region import Floats, values_at
from certiform.verify.prover.squares.sdp import RADIUS, Program

MAX_MINOR = 5
MAX_PRODUCTS = 200_000
MAX_SHAPES = 10


def fixing(number: int, value: Quotient) -> Linear:
    one = value.field.one
    return combined([(one, {number: one}), (-value, {0: one})])


def guesses(pencil: Pencil, points: Floats, letters: Sequence[Quotient]) -> Iterator[Linear]:
    """As a person would make them: let a term cancel, complete a square, or take a simple value."""
    yield from (each for each in pencil.signs if set(each) != {0})
    programs = [each.on(each.basis()) for each in pencil.programs(points) if each.is_finite]
    points = points[:, [each.is_finite for each in pencil.programs(points)]]
    moving = (each for each in pencil.entries.values() if set(each) != {0})
    yield from sorted(moving, key=lambda each: sum(c.size[0] for c in each.values()))
    [first] = pencil.programs(points[:, :1])
    with suppress(TooLargeError):
        yield from _Minors(pencil, [pencil.vectors[at] for at in first.basis()]).equations()
    ranges = {}
    for at, number in enumerate(pencil.unknowns[1:], 1):
        lows, highs = (np.array([each.extreme(at, side) for each in programs]) for side in (-1, 1))
        ranges[number] = lows, highs
        low, high = lows.max() - 1e-6, highs.min() + 1e-6
        if low < high and (value := simplest(Fraction(low), Fraction(high))).denominator <= 4:
            yield fixing(number, pencil.field.number(value))
    for shapes in _shapes(pencil.field.one, letters):
        for number, (lows, highs) in ranges.items():
            yield from (fixing(number, value) for value in _fitted(shapes, points, lows, highs))


class _Minors:
    """The principal minors of a pencil, as polynomials in the parameters and the unknowns."""

    def __init__(self, pencil: Pencil, basis: Sequence[Term]) -> None:
        self._field, self._basis = pencil.field, basis
        self._names = {k: variable(f"multiplier {k}") for k in pencil.unknowns[1:]}
        self._ring = ring = Ring([*self._field.atoms, *self._names.values()])
        self._letters = list(ring.context.gens())[: self._field.context.nvars()]
        scale = common_denominator(pencil.coefficients)
        unknowns = {0: ring.unit} | {
            k: ring.context.gen(ring.place[x]) for k, x in self._names.items()
        }
        self._entries = {
            key: sum(
                c.times(scale).compose(*self._letters, ctx=ring.context) * unknowns[k]
                for k, c in each.items()
            )
            * (2 if len(set(key)) == 1 else 1)
            for key, each in pencil.entries.items()
        }

    def equations(self) -> Iterator[Linear]:
        """Each linear factor is 0, or each quadratic one is greatest along an unknown."""
        seen = set()
        for size in range(min(len(self._basis), MAX_MINOR), 1, -1):
            for vectors in combinations(self._basis, size):
                for factor, _ in self._determinant(vectors).factor()[1]:
                    slopes = (factor.derivative(self._ring.place[x]) for x in self._names.values())
                    for each in [factor] if self._degree(factor) == 1 else slopes:
                        if self._degree(each) == 1 and str(each) not in seen:
                            seen.add(str(each))
                            yield self._linear(each)

    def _degree(self, polynomial: fmpq_mpoly) -> int:
        return max((sum(powers[len(self._letters) :]) for powers in polynomial.monoms()), default=0)

    def _linear(self, polynomial: fmpq_mpoly) -> Linear:
        context = self._field.context
        parts = {k: polynomial.derivative(self._ring.place[x]) for k, x in self._names.items()}
        values = *context.gens(), *[context.constant(0)] * len(self._names)
        found = {
            k: self._field.quotient(each.compose(*values, ctx=context))
            for k, each in (parts | {0: polynomial}).items()
        }
        return {k: each for k, each in found.items() if each}

    def _determinant(self, vectors: Sequence[Term]) -> fmpq_mpoly:
        """By Bareiss's elimination. It is taken for 0 if a pivot is."""
        zero, before = self._ring.unit * 0, self._ring.unit
        rows = [[self._entries.get(pair(a, b), zero) for b in vectors] for a in vectors]
        while rows[1:] and not rows[0][0].is_zero():
            (pivot, *top), *rest = rows
            if max(len(each) for row in rows for each in row) ** 2 > MAX_PRODUCTS:
                raise TooLargeError("a minor is too large")
            rows = [
                [
                    (pivot * each - left * above) / before
                    for each, above in zip(row, top, strict=True)
                ]
                for left, *row in rest
            ]
            before = pivot
        return rows[0][0]


def _shapes(one: Quotient, letters: Sequence[Quotient]) -> Iterator[list[Quotient]]:
    """Sets of functions of the letters, of which a multiplier may be a combination."""
    yield [one]
    factors = [x for letter in letters for x in (letter, one - letter, one + letter)]
    yield from ([each] for each in factors)
    for degree in 1, 2, 3:
        chosen = combinations_with_replacement([one, *letters], degree)
        if len(monomials := [prod(each, start=one) for each in chosen]) <= MAX_SHAPES:
            yield monomials
            yield from ([each / below for each in monomials] for below in factors if degree < 3)


def _fitted(
    shapes: list[Quotient], points: Floats, lows: Floats, highs: Floats
) -> Iterator[Quotient]:
    """A combination with short coefficients that keeps well inside the bounds at each point."""
    table = np.array([values_at(each, points) for each in shapes]).T
    if not np.isfinite(table).all() or len(shapes) >= len(lows):
        return
    widths = np.clip(highs - lows, 1e-5, 1 + np.minimum(abs(lows), abs(highs)))[:, None]
    above, below = (np.column_stack([-ends, table]) / widths for ends in (lows, highs))
    signs = np.vstack([above[lows > -RADIUS / 10], -below[highs < RADIUS / 10]])
    count = len(shapes) + 1
    program = Program(np.zeros((count, 0, 0)), signs, np.zeros((0, count)))
    if (solution := program.margin()).margin < -1e-3:
        return
    for unit in 1, 2, 4, 12, 100:
        whole = np.round(solution.unknowns * unit)
        if (signs @ whole / unit).min(initial=0) > -1e-3:
            field = shapes[0].field
            weights = (field.number(Fraction(int(k), unit)) for k in whole[1:])
            yield sum((k * shape for k, shape in zip(weights, shapes, strict=True)), field.zero)
            return
