"""Turns the values of a point into terms, and back."""

from collections.abc import Sequence
from fractions import Fraction
from typing import cast

from certiform.verify.kernel.building import ONE, number, variable
from certiform.verify.kernel.normal import normal
from certiform.verify.kernel.substitution import fresh
from certiform.verify.kernel.terms import Term


def as_value(term: Term) -> Fraction | Term:
    """A fraction, if the term is one."""
    simple = normal(term)
    return Fraction(simple.value) if simple.op == "number" else term


def as_term(value: object) -> Term:
    return value if isinstance(value, Term) else number(cast(Fraction, value))


def in_basis(like: Term, parts: Sequence[Term]) -> Term:
    """A vector from its first coordinates, or a matrix as a multiple of the identity."""
    rows, columns = like.shape
    if columns != ONE:
        index = fresh(variable("i", "integer"), like.free)
        return Term("scale", parts[0], Term("diag", index, rows, columns, ONE))
    axes = (Term("scale", x, Term("unit", rows, number(at))) for at, x in enumerate(parts, 1))
    return Term("matrix_add", *axes) if parts[1:] else next(axes)
