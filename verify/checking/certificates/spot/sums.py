"""Infinite sums whose terms are polynomials times geometric sequences, with rational values."""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import reduce
from math import prod
from operator import or_

from flint import fmpq, fmpq_poly

from certiform.verify.checking.certificates.spot import series
from certiform.verify.checking.certificates.spot.series import (
    ONE,
    Number,
    UndefinedError,
    UnknownError,
)
from certiform.verify.kernel.terms import Term

Ratios = Counter[fmpq]
"""A sequence is a sum of terms iᵏ·qⁱ, in which k is less than the count of q."""

MAX_ORDER = 24


def ratios(term: Term, index: Term, value: Callable[[Term, int], Number]) -> Ratios:
    """`value` gives a term's value when the index is so many steps after its first."""
    if index.free.isdisjoint(term.free):
        return Ratios({ONE: 1})
    if term is index:
        return Ratios({ONE: 2})
    if term.op not in ("add", "mul", "pow"):
        raise UnknownError
    parts = [ratios(arg, index, value) for arg in term.args]
    if term.op != "pow":
        return reduce(or_ if term.op == "add" else _product, parts)
    (base, exponent), (of_base, of_exponent) = term.args, parts
    first, second = (series.whole(value(exponent, at)) for at in (0, 1))
    if index.free.isdisjoint(exponent.free) and 0 <= first <= MAX_ORDER:
        return reduce(_product, [of_base] * first, Ratios({ONE: 1}))
    if index.free.isdisjoint(exponent.free) and of_base.total() == 1:
        [ratio], rise = of_base, first
    elif of_base == {ONE: 1} and of_exponent <= Ratios({ONE: 2}):
        ratio, rise = _rational(value(base, 0)), second - first
    else:
        raise UnknownError
    if ratio == 0 and min(first, rise) < 0:
        raise UnknownError
    return Ratios({_rational(series.power(ratio, fmpq(rise))): 1})


def limit(found: Ratios, first_terms: Sequence[Number]) -> fmpq:
    """The generating function is a fraction, which the first terms fix. This is its value at 1."""
    below = prod((fmpq_poly([1, -q]) ** count for q, count in found.items()), start=fmpq_poly([1]))
    begun = below * fmpq_poly([_rational(term) for term in first_terms])
    above = fmpq_poly(begun.coeffs()[: len(first_terms)])
    common = above.gcd(below)
    above, below = above // common, below // common
    if any(abs(q) >= 1 and below(1 / q) == 0 for q in found):
        raise UndefinedError
    return above(ONE) / below(ONE)


def _product(one: Ratios, other: Ratios) -> Ratios:
    pairs = (Ratios({p * q: one[p] + other[q] - 1}) for p in one for q in other)
    if (found := reduce(or_, pairs)).total() > MAX_ORDER:
        raise UnknownError
    return found


def _rational(x: Number) -> fmpq:
    if not isinstance(x, fmpq) or x.height_bits() > series.MAX_BITS:
        raise UnknownError
    return x
