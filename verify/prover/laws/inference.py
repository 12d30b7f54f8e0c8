"""Small laws that put facts together by their shape, so that the kernel expands nothing."""

from collections.abc import Mapping, Sequence
from functools import cache

from certiform.verify.kernel import axioms, rules
from certiform.verify.kernel.building import (
    MINUS_ONE,
    ZERO,
    add,
    all_of,
    conjuncts,
    eq,
    ge,
    gt,
    implies,
    le,
    mul,
    ne,
    power,
    variable,
)
from certiform.verify.kernel.rules import Fact, RefusedError
from certiform.verify.kernel.substitution import substitute
from certiform.verify.kernel.terms import Term
from certiform.verify.prover.engine import memoised
from certiform.verify.prover.engine.scope import restated
from certiform.verify.prover.laws.exp_log import X, Y, algebraic

_U = axioms.U
_W = Term("matrix", *_U.shape, value="W")


def minus(left: Term, right: Term) -> Term:
    return Term("matrix_add", left, Term("scale", MINUS_ONE, right))


def zeros(like: Term) -> Term:
    return Term("zeros", *like.shape)


def used(law: Fact, values: Mapping[Term, Term], *conditions: Fact) -> Fact:
    """The conclusion of an instance of a law, given the facts that its conditions are."""
    fact = memoised.instance(law, values)
    return memoised.detach(fact, restated(fact.formula.args[0], *conditions))


def about_vectors(law: Fact, values: Mapping[Term, Term]) -> Fact:
    """An instance of a law whose matrices all have one shape, with that shape put in first."""
    head, body = next(pair for pair in values.items() if pair[0].shape)
    sizes = {s: t for s, t in zip(head.shape, body.shape, strict=True) if s.op == "variable"}
    named = {substitute(each, sizes) if each.shape else each: v for each, v in values.items()}
    return memoised.instance(law, sizes | named)


def product(left: Fact, right: Fact) -> Fact:
    """From two comparisons with 0, each by ≥ or >, or the second by =: that of their product."""
    one, other = left.formula, right.formula
    op = other.op if other.op in ("eq", one.op) else "ge"
    law = algebraic(_like(op, mul(X, Y)), _like(one.op, X), _like(other.op, Y))
    return used(law, {X: one.args[0], Y: other.args[0]}, left, right)


def _like(op: str, term: Term) -> Term:
    return Term(op, term, ZERO)


def multiple(factor: Term, equation: Fact) -> Fact:
    """From y = 0: factor·y = 0."""
    return used(algebraic(eq(mul(X, Y)), eq(Y)), {X: factor, Y: equation.formula.args[0]}, equation)


def cancelled(factor: Fact, fact: Fact) -> Fact:
    """From x > 0 and x·y ≥ 0: y ≥ 0. From x ≠ 0 and x·y = 0: y = 0."""
    op, (x, y) = fact.formula.op, fact.formula.args[0].args
    law = algebraic(_like(op, Y), _like(factor.formula.op, X), _like(op, mul(X, Y)))
    return used(law, {X: x, Y: y}, factor, fact)


def squared(base: Term, nonzero: Fact | None = None) -> Fact:
    if nonzero:
        return used(algebraic(gt(power(X, 2)), ne(X)), {X: base}, nonzero)
    return memoised.instance(algebraic(ge(power(X, 2))), {X: base})


def summed(total: Term, parts: Sequence[Fact], identity: Fact | None = None) -> Fact:
    """The sign of `total`, which is the sum of the left sides of some comparisons with 0.

    The `identity` is `excess(...) = 0`. With none, the normal form must show that.
    """
    terms = [part.formula.args[0] for part in parts]
    law, names = _sum_law(tuple(part.formula.op for part in parts))
    identity = identity or restated(eq(excess(total, parts)))
    return used(law, {Y: total, **dict(zip(names, terms, strict=True))}, identity, *parts)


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


def norm_positive(vector: Term) -> Fact:
    """‖vector‖² ≥ 0."""
    return about_vectors(_norm_laws()[0], {_U: vector})


def vanishes(vector: Term, short: Fact) -> Fact:
    """From ‖vector‖² ≤ 0: vector = 0."""
    law = about_vectors(_norm_laws()[1], {_U: vector})
    return memoised.detach(law, restated(law.formula.args[0], short))


@cache
def _norm_laws() -> tuple[Fact, Fact]:
    fact = rules.textbook("norm-positive")
    positive, _ = conjuncts(fact.formula)
    return restated(positive, fact), restated(
        implies(le(Term("norm2", _U)), eq(_U, zeros(_U))), fact
    )


def orthogonal(vector: Term, equation: Fact) -> Fact:
    """From u = 0: ⟨vector, u⟩ = 0."""
    law = about_vectors(_orthogonal_law(), {_U: equation.formula.args[0], _W: vector})
    return memoised.detach(law, equation)


@cache
def _orthogonal_law() -> Fact:
    return by_rewriting(eq(_U, zeros(_U)), eq(Term("dot", _W, _U)))


def by_rewriting(equation: Term, conclusion: Term) -> Fact:
    """An equation implies a formula that it makes trivial."""
    return rules.discharge(equation, rules.arithmetic(conclusion, (), [rules.assume(equation)], 0))


def inverse(atom: Term, nonzero: Fact) -> Fact:
    """From x ≠ 0: x·(1/x) − 1 = 0."""
    law = algebraic(eq(add(mul(X, power(X, -1)), MINUS_ONE)), ne(X))
    return used(law, {X: atom.args[0]}, nonzero)


def root(atom: Term, positive: Fact) -> Fact:
    """From x ≥ 0: (√x)² − x = 0."""
    square = mul(atom.with_args(X, atom.args[1]), atom.with_args(X, atom.args[1]))
    return used(algebraic(eq(_excess(square, [X])), ge(X)), {X: atom.args[0]}, positive)


def by_cases(goal: Term, proofs: Sequence[Fact], cover: Fact | None) -> Fact:
    """From "each case implies the goal", and from "one of the cases holds"."""
    if cover is None:
        raise RefusedError("the cases are not shown to cover everything")
    return restated(goal, cover, *proofs)
