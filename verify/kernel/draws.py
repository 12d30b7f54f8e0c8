"""How a point gives a probability space, a filtration and random variables.

A name that is given a law is a sequence of draws: z(t) has that law for every integer t, and all
draws of all such names are independent. What is known before step t is the draws z(s) with s < t.
Any other random name is given a formula in the draws, or an ordinary value, which has no noise.
"""

from dataclasses import dataclass
from fractions import Fraction
from math import prod
from typing import Any

from certiform.verify.kernel.terms import MalformedError, Term


@dataclass(frozen=True)
class Finite:
    """Takes each value with its weight. No weight is 0, so there is no null outcome."""

    values: tuple[Fraction, ...]
    weights: tuple[Fraction, ...]

    def __post_init__(self) -> None:
        is_exact = all(type(x) is Fraction for x in (*self.values, *self.weights))
        if not is_exact or len(self.values) != len(self.weights):
            raise MalformedError("a finite draw needs a rational weight for each rational value")
        if sum(self.weights) != 1 or min(self.weights) <= 0:
            raise MalformedError("the weights of a draw must be positive, and add up to 1")


@dataclass(frozen=True)
class Geometric:
    """Takes the value baseʲ with the weight 2⁻ʲ, for j = 1, 2, ... High moments are infinite."""

    base: Fraction

    def __post_init__(self) -> None:
        if type(self.base) is not Fraction or self.base <= 1:
            raise MalformedError("a geometric draw needs a rational base above 1")

    def moment(self, order: int) -> Fraction | None:
        ratio = self.base**order / 2
        return ratio / (1 - ratio) if ratio < 1 else None


@dataclass(frozen=True)
class Normal:
    """Standard normal. So are the entries of a vector that is drawn, and they are independent."""

    def moment(self, order: int) -> Fraction | None:
        return Fraction(0 if order % 2 else prod(range(1, order, 2)))


Law = Finite | Geometric | Normal


@dataclass(frozen=True)
class Drawn:
    """A random name as a term, in which `INDEX` is its first index; or as a `Listed` of such.

    The terms may use draws, recurrences and other names, but no mean.
    """

    formula: Any


@dataclass(frozen=True)
class Invariant:
    """What a point may say of a random recurrence, with its bare name for any of its members.

    The kernel confirms it by induction, and then knows that much of the members far out.
    """

    formula: Term


Auxiliary = Law | Invariant
"""What a point may give a name that needs no value."""
