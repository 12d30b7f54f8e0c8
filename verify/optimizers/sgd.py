"""Gradient descent with heavy-ball momentum."""

from dataclasses import dataclass

import numpy as np

from certiform.verify.optimizers.base import Array, State, require_finite


@dataclass(frozen=True)
class SGD:
    """B ← momentum·B + G, then a step of `step_size`·B, as in PyTorch.

    >>> import numpy as np
    >>> rule = SGD(0.5, momentum=0.9)
    >>> rule.update(np.array([3.0, -4.0]), rule.init(np.zeros(2)))[0]
    array([ 1.5, -2. ])
    """

    step_size: float
    momentum: float = 0.9

    def init(self, parameter: Array) -> State:
        """A zero buffer."""
        return {"buffer": np.zeros_like(parameter)}

    def update(self, gradient: Array, state: State) -> tuple[Array, State]:
        """The step to subtract, and the next state."""
        require_finite(gradient)
        buffer = float(self.momentum) * state["buffer"]
        buffer += gradient
        return float(self.step_size) * buffer, {"buffer": buffer}
