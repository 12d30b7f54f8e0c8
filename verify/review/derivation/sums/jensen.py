"""Bounds a term at an average by an average of terms: Jensen's and the triangle inequality."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

from certiform.verify.kernel.building import ONE, ZERO, add, eq, ge, mul, neg, number, sub
from certiform.verify.kernel.calculus import differentiate
from certiform.verify.kernel.norms import N as NORM
from certiform.verify.kernel.outcomes import almost_surely, is_random, mean
from certiform.verify.kernel.rules import Fact
from certiform.verify.kernel.terms import Term
from certiform.verify.prover.engine.scope import Scope, restated
from certiform.verify.prover.laws import inference, norm_laws, vector_laws
from certiform.verify.prover.laws.deriving import J, M, X
from certiform.verify.prover.laws.mean_laws import beside_tangent
from certiform.verify.prover.laws.vector_laws import dot, summand
from certiform.verify.prover.numbers.atoms import depends
from certiform.verify.review.derivation import ground
from certiform.verify.review.derivation.sums.algebra import Algebra
from certiform.verify.review.derivation.sums.lines import Definitions
from certiform.verify.review.derivation.sums.shapes import (
    Span,
    closed_parts,
    exchanged,
    inside_mean,
    is_unknown,
    linear_in,
    member,
    put,
    span_of,
    unscaled,
)
from certiform.verify.review.derivation.sums.steps import concluded, directly, weighted_total
from certiform.verify.review.derivation.sums.vectors import opened

_SIDES = {"value": 1, "norm2": 1, "norm_in": 1, "exp": 1, "log": -1}


class Bound(NamedTuple):
    """An atom is on one side of `total`/`weight`, if the span has terms. `prove` shows that."""

    total: Term
    weight: Term
    span: Span
    prove: Callable[[Scope, Term], Fact]


class _Average(NamedTuple):
    """`node` is `factor` times `total`, the sum over the `counter` of `share`·`point`."""

    node: Term
    factor: Term
    total: Term
    counter: Term
    share: Term
    point: Term

    @property
    def weight(self) -> Term:
        span = span_of(self.total)
        return span.length if self.share == ONE else span.total(self.counter, self.share)


def side_of(atom: Term) -> int:
    """1 if a term may be convex in what it is taken at, -1 if concave, and otherwise 0."""
    if atom.op == "mean":
        _, inner = linear_in(inside_mean(atom), lambda x: x.op != "number" and is_random(x))
        return next(map(side_of, inner), 0)
    if atom.op == "pow" and atom.args[1].op == "number" and not _is_length(atom):
        return -1 if 0 < atom.args[1].value < 1 else 1
    return 1 if _is_length(atom) else _SIDES.get(atom.op, 0)


def bounds(scope: Scope, atom: Term) -> Iterator[Bound]:
    """From above, if the atom is convex.

    Before: f(sum(x(k), k, 1, n)/n)
    After: sum(f(x(k)), k, 1, n)/n
    """
    body, side = inside_mean(atom), side_of(atom)
    if _is_length(atom):
        yield from _triangle(scope, atom)
        return
    for average in _averages(scope, body):
        whole, span = mul(average.factor, average.weight), span_of(average.total)
        cancels = not Algebra(average.counter).read(sub(ONE, whole))
        is_one = cancels or bool(is_unknown(whole) and ground.from_premises(scope, eq(whole, ONE)))
        if not is_one and atom.op in ("exp", "log"):
            continue
        point = average.point if is_one else _times(whole, average.point)
        there = exchanged(body, {average.node: point})
        total = span.total(average.counter, mul(average.share, there))
        if atom.op == "mean":
            claim = ge(mul(number(side), sub(total, mul(average.weight, body))))
            total = span.total(average.counter, mul(average.share, mean(there)))
            yield Bound(total, average.weight, span, partial(_in_the_mean, claim, span))
        else:
            prove = partial(_by_tangent, atom, average, point, is_one, side)
            yield Bound(total, average.weight, span, prove)


def _times(factor: Term, term: Term) -> Term:
    return Term("scale", factor, term) if term.shape else mul(factor, term)


def _averages(scope: Scope, body: Term) -> Iterator[_Average]:
    """The first sum inside a term, with its own weights and with equal ones."""
    definitions = Definitions(scope.stated)
    for node in closed_parts(body)[1:]:
        factor, total = unscaled((node.op == "matrix" and definitions.of(node)) or node)
        if total.op in ("sum", "matrix_sum"):
            i = scope.fresh("i", "integer", body, total)
            term = member(total, i)
            if term.op in ("scale", "mul"):
                share, *others = term.args
                point = others[0] if term.shape else mul(*others)
                yield from [_Average(node, factor, total, i, share, point)] * depends(share, i)
            yield _Average(node, factor, total, i, ONE, term)
            return


def _in_the_mean(claim: Term, span: Span, scope: Scope, goal: Term) -> Fact:
    """From the same at each outcome, and not term by term."""
    return scope.knowing(scope.prove(almost_surely(claim))).asking(span.holds(ZERO)).prove(goal)


def _by_tangent(
    atom: Term,
    average: _Average,
    point: Term,
    is_one: bool,
    side: int,
    scope: Scope,
    goal: Term,
) -> Fact:
    """Each term lies beside the tangent at the average, and the tangent's values average out."""
    node, factor, total, i, share, _ = average
    span, slope, there = span_of(total), _slope(atom), exchanged(atom, {node: point})
    pair = dot if node.shape else mul
    gap = mul(number(side), sub(sub(there, atom), sub(pair(slope, point), pair(slope, node))))

    def beside(inner: Scope, wanted: Term) -> Fact:
        if atom.op not in ("exp", "log"):
            return directly(inner, wanted)
        law = beside_tangent(wanted, there.args[0], atom.args[0], atom.op == "exp")
        return restated(wanted, law, directly(inner, law.formula.args[0]))

    facts = weighted_total(scope, i, span, share, gap, beside)
    if node.shape:
        facts += opened(
            scope, slope if is_one else _times(mul(factor, average.weight), slope), total
        )[1]
    if node.op == "matrix":
        same = directly(scope, eq(sub(dot(slope, node), mul(factor, dot(slope, total)))))
        facts.append(inference.multiple(average.weight, same))
    if is_one:
        same = directly(scope, eq(sub(ONE, mul(factor, average.weight))))
        facts.append(inference.multiple(pair(slope, total), same))
    return restated(goal, *facts)


def _knowing(fact: Fact, scope: Scope, goal: Term) -> Fact:
    return directly(scope.knowing(fact), goal)


def _slope(atom: Term) -> Term:
    """Of a curved term in its argument."""
    match atom.op:
        case "value":
            return Term("grad", *atom.args)
        case "norm2":
            return Term("scale", number(2), atom.args[0])
    return put(differentiate(atom.with_args(X, *atom.args[1:]), X), X, atom.args[0])


def _is_length(atom: Term) -> bool:
    is_root = (
        atom.op == "pow"
        and atom.args[0].op == "norm2"
        and atom == vector_laws.norm(atom.args[0].args[0])
    )
    return is_root or atom.op == "norm_in"


def _triangle(scope: Scope, atom: Term) -> Iterator[Bound]:
    """The length of a multiple of a sum plus other vectors is at most the sum of the lengths."""
    is_named = atom.op == "norm_in"
    vector = atom.args[0] if is_named else atom.args[0].args[0]

    def length(term: Term) -> Term:
        return exchanged(atom, {vector: term})

    parts = vector.args if vector.op == "matrix_add" else (vector,)
    for part in parts:
        factor, total = unscaled(part)
        if total.op == "matrix_sum":
            i, span = scope.fresh("i", "integer", atom), span_of(total)
            values = {summand(i): member(total, i), M: span.first, J: span.last}
            laws = norm_laws if is_named else vector_laws
            law = concluded(
                scope,
                laws.triangle_over_a_range(),
                values | ({NORM: atom.args[1]} if is_named else {}),
            )
            others = [x for x in parts if x != part]
            rest = (
                [length(Term("matrix_add", *others) if others[1:] else others[0])] if others else []
            )
            size = next(
                (x for x in (factor, neg(factor)) if ground.evident(scope, ge(x))),
                Term("abs", factor),
            )
            bound = add(mul(size, span.total(i, length(member(total, i)))), *rest)
            yield Bound(bound, ONE, span, partial(_knowing, law))
            return
