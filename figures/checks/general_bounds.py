"""The bounds B(r) on GD's and NGD's gaps, outside Theorem 3's window."""

import numpy as np
from matplotlib.axes import Axes

from certiform.figures.checks.check import Check, zero_line
from certiform.figures.checks.instances import PAPER_NOISE, PAPER_PRIORS, gaps, rotated_model
from certiform.figures.style import line, markers
from certiform.theory.specgd import general
from certiform.theory.specgd.model import alpha, eta, k, m, p, t, v
from certiform.theory.specgd.ngd import LEADS, NGD_GAPS
from certiform.verify.agreement.formulas import numeric
from certiform.verify.optimizers.steepest import GD, NGD

STEP_SIZE = 0.04


def paint(minority: Axes, balanced: Axes, slack: Axes) -> None:
    model, rarest = rotated_model(PAPER_PRIORS, PAPER_NOISE), PAPER_PRIORS.min()
    last = int(numeric(alpha(m), p(m), v)(rarest, PAPER_NOISE) / STEP_SIZE)
    steps, setting = np.arange(1, last + 1), (rarest, PAPER_NOISE, len(PAPER_PRIORS), STEP_SIZE)
    rules = (
        ("gd", GD(STEP_SIZE), (general.MINORITY.claim, general.BALANCED.claim)),
        ("ngd", NGD(STEP_SIZE), LEADS),
    )
    for name, rule, claims in rules:
        label, views = line(name)["label"], {"minority": minority, "balanced": balanced}
        for view, claim, gap in zip(views, claims, gaps(model, rule, last), strict=True):
            bound = numeric(claim.rhs, p(m), v, k, eta, t)(*setting, steps)
            curve = line(name, label=f"{label}, bound B(r)", gid=f"{name} {view} bound")
            look = markers(name, label=f"{label}, {view} gap")
            if view == "minority":
                look["markerfacecolor"] = look["color"]
            views[view].plot(steps, bound, **curve)
            views[view].plot(steps, gap[1:], **look, gid=f"{name} {view} gap")
            slack.plot(steps, 100 * (gap[1:] / bound - 1), **look, gid=f"{name} {view} slack")
    slack.set_yscale("symlog", linthresh=1e-3)
    zero_line(slack)
    slack.set_ylim(min(-3e-4, 2 * slack.dataLim.y0), 3 * slack.dataLim.y1)
    minority.set(ylabel="Minority gap")
    balanced.set(ylabel="Balanced gap")
    slack.set(xlabel="Step t, up to t*", ylabel="Slack, % of bound", yticks=[0, 0.01, 1, 100])


CHECK = Check(
    name="general-bounds",
    title="With no window, SpecGD beats GD and NGD by B(r): the paper's own priors and noise",
    caption=f"{len(PAPER_PRIORS)} classes with priors proportional to 1/c and noise variance "
    f"{PAPER_NOISE:g}, in the population model, at η = {STEP_SIZE}. A gap is a loss minus "
    "SpecGD's, without the ½. For GD, r is the smallest prior or 1/k; for NGD it is 1/√k.",
    claims=(general.MINORITY.id, general.BALANCED.id, NGD_GAPS.id),
    paint=paint,
    heights=(1.2, 1.2, 1.2),
)
