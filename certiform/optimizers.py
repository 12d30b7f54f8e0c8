"""The optimisers, for `certiform.simulate` or for a NumPy loop of your own.

Each is an `Optimizer`: a pure update of one parameter, with explicit state.

>>> import numpy as np
>>> from certiform.optimizers import Muon
>>> muon, weights, target = Muon(0.25, momentum=0.5), np.zeros((2, 2)), np.diag([1.0, 100.0])
>>> state = muon.init(weights)
>>> for _ in range(3):
...     step, state = muon.update(weights - target, state)
...     weights = weights - step
>>> weights.diagonal()
array([0.75, 0.75])
"""

from certiform.verify.optimizers.adam import Adam
from certiform.verify.optimizers.base import DivergedError, Optimizer
from certiform.verify.optimizers.momentum import Muon, NormalizedMomentum, Signum
from certiform.verify.optimizers.sgd import SGD
from certiform.verify.optimizers.shampoo import Shampoo
from certiform.verify.optimizers.steepest import GD, NGD, SignGD, SpecGD

__all__ = [
    "GD",
    "NGD",
    "SGD",
    "Adam",
    "DivergedError",
    "Muon",
    "NormalizedMomentum",
    "Optimizer",
    "Shampoo",
    "SignGD",
    "Signum",
    "SpecGD",
]
