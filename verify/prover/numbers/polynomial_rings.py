"""Polynomials in a few variables, as FLINT has them and as terms."""

from collections.abc import Sequence

from flint import fmpq, fmpq_mpoly, fmpq_mpoly_ctx

from certiform.verify.kernel.building import add, mul, number, power
from certiform.verify.kernel.normal import expanded
from certiform.verify.kernel.terms import Term
from certiform.verify.prover.numbers.atoms import atoms
from certiform.verify.prover.numbers.rational_functions import rational


def is_polynomial(term: Term) -> bool:
    return all(atom.op == "variable" and atom.sort == "real" for atom in atoms(term))


def read(term: Term, names: Sequence[Term]) -> fmpq_mpoly:
    """The names must be all the term's atoms."""
    return fmpq_mpoly_ctx.get(("x", len(names)), "lex").from_dict(
        {
            tuple(dict(monomial).get(x, 0) for x in names): fmpq(*c.as_integer_ratio())
            for monomial, c in expanded(term).items()
        }
    )


def monomial(powers: Sequence[int], names: Sequence[Term]) -> Term:
    return mul(*(power(x, int(k)) for x, k in zip(names, powers, strict=True) if k))


def written(polynomial: fmpq_mpoly, names: Sequence[Term]) -> Term:
    return add(*(mul(number(rational(c)), monomial(k, names)) for k, c in polynomial.terms()))


def graded(polynomial: fmpq_mpoly, at: int | None = None) -> dict[int, fmpq_mpoly]:
    """Its parts by total degree, or by the degree of one variable."""
    parts: dict[int, dict[tuple[int, ...], fmpq]] = {}
    for powers, coefficient in polynomial.terms():
        parts.setdefault(int(sum(powers) if at is None else powers[at]), {})[powers] = coefficient
    return {degree: polynomial.context().from_dict(part) for degree, part in sorted(parts.items())}
