"""Exact multipliers that turn a goal, less multiples of some constraints, into a sum of squares.

A semidefinite program at a few values of the parameters says which constraints are needed. Linear
equations over the parameters then fix the multipliers, each equation being kept only if the
program can still be solved.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from itertools import combinations
from typing import NamedTuple

import numpy as np
from flint import ctx
from numpy.typing import NDArray

from certiform.verify.kernel.rules import RefusedError
from certiform.verify.kernel.terms import Term
from certiform.verify.prover.gram.faces import BITS, Reader, null_vectors
from certiform.verify.prover.gram.forms import Form, Square, Vector, combined, pair, squares
from certiform.verify.prover.gram.pencil import Constraint, Linear, Pencil
from certiform.verify.prover.gram.quotients import Field, Quotient
from certiform.verify.prover.gram.region import Floats, values_at
from certiform.verify.prover.gram.scaling import Units, units
from certiform.verify.prover.gram.sdp import RADIUS, TOLERANCE, Program
from certiform.verify.prover.numeric import simplest

FIRST_POINTS = 3
ROUNDS = 4


class InfeasibleError(RefusedError):
    """No multipliers exist at one point. The goal is false there, or does not follow this way."""

    def __init__(self, point: Floats) -> None:
        super().__init__("no combination of the inequalities gives it")
        self.point = point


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
        for _ in range(ROUNDS):
            support = self._support(pencil, chosen, variant)
            try:
                found = self._certificate(support, chosen)
            except (RefusedError, ZeroDivisionError, np.linalg.LinAlgError):
                break
            if best is None or found.holds.sum() > best.holds.sum():
                best = found
            if not (missed := [int(at) for at in np.flatnonzero(~found.holds) if at not in chosen]):
                break
            chosen += sorted({missed[0], missed[len(missed) // 2]})
        if best is None or not best.holds[:inner].any():
            raise RefusedError("no exact multipliers are found")
        return best

    def _support(self, pencil: Pencil, chosen: list[int], variant: int) -> list[int]:
        """Constraints that are enough at the chosen points, and of which none can be spared."""
        programs = [_balanced(each) for each in pencil.programs(self.points[:, chosen])]
        sizes = np.zeros(len(pencil.unknowns))
        for at, program in zip(chosen, programs, strict=True):
            solution = program.on(program.basis()).margin(strictly=False)
            if solution.margin < -TOLERANCE:
                raise InfeasibleError(self.points[:, at])
            sizes = np.maximum(sizes, abs(solution.unknowns))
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
        solution = program.on(program.basis()).margin(strictly=False)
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
        """With one more equation, which the points allow. If there is none, a point is given up."""
        for equation in _equations(pencil, points, letters):
            with suppress(RefusedError):
                narrower = pencil.given([equation]).forced()
                if all(map(self._is_feasible, map(_balanced, narrower.programs(points)))):
                    return narrower, points
        if points.shape[1] == 1:
            raise RefusedError("no exact multipliers are found")
        return pencil, points[:, :-1]


def _balanced(program: Program) -> Program:
    """With each unknown, and each row, scaled to size 1."""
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


def _fixing(pencil: Pencil, number: int, value: Fraction) -> Linear:
    field = pencil.field
    return combined([(field.one, {number: field.one}), (field.number(-value), {0: field.one})])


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
            return pencil.given(_fixing(pencil, number, value) for number, value in pairs)
    raise RefusedError("no exact multipliers are found")


def _equations(pencil: Pencil, points: Floats, letters: list[Quotient]) -> Iterator[Linear]:
    """Guesses, as a person would make them: let a term cancel, or take a simple number."""
    moving = {key: each for key, each in pencil.entries.items() if set(each) != {0}}
    yield from (each for each in pencil.signs if set(each) != {0})
    programs = [each.on(each.basis()) for each in pencil.programs(points)]
    ranges = {}
    for at, number in enumerate(pencil.unknowns[1:], 1):
        ranges[number] = [np.array([p.extreme(at, side) for p in programs]) for side in (-1, 1)]
        low, high = ranges[number][0].max() - 1e-6, ranges[number][1].min() + 1e-6
        if low < high and (value := simplest(Fraction(low), Fraction(high))).denominator <= 4:
            yield _fixing(pencil, number, value)
    yield from sorted(moving.values(), key=lambda each: sum(c.size[0] for c in each.values()))
    yield from _vertices(pencil)
    for number, (lows, highs) in ranges.items():
        yield from _fitted(pencil, number, points, letters, lows, np.minimum(highs, RADIUS / 10))


def _vertices(pencil: Pencil) -> Iterator[Linear]:
    """Where a 2 × 2 principal minor is greatest along one unknown."""
    entries, field = pencil.entries, pencil.field
    for a, b in combinations([v for v in pencil.vectors if (v, v) in entries], 2):
        first, second, across = entries[a, a], entries[b, b], entries.get(pair(a, b), {})
        for number in pencil.unknowns[1:]:
            slopes = [each.get(number, field.zero) for each in (second, first, across)]
            slopes[-1] *= field.number(Fraction(-1, 2))
            if number in (slope := combined(zip(slopes, (first, second, across), strict=True))):
                yield slope


def _fitted(
    pencil: Pencil,
    number: int,
    points: Floats,
    letters: list[Quotient],
    lows: Floats,
    highs: Floats,
) -> Iterator[Linear]:
    """A multiple of a short product of letters, or of a constant, that stays within the bounds."""
    field = pencil.field
    factors = [x for letter in letters for x in (letter, field.one - letter, field.one + letter)]
    factors += [field.one / each for each in factors]
    for shape in field.one, *factors, *(a * b for a, b in combinations(factors, 2)):
        if not (abs(values := values_at(shape, points)) > 1e-9).all():
            continue
        ends = np.sort([lows, highs] / values, axis=0)
        if (low := ends[0].max()) < (high := ends[1].min()):
            room = (high - low) / 4
            value = field.number(simplest(Fraction(low + room), Fraction(high - room))) * shape
            yield combined([(field.one, {number: field.one}), (-value, {0: field.one})])
