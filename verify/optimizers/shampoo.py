"""Shampoo, by the rule of Shi et al.'s Distributed Shampoo as it stood in May 2025."""

import itertools
from dataclasses import dataclass
from typing import Literal, Self

import numpy as np

from certiform.verify.optimizers.adam import adam_direction, moving_average
from certiform.verify.optimizers.base import Array, State, require_finite
from certiform.verify.optimizers.nesting import nest, unnest
from certiform.verify.optimizers.preconditioner import Preconditioner

Grafting = Literal["sgd", "adam", "none"]


def _norm(array: Array) -> np.float64:
    """The Frobenius norm, widened where it is: `float` would wait for a GPU."""
    return np.linalg.norm(array).astype(np.float64)


@dataclass(frozen=True)
class Shampoo:
    """Precondition the averaged gradient along every axis, then graft another rule's step length.

    `beta2` = 1 sums the statistics without decay. Roots are recomputed every `frequency` steps;
    before the first, the step is the grafted rule's own. With `max_dim` None, a parameter is
    neither merged nor cut into blocks.

    >>> import numpy as np
    >>> rule = Shampoo.plain(0.5)
    >>> rule.update(np.diag([3.0, -4.0]), rule.init(np.zeros((2, 2))))[0].diagonal()
    array([ 0.5, -0.5])
    """

    step_size: float
    beta1: float = 0.9
    beta2: float = 1.0
    eps: float = 1e-8
    frequency: int = 1
    max_dim: int | None = 8192
    grafting: Grafting = "sgd"
    graft_beta2: float = 0.999
    graft_eps: float = 1e-10

    @classmethod
    def plain(cls, step_size: float, beta2: float = 1.0, eps: float = 0.0) -> Self:
        """A step along L^(−1/4)·G·R^(−1/4), with no momentum, grafting, merging or blocks."""
        return cls(step_size, beta1=0.0, beta2=beta2, eps=eps, max_dim=None, grafting="none")

    def merged(self, shape: tuple[int, ...]) -> tuple[int, ...]:
        """The shape once neighbouring axes are joined, first to last, up to `max_dim` entries."""
        lengths: list[int] = []
        for length in shape:
            if length == 1:
                continue
            if lengths and self.max_dim and lengths[-1] * length <= self.max_dim:
                lengths[-1] *= length
            else:
                lengths.append(length)
        return tuple(lengths) or (1,)

    def blocks(self, shape: tuple[int, ...]) -> list[tuple[slice, ...]]:
        """The pieces of the merged parameter, each of which is preconditioned by itself."""
        merged = self.merged(shape)
        size = self.max_dim or max(merged)
        cuts = [[slice(start, start + size) for start in range(0, end, size)] for end in merged]
        return list(itertools.product(*cuts))

    def init(self, parameter: Array) -> State:
        """Zero averages, and empty statistics for each axis of each block."""
        merged = parameter.reshape(self.merged(parameter.shape))
        state = {"step": np.array(0), "mean": np.zeros(merged.shape, merged.dtype)}
        if self.grafting == "adam":
            state["mean_square"] = np.zeros(merged.shape, merged.dtype)
        preconditioner = self._preconditioner(merged.ndim)
        for number, block in enumerate(self.blocks(parameter.shape)):
            for axis, length in enumerate(merged[block].shape):
                state |= nest(f"{number}.{axis}", preconditioner.init(length))
        return state

    def update(self, gradient: Array, state: State) -> tuple[Array, State]:
        """The step to subtract, and the next state."""
        require_finite(gradient)
        merged = gradient.reshape(state["mean"].shape)
        step = int(state["step"]) + 1
        mean = moving_average(state["mean"], merged, self.beta1)
        following = {"step": np.array(step), "mean": mean}

        # The grafted direction is `graft` times the scalar `scale`.
        graft, scale = mean, 1 / (1 - self.beta1**step)
        if self.grafting == "adam":
            mean_square = moving_average(state["mean_square"], np.square(merged), self.graft_beta2)
            following["mean_square"] = mean_square
            betas = (self.beta1, self.graft_beta2)
            graft, scale = adam_direction(mean, mean_square, step, betas, self.graft_eps)

        change = np.empty_like(mean)
        for number, block in enumerate(self.blocks(gradient.shape)):
            axes = [unnest(f"{number}.{axis}", state) for axis in range(merged.ndim)]
            axes = self._observe(merged[block], axes, step)
            for axis, statistics in enumerate(axes):
                following |= nest(f"{number}.{axis}", statistics)
            direction, stretch = graft[block], np.float64(1)
            if step >= self.frequency:
                direction = self._precondition(mean[block], axes)
                if self.grafting != "none":
                    length = _norm(direction) + 1e-16 * float(1 - self.beta1**step)
                    stretch = _norm(graft[block]) / length
            factor = float(self.step_size * scale) * stretch
            np.multiply(direction, factor.astype(direction.dtype), out=change[block])
        return change.reshape(gradient.shape), following

    def _preconditioner(self, axes: int) -> Preconditioner:
        return Preconditioner(1 / (2 * axes), self.eps, self.beta2)

    def _observe(self, block: Array, axes: list[State], step: int) -> list[State]:
        preconditioner = self._preconditioner(block.ndim)
        precise = block.astype(np.float64, copy=False)
        axes = [
            preconditioner.observe(np.moveaxis(precise, axis, 0).reshape(length, -1), statistics)
            for axis, (length, statistics) in enumerate(zip(block.shape, axes, strict=True))
        ]
        if step % self.frequency:
            return axes
        return [preconditioner.refresh(statistics, step, block.dtype) for statistics in axes]

    def _precondition(self, block: Array, axes: list[State]) -> Array:
        preconditioner = self._preconditioner(block.ndim)
        result = block
        for length, statistics in zip(block.shape, axes, strict=True):
            result = preconditioner.apply(result.reshape(length, -1), statistics)
        return result.reshape(block.shape)
