import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from certiform import InputError
from certiform.optimizers import NGD, Muon, NormalizedMomentum, SignGD, Signum, SpecGD
from certiform.verify.optimizers.momentum import newton_schulz

PAIRS = [(Muon, SpecGD), (NormalizedMomentum, NGD), (Signum, SignGD)]


def steps(optimizer, gradients):
    state = optimizer.init(gradients[0])
    for gradient in gradients:
        step, state = optimizer.update(gradient, state)
        yield step


@pytest.mark.parametrize(("rule", "plain"), PAIRS)
@pytest.mark.parametrize("momentum", [0, 0.9])
@pytest.mark.parametrize("nesterov", [False, True])
def test_a_step_is_the_plain_rules_on_the_weighted_sum_of_gradients(
    rule, plain, momentum, nesterov
):
    gradients = np.random.default_rng(0).standard_normal((5, 3, 4))
    for now, step in enumerate(steps(rule(0.1, momentum, nesterov), gradients)):
        total = sum(momentum ** (now - then) * gradients[then] for then in range(now + 1))
        followed = gradients[now] + momentum * total if nesterov else total
        assert_allclose(step, plain(0.1).update(followed, {})[0], atol=1e-13)


@pytest.mark.parametrize("shape", [(3, 5), (5, 3), (4, 1)])
@pytest.mark.parametrize("count", [1, 5])
def test_newton_schulz_is_the_quintic_on_the_normalised_singular_values(shape, count):
    matrix = np.random.default_rng(1).standard_normal(shape)
    left, x, right = np.linalg.svd(matrix, full_matrices=False)
    x /= np.sqrt(np.sum(x**2))
    for _ in range(count):
        x = 3.4445 * x - 4.7750 * x**3 + 2.0315 * x**5
    (step,) = steps(Muon(1, newton_schulz_steps=count, scaled=False), [matrix])
    assert_allclose(step, (left * x) @ right, atol=1e-12)


@pytest.mark.parametrize("count", [None, 5])
@pytest.mark.parametrize(
    ("shape", "scale"),
    [((16, 4), 2), ((4, 16), 1), ((4, 4), 1), ((54, 2, 3), 3), ((9, 1), 3), ((9,), 1), ((), 1)],
)
def test_muons_step_on_a_tall_matrix_is_longer(shape, scale, count):
    gradients = [np.random.default_rng(3).standard_normal(shape)]
    (step,) = steps(Muon(1, newton_schulz_steps=count), gradients)
    (plain,) = steps(Muon(1, newton_schulz_steps=count, scaled=False), gradients)
    assert_allclose(step, scale * plain)


def test_the_classical_coefficients_converge_to_the_polar_factor():
    gradients = np.random.default_rng(2).standard_normal((3, 4, 6))
    iterated = Muon(1, newton_schulz_steps=40, coefficients=(1.5, -0.5, 0))
    assert_allclose(list(steps(iterated, gradients)), list(steps(Muon(1), gradients)), atol=1e-12)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("scale", [1e-300, 1e-12, 1e300])
def test_the_scale_of_the_gradient_makes_no_difference(scale):
    matrix = np.diag([3.0, 4.0])
    assert_allclose(newton_schulz(scale * matrix), newton_schulz(matrix))
    assert_allclose(*steps(Muon(1), [scale * matrix]), np.eye(2))


def test_a_gradient_of_rank_one_gives_a_step_of_rank_one():
    matrix = np.array([[3.0, 4], [6, 8]])
    assert_allclose(*steps(Muon(1), [matrix]), matrix / 125**0.5)


@pytest.mark.parametrize("rule", [Muon, NormalizedMomentum, Signum])
def test_the_buffer_moves_on_without_a_gradient_and_stops_if_it_cancels(rule):
    first, coasting, cancelled = steps(rule(1, 0.5), np.array([[4.0], [0], [-1]]))
    assert_array_equal([first, coasting, cancelled], [[1], [1], [0]])


@pytest.mark.parametrize(
    "settings",
    [
        {"step_size": 0},
        {"step_size": "0.1"},
        {"momentum": 1},
        {"momentum": np.nan},
        {"nesterov": "no"},
        {"newton_schulz_steps": 0},
        {"newton_schulz_steps": 2.5},
        {"coefficients": (1, 2)},
    ],
)
def test_a_setting_out_of_range_is_named(settings):
    with pytest.raises(InputError, match=f"Muon's {next(iter(settings))} must be"):
        Muon(**{"step_size": 0.1} | settings)
