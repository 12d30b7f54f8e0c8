"""The laws of exp, log, roots and powers."""

from fractions import Fraction
from functools import cache

from certiform.verify.kernel import rules
from certiform.verify.kernel.building import (
    ONE,
    ZERO,
    add,
    all_of,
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
    neg,
    number,
    power,
    sub,
)
from certiform.verify.kernel.rules import Fact
from certiform.verify.kernel.terms import Term
from certiform.verify.prover.laws.deriving import (
    A,
    B,
    C,
    K,
    M,
    N,
    X,
    Y,
    algebraic,
    at,
    inductive,
    of,
    prove,
    scaled,
)


@cache
def exp_increasing() -> Fact:
    """x < y exactly when exp(x) < exp(y), and likewise for > and =."""
    gap = sub(Y, X)
    by = of("exp-of-sum", X, gap), of("exp-tangent", gap), of("exp-positive", X)
    rising = prove(lt(exp(X), exp(Y)), lt(X, Y), by=by)
    return prove(_same_order(X, Y, exp(X), exp(Y)), by=[rising, of(rising, Y, X)])


@cache
def log_increasing() -> Fact:
    by = of(exp_increasing(), log(X), log(Y)), of("exp-of-log", X), of("exp-of-log", Y)
    return prove(_same_order(X, Y, log(X), log(Y)), gt(X), gt(Y), by=by)


@cache
def exp_against_log() -> Fact:
    """exp(x) compares with y as x does with log(y)."""
    by = of(exp_increasing(), X, log(Y)), of("exp-of-log", Y)
    return prove(_same_order(X, log(Y), exp(X), Y), gt(Y), by=by)


def _same_order(x: Term, y: Term, left: Term, right: Term) -> Term:
    return all_of(*(implies(op(x, y), op(left, right)) for op in (lt, eq, gt)))


@cache
def by_logs(op: str) -> Fact:
    """Positive numbers compare as their logarithms do."""
    given = Term(op, sub(log(A), log(B)), ZERO), gt(A), gt(B)
    return prove(Term(op, sub(A, B), ZERO), *given, by=[of(log_increasing(), A, B)])


@cache
def exp_above_tangent() -> Fact:
    return prove(ge(sub(exp(X), X), ONE), by=[of("exp-tangent", X)])


@cache
def decay() -> Fact:
    """Bounds on exp(-x), for x >= 0."""
    fall = exp(neg(X))
    bounds = gt(fall), ge(fall, sub(ONE, X)), le(mul(add(ONE, X), fall), ONE), le(fall, ONE)
    tangents = of("exp-tangent", X), of("exp-tangent", neg(X))
    by = of("exp-of-sum", X, neg(X)), of("exp-positive", neg(X)), *tangents
    return prove(all_of(*bounds), ge(X), by=by)


@cache
def log_of_product() -> Fact:
    whole, total = log(mul(X, Y)), add(log(X), log(Y))
    undone = (of("exp-of-log", each) for each in (X, Y, mul(X, Y)))
    by = *undone, of("exp-of-sum", log(X), log(Y)), of(exp_increasing(), whole, total)
    return prove(eq(whole, total), gt(X), gt(Y), by=by)


@cache
def log_of_exp() -> Fact:
    by = of(exp_increasing(), log(exp(X)), X), of("exp-of-log", exp(X)), of("exp-positive", X)
    return prove(eq(log(exp(X)), X), by=by)


@cache
def log_one_more_factor() -> Fact:
    """From log(b) = c: log(x^y·b) = y·log(x) + c."""
    total, whole = add(mul(Y, log(X)), C), mul(power(X, Y), B)
    given = gt(X), gt(B), eq(log(B), C)
    undone = prove(eq(exp(C), B), by=[*map(rules.assume, given), of("exp-of-log", B)])
    rewriting = at("power-by-exp", {}, rules.assume(gt(X))), undone
    same = prove(
        eq(whole, exp(total)), by=[of("exp-of-sum", mul(Y, log(X)), C)], rewriting=rewriting
    )
    by = same, of("exp-positive", total), of(log_of_exp(), total)
    return prove(all_of(gt(whole), eq(log(whole), total)), *given, by=by)


@cache
def exp_one_more_factor() -> Fact:
    """From exp(a) = b and exp(c) = x: exp(a + y·c) = b·x^y."""
    given = eq(exp(A), B), eq(exp(C), X)
    logarithm = prove(eq(log(X), C), by=[rules.assume(given[1]), of(log_of_exp(), C)])
    by_exp = at("power-by-exp", {}, rules.assume(given[1]), of("exp-positive", C))
    by, conclusion = (by_exp, of("exp-of-sum", A, mul(Y, C))), exp(add(A, mul(Y, C)))
    return prove(eq(conclusion, mul(B, power(X, Y))), *given, by=by, rewriting=[logarithm])


def root_of_power(degree: int) -> Fact:
    """The root of a = b^degree is b, for b >= 0."""
    return algebraic(eq(power(A, Fraction(1, degree)), B), ge(B), eq(A, power(B, degree)))


@cache
def power_sign() -> Fact:
    """A power keeps the sign of a base that is not negative."""
    whole = power(X, Y)
    zero = prove(eq(whole, power(ZERO, Y)), eq(X), rewriting=[rules.assume(eq(X))])
    one = prove(eq(whole, ONE), eq(Y), rewriting=[rules.assume(eq(Y))])
    by = of("power-by-exp", X), of("exp-positive", mul(Y, log(X))), of("power-of-zero", X)
    signs = implies(gt(X), gt(whole)), implies(all_of(ge(X), ge(Y)), ge(whole))
    return prove(all_of(*signs), by=[*by, zero, one])


@cache
def power_of_opposite() -> Fact:
    """For n >= 0, x^n is (-x)^n if n is even, and its opposite if not."""
    even = eq(K, mul(number(2), Term("floor", div(K, number(2)))))
    here, mirrored = power(X, K), power(neg(X), K)
    wanted = all_of(
        implies(even, eq(here, mirrored)), implies(Term("not", even), eq(add(here, mirrored)))
    )
    by = [at(scaled("eq"), {A: here, B: each, C: X}) for each in (mirrored, neg(mirrored))]
    steps = [at("power-step", {X: x, N: K}, rules.assume(ge(K))) for x in (X, neg(X))]
    return inductive(wanted, ZERO, ge(N), by=by, rewriting=steps)


@cache
def power_against_one() -> Fact:
    """The powers of x >= 0 stay on its side of 1, and below it if it is below 1."""
    whole = power(X, K)
    small = all_of(ge(whole), le(whole, ONE), implies(ge(K, ONE), le(whole, X)))
    wanted = all_of(implies(le(X, ONE), small), implies(ge(X, ONE), ge(whole, ONE)))
    return inductive(wanted, ZERO, ge(N), ge(X), by=[at("power-step", {N: K})])


@cache
def power_below_exp() -> Fact:
    """x^n <= exp(n·(x - 1)), for x >= 0."""
    rate, whole = sub(X, ONE), power(X, K)
    bound = exp(mul(K, rate))
    product = algebraic(le(mul(X, A), mul(B, C)), ge(X), ge(A), le(A, B), le(X, C))
    by = [at("power-step", {N: K}), of("exp-of-sum", mul(K, rate), rate), of(power_sign(), X, K)]
    by += [of(exp_above_tangent(), rate), at(product, {A: whole, B: bound, C: exp(rate)})]
    return inductive(le(whole, bound), ZERO, ge(N), ge(X), by=by)


@cache
def factorial_positive() -> Fact:
    return inductive(ge(Term("factorial", K), ONE), ZERO, ge(N), by=[at("factorial-step", {N: K})])


_COUNTS = {C: N, A: M, B: sub(N, M)}
_FACTORIALS = {name: Term("factorial", count) for name, count in _COUNTS.items()}
_CHOICES = Term("binomial", N, M)


@cache
def binomial_as_quotient() -> Fact:
    law = algebraic(eq(X, div(C, mul(A, B))), gt(A), gt(B), eq(mul(X, A, B), C))
    solved = at(law, {X: _CHOICES, **_FACTORIALS})
    positive = (at(factorial_positive(), {N: count}) for count in _COUNTS.values())
    by = solved, at("binomial-quotient", {}), *positive
    return prove(solved.formula.args[1], ge(M), le(M, N), by=by)


@cache
def binomial_sign() -> Fact:
    quotient = binomial_as_quotient()
    by = [quotient, at(algebraic(gt(div(C, mul(A, B))), gt(A), gt(B), gt(C)), _FACTORIALS)]
    by += [
        at("binomial-outside", {}),
        *(at(factorial_positive(), {N: n}) for n in _COUNTS.values()),
    ]
    return prove(all_of(ge(_CHOICES), implies(quotient.formula.args[0], ge(_CHOICES, ONE))), by=by)
