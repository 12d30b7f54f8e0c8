"""The toy example: its contraction factors, the slides' Figure 1, and how long that lasts."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes

from certiform.figures.checks.check import Check, residual_scale, zero_line
from certiform.figures.style import BLACK, GREY, ORANGE, PURPLE, line, markers
from certiform.theory.direction import crossover, toy
from certiform.theory.direction.crossover import CROSSOVER, eta_2, j, k_1
from certiform.theory.direction.toy import START, eta, kappa
from certiform.verify.agreement.formulas import numeric
from certiform.verify.dynamics.regression import Regression, run_gd, run_sgd
from certiform.verify.dynamics.run import Floats

_POINT = CROSSOVER.point
KAPPA, MODERATE, SMALL = (float(_POINT[symbol]) for symbol in (kappa, eta, eta_2))
_START = np.array([_POINT[symbol] for symbol in START], float)
_FACTORS = {"gd": toy.GD_FACTORS, "sgd": toy.SGD_FACTORS}
MODERATE_EPOCHS = 3


def _simulated(name: str, rates: Sequence[float]) -> Floats:
    """The weights after each epoch, from the start."""
    data = Regression(np.diag([KAPPA**0.5, 1]), np.zeros(2))
    if name == "gd":
        return run_gd(data, _START, rates).weights
    return run_sgd(data, _START, rates, order=np.random.default_rng(0)).weights


def _factors(name: str, rates: Sequence[float] | Floats) -> Floats:
    """One row for each rate."""
    return np.stack([numeric(each, kappa, eta)(KAPPA, rates) for each in _FACTORS[name]], axis=1)


def paint_factors(sizes: Axes, residuals: Axes) -> None:
    rates, marked = np.linspace(0, 0.5, 201), np.linspace(0.02, 0.5, 13)
    regimes = {
        "Small": (0 * kappa, toy.SMALL_END, GREY),
        "Moderate": (toy.MODERATE_START, toy.MODERATE_END, PURPLE),
    }
    for label, (*ends, color) in regimes.items():
        low, high = (float(end.subs(kappa, KAPPA)) for end in ends)
        sizes.axvspan(low, high, color=color, alpha=0.18, linewidth=0, gid=label.lower())
        sizes.text((low + high) / 2, 2.95, label, ha="center", va="top", fontsize=7)
    for name in _FACTORS:
        measured = np.array([_simulated(name, [rate])[1] / _START for rate in marked])
        for axis, (direction, dashes) in enumerate((("e₁", "-"), ("e₂", "--"))):
            label, series = f"{line(name)['label']} along {direction}", f"{name} {axis + 1}"
            curve = line(name, label=label, linestyle=dashes, gid=f"{series} formula")
            sizes.plot(rates, abs(_factors(name, rates)[:, axis]), **curve)
            look = markers(name, label=None, gid=f"{series} simulated")
            sizes.plot(marked, abs(measured[:, axis]), **look)
        errors = abs(measured - _factors(name, marked)).max(axis=1)
        residuals.plot(marked, errors, **markers(name, label=None, gid=f"{name} residual"))
    sizes.axhline(1, color=BLACK, linewidth=0.6)
    sizes.set(ylabel="|Factor| for an epoch", ylim=(-0.08, 3.08))
    residuals.set(xlabel="Step size η", xlim=sizes.get_xlim())
    residual_scale(residuals)


def paint_paths(small: Axes, moderate: Axes, residuals: Axes) -> None:
    schedules = (
        ("small", small, [SMALL] * 40),
        ("moderate", moderate, [MODERATE] * MODERATE_EPOCHS + [SMALL] * 12),
    )
    for regime, panel, rates in schedules:
        for name in _FACTORS:
            formula = _START * np.cumprod([[1, 1], *_factors(name, rates)], axis=0)
            simulated, series = _simulated(name, rates), f"{name} {regime}"
            label = line(name)["label"]
            curve = line(name, label=f"{label}, closed form", linewidth=0.8)
            look = markers(name, label=f"{label}, simulated", markersize=3)
            panel.plot(*formula.T, **curve, gid=f"{series} formula")
            panel.plot(*simulated.T, **look, gid=f"{series} simulated")
            residuals.plot(abs(simulated - formula).max(axis=1), **look, gid=f"{series} residual")
        panel.plot(0, 0, "*", color=BLACK, markersize=7, label="Minimum")
        panel.set(xlabel="w₁", ylabel="w₂", xlim=(-1.15, 1.0), ylim=(-0.06, 0.66))
        panel.text(0.02, 0.97, f"{regime.capitalize()} rate", transform=panel.transAxes, va="top")
    residuals.set(xlabel="Epoch")
    residual_scale(residuals)


def paint_crossover(ratios: Axes, residuals: Axes) -> None:
    symbols, values = (kappa, eta, eta_2, *START), (KAPPA, MODERATE, SMALL, *_START)
    logarithm = crossover.LEAD + k_1 * crossover.GAIN - j * crossover.LOSS
    formula = numeric(logarithm, *symbols, k_1, j)
    counts, decayed = np.arange(1, 13), np.arange(80)
    predicted = numeric(crossover.CROSSOVER_EPOCH, *symbols, k_1)(*values, counts)
    observed = []
    for count, crossing in zip(counts, predicted, strict=True):
        weights = _simulated("sgd", [MODERATE] * count + [SMALL] * decayed[-1])[count:]
        ratio = abs(weights[:, 0] / weights[:, 1])
        observed.append(np.argmax(ratio <= 1))
        if count in (3, 6, 9):
            curve = np.exp(formula(*values, count, decayed))
            ratios.plot(decayed, curve, **line("sgd", label="Closed form", gid=f"{count} formula"))
            look = markers("sgd", label="SGD, simulated", gid=f"{count} simulated")
            ratios.plot(decayed[::4], ratio[::4], **look)
            ratios.plot(crossing, 1, "|", color=BLACK, markersize=9, label="Predicted crossover")
            ratios.text(decayed[-1] + 2, curve[-1], f"k₁ = {count}", va="center", fontsize=7)
    ratios.axhline(1, color=GREY, linewidth=0.8)
    ratios.set(yscale="log", xlim=(-3, 97), xlabel="Decayed epochs", ylabel="|w₁ / w₂|")
    residuals.axhspan(0, 1, color=ORANGE, alpha=0.15, linewidth=0, label="Proved: within an epoch")
    zero_line(residuals)
    residuals.plot(counts, observed - predicted, **markers("sgd", label=None, gid="residual"))
    residuals.set(xticks=counts)
    residuals.set(xlabel="Moderate epochs k₁", ylabel="Observed −\npredicted", ymargin=0.15)


FACTORS = Check(
    name="toy-factors",
    title="The toy's factors: at a moderate rate, only SGD grows along e₁",
    caption=f"κ = {KAPPA:g}. The markers are one simulated epoch, and the shaded bands are the "
    "two regimes of the step size.",
    claims=(toy.MODERATE_RATE.id, toy.SMALL_RATE.id, toy.GD.id, toy.SGD.id),
    paint=paint_factors,
)
PATHS = Check(
    name="toy-paths",
    title="The slides' Figure 1: after a moderate rate, SGD arrives along e₁, and GD along e₂",
    caption=f"κ = {KAPPA:g}. The small rate is {SMALL:g}. The moderate rate, {MODERATE:g}, lasts "
    f"{MODERATE_EPOCHS} epochs and then decays to the small one.",
    claims=(toy.SGD.id, toy.GD.id),
    paint=paint_paths,
    heights=(1.3, 1.3, 0.9),
)
LASTING = Check(
    name="toy-crossover",
    title="SGD's direction e₁ is a transient, which ends at the predicted epoch",
    caption="Figure 1's numbers, with k₁ moderate epochs. Below, the first decayed epoch at which "
    "e₁ no longer dominates, minus the formula's.",
    claims=(CROSSOVER.id,),
    paint=paint_crossover,
    heights=(1.9, 1.1),
)
