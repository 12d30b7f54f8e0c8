"""Random directions, with every outcome written out, so that each probability is exact.

Each direction is a uniform choice from an orthonormal basis of its own, which makes it isotropic.
"""

import math
from collections.abc import Callable
from functools import partial
from itertools import product
from random import Random

import numpy as np

from certiform.verify.agreement.families import overlaps
from certiform.verify.agreement.families.directions import two_rates
from certiform.verify.agreement.families.drawing import Family, Values, between, rotation
from certiform.verify.agreement.instance import OUTCOMES
from certiform.verify.agreement.simulator import Simulator


def _draw_directions(random: Random) -> Values:
    """With one basis for all, and ν near 1, the bound for two points is nearly attained."""
    n, d = random.choice(((1, 2), (2, 1), (2, 2), (2, 3), (2, 5), (3, 3)))
    bases = [rotation(random, d) for _ in range(random.choice((1, n)))]
    return {"n": n, "d": d, "bases": (bases * n)[:n], "nu": between(random, 0.3, 0.999)}


def _directions(values: Values, _: Simulator) -> Values:
    choices = np.array([*product(*(basis.T for basis in values["bases"]))])
    return {OUTCOMES: len(choices), "xi": choices[..., None]}


def _draw_points(draw: Callable[..., Values], random: Random) -> Values:
    """Two points in the plane, whose directions have the overlap ν at half of the outcomes.

    That needs a δ far above 1, so it is the links that check these claims.
    """
    values = draw(random, ((2, 1), (2, 2)))
    longest = values["lambda"][0]
    values |= {name: values[name] / longest for name in ("lambda", "nu")}
    values |= {name: values[name] * longest for name in ("eta", "eta_2") if name in values}
    nu, basis = values["nu"], rotation(random, 2)
    turn = np.array([[math.sqrt(1 - nu**2), -nu], [nu, math.sqrt(1 - nu**2)]])
    start = {"w_star": values.pop("w_star")[:2], "alpha_0": values.pop("alpha_0")}
    return values | {"d": 2, "bases": [basis, basis @ turn], "delta": 1 / nu**2, "start": start}


def _run_points(values: Values, simulator: Simulator) -> Values:
    space, lengths = _directions(values, simulator), np.sqrt(values["lambda"])
    runs = [
        values["start"] | overlaps.run_on(inputs, two_rates, values | values["start"], simulator)
        for inputs in space["xi"][..., 0].transpose(0, 2, 1) * lengths
    ]
    return space | {name: [run[name] for run in runs] for name in runs[0]} | {"zeta": lengths}


DIRECTIONS = Family("random directions", _draw_directions, _directions)
MODERATE_SGD = Family(
    "moderate-rate SGD on random points", partial(_draw_points, overlaps.draw_moderate), _run_points
)
SMALL_SGD = Family(
    "small-rate SGD on random points", partial(_draw_points, overlaps.draw_small), _run_points
)
