"""The words for chance that a formula may use once something is declared random."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from certiform.verify.kernel import outcomes
from certiform.verify.kernel.building import (
    ONE,
    ZERO,
    div,
    exp,
    le,
    mul,
    number,
    power,
    sub,
    variable,
)
from certiform.verify.kernel.outcomes import OUTCOME
from certiform.verify.kernel.substitution import fresh
from certiform.verify.kernel.terms import MalformedError, Term
from certiform.verify.language.elaborate.arithmetic import as_number, described


def mean(body: Term, step: Term | None = None) -> Term:
    return outcomes.mean(body) if step is None else outcomes.conditional(body, step)


def _probability(event: Term, step: Term | None = None) -> Term:
    return mean(outcomes.indicator(event), step)


def _variance(value: Term, step: Term | None = None) -> Term:
    if value.shape not in ((), (ONE, ONE)):
        raise MalformedError(
            "the variance of a vector may be a number or a matrix. Write E(norm(X - E(X))^2)"
        )
    value = as_number(value)
    return mean(power(sub(value, mean(value, step)), 2), step)


def _independent(one: Term, other: Term) -> Term:
    if one.op == "past" == other.op:
        raise MalformedError("one side of independent(...) must be a random variable")
    return outcomes.independent(*((other, one) if one.op == "past" else (one, other)))


def _gaussian(value: Term, centre: Term, spread: Term) -> Term:
    if value.shape[1:] not in ((), (ONE,)):
        raise MalformedError("a Gaussian is a number or a vector")
    shapes = value.shape, value.shape[:1] * 2
    centre, spread = (
        Term("zeros", *shape) if shape and term == ZERO else term
        for term, shape in zip((centre, spread), shapes, strict=True)
    )
    if (centre.shape, spread.shape) != shapes:
        needed = "a vector and a square matrix of that size" if value.shape else "numbers"
        raise MalformedError(
            f"this Gaussian is {described(value)}, so its mean and its variance are {needed}"
        )
    return outcomes.gaussian(value, centre, spread)


def _subgaussian(value: Term, scale: Term) -> Term:
    value, scale = as_number(value), as_number(scale)
    rate = fresh(variable("l"), {(name, "real") for name, _ in value.free | scale.free})
    generating = outcomes.mean(exp(mul(rate, sub(value, outcomes.mean(value)))))
    bound = exp(div(mul(power(rate, 2), power(scale, 2)), number(2)))
    return Term("every", rate, le(generating, bound))


class Word(NamedTuple):
    build: Callable[..., Term]
    takes: str
    """A letter an argument: value, formula, integer, or source, which is a value or past(t)."""
    form: str


STATISTICS: Mapping[str, Word] = {
    "E": Word(mean, "vi", "E(X)"),
    "P": Word(_probability, "fi", "P(X >= c)"),
    "Var": Word(_variance, "vi", "Var(X)"),
}
"""Their second argument is the subscript, which may be left out."""
PROPERTIES: Mapping[str, Word] = {
    "integrable": Word(outcomes.integrable, "v", "integrable(X)"),
    "known": Word(outcomes.known, "vi", "known(X, t)"),
    "independent": Word(_independent, "ss", "independent(X, Y) or independent(X, past(t))"),
    "past": Word(outcomes.past, "i", "independent(X, past(t))"),
    "gaussian": Word(_gaussian, "vvv", "gaussian(X, mean, variance)"),
    "subgaussian": Word(_subgaussian, "vv", "subgaussian(X, s)"),
    "almost_surely": Word(
        lambda x: Term("almost_surely", OUTCOME, x), "f", "almost_surely(X >= 0)"
    ),
}
