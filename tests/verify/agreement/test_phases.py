"""Dense floating-point SpecGD on the data model, phase by phase."""

import math
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from certiform.theory.specgd.cycle import alpha, f, multiplier
from certiform.theory.specgd.model import eta, t
from certiform.theory.specgd.proposition2 import printed_entry, specgd_entry
from certiform.verify.agreement.families import classes
from certiform.verify.agreement.families.iterates import CYCLE_ERROR, EARLY_ERROR, STABLE
from certiform.verify.agreement.formulas import numeric
from certiform.verify.dynamics.dense import iterate
from certiform.verify.dynamics.exact import iterate_exact
from certiform.verify.dynamics.means import random_means
from certiform.verify.dynamics.population import DataModel
from certiform.verify.optimizers.steepest import SpecGD

REPAIRED = numeric(specgd_entry(alpha, t), alpha, eta, t)
PRINTED = numeric(printed_entry(alpha, t), alpha, eta, t)
MULTIPLIER = numeric(multiplier(alpha, f), alpha, f)
RANDOMS = st.randoms(use_true_random=False)


def run(model, step_size, steps):
    return iterate(model.moments(), SpecGD(step_size), steps).weights


def targets(model):
    return model.priors / (model.priors + model.noise_var)


def distances(formula, model, step_size, weights):
    """The largest entry of W − formula·Mᵀ at each step, in units of η."""
    entries = formula(targets(model), step_size, np.arange(len(weights))[:, None])
    return np.abs(weights - entries[:, :, None] * model.means.T).max(axis=(1, 2)) / step_size


@st.composite
def any_runs(draw):
    values = classes.any_model(draw(RANDOMS))
    model = DataModel(values["p"], values["M"], values["v"])
    return model, targets(model).min() / (draw(st.integers(4, 200)) / 8)


@st.composite
def cycles(draw, fractions, spare, most=50):
    """Each α/η has a chosen fractional part, and α is from 0.3 to 0.7.

    The targets come first. Then p = v·α/(1 − α), with the noise that makes the priors sum to 1.
    """
    k, strides = draw(st.integers(1, 6) | st.integers(1, most)), draw(st.integers(10, 30))
    generator = np.random.default_rng(draw(st.integers(0, 999)))
    whole = generator.integers(math.ceil(0.3 * strides), int(0.7 * strides), k)
    alphas = (whole + fractions(generator, k)) / strides
    odds = alphas / (1 - alphas)
    means = random_means(k, k + draw(spare), generator)
    return DataModel(odds / odds.sum(), means, 1 / odds.sum()), 1 / strides


def multipliers(model, step_size):
    return MULTIPLIER(targets(model), targets(model) / step_size % 1)


@given(any_runs())
def test_every_entry_ramps_until_the_first_reaches_its_target(case):
    model, step_size = case
    steps = math.ceil(targets(model).min() / step_size - 1e-9)
    ramp = step_size * np.arange(steps + 1)[:, None, None] * model.means.T
    assert np.abs(run(model, step_size, steps) - ramp).max() <= EARLY_ERROR * step_size


@settings(max_examples=15)
@given(cycles(lambda generator, k: generator.uniform(0.05, 0.95, k), st.just(0)))
def test_the_cycle_is_exact_when_the_means_fill_the_space(case):
    model, step_size = case
    assert distances(REPAIRED, *case, run(model, step_size, 200)).max() <= CYCLE_ERROR


@settings(max_examples=15)
@given(cycles(lambda generator, k: generator.uniform(0.2, 0.8, k), st.integers(1, 8)))
def test_a_stable_cycle_is_exact(case):
    model, step_size = case
    assert np.abs(multipliers(*case)).max() < STABLE
    assert distances(REPAIRED, *case, run(model, step_size, 200)).max() <= CYCLE_ERROR


def one_unstable(generator, k):
    near_whole = generator.uniform(0.02, 0.08)
    return np.append(
        generator.uniform(0.3, 0.7, k - 1), generator.choice([near_whole, 1 - near_whole])
    )


def test_an_unstable_cycle_departs_when_predicted():
    """From rounding near 1e-14·η to a distance of 1e-3·η is a factor of 1e11.

    Now and then rounding leaves no error to grow, so only most runs can be asked to depart.
    """
    delays = []

    @settings(max_examples=30)
    @given(cycles(one_unstable, st.integers(1, 8), most=12))
    def grows_by_the_multiplier(case):
        model, step_size = case
        growth = abs(multipliers(*case)[-1])
        assert growth > 1.5
        arrival = math.ceil(targets(model)[-1] / step_size)
        predicted = 2 * math.log(1e11) / math.log(growth)
        weights = run(model, step_size, arrival + math.ceil(1.5 * predicted))
        departed = np.flatnonzero(distances(REPAIRED, *case, weights) > 1e-3)
        delays.append((departed.min(initial=10**6) - arrival) / predicted)
        if departed.size:
            stray = np.linalg.norm(weights - weights @ model.means @ model.means.T, axis=(1, 2))
            visible = np.argmax(stray > 1e-8 * step_size)
            assert stray[visible + 2] / stray[visible] == pytest.approx(growth, rel=1e-4)

    grows_by_the_multiplier()
    assert min(delays) > 0.9 and np.quantile(delays, 0.85) < 1.3


@given(st.lists(st.integers(0, 12), min_size=1, max_size=50), st.integers(1, 9), st.integers(0, 3))
def test_in_rationals_an_entry_stops_on_a_target_that_it_lands_on(strides, digit, power):
    step_size = Fraction(digit, 10**power)
    rates = [Fraction(place + 2, 7) for place in range(len(strides))]
    sigmas = [count * step_size * rate for count, rate in zip(strides, rates, strict=True)]
    exact = np.array(iterate_exact(sigmas, rates, "specgd", step_size, 16), float)
    for formula in PRINTED, REPAIRED:
        entries = formula([count * step_size for count in strides], step_size, np.c_[:17])
        np.testing.assert_allclose(entries, exact, rtol=1e-14)


@settings(max_examples=20)
@given(any_runs() | cycles(one_unstable, st.integers(1, 8), most=12))
def test_what_holds_in_every_phase(case):
    model, step_size = case
    moments, weights = model.moments(), run(model, step_size, 150)
    steps = np.diff(weights, axis=0) / step_size
    nuclear = np.linalg.svd(moments.gradient(weights[:-1]), compute_uv=False).sum(axis=1)
    curvature = np.sum(steps @ moments.second * steps, axis=(1, 2))
    losses = model.class_loss(weights) @ model.priors
    expected = -step_size * nuclear + step_size**2 * curvature / 2
    np.testing.assert_allclose(np.diff(losses), expected, rtol=0, atol=1e-12 * losses.max())
    assert distances(PRINTED, *case, weights).max() <= 2
