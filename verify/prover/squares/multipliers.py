"""Exact multipliers that turn a goal, less multiples of some constraints, into a sum of squares.

A semidefinite program at a few values of the parameters says which constraints are needed. Linear
equations over the parameters then fix the multipliers, each equation being kept only if the
program can still be solved.
"""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple

import numpy as np
from flint import ctx
from numpy.typing import NDArray

from certiform.verify.kernel.rules import RefusedError
from certiform.verify.kernel.terms import Term
from certiform.verify.prover.numbers.balls import simplest
from certiform.verify.prover.numbers.function_field import Field, Quotient
from certiform.verify.prover.squares.facial_reduction import BITS, Reader, null_vectors
from certiform.verify.prover.squares.linear_forms import (
    Form,
    Square,
    Vector,
    combined,
    pair,
    squares,
)
from certiform.verify.prover.squares.multiplier_guesses import fixing, guesses
from certiform.verify.prover.squares.multiplier_system import Constraint, Linear, Pencil
from certiform.verify.prover.squares.parameter_region import Floats, values_at
from certiform.verify.prover.squares.scaling import Units, units
from certiform.verify.prover.squares.sdp import RADIUS, TOLERANCE, Program, Solution

FIRST_POINTS = 3
ROUNDS = 4
MANY_CONSTRAINTS = 30
"""With more, the search for those that are needed starts from the least multipliers."""


class InfeasibleError(RefusedError):
    """No multipliers exist at one point. The goal is false there, or does not follow this way."""

    def __init__(self, point: Floats, solution: Solution) -> None:
        super().__init__("no combination of the inequalities gives it")
        self.point = point
        is_moderate = abs(solution.unknowns).max() < RADIUS / 10
        self.is_clear = solution.margin < -100 * TOLERANCE and is_moderate


class Certificate(NamedTuple):
    """The goal is the constraints times their multipliers, plus the squares."""

    multipliers: list[Quotient]
    squares: list[Square]
    holds: NDArray[np.bool_]
    """For each point, whether no weight has the wrong sign."""


@dataclass(frozen=True)
class Problem:
    field: Field
    goal: Form
    constraints: Sequence[Constraint]
    vectors: Sequence[Term]
    points: Floats
    """Values of the parameters: a row for each atom, and the best-conditioned columns first."""
    check_time: Callable[[], object]

    def solve(self, inner: int = 1, variant: int = 0) -> Certificate:
        """A certificate that holds at as many points as were achieved. Raises `RefusedError`.

        The first `inner` points are of moderate size. Each `variant` tries other constraints first.
        """
        pencil = Pencil.of(self.field, self.goal, self.constraints, self.vectors)
        chosen = sorted(
            {(variant + inner * k // FIRST_POINTS) % inner for k in range(FIRST_POINTS)}
        )
        is_constant = not any(a.free for c in pencil.coefficients for a in c.atoms)
        chosen, best = chosen[:1] if is_constant else chosen, None
        support: list[int] | None = None
        for _ in range(ROUNDS):
            try:
                support = self._support(pencil, chosen, variant, support)
            except InfeasibleError as error:
                if best is None or error.is_clear:
                    raise
                break
            try:
                found = self._certificate(support, chosen)
            except (RefusedError, ZeroDivisionError, np.linalg.LinAlgError):
                break
            if best is None or found.holds.sum() > best.holds.sum():
                best = found
            if not (missed := [int(at) for at in np.flatnonzero(~found.holds) if at not in chosen]):
                break
            chosen += sorted({missed[0], missed[len(missed) // 2], missed[-1]})
        if best is None or not best.holds[:inner].any():
            raise RefusedError("no exact multipliers are found")
        return best

    def _support(
        self, pencil: Pencil, chosen: list[int], variant: int, last: list[int] | None
    ) -> list[int]:
        """Constraints that are enough at the chosen points, and of which none can be spared."""
        programs = [_balanced(each) for each in pencil.programs(self.points[:, chosen])]
        if last and all(self._is_feasible(each.only([k + 1 for k in last])) for each in programs):
            return last
        sizes = np.zeros(len(pencil.unknowns))
        for at, program in zip(chosen, programs, strict=True):
            if not program.is_finite:
                continue
            solution = program.compact().margin(strictly=False)
            if solution.margin < -TOLERANCE:
                raise InfeasibleError(self.points[:, at], solution)
            found = solution.unknowns
            if len(self.constraints) > MANY_CONSTRAINTS:
                costs = np.array([0.0 if each.is_equation else 1.0 for each in self.constraints])
                found = program.compact().cheapest(costs)
                found[abs(found) < 1e-3] = 0
            sizes = np.maximum(sizes, abs(found))
        if variant:
            sizes *= np.exp(np.random.default_rng(variant).normal(0, 2, len(sizes)))
        needed = set[Term]().union(*(c.atoms for c in self.goal.values()))
        foreign = [
            {a for c in each.form.values() for a in c.atoms} - needed for each in self.constraints
        ]
        kept = sorted(
            pencil.unknowns[1:],
            key=lambda k: (self.constraints[k - 1].is_preferred, -len(foreign[k - 1]), sizes[k]),
        )

        def spare(some: list[int]) -> None:
            rest = [k for k in kept if k not in some]
            for at, program in enumerate(programs):
                if not self._is_feasible(program.only(rest)):
                    programs.insert(0, programs.pop(at))
                    if len(some) > 1:
                        spare(some[: len(some) // 2])
                        spare(some[len(some) // 2 :])
                    return
            kept[:] = rest

        idle = [k for k in kept if sizes[k] <= 1e-5]
        for some in idle, [k for k in kept if k not in idle]:
            if some:
                spare(some)
        return sorted(k - 1 for k in kept)

    def _is_feasible(self, program: Program) -> bool:
        self.check_time()
        if not program.is_finite:
            return True
        solution = program.compact().margin(strictly=False)
        return solution.margin > -TOLERANCE / 4

    def _certificate(self, support: list[int], chosen: list[int]) -> Certificate:
        field, constraints = self.field, [self.constraints[at] for at in support]
        forms = [self.goal, *(each.form for each in constraints)]
        scales = units(field, forms, self.points)
        goal, *plain = ({key: scales.without(c) for key, c in form.items()} for form in forms)
        unitless = [each._replace(form=form) for each, form in zip(constraints, plain, strict=True)]
        pencil = Pencil.of(field, goal, unitless, self.vectors).forced()
        with ctx.workprec(BITS + 100):
            pencil = self._settled(pencil, self.points[:, chosen], scales)
        multipliers = [field.zero] * len(self.constraints)
        for number, (at, value) in enumerate(zip(support, pencil.multipliers, strict=True), 1):
            multipliers[at] = value.get(0, field.zero) * scales.of_multiplier(number)
        taken = (
            (-m, each.form) for m, each in zip(multipliers, self.constraints, strict=True) if m
        )
        if (found := squares(combined([(field.one, self.goal), *taken]), field)) is None:
            raise RefusedError("what is left is not a sum of squares")
        weights = [
            m for m, c in zip(multipliers, self.constraints, strict=True) if not c.is_equation
        ]
        weights += [square.weight for square in found]
        signs = [values_at(weight, self.points) >= 0 for weight in (field.one, *weights) if weight]
        return Certificate(multipliers, found, np.logical_and.reduce(signs))

    def _settled(self, pencil: Pencil, points: Floats, scales: Units) -> Pencil:
        """With no unknown left."""
        while pencil.unknowns[1:]:
            self.check_time()
            [program] = pencil.programs(points[:, :1])
            if not program.is_finite:
                raise RefusedError("a multiplier has a pole")
            basis = program.basis()
            solution = (program := program.on(basis)).margin()
            if solution.margin < -10 * TOLERANCE:
                raise RefusedError("no exact multipliers are found")
            reader = Reader(pencil, points[:, 0], scales.without, self.check_time)
            if solution.margin < TOLERANCE / 4:
                is_tight = solution.slacks > np.maximum(
                    30 * program.signs @ solution.unknowns, 1e-5
                )
                zeros = [sign for sign, tight in zip(pencil.signs, is_tight, strict=True) if tight]
                for vector in (
                    [] if zeros else null_vectors(pencil, basis, program, solution, reader)
                ):
                    zeros += _image(pencil, vector)
                pencil = pencil.given(zeros).forced()
            elif not reader.letters:
                pencil = _rounded(pencil, program, solution.unknowns)
            else:
                pencil, points = self._narrowed(pencil, points, reader.letters)
        return pencil

    def _narrowed(
        self, pencil: Pencil, points: Floats, letters: list[Quotient]
    ) -> tuple[Pencil, Floats]:
        """With one more equation, which the points allow. If there is none, a point is given up.

        The last equation is held against all the points of the region, which is cheap.
        """
        complete: list[tuple[int, Pencil]] = []
        for equation in guesses(pencil, points, letters):
            self.check_time()
            with suppress(RefusedError, ZeroDivisionError):
                narrower = pencil.given([equation]).forced()
                if narrower.unknowns[1:]:
                    if all(map(self._is_feasible, map(_balanced, narrower.programs(points)))):
                        return narrower, points
                elif _holds(narrower, points[:, :1]).all():
                    if (holds := _holds(narrower, self.points)).all():
                        return narrower, points
                    complete.append((holds.sum(), narrower))
        if complete:
            return max(complete, key=lambda each: each[0])[1], points
        if points.shape[1] == 1:
            raise RefusedError("no exact multipliers are found")
        return pencil, points[:, : max(points.shape[1] - 2, 1)]


def _holds(pencil: Pencil, points: Floats) -> NDArray[np.bool_]:
    """Where a pencil with no unknown seems to be a certificate."""
    programs = pencil.programs(points)
    matrices = np.nan_to_num([each.matrices[0] for each in programs], posinf=0, neginf=0)
    sizes = np.hstack([np.linalg.eigvalsh(matrices), [each.signs[:, 0] for each in programs]])
    return np.asarray(
        (sizes >= -1e-11 * abs(sizes).max(axis=1, keepdims=True, initial=1)).all(axis=1)
    )


def _balanced(program: Program) -> Program:
    """With each unknown, and each row, scaled to size 1."""
    if not program.is_finite:
        return program
    rows = np.vstack([program.matrices.reshape(len(program.matrices), -1).T, program.equations])
    sizes = abs(rows).max(axis=0, initial=0)
    sizes[sizes == 0] = 1
    signs = program.signs / sizes
    signs /= np.maximum(abs(signs).max(axis=1, keepdims=True), 1e-300)
    return Program(program.matrices / sizes[:, None, None], signs, program.equations / sizes)


def _image(pencil: Pencil, vector: Vector) -> list[Linear]:
    """Twice the matrix times a vector."""
    return [
        combined(
            (c + c if row == column else c, pencil.entries.get(pair(row, column), {}))
            for column, c in vector.items()
        )
        for row in pencil.vectors
    ]


def _rounded(pencil: Pencil, program: Program, unknowns: Floats) -> Pencil:
    """The shortest fractions near a point inside the feasible set that are inside it too."""
    for digits in range(13):
        reach = Fraction(1, 2 * 10**digits)
        near = [simplest(Fraction(x) - reach, Fraction(x) + reach) for x in unknowns[1:]]
        if digits > 1:
            near = [Fraction(round(x * 10**digits), 10**digits) for x in unknowns[1:]]
        values = np.array([1, *near], dtype=float)
        sizes = np.linalg.eigvalsh(np.tensordot(values, program.matrices, 1))
        if np.append(sizes, program.signs @ values).min(initial=1) > 1e-12:
            pairs = zip(pencil.unknowns[1:], near, strict=True)
            return pencil.given(
                fixing(number, pencil.field.number(value)) for number, value in pairs
            )
    raise RefusedError("no exact multipliers are found")
