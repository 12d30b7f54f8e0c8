"""The laws by which proofs add up their steps: potentials, double sums, and the standard sums."""

from collections.abc import Callable, Mapping
from functools import cache
from typing import NamedTuple

from certiform.verify.kernel import axioms, norms, rules
from certiform.verify.kernel.building import (
    ONE,
    ZERO,
    add,
    all_of,
    between,
    div,
    eq,
    exp,
    ge,
    gt,
    implies,
    le,
    log,
    lt,
    mul,
    ne,
    neg,
    number,
    power,
    sub,
)
from certiform.verify.kernel.rules import Fact
from certiform.verify.kernel.substitution import substitute
from certiform.verify.kernel.terms import Term
from certiform.verify.prover.laws import exp_log, norm_laws, vector_laws
from certiform.verify.prover.laws.deriving import (
    INDEX,
    NEXT,
    A,
    B,
    C,
    J,
    K,
    M,
    N,
    R,
    X,
    Y,
    algebraic,
    at,
    inductive,
    of,
    parts,
    prove,
    scaled,
)
from certiform.verify.prover.laws.range_laws import (
    BEFORE,
    each,
    empty,
    f,
    for_each_of,
    g,
    h,
    keeps,
    one_more,
    over,
)
from certiform.verify.prover.numbers.atoms import sqrt

_AFTER = add(INDEX, ONE)
_TWO = number(2)


@cache
def by_potential(op: str) -> Fact:
    """Each f(i) is at least, or is, h(i) + `C` + the rise of a potential g. So it is with sums."""
    excess = Term(op, sub(f(), add(g(_AFTER), neg(g()), h(), C)), ZERO)
    least = add(g(NEXT), neg(g(M)), over("sum", h(), K), mul(C, sub(NEXT, M)))
    by = one_more("sum", f()), one_more("sum", h())
    wanted = Term(op, over("sum", f(), K), least)
    return inductive(wanted, BEFORE, le(BEFORE, N), each(excess), by=by)


@cache
def falling() -> Fact:
    """A sequence that never rises from `M` to `N` + 1 ends no higher than it starts."""
    return inductive(le(f(NEXT), f(M)), BEFORE, le(BEFORE, N), each(le(f(_AFTER), f())))


def table(row: Term = INDEX, column: Term = J) -> Term:
    return Term("function", row, column, value="f")


@cache
def exchanged() -> Fact:
    """The sums over i from `M` to `N`, and over j from `R` to `LAST`, in either order."""

    def sides(last: Term) -> Term:
        rows = over("sum", Term("sum", J, R, LAST, table()), last)
        return eq(rows, Term("sum", J, R, LAST, over("sum", table(), last)))

    longer = _under_a_sum(one_more("sum", table()), R, LAST, ge(K, BEFORE))
    by = longer, one_more("sum", Term("sum", J, R, LAST, table()))
    return inductive(sides(K), BEFORE, le(BEFORE, N), by=by)


LAST = Term("variable", value=("l", "integer"))


@cache
def triangle_exchanged(lag: int) -> Fact:
    """The sums over i from `M` to `N`, and over j from `M` to i - `lag`, in either order."""
    row, start = Term("sum", J, M, sub(INDEX, number(lag)), table()), add(J, number(lag))

    def columns(last: Term) -> Term:
        return over("sum", table(), last, start)

    longer = _under_a_sum(one_more("sum", table(), K, start), M, K, ge(K, BEFORE))
    by = longer, one_more("sum", row), one_more("sum", columns(NEXT), index=J)
    wanted = eq(over("sum", row, K), Term("sum", J, M, K, columns(K)))
    last_row = one_more("sum", table(NEXT), index=J)
    return inductive(wanted, BEFORE, le(BEFORE, N), by=[*by, last_row])


def _under_a_sum(step: Fact, first: Term, last: Term, given: Term) -> Fact:
    """An equation at each `J` in a range, added up."""
    gap = sub(*step.formula.args[1].args)
    known = map(rules.assume, (given, *between(first, J, last).args))
    there = for_each_of(J, first, last, prove(eq(gap), by=[step, *known]))
    law = at(keeps("sum", "eq", ZERO), {f(J): gap, M: first, N: last})
    return rules.discharge(given, rules.detach(law, there))


@cache
def dot_with_sum() -> Fact:
    """⟨W, ΣA(i)⟩ is Σ⟨W, A(i)⟩, over any range from `M` to `J`."""
    body, begun = vector_laws.summand(), vector_laws.dot_with_sum()
    wanted, backwards = begun.formula.args[1], lt(J, M)
    none = at(empty("matrix_sum", body, J), {}, rules.assume(backwards))
    by = [empty("sum", vector_laws.dot(vector_laws.W, body), J)]
    return prove(wanted, by=[begun, prove(wanted, backwards, by=by, rewriting=[none])])


@cache
def log_of_a_product() -> Fact:
    """With positive factors."""
    whole, given = over("product", f(), K), each(gt(f()))
    step = at(one_more("product", f()), {}, rules.assume(ge(K, BEFORE)))
    by = [of(exp_log.log_of_product(), whole, f(NEXT)), one_more("sum", log(f()))]
    by.append(of(algebraic(gt(mul(X, Y)), gt(X), gt(Y)), whole, f(NEXT)))
    wanted = all_of(gt(whole), eq(log(whole), over("sum", log(f()), K)))
    return inductive(wanted, BEFORE, le(BEFORE, N), given, by=by, rewriting=[step])


@cache
def ordered_products() -> Fact:
    """Smaller factors that are not negative make a smaller product."""
    less, more = over("product", f(), K), over("product", g(), K)
    law = algebraic(between(ZERO, mul(A, X), mul(B, Y)), between(ZERO, A, B), between(ZERO, X, Y))
    by = [at(law, {A: less, B: more, X: f(NEXT), Y: g(NEXT)})]
    by += [one_more("product", f()), one_more("product", g())]
    given = le(BEFORE, N), each(between(ZERO, f(), g()))
    return inductive(between(ZERO, less, more), BEFORE, *given, by=by)


@cache
def power_step_of_positive() -> Fact:
    """x^(y + 1) = x·x^y at any exponent, for x > 0."""
    positive, after = rules.assume(gt(X)), add(Y, ONE)
    rewriting = [at("power-by-exp", {Y: each}, positive) for each in (Y, after)]
    rewriting += [of("exp-of-sum", mul(Y, log(X)), log(X)), at("exp-of-log", {}, positive)]
    return prove(eq(power(X, after), mul(X, power(X, Y))), gt(X), rewriting=rewriting)


@cache
def geometric(sign: int) -> Fact:
    """The sum of `X`^(`R` + `sign`·i), where no exponent is negative."""

    def exponent(index: Term) -> Term:
        return add(R, mul(number(sign), index))

    term = power(X, exponent(INDEX))
    least, most = (exponent(M), exponent(K))[::sign]
    wanted = eq(
        mul(sub(ONE, X), over("sum", term, K)), sub(power(X, least), power(X, add(most, ONE)))
    )
    longer = at(one_more("sum", term), {}, rules.assume(ge(K, BEFORE)))
    given = le(BEFORE, N), ge(substitute(least, {K: N}))
    return inductive(
        wanted, BEFORE, *given, by=[at("power-step", {N: exponent(NEXT)})], rewriting=[longer]
    )


@cache
def sum_of_powers(degree: int) -> Fact:
    """The sum of i^degree, for a degree up to 3."""

    def up_to(n: Term) -> Term:
        triangular = div(mul(n, add(n, ONE)), _TWO)
        squares = div(mul(triangular, add(n, n, ONE)), number(3))
        return (n, triangular, squares, power(triangular, 2))[degree]

    term = power(INDEX, degree)
    wanted = eq(over("sum", term, K), sub(up_to(K), up_to(BEFORE)))
    return inductive(wanted, BEFORE, le(BEFORE, N), by=[one_more("sum", term)])


class Integrand(NamedTuple):
    """A falling function of a positive `X`, its antiderivative, and what z3 needs to know of it."""

    function: Term
    antiderivative: Term
    laws: Callable[[], list[Fact]] = list


def _tangents_of_log() -> list[Fact]:
    found = []
    for x, y in (X, add(X, ONE)), (add(X, ONE), X):
        gap = sub(log(x), log(y))
        by = of("exp-tangent", gap), of("exp-of-sum", log(y), gap), of("exp-of-log", x)
        found.append(prove(le(mul(y, gap), sub(x, y)), gt(X), by=[*by, of("exp-of-log", y)]))
    return found


INTEGRANDS: Mapping[str, Integrand] = {
    "harmonic": Integrand(div(ONE, X), log(X), _tangents_of_log),
    "inverse roots": Integrand(div(ONE, sqrt(X)), mul(_TWO, sqrt(X))),
    "inverse squares": Integrand(power(X, -2), neg(div(ONE, X))),
}


@cache
def integral_test(name: str) -> Fact:
    """The sum of a falling function at i + `Y` lies between two integrals."""
    function, antiderivative, laws = INTEGRANDS[name]

    def there(term: Term, index: Term) -> Term:
        return substitute(term, {X: add(index, Y)})

    after = {X: add(X, ONE)}
    rise = sub(substitute(antiderivative, after), antiderivative)
    known = laws()
    bounds = le(substitute(function, after), rise), le(rise, function)
    steps = [prove(each, gt(X), by=known) for each in bounds]
    term, start = there(function, INDEX), there(antiderivative, M)
    most = add(there(function, M), sub(there(antiderivative, K), start))
    wanted = between(sub(there(antiderivative, NEXT), start), over("sum", term, K), most)
    by = [at(step, {X: add(index, Y)}) for step in steps for index in (M, K, NEXT)]
    return inductive(wanted, M, le(M, N), gt(add(M, Y)), by=[*by, one_more("sum", term)])


@cache
def attained(op: str, comparison: str) -> Fact:
    """What `A` + `C`·f(i) does at each index, it does at the least or the greatest f(i)."""

    def holds(value: Term) -> Term:
        return Term(comparison, add(A, mul(C, value)), ZERO)

    wanted, extreme = holds(over(op, f(), K)), over(op, f(), NEXT)
    same = algebraic(eq(mul(C, X), mul(C, Y)), eq(X, Y))
    by = [one_more(op, f()), of(same, extreme, f(NEXT)), of(same, extreme, over(op, f(), K))]
    return inductive(wanted, M, le(M, N), each(holds(f())), by=by)


def below_average(op: str) -> Fact:
    """`A` - `C`·`X` compares with 0 as it does with `X` raised to `B`/`Y`."""
    given = gt(Y), ge(C), ge(sub(B, mul(Y, X))), Term(op, sub(A, mul(C, div(B, Y))), ZERO)
    return algebraic(Term(op, sub(A, mul(C, X)), ZERO), *given)


COLUMN, OTHER = (Term("matrix", N, ONE, value=name) for name in "UW")


def entry(vector: Term, index: Term = INDEX) -> Term:
    return Term("entry", vector, index, ONE)


@cache
def dot_by_entries() -> Fact:
    """The inner product of two vectors is the sum of the products of their entries."""
    length = at("unit-length", {J: ONE, N: ONE}, prove(between(ONE, ONE, ONE)))
    squares = [Term("matrix", ONE, ONE, value=name) for name in "UW"]
    same = vector_laws.substituting(eq(*squares), eq(*(Term("trace", x) for x in squares)))
    is_one = at(same, dict(zip(squares, length.formula.args, strict=True)), length)
    trace = at("trace-entries", {axioms.Q: Term("moment", COLUMN, OTHER)})
    wanted = eq(Term("dot", COLUMN, OTHER), over("sum", mul(entry(COLUMN), entry(OTHER)), N, ONE))
    return prove(wanted, by=[trace], rewriting=[is_one])


@cache
def one_norm_by_entries() -> Fact:
    """The 1-norm of a vector is the sum of the sizes of its entries."""
    signs, x = Term("entry_sign", COLUMN), entry(COLUMN)
    entries = parts(at("max-norm", {norms.U: COLUMN}))[-1]
    row = rules.detach(rules.specialise(entries, INDEX), rules.assume(between(ONE, INDEX, N)))
    sign = at(rules.specialise(row, ONE), {}, prove(between(ONE, ONE, ONE)))
    size = of(algebraic(eq(mul(X, Y), Term("abs", X)), eq(Y, Term("sign", X))), x, entry(signs))
    gap = sub(*size.formula.args[1].args)
    each_one = for_each_of(INDEX, ONE, N, prove(eq(gap), by=[sign, size]))
    added = rules.detach(at(keeps("sum", "eq", ZERO), {f(): gap, M: ONE}), each_one)
    by = added, at(dot_by_entries(), {OTHER: signs}), norm_laws.attained(COLUMN, norms.MAX)[1]
    wanted = eq(norms.norm_in(COLUMN, norms.SUM), over("sum", Term("abs", x), N, ONE))
    return prove(wanted, by=by)


@cache
def product_of_exps() -> Fact:
    """It is the exp of the sum."""
    begun, total = rules.assume(ge(K, BEFORE)), over("sum", f(), K)
    wanted = eq(over("product", exp(f()), K), exp(total))
    steps = [at(one_more(*each), {}, begun) for each in (("product", exp(f())), ("sum", f()))]
    by = [of("exp-of-sum", total, f(NEXT))]
    return inductive(wanted, BEFORE, le(BEFORE, N), by=by, rewriting=[*steps, rules.assume(wanted)])


@cache
def contraction_of_a_size() -> Fact:
    """An f that is not negative shrinks by `X` at each step. If `X` is negative, f is 0."""
    length = sub(NEXT, M)
    whole = power(X, length)
    steps = all_of(le(f(_AFTER), mul(X, f())), ge(f()), ge(f(_AFTER)))
    zero = algebraic(eq(A), lt(X), ge(A), ge(mul(X, A)))
    vanishes = algebraic(eq(mul(X, A)), eq(A))
    by = [rules.specialise(rules.assume(each(steps)), M)]
    by += [at(zero, {A: f(x)}) for x in (M, NEXT)]
    by += [at(vanishes, {A: f(M), X: mul(X, whole)}), at(vanishes, {A: f(NEXT)})]
    by.append(at(scaled("le"), {A: f(NEXT), B: mul(whole, f(M)), C: X}))
    longer = at("power-step", {N: length}, rules.assume(ge(K, BEFORE)))
    wanted = le(f(NEXT), mul(whole, f(M)))
    return inductive(wanted, BEFORE, le(BEFORE, N), each(steps), by=by, rewriting=[longer])


@cache
def single_term() -> Fact:
    """A sum whose terms are 0, but for the one at `J`."""
    others = each(implies(ne(INDEX, J), eq(f())))
    total, inside = over("sum", f(), K), (le(M, J), le(J, N))
    wanted = all_of(implies(lt(K, J), eq(total)), implies(ge(K, J), eq(total, f(J))))
    law = inductive(wanted, BEFORE, *inside, others, by=[one_more("sum", f())])
    return prove(eq(over("sum", f()), f(J)), *inside, others, by=[law])
