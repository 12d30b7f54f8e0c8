"""A paper's claim beside what was measured, decided from the curves by a stated rule."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Literal

import numpy as np

from certiform.figures.style import OPTIMIZERS
from certiform.verify.experiments.results import FINISHED, Results, Run
from certiform.verify.optimizers.base import Array

Outcome = Literal["reproduced", "partly reproduced", "not reproduced"]
PerSeed = Mapping[str, Array]
"""For each optimiser, one number for each seed."""


@dataclass(frozen=True)
class Finding:
    """`holds` says for each seed whether the measurement meets `rule`."""

    claim: str
    rule: str
    measured: str
    holds: tuple[bool, ...]

    @property
    def outcome(self) -> Outcome:
        """Reproduced on every seed, on some, or on none."""
        return outcome_of(self.holds)

    @property
    def tally(self) -> str:
        """On how many seeds the rule is met."""
        return f"{sum(self.holds)} of {len(self.holds)} seed{'s' * (len(self.holds) != 1)}"


def finding(claim: str, rule: str, measured: str, holds: Iterable[object]) -> Finding:
    """A `Finding` from an array of truth values."""
    return Finding(claim, rule, measured, tuple(map(bool, holds)))


def outcome_of(holds: Iterable[bool]) -> Outcome:
    """Whether all, some or none hold."""
    seen = set(holds)
    if True not in seen:
        return "not reproduced"
    return "partly reproduced" if False in seen else "reproduced"


def label(optimizer: str) -> str:
    """`sgd-small` → `SGD, small`."""
    method, _, scheme = optimizer.partition("-")
    return OPTIMIZERS[method].label + (f", {scheme}" if scheme else "")


class Comparison:
    """The seeds on which every one of `optimizers` finished."""

    def __init__(self, results: Results, optimizers: Iterable[str]) -> None:
        runs = {(run.optimizer, run.seed): run for run in results.runs if run.status == FINISHED}
        names, self.settings = list(optimizers), results.setup.settings
        every_seed = sorted({seed for _, seed in runs})
        self.seeds = [seed for seed in every_seed if all((name, seed) in runs for name in names)]
        self.runs = {name: [runs[name, seed] for seed in self.seeds] for name in names}

    def each(self, value: Callable[[Run], float]) -> PerSeed:
        """A number from each run."""
        return {name: np.array([value(run) for run in runs]) for name, runs in self.runs.items()}

    def final(self, metric: str) -> PerSeed:
        """A metric's last value."""
        return self.each(lambda run: run.metrics[metric][-1])

    def best(self, metric: str) -> PerSeed:
        """A metric's highest value."""
        return self.each(lambda run: max(run.metrics[metric]))


def leads(values: PerSeed, optimizer: str, by: float = 0.0) -> Array:
    """For each seed, whether `optimizer` is more than `by` above all the others."""
    others = [array for name, array in values.items() if name != optimizer]
    return np.asarray(values[optimizer] > np.max(others, axis=0) + by)


def describe(values: PerSeed, style: str = ".3f", only: Iterable[str] | None = None) -> str:
    """Each optimiser's mean over the seeds, with the range."""
    parts = []
    for name in only or values:
        array = values[name]
        spread = f" ({array.min():{style}} to {array.max():{style}})" if len(array) > 1 else ""
        parts.append(f"{label(name)}: {array.mean():{style}}{spread}")
    return "; ".join(parts)
