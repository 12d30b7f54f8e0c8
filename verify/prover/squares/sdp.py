"""Semidefinite programs in floating point. Their answers are only proposals."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple

import clarabel
import numpy as np
from scipy import sparse

from certiform.verify.kernel.rules import RefusedError
from certiform.verify.prover.squares.parameter_region import Floats

RADIUS = 1e3
"""No unknown is larger than this, once the forms have been scaled to size 1."""
TOLERANCE = 1e-7


class Solution(NamedTuple):
    margin: float
    unknowns: Floats
    """The first is 1."""
    gram: Floats
    """The dual matrix: inner products at which no choice of the unknowns does better."""
    slacks: Floats
    """The dual value of each sign."""
    values: Floats
    """The dual value of each equation."""


@dataclass(frozen=True)
class Program:
    """Choose u, with u₀ = 1, so that Σ uₖ·matrices[k] ⪰ 0, signs·u ≥ 0 and equations·u = 0."""

    matrices: Floats
    signs: Floats
    equations: Floats

    def only(self, unknowns: Sequence[int]) -> "Program":
        """With the other unknowns set to 0."""
        kept = [0, *unknowns]
        return Program(self.matrices[kept], self.signs[:, kept], self.equations[:, kept])

    @property
    def is_finite(self) -> bool:
        return all(np.isfinite(part).all() for part in (self.matrices, self.signs, self.equations))

    def basis(self) -> list[int]:
        """The earliest coordinates that leave out the matrices' common null space."""
        size = self.matrices.shape[1]
        columns, chosen = self.matrices.reshape(len(self.matrices) * size, size).copy(), []
        for at in range(size):
            if (length := np.linalg.norm(columns[:, at])) > 1e-9:
                chosen.append(at)
                direction = columns[:, at] / length
                columns -= np.outer(direction, direction @ columns)
        return chosen

    def compact(self) -> "Program":
        """On its basis, and with equations for each row whose diagonal entry is always 0."""
        is_flat = ~np.diagonal(self.matrices, axis1=1, axis2=2).any(axis=0)
        rows = self.matrices[:, is_flat].reshape(len(self.matrices), -1).T
        program = Program(self.matrices, self.signs, np.vstack([self.equations, rows]))
        program = program.on(list(np.flatnonzero(~is_flat)))
        return program.on(program.basis())

    def on(self, basis: Sequence[int]) -> "Program":
        return Program(self.matrices[:, basis][:, :, basis], self.signs, self.equations)

    def margin(self, strictly: bool = True) -> Solution:
        """The most by which the matrix, and the signs if `strictly`, can exceed 0; at most 1."""
        return self._solved(np.zeros(len(self.matrices) - 1), 1, strictly)

    def cheapest(self, costs: Floats) -> Floats:
        """The unknowns of least cost. It is only rough where the margin is 0."""
        return self._solved(costs, 0, True).unknowns

    def extreme(self, unknown: int, side: int) -> float:
        """The greatest value of an unknown, or with `side` −1 its least."""
        cost = -side * np.eye(len(self.matrices))[unknown, 1:]
        return float(self.cheapest(cost)[unknown])

    def _solved(self, cost: Floats, most: float, strictly: bool) -> Solution:
        count, size, _ = self.matrices.shape
        columns, rows = np.tril_indices(size)
        weights = np.where(rows == columns, 1, np.sqrt(2))
        equations = self.equations[abs(self.equations).sum(axis=1) > 0]
        is_live = abs(self.signs).sum(axis=1) > 0
        unit = np.eye(count)
        # Each block's rows are affine in the unknowns, less the margin times a column.
        blocks = [
            (clarabel.ZeroConeT, len(equations), equations, 0),
            (clarabel.NonnegativeConeT, is_live.sum(), self.signs[is_live], 1 if strictly else 0),
            (clarabel.NonnegativeConeT if most else clarabel.ZeroConeT, 1, most * unit[:1], 1),
            (clarabel.SecondOrderConeT, count, np.vstack([RADIUS * unit[:1], unit[1:]]), 0),
            (
                clarabel.PSDTriangleConeT,
                size,
                (self.matrices[:, rows, columns] * weights).T,
                np.where(rows == columns, 1, 0),
            ),
        ]
        table = np.vstack([np.column_stack([a, np.zeros(len(a)) - t]) for _, _, a, t in blocks])
        solution = _solution(
            _no_curvature(count),
            np.append(cost, -1.0),
            sparse.csc_matrix(-table[:, 1:]),
            table[:, 0],
            [cone(int(dimension)) for cone, dimension, _, _ in blocks if dimension],
        )
        *unknowns, margin = solution.x
        if "Infeasible" in str(solution.status) or not np.isfinite(margin):
            margin = -np.inf
        duals = np.split(np.array(solution.z), np.cumsum([len(a) for _, _, a, _ in blocks[:-1]]))
        of_equations, of_signs, _, _, of_matrix = duals
        gram, slacks = np.zeros((size, size)), np.zeros(len(self.signs))
        gram[rows, columns] = gram[columns, rows] = of_matrix / weights
        slacks[is_live] = of_signs
        values = np.zeros(len(self.equations))
        values[abs(self.equations).sum(axis=1) > 0] = of_equations
        return Solution(margin, np.array([1, *unknowns]), gram, slacks, values)


def _solution(*problem: object) -> Any:
    """Clarabel can panic on an ill-conditioned problem. That fails the tactic, and no more."""
    try:
        return clarabel.DefaultSolver(*problem, _settings()).solve()
    except BaseException as error:
        if type(error).__name__ != "PanicException":  # Rust's binding exports no such class.
            raise
        raise RefusedError(f"the semidefinite solver gave up: {error}") from error


@cache
def _no_curvature(count: int) -> sparse.csc_matrix:
    return sparse.csc_matrix((count, count))


@cache
def _settings() -> clarabel.DefaultSettings:
    settings = clarabel.DefaultSettings()
    settings.verbose, settings.max_threads, settings.max_iter = False, 1, 60
    settings.tol_gap_abs = settings.tol_gap_rel = settings.tol_feas = 1e-9
    settings.chordal_decomposition_enable = settings.presolve_enable = False
    return settings
