"""The result of a floating-point run on the data model."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]


@dataclass(frozen=True, eq=False)
class Run:
    """Row i of each array is step `steps[i]`; classes are columns; losses have the ½.

    A run that `diverged` ends at the last step whose numbers are all finite.

    >>> import certiform
    >>> run = certiform.simulate(priors="3/4,1/4", noise_var=0, step_size=0.1, steps=2)["specgd"]
    >>> run.diagonal[2], run.class_loss[2], run.balanced_loss, run.diverged
    (array([0.2, 0.2]), array([0.32, 0.32]), array([0.5  , 0.405, 0.32 ]), False)
    """

    steps: NDArray[np.int64]
    diagonal: Floats
    class_loss: Floats
    balanced_loss: Floats
    diverged: bool
