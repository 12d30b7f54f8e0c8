"""Finds the parameters that only set the units, such as L, so that guesses have fewer letters."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from flint import fmpq_mpoly

from certiform.verify.kernel.terms import Term
from certiform.verify.prover.numbers.function_field import Field, Quotient
from certiform.verify.prover.squares.linear_forms import Form
from certiform.verify.prover.squares.parameter_region import Floats


class Units(NamedTuple):
    """Each of some letters can be made 1 by a change of units, which scales the others too."""

    field: Field
    letters: dict[Term, dict[object, int]]
    """For each, the power of it that goes with every atom, and with each form by its number.

    The goal, form 0, has none.
    """

    def without(self, quotient: Quotient) -> Quotient:
        """The part of a homogeneous quotient that no change of units alters."""
        for letter, weights in self.letters.items():
            degree = self._degree(quotient.top, weights) - self._degree(quotient.bottom, weights)
            quotient = quotient / self.field.letter(letter) ** degree
        return quotient

    def of_multiplier(self, number: int) -> Quotient:
        """The units of the multiplier of a form."""
        result = self.field.one
        for letter, weights in self.letters.items():
            result *= self.field.letter(letter) ** -weights[number]
        return result

    def _degree(self, polynomial: fmpq_mpoly, weights: dict[object, int]) -> int:
        powers = zip(self.field.atoms, polynomial.monomial(0), strict=False)
        return sum(weights[atom] * int(k) for atom, k in powers)


def units(field: Field, forms: Sequence[Form], points: Floats) -> Units:
    rows = list(_conditions(field, forms))
    names = [*field.atoms, *range(len(forms)), *(name for row in rows for name in row)]
    column = {name: at for at, name in enumerate(dict.fromkeys(names))}
    table = np.zeros((len(rows), len(column)))
    for at, row in enumerate(rows):
        for name, coefficient in row.items():
            table[at, column[name]] = coefficient
    normal, unit = table.T @ table, np.eye(len(column))
    used = set[Term]().union(*(c.atoms for form in forms for c in form.values()))
    used -= {root.atom for root in field.roots}

    def weights(letter: Term, chosen: list[Term]) -> dict[object, int] | None:
        """Whole weights, with 1 for this letter and 0 for the others that are chosen."""
        fixed: dict[object, int] = {**dict.fromkeys((0, *chosen), 0), letter: 1}
        whole = [*field.atoms, *range(len(forms))]
        for _ in whole:
            system = np.vstack([normal, unit[[column[each] for each in fixed]]])
            target = np.append(np.zeros(len(normal)), list(fixed.values()))
            found = np.linalg.lstsq(system, target, rcond=1e-11)[0]
            if abs(system @ found - target).max() > 1e-7:
                return None
            odd = [n for n in whole if abs(found[column[n]] - round(found[column[n]])) > 1e-7]
            if not odd:
                return {n: round(found[column[n]]) for n in whole}
            fixed[odd[0]] = round(found[column[odd[0]]])
        return None

    chosen: list[Term] = []
    letters: dict[Term, dict[object, int]] = {}
    for letter in (atom for atom in field.atoms if atom in used):
        if (points[field.place[letter]] > 0).all():
            wider = [*chosen, letter]
            found = {each: w for each in wider if (w := weights(each, wider))}
            if len(found) == len(wider):
                chosen, letters = wider, found
    return Units(field, letters)


def _conditions(field: Field, forms: Sequence[Form]) -> Iterator[dict[object, int]]:
    """Linear equations in the weights of the atoms, the vectors, the unknowns and the forms."""

    def row(powers: Sequence[int], others: Sequence[int]) -> dict[object, int]:
        triples = zip(field.atoms, powers, others, strict=False)
        return {atom: int(a - b) for atom, a, b in triples if a != b}

    def alike(polynomial: fmpq_mpoly) -> Iterator[dict[object, int]]:
        first, *rest = polynomial.monoms()
        return (row(first, other) for other in rest)

    for root in field.roots:
        x = field.letter(root.atom).top
        yield from alike(root.lead * x * x - root.slope * x - root.constant)
    for number, form in enumerate(forms):
        for key, coefficient in form.items():
            yield from alike(coefficient.top)
            yield from alike(coefficient.bottom)
            own = {(part,): key.count(part) for part in key}
            yield (
                row(coefficient.top.monomial(0), coefficient.bottom.monomial(0))
                | own
                | {number: -1}
            )
