"""Predicted against observed departures from SpecGD's 2-cycle, in floating point."""

import numpy as np
from matplotlib.axes import Axes

from certiform.figures.checks.check import ROUNDING, Check, zero_line
from certiform.figures.checks.instances import rotated_model
from certiform.figures.style import BLACK, GREY, VERMILION, markers
from certiform.theory.specgd.cycle import ROWS, STABILITY, alpha, f, multiplier
from certiform.verify.agreement.formulas import numeric
from certiform.verify.dynamics.dense import iterate
from certiform.verify.optimizers.steepest import SpecGD

TARGETS = (0.08, 0.25, 0.42, 0.6, 0.78, 0.94)
FRACTIONS = (0.012, 0.045, 0.1, 0.3, 0.7, 0.9, 0.955, 0.988)
RAMP, STEPS, DEPARTED = 4, 300, 1e-5


def _departure(target: float, fraction: float) -> float:
    """The steps from the cycle's start until the weights leave the means' span; NaN if never."""
    model = rotated_model([0.5, 0.5], 0.5 / target - 0.5)
    step_size = target / (RAMP - 1 + fraction)
    weights = iterate(model.moments(), SpecGD(step_size), STEPS).weights
    error = np.abs(weights - weights @ model.means @ model.means.T).max(axis=(1, 2))
    gone = error > DEPARTED * step_size
    return float(np.argmax(gone) - RAMP) if gone.any() else np.nan


def paint(plane: Axes, times: Axes, residuals: Axes) -> None:
    size = numeric(abs(multiplier(alpha, f)), alpha, f)
    across, up = 1 / (1 + np.exp(np.linspace(5, -5, 121))), np.linspace(0.001, 0.999, 101)
    growth = size(up[:, None], across)
    plane.contourf(across, up, growth, [1, np.inf], colors=[GREY], alpha=0.2)
    plane.fill([], [], color=GREY, alpha=0.2, linewidth=0, label="Predicted unstable")

    targets, fractions = (each.ravel() for each in np.meshgrid(TARGETS, FRACTIONS))
    observed = np.array(list(map(_departure, targets, fractions)))
    left = np.isfinite(observed)
    departed = markers("specgd", label="Left the cycle", markerfacecolor=VERMILION)
    stayed = markers("specgd", label=f"Stayed {STEPS} steps", gid="stayed")
    plane.plot(fractions[left], targets[left], **departed, gid="departed")
    plane.plot(fractions[~left], targets[~left], **stayed)
    plane.set(xscale="logit", xlim=across[[0, -1]], ylim=(0, 1), ylabel="Target α")
    plane.set_xticks([0.01, 0.1, 0.5, 0.9, 0.99], ["0.01", "0.1", "0.5", "0.9", "0.99"])
    plane.set_xticks([], minor=True)
    plane.set(xlabel="Fractional part f of α/η")

    sizes = size(targets[left], fractions[left])
    smooth = np.geomspace(sizes.min(), sizes.max(), 100)
    curve, predicted = (2 * np.log(DEPARTED / ROUNDING) / np.log(x) for x in (smooth, sizes))
    times.plot(smooth, curve, color=BLACK, label="Predicted departure", gid="predicted")
    times.plot(sizes, observed[left], **departed, gid="observed")
    times.set(yscale="log", yticks=[20, 50, 100], ylabel="Steps to leave")
    residuals.plot(sizes, 100 * (observed[left] / predicted - 1), **departed, gid="residual")
    zero_line(residuals)
    residuals.set(xlabel="Size of the two-step multiplier", ylabel="Error, %", ymargin=0.15)
    for panel in (times, residuals):
        panel.set(xscale="log", xticks=[2, 5, 10, 20])


CHECK = Check(
    name="cycle-stability",
    title="SpecGD leaves its 2-cycle where predicted, and at about the predicted step",
    caption="Two equal classes in four dimensions, in float64, with no error but rounding. A run "
    f"has left once its weights are {DEPARTED:g}·η from the span of the means. The prediction "
    f"grows an error of {ROUNDING:g}·η by the multiplier every two steps, so it is only as good "
    "as that guess at the rounding error.",
    claims=(STABILITY.id, ROWS.id),
    paint=paint,
    heights=(1.7, 1.2, 0.9),
)
