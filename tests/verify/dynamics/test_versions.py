"""The dense, diagonal and exact simulations, held against each other."""

from dataclasses import replace
from fractions import Fraction as F

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from certiform.verify.dynamics.dense import iterate, simulate_dense
from certiform.verify.dynamics.diagonal import loss_gap, simulate_diagonal
from certiform.verify.dynamics.exact import iterate_exact, simulate_exact
from certiform.verify.dynamics.means import axis_means, hadamard_means, random_means
from certiform.verify.dynamics.population import DataModel, Moments
from certiform.verify.dynamics.problem import Problem
from certiform.verify.optimizers.steepest import GD, NGD, SignGD, SpecGD

WITNESS = Problem((F(19, 20), F(1, 20)), F(2, 5), F(1, 90), steps=1, dim=4)
generators = st.integers(0, 2**32).map(np.random.default_rng)


@st.composite
def problems(draw):
    """Half of them have a step size that lands exactly on the first class's target."""
    counts = draw(st.lists(st.integers(1, 30), min_size=2, max_size=6))
    priors = tuple(F(count, sum(counts)) for count in counts)
    noise_var = F(draw(st.integers(0, 20)), 20)
    scale = draw(st.sampled_from([1, priors[0] / (priors[0] + noise_var)]))
    step_size = F(scale, draw(st.integers(2, 15)))
    return Problem(priors, noise_var, step_size, 20, len(priors) + draw(st.integers(0, 3)))


def dense(problem, rule, means):
    model = DataModel(problem.priors, means, problem.noise_var)
    return simulate_dense(model, rule(problem.step_size), problem.steps)


def assert_same(run, other, tolerance):
    for field in ("diagonal", "class_loss", "balanced_loss"):
        expected = np.array(getattr(other, field), float)
        assert_allclose(getattr(run, field), expected, rtol=0, atol=tolerance)
    assert not run.diverged


@pytest.mark.parametrize("name", ["gd", "specgd"])
@given(problems())
def test_floats_follow_the_rationals_even_through_exact_hits(name, problem):
    assert_same(simulate_diagonal(problem, name), simulate_exact(problem, name), 1e-13)


@given(problems(), generators)
def test_dense_gd_follows_the_rationals(problem, generator):
    run = dense(problem, GD, random_means(problem.classes, problem.dim, generator))
    assert_same(run, simulate_exact(problem, "gd"), 1e-13)


@pytest.mark.parametrize(("name", "rule"), [("ngd", NGD), ("specgd", SpecGD), ("signgd", SignGD)])
@given(problems(), generators)
def test_dense_normalised_rules_follow_the_diagonal_up_to_the_first_target(
    name, rule, problem, generator
):
    nearest = min(problem.priors) / min(problem.eigenvalues)
    problem = replace(problem, step_size=nearest / problem.steps)
    shape = problem.classes, problem.dim
    means = axis_means(*shape) if rule is SignGD else random_means(*shape, generator)
    assert_same(dense(problem, rule, means), simulate_diagonal(problem, name), 1e-11)


@pytest.mark.parametrize(("name", "rule"), [("gd", GD), ("specgd", SpecGD)])
@given(generators)
def test_general_moments_follow_the_rationals_into_the_cycle(name, rule, generator):
    sigmas, lambdas = [F(7, 10), F(1, 4), F(1, 20)], [F(2), F(1), F(1, 3)]
    moments = Moments.rotated(sigmas, lambdas, generator)
    path = iterate(moments, rule(0.1), 12)
    exact = np.array(iterate_exact(sigmas, lambdas, name, F(1, 10), 12), float)
    assert_allclose(path.diagonal, exact, atol=1e-9)
    assert_allclose(path.weights[-1], (moments.left * exact[-1]) @ moments.right.T, atol=1e-9)
    assert not path.diverged


def test_the_exact_gap_at_theorem_3s_witness():
    gd, specgd = (simulate_exact(WITNESS, name).class_loss[1][1] for name in ("gd", "specgd"))
    assert gd - specgd == F(37681, 3600000)


def test_specgd_cycles_around_a_target_between_two_steps():
    problem = Problem((F(3, 4), F(1, 4)), F(1, 4), F(1, 5), steps=6, dim=2)
    entries = [row[1] * 5 for row in simulate_exact(problem, "specgd").diagonal]
    assert entries == [0, 1, 2, 3, 2, 3, 2]


def test_a_miss_too_small_for_floats_is_still_a_miss():
    problem = Problem((F(3, 4), F(1, 4)), F(1, 4), F(1, 10) + F(1, 10**30), steps=7, dim=2)
    assert_allclose(simulate_diagonal(problem, "specgd").diagonal[4:, 1], [0.4, 0.5, 0.4, 0.5])


def test_ngd_stops_on_an_exact_hit():
    problem = Problem((F(1, 4),) * 4, F(7, 12), F(1, 5), steps=6, dim=4)
    assert_allclose(simulate_diagonal(problem, "ngd").diagonal[:, 0] * 10, [0, 1, 2, 3, 3, 3, 3])


def test_signgd_depends_on_the_means():
    run = dense(WITNESS, SignGD, hadamard_means(2, 4))
    assert run.class_loss[1, 1] == pytest.approx(1076 / 1125 / 2, rel=1e-14)


def test_a_gap_far_below_the_losses_rounding_keeps_its_digits():
    problem = replace(WITNESS, step_size=F(1, 10**20))
    gd, specgd = (simulate_exact(problem, name).class_loss[1] for name in ("gd", "specgd"))
    diagonals = (simulate_diagonal(problem, name).diagonal[1] for name in ("gd", "specgd"))
    assert_allclose(loss_gap(problem, *diagonals), [float(gd[c] - specgd[c]) for c in (0, 1)])


def test_recording_some_steps_changes_nothing():
    problem = replace(WITNESS, steps=30)
    some = simulate_diagonal(problem, "ngd", [30, 0, 7])
    assert some.steps.tolist() == [0, 7, 30]
    assert (some.class_loss == simulate_diagonal(problem, "ngd").class_loss[some.steps]).all()


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(("steps", "overflows"), [(10, False), (2000, True)])
def test_divergence_is_reported_with_finite_numbers(steps, overflows):
    problem = replace(WITNESS, step_size=F(3), steps=steps)
    for run in (simulate_diagonal(problem, "gd"), dense(problem, GD, axis_means(2, 4))):
        assert run.diverged
        assert (run.steps[-1] < steps) == overflows
        assert np.isfinite(run.class_loss).all() and len(run.diagonal) == len(run.steps)


def test_gd_at_the_edge_of_stability_has_not_diverged():
    problem = replace(WITNESS, step_size=F(40, 27), steps=50)
    assert_same(simulate_diagonal(problem, "gd"), dense(problem, GD, axis_means(2, 4)), 1e-12)
