"""The directional bias in the weights themselves: SGD on orthogonal data, and GD on any data."""

from collections.abc import Callable
from functools import partial
from itertools import count
from random import Random

import numpy as np

from certiform.theory.direction import any_data, orthogonal
from certiform.verify.agreement.families.drawing import (
    Family,
    Values,
    between,
    generator,
    rotation,
    scale,
)
from certiform.verify.agreement.families.iterates import GD_ERROR, sequence
from certiform.verify.agreement.families.regression import columns, fewest_epochs
from certiform.verify.agreement.instance import Instance, Measured
from certiform.verify.agreement.simulator import Simulator
from certiform.verify.dynamics.regression import Regression, run_gd, run_sgd
from certiform.verify.dynamics.run import Floats
from certiform.verify.language.sympy.exact import from_sympy

Rates = Callable[[Values], list[float]]
"""Each epoch's rate."""


def shuffled_run(
    data: Regression, start: Floats, rates: list[float], values: Values
) -> tuple[Floats, Values]:
    """SGD's weights after each step, and the batches that it took."""
    shuffles, size = np.random.default_rng(values["seed"]), values["b"]
    path, batches = [start], []
    for rate in rates:
        order = shuffles.permutation(len(data.targets)).tolist()
        path.extend(run_sgd(data, path[-1], [rate], size, order).step_weights[1:])
        batches.append((np.argsort(order) // size + 1).tolist())
    return np.array(path), {"batch": batches}


def _draw_start(random: Random, rank: int) -> Values:
    """Orthonormal directions U, a solution, and a start that is also off their span."""
    numbers, d = generator(random), rank + random.choice((0, 1, 5))
    basis, solution = rotation(random, d), numbers.standard_normal((d, 1))
    error = numbers.uniform(0.3, 2, d) * numbers.choice((-1, 1), d)
    start = solution + basis @ error[:, None]
    values = {"d": d, "U": basis[:, :rank], "c_0": error[:rank], "w_star": solution, "w_0": start}
    return values | {"epsilon": scale(random, 0.01, 0.9), "seed": random.randint(0, 99)}


def _at_start(values: Values) -> Values:
    return values | {"c": lambda at, _: values["c_0"][at - 1]}


def _errors(values: Values, path: Floats, every: int) -> Values:
    """A run's weights and errors by step, and the error's coordinates after `every` steps."""
    errors, rounding = path - values["w_star"].T, GD_ERROR * np.abs(path).max()
    coordinates = errors[::every] @ values["U"]
    return {
        "w": columns(path),
        "e": sequence(lambda: errors[:, :, None], lambda _: rounding),
        "e_0": Measured(errors[0, :, None], rounding),
        "c": sequence(
            lambda: coordinates,
            lambda epoch: GD_ERROR * np.abs(path[: epoch * every + 1]).max(),
        ),
    }


def _draw_orthogonal(random: Random) -> Values:
    n, b = random.choice(((2, 1), (2, 2), (3, 1), (4, 1), (4, 2), (6, 2), (6, 3)))
    squares = np.sort(np.round(generator(random).uniform(0.6, 1, n), random.choice((0, 9))))[::-1]
    return _draw_start(random, n) | {"n": n, "b": b, "J": n // b, "lambda": squares}


def _draw_any_rates(random: Random) -> Values:
    values, k = _draw_orthogonal(random), random.randint(0, 4)
    return values | {"k": k, "eta": generator(random).uniform(0, 1.5, k + 1) * values["b"]}


def _draw_small(random: Random) -> Values:
    """The fewest epochs that Theorem 3 allows, or one more."""
    values = _draw_orthogonal(random)
    values["lambda"][-1] *= between(random, 0.1, 0.5)
    values["eta_2"] = between(random, 0.6, 0.95) * values["b"] / (2 * values["lambda"][0])
    needed = fewest_epochs(orthogonal.SMALL_RATE_EPOCHS, _at_start(values))
    return values | {"k": needed + random.choice((0, 0, 1))}


def _draw_moderate(random: Random) -> Values:
    """The same for Theorem 1."""
    values, decayed = _draw_orthogonal(random), random.randint(0, 3)
    squares, b = values["lambda"], values["b"]
    squares[0] *= between(random, 2, 4)
    eta = b / squares[0] + between(random, 0.3, 0.95) * (b / squares[1] - b / squares[0])
    values |= {"eta": eta, "q": max(np.abs(1 - 2 * eta * squares[1:] / b).max(), 0.01)}
    values["eta_2"] = between(random, 0.2, 0.8) * b / (2 * squares[0])
    needed = fewest_epochs(orthogonal.MODERATE_EPOCHS, _at_start(values) | {"k": decayed, "k_1": 0})
    moderate = needed + random.choice((0, 0, 1))
    return values | {"k_1": moderate, "k": moderate + decayed}


def listed_rates(values: Values) -> list[float]:
    return list(values["eta"])


def two_rates(values: Values) -> list[float]:
    """η for k₁ epochs, if there is a k₁, and then η′, to one epoch past k."""
    epochs = range(values["k"] + 1)
    return [values["eta" if epoch < values.get("k_1", 0) else "eta_2"] for epoch in epochs]


def _run_orthogonal(rates: Rates, values: Values, simulator: Simulator) -> Values:
    inputs = values.get("X", values["U"] * np.sqrt(values["lambda"]))
    labels = values.get("Y", inputs.T @ values["w_star"])
    data = simulator.regression(inputs, labels[:, 0])
    path, batches = shuffled_run(data, values["w_0"][:, 0], rates(values), values)
    return (
        {"X": inputs, "Y": Measured(labels, GD_ERROR)}
        | batches
        | _errors(values, path, values["J"])
    )


ANY_RATES = Family(
    "SGD's steps on orthogonal data", _draw_any_rates, partial(_run_orthogonal, listed_rates)
)
MODERATE_SGD = Family(
    "SGD's weights at a moderate rate", _draw_moderate, partial(_run_orthogonal, two_rates)
)
SMALL_SGD = Family("SGD's weights at a small rate", _draw_small, MODERATE_SGD.run)


def _draw_data(random: Random) -> Values:
    """n points of rank r with any overlaps, and labels that no weights need fit."""
    r, numbers = random.randint(2, 5), generator(random)
    n = r + random.choice((0, 0, 1, 6))
    eigenvalues = np.sort(np.round(numbers.uniform(0.6, 1, r), random.choice((0, 9))))[::-1]
    eigenvalues[-1] *= between(random, 0.1, 0.5)
    mixing, values = rotation(random, n), _draw_start(random, r)
    values |= {"n": n, "r": r, "gamma": eigenvalues * scale(random, 0.1, 10)}
    inputs = (values["U"] * np.sqrt(values["gamma"])) @ mixing[:r]
    return values | {"X": inputs, "misfit": mixing[r:].T @ numbers.standard_normal((n - r, 1))}


def _draw_schedule(small: bool, random: Random) -> Values:
    """Any rates; or small ones, for the fewest steps that Theorem 2 allows, or one more."""
    values, numbers = _draw_data(random), generator(random)
    limit = values["n"] / (2 * values["gamma"][0])
    if not small:
        return values | {"eta": numbers.uniform(-0.5, 2.5, 8) * limit, "k": random.randint(0, 7)}
    values["eta"] = numbers.uniform(0.3, 0.99, 200) * limit
    enough, start = from_sympy(any_data.ENOUGH_STEPS), _at_start(values)
    needed = next(k for k in count() if Instance(start | {"k": k}).truth(enough).holds)
    return values | {"k": needed + random.choice((0, 0, 1))}


def _run_gd(values: Values, simulator: Simulator) -> Values:
    labels = values.get("Y", values["X"].T @ values["w_star"] + values["misfit"])
    data = simulator.regression(values["X"], labels[:, 0])
    path = run_gd(data, values["w_0"][:, 0], values["eta"][: values["k"] + 1]).weights
    return {"Y": Measured(labels, GD_ERROR)} | _errors(values, path, 1)


ANY_GD = Family("GD at any rates, on any data", partial(_draw_schedule, False), _run_gd)
SMALL_GD = Family("GD at small rates, on any data", partial(_draw_schedule, True), _run_gd)


def _draw_test(random: Random) -> Values:
    """Weights whose error may lie near either end of the spectrum, and m equally likely tests."""
    values = _draw_data(random)
    coordinates = values["c_0"] * scale(random, 1e-2, 1)
    coordinates[random.choice((0, -1))] = 1
    weights = values["w_0"] + values["U"] @ (coordinates - values["c_0"])[:, None]
    m, mu = values["d"] + random.choice((0, 3)), scale(random, 0.01, 3)
    tests = np.sqrt(mu) * rotation(random, m)[: values["d"]]
    return values | {"u": weights, "c": coordinates, "m": m, "mu": mu, "x": tests}


def _run_test(values: Values, simulator: Simulator) -> Values:
    weights, solution = values["u"][:, 0], values["w_star"][:, 0]
    points = values["x"] * np.sqrt(values["m"])
    train, test = (simulator.regression(each, solution @ each) for each in (values["X"], points))
    nearest = weights - train.projected_error(weights)
    return {
        "Y": Measured(train.targets[:, None], GD_ERROR),
        "A": Measured(train.loss(weights), GD_ERROR),
        "test_error": Measured(test.loss(weights) - test.loss(nearest), GD_ERROR),
        "quotient": Measured(train.rayleigh_quotient(weights), GD_ERROR),
    }


TESTED = Family("test points for any data", _draw_test, _run_test)
