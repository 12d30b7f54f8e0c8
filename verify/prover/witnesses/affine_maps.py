"""Puts an affine map with unknown entries in the place of each function and map.

A vector is cut into one or two blocks, and the matrix acts on the blocks. With two, a function has
two curvatures and a map turns the plane. What is left is a claim about vectors and parameters.
"""

from collections.abc import Iterator, Sequence
from fractions import Fraction

from certiform.verify.kernel.building import (
    ONE,
    ZERO,
    add,
    all_of,
    div,
    eq,
    ge,
    mul,
    neg,
    number,
    variable,
)
from certiform.verify.kernel.classes import CLASSES
from certiform.verify.kernel.rules import RefusedError
from certiform.verify.kernel.substitution import substitute
from certiform.verify.kernel.terms import Term
from certiform.verify.prover.squares.linear_forms import key_of

_HALF = number(Fraction(1, 2))


class Blocks:
    def __init__(self, memberships: Sequence[Term], count: int) -> None:
        self.count = count
        self.kinds = {each.args[0]: each.op for each in memberships}
        if not set(self.kinds.values()) <= set(CLASSES):
            raise RefusedError("a set is not an affine map")
        self._done: dict[Term, list[Term]] = {}

    def named(self, vector: Term) -> list[Term]:
        """The blocks of a named vector."""
        names = (f"{vector.value} (block {at})" for at in range(self.count))
        return [Term("matrix", *vector.args, value=name) for name in names]

    def matrix(self, member: Term) -> list[list[Term]]:
        a, b = (variable(f"{member.value} (entry {at})") for at in range(2))
        if self.count == 1:
            return [[a]]
        is_function = CLASSES[self.kinds[member]].field == "grad"
        return [[a, ZERO], [ZERO, b]] if is_function else [[a, neg(b)], [b, a]]

    def offset(self, member: Term) -> list[Term]:
        if self.kinds[member] == "quadratic":
            return [Term("zeros", *member.sizes, ONE)] * self.count
        return self.named(Term("matrix", *member.sizes, ONE, value=f"{member.value} (offset)"))

    def formula(self, formula: Term) -> Term:
        if formula.op in CLASSES:
            return all_of(*self._membership(formula))
        if formula.op == "matrix_eq":
            return all_of(*map(eq, *map(self._vector, formula.args)))
        return self._scalar(formula)

    def _membership(self, formula: Term) -> Iterator[Term]:
        (member, *given), kind = formula.args, CLASSES[formula.op]
        values = dict(zip(kind.parameters, given, strict=True))
        for at, row in enumerate(self.matrix(member)):
            length = add(*(mul(entry, entry) for entry in row))
            for gap, xx, xg, gg in kind.forms:
                form = add(xx, mul(add(mul(_HALF, gap), xg), row[at]), mul(gg, length))
                yield ge(substitute(form, values))

    def _scalar(self, term: Term) -> Term:
        if term.op == "trace" and len(key := key_of(((term, 1),))) == 2:
            return _dot(*map(self._vector, key))
        if term.op == "value":
            member, point = term.args[0], self._vector(term.args[1])
            curved = _dot(point, self._times(member, point))
            return add(mul(_HALF, curved), _dot(point, self.offset(member)))
        if term.op in CLASSES or term.op == "matrix_eq":
            return self.formula(term)
        if any(arg.shape or arg.sort == "map" for arg in term.args):
            raise RefusedError(f"{term.op} has no blocks")
        return term.with_args(*map(self._scalar, term.args))

    def _times(self, member: Term, point: list[Term]) -> list[Term]:
        return [
            _sum([Term("scale", h, x) for h, x in zip(row, point, strict=True)])
            for row in self.matrix(member)
        ]

    def _vector(self, term: Term) -> list[Term]:
        if term not in self._done:
            self._done[term] = self._blocks(term)
        return self._done[term]

    def _blocks(self, term: Term) -> list[Term]:
        args = term.args
        match term.op:
            case "matrix":
                return self.named(term)
            case "zeros":
                return [term] * self.count
            case "matrix_add":
                return list(map(_sum, zip(*map(self._vector, args), strict=True)))
            case "scale":
                return [Term("scale", self._scalar(args[0]), x) for x in self._vector(args[1])]
            case "grad" | "image":
                moved = self._times(args[0], self._vector(args[1]))
                return list(map(_sum, zip(moved, self.offset(args[0]), strict=True)))
            case "prox":
                member, step = args[0], self._scalar(args[1])
                parts = zip(
                    self.matrix(member), self._vector(args[2]), self.offset(member), strict=True
                )
                return [
                    Term(
                        "scale",
                        div(ONE, add(ONE, mul(step, row[at]))),
                        _sum([x, Term("scale", neg(step), b)]),
                    )
                    for at, (row, x, b) in enumerate(parts)
                ]
        raise RefusedError(f"{term.op} has no blocks")


def _sum(parts: Sequence[Term]) -> Term:
    return Term("matrix_add", *parts) if parts[1:] else parts[0]


def _dot(left: list[Term], right: list[Term]) -> Term:
    return add(*(Term("dot", a, b) for a, b in zip(left, right, strict=True)))
