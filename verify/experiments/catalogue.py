"""The five experiments, in the papers' order."""

from typing import Any

from certiform.verify.errors import InputError
from certiform.verify.experiments import (
    barcoded_mnist,
    colored_mnist,
    fashion_mnist,
    linear,
    regression,
)
from certiform.verify.experiments.training import Experiment

_ALL: tuple[Experiment[Any], ...] = (
    linear.EXPERIMENT,
    colored_mnist.EXPERIMENT,
    barcoded_mnist.EXPERIMENT,
    regression.EXPERIMENT,
    fashion_mnist.EXPERIMENT,
)
EXPERIMENTS = {experiment.name: experiment for experiment in _ALL}


def experiment_named(name: str) -> Experiment[Any]:
    """The experiment of this name."""
    if name not in EXPERIMENTS:
        raise InputError(f"There is no experiment {name!r:.40}: use {', '.join(EXPERIMENTS)}.")
    return EXPERIMENTS[name]
