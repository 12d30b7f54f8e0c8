"""The norms in sight as numbers, and the instances of the laws that relate them."""

from collections.abc import Sequence
from itertools import combinations, islice, permutations, product

from certiform.verify.kernel import rules
from certiform.verify.kernel.building import ONE, ZERO, add, all_of, dual, ge, le, mul, power
from certiform.verify.kernel.normal import normal
from certiform.verify.kernel.norms import (
    EUCLIDEAN,
    MAX,
    NUCLEAR,
    OPERATOR,
    SUM,
    N,
    Q,
    U,
    V,
    norm_in,
)
from certiform.verify.kernel.rules import Fact
from certiform.verify.kernel.terms import Term
from certiform.verify.prover.engine.scope import Scope, restated
from certiform.verify.prover.engine.universals import plainly
from certiform.verify.prover.laws import norm_laws, spectral_laws
from certiform.verify.prover.laws.deriving import A, B, C, X, algebraic, at
from certiform.verify.prover.laws.norm_laws import scale, size
from certiform.verify.prover.laws.spectral_laws import W, ratio
from certiform.verify.prover.laws.vector_laws import dot
from certiform.verify.prover.numbers import words
from certiform.verify.prover.numbers.atoms import has_op
from certiform.verify.prover.numbers.words import combination, times, turned
from certiform.verify.prover.tactics.norms.decomposition import Parts, as_multiple, decompositions

MAX_LENGTHS = 40
"""Past so many, z3 has no chance."""
MAX_TRIANGLES = 4
"""For each norm: the ways with the fewest parts."""
INVARIANT = EUCLIDEAN, OPERATOR, NUCLEAR
"""The norms that depend on the singular values alone."""

Length = tuple[Term, Term]
"""A matrix in normal form, and a norm."""


def free_parts(*terms: Term) -> list[Term]:
    """The subterms that use no bound variable."""
    return [*{part: None for term in terms for part in term.subterms() if part.free <= term.free}]


def directed(term: Term) -> Length | None:
    """The matrix and the norm of which a term is the steepest direction."""
    match term.op, term.args:
        case "steepest", (matrix, norm):
            return matrix, norm
        case "entry_sign", (matrix,):
            return matrix, MAX
        case "svd_power", (matrix, exponent) if exponent == ZERO:
            return matrix, OPERATOR
    return None


class Lengths:
    def __init__(self, scope: Scope, terms: Sequence[Term], equations: Sequence[Fact]) -> None:
        """The `terms` are as they were written. The `equations` define names in them."""
        self.scope, self.equations = scope, tuple(equations)
        self.facts: dict[Term, Fact] = {}
        self.seen: dict[Length, None] = {}
        self.short: dict[Term, Fact] = {}
        """For each steepest direction: that its own norm is at most 1."""
        self.attained: list[Fact] = []
        """Each dual norm as an inner product. To rewrite by these saves z3 a multiplication."""
        self.terms = [*map(self.simple, terms)]
        self.written = free_parts(*terms)
        for part in free_parts(*self.terms):
            if part.op == "norm_in":
                self.add(*part.args)
            elif found := directed(part):
                self.add_direction(*found)
        for part in (each for each in self.written if each.op == "norm2"):
            self.add(part.args[0], EUCLIDEAN)

    def simple(self, term: Term) -> Term:
        return normal(term, tuple(each.formula for each in self.equations))

    def learn(self, *facts: Fact) -> None:
        self.facts |= {fact.formula: fact for fact in facts}

    @property
    def norms(self) -> list[Term]:
        return [*{norm: None for _, norm in self.seen}]

    def add(self, matrix: Term, norm: Term) -> None:
        matrix = self.simple(matrix)
        if (matrix, norm) in self.seen or len(self.seen) >= MAX_LENGTHS:
            return
        self.seen[matrix, norm] = None
        self.learn(norm_laws.not_negative(matrix, norm))
        if norm == EUCLIDEAN:
            self.learn(at(norm_laws.euclidean(), {U: matrix}))
        is_zero = normal(Term("matrix_eq", matrix, words.zeros(matrix)))
        if not combination(matrix) or normal(Term("not", is_zero)) in self.scope.known:
            self.learn(at("norm-definite", {U: matrix, N: norm}))

    def add_direction(self, matrix: Term, norm: Term) -> None:
        short, best = norm_laws.attained(matrix, norm)
        unit = self.simple(short.formula.args[0].args[0])
        self.short[unit] = short
        self.learn(short, best)
        self.attained.append(restated(Term("eq", *best.formula.args[::-1]), best))
        self.add(unit, norm)
        self.add(matrix, dual(norm))

    def square_bound(self, matrix: Term, norm: Term) -> Fact | None:
        """‖matrix‖² ≤ c, with no norm in c, for a multiple of a steepest direction."""
        weight, word = as_multiple(self.simple(matrix)) or (ONE, matrix)
        if (short := self.short.get(self.simple(word))) is None:
            return None
        own = short.formula.args[0]
        unit, home = own.args
        factor = ONE if home == norm else ratio(norm, home, unit.shape)
        if factor is None or (filled := self._filled(unit)) is None:
            return None
        square = power(norm_in(unit, norm), 2)
        by = [short, norm_laws.not_negative(unit, home), filled]
        if home != norm:
            by.append(at(spectral_laws.compared(norm, home), {U: unit}, filled))
        by.append(
            at(algebraic(ge(mul(A, B)), ge(A), ge(B)), dict(zip((A, B), unit.shape, strict=True)))
        )
        law = algebraic(le(A, C), le(A, mul(C, X, X)), ge(X), le(X, ONE), ge(C))
        bounded = at(law, {A: square, C: factor, X: own}, *by)
        values = {U: unit, N: norm, X: weight, C: factor}
        return at(norm_laws.direction_square(), values, bounded)

    def _filled(self, matrix: Term) -> Fact | None:
        return plainly(self.scope, all_of(*(ge(each, ONE) for each in matrix.shape)))

    # Each of the next methods adds the instances of one law.

    def products(self) -> None:
        """‖A·B‖ ≤ ‖A‖·‖B‖, with one factor in the operator norm; and ‖Aᵀ‖ = ‖A‖."""
        if {OPERATOR, NUCLEAR}.isdisjoint(self.norms):
            return
        self._inner_products()
        done: set[Length] = set()
        while waiting := [each for each in self.seen if each not in done and each[1] in INVARIANT]:
            done.update(waiting)
            for matrix, norm in waiting:
                self._factors(matrix, norm)

    def _inner_products(self) -> None:
        """The two sides of each of the goal's, so that Hölder's inequality can bound it."""
        for word in map(words.word_of, words.traces(self.terms[0])):
            if word[1:] and ONE in (size for letter in word for size in letter.shape):
                column, *rest = next(w for w in words.turns(word) if w[0].shape[0] == ONE)
                self.add(turned(column), EUCLIDEAN)
                self.add(times(*rest), EUCLIDEAN)
            elif not word[1:]:
                unit = Term("identity", word[0].shape[0])
                self.learn(_short(unit))
                self.add(unit, OPERATOR)
                self.add(word[0], NUCLEAR)

    def _factors(self, matrix: Term, norm: Term) -> None:
        own = set(combination(matrix))
        if positive := norm == NUCLEAR and self._positive(matrix):
            self.learn(at(spectral_laws.nuclear_of_positive(), {Q: matrix}, positive))
        factors = [*{each: None for each, _ in self.seen if set(combination(each)) - {()}}]
        pairs = [
            (one, other)
            for one, other in product(factors, repeat=2)
            if (*one.shape, other.shape[1]) == (matrix.shape[0], other.shape[0], matrix.shape[1])
            if own.issuperset(combination(self.simple(times(one, other))))
        ]
        for word in sorted(own):
            ends = {1, len(word) - 1} if word[1:] else ()
            pairs += [(times(*word[:cut]), times(*word[cut:])) for cut in sorted(ends)]
            if not word and matrix.shape[0] == matrix.shape[1] and norm == OPERATOR:
                self.learn(_short(Term("identity", matrix.shape[0])))
                self.add(Term("identity", matrix.shape[0]), norm)
        for left, right in dict.fromkeys(pairs):
            self.add(times(left, right), norm)
            self.learn(spectral_laws.product(left, right, norm))
            self.add(left, OPERATOR)
            self.add(right, norm)
            if norm != OPERATOR and right.shape[1] != ONE:
                self.learn(at(spectral_laws.of_product_on_the_right(norm), {U: left, W: right}))
                self.add(left, norm)
                self.add(right, OPERATOR)
        is_turned = any(word and word[0].op == "transpose" and not word[1:] for word in own)
        if is_turned or (self.simple(turned(matrix)), norm) in self.seen:
            self.learn(at(spectral_laws.transposed(norm), {U: matrix}))
            self.add(turned(matrix), norm)

    def _positive(self, matrix: Term) -> Fact | None:
        is_square = matrix.shape[0] == matrix.shape[1]
        return self.scope.known.get(Term("psd", matrix)) if is_square else None

    def comparisons(self, with_new: bool) -> None:
        """Between the named norms of one matrix: those in sight, or `with_new` all in use."""
        used = [norm for norm in self.norms if not norm.free]
        for matrix in [*{each: None for each, norm in self.seen if norm in used}]:
            own = [norm for norm in used if with_new or (matrix, norm) in self.seen]
            if (filled := self._filled(matrix)) is None:
                continue
            for small, large in permutations(own, 2):
                is_direct = ratio(small, large, matrix.shape) is not None
                links = [(small, large)] if is_direct else [(small, EUCLIDEAN), (EUCLIDEAN, large)]
                for link in links:
                    self.learn(at(spectral_laws.compared(*link), {U: matrix}, filled))
                    for norm in link:
                        self.add(matrix, norm)

    def entries(self) -> None:
        """Each is at most the max norm, and a vector's add up to its 1-norm."""
        for part in (each for each in self.written if each.op == "entry"):
            matrix, *places = part.args
            law = at(spectral_laws.entries_below_max(), {U: matrix})
            for place in places:
                law = rules.specialise(law, place)
                if (exists := plainly(self.scope, law.formula.args[0])) is None:
                    break
                law = rules.detach(law, exists)
            else:
                self.learn(law)
                self.add(matrix, MAX)
        for matrix, norm in self.seen if has_op(Term("and", *self.terms), "sum") else ():
            if norm == SUM and matrix.shape[1] == ONE:
                vector = Term("matrix", U.shape[0], ONE, value=U.value)
                self.learn(at(spectral_laws.sum_of_sizes(), {vector: matrix}))

    def summands(self) -> None:
        """The norm of each term of a sum."""
        for matrix, norm in [*self.seen]:
            for word in combination(matrix):
                self.add(words.product(word, matrix.shape[0]), norm)

    def triangles(self) -> None:
        for matrix, norm in self.seen:
            alike = (
                other for other, own in self.seen if (own, other.shape) == (norm, matrix.shape)
            )
            others = [other for other in alike if other != matrix]
            ways = islice(decompositions(matrix, others), MAX_TRIANGLES**2)
            for parts in sorted(filter(None, ways), key=len)[:MAX_TRIANGLES]:
                self.learn(_triangle(parts, norm))

    def holder(self) -> None:
        """At each pair whose inner product has a part that is already spoken of."""
        formulas = (*self.terms, *map(self.simple, self.facts))
        spoken = set(words.traces(*formulas))
        for (one, own), (other, norm) in combinations(self.seen, 2):
            turns = [one, turned(one)] if norm in INVARIANT else [one]
            for each in turns if own == dual(norm) else ():
                if each.shape != other.shape:
                    continue
                if spoken.isdisjoint(words.traces(self.simple(dot(each, other)))):
                    continue
                if each != one:
                    self.learn(at(spectral_laws.transposed(own), {U: one}))
                if short := self._own_bound(other, norm):
                    self.learn(norm_laws.tested(each, short))
                elif each == one and (short := self._own_bound(one, own)):
                    self.learn(norm_laws.tested(other, short))
                else:
                    self.learn(norm_laws.holder(each, other, norm))

    def _own_bound(self, matrix: Term, norm: Term) -> Fact | None:
        """For a direction Hölder's inequality is linear."""
        short = self.short.get(matrix)
        return short if short and short.formula.args[0].args[1] == norm else None


def _short(identity: Term) -> Fact:
    law = spectral_laws.of_identity()
    return at(law, {law.formula.args[0].args[0].shape[0]: identity.shape[0]})


def _triangle(parts: Parts, norm: Term) -> Fact:
    """The norm of a weighted sum. With one part it is an equation."""
    (weight, first), *others = parts
    whole, by = scale(weight, first), [at(norm_laws.homogeneous(), {X: weight, U: first, N: norm})]
    for weight, other in others:
        by.append(at(norm_laws.triangle(), {X: weight, U: other, V: whole, N: norm}))
        whole = Term("matrix_add", scale(weight, other), whole)
    total = add(*(mul(size(weight), norm_in(each, norm)) for weight, each in parts))
    return restated(le(norm_in(whole, norm), total), *by) if others else by[0]
