"""A goal less unknown multiples of some constraints, and the linear equations put on those."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from certiform.verify.kernel.rules import RefusedError
from certiform.verify.kernel.terms import Term
from certiform.verify.prover.numbers.function_field import Field, Quotient
from certiform.verify.prover.squares.linear_forms import Form, Key, combined
from certiform.verify.prover.squares.parameter_region import Floats, values_at
from certiform.verify.prover.squares.sdp import Program

Linear = dict[int, Quotient]
"""The coefficient of each unknown multiplier, by its number. Number 0 is the constant."""


class Constraint(NamedTuple):
    """A form that is at least 0, or is 0."""

    form: Form
    is_equation: bool = False
    is_preferred: bool = False
    """Whether to do without the others first."""


@dataclass(frozen=True)
class Pencil:
    field: Field
    vectors: Sequence[Term]
    entries: Mapping[Key, Linear]
    """What is left of the goal. The inner products must make a sum of squares, and the rest 0."""
    multipliers: Sequence[Linear]
    is_signed: Sequence[bool]

    @classmethod
    def of(
        cls, field: Field, goal: Form, constraints: Sequence[Constraint], vectors: Sequence[Term]
    ) -> "Pencil":
        entries = {key: {0: coefficient} for key, coefficient in goal.items()}
        for number, constraint in enumerate(constraints, 1):
            for key, coefficient in constraint.form.items():
                entries.setdefault(key, {})[number] = -coefficient
        multipliers = [{number: field.one} for number in range(1, len(constraints) + 1)]
        return cls(field, vectors, entries, multipliers, [not c.is_equation for c in constraints])

    @cached_property
    def unknowns(self) -> list[int]:
        """0, and the numbers of the multipliers that are still free."""
        return sorted({0}.union(*self.multipliers))

    @cached_property
    def signs(self) -> list[Linear]:
        pairs = zip(self.multipliers, self.is_signed, strict=True)
        return [each for each, is_signed in pairs if is_signed and each]

    @property
    def coefficients(self) -> list[Quotient]:
        return [c for each in (*self.entries.values(), *self.multipliers) for c in each.values()]

    def given(self, equations: Iterable[Linear]) -> "Pencil":
        """Where these are 0. Raises `RefusedError` if they cannot be."""
        solved: dict[int, Linear] = {}
        for equation in sorted(equations, key=len):
            if not (equation := self._substituted(equation, solved)):
                continue
            if set(equation) == {0}:
                raise RefusedError("no multipliers fit")
            _, pivot = min((c.size, -number) for number, c in equation.items() if number)
            value = {k: -c / equation[-pivot] for k, c in equation.items() if k != -pivot}
            solved = {k: self._substituted(each, {-pivot: value}) for k, each in solved.items()}
            solved[-pivot] = value
        entries = {key: self._substituted(each, solved) for key, each in self.entries.items()}
        multipliers = [self._substituted(each, solved) for each in self.multipliers]
        entries = {key: each for key, each in entries.items() if each}
        return replace(self, entries=entries, multipliers=multipliers)

    def forced(self) -> "Pencil":
        """The other unknowns cancel, and a zero on the diagonal makes a row of zeros."""
        zeros = [
            each
            for key, each in self.entries.items()
            if len(key) != 2 or any((vector, vector) not in self.entries for vector in key)
        ]
        return self.given(zeros).forced() if zeros else self

    def programs(self, points: Floats) -> list[Program]:
        count, place = points.shape[1], {vector: at for at, vector in enumerate(self.vectors)}
        column = {number: at for at, number in enumerate(self.unknowns)}

        def table(rows: Sequence[Linear]) -> Floats:
            values = np.zeros((count, len(rows), len(column)))
            for at, row in enumerate(rows):
                for number, coefficient in row.items():
                    values[:, at, column[number]] = values_at(coefficient, points)
            return values

        matrices = np.zeros((count, len(column), len(place), len(place)))
        for key, each in self.entries.items():
            if len(key) == 2:
                (a, b), half = (place[vector] for vector in key), table([each])[:, 0] / 2
                matrices[:, :, a, b] += half
                matrices[:, :, b, a] += half
        equations = table([each for key, each in self.entries.items() if len(key) != 2])
        return list(map(Program, matrices, table(self.signs), equations))

    def _substituted(self, linear: Linear, solved: Mapping[int, Linear]) -> Linear:
        if solved.keys().isdisjoint(linear):
            return linear
        return combined((c, solved.get(k, {k: self.field.one})) for k, c in linear.items())
