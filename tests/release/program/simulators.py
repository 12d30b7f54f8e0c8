"""The imports of docs/simulate.md, docs/data.md and docs/agreement.md, and what they need."""

from fractions import Fraction

import numpy as np
import pytest
from pytest import approx

from certiform.theory.direction import random_data
from certiform.verify.agreement.trials import success_rates
from certiform.verify.dynamics.dense import iterate, simulate_dense
from certiform.verify.dynamics.diagonal import loss_gap, simulate_diagonal
from certiform.verify.dynamics.exact import iterate_exact, simulate_exact
from certiform.verify.dynamics.flow import gradient_flow, spectral_flow
from certiform.verify.dynamics.means import axis_means, hadamard_means, random_means
from certiform.verify.dynamics.population import DataModel, Moments
from certiform.verify.dynamics.problem import Problem
from certiform.verify.dynamics.regression import Regression, run_gd, run_sgd
from certiform.verify.dynamics.sampling import draw
from certiform.verify.errors import InputError
from certiform.verify.experiments.datasets import Dataset, MissingDataError, load
from certiform.verify.optimizers.adam import Adam
from certiform.verify.optimizers.base import DivergedError
from certiform.verify.optimizers.sgd import SGD
from certiform.verify.optimizers.shampoo import Shampoo
from certiform.verify.optimizers.steepest import GD, NGD, SignGD, SpecGD

PRIORS, TENTH = (Fraction(3, 4), Fraction(1, 4)), Fraction(1, 10)
PROBLEM = Problem(priors=PRIORS, noise_var=Fraction(1, 4), step_size=TENTH, steps=2, dim=4)
MODEL = DataModel(priors=PRIORS, means=axis_means(classes=2, dim=4), noise_var=0.25)
GD_DIAGONAL = np.array([[0, 0], [0.075, 0.025], [0.1425, 0.04875]])


def test_means_and_moments():
    generator = np.random.default_rng(0)
    for means in hadamard_means(2, 4), random_means(classes=2, dim=4, generator=generator):
        assert DataModel(PRIORS, means, 0).means.T @ means == approx(np.eye(2))
    moments = Moments.rotated([0.75, 0.25], eigenvalues=[1, 0.5, 0.25], generator=generator)
    assert moments.left.T @ moments.cross @ moments.right == approx(np.diag([0.75, 0.25]))
    path = iterate(moments=moments, optimizer=GD(0.1), steps=2, start=np.zeros((2, 3)))
    assert path.diagonal == approx(GD_DIAGONAL) and not path.diverged
    assert moments.gradient(path.weights[0]) == approx(-moments.cross)
    assert moments.loss_change(path.weights[1]) < 0 and moments.second.shape == (3, 3)
    with pytest.raises(InputError):
        axis_means(3, 2)


def test_the_three_simulators_agree():
    exact = simulate_exact(problem=PROBLEM, optimizer="gd")
    dense = simulate_dense(model=MODEL, optimizer=GD(step_size=0.1), steps=2, start=None)
    diagonal = simulate_diagonal(problem=PROBLEM, optimizer="gd", record=None)
    for run in exact, dense, diagonal:
        assert np.array(run.diagonal, float) == approx(GD_DIAGONAL)
        assert np.array(run.class_loss, float) == approx(MODEL.class_loss(dense.weights))
        assert np.array(run.balanced_loss, float) == approx(MODEL.balanced_loss(dense.weights))
    for run in dense, diagonal:
        assert list(run.steps) == [0, 1, 2] and not run.diverged
    spectral = simulate_diagonal(PROBLEM, "specgd", [0, 1, 2])
    gap = loss_gap(PROBLEM, diagonal=diagonal.diagonal, baseline=spectral.diagonal)
    assert gap == approx(diagonal.class_loss - spectral.class_loss)
    rows = iterate_exact(PRIORS, PROBLEM.eigenvalues, "specgd", step_size=TENTH, steps=1)
    assert rows == ((0, 0), (TENTH, TENTH))


class Halving:
    def init(self, parameter):
        return {}

    def update(self, gradient, state):
        return gradient / 2, state


@pytest.mark.parametrize(
    ("optimizer", "first_step"),
    [
        (NGD(0.1), np.array([0.3, 0.1]) / 10**0.5),
        (SpecGD(0.1), [0.1, 0.1]),
        (SignGD(0.1), [0.1, 0.1]),
        (SGD(0.1, momentum=0.5), [0.075, 0.025]),
        (Adam(0.1, beta1=0.9, beta2=0.99, eps=1e-12, decay_steps=None), [0.1, 0.1]),
        (Shampoo(0.1, beta1=0, beta2=1, eps=1e-12, max_dim=4), [0.003125**0.5] * 2),
        (Halving(), [0.375, 0.125]),
    ],
)
def test_optimisers(optimizer, first_step):
    assert simulate_dense(MODEL, optimizer, 1).diagonal[1] == approx(first_step, rel=1e-4)


def test_divergence():
    with pytest.raises(DivergedError):
        GD(0.1).update(np.array([np.nan]), GD(0.1).init(np.zeros(1)))


def test_flows():
    moments = MODEL.moments()
    [weights] = gradient_flow(moments=moments, times=[1])
    assert moments.diagonal(weights) == approx([0.75, 0.5] * (1 - np.exp([-1, -0.5])))
    [weights] = spectral_flow(moments, [0.1], resolution=0.01)
    assert moments.diagonal(weights) == approx([0.1, 0.1])


def test_sampling():
    sample = draw(model=MODEL, count=2000, generator=np.random.default_rng(0))
    moments, weights = MODEL.moments(), np.eye(2, 4) / 2
    assert (sample.inputs.shape, sample.labels.shape) == ((2000, 4), (2000, 2))
    for estimate, value in [
        (sample.cross_moment(), moments.cross),
        (sample.second_moment(), moments.second),
        (sample.loss(weights), MODEL.priors @ MODEL.class_loss(weights)),
        (sample.class_loss(weights), MODEL.class_loss(weights)),
        (sample.balanced_loss(weights), MODEL.balanced_loss(weights)),
    ]:
        assert np.all(abs(estimate.value - value) < 5 * estimate.standard_error)


def test_regression():
    data, start = Regression(inputs=np.diag([2.0, 1.0]), targets=np.zeros(2)), np.ones(2)
    assert (data.loss(start), data.rayleigh_quotient(start)) == approx((2.5, 2.5))
    assert data.gradient(start) == approx([4, 1]) and data.projected_error(start) == approx(start)
    assert run_gd(data=data, start=start, step_sizes=[0.1]).weights[1] == approx([0.6, 0.9])
    run = run_sgd(data, start, [0.1], batch_size=1, order=[1, 0])
    assert run.step_weights == approx(np.array([[1, 1], [1, 0.8], [0.2, 0.8]])) and not run.diverged


def test_success_rates():
    [rate] = success_rates(random_data.CLAIMS[0], dimensions=(6000,), trials=3)
    assert (rate.dim, rate.successes, rate.trials, rate.value) == (6000, 3, 3, 1)
    assert rate.interval == approx((0.4385, 1), abs=1e-4)


def test_data(images, monkeypatch):
    with pytest.raises(MissingDataError):
        load("mnist", download=False)
    assert issubclass(MissingDataError, InputError)
    data = load("mnist", str(images))
    assert isinstance(data, Dataset) and (data.location, data.verified) == (images, False)
    assert (data.train_images.shape, data.test_images.shape) == ((40, 28, 28), (20, 28, 28))
    assert (data.train_labels.shape, data.test_labels.shape) == ((40,), (20,))
    assert data.train_images.dtype == np.uint8 and not data.train_images.flags.writeable
    monkeypatch.setenv("CERTIFORM_DATA", str(images))
    assert load(name="mnist", data_dir=None, download=False).location == images
