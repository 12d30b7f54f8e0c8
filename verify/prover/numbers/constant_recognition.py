"""Guesses a closed form for a number that is known approximately."""

from collections.abc import Iterator
from fractions import Fraction

from flint import arb

from certiform.verify.kernel.building import PI, exp, log, mul, neg, number
from certiform.verify.kernel.normal import normal
from certiform.verify.kernel.numbers import exact
from certiform.verify.kernel.terms import Term
from certiform.verify.prover.numbers import balls
from certiform.verify.prover.numbers.atoms import sqrt


def with_pi(angle: Term) -> Term:
    """A constant as a whole number of twelfths of pi, if it seems to be one."""
    if not angle.free:
        twelfths = balls.value(angle, {}) * 12 / arb.pi()
        if (count := balls.whole(twelfths)) is not None and balls.sign(twelfths - count) == 0:
            return normal(mul(number(Fraction(count, 12)), PI))
    return angle


def closed_forms(given: Fraction) -> Iterator[Term]:
    """The exponential, the logarithm or the root of a simple fraction, or its product with pi."""
    ball = arb(exact(given))
    signed = sqrt if given > 0 else lambda square: neg(sqrt(square))
    ways = (ball.log(), exp), (ball.exp(), log), (ball * ball, signed)
    for image, back in (*ways, (ball / arb.pi(), lambda share: mul(share, PI))):
        if balls.is_moderate(image):
            near = balls.approximation(image)
            guess = near.limit_denominator(100)
            close = guess and abs(guess - near) < 1e-6
            if close and (closed := normal(back(number(guess)))).op != "number":
                yield closed
