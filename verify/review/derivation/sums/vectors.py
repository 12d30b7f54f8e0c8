"""Turns sums of vectors, which the normal form does not see into, into sums of numbers."""

from collections.abc import Iterator

from certiform.verify.kernel.building import TRUE, add, eq, le
from certiform.verify.kernel.rules import Fact
from certiform.verify.kernel.substitution import fresh
from certiform.verify.kernel.terms import Term
from certiform.verify.prover.engine import memoised
from certiform.verify.prover.engine.scope import Scope, restated
from certiform.verify.prover.laws import sum_laws
from certiform.verify.prover.laws.deriving import J, M, at
from certiform.verify.prover.laws.vector_laws import W, dot, norm2, summand, vanishes
from certiform.verify.prover.numbers.atoms import has_op
from certiform.verify.prover.numbers.words import matrix_sub
from certiform.verify.review.derivation.scopes import generalised
from certiform.verify.review.derivation.sums.shapes import member, parts_with, span_of


def by_inner_products(scope: Scope, goal: Term) -> Fact | None:
    """Two vectors are equal if they have the same inner product with any other.

    Before: x(T) = x(0) - sum(g(t), t, 0, T - 1)
    After: dot(z, x(T)) = dot(z, x(0)) - sum(dot(z, g(t)), t, 0, T - 1)
    """
    if goal.op != "matrix_eq":
        return None
    gap = matrix_sub(*goal.args)
    probe = fresh(Term("matrix", *gap.shape, value="z"), scope.symbols | goal.free)
    term, laws = opened(scope, probe, gap)
    if not laws:
        return None
    shown = restated(eq(dot(probe, gap)), scope.prove(eq(term)), *laws)
    own = memoised.specialise(generalised(probe, TRUE, shown), gap)
    return restated(goal, vanishes(gap, restated(le(norm2(gap)), own)))


def inner_products(scope: Scope, goal: Term) -> Iterator[Fact]:
    """An inner product with a sum, as a sum. In an equation a square counts as one.

    Before: dot(u, sum(g(t), t, 1, T)/T)
    After: sum(dot(u/T, g(t)), t, 1, T)
    """
    for atom in parts_with(goal, "dot", "trace", "entry", *["norm2"] * (goal.op == "eq")):
        for other, side in _factors(atom) if has_op(atom, "matrix_sum") else ():
            term, laws = opened(scope, other, side)
            if laws:
                yield restated(eq(atom, term), *laws)
                break


def _factors(atom: Term) -> list[tuple[Term, Term]]:
    """Each way to write an atom as an inner product."""
    matrix = atom.args[0]
    if atom.op == "trace":
        return [(Term("identity", matrix.shape[0]), matrix)]
    if atom.op == "entry":
        row, column = (
            Term("unit", *each) for each in zip(matrix.shape, atom.args[1:], strict=True)
        )
        return [(Term("moment", row, column), matrix)]
    return [(matrix, atom.args[-1]), (atom.args[-1], matrix)]


def opened(scope: Scope, other: Term, matrix: Term) -> tuple[Term, list[Fact]]:
    """The inner product, with each sum that the matrix is linear in outside; and the laws used."""
    args = matrix.args
    match matrix.op:
        case "matrix_sum":
            i, span = scope.fresh("i", "integer", other, matrix), span_of(matrix)
            values = {summand(i): member(matrix, i), W: other, M: span.first, J: span.last}
            return span.total(i, dot(other, member(matrix, i))), [
                at(sum_laws.dot_with_sum(), values)
            ]
        case "matrix_add" if has_op(matrix, "matrix_sum"):
            parts = [opened(scope, other, arg) for arg in args]
            return add(*(term for term, _ in parts)), [law for _, laws in parts for law in laws]
        case "scale":
            return opened(scope, Term("scale", args[0], other), args[1])
        case "transpose":
            return opened(scope, Term("transpose", other), args[0])
        case "moment":
            return opened(scope, other, Term("matrix_mul", args[0], Term("transpose", args[1])))
        case "matrix_mul" if has_op(matrix, "matrix_sum"):
            place = next(k for k, arg in enumerate(args) if has_op(arg, "matrix_sum"))
            turned = [Term("transpose", arg) for arg in args]
            around = *reversed(turned[:place]), other, *reversed(turned[place + 1 :])
            return opened(scope, Term("matrix_mul", *around), args[place])
    return dot(other, matrix), []
