"""Theorems 1 to 3 for orthogonal data: the error's Rayleigh quotient."""

import numpy as np
from matplotlib.axes import Axes

from certiform.figures.checks.check import Check, dots, residual_scale
from certiform.figures.checks.instances import value_at
from certiform.figures.style import ORANGE, line, markers
from certiform.theory.claim import listed
from certiform.theory.direction.coordinates import EPOCH, b, lam
from certiform.theory.direction.crossover import eta_2, k_1
from certiform.theory.direction.orthogonal import (
    EXAMPLE,
    RQ,
    THEOREM_1,
    THEOREM_2,
    THEOREM_3,
    c_0,
    epsilon,
)
from certiform.theory.direction.toy import eta, k
from certiform.verify.dynamics.means import random_means
from certiform.verify.dynamics.regression import Regression, run_sgd

EPOCHS = 24
_RUNS = (
    (THEOREM_1, "sgd", "SGD, moderate rate", ORANGE),
    (THEOREM_2, "gd", "GD", "none"),
    (THEOREM_3, "sgd", "SGD, small rate", "none"),
)


def paint(quotients: Axes, residuals: Axes) -> None:
    generator, epochs = np.random.default_rng(0), np.arange(EPOCHS + 1)
    lengths = np.array(EXAMPLE[lam], float)
    directions = random_means(len(lengths), len(lengths), generator)
    data = Regression(directions * np.sqrt(lengths), np.zeros(len(lengths)))
    for claim, name, label, filling in _RUNS:
        point = dict(claim.point)
        if claim is THEOREM_2:
            point[eta_2] /= 2  # At its own point, GD's curve would hide Theorem 3's.
        moderate = point[k_1] if claim is THEOREM_1 else 0
        rates = [point[eta]] * moderate + [point[eta_2]] * (EPOCHS - moderate)
        run = run_sgd(data, directions @ np.array(point[c_0], float), rates, point[b], generator)
        simulated = data.rayleigh_quotient(run.weights)
        points = [point | {k: epoch} for epoch in epochs.tolist()]
        formula = np.array([value_at(RQ, claim, each) for each in points])
        look, series = (
            markers(name, label=label, markerfacecolor=filling),
            claim.id.rpartition(".")[2],
        )
        quotients.plot(epochs, formula, **line(name, label=None, gid=f"{series} formula"))
        quotients.plot(epochs, simulated, **look, gid=f"{series} simulated")
        residuals.plot(epochs, abs(simulated - formula), **look, gid=f"{series} residual")

        [low] = (side.lhs for side in claim.claim.args if side.rhs == RQ)
        [high] = (side.rhs for side in claim.claim.args if side.lhs == RQ)
        band = float(value_at(low, claim, point)), float(value_at(high, claim, point))
        shade = quotients.axhspan(*band, color="0.9", zorder=0, gid=f"{series} range")
        shade.set_label("Guaranteed range")
        [enough] = (each for each in listed(claim.given) if each.has(epsilon) and each.has(k, k_1))
        covered = [
            each[k]
            for each in points[moderate:]
            if value_at(enough.lhs - enough.rhs, claim, each) >= 0
        ]
        edge = covered[-1 if moderate else 0]
        ring = dots(look["color"], markersize=9, label="Edge of the guarantee")
        quotients.plot(edge, simulated[edge], **ring, gid=f"{series} edge")
    quotients.set(ylabel="Rayleigh quotient")
    residuals.set(xlabel="Epoch")
    residual_scale(residuals)


CHECK = Check(
    name="orthogonal",
    title="Theorems 1 to 3 on orthogonal data: only moderate-rate SGD reaches the top eigenvalue",
    caption=f"Eigenvalues {', '.join(map(str, EXAMPLE[lam]))} and ε = {EXAMPLE[epsilon]}, in a "
    f"random basis. The moderate rate decays after {EXAMPLE[k_1]} epochs, and Theorem 1 applies "
    "from there to its ring. Theorems 2 and 3 apply from their rings on. Lines are the formula.",
    claims=(THEOREM_1.id, THEOREM_2.id, THEOREM_3.id, EPOCH.id),
    paint=paint,
)
