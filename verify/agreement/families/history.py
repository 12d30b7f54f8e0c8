"""Rules that remember their gradients: Muon, its Newton-Schulz iteration, and Shampoo."""

import math
from functools import partial
from itertools import accumulate
from random import Random

import numpy as np

from certiform.verify.agreement.families import classes
from certiform.verify.agreement.families.drawing import (
    Family,
    Values,
    between,
    dimension,
    generator,
    rotation,
    scale,
)
from certiform.verify.agreement.families.iterates import EARLY_ERROR, GD_ERROR, sequence
from certiform.verify.agreement.instance import Measured
from certiform.verify.agreement.simulator import Simulator
from certiform.verify.dynamics.dense import iterate
from certiform.verify.dynamics.population import Moments
from certiform.verify.dynamics.run import Floats
from certiform.verify.optimizers.base import Optimizer

QUINTIC_ERROR = 1e-11
"""Of a singular value, after up to `_QUINTIC_STEPS` steps that each magnify the rounding."""
_QUINTIC_STEPS = 6


def _muon(values: Values, simulator: Simulator, step_size: float) -> Optimizer:
    """The claims are about the paper's Muon, whose step does not depend on the shape."""
    return simulator.muon(step_size, momentum=values["beta"], nesterov=values["nu"], scaled=False)


def _fed(rule: Optimizer, gradients: Floats) -> tuple[Floats, Floats]:
    """Muon's last step when it is given these gradients, and its buffer from the start on."""
    state = rule.init(gradients[0])
    buffers = [state["buffer"]]
    for gradient in gradients:
        step, state = rule.update(gradient, state)
        buffers.append(state["buffer"])
    return step, np.array(buffers)


def _run_muon(values: Values, moments: Moments, simulator: Simulator, beside: Values) -> Values:
    """Muon joins a run of SpecGD, and is allowed the same error."""
    rule = _muon(values, simulator, values["eta"])
    weights = iterate(moments, rule, max(values["t"], 0) + 1).weights
    _, buffers = _fed(rule, moments.gradient(weights[:-1]))
    return beside | {
        "W_muon": sequence(lambda: weights, lambda step: beside["W_spec"](step).error),
        "B": sequence(lambda: buffers, lambda step: GD_ERROR * step),
        "b": sequence(lambda: moments.diagonal(buffers), lambda step: GD_ERROR * step),
    }


def _draw_any_moments(random: Random) -> Values:
    """Moments that share no basis, so the iterates are not diagonal."""
    k, d, numbers = random.randint(1, 6), random.randint(1, 6), generator(random)
    factor = numbers.standard_normal((d, d))
    moments = {"Sigma_xy": numbers.standard_normal((k, d)), "Sigma_x": factor @ factor.T / d}
    steps = {"eta": scale(random, 1e-3, 1), "t": random.randint(0, 8)}
    return moments | steps | {"k": k, "d": d, "beta": 0, "nu": random.randint(0, 1)}


def _run_any_moments(values: Values, simulator: Simulator) -> Values:
    k, d = values["Sigma_xy"].shape
    moments = simulator.moments(values["Sigma_xy"], values["Sigma_x"], np.eye(k), np.eye(d, k))
    specgd = iterate(moments, simulator.specgd(values["eta"]), max(values["t"], 0) + 1).weights
    run = {"W_spec": sequence(lambda: specgd, lambda _: EARLY_ERROR * values["eta"])}
    return _run_muon(values, moments, simulator, run)


def _draw_momentum(random: Random) -> Values:
    """The early phase cannot tell the variants apart, so two arbitrary gradients come with it."""
    values = classes.draw_early(classes.small_model, random)
    earlier, latest = generator(random).standard_normal((2, values["k"], values["d"]))
    return values | {
        "beta": random.choice((0.9, between(random, 0, 0.999), between(random, 0, 0.999))),
        "nu": random.randint(0, 1),
        "earlier_gradient": earlier,
        "latest_gradient": latest,
    }


def _run_momentum(values: Values, simulator: Simulator) -> Values:
    _, moments = classes.model_of(values, simulator)
    gradients = np.array([values["earlier_gradient"], values["latest_gradient"]])
    step, _ = _fed(_muon(values, simulator, 1), gradients)
    run = _run_muon(values, moments, simulator, classes.EARLY.run(values, simulator))
    return run | {"second_step": Measured(step, EARLY_ERROR)}


NO_MOMENTUM = Family("Muon with no momentum", _draw_any_moments, _run_any_moments)
MOMENTUM = Family("Muon in the early phase", _draw_momentum, _run_momentum)


def _draw_singular_values(random: Random) -> Values:
    """A gradient of any shape, rank and size, whose singular values span four decades."""
    k, d = random.randint(2, 8), random.randint(2, 8)
    r = random.randint(2, min(k, d))
    sigma = 10 ** generator(random).uniform(-4, 0, r)
    return {
        "k": k,
        "d": d,
        "r": r,
        "U": rotation(random, k)[:, :r],
        "V": rotation(random, d)[:, :r],
        "sigma": sigma / np.linalg.norm(sigma),
        "size": scale(random, 1e-6, 1e6),
        "t": random.randint(0, _QUINTIC_STEPS - 1),
    }


def _newton_schulz(values: Values, sigma: Floats, simulator: Simulator) -> tuple[Floats, Floats]:
    """Muon's first step by the number of Newton-Schulz steps, and its singular values."""
    start = (values["U"] * sigma) @ values["V"].T
    rules = (
        simulator.muon(1, newton_schulz_steps=n + 1, scaled=False) for n in range(_QUINTIC_STEPS)
    )
    steps = (rule.update(values["size"] * start, rule.init(start))[0] for rule in rules)
    matrices = np.array([start, *steps])
    return matrices, np.diagonal(values["U"].T @ matrices @ values["V"], axis1=1, axis2=2)


def _run_singular_values(values: Values, simulator: Simulator) -> Values:
    matrices, entries = _newton_schulz(values, values["sigma"], simulator)
    return {
        "X": sequence(lambda: matrices, lambda _: QUINTIC_ERROR),
        "x": sequence(lambda: entries, lambda _: QUINTIC_ERROR),
    }


def _draw_value(smallest: float, random: Random) -> Values:
    z = random.choice((scale(random, smallest, 1), between(random, smallest, 1)))
    return _draw_singular_values(random) | {"z": z}


def _run_value(values: Values, simulator: Simulator) -> Values:
    """One singular value is z, and the others make the norm up to 1."""
    others = values["sigma"][1:]
    others = others * math.sqrt(max(1 - values["z"] ** 2, 0)) / np.linalg.norm(others)
    _, entries = _newton_schulz(values, np.append(values["z"], others), simulator)
    return {"x": sequence(lambda: entries[:, 0], lambda _: QUINTIC_ERROR)}


SINGULAR_VALUES = Family("Newton-Schulz", _draw_singular_values, _run_singular_values)
LARGE_VALUE = Family("a singular value from 1/500", partial(_draw_value, 1 / 500), _run_value)
ANY_VALUE = Family("any singular value", partial(_draw_value, 1e-7), _run_value)


def _draw_summed(random: Random) -> Values:
    """Steps from short ones to those that pass their targets."""
    k, numbers = random.randint(1, 8), generator(random)
    d = dimension(random, k)
    return {
        "k": k,
        "d": d,
        "U": rotation(random, k),
        "V": rotation(random, d),
        "sigma": numbers.uniform(0.2, 1, k).round(random.choice((1, 9))),
        "lambda": numbers.uniform(0.2, 1.5, d),
        "eta": scale(random, 1e-3, 0.5),
        "t": random.randint(0, 8),
    }


def _run_summed(values: Values, simulator: Simulator) -> Values:
    """The sums are those of the gradients along the optimiser's own run."""
    left, basis, right = values["U"], values["V"], values["V"][:, : values["k"]]
    cross = values.get("Sigma_xy", (left * values["sigma"]) @ right.T)
    second = values.get("Sigma_x", (basis * values["lambda"]) @ basis.T)
    moments = simulator.moments(cross, second, left, right)
    shampoo = simulator.shampoo(values["eta"], beta2=1.0, max_dim=None)
    weights = iterate(moments, shampoo, max(values["t"], 0) + 1).weights
    gradients = moments.gradient(weights[:-1])

    def summed(terms: Floats) -> object:
        sums = np.array(list(accumulate(terms, initial=0 * terms[0])))
        return sequence(lambda: sums, lambda step: GD_ERROR * step)

    error = EARLY_ERROR * abs(values["eta"])
    return {
        "Sigma_xy": cross,
        "Sigma_x": second,
        "B": right,
        "W_shampoo": sequence(lambda: weights, lambda _: error),
        "w": sequence(lambda: moments.diagonal(weights), lambda _: error),
        "L": summed(gradients @ gradients.mT),
        "R": summed(gradients.mT @ gradients),
        "h": summed(moments.diagonal(gradients) ** 2),
    }


SUMMED = Family("Shampoo with summed history", _draw_summed, _run_summed)
