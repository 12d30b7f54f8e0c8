"""Vasudeva, Deora and Thrampoulidis, Figure 2."""

import numpy as np
from matplotlib.figure import Figure

from certiform.figures.experiments.findings import Comparison, Finding, describe, finding, leads
from certiform.figures.experiments.panels import Metric, plot, sheet
from certiform.verify.experiments.results import Results

SOURCE = "Vasudeva, Deora and Thrampoulidis, Figure 2"
NORMS = {"ngd": "frobenius", "specgd": "spectral", "signgd": "max"}
PANELS = (
    Metric("train_loss", "Train loss", "log"),
    Metric("balanced_accuracy", "Balanced test accuracy"),
    Metric("worst_class_accuracy", "Worst-class test accuracy"),
    Metric("frobenius_margin", "Margin / Frobenius norm"),
    Metric("spectral_margin", "Margin / spectral norm"),
    Metric("max_margin", "Margin / max norm"),
)


def draw(results: Results) -> Figure:
    """The loss, the test accuracies, and the margin in each rule's norm."""
    with sheet(results, "Linear model on heavy-tailed classes", 2, 3) as (figure, panels):
        for axes, metric in zip(panels, PANELS, strict=True):
            plot(axes, results, Metric("step", "Step", "log"), metric)
            if metric.name.endswith("margin") and axes.dataLim.y1 > 0:
                axes.set_ylim(0, 1.08 * axes.dataLim.y1)  # Margins start far below 0.
    return figure


def findings(runs: Comparison) -> list[Finding]:
    """Section 3.3's claims."""
    found = []
    for metric, words in (("balanced", "class-balanced"), ("worst_class", "worst-class")):
        best = runs.best(f"{metric}_accuracy")
        found.append(
            finding(
                f"Early-stopped SpecGD has a higher {words} test accuracy than NGD or SignGD "
                "at any stopping point.",
                f"SpecGD's best {words} accuracy is the highest.",
                describe(best),
                leads(best, "specgd"),
            )
        )
    margins = {name: runs.final(f"{norm}_margin") for name, norm in NORMS.items()}
    own = {name: margins[name][name] for name in NORMS}
    others = {name: np.max([margins[name][o] for o in NORMS if o != name], 0) for name in NORMS}
    margin = finding(
        "Each rule tends to the largest margin in its own norm.",
        "Each ends with the largest margin in its own norm.",
        f"Its own, {describe(own, '.3g')}. The runner-up's, {describe(others, '.3g')}",
        np.all([own[name] > others[name] for name in NORMS], axis=0),
    )
    return [*found, margin]
