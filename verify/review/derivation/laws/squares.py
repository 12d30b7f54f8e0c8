"""Squares that a line may have dropped, as in Young's inequality."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import combinations

from certiform.verify.kernel import polynomial as poly
from certiform.verify.kernel.building import mul, number, sub
from certiform.verify.kernel.normal import normal
from certiform.verify.kernel.rules import Fact
from certiform.verify.kernel.terms import Term
from certiform.verify.prover.laws.vector_laws import norm2, norm_positive
from certiform.verify.prover.numbers import words
from certiform.verify.prover.numbers.atoms import grouped, relation, size
from certiform.verify.review.derivation.laws.norms import Simplify

MAX_VECTORS = 6
"""In a quadratic form whose squares are completed."""
MAX_BOUNDS = 2
"""Of the facts that are taken from the goal first, to see what square is left."""
_CANCELLED = ("value", "mean", "conditional", "sum", "opaque", "function", "trace")
MAX_SIZE = 600
"""Of a quadratic form, in nodes. Completing a square doubles the degree of its coefficients."""


def dropped(goal: Term, facts: Sequence[Fact], simplified: Simplify) -> Iterator[Fact]:
    """Those of the goal's own sums and inner products, and those that complete it."""
    for x in goal.subterms():
        if x.op == "dot" and not x.height and x.free <= goal.free:
            yield from (
                norm_positive(each)
                for each in (words.matrix_sub(*x.args), Term("matrix_add", *x.args))
            )
        elif x.op == "norm2" and x.args[0].op == "matrix_add" and x.free <= goal.free:
            yield from (
                norm_positive(words.matrix_sub(*pair)) for pair in combinations(x.args[0].args, 2)
            )
    if found := relation(goal):
        gap = simplified(found.f)
        rests = filter(None, (_less(gap, fact, simplified) for fact in facts if fact.assumptions))
        for form in (gap, *(rest for rest, _ in zip(rests, range(MAX_BOUNDS), strict=False))):
            yield from map(norm_positive, _completing(form))


def _less(gap: Term, fact: Fact, simplified: Simplify) -> Term | None:
    """The gap, without the multiple of a fact that cancels one of its terms."""
    if not (found := relation(fact.formula)) or found.op == "ne":
        return None
    side = simplified(found.f)
    ours, theirs = (grouped(x, lambda atom: atom.op in _CANCELLED) for x in (gap, side))
    for key in sorted((x for x in ours if x and x in theirs), key=lambda x: x[0][0].op == "trace"):
        if (c := poly.as_constant(theirs[key])) and (c < 0 or key[0][0].op != "trace"):
            return normal(sub(gap, mul(number(1 / c), poly.to_term(ours[key]), side)))
    return None


def _completing(form: Term) -> Iterator[Term]:
    """The form's gradient in each vector; and then the squares of its Cholesky factors."""
    rows = _gram(form)
    if len(rows) > MAX_VECTORS:
        return
    yield from rows
    yield from (_gradient(row, u) for u, row in rows.items() if u in row)
    while (
        u := min((u for u in rows if u in rows[u]), key=lambda u: len(rows[u][u]), default=None)
    ) and size(form) < MAX_SIZE:
        yield (vector := _gradient(rows[u], u))
        form = normal(sub(mul(poly.to_term(rows[u][u]), form), norm2(vector)))
        rows = _gram(form)


def _gradient(row: dict[Term, poly.Polynomial], u: Term) -> Term:
    return words.total((Term("scale", poly.to_term(c), v) for v, c in row.items()), u.shape)


def _gram(form: Term) -> dict[Term, dict[Term, poly.Polynomial]]:
    """The symmetric matrix of a form that is quadratic in some vectors."""
    rows: dict[Term, dict[Term, poly.Polynomial]] = {}
    for monomial, coefficient in grouped(form, lambda atom: atom.op == "trace").items():
        if [k for _, k in monomial] == [1] and len(word := words.word_of(monomial[0][0])) == 2:
            first, second = word[::-1] if word[0].op == "transpose" else word
            if second.op == "transpose":
                u, v = first, second.args[0]
                share = poly.scaled(coefficient, Fraction(1, 1 if u == v else 2))
                rows.setdefault(u, {})[v] = rows.setdefault(v, {})[u] = share
    return rows
