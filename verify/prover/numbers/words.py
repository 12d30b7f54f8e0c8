"""Matrices as the kernel's normal form has them: sums of words, whose letters do not commute."""

from collections.abc import Iterable, Iterator
from functools import lru_cache

from certiform.verify.kernel import polynomial as poly
from certiform.verify.kernel.building import MINUS_ONE
from certiform.verify.kernel.matrix_algebra import Combination, Word
from certiform.verify.kernel.normal import expanded, normal
from certiform.verify.kernel.polynomial import Polynomial
from certiform.verify.kernel.terms import Term
from certiform.verify.prover.numbers.atoms import all_atoms

Shape = tuple[Term, ...]


def times(*factors: Term) -> Term:
    return Term("matrix_mul", *factors) if factors[1:] else factors[0]


def product(word: Word, size: Term) -> Term:
    """The `size` is that of the identity, which the empty word stands for."""
    return times(*word) if word else Term("identity", size)


def total(parts: Iterable[Term], shape: Shape) -> Term:
    zero = Term("zeros", *shape)
    return Term("matrix_add", *parts, zero) if (parts := tuple(parts)) else zero


def turned(matrix: Term) -> Term:
    return matrix.args[0] if matrix.op == "transpose" else Term("transpose", matrix)


def transposed(word: Word) -> Word:
    return tuple(map(turned, reversed(word)))


def turns(word: Word) -> list[Word]:
    """The words that have the same trace."""
    both = word, transposed(word)
    return list(dict.fromkeys(w[at:] + w[:at] for w in both for at in range(len(w))))


def places(part: Word, word: Word) -> Iterator[int]:
    return (at for at in range(len(word)) if word[at : at + len(part)] == part)


def letters(matrix: Term) -> Word:
    return (
        matrix.args if matrix.op == "matrix_mul" else () if matrix.op == "identity" else (matrix,)
    )


@lru_cache(maxsize=50_000)
def combination(matrix: Term) -> Combination:
    parts = (part.args for part in normal(matrix).args if part.op == "scale")
    return {letters(word): expanded(coefficient) for coefficient, word in parts}


@lru_cache(maxsize=50_000)
def multiplied(word: Word) -> Combination:
    """A product of letters, with each 1 × 1 part taken out as a number."""
    return combination(times(*word)) if word else {(): poly.constant(1)}


@lru_cache(maxsize=50_000)
def trace(word: Word, size: Term) -> Polynomial:
    return expanded(Term("trace", product(word, size)))


def added(parts: Iterable[tuple[Polynomial, Combination]]) -> Combination:
    found: dict[Word, list[Polynomial]] = {}
    for factor, each in parts:
        for word, coefficient in each.items():
            found.setdefault(word, []).append(poly.product([factor, coefficient]))
    return {word: whole for word, each in found.items() if (whole := poly.total(each))}


def written(matrix: Combination, shape: Shape) -> Term:
    parts = (Term("scale", poly.to_term(c), product(w, shape[0])) for w, c in matrix.items())
    return total(parts, shape)


def traces(*terms: Term) -> list[Term]:
    """The atoms of some numbers and formulas that are traces of words."""
    return list(dict.fromkeys(a for term in terms for a in all_atoms(term) if a.op == "trace"))


def word_of(atom: Term) -> Word:
    return letters(atom.args[0])


def matrices_in(*terms: Term) -> list[Term]:
    """Each matrix that is written in some terms, unless it has a bound variable."""
    found = (t for term in terms for t in term.subterms() if t.shape and t.free <= term.free)
    return list(dict.fromkeys(found))


def matrix_sub(left: Term, right: Term) -> Term:
    return Term("matrix_add", left, Term("scale", MINUS_ONE, right))


def zeros(like: Term) -> Term:
    return Term("zeros", *like.shape)
