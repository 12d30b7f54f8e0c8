import itertools
from dataclasses import replace

import numpy as np
import pytest

from certiform.verify.experiments.curvature import gradient_curvature
from certiform.verify.experiments.layers import ConvPool, Linear
from certiform.verify.experiments.losses import CrossEntropy, Logistic
from certiform.verify.experiments.network import Network

CNN = Network(
    (
        ConvPool("one", 2, 3, kernel=3, padding=2),
        ConvPool("two", 3, 2, kernel=2),
        Linear("hidden", 8, 4, relu=True),
        Linear("out", 4, 3),
    ),
    CrossEntropy(),
    chunk=3,
)
MLP = Network(
    (Linear("hidden", 5, 6, relu=True), Linear("head", 6, 1, bias=False)),
    Logistic(),
    frozen=("head",),
)
CASES = {"cnn": (CNN, (2, 9, 11), 3), "mlp": (MLP, (5,), 2)}


def problem(name, dtype=np.float64):
    network, shape, classes = CASES[name]
    rng = np.random.default_rng(0)
    parameters = {key: 3 * array for key, array in network.initialize(rng, dtype).items()}
    inputs = rng.standard_normal((7, *shape)).astype(dtype)
    return network, parameters, inputs, rng.integers(classes, size=7)


def slow_conv_pool(inputs, weight, bias, padding):
    """Convolution, ReLU and max pool, one after the other and entry by entry."""
    padded = np.pad(inputs, [(0, 0), (0, 0), (padding, padding), (padding, padding)])
    size = weight.shape[-1]
    height, width = (length - size + 1 for length in padded.shape[2:])
    full = np.empty((len(inputs), len(weight), height, width))
    for sample, channel, row, column in np.ndindex(full.shape):
        patch = padded[sample, :, row : row + size, column : column + size]
        full[sample, channel, row, column] = max(0, np.sum(patch * weight[channel]) + bias[channel])
    pooled = np.empty((*full.shape[:2], height // 2, width // 2))
    for row, column in itertools.product(range(height // 2), range(width // 2)):
        window = full[..., 2 * row : 2 * row + 2, 2 * column : 2 * column + 2]
        pooled[..., row, column] = window.max(axis=(2, 3))
    return pooled


@pytest.mark.parametrize(("kernel", "padding"), [(1, 0), (2, 0), (3, 1), (5, 2), (4, 3)])
@pytest.mark.parametrize("shape", [(6, 6), (7, 10)])
def test_the_fused_layer_is_convolution_then_relu_then_pooling(kernel, padding, shape):
    rng = np.random.default_rng(kernel)
    inputs, layer = rng.standard_normal((2, 2, *shape)), ConvPool("conv", 2, 3, kernel, padding)
    parameters = Network((layer,), CrossEntropy()).initialize(rng, np.float64)
    expected = slow_conv_pool(inputs, parameters["conv_w"], parameters["conv_b"], padding)
    features = expected[0].size
    network = Network((layer, Linear("copy", features, features, bias=False)), CrossEntropy())
    computed = network.logits({**parameters, "copy_w": np.eye(features)}, inputs)
    np.testing.assert_allclose(computed, expected.reshape(2, -1), atol=1e-13)


def test_a_tie_in_a_window_sends_the_gradient_to_its_first_maximum_only():
    layer = ConvPool("conv", 1, 1, kernel=1)
    product = np.array([[1.0, 0.0], [1.0, 2.0], [1.0, 1.0], [1.0, 2.0]])
    spread = layer.unpool(np.array([[5.0, 7.0]]), layer.winners(product, layer.pool(product)))
    np.testing.assert_array_equal(spread, [[5, 0], [0, 7], [0, 0], [0, 0]])


@pytest.mark.parametrize("name", CASES)
def test_every_entry_of_the_gradient_matches_finite_differences(name):
    network, parameters, *batch = problem(name)
    gradient = network.gradient(parameters, *batch)
    assert set(gradient) == set(parameters) - {"head_w"}
    for key, array in gradient.items():
        assert array.any()
        for index in np.ndindex(array.shape):
            losses = []
            for shift in (1e-6, -1e-6):
                moved = parameters[key].copy()
                moved[index] += shift
                losses.append(network.evaluate({**parameters, key: moved}, *batch)[0].mean())
            assert array[index] == pytest.approx((losses[0] - losses[1]) / 2e-6, abs=1e-7)


@pytest.mark.parametrize("name", CASES)
def test_the_hessian_product_matches_finite_differences(name):
    network, parameters, *batch = problem(name)
    rng = np.random.default_rng(1)
    direction = {
        key: rng.standard_normal(array.shape)
        for key, array in network.gradient(parameters, *batch).items()
    }
    ahead, behind = (
        network.gradient(
            {key: array + shift * direction.get(key, 0) for key, array in parameters.items()},
            *batch,
        )
        for shift in (1e-6, -1e-6)
    )
    product = network.hessian_times(parameters, *batch, direction)
    assert set(product) == set(direction)
    for key, array in product.items():
        np.testing.assert_allclose(array, (ahead[key] - behind[key]) / 2e-6, atol=1e-6)


@pytest.mark.parametrize("name", CASES)
def test_float32_stays_float32_and_chunks_change_nothing(name):
    network, *precise = problem(name)
    expected = replace(network, chunk=100).gradient(*precise)
    for key, array in replace(network, chunk=2).gradient(*problem(name, np.float32)[1:]).items():
        assert array.dtype == np.float32
        np.testing.assert_allclose(array, expected[key], atol=1e-5)


def test_the_curvature_matches_the_dense_hessian():
    network, parameters, *batch = problem("cnn")
    gradient = network.gradient(parameters, *batch)

    def flat(arrays):
        return np.concatenate([arrays[key].ravel() for key in gradient])

    columns = []
    for key, array in gradient.items():
        for unit in np.eye(array.size):
            direction = {other: np.zeros_like(like) for other, like in gradient.items()}
            direction[key] = unit.reshape(array.shape)
            columns.append(flat(network.hessian_times(parameters, *batch, direction)))
    hessian, slope = np.array(columns), flat(gradient)
    np.testing.assert_allclose(hessian, hessian.T, atol=1e-10)
    quotient, largest = gradient_curvature(network, parameters, *batch, np.random.default_rng(0))
    assert quotient == pytest.approx(slope @ hessian @ slope / (slope @ slope))
    assert largest == pytest.approx(np.abs(np.linalg.eigvalsh(hessian)).max(), rel=1e-3)


@pytest.mark.filterwarnings("error")
def test_losses_keep_their_accuracy_when_the_answer_is_certain():
    labels, tiny = np.array([0, 1]), np.exp(-50)
    logits = np.array([[1050, 1050], [1000, 1000]], np.float32)
    np.testing.assert_allclose(CrossEntropy().values(logits, labels), [tiny, 50], rtol=1e-6)
    slope = CrossEntropy().slope(logits, labels)
    np.testing.assert_allclose(slope, [[-tiny, 1], [tiny, -1]], rtol=1e-6)
    logit = np.array([[-50, -1000]], np.float32)
    np.testing.assert_allclose(Logistic().values(logit, labels), [tiny, 1000], rtol=1e-6)
    np.testing.assert_allclose(Logistic().slope(logit, labels), [[tiny, -1]], rtol=1e-6)
