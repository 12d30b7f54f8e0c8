"""Gradient descent, and normalised steepest descent in the Frobenius, spectral and max norms."""

from dataclasses import dataclass

import numpy as np

from certiform.verify.optimizers.arrays import nonzero_norm, on_host
from certiform.verify.optimizers.base import Array, State, read_checks, require_finite


def _near_unit_scale(array: Array) -> Array:
    """`array` times a power of two, which is exact, so that its squares stay in range."""
    _, exponent = np.frexp(np.abs(array).max())
    scaled: Array = np.ldexp(array, -exponent)
    return scaled


def normalized(array: Array) -> Array:
    """`array` over its Frobenius norm, at any scale. Zero stays zero."""
    scaled = _near_unit_scale(array)
    return scaled / nonzero_norm(scaled)


def as_matrix(array: Array) -> Array:
    """A vector as a column, and a tensor as (first axis) × (the rest)."""
    return array.reshape(array.shape[0] if array.ndim else 1, -1)


def polar_factor(matrix: Array) -> Array:
    """U·Vᵀ from the SVD of `matrix`, without the singular values that are only rounding error."""
    read_checks()
    left, values, right = np.linalg.svd(_near_unit_scale(matrix), full_matrices=False)
    kept = values > values[0] * max(matrix.shape) * np.finfo(values.dtype).eps
    factor: Array = left[:, kept] @ right[kept]
    return factor


@dataclass(frozen=True)
class _Stateless:
    """A step of `step_size` along a direction that depends on the current gradient alone."""

    step_size: float

    def direction(self, gradient: Array) -> Array:
        """The step at step size 1, for a finite gradient."""
        raise NotImplementedError

    def init(self, parameter: Array) -> State:
        """No state."""
        return {}

    def update(self, gradient: Array, state: State) -> tuple[Array, State]:
        """The step to subtract, in the gradient's shape and precision."""
        require_finite(gradient)
        if on_host(gradient) and not gradient.any():  # A shortcut, not worth a wait for a GPU.
            return np.zeros_like(gradient), state
        # A Python float takes the array's precision; a NumPy scalar would impose its own.
        return float(self.step_size) * self.direction(gradient), state


@dataclass(frozen=True)
class GD(_Stateless):
    """Gradient descent.

    >>> import numpy as np
    >>> rule = GD(0.5)
    >>> rule.update(np.array([3.0, -4.0]), rule.init(np.zeros(2)))[0]
    array([ 1.5, -2. ])
    """

    def direction(self, gradient: Array) -> Array:
        """The gradient itself."""
        return gradient


@dataclass(frozen=True)
class NGD(_Stateless):
    """Normalised gradient descent.

    >>> import numpy as np
    >>> rule = NGD(0.5)
    >>> rule.update(np.array([3.0, -4.0]), rule.init(np.zeros(2)))[0]
    array([ 0.3, -0.4])
    """

    def direction(self, gradient: Array) -> Array:
        """The gradient over its Frobenius norm."""
        return normalized(gradient)


@dataclass(frozen=True)
class SpecGD(_Stateless):
    """Spectral gradient descent.

    >>> import numpy as np
    >>> rule = SpecGD(0.5)
    >>> rule.update(np.diag([3.0, -4.0]), rule.init(np.zeros((2, 2))))[0].diagonal()
    array([ 0.5, -0.5])
    """

    def direction(self, gradient: Array) -> Array:
        """The polar factor."""
        return polar_factor(as_matrix(gradient)).reshape(gradient.shape)


@dataclass(frozen=True)
class SignGD(_Stateless):
    """Sign descent.

    >>> import numpy as np
    >>> rule = SignGD(0.5)
    >>> rule.update(np.array([3.0, -4.0]), rule.init(np.zeros(2)))[0]
    array([ 0.5, -0.5])
    """

    def direction(self, gradient: Array) -> Array:
        """The sign of each entry, with sign(0) = 0."""
        signs: Array = np.sign(gradient)
        return signs
