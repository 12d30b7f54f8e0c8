from fractions import Fraction as F

import numpy as np
import pytest
from numpy.testing import assert_allclose

from certiform.optimizers import GD, SpecGD
from certiform.verify.dynamics.deep import (
    aligned_factors,
    factor_gradients,
    product,
    simulate_deep,
    simulate_deep_exact,
)
from certiform.verify.dynamics.exact import simulate_exact
from certiform.verify.dynamics.means import random_means
from certiform.verify.dynamics.population import DataModel
from certiform.verify.dynamics.problem import Problem
from certiform.verify.errors import InputError

PROBLEM = Problem((F(1, 10), F(3, 5), F(3, 10)), F(2, 7), F(1, 20), 30, 3, F(6, 5))


def model(dim=3):
    means = random_means(3, dim, np.random.default_rng(0))
    return DataModel(PROBLEM.priors, means, PROBLEM.noise_var, PROBLEM.mean_norm)


def test_each_factors_gradient_is_the_slope_of_the_loss():
    generator, moments = np.random.default_rng(1), model(5).moments()
    factors = [generator.standard_normal(shape) for shape in [(4, 5), (6, 4), (3, 6)]]
    for layer, gradient in enumerate(factor_gradients(moments, factors)):
        nudge = generator.standard_normal(gradient.shape)
        up, down = (
            moments.loss_change(product([*factors[:layer], moved, *factors[layer + 1 :]]))
            for moved in (factors[layer] + nudge, factors[layer] - nudge)
        )
        assert (up - down) / 2 == pytest.approx(np.sum(gradient * nudge))  # It is quadratic.


@pytest.mark.parametrize("depth", [1, 2, 3, 4])
@pytest.mark.parametrize(("dim", "width", "steps"), [(3, 3, 20), (7, 3, 8), (7, 5, 5)])
def test_specgd_on_rotated_matrices_follows_the_rationals(depth, dim, width, steps):
    factors = aligned_factors(model(dim), depth, 0.01, width, np.random.default_rng(2))
    run = simulate_deep(model(dim), SpecGD(0.05), steps, factors)
    exact = simulate_deep_exact(PROBLEM, depth, F(1, 100))
    for field in ("diagonal", "class_loss", "balanced_loss"):
        expected = np.array(getattr(exact, field), float)[: steps + 1]
        assert_allclose(getattr(run, field), expected, atol=1e-9)
    assert not run.diverged


def test_the_first_steps_by_hand():
    rows = simulate_deep_exact(PROBLEM, 2, F(1, 20)).diagonal
    assert rows[:3] == ((F(1, 400),) * 3, (F(1, 100),) * 3, (F(9, 400),) * 3)


def test_from_zero_one_factor_is_the_linear_model_and_two_never_move():
    assert simulate_deep_exact(PROBLEM, 1, F(0)) == simulate_exact(PROBLEM, "specgd")
    assert set(simulate_deep_exact(PROBLEM, 2, F(0)).diagonal) == {(0, 0, 0)}


@pytest.mark.filterwarnings("error")
def test_an_overflow_ends_the_run():
    run = simulate_deep(model(), GD(50), 100, aligned_factors(model(), 3, 0.5))
    assert run.diverged and len(run.steps) < 100 and np.isfinite(run.class_loss).all()


@pytest.mark.parametrize(
    ("settings", "message"), [((0, 0.1), "depth"), ((2, -1), "scale"), ((2, 1, 2), "at least 3")]
)
def test_a_network_that_cannot_be_built_is_refused(settings, message):
    with pytest.raises(InputError, match=message):
        aligned_factors(model(), *settings)
