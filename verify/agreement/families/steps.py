"""One or two steps: steepest descent, Adam and Shampoo without memory, and the 2-cycle."""

import math
from collections.abc import Callable
from functools import partial
from random import Random

import numpy as np

from certiform.verify.agreement.families.classes import any_model, model_of
from certiform.verify.agreement.families.drawing import (
    Family,
    Values,
    between,
    generator,
    rotation,
    scale,
    signed,
)
from certiform.verify.agreement.families.iterates import CYCLE_ERROR, EARLY_ERROR
from certiform.verify.agreement.instance import Measured
from certiform.verify.agreement.simulator import Simulator
from certiform.verify.dynamics.dense import iterate
from certiform.verify.dynamics.run import Floats
from certiform.verify.optimizers.base import Optimizer


def _first_step(optimizer: Optimizer, gradient: Floats) -> Floats:
    return optimizer.update(gradient, optimizer.init(gradient))[0]


def _draw_steepest(norm: Callable[[Floats], np.floating], random: Random) -> Values:
    """A gradient of any rank and scale. The other step is often near the best, on the sphere."""
    k, d, numbers = random.randint(2, 8), random.randint(2, 8), generator(random)
    r = random.randint(1, min(k, d))
    left, right = rotation(random, k)[:, :r], rotation(random, d)[:, :r]
    gradient = (left * numbers.uniform(0.1, 1, r)) @ right.T
    other = random.choice((gradient, np.sign(gradient), left @ right.T))
    other = other + random.choice((0, 0.01, 1)) * numbers.standard_normal((k, d))
    length = random.choice((1, 1, between(random, 0, 1))) / norm(other)
    return {"k": k, "d": d, "G": scale(random, 1e-3, 1e3) * gradient, "Delta": length * other}


def _run_steepest(values: Values, simulator: Simulator) -> Values:
    rules = {"ngd": simulator.ngd, "specgd": simulator.specgd, "signgd": simulator.signgd}
    steps = {name: _first_step(rule(1), values["G"]) for name, rule in rules.items()}
    return {name: Measured(step, EARLY_ERROR) for name, step in steps.items()}


def _in_a_ball(name: str, norm: Callable[[Floats], np.floating]) -> Family:
    return Family(f"a step in the {name} ball", partial(_draw_steepest, norm), _run_steepest)


def _draw_adam(random: Random) -> Values:
    gradient = random.choice((1, -1)) * scale(random, 1e-6, 1e6)
    state = {"M": signed(random, 0, 3), "Z": between(random, 0, 3), "t": random.randint(0, 5)}
    return state | {"g": gradient, "beta_1": 0, "beta_2": 0, "epsilon": 0}


def _run_adam(values: Values, simulator: Simulator) -> Values:
    adam = simulator.adam(1, beta1=values["beta_1"], beta2=values["beta_2"], eps=values["epsilon"])
    gradient, mean, mean_square = (np.array([values[name]], float) for name in "gMZ")
    state = {"step": np.array(values["t"]), "mean": mean, "mean_square": mean_square}
    return {
        "adam": adam.update(gradient, state)[0].item(),
        "signgd": _first_step(simulator.signgd(1), gradient).item(),
    }


def _draw_shampoo(random: Random) -> Values:
    """A gradient of any shape, rank and scale."""
    k, d, numbers = random.randint(2, 12), random.randint(2, 12), generator(random)
    r = round(between(random, 1, min(k, d)))
    left, right = numbers.standard_normal((k, k)), numbers.standard_normal((d, d))
    return {
        "k": k,
        "d": d,
        "r": r,
        "beta_2": 0,
        "L": left @ left.T,
        "R": right @ right.T,
        "U": rotation(random, k)[:, :r],
        "V": rotation(random, d)[:, :r],
        "sigma": scale(random, 1e-6, 1e6) * numbers.uniform(0.1, 1, r).round(1),
    }


def _run_shampoo(values: Values, simulator: Simulator) -> Values:
    gradient = values.get("G", (values["U"] * values["sigma"]) @ values["V"].T)
    shampoo = simulator.shampoo(1, beta2=values["beta_2"], max_dim=max(gradient.shape))
    return {
        "G": gradient,
        "shampoo": Measured(_first_step(shampoo, gradient), EARLY_ERROR),
        "specgd": Measured(_first_step(simulator.specgd(1), gradient), EARLY_ERROR),
    }


def _draw_rows(random: Random) -> Values:
    """Entries on either side of their targets, and an error on any number of rows."""
    values, numbers = any_model(random), generator(random)
    k, eta = values["k"], scale(random, 1e-3, 0.5)
    spare = random.choice((0, 1, k, k))
    basis = rotation(random, k + spare)
    lengths = eta * numbers.uniform(-1, 1, k) * (np.arange(k) < spare)
    offsets = eta * numbers.uniform(0.1, 1, k) * numbers.choice((-1, 1), k)
    return values | {
        "d": k + spare,
        "M": basis[:, :k],
        "eta": eta,
        "z": lengths,
        "Z": lengths[:, None] * np.roll(basis, -k, axis=1)[:, :k].T,
        "w": values["p"] / (values["p"] + values["v"]) + offsets,
    }


def _run_rows(values: Values, simulator: Simulator) -> Values:
    model, moments = model_of(values, simulator)
    start = values["w"][:, None] * model.means.T + values["Z"]
    after = iterate(moments, simulator.specgd(values["eta"]), 1, start).weights[-1]
    stepped = Measured(after, CYCLE_ERROR * abs(values["eta"]))
    return {"Sigma_xy": moments.cross, "Sigma_x": moments.second, "stepped": stepped}


def _draw_cycle(random: Random) -> Values:
    prior, noise_var = scale(random, 0.01, 1), random.choice((0, *[scale(random, 0.01, 2)] * 5))
    strides = random.randint(0, 30) + between(random, 0.03, 0.97)
    return {"p": prior, "v": noise_var, "eta": prior / (prior + noise_var) / strides}


def _run_cycle(values: Values, simulator: Simulator) -> Values:
    """Walk to the cycle's lower point, nudge the weights off the mean, and take two steps."""
    prior, noise_var, eta = values["p"], values["v"], values["eta"]
    alpha, axis = prior / (prior + noise_var), np.eye(2, 1)
    second = np.diag([prior + noise_var, noise_var])
    moments, specgd = (
        simulator.moments(prior * axis.T, second, axis[:1], axis),
        simulator.specgd(eta),
    )
    nudge = CYCLE_ERROR * eta
    start = iterate(moments, specgd, math.floor(alpha / eta)).weights[-1] + [0, nudge]
    growth = iterate(moments, specgd, 2, start).weights[-1, 0, 1] / nudge
    fraction = Measured(alpha / eta % 1, 1e-14 * abs(alpha / eta))
    return {"alpha": alpha, "f": fraction, "growth": Measured(growth, CYCLE_ERROR)}


FROBENIUS_BALL = _in_a_ball("Frobenius", np.linalg.norm)
SPECTRAL_BALL = _in_a_ball("spectral", lambda step: np.linalg.norm(step, 2))
MAX_BALL = _in_a_ball("max", lambda step: np.abs(step).max())
ADAM = Family("Adam", _draw_adam, _run_adam)
SHAMPOO = Family("Shampoo", _draw_shampoo, _run_shampoo)
ROWS = Family("errors off the means", _draw_rows, _run_rows)
CYCLE = Family("the 2-cycle", _draw_cycle, _run_cycle)
