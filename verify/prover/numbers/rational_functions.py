"""Terms as rational functions of their atoms: factors, lowest terms and roots.

The results agree with the term only where no denominator is zero. They are guesses, to be proved.
"""

from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

from flint import fmpq, fmpq_mpoly, fmpq_mpoly_ctx

from certiform.verify.kernel import polynomial as poly
from certiform.verify.kernel.building import ZERO, add, div, exp, log, mul, neg, number, power, sub
from certiform.verify.kernel.normal import expanded, normal
from certiform.verify.kernel.polynomial import TooLargeError
from certiform.verify.kernel.terms import Term
from certiform.verify.prover.numbers.atoms import (
    atoms,
    by_size,
    coefficients,
    depends,
    is_inverse,
    minus,
    root_degree,
    sqrt,
)
from certiform.verify.prover.numbers.constant_recognition import with_pi

MAX_TERMS = 1_500
_INVERSES = {"exp": "log", "sin": "asin", "cos": "acos", "tan": "atan"}
_INVERSES |= {inverse: op for op, inverse in _INVERSES.items()}

Powers = tuple[tuple[Term, int], ...]


class Factored(NamedTuple):
    """A constant times powers of irreducible polynomials. A denominator's power is negative."""

    constant: Fraction
    powers: Powers


def product(powers: Powers) -> Term:
    return mul(*(power(base, exponent) for base, exponent in powers))


@lru_cache(maxsize=20_000)
def generators(term: Term) -> tuple[Term, ...]:
    """The atoms above and below the line, and under the roots."""
    found: set[Term] = set()
    for atom in atoms(term):
        found.update(generators(atom.args[0]) if is_inverse(atom) or _is_radical(atom) else ())
        found.update(() if is_inverse(atom) else (atom,))
    return tuple(sorted(found))


def _is_radical(atom: Term) -> bool:
    """A root whose powers can be reduced without a new denominator."""
    return bool(root_degree(atom)) and not any(map(is_inverse, atoms(atom.args[0])))


class _Field:
    """Quotients of FLINT's polynomials, in the generators of one term."""

    def __init__(self, term: Term) -> None:
        self._generators = generators(term)
        self._ring = fmpq_mpoly_ctx.get(("x", len(self._generators)), "lex")
        self._one = self._ring.from_dict({(0,) * len(self._generators): 1})

    def fraction(self, term: Term) -> tuple[fmpq_mpoly, fmpq_mpoly]:
        """The numerator and the denominator, in lowest terms."""
        inverses = {atom: self.fraction(atom.args[0]) for atom in atoms(term) if is_inverse(atom)}
        if any(top.is_zero() for top, _ in inverses.values()):
            raise TooLargeError("a denominator is always zero")
        groups: dict[poly.Monomial, dict[tuple[int, ...], fmpq]] = {}
        for monomial, coefficient in expanded(term).items():
            powers, below = dict(monomial), tuple(each for each in monomial if each[0] in inverses)
            key = tuple(powers.get(each, 0) for each in self._generators)
            groups.setdefault(below, {})[key] = fmpq(*coefficient.as_integer_ratio())
        top, bottom = self._one * 0, self._one
        for below, summands in groups.items():
            over, under = self._ring.from_dict(summands), self._one
            for atom, exponent in below:
                over *= inverses[atom][1] ** exponent
                under *= inverses[atom][0] ** exponent
            common = bottom.gcd(under)
            top = top * (under / common) + over * (bottom / common)
            bottom *= under / common
            if len(top) + len(bottom) > MAX_TERMS:
                raise TooLargeError("a fraction is too large")
        common = top.gcd(bottom)
        top, bottom = self._reduced(top / common), self._reduced(bottom / common)
        if bottom.is_zero():
            raise TooLargeError("a denominator is always zero")
        common = top.gcd(bottom)
        return top / common, bottom / common

    def _reduced(self, polynomial: fmpq_mpoly) -> fmpq_mpoly:
        """With no k-th root to the power k."""
        for root in sorted(filter(_is_radical, self._generators), key=by_size, reverse=True):
            place, degree = self._generators.index(root), root_degree(root)
            if polynomial.degrees()[place] >= degree:
                base, parts = self.fraction(root.args[0])[0], polynomial.to_dict().items()
                polynomial = sum(
                    self._ring.from_dict(
                        {(*key[:place], key[place] % degree, *key[place + 1 :]): c}
                    )
                    * base ** int(key[place] // degree)
                    for key, c in parts
                )
        return polynomial

    def term(self, polynomial: fmpq_mpoly) -> Term:
        return poly.to_term(
            {
                tuple(
                    (a, int(k)) for a, k in zip(self._generators, key, strict=True) if k
                ): rational(coefficient)
                for key, coefficient in polynomial.to_dict().items()
            }
        )

    def factored(self, top: fmpq_mpoly, bottom: fmpq_mpoly) -> Factored:
        (above, over), (below, under) = top.factor(), bottom.factor()
        powers = [(self.term(base), int(k)) for base, k in over]
        powers += [(self.term(base), -int(k)) for base, k in under]
        return Factored(rational(above / below), tuple(sorted(powers, key=lambda p: by_size(p[0]))))


def rational(value: fmpq) -> Fraction:
    return Fraction(int(value.p), int(value.q))


@lru_cache(maxsize=20_000)
def factored(term: Term) -> Factored:
    field = _Field(term)
    return field.factored(*field.fraction(term))


@lru_cache(maxsize=20_000)
def numerator(term: Term) -> Term:
    field = _Field(term)
    return field.term(field.fraction(term)[0])


@lru_cache(maxsize=20_000)
def tidy(term: Term) -> Term:
    """One form for all terms that are the same rational function."""
    if not any(map(is_inverse, atoms(term))):
        return normal(term)
    field = _Field(term)
    top, bottom = field.fraction(term)
    whole, rest = divmod(top, bottom)
    parts = [field.term(whole)]
    constant, below = field.factored(bottom / bottom, bottom)
    for monomial, coefficient in expanded(field.term(rest)).items():
        powers = dict(monomial)
        for base, exponent in below:
            powers[base] = powers.get(base, 0) + exponent
        parts.append(mul(number(coefficient * constant), product(tuple(powers.items()))))
    return normal(add(*parts))


@lru_cache(maxsize=20_000)
def linear(f: Term, x: Term) -> tuple[Term, Term] | None:
    """The slope and the root of a term that is linear in the atom `x`."""
    parts = coefficients(f, x)
    if len(parts) != 2 or any(x in part.subterms() for part in parts):
        return None
    return parts[1], tidy(div(neg(parts[0]), parts[1]))


@lru_cache(maxsize=20_000)
def roots(f: Term, x: Term) -> tuple[Term, ...]:
    """Closed forms for values of `x` at which a factor of `f` may be zero."""
    found = (root for base, _ in factored(f).powers for root in _solutions(base, x))
    return tuple(dict.fromkeys(map(tidy, found)))


def _solutions(f: Term, x: Term) -> list[Term]:
    moving = [atom for atom in atoms(f) if depends(atom, x)]
    if len(moving) == 2 and (simpler := _merged(f, *moving)) is not None:
        return list(roots(simpler, x))
    if len(moving) != 1:
        return []
    [atom], parts = moving, coefficients(f, moving[0])
    if all(part == ZERO for part in parts[1:-1]):
        values = [power(div(minus(parts[0]), parts[-1]), Fraction(1, len(parts) - 1))]
        if len(parts) % 2 == 1:
            values += [neg(value) for value in values]
    elif len(parts) == 3:
        c, b, a = parts
        spread = sqrt(sub(mul(b, b), mul(number(4), a, c)))
        values = [div(sub(side, b), add(a, a)) for side in (spread, neg(spread))]
    else:
        return []
    if atom == x:
        return values
    if degree := root_degree(atom):
        values = [power(value, degree) for value in values]
    elif atom.op in _INVERSES:
        values = [with_pi(Term(_INVERSES[atom.op], tidy(value))) for value in values]
    elif atom.op == "abs":
        values += [neg(value) for value in values]
    else:
        return []
    return [root for value in values for root in roots(normal(sub(atom.args[0], value)), x)]


def _merged(f: Term, one: Term, other: Term) -> Term | None:
    """A term with the zeros of c·log(u) - c·log(v) + r, or of a·exp(u) + b·exp(v)."""
    first = coefficients(f, one)
    second = coefficients(first[0], other)
    if one.op != other.op or len(first) != 2 or len(second) != 2 or other in atoms(first[1]):
        return None
    (u, *_), (v, *_), (rest, b), a = one.args, other.args, second, first[1]
    if one.op == "log" and minus(a) == b:
        return normal(sub(u, mul(v, exp(tidy(div(rest, b))))))
    if one.op == "exp" and rest == ZERO:
        return normal(sub(sub(u, v), log(tidy(div(neg(b), a)))))
    return None
