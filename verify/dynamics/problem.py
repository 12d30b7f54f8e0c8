"""One instance of the data model and a run on it, in exact numbers.

A number has at most 1,000 characters, and is 0 or from 1e-300 to 1e300. The norm of the means is
from 1e-100 to 1e100.
"""

from dataclasses import dataclass
from fractions import Fraction

from certiform.verify.dynamics.means import require_room
from certiform.verify.errors import InputError

MAX_CLASSES = 100_000
MAX_DIM = 1_000_000
MAX_STEPS = 1_000_000
MAX_CLASS_STEPS = 1_000_000_000
MAX_MEAN_NORM = 10**100


@dataclass(frozen=True)
class Problem:
    """`steps` steps from W = 0. The diagonal and the losses are the same for every `dim` ≥ k."""

    priors: tuple[Fraction, ...]
    noise_var: Fraction
    step_size: Fraction
    steps: int
    dim: int
    mean_norm: Fraction = Fraction(1)

    def __post_init__(self) -> None:
        if self.noise_var < 0:
            raise InputError("The noise variance must not be negative.")
        if self.step_size <= 0:
            raise InputError("The step size must be positive.")
        if not Fraction(1, MAX_MEAN_NORM) <= self.mean_norm <= MAX_MEAN_NORM:
            raise InputError("The mean norm must be positive, from 1e-100 to 1e100.")
        if not 0 <= self.steps <= MAX_STEPS:
            raise InputError(f"The number of steps must be from 0 to {MAX_STEPS:,}.")
        if abs(self.dim) > MAX_DIM:
            raise InputError(f"The dimension must be from the number of classes to {MAX_DIM:,}.")
        require_room(self.classes, self.dim)
        if self.classes * self.steps > MAX_CLASS_STEPS:
            raise InputError(
                f"{self.classes:,} classes × {self.steps:,} steps is past the limit of "
                f"{MAX_CLASS_STEPS:,}. Take fewer steps."
            )
        if any(prior <= 0 for prior in self.priors) or sum(self.priors) != 1:
            raise InputError("The priors must be positive and sum to 1.")

    @property
    def classes(self) -> int:
        """k."""
        return len(self.priors)

    @property
    def minority(self) -> int:
        """The index of the smallest prior; the first, if several tie."""
        return self.priors.index(min(self.priors))

    @property
    def singular_values(self) -> tuple[Fraction, ...]:
        """Those of E[y xᵀ], class by class."""
        return tuple(self.mean_norm * prior for prior in self.priors)

    @property
    def eigenvalues(self) -> tuple[Fraction, ...]:
        """The inputs' second moment along each class mean."""
        square = self.mean_norm**2
        return tuple(square * prior + self.noise_var for prior in self.priors)
