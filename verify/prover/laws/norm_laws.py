"""What holds in every norm, from Hölder's inequality and the direction that attains it."""

from functools import cache

from certiform.verify.kernel import classes, rules
from certiform.verify.kernel.building import (
    ONE,
    ZERO,
    add,
    all_of,
    div,
    dual,
    eq,
    ge,
    gt,
    implies,
    le,
    mul,
    number,
    power,
    sub,
    variable,
)
from certiform.verify.kernel.norms import (
    EUCLIDEAN,
    MAX,
    OPERATOR,
    N,
    U,
    V,
    less,
    norm_in,
    steepest,
)
from certiform.verify.kernel.obligations import monotone_condition
from certiform.verify.kernel.rules import Fact
from certiform.verify.kernel.terms import Term
from certiform.verify.prover.engine.scope import restated
from certiform.verify.prover.laws.deriving import (
    A,
    B,
    C,
    J,
    K,
    M,
    X,
    Y,
    algebraic,
    at,
    inductive,
    parts,
    prove,
)
from certiform.verify.prover.laws.range_laws import one_more, over
from certiform.verify.prover.laws.vector_laws import dot, norm2, norm_positive, summand
from certiform.verify.prover.numbers.words import zeros

L = classes.L


def size(term: Term) -> Term:
    return Term("abs", term)


def scale(factor: Term, matrix: Term) -> Term:
    return Term("scale", factor, matrix)


def not_negative(matrix: Term, norm: Term) -> Fact:
    return at(_not_negative(), {U: matrix, N: norm})


@cache
def _not_negative() -> Fact:
    return restated(ge(norm_in(U, N)), rules.textbook("norm-definite"))


@cache
def of_zero() -> Fact:
    return restated(eq(norm_in(zeros(U), N)), at("norm-definite", {U: zeros(U)}))


def holder(one: Term, other: Term, norm: Term) -> Fact:
    """|⟨one, other⟩| is at most the dual norm of the one times the norm of the other."""
    return at("holder", {U: one, V: other, N: norm})


def direction(matrix: Term, norm: Term) -> Term:
    """The steepest one, under its own name if it has one."""
    named = {MAX: Term("entry_sign", matrix), OPERATOR: Term("svd_power", matrix, ZERO)}
    return named.get(norm) or steepest(matrix, norm)


@cache
def named_direction(norm: Term) -> Fact:
    """steepest(U) is the sign in the max norm, and the polar factor in the operator norm."""
    law = rules.textbook("max-norm" if norm == MAX else "operator-norm")
    return restated(eq(steepest(U, norm), direction(U, norm)), law)


def attained(matrix: Term, norm: Term) -> list[Fact]:
    """The `direction` has a norm of at most 1, and its inner product is the dual norm."""
    own = norm if norm in (MAX, OPERATOR) else N
    return [at(law, {U: matrix, N: norm}) for law in _attained(own)]


@cache
def _attained(norm: Term) -> list[Fact]:
    law, best = at("steepest", {N: norm}), direction(U, norm)
    equations = [] if norm == N else [named_direction(norm)]
    wanted = le(norm_in(best, norm), ONE), eq(dot(U, best), norm_in(U, dual(norm)))
    return [prove(each, by=[law], rewriting=equations) for each in wanted]


@cache
def within_bound() -> Fact:
    """‖V‖ ≤ x gives |⟨U, V⟩| ≤ x·‖U‖*."""
    own, other = norm_in(U, dual(N)), norm_in(V, N)
    by = holder(U, V, N), not_negative(U, dual(N))
    return prove(le(size(dot(U, V)), mul(X, own)), le(other, X), by=by)


def tested(matrix: Term, short: Fact) -> Fact:
    """From ‖v‖ ≤ x: |⟨matrix, v⟩| ≤ x·‖matrix‖*."""
    length, bound = short.formula.args
    return at(within_bound(), {U: matrix, V: length.args[0], N: length.args[1], X: bound}, short)


@cache
def triangle() -> Fact:
    """‖x·U + V‖ ≤ |x|·‖U‖ + ‖V‖: test each part with the direction that attains the whole."""
    whole = Term("matrix_add", scale(X, U), V)
    short, best = attained(whole, dual(N))
    wanted = le(norm_in(whole, N), add(mul(size(X), norm_in(U, N)), norm_in(V, N)))
    return prove(wanted, by=[best, tested(U, short), tested(V, short)])


@cache
def homogeneous() -> Fact:
    """‖x·U‖ = |x|·‖U‖."""
    short, best = attained(U, dual(N))
    by = best, tested(scale(X, U), short), at(triangle(), {V: zeros(U)}), of_zero()
    return prove(eq(norm_in(scale(X, U), N), mul(size(X), norm_in(U, N))), by=by)


@cache
def euclidean() -> Fact:
    """Euclid's norm is the root of the sum of squares."""
    length, (root, _) = norm_in(U, EUCLIDEAN), parts(rules.textbook("euclidean-norm"))
    wanted = all_of(root.formula, eq(power(length, 2), norm2(U)))
    return prove(wanted, by=[root, norm_positive(U)])


@cache
def direction_square() -> Fact:
    """‖U‖² ≤ c gives ‖x·U‖² ≤ x²·c."""
    wanted = le(power(norm_in(scale(X, U), N), 2), mul(X, X, C))
    return prove(wanted, le(power(norm_in(U, N), 2), C), by=[homogeneous()])


def generic(kind: str, is_wide: bool) -> tuple[Term, Term, Term, Term]:
    """A function in a smooth class, two of its points, and its norm."""
    member = Term(kind, classes.F, *classes.CLASSES[kind].parameters)
    terms = member, classes.U, classes.V
    member, u, v = map(classes.widened, terms) if is_wide else terms
    return member, u, v, N if kind == "smooth_in" else EUCLIDEAN


def _fact(name: str, is_wide: bool) -> str:
    return name.replace("_", "-") + classes.OF_MATRICES * is_wide


@cache
def lipschitz(kind: str, is_wide: bool) -> Fact:
    """In a smooth class, L > 0 and ‖∇f(U) − ∇f(V)‖* ≤ L·‖U − V‖."""
    member, u, v, norm = generic(kind, is_wide)
    step, change = less(u, v), less(*(Term("grad", member.args[0], x) for x in (u, v)))
    by = [at(_fact(kind, is_wide), {}, rules.assume(member))]
    wanted = all_of(gt(L), le(norm_in(change, dual(norm)), mul(L, norm_in(step, norm))))
    if norm == N:
        return prove(wanted, member, by=by)
    # The two inequalities add up to one between these three numbers.
    by.append(at(_fact(kind, is_wide), {u: v, v: u}, rules.assume(member)))
    form, own = classes.CLASSES[kind].forms[0], classes.CLASSES[kind].conditions
    total = add(mul(form.gap, B), mul(number(2), add(*map(mul, form[1:], (A, B, C)))))
    squares = eq(mul(X, X), A), eq(mul(Y, Y), C), ge(X), ge(Y), le(size(B), mul(X, Y))
    law = algebraic(le(Y, mul(L, X)), own, ge(total), *squares)
    values = {A: norm2(step), B: dot(change, step), C: norm2(change)}
    values |= {X: norm_in(step, norm), Y: norm_in(change, norm)}
    by += [at(euclidean(), {U: each}) for each in (step, change)]
    by += [not_negative(step, norm), not_negative(change, norm), holder(change, step, norm)]
    return rules.discharge(member, restated(wanted, at(law, values, *by), *by))


@cache
def descent(kind: str, is_wide: bool) -> Fact:
    """The descent lemma: ‖U − V‖² ≤ a gives |f(U) − f(V) − ⟨∇f(V), U − V⟩| ≤ L·a/2.

    Along the segment, the slope of f differs from its first by at most L·s·‖U − V‖².
    """
    member, u, v, norm = generic(kind, is_wide)
    f, s, step, known = member.args[0], variable("s"), less(u, v), rules.assume(member)
    there, length = Term("matrix_add", v, scale(s, step)), norm_in(step, norm)
    change = less(Term("grad", f, there), Term("grad", f, v))
    slow = at(lipschitz(kind, is_wide), {u: there}, known)
    facts = [slow, holder(change, step, norm), not_negative(step, norm)]
    facts.append(at(homogeneous(), {X: s, U: step, N: norm}))
    law = algebraic(
        implies(gt(s), le(size(A), mul(L, s, X, X))),
        *(le(size(A), mul(B, X)), le(B, mul(L, C)), eq(C, mul(size(s), X)), ge(X)),
    )
    values = {A: dot(change, step), B: norm_in(change, dual(norm)), X: length}
    slope = at(law, values | {C: norm_in(scale(s, step), norm)}, *facts)
    is_smooth = at(_fact(f"{kind}-differentiable", is_wide), {}, known)
    rise = sub(Term("value", f, there), mul(s, dot(Term("grad", f, v), step)))
    room, ends = div(mul(L, s, s, length, length), number(2)), []
    for height in sub(room, rise), add(room, rise):
        needed = restated(monotone_condition(height, s, ZERO, ONE, False), slope, is_smooth)
        ends.append(rules.monotone(height, s, ZERO, ONE, False, needed))
    gap = sub(sub(Term("value", f, u), Term("value", f, v)), dot(Term("grad", f, v), step))
    wider = at(algebraic(le(mul(L, X), mul(L, A)), gt(L), le(X, A)), {X: power(length, 2)})
    wanted = le(size(gap), div(mul(L, A), number(2)))
    positive = at(lipschitz(kind, is_wide), {}, known)
    return prove(wanted, member, le(power(length, 2), A), by=[*ends, wider, positive])


@cache
def triangle_over_a_range() -> Fact:
    """‖ΣA(i)‖ ≤ Σ‖A(i)‖, unless the range from `M` to `J` runs backwards."""
    before, lengths = sub(M, ONE), norm_in(summand(), N)
    total = over("matrix_sum", summand(), K)
    longer = at(one_more("matrix_sum", summand()), {}, rules.assume(ge(K, before)))
    by = [at(triangle(), {X: ONE, U: total, V: summand(add(K, ONE))}), one_more("sum", lengths)]
    by.append(at(of_zero(), {U: total}))
    wanted = le(norm_in(total, N), over("sum", lengths, K))
    return inductive(wanted, before, le(before, J), by=by, rewriting=[longer], last=J)
