"""Runs on one problem, side by side: as tables for people, and as JSON."""

import math
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from certiform.verify.dynamics.diagonal import loss_gap, stable_limit
from certiform.verify.dynamics.problem import Problem
from certiform.verify.dynamics.recording import recorded_steps
from certiform.verify.dynamics.rules import NAMED
from certiform.verify.dynamics.run import Floats, Run
from certiform.verify.errors import InputError
from certiform.verify.optimizers.base import Optimizer

TITLES = {name: named.title for name, named in NAMED.items()}
_TABLE_ROWS = 10


def spaced_steps(problem: Problem, every: int | None) -> list[int]:
    """Every `every`th step and the last; by default, a round spacing that gives a short table."""
    if every is None:
        spacings = (digit * 10**power for power in range(9) for digit in (1, 2, 5))
        every = next(spacing for spacing in spacings if spacing * _TABLE_ROWS >= problem.steps)
    if every < 1:
        raise InputError("--every must be 1 or more.")
    return list(recorded_steps(problem, [*range(0, problem.steps, every), problem.steps]))


def rule_settings(rules: Mapping[str, Optimizer]) -> dict[str, dict[str, object]]:
    """The settings that the command line offers, for each named rule."""
    return {
        name: {setting: getattr(rule, setting) for setting in NAMED[name].settings}
        for name, rule in rules.items()
    }


def describe(
    problem: Problem, rules: Mapping[str, Optimizer], runs: Mapping[str, Run], steps: Sequence[int]
) -> Iterator[str]:
    """Lines that give the problem, the minority and balanced losses, and any divergence."""
    minority = problem.minority
    norm = "" if problem.mean_norm == 1 else f"means of norm {float(problem.mean_norm):.6g}, "
    yield (
        f"{problem.classes:,} classes in {problem.dim:,} dimensions, {norm}noise variance "
        f"{float(problem.noise_var):.6g}, step size {float(problem.step_size):.6g}."
    )
    for name, settings in rule_settings(rules).items():
        used = [
            key if value is True else f"{key} {value:g}"
            for key, value in settings.items()
            if value is not None and value is not False
        ]
        if used:
            yield f"{TITLES[name]}: {', '.join(used)}."
    yield "Losses are ½·E‖y − Wx‖²." + (
        " A gap is a loss minus SpecGD's." if "specgd" in runs and len(runs) > 1 else ""
    )
    for name in runs:
        if NAMED[name].depends_on_basis:
            yield f"{TITLES[name]} depends on the class means: here they are coordinate axes."
    prior = float(problem.priors[minority])
    views = {
        f"Minority loss (class {minority + 1:,}, prior {prior:.6g})": slice(minority, minority + 1),
        "Balanced loss": slice(None),
    }
    losses = {TITLES[name]: run.class_loss for name, run in runs.items()} | _gaps(problem, runs)
    for title, classes in views.items():
        yield ""
        yield title
        with np.errstate(over="ignore", invalid="ignore"):
            columns = {name: values[:, classes].mean(axis=1) for name, values in losses.items()}
        yield from table(steps, columns)
    for name, run in runs.items():
        if run.diverged:
            yield ""
            yield _divergence(problem, name, run)


def _gaps(problem: Problem, runs: Mapping[str, Run]) -> dict[str, Floats]:
    gaps = {}
    for name, run in runs.items():
        if "specgd" in runs and name != "specgd":
            baseline = runs["specgd"].diagonal[: len(run.steps)]
            gaps[f"{TITLES[name]} gap"] = loss_gap(problem, run.diagonal[: len(baseline)], baseline)
    return gaps


def table(steps: Sequence[int], columns: Mapping[str, Floats]) -> Iterator[str]:
    """A row for each step. A column that ends early has diverged."""
    cells = [["t", *(f"{step:,}" for step in steps)]]
    for name, values in columns.items():
        shown = [f"{value + 0:.6g}" if math.isfinite(value) else "diverged" for value in values]
        cells.append([name, *shown, *["diverged"] * (len(steps) - len(shown))])
    widths = [max(map(len, column)) for column in cells]
    for row in zip(*cells, strict=True):
        yield "".join(cell.rjust(width + 2) for cell, width in zip(row, widths, strict=True))


def _divergence(problem: Problem, name: str, run: Run) -> str:
    sentence = f"{TITLES[name]} diverged"
    if run.steps[-1] < problem.steps:
        sentence += f": its loss overflows after t = {run.steps[-1]:,}"
    if name == "gd":
        return f"{sentence}. It converges for step sizes below {float(stable_limit(problem)):.6g}."
    return f"{sentence}."


def run_fields(run: Run) -> dict[str, object]:
    """For `json_pieces`, a row at a time: whole, a run can take hundreds of megabytes."""
    return {
        "status": "diverged" if run.diverged else "finished",
        "steps": run.steps.tolist(),
        "balanced_loss": run.balanced_loss.tolist(),
        "diagonal": iter(run.diagonal),
        "class_loss": iter(run.class_loss),
    }
