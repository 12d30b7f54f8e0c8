"""Vasudeva, Deora and Thrampoulidis, Figure 1."""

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
from certiform.figures.experiments.panels import Metric, plot, scatter, sheet
from certiform.verify.experiments.results import Results, Run

SOURCE = "Vasudeva, Deora and Thrampoulidis, Figure 1"
LEAD = 0.05
"""The least lead in accuracy that counts as the paper's "much higher"."""
LOW_LOSS = 0.005
"""About a tenth of the loss of a classifier that sees only the colour, which is 0.056."""

EPOCH = Metric("epoch", "Epoch")
LOSS = Metric("train_loss", "Train loss", "log")
MAJORITY = Metric("majority_accuracy", "Majority test accuracy")
MINORITY = Metric("minority_accuracy", "Minority test accuracy")


def draw(results: Results) -> Figure:
    """The paper's three panels, and the minority accuracy against the train loss."""
    with sheet(results, "Colored-MNIST: an MLP under a spurious colour", 2, 2) as (figure, panels):
        # The untrained network is left out: the colour is learned within the first few steps.
        for axes, metric in zip(panels, (LOSS, MAJORITY, MINORITY), strict=False):
            plot(axes, results, EPOCH, metric, skip=1)
        scatter(panels[3], results, LOSS, MINORITY, skip=1)
        panels[1].set_ylim(min(0.9, panels[1].get_ylim()[0]), 1.003)
        for axes in panels[2:]:
            axes.set_ylim(-0.03, 1)
        panels[3].invert_xaxis()
    return figure


def accuracy_at(run: Run, loss: float) -> float:
    """The minority accuracy where the train loss first falls to `loss`, between measurements."""
    losses, accuracies = run.metrics["train_loss"], run.metrics["minority_accuracy"]
    after = next(index for index, value in enumerate(losses) if value <= loss)
    pair = [after, max(after - 1, 0)]
    logs = np.log(np.maximum([loss, *np.take(losses, pair)], 1e-300))
    return float(np.interp(logs[0], logs[1:], np.take(accuracies, pair)))


def at_matched_loss(runs: Comparison) -> tuple[list[float], PerSeed]:
    """For each seed, the lowest train loss that all reach, and their minority accuracies there."""
    lowest = runs.each(lambda run: min(run.metrics["train_loss"]))
    matched = dict(zip(runs.seeds, np.max(list(lowest.values()), axis=0).tolist(), strict=True))
    return list(matched.values()), runs.each(lambda run: accuracy_at(run, matched[run.seed]))


def findings(runs: Comparison) -> list[Finding]:
    """Figure 1's claims."""
    majority, minority = runs.final("majority_accuracy"), runs.final("minority_accuracy")
    final_losses = runs.final("train_loss")
    losses, matched = at_matched_loss(runs)
    return [
        finding(
            "At comparable train loss, Shampoo is much more accurate on the minority groups "
            "than SGD and Adam.",
            f"At the lowest train loss that all reach, Shampoo's minority accuracy leads by "
            f"over {LEAD}.",
            f"At a loss of {np.mean(losses):.2g}, {describe(matched)}",
            leads(matched, "shampoo", LEAD),
        ),
        finding(
            "Shampoo ends with a much higher minority accuracy.",
            f"At the end, Shampoo leads by over {LEAD}.",
            describe(minority),
            leads(minority, "shampoo", LEAD),
        ),
        finding(
            "All three optimisers are near perfect on the majority groups.",
            "Each majority accuracy ends at 0.98 or more.",
            describe(majority),
            np.min(list(majority.values()), axis=0) >= 0.98,
        ),
        finding(
            "All three reach a low train loss.",
            f"Each train loss ends below {LOW_LOSS}; the colour alone gives 0.056.",
            describe(final_losses, ".2g"),
            np.max(list(final_losses.values()), axis=0) < LOW_LOSS,
        ),
    ]


def extra_findings(runs: Comparison) -> list[Finding]:
    """The first two claims, asked of Muon against normalised momentum and Signum."""
    minority = runs.final("minority_accuracy")
    losses, matched = at_matched_loss(runs)
    return [
        finding(
            "Not the paper's: at comparable train loss, Muon is much more accurate on the "
            "minority groups than normalised momentum and Signum.",
            f"At the lowest train loss that these three reach, Muon leads by over {LEAD}.",
            f"At a loss of {np.mean(losses):.2g}, {describe(matched)}",
            leads(matched, "muon", LEAD),
        ),
        finding(
            "Not the paper's: Muon ends with a much higher minority accuracy than those two.",
            f"At the end, Muon leads by over {LEAD}.",
            describe(minority),
            leads(minority, "muon", LEAD),
        ),
    ]
