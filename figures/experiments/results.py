"""The figure and the findings of any results, by their experiment."""

from typing import Protocol

from matplotlib.figure import Figure

from certiform.figures.experiments import (
    barcoded_mnist,
    colored_mnist,
    fashion_mnist,
    linear,
    regression,
)
from certiform.figures.experiments.findings import Comparison, Finding
from certiform.verify.experiments.catalogue import experiment_named
from certiform.verify.experiments.results import Results


class _Reading(Protocol):
    SOURCE: str

    def draw(self, results: Results) -> Figure: ...

    def findings(self, runs: Comparison) -> list[Finding]: ...


_READINGS: dict[str, _Reading] = {
    "linear": linear,
    "colored-mnist": colored_mnist,
    "barcoded-mnist": barcoded_mnist,
    "regression": regression,
    "fashion-mnist": fashion_mnist,
}


_EXTRA_FINDINGS = {"colored-mnist": colored_mnist.extra_findings}


def source(results: Results) -> str:
    """The paper and figure that the experiment comes from."""
    return _READINGS[results.setup.experiment].SOURCE


def draw(results: Results) -> Figure:
    """The paper's figure, from these curves."""
    return _READINGS[results.setup.experiment].draw(results)


def findings(results: Results) -> list[Finding]:
    """The paper's claims against the seeds on which every optimiser finished, if there are any."""
    runs = Comparison(results, experiment_named(results.setup.experiment).optimizers)
    return _READINGS[results.setup.experiment].findings(runs) if runs.seeds else []


def extra_findings(results: Results) -> list[Finding]:
    """Likewise for the optimisers that the paper does not compare. They count for no outcome."""
    name = results.setup.experiment
    runs = Comparison(results, experiment_named(name).extra_optimizers)
    return _EXTRA_FINDINGS[name](runs) if name in _EXTRA_FINDINGS and runs.seeds else []
