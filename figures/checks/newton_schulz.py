"""How rare a class must be for Muon's five Newton-Schulz steps to learn it more slowly."""

import numpy as np
from matplotlib.axes import Axes

from certiform.figures.checks.check import Check, residual_scale
from certiform.figures.checks.instances import rotated_model
from certiform.figures.style import BLACK, GREY, VERMILION, line, markers
from certiform.theory.specgd.newton_schulz import (
    BAND,
    GAIN,
    HIGH,
    LOW,
    MATRIX,
    SMALL,
    SMALLEST,
    STEPS,
    quintic,
    z,
)
from certiform.verify.agreement.formulas import numeric
from certiform.verify.dynamics.dense import iterate
from certiform.verify.dynamics.run import Floats
from certiform.verify.optimizers.momentum import Muon

CLASSES, DECADES, STEP_SIZE, LATER = 26, 5, 0.01, 50
_WEIGHTS = np.logspace(0, -DECADES, CLASSES)
PRIORS = _WEIGHTS / _WEIGHTS.sum()


def _predicted(values: Floats) -> Floats:
    one_step = numeric(quintic(z), z)
    for _ in range(STEPS):
        values = one_step(values)
    return values


def paint(first: Axes, later: Axes, residuals: Axes) -> None:
    moments = rotated_model(PRIORS, 0).moments()
    rules = Muon(STEP_SIZE, newton_schulz_steps=STEPS), Muon(STEP_SIZE)
    rough, exact = (iterate(moments, rule, LATER).diagonal / STEP_SIZE for rule in rules)
    shares = PRIORS / np.linalg.norm(PRIORS)
    smooth = np.geomspace(shares.min(), 1, 400)

    band = [float(SMALLEST), 1], float(LOW), float(HIGH)
    first.fill_between(*band, color=GREY, alpha=0.2, linewidth=0, label="Proved band", gid="band")
    small = smooth[smooth * GAIN < float(HIGH)]
    first.plot(small, GAIN * small, "--", color=BLACK, lw=0.8, label="Proved bound", gid="bound")
    formula = line("muon", label="Formula", linewidth=0.8, gid="muon formula")
    first.plot(smooth, _predicted(smooth), **formula)
    simulated = markers("muon", label="Newton-Schulz")
    first.plot(shares, rough[1], **simulated, gid="muon simulated")
    first.set(ylabel="First step / η")

    polar = markers("muon", label="Exact polar factor", marker=".", markerfacecolor=VERMILION)
    later.plot(shares, exact[LATER] / LATER, **polar, gid="muon exact")
    later.plot(shares, rough[LATER] / LATER, **simulated, gid="muon later")
    later.set(ylabel=f"Mean of {LATER} steps / η")

    residuals.plot(shares, abs(rough[1] - _predicted(shares)), **simulated, gid="muon residual")
    residuals.set(xlabel="Prior over the norm of all priors, p/‖p‖")
    residual_scale(residuals)
    for panel in (first, later):
        panel.set(ylim=(-0.05, 1.3), yticks=[0, 0.5, 1])
    for panel in (first, later, residuals):
        panel.axvline(float(SMALLEST), color=GREY, linestyle=":", label=f"p/‖p‖ = {SMALLEST}")
        panel.set(xscale="log", xlim=(shares.min() / 1.5, 1.2))


CHECK = Check(
    name="newton-schulz",
    title=f"Newton-Schulz learns classes at nearly one rate only down to about p/‖p‖ = {SMALLEST}",
    caption=f"Muon with momentum {Muon.momentum} and {STEPS} Newton-Schulz steps, on {CLASSES} "
    f"classes whose priors fall geometrically over {DECADES} decades, with no noise and "
    f"η = {STEP_SIZE}. Each marker is one class's diagonal entry. The claims cover the first "
    f"step. The mean of the first {LATER}, which all come before t*, is simulated only.",
    claims=(BAND.id, SMALL.id, MATRIX.id),
    paint=paint,
    heights=(1.5, 1.4, 0.9),
)
