"""The entries of a deep linear network under SpecGD."""

import numpy as np
from matplotlib.axes import Axes

from certiform.figures.checks.check import Check, dots, residual_scale
from certiform.figures.checks.instances import rotated_model
from certiform.figures.style import BLUE, GREEN, GREY, VERMILION
from certiform.theory.specgd import deep
from certiform.theory.specgd.model import alpha, eta, m, p, t, v
from certiform.verify.agreement.formulas import numeric
from certiform.verify.dynamics.deep import aligned_factors, simulate_deep
from certiform.verify.optimizers.steepest import SpecGD

PRIORS = (0.7, 0.2, 0.1)
NOISE, STEP_SIZE, START, STEPS = 0.2, 0.03, 0.1, 28
DEPTHS = {2: (VERMILION, "s"), 3: (BLUE, "o"), 5: (GREEN, "^")}


def paint(entries: Axes, residuals: Axes) -> None:
    model, steps = rotated_model(PRIORS, NOISE), np.arange(STEPS + 1)
    target = float(numeric(alpha(m), p(m), v)(min(PRIORS), NOISE))
    entry = numeric(deep.deep_entry(t), deep.epsilon, eta, t, deep.L)
    for depth, (color, marker) in DEPTHS.items():
        factors = aligned_factors(model, depth, START, generator=np.random.default_rng(depth))
        simulated = simulate_deep(model, SpecGD(STEP_SIZE), STEPS, factors).diagonal
        formula = entry(START, STEP_SIZE, steps, depth)
        early = formula <= target
        label = f"L = {depth}, (ε + ηt)^L"
        entries.plot(steps[early], formula[early], color=color, label=label, gid=f"{depth} formula")
        look = dots(color, marker, markersize=2.5)
        every_class = np.repeat(steps, len(PRIORS)), simulated.ravel()
        entries.plot(
            *every_class, **look, label=f"L = {depth}, each class", gid=f"{depth} simulated"
        )
        largest = np.abs(simulated - formula[:, None]).max(axis=1)
        residuals.plot(steps[early], largest[early], **look, gid=f"{depth} residual")
    entries.axhline(target, color=GREY, linewidth=0.8, gid="target")
    entries.text(0, target + 0.01, "Target of the rarest class", va="bottom", fontsize=7)
    entries.set(ylabel="Entries of the product")
    residuals.set(xlabel="Step t", xlim=entries.get_xlim())
    residual_scale(residuals)


CHECK = Check(
    name="deep",
    title="With L aligned factors, every class follows (ε + ηt)^L until the rarest is fitted",
    caption=f"Priors {PRIORS}, noise variance {NOISE}, η = {STEP_SIZE} and ε = {START}. Every "
    "factor is a dense matrix between random bases, and takes SpecGD steps. Nothing is claimed "
    "after a line ends. Below, the largest residual over the classes.",
    claims=(deep.EARLY.id,),
    paint=paint,
)
