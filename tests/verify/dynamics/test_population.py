import numpy as np
import pytest
from numpy.testing import assert_allclose

from certiform.verify.dynamics.flow import gradient_flow, spectral_flow
from certiform.verify.dynamics.means import axis_means, hadamard_means, random_means
from certiform.verify.dynamics.population import DataModel, Moments
from certiform.verify.dynamics.sampling import draw
from certiform.verify.errors import InputError


@pytest.fixture
def generator():
    return np.random.default_rng(0)


@pytest.fixture
def model(generator):
    return DataModel([0.1, 0.6, 0.3], random_means(3, 5, generator), 0.4)


def test_hadamard_means():
    assert_allclose(hadamard_means(2, 4).T, np.array([[1, 1, 1, 1], [1, -1, 1, -1]]) / 2)
    assert_allclose(hadamard_means(7, 8).T @ hadamard_means(7, 8), np.eye(7), atol=1e-15)


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda: axis_means(3, 2), "need at least 3"),
        (lambda: hadamard_means(2, 6), "power of two"),
        (lambda: DataModel([0.5, 0.6], np.eye(2), 1), "sum to 1"),
        (lambda: DataModel([np.nan, 1], np.eye(2), 1), "positive"),
        (lambda: DataModel([0.5, 0.5], np.ones((2, 2)), 1), "orthonormal"),
        (lambda: DataModel([0.5, 0.5], np.eye(2), -1), "noise"),
    ],
)
def test_an_impossible_model_is_refused(build, message):
    with pytest.raises(InputError, match=message):
        build()


def test_rotated_moments_have_the_spectra_asked_for(generator):
    moments = Moments.rotated([3, 1], [5, 4, 2], generator)
    assert_allclose(np.linalg.svd(moments.cross, compute_uv=False), [3, 1])
    assert_allclose(np.linalg.eigvalsh(moments.second), [2, 4, 5])
    assert_allclose(moments.diagonal(moments.cross @ moments.second), [15, 4])
    assert np.abs(moments.left).min() > 0.01


def test_the_gradient_is_that_of_the_class_losses_weighted_by_the_priors(model, generator):
    weights, nudge = generator.normal(size=(2, 3, 5))
    ahead, behind = model.class_loss(np.stack([weights + nudge, weights - nudge])) @ model.priors
    moments = model.moments()
    assert (ahead - behind) / 2 == pytest.approx(np.sum(moments.gradient(weights) * nudge))
    assert moments.loss_change(weights + nudge) == pytest.approx(ahead - 0.5)


def test_samples_confirm_the_moments_and_losses_with_honest_errors(model, generator):
    weights, moments = generator.normal(size=(3, 5)), model.moments()
    scores = []
    for _ in range(200):
        sample = draw(model, 2000, generator)
        pairs = [
            (sample.cross_moment(), moments.cross),
            (sample.second_moment(), moments.second),
            (sample.class_loss(weights), model.class_loss(weights)),
            (sample.balanced_loss(weights), model.balanced_loss(weights)),
            (sample.loss(weights), model.class_loss(weights) @ model.priors),
        ]
        scores.append(
            np.hstack([np.ravel((got.value - true) / got.standard_error) for got, true in pairs])
        )
    # Standard scores: over 200 repeats their mean has deviation 0.07, and their deviation 0.05.
    assert np.abs(np.mean(scores, axis=0)).max() < 0.35
    assert_allclose(np.std(scores, axis=0), 1, atol=0.25)


def test_a_class_without_samples_has_no_loss(model, generator):
    with pytest.raises(InputError, match="Draw more"):
        draw(model, 3, generator).class_loss(np.zeros((3, 5)))


def test_gradient_flow_matches_the_matrix_exponential(generator):
    from scipy.linalg import expm

    moments = Moments.rotated([0.9, 0.2], [2, 0.5, 0.1], generator)
    times = [0, 0.3, 0.3, 7]
    target = moments.cross @ np.linalg.inv(moments.second)
    expected = [target - target @ expm(-time * moments.second) for time in times]
    assert_allclose(gradient_flow(moments, times), expected, atol=1e-10)


def test_spectral_flow_moves_at_unit_speed_and_stops(generator):
    moments = Moments.rotated([0.6, 0.1], [1, 0.5, 0.2], generator)
    weights = spectral_flow(moments, [0, 0.15, 0.2, 0.4, 0.8])
    diagonal = moments.diagonal(weights)
    assert_allclose(diagonal[2], 0.2, atol=2e-3)
    assert_allclose(
        diagonal[[0, 1, 3, 4]], [[0, 0], [0.15] * 2, [0.4, 0.2], [0.6, 0.2]], atol=1e-11
    )
    assert_allclose(moments.gradient(weights[-1]), 0, atol=1e-11)


@pytest.mark.parametrize("flow", [gradient_flow, spectral_flow])
@pytest.mark.parametrize("times", [[], [-1], [2, 1], [np.inf]])
def test_a_flow_runs_forwards(model, flow, times):
    with pytest.raises(InputError):
        flow(model.moments(), times)
