"""A linear classifier on heavy-tailed classes: Vasudeva, Deora and Thrampoulidis, Figure 2.

Section 3.3 has the settings: priors in proportion to 1/c, random unit means, isotropic noise.

Open choices: 5,000 steps; 500 test samples a class; no bias; SpecGD's SVD is truncated at rounding
level.
"""

from dataclasses import dataclass

import numpy as np

from certiform.verify.errors import InputError
from certiform.verify.experiments.devices import Device
from certiform.verify.experiments.layers import Linear
from certiform.verify.experiments.losses import CrossEntropy
from certiform.verify.experiments.network import Network, Parameters
from certiform.verify.experiments.settings import Settings, count, positive, precision, setting
from certiform.verify.experiments.training import Experiment, NetworkTraining, Preset, stream
from certiform.verify.optimizers.arrays import to_host
from certiform.verify.optimizers.base import Array, require_finite
from certiform.verify.optimizers.steepest import NGD, SignGD, SpecGD

MAX_DRAWS = 10_000


@dataclass(frozen=True)
class LinearSettings(Settings):
    """Section 3.3."""

    dtype: str = precision("float64")
    classes: int = count(20, "Classes", low=2, high=10**5)
    samples: int = count(100, "Training samples", high=10**7)
    dim: int = count(200, "Dimension of a sample", high=10**6)
    noise: float = setting(0.1, "Standard deviation of the noise")
    every_class: bool = setting(True, "Draw the labels again until every class appears")
    test_per_class: int = count(500, "Test samples of each class", high=10**6)
    steps: int = count(5000, "Full-batch steps")
    ngd_step_size: float = positive(0.025, "NGD's step size")
    specgd_step_size: float = positive(0.005, "SpecGD's step size")
    signgd_step_size: float = positive(5e-4, "SignGD's step size")


def draw_labels(settings: LinearSettings, rng: np.random.Generator) -> Array:
    """Labels with priors in proportion to 1/c. An unseen class has an accuracy near 0."""
    weights = 1 / np.arange(1, settings.classes + 1)
    for _ in range(MAX_DRAWS):
        counts = rng.multinomial(settings.samples, weights / weights.sum())
        if counts.all() or not settings.every_class:
            return np.repeat(np.arange(settings.classes), counts)
        if settings.samples < settings.classes:
            break
    raise InputError(
        f"{settings.samples:,} samples hardly ever hold all {settings.classes:,} classes. "
        "Take more samples, or set every_class=false."
    )


class LinearTraining(NetworkTraining):
    """Full-batch normalised steepest descent on the cross-entropy."""

    spacing = 3

    def __init__(self, settings: LinearSettings, name: str, seed: int, images: None) -> None:
        self.steps, self.classes = settings.steps, settings.classes
        self.labels = draw_labels(settings, stream(seed, "labels"))
        self.test_labels = np.repeat(np.arange(settings.classes), settings.test_per_class)
        means = stream(seed, "means").standard_normal((settings.classes, settings.dim))
        means /= np.linalg.norm(means, axis=1, keepdims=True)

        def sample(labels: Array, purpose: str) -> Array:
            noise = stream(seed, purpose).standard_normal((len(labels), settings.dim))
            return np.asarray(means[labels] + settings.noise * noise, settings.dtype)

        self.inputs, self.test_inputs = (
            sample(self.labels, "train"),
            sample(self.test_labels, "test"),
        )
        layer = Linear("classifier", settings.dim, settings.classes, bias=False)
        self.network = Network((layer,), CrossEntropy())
        weights = stream(seed, "weights").normal(0, settings.dim**-0.5, layer.weight_shape)
        rules = {
            "ngd": NGD(settings.ngd_step_size),
            "specgd": SpecGD(settings.specgd_step_size),
            "signgd": SignGD(settings.signgd_step_size),
        }
        super().__init__({"classifier_w": weights.astype(settings.dtype)}, rules[name])

    def move(self, device: Device) -> None:
        """With the test samples."""
        super().move(device)
        self.test_inputs = device.put(self.test_inputs)
        self.test_labels = device.put(self.test_labels)

    def gradient(self, step: int) -> Parameters:
        """The gradient on all training samples."""
        return self.network.gradient(self.parameters, self.inputs, self.labels)

    def measure(self, step: int) -> dict[str, float]:
        """Test accuracies, and the training margin over each of the three norms."""
        weights = to_host(self.parameters["classifier_w"])
        require_finite(weights)
        losses, _ = self.network.evaluate(self.parameters, self.inputs, self.labels)
        _, correct = self.network.evaluate(self.parameters, self.test_inputs, self.test_labels)
        accuracies = correct.reshape(self.classes, -1).mean(axis=1)
        logits = to_host(self.network.logits(self.parameters, self.inputs))
        own = (np.arange(len(self.labels)), to_host(self.labels))
        leads = logits[own][:, None] - logits
        leads[own] = np.inf
        return {
            "train_loss": losses.mean(),
            "balanced_accuracy": accuracies.mean(),
            "worst_class_accuracy": accuracies.min(),
            "frobenius_margin": leads.min() / np.linalg.norm(weights),
            "spectral_margin": leads.min() / np.linalg.norm(weights, 2),
            "max_margin": leads.min() / np.abs(weights).max(),
        }


EXPERIMENT = Experiment(
    name="linear",
    paper=LinearSettings(measurements=120),
    presets={
        "smoke": Preset({"steps": 300, "test_per_class": 50, "measurements": 15}, seeds=1),
        "quick": Preset({}, seeds=5),
        "paper": Preset({}, seeds=5),
    },
    optimizers=("ngd", "specgd", "signgd"),
    metrics=(
        "train_loss",
        "balanced_accuracy",
        "worst_class_accuracy",
        "frobenius_margin",
        "spectral_margin",
        "max_margin",
    ),
    start=LinearTraining,
)
