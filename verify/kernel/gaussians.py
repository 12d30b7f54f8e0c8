"""What the kernel takes on trust about Gaussians: the generating function, and Stein's identity.

Both are in Vershynin, “High-dimensional probability”. A Gaussian is m + R·z for a standard normal z
and any R with R·Rᵀ = v, so they hold for a variance or a covariance v that is singular, too.

The generating function determines the law, and polynomials in a Gaussian are integrable. Quadrature
tests both facts, at singular covariances too. Every tail bound is derived.
"""

import math
from collections.abc import Mapping
from fractions import Fraction

from certiform.verify.kernel.building import (
    ONE,
    TRUE,
    ZERO,
    add,
    all_of,
    eq,
    exp,
    ge,
    implies,
    mul,
    number,
    variable,
)
from certiform.verify.kernel.calculus import differentiate
from certiform.verify.kernel.normal import normal
from certiform.verify.kernel.outcomes import OUTCOME, body_of, gaussian, integrable, is_random, mean
from certiform.verify.kernel.quadratics import degree
from certiform.verify.kernel.substitution import fresh, substitute
from certiform.verify.kernel.terms import MalformedError, Term


def moment(law: Term, x: Term, polynomial: Term) -> Term:
    """A polynomial in `x`, which is a number or a matrix, is integrable at a Gaussian."""
    return implies(law, integrable(_at_the_gaussian(law, x, polynomial)))


def stein(law: Term, x: Term, field: Term, jacobian: Term) -> Term:
    """E⟨x, F⟩ = E(⟨m, F⟩ + trace(v·J)), for a polynomial F of x's shape with the Jacobian J."""
    value, slope = (_at_the_gaussian(law, x, each) for each in (field, jacobian))
    drawn, (centre, spread) = body_of(law.args[0]), law.args[1:]
    if field.shape != x.shape or jacobian.shape != spread.shape:
        raise MalformedError("the polynomial or its derivative has the wrong shape")
    if normal(_is_derivative(x, field, jacobian)) != TRUE:
        raise MalformedError("that is not the polynomial's derivative")
    divergence = Term("trace", _times(spread, slope)) if x.shape else mul(spread, slope)
    return implies(
        law, eq(mean(_inner(drawn, value)), mean(add(_inner(centre, value), divergence)))
    )


def _at_the_gaussian(law: Term, x: Term, polynomial: Term) -> Term:
    if law.op != "gaussian" or is_random(law) or is_random(polynomial):
        raise MalformedError("a Gaussian is needed, and a polynomial that is not random")
    drawn = body_of(law.args[0])
    if x.op not in ("variable", "matrix") or x.indices or x.sort not in ("real", "matrix"):
        raise MalformedError("a polynomial's variable is real, or is a vector")
    if (
        x.shape != drawn.shape
        or degree(polynomial, frozenset([x.symbol]), lambda _: False) == math.inf
    ):
        raise MalformedError("a polynomial in the Gaussian is needed")
    return substitute(polynomial, {x: drawn})


def _is_derivative(x: Term, field: Term, jacobian: Term) -> Term:
    """For a vector: along every direction."""
    if not x.shape:
        return eq(differentiate(field, x), jacobian)
    taken = x.free | field.free | jacobian.free
    along, length = fresh(x, taken), fresh(variable("t"), taken)
    moved = substitute(field, {x: Term("matrix_add", x, Term("scale", length, along))})
    return eq(substitute(differentiate(moved, length), {length: ZERO}), _times(jacobian, along))


def _inner(left: Term, right: Term) -> Term:
    return Term("dot", left, right) if left.shape else mul(left, right)


def _times(left: Term, right: Term) -> Term:
    return Term("matrix_mul", left, right) if left.shape else mul(left, right)


def _generating(drawn: Term, centre: Term, spread: Term, rate: Term) -> tuple[str, Term]:
    body, half = exp(_inner(rate, drawn)), number(Fraction(1, 2))
    value = exp(add(_inner(rate, centre), mul(half, _inner(rate, _times(spread, rate)))))
    everywhere = Term("every", rate, all_of(integrable(body), eq(mean(body), value)))
    law = gaussian(drawn, centre, spread)
    meaning = all_of(Term("psd", spread) if spread.shape else ge(spread), everywhere)
    text = "a Gaussian has this moment generating function, and nothing else has"
    return text, all_of(implies(law, meaning), implies(meaning, law))


_d = variable("d", "integer")
NUMBER = Term("function", OUTCOME, value="X"), variable("m"), variable("v"), variable("l")
VECTOR = (
    Term("matrix", _d, ONE, OUTCOME, value="x"),
    Term("matrix", _d, ONE, value="m"),
    Term("matrix", _d, _d, value="H"),
    Term("matrix", _d, ONE, value="u"),
)
"""A Gaussian, its mean, its covariance, and the variable of its generating function."""

FACTS: Mapping[str, tuple[str, Term]] = {
    "gaussian-mgf": _generating(*NUMBER),
    "gaussian-mgf-vector": _generating(*VECTOR),
}
"""By name: each in words, and as a formula."""
