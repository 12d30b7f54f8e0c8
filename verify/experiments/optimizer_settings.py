"""The settings of the three optimisers that Vasudeva et al. compare on networks."""

from dataclasses import dataclass
from typing import cast

from certiform.verify.experiments.settings import Settings, count, decay, positive, setting
from certiform.verify.optimizers.adam import Adam
from certiform.verify.optimizers.base import Optimizer
from certiform.verify.optimizers.sgd import SGD
from certiform.verify.optimizers.shampoo import Grafting, Shampoo


@dataclass(frozen=True)
class OptimizerSettings(Settings):
    """The defaults are those of Appendix C."""

    sgd_step_size: float = positive(0.005, "Step size of GD or SGD")
    momentum: float = decay(0.9, "Momentum of GD or SGD")
    adam_step_size: float = positive(1e-4, "Adam's step size")
    adam_beta1: float = decay(0.9, "Decay of Adam's mean gradient")
    adam_beta2: float = decay(0.999, "Decay of Adam's mean square")
    adam_eps: float = setting(1e-8, "Adam's ε")
    adam_cosine: bool = setting(False, "Decay Adam's step size to 0 along a cosine")
    shampoo_step_size: float = positive(1e-4, "Shampoo's step size")
    shampoo_beta1: float = decay(0.9, "Decay of Shampoo's mean gradient")
    shampoo_beta2: float = setting(
        1.0, "Decay of Shampoo's factors; 1 is a plain sum", high=1, open_high=False
    )
    shampoo_eps: float = setting(1e-8, "Added to the diagonal of Shampoo's factors")
    shampoo_frequency: int = count(1, "Steps between Shampoo's roots")
    shampoo_max_dim: int = count(8192, "Length up to which Shampoo merges axes, and of its blocks")
    shampoo_grafting: str = setting(
        "adam", "Whose step length Shampoo takes", choices=("sgd", "adam", "none")
    )
    graft_beta2: float = decay(0.999, "Decay of the grafted Adam's mean square")
    graft_eps: float = setting(1e-10, "The grafted Adam's ε")

    def optimizer(self, name: str, steps: int) -> Optimizer:
        """The optimiser `adam`, `shampoo`, or else momentum descent, for a run of `steps`."""
        if name == "adam":
            decay_steps = steps if self.adam_cosine else None
            return Adam(
                self.adam_step_size, self.adam_beta1, self.adam_beta2, self.adam_eps, decay_steps
            )
        if name == "shampoo":
            return Shampoo(
                self.shampoo_step_size,
                beta1=self.shampoo_beta1,
                beta2=self.shampoo_beta2,
                eps=self.shampoo_eps,
                frequency=self.shampoo_frequency,
                max_dim=self.shampoo_max_dim,
                grafting=cast(Grafting, self.shampoo_grafting),
                graft_beta2=self.graft_beta2,
                graft_eps=self.graft_eps,
            )
        return SGD(self.sgd_step_size, self.momentum)
