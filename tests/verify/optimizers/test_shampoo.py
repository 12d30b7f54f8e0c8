import numpy as np
import pytest

from certiform.verify.optimizers.base import DivergedError
from certiform.verify.optimizers.preconditioner import Preconditioner, inverse_root
from certiform.verify.optimizers.shampoo import Shampoo
from certiform.verify.optimizers.steepest import SpecGD


def step_without_history(gradient):
    optimizer = Shampoo(1.0, beta1=0, beta2=0, eps=0, grafting="none", max_dim=max(gradient.shape))
    _, state = optimizer.update(np.ones_like(gradient), optimizer.init(gradient))
    return optimizer.update(gradient, state)[0]


def test_the_root_of_a_matrix_that_is_not_diagonal():
    root = inverse_root(np.array([[8.5, 7.5], [7.5, 8.5]]), 1 / 4)
    np.testing.assert_allclose(root, [[0.75, -0.25], [-0.25, 0.75]])


def test_an_eigenvalue_that_rounding_made_negative_is_lifted_to_eps():
    root = inverse_root(np.diag([-1e-3, 4.0]), 1 / 2, eps=1e-4)
    np.testing.assert_allclose(np.diag(root), [100, 4.0011**-0.5])


def test_without_history_a_column_is_normalised():
    column = np.array([[1.0], [2.0], [2.0]])
    np.testing.assert_allclose(step_without_history(column), column / 3)


@pytest.mark.parametrize("rank", [1, 2, 4])
@pytest.mark.parametrize("scale", [1e-12, 1.0, 1e9])
def test_without_history_it_is_spectral_descent(rank, scale):
    rng = np.random.default_rng(rank)
    gradient = scale * rng.standard_normal((4, rank)) @ rng.standard_normal((rank, 7))
    expected, _ = SpecGD(1.0).update(gradient, {})
    np.testing.assert_allclose(step_without_history(gradient), expected, atol=1e-9)


def test_decayed_factors_are_bias_corrected():
    optimizer = Shampoo(1.0, beta2=0.9, eps=1e-12, grafting="none")
    state = optimizer.init(np.zeros(2))
    for _ in range(3):
        step, state = optimizer.update(np.array([3.0, 4.0]), state)
        np.testing.assert_allclose(step, [0.6, 0.8], atol=1e-8)


@pytest.mark.parametrize(
    ("shape", "merged", "blocks"),
    [
        ((128, 2352), (128, 2352), 1),
        ((32, 1, 5, 5), (800,), 1),
        ((100, 32, 5, 5), (3200, 25), 1),
        ((10250, 4900), (10250, 4900), 2),
        ((1, 1), (1,), 1),
    ],
)
def test_the_papers_parameters_merge_and_split_as_in_the_library(shape, merged, blocks):
    assert (Shampoo(1.0).merged(shape), len(Shampoo(1.0).blocks(shape))) == (merged, blocks)


@pytest.mark.parametrize(("power", "columns"), [(1 / 2, 1), (1 / 4, 3)])
def test_the_low_rank_shortcut_changes_nothing(power, columns):
    rng, length = np.random.default_rng(0), 26
    preconditioner = Preconditioner(power, eps=1e-6, beta2=1.0)
    short, plain = preconditioner.init(length), {"factor": np.zeros((length, length))}
    gradients = rng.standard_normal((16, length, columns))
    gradients[2] = gradients[1]  # A singular Gram matrix.
    probe, forms = rng.standard_normal((length, 2)), set()
    for step, gradient in enumerate(gradients, start=1):
        short, plain = (preconditioner.observe(gradient, state) for state in (short, plain))
        if step % 3 == 1:
            short, plain = (preconditioner.refresh(s, step, probe.dtype) for s in (short, plain))
        forms.add(tuple(sorted(short)))
        expected = preconditioner.apply(probe, plain)
        error = np.linalg.norm(preconditioner.apply(probe, short) - expected)
        assert error < 1e-7 * np.linalg.norm(expected)
    assert forms == {("correction", "history"), ("correction", "factor"), ("factor", "root")}


@pytest.mark.filterwarnings("ignore:overflow")
def test_statistics_that_overflow_never_reach_lapack():
    optimizer = Shampoo(1.0)
    with pytest.raises(DivergedError):
        optimizer.update(np.full(4, 1e200), optimizer.init(np.zeros(4)))
