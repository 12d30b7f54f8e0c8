"""The laws of inner products. They hold for matrices of one shape too."""

from functools import cache

from certiform.verify.kernel import axioms, rules
from certiform.verify.kernel.building import ONE, add, eq, ge, implies, le, mul, sub
from certiform.verify.kernel.rules import Fact
from certiform.verify.kernel.terms import Term
from certiform.verify.prover.laws.deriving import INDEX, J, K, M, N, R, at, inductive, prove
from certiform.verify.prover.laws.range_laws import one_more, over
from certiform.verify.prover.numbers.words import matrix_sub, zeros

U, W = (Term("matrix", N, R, value=name) for name in "UW")


def norm2(vector: Term) -> Term:
    return Term("norm2", vector)


def dot(one: Term, other: Term) -> Term:
    return Term("dot", one, other)


def norm_positive(vector: Term) -> Fact:
    """‖vector‖² ≥ 0."""
    return at(_norm_law(ge(norm2(U))), {U: vector})


def vanishes(vector: Term, short: Fact) -> Fact:
    """From ‖vector‖² ≤ 0: vector = 0."""
    return at(_norm_law(implies(le(norm2(U)), eq(U, zeros(U)))), {U: vector}, short)


@cache
def _norm_law(formula: Term) -> Fact:
    return prove(formula, by=[at("norm-positive", {axioms.U: U})])


def orthogonal(vector: Term, equation: Fact) -> Fact:
    """From u = 0: ⟨vector, u⟩ = 0."""
    law = substituting(eq(U, zeros(U)), eq(dot(W, U)))
    return at(law, {U: equation.formula.args[0], W: vector}, equation)


@cache
def substituting(equation: Term, conclusion: Term) -> Fact:
    """An equation implies a formula that it makes trivial."""
    return prove(conclusion, equation, rewriting=[rules.assume(equation)])


@cache
def cauchy_schwarz() -> Fact:
    """⟨U, W⟩² ≤ ‖U‖²·‖W‖², from the squares of two combinations."""
    a, b, c = norm2(U), dot(U, W), norm2(W)
    mixed = (
        matrix_sub(Term("scale", x, U), Term("scale", y, W)) for x, y in ((c, b), (b, add(a, ONE)))
    )
    return prove(le(mul(b, b), mul(a, c)), by=map(norm_positive, (U, W, *mixed)))


@cache
def dot_with_sum() -> Fact:
    """⟨W, ΣA(i)⟩ less Σ⟨W, A(i)⟩ is 0, unless the range from `M` to `J` runs backwards."""
    product, before = dot(W, summand()), sub(M, ONE)
    gap = sub(dot(W, over("matrix_sum", summand(), K)), over("sum", product, K))
    longer = at(one_more("matrix_sum", summand()), {}, rules.assume(ge(K, before)))
    by = [one_more("sum", product)]
    return inductive(eq(gap), before, le(before, J), by=by, rewriting=[longer], last=J)


def summand(index: Term = INDEX) -> Term:
    return Term("matrix", N, R, index, value="A")
