"""The laws of matrices, derived from the textbook when first needed."""

from collections.abc import Callable
from fractions import Fraction
from functools import cache

from certiform.verify.kernel import axioms, rules
from certiform.verify.kernel.building import (
    ONE,
    ZERO,
    all_of,
    eq,
    ge,
    le,
    mul,
    ne,
    number,
    variable,
)
from certiform.verify.kernel.rules import Fact
from certiform.verify.kernel.substitution import fresh, substitute
from certiform.verify.kernel.terms import Term
from certiform.verify.prover.engine.scope import restated
from certiform.verify.prover.laws import inference
from certiform.verify.prover.laws.deriving import (
    INDEX,
    A,
    B,
    C,
    K,
    M,
    N,
    R,
    X,
    algebraic,
    at,
    inductive,
    parts,
    prove,
)
from certiform.verify.prover.laws.range_laws import added_up, one_more
from certiform.verify.prover.laws.vector_laws import (
    U,
    W,
    cauchy_schwarz,
    dot,
    norm2,
    norm_positive,
    substituting,
    vanishes,
)
from certiform.verify.prover.numbers.atoms import replaced
from certiform.verify.prover.numbers.words import matrix_sub, times, turned, zeros

T = variable("t", "integer")
Q, S = axioms.Q, Term("matrix", N, N, value="R")
P = Term("matrix", R, R, value="P")
V = Term("matrix", R, M, value="V")


def psd(matrix: Term) -> Term:
    return Term("psd", matrix)


def root(matrix: Term) -> Term:
    return Term("svd_power", matrix, number(Fraction(1, 2)))


def identity(like: Term) -> Term:
    return Term("identity", like.shape[0])


def root_equations(positive: Fact) -> tuple[Fact, Fact]:
    """From psd(Q), for its root R: Rᵀ = R, and R·R = Q."""
    square, symmetric = parts(at("psd-root", {Q: positive.formula.args[0]}, positive))
    return symmetric, square


@cache
def symmetric() -> Fact:
    """psd(Q) implies Qᵀ = Q."""
    mirror, square = root_equations(rules.assume(psd(Q)))
    other = at(transposes(), {U: matrix_sub(Q, square.formula.args[0])}, square)
    return prove(eq(turned(Q), Q), psd(Q), by=[other], rewriting=[mirror, square])


def transposes() -> Fact:
    return substituting(eq(U, zeros(U)), eq(turned(U), zeros(turned(U))))


def no_multiple() -> Fact:
    return substituting(eq(X), eq(Term("scale", X, U), zeros(U)))


def by_columns(square: Term, of_unit: Callable[[Term], Fact], *beside: Term) -> Fact:
    """trace(square) ≥ 0, from eᵀ·square·e ≥ 0 for a unit vector e. It is new `beside` these."""
    size = square.shape[0]
    i = fresh(INDEX, square.free.union(*(term.free for term in beside)))
    unit = Term("unit", size, i)
    entry = restated(ge(Term("trace", times(turned(unit), square, unit))), of_unit(unit))
    by = added_up(i, ONE, size, entry), at("trace-entries", {Q: square})
    return restated(ge(Term("trace", square)), *by)


@cache
def submultiplicative() -> Fact:
    """‖U·V‖² ≤ ‖U‖²·‖V‖²."""

    def of_unit(unit: Term) -> Fact:
        x = times(V, unit)
        bound = at(cauchy_schwarz(), {U: U, W: times(U, x, turned(x))})
        law = algebraic(le(A, B), ge(B), le(mul(A, A), mul(A, B)))
        both = inference.product(norm_positive(U), norm_positive(x))
        return at(law, {A: norm2(times(U, x)), B: mul(norm2(U), norm2(x))}, both, bound)

    gap = matrix_sub(Term("scale", norm2(U), identity(V)), times(turned(U), U))
    shown = by_columns(times(turned(V), gap, V), of_unit)
    return restated(le(norm2(times(U, V)), mul(norm2(U), norm2(V))), shown)


def tested(matrix: Term, mirrored: Fact, tester: Term, positive: Fact) -> Fact:
    """psd(matrix), from its symmetry and from ⟨W, matrix·W⟩ ≥ 0 for an arbitrary W, the tester."""
    law = at("psd-test", {Q: matrix})
    worst = matrix_sub(identity(matrix), Term("svd_power", matrix, ZERO))
    if tester.shape[1] == ONE:
        square = times(turned(worst), matrix, worst)
        shown = by_columns(
            square,
            lambda unit: rules.instance(positive, {tester: times(worst, unit)}),
            *positive.assumptions,
        )
    else:
        shown = with_columns(positive, tester, worst)
    return rules.detach(law, restated(law.formula.args[0], mirrored, shown))


def with_columns(fact: Fact, arbitrary: Term, value: Term) -> Fact:
    """An instance, for a matrix whose number of columns is arbitrary too."""
    columns = {arbitrary.shape[1]: value.shape[1]}
    return rules.instance(fact, {**columns, substitute(arbitrary, columns): value})


@cache
def gram() -> Fact:
    """psd(UᵀU)."""
    square = times(turned(U), U)
    positive = restated(ge(dot(V, times(square, V))), norm_positive(times(U, V)))
    return tested(square, restated(eq(turned(square), square)), V, positive)


def _form(positive: Fact, one: Term, other: Term) -> tuple[Fact, Fact]:
    """From psd(Q): ⟨one, Q·one⟩ ≥ 0, and Cauchy and Schwarz's inequality for that form."""
    [matrix], equations = positive.formula.args, list(root_equations(positive))
    a, b, c = (dot(u, times(matrix, w)) for u, w in ((one, one), (one, other), (other, other)))
    u, w = times(root(matrix), one), times(root(matrix), other)
    bound = at(cauchy_schwarz(), {U: u, W: w})
    return prove(ge(a), by=[norm_positive(u)], rewriting=equations), prove(
        le(mul(b, b), mul(a, c)), by=[bound], rewriting=equations
    )


@cache
def between_bounds() -> Fact:
    """If Q and c·I − a·Q are positive semidefinite, and a ≥ 0, then so is their product."""
    other = matrix_sub(Term("scale", C, identity(Q)), Term("scale", A, Q))
    given = all_of(psd(Q), psd(other), ge(A))
    first, second, sign = map(rules.assume, given.args)
    mirror, moved = rules.detach(symmetric(), first), times(Q, W)
    facts = [*_form(first, W, moved), _form(first, moved, W)[0], norm_positive(W)]
    facts += [_form(second, W, W)[0], _form(second, moved, W)[0], norm_positive(moved)]
    facts.append(at(cauchy_schwarz(), {U: W, W: moved}))
    m0, m1, m2, m3 = names = [variable(f"m{k}") for k in range(4)]
    conditions = [*map(ge, (A, *names)), le(mul(m2, m2), mul(m1, m3)), le(mul(m1, m1), mul(m0, m2))]
    conditions += [ge(mul(C, m0), mul(A, m1)), ge(mul(C, m2), mul(A, m3))]
    moments = {m: dot(W, times(*[Q] * k, W)) for k, m in enumerate(names)}
    law = rules.instance(algebraic(ge(mul(C, m1), mul(A, m2)), *conditions), moments)
    whole = times(Q, other)
    positive = prove(ge(dot(W, times(whole, W))), by=[law, sign, *facts], rewriting=[mirror])
    mirrored = prove(eq(turned(whole), whole), rewriting=[mirror])
    return rules.discharge(given, tested(whole, mirrored, W, positive))


def power(matrix: Term, exponent: Term) -> Term:
    return Term("matrix_power", matrix, exponent)


def _on_exponent(wanted: Term, bases: tuple[Term, ...], *equations: Fact) -> Fact:
    """An equation in `K` at the exponent `T`, assuming that it is not negative."""
    begun = rules.assume(ge(K))
    steps = [at(one_more("matrix_product", base, K, ONE), {}, begun) for base in bases]
    law = inductive(
        wanted, ZERO, ge(T), rewriting=[*steps, rules.assume(wanted), *equations], last=T
    )
    return rules.detach(law, rules.assume(ge(T)))


@cache
def power_passes() -> Fact:
    """Q·U = U·P gives Qᵗ·U = U·Pᵗ."""
    passes = eq(times(Q, U), times(U, P))
    wanted = eq(times(power(Q, K), U), times(U, power(P, K)))
    return rules.discharge(
        all_of(passes, ge(T)), _on_exponent(wanted, (Q, P), rules.assume(passes))
    )


@cache
def power_transposed() -> Fact:
    """(Qᵗ)ᵀ = (Qᵀ)ᵗ."""
    mirror = turned(Q)
    own = at(power_passes(), {T: K, **dict.fromkeys((Q, U, P), mirror)}, rules.assume(ge(K)))
    commutes = restated(eq(*own.formula.args[::-1]), own)
    wanted = eq(turned(power(Q, K)), power(mirror, K))
    return rules.discharge(ge(T), _on_exponent(wanted, (Q, mirror), commutes))


@cache
def orthogonal_units() -> Fact:
    """Unit vectors at different places `M` and `R` are orthogonal."""
    one, other = Term("unit", N, M), Term("unit", N, R)
    counting = Term("diag", axioms.i, N, N, axioms.i)
    left, right = (
        times(times(turned(one), counting), other),
        times(turned(one), times(counting, other)),
    )
    generic = Term("matrix", N, N, value="D")
    same = restated(
        eq(*(Term("trace", replaced(side, {counting: generic})) for side in (left, right)))
    )
    inner = times(turned(one), other)
    law = algebraic(eq(mul(X, X)), ne(A, B), eq(mul(A, X), mul(B, X)))
    given = rules.assume(ne(M, R)), rules.instance(same, {generic: counting})
    short = at(law, {A: M, B: R, X: Term("trace", inner)}, *given)
    return rules.discharge(ne(M, R), vanishes(inner, short))
