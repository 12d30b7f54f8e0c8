"""The result of a floating-point run on the data model."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]


@dataclass(frozen=True, eq=False)
class Run:
    """Row i of each array is step `steps[i]`; classes are columns; losses have the ½.

    A run that `diverged` ends at the last step whose numbers are all finite.
    """

    steps: NDArray[np.int64]
    diagonal: Floats
    class_loss: Floats
    balanced_loss: Floats
    diverged: bool
