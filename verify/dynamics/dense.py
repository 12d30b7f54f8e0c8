"""Population dynamics on full k×d matrices, for any update rule.

Nothing here keeps the iterates diagonal, and rounding is not corrected: once a component of
SpecGD reaches its target, the run can leave the exact trajectory, as it would in practice.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np

from certiform.verify.dynamics.population import DataModel, Moments
from certiform.verify.dynamics.recording import record_run
from certiform.verify.dynamics.run import Floats, Run
from certiform.verify.optimizers.base import Optimizer, descend

BLOWN_UP = 1000


@dataclass(frozen=True, eq=False)
class Trajectory:
    """`weights` (t, k, d) and `diagonal` (t, k) from t = 0, up to the last finite iterate."""

    weights: Floats
    diagonal: Floats
    diverged: bool


@dataclass(frozen=True, eq=False)
class DenseRun(Run):
    """A run with its `weights`, of shape (t, k, d)."""

    weights: Floats


def trajectory(moments: Moments, iterates: Iterable[Floats], steps: int) -> Trajectory:
    """The start and the next `steps` iterates. It has diverged if they end before that."""
    weights = np.stack(list(islice(iterates, steps + 1)))
    return Trajectory(weights, moments.diagonal(weights), len(weights) <= steps)


@np.errstate(over="ignore", invalid="ignore")
def iterate(
    moments: Moments, optimizer: Optimizer, steps: int, start: Floats | None = None
) -> Trajectory:
    """Take `steps` steps on any moments, from `start` or from zero."""
    start = np.zeros_like(moments.cross) if start is None else np.asarray(start, float)
    path = trajectory(moments, descend(moments.gradient, optimizer, start), steps)
    return replace(path, diverged=path.diverged or _grows(path.weights))


def _grows(weights: Floats) -> bool:
    """Whether the last step is far longer than the first.

    Stable GD's steps never grow, and a normalised rule's vary by at most the factor √(kd).
    """
    if len(weights) < 3:
        return False
    first, last = np.linalg.norm(weights[[1, -1]] - weights[[0, -2]], axis=(1, 2))
    return bool(last > 2 * np.sqrt(weights[0].size) * first > 0)


def simulate_dense(
    model: DataModel, optimizer: Optimizer, steps: int, start: Floats | None = None
) -> DenseRun:
    """Iterate on the data model, and compute the losses from the weights themselves."""
    return dense_run(model, iterate(model.moments(), optimizer, steps, start))


@np.errstate(over="ignore", invalid="ignore")
def dense_run(model: DataModel, path: Trajectory) -> DenseRun:
    """A trajectory with its losses, as far as they are finite."""
    losses = model.class_loss(path.weights)
    balanced = losses.mean(axis=1)
    end = np.count_nonzero(np.logical_and.accumulate(np.isfinite(balanced)))
    return DenseRun(
        steps=np.arange(end),
        diagonal=path.diagonal[:end],
        class_loss=losses[:end],
        balanced_loss=balanced[:end],
        diverged=bool(path.diverged or end < len(path.weights)),
        weights=path.weights[:end],
    )


def record_dense(model: DataModel, optimizer: Optimizer, steps: Sequence[int]) -> Run:
    """A run from zero that keeps no matrices, for a rule of which nothing is known.

    Its steps may grow by design, so it has diverged only if it overflows, or if its balanced loss
    ends above `BLOWN_UP` times the first.
    """
    moments = model.moments()
    start = np.zeros_like(moments.cross)

    def measure(weights: Floats) -> tuple[Floats, Floats]:
        return moments.diagonal(weights), model.class_loss(weights)

    run = record_run(descend(moments.gradient, optimizer, start), measure, steps, len(start))
    diverged = run.diverged or run.balanced_loss[-1] > BLOWN_UP * model.balanced_loss(start)
    return replace(run, diverged=bool(diverged))
