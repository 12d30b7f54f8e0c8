"""Wu, Zou, Braverman and Gu's four runs: GD and SGD, at a small or at a moderate step size."""

from dataclasses import dataclass

from certiform.verify.experiments.network import Parameters
from certiform.verify.experiments.settings import Settings, count, positive
from certiform.verify.experiments.training import Batches, Training
from certiform.verify.optimizers.base import Array
from certiform.verify.optimizers.steepest import GD

RUNS = ("sgd-moderate", "sgd-small", "gd-moderate", "gd-small")


@dataclass(frozen=True)
class ScheduleSettings(Settings):
    """The defaults are those of Figure 2(a)."""

    samples: int = count(100, "Training samples", high=10**7)
    batch_size: int = count(1, "Samples in a step of SGD")
    small_step_size: float = positive(0.2, "Step size of the small scheme, η′")
    small_steps: int = count(10_000, "Length of the small scheme, k₂")
    moderate_step_size: float = positive(1.05, "First step size of the moderate scheme, η")
    decayed_step_size: float = positive(0.1, "Second step size of the moderate scheme, η′")
    decay_after: int = count(2000, "When the moderate scheme's step size decays, k₁", low=0)
    moderate_steps: int = count(3000, "Length of the moderate scheme, k₂")


class ScheduledTraining(Training):
    """Plain descent on all samples or on shuffled batches, with at most one change of step size."""

    def __init__(
        self,
        parameters: Parameters,
        settings: ScheduleSettings,
        name: str,
        batches: Batches,
        *,
        count_epochs: bool = False,
    ) -> None:
        method, scheme = name.split("-")
        self.batches = batches if method == "sgd" else None
        self.unit = batches.per_epoch if self.batches and count_epochs else 1
        """Steps for each of the paper's k."""
        if scheme == "small":
            self.first = self.second = GD(settings.small_step_size)
            self.steps = self.unit * settings.small_steps
        else:
            self.first, self.second = (
                GD(settings.moderate_step_size),
                GD(settings.decayed_step_size),
            )
            self.steps = self.unit * settings.moderate_steps
        self.decay_after = self.unit * settings.decay_after
        super().__init__(parameters, self.first)

    def batch(self, step: int) -> Array | slice:
        """The samples of the step after `step` steps."""
        return self.batches[step] if self.batches else slice(None)

    def advance(self, step: int) -> None:
        """Take a step at the scheme's step size."""
        self.optimizer = self.first if step < self.decay_after else self.second
        super().advance(step)
