"""Wu, Zou, Braverman and Gu, Figures 2(b) and 3."""

import math
from statistics import StatisticsError, fmean

import numpy as np
from matplotlib.figure import Figure

from certiform.figures.experiments.findings import (
    Comparison,
    Finding,
    PerSeed,
    describe,
    finding,
    leads,
)
from certiform.figures.experiments.panels import Metric, plot, sheet
from certiform.verify.experiments.results import Results, Run

SOURCE = "Wu, Zou, Braverman and Gu, Figures 2(b) and 3"
SIMILAR = 0.02
"""The largest difference in accuracy that counts as "similar"."""

PANELS = (
    Metric("relative_rayleigh_quotient", "Relative Rayleigh quotient"),
    Metric("test_accuracy", "Test accuracy"),
    Metric("train_loss", "Train loss"),
)


def draw(results: Results) -> Figure:
    """The relative Rayleigh quotient, the test accuracy and the train loss."""
    with sheet(results, "Fashion-MNIST: a CNN under GD and SGD", 1, 3) as (figure, panels):
        for axes, metric in zip(panels, PANELS, strict=True):
            plot(axes, results, Metric("step", "Step"), metric)
    return figure


def _mean_quotients(runs: Comparison, after: float, until: float) -> PerSeed:
    """Over the measurements in a range of steps. Empty, if a run has none there."""

    def mean(run: Run) -> float:
        measured = zip(run.metrics["step"], run.metrics["relative_rayleigh_quotient"], strict=True)
        return fmean(quotient for step, quotient in measured if after < step <= until)

    try:
        return runs.each(mean)
    except StatisticsError:
        return {}


def findings(runs: Comparison) -> list[Finding]:
    """The claims of Figure 3's caption, and what Figure 2(b) is meant to show."""
    accuracies, decay = runs.final("test_accuracy"), int(runs.settings["decay_after"])
    phases = {
        "Before": (f"1 to {decay:,}", _mean_quotients(runs, 0, decay)),
        "After": (f"past {decay:,}", _mean_quotients(runs, decay, math.inf)),
    }
    small = ("sgd-small", "gd-small")
    return [
        finding(
            "SGD at a moderate step size reaches the highest test accuracy.",
            "Moderate SGD ends with the highest test accuracy.",
            describe(accuracies),
            leads(accuracies, "sgd-moderate"),
        ),
        finding(
            "GD and SGD at a small step size perform similarly.",
            f"Small SGD's and small GD's accuracies end within {SIMILAR}.",
            describe(accuracies, only=small),
            np.abs(accuracies[small[0]] - accuracies[small[1]]) <= SIMILAR,
        ),
        *(
            finding(
                f"{phase} the decay, SGD at a moderate step size moves along directions of the "
                "largest curvature.",
                f"Over steps {steps}, moderate SGD has the highest mean relative quotient.",
                describe(quotients),
                leads(quotients, "sgd-moderate"),
            )
            for phase, (steps, quotients) in phases.items()
            if quotients
        ),
    ]
