"""The laws of inner products. They hold for matrices of one shape too."""

from functools import cache

from certiform.verify.kernel import axioms, classes, rules
from certiform.verify.kernel.building import ONE, add, div, eq, ge, implies, le, mul, number, sub
from certiform.verify.kernel.rules import Fact
from certiform.verify.kernel.terms import Term
from certiform.verify.prover.laws.deriving import INDEX, A, J, K, M, N, R, X, at, inductive, prove
from certiform.verify.prover.laws.range_laws import one_more, over
from certiform.verify.prover.numbers.atoms import sqrt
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


@cache
def isotropic_quadratic() -> dict[str, Fact]:
    """The gradient and the value of a function that is L-smooth and L-strongly convex."""
    function, x, curvature = classes.F, classes.U, classes.L
    member, origin = (
        rules.assume(Term("smooth_strongly_convex", function, curvature, curvature)),
        zeros(x),
    )
    pairs = ({classes.mu: curvature, x: u, classes.V: v} for u, v in ((x, origin), (origin, x)))
    both = [at("smooth-strongly-convex", values, member) for values in pairs]
    slope, at_origin = Term("grad", function, x), Term("grad", function, origin)
    line = Term("matrix_add", at_origin, Term("scale", curvature, x))
    gradient = prove(eq(slope, line), by=[vanishes(matrix_sub(slope, line), both[0])])
    rise = add(dot(at_origin, x), div(mul(curvature, norm2(x)), number(2)))
    parabola = eq(Term("value", function, x), add(Term("value", function, origin), rise))
    return {"grad": gradient, "value": prove(parabola, by=both, rewriting=[gradient])}


def norm(vector: Term) -> Term:
    return sqrt(norm2(vector))


@cache
def dot_below_norms() -> Fact:
    squares = [cauchy_schwarz(), norm_positive(U), norm_positive(W)]
    return prove(le(dot(U, W), mul(norm(U), norm(W))), by=squares)


@cache
def below_norm() -> Fact:
    """‖W‖ ≥ ⟨U, W⟩/x, where ‖U‖ ≤ x."""
    return prove(ge(norm(W), div(dot(U, W), X)), le(norm(U), X), by=[dot_below_norms()])


@cache
def scaled_norm() -> Fact:
    """A bound on ‖U‖ gives one on ‖x·U‖."""
    wanted = le(norm(Term("scale", X, U)), mul(X, A))
    return prove(wanted, ge(X), le(norm(U), A), by=[norm_positive(U)])


@cache
def triangle_over_a_range() -> Fact:
    """‖ΣA(i)‖ ≤ Σ‖A(i)‖, unless the range from `M` to `J` runs backwards."""
    both, before = Term("matrix_add", U, W), sub(M, ONE)
    squares = [dot_below_norms(), *map(norm_positive, (U, W, both))]
    two = prove(le(norm(both), add(norm(U), norm(W))), by=squares)
    total, lengths = over("matrix_sum", summand(), K), norm(summand())
    longer = at(one_more("matrix_sum", summand()), {}, rules.assume(ge(K, before)))
    by = [at(two, {U: total, W: summand(add(K, ONE))}), one_more("sum", lengths)]
    wanted = le(norm(total), over("sum", lengths, K))
    return inductive(wanted, before, le(before, J), by=by, rewriting=[longer], last=J)
