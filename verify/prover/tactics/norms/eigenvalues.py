"""The eigenvalues in sight as numbers, and the instances of the laws that relate them."""

from itertools import permutations, product

from certiform.verify.kernel.building import ONE, ZERO, add, between, eq, neg, sub
from certiform.verify.kernel.normal import normal
from certiform.verify.kernel.norms import OPERATOR, Q, R, U, V, gram, j, less, m, symmetric
from certiform.verify.kernel.rules import Fact
from certiform.verify.kernel.terms import Term
from certiform.verify.prover.engine.scope import Scope
from certiform.verify.prover.engine.universals import plainly
from certiform.verify.prover.laws import eigenvalue_laws
from certiform.verify.prover.laws.deriving import X, Y, at, parts
from certiform.verify.prover.numbers import words
from certiform.verify.prover.tactics.norms.decomposition import decompositions
from certiform.verify.prover.tactics.norms.lengths import Lengths, free_parts

MAX_EIGENVALUES = 8
"""That a goal and its facts have. Each pair brings a matrix and its two extremes."""


def given_of(scope: Scope, matrix: Term, place: Term = ONE) -> list[Fact]:
    """That the matrix is symmetric and has this eigenvalue, or nothing."""
    if exists := plainly(scope, between(ONE, place, matrix.shape[0])):
        mirrored = scope.asking(*free_parts(matrix)).attempt(symmetric(matrix))
        return [mirrored, exists] if mirrored else []
    return []


class Spectra:
    def __init__(self, lengths: Lengths) -> None:
        self._lengths, self._scope = lengths, lengths.scope
        self._given: dict[tuple[Term, Term], list[Fact]] = {}

    def relate(self) -> None:
        lengths = self._lengths
        atoms = [each for each in free_parts(*lengths.terms) if each.op == "eig"][:MAX_EIGENVALUES]
        own = [atom.args for atom in atoms if self._add(*atom.args)]
        for (one, place), (other, same) in permutations(own, 2):
            if one == other:
                values = {Q: one, m: place, j: same}
                lengths.learn(at("eig-order", values, *self._given[one, place]))
            elif one.shape == other.shape and not self._affine(one, place, other):
                self._weyl(one, other, place)
        for first, second in permutations([x for x in lengths.written if x.op == "sv"], 2):
            self._singular_weyl(*first.args, *second.args)
        self._sums()
        bounded = [matrix for matrix, norm in lengths.seen if norm == OPERATOR]
        for fact in self._scope.facts if own or bounded else ():
            if fact.formula.op == "psd" and self._add(matrix := fact.formula.args[0], ONE):
                lengths.learn(
                    eigenvalue_laws.extremes(matrix, ZERO, *self._given[matrix, ONE]), fact
                )
        for matrix in [*{each: None for each, _ in self._given}]:
            self._of_an_inverse(matrix)
        for matrix in (each for each in bounded if self._roots(each)):
            self._add(matrix, ONE)
        for matrix, (other, _) in product(bounded, [*self._given]):
            if matrix.shape == other.shape:
                identity = normal(Term("identity", matrix.shape[0]))
                if any(decompositions(matrix, [other, identity])):
                    self._add(matrix, ONE)
        matrices = [*{matrix: None for matrix, _ in self._given}]
        for one, other in permutations(matrices, 2):
            for place in (ONE, one.shape[0]) if one.shape == other.shape else ():
                self._affine(one, place, other)
        for matrix in matrices:
            self._of_a_gram_matrix(matrix)
            if OPERATOR in lengths.norms:
                law = eigenvalue_laws.operator_of_symmetric()
                lengths.learn(at(law, {Q: matrix}, *self._of(matrix)))
                lengths.add(matrix, OPERATOR)

    def _of_an_inverse(self, matrix: Term) -> None:
        """If it is known to be positive definite."""
        inverse, size = normal(Term("inverse", matrix)), matrix.shape[0]
        needed = Term("psd", matrix), eq(words.times(matrix, inverse), Term("identity", size))
        known = [self._scope.known.get(normal(each)) for each in needed]
        if all(known) and self._add(inverse, ONE):
            law = eigenvalue_laws.of_inverse()
            given = *filter(None, known), *self._of(matrix), *self._of(inverse)
            first = at(law, {Q: matrix, R: inverse}, *given)
            turned = at("one-sided-inverse", {Q: matrix, R: inverse}, *given)
            self._lengths.learn(first, at(law, {Q: inverse, R: matrix}, first, turned, *given))

    def _sums(self) -> None:
        """Of all the eigenvalues or singular values of a matrix."""
        lengths = self._lengths
        for total in (each for each in lengths.written if each.op == "sum"):
            for part in (each for each in total.subterms() if each.op in ("eig", "sv")):
                if not (matrix := part.args[0]).free <= total.free:
                    continue
                square = gram(matrix) if part.op == "sv" else matrix
                if self._add(lengths.simple(square), ONE):
                    lengths.learn(at("eig-order", {Q: square}, *self._of(lengths.simple(square))))
                if part.op == "sv":
                    lengths.learn(parts(at("singular-values", {U: matrix}))[1])

    def _singular_weyl(self, one: Term, place: Term, other: Term, same: Term) -> None:
        if (one.shape, place) == (other.shape, same):
            values = {U: other, V: less(one, other), j: place}
            self._lengths.learn(at(eigenvalue_laws.singular_weyl(), values))
            self._lengths.add(values[V], OPERATOR)

    def _of(self, matrix: Term) -> list[Fact]:
        return next(given for (each, _), given in self._given.items() if each == matrix)

    def _add(self, matrix: Term, place: Term) -> bool:
        """Whether it exists."""
        if (matrix, place) not in self._given:
            if not (given := given_of(self._scope, matrix, place)):
                return False
            self._given[matrix, place] = given
            self._lengths.learn(
                at(eigenvalue_laws.between_extremes(), {Q: matrix, j: place}, *given)
            )
        return True

    def _affine(self, one: Term, place: Term, other: Term) -> bool:
        """If the one is a multiple of the other plus a multiple of the identity."""
        size = one.shape[0]
        identity = normal(Term("identity", size))
        for way in decompositions(one, [other, identity]):
            weights = {matrix: weight for weight, matrix in way}
            if other in weights and self._add(other, place):
                values = {
                    Q: other,
                    j: place,
                    Y: weights[other],
                    X: neg(weights.get(identity, ZERO)),
                }
                self._lengths.learn(at("eig-affine", values, *self._given[other, place]))
                self._add(other, normal(sub(add(size, ONE), place)))
                return True
        return False

    def _weyl(self, one: Term, other: Term, place: Term) -> None:
        gap = self._lengths.simple(less(one, other))
        if self._add(other, place) and self._add(gap, ONE):
            given = *self._given[one, place], *self._given[other, place]
            self._lengths.learn(at(eigenvalue_laws.weyl(), {Q: one, R: other, j: place}, *given))

    def _roots(self, matrix: Term) -> list[Term]:
        """Those in sight of which it is the Gram matrix."""
        lengths = self._lengths
        roots = [each.args[0] for each in lengths.written if each.op == "sv"]
        roots += [each for each in lengths.written if each.op == "matrix_root"]
        for word in words.combination(matrix):
            roots += [words.times(*word[len(word) // 2 :])] if word[1:] else []
        return [root for root in dict.fromkeys(roots) if lengths.simple(gram(root)) == matrix]

    def _of_a_gram_matrix(self, matrix: Term) -> None:
        lengths = self._lengths
        for root in self._roots(matrix):
            lengths.learn(at(eigenvalue_laws.of_gram(), {U: root}, *self._of(matrix)))
            lengths.add(root, OPERATOR)
            for place in [place for each, place in self._given if each == matrix]:
                lengths.learn(eigenvalue_laws.mirrored_value(root, place))
