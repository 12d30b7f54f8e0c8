"""The words whose squares may add up to a goal, and their inner products."""

from collections.abc import Iterator, Sequence
from itertools import combinations, product
from typing import NamedTuple

from certiform.verify.kernel.building import ONE
from certiform.verify.kernel.matrix_algebra import Word
from certiform.verify.kernel.polynomial import Monomial, Polynomial
from certiform.verify.kernel.terms import Term
from certiform.verify.prover.numbers import words
from certiform.verify.prover.tactics.matrices.rewrite_system import System

MAX_CANDIDATES = 60
MAX_VECTORS = 22


class Vector(NamedTuple):
    """A word between the roots of two positive matrices, of which either may be missing."""

    left: Word
    middle: Word
    right: Word
    shape: words.Shape

    @property
    def word(self) -> Word:
        return self.left + self.middle + self.right

    @property
    def term(self) -> Term:
        return words.product(self.word, self.shape[0])

    @property
    def block(self) -> tuple[Word, Word, words.Shape]:
        """Only the vectors of one block have inner products that are free of roots."""
        return self.left, self.right, self.shape


def pairs(vectors: Sequence[Vector]) -> list[tuple[Vector, Vector]]:
    return [(a, b) for a, b in combinations(vectors, 2) if a.block == b.block]


def unknowns(number: Polynomial) -> set[Monomial]:
    """The products of traces that a number is linear in."""
    return {tuple(f for f in monomial if f[0].op == "trace") for monomial in number} - {()}


class Vectors:
    def __init__(self, system: System, terms: Sequence[Term], thin: frozenset[Term]) -> None:
        """`terms` are the goal and the facts, reduced. A word ends in a `thin` size if it can."""
        self._system, self._rules, self._thin = system, system.rules, thin | {ONE}
        self._roots = system.roots
        self.wanted = set(words.traces(*terms))
        self._longest = max((len(words.word_of(atom)) for atom in self.wanted), default=0)
        self._atoms = list(dict.fromkeys(words.traces(*terms, system.goal)))
        self._entries: dict[tuple[Vector, Vector], Polynomial] = {}

    def inner(self, one: Vector, other: Vector) -> Polynomial:
        if (one, other) not in self._entries:
            self._rules.check_time()
            whole = words.trace(words.transposed(one.word) + other.word, one.shape[1])
            self._entries[one, other] = self._rules.value(whole)
        return self._entries[one, other]

    def candidates(self, longer: int) -> list[Vector]:
        """Parts of the words in sight, with so many more letters in front. The shortest first."""
        found = dict.fromkeys(each for part in self._parts() for each in self._reduced(*part))
        named = [x for x in self._system.seen if x.op in ("matrix", "inverse", "matrix_product")]
        named += map(words.turned, tuple(named))
        for _ in range(longer):
            for (word, shape), letter in product(tuple(found), named):
                if letter.shape[1] == shape[0] and letter.shape[0] not in self._thin - {ONE}:
                    found |= dict.fromkeys(
                        self._reduced((letter, *word), (letter.shape[0], shape[1]))
                    )
        vectors = [
            Vector(left, word, right, shape)
            for word, shape in sorted(found, key=lambda each: len(each[0]))[:MAX_CANDIDATES]
            for left, right in product(*map(self._sides, shape))
            if shape != (ONE, ONE)
        ]
        most = self._longest + 2 * longer
        return [each for each in vectors if 0 <= self._length(each) <= most][:MAX_CANDIDATES]

    def _sides(self, size: Term) -> list[Word]:
        return [(), *((root,) for root in self._roots if root.shape[0] == size)]

    def _length(self, vector: Vector) -> int:
        found = (a for m in unknowns(self.inner(vector, vector)) for a, _ in m)
        return max((len(words.word_of(atom)) for atom in found), default=0)

    def _parts(self) -> Iterator[tuple[Word, words.Shape]]:
        for atom in self._atoms:
            turns = words.turns(words.word_of(atom))
            anchored = [word for word in turns if word[-1].shape[1] in self._thin]
            for word in anchored or turns:
                columns = word[-1].shape[1]
                if not anchored:
                    yield (), (columns, columns)
                for length in range(1, max(len(word), 2) if anchored else (len(word) + 3) // 2):
                    yield word[-length:], (word[-length].shape[0], columns)
        used = {
            x for atom in self._atoms for word in words.turns(words.word_of(atom)) for x in word
        }
        for matrix in words.matrices_in(*self._system.formulas):
            for word in words.combination(matrix) if matrix.shape[1] in self._thin else ():
                if word and word[-1] in used:
                    yield word, matrix.shape

    def as_written(self) -> list[Vector]:
        """Each root times each sum that the goal has, such as x − y."""
        sums = [each for each in words.matrices_in(self._system.goal) if each.op == "matrix_add"]
        found = [
            Vector((root,), (each,), (), each.shape)
            for each, root in product(sums, self._roots)
            if root.shape[0] == each.shape[0] and len(words.combination(each)) > 1
        ]
        return [each for each in found if self._length(each) <= self._longest]

    def _reduced(self, word: Word, shape: words.Shape) -> list[tuple[Word, words.Shape]]:
        return [(each, shape) for each in self._rules.reduced(words.multiplied(word))[0]]

    def useful(self, vectors: Sequence[Vector], across: bool) -> list[Vector]:
        """Without those whose squared length has a term that nothing could cancel."""
        kept = list(vectors)
        while True:
            others = (self.inner(*pair) for pair in (pairs(kept) if across else ()))
            free = {m for each in others for m in unknowns(each)}
            signs: dict[Monomial, list[bool | None]] = {}
            for vector in kept:
                for key, sign in _signs(self.inner(vector, vector)).items():
                    signs.setdefault(key, []).append(sign)
            stuck = {
                key
                for key, seen in signs.items()
                if key not in free and not self.wanted.issuperset(atom for atom, _ in key)
                if len(seen) == 1 or set(seen) in ({True}, {False})
            }
            rest = [v for v in kept if stuck.isdisjoint(unknowns(self.inner(v, v)))]
            if rest == kept:
                return kept[:MAX_VECTORS] if across else kept
            kept = rest


def _signs(number: Polynomial) -> dict[Monomial, bool | None]:
    """For each unknown, whether its coefficient is positive, if that is a constant."""
    found: dict[Monomial, bool | None] = {}
    for monomial, coefficient in number.items():
        for key in unknowns({monomial: coefficient}):
            found[key] = coefficient > 0 if key == monomial and key not in found else None
    return found
