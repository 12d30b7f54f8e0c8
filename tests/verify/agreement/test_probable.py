"""`direction.probable.*` in the dimension that they ask for, which no family can write out.

Points that are uniform on the sphere are drawn in a basis of their span, at no cost in d.
"""

from random import Random

import numpy as np
import pytest

from certiform.theory.direction import near_orthogonal, phases, probable, random_overlaps
from certiform.verify.agreement import trials
from certiform.verify.agreement.families import chance, overlaps
from certiform.verify.agreement.families.directions import two_rates
from certiform.verify.agreement.instance import OUTCOMES, Instance
from certiform.verify.agreement.simulator import SIMULATOR
from certiform.verify.language.sympy.exact import from_sympy

DELTA = 0.05


def value(expression, values):
    return float(Instance(values).value(from_sympy(expression)).mid())


def ends_near(values, leader, dim, seed):
    lengths = np.sqrt(values["lambda"])
    points = trials.draw_points(lengths, dim, np.random.default_rng(seed))
    run = overlaps.run_on(points, two_rates, values | {"w_star": 0 * lengths}, SIMULATOR)
    return abs(run["quotient"].value / values["lambda"][leader] - 1) <= values["epsilon"]


@pytest.mark.parametrize(
    ("draw", "leader"), [(overlaps.draw_moderate, 0), (overlaps.draw_small, -1)]
)
def test_sgd_ends_as_proved_in_the_proved_dimension_and_not_in_a_low_one(draw, leader):
    high, low = [], []
    for seed in range(20):
        values = draw(Random(seed))
        # The claim's lengths are at most 1, and its ν scales with λ.
        relative = {"nu": values["nu"] / values["lambda"][0], "delta": DELTA}
        dim = value(probable.LEAST_DIMENSION, values | relative)
        high.append(ends_near(values, leader, dim, seed))
        low.append(ends_near(values, leader, values["n"], seed))
    assert np.mean(high) >= 1 - DELTA > np.mean(low)


def test_the_dimensions_in_the_docs():
    """At the trials' mean lengths and their rates, from a start with equal coefficients."""
    n, b = trials.POINTS, 2
    squares = (1 - (np.arange(n) + 0.5) / (2 * n)) ** 2
    values = {"n": n, "b": b, "lambda": squares, "R": n - 1, "delta": DELTA}
    small = values | {"theta": trials.EPSILON * (squares[-1] / squares[0]) ** 2 / 8}
    small["nu"] = value(near_orthogonal.SMALL_RATE_OVERLAP, small)
    moderate = values | {"eta": np.mean(b / squares[:2]), "eta_2": b / squares[0] / 10}
    moderate["q"] = np.abs(1 - 2 * moderate["eta"] * squares[1:] / b).max()
    widened = value(phases.WIDENING, moderate) ** trials.DECAYED_EPOCHS
    moderate["theta"] = trials.EPSILON / (8 * widened)
    moderate["nu"] = value(near_orthogonal.MODERATE_OVERLAP, moderate)
    found = [f"{value(probable.LEAST_DIMENSION, each):.0e}" for each in (small, moderate)]
    assert found == ["3e+12", "3e+14"]


def test_the_bound_on_the_overlaps_is_nearly_attained():
    chance_of, bound = random_overlaps.RANDOM_OVERLAPS.statement.conclusion.args
    two_axes = chance.DIRECTIONS.instance({"n": 2, "d": 5, "bases": [np.eye(5)] * 2, "nu": 0.999})
    assert float(two_axes.value(chance_of)) == pytest.approx(1 / 5)
    assert float(two_axes.value(bound)) == pytest.approx(1 / 5, rel=0.01)


def test_directions_that_are_dependent_or_lopsided_do_not_meet_the_hypotheses():
    *_, isotropic, independent = random_overlaps.DIRECTIONS
    axes = np.eye(2)[:, :, None]

    def truths(*outcomes):
        instance = Instance({"n": 2, "d": 2, OUTCOMES: len(outcomes), "xi": axes[[*outcomes]]})
        return instance.truth(isotropic).holds, instance.truth(independent).holds

    assert truths([0, 0], [0, 1], [1, 0], [1, 1]) == (True, True)
    assert truths([0, 0], [1, 1]) == (True, False)
    assert truths([0, 0], [0, 1]) == (False, True)
