"""Normal forms of matrices: sums of products that do not commute.

Diagonal factors merge, traces are cyclic, and equations such as MᵀM = I rewrite the products.
A 1 × 1 part of a product, such as vᵀw in u·vᵀw, comes out as a number.
"""

from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import Protocol

from certiform.verify.kernel import polynomial as poly
from certiform.verify.kernel.building import MINUS_ONE, ONE, TRUE, ZERO, mul, variable
from certiform.verify.kernel.polynomial import Polynomial, TooLargeError
from certiform.verify.kernel.substitution import fresh, substitute
from certiform.verify.kernel.terms import Term

MAX_WORDS = 20_000
Word = tuple[Term, ...]
"""A product of factors. The empty product is the identity."""
Combination = dict[Word, Polynomial]


class Scalars(Protocol):
    """The normal form of numbers, which the entries and the coefficients need."""

    def term(self, term: Term) -> Term: ...
    def polynomial(self, term: Term) -> Polynomial: ...
    def rewritten(self, polynomial: Polynomial) -> Polynomial: ...
    def separate(self, index: Term, body: Term) -> Iterator[tuple[Polynomial, Term, Term]]: ...
    def binder(self, term: Term) -> Term: ...
    def unrolled(self, fold: Term) -> Term | None: ...
    def count_rewrite(self) -> None: ...


class MatrixAlgebra:
    """The matrix half of the normal form. Sizes stay as written, so that shapes still agree."""

    def __init__(self, scalars: Scalars) -> None:
        self._scalars = scalars
        self._rules: dict[Word, Term] = {}

    def learn(self, left: Term, right: Term) -> None:
        """Rewrite `left` to `right`, and its transpose too, if it is one product."""
        versions = (left, right), (Term("transpose", left), Term("transpose", right))
        for pattern, side in [(self._expand(one), other) for one, other in versions]:
            if list(pattern.values()) == [poly.constant(1)] and () not in pattern:
                [word] = pattern
                if not any(_find(word, other) is not None for other in self._expand(side)):
                    self._rules[word] = side

    def term(self, matrix: Term) -> Term:
        return _to_term(self._expand(matrix), matrix.shape)

    def equation(self, left: Term, right: Term) -> Term:
        difference = self._expand(Term("matrix_add", left, Term("scale", MINUS_ONE, right)))
        if not difference:
            return TRUE
        scale = poly.constant(1 / poly.leading(difference[max(difference)]))
        difference = self._total([(scale, difference)])
        return Term("matrix_eq", _to_term(difference, left.shape), Term("zeros", *left.shape))

    def trace(self, matrix: Term) -> Polynomial:
        return self._trace(self._expand(matrix), matrix.shape[0])

    def _trace(self, combination: Combination, size: Term) -> Polynomial:
        return poly.total(
            poly.product([coefficient, self._trace_of_word(word, size)])
            for word, coefficient in combination.items()
        )

    def _trace_of_word(self, word: Word, size: Term) -> Polynomial:
        if not word or (len(word) == 1 and word[0].op == "diag"):
            index, _, _, entry = word[0].args if word else (variable("i", "integer"), ONE, ONE, ONE)
            return self._scalars.polynomial(Term("sum", index, ONE, size, entry))
        for turn in _turns(word):
            if (reduced := self._reduce(turn)) != {turn: poly.constant(1)}:
                self._scalars.count_rewrite()
                return self._trace(reduced, turn[0].shape[0])
        mirrored = self._reduce(_transposed(word))
        same = mirrored if list(mirrored.values()) == [poly.constant(1)] else {}
        return poly.atom(Term("trace", _product(min(t for w in (word, *same) for t in _turns(w)))))

    def _expand(self, matrix: Term) -> Combination:
        args, one = matrix.args, poly.constant(1)
        match matrix.op:
            case "zeros":
                return {}
            case "identity":
                return {(): one}
            case "matrix_add":
                return self._total((one, self._expand(arg)) for arg in args)
            case "scale":
                return self._total([(self._scalars.polynomial(args[0]), self._expand(args[1]))])
            case "moment":
                return self._expand(Term("matrix_mul", args[0], Term("transpose", args[1])))
            case "transpose":
                inner = self._expand(args[0])
                return self._total((c, self._reduce(_transposed(w))) for w, c in inner.items())
            case "matrix_mul":
                result: Combination = {(): one}
                for right in map(self._expand, args):
                    if len(result) * len(right) > MAX_WORDS:
                        raise TooLargeError(f"a product has more than {MAX_WORDS:,} terms")
                    result = self._total(
                        (poly.product([a, b]), self._reduce(first + second))
                        for first, a in result.items()
                        for second, b in right.items()
                    )
                return result
            case "diag":
                index, rows, columns, entry = args
                return self._total(
                    (factor, self._reduce(_diagonal(new, rows, columns, rest)))
                    for factor, new, rest in self._scalars.separate(index, entry)
                )
            case "matrix_root":
                return self._expand(self._scalars.term(matrix))
            case "matrix_power":
                index = fresh(variable("i", "integer"), matrix.free)
                return self._expand(Term("matrix_product", index, ONE, args[1], args[0]))
            case "matrix_sum" | "matrix_product":
                if (unrolled := self._scalars.unrolled(matrix)) is not None:
                    return self._expand(unrolled)
                return self._reduce((self._scalars.binder(matrix),))
            case "argmin":
                return self._reduce((self._scalars.binder(matrix),))
        sizes = {"matrix": 2, "opaque_matrix": 2, "unit": 1}.get(matrix.op, 0)
        factor = matrix.with_args(*args[:sizes], *map(self._scalars.term, args[sizes:]))
        return self._reduce((factor,))

    def _reduce(self, word: Word) -> Combination:
        for at in range(len(word) - 1):
            if (merged := _merge(word[at], word[at + 1])) is not None:
                return self._splice(word[:at], self._expand(merged), word[at + 2 :])
        for pattern, result in self._rules.items():
            if (found := _find(pattern, word)) is not None:
                self._scalars.count_rewrite()
                return self._splice(
                    word[:found], self._expand(result), word[found + len(pattern) :]
                )
        sizes = (*(factor.shape[0] for factor in word), *(last.shape[1] for last in word[-1:]))
        for start, end in pairwise(at for at, size in enumerate(sizes) if size == ONE):
            if rest := word[:start] + word[end:]:
                return self._total(
                    [(self._trace_of_word(word[start:end], ONE), self._reduce(rest))]
                )
        return {word: poly.constant(1)}

    def _splice(self, before: Word, middle: Combination, after: Word) -> Combination:
        return self._total((c, self._reduce(before + w + after)) for w, c in middle.items())

    def _total(self, parts: Iterable[tuple[Polynomial, Combination]]) -> Combination:
        summands: dict[Word, list[Polynomial]] = {}
        for factor, combination in parts:
            for word, coefficient in combination.items():
                summands.setdefault(word, []).append(poly.product([factor, coefficient]))
        totals = {w: self._scalars.rewritten(poly.total(each)) for w, each in summands.items()}
        return {word: coefficient for word, coefficient in totals.items() if coefficient}


def _diagonal(index: Term, rows: Term, columns: Term, entry: Term) -> Word:
    return () if entry == ONE and rows == columns else (Term("diag", index, rows, columns, entry),)


def _merge(left: Term, right: Term) -> Term | None:
    """One factor for two, where a diagonal matrix meets another or a unit vector."""
    (rows, inner), (_, columns) = left.shape, right.shape
    if left.op == "diag" == right.op:
        index = fresh(left.args[0], left.free | right.free)
        inside = TRUE if inner in (rows, columns) else Term("le", index, inner)
        entry = mul(_entry(left, index), _entry(right, index), Term("ite", inside, ONE, ZERO))
        return Term("diag", index, rows, columns, entry)
    if left.op == "diag" and right.op == "unit" and rows == inner:
        return Term("scale", _entry(left, right.args[1]), right)
    if right.op == "diag" and left.op == "transpose" and inner == columns:
        [vector] = left.args
        if vector.op == "unit":
            return Term("scale", _entry(right, vector.args[1]), left)
    return None


def _entry(diagonal: Term, at: Term) -> Term:
    return substitute(diagonal.args[3], {diagonal.args[0]: at})


def _turns(word: Word) -> list[Word]:
    return [word[at:] + word[:at] for at in range(len(word))]


def _transposed(word: Word) -> Word:
    return tuple(map(_transposed_factor, reversed(word)))


def _transposed_factor(factor: Term) -> Term:
    if factor.op == "diag":
        index, rows, columns, entry = factor.args
        return Term("diag", index, columns, rows, entry)
    return factor.args[0] if factor.op == "transpose" else Term("transpose", factor)


def _find(pattern: Word, word: Word) -> int | None:
    if pattern[0] not in word:
        return None
    return next((at for at in range(len(word)) if word[at : at + len(pattern)] == pattern), None)


def _product(word: Word) -> Term:
    return word[0] if len(word) == 1 else Term("matrix_mul", *word)


def _to_term(combination: Combination, shape: tuple[Term, ...]) -> Term:
    parts = [
        Term("scale", poly.to_term(combination[w]), _product(w or (Term("identity", shape[0]),)))
        for w in sorted(combination)
    ]
    return Term("matrix_add", *parts, Term("zeros", *shape)) if parts else Term("zeros", *shape)
