"""The minimum-norm bias."""

import numpy as np
import sympy
from matplotlib.axes import Axes

from certiform.figures.checks.check import Check
from certiform.figures.checks.instances import value_at
from certiform.figures.style import BLACK, GREY, line, markers
from certiform.theory.direction.min_norm import (
    CONVERGENCE,
    LIMIT,
    MIN_NORM,
    K,
    P_perp,
    X,
    Y,
    d,
    n,
    w_0,
)
from certiform.verify.dynamics.regression import Regression, run_gd, run_sgd

DIM, POINTS, EPOCHS, STEP_SIZE = 12, 4, 250, 0.012


def paint(coordinates: Axes, distances: Axes) -> None:
    generator = np.random.default_rng(0)
    shapes = {X: (DIM, POINTS), Y: (POINTS, 1), w_0: (DIM, 1)}
    drawn = {symbol: generator.integers(-3, 4, shape) for symbol, shape in shapes.items()}
    point = {symbol: matrix.tolist() for symbol, matrix in drawn.items()}
    inverse = sympy.Matrix(drawn[X].T @ drawn[X]).inv().tolist()
    limit, outside = (
        value_at(formula, MIN_NORM, {**point, d: DIM, n: POINTS, K: inverse})
        for formula in (LIMIT, P_perp)
    )
    data = Regression(drawn[X].astype(float), drawn[Y][:, 0].astype(float))
    start = drawn[w_0][:, 0]
    rates, places = [STEP_SIZE] * EPOCHS, np.arange(1, DIM + 1)
    coordinates.plot(places, start, ":", color=GREY, label="Start w₀")
    coordinates.plot(places, limit[:, 0], color=BLACK, label="Limit w* + P⊥w₀", gid="limit")
    runs = {"gd": run_gd(data, start, rates), "sgd": run_sgd(data, start, rates, order=generator)}
    marked = np.arange(0, EPOCHS + 1, 10)
    for name, run in runs.items():
        label, weights = line(name)["label"], run.weights[marked]
        look = markers(name, label=f"{label} at its end", markersize=6 if name == "gd" else 3.5)
        coordinates.plot(places, run.weights[-1], **look, gid=f"{name} end")
        away = np.linalg.norm(weights - limit[:, 0], axis=1)
        distances.plot(marked, away, **markers(name, label=None, gid=f"{name} distance"))
        drift = np.linalg.norm((weights - start) @ outside, axis=1)
        look = markers(name, label=f"{label}, outside the span", marker="+", gid=f"{name} drift")
        distances.plot(marked[1:], drift[1:], **look)
    coordinates.set(xlabel="Coordinate", xticks=places, ylabel="Weight")
    distances.set(xlabel="Epoch", ylabel="Distance", yscale="log")


CHECK = Check(
    name="min-norm",
    title="The minimum-norm bias: GD and SGD end at the solution nearest to their start",
    caption=f"{POINTS} random points in {DIM} dimensions. Below, the distance to the predicted "
    "limit, and the part of the way travelled that is outside the span of the data.",
    claims=(MIN_NORM.id, CONVERGENCE.id),
    paint=paint,
    heights=(1.6, 1.6),
)
