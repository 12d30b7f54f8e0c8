"""What every optimiser is: a pure update of one parameter, with explicit state."""

from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
State = dict[str, Array]
"""Named arrays only, so that a checkpoint needs no pickle."""


class DivergedError(ArithmeticError):
    """A gradient or an iterate is no longer finite."""


class Optimizer(Protocol):
    """An update rule. Implementations are frozen dataclasses of their settings."""

    def init(self, parameter: Array) -> State:
        """The state before the first step."""

    def update(self, gradient: Array, state: State) -> tuple[Array, State]:
        """The step to subtract from the parameter, and the next state."""


def require_finite(array: Array) -> None:
    """Stop a run before LAPACK sees inf or NaN, on which it can hang or return nonsense."""
    if not np.isfinite(array).all():
        raise DivergedError("the gradient holds inf or NaN")
