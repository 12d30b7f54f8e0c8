"""What every optimiser promises."""

import copy
import io

import numpy as np
import pytest

from certiform.verify.optimizers.adam import Adam
from certiform.verify.optimizers.base import DivergedError
from certiform.verify.optimizers.momentum import Muon, NormalizedMomentum, Signum
from certiform.verify.optimizers.sgd import SGD
from certiform.verify.optimizers.shampoo import Shampoo
from certiform.verify.optimizers.steepest import GD, NGD, SignGD, SpecGD

RATE = np.float64(0.05)  # A NumPy scalar must not widen a float32 step.
OPTIMIZERS = {
    "gd": GD(RATE),
    "ngd": NGD(RATE),
    "specgd": SpecGD(RATE),
    "signgd": SignGD(RATE),
    "sgd": SGD(RATE),
    "adam": Adam(RATE),
    "adam-cosine": Adam(RATE, decay_steps=200),
    "adam-no-eps": Adam(RATE, eps=0),
    "shampoo": Shampoo(RATE, frequency=2),
    "shampoo-adam-blocked": Shampoo(RATE, grafting="adam", max_dim=3),
    "shampoo-no-history": Shampoo(RATE, beta1=0, beta2=0, eps=0, grafting="none", max_dim=4),
    "shampoo-plain": Shampoo.plain(RATE, beta2=0.9),
    # At a momentum of 0.9 these circle the minimum at several step sizes' distance.
    "muon": Muon(RATE, momentum=0.5),
    "muon-nesterov": Muon(RATE, np.float64(0.5), nesterov=True),
    "muon-newton-schulz": Muon(RATE, 0.5, newton_schulz_steps=5),
    "nmd": NormalizedMomentum(RATE, momentum=0.5),
    "signum": Signum(RATE, momentum=0.5),
}
SHAPES = [(1,), (9,), (3, 4), (2, 1, 3, 2)]

pytestmark = pytest.mark.parametrize("optimizer", OPTIMIZERS.values(), ids=OPTIMIZERS)


def through_a_file(state):
    stream = io.BytesIO()
    np.savez(stream, **state)
    stream.seek(0)
    return dict(np.load(stream, allow_pickle=False))


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_an_update_is_pure_keeps_shape_and_precision_and_survives_a_file(optimizer, dtype):
    rng = np.random.default_rng(0)
    for shape in SHAPES:
        state = optimizer.init(np.zeros(shape, dtype))
        for gradient in rng.standard_normal((6, *shape)).astype(dtype):
            before = copy.deepcopy((gradient, state))
            step, following = optimizer.update(gradient, state)
            np.testing.assert_equal((gradient, state), before)
            assert (step.shape, step.dtype) == (shape, dtype)
            again = optimizer.update(gradient, through_a_file(state))
            np.testing.assert_equal(again, (step, following))
            state = following


@pytest.mark.filterwarnings("error")
def test_a_zero_gradient_gives_a_zero_step_and_a_finite_state(optimizer):
    for shape in SHAPES:
        state = optimizer.init(np.ones(shape))
        for _ in range(6):
            step, state = optimizer.update(np.zeros(shape), state)
            assert not step.any()
            assert all(np.isfinite(array).all() for array in state.values())


@pytest.mark.parametrize("bad", [np.inf, -np.inf, np.nan])
def test_a_gradient_that_is_not_finite_is_divergence(optimizer, bad):
    gradient = np.array([[1.0, bad], [2.0, 3.0]])
    with pytest.raises(DivergedError):
        optimizer.update(gradient, optimizer.init(np.zeros((2, 2))))


def test_it_minimises_a_quadratic(optimizer):
    target = np.random.default_rng(1).standard_normal((3, 4))
    weights = np.zeros_like(target)
    state = optimizer.init(weights)
    for _ in range(200):
        step, state = optimizer.update(weights - target, state)
        weights -= step
    assert np.abs(weights - target).max() <= 2 * RATE
