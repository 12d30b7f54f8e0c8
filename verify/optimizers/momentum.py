"""Normalised steepest descent along a momentum buffer: Muon, normalised momentum and Signum.

As in Jordan's and PyTorch's Muon, the step on a matrix with more rows than columns is longer by
√(rows/columns). That never applies to the data model, where k ≤ d.
"""

import math
from dataclasses import dataclass

import numpy as np

from certiform.verify.optimizers.base import Array, State, require_finite
from certiform.verify.optimizers.limits import require_valid
from certiform.verify.optimizers.steepest import as_matrix, normalized, polar_factor

NEWTON_SCHULZ = (3.4445, -4.7750, 2.0315)
"""a, b and c of x ← a·x + b·x³ + c·x⁵, from Jordan et al.'s Muon."""


def apply_quintic(matrices: Array, steps: int, coefficients: tuple[float, float, float]) -> Array:
    """x ← a·x + b·x³ + c·x⁵, `steps` times, on the singular values of each matrix in a stack."""
    linear, cubic, quintic = map(float, coefficients)
    for _ in range(steps):
        gram = matrices @ matrices.mT
        matrices = linear * matrices + (cubic * gram + quintic * (gram @ gram)) @ matrices
    return matrices


def newton_schulz(
    matrix: Array, steps: int = 5, coefficients: tuple[float, float, float] = NEWTON_SCHULZ
) -> Array:
    """Nearly the polar factor: `apply_quintic` to the matrix over its Frobenius norm.

    No epsilon joins the norm, so the result does not depend on the matrix's scale.
    """
    rows, columns = matrix.shape
    if rows > columns:
        return newton_schulz(matrix.T, steps, coefficients).T
    return apply_quintic(normalized(matrix), steps, coefficients)


@dataclass(frozen=True)
class _Momentum:
    """B ← momentum·B + G, then a step along B's direction; with `nesterov`, G + momentum·B's."""

    step_size: float
    momentum: float = 0.9
    nesterov: bool = False

    def __post_init__(self) -> None:
        require_valid(self)

    def direction(self, buffer: Array) -> Array:
        """The step at step size 1, for a finite buffer."""
        raise NotImplementedError

    def init(self, parameter: Array) -> State:
        """A zero buffer."""
        return {"buffer": np.zeros_like(parameter)}

    def update(self, gradient: Array, state: State) -> tuple[Array, State]:
        """The step to subtract, and the next state."""
        buffer = float(self.momentum) * state["buffer"] + gradient
        followed = float(self.momentum) * buffer + gradient if self.nesterov else buffer
        require_finite(followed)
        return float(self.step_size) * self.direction(followed), {"buffer": buffer}


@dataclass(frozen=True)
class Muon(_Momentum):
    """SpecGD with momentum. The polar factor is exact, unless `newton_schulz_steps` is given.

    As in Jordan's and PyTorch's Muon, a tall matrix's step is longer by √(rows/columns).
    `scaled=False` leaves that out, as the paper does. A vector's step is never scaled.

    >>> import numpy as np
    >>> muon, gradient = Muon(0.1, momentum=0.95, nesterov=True), np.diag([3.0, -4.0])
    >>> step, state = muon.update(gradient, muon.init(np.zeros((2, 2))))
    >>> step.diagonal()
    array([ 0.1, -0.1])
    """

    newton_schulz_steps: int | None = None
    coefficients: tuple[float, float, float] = NEWTON_SCHULZ
    scaled: bool = True

    def scale(self, shape: tuple[int, ...]) -> float:
        """√max(1, rows/columns), for a parameter of this shape."""
        if not self.scaled or len(shape) < 2:
            return 1.0
        return math.sqrt(max(1, shape[0] / math.prod(shape[1:])))

    def direction(self, buffer: Array) -> Array:
        """The polar factor, or Newton-Schulz's approximation of it, times the `scale`."""
        matrix = as_matrix(buffer)
        if self.newton_schulz_steps is None:
            factor = polar_factor(matrix)
        else:
            factor = newton_schulz(matrix, self.newton_schulz_steps, self.coefficients)
        return self.scale(buffer.shape) * factor.reshape(buffer.shape)


@dataclass(frozen=True)
class NormalizedMomentum(_Momentum):
    """NGD with momentum.

    >>> import numpy as np
    >>> rule = NormalizedMomentum(1.0)
    >>> rule.update(np.array([3.0, 4.0]), rule.init(np.zeros(2)))[0]
    array([0.6, 0.8])
    """

    def direction(self, buffer: Array) -> Array:
        """The buffer over its Frobenius norm."""
        return normalized(buffer)


@dataclass(frozen=True)
class Signum(_Momentum):
    """SignGD with momentum (Bernstein et al.).

    >>> import numpy as np
    >>> rule = Signum(0.5)
    >>> rule.update(np.array([3.0, -4.0]), rule.init(np.zeros(2)))[0]
    array([ 0.5, -0.5])
    """

    def direction(self, buffer: Array) -> Array:
        """The sign of each entry, with sign(0) = 0."""
        signs: Array = np.sign(buffer)
        return signs
