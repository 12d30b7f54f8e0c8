"""Guesses a closed form for a number that is known approximately."""

from collections.abc import Iterator
from fractions import Fraction

from flint import arb

from certiform.verify.kernel.building import exp, log, neg, number
from certiform.verify.kernel.normal import normal
from certiform.verify.kernel.numbers import exact
from certiform.verify.kernel.terms import Term
from certiform.verify.prover import numeric
from certiform.verify.prover.formulas import sqrt


def closed_forms(given: Fraction) -> Iterator[Term]:
    """The exponential, the logarithm or the root of a simple fraction, if one is near."""
    ball = arb(exact(given))
    signed = sqrt if given > 0 else lambda square: neg(sqrt(square))
    for image, back in (ball.log(), exp), (ball.exp(), log), (ball * ball, signed):
        if numeric.is_moderate(image):
            near = numeric.approximation(image)
            guess = near.limit_denominator(100)
            close = guess and abs(guess - near) < 1e-6
            if close and (closed := normal(back(number(guess)))).op != "number":
                yield closed
