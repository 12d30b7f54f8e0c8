"""The laws of the operator norm, the max norm and their duals."""

from functools import cache

from certiform.verify.kernel import axioms, rules
from certiform.verify.kernel.building import (
    ONE,
    between,
    dual,
    eq,
    for_each,
    ge,
    le,
    mul,
    neg,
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


def in_its_ball(matrix: Term) -> Fact:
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
    return restated(wanted, form(in_its_ball(matrix), other))


def tester_for(rows: Term) -> Term:
    """An arbitrary matrix, with any number of columns."""
    return Term("matrix", rows, variable("k", "integer"), value="Z")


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
        bounded = tested(U, restated(le(operator(back), ONE), short, same))
        half = restated(le(*wanted.args), best, bounded)
    else:
        tester = tester_for(m)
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
    tester = tester_for(n)
    in_turn = le(A, mul(X, X, B)), le(B, mul(Y, Y, C))
    numbers |= {A: norm2(times(both, tester)), B: norm2(times(W, tester)), C: norm2(tester)}
    by = stretch(U, times(W, tester)), stretch(W, tester)
    shown = at(algebraic(le(A, mul(X, X, Y, Y, C)), *in_turn), numbers, *by)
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
    unit, tester = Term("identity", n), tester_for(n)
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
    tester, length = tester_for(r), norm_in(U, EUCLIDEAN)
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


@cache
def of_isometry() -> Fact:
    """If UᵀU = I, the operator norm of U is at most 1."""
    equation, tester = eq(gram(U), Term("identity", r)), tester_for(r)
    same = prove(le(norm2(times(U, tester)), norm2(tester)), rewriting=[rules.assume(equation)])
    return rules.discharge(equation, _in_ball(U, ONE, restated(ge(ONE)), same, tester))


@cache
def max_by_entries() -> Fact:
    """A bound on each entry of a vector that has some is a bound on its max norm."""
    x = Term("matrix", m, ONE, value="U")
    given = ge(m, ONE), for_each(i, ONE, m, le(size(Term("entry", x, i, ONE)), X))
    filled, bounded = map(rules.assume, given)
    column = restated(eq(j, ONE), rules.assume(between(ONE, j, ONE)))
    by = rules.specialise(bounded, i), rules.assume(between(ONE, i, m))
    each = prove(le(size(Term("entry", x, i, j)), X), by=by, rewriting=[column])
    every = for_each_of(i, ONE, m, for_each_of(j, ONE, ONE, each))
    facts = at("max-norm", {U: x}), every, rules.specialise(bounded, ONE), filled
    return prove(le(norm_in(x, MAX), X), *given, by=facts)
