"""The laws of the operator norm, the max norm, their duals, and eigenvalues."""

from functools import cache

from certiform.verify.kernel import axioms, rules
from certiform.verify.kernel.building import (
    ONE,
    ZERO,
    all_of,
    between,
    dual,
    eq,
    ge,
    le,
    mul,
    neg,
    power,
    sub,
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
    root = power(first, Term("number", value=ONE.value / 2))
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
