"""The parts of the simulator that the checks run, so that a mutation can replace any one."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from certiform.verify.dynamics.population import DataModel, Moments
from certiform.verify.dynamics.regression import Regression
from certiform.verify.optimizers.adam import Adam
from certiform.verify.optimizers.base import Optimizer
from certiform.verify.optimizers.momentum import Muon
from certiform.verify.optimizers.shampoo import Shampoo
from certiform.verify.optimizers.steepest import GD, NGD, SignGD, SpecGD

Rule = Callable[..., Optimizer]
"""Makes an optimiser from its step size, and any other settings by name."""


@dataclass(frozen=True)
class Simulator:
    gd: Rule = GD
    ngd: Rule = NGD
    specgd: Rule = SpecGD
    signgd: Rule = SignGD
    muon: Rule = Muon
    adam: Rule = Adam
    shampoo: Rule = partial(Shampoo, beta1=0.0, eps=0.0, grafting="none")  # noqa: RUF009
    moments: type[Moments] = Moments
    model: type[DataModel] = DataModel
    regression: type[Regression] = Regression


SIMULATOR = Simulator()
