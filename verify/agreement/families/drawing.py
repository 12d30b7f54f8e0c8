"""What a family of instances is, and the numbers that all of them draw.

A family draws from a `random.Random`, so a seed can drive it, and so can Hypothesis.
"""

from collections.abc import Callable
from dataclasses import dataclass
from random import Random
from typing import Any

import numpy as np

from certiform.verify.agreement.instance import Instance
from certiform.verify.agreement.simulator import SIMULATOR, Simulator
from certiform.verify.dynamics.means import random_means
from certiform.verify.dynamics.run import Floats

Values = dict[str, Any]
MAX_CLASSES = 50
_GRID = 1024


@dataclass(frozen=True)
class Family:
    """`draw` chooses the free numbers. `run` derives the rest, and simulates."""

    name: str
    draw: Callable[[Random], Values]
    run: Callable[[Values, Simulator], Values]

    def instance(self, values: Values, simulator: Simulator = SIMULATOR) -> Instance:
        """A number in `values` stands in place of one that the run would derive."""
        return Instance(self.run(values, simulator) | values)


def between(random: Random, low: float, high: float) -> float:
    """Each end one time in six. The rest lies on a grid, so nothing is a near miss of a tie."""
    place = min(max(random.randint(-_GRID // 4, _GRID + _GRID // 4), 0), _GRID)
    return low + (high - low) * place / _GRID


def scale(random: Random, low: float, high: float) -> float:
    """Like `between`, but even in the logarithm."""
    return float(low * (high / low) ** between(random, 0, 1))


def signed(random: Random, low: float, high: float) -> float:
    return random.choice((1, -1)) * between(random, low, high)


def class_count(random: Random, least: int = 1) -> int:
    """Mostly few, where the bounds are tightest, and up to `MAX_CLASSES`."""
    most = random.choice((least, least + 3, least + 3, 8, 16, 16, None, MAX_CLASSES))
    return MAX_CLASSES if most is None else random.randint(least, most)


def dimension(random: Random, classes: int) -> int:
    return classes + random.choice((0, 0, 1, 7))


def generator(random: Random) -> np.random.Generator:
    """For the entries of vectors and matrices, which are too many to draw one by one."""
    return np.random.default_rng(random.randint(0, 2**16))


def rotation(random: Random, size: int) -> Floats:
    return random_means(size, size, generator(random))
