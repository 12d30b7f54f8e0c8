"""Four groups, by a label and an attribute that are ±1 and mostly agree."""

import numpy as np

from certiform.verify.dynamics.population import Moments
from certiform.verify.dynamics.run import Floats

_LABELS, _ATTRIBUTES = np.array([[1, -1, 1, -1], [1, -1, -1, 1]])


def group_moments(directions: Floats, rarity: float, noise_var: float, outputs: int) -> Moments:
    """Averaged over the groups. `directions` has the core and the spurious one as its columns.

    The label and the attribute differ with probability `rarity`. One output has the label as its
    target. Of two, the first has it where they agree, and the second where they differ.
    """
    agree = _LABELS == _ATTRIBUTES
    shares = np.where(agree, 1 - rarity, rarity) / 2
    centres = directions @ np.array([_LABELS, _ATTRIBUTES]) / np.sqrt(2)
    targets = np.array([_LABELS] if outputs == 1 else [_LABELS * agree, _LABELS * ~agree])
    second = (centres * shares) @ centres.T + noise_var * np.eye(len(centres))
    positive = centres[:, _LABELS > 0]
    return Moments((targets * shares) @ centres.T, second, np.eye(outputs), positive[:, :outputs])
