"""The continuous-time limits of GD and SpecGD, integrated numerically from W = 0.

Time is τ = ηt. Both functions return the weights at `times`, of shape (len(times), k, d).
"""

import math

import numpy as np
from numpy.typing import ArrayLike
from scipy.integrate import solve_ivp

from certiform.verify.dynamics.population import Moments
from certiform.verify.dynamics.run import Floats
from certiform.verify.errors import InputError


def gradient_flow(moments: Moments, times: ArrayLike) -> Floats:
    """Integrate dW/dτ = −∇L, to an error of about 1e-10."""
    shape = moments.cross.shape

    def velocity(_: float, flat: Floats) -> Floats:
        return -moments.gradient(flat.reshape(shape)).ravel()

    path = [np.zeros(shape)]
    for span in _spans(times):
        result = solve_ivp(velocity, (0, span), path[-1].ravel(), "DOP853", rtol=1e-12, atol=1e-14)
        if not result.success:
            raise ArithmeticError(f"The gradient flow could not be integrated: {result.message}")
        path.append(result.y[:, -1].reshape(shape))
    return np.stack(path[1:])


def spectral_flow(moments: Moments, times: ArrayLike, resolution: float = 1e-3) -> Floats:
    """Integrate dW/dτ = −polar(∇L), in substeps of at most `resolution`.

    The velocity jumps where a singular value reaches zero, so each singular direction's substep
    is capped at a length that cannot cross zero. The error is rounding alone until a component
    nears its target, then at most `resolution`·λ_max/λ_i, and decays afterwards.
    """
    curvature = np.linalg.norm(moments.second, 2)
    path = [np.zeros_like(moments.cross)]
    for span in _spans(times):
        weights, substeps = path[-1], math.ceil(span / resolution)
        for _ in range(substeps):
            left, values, right = np.linalg.svd(moments.gradient(weights), full_matrices=False)
            weights = weights - (left * np.minimum(span / substeps, values / curvature)) @ right
        path.append(weights)
    return np.stack(path[1:])


def _spans(times: ArrayLike) -> list[float]:
    spans = np.diff(np.asarray(times, float), prepend=0)
    if not (spans.size and np.isfinite(spans).all() and (spans >= 0).all()):
        raise InputError("Give one or more finite times, from 0 upwards, in order.")
    return [float(span) for span in spans]
