"""The laws of matrices, derived from the textbook when first needed."""

from collections.abc import Callable, Mapping
from fractions import Fraction
from functools import cache

from certiform.verify.kernel import axioms, rules
from certiform.verify.kernel.building import (
    ONE,
    ZERO,
    add,
    all_of,
    between,
    conjuncts,
    eq,
    from_on,
    ge,
    implies,
    le,
    mul,
    ne,
    number,
    sub,
    variable,
)
from certiform.verify.kernel.obligations import induction_cases
from certiform.verify.kernel.rules import Fact
from certiform.verify.kernel.substitution import fresh, substitute
from certiform.verify.kernel.terms import Term
from certiform.verify.prover.engine import memoised
from certiform.verify.prover.engine.scope import restated
from certiform.verify.prover.laws.exp_log import A, B, C, X, Y, algebraic
from certiform.verify.prover.laws.inference import minus, norm_positive, vanishes, zeros
from certiform.verify.prover.numbers.atoms import replaced
from certiform.verify.prover.numbers.words import times, turned

M, N, R, T = (variable(name, "integer") for name in "mnrt")
Q, S = axioms.Q, Term("matrix", N, N, value="R")
P = Term("matrix", R, R, value="P")
U, W = (Term("matrix", N, R, value=name) for name in "UW")
V = Term("matrix", R, M, value="V")


def at(law: Fact, values: Mapping[Term, Term], *conditions: Fact) -> Fact:
    """An instance of a law, with the sizes that the values have; or its conclusion."""
    shapes = (zip(head.shape, body.shape, strict=True) for head, body in values.items())
    sizes = {size: value for pairs in shapes for size, value in pairs if size.op == "variable"}
    named = {substitute(head, sizes) if head.shape else head: v for head, v in values.items()}
    fact = memoised.instance(law, sizes | named)
    if not conditions:
        return fact
    return memoised.detach(fact, restated(fact.formula.args[0], *conditions))


def rewriting(formula: Term, equations: list[Fact], *premises: Fact) -> Fact:
    return rules.arithmetic(formula, premises, equations, 0)


def norm2(matrix: Term) -> Term:
    return Term("norm2", matrix)


def dot(one: Term, other: Term) -> Term:
    return Term("dot", one, other)


def psd(matrix: Term) -> Term:
    return Term("psd", matrix)


def root(matrix: Term) -> Term:
    return Term("svd_power", matrix, number(Fraction(1, 2)))


def identity(like: Term) -> Term:
    return Term("identity", like.shape[0])


def root_equations(positive: Fact) -> tuple[Fact, Fact]:
    """From psd(Q), for its root R: Rᵀ = R, and R·R = Q."""
    both = at(memoised.textbook("psd-root"), {Q: positive.formula.args[0]}, positive)
    square, symmetric = (restated(part, both) for part in conjuncts(both.formula))
    return symmetric, square


@cache
def symmetric() -> Fact:
    """psd(Q) implies Qᵀ = Q."""
    mirror, square = root_equations(rules.assume(psd(Q)))
    named = restated(eq(Q, square.formula.args[0]), square)
    both = rules.instance(transposes(), {R: N, substitute(U, {R: N}): minus(*named.formula.args)})
    other = rules.detach(both, named)
    return rules.discharge(psd(Q), rewriting(eq(turned(Q), Q), [mirror, square], other))


@cache
def transposes() -> Fact:
    return _from(eq(U, zeros(U)), eq(turned(U), zeros(turned(U))))


@cache
def no_multiple() -> Fact:
    return _from(eq(X), eq(Term("scale", X, U), zeros(U)))


def _from(equation: Term, conclusion: Term) -> Fact:
    return rules.discharge(equation, rewriting(conclusion, [rules.assume(equation)]))


def by_columns(square: Term, of_unit: Callable[[Term], Fact], *beside: Term) -> Fact:
    """trace(square) ≥ 0, from eᵀ·square·e ≥ 0 for a unit vector e. It is new `beside` these."""
    size = square.shape[0]
    i = fresh(axioms.i, square.free.union(*(term.free for term in beside)))
    unit = Term("unit", size, i)
    entry = Term("trace", times(turned(unit), square, unit))
    each = rules.generalise(i, restated(implies(between(ONE, i, size), ge(entry)), of_unit(unit)))
    values = {axioms.m: ONE, axioms.n: size, axioms.f(i): ZERO, axioms.g(i): entry}
    summed = rules.detach(rules.instance(memoised.textbook("sum-termwise"), values), each)
    entries = at(memoised.textbook("trace-entries"), {Q: square})
    return restated(ge(Term("trace", square)), summed, entries)


@cache
def cauchy_schwarz() -> Fact:
    """⟨U, W⟩² ≤ ‖U‖²·‖W‖²."""
    a, b, c = norm2(U), dot(U, W), norm2(W)
    wanted = le(mul(B, B), mul(A, C))
    first = ge(mul(C, sub(mul(A, C), mul(B, B))))
    second = ge(
        add(mul(A, B, B), mul(number(-2), B, B, add(A, ONE)), mul(C, add(A, ONE), add(A, ONE)))
    )
    law = algebraic(wanted, ge(A), ge(C), first, second)
    squares = [
        norm_positive(minus(Term("scale", x, U), Term("scale", y, W)))
        for x, y in ((c, b), (b, add(a, ONE)))
    ]
    return at(law, {A: a, B: b, C: c}, norm_positive(U), norm_positive(W), *squares)


@cache
def submultiplicative() -> Fact:
    """‖U·V‖² ≤ ‖U‖²·‖V‖²."""

    def of_unit(unit: Term) -> Fact:
        x = times(V, unit)
        bound = at(cauchy_schwarz(), {U: U, W: times(U, x, turned(x))})
        law = algebraic(le(A, B), ge(B), le(mul(A, A), mul(A, B)))
        both = at(
            algebraic(ge(mul(X, Y)), ge(X), ge(Y)),
            {X: norm2(U), Y: norm2(x)},
            *map(norm_positive, (U, x)),
        )
        return at(law, {A: norm2(times(U, x)), B: mul(norm2(U), norm2(x))}, both, bound)

    gap = minus(Term("scale", norm2(U), identity(V)), times(turned(U), U))
    shown = by_columns(times(turned(V), gap, V), of_unit)
    return restated(le(norm2(times(U, V)), mul(norm2(U), norm2(V))), shown)


def tested(matrix: Term, mirrored: Fact, tester: Term, positive: Fact) -> Fact:
    """psd(matrix), from its symmetry and from ⟨W, matrix·W⟩ ≥ 0 for an arbitrary W, the tester."""
    law = at(memoised.textbook("psd-test"), {Q: matrix})
    worst = minus(identity(matrix), Term("svd_power", matrix, ZERO))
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
    return rewriting(ge(a), equations, norm_positive(u)), rewriting(
        le(mul(b, b), mul(a, c)), equations, bound
    )


@cache
def between_bounds() -> Fact:
    """If Q and c·I − a·Q are positive semidefinite, and a ≥ 0, then so is their product."""
    other = minus(Term("scale", C, identity(Q)), Term("scale", A, Q))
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
    positive = rewriting(ge(dot(W, times(whole, W))), [mirror], law, sign, *facts)
    mirrored = rewriting(eq(turned(whole), whole), [mirror])
    return rules.discharge(given, tested(whole, mirrored, W, positive))


def power(matrix: Term, exponent: Term) -> Term:
    return Term("matrix_power", matrix, exponent)


def fold_law(op: str, ending: str, index: Term, first: Term, last: Term, body: Term) -> Fact:
    """A sum or a product, one "step" on or where it is "empty"."""
    sizes = dict(zip((axioms.r, axioms.j), body.shape, strict=False))
    member = Term("matrix", *body.shape, index, value="A") if body.shape else axioms.f(index)
    law = memoised.textbook(f"{op.replace('_', '-')}-{ending}")
    return memoised.instance(law, {**sizes, axioms.m: first, axioms.n: last, member: body})


def _on_exponent(wanted: Term, bases: tuple[Term, ...], *equations: Fact) -> Fact:
    """An equation for each exponent `T` from 0 on, whose step is rewriting."""
    claim, begun = from_on(T, ZERO, wanted), rules.assume(ge(T))
    base, step = induction_cases(claim)
    laws = (fold_law("matrix_product", "step", axioms.i, ONE, T, each) for each in bases)
    steps = [rules.detach(law, begun) for law in laws]
    before, after = step.args[1].args
    stepped = rewriting(after, [*steps, rules.assume(wanted), *equations])
    stepped = rules.generalise(T, rules.discharge(before, stepped))
    return rules.specialise(rules.induction(claim, restated(base), stepped), T)


@cache
def power_passes() -> Fact:
    """Q·U = U·P gives Qᵗ·U = U·Pᵗ."""
    passes = eq(times(Q, U), times(U, P))
    wanted = eq(times(power(Q, T), U), times(U, power(P, T)))
    shown = _on_exponent(wanted, (Q, P), rules.assume(passes))
    return rules.discharge(all_of(passes, ge(T)), rules.detach(shown, rules.assume(ge(T))))


@cache
def power_transposed() -> Fact:
    """(Qᵗ)ᵀ = (Qᵀ)ᵗ."""
    begun, mirror = rules.assume(ge(T)), turned(Q)
    own = at(power_passes(), dict.fromkeys((Q, U, P), mirror), begun)
    commutes = restated(eq(*own.formula.args[::-1]), own)
    wanted = eq(turned(power(Q, T)), power(mirror, T))
    shown = _on_exponent(wanted, (Q, mirror), commutes)
    return rules.discharge(ge(T), rules.detach(shown, begun))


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
