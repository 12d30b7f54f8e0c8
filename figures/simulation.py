"""The figure of `certiform simulate --plot`: a user's own losses, gaps and guarantees."""

from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from certiform.figures.checks.check import Check
from certiform.figures.ownership import check_paths, write_files
from certiform.figures.style import line, markers, render
from certiform.verify.agreement.applicability import Applicability
from certiform.verify.dynamics.diagonal import loss_gap, simulate_diagonal
from certiform.verify.dynamics.rules import Choices, rules_by_name
from certiform.verify.dynamics.summary import TITLES
from certiform.verify.errors import InputError
from certiform.verify.optimizers.base import Optimizer

KINDS = ("png", "pdf", "svg")
_STEPS, _EARLY_STEPS = 200, 16
_LINE_STYLES = {"signgd": "--", "muon": "--", "nmd": "--", "signum": ":"}
"""These share a colour with another rule, or lie on its line."""
_RECORDED = 3_000_000
_LARGE_LOSS, _HIGHEST_LOSS = 5.0, 1e6
"""Past the first, the axis is logarithmic. It ends at the second, and a diverging run leaves it."""


def plot_to(
    path: Path, theorems: Applicability, optimizers: Choices, overwrite: bool = False
) -> None:
    """Write the figure in the format that the file's name ends with."""
    if (kind := path.suffix.lower().lstrip(".")) not in KINDS:
        raise InputError(f"--plot: {path} must end with .png, .pdf or .svg.")
    check_paths([path], overwrite)
    write_files({path: render(draw(theorems, optimizers), kind)}, overwrite)


def draw(theorems: Applicability, optimizers: Choices) -> Figure:
    """The losses; and up to t*, the gaps that have a guarantee."""
    problem = theorems.problem
    rules = rules_by_name(optimizers, float(problem.step_size))
    norm = "" if problem.mean_norm == 1 else f"μ = {float(problem.mean_norm):.4g}, "
    compared = [x for x in rules if theorems.last_step and theorems.guaranteed_gaps(x, [])]
    return Check(
        name="simulate",
        title=f"Losses with the ½, for k = {problem.classes:,}, {norm}σ² = "
        f"{float(problem.noise_var):.4g} and η = {float(problem.step_size):.4g}".replace(
            " = ", "\N{NO-BREAK SPACE}=\N{NO-BREAK SPACE}"
        ),
        caption="",
        claims=(),
        paint=partial(_paint, theorems, rules, compared),
        heights=(1.3, 1.3, 1.6) if compared else (1.5, 1.5),
    ).draw()


def _spread(last: int, count: int) -> list[int]:
    """At most `count` steps and the last, an odd number apart so that a 2-cycle shows."""
    return [*range(0, last, -(-last // count) | 1), last]


def _paint(
    theorems: Applicability, rules: Mapping[str, Optimizer], compared: Sequence[str], *panels: Axes
) -> None:
    problem = theorems.problem
    parts = {"minority": slice(problem.minority, problem.minority + 1), "balanced": slice(None)}
    shown = _spread(problem.steps, min(_STEPS, _RECORDED // problem.classes))
    for name, rule in rules.items():
        run = simulate_diagonal(problem, rule, shown)
        look = line(name, marker="." if problem.steps <= 20 else "")
        look["label"] = f"{TITLES[name]}, diverged" if run.diverged else TITLES[name]
        look["linestyle"] = _LINE_STYLES.get(name, "-")
        for (part, classes), panel in zip(parts.items(), panels, strict=False):
            loss = np.minimum(run.class_loss[:, classes].mean(axis=1), _HIGHEST_LOSS**2)
            panel.plot(run.steps, loss, **look, gid=f"{name} {part} loss")
            panel.set(ylabel=f"{part.capitalize()} loss")
    for panel in panels[:2]:
        if (highest := panel.dataLim.y1) > _LARGE_LOSS:
            panel.set(yscale="log", ylim=(0.1, min(2 * highest, _HIGHEST_LOSS)))
    panels[1].set(xlabel="Step t")
    for panel in panels:
        panel.xaxis.set_major_locator(MaxNLocator(5, integer=True, min_n_ticks=1))

    early = _spread(theorems.last_step, _EARLY_STEPS)
    for name in compared:
        runs = (simulate_diagonal(problem, each, early).diagonal for each in (name, "specgd"))
        gaps, title = loss_gap(problem, *runs), line(name)["label"]
        for part, bound in theorems.guaranteed_gaps(name, early).items():
            look = markers(name, label=f"{title}, {part} gap", gid=f"{name} {part} gap")
            curve = line(name, linestyle="--", gid=f"{name} {part} bound")
            curve["label"] = f"{title}, {part} guarantee"
            if part == "minority":
                look["markerfacecolor"], curve["linestyle"] = look["color"], "-"
            panels[2].plot(early, gaps[:, parts[part]].mean(axis=1), **look)
            panels[2].plot(early, bound, **curve, linewidth=0.8)
        panels[2].set(xlabel="Step t, up to t*", ylabel="Loss − SpecGD's")
