"""Points, in floating point, at which the facts about the parameters hold."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import reduce
from typing import Any

import numpy as np
from numpy.typing import NDArray

from certiform.verify.kernel.building import sub
from certiform.verify.kernel.normal import expanded
from certiform.verify.kernel.numbers import exact
from certiform.verify.kernel.operators import OPERATORS
from certiform.verify.kernel.terms import Term
from certiform.verify.prover.engine.state import FAILURES
from certiform.verify.prover.numbers import balls
from certiform.verify.prover.numbers.atoms import has_matrices, root_degree
from certiform.verify.prover.numbers.function_field import Quotient, Root, evaluated
from certiform.verify.prover.numbers.solver_models import models
from certiform.verify.prover.squares.parameters import Parameters

Floats = NDArray[np.float64]

DRAWS = 3_000
POINTS = 120
WALKS = 12
WHOLE_SCALE = 4
SOLVER_SECONDS = 0.5


def values_at(quotient: Quotient, points: Floats) -> Floats:
    """`points` has a row for each atom, and a column for each point."""
    with np.errstate(all="ignore"):
        return np.asarray(np.zeros(points.shape[1]) + quotient.at(list(points)))


def solved(root: Root, values: Sequence[Any], side: Any, convert: Any = float) -> Any:
    """The root on one side, 1 or −1, of the vertex of its quadratic."""
    lead, slope, constant = (evaluated(each, values, convert) for each in root[1:])
    middle = slope / lead / 2
    return middle + side * np.sqrt(middle * middle + constant / lead)


class Region:
    def __init__(self, parameters: Parameters) -> None:
        self._parameters, self._field = parameters, parameters.field
        self._random = np.random.default_rng(0)
        self._values: dict[Term, Quotient] = {}
        with np.errstate(all="ignore"):
            inner = self._allowed(self._drawn(0.7))
            inner = inner if inner.shape[1] >= POINTS else self._spread(inner)
            self.inner: Floats = inner[:, :POINTS]
            """Points of moderate size, in general position. The most central come first."""
            if inner.size:
                self.inner = self._by_centrality(self.inner)
            wide = self._allowed(self._drawn(2.5))[:, :POINTS]
            self.points: Floats = np.hstack([self.inner, wide, self._near_edges(self.inner)])
            """Those, and points at other scales and near the boundary."""

    def climbed(self, score: Callable[[Floats], Floats], rounds: int) -> Floats:
        """Points of high score, the highest first, by random steps from the best so far."""
        points = self.points
        with np.errstate(all="ignore"):
            for _ in range(rounds):
                best = points[:, np.argsort(-score(points))[: POINTS // 6]]
                starts = np.tile(best, 12)
                reach = 10 ** self._random.uniform(-2.5, 0, starts.shape[1])
                moves = self._random.normal(size=starts.shape) * self._random.integers(
                    0, 2, starts.shape
                )
                points = np.hstack([best, self._allowed(starts * (1 + reach * moves))])
        return best

    def _drawn(self, spread: float) -> Floats:
        shape = max(len(self._field.atoms), 1), DRAWS
        sizes = np.exp(self._random.normal(-0.2, spread, shape))
        for atom, at in self._field.place.items():
            sizes[at] *= WHOLE_SCALE if atom.sort == "integer" else 1
        return np.asarray(sizes * self._random.choice([1, -1], shape, p=[0.85, 0.15]))

    def _allowed(self, points: Floats) -> Floats:
        points = self._completed(points)
        return points[:, self._holds(points)]

    def _holds(self, points: Floats) -> NDArray[np.bool_]:
        truths = [self._truth(fact.formula, points) for fact in self._parameters.facts]
        for atom in filter(root_degree, self._field.atoms):
            truths.append(self._value(atom, points) >= 0)
        return np.asarray(np.all([np.isfinite(points).all(axis=0), *truths], axis=0))

    def _completed(self, points: Floats) -> Floats:
        """Whole numbers are rounded, and roots and known functions get their values."""
        points, place, free = points.copy(), self._field.place, self._parameters.free
        for atom in free:
            if atom.sort == "integer":
                points[place[atom]] = np.round(points[place[atom]])
        sides = {root.atom: np.sign(points[place[root.atom]]) for root in self._field.roots}
        for _ in range(2):
            for root in self._field.roots:
                side = 1 if root_degree(root.atom) and not root.slope else sides[root.atom]
                points[place[root.atom]] = solved(root, list(points), side)
            for atom in free:
                function = getattr(np, OPERATORS[atom.op].numpy, None)
                if not atom.free:
                    points[place[atom]] = float(balls.value(atom, {}))
                elif function and not has_matrices(atom):
                    first, *rest = (self._value(arg, points) for arg in atom.args)
                    points[place[atom]] = reduce(function, rest, first) if rest else function(first)
        return points

    def _value(self, term: Term, points: Floats) -> Floats:
        if term not in self._values:
            self._values[term] = self._parameters.value(expanded(term))
        return values_at(self._values[term], points)

    def _truth(self, formula: Term, points: Floats) -> NDArray[np.bool_]:
        if formula.op in ("and", "or", "not"):
            parts = np.array([self._truth(part, points) for part in formula.args], dtype=bool)
            parts = parts.reshape(len(formula.args), points.shape[1])
            some = np.asarray(parts.any(axis=0))
            return {"and": np.asarray(parts.all(axis=0)), "or": some, "not": ~some}[formula.op]
        gap = self._value(sub(*formula.args), points)
        return {"lt": gap < 0, "le": gap <= 0, "eq": abs(gap) < 1e-12}[formula.op]

    def _spread(self, points: Floats) -> Floats:
        """More points of a narrow region, by random walks from a few."""
        if not points.size:
            points = self._allowed(self._drawn(2.0))
        if not points.size:
            points = self._allowed(self._solution())
        if not points.size:
            return points
        points = points[:, np.arange(POINTS) % points.shape[1]]
        for _ in range(WALKS):
            reach = 10 ** self._random.uniform(-3, 0, POINTS)
            step = reach * (abs(points) + 0.01) * self._random.normal(size=points.shape)
            moved = self._completed(points + step)
            points = np.where(self._holds(moved), moved, points)
        return points

    def _solution(self) -> Floats:
        """Points at and around one that z3 finds."""
        formulas = [fact.formula for fact in self._parameters.facts]
        names = [atom for atom in self._field.atoms if atom.op == "variable"]
        points = self._drawn(0.7)
        with suppress(*FAILURES):
            for found in models(formulas, names, SOLVER_SECONDS):
                values = {x: found[x.value[0]] for x in names}
                known = {x: v for x, v in values.items() if isinstance(v, Fraction)}
                centres = balls.values_of({x: exact(v) for x, v in known.items()})
                reach = 10 ** self._random.uniform(-7, -1, DRAWS)
                for atom, at in self._field.place.items():
                    if atom.free <= {x.symbol for x in known} and not has_matrices(atom):
                        centre = float(balls.value(atom, centres))
                        points[at] = centre + reach * self._random.normal(size=DRAWS)
                break
        return points

    def _by_centrality(self, points: Floats) -> Floats:
        """Central points are far from each boundary, and from 0 and infinity."""
        margins = [np.ones(points.shape[1])]
        for term in (*self._values, *self._field.atoms):
            size = abs(self._value(term, points))
            if size.any():
                size = size / np.median(size[size > 0])
                margins.append(np.minimum(size, 1 / size))
        return points[:, np.argsort(-np.min(margins, axis=0), kind="stable")]

    def _near_edges(self, points: Floats) -> Floats:
        """Each point moves towards one outside the region, for as long as it stays inside."""
        outside = points * np.exp(self._random.normal(0, 1.5, points.shape))
        outside *= self._random.choice([1, -1], points.shape, p=[0.8, 0.2])
        for _ in range(WALKS):
            middle = self._completed((points + outside) / 2)
            inside = self._holds(middle)
            points, outside = np.where(inside, middle, points), np.where(inside, outside, middle)
        return points
