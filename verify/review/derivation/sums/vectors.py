"""Turns sums of vectors, which the normal form does not see into, into sums of numbers."""

from collections.abc import Iterator

from certiform.verify.kernel.building import ONE, TRUE, add, eq, le, mul
from certiform.verify.kernel.normal import normal
from certiform.verify.kernel.norms import MAX, SUM
from certiform.verify.kernel.operators import FOLDS
from certiform.verify.kernel.rules import Fact
from certiform.verify.kernel.substitution import fresh
from certiform.verify.kernel.terms import Term
from certiform.verify.prover.engine import memoised
from certiform.verify.prover.engine.scope import Scope, restated
from certiform.verify.prover.laws import sum_laws
from certiform.verify.prover.laws.deriving import J, M, at
from certiform.verify.prover.laws.norm_laws import attained
from certiform.verify.prover.laws.sum_laws import COLUMN, OTHER, entry
from certiform.verify.prover.laws.vector_laws import W, dot, norm2, summand, vanishes
from certiform.verify.prover.numbers.atoms import depends, has_op
from certiform.verify.prover.numbers.words import matrix_sub, times, transposed, turns, word_of
from certiform.verify.review.derivation.premises.index import pieces
from certiform.verify.review.derivation.scopes import generalised
from certiform.verify.review.derivation.sums.shapes import (
    Span,
    linear_in,
    member,
    outermost,
    parts_with,
    span_of,
)

_PRODUCTS = "dot", "trace", "norm2"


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


def expansions(scope: Scope, goal: Term) -> Iterator[Fact]:
    """What a premise says of every vector, as a sum over a range of the goal: Parseval's identity.

    Before: norm(u)^2 = sum(c(j)^2, j, 1, n)
    After: sum(dot(v(j), u)^2, j, 1, n) = sum(c(j)^2, j, 1, n)
    """
    spans = {span_of(x) for x in parts_with(goal, "sum", "matrix_sum")}
    outer = sorted(x for x in outermost(goal) if not has_op(x, *FOLDS))
    wanted = goal.args if goal.op == "matrix_eq" else [x for x in outer if x.op in _PRODUCTS]
    for law in (x for fact in scope.stated for x in pieces(fact) if x.formula.op == "every"):
        u, body = law.formula.args
        is_expansion = body.op in ("eq", "matrix_eq") and body.args[0].op in ("matrix", *_PRODUCTS)
        if is_expansion and body.args[1].op in FOLDS and span_of(body.args[1]) in spans:
            for vector in (x for x in outer if x.shape == u.shape):
                there = memoised.specialise(law, vector)
                left, right = there.formula.args
                same = (x for x in wanted if x in outer and normal(x) == normal(left))
                yield from (restated(eq(x, right), there) for x in same)


def coordinates(scope: Scope, goal: Term) -> Iterator[Fact]:
    """Inner products, squares and 1-norms as sums, if the goal has a sum over those entries."""
    sizes = {x.args[2] for x in parts_with(goal, "sum") if has_op(x, "entry")}
    for atom in parts_with(goal, "dot", "norm2", "norm_in") if sizes else ():
        vector, other = atom.args[0], atom.args[-1]
        if vector.shape not in {(size, ONE) for size in sizes}:
            continue
        signed = (
            next((x for x in atom.args if Term("entry_sign", x) in atom.args), None)
            if atom.op == "dot"
            else None
        )
        i, span = scope.fresh("i", "integer", goal), Span(ONE, vector.shape[0])
        if signed or other == SUM:
            vector = signed or vector
            laws = at(sum_laws.one_norm_by_entries(), {COLUMN: vector}), attained(vector, MAX)[1]
            yield restated(eq(atom, span.total(i, Term("abs", entry(vector, i)))), *laws)
        elif other.shape:
            law = at(sum_laws.dot_by_entries(), {COLUMN: vector, OTHER: other})
            yield restated(eq(atom, span.total(i, mul(entry(vector, i), entry(other, i)))), law)


def closed_inner_products(scope: Scope, total: Term) -> Iterator[Fact]:
    """A sum in normal form as one inner product, if only one of its vectors varies."""
    i = scope.fresh("i", "integer", total)
    _, traces = linear_in(normal(member(total, i)), lambda x: x.op == "trace")
    for atom, weight in traces.items():
        for first, *others in turns(word_of(atom)):
            if (
                others
                and first.op != "transpose"
                and not any(depends(x, i) for x in (*others, *([weight] * has_op(weight, "trace"))))
            ):
                vector = first if weight == ONE else Term("scale", weight, first)
                other = times(*transposed(tuple(others)))
                yield from opened(scope, other, span_of(total).total(i, vector))[1]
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
