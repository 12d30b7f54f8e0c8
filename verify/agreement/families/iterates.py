"""Dense runs from zero, each with the error that floating point allows it in its phase."""

from collections.abc import Callable
from functools import cache

import numpy as np

from certiform.verify.agreement.families.drawing import Values
from certiform.verify.agreement.instance import Measured, NoValueError, UndefinedError
from certiform.verify.agreement.simulator import Simulator
from certiform.verify.dynamics.dense import iterate
from certiform.verify.dynamics.population import Moments
from certiform.verify.dynamics.run import Floats

GD_ERROR = 1e-12
"""Relative to the iterate."""
EARLY_ERROR = 1e-9
"""In units of η, until the first component reaches its target."""
CYCLE_ERROR = 1e-7
"""In units of η, in a stable 2-cycle."""
FLOW_ERROR = 1e-10
MARGIN = 0.02
"""How far α/η must be from a whole number for rounding not to become a step."""
STABLE = 0.9
"""The largest size of a 2-cycle's multiplier that counts as stable."""


def sequence(path: Callable[[], Floats], error: Callable[[int], float]) -> Callable[..., Measured]:
    """A run's values by step, or by entry and step. The run waits until one is asked for."""
    path = cache(path)

    def at(*indices: int) -> Measured:
        *entry, step = indices
        if step < 0:
            raise UndefinedError("a sequence starts at 0")
        if step >= len(path()) or not all(1 <= each <= path().shape[1] for each in entry):
            raise NoValueError("the run does not go that far")
        return Measured(path()[step, *(each - 1 for each in entry)], error(step))

    return at


def iterates(values: Values, moments: Moments, spectrum: Floats, simulator: Simulator) -> Values:
    """Every rule's iterates up to step t + 1. `spectrum` holds all d eigenvalues of Σx."""
    eta, classes = values["eta"], len(moments.cross)
    with np.errstate(divide="ignore", invalid="ignore"):
        strides = moments.diagonal(moments.cross) / (spectrum[:classes] * eta)
    first_arrival = np.ceil(strides - MARGIN).min()

    @cache
    def weights(rule: str) -> Floats:
        return iterate(moments, getattr(simulator, rule)(eta), values["t"] + 1).weights

    def gd_error(step: int) -> float:
        return GD_ERROR * float(np.linalg.norm(weights("gd")[: step + 1], axis=(1, 2)).max())

    def early_error(step: int) -> float:
        lost = 2 * step * np.sqrt(moments.cross.size)
        return float(abs(eta) * (EARLY_ERROR if step <= first_arrival else lost))

    def specgd_error(step: int) -> float:
        stable = step > first_arrival and _is_stable(strides, spectrum)
        return abs(eta) * CYCLE_ERROR if stable else early_error(step)

    return {
        "W_gd": sequence(lambda: weights("gd"), gd_error),
        "W_spec": sequence(lambda: weights("specgd"), specgd_error),
        "W_sign": sequence(lambda: weights("signgd"), early_error),
        "W_ngd": sequence(lambda: weights("ngd"), early_error),
        "gd_entry": sequence(lambda: moments.diagonal(weights("gd")), gd_error),
        "w": sequence(lambda: moments.diagonal(weights("ngd")), early_error),
    }


def _is_stable(strides: Floats, spectrum: Floats) -> bool:
    """Whether every 2-cycle damps an error along each direction that no class uses."""
    fraction = strides % 1
    if not (np.minimum(fraction, 1 - fraction) > MARGIN).all():
        return False
    ratio = spectrum[len(strides) :, None] / spectrum[: len(strides)]
    return bool((np.abs((1 - ratio / fraction) * (1 - ratio / (1 - fraction))) < STABLE).all())
