"""Moves many points at once to where all the outputs of a program are at least 0.

The method is Gauss and Newton's, on the outputs that are negative, with the shortest step. So a
point ends on the boundary of what it violated, and that is where a wrong constant shows.
"""

import numpy as np
from numpy.typing import NDArray

from certiform.verify.kernel.clock import now
from certiform.verify.review.slips.slacks import ROUNDING
from certiform.verify.review.slips.tape import Array, Program

ITERATIONS = 30
PATIENCE = 6
"""A point is given up after this many steps that have not halved its violation."""
WORK, FEWEST = 1e6, 3
"""In a large model fewer points are moved, so that a step takes about this many operations."""
ACTIVE_SETS = 4
"""How often one step reconsiders which outputs it has to raise."""
DAMPING = 1e-9
DIFFERENCE = 1e-7
LONGEST_STEP = 0.9
"""Relative to an unknown's size, so that a sign seldom changes unless it has to."""
SMALL = 0.1
"""An unknown is taken to be of at least this size."""
HUGE = 1e3
"""Points further out are given up, since rounding could decide a formula there."""


def projected(
    program: Program,
    points: Array,
    moving: NDArray[np.intp],
    deadline: float,
    enough: int,
) -> tuple[Array, NDArray[np.bool_]]:
    """Only the `moving` unknowns change. It says which points arrived, and stops at `enough`."""
    points, count = points.copy(), points.shape[1]
    arrived, best, idle = np.zeros(count, bool), np.full(count, np.inf), np.zeros(count)
    work = (program.size + len(moving) ** 2 / 4) * len(moving) + 1
    live = np.arange(count)[: max(FEWEST, int(WORK / work))]
    for _ in range(ITERATIONS):
        slacks = program(points[:, live])
        violation = -slacks.min(axis=0, initial=0.0)
        is_sound = np.isfinite(slacks).all(axis=0) & (abs(points[:, live]) < HUGE).all(axis=0)
        arrived[live] = is_sound & (violation <= ROUNDING)
        has_gained = violation < best[live] / 2
        idle[live] = np.where(has_gained, 0, idle[live] + 1)
        best[live] = np.where(has_gained, violation, best[live])
        goes_on = is_sound & ~arrived[live] & (idle[live] < PATIENCE)
        live, slacks = live[goes_on], slacks[:, goes_on]
        if not (len(live) and len(moving)) or arrived.sum() >= enough or now() > deadline:
            break
        points[np.ix_(moving, live)] += _steps(program, points[:, live], slacks, moving)
    return points, arrived


def _steps(program: Program, points: Array, slacks: Array, moving: NDArray[np.intp]) -> Array:
    size, count = len(moving), points.shape[1]
    scales = abs(points[moving]) + SMALL
    nudged = np.repeat(points[:, :, None], size, axis=2)
    nudged[moving, :, np.arange(size)] += DIFFERENCE * scales
    changes = program(nudged.reshape(len(points), -1)).reshape(-1, count, size) - slacks[..., None]
    jacobian = changes.swapaxes(0, 1) / DIFFERENCE  # by point, output and unknown
    jacobian[~np.isfinite(jacobian)] = 0.0
    lengths = np.sqrt(np.einsum("pou,pou->po", jacobian, jacobian))[..., None] + 1e-4
    jacobian, levels = jacobian / lengths, slacks.T[..., None] / lengths
    is_active = levels < ROUNDING
    for _ in range(ACTIVE_SETS):
        used = is_active.any(axis=(0, 2))
        active = (jacobian[:, used] * is_active[:, used]).swapaxes(1, 2)
        violation = np.minimum(levels, 0).min(axis=1, keepdims=True)
        damping = (DAMPING + 1e-3 * np.minimum(violation**2, 1)) * np.eye(size)
        step = np.linalg.solve(active @ active.swapaxes(1, 2) + damping, -active @ levels[:, used])
        is_violated = levels + jacobian @ step < -ROUNDING
        if not (is_violated & ~is_active).any():
            break
        is_active = levels + jacobian @ step < ROUNDING
    longest = abs(step).max(axis=1, keepdims=True)
    return np.asarray((step * LONGEST_STEP / np.maximum(longest, LONGEST_STEP))[..., 0].T * scales)
