"""The data model in continuous time, up to t*."""

from collections.abc import Callable
from functools import cache, partial
from random import Random

import numpy as np

from certiform.verify.agreement.families.classes import (
    any_model,
    model_of,
    step_model,
    until_fitted,
    window_model,
)
from certiform.verify.agreement.families.drawing import Family, Values, scale
from certiform.verify.agreement.families.iterates import FLOW_ERROR, GD_ERROR
from certiform.verify.agreement.instance import Measured
from certiform.verify.agreement.simulator import Simulator
from certiform.verify.dynamics.flow import gradient_flow, spectral_flow
from certiform.verify.dynamics.run import Floats

MAX_SUBSTEPS = 40


def _draw(model: Callable[[Random], Values], random: Random) -> Values:
    return until_fitted(random, model(random), scale(random, 0.1, 100))


def _run(values: Values, simulator: Simulator) -> Values:
    model, moments = model_of(values, simulator)
    eta, t = values["eta"], values["t"]
    rates = model.priors + model.noise_var

    @cache
    def gd() -> tuple[Floats, Floats]:
        """The weights, and their derivative in t."""
        weights = gradient_flow(moments, [eta * t])[0]
        return weights, -eta * moments.gradient(weights)

    # The integrator is exact but for rounding if a substep cannot bring a component to its target.
    room = ((model.priors / rates).min() - eta * t) * rates.min() / rates.max()
    substep = max(room, eta * t / MAX_SUBSTEPS)
    error = GD_ERROR + (substep > room) * substep * rates.max() / rates.min()

    @cache
    def specgd() -> tuple[Floats, Floats]:
        halfway, weights = spectral_flow(moments, [eta * t / 2, eta * t], substep)
        return weights, 2 * (weights - halfway) / t

    def gaps() -> Floats:
        return model.class_loss(gd()[0]) - model.class_loss(specgd()[0])

    def slopes() -> Floats:
        """The loss is quadratic, so a central difference along the velocity is exact."""
        losses = [model.class_loss(np.stack([w + t * u, w - t * u])) for w, u in (gd(), specgd())]
        return np.asarray([1, -1] @ (losses[0] - losses[1]) / (2 * t))

    loss_error, rarest = 4 * (FLOW_ERROR + error), values["m"] - 1
    return {
        "gd_flow": lambda at: Measured(moments.diagonal(gd()[0])[at - 1], FLOW_ERROR),
        "gd_velocity": lambda at: Measured(moments.diagonal(gd()[1])[at - 1], eta * FLOW_ERROR),
        "spectral_flow": lambda at: Measured(moments.diagonal(specgd()[0])[at - 1], error),
        "minority_gap": lambda: Measured(gaps()[rarest], loss_error),
        "balanced_gap": lambda: Measured(gaps().mean(), loss_error),
        "minority_slope": lambda: Measured(slopes()[rarest], 4 * loss_error / t),
        "balanced_slope": lambda: Measured(slopes().mean(), 4 * loss_error / t),
    }


EARLY = Family("the early phase of the flows", partial(_draw, any_model), _run)
WINDOW = Family("the flows in the window", partial(_draw, window_model), _run)
STEP = Family("the flows with STEP priors", partial(_draw, step_model), _run)
