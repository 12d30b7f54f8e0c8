"""Theorem 3's two gaps against their bounds, under both conventions for the loss."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from certiform.figures.checks.check import Check, mark_witness, zero_line
from certiform.figures.checks.instances import gaps, last_early_step, model_at
from certiform.figures.style import BLACK, BLUE, markers
from certiform.theory.notation import Expr
from certiform.theory.specgd import theorem3
from certiform.theory.specgd.model import eta, m, p, t
from certiform.verify.agreement.formulas import numeric
from certiform.verify.dynamics.run import Floats
from certiform.verify.optimizers.steepest import GD


def _paint(
    above: Axes, below: Axes, point: Mapping[Expr, Any], which: int, bound: Expr
) -> tuple[Floats, Floats]:
    """Draw gap `which` up to t*. Return it, with the ½, and its ratio to the bound, from t = 1."""
    model, step_size, rarest = model_at(point), float(point[eta]), min(point[p])
    last = last_early_step(point)
    steps = np.arange(1, last + 1)
    gap = gaps(model, GD(step_size), last)[which][1:]
    claimed = numeric(bound, p(m), eta, t)(rarest, step_size, steps)
    above.plot(steps, claimed, color=BLACK, label="Theorem 3's bound", gid="bound")
    for name, values, look in (
        ("without", gap, markers("gd", label="GD, without the ½", markerfacecolor=BLUE)),
        ("with", gap / 2, markers("gd", label="GD, with the ½")),
    ):
        above.plot(steps, values, **look, gid=f"gap {name}")
        below.plot(steps, 100 * (values / claimed - 1), **look, gid=f"slack {name}")
    zero_line(below)
    above.set(ylim=(0, None))
    below.set(xlabel="Step t, up to t*", ylabel="Slack, % of bound", ymargin=0.2)
    return gap / 2, gap / 2 / claimed


def paint_minority(above: Axes, below: Axes) -> None:
    point = theorem3.PRINTED.point
    gap, ratio = _paint(above, below, point, 0, theorem3.minority_bound(t))
    step = int(point[t])
    mark_witness(above, step, gap[step - 1])
    mark_witness(below, step, 100 * (ratio[step - 1] - 1), gid="witness slack")
    above.set(ylabel="Minority gap")


def paint_balanced(above: Axes, below: Axes) -> None:
    point = theorem3.BALANCED.point
    _paint(above, below, {**point, eta: point[eta] / 10}, 1, theorem3.balanced_bound(t))
    above.set(ylabel="Balanced gap")


MINORITY = Check(
    name="theorem3-minority",
    title="Theorem 3: the minority bound holds without the main text's ½, and fails with it",
    caption="The witness's priors, noise and step size, with random means. The gap is GD's loss "
    "minus SpecGD's, and a negative slack breaks the bound.",
    claims=(theorem3.PRINTED.id, theorem3.MINORITY.id, theorem3.NEVER.id),
    paint=paint_minority,
    heights=(1.9, 1.2),
)
BALANCED = Check(
    name="theorem3-balanced",
    title="Theorem 3: the balanced bound holds with the ½ and without it",
    caption="Five classes with STEP imbalance, at the corner of the window, with random means.",
    claims=(theorem3.BALANCED.id,),
    paint=paint_balanced,
    heights=(1.9, 1.2),
)
