"""Barcoded MNIST: Vasudeva, Deora and Thrampoulidis, Figure 3 and Appendix C.

Kunstner et al.'s heavy-tailed data set: the ten digits, and for each barcode ten more classes of
a few images that carry the code in their top row.

Open choices follow Kunstner et al.: the network, 300 steps, momentum 0.9, standardised pixels.
Code 0 changes no image, so the loss cannot reach 0. Shampoo's factors are in float64.
"""

from dataclasses import dataclass

import numpy as np

from certiform.verify.errors import InputError
from certiform.verify.experiments.images import Images, Split, choose, resize
from certiform.verify.experiments.layers import ConvPool, Linear
from certiform.verify.experiments.losses import CrossEntropy
from certiform.verify.experiments.network import Network, Parameters
from certiform.verify.experiments.optimizer_settings import OptimizerSettings
from certiform.verify.experiments.settings import Value, count
from certiform.verify.experiments.training import Experiment, NetworkTraining, Preset, stream
from certiform.verify.optimizers.arrays import Array, to_host

DIGITS = 10
MNIST_IMAGES = 60_000


@dataclass(frozen=True)
class BarcodedSettings(OptimizerSettings):
    """Appendix C, and Kunstner et al.'s network."""

    samples: int = count(50_000, "Images in the ten majority classes, at most")
    bits: int = count(10, "Length of a barcode", high=16)
    per_class: int = count(5, "Images in a minority class", high=10**4)
    image_size: int = count(28, "Side to which the images are resampled", low=4, high=64)
    conv1_channels: int = count(32, "Filters of the first convolution", high=4096)
    conv2_channels: int = count(100, "Filters of the second convolution", high=4096)
    steps: int = count(300, "Full-batch steps")
    chunk: int = count(512, "Images that pass through the network at once on the CPU")

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.bits > self.image_size:
            raise InputError(f"{self.bits} bits do not fit in a row of {self.image_size} pixels.")


def barcoded(split: Split, settings: BarcodedSettings, seed: int) -> tuple[Array, Array]:
    """Images (samples, side, side) in [0, 1] and their labels, the majority classes first."""
    pixels, digits = choose(split, settings.samples, stream(seed, "train"))
    if len(np.unique(digits)) < DIGITS:
        raise InputError(f"Barcoded MNIST needs every digit, and {len(digits):,} images lack one.")
    rng, shape = stream(seed, "barcodes"), (2**settings.bits, settings.per_class)
    copied = [rng.choice(np.flatnonzero(digits == digit), shape) for digit in range(DIGITS)]
    sources = np.stack(copied, axis=1).ravel()  # By code, then by digit.
    codes = np.arange(len(sources)) // (DIGITS * settings.per_class)
    plain = resize(pixels, settings.image_size).astype(settings.dtype)
    marked = plain[sources]
    bits = codes[:, None] >> np.arange(settings.bits)[::-1] & 1
    marked[:, 0, : settings.bits][bits == 1] = 1
    labels = np.concatenate([digits, DIGITS + DIGITS * codes + digits[sources]])
    return np.concatenate([plain, marked]), labels


def standardize(images: Array) -> None:
    """Give each pixel mean 0 and variance 1, in place. A constant pixel is left alone."""
    for row in np.moveaxis(images, 1, 0):
        varies = np.ptp(row, axis=0) > 0
        row -= np.where(varies, row.mean(axis=0, dtype=np.float64), 0)
        row /= np.where(varies, row.std(axis=0, dtype=np.float64), 1)


def _layers(settings: BarcodedSettings) -> tuple[ConvPool, ConvPool, Linear]:
    first = ConvPool("conv1", 1, settings.conv1_channels, kernel=5, padding=2)
    second = ConvPool("conv2", first.outputs, settings.conv2_channels, kernel=5, padding=2)
    features = second.outputs * second.output_side(first.output_side(settings.image_size)) ** 2
    return first, second, Linear("fc", features, DIGITS + DIGITS * 2**settings.bits)


def build_network(settings: BarcodedSettings) -> Network:
    """Two 5×5 convolutions, each with a ReLU and a max pool, and a linear layer."""
    return Network(_layers(settings), CrossEntropy(), settings.chunk)


def minority_progress(settings: BarcodedSettings) -> float:
    """GD's pace on a minority class: its step size × the class's share × the head's inputs."""
    *_, head = _layers(settings)
    marked: int = DIGITS * 2**settings.bits * settings.per_class
    share = settings.per_class / (min(settings.samples, MNIST_IMAGES) + marked)
    return settings.sgd_step_size * share * head.inputs


def scaled_step_sizes(settings: BarcodedSettings) -> dict[str, float]:
    """The step size at which GD has the paper's `minority_progress`."""
    ratio = minority_progress(EXPERIMENT.paper) / minority_progress(settings)
    return {"sgd_step_size": settings.sgd_step_size * ratio}


class BarcodedTraining(NetworkTraining):
    """Full-batch training, accumulated in chunks."""

    def __init__(self, settings: BarcodedSettings, name: str, seed: int, images: Images) -> None:
        pixels, self.labels = barcoded(images.train, settings, seed)
        standardize(pixels)
        self.inputs, self.steps = pixels[:, None], settings.steps
        self.period = settings.shampoo_frequency if name == "shampoo" else 1
        self.network = build_network(settings)
        parameters = self.network.initialize(stream(seed, "weights"), settings.dtype)
        super().__init__(parameters, settings.optimizer(name, self.steps))

    def gradient(self, step: int) -> Parameters:
        """The gradient on all images."""
        return self.network.gradient(self.parameters, self.inputs, self.labels)

    def measure(self, step: int) -> dict[str, float]:
        """The training loss and accuracy, on all classes and on each kind."""
        losses, correct = self.network.evaluate(self.parameters, self.inputs, self.labels)
        majority = to_host(self.labels) < DIGITS
        return {
            "train_loss": losses.mean(),
            "majority_loss": losses[majority].mean(),
            "minority_loss": losses[~majority].mean(),
            "majority_accuracy": correct[majority].mean(),
            "minority_accuracy": correct[~majority].mean(),
        }

    def _few_chunks(self) -> tuple[Array, Array]:
        """A whole pass takes minutes at the paper's size, so an estimate scales up from these."""
        samples = 4 * self.network.chunk
        return self.inputs[:samples], self.labels[:samples]

    def time_step(self, step: int) -> float:
        """The seconds of the gradient, scaled up from a few chunks, and of the optimiser."""
        inputs, labels = self._few_chunks()
        gradient: Parameters = {}
        part = self.timed(
            lambda: gradient.update(self.network.gradient(self.parameters, inputs, labels))
        )
        return part * len(self.labels) / len(labels) + self.timed(lambda: self.descend(gradient))

    def time_measurement(self) -> float:
        """The seconds of a measurement, scaled up from a few chunks."""
        inputs, labels = self._few_chunks()
        part = self.timed(lambda: self.network.evaluate(self.parameters, inputs, labels))
        return part * len(self.labels) / len(labels)


# A few hundred steps at the paper's step sizes teach a small network almost nothing.
_TENFOLD: dict[str, Value] = {"adam_step_size": 1e-3, "shampoo_step_size": 1e-3}
_REDUCED = _TENFOLD | {"image_size": 14, "conv1_channels": 8, "conv2_channels": 25, "chunk": 128}
QUICK_PACE = 0.64
"""The share of the paper's `minority_progress` at which GD's *majority* loss in `quick` ends where
it does at full size: at 0.25, by `tests/reference/barcoded_full_size.json`. At the whole pace it
ends three times lower, and the stall is already over. The minority loss played no part in this."""

EXPERIMENT: Experiment[BarcodedSettings] = Experiment(
    name="barcoded-mnist",
    paper=BarcodedSettings(measurements=30),
    presets={
        "smoke": Preset(
            {
                **_TENFOLD,
                "sgd_step_size": 0.05,
                "samples": 120,
                "bits": 2,
                "per_class": 2,
                "image_size": 8,
                "conv1_channels": 4,
                "conv2_channels": 8,
                "shampoo_max_dim": 64,
                "steps": 20,
                "measurements": 5,
            },
            seeds=1,
        ),
        "quick": Preset(
            # At the paper's `shampoo_max_dim`, these small weights would be merged into vectors.
            _REDUCED | {"samples": 1280, "bits": 7, "per_class": 1, "shampoo_max_dim": 128},
            seeds=3,
            calibration={"sgd_step_size": QUICK_PACE},
        ),
        "paper": Preset({}, seeds=1),
    },
    optimizers=("gd", "adam", "shampoo"),
    metrics=("train_loss", "majority_loss", "minority_loss"),
    start=BarcodedTraining,
    dataset="mnist",
    scaled_step_sizes=scaled_step_sizes,
)
