"""Numbers as rational functions of their written atoms, in which a guess is worked out."""

from fractions import Fraction
from functools import lru_cache, reduce

from certiform.verify.kernel import polynomial as poly
from certiform.verify.kernel.building import MINUS_ONE, add, div, mul, number, power, variable
from certiform.verify.kernel.normal import expanded, normal
from certiform.verify.kernel.outcomes import body_of, mean
from certiform.verify.kernel.polynomial import TooLargeError
from certiform.verify.kernel.substitution import substitute
from certiform.verify.kernel.terms import Term
from certiform.verify.prover.numbers.atoms import depends, sqrt
from certiform.verify.prover.numbers.function_field import Field, Quotient
from certiform.verify.prover.numbers.rational_functions import tidy
from certiform.verify.review.derivation.sums.shapes import is_unknown, put

_LETTERS = tuple(variable(f"letter {at}") for at in range(96))
"""A goal has about ten atoms, and each premise that shares one of them adds a few."""


class Algebra:
    """Each atom has a letter, by its number. Its sequences are looked at near one `index`."""

    def __init__(self, index: Term) -> None:
        self.index, self.field = index, Field(_LETTERS)
        self.atoms: list[Term] = []
        self._letters: dict[Term, tuple[int, Term]] = {}
        self._read: dict[Term, Quotient] = {}

    def read(self, term: Term) -> Quotient:
        if term not in self._read:
            self._read[term] = self._quotient(term)
        return self._read[term]

    def term(self, quotient: Quotient) -> Term:
        """In lowest terms, summand by summand."""
        top, bottom = self.field.term(quotient.top), self.field.term(quotient.bottom)
        return substitute(tidy(div(top, bottom)), dict(zip(_LETTERS, self.atoms, strict=False)))

    def moving(self, quotient: Quotient) -> list[int]:
        """The letters in it that vary with the index."""
        top, bottom = quotient.top.degrees(), quotient.bottom.degrees()
        used = (at for at in range(len(self.atoms)) if top[at] > 0 or bottom[at] > 0)
        return [at for at in used if depends(self.atoms[at], self.index)]

    def unknowns(self, quotient: Quotient) -> list[int]:
        return [at for at in self.moving(quotient) if is_unknown(self.atoms[at])]

    def earlier(self, term: Term) -> Term:
        return put(term, self.index, add(self.index, MINUS_ONE))

    def predecessor(self, letter: int) -> int | None:
        """The letter of the same atom one index earlier, if it has one."""
        found = self._letters.get(_key(self.earlier(self.atoms[letter]))[0])
        return found and found[0]

    def slope(self, quotient: Quotient, letter: int) -> Quotient | None:
        """Its coefficient of a letter in which it is linear."""
        if quotient.top.degrees()[letter] != 1 or quotient.bottom.degrees()[letter]:
            return None
        return self.field.quotient(quotient.top.derivative(letter), quotient.bottom)

    def without(self, quotient: Quotient, letter: int) -> Quotient:
        """Its terms that do not have the letter, above or below the line."""
        tops = self.field.coefficients(quotient.top, _LETTERS[letter])
        *lower, bottom = self.field.coefficients(quotient.bottom, _LETTERS[letter])
        if len(tops) <= len(lower) or not all(each.is_zero() for each in lower):
            return self.field.zero
        return self.field.quotient(tops[len(lower)], bottom)

    def steady(self, quotient: Quotient) -> Quotient:
        """Its terms that do not vary with the index."""
        return reduce(self.without, self.moving(quotient), quotient)

    def _quotient(self, term: Term) -> Quotient:
        if term.op == "number":
            return self.field.number(term.value)
        if term.op == "add":
            return sum(map(self.read, term.args), self.field.zero)
        if term.op == "mul":
            return self.read(term.args[0]) * self.read(mul(*term.args[1:]))
        if term.op == "pow" and term.args[1].op == "number" and term.args[1].sort == "integer":
            return self.read(term.args[0]) ** int(term.args[1].value)
        if (simpler := _opened(term)) != term:
            return self.read(simpler)
        key, scale = _key(term)
        if key not in self._letters:
            if len(self.atoms) == len(_LETTERS):
                raise TooLargeError("a sum has too many unknowns")
            self._letters[key] = len(self.atoms), scale
            self.atoms.append(term)
        letter, its_scale = self._letters[key]
        return self.field.letter(_LETTERS[letter]) * self.read(div(scale, its_scale))


def _opened(atom: Term) -> Term:
    """With a factor taken out of an inner product or a square, or a number out of an exponent."""
    args = atom.args
    match atom.op:
        case "pow" if args[1].op == "number":
            halves = args[1].value * 2
            return power(sqrt(args[0]), halves) if halves.denominator == 1 else atom
        case "pow" if whole := expanded(args[1]).get(()):
            return mul(
                power(args[0], whole), Term("pow", args[0], normal(add(args[1], number(-whole))))
            )
        case "norm2" if args[0].op == "scale":
            return mul(power(args[0].args[0], 2), Term("norm2", args[0].args[1]))
        case "dot" if args[0].op == "scale" or args[1].op == "scale":
            scaled, other = args if args[0].op == "scale" else args[::-1]
            return mul(scaled.args[0], Term("dot", scaled.args[1], other))
    return atom


@lru_cache(maxsize=20_000)
def _key(atom: Term) -> tuple[Term, Term]:
    """One term for all multiples of an atom, however they are written; and which multiple it is."""
    if atom.op == "mean":
        key, scale = _key(body_of(atom.args[0]))
        return mean(key), scale
    polynomial = expanded(atom)
    leading = poly.leading(polynomial) if polynomial else Fraction(1)
    return poly.to_term(poly.scaled(polynomial, 1 / leading)), number(leading)
