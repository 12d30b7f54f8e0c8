"""Deep linear networks on the data model, from an aligned start until a class is fitted."""

from collections.abc import Callable, Sequence
from itertools import islice, pairwise
from random import Random

import numpy as np

from certiform.verify.agreement.families.classes import any_model, model_of
from certiform.verify.agreement.families.drawing import Family, Values, between, dimension, rotation
from certiform.verify.agreement.instance import Measured, NoValueError, UndefinedError
from certiform.verify.agreement.simulator import Simulator
from certiform.verify.dynamics.deep import factor_iterates, product
from certiform.verify.dynamics.run import Floats

_SHALLOWEST, _DEEPEST = 3, 5
"""Two factors have none between them, whose steps could be checked. The figure has that case."""
_ERROR = 1e-10
"""Relative to the matrix."""

_Factors = Sequence[Floats]


def _draw(random: Random) -> Values:
    values, t = any_model(random), random.choice((1, 2, random.randint(0, 8)))
    k, rarest = values["k"], values["p"].min()
    depth, width = random.randint(_SHALLOWEST, _DEEPEST), dimension(random, k)
    size = between(random, 1, 0.3) * (rarest / (rarest + values["v"])) ** (1 / depth)
    start = size * between(random, 0.3, 0.9)
    bases = np.stack([rotation(random, width)[:, :k] for _ in range(2 * _DEEPEST + 4)])
    network = {"L": depth, "n": width, "Q": bases, "epsilon": start}
    return values | network | {"t": t, "eta": (size - start) / max(t, 1)}


def _run(values: Values, simulator: Simulator) -> Values:
    model, moments = model_of(values, simulator)
    depth = values["L"]
    bases = [model.means, *values["Q"][1:depth], np.eye(values["k"])]
    start = [values["epsilon"] * outputs @ inputs.T for inputs, outputs in pairwise(bases)]
    run = factor_iterates(moments, simulator.specgd(values["eta"]), start)
    path = list(islice(run, max(values["t"], 1) + 1))

    def by_layer(last: int, of: Callable[[_Factors, int], Floats]) -> Callable[..., Measured]:
        """A matrix of each step's factors, for the layers from 2 to `last`."""

        def at(layer: int, step: int) -> Measured:
            if not 2 <= layer <= last:
                raise NoValueError("there is no such layer")
            return by_step(lambda factors: of(factors, layer - 1))(step)

        return at

    def by_step(of: Callable[[_Factors], Floats]) -> Callable[[int], Measured]:
        def at(step: int) -> Measured:
            if step < 0:
                raise UndefinedError("a sequence starts at 0")
            if step >= len(path):
                raise NoValueError("the run does not go that far")
            matrix = of(path[step])
            return Measured(matrix, _ERROR * float(np.linalg.norm(matrix)))

        return at

    def backward(factors: _Factors, below: int) -> Floats:
        return product(factors[below:]).T @ moments.gradient(product(factors))

    forward = by_layer(depth, lambda factors, below: product(factors[:below]))
    return {
        "Sigma_xy": moments.cross,
        "Sigma_x": moments.second,
        "W_in": by_step(lambda factors: factors[0]),
        "W_mid": by_layer(depth - 1, lambda factors, below: factors[below]),
        "W_out": by_step(lambda factors: factors[-1]),
        "F": forward,
        "P": lambda layer: forward(layer, values["t"]),
        "G": by_layer(depth, backward),
        "product": lambda: by_step(product)(values["t"]),
    }


ALIGNED = Family("a deep network's aligned start", _draw, _run)
