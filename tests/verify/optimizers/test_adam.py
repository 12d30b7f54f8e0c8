import numpy as np
import pytest

from certiform.verify.optimizers.adam import Adam
from certiform.verify.optimizers.steepest import SignGD


def test_the_cosine_starts_at_the_step_size_and_stays_at_zero_after_its_end():
    optimizer = Adam(0.2, eps=0, decay_steps=4)
    state, lengths = optimizer.init(np.zeros(1)), []
    for _ in range(6):
        step, state = optimizer.update(np.array([3.0]), state)
        lengths.append(step.item())
    assert lengths == pytest.approx([0.2, 0.1 + 0.1 * 0.5**0.5, 0.1, 0.1 - 0.1 * 0.5**0.5, 0, 0])


def test_without_history_it_is_sign_descent():
    optimizer = Adam(0.1, beta1=0, beta2=0, eps=0)
    state = optimizer.init(np.zeros(3))
    for gradient in np.array([[2.0, 0.0, -1e-9], [0.0, -5.0, 7.0]]):
        step, state = optimizer.update(gradient, state)
        np.testing.assert_allclose(step, SignGD(0.1).update(gradient, {})[0])
