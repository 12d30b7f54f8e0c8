"""Exact arithmetic on quotients of polynomials, where some letters are roots of quadratics."""

from collections.abc import Iterable, Sequence
from fractions import Fraction
from functools import reduce
from typing import Any, NamedTuple

from flint import fmpq, fmpq_mpoly, fmpq_mpoly_ctx

from certiform.verify.kernel import polynomial as poly
from certiform.verify.kernel.polynomial import TooLargeError
from certiform.verify.kernel.terms import Term
from certiform.verify.prover.numbers.rational_functions import rational

MAX_TERMS = 1_500


class Ring:
    """Polynomials in some atoms. An earlier atom leads a later one."""

    def __init__(self, atoms: Iterable[Term]) -> None:
        self.atoms = tuple(dict.fromkeys(atoms))
        self.place = {atom: at for at, atom in enumerate(self.atoms)}
        self.context = fmpq_mpoly_ctx.get(("x", max(len(self.atoms), 1)), "lex")
        self.unit = self.context.constant(1)

    def polynomial(self, expansion: poly.Polynomial) -> fmpq_mpoly:
        terms = {}
        for monomial, coefficient in expansion.items():
            powers = [0] * self.context.nvars()
            for atom, power in monomial:
                powers[self.place[atom]] = power
            terms[tuple(powers)] = fmpq(*coefficient.as_integer_ratio())
        return self.context.from_dict(terms)

    def term(self, polynomial: fmpq_mpoly) -> Term:
        return poly.to_term(
            {
                tuple((a, int(k)) for a, k in zip(self.atoms, powers, strict=False) if k): rational(
                    c
                )
                for powers, c in polynomial.terms()
            }
        )

    def used(self, polynomial: fmpq_mpoly) -> list[Term]:
        return [a for a, k in zip(self.atoms, polynomial.degrees(), strict=False) if k > 0]

    def coefficients(self, polynomial: fmpq_mpoly, atom: Term) -> list[fmpq_mpoly]:
        """As a polynomial in one atom, from the constant term up."""
        letter, parts = self.context.gen(self.place[atom]), []
        while not polynomial.is_zero():
            polynomial, rest = divmod(polynomial, letter)
            parts.append(rest)
        return parts


class Root(NamedTuple):
    """lead·x² = slope·x + constant, where `lead` has no root and the others only earlier ones."""

    atom: Term
    lead: fmpq_mpoly
    slope: fmpq_mpoly
    constant: fmpq_mpoly


class Field(Ring):
    """Makes quotients in lowest terms, with no root squared and none below the line."""

    def __init__(self, atoms: Iterable[Term]) -> None:
        super().__init__(atoms)
        self.roots: list[Root] = []
        self.zero, self.one = self.number(0), self.number(1)

    def number(self, value: Fraction | int) -> "Quotient":
        return Quotient(self, self.unit * fmpq(*value.as_integer_ratio()), self.unit)

    def letter(self, atom: Term) -> "Quotient":
        return Quotient(self, self.context.gen(self.place[atom]), self.unit)

    def adjoin(self, atom: Term, slope: "Quotient", constant: "Quotient") -> None:
        """From now on, atom² = slope·atom + constant."""
        lead = common_denominator([slope, constant])
        self.roots.append(Root(atom, lead, slope.times(lead), constant.times(lead)))

    def quotient(self, top: fmpq_mpoly, bottom: fmpq_mpoly | None = None) -> "Quotient":
        bottom = self.unit if bottom is None else bottom
        for root in reversed(self.roots):
            at = self.place[root.atom]
            if top.degrees()[at] > 1 or bottom.degrees()[at] > 0:
                top, bottom = self._rationalised(top, bottom, root)
        if bottom.is_zero():
            raise ZeroDivisionError("a denominator is always zero")
        if not bottom.is_constant():
            common = top.gcd(bottom)
            top, bottom = top / common, bottom / common
        if len(top) + len(bottom) > MAX_TERMS:
            raise TooLargeError("a multiplier is too large")
        lead = bottom.leading_coefficient()
        return Quotient(self, top / lead, bottom / lead)

    def _rationalised(
        self, top: fmpq_mpoly, bottom: fmpq_mpoly, root: Root
    ) -> tuple[fmpq_mpoly, fmpq_mpoly]:
        (top, below), (bottom, above) = self._reduced(top, root), self._reduced(bottom, root)
        top, bottom = top * above, bottom * below
        if parts := self.coefficients(bottom, root.atom)[1:]:
            [slope], x = parts, self.context.gen(self.place[root.atom])
            conjugate = root.lead * bottom + slope * (root.slope - 2 * root.lead * x)
            return self._rationalised(top * conjugate, bottom * conjugate, root)
        return top, bottom

    def _reduced(self, polynomial: fmpq_mpoly, root: Root) -> tuple[fmpq_mpoly, fmpq_mpoly]:
        """The same value as a quotient that is linear in the root."""
        x = self.context.gen(self.place[root.atom])
        below, square = self.unit, root.slope * x + root.constant
        while polynomial.degrees()[self.place[root.atom]] > 1:
            high, low = divmod(polynomial, x * x)
            polynomial, below = high * square + low * root.lead, below * root.lead
        return polynomial, below


class Quotient:
    __slots__ = ("bottom", "field", "top")

    def __init__(self, field: Field, top: fmpq_mpoly, bottom: fmpq_mpoly) -> None:
        self.field, self.top, self.bottom = field, top, bottom

    def __bool__(self) -> bool:
        return not self.top.is_zero()

    def __neg__(self) -> "Quotient":
        return Quotient(self.field, -self.top, self.bottom)

    def __add__(self, other: "Quotient") -> "Quotient":
        if self.bottom.is_one() and other.bottom.is_one():
            return Quotient(self.field, self.top + other.top, self.bottom)
        top = self.top * other.bottom + other.top * self.bottom
        return self.field.quotient(top, self.bottom * other.bottom)

    def __sub__(self, other: "Quotient") -> "Quotient":
        return self + -other

    def __mul__(self, other: "Quotient") -> "Quotient":
        if other.is_constant:
            top = self.top * other.top
            return Quotient(self.field, top, self.bottom if other else other.bottom)
        return self.field.quotient(self.top * other.top, self.bottom * other.bottom)

    def __truediv__(self, other: "Quotient") -> "Quotient":
        return self.field.quotient(self.top * other.bottom, self.bottom * other.top)

    def __pow__(self, exponent: int) -> "Quotient":
        top, bottom = self.top ** abs(exponent), self.bottom ** abs(exponent)
        return self.field.quotient(*((top, bottom) if exponent >= 0 else (bottom, top)))

    def __repr__(self) -> str:
        return str(self.top) if self.bottom.is_one() else f"({self.top})/({self.bottom})"

    @property
    def is_constant(self) -> bool:
        return bool(self.top.is_constant() and self.bottom.is_constant())

    @property
    def size(self) -> tuple[int, int]:
        """An order with the simpler ones first."""
        degree = self.top.total_degree() + self.bottom.total_degree()
        return len(self.top) + len(self.bottom), int(degree)

    @property
    def atoms(self) -> set[Term]:
        return {*self.field.used(self.top), *self.field.used(self.bottom)}

    def times(self, multiple: fmpq_mpoly) -> fmpq_mpoly:
        """The product with a multiple of the denominator."""
        return self.top * (multiple / self.bottom)

    def at(self, values: Sequence[Any], convert: Any = float) -> Any:
        """The value, given each atom's: floats, arrays, rationals or balls."""
        top = evaluated(self.top, values, convert)
        return top if self.bottom.is_one() else top / evaluated(self.bottom, values, convert)


def evaluated(polynomial: fmpq_mpoly, values: Sequence[Any], convert: Any = float) -> Any:
    total = convert(0)
    for powers, coefficient in polynomial.terms():
        part = convert(coefficient)
        for value, power in zip(values, powers, strict=False):
            if power:
                part = part * value ** int(power)
        total = total + part
    return total


def common_denominator(quotients: Iterable[Quotient]) -> fmpq_mpoly:
    return reduce(lambda a, b: a * (b / a.gcd(b)), (each.bottom for each in quotients))
