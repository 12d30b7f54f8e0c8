"""The constants of Theorem 3 at the window's corner, against the number of classes."""

from collections.abc import Callable

import numpy as np
import sympy
from matplotlib.axes import Axes

from certiform.figures.checks.check import Check, mark_witness
from certiform.figures.checks.instances import gaps, rotated_model
from certiform.figures.style import BLACK, BLUE, GREY, line, markers
from certiform.theory.claim import Claim
from certiform.theory.notation import Expr
from certiform.theory.specgd import general, sharp, theorem3
from certiform.theory.specgd.model import ENOUGH_NOISE, LITTLE_NOISE, alpha, eta, k, m, p, t, tau, v
from certiform.theory.specgd.sharp_minority import MINORITY_INFIMUM
from certiform.verify.agreement.formulas import numeric
from certiform.verify.dynamics.run import Floats
from certiform.verify.optimizers.steepest import GD

CLASSES = np.array([2, 3, 4, 5, 6, 7, 8, 10, 12, 15, 19, 24, 30, 40, 50, 70, 100], float)
_UNIT = (1 - p(m)) * tau


def _constant(claim: Claim) -> float:
    """Its bound is this multiple of (1 − p)·ηt."""
    return float(numeric(claim.claim.rhs / _UNIT, p(m), eta, t)(0, 1, 1))


def _corner(expression: Expr, sizes: Floats) -> Floats:
    """An expression at each k, where the window closes and t* = 1."""
    rarest = sympy.solve(ENOUGH_NOISE.lhs - LITTLE_NOISE.rhs, p(m))[0]
    steps = [(t, 1), (eta, alpha(m)), (v, ENOUGH_NOISE.lhs), (p(m), rarest)]
    return numeric(expression.subs(steps), k)(sizes)


def _simulated(sizes: Floats, which: int, majority: Callable[[int], int]) -> Floats:
    """Gap `which` over (1 − p)·ηt at the corner. The majority classes have equal priors."""
    found = []
    corners = (_corner(each, sizes) for each in (p(m), v, eta))
    for size, rarest, noise, step_size in zip(map(int, sizes), *corners, strict=True):
        count = majority(size)
        priors = [(1 - (size - count) * rarest) / count] * count + [rarest] * (size - count)
        found.append(gaps(rotated_model(priors, noise), GD(step_size), 1)[which][1])
    return np.asarray(found / _corner(_UNIT, sizes))


def paint(minority: Axes, balanced: Axes, slack: Axes) -> None:
    views = (
        ("minority", minority, general.MINORITY, MINORITY_INFIMUM, lambda size: size - 1),
        ("balanced", balanced, general.BALANCED, sharp.BALANCED, lambda _: 1),
    )
    for which, (view, panel, bound, best, majority) in enumerate(views):
        sizes = CLASSES[int(best.point[k]) <= CLASSES] if which else CLASSES
        constants = _simulated(sizes, which, majority)
        look = markers("gd", label=f"GD, {view}", markerfacecolor="none" if which else BLUE)
        panel.plot(sizes, constants, **look, gid=f"{view} constant")
        slack.plot(sizes, constants - _constant(best), **look, gid=f"{view} slack")
        curve = line("gd", label="From the bound B(r)", linewidth=0.8, gid=f"{view} bound")
        panel.plot(sizes, _corner(bound.claim.rhs / _UNIT, sizes), **curve)
        panel.axhline(_constant(best), color=BLACK, linewidth=0.8, label="Proved infimum")
        at = sizes == int(best.point[k])
        mark_witness(panel, sizes[at], constants[at], "Attains the infimum", f"{view} witness")
        panel.set(ylabel=f"{view.capitalize()} constant", ymargin=0.12)
    minority.axhline(_constant(sharp.MINORITY), color=GREY, ls="-.", label="392/225, proved")
    balanced.axhline(_constant(theorem3.BALANCED), color=GREY, ls="--", label="The paper's 1/4")
    minority.locator_params("y", nbins=4, steps=[1, 2, 5])
    excess = _constant(sharp.SEVEN_QUARTERS) - _constant(MINORITY_INFIMUM)
    slack.axhline(excess, color=BLACK, ls=":", label="7/4, refuted", gid="seven quarters")
    slack.set_yscale("symlog", linthresh=1e-5)
    slack.set(xlabel="Classes k", ylabel="Slack", yticks=[0, 1e-4, 1e-2, 1], ylim=(-6e-6, 2))
    for panel in (minority, balanced, slack):
        panel.set(xscale="log", xticks=[2, 5, 15, 50, 100], xlim=(1.8, 112))


CHECK = Check(
    name="sharp-constants",
    title="Theorem 3's best constants are attained, at 15 classes and at 5",
    caption="The gap without the ½, over (1 − p)·ηt, at the corner of the window with t* = 1. "
    "Above, the other priors are equal, and the paper's 5/4 is far below the panel. In the middle "
    "there is one majority class. The slack is the distance from the infimum.",
    claims=(MINORITY_INFIMUM.id, sharp.MINORITY.id, sharp.SEVEN_QUARTERS.id, sharp.BALANCED.id),
    paint=paint,
    heights=(1.4, 1.4, 1.1),
)
