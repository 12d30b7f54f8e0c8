import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from certiform.verify.optimizers.base import DivergedError
from certiform.verify.optimizers.steepest import GD, NGD, SignGD, SpecGD

NORMALISED = [NGD, SpecGD, SignGD]
RULES = [GD, *NORMALISED]
sides = st.integers(1, 8)
generators = st.integers(0, 2**32).map(np.random.default_rng)


def step(rule, gradient, step_size=1.0):
    gradient = np.asarray(gradient)
    optimizer = rule(step_size)
    return optimizer.update(gradient, optimizer.init(gradient))[0]


@pytest.mark.parametrize(
    ("rule", "expected"),
    [
        (GD, [[0, 1.5], [-2, 0]]),
        (NGD, [[0, 0.3], [-0.4, 0]]),
        (SpecGD, [[0, 0.5], [-0.5, 0]]),
        (SignGD, [[0, 0.5], [-0.5, 0]]),
    ],
)
def test_a_worked_step(rule, expected):
    assert_allclose(step(rule, [[0.0, 3], [-4, 0]], 0.5), expected, atol=1e-15)


@pytest.mark.parametrize("rule", RULES)
def test_a_zero_gradient_gives_a_zero_step(rule):
    assert_array_equal(step(rule, np.zeros((2, 3))), np.zeros((2, 3)))


@pytest.mark.parametrize("rule", RULES)
@pytest.mark.parametrize("entry", [np.inf, -np.inf, np.nan])
def test_a_non_finite_gradient_is_divergence(rule, entry):
    with pytest.raises(DivergedError):
        step(rule, [[1, entry], [0, 1]])


@pytest.mark.parametrize("rule", RULES)
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("shape", [(), (3,), (2, 3), (4, 1, 2, 2)])
def test_shape_and_precision_are_kept(rule, dtype, shape):
    gradient = np.full(shape, 3, dtype)
    result = step(rule, gradient, np.float64(0.1))
    assert (result.shape, result.dtype) == (shape, dtype)
    assert (gradient == 3).all()


@pytest.mark.parametrize("rule", NORMALISED)
@pytest.mark.parametrize(
    ("dtype", "scale"),
    [(np.float64, scale) for scale in (5e-324, 1e-300, 1e-12, 4e307)]
    + [(np.float32, scale) for scale in (2.0**-149, 1e-30, 8e37)],
)
def test_the_scale_of_the_gradient_does_not_matter(rule, dtype, scale):
    gradient = np.array([[3, -1, 2], [4, 4, 0]], dtype)
    tolerance = 20 * np.finfo(dtype).eps
    assert_allclose(step(rule, gradient * scale), step(rule, gradient), atol=tolerance)


def test_specgd_truncates_a_rank_one_gradient():
    gradient = np.array([[3.0, 4], [6, 8]])
    assert_allclose(step(SpecGD, gradient), gradient / np.sqrt(125))


@pytest.mark.parametrize("diagonal", [(3e-12, 4e-12), (1, 1e-12)])
def test_specgd_keeps_small_singular_values(diagonal):
    assert_allclose(step(SpecGD, np.diag(diagonal)), np.eye(2))


def test_specgd_normalises_a_vector():
    assert_allclose(step(SpecGD, [1.0, 2, 2]), np.array([1, 2, 2]) / 3)


@given(sides, sides, sides, generators)
def test_specgd_has_the_rank_of_the_gradient(rows, columns, rank, generator):
    gradient = generator.normal(size=(rows, rank)) @ generator.normal(size=(rank, columns))
    values = np.linalg.svd(step(SpecGD, gradient), compute_uv=False)
    assert_allclose(values, np.arange(len(values)) < rank, atol=1e-12)


@pytest.mark.parametrize(
    ("rule", "norm", "dual"),
    [
        (NGD, np.linalg.norm, np.linalg.norm),
        (SpecGD, lambda a: np.linalg.norm(a, 2), lambda a: np.linalg.norm(a, "nuc")),
        (SignGD, lambda a: np.abs(a).max(), lambda a: np.abs(a).sum()),
    ],
)
@given(sides, sides, generators)
def test_the_step_is_the_steepest_in_its_norm(rule, norm, dual, rows, columns, generator):
    gradient = generator.normal(size=(rows, columns))
    direction = step(rule, gradient)
    assert norm(direction) == pytest.approx(1)
    assert np.sum(direction * gradient) == pytest.approx(dual(gradient))
