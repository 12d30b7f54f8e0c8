"""Numbers as forms: sums of inner products and other unknowns, with parameters for coefficients."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple, TypeVar

from flint import fmpq_mpoly

from certiform.verify.kernel import polynomial as poly
from certiform.verify.kernel.building import div, mul, number, power
from certiform.verify.kernel.normal import expanded, normal
from certiform.verify.kernel.terms import Term
from certiform.verify.prover.numbers.atoms import grouped
from certiform.verify.prover.numbers.function_field import Field, Quotient
from certiform.verify.prover.numbers.presentation import inner_factors
from certiform.verify.prover.numbers.rational_functions import rational
from certiform.verify.prover.squares.parameters import Parameters, is_unknown

Key = tuple[Term, ...]
"""Two vectors in order, for their inner product; one unknown number; or nothing, for 1."""
Form = dict[Key, Quotient]
Vector = dict[Term, Quotient]
"""A combination of vectors. Neither it nor a form has a coefficient that is 0."""
_K = TypeVar("_K")


class Square(NamedTuple):
    weight: Quotient
    vector: Vector


def combined(parts: Iterable[tuple[Quotient, Mapping[_K, Quotient]]]) -> dict[_K, Quotient]:
    """A weighted sum of forms, or of vectors."""
    total: dict[_K, Quotient] = {}
    for weight, part in parts:
        for key, coefficient in part.items():
            more = weight * coefficient
            total[key] = total[key] + more if key in total else more
    return {key: coefficient for key, coefficient in total.items() if coefficient}


def pair(one: Term, other: Term) -> Key:
    return (other, one) if other < one else (one, other)


def inner(left: Vector, right: Vector) -> Form:
    return combined((c, {pair(a, b): d for b, d in right.items()}) for a, c in left.items())


def key_of(monomial: poly.Monomial) -> Key:
    """Any other product of unknowns is one more unknown."""
    unknown = mul(*(power(atom, exponent) for atom, exponent in monomial))
    return inner_factors(unknown) or ((unknown,) if monomial else ())


def read_form(term: Term, parameters: Parameters) -> Form:
    one, parts = parameters.field.one, grouped(term, is_unknown)
    return combined((parameters.value(c), {key_of(m): one}) for m, c in parts.items())


def summands(vector: Term) -> dict[Term, Term]:
    """The coefficient of each vector in a normal form."""
    return {part.args[1]: part.args[0] for part in normal(vector).args if part.op == "scale"}


def read_vector(vector: Term, parameters: Parameters) -> Vector:
    values = {atom: parameters.value(expanded(c)) for atom, c in summands(vector).items()}
    return {atom: value for atom, value in values.items() if value}


def vector_term(vector: Vector, scale: fmpq_mpoly) -> Term:
    """A vector times a multiple of its denominators."""
    parts = [Term("scale", c.field.term(c.times(scale)), atom) for atom, c in vector.items()]
    return Term("matrix_add", *parts) if parts[1:] else parts[0]


def squares(form: Form, field: Field) -> list[Square] | None:
    """The inner products of a form as weighted squares, by LDLᵀ. None if it must change sign."""
    left: Form = {key: c for key, c in form.items() if len(key) == 2}
    found = []
    while left:
        if not (diagonal := [key for key in left if len(set(key)) == 1]):
            return None
        chosen = min(diagonal, key=lambda key: (left[key].size, key))
        pivot, weight = chosen[0], left[chosen]
        twice = weight * field.number(2)
        vector = {
            a if b == pivot else b: c / twice for (a, b), c in left.items() if pivot in (a, b)
        }
        vector[pivot] = field.one
        found.append(Square(weight, vector))
        left = combined([(field.one, left), (-weight, inner(vector, vector))])
    return found


def legible(quotient: Quotient) -> Term:
    """In factors."""
    (above, over), (below, under) = quotient.top.factor(), quotient.bottom.factor()
    top, bottom = (
        [power(quotient.field.term(base), int(exponent)) for base, exponent in factors]
        for factors in (over, under)
    )
    term = mul(*([] if above == below else [number(rational(above / below))]), *top)
    return div(term, mul(*bottom)) if bottom else term
