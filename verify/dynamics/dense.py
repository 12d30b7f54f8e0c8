"""Population dynamics on full k×d matrices, for any update rule.

Nothing here keeps the iterates diagonal, and rounding is not corrected: once a component of
SpecGD reaches its target, the run can leave the exact trajectory, as it would in practice.
"""

from dataclasses import dataclass

import numpy as np

from certiform.verify.dynamics.population import DataModel, Moments
from certiform.verify.dynamics.run import Floats, Run
from certiform.verify.optimizers.base import DivergedError, Optimizer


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


@np.errstate(over="ignore", invalid="ignore")
def iterate(
    moments: Moments, optimizer: Optimizer, steps: int, start: Floats | None = None
) -> Trajectory:
    """Take `steps` steps on any moments, from `start` or from zero."""
    history = [np.zeros_like(moments.cross) if start is None else np.asarray(start, float)]
    state = optimizer.init(history[0])
    for _ in range(steps):
        try:
            step, state = optimizer.update(moments.gradient(history[-1]), state)
        except DivergedError:
            break
        if not np.isfinite(following := history[-1] - step).all():
            break
        history.append(following)
    weights = np.stack(history)
    return Trajectory(weights, moments.diagonal(weights), len(history) <= steps or _grows(weights))


def _grows(weights: Floats) -> bool:
    """Whether the last step is far longer than the first.

    Stable GD's steps never grow, and a normalised rule's vary by at most the factor √(kd).
    """
    if len(weights) < 3:
        return False
    first, last = np.linalg.norm(weights[[1, -1]] - weights[[0, -2]], axis=(1, 2))
    return bool(last > 2 * np.sqrt(weights[0].size) * first > 0)


@np.errstate(over="ignore", invalid="ignore")
def simulate_dense(
    model: DataModel, optimizer: Optimizer, steps: int, start: Floats | None = None
) -> DenseRun:
    """Iterate on the data model, and compute the losses from the weights themselves."""
    path = iterate(model.moments(), optimizer, steps, start)
    losses = model.class_loss(path.weights)
    balanced = losses.mean(axis=1)
    end = int(np.logical_and.accumulate(np.isfinite(balanced)).sum())
    return DenseRun(
        steps=np.arange(end),
        diagonal=path.diagonal[:end],
        class_loss=losses[:end],
        balanced_loss=balanced[:end],
        diverged=path.diverged or end <= steps,
        weights=path.weights[:end],
    )
