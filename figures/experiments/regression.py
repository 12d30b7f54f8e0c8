"""Wu, Zou, Braverman and Gu, Figure 2(a)."""

import numpy as np
from matplotlib.figure import Figure

from certiform.figures import style
from certiform.figures.experiments.findings import Comparison, Finding, describe, finding
from certiform.figures.experiments.panels import Metric, plot, sheet
from certiform.verify.experiments.results import Results

SOURCE = "Wu, Zou, Braverman and Gu, Figure 2(a)"
EPSILON = 0.2
"""The ε of Theorems 1 to 3 at which a quotient counts as having reached an eigenvalue."""


def draw(results: Results) -> Figure:
    """The error's Rayleigh quotient between the extreme eigenvalues, and the error's length."""
    across = Metric("k", f"k ({results.setup.settings['k_counts']})")
    title = "Linear regression: the direction from which the error vanishes"
    with sheet(results, title, 1, 2) as (figure, (left, right)):
        plot(left, results, across, Metric("over_largest", r"Rayleigh quotient / $\gamma_1$"))
        starts = [run.metrics for run in results.runs if run.metrics]
        if ratios := [start["over_largest"][0] / start["over_smallest"][0] for start in starts]:
            for level, name in ((1.0, r"$\gamma_1$"), (float(np.mean(ratios)), r"$\gamma_n$")):
                left.axhline(level, color=style.GREY, linewidth=0.6, linestyle=":")
                left.text(1.01, level, name, transform=left.get_yaxis_transform(), va="center")
        left.set_ylim(0, 1.05)
        plot(right, results, across, Metric("log10_error", r"$\log_{10}\ \|P(w - w_*)\|$"))
    return figure


def findings(runs: Comparison) -> list[Finding]:
    """Figure 2(a)'s claims."""
    largest, smallest = runs.final("over_largest"), runs.final("over_smallest")
    rest = ("sgd-small", "gd-moderate", "gd-small")
    return [
        finding(
            "For SGD at a moderate step size, the Rayleigh quotient converges to its maximum γ₁.",
            f"Moderate SGD's Rayleigh quotient ends at {1 - EPSILON}·γ₁ or more.",
            f"Over γ₁, {describe(largest, '.2f', ['sgd-moderate'])}",
            largest["sgd-moderate"] >= 1 - EPSILON,
        ),
        finding(
            "For GD, and for SGD at a small step size, it converges to its minimum γₙ.",
            f"The others' end at {1 + EPSILON}·γₙ or less.",
            f"Over γₙ, {describe(smallest, '.2f', rest)}",
            np.max([smallest[name] for name in rest], axis=0) <= 1 + EPSILON,
        ),
    ]
