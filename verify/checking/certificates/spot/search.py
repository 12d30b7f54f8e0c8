"""Looks for points that satisfy hypotheses, by mending one failed comparison after another.

It only proposes: a point counts once `Meaning` finds every hypothesis certainly true there.
"""

import math
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from random import Random
from typing import Any

from flint import arb, fmpq, fmpq_mat

from certiform.verify.checking.certificates.spot import (
    chance,
    classes,
    draws,
    matrices,
    norms,
    series,
)
from certiform.verify.checking.certificates.spot.matrices import Matrix
from certiform.verify.checking.certificates.spot.meaning import Budget, Cell, Meaning, Scope
from certiform.verify.checking.certificates.spot.series import (
    ONE,
    ZERO,
    UndefinedError,
    UnknownError,
)
from certiform.verify.kernel.operators import COMPARISONS
from certiform.verify.kernel.statement import Recurrence
from certiform.verify.kernel.terms import Term

Point = dict[Cell, Any]
"""A cell that has no value yet gets a random one when it is first read."""

MAX_UNKNOWNS = 16
SMALL = 4
"""A "for all" over a matrix with more entries takes most of the budget, so its sizes shrink."""


@dataclass
class Search:
    hypotheses: Sequence[Term]
    recurrences: Sequence[Recurrence]
    random: Random
    budget: Budget
    semantics: Callable[..., Meaning] = Meaning

    def at(self, point: Point) -> Meaning:
        def look_up(cell: Cell) -> Any:
            if cell not in point:
                point[cell] = draws.draw(self.random, cell)
            return point[cell]

        return self.semantics(look_up, self.budget, self.recurrences)

    def satisfy(self, point: Point, repairs: int, kept: Collection[Cell] = ()) -> Meaning | None:
        """Change `point`, sparing `kept` where possible, until the hypotheses certainly hold."""
        for _ in range(repairs + 1):
            meaning = self.at(point)
            for hypothesis in self.hypotheses:
                settled = {*meaning.read, *kept}
                if meaning.truth(hypothesis, {}) != "true":
                    break
            else:
                return meaning
            if self.budget.left < 0:
                break
            with suppress(UndefinedError, UnknownError, RecursionError):
                self._mend(point, *self._culprit(meaning, hypothesis, {}), settled)
        return None

    def perturbed(self, point: Point) -> tuple[Point, list[Cell]]:
        """A point nearby, and the cells that were moved."""
        point, random = dict(point), self.random
        moved = random.sample(list(point), min(len(point), random.randint(1, 2)))
        for cell in moved:
            if random.random() < 0.25 or cell.shape:
                point[cell] = draws.draw(random, cell)
            elif cell.kind == "integer":
                point[cell] += random.choice([-1, 1, 1, 2])
            else:
                point[cell] *= 1 + fmpq(random.choice([-3, -1, 1, 3]), 4 ** random.randint(1, 4))
        return point, moved

    def _culprit(self, meaning: Meaning, formula: Term, scope: Scope) -> tuple[Term, Scope]:
        """A part that is to blame for `formula` not being true."""
        match formula.op:
            case "and" | "or":
                parts = [(part, scope) for part in formula.args]
            case "implies":
                parts = [(formula.args[1], scope)]
            case "almost_surely":
                outcome, body = formula.args
                outcomes = (chance.Outcome(choice=k) for k in range(2 ** len(chance.TABLE_DRAWS)))
                parts = [(body, {**scope, outcome.symbol: each}) for each in outcomes]
            case "forall":
                try:
                    body, scopes, _ = meaning.instances(formula, scope)
                except (UndefinedError, UnknownError):
                    return formula, scope
                parts = [(body, each) for each in scopes]
            case _:
                return formula, scope
        failing = (part for part in parts if meaning.truth(*part) != "true")
        if formula.op == "or":
            self.random.shuffle(parts)
        found = next(failing, None)
        return self._culprit(meaning, *found) if found else (formula, scope)

    def _mend(self, point: Point, atom: Term, scope: Scope, settled: set[Cell]) -> None:
        meaning, random = self.at(point), self.random
        failed = meaning.truth(atom, scope) == "false"
        cells = list(meaning.read)
        unsettled = [cell for cell in cells if cell not in settled]
        if failed and atom.op in ("eq", "matrix_eq") and self._define(point, atom, scope, settled):
            return
        if not cells or self._fit(point, atom, scope):
            return
        candidates = unsettled if unsettled and random.random() < 0.8 else cells
        continuous = [cell for cell in candidates if cell.kind != "integer"]
        cell = random.choice(continuous if continuous and random.random() < 0.85 else candidates)
        family = [other for other in cells if (other.name, other.kind) == (cell.name, cell.kind)]
        if failed and atom.op == "matrix_eq" and cell.kind not in ("integer", "map", "chance"):
            mended = self._solve(point, atom, scope, family)
        elif failed and atom.op in COMPARISONS and not cell.shape and random.random() < 0.9:
            mended = self._cross(point, atom, scope, family if random.random() < 0.6 else [cell])
        else:
            mended = False
        if not mended:
            point[cell] = draws.draw(random, cell)

    def _fit(self, point: Point, atom: Term, scope: Scope) -> bool:
        """Draw a member of a class; centre one where it must have a value; or square a matrix."""
        meaning = self.at(point)

        def cell_of(name: Term) -> Cell:
            value = meaning.value(name, scope)
            return next(cell for cell, each in meaning.read.items() if each is value)

        def centre(name: Term, where: Term, **others: Any) -> bool:
            member = point[cell := cell_of(name)]
            if not isinstance(member, classes.Drawn) or self.random.random() < 0.3:
                return False
            point[cell] = replace(member, centre=meaning.value(where, scope), **others)
            return True

        def bowl(name: Term, lowest: Matrix) -> bool:
            if not isinstance(member := point[cell := cell_of(name)], classes.Drawn):
                return False
            curvature, flat = abs(member.inner), member.slope * ZERO
            point[cell] = replace(
                member,
                inner=curvature,
                outer=curvature,
                kink=ZERO,
                slope=flat,
                centre=lowest.reshape(-1, 1),
            )
            return True

        match atom.op, atom.args:
            case op, (name, *parameters) if op in classes.CLASSES:
                asked = classes.bounds(op, [meaning.value(each, scope) for each in parameters])
                if asked:
                    cell = cell_of(name)
                    point[cell] = draws.member(self.random, cell, asked)
                return asked is not None
            case "smooth_in", (name, bound, norm):
                shape = tuple(max(int(meaning.value(x, scope)), 0) for x in name.point_shape)
                room = norms.stretch(meaning.value(norm, scope), shape)
                less = Term("mul", bound, Term("number", value=Fraction(1, int(room))))
                return self._fit(point, Term("smooth", name, less), scope)
            case "psd" | "pd", (name,) if name.op == "matrix" and not name.indices:
                cell = cell_of(name)
                point[cell] = matrices.product(point[cell], point[cell].T)
                return True
            case "differentiable", (name,):
                return bowl(name, meaning.value(Term("zeros", *name.point_shape), scope))
            case "every", (bound, body):
                # Only of a quadratic is it certain. It is lowest at any point that is fixed.
                values = [each for each in body.subterms() if each.op in ("value", "grad")]
                values = [each for each in values if each.args[0].free <= atom.free]
                fixed = [each.args[1] for each in values if each.free <= atom.free]
                if math.prod(map(int, (meaning.value(x, scope) for x in bound.shape))) > SMALL:
                    point.update({cell: ONE for cell in meaning.read if self.random.random() < 0.5})
                    return True
                if values and self.random.random() < 0.7:
                    name = values[0].args[0]
                    where = fixed[0] if fixed else Term("zeros", *name.point_shape)
                    return where.shape == name.point_shape and bowl(
                        name, meaning.value(where, scope)
                    )
            case "inside", (name, where):
                return centre(name, where)
            case "matrix_eq", (side, other) if side.op in ("grad", "image"):
                return centre(*side.args, slope=meaning.value(other, scope))
        return False

    def _define(self, point: Point, equation: Term, scope: Scope, settled: set[Cell]) -> bool:
        """Give a name that stands alone on one side the value of the other side."""
        for name, other in equation.args, equation.args[::-1]:
            if name.op in ("variable", "function", "matrix") and name.sort != "integer":
                meaning = self.at(point)
                meaning.value(name, scope)
                own = [cell for cell in meaning.read if (cell.name, cell.kind) == name.symbol]
                for cell in own:
                    if cell not in settled or self.random.random() < 0.5:
                        point[cell] = meaning.value(other, scope)
                        return True
        return False

    def _cross(self, point: Point, comparison: Term, scope: Scope, cells: list[Cell]) -> bool:
        """Swap two cells, or scale them all, or shift one, to where a secant meets the boundary."""
        random, start = self.random, {cell: point[cell] for cell in cells}
        if len(cells) == 2 and comparison.op != "eq":
            point.update(zip(cells, reversed(start.values()), strict=True))
            return True
        direction = start if len(cells) > 1 else dict.fromkeys(cells, ONE)
        whole = any(cell.kind == "integer" for cell in cells)

        def gap(step: fmpq) -> fmpq:
            point.update({cell: start[cell] + step * direction[cell] for cell in cells})
            [value] = self.at(point).gaps(comparison, scope)
            return _rational(value)

        probe = ONE if whole else fmpq(1, 64)
        here, there = gap(ZERO), gap(probe)
        if here == there:
            return False
        step = probe * here / (here - there)
        if comparison.op != "eq" and not whole:
            margin = fmpq(random.randint(0, 4), 4 ** random.randint(1, 4))
            step = step * (1 + margin) if step else margin * random.choice([-1, 1])
            if step.height_bits() > 64:
                step = fmpq((step * 2**32).floor(), 2**32)
        if whole:
            step = fmpq(step.ceil() if step > 0 else step.floor()) or fmpq(random.choice([-1, 1]))
        gap(step)
        return True

    def _solve(self, point: Point, equation: Term, scope: Scope, cells: list[Cell]) -> bool:
        """Solve a matrix equation for these cells, if it is linear in them."""
        places = [(c, at) for c in cells for at in range(point[c].size if c.shape else 1)]
        if len(places) > MAX_UNKNOWNS:
            return False

        def shifted(steps: dict[tuple[Cell, int], fmpq]) -> Point:
            moved = point | {cell: point[cell].copy() for cell in cells if cell.shape}
            for (cell, at), step in steps.items():
                if cell.shape:
                    moved[cell].flat[at] += step
                else:
                    moved[cell] += step
            return moved

        def gaps(where: Point) -> list[fmpq]:
            return [_rational(gap) for gap in self.at(where).gaps(equation, scope)]

        here = gaps(point)
        probes = [gaps(shifted({place: ONE})) for place in places]
        if any(len(probe) != len(here) for probe in probes):
            return False
        system = [[*(x - gap for x in row), -gap] for gap, *row in zip(here, *probes, strict=True)]
        steps = {}
        for *row, target in fmpq_mat(system).rref()[0].tolist():
            if pivot := next((p for p, x in zip(places, row, strict=True) if x), None):
                steps[pivot] = target
        solved = shifted(steps)
        if self.at(solved).truth(equation, scope) != "true":
            return False
        point.update(solved)
        return True


def _rational(x: series.Number) -> fmpq:
    return series.floor(x.mid() * 2**32) / 2**32 if isinstance(x, arb) else x
