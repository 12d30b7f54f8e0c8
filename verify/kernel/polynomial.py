"""Polynomials with rational coefficients, whose unknowns are terms ("atoms")."""

from collections.abc import Iterable
from fractions import Fraction

from certiform.verify.kernel.building import add, mul, number
from certiform.verify.kernel.terms import Term

Monomial = tuple[tuple[Term, int], ...]
"""Atoms in order, each with a positive power."""
Polynomial = dict[Monomial, Fraction]
"""No coefficient is zero. Never changed once built."""

MAX_PRODUCTS = 200_000
MAX_BITS = 200_000
_ONE: Polynomial = {(): Fraction(1)}


class TooLargeError(ArithmeticError):
    """Expanding a term would take too long."""


def constant(value: Fraction | int) -> Polynomial:
    return {(): Fraction(value)} if value else {}


def atom(term: Term) -> Polynomial:
    return {((term, 1),): _ONE[()]}


def as_constant(polynomial: Polynomial) -> Fraction | None:
    return None if any(polynomial) else polynomial.get((), Fraction(0))


def of_integers(monomial: Monomial) -> bool:
    return all(term.sort == "integer" for term, _ in monomial)


def is_whole(polynomial: Polynomial) -> bool:
    """Whether its form shows that every value is an integer."""
    return all(c.denominator == 1 and of_integers(monomial) for monomial, c in polynomial.items())


def total(polynomials: Iterable[Polynomial]) -> Polynomial:
    result: Polynomial = {}
    for polynomial in polynomials:
        for monomial, coefficient in polynomial.items():
            result[monomial] = result[monomial] + coefficient if monomial in result else coefficient
    return {monomial: coefficient for monomial, coefficient in result.items() if coefficient}


def scaled(polynomial: Polynomial, factor: Fraction | int) -> Polynomial:
    return {m: coefficient * factor for m, coefficient in polynomial.items()} if factor else {}


def product(polynomials: Iterable[Polynomial]) -> Polynomial:
    factors = (each for each in polynomials if each != _ONE)
    result = next(factors, _ONE)
    for right in factors:
        if len(result) * len(right) > MAX_PRODUCTS or _bits(result) + _bits(right) > MAX_BITS:
            raise TooLargeError("a product is too large to expand")
        rows = [
            {_times(one, other): a * b for other, b in right.items()} for one, a in result.items()
        ]
        result = rows[0] if len(rows) == 1 else total(rows)
    return result


def quotient(monomial: Monomial, divisor: Monomial) -> Monomial | None:
    """`monomial` over `divisor`, if that is a monomial."""
    powers = dict(monomial)
    for term, power in divisor:
        if powers.get(term, 0) < power:
            return None
        powers[term] -= power
    return tuple((term, power) for term, power in powers.items() if power)


def leading(polynomial: Polynomial) -> Fraction:
    """The coefficient of the last monomial in a fixed order."""
    return polynomial[max(polynomial)]


def to_term(polynomial: Polynomial) -> Term:
    return add(*(_monomial_term(*item) for item in sorted(polynomial.items())))


def _monomial_term(monomial: Monomial, coefficient: Fraction) -> Term:
    factors = (term if n == 1 else Term("pow", term, number(n)) for term, n in monomial)
    return mul(*([] if coefficient == 1 else [number(coefficient)]), *factors)


def _times(one: Monomial, other: Monomial) -> Monomial:
    if not one or not other:
        return one or other
    powers = dict(one)
    for term, power in other:
        powers[term] = powers.get(term, 0) + power
    return tuple(sorted(powers.items(), key=lambda item: item[0].digest))


def _bits(polynomial: Polynomial) -> int:
    sizes = (c.numerator.bit_length() + c.denominator.bit_length() for c in polynomial.values())
    return max(sizes, default=0)
