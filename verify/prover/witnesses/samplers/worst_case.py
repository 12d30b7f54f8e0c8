"""Vectors and values at which some forms are positive: in floating point, then in fractions."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from random import Random
from typing import Any, NamedTuple

import numpy as np
from flint import fmpq, fmpq_mat

from certiform.verify.kernel.building import ONE
from certiform.verify.kernel.numbers import fraction
from certiform.verify.kernel.terms import Term
from certiform.verify.prover.squares.multiplier_system import Constraint
from certiform.verify.prover.squares.parameter_region import Floats, values_at
from certiform.verify.prover.squares.sdp import Program

MAX_DIGITS = 12
SHUFFLES = 6


class Data(NamedTuple):
    """The coordinates of each free vector, and the value of each other unknown."""

    dimension: int
    vectors: dict[Term, list[Fraction]]
    numbers: dict[Term, Fraction]


@dataclass(frozen=True)
class Table:
    """Constraints at one value of the parameters. The last row and column are the constant's."""

    vectors: Sequence[Term]
    numbers: Sequence[Term]
    matrices: Floats
    linear: Floats
    is_equation: Sequence[bool]

    @classmethod
    def at(
        cls, constraints: Sequence[Constraint], vectors: Sequence[Term], points: Floats
    ) -> list["Table"]:
        numbers = sorted({key[0] for each in constraints for key in each.form if len(key) == 1})
        place = {vector: at for at, vector in enumerate([*vectors, ONE])}
        shape = points.shape[1], len(constraints)
        matrices = np.zeros((*shape, len(place), len(place)))
        linear = np.zeros((*shape, len(numbers)))
        for row, constraint in enumerate(constraints):
            for key, coefficient in constraint.form.items():
                values = values_at(coefficient, points)
                if len(key) == 1:
                    linear[:, row, numbers.index(*key)] = values
                else:
                    a, b = (place[each] for each in key or (ONE, ONE))
                    matrices[:, row, a, b] += values / 2
                    matrices[:, row, b, a] += values / 2
        kinds = [each.is_equation for each in constraints]
        return [cls(vectors, numbers, *each, kinds) for each in zip(matrices, linear, strict=True)]

    def roomiest(self) -> tuple[float, Floats, Floats]:
        """The most by which all the inequalities can hold; and the inner products and values."""
        sizes = np.maximum(
            abs(self.matrices).max(axis=(1, 2)), abs(self.linear).max(axis=1, initial=0)
        )
        if not np.isfinite(sizes).all():
            return -np.inf, self.matrices[0], self.linear[0]
        sizes = np.where(sizes > 0, sizes, 1)
        constant = np.diag(np.eye(len(self.vectors) + 1)[-1])
        matrices = [0 * constant, *(-self.matrices / sizes[:, None, None]), -constant]
        is_signed = np.array([False, *np.logical_not(self.is_equation), True])
        total = np.where(is_signed, 1.0, 0)
        total[0] = -1
        linear = np.pad((-self.linear / sizes[:, None]).T, ((0, 0), (1, 1)))
        program = Program(
            np.array(matrices), np.eye(len(total))[is_signed], np.vstack([linear, total])
        )
        basis = program.basis()
        solution = program.on(basis).margin(strictly=False)
        gram = 0 * constant
        gram[np.ix_(basis, basis)] = solution.gram
        if not np.isfinite(solution.margin) or gram[-1, -1] <= 0:
            return -np.inf, gram, self.linear[0]
        return -solution.margin, gram[:-1, :-1] / gram[-1, -1], solution.values[:-1] / gram[-1, -1]

    def rounded(self, gram: Floats, values: Floats) -> Iterator[Data]:
        """In as few dimensions and digits as keep the inequalities."""
        sizes, directions = np.linalg.eigh(gram)
        factor = (directions * np.sqrt(np.maximum(sizes, 0)))[:, ::-1]
        for rank in range(1, max(len(factor), 1) + 1):
            rows = np.linalg.qr(factor[:, :rank].T)[1].T if len(factor) else np.zeros((0, 1))
            first = next((x for x in rows.ravel() if abs(x) > 1e-2 * abs(rows).max()), 1)
            scale = np.sign(first) if self.matrices[:, -1, -1].any() else 1 / first
            for unit in (1, 2, 4, *(10**digits for digits in range(1, MAX_DIGITS))):
                coordinates = np.round(rows * scale * unit).astype(int).astype(object) * Fraction(
                    1, unit
                )
                numbers = np.array(
                    [Fraction(round(x * scale**2 * 2 * unit**2), 2 * unit**2) for x in values],
                    dtype=object,
                )
                coordinates, numbers = self._on_equations(coordinates, numbers)
                if self._keeps(coordinates.astype(float), numbers.astype(float)):
                    yield Data(
                        rank,
                        dict(zip(self.vectors, coordinates.tolist(), strict=True)),
                        dict(zip(self.numbers, numbers, strict=True)),
                    )

    def _keeps(self, coordinates: Floats, numbers: Floats) -> bool:
        products = np.tensordot(self.matrices[:, :-1, :-1], coordinates @ coordinates.T)
        slacks = products + self.matrices[:, -1, -1] + self.linear @ numbers
        return bool(coordinates.any() and (slacks[np.logical_not(self.is_equation)] > -1e-13).all())

    def _on_equations(self, coordinates: Any, numbers: Any) -> tuple[Any, Any]:
        """The least change, of vectors in which the equations are linear, that makes them exact."""
        if not (rows := list(np.flatnonzero(self.is_equation))):
            return coordinates, numbers
        exact = np.vectorize(lambda x: Fraction(x).limit_denominator(10**7), otypes=[object])
        matrices, linear = exact(self.matrices[rows]), exact(self.linear[rows])
        products, random = matrices[:, :-1, :-1], Random(0)
        slacks = (products * (coordinates @ coordinates.T)).sum(axis=(1, 2))
        slacks = slacks + matrices[:, -1, -1] + (linear * numbers).sum(axis=1)
        meet = abs(self.matrices[rows]).sum(axis=0) > 0
        for _ in range(SHUFFLES if slacks.any() else 0):
            moving: list[int] = []
            for at in random.sample(range(len(self.vectors)), len(self.vectors)):
                moving += [] if meet[at, [at, *moving]].any() else [at]
            across = np.array([(2 * each @ coordinates)[moving].ravel() for each in products])
            slopes = np.hstack([across, linear])
            with suppress(ZeroDivisionError):
                table = _rational(slopes)
                step = table.transpose() * (table * table.transpose()).solve(
                    _rational(slacks[:, None])
                )
                change = np.array(list(map(fraction, step.entries())), dtype=object)
                coordinates = coordinates.copy()
                coordinates[moving] -= change[: across.shape[1]].reshape(
                    len(moving), coordinates.shape[1]
                )
                return coordinates, numbers - change[across.shape[1] :]
        return coordinates, numbers


def _rational(table: Any) -> fmpq_mat:
    return fmpq_mat(*table.shape, [fmpq(*Fraction(x).as_integer_ratio()) for x in table.ravel()])
