import numpy as np
import pytest
from numpy.testing import assert_allclose

from certiform.verify.dynamics.regression import Regression, run_gd, run_sgd
from certiform.verify.errors import InputError

TOY = Regression(np.diag([2.0, 1.0]), np.zeros(2))


@pytest.fixture
def data():
    generator = np.random.default_rng(0)
    return Regression(generator.normal(size=(8, 5)) / 3, generator.normal(size=5))


def test_one_epoch_on_the_toy():
    assert_allclose(run_gd(TOY, [1, 1], [0.1]).weights, [[1, 1], [0.6, 0.9]])
    run = run_sgd(TOY, [1, 1], [0.1], order=[1, 0])
    assert_allclose(run.step_weights, [[1, 1], [1, 0.8], [0.2, 0.8]])
    assert_allclose(run.weights, [[1, 1], [0.2, 0.8]])


def test_sgd_matches_a_loop_over_the_samples(data):
    schedule, weights, orders = [0.3, 0.1, 0.2], np.ones(8), np.random.default_rng(1)
    for step_size in schedule:
        for batch in np.split(orders.permutation(5), [2, 4]):
            slopes = [2 * (data.inputs[:, i] @ weights - data.targets[i]) for i in batch]
            weights = weights - step_size * data.inputs[:, batch] @ slopes / len(batch)
    run = run_sgd(data, np.ones(8), schedule, 2, np.random.default_rng(1))
    assert (len(run.weights), len(run.step_weights)) == (4, 10)
    assert_allclose(run.weights[-1], weights)


def test_the_gradient_is_that_of_the_loss(data):
    weights = np.arange(8.0)
    slopes = (data.loss(weights + np.eye(8)) - data.loss(weights - np.eye(8))) / 2
    assert_allclose(data.gradient(weights), slopes)


def test_the_projected_error_leads_to_gds_limit(data):
    start = np.ones(8)
    run = run_gd(data, start, [1.0] * 1500)
    assert_allclose(run.weights[-1], start - data.projected_error(start), atol=1e-9)


@pytest.mark.parametrize("scale", [1e-250, 1, 1e250])
def test_the_rayleigh_quotient_ignores_scale_and_what_the_data_cannot_see(scale):
    data = Regression(np.array([[2.0, 0], [0, 1], [0, 0]]), np.zeros(2))
    weights = scale * np.array([[1, 0, 9], [0, 1, 9], [1, 1, 9], [0, 0, 9]])
    assert_allclose(data.rayleigh_quotient(weights), [4, 1, 2.5, np.nan])


@pytest.mark.filterwarnings("error")
def test_overflow_is_divergence():
    run = run_sgd(TOY, [1, 1], [100] * 500)
    assert run.diverged and np.isfinite(TOY.loss(run.step_weights)).all()
    assert not run_sgd(TOY, [1, 1], [0.275] * 20).diverged


@pytest.mark.parametrize("options", [{"batch_size": 0}, {"batch_size": 3}, {"order": [0, 0]}])
def test_bad_batches_are_refused(options):
    with pytest.raises(InputError):
        run_sgd(TOY, [1, 1], [0.1], **options)
