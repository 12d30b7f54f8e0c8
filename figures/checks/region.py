"""Where Theorem 3 applies, its slack there, and where the paper's experiment lies."""

import numpy as np
from matplotlib.axes import Axes

from certiform.figures.checks.check import Check, dots
from certiform.figures.checks.instances import PAPER_NOISE, PAPER_PRIORS, gaps, rotated_model
from certiform.figures.style import BLACK, GREY
from certiform.theory.specgd import theorem3
from certiform.theory.specgd.model import ENOUGH_NOISE, LITTLE_NOISE, alpha, eta, k, m, p, t, v
from certiform.theory.specgd.window import IN_WINDOW
from certiform.verify.agreement.formulas import numeric
from certiform.verify.optimizers.steepest import GD

CLASSES, STEPS = len(PAPER_PRIORS), 4
_LOWEST = numeric(ENOUGH_NOISE.lhs, p(m))
_HIGHEST = numeric(LITTLE_NOISE.rhs, p(m), k)
_TARGET = numeric(alpha(m), p(m), v)
_BOUND = numeric(theorem3.minority_bound(t), p(m), eta, t)


def _least_slack(rarest: float, noise: float) -> float:
    """In per cent of the bound, over the steps up to t*. The other priors are equal."""
    model = rotated_model([(1 - rarest) / (CLASSES - 1)] * (CLASSES - 1) + [rarest], noise)
    step_size = float(_TARGET(rarest, noise)) / STEPS
    gap = gaps(model, GD(step_size), STEPS)[0][1:]
    return float(100 * np.min(gap / _BOUND(rarest, step_size, range(1, STEPS + 1)) - 1))


def paint(plane: Axes) -> None:
    rarest = np.geomspace(1e-4, 1 / CLASSES, 200)
    lowest, highest = _LOWEST(rarest), _HIGHEST(rarest, CLASSES)
    window = (lowest <= highest).tolist()
    plane.fill_between(rarest, lowest, highest, window, color=GREY, alpha=0.12, linewidth=0)
    plane.plot(rarest, lowest, color=BLACK, label="Window's lower end", gid="lowest")
    plane.plot(rarest, highest, "--", color=BLACK, label="Window's upper end", gid="highest")

    grid = np.meshgrid(np.geomspace(1.3e-4, 6e-3, 14), np.geomspace(1.1e-3, 0.044, 14))
    inside = (_LOWEST(grid[0]) <= grid[1]) & (grid[1] <= _HIGHEST(grid[0], CLASSES))
    priors, noises = (each[inside] for each in grid)
    slack = list(map(_least_slack, priors, noises))
    points = plane.scatter(priors, noises, 20, slack, marker="s", linewidths=0, gid="slack")
    points.set_label("Simulated")
    bar = plane.figure.colorbar(points, ax=plane, location="top", aspect=30, pad=0.02)
    bar.set_label("Least slack up to t*, % of bound")

    star = dots(BLACK, "*", markersize=9, label="The paper's experiment", gid="experiment")
    plane.plot(PAPER_PRIORS.min(), PAPER_NOISE, **star)
    plane.set(xscale="log", yscale="log", xlim=(rarest[0], rarest[-1]), ylim=(6e-4, 0.15))
    plane.set(xlabel="Smallest prior p", ylabel="Noise variance σ²")


CHECK = Check(
    name="theorem3-region",
    title=f"Theorem 3's window at k = {CLASSES}: the bound has slack inside it, and the paper's "
    "experiment lies outside",
    caption="The minority bound, for the loss without the ½. Each square is a run with the other "
    f"priors equal and t* = {STEPS}. At the experiment's smallest prior the window is empty.",
    claims=(IN_WINDOW.id, theorem3.MINORITY.id),
    paint=paint,
    heights=(2.8,),
)
