"""Colored-MNIST: Vasudeva, Deora and Thrampoulidis, Figure 1, Section 2 and Appendix D.

Tell digits below 5 from the rest, when a colour gives the answer away in 99% of the training
images. Every test image is shown in both colours: its label's (majority) and the other (minority).

Open choices:

- A white digit on red or green; pixels in [0, 1]; exactly 1% minority. Images shrink by averaging.
- One logit, the logistic loss, alternating head signs, a hidden bias, PyTorch's initialisation.
- The train loss is the whole training set's. Adam's cosine falls to 0.
- Distributed Shampoo of May 2025, with float64 factors where the library's default is float32.
  It grafts the *averaged* gradient: a tenth of SGD's momentum sum.
- Muon (five Newton-Schulz steps), normalised momentum and Signum are not the paper's. They have
  momentum 0.9 and barely tuned step sizes: 0.01, 0.03 and 0.0003 in `quick`.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from certiform.verify.experiments.images import Images, choose, resize
from certiform.verify.experiments.layers import Linear
from certiform.verify.experiments.losses import Logistic
from certiform.verify.experiments.network import Network, Parameters
from certiform.verify.experiments.optimizer_settings import OptimizerSettings
from certiform.verify.experiments.settings import count, positive, setting
from certiform.verify.experiments.shortcuts import input_basis
from certiform.verify.experiments.training import (
    Batches,
    Experiment,
    NetworkTraining,
    Preset,
    stream,
)
from certiform.verify.optimizers.arrays import to_host
from certiform.verify.optimizers.base import Array, Optimizer
from certiform.verify.optimizers.momentum import Muon, NormalizedMomentum, Signum

_CHUNK = 6000


@dataclass(frozen=True)
class ColoredSettings(OptimizerSettings):
    """The data and the network. `EXPERIMENT` has Appendix D's changes to the optimisers."""

    samples: int = count(60_000, "Training images, at most", low=2)
    test_samples: int = count(10_000, "Test images, at most")
    image_size: int = count(28, "Side to which the images are resampled", high=64)
    correlation: float = setting(
        0.99, "Share of training images in their label's colour", high=1, open_high=False
    )
    coloring: str = setting(
        "white-digit",
        "A white or a black digit on a coloured ground, or a coloured digit on black",
        choices=("white-digit", "black-digit", "colored-digit"),
    )
    standardize: bool = setting(False, "Give each channel mean 0 and variance 1")
    width: int = count(128, "Hidden units", high=2**16)
    epochs: int = count(500, "Passes over the training images", high=10**6)
    batch_size: int = count(64, "Images in a step")
    shortcuts: bool = setting(True, "Train in the span of the inputs, where that is exact")
    muon_step_size: float = positive(0.005, "Muon's step size")
    muon_nesterov: bool = setting(False, "Nesterov's variant of Muon")
    muon_scaled: bool = setting(True, "Lengthen Muon's step by √max(1, units/inputs)")
    muon_newton_schulz: int = count(
        5, "Muon's Newton-Schulz steps; 0 is the exact polar factor", low=0, high=100
    )
    nmd_step_size: float = positive(0.015, "Step size of normalised momentum")
    signum_step_size: float = positive(7.5e-5, "Signum's step size")

    def optimizer(self, name: str, steps: int) -> Optimizer:
        """One of the paper's optimisers, or `muon`, `nmd` or `signum` at SGD's momentum."""
        if name == "muon":
            iterations = self.muon_newton_schulz or None
            variant = self.momentum, self.muon_nesterov, iterations
            return Muon(self.muon_step_size, *variant, scaled=self.muon_scaled)
        if name == "nmd":
            return NormalizedMomentum(self.nmd_step_size, self.momentum)
        if name == "signum":
            return Signum(self.signum_step_size, self.momentum)
        return super().optimizer(name, steps)


def scaled_step_sizes(settings: ColoredSettings) -> dict[str, float]:
    """The step sizes at which the hidden units move as they do on images of the paper's size.

    On a side r times shorter, one weight stands for the sum of r² weights. A step in proportion to
    the gradient, or of a fixed size in each entry, must then be r² times as long. A step of a fixed
    Frobenius or spectral norm is spread over those weights, so r times is enough.
    """
    paper = EXPERIMENT.paper
    ratio = paper.image_size / settings.image_size
    grafted = settings.shampoo_grafting != "none"
    return {
        "sgd_step_size": paper.sgd_step_size * ratio**2,
        "adam_step_size": paper.adam_step_size * ratio**2,
        "signum_step_size": paper.signum_step_size * ratio**2,
        "shampoo_step_size": paper.shampoo_step_size * (ratio**2 if grafted else ratio),
        "muon_step_size": paper.muon_step_size * ratio,
        "nmd_step_size": paper.nmd_step_size * ratio,
    }


def colorize(gray: Array, green: Array, coloring: str) -> Array:
    """Pixels (samples, pixels) in [0, 1] → (samples, 3, pixels), red or `green`."""
    channels: dict[str, tuple[Array | float, Array | float]] = {
        "white-digit": (1.0, gray),
        "black-digit": (1 - gray, 0.0),
        "colored-digit": (gray, 0.0),
    }
    own, others = channels[coloring]
    colored = np.empty((len(gray), 3, gray.shape[1]))
    colored[:, 0] = np.where(green[:, None], others, own)
    colored[:, 1] = np.where(green[:, None], own, others)
    colored[:, 2] = others
    return colored


def _network(inputs: int, width: int) -> Network:
    layers = (Linear("hidden", inputs, width, relu=True), Linear("head", width, 1, bias=False))
    return Network(layers, Logistic(), frozen=("head",))


class ColoredTraining(NetworkTraining):
    """A hidden ReLU layer under a frozen head of ±1/√width."""

    batches: Batches
    spacing = 2

    def __init__(self, settings: ColoredSettings, name: str, seed: int, images: Images) -> None:
        self.settings = settings
        pixels, digits = choose(images.train, settings.samples, stream(seed, "train"))
        self.labels = digits >= 5
        flipped = round((1 - settings.correlation) * len(digits))
        self.minority = stream(seed, "colors").permutation(len(digits)) < flipped
        self.test_pixels, digits = choose(images.test, settings.test_samples, stream(seed, "test"))
        self.test_labels = digits >= 5
        green = self.labels ^ self.minority
        self.shift, self.scale = np.zeros((3, 1)), np.ones((3, 1))
        if settings.standardize:
            self.shift, self.scale = self._channel_moments(pixels, green)

        self.batches = Batches(len(pixels), settings.batch_size, seed)
        self.steps = settings.epochs * self.batches.per_epoch
        self.period = settings.shampoo_frequency if name == "shampoo" else 1
        optimizer = settings.optimizer(name, self.steps)
        self.full_network = _network(3 * settings.image_size**2, settings.width)
        parameters = self.full_network.initialize(stream(seed, "weights"), settings.dtype)
        signs = np.resize([1.0, -1.0], (1, settings.width))
        parameters["head_w"] = (signs / math.sqrt(settings.width)).astype(settings.dtype)
        self.initial = parameters["hidden_w"].copy()

        self.basis = None
        if settings.shortcuts:
            self.basis = input_basis(self._chunks(pixels, green), optimizer, settings.width)
        parameters["hidden_w"] = self._reduce(self.initial)
        self.inputs = np.concatenate([self._reduce(chunk) for chunk in self._chunks(pixels, green)])
        self.network = _network(self.inputs.shape[1], settings.width)
        super().__init__(parameters, optimizer)

    def _chunks(self, pixels: Array, green: Array) -> Iterator[Array]:
        """The network's inputs, (samples, 3·pixels) in float64, a few thousand at a time."""
        for start in range(0, len(pixels), _CHUNK):
            gray = resize(pixels[start : start + _CHUNK], self.settings.image_size)
            colored = colorize(
                gray.reshape(len(gray), -1), green[start : start + _CHUNK], self.settings.coloring
            )
            colored -= self.shift
            colored /= self.scale
            yield colored.reshape(len(gray), -1)

    def _channel_moments(self, pixels: Array, green: Array) -> tuple[Array, Array]:
        totals = np.zeros((2, 3))
        for chunk in self._chunks(pixels, green):
            channels = chunk.reshape(len(chunk), 3, -1)
            totals += [channels.sum(axis=(0, 2)), np.square(channels).sum(axis=(0, 2))]
        mean, square = totals[..., None] / (len(pixels) * self.settings.image_size**2)
        variance = square - mean**2
        return mean, np.sqrt(np.where(variance > 1e-12, variance, 1))

    def _reduce(self, rows: Array) -> Array:
        return (rows if self.basis is None else rows @ self.basis).astype(self.settings.dtype)

    def learned(self) -> Array:
        """The hidden weights' change since the start, on the original inputs."""
        change: Array = to_host(self.parameters["hidden_w"]) - self._reduce(self.initial)
        return change if self.basis is None else (change @ self.basis.T).astype(change.dtype)

    def gradient(self, step: int) -> Parameters:
        """The gradient on the step's mini-batch."""
        batch = self.batches[step]
        return self.network.gradient(self.parameters, self.inputs[batch], self.labels[batch])

    def measure(self, step: int) -> dict[str, float]:
        """The paper's four curves, and two that help to explain them.

        `active_units` counts the hidden units that fire on some minority test image.
        The test images are coloured on the host, a chunk at a time, and so are classified there.
        """
        losses, correct = self.network.evaluate(self.parameters, self.inputs, self.labels)
        parameters = {name: to_host(array) for name, array in self.parameters.items()}
        parameters["hidden_w"] = self.initial + self.learned()
        majority, _ = self._test(parameters, self.test_labels)
        minority, active = self._test(parameters, ~self.test_labels)
        metrics = {
            "epoch": step / self.batches.per_epoch,
            "train_loss": losses.mean(),
            "train_accuracy": correct.mean(),
            "majority_accuracy": majority,
            "minority_accuracy": minority,
            "active_units": active,
        }
        if self.minority.any():
            metrics["train_minority_accuracy"] = correct[self.minority].mean()
        return metrics

    def _test(self, parameters: Parameters, green: Array) -> tuple[float, float]:
        """The accuracy in these colours, and the number of hidden units that ever fire."""
        hidden = replace(self.full_network, layers=self.full_network.layers[:1])
        features = np.concatenate(
            [
                hidden.logits(parameters, chunk.astype(self.settings.dtype))
                for chunk in self._chunks(self.test_pixels, green)
            ]
        )
        predictions = self.network.loss.predict(parameters["head_w"] @ features.T)
        return float(np.mean(predictions == self.test_labels)), float(features.any(axis=0).sum())


EXPERIMENT: Experiment[ColoredSettings] = Experiment(
    name="colored-mnist",
    paper=ColoredSettings(
        measurements=100,
        sgd_step_size=0.1,
        adam_step_size=0.01,
        adam_cosine=True,
        shampoo_step_size=0.1,
        shampoo_eps=1e-6,
        shampoo_frequency=5,
        shampoo_grafting="sgd",
    ),
    presets={
        "smoke": Preset(
            {
                "samples": 500,
                "test_samples": 200,
                "image_size": 7,
                "width": 16,
                "shampoo_max_dim": 256,
                "epochs": 5,
                "measurements": 5,
                "sgd_step_size": 0.1,
                "adam_step_size": 0.01,
                "shampoo_step_size": 0.1,
            },
            seeds=1,
            extras=True,
        ),
        "quick": Preset(
            {"samples": 20_000, "image_size": 14, "epochs": 40, "measurements": 30},
            seeds=3,
            extras=True,
        ),
        "paper": Preset({}, seeds=1),
    },
    optimizers=("sgd", "adam", "shampoo"),
    metrics=("epoch", "train_loss", "majority_accuracy", "minority_accuracy"),
    start=ColoredTraining,
    dataset="mnist",
    extra_optimizers=("muon", "nmd", "signum"),
    scaled_step_sizes=scaled_step_sizes,
)
