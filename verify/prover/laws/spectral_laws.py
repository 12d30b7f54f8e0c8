"""The laws of the operator norm, the max norm, their duals, and eigenvalues."""

from functools import cache

from certiform.verify.kernel import axioms, rules
from certiform.verify.kernel.building import (
    ONE,
    ZERO,
    add,
    all_of,
    between,
    div,
    dual,
    eq,
    ge,
    gt,
    implies,
    le,
    mul,
    neg,
    number,
    power,
    sub,
    variable,
)
from certiform.verify.kernel.norms import (
    EUCLIDEAN,
    MAX,
    NUCLEAR,
    OPERATOR,
    SUM,
    Q,
    R,
    U,
    V,
    eig,
    gram,
    i,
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
from certiform.verify.prover.laws.matrix_laws import psd, root_equations
from certiform.verify.prover.laws.norm_laws import (
    attained,
    direction,
    euclidean,
    holder,
    not_negative,
    scale,
    size,
    tested,
)
from certiform.verify.prover.laws.range_laws import added_up, for_each_of
from certiform.verify.prover.laws.vector_laws import dot, norm2, norm_positive
from certiform.verify.prover.numbers.atoms import sqrt
from certiform.verify.prover.numbers.words import times, turned

W = Term("matrix", r, n, value="W")
"""What `U` can multiply."""
_FILLED = ge(m, ONE), ge(r, ONE)


def operator(matrix: Term) -> Term:
    return norm_in(matrix, OPERATOR)


def squared(matrix: Term, norm: Term) -> Term:
    return power(norm_in(matrix, norm), 2)


def ball(matrix: Term, bound: Term) -> Fact:
    """‖matrix‖ ≤ bound exactly when bound ≥ 0 and bound²·I − matrixᵀ·matrix is `psd`."""
    return at("operator-norm", {U: matrix, X: bound})


def _in_its_ball(matrix: Term) -> Fact:
    own = operator(matrix)
    return restated(psd(less(mul(own, own), gram(matrix))), ball(matrix, own))


def form(positive: Fact, tester: Term) -> Fact:
    """From psd(Q): ⟨tester, Q·tester⟩ ≥ 0."""
    return at(
        _form(), {Term("matrix", r, r, value="Q"): positive.formula.args[0], W: tester}, positive
    )


@cache
def _form() -> Fact:
    square = Term("matrix", r, r, value="Q")
    by = [norm_positive(times(matrix_laws.root(square), W))]
    equations = root_equations(rules.assume(psd(square)))
    return prove(ge(dot(W, times(square, W))), psd(square), by=by, rewriting=equations)


def _in_ball(matrix: Term, bound: Term, positive: Fact, stretched: Fact, tester: Term) -> Fact:
    """‖matrix‖ ≤ bound, from ‖matrix·tester‖² ≤ bound²·‖tester‖² for an arbitrary tester."""
    room = less(mul(bound, bound), gram(matrix))
    shown = restated(ge(dot(tester, times(room, tester))), stretched)
    inside = matrix_laws.tested(room, restated(symmetric(room)), tester, shown)
    return restated(le(operator(matrix), bound), ball(matrix, bound), inside, positive)


def stretch(matrix: Term, other: Term) -> Fact:
    """‖matrix·other‖² ≤ ‖matrix‖²·‖other‖², in the operator norm and otherwise Frobenius's."""
    wanted = le(norm2(times(matrix, other)), mul(squared(matrix, OPERATOR), norm2(other)))
    return restated(wanted, form(_in_its_ball(matrix), other))


def _tester(rows: Term) -> Term:
    return Term("matrix", rows, Term("variable", value=("k", "integer")), value="Z")


@cache
def transposed(norm: Term) -> Fact:
    """‖Uᵀ‖ = ‖U‖, in Euclid's, the operator and the nuclear norm."""
    wanted, mirror = eq(norm_in(turned(U), norm), norm_in(U, norm)), turned(U)
    if norm == EUCLIDEAN:
        return restated(wanted, euclidean(), at(euclidean(), {U: mirror}))
    if norm == NUCLEAR:
        short, best = attained(mirror, OPERATOR)
        back = turned(direction(mirror, OPERATOR))
        same = at(transposed(OPERATOR), {U: direction(mirror, OPERATOR)})
        by = best, tested(U, restated(le(operator(back), ONE), short, same))
        half = restated(le(*wanted.args), *by)
    else:
        tester = _tester(m)
        image = times(mirror, tester)
        values = {vector_laws.U: tester, vector_laws.W: times(U, image)}
        by = at(vector_laws.cauchy_schwarz(), values), stretch(U, image), norm_positive(tester)
        given = le(mul(A, A), mul(B, C)), le(C, mul(X, X, A)), ge(B)
        numbers = {A: norm2(image), B: norm2(tester), C: norm2(times(U, image)), X: operator(U)}
        shown = at(algebraic(le(A, mul(X, X, B)), *given), numbers, *by)
        half = _in_ball(mirror, operator(U), not_negative(U, norm), shown, tester)
    return restated(wanted, half, at(half, {U: mirror}))


@cache
def of_product(norm: Term) -> Fact:
    """‖U·W‖ ≤ ‖U‖·‖W‖, with the operator norm of U. The others are one of those three."""
    both, own = times(U, W), norm_in(W, norm)
    signs = not_negative(U, OPERATOR), not_negative(W, norm)
    wanted = le(norm_in(both, norm), mul(operator(U), own))
    numbers = {X: operator(U), Y: own}
    if norm == EUCLIDEAN:
        by = *signs, stretch(U, W), *(at(euclidean(), {U: each}) for each in (both, W))
        given = ge(X), ge(Y), le(mul(A, A), mul(X, X, B)), eq(mul(Y, Y), B)
        law = algebraic(le(A, mul(X, Y)), *given)
        return at(law, numbers | {A: norm_in(both, norm), B: norm2(W)}, *by)
    if norm == NUCLEAR:
        (short, best), unit = attained(both, OPERATOR), direction(both, OPERATOR)
        by = short, signs[0], transposed(OPERATOR), product(turned(U), unit, OPERATOR)
        pulled = prove(le(operator(times(turned(U), unit)), operator(U)), by=by)
        return restated(wanted, best, tested(W, pulled))
    tester = _tester(n)
    given = le(A, mul(X, X, B)), le(B, mul(Y, Y, C))
    numbers |= {A: norm2(times(both, tester)), B: norm2(times(W, tester)), C: norm2(tester)}
    by = stretch(U, times(W, tester)), stretch(W, tester)
    shown = at(algebraic(le(A, mul(X, X, Y, Y, C)), *given), numbers, *by)
    return _in_ball(both, wanted.args[1], prove(ge(wanted.args[1]), by=signs), shown, tester)


def product(left: Term, right: Term, norm: Term) -> Fact:
    return at(of_product(norm), {U: left, W: right})


@cache
def of_product_on_the_right(norm: Term) -> Fact:
    """The same, with the operator norm of W."""
    mirrors = [at(transposed(norm), {U: each}) for each in (U, times(U, W))]
    mirrors.append(at(transposed(OPERATOR), {U: W}))
    wanted = le(norm_in(times(U, W), norm), mul(norm_in(U, norm), operator(W)))
    return prove(wanted, by=[product(turned(W), turned(U), norm), *mirrors])


@cache
def of_identity() -> Fact:
    """‖I‖ ≤ 1."""
    unit, tester = Term("identity", n), _tester(n)
    return _in_ball(unit, ONE, restated(ge(ONE)), restated(ge(ONE)), tester)


@cache
def nuclear_of_positive() -> Fact:
    """If Q is `psd`, its nuclear norm is its trace."""
    root, unit = matrix_laws.root(Q), direction(Q, OPERATOR)
    short, best = attained(Q, OPERATOR)
    kept = prove(
        le(norm2(times(unit, root)), norm2(root)),
        by=[stretch(unit, root), short, not_negative(unit, OPERATOR), norm_positive(root)],
    )
    by = best, kept, norm_positive(less(times(unit, root), root)), tested(Q, of_identity())
    wanted = eq(norm_in(Q, NUCLEAR), Term("trace", Q))
    positive = rules.assume(psd(Q))
    equations = *root_equations(positive), rules.detach(matrix_laws.symmetric(), positive)
    return prove(wanted, psd(Q), by=by, rewriting=equations)


def ratio(small: Term, large: Term, shape: tuple[Term, ...]) -> Term | None:
    """The c with which `compared` bounds one squared norm by another, if there is such a law."""
    rows, columns = shape
    direct = {
        **dict.fromkeys([(MAX, OPERATOR), (OPERATOR, EUCLIDEAN), (MAX, EUCLIDEAN)], ONE),
        (EUCLIDEAN, OPERATOR): Term("min", rows, columns),
        **dict.fromkeys([(EUCLIDEAN, MAX), (OPERATOR, MAX)], mul(rows, columns)),
    }
    return direct.get((small, large)) or direct.get((dual(large), dual(small)))


@cache
def compared(small: Term, large: Term) -> Fact:
    """For a U that is not empty: ‖U‖² ≤ c·‖U‖², in the one norm and in the other."""
    factor = ratio(small, large, U.shape)
    assert factor is not None
    wanted = le(squared(U, small), mul(factor, squared(U, large)))
    signs = [not_negative(U, small), not_negative(U, large)]
    if {small, large} & {SUM, NUCLEAR}:
        by = _by_duality(small, large, factor)
    elif EUCLIDEAN not in (small, large) and large == MAX:
        by = [compared(small, EUCLIDEAN), compared(EUCLIDEAN, large)]
    elif (small, large) == (MAX, EUCLIDEAN):
        by = [compared(small, OPERATOR), compared(OPERATOR, large)]
    elif small == EUCLIDEAN:
        by = [euclidean(), *(_by_traces() if large == OPERATOR else _by_entries())]
    else:
        by = [_entries_below_operator() if small == MAX else _operator_below_frobenius()]
    return prove(wanted, *_FILLED, by=[*by, *signs])


def _by_duality(small: Term, large: Term, factor: Term) -> list[Fact]:
    """The direction that attains the one norm is short in the dual of the other."""
    (short, best), unit = attained(U, dual(small)), direction(U, dual(small))
    other = at(compared(dual(large), dual(small)), {U: unit}, *map(rules.assume, _FILLED))
    given = le(size(A), mul(X, Y)), le(mul(Y, Y), mul(C, B, B)), ge(B), le(B, ONE), ge(C)
    numbers = {A: norm_in(U, small), X: norm_in(U, large), Y: norm_in(unit, dual(large))}
    numbers |= {B: norm_in(unit, dual(small)), C: factor}
    by = short, best, other, holder(U, unit, dual(large)), not_negative(unit, dual(small))
    positive = prove(ge(factor), by=map(rules.assume, _FILLED))
    return [at(algebraic(le(mul(A, A), mul(C, X, X)), *given), numbers, positive, *by)]


def _by_traces() -> list[Fact]:
    """‖U‖² is at most the squared operator norm times the rows, and times the columns."""
    sides = (stretch(each, Term("identity", each.shape[1])) for each in (U, turned(U)))
    return [*sides, transposed(OPERATOR)]


def _operator_below_frobenius() -> Fact:
    tester, length = _tester(r), norm_in(U, EUCLIDEAN)
    law = at(matrix_laws.submultiplicative(), {vector_laws.U: U, matrix_laws.V: tester})
    wanted = le(norm2(times(U, tester)), mul(length, length, norm2(tester)))
    shown = prove(wanted, by=[law], rewriting=[parts(euclidean())[1]])
    return _in_ball(U, length, not_negative(U, EUCLIDEAN), shown, tester)


def _unit_length(count: Term, place: Term) -> Fact:
    return at("unit-length", {n: count, j: place}, rules.assume(between(ONE, place, count)))


def _entries_below_operator() -> Fact:
    entry, row, column = Term("entry", U, i, j), Term("unit", m, i), Term("unit", r, j)
    squares = at(
        vector_laws.cauchy_schwarz(), {vector_laws.U: row, vector_laws.W: times(U, column)}
    )
    by = squares, stretch(U, column), not_negative(U, OPERATOR)
    units = _unit_length(m, i), _unit_length(r, j)
    each = prove(le(size(entry), operator(U)), by=by, rewriting=units)
    every = for_each_of(i, ONE, m, for_each_of(j, ONE, r, each))
    return restated(
        le(norm_in(U, MAX), operator(U)), at("max-norm", {X: operator(U)}), every, by[2]
    )


def entries_below_max() -> Fact:
    """For each i and j in range, |U[i, j]| is at most the max norm."""
    law, *_ = parts(at("max-norm", {X: norm_in(U, MAX)}))
    return restated(law.formula.args[1].args[1], law)


def _by_entries() -> list[Fact]:
    """‖U‖² is the sum of the squared entries."""
    top, entry, column = norm_in(U, MAX), Term("entry", U, i, j), times(U, Term("unit", r, j))
    row = at(rules.specialise(entries_below_max(), i), {}, rules.assume(between(ONE, i, m)))
    each = at(rules.specialise(row, j), {}, rules.assume(between(ONE, j, r)))
    by = [added_up(i, ONE, m, prove(ge(sub(mul(top, top), mul(entry, entry))), by=[each]))]
    by += [at("trace-entries", {axioms.Q: times(column, turned(column))}), rules.assume(_FILLED[0])]
    within = prove(ge(sub(mul(m, top, top), norm2(column))), by=by)
    return [added_up(j, ONE, r, within), at("trace-entries", {axioms.Q: gram(U)})]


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
    mirror, tester, top = rules.assume(symmetric(Q)), _tester(n), operator(Q)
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
    by += [positive, _in_its_ball(U), at(between_extremes(), {Q: square, j: ONE}, filled), filled]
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
    both, b, tester = Term("matrix_add", U, V), operator(V), _tester(r)
    given = gt(X), le(ONE, j), le(j, r)
    known = [*map(rules.assume, given)]
    factor, shift = add(ONE, div(b, X)), mul(add(b, X), b)
    upper = less(scale(factor, gram(U)), neg(shift))
    room, near, far = less(upper, gram(both)), times(U, tester), times(V, tester)
    a, c, d, z = map(variable, ("uu", "uv", "vv", "zz"))
    conditions = gt(X), ge(B), ge(a), ge(d), le(mul(c, c), mul(a, d)), le(d, mul(B, B, z))
    total = add(mul(div(B, X), a), mul(add(B, X), B, z), neg(add(c, c, d)))
    numbers = {a: norm2(near), c: dot(near, far), d: norm2(far), z: norm2(tester), B: b}
    by = at(vector_laws.cauchy_schwarz(), {vector_laws.U: near, vector_laws.W: far}), known[0]
    by += (stretch(V, tester), not_negative(V, OPERATOR), *map(norm_positive, (near, far, tester)))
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


@cache
def sum_of_sizes() -> Fact:
    """A vector's 1-norm is the sum of its entries' absolute values."""
    x = Term("matrix", m, ONE, value="U")
    signs, entry = direction(x, MAX), Term("entry", x, i, ONE)
    each = rules.specialise(parts(at("max-norm", {U: x}))[-1], i)
    each = rules.specialise(at(each, {}, rules.assume(between(ONE, i, m))), ONE)
    gap = sub(mul(entry, Term("entry", signs, i, ONE)), size(entry))
    sums = [added_up(i, ONE, m, prove(ge(side), by=[each])) for side in (gap, neg(gap))]
    by = at("trace-entries", {axioms.Q: times(x, turned(signs))}), attained(x, MAX)[1]
    length = eq(norm2(Term("unit", n, j)), ONE)
    one = prove(length, between(ONE, j, n), rewriting=[_unit_length(n, j)])
    wanted = eq(norm_in(x, SUM), Term("sum", i, ONE, m, size(entry)))
    return prove(wanted, by=[*sums, *by], rewriting=[at(one, {n: ONE, j: ONE}, restated(ge(ONE)))])


def _positive_form(room: Term, tester: Term, by: list[Fact], equations: list[Fact]) -> Fact:
    shown = prove(ge(dot(tester, times(room, tester))), by=by, rewriting=equations)
    return matrix_laws.tested(room, prove(symmetric(room), rewriting=equations), tester, shown)


@cache
def of_inverse() -> Fact:
    """If Q is `psd` with the inverse R, so is R, and Q's last eigenvalue is 1 over R's first."""
    given = symmetric(Q), symmetric(R), eq(times(Q, R), Term("identity", n)), psd(Q), ge(n, ONE)
    *equations, positive, filled = map(rules.assume, given)
    z, low, top = _tester(n), eig(Q, n), eig(R, ONE)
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


@cache
def root_of_gram() -> Fact:
    """The square root of UᵀU is polar(U)ᵀ·U."""
    _, kept, _, positive = parts(rules.textbook("polar-decomposition"))
    [half] = positive.formula.args
    mirror = at(matrix_laws.symmetric(), {Q: half}, positive)
    square = prove(eq(times(turned(half), half), gram(U)), rewriting=[kept])
    given = symmetric(R), eq(gram(R), Q)
    same = prove(eq(times(R, R), Q), *given, rewriting=[rules.assume(given[0])])
    equal = at(same, {R: half, Q: gram(U)}, mirror, square)
    law = parts(at("positive-root", {Q: gram(U), R: half}))[1]
    return restated(eq(matrix_laws.root(gram(U)), half), law, equal, positive)
