"""Group imbalance. The moments are averages over the four groups, in random directions."""

from functools import partial
from random import Random

import numpy as np

from certiform.verify.agreement.families.drawing import (
    Family,
    Values,
    between,
    dimension,
    rotation,
    scale,
)
from certiform.verify.agreement.families.iterates import iterates
from certiform.verify.agreement.simulator import Simulator
from certiform.verify.dynamics.groups import group_moments

CLEAR_OF_THE_FIT = 0.9
"""As a share of t*. Near its optimum, NGD turns rounding into whole steps."""


def _draw(reach: float, random: Random) -> Values:
    """The run ends at up to `reach` of t*."""
    d, q, v = dimension(random, 2), scale(random, 0.01, 0.49), between(random, 0, 1)
    t, horizon = random.randint(1, 12), scale(random, 0.01, reach) * q / (q + v)
    directions = rotation(random, d)[:, :2]
    return {"d": d, "q": q, "v": v, "t": t, "eta": horizon / t, "directions": directions}


def _run(outputs: int, values: Values, simulator: Simulator) -> Values:
    exact = group_moments(values["directions"], values["q"], values["v"], outputs)
    cross, second = values.get("Sigma_xy", exact.cross), values.get("Sigma_x", exact.second)
    moments = simulator.moments(cross, second, exact.left, exact.right)
    spectrum = np.asarray(np.linalg.eigvalsh(exact.second)[::-1], float)
    run = iterates(values, moments, spectrum, simulator)
    core, spurious = values["directions"].T[:, :, None]
    means = {"u": (core + spurious) / np.sqrt(2), "u_2": (core - spurious) / np.sqrt(2)}
    return run | means | {"Sigma_xy": cross, "Sigma_x": second, "core": core, "spurious": spurious}


ONE_OUTPUT = Family("groups, with one output", partial(_draw, CLEAR_OF_THE_FIT), partial(_run, 1))
TWO_OUTPUTS = Family("groups, with two outputs", partial(_draw, 1), partial(_run, 2))
