"""Equations between matrices as rules, completed as Buchberger and Bergman would.

The search works on words alone. An equation is proved only once a goal is found to need it: the
kernel then checks that it is a sum of multiples of earlier ones.
"""

import heapq
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property, partial
from itertools import count
from typing import NamedTuple

from certiform.verify.kernel import polynomial as poly
from certiform.verify.kernel import rules
from certiform.verify.kernel.building import MINUS_ONE, ONE, ZERO, div, eq, sub
from certiform.verify.kernel.matrix_algebra import Combination, Word
from certiform.verify.kernel.normal import expanded, normal
from certiform.verify.kernel.polynomial import Polynomial
from certiform.verify.kernel.rules import Fact
from certiform.verify.kernel.terms import Term
from certiform.verify.prover.engine import memoised
from certiform.verify.prover.engine.scope import restated
from certiform.verify.prover.laws import matrix_laws
from certiform.verify.prover.laws.deriving import X, at
from certiform.verify.prover.laws.vector_laws import U
from certiform.verify.prover.numbers import words
from certiform.verify.prover.numbers.words import matrix_sub, zeros


class Zero:
    """A number or a matrix that is 0, with a proof that is made on demand."""

    def __init__(self, term: Term, prove: Callable[[], Fact]) -> None:
        self.term, self._prove = term, prove

    @classmethod
    def of(cls, equation: Fact) -> "Zero":
        left, right = equation.formula.args
        return cls((matrix_sub if left.shape else sub)(left, right), lambda: equation)

    @cached_property
    def fact(self) -> Fact:
        return restated(_vanishing(self.term), self._prove())

    def transposed(self) -> "Zero":
        return Zero(
            words.turned(self.term),
            lambda: at(matrix_laws.transposes(), {U: self.term}, self.fact),
        )

    def times(self, matrix: Term) -> "Zero":
        """For a number: its product with a matrix."""
        return Zero(
            Term("scale", self.term, matrix),
            lambda: at(matrix_laws.no_multiple(), {X: self.term, U: matrix}, self.fact),
        )


class Multiple(NamedTuple):
    zero: Zero
    factor: Term = ONE
    before: Word = ()
    after: Word = ()

    def around(self, middle: Term) -> Term:
        return Term("scale", self.factor, words.times(*self.before, middle, *self.after))

    @property
    def term(self) -> Term:
        return self.around(self.zero.term)


def summed(term: Term, multiples: Sequence[Multiple]) -> Zero:
    """A matrix that is the sum of the multiples, or a number that is the trace of that sum."""
    return Zero(term, partial(_sum_vanishes, term, multiples))


def _sum_vanishes(term: Term, multiples: Sequence[Multiple]) -> Fact:
    if not multiples:
        return restated(_vanishing(term))
    used = dict.fromkeys(each.zero for each in multiples)
    names = {z: Term("matrix", *z.term.shape, value=f"#{k}") for k, z in enumerate(used)}
    parts = [each.around(names[each.zero]) for each in multiples]
    whole = words.total(parts, parts[0].shape)
    general = _vanishing(whole if term.shape else Term("trace", whole))
    fact = rules.arithmetic(
        general, (), [rules.assume(_vanishing(name)) for name in names.values()], 0
    )
    for name in reversed(names.values()):
        fact = rules.discharge(_vanishing(name), fact)
    fact = rules.instance(fact, {name: zero.term for zero, name in names.items()})
    for zero in names:
        fact = memoised.detach(fact, zero.fact)
    return fact


def _vanishing(term: Term) -> Term:
    return eq(term, zeros(term) if term.shape else ZERO)


class Rule(NamedTuple):
    """`zero` is the word less its value."""

    word: Word
    value: Combination
    zero: Zero


class Rules:
    """Replaces each word by lighter ones. A letter weighs 1, unless it is given a weight."""

    def __init__(self, weights: Mapping[Term, int], check_time: Callable[[], object]) -> None:
        self.weights, self.check_time = dict(weights), check_time
        self.by_word: dict[Word, Rule] = {}
        self._lengths: list[int] = []
        self._steps: dict[Term, tuple[Polynomial, Zero] | None] = {}
        self._values: dict[Term, Polynomial] = {}

    def weight(self, word: Word) -> int:
        upright = (x.args[0] if x.op == "transpose" else x for x in word)
        return sum(self.weights.get(letter, 1) for letter in upright)

    def order(self, word: Word) -> tuple[int, int, int, Word]:
        return self.weight(word), len(word), [x.op for x in word].count("transpose"), word

    def add(self, rule: Rule) -> list[Rule]:
        """Returns the rules that it displaces."""
        gone = [r for r in self.by_word.values() if list(words.places(rule.word, r.word))]
        for each in gone:
            del self.by_word[each.word]
        self.by_word[rule.word] = rule
        self._lengths = sorted(set(map(len, self.by_word)))
        self._steps.clear()
        self._values.clear()
        return gone

    def _match(self, word: Word) -> tuple[Word, Rule, Word] | None:
        for length in self._lengths:
            for cut in range(len(word) - length + 1):
                if rule := self.by_word.get(word[cut : cut + length]):
                    return word[:cut], rule, word[cut + length :]
        return None

    def reduced(self, matrix: Combination) -> tuple[Combination, list[Multiple]]:
        """What no rule applies to, and the multiples by which the matrix exceeds that."""
        waiting, done, taken, one = dict(matrix), [], [], poly.constant(1)
        while waiting:
            coefficient = waiting.pop(word := max(waiting, key=self.order))
            if (found := self._match(word)) is None:
                done.append((coefficient, {word: one}))
                continue
            self.check_time()
            before, rule, after = found
            taken.append(Multiple(rule.zero, poly.to_term(coefficient), before, after))
            parts = ((c, words.multiplied(before + w + after)) for w, c in rule.value.items())
            for new, more in words.added([(coefficient, words.added(parts))]).items():
                if whole := poly.total([waiting.pop(new, {}), more]):
                    waiting[new] = whole
        return words.added(done), taken

    def value(self, number: Polynomial) -> Polynomial:
        """With its traces reduced, though not those under a root or a line."""
        return poly.total(
            poly.product([{(): c}, *(self._value(a) for a, k in monomial for _ in range(k))])
            for monomial, c in number.items()
        )

    def _value(self, atom: Term) -> Polynomial:
        if atom not in self._values:
            self._values[atom] = poly.atom(atom)
            if atom.op == "trace" and (step := self._step(atom)):
                self._values[atom] = self.value(step[0])
        return self._values[atom]

    def equations(self, *terms: Term) -> list[tuple[Term, Zero]]:
        """The equations that reduce all the traces in some numbers or formulas."""
        found, waiting = [], words.traces(*terms)
        for atom in waiting:
            if step := self._step(atom):
                found.append((eq(atom, value := poly.to_term(step[0])), step[1]))
                waiting += [each for each in words.traces(value) if each not in waiting]
        return found

    def _step(self, atom: Term) -> tuple[Polynomial, Zero] | None:
        if atom not in self._steps:
            self._steps[atom] = next(self._lighter(atom), None)
        return self._steps[atom]

    def _lighter(self, atom: Term) -> Iterator[tuple[Polynomial, Zero]]:
        """A rule may only turn a trace around, so each result is compared with it."""
        own = self._least(atom)
        for word in filter(self._match, words.turns(words.word_of(atom))):
            rest, taken = self.reduced({word: poly.constant(1)})
            parts = [(c, words.trace(w, word[0].shape[0])) for w, c in rest.items()]
            value = poly.total(map(poly.product, parts))
            new = {a for _, part in parts for m in part for a, _ in m if a.op == "trace"}
            term = poly.to_term(value)
            if all(self._least(each) < own for each in new) and atom not in words.traces(term):
                yield value, summed(sub(atom, term), taken)

    def _least(self, atom: Term) -> tuple[int, int, int, Word]:
        return min(map(self.order, words.turns(words.word_of(atom))))


Tidy = Callable[[Term], tuple[Term, Zero | None]]
"""A simpler form of a number, and the difference, if there is any."""


class Completion:
    """Adds the rules that make the order of rewriting immaterial, the shortest first."""

    def __init__(self, known: Rules, tidy: Tidy, is_nonzero: Callable[[Term], bool]) -> None:
        self.rules, self._tidy, self._is_nonzero = known, tidy, is_nonzero
        self.numbers: list[Word] = []
        """Words of shape 1 × 1 that a rule may be completed to."""
        self.left_over: list[Zero] = []
        """The equations that are no rules, since their leading coefficient may be 0."""
        self._waiting: list[tuple[int, int, Zero]] = []
        self._arrivals = count()

    def offer(self, zero: Zero, length: int = 0) -> None:
        heapq.heappush(self._waiting, (length, next(self._arrivals), zero))

    def run(self, longest: int, most: int) -> Iterator[Rule]:
        """Yields each new rule, from the `most` overlaps that have at most `longest` letters."""
        while self._waiting and (length := self._waiting[0][0]) <= longest and most:
            most -= 1 if length else 0
            self.rules.check_time()
            *_, zero = heapq.heappop(self._waiting)
            if rule := self._oriented(zero):
                for displaced in self.rules.add(rule):
                    self.offer(displaced.zero)
                self.offer(rule.zero.transposed(), length)
                for overlap, difference in self._overlaps(rule):
                    self.offer(difference, len(overlap))
                yield rule

    def simplified(self, matrix: Term) -> tuple[Combination, list[Multiple]]:
        """As `Rules.reduced`, with tidy coefficients."""
        rest, taken = self.rules.reduced(words.combination(matrix))
        tidied = {}
        for word, coefficient in rest.items():
            simple, gap = self._tidy(poly.to_term(coefficient))
            if gap:
                taken.append(Multiple(gap.times(words.product(word, matrix.shape[0]))))
            if simple != ZERO:
                tidied[word] = expanded(simple)
        return tidied, taken

    def _oriented(self, zero: Zero) -> Rule | None:
        rest, taken = self.simplified(zero.term)
        if not rest:
            return None
        shape, word = zero.term.shape, max(rest, key=self.rules.order)
        negated = (each._replace(factor=sub(ZERO, each.factor)) for each in taken)
        zero = summed(words.written(rest, shape), [Multiple(zero), *negated])
        lead = poly.to_term(rest.pop(word))
        if not word or not (lead.op == "number" or self._is_nonzero(lead)):
            self.left_over.append(zero)
            return None
        scale = div(ONE, lead)
        others = Term("scale", MINUS_ONE, Term("scale", scale, words.written(rest, shape)))
        value, taken = self.simplified(others)
        taken.append(Multiple(zero, scale))
        if gap := self._tidy(normal(sub(ONE, div(lead, lead))))[1]:
            taken.append(Multiple(gap.times(words.times(*word))))
        return Rule(
            word, value, summed(matrix_sub(words.times(*word), words.written(value, shape)), taken)
        )

    def _overlaps(self, new: Rule) -> Iterator[tuple[Word, Zero]]:
        for other in self.rules.by_word.values():
            for first, second in [(new, other), (other, new)] if other is not new else [(new, new)]:
                for shared in range(1, min(len(first.word), len(second.word))):
                    if first.word[-shared:] == second.word[:shared]:
                        before, after = first.word[:-shared], second.word[shared:]
                        one = Multiple(first.zero, ONE, (), after)
                        yield (
                            first.word + after,
                            _sum([one, Multiple(second.zero, MINUS_ONE, before)]),
                        )
        for number in self.numbers:
            for shared in range(1, len(number)):
                if number[-shared:] == new.word[:shared]:
                    before = number[:-shared]
                    yield before + new.word, _sum([Multiple(new.zero, ONE, before)])


def _sum(multiples: Iterable[Multiple]) -> Zero:
    parts = list(multiples)
    return summed(words.total((each.term for each in parts), parts[0].term.shape), parts)
