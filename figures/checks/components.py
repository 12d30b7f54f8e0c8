"""GD's and SpecGD's components over time."""

import numpy as np
from matplotlib.axes import Axes

from certiform.figures.checks.check import Check, residual_scale
from certiform.figures.checks.instances import rotated_model
from certiform.figures.style import line, markers
from certiform.theory.specgd.gradient_descent import CLOSED_FORM, gd_entry
from certiform.theory.specgd.model import alpha, c, eta, p, t, v
from certiform.theory.specgd.proposition2 import PROPOSITION_2, specgd_entry
from certiform.verify.agreement.formulas import numeric
from certiform.verify.dynamics.dense import simulate_dense
from certiform.verify.optimizers.steepest import GD, SpecGD

PRIORS = (0.7, 0.24, 0.06)
NOISE, STEP_SIZE, STEPS = 0.2, 0.022, 150
_MARKED = slice(None, None, 7)


def paint(entries: Axes, residuals: Axes) -> None:
    model, steps = rotated_model(PRIORS, NOISE), np.arange(STEPS + 1)
    rules = {
        "gd": (GD(STEP_SIZE), gd_entry(p(c), p(c) + v, t)),
        "specgd": (SpecGD(STEP_SIZE), specgd_entry(alpha(c), t)),
    }
    for name, (rule, entry) in rules.items():
        formula = numeric(entry, p(c), v, eta, t)(PRIORS, NOISE, STEP_SIZE, steps[:, None])
        simulated = simulate_dense(model, rule, STEPS).diagonal
        label = line(name)["label"]
        closed = line(name, label=f"{label}, closed form", linewidth=0.8, gid=f"{name} formula")
        entries.plot(steps, formula, **closed)
        dense = markers(name, label=f"{label}, simulated", gid=f"{name} simulated")
        entries.plot(steps[_MARKED], simulated[_MARKED], **dense)
        largest = np.abs(simulated - formula).max(axis=1)
        small = markers(name, label=None, markersize=1.5, gid=f"{name} residual")
        residuals.plot(steps, largest, **small)
    for prior, target in zip(PRIORS, numeric(alpha(c), p(c), v)(PRIORS, NOISE), strict=True):
        entries.text(STEPS, target + 0.04, f"p = {prior}", ha="right", va="bottom", fontsize=7)
    entries.set(ylabel="Component of each class", ylim=(-0.03, 0.92))
    residuals.set(xlabel="Step t")
    residual_scale(residuals)


CHECK = Check(
    name="components",
    title="Closed forms: SpecGD learns every class at one rate, and GD at the rate of its prior",
    caption=f"Dense matrices with random means, noise variance {NOISE} and η = {STEP_SIZE}. "
    "Below, the largest residual over the classes at every step.",
    claims=(CLOSED_FORM.id, PROPOSITION_2.id),
    paint=paint,
)
