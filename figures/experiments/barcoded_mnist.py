"""Vasudeva, Deora and Thrampoulidis, Figure 3."""

import numpy as np
from matplotlib.figure import Figure

from certiform.figures.experiments.findings import Comparison, Finding, describe, finding
from certiform.figures.experiments.panels import Metric, plot, sheet
from certiform.verify.experiments.results import Results

SOURCE = "Vasudeva, Deora and Thrampoulidis, Figure 3"
LEARNED, STALLED = 0.1, 0.5
"""Shares of the first loss: below one it has gone towards 0, above the other it has stalled."""

PANELS = (
    Metric("train_loss", "Train loss, all classes"),
    Metric("majority_loss", "Train loss, majority"),
    Metric("minority_loss", "Train loss, minority"),
)


def draw(results: Results) -> Figure:
    """The train loss on all classes, on the majority and on the minority."""
    with sheet(results, "Barcoded MNIST: a CNN on heavy-tailed classes", 1, 3) as (figure, panels):
        for axes, metric in zip(panels, PANELS, strict=True):
            plot(axes, results, Metric("step", "Step"), metric)
            axes.set_ylim(bottom=0)
    return figure


def findings(runs: Comparison) -> list[Finding]:
    """Appendix C's claims."""
    majority, minority = runs.final("majority_loss"), runs.final("minority_loss")
    first = runs.each(lambda run: run.metrics["train_loss"][0])["gd"]
    fast = ("adam", "shampoo")

    def measured(*names: str) -> str:
        return (
            f"From {first.mean():.1f}. Majority, {describe(majority, only=names)}. "
            f"Minority, {describe(minority, only=names)}"
        )

    worst = np.max([losses[name] for losses in (majority, minority) for name in fast], axis=0)
    return [
        finding(
            "GD fits the majority classes, and makes little progress on the minority classes.",
            f"GD's majority loss ends below {LEARNED:.0%} of the first loss, "
            f"and its minority loss above {STALLED:.0%}.",
            measured("gd"),
            (majority["gd"] < LEARNED * first) & (minority["gd"] > STALLED * first),
        ),
        finding(
            "GD is behind Adam and Shampoo on the minority classes.",
            "GD ends with the highest minority loss.",
            describe(minority),
            minority["gd"] > np.max([minority[name] for name in fast], axis=0),
        ),
        finding(
            "Adam and Shampoo drive the loss towards 0 on majority and minority classes.",
            f"Adam's and Shampoo's four losses end below {LEARNED:.0%} of the first.",
            measured(*fast),
            worst < LEARNED * first,
        ),
    ]
