"""Any moments that satisfy Assumption 1, with random U and V; and one component by itself."""

import math
from fractions import Fraction
from functools import cache
from random import Random

import numpy as np

from certiform.verify.agreement.families.drawing import (
    Family,
    Values,
    between,
    class_count,
    dimension,
    generator,
    rotation,
    scale,
    signed,
)
from certiform.verify.agreement.families.iterates import FLOW_ERROR, GD_ERROR, iterates, sequence
from certiform.verify.agreement.instance import ROUNDING, Measured
from certiform.verify.agreement.simulator import Simulator
from certiform.verify.dynamics.dense import iterate
from certiform.verify.dynamics.exact import iterate_exact
from certiform.verify.dynamics.flow import gradient_flow, spectral_flow
from certiform.verify.dynamics.population import Moments
from certiform.verify.dynamics.run import Floats


def _bases(random: Random) -> Values:
    k = class_count(random)
    d = dimension(random, k)
    return {"k": k, "d": d, "U": rotation(random, k), "V": rotation(random, d)}


def _draw_gd(random: Random) -> Values:
    """Step sizes from tiny to divergent."""
    values, numbers = _bases(random), generator(random)
    spread = random.choice((0, 1, 4))
    return values | {
        "sigma": np.round(numbers.random(values["k"]), random.choice((1, 9))),
        "lambda": np.exp(-spread * numbers.random(values["d"])),
        "eta": random.choice(
            (1.0, 2.0, 2.2, *[scale(random, 1e-17, 1), between(random, 0, 2)] * 2)
        ),
        "t": random.randint(0, 20),
    }


def _draw_specgd(random: Random) -> Values:
    """The ramp and a stable 2-cycle, for floats; or targets that a step lands on, for rationals."""
    values, numbers = _bases(random), generator(random)
    k, d, eta = values["k"], values["d"], 2.0 ** -random.randint(0, 12)
    rates = numbers.integers(13, 21, k) / 16 if d > k else numbers.integers(1, 65, k) / 16
    fractions = numbers.integers(6, 11, k) / 16 if d > k else numbers.integers(1, 16, k) / 16
    if rational := random.choice((False, False, True)):
        fractions *= numbers.integers(0, 2, k)
    strides = numbers.integers(0, random.choice((1, 4, 12)), k) + random.randint(0, 3) + fractions
    return values | {
        "sigma": eta * strides * rates,
        "lambda": np.concatenate([rates, numbers.uniform(0.45, 0.55, d - k)]),
        "eta": eta,
        "t": random.randint(0, 20),
        "rational": rational,
    }


def _exact_entries(values: Values, rule: str) -> Floats:
    sigmas = [Fraction(each) for each in np.atleast_1d(values["sigma"]).tolist()]
    rates = [Fraction(each) for each in np.atleast_1d(values["lambda"]).tolist()][: len(sigmas)]
    rows = iterate_exact(sigmas, rates, rule, Fraction(values["eta"]), values["t"] + 1)
    return np.array(rows, float)


def _run_rotated(values: Values, simulator: Simulator) -> Values:
    left, basis, right = values["U"], values["V"], values["V"][:, : len(values["sigma"])]
    cross = values.get("Sigma_xy", (left * values["sigma"]) @ right.T)
    second = values.get("Sigma_x", (basis * values["lambda"]) @ basis.T)
    moments = simulator.moments(cross, second, left, right)
    run = iterates(values, moments, values["lambda"], simulator)
    rule = "specgd" if "rational" in values else "gd"
    entries = cache(lambda: _exact_entries(values, rule))
    run["w"] = sequence(entries, lambda _: 0.0)
    if values.get("rational"):
        run["W_spec"] = sequence(
            lambda: (left * entries()[:, None]) @ right.T, lambda _: ROUNDING * abs(values["eta"])
        )
    return run | {"Sigma_xy": cross, "Sigma_x": second, "B": right}


ROTATED_GD = Family("GD under Assumption 1", _draw_gd, _run_rotated)
ROTATED_SPECGD = Family("SpecGD under Assumption 1", _draw_specgd, _run_rotated)


def _component(values: Values, simulator: Simulator) -> Moments:
    one = np.eye(1)
    return simulator.moments(values["sigma"] * one, values["lambda"] * one, one, one)


def _draw_gd_component(random: Random) -> Values:
    rate = scale(random, 0.01, 10)
    values = {"sigma": between(random, 0, 2), "lambda": rate, "eta": between(random, 0, 1) / rate}
    return values | {"t": random.choice((0, 1, 2, random.randint(0, 40)))}


def _draw_flow_component(random: Random) -> Values:
    values = _draw_gd_component(random)
    return values | {"sigma": signed(random, 0, 2), "t": between(random, 0, 12)}


def _run_gd_component(values: Values, simulator: Simulator) -> Values:
    moments, eta, t = _component(values, simulator), values["eta"], values["t"]
    flow = gradient_flow(moments, [eta * t])[0]
    error = FLOW_ERROR * max(abs(flow.item()), 1)
    last = iterate(moments, simulator.gd(eta), int(t)).weights[-1].item()
    return {
        "flow": Measured(flow.item(), error),
        "velocity": Measured(-eta * moments.gradient(flow).item(), error),
        "iterate": Measured(last, GD_ERROR * abs(last)),
    }


def _draw_strides(random: Random) -> Values:
    eta = random.randint(1, 9) / 2 ** random.randint(0, 10)
    strides = random.randint(0, 6) + random.choice((0, random.randint(1, 63) / 64, 0.5))
    past_arrival = random.choice((0, 1, 1, 2, random.randint(-6, 9)))
    return {"alpha": eta * strides, "eta": eta, "t": max(math.ceil(strides) + past_arrival, 0)}


def _run_strides(values: Values, simulator: Simulator) -> Values:
    entries = _exact_entries(values | {"sigma": values["alpha"], "lambda": 1.0}, "specgd")
    return {"iterate": entries[max(values["t"], 0), 0]}


def _draw_spectral_component(random: Random) -> Values:
    values = {"sigma": between(random, 0, 2), "lambda": scale(random, 0.1, 10)}
    values["eta"] = scale(random, 1e-3, 2)
    arrival = (values["sigma"] or 1) / (values["eta"] * values["lambda"])
    return values | {"t": arrival * random.choice((1, *[between(random, 0, 2)] * 3))}


def _run_spectral_component(values: Values, simulator: Simulator) -> Values:
    time = values["eta"] * values["t"]
    flow = spectral_flow(_component(values, simulator), [time], resolution=time / 16 or 1)
    return {"flow": Measured(flow.item(), GD_ERROR * time)}


GD_COMPONENT = Family("one component of GD", _draw_gd_component, _run_gd_component)
FLOW_COMPONENT = Family("one component of the flow", _draw_flow_component, _run_gd_component)
SPECGD_COMPONENT = Family("one component of SpecGD", _draw_strides, _run_strides)
SPECTRAL_COMPONENT = Family(
    "one component of the spectral flow", _draw_spectral_component, _run_spectral_component
)
