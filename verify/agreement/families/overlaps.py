"""SGD on points that overlap. The overlaps are as large as each claim allows."""

import math
from functools import partial
from random import Random

import numpy as np

from certiform.theory.direction import near_orthogonal, phases
from certiform.theory.notation import Expr
from certiform.verify.agreement.families.directions import (
    Rates,
    listed_rates,
    shuffled_run,
    two_rates,
)
from certiform.verify.agreement.families.drawing import (
    Family,
    Values,
    between,
    generator,
    rotation,
    scale,
)
from certiform.verify.agreement.families.iterates import GD_ERROR, sequence
from certiform.verify.agreement.instance import Instance, Measured
from certiform.verify.agreement.simulator import Simulator
from certiform.verify.dynamics.run import Floats
from certiform.verify.language.sympy.exact import from_sympy

Sizes = tuple[tuple[int, int], ...]
SIZES: Sizes = (2, 1), (2, 2), (3, 1), (4, 2)
"""Of the data, and of a batch."""


def _value(expression: Expr, values: Values) -> float:
    return float(Instance(values).value(from_sympy(expression)).mid())


def _draw_points(random: Random, sizes: Sizes = SIZES) -> Values:
    """Each overlap is ν times its entry of `pattern`, which is most often ±1."""
    (n, b), numbers = random.choice(sizes), generator(random)
    pattern = np.triu(np.clip(numbers.uniform(-3, 3, (n, n)), -1, 1), 1)
    d = n + random.choice((0, 1))
    values = {"n": n, "b": b, "J": n // b, "d": d, "pattern": pattern + pattern.T}
    return values | {
        "lambda": np.sort(numbers.uniform(0.7, 1, n))[::-1],
        "directions": rotation(random, d)[:, :n],
        "w_star": numbers.standard_normal(d),
        "alpha_0": numbers.uniform(0.3, 2, n) * numbers.choice((-1, 1), n),
        "l": random.randint(1, n),
        "epsilon": between(random, 0.1, 1),
        "seed": random.randint(0, 99),
    }


def _points(values: Values) -> Floats:
    """As columns."""
    gram = np.diag(values["lambda"]) + values["nu"] * values["pattern"]
    return np.asarray(values["directions"] @ np.linalg.cholesky(gram).T)


def _overlaps(inputs: Floats) -> Values:
    return {"x": Measured(inputs.T, GD_ERROR), "G": Measured(inputs.T @ inputs, GD_ERROR)}


def _run(rates: Rates, values: Values, simulator: Simulator) -> Values:
    return run_on(_points(values), rates, values, simulator)


def run_on(inputs: Floats, rates: Rates, values: Values, simulator: Simulator) -> Values:
    solution = values["w_star"]
    data = simulator.regression(inputs, solution @ inputs)
    start = solution + inputs @ values["alpha_0"]
    path, batches = shuffled_run(data, start, rates(values), values)
    inverse = np.linalg.pinv(inputs)
    gain = max(float(np.linalg.norm(inverse, 2)), 1)  # Nearly parallel points magnify rounding.

    def error(step: int) -> float:
        return GD_ERROR * float(np.abs(path[: step + 1]).max())

    return (_overlaps(inputs) | batches) | {
        "y": Measured(data.targets, GD_ERROR),
        "w_0": Measured(start, GD_ERROR),
        "w": sequence(lambda: path, error),
        "alpha": sequence(lambda: (path - solution) @ inverse.T, lambda at: gain * error(at)),
        "quotient": Measured(data.rayleigh_quotient(path[values["k"] * values["J"]]), GD_ERROR),
    }


def _sizes(values: Values, rate: float, leader: int) -> Values:
    """The size of the leader's factor, a bound on the others', and one on both."""
    factors = np.abs(1 - 2 * rate * values["lambda"] / values["b"])
    others = max(np.delete(factors, leader - 1).max(), 0.01)
    return {"l": leader, "p": factors[leader - 1], "q": others, "M": max(factors.max(), others)}


def _ratio(values: Values, leader: int) -> float:
    sizes = np.abs(values["alpha_0"])
    return float(sizes.sum() / sizes[leader - 1] - 1)


def _draw_epochs(random: Random) -> Values:
    values, k = _draw_points(random), random.randint(0, 2)
    rates = generator(random).uniform(0.05, 1.5, k + 1) * values["b"]
    largest = min(values["b"] / (4 * rates[k]), values["lambda"].min()) / values["n"]
    values |= {"k": k, "t": random.randint(0, (k + 1) * values["J"]), "eta": rates}
    return values | {"nu": between(random, 0, 1) * largest} | _sizes(values, rates[k], values["l"])


def _fewest(narrowing: Expr, values: Values) -> int:
    return max(math.ceil(math.log(values["theta"] / values["R"], _value(narrowing, values))), 0)


def draw_moderate(random: Random, sizes: Sizes = SIZES) -> Values:
    values, decayed = _draw_points(random, sizes), random.randint(0, 2)
    squares, b = values["lambda"], values["b"]
    squares[0] *= between(random, 3, 5)
    values["eta"] = between(random, 0.5, 0.8) * b / squares[1]
    values["eta_2"] = between(random, 0.1, 0.5) * b / (2 * squares[0])
    values |= _sizes(values, values["eta"], 1) | {"R": _ratio(values, 1)}
    values["tau"] = values["epsilon"] / 4
    values["theta"] = values["epsilon"] / (8 * _value(phases.WIDENING, values) ** decayed)
    values["nu"] = _value(near_orthogonal.MODERATE_OVERLAP, values)
    moderate = _fewest(near_orthogonal.MODERATE_NARROWING, values)
    return values | {"k_1": moderate, "k": moderate + decayed}


def draw_small(random: Random, sizes: Sizes = SIZES) -> Values:
    values = _draw_points(random, sizes)
    squares = values["lambda"]
    squares[-1] *= between(random, 0.2, 0.4)
    values["eta_2"] = between(random, 0.8, 0.99) * values["b"] / (2 * squares[0])
    values["theta"] = values["epsilon"] * (squares[-1] / squares[0]) ** 2 / 8
    values["R"] = _ratio(values, values["n"])
    values["nu"] = _value(near_orthogonal.SMALL_RATE_OVERLAP, values)
    return values | {"k": _fewest(near_orthogonal.SMALL_RATE_NARROWING, values)}


EPOCHS = Family("any epochs on points that overlap", _draw_epochs, partial(_run, listed_rates))
MODERATE_SGD = Family(
    "moderate-rate SGD on points that overlap", draw_moderate, partial(_run, two_rates)
)
SMALL_SGD = Family("small-rate SGD on points that overlap", draw_small, MODERATE_SGD.run)


def _draw_dominant(random: Random) -> Values:
    """The others are together exactly τ times the leader."""
    values, tau = _draw_points(random), scale(random, 1e-3, 0.25)
    squares, leader = values["lambda"], values["l"]
    coefficients = values["alpha_0"].copy()
    coefficients[leader - 1] *= _ratio(values, leader) / tau
    nu = min(tau * squares[0] / values["n"], squares[leader - 1] / 8)
    return values | {"tau": tau, "nu": nu, "v": coefficients}


def _run_dominant(values: Values, simulator: Simulator) -> Values:
    inputs = _points(values)
    data = simulator.regression(inputs, np.zeros(values["n"]))
    return _overlaps(inputs) | {
        "quotient": Measured(data.rayleigh_quotient(inputs @ values["v"]), GD_ERROR)
    }


def _draw_spectrum(random: Random) -> Values:
    values = _draw_points(random)
    return values | {"nu": between(random, 0, 1) * values["lambda"].min() / values["n"]}


def _run_spectrum(values: Values, simulator: Simulator) -> Values:
    """The eigenvalue is the simulator's quotient along the eigenvector."""
    inputs = _points(values)
    vector = np.linalg.eigh(inputs.T @ inputs).eigenvectors[:, values["l"] - 1]
    return _overlaps(inputs) | {
        "v": Measured(vector, GD_ERROR),
        "gamma": _run_dominant(values | {"v": vector}, simulator)["quotient"],
    }


DOMINANT = Family("a dominant coefficient", _draw_dominant, _run_dominant)
SPECTRUM = Family("an eigenvector of the overlaps", _draw_spectrum, _run_spectrum)
