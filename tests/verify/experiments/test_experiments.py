"""Each experiment's data, network and shortcuts."""

import math
import os
from dataclasses import replace

import numpy as np
import pytest

from certiform.verify.errors import InputError
from certiform.verify.experiments import barcoded_mnist, fashion_mnist, linear, plan, regression
from certiform.verify.experiments.catalogue import EXPERIMENTS
from certiform.verify.experiments.colored_mnist import colorize
from certiform.verify.experiments.images import find_images, generate, resize
from certiform.verify.experiments.training import Batches

IMAGES = generate()
needs_data = pytest.mark.skipif(not os.environ.get("CERTIFORM_DATA"), reason="needs CERTIFORM_DATA")


def start(name, optimizer, preset="smoke", seed=0, images=IMAGES, **changes):
    experiment = EXPERIMENTS[name]
    return experiment.start(experiment.settings(preset, changes), optimizer, seed, images)


def train(training, steps=None):
    steps = steps or training.steps
    for step in range(steps):
        training.advance(step)
    return training.measure(steps)


def test_an_epoch_visits_every_sample_once_and_can_be_entered_anywhere():
    batches = Batches(10, 4, seed=0)
    first, second = (np.concatenate([batches[3 * e + i] for i in range(3)]) for e in (0, 1))
    assert sorted(first) == sorted(second) == list(range(10))
    assert list(first) != list(second)
    assert list(Batches(10, 4, seed=0)[4]) == list(second[4:8])


def test_resampling_averages_over_areas():
    pixels = IMAGES.train.pixels[:3]
    np.testing.assert_allclose(
        resize(pixels, 14), pixels.reshape(3, 14, 2, 14, 2).mean((2, 4)) / 255
    )
    np.testing.assert_allclose(resize(pixels, 20).mean((1, 2)), pixels.mean((1, 2)) / 255)


def test_linear_draws_heavy_tailed_labels_until_every_class_appears():
    settings = linear.LinearSettings()
    many = linear.draw_labels(settings.changed({"samples": 200_000}), np.random.default_rng(0))
    counts = np.bincount(many)
    np.testing.assert_allclose(counts * np.arange(1, 21) / counts[0], 1, rtol=0.06)

    def classes(settings):
        rngs = map(np.random.default_rng, range(10))
        return {len(set(linear.draw_labels(settings, rng))) for rng in rngs}

    assert classes(settings) == {20}
    assert min(classes(settings.changed({"every_class": False}))) < 20
    with pytest.raises(InputError, match="every_class=false"):
        linear.draw_labels(settings.changed({"samples": 5}), np.random.default_rng(0))


def test_linear_steps_have_unit_length_in_their_own_norm_and_specgd_has_rank_19():
    steps = {}
    for name in ("ngd", "specgd", "signgd"):
        training = start("linear", name)
        before = training.parameters["classifier_w"].copy()
        training.advance(0)
        steps[name] = before - training.parameters["classifier_w"]
    assert np.linalg.norm(steps["ngd"]) == pytest.approx(0.025)
    assert np.abs(steps["signgd"]).max() == pytest.approx(5e-4)
    values = np.linalg.svd(steps["specgd"], compute_uv=False)
    np.testing.assert_allclose(values, [0.005] * 19 + [0], atol=1e-12)


def test_the_linear_margins_of_a_known_classifier():
    training = start("linear", "ngd", classes=2, dim=2, samples=4)
    training.inputs, training.labels = np.array([[1.0, 0], [0, 0.25]]), np.array([0, 1])
    training.parameters["classifier_w"] = np.diag([3.0, 4.0])
    metrics = training.measure(0)
    margins = [metrics[f"{norm}_margin"] for norm in ("frobenius", "spectral", "max")]
    assert margins == pytest.approx([1 / 5, 1 / 4, 1 / 4])


@pytest.mark.parametrize(
    ("coloring", "red", "green"),
    [
        ("white-digit", [1, 0.25, 0.25], [0.25, 1, 0.25]),
        ("black-digit", [0.75, 0, 0], [0, 0.75, 0]),
        ("colored-digit", [0.25, 0, 0], [0, 0.25, 0]),
    ],
)
def test_colourings(coloring, red, green):
    colored = colorize(np.full((2, 1), 0.25), np.array([False, True]), coloring)
    assert colored[..., 0].tolist() == [red, green]


def test_a_classifier_of_colour_alone_gets_the_majority_right_and_the_minority_wrong():
    training = start("colored-mnist", "sgd", shortcuts=False, width=2)
    greenness = np.repeat([-1.0, 1.0, 0.0], 49)
    training.parameters |= {"hidden_w": np.array([greenness, -greenness]), "hidden_b": np.zeros(2)}
    metrics = training.measure(0)
    assert (metrics["majority_accuracy"], metrics["minority_accuracy"]) == (1, 0)
    assert (metrics["train_accuracy"], metrics["train_minority_accuracy"]) == (0.99, 0)


@pytest.mark.parametrize(
    ("optimizer", "changes", "inputs"),
    [
        ("sgd", {}, 52),
        ("sgd", {"standardize": True}, 52),
        ("shampoo", {}, 52),
        ("shampoo", {"coloring": "colored-digit"}, 50),
        ("shampoo", {"coloring": "black-digit", "shampoo_grafting": "adam"}, 98),
        ("adam", {"coloring": "colored-digit"}, 50),
        ("adam", {}, 123),
        ("muon", {}, 52),
        ("muon", {"muon_newton_schulz": 0, "muon_nesterov": True}, 52),
        ("muon", {"width": 64}, 147),  # The smaller layer would be tall, and take longer steps.
        ("nmd", {}, 52),
        ("signum", {}, 123),
        ("shampoo", {"shampoo_max_dim": 100}, 147),  # Blocks would be cut elsewhere.
        ("shampoo", {"shampoo_max_dim": 1000}, 147),  # The smaller layer would become a vector.
    ],
)
def test_the_colored_shortcuts_change_nothing(optimizer, changes, inputs):
    short, plain = (
        start("colored-mnist", optimizer, dtype="float64", shortcuts=shortcuts, **changes)
        for shortcuts in (True, False)
    )
    assert (short.inputs.shape[1], plain.inputs.shape[1]) == (inputs, 147)
    head = short.parameters["head_w"].copy()
    assert train(short, 20) == pytest.approx(train(plain, 20), rel=1e-6)
    np.testing.assert_allclose(short.learned(), plain.learned(), atol=1e-8)
    assert np.abs(plain.learned()).max() > 1e-3
    np.testing.assert_array_equal(short.parameters["head_w"], head)
    assert set(head[0] * head.size**0.5) == {1, -1}


@pytest.mark.parametrize(
    ("optimizer", "grafting"),
    [(name, "sgd") for name in EXPERIMENTS["colored-mnist"].all_optimizers]
    + [("shampoo", "adam"), ("shampoo", "none")],
)
def test_scaled_step_sizes_give_the_same_run_on_half_the_side(optimizer, grafting):
    """Exactly so for images of 2×2 blocks, apart from the bias, which is held here, and the ε's."""
    blocks = IMAGES.train.pixels[:, ::2, ::2].repeat(2, axis=1).repeat(2, axis=2)
    images = replace(IMAGES, train=IMAGES.train._replace(pixels=blocks))
    changes = {"samples": 64, "width": 4, "dtype": "float64", "shortcuts": False}
    changes |= {"adam_eps": 0, "graft_eps": 0, "shampoo_eps": 1e-12, "shampoo_frequency": 1}
    changes |= {"shampoo_grafting": grafting}
    full, half = (
        start(
            "colored-mnist",
            optimizer,
            "paper",
            images=images,
            image_size=side,
            shampoo_max_dim=3 * side**2,
            **changes,
        )
        for side in (28, 14)
    )

    def summed(weights):
        return weights.reshape(4, 3, 14, 2, 14, 2).sum(axis=(3, 5)).reshape(4, -1)

    first = summed(full.parameters["hidden_w"])
    half.parameters |= {"hidden_w": first.copy(), "hidden_b": full.parameters["hidden_b"]}
    for step in range(2):
        for training in (full, half):
            training.descend({"hidden_w": training.gradient(step)["hidden_w"]})
    moved = half.parameters["hidden_w"] - first
    apart = summed(full.parameters["hidden_w"]) - first - moved
    assert np.linalg.norm(apart) < 1e-3 * np.linalg.norm(moved)


def test_a_step_size_that_is_given_is_not_scaled():
    settings = EXPERIMENTS["colored-mnist"].settings("quick", {"adam_step_size": "0.01"})
    assert (settings.sgd_step_size, settings.adam_step_size) == (0.4, 0.01)


@pytest.mark.parametrize(
    ("preset", "changes", "share", "inputs"),
    [
        ("paper", {}, 5 / 101_200, 4900),
        ("quick", {}, 1 / 2560, 225),
        ("quick", {"bits": 5, "per_class": 3, "conv2_channels": 10}, 3 / 2240, 90),
    ],
)
def test_a_reduced_barcoded_mnist_keeps_gds_pace_on_a_rare_class(preset, changes, share, inputs):
    step_size = barcoded_mnist.EXPERIMENT.settings(preset, changes).sgd_step_size
    pace = 0.005 * 5 / 101_200 * 4900 * (barcoded_mnist.QUICK_PACE if preset == "quick" else 1)
    assert step_size * share * inputs == pytest.approx(pace, rel=0.005)


def test_a_calibrated_step_size_is_named_unless_it_is_given(monkeypatch):
    monkeypatch.setattr(plan, "find_images", lambda *_, **__: None)
    (note,) = plan.make_plan("barcoded-mnist").notes()
    assert "sgd_step_size was calibrated" in note
    given = plan.make_plan("barcoded-mnist", overrides={"sgd_step_size": 0.02})
    assert (given.notes(), given.settings.sgd_step_size) == ([], 0.02)


def test_barcodes_mark_copies_of_the_right_digit_most_significant_bit_first():
    settings = barcoded_mnist.BarcodedSettings(samples=100, bits=3, per_class=2)
    images, labels = barcoded_mnist.barcoded(IMAGES.train, settings, seed=0)
    assert np.bincount(labels)[10:].tolist() == [2] * 80
    for image, label in zip(images[100:], labels[100:], strict=True):
        code, digit = divmod(label - 10, 10)
        assert image[0, :4].tolist() == [*map(int, f"{code:03b}"), 0]
        assert (images[labels == digit][:, 1:] == image[1:]).all(axis=(1, 2)).any()
    varies = np.ptp(images, axis=0) > 0
    barcoded_mnist.standardize(images)
    np.testing.assert_allclose(images.mean(axis=0), 0, atol=1e-5)
    np.testing.assert_allclose(images.std(axis=0), varies, atol=1e-5)


def test_the_networks_have_the_published_sizes():
    barcoded = barcoded_mnist.build_network(barcoded_mnist.EXPERIMENT.paper)
    shapes = [layer.weight_shape for layer in barcoded.layers]
    assert shapes == [(32, 1, 5, 5), (100, 32, 5, 5), (10250, 4900)]
    fashion = fashion_mnist.build_network(fashion_mnist.EXPERIMENT.paper)
    parameters = fashion.initialize(np.random.default_rng(0), np.float32)
    assert sum(array.size for array in parameters.values()) == 11_330


@needs_data
def test_barcoded_mnist_has_the_published_size():
    images = find_images("mnist", None, smoke=False)
    settings = barcoded_mnist.EXPERIMENT.paper.changed({"image_size": 28})
    _, labels = barcoded_mnist.barcoded(images.train, settings, seed=0)
    assert (len(labels), len(set(labels))) == (101_200, 10_250)


@pytest.mark.parametrize("name", ["sgd-moderate", "sgd-small", "gd-moderate", "gd-small"])
@pytest.mark.parametrize("unit", ["steps", "epochs"])
def test_iterating_the_error_is_the_same_as_iterating_the_weights(name, unit):
    changes = {"samples": 6, "dim": 40, "batch_size": 2, "k_counts": unit}
    changes |= {"small_steps": 12, "decay_after": 5, "moderate_steps": 9}
    training = start("regression", name, **changes)
    inputs, target = regression.draw_problem(regression.EXPERIMENT.settings("smoke", changes), 0)
    per_k = 3 if name.startswith("sgd") and unit == "epochs" else 1
    rates = np.repeat([0.2] * 12 if name.endswith("small") else [1.05] * 5 + [0.1] * 4, per_k)
    weights, batches = np.zeros(40), Batches(6, 2, seed=0)
    for step, rate in enumerate(rates):
        batch = inputs[batches[step]] if name.startswith("sgd") else inputs
        weights -= 2 * rate / len(batch) * batch.T @ (batch @ weights - batch @ target)
    error = np.linalg.pinv(inputs) @ inputs @ (weights - target)
    quotient = np.sum((inputs @ error) ** 2) / (error @ error)
    eigenvalues = np.linalg.eigvalsh(inputs @ inputs.T)
    assert train(training) == pytest.approx(
        {
            "k": len(rates) / per_k,
            "rayleigh_quotient": quotient,
            "over_largest": quotient / eigenvalues[-1],
            "over_smallest": quotient / eigenvalues[0],
            "log10_error": math.log10(np.linalg.norm(error)),
        }
    )


def test_the_error_keeps_its_direction_far_below_the_smallest_float():
    metrics = train(start("regression", "gd-small", samples=2, dim=50, small_step_size=1.5))
    assert metrics["log10_error"] < -330
    assert metrics["over_smallest"] == pytest.approx(1)


@pytest.mark.parametrize(
    ("name", "optimizer"),
    [("colored-mnist", "adam"), ("barcoded-mnist", "shampoo"), ("fashion-mnist", "sgd-moderate")],
)
def test_training_lowers_the_loss_in_float32(name, optimizer):
    training = start(name, optimizer)
    first = training.measure(0)["train_loss"]
    assert train(training)["train_loss"] < first
    assert {array.dtype.name for array in training.parameters.values()} == {"float32"}
