"""The committed results, which ship with the package: curves, findings and figures."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from matplotlib.figure import Figure

from certiform.figures.experiments import results as reading
from certiform.figures.experiments.findings import Finding, Outcome, outcome_of
from certiform.verify.experiments.catalogue import experiment_named
from certiform.verify.experiments.devices import GPU
from certiform.verify.experiments.results import Results, read_results

CURVES = Path(__file__).parent / "curves"

TITLES = {
    "linear": "Linear model on heavy-tailed classes",
    "colored-mnist-long": (
        "Colored-MNIST, {samples:,} images for {epochs} epochs at {image_size}×{image_size}"
    ),
    "colored-mnist": "Colored-MNIST, a reduced preview",
    "barcoded-mnist": "Barcoded MNIST, a reduced preview with GD's step size calibrated",
    "regression": "Linear regression",
    "fashion-mnist": "Fashion-MNIST, a reduced preview",
}
"""By the name of the file in `CURVES`, in reading order. Settings fill the braces."""

VARIATIONS = {"regression-epochs": "Linear regression, with k in epochs"}
"""Runs of `quick` with some choices made differently, as checks on the results above."""


@dataclass(frozen=True)
class Published:
    """One committed result. All but its name and title is computed from its curves."""

    name: str
    title: str
    results: Results

    @property
    def source(self) -> str:
        """The paper and figure that it is compared with."""
        return reading.source(self.results)

    @property
    def findings(self) -> list[Finding]:
        """The paper's claims, the main one first, each with `rule`, `measured` and `outcome`."""
        return reading.findings(self.results)

    @property
    def outcome(self) -> Outcome:
        """Not reproduced if the main claim fails on every seed, whatever the others do."""
        main, *_ = findings = self.findings
        counted = findings if any(main.holds) else [main]
        return outcome_of(holds for finding in counted for holds in finding.holds)

    @property
    def seeds(self) -> int:
        """The number of seeds."""
        return len({run.seed for run in self.results.runs})

    @property
    def departures(self) -> list[str]:
        """The settings that differ from the `paper` preset, in words."""
        paper = experiment_named(self.results.setup.experiment).paper.values()
        return [
            f"{name} = {value} instead of {paper[name]}"
            for name, value in self.results.setup.settings.items()
            if value != paper[name] and name != "measurements"
        ]

    @property
    def command(self) -> str:
        """The command that makes these curves."""
        setup, preset = self.results.setup, self.results.preset
        experiment, stored = experiment_named(setup.experiment), setup.settings
        scaled = experiment.scaled_step_sizes(experiment.paper)
        sized = {name: value for name, value in stored.items() if name not in scaled}
        defaults = experiment.settings(preset).values()
        defaults |= {name: experiment.settings(preset, sized).values()[name] for name in scaled}
        changes = [
            f" --set {name}={str(value).lower()}"
            for name, value in stored.items()
            if value != defaults[name]
        ]
        ran = {run.optimizer for run in self.results.runs}
        if ran != set(experiment.usual_optimizers(preset)):
            changes.insert(0, f" --optimizers {','.join(sorted(ran))}")
        if any(GPU.name in (run.device or "") for run in self.results.runs):
            changes.append(f" --device {GPU.name}")
        start = f"certiform experiment {setup.experiment} --preset {preset} --seeds {self.seeds}"
        return start + "".join(changes)

    def draw(self) -> Figure:
        """Its figure, for `ownership.save` or `style.render`."""
        return reading.draw(self.results)


def published(titles: Mapping[str, str] = TITLES) -> list[Published]:
    """The main results in reading order, or the `VARIATIONS`."""
    stored = {name: read_results(CURVES / f"{name}.json") for name in titles}
    return [
        Published(name, titles[name].format_map(results.setup.settings), results)
        for name, results in stored.items()
    ]
