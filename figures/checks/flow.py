"""GD's distance from its flow, as the step size shrinks."""

import numpy as np
from matplotlib.axes import Axes

from certiform.figures.checks.check import Check, residual_scale
from certiform.figures.style import BLACK, line, markers
from certiform.theory.specgd.gradient_descent import (
    FLOW,
    FLOW_DISTANCE,
    LEAD,
    LEAD_BOUND,
    lambda_i,
    sigma_i,
)
from certiform.theory.specgd.model import eta, t
from certiform.verify.agreement.formulas import numeric
from certiform.verify.dynamics.dense import iterate
from certiform.verify.dynamics.flow import gradient_flow
from certiform.verify.dynamics.population import Moments
from certiform.verify.optimizers.steepest import GD

SINGULAR_VALUES, EIGENVALUES = (0.6, 0.3, 0.1), (0.9, 0.6, 0.4, 0.3)
TIME = 2.0
STEPS = 2 ** np.arange(1, 11)


def paint(distances: Axes, residuals: Axes) -> None:
    moments = Moments.rotated(SINGULAR_VALUES, EIGENVALUES, np.random.default_rng(0))
    limit, step_sizes = moments.diagonal(gradient_flow(moments, [TIME]))[0, 0], TIME / STEPS
    ends = [iterate(moments, GD(TIME / steps), steps).diagonal[-1, 0] for steps in STEPS.tolist()]
    simulated = np.array(ends) - limit
    formula, bound = (
        numeric(side, sigma_i, lambda_i, eta, t)(
            SINGULAR_VALUES[0], EIGENVALUES[0], step_sizes, STEPS
        )
        for side in (LEAD, LEAD_BOUND)
    )
    distances.plot(step_sizes, bound, "--", color=BLACK, label="Proved bound", gid="bound")
    distances.plot(step_sizes, formula, **line("gd", label="Closed forms", gid="formula"))
    distances.plot(step_sizes, simulated, **markers("gd", label="Simulated", gid="simulated"))
    distances.set(xscale="log", yscale="log", ylabel="GD − flow")
    residuals.plot(
        step_sizes, abs(simulated - formula), **markers("gd", label=None, gid="residual")
    )
    residuals.set(xscale="log", xlabel="Step size η")
    residual_scale(residuals)


CHECK = Check(
    name="flow-distance",
    title="Eq. (4) is GD's flow: at a fixed time ηt, their distance shrinks in proportion to η",
    caption=f"At ηt = {TIME:g}, for the first component, with random U and V. The markers are "
    "the iteration minus a numerically integrated flow, whose error sets the residual.",
    claims=(FLOW_DISTANCE.id, FLOW.id),
    paint=paint,
)
