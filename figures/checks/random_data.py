"""Theorems 1 to 4 on random data: how often they hold, as the dimension grows."""

import numpy as np
from matplotlib.axes import Axes

from certiform.figures.checks.check import Check, dots, zero_line
from certiform.figures.style import BLACK, GREY, ORANGE, markers
from certiform.theory.direction.random_data import CLAIMS
from certiform.verify.agreement.trials import (
    DIMENSIONS,
    EPSILON,
    POINTS,
    REQUIRED,
    TRIALS,
    success_rates,
)

DIMS = tuple(sorted({*DIMENSIONS, 20, 600}))
_LOOKS = (
    markers("sgd", label="1: SGD, moderate rate", markerfacecolor=ORANGE),
    markers("gd", label="2: GD"),
    markers("sgd", label="3: SGD, small rate"),
    dots(BLACK, "d", label="4: test error"),
)


def paint(rates: Axes, slack: Axes) -> None:
    for place, (claim, look) in enumerate(zip(CLAIMS, _LOOKS, strict=True)):
        found, series = success_rates(claim, DIMS), claim.id.rpartition(".")[2]
        dims = np.array(DIMS) * 1.17 ** (place - 1.5)
        low, high = np.array([rate.interval for rate in found]).T
        rates.vlines(dims, low, high, color=look["color"], linewidth=0.7)
        rates.plot(dims, [rate.value for rate in found], **look, gid=f"{series} rate")
        slack.plot(dims, low - REQUIRED, **look, gid=f"{series} slack")
    rates.axhline(1, color=BLACK, linewidth=0.8, label="Orthogonal data, proved", zorder=1)
    rates.axhline(REQUIRED, color=GREY, linestyle="--", label="Required", zorder=1)
    zero_line(slack)
    rates.set(xscale="log", xticks=DIMS, ylabel="Success rate", ylim=(-0.04, 1.04))
    slack.set(xscale="log", xticks=DIMS, xlabel="Dimension d", ylabel="Slack", ymargin=0.15)


CHECK = Check(
    name="random-data",
    title="Theorems 1 to 4 on random data: each holds with high probability once d is large",
    caption=f"{TRIALS} seeded trials at each d, with n = {POINTS} and ε = {EPSILON}, and 95% "
    "Wilson intervals. The slack is an interval's lower end minus the rate that the verdict "
    "“checked” requires at the largest d. Markers are moved sideways, to keep them apart.",
    claims=tuple(claim.id for claim in CLAIMS),
    paint=paint,
)
