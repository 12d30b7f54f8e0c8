"""The laws of eigenvalues and singular values, from their order and Loewner's."""

from functools import cache

from certiform.verify.kernel import rules
from certiform.verify.kernel.building import (
    ONE,
    ZERO,
    add,
    all_of,
    between,
    div,
    eq,
    ge,
    gt,
    implies,
    le,
    mul,
    neg,
    number,
    sub,
    variable,
)
from certiform.verify.kernel.norms import (
    EUCLIDEAN,
    OPERATOR,
    Q,
    R,
    U,
    V,
    eig,
    gram,
    j,
    less,
    m,
    n,
    norm_in,
    r,
    symmetric,
)
from certiform.verify.kernel.rules import Fact
from certiform.verify.kernel.terms import Term
from certiform.verify.prover.engine.scope import restated
from certiform.verify.prover.laws import matrix_laws, vector_laws
from certiform.verify.prover.laws.deriving import A, B, C, X, Y, algebraic, at, parts, prove
from certiform.verify.prover.laws.matrix_laws import psd
from certiform.verify.prover.laws.norm_laws import (
    euclidean,
    holder,
    not_negative,
    scale,
    size,
)
from certiform.verify.prover.laws.spectral_laws import (
    ball,
    form,
    in_its_ball,
    operator,
    product,
    stretch,
    tester_for,
)
from certiform.verify.prover.laws.vector_laws import dot, norm2, norm_positive
from certiform.verify.prover.numbers.atoms import sqrt
from certiform.verify.prover.numbers.words import times


def extremes(matrix: Term, bound: Term, *given: Fact) -> Fact:
    """From its symmetry and its size: what a bound on all its eigenvalues means."""
    return at("eig-extremes", {Q: matrix, X: bound}, *given)


def _of_symmetric(*matrices: Term) -> tuple[tuple[Term, ...], list[Fact]]:
    given = *map(symmetric, matrices), le(ONE, j), le(j, n)
    return given, [*map(rules.assume, given)]


@cache
def between_extremes() -> Fact:
    """Each eigenvalue of a symmetric Q lies between its last and its first."""
    given, _ = _of_symmetric(Q)
    by = [at("eig-order", values) for values in ({m: ONE}, {m: j, j: n})]
    return prove(between(eig(Q, n), eig(Q, j), eig(Q, ONE)), *given, by=by)


@cache
def weyl() -> Fact:
    """An eigenvalue of Q exceeds that of R by at least the last of Q − R, and at most the first."""
    (given, known), gap = _of_symmetric(Q, R), less(Q, R)
    by = []
    for end in eig(gap, ONE), eig(gap, n):
        shifted = less(scale(ONE, R), neg(end))
        by += [at("eig-extremes", {Q: gap, X: end}), at("eig-affine", {Q: R, X: neg(end), Y: ONE})]
        by.append(at("eig-monotone", {R: shifted} if end.args[1] == ONE else {Q: shifted, R: Q}))
    wanted = between(eig(gap, n), sub(eig(Q, j), eig(R, j)), eig(gap, ONE))
    return prove(wanted, *given, by=by, rewriting=known[:2])


@cache
def below_operator() -> Fact:
    """The eigenvalues of a symmetric Q are at most its operator norm in size."""
    mirror, tester, top = rules.assume(symmetric(Q)), tester_for(n), operator(Q)
    image = times(Q, tester)
    by = (
        holder(tester, image, EUCLIDEAN),
        product(Q, tester, EUCLIDEAN),
        not_negative(tester, EUCLIDEAN),
    )
    length = norm_in(tester, EUCLIDEAN)
    numbers = {A: dot(tester, image), B: norm_in(image, EUCLIDEAN), X: length, Y: top}
    given = le(size(A), mul(X, B)), le(B, mul(Y, X)), ge(X), eq(mul(X, X), C)
    law = algebraic(le(size(A), mul(Y, C)), *given)
    small = at(law, numbers | {C: norm2(tester)}, *by, at(euclidean(), {U: tester}))
    facts = [at("eig-extremes", {X: bound}) for bound in (top, neg(top))]
    for room in less(top, Q), less(Q, neg(top)):
        shown = restated(ge(dot(tester, times(room, tester))), small)
        mirrored = prove(symmetric(room), rewriting=[mirror])
        facts.append(matrix_laws.tested(room, mirrored, tester, shown))
    wanted = all_of(le(eig(Q, ONE), top), ge(eig(Q, n), neg(top)))
    return prove(wanted, symmetric(Q), ge(n, ONE), by=facts)


@cache
def of_gram() -> Fact:
    """The first eigenvalue of UᵀU is the squared operator norm, and the last is not negative."""
    square, top = gram(U), operator(U)
    first, filled = eig(square, ONE), rules.assume(ge(r, ONE))
    root = sqrt(first)
    positive = at(matrix_laws.gram(), {vector_laws.U: U})
    by = [extremes(square, bound, filled) for bound in (ZERO, mul(top, top), first)]
    by += [positive, in_its_ball(U), at(between_extremes(), {Q: square, j: ONE}, filled), filled]
    signs = restated(all_of(ge(eig(square, r)), ge(first), le(first, mul(top, top))), *by)
    exact = prove(eq(mul(root, root), first), by=[signs])
    room = restated(psd(less(first, square)), by[2])
    short = prove(le(top, root), by=[ball(U, root), room, restated(ge(root))], rewriting=[exact])
    wanted = all_of(ge(eig(square, r)), eq(first, mul(top, top)))
    return prove(wanted, ge(r, ONE), by=[signs, exact, short, not_negative(U, OPERATOR)])


def mirrored_value(matrix: Term, place: Term) -> Fact:
    """A singular value that exists is also that of the transpose."""
    return rules.specialise(parts(at("singular-values", {U: matrix}))[0], place)


@cache
def operator_of_symmetric() -> Fact:
    """A symmetric Q's operator norm is its largest eigenvalue in size."""
    given = symmetric(Q), ge(n, ONE)
    mirror, filled = map(rules.assume, given)
    top = Term("max", eig(Q, ONE), neg(eig(Q, n)))
    values = {matrix_laws.Q: less(Q, neg(top)), A: ONE, C: add(top, top)}
    by = [extremes(Q, bound, mirror, filled) for bound in (top, neg(top))]
    by += [at(matrix_laws.between_bounds(), values), ball(Q, top), below_operator()]
    by.append(at(between_extremes(), {j: ONE}))
    return prove(eq(operator(Q), top), *given, by=by, rewriting=[mirror])


@cache
def singular_weyl() -> Fact:
    """A singular value of U + V exceeds that of U by at most the operator norm of V.

    With s and t for the two and b for that norm, let t > s + b and choose w = (t + s − b)/2.
    Then (U + V)ᵀ(U + V) lies below (1 + b/w)·UᵀU + (b + w)·b·I, so t² < (w + b)², which is false.
    """
    both, b, tester = Term("matrix_add", U, V), operator(V), tester_for(r)
    given = gt(X), le(ONE, j), le(j, r)
    known = [*map(rules.assume, given)]
    factor, shift = add(ONE, div(b, X)), mul(add(b, X), b)
    upper = less(scale(factor, gram(U)), neg(shift))
    room, near, far = less(upper, gram(both)), times(U, tester), times(V, tester)
    a, c, d, z = map(variable, ("uu", "uv", "vv", "zz"))
    conditions = gt(X), ge(B), ge(a), ge(d), le(mul(c, c), mul(a, d)), le(d, mul(B, B, z))
    total = add(mul(div(B, X), a), mul(add(B, X), B, z), neg(add(c, c, d)))
    numbers = {a: norm2(near), c: dot(near, far), d: norm2(far), z: norm2(tester), B: b}
    by = [at(vector_laws.cauchy_schwarz(), {vector_laws.U: near, vector_laws.W: far}), known[0]]
    by += [stretch(V, tester), not_negative(V, OPERATOR), *map(norm_positive, (near, far, tester))]
    shown = at(algebraic(ge(total), *conditions, ge(z)), numbers, *by)
    shown = restated(ge(dot(tester, times(room, tester))), shown)
    below = matrix_laws.tested(room, restated(symmetric(room)), tester, shown)
    facts = [at("eig-monotone", {Q: gram(both), R: upper}), below, not_negative(V, OPERATOR)]
    facts.append(at("eig-affine", {Q: gram(U), Y: factor, X: neg(shift)}))
    squares = eig(gram(both), j), eig(gram(U), j)
    positive = prove(ge(factor), by=[known[0], facts[2]])
    bound = le(squares[0], add(mul(factor, squares[1]), shift))
    any_weight = rules.discharge(gt(X), restated(bound, positive, *facts, *known))
    t, s = (Term("sv", each, j) for each in (both, U))
    facts = [at(any_weight, {X: div(sub(add(t, s), b), number(2))}), not_negative(V, OPERATOR)]
    facts += [at(of_gram(), {U: each}) for each in (both, U)]
    facts += [at(between_extremes(), {Q: gram(each)}) for each in (both, U)]
    weight = div(sub(add(sqrt(A), sqrt(C)), B), number(2))
    mixed = le(A, add(mul(add(ONE, div(B, weight)), C), mul(add(B, weight), B)))
    law = algebraic(le(sqrt(A), add(sqrt(C), B)), ge(A), ge(B), ge(C), implies(gt(weight), mixed))
    shown = at(law, {A: squares[0], C: squares[1], B: b}, *facts, *known[1:])
    return rules.discharge(all_of(*given[1:]), restated(le(t, add(s, b)), shown))


def _positive_form(room: Term, tester: Term, by: list[Fact], equations: list[Fact]) -> Fact:
    shown = prove(ge(dot(tester, times(room, tester))), by=by, rewriting=equations)
    return matrix_laws.tested(room, prove(symmetric(room), rewriting=equations), tester, shown)


@cache
def of_inverse() -> Fact:
    """If Q is `psd` with the inverse R, so is R, and Q's last eigenvalue is 1 over R's first."""
    given = symmetric(Q), symmetric(R), eq(times(Q, R), Term("identity", n)), psd(Q), ge(n, ONE)
    *equations, positive, filled = map(rules.assume, given)
    z, low, top = tester_for(n), eig(Q, n), eig(R, ONE)
    w, ends = times(R, z), {Q: (equations[0], filled), R: (equations[1], filled)}
    above = rules.assume(gt(X)), form(rules.assume(psd(less(X, R))), z)
    by = [*above, form(positive, less(scale(X, z), w))]
    lower = _positive_form(less(Q, div(ONE, X)), z, by, equations)
    lower = rules.discharge(psd(less(X, R)), lower)
    by = [lower, extremes(R, X, *ends[R]), extremes(Q, div(ONE, X), *ends[Q])]
    lower = rules.discharge(gt(X), restated(implies(le(top, X), ge(low, div(ONE, X))), *by))
    sign = prove(gt(low), by=[at(lower, {X: add(size(top), ONE)})])
    tight = restated(psd(less(Q, low)), extremes(Q, low, *ends[Q]))
    by = [sign, form(tight, w), norm_positive(less(z, scale(low, w)))]
    by = [_positive_form(less(div(ONE, low), R), z, by, equations), sign]
    by += [extremes(R, div(ONE, low), *ends[R])]
    by += [at(lower, {X: div(add(Term("max", top, ZERO), div(ONE, low)), number(2))})]
    by += [_positive_form(R, z, [form(positive, w)], equations)]
    return prove(all_of(gt(low), eq(mul(low, top), ONE), psd(R)), *given, by=by)
