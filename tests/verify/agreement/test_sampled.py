"""The theory's moments and losses against Monte Carlo samples of the data model."""

import numpy as np
import pytest

from certiform.theory.specgd import model as theory
from certiform.verify.agreement.instance import Instance
from certiform.verify.dynamics.means import random_means
from certiform.verify.dynamics.population import DataModel
from certiform.verify.dynamics.sampling import draw
from certiform.verify.language.sympy.exact import from_sympy

SAMPLES = 100_000
STANDARD_ERRORS = 5
PRIORS = {
    "tied": (np.full(4, 0.25), 4, 1.0),
    "unsorted": (np.array([0.1, 0.6, 0.3]), 8, 0.05),
    "heavy-tailed": (1 / np.arange(1, 21) / np.sum(1 / np.arange(1, 21)), 24, 0.1),
    "STEP": (np.array([8 / 9, *[1 / 36] * 4]), 5, 7 / 36),
}


@pytest.fixture(scope="module", params=PRIORS)
def case(request):
    priors, dim, noise_var = PRIORS[request.param]
    generator, k = np.random.default_rng(0), len(priors)
    means, weights = random_means(k, dim, generator), generator.standard_normal((k, dim)) / dim
    values = {"k": k, "d": dim, "p": priors, "v": noise_var, "M": means, "W": weights}
    return Instance(values), draw(DataModel(priors, means, noise_var), SAMPLES, generator)


def score(instance, expression, estimate):
    """The largest distance, in standard errors."""
    expected = instance.value(from_sympy(expression))
    expected = expected.value if expression.is_Matrix else float(expected.mid())
    return np.max(np.abs(estimate.value - expected) / estimate.standard_error)


def test_the_moments(case):
    instance, sample = case
    cross, second = (equation.rhs for equation in theory.MOMENTS)
    assert score(instance, cross, sample.cross_moment()) < STANDARD_ERRORS
    assert score(instance, second, sample.second_moment()) < STANDARD_ERRORS
    assert score(instance, second * 21 / 20, sample.second_moment()) > STANDARD_ERRORS


def test_the_losses(case):
    instance, sample = case
    weights = instance.values["W"]
    sampled = sample.class_loss(weights)
    for at, (value, error) in enumerate(zip(sampled.value, sampled.standard_error, strict=True), 1):
        loss = theory.class_loss(theory.W, at) / 2
        assert score(instance, loss, type(sampled)(value, error)) < STANDARD_ERRORS
    balanced, sampled = theory.balanced_loss(theory.W) / 2, sample.balanced_loss(weights)
    assert score(instance, balanced, sampled) < STANDARD_ERRORS
    assert score(instance, balanced * 21 / 20, sampled) > STANDARD_ERRORS
