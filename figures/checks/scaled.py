"""The bounds on GD's gaps for class means of any norm."""

import numpy as np
from matplotlib.axes import Axes

from certiform.figures.checks.check import Check, zero_line
from certiform.figures.checks.instances import gaps, rotated_model
from certiform.figures.style import line, markers
from certiform.theory.specgd import scaled
from certiform.theory.specgd.model import eta, k, m, p, t, v
from certiform.verify.agreement.formulas import numeric
from certiform.verify.optimizers.steepest import GD

PRIORS = (0.5, 0.25, 0.15, 0.1)
NOISE, STEP_SIZE, STEP = 0.2, 0.01, 8
NORMS = np.geomspace(0.2, 9, 23)


def paint(views: Axes, slack: Axes) -> None:
    symbols = p(m), v, k, eta, t, scaled.mu
    setting = min(PRIORS), NOISE, len(PRIORS), STEP_SIZE, STEP
    runs = [gaps(rotated_model(PRIORS, NOISE, norm), GD(STEP_SIZE), STEP) for norm in NORMS]
    parts = (
        ("minority", scaled.MINORITY, scaled.RARE_ENOUGH, "-"),
        ("balanced", scaled.BALANCED, scaled.SHORT_MEANS, "--"),
    )
    for (part, claim, needed, style), gap in zip(parts, np.transpose(runs)[STEP], strict=True):
        covered = numeric(needed, *symbols)(*setting, NORMS) == 1
        bound = numeric(claim.claim.rhs, *symbols)(*setting, NORMS[covered])
        curve = line("gd", label=f"{part.capitalize()} bound", linestyle=style)
        look = markers("gd", label=f"{part.capitalize()} gap")
        if part == "minority":
            look["markerfacecolor"] = look["color"]
        views.plot(NORMS[covered], bound, **curve, gid=f"gd {part} bound")
        views.plot(NORMS, gap, **look, gid=f"gd {part} gap")
        slack.plot(NORMS[covered], gap[covered] - bound, **look, gid=f"gd {part} slack")
    zero_line(views)
    slack.set_yscale("symlog", linthresh=1e-5)
    zero_line(slack)
    slack.set(ylim=(min(-3e-6, 2 * slack.dataLim.y0), 0.5), yticks=[0, 1e-4, 1e-2])
    for panel in views, slack:
        panel.set(xscale="log", xlim=(0.17, 11), xticks=[0.2, 0.5, 1, 2, 5, 10])
    views.set(ylabel=f"GD's gap at t = {STEP}")
    slack.set(xlabel="Norm μ of the class means", ylabel="Gap − bound")


CHECK = Check(
    name="scaled-means",
    title="With means of norm μ, SpecGD beats GD by at least B(μp) and B(μ/k)",
    caption=f"Priors {PRIORS}, noise variance {NOISE} and η = {STEP_SIZE}, on dense matrices with "
    "random means. A gap is a loss minus SpecGD's, without the ½. The balanced bound needs μ ≤ k, "
    "and its line ends there.",
    claims=(scaled.MINORITY.id, scaled.BALANCED.id),
    paint=paint,
)
