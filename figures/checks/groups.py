"""The weight on the spurious direction, with one output and with two."""

import numpy as np
from matplotlib.axes import Axes

from certiform.figures.checks.check import Check
from certiform.figures.style import line, markers
from certiform.theory.specgd import groups
from certiform.theory.specgd.model import eta, t, v
from certiform.verify.agreement.formulas import numeric
from certiform.verify.dynamics.dense import iterate
from certiform.verify.dynamics.groups import group_moments
from certiform.verify.dynamics.means import random_means
from certiform.verify.dynamics.run import Floats
from certiform.verify.optimizers.base import Optimizer
from certiform.verify.optimizers.steepest import GD, NGD, SpecGD

RARITY, NOISE, STEP_SIZE, STEPS, DIMENSION = 0.1, 0.1, 0.05, 10, 6
"""The last step is t*."""
_DIRECTIONS = random_means(2, DIMENSION, np.random.default_rng(0))


def _weights(outputs: int, rule: Optimizer) -> Floats:
    """The prediction's weights on the core and on the spurious direction, by step."""
    run = iterate(group_moments(_DIRECTIONS, RARITY, NOISE, outputs), rule, STEPS)
    return np.asarray((run.weights.sum(axis=1) @ _DIRECTIONS).T)


def paint(one: Axes, two: Axes) -> None:
    steps = np.arange(STEPS + 1)
    one.plot(steps, _weights(1, NGD(STEP_SIZE))[1], **line("ngd"), gid="ngd one output")
    for name, rule in ("gd", GD(STEP_SIZE)), ("specgd", SpecGD(STEP_SIZE)):
        one.plot(steps, _weights(1, rule)[1], **markers(name), gid=f"{name} one output")
        two.plot(steps, _weights(2, rule)[1], **markers(name), gid=f"{name} simulated")
    for name, part in ("gd", groups.GD_SPURIOUS), ("specgd", groups.SPECGD_SPURIOUS):
        formula = numeric(part, groups.q, v, eta, t)(RARITY, NOISE, STEP_SIZE, steps)
        look = line(name, label=f"{line(name)['label']}, formula")
        two.plot(steps, formula, **look, gid=f"{name} formula")
    for panel, title in (one, "One output"), (two, "An output for each kind of group"):
        panel.set(ylabel="Spurious weight", ylim=(-0.03, 0.35))
        panel.text(0.03, 0.95, title, transform=panel.transAxes, verticalalignment="top")
    two.set(xlabel="Step t")


CHECK = Check(
    name="groups",
    title="With one output SpecGD is NGD; with two, it ignores the spurious direction until t*",
    caption=f"The label and the attribute differ with probability {RARITY}. The noise variance is "
    f"{NOISE} and η = {STEP_SIZE}, so t* = {STEPS}. Markers, and NGD's line, are runs on dense "
    f"matrices in {DIMENSION} dimensions, with random core and spurious directions.",
    claims=(groups.TWO_OUTPUTS.id, groups.ONE_OUTPUT.id),
    paint=paint,
    heights=(1.4, 1.5),
)
