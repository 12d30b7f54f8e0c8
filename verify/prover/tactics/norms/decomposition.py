"""Writes a matrix as a weighted sum of a few others, for the triangle inequality."""

from collections.abc import Iterator, Sequence

from certiform.verify.kernel import polynomial as poly
from certiform.verify.kernel.building import MINUS_ONE, div, mul
from certiform.verify.kernel.normal import expanded, normal
from certiform.verify.kernel.terms import Term
from certiform.verify.prover.numbers.rational_functions import tidy
from certiform.verify.prover.numbers.words import added, combination, written

MAX_PARTS = 3

Parts = list[tuple[Term, Term]]
"""Each weight, with its matrix."""


def decompositions(whole: Term, others: Sequence[Term], most: int = MAX_PARTS) -> Iterator[Parts]:
    """Each part cancels the last word of what is left, so no division needs a condition."""
    if not (left := combination(whole)):
        yield []
        return
    word = max(left)
    for other in others if most else ():
        if own := combination(other).get(word):
            weight = tidy(div(poly.to_term(left[word]), poly.to_term(own)))
            taken = expanded(mul(MINUS_ONE, weight)), combination(other)
            if word not in (rest := added([(poly.constant(1), left), taken])):
                later = [each for each in others if each != other]
                for parts in decompositions(written(rest, whole.shape), later, most - 1):
                    yield [(weight, other), *parts]


def as_multiple(matrix: Term) -> tuple[Term, Term] | None:
    """The weight and the word, if it has just one."""
    match normal(matrix).args:
        case Term(op="scale", args=(weight, word)), _:
            return weight, word
    return None
