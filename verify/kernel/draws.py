"""How a point gives a probability space, a filtration and random variables.

A name that is given a law is a sequence of draws: z(t) has that law for every integer t, and all
draws of all such names are independent. What is known before step t is the draws z(s) with s < t.
Any other random name is given a formula in the draws, or an ordinary value, which has no noise.
"""

from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from math import prod
from typing import Any

from flint import fmpq_poly

from certiform.verify.kernel.numbers import fraction
from certiform.verify.kernel.terms import MalformedError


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
    """Takes each of j = 1, 2, ... with the weight 2⁻ʲ."""


@dataclass(frozen=True)
class Normal:
    """Standard normal. So are the entries of a vector that is drawn, and they are independent."""


Law = Finite | Geometric | Normal


@dataclass(frozen=True)
class Drawn:
    """A random name as a term, in which `INDEX` is its first index; or as a `Listed` of such.

    The terms may use draws, recurrences and other names, but no mean.
    """

    formula: Any


@cache
def quadrature(degree: int) -> tuple[tuple[Fraction, Fraction], ...]:
    """Values and weights that give a standard normal's mean of each polynomial up to a degree.

    Such a polynomial is a sum of its values times Lagrange's polynomials; E(z²ᵏ) = (2k − 1)!!.
    """
    nodes = range(-(degree // 2), degree - degree // 2 + 1)

    def weight(node: int) -> Fraction:
        factors = (fmpq_poly([-other, 1]) / (node - other) for other in nodes if other != node)
        even = enumerate(prod(factors, start=fmpq_poly([1])).coeffs()[::2])
        return sum((fraction(c) * prod(range(1, 2 * k, 2)) for k, c in even), Fraction())

    return tuple((Fraction(node), weight(node)) for node in nodes)
