"""Small laws that put facts together by their shape, so that the kernel expands nothing."""

from collections.abc import Sequence
from functools import cache

from certiform.verify.kernel import rules
from certiform.verify.kernel.building import (
    MINUS_ONE,
    ONE,
    ZERO,
    add,
    all_of,
    eq,
    ge,
    gt,
    implies,
    mul,
    ne,
    power,
    variable,
)
from certiform.verify.kernel.rules import Fact, RefusedError
from certiform.verify.kernel.terms import Term
from certiform.verify.prover.engine import memoised
from certiform.verify.prover.engine.scope import restated
from certiform.verify.prover.laws.deriving import B, X, Y, algebraic, at, prove


def product(left: Fact, right: Fact) -> Fact:
    """From two comparisons with 0, each by ≥ or >, or the second by =: that of their product."""
    one, other = left.formula, right.formula
    op = other.op if other.op in ("eq", one.op) else "ge"
    law = algebraic(_like(op, mul(X, Y)), _like(one.op, X), _like(other.op, Y))
    return at(law, {X: one.args[0], Y: other.args[0]}, left, right)


def _like(op: str, term: Term) -> Term:
    return Term(op, term, ZERO)


def multiple(factor: Term, equation: Fact) -> Fact:
    """From y = 0: factor·y = 0."""
    return at(algebraic(eq(mul(X, Y)), eq(Y)), {X: factor, Y: equation.formula.args[0]}, equation)


def cancelled(factor: Fact, fact: Fact) -> Fact:
    """From x > 0 and x·y ≥ 0: y ≥ 0. From x ≠ 0 and x·y = 0: y = 0."""
    op, (x, y) = fact.formula.op, fact.formula.args[0].args
    law = algebraic(_like(op, Y), _like(factor.formula.op, X), _like(op, mul(X, Y)))
    return at(law, {X: x, Y: y}, factor, fact)


def squared(base: Term, nonzero: Fact | None = None) -> Fact:
    if nonzero:
        return at(algebraic(gt(power(X, 2)), ne(X)), {X: base}, nonzero)
    return memoised.instance(algebraic(ge(power(X, 2))), {X: base})


def summed(total: Term, parts: Sequence[Fact], identity: Fact | None = None) -> Fact:
    """The sign of `total`, which is the sum of the left sides of some comparisons with 0.

    The `identity` is `excess(...) = 0`. With none, the normal form must show that.
    """
    terms = [part.formula.args[0] for part in parts]
    law, names = _sum_law(tuple(part.formula.op for part in parts))
    identity = identity or restated(eq(excess(total, parts)))
    return at(law, {Y: total, **dict(zip(names, terms, strict=True))}, identity, *parts)


def excess(total: Term, parts: Sequence[Fact]) -> Term:
    return _excess(total, [part.formula.args[0] for part in parts])


def _excess(total: Term, terms: Sequence[Term]) -> Term:
    return add(total, mul(MINUS_ONE, add(*terms)))


@cache
def _sum_law(ops: tuple[str, ...]) -> tuple[Fact, list[Term]]:
    names = [variable(f"a{at}") for at in range(len(ops))]
    given = all_of(eq(_excess(Y, names)), *map(_like, ops, names))
    op = "eq" if set(ops) <= {"eq"} else "ge"
    return restated(implies(given, _like(op, Y))), names


def inverse(atom: Term, nonzero: Fact) -> Fact:
    """From x ≠ 0: x·(1/x) − 1 = 0."""
    law = algebraic(eq(add(mul(X, power(X, -1)), MINUS_ONE)), ne(X))
    return at(law, {X: atom.args[0]}, nonzero)


def root(atom: Term, positive: Fact) -> Fact:
    """From x ≥ 0: (√x)² − x = 0."""
    square = mul(atom.with_args(X, atom.args[1]), atom.with_args(X, atom.args[1]))
    return at(algebraic(eq(_excess(square, [X])), ge(X)), {X: atom.args[0]}, positive)


def by_cases(goal: Term, proofs: Sequence[Fact], cover: Fact | None) -> Fact:
    """From "each case implies the goal", and from "one of the cases holds"."""
    if cover is None:
        raise RefusedError("the cases are not shown to cover everything")
    return restated(goal, cover, *proofs)


@cache
def cleared(degree: int) -> Fact:
    """A polynomial in 1/b, with the `coefficient`s, is 0 if b^degree times it is."""
    inverse, span = power(B, MINUS_ONE), range(degree + 1)
    before = add(*(mul(coefficient(k), power(inverse, k)) for k in span))
    after = add(*(mul(coefficient(k), power(B, degree - k)) for k in span))
    scaling = multiple(power(inverse, degree), rules.assume(eq(after)))
    cancelling = prove(eq(mul(B, inverse), ONE), by=[rules.assume(ne(B))])
    return prove(eq(before), ne(B), eq(after), by=[scaling], rewriting=[cancelling])


def coefficient(k: int) -> Term:
    return variable(f"c{k}")
