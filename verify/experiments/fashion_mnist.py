"""A CNN on a subset of Fashion-MNIST: Wu, Zou, Braverman and Gu, Figures 2(b) and 3.

The slides give neither the architecture, nor the batch size, nor the "convergence direction". Here
that direction is the full training gradient, and its Rayleigh quotient is taken relative to the
largest absolute eigenvalue, from Lanczos's method.

Other open choices: two pooled 5×5 convolutions of 10 filters, then 50 hidden units; ReLU; batch
size 50; no momentum; cross-entropy; standardised pixels; k counts steps.
"""

from dataclasses import dataclass

from certiform.verify.experiments.curvature import gradient_curvature
from certiform.verify.experiments.devices import Device
from certiform.verify.experiments.images import Images, Split, choose, resize
from certiform.verify.experiments.layers import ConvPool, Linear
from certiform.verify.experiments.losses import CrossEntropy
from certiform.verify.experiments.network import Network, Parameters
from certiform.verify.experiments.schedules import RUNS, ScheduledTraining, ScheduleSettings
from certiform.verify.experiments.settings import count, setting
from certiform.verify.experiments.training import (
    Batches,
    Experiment,
    NetworkTraining,
    Preset,
    stream,
)
from certiform.verify.optimizers.base import Array


@dataclass(frozen=True)
class FashionSettings(ScheduleSettings):
    """The data and the network. `EXPERIMENT` has Figure 2(b)'s schemes."""

    test_samples: int = count(10_000, "Test images, at most")
    image_size: int = count(28, "Side to which the images are resampled", low=16, high=64)
    standardize: bool = setting(True, "Give the training pixels mean 0 and variance 1")
    channels: int = count(10, "Filters of each convolution", high=4096)
    width: int = count(50, "Units of the hidden linear layer", high=2**16)
    chunk: int = count(100, "Images that pass through the network at once on the CPU")


def build_network(settings: FashionSettings) -> Network:
    """Two 5×5 convolutions with ReLU and max pool, and two linear layers: 11,330 parameters."""
    first = ConvPool("conv1", 1, settings.channels, kernel=5)
    second = ConvPool("conv2", settings.channels, settings.channels, kernel=5)
    features = second.outputs * second.output_side(first.output_side(settings.image_size)) ** 2
    hidden = Linear("hidden", features, settings.width, relu=True)
    layers = (first, second, hidden, Linear("fc", settings.width, 10))
    return Network(layers, CrossEntropy(), settings.chunk)


class FashionTraining(ScheduledTraining, NetworkTraining):
    """GD or SGD on the cross-entropy, without momentum."""

    def __init__(self, settings: FashionSettings, name: str, seed: int, images: Images) -> None:
        train = choose(images.train, settings.samples, stream(seed, "train"))
        test = choose(images.test, settings.test_samples, stream(seed, "test"))
        shift, scale = 0.0, 1.0
        if settings.standardize:
            pixels = resize(train.pixels, settings.image_size)
            shift, scale = pixels.mean(), pixels.std() or 1.0

        def prepare(split: Split) -> tuple[Array, Array]:
            pixels = (resize(split.pixels, settings.image_size) - shift) / scale
            return pixels[:, None].astype(settings.dtype), split.labels

        (self.inputs, self.labels), self.test = prepare(train), prepare(test)
        self.seed, self.network = seed, build_network(settings)
        parameters = self.network.initialize(stream(seed, "weights"), settings.dtype)
        batches = Batches(len(self.labels), settings.batch_size, seed)
        super().__init__(parameters, settings, name, batches)

    def move(self, device: Device) -> None:
        """With the test images."""
        super().move(device)
        self.test = device.put(self.test[0]), device.put(self.test[1])

    def gradient(self, step: int) -> Parameters:
        """The gradient on the step's images."""
        batch = self.batch(step)
        return self.network.gradient(self.parameters, self.inputs[batch], self.labels[batch])

    def measure(self, step: int) -> dict[str, float]:
        """The relative Rayleigh quotient of the training loss, and the accuracies."""
        train = (self.parameters, self.inputs, self.labels)
        losses, correct = self.network.evaluate(*train)
        quotient, largest = gradient_curvature(self.network, *train, stream(self.seed, "lanczos"))
        return {
            "train_loss": losses.mean(),
            "train_accuracy": correct.mean(),
            "test_accuracy": self.network.evaluate(self.parameters, *self.test)[1].mean(),
            "relative_rayleigh_quotient": quotient / largest,
            "largest_eigenvalue": largest,
        }


EXPERIMENT = Experiment(
    name="fashion-mnist",
    paper=FashionSettings(
        measurements=40,
        samples=2000,
        batch_size=50,
        small_step_size=1e-3,
        moderate_step_size=1e-2,
        decayed_step_size=1e-3,
        decay_after=2500,
        moderate_steps=10_000,
    ),
    presets={
        "smoke": Preset(
            {
                "samples": 60,
                "test_samples": 100,
                "batch_size": 10,
                "image_size": 16,
                "channels": 4,
                "small_step_size": 1e-2,
                "moderate_step_size": 1e-1,
                "decayed_step_size": 1e-2,
                "small_steps": 40,
                "decay_after": 10,
                "moderate_steps": 40,
                "measurements": 4,
            },
            seeds=1,
        ),
        # A quarter of the steps at four times the step sizes covers the same distance.
        "quick": Preset(
            {
                "samples": 400,
                "test_samples": 5000,
                "image_size": 20,
                "small_step_size": 4e-3,
                "moderate_step_size": 4e-2,
                "decayed_step_size": 4e-3,
                "small_steps": 2500,
                "decay_after": 625,
                "moderate_steps": 2500,
                "measurements": 20,
            },
            seeds=3,
        ),
        "paper": Preset({}, seeds=10),
    },
    optimizers=RUNS,
    metrics=("train_loss", "test_accuracy", "relative_rayleigh_quotient"),
    start=FashionTraining,
    dataset="fashion-mnist",
)
