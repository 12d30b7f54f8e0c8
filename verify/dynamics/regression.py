"""GD and mini-batch SGD on linear regression, with the loss (1/n)‖Xᵀw − Y‖².

Every method that takes weights also takes a stack of them, of shape (..., d).
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from certiform.verify.dynamics.run import Floats
from certiform.verify.errors import InputError

Batch = NDArray[np.int64] | slice


@dataclass(frozen=True, eq=False)
class Regression:
    """`inputs` X, of shape (d, n) with one sample a column, and `targets` Y, of shape (n,)."""

    inputs: Floats
    targets: Floats

    def loss(self, weights: Floats) -> Floats:
        """The mean squared error."""
        return np.asarray(np.mean((weights @ self.inputs - self.targets) ** 2, axis=-1))

    def gradient(self, weights: Floats, batch: Batch = slice(None)) -> Floats:
        """The gradient of the mean squared error over `batch`, with its factor 2."""
        inputs, targets = self.inputs[:, batch], self.targets[batch]
        return np.asarray(2 * (weights @ inputs - targets) @ inputs.T / len(targets))

    def projected_error(self, weights: Floats) -> Floats:
        """w − w* projected onto the span of the samples, which is the same for every minimum w*."""
        return (weights @ self.inputs - self.targets) @ np.linalg.pinv(self.inputs)

    @np.errstate(invalid="ignore")
    def rayleigh_quotient(self, weights: Floats) -> Floats:
        """eᵀXXᵀe / eᵀe for the projected error e, or NaN where e = 0.

        An error near 1e-16·‖w‖ is only rounding. To follow it further, take Y = 0 and start in
        the span of the samples, so that w is itself the error.
        """
        error = self.projected_error(weights)
        error = error / np.abs(error).max(axis=-1, keepdims=True)
        return np.asarray(np.sum((error @ self.inputs) ** 2, -1) / np.sum(error**2, -1))


@dataclass(frozen=True, eq=False)
class RegressionRun:
    """The weights after each epoch and after each step, both with the start as row 0.

    Growth at a moderate rate is expected, so `diverged` means that the loss overflowed. The run
    then ends at the last step before that.
    """

    weights: Floats
    step_weights: Floats
    diverged: bool


def run_gd(data: Regression, start: ArrayLike, step_sizes: Iterable[float]) -> RegressionRun:
    """One full-batch step for each step size."""
    return run_sgd(data, start, step_sizes, batch_size=len(data.targets))


@np.errstate(over="ignore", invalid="ignore")
def run_sgd(
    data: Regression,
    start: ArrayLike,
    step_sizes: Iterable[float],
    batch_size: int = 1,
    order: Sequence[int] | np.random.Generator | None = None,
) -> RegressionRun:
    """One epoch without replacement for each step size.

    `order` is a permutation to use in every epoch, or a generator that draws a new one each time;
    by default the samples come as they are stored. A short last batch averages over its own size.
    """
    count = len(data.targets)
    if not 1 <= batch_size <= count:
        raise InputError(f"The batch size must be from 1 to the number of samples, {count}.")
    history = [np.asarray(start, float)]
    starts = range(0, count, batch_size)
    updates = (
        (float(step_size), permutation[first : first + batch_size])
        for step_size, permutation in zip(step_sizes, _permutations(count, order), strict=False)
        for first in starts
    )
    diverged = False
    for step_size, batch in updates:
        weights = history[-1] - step_size * data.gradient(history[-1], batch)
        if diverged := not np.isfinite(data.loss(weights)):
            break
        history.append(weights)
    path = np.stack(history)
    return RegressionRun(path[:: len(starts)], path, diverged)


def _permutations(
    count: int, order: Sequence[int] | np.random.Generator | None
) -> Iterator[NDArray[np.int64]]:
    while isinstance(order, np.random.Generator):
        yield order.permutation(count)
    fixed = np.arange(count) if order is None else np.asarray(order)
    if sorted(fixed) != list(range(count)):
        raise InputError(f"The order must hold each of 0 to {count - 1} once.")
    while True:
        yield fixed
