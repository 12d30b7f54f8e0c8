"""Adam (Kingma and Ba), with an optional cosine decay of the step size."""

import math
from dataclasses import dataclass

import numpy as np

from certiform.verify.optimizers.base import Array, State, require_finite


def moving_average(average: Array, value: Array, beta: float) -> Array:
    """beta·average + (1 − beta)·value, as a new array."""
    result: Array = (1 - float(beta)) * value
    result += float(beta) * average
    return result


def adam_direction(
    mean: Array, mean_square: Array, step: int, betas: tuple[float, float], eps: float
) -> tuple[Array, float]:
    """The bias-corrected M/(√V + eps), as a new array and a scalar that is still to multiply it.

    Both corrections are moved into scalars, which saves two passes over the arrays.
    """
    root_correction = math.sqrt(1 - betas[1] ** step)
    quotient = np.sqrt(mean_square)
    quotient += float(eps) * root_correction
    if not eps:  # An entry that has seen no gradient would be 0/0: it stays 0.
        quotient = np.where(quotient == 0, np.inf, quotient)
    np.divide(mean, quotient, out=quotient)
    return quotient, float(root_correction / (1 - betas[0] ** step))


@dataclass(frozen=True)
class Adam:
    """With `decay_steps`, the step size follows half a cosine down to 0 over that many steps.

    >>> import numpy as np
    >>> rule = Adam(0.5)
    >>> rule.update(np.array([3.0, -4.0]), rule.init(np.zeros(2)))[0]
    array([ 0.5, -0.5])
    """

    step_size: float
    beta1: float = 0.9
    beta2: float = 0.999
    eps: float = 1e-8
    decay_steps: int | None = None

    def step_size_after(self, steps: int) -> float:
        """The step size once `steps` steps have been taken."""
        if self.decay_steps is None:
            return float(self.step_size)
        return (
            float(self.step_size) * (1 + math.cos(math.pi * min(steps / self.decay_steps, 1))) / 2
        )

    def init(self, parameter: Array) -> State:
        """Zero moments."""
        return {
            "step": np.array(0),
            "mean": np.zeros_like(parameter),
            "mean_square": np.zeros_like(parameter),
        }

    def update(self, gradient: Array, state: State) -> tuple[Array, State]:
        """The step to subtract, and the next state."""
        require_finite(gradient)
        step = int(state["step"]) + 1
        mean = moving_average(state["mean"], gradient, self.beta1)
        mean_square = moving_average(state["mean_square"], np.square(gradient), self.beta2)
        change, scale = adam_direction(mean, mean_square, step, (self.beta1, self.beta2), self.eps)
        change *= scale * self.step_size_after(step - 1)
        return change, {"step": np.array(step), "mean": mean, "mean_square": mean_square}
