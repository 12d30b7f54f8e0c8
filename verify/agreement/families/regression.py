"""Linear regression: the minimum-norm bias, the toy example, and orthogonal data."""

import math
from functools import partial
from random import Random

import numpy as np

from certiform.theory.direction import orthogonal
from certiform.theory.notation import Expr
from certiform.verify.agreement.families.drawing import (
    Family,
    Values,
    between,
    generator,
    rotation,
    scale,
    signed,
)
from certiform.verify.agreement.families.iterates import GD_ERROR, sequence
from certiform.verify.agreement.instance import Instance, Measured, NoValueError
from certiform.verify.agreement.simulator import Simulator
from certiform.verify.dynamics.regression import run_gd, run_sgd
from certiform.verify.dynamics.run import Floats
from certiform.verify.language.sympy.exact import from_sympy

DIRECTION_ERROR = 1e-10
"""Relative to the error vector, whose rounding the decayed epochs magnify."""


def columns(path: Floats) -> object:
    """A run's weights as columns."""
    return sequence(
        lambda: path[:, :, None], lambda step: GD_ERROR * np.abs(path[: step + 1]).max()
    )


def _batches(random: Random, least: int = 1) -> Values:
    """n points, and a batch size that divides n."""
    n = random.randint(least, 8)
    return {"n": n, "b": random.choice([b for b in range(1, n + 1) if n % b == 0])}


def _draw_points(stochastic: bool, random: Random) -> Values:
    values, numbers = _batches(random), generator(random)
    n, d = values["n"], values["n"] + random.choice((0, 1, 12))
    lengths = numbers.uniform(0.5, 1.5, n)
    return values | {
        "d": d,
        "k": random.randint(0, 15),
        "b": values["b"] if stochastic else n,
        "X": (rotation(random, d)[:, :n] * lengths) @ rotation(random, n),
        "Y": numbers.standard_normal((n, 1)),
        "w_0": numbers.standard_normal((d, 1)) * random.choice((1, 1, 0)),
        "other": numbers.standard_normal((d, 1)),
        "eta": between(random, 0.01, 0.6) * (values["b"] if stochastic else n),
    }


def _run_points(values: Values, simulator: Simulator) -> Values:
    inputs, eta, size = values["X"], values["eta"], values["b"]
    data, count = simulator.regression(inputs, values["Y"][:, 0]), inputs.shape[1]
    path = run_sgd(data, values["w_0"][:, 0], [eta] * (values["k"] + 1), size).step_weights
    batch = np.arange(count) // size
    eigenvalues, eigenvectors = np.linalg.eigh(inputs.T @ inputs)
    missed = values["Y"] - inputs.T @ values["other"]
    return {
        "w": columns(path),
        "B": lambda step: np.diag(2 * eta / size * (batch == step % (count // size))),
        "K": np.linalg.inv(inputs.T @ inputs),
        "u": values["other"] + np.linalg.lstsq(inputs.T, missed)[0],
        "Q": eigenvectors,
        "gamma": eigenvalues,
    }


SGD_POINTS = Family("SGD on any points", partial(_draw_points, True), _run_points)
GD_POINTS = Family("GD on any points", partial(_draw_points, False), _run_points)


def _draw_toy(regime: str, random: Random) -> Values:
    kappa = 1 + math.pi * scale(random, 0.01, 10)  # Irrational, so that η is never exactly ½.
    inside, decayed = between(random, 0.001, 0.999), between(random, 0.01, 0.99) / (2 * kappa)
    rates = {
        "moderate": 1 / kappa + inside * (2 / (1 + kappa) - 1 / kappa),
        "small": inside / (2 * kappa),
        "any": random.choice((0.5, 1.0, *[between(random, -0.5, 2.5)] * 4)) / kappa,
    }
    values = {"kappa": kappa, "eta": rates[regime], "eta_2": decayed, "k": random.randint(0, 12)}
    values |= {"k_1": random.randint(0, 6), "j": random.randint(0, random.choice((3, 30)))}
    start = {"u_1": signed(random, 0.05, 2), "u_2": signed(random, 0.05, 2)}
    return values | start | {"orders": generator(random).choice((-1, 1), 64)}


def _run_toy(schedule: str, values: Values, simulator: Simulator) -> Values:
    data = simulator.regression(np.diag([math.sqrt(values["kappa"]), 1]), np.zeros(2))
    eta, orders = values["eta"], values["orders"]
    rates = [eta] * (values["k"] + 1)
    if schedule == "decay":
        rates = [eta] * values["k_1"] + [values["eta_2"]] * (values["j"] + 1)
    history = [np.array([values["u_1"], values["u_2"]], float)]
    for rate, order in zip(rates, orders, strict=False):
        size = 2 if schedule == "gd" else 1
        history.append(run_sgd(data, history[-1], [rate], size, [0, 1][::order]).weights[-1])

    def coordinate(path: Floats) -> object:
        return sequence(
            lambda: path, lambda at: GD_ERROR * abs(path[max(at - 1, 0) : at + 1]).max()
        )

    first, second = map(coordinate, np.transpose(history))
    return {
        "w_1": first,
        "w_2": second,
        "order": sequence(lambda: orders, lambda _: 0),
        "gd_factor": Measured(run_gd(data, np.ones(2), [eta]).weights[-1], GD_ERROR),
        "sgd_factor": Measured(run_sgd(data, np.ones(2), [eta]).weights[-1], GD_ERROR),
    }


TOY_GD = Family("GD on the toy", partial(_draw_toy, "any"), partial(_run_toy, "gd"))
TOY_SGD = Family("SGD on the toy", TOY_GD.draw, partial(_run_toy, "sgd"))
TOY_SMALL = Family("the toy at a small rate", partial(_draw_toy, "small"), TOY_SGD.run)
TOY_MODERATE = Family(
    "the toy at a moderate rate", partial(_draw_toy, "moderate"), partial(_run_toy, "decay")
)


def _draw_orthogonal(random: Random) -> Values:
    values, numbers = _batches(random), generator(random)
    n, d = values["n"], values["n"] + random.choice((0, 1, 12))
    squares = np.sort(np.round(numbers.uniform(0.1, 2, n), random.choice((1, 9))))[::-1]
    coordinates = numbers.standard_normal((n,)) * scale(random, 1e-3, 1)
    coordinates[random.choice((0, n - 1))] = signed(random, 0.1, 2)
    return values | {
        "d": d,
        "k": n // values["b"],
        "lambda": squares,
        "c": coordinates,
        "eta": between(random, 0.01, 2),
        "mu": scale(random, 0.01, 3),
        "epsilon": scale(random, 0.01, 0.9),
        "directions": rotation(random, d)[:, :n],
        "e_0": numbers.standard_normal((d, 1)),
        "shuffle": numbers.permutation(n),
    }


def _run_orthogonal(values: Values, simulator: Simulator) -> Values:
    """The labels are 0, so the weights are the error."""
    inputs = values.get("X", values["directions"] * np.sqrt(values["lambda"]))
    data, start = simulator.regression(inputs, np.zeros(inputs.shape[1])), values["e_0"][:, 0]
    epoch = run_sgd(data, start, [values["eta"]], values["b"], values["shuffle"]).step_weights
    error = values["directions"] @ values["c"]
    return {
        "X": inputs,
        "e": columns(epoch),
        "batch": (np.argsort(values["shuffle"]) // values["b"] + 1).tolist(),
        "quotient": Measured(data.rayleigh_quotient(start), GD_ERROR),
        "A": data.loss(error),
        "error_quotient": Measured(data.rayleigh_quotient(error), GD_ERROR),
    }


ORTHOGONAL = Family("one epoch on orthogonal data", _draw_orthogonal, _run_orthogonal)


def _draw_epochs(random: Random) -> Values:
    """A rate and a shuffle for each epoch."""
    values, numbers = _draw_orthogonal(random), generator(random)
    rates = numbers.uniform(0, 1.2, 16) * values["b"] / values["lambda"][0]
    shuffles = [numbers.permutation(values["n"]) for _ in rates]
    epochs = {"J": values["k"], "k": random.randint(0, 5), "rates": rates, "shuffles": shuffles}
    return {name: each for name, each in values.items() if name not in ("c", "eta")} | epochs


def _run_epochs(values: Values, simulator: Simulator) -> Values:
    directions, size, shuffles = values["directions"], values["b"], values["shuffles"]
    inputs = values.get("X", directions * np.sqrt(values["lambda"]))
    data, paths = simulator.regression(inputs, np.zeros(inputs.shape[1])), [values["e_0"].T]
    for rate, shuffle in zip(values["rates"][: values["k"] + 1], shuffles, strict=False):
        paths.append(run_sgd(data, paths[-1][-1], [rate], size, shuffle).step_weights)
    ends = np.array([path[-1] for path in paths])
    error = GD_ERROR * np.abs(ends).max()

    def during(epoch: int, step: int) -> Measured:
        if not (0 <= epoch <= values["k"] and 0 <= step < len(paths[epoch + 1])):
            raise NoValueError("the run has no such step")
        return Measured(paths[epoch + 1][step, :, None], error)

    return {
        "X": inputs,
        "e": columns(ends),
        "E": during,
        "c": sequence(lambda: ends @ directions, lambda _: error),
        "c_0": Measured(ends[0] @ directions, error),
        "eta": sequence(lambda: values["rates"], lambda _: 0),
        "batch": lambda epoch, at: shuffles[epoch].tolist().index(at - 1) // size + 1,
    }


EPOCHS = Family("any epochs on orthogonal data", _draw_epochs, _run_epochs)


def fewest_epochs(bound: Expr, values: Values) -> int:
    """The least count that meets one of the orthogonal theorems' bounds."""
    return max(math.ceil(float(Instance(values).value(from_sympy(bound)).upper())), 0)


def _draw_direction(method: str, random: Random) -> Values:
    """A gap at the end of the spectrum that matters, and the fewest epochs allowed, or 3 more."""
    values, numbers = _batches(random, 2), generator(random)
    n, b = values["n"], values["n"] if method == "gd" else values["b"]
    squares = np.sort(np.round(numbers.uniform(0.5, 1, n), random.choice((0, 1, 9))))[::-1]
    if method == "moderate":
        squares[0] *= between(random, 1.2, 4)
    else:
        squares[-1] *= between(random, 0.1, 0.7)
    start = numbers.uniform(0.1, 2, n) * numbers.choice((-1, 1), n)
    values |= {"b": b, "lambda": squares, "c_0": start, "epsilon": scale(random, 1e-3, 0.9)}
    values |= {"eta_2": between(random, 0.2, 0.8) * b / (2 * squares[0])}
    values |= {"directions": rotation(random, n), "seed": random.randint(0, 99)}
    at_start, spare = values | {"c": lambda at, _: start[at - 1]}, random.choice((0, 0, 3))
    if method != "moderate":
        return values | {"k": fewest_epochs(orthogonal.SMALL_RATE_EPOCHS, at_start) + spare}
    eta = between(random, 0.05, 0.95) * (b / squares[1] - b / squares[0]) + b / squares[0]
    best, decayed = np.abs(1 - 2 * eta * squares[1:] / b).max(), random.randint(0, 5)
    rates = {"eta": eta, "q": random.choice((max(best, 0.01), max(best, 0.01), 1))}
    at_start |= rates | {"k": decayed, "k_1": 0}
    moderate = fewest_epochs(orthogonal.MODERATE_EPOCHS, at_start) + spare
    return values | rates | {"k_1": moderate, "k": moderate + decayed}


def _run_direction(values: Values, simulator: Simulator) -> Values:
    directions, epochs = values["directions"], range(values["k"] + 1)
    data = simulator.regression(directions * np.sqrt(values["lambda"]), np.zeros(len(directions)))
    rates = [values["eta" if epoch < values.get("k_1", 0) else "eta_2"] for epoch in epochs]
    shuffles = np.random.default_rng(values["seed"])
    path = run_sgd(data, directions @ values["c_0"], rates, values["b"], shuffles).weights
    errors = sequence(lambda: path @ directions, lambda at: DIRECTION_ERROR * abs(path[at]).max())
    return {"c": errors}


MODERATE_SGD, SMALL_GD, SMALL_SGD = (
    Family(f"{name} on orthogonal data", partial(_draw_direction, method), _run_direction)
    for method, name in (("moderate", "moderate-rate SGD"), ("gd", "GD"), ("sgd", "small-rate SGD"))
)
