"""The classical inequalities between sums, and the tangents that Jensen's inequality rests on."""

from functools import cache

from certiform.verify.kernel import rules
from certiform.verify.kernel.building import (
    ONE,
    TRUE,
    ZERO,
    add,
    all_of,
    between,
    ge,
    gt,
    le,
    log,
    mul,
    number,
    power,
    sub,
)
from certiform.verify.kernel.rules import Fact
from certiform.verify.kernel.substitution import substitute
from certiform.verify.kernel.terms import Term
from certiform.verify.prover.engine.scope import restated
from certiform.verify.prover.laws.deriving import (
    INDEX,
    A,
    B,
    C,
    M,
    N,
    X,
    Y,
    algebraic,
    at,
    of,
    prove,
)
from certiform.verify.prover.laws.range_laws import added_up, each, f, g, h, over


def _sum_of(given: Term, body: Term, *by: Fact) -> Fact:
    """The sum of `body` is not negative, assuming `given` at each index."""
    there = rules.specialise(rules.assume(each(given)), INDEX)
    inside = map(rules.assume, between(M, INDEX, N).args)
    return added_up(INDEX, M, N, restated(ge(body), there, *inside, *by))


@cache
def cauchy_schwarz_for_sums() -> Fact:
    """If h² <= f·g at each index, where f and g are not negative, then so it is with the sums."""
    given = all_of(ge(f()), ge(g()), le(power(h(), 2), mul(f(), g())))
    u, v, w = (over("sum", term) for term in (f(), g(), h()))
    form = add(mul(Y, Y, A), mul(number(-2), X, Y, C), mul(X, X, B))
    square = algebraic(ge(form), ge(A), ge(B), le(power(C, 2), mul(A, B)))
    pairs = (w, v), (add(u, ONE), w), (ZERO, ONE), (ONE, ZERO)
    values = [{A: f(), B: g(), C: h(), X: x, Y: y} for x, y in pairs]
    by = [_sum_of(given, substitute(form, there), at(square, there)) for there in values]
    return prove(le(power(w, 2), mul(u, v)), each(given), by=by)


@cache
def holder(times: int) -> Fact:
    """Hölder's inequality, for h^(k + 1) <= f·g^k with k = `times`, and a positive sum of g."""
    degree = times + 1

    def fits(a: Term, b: Term, c: Term) -> Term:
        return le(power(c, degree), mul(a, power(b, times)))

    gap = sub(add(A, mul(number(times), B)), mul(number(degree), C))
    given = all_of(ge(f()), ge(g()), ge(h()), fits(f(), g(), h()))
    u, v, w = (over("sum", term) for term in (f(), g(), h()))
    scales = {A: power(Y, degree), B: power(X, degree), C: mul(power(X, times), Y)}
    weighted = {name: mul(name, scale) for name, scale in scales.items()}
    by = [at(algebraic(ge(gap), ge(A), ge(B), fits(A, B, C)), weighted)]
    slack = sub(*fits(A, B, C).args[::-1])
    for left, right in (A, scales[A]), (B, scales[B]), (slack, power(scales[C], degree)):
        by += [
            of(algebraic(ge(mul(X, Y)), ge(X), ge(Y)), left, right),
            algebraic(ge(right), ge(X), ge(Y)),
        ]
    young = prove(ge(substitute(gap, weighted)), ge(A), ge(B), fits(A, B, C), ge(X), ge(Y), by=by)
    there = at(young, {A: f(), B: g(), C: h(), X: w, Y: v})
    added = _sum_of(
        given, there.formula.args[1].args[0], there, rules.assume(gt(v)), _sum_of(given, h())
    )
    return prove(fits(u, v, w), each(given), gt(v), by=[added])


@cache
def beside_tangent(beside: Term, x: Term, y: Term, is_exp: bool) -> Fact:
    """exp, or log, at x is `beside` its tangent at y. Both follow from the tangent of exp at 0."""
    gap = sub(x, y) if is_exp else sub(log(x), log(y))
    by = [of("exp-tangent", gap), of("exp-of-sum", y if is_exp else log(y), gap)]
    by += [of("exp-positive", y)] if is_exp else [of("exp-of-log", x), of("exp-of-log", y)]
    return prove(Term("implies", TRUE if is_exp else all_of(gt(x), gt(y)), beside), by=by)
