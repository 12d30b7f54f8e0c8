"""`certiform.simulate`: its arguments, its fast path against matrices, and a user's own rules."""

import doctest
import importlib
from collections import Counter
from decimal import Decimal
from fractions import Fraction as F

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import certiform
from certiform import InputError, optimizers
from certiform.optimizers import GD, SGD, Adam, Muon, NormalizedMomentum, Shampoo, Signum, SpecGD
from certiform.verify.dynamics.dense import simulate_dense
from certiform.verify.dynamics.diagonal import loss_gap
from certiform.verify.dynamics.exact import simulate_exact
from certiform.verify.dynamics.means import axis_means, random_means
from certiform.verify.dynamics.population import DataModel
from certiform.verify.dynamics.problem import Problem
from certiform.verify.dynamics.rules import NAMED
from certiform.verify.dynamics.sampling import draw

WITNESS = {"priors": "19/20,1/20", "noise_var": "2/5", "step_size": "1/90", "steps": 30}
FIELDS = ("diagonal", "class_loss", "balanced_loss")


def simulate(**changes):
    return certiform.simulate(**WITNESS | changes)


def assert_same(run, other, tolerance=0.0):
    for field in FIELDS:
        expected = np.array(getattr(other, field), float)
        assert_allclose(getattr(run, field), expected, rtol=0, atol=tolerance)


class Rule:
    def __init__(self, update):
        self.update = update

    def init(self, parameter):
        return 0


ROTATING = [
    GD(0.1),
    SGD(0.1),
    SpecGD(0.031),
    NormalizedMomentum(0.031, nesterov=True),
    Muon(0.031),
    Muon(0.031, 0.6, nesterov=True),
    Muon(0.01, newton_schulz_steps=5),
    Shampoo.plain(0.1),
    Shampoo.plain(0.03, beta2=0.9, eps=1e-3),
    Shampoo(0.1, eps=1e-4, frequency=3, max_dim=4),
]
ENTRYWISE = [Adam(0.03), Signum(0.031), Shampoo(0.03, eps=1e-4, max_dim=None, grafting="adam")]
WHOLE = [Shampoo(0.1, eps=1e-4), Shampoo(0.1, eps=1e-4, max_dim=2)]


@pytest.mark.parametrize("mean_norm", [1, 0.7, 2.5])
@pytest.mark.parametrize("rule", ROTATING + ENTRYWISE + WHOLE, ids=repr)
def test_it_gives_the_run_on_matrices(rule, mean_norm):
    priors, generator = [0.3, 0.6, 0.1], np.random.default_rng(0)
    means = random_means(3, 3, generator) if rule in ROTATING else axis_means(3, 3)
    dense = simulate_dense(DataModel(priors, means, 0.23, mean_norm), rule, 40)
    changes = {"priors": priors, "noise_var": 0.23, "steps": 40, "mean_norm": mean_norm}
    (run,) = simulate(**changes, optimizers=[rule]).values()
    assert_same(run, dense, 1e-8)
    assert not run.diverged


def test_every_name_runs_without_matrices():
    runs = simulate(dim=10**6, optimizers=list(NAMED))
    assert list(runs) == list(NAMED)
    assert all(run.diagonal.shape == (31, 2) for run in runs.values())


def test_muon_has_momentum_and_shampoo_a_summed_history():
    runs = simulate(optimizers=["specgd", "muon", "shampoo"])
    assert_array_equal(runs["muon"].diagonal[:11], runs["specgd"].diagonal[:11])
    assert runs["muon"].diagonal[:, 1].max() > runs["specgd"].diagonal[:, 1].max() + 0.03
    first, second = -0.05, 0.45 / 90 - 0.05
    assert runs["shampoo"].diagonal[2, 1] * 90 == pytest.approx(
        1 - second / np.hypot(first, second)
    )


@pytest.mark.parametrize(
    "rule",
    [SpecGD(1 / 90), Muon(F(1, 90), 0), Signum(1 / 90, 0), Adam(1 / 90, 0, 0, 0)],
    ids=repr,
)
def test_rules_that_reduce_to_specgd_stop_on_an_exact_hit_as_it_does(rule):
    runs = simulate(step_size=None, optimizers={"a": rule, "b": Shampoo.plain(1 / 90, beta2=0)})
    for run in runs.values():
        assert_same(run, simulate()["specgd"])
    assert_allclose(runs["a"].diagonal[10:, 1], 1 / 9)


@pytest.mark.parametrize("mean_norm", [F(1, 2), F(3)])
def test_scaled_means_follow_the_rationals_through_an_exact_hit(mean_norm):
    target = mean_norm / 4 / (mean_norm**2 / 4 + F(1, 5))
    problem = Problem((F(3, 4), F(1, 4)), F(1, 5), target / 7, 20, 2, mean_norm)
    runs = certiform.simulate(**vars(problem))
    for name, run in runs.items():
        assert_same(run, simulate_exact(problem, name), 1e-13)
    assert_allclose(runs["specgd"].diagonal[7:, 1], float(target))
    gap = loss_gap(problem, runs["gd"].diagonal, runs["specgd"].diagonal)
    assert_allclose(gap, runs["gd"].class_loss - runs["specgd"].class_loss, atol=1e-14)


def test_scaled_means_have_the_moments_and_losses_of_their_samples():
    generator = np.random.default_rng(0)
    model = DataModel([0.7, 0.3], random_means(2, 3, generator), 0.2, mean_norm=2)
    sample, weights = draw(model, 5000, generator), generator.standard_normal((2, 3))
    assert np.mean(np.sum(sample.inputs**2, axis=1)) == pytest.approx(4 + 3 * 0.2, rel=0.03)
    for estimate, value in [
        (sample.cross_moment(), model.moments().cross),
        (sample.second_moment(), model.moments().second),
        (sample.class_loss(weights), model.class_loss(weights)),
    ]:
        assert np.all(abs(estimate.value - value) < 5 * estimate.standard_error)


@pytest.mark.parametrize(
    "priors",
    [
        [0.95, 0.05],
        (F(19, 20), F(1, 20)),
        ["95%", "5%"],
        [Decimal("0.95"), "1/20"],
        np.array([950, 50]),
        np.array([950.0, 50.0]),
        np.array([0.95, 0.05], np.float32),
        Counter(cat=19, dog=1),
        {"cat": 19, "dog": 1}.values(),
    ],
    ids=repr,
)
def test_priors_in_any_form_give_the_same_run(priors):
    runs = simulate(priors=priors, noise_var=0.4, step_size=1 / 90, steps=np.int64(30))
    for name, expected in simulate().items():
        assert_same(runs[name], expected)


def test_priors_from_a_file_or_from_float_arithmetic(tmp_path):
    def first_step(priors):
        return simulate(priors=priors, step_size=1, steps=1)["gd"].diagonal[1]

    (tmp_path / "counts.csv").write_text("class,count\ncat,3\ndog,1\n")
    assert_array_equal(first_step(tmp_path / "counts.csv"), [0.75, 0.25])
    zipf = 1 / np.arange(1, 2001) / np.sum(1 / np.arange(1, 2001))
    assert_allclose(first_step(zipf), zipf, rtol=1e-13)
    assert_allclose(first_step([1 / 3, 1 - 1 / 3]), [1 / 3, 2 / 3])
    assert_allclose(first_step([2, 1, 1]), [0.5, 0.25, 0.25])
    with pytest.warns(UserWarning, match="sum of the others"):
        first_step("2,1,1")


def test_how_runs_are_named():
    own = Rule(GD(0.1).update)
    own.name = "Mine"
    chosen = ["GD", "gd", Muon(0.1), NormalizedMomentum(0.1), Rule(own.update), own]
    assert list(simulate(optimizers=chosen)) == ["gd", "muon", "nmd", "rule", "Mine"]
    assert list(simulate(optimizers={"a": "gd", "b": Muon(0.1)})) == ["a", "b"]
    assert list(simulate(optimizers="gd, adam")) == ["gd", "adam"]
    assert list(simulate(optimizers=Muon(0.1))) == ["muon"]


def test_a_users_rule_sees_whole_matrices_and_pays_for_leaving_the_diagonal():
    runs = simulate(
        dim=5,
        every=20,
        optimizers={
            "gd": "gd",
            "own": Rule(lambda gradient, state: (gradient / 90, state)),
            "ones": Rule(lambda gradient, count: (np.full((2, 5), -0.01), count + 1)),
        },
    )
    assert runs["own"].steps.tolist() == [0, 20, 30]
    assert_same(runs["own"], runs["gd"], 1e-14)
    assert_allclose(runs["ones"].class_loss[1], (0.8**2 + 0.2**2 + 0.4 * 10 * 0.2**2) / 2)


def test_a_subclass_is_not_taken_for_its_parent():
    class Halved(SpecGD):
        def direction(self, gradient):
            return super().direction(gradient) / 2

    assert_allclose(simulate(optimizers=[Halved(0.1)])["halved"].diagonal[1], 0.05)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("rule", "last", "diverged"),
    [
        (Rule(lambda gradient, t: (gradient * (np.nan if t == 3 else 0.1), t + 1)), 3, True),
        (Rule(lambda gradient, t: (1e100 * gradient, t)), 1, True),
        (Rule(lambda gradient, t: (3 * gradient, t)), 30, True),
        (Rule(lambda gradient, t: (min(1e-6 * 1.5**t, 1) * gradient, t + 1)), 30, False),
        (SGD(2.23, momentum=0.5), 30, True),
        (SGD(2.22, momentum=0.5), 30, False),
    ],
)
def test_a_rule_that_diverges_ends_with_finite_numbers(rule, last, diverged):
    (run,) = simulate(optimizers=[rule]).values()
    assert (run.steps[-1], run.diverged) == (last, diverged)
    assert all(np.isfinite(getattr(run, field)).all() for field in FIELDS)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"priors": [0.5, 0.2]}, "sum to 0.7"),
        ({"priors": [1.125, 2.375]}, "sum to 3.5"),
        ({"priors": [1, 0.5, 0.5]}, "total of the others"),
        ({"priors": [1, 0]}, r"priors\[1\].*not positive"),
        ({"priors": [0.5, np.nan]}, "not a finite number"),
        ({"priors": [0.5, None]}, r"priors\[1\] must be a number"),
        ({"priors": [True, True]}, "must be a number"),
        ({"priors": []}, "two classes or more"),
        ({"priors": 0.5}, "one number for each class"),
        ({"priors": {1, 2}}, "one number for each class"),
        ({"priors": np.ones((2, 2))}, "one number for each class"),
        ({"noise_var": -1}, "noise variance"),
        ({"noise_var": 10**5000}, "digits"),
        ({"step_size": np.inf}, "step_size"),
        ({"step_size": None}, "'gd' needs a step_size"),
        ({"steps": 2.5}, "steps must be an integer"),
        ({"steps": np.array(2.5)}, "steps must be an integer"),
        ({"dim": 1}, "need at least 2"),
        ({"mean_norm": -1}, "mean norm"),
        ({"every": 0}, "every"),
        ({"priors": [1] * 2000, "steps": 10**5}, "every="),
        ({"optimizers": []}, "one optimiser or more"),
        ({"optimizers": None}, "not an optimiser"),
        ({"optimizers": ["lion"]}, "Unknown optimiser"),
        ({"optimizers": [Muon]}, "Give an instance"),
        ({"optimizers": [np.sign]}, "not an optimiser"),
        ({"optimizers": [GD(-1)]}, "GD's step_size"),
        ({"optimizers": [Shampoo(1, frequency=0)]}, "Shampoo's frequency"),
        ({"optimizers": ["muon", Muon(0.1)]}, "Two optimisers are named 'muon'"),
        ({"optimizers": [Rule(lambda g, s: g)]}, "pair"),
        ({"optimizers": [Rule(lambda g, s: (g[0], s))]}, r"'rule'.*shape \(2, 2\), not \(2,\)"),
        ({"optimizers": [Rule(lambda g, s: (0.1, s))]}, "not float"),
        ({"optimizers": [Rule(lambda g, s: (1j * g, s))]}, "not complex128"),
        ({"optimizers": [Rule(GD(1).update)], "dim": 10**5}, "whole matrices"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_input_names_its_cause(changes, message):
    with pytest.raises(InputError, match=message):
        simulate(**changes)


def test_each_public_name_has_an_example_that_runs():
    public = [getattr(optimizers, name) for name in optimizers.__all__ if name != "DivergedError"]
    public += [certiform.simulate, type(simulate()["gd"])]
    assert all(">>>" in each.__doc__ for each in public)
    for name in {"certiform.optimizers", *(each.__module__ for each in public)}:
        assert doctest.testmod(importlib.import_module(name)).failed == 0
