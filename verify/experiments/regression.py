"""Over-parameterised linear regression: Wu, Zou, Braverman and Gu, Figure 2(a).

The error P(w − w*) ranges over hundreds of orders of magnitude, and subtracting w* from w loses it
near 1e-14. So the error itself is iterated, in a basis of the samples' span, as a unit vector and
the logarithm of its length. The updates are linear in it, so this changes nothing.

Open choices: batch size 1, reshuffled each epoch; w₀ = 0; noiseless labels from a standard normal
w*; ξ uniform on the sphere; the gradient keeps its factor 2.
"""

from dataclasses import dataclass

import numpy as np

from certiform.verify.errors import InputError
from certiform.verify.experiments.network import Parameters
from certiform.verify.experiments.schedules import RUNS, ScheduledTraining, ScheduleSettings
from certiform.verify.experiments.settings import count, positive, precision, setting
from certiform.verify.experiments.training import Batches, Experiment, Preset, stream
from certiform.verify.optimizers.arrays import nonzero_norm
from certiform.verify.optimizers.base import Array


@dataclass(frozen=True)
class RegressionSettings(ScheduleSettings):
    """Samples are x = ζ·ξ, with ξ uniform on the unit sphere and ζ uniform in an interval."""

    dtype: str = precision("float64")
    dim: int = count(10_000, "Dimension of a sample", high=10**8)
    smallest_norm: float = positive(0.5, "Lower end of the samples' lengths ζ")
    largest_norm: float = positive(1.0, "Upper end of the samples' lengths ζ")
    k_counts: str = setting(
        "steps", "What SGD's k₁ and k₂ count; the slides define epochs", choices=("steps", "epochs")
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.smallest_norm > self.largest_norm:
            raise InputError("smallest_norm must be at most largest_norm.")


def draw_problem(settings: RegressionSettings, seed: int) -> tuple[Array, Array]:
    """The samples (samples, dim), and the standard normal w* that labels them."""
    rng = stream(seed, "data")
    inputs = rng.standard_normal((settings.samples, settings.dim))
    lengths = rng.uniform(settings.smallest_norm, settings.largest_norm, (settings.samples, 1))
    inputs *= lengths / np.linalg.norm(inputs, axis=1, keepdims=True)
    return inputs, rng.standard_normal(settings.dim)


class RegressionTraining(ScheduledTraining):
    """GD or SGD from w = 0 on the mean of (xᵀw − y)², whose gradient has a factor 2."""

    def __init__(self, settings: RegressionSettings, name: str, seed: int, images: None) -> None:
        inputs, target = draw_problem(settings, seed)
        basis, triangle = np.linalg.qr(inputs.T)
        self.inputs = np.ascontiguousarray(triangle.T, settings.dtype)
        self.eigenvalues = np.linalg.svd(triangle, compute_uv=False) ** 2
        parameters = {"error": (-target @ basis).astype(settings.dtype), "log_length": np.zeros(1)}
        batches = Batches(settings.samples, settings.batch_size, seed)
        epochs = settings.k_counts == "epochs"
        super().__init__(parameters, settings, name, batches, count_epochs=epochs)
        self._normalize()

    def _normalize(self) -> None:
        # A step that lands on w* exactly leaves no direction: keep the zero.
        length = nonzero_norm(self.parameters["error"])
        self.parameters["error"] /= length
        self.parameters["log_length"] += np.log10(length)

    def gradient(self, step: int) -> Parameters:
        """The gradient on the step's samples, over the error's length."""
        inputs = self.inputs[self.batch(step)]
        return {"error": 2 / len(inputs) * (inputs @ self.parameters["error"]) @ inputs}

    def advance(self, step: int) -> None:
        """Take a step, and bring the error back to length 1."""
        super().advance(step)
        self._normalize()

    def measure(self, step: int) -> dict[str, float]:
        """The error's Rayleigh quotient for X·Xᵀ, also over the extreme eigenvalues γ₁ and γₙ."""
        quotient = np.sum(np.square(self.inputs @ self.parameters["error"]))
        return {
            "k": step / self.unit,
            "rayleigh_quotient": quotient,
            "over_largest": quotient / self.eigenvalues[0],
            "over_smallest": quotient / self.eigenvalues[-1],
            "log10_error": self.parameters["log_length"][0],
        }


EXPERIMENT = Experiment(
    name="regression",
    paper=RegressionSettings(measurements=60),
    presets={
        "smoke": Preset(
            {
                "samples": 20,
                "dim": 2000,
                "small_steps": 2000,
                "decay_after": 400,
                "moderate_steps": 600,
                "measurements": 12,
            },
            seeds=1,
        ),
        "quick": Preset({}, seeds=10),
        "paper": Preset({}, seeds=10),
    },
    optimizers=RUNS,
    metrics=("k", "over_largest", "over_smallest", "log10_error"),
    start=RegressionTraining,
)
