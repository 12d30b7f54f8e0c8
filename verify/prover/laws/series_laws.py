"""The laws of infinite sums, derived from the three textbook facts when first needed.

Each is about the series of f from `M` on. What it asks of the terms, it asks from `R` on.
"""

from collections.abc import Sequence
from functools import cache

from certiform.verify.kernel import rules
from certiform.verify.kernel.building import (
    ONE,
    ZERO,
    add,
    all_of,
    any_of,
    div,
    eq,
    exp,
    from_on,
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
    variable,
)
from certiform.verify.kernel.rules import Fact
from certiform.verify.kernel.substitution import substitute
from certiform.verify.kernel.terms import Term
from certiform.verify.prover.laws import exp_log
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
    prove,
    scaled,
)
from certiform.verify.prover.laws.range_laws import BEFORE, f, g, one_more, over

SERIES, CONVERGES = (Term(op, INDEX, M, f()) for op in ("series", "converges"))
HEAD = over("sum", f(), sub(R, ONE))
COUNT = add(sub(INDEX, R), ONE)
"""1 at the index `R`, 2 at the next, and so on."""
_AFTER = add(INDEX, ONE)
_FALL = sub(g(), g(_AFTER))
_S, LEVEL = variable("s"), variable("level")


def absolute(term: Term) -> Term:
    return Term("abs", term)


def _later(formula: Term, first: Term = R) -> Term:
    return from_on(INDEX, first, formula)


def _cases(formula: Term, *places: Term) -> list[Fact]:
    return [rules.specialise(rules.assume(formula), place) for place in places]


def _using(law: Fact, given: Sequence[Term], *by: Fact) -> Fact:
    """The conclusion of a law, assuming the `given`. The premises may speak of its own index."""
    known = [*map(rules.assume, given), *by]
    condition = law.formula.args[0]
    shown = []
    for part in condition.args if condition.op == "and" else (condition,):
        if part.op == "forall" and part not in given:
            index, body = part.args
            cases = [fact for each in given if each.op == "forall" for fact in _cases(each, index)]
            shown.append(rules.generalise(index, prove(body, by=known + cases)))
        else:
            shown.append(prove(part, by=known))
    return rules.detach(law, prove(condition, by=shown))


def _up_to_n(wanted: Term, start: Term, given: Sequence[Term], *by: Fact) -> Fact:
    """`wanted` at `K` = `N`, for any `N` from the start on, assuming the `given`."""
    law = inductive(wanted, start, *given, ge(N, start), by=by)
    return prove(law.formula.args[1], ge(N, start), by=[law, *map(rules.assume, given)])


def _limit(side: int, first: Term, bound: Term) -> Fact:
    return at("series-limit", {Y: number(side), R: first, X: bound})


@cache
def bounded() -> Fact:
    """With no negative term, a bound on the partial sums is one on the series."""
    given = [from_on(N, M, all_of(ge(f(N)), le(over("sum", f()), X)))]
    converges = _using(rules.textbook("series-bounded"), given)
    below = _using(_limit(1, M, X), given, converges)
    return prove(all_of(CONVERGES, le(SERIES, X)), *given, by=[converges, below])


@cache
def _within_falls(side: int) -> Fact:
    """The terms are at most the falls of g, and g is at least `X` from `J` on."""
    falls, floor = _later(le(mul(number(side), f()), _FALL)), _later(ge(g(), X), J)
    given = [CONVERGES, le(M, R), le(R, J), falls, floor]
    start = add(mul(number(side), HEAD), g(R))
    wanted = le(add(mul(number(side), over("sum", f(), K)), g(NEXT)), start)
    partial = _up_to_n(wanted, sub(R, ONE), [le(M, R), falls], one_more("sum", f()))
    below = _using(_limit(side, J, sub(start, X)), given, partial, *_cases(floor, add(N, ONE)))
    return prove(below.formula, *given, by=[below])


@cache
def with_tail(side: int) -> Fact:
    """`side` times each term is at most the fall of g, which is not negative or tends to 0."""
    falls = _later(le(mul(number(side), f()), _FALL))
    fades = _later(any_of(ge(g()), le(mul(g(), g(), COUNT), C)))
    given = [CONVERGES, le(M, R), falls, fades]
    conclusion = le(mul(number(side), SERIES), add(mul(number(side), HEAD), g(R)))
    near = [gt(B), le(R, J), gt(mul(B, B, add(sub(J, R), ONE)), C)]
    above = algebraic(
        ge(X, neg(B)), gt(B), le(mul(X, X, Y), C), gt(mul(B, B, _S), C), ge(_S, ONE), ge(Y, _S)
    )
    above = at(above, {X: g(), Y: COUNT, _S: add(sub(J, R), ONE)})
    law = of(_within_falls(side), neg(B))
    almost = rules.discharge(all_of(*near), _using(law, given + near, above))
    excess, steps = div(sub(*conclusion.args), number(2)), div(absolute(C), mul(B, B))
    enough = algebraic(all_of(ge(steps), implies(gt(Y, steps), gt(mul(B, B, Y), C))), gt(B))
    whole = Term("floor", steps)
    by = (
        at(almost, {J: add(R, whole)}),
        at(enough, {Y: add(whole, ONE)}),
    )
    there = [at(each, {B: excess}) for each in by]
    return prove(conclusion, *given, by=there)


@cache
def above_partial_sums() -> Fact:
    """A convergent series with no negative term is at least the sum of those before `R`."""
    given = [CONVERGES, le(M, R), _later(ge(f()), M)]
    law = at(_within_falls(-1), {g(): ZERO, X: ZERO, J: R})
    return prove(le(HEAD, SERIES), *given, by=[_using(law, given)])


@cache
def _of_no_negative_terms() -> Fact:
    """The series converges if its terms are not negative, and at most the falls of g >= 0."""
    signs, falls = _later(ge(f()), M), _later(all_of(le(f(), _FALL), ge(g())))
    given, step = [le(M, R), signs, falls], one_more("sum", f())
    wanted = le(add(over("sum", f(), K), g(NEXT)), add(HEAD, g(R)))
    late = _up_to_n(wanted, sub(R, ONE), given, step)
    rising = _up_to_n(ge(over("sum", f(), K), over("sum", f(), J)), J, [le(BEFORE, J), signs], step)
    rising = rules.discharge(le(BEFORE, J), rising)
    early = at(rising, {J: N, N: sub(R, ONE)})
    law = of("series-bounded", add(HEAD, g(R)))
    return prove(
        CONVERGES, *given, by=[_using(law, given, late, early, *_cases(falls, R, add(N, ONE)))]
    )


@cache
def dominated() -> Fact:
    """A series converges if its terms are in size at most the falls of g >= 0."""
    given, size = [le(M, R), _later(all_of(le(absolute(f()), _FALL), ge(g())))], absolute(f())
    halves = add(size, f()), size
    laws_of = (at(_of_no_negative_terms(), {f(): x, g(): add(g(), g())}) for x in halves)
    both = [_using(law, given) for law in laws_of]
    whole = at("series-difference", dict(zip((f(), g()), halves, strict=True)))
    return prove(CONVERGES, *given, by=[whole, *both])


@cache
def quadratic_decay() -> Fact:
    """A series converges if its n-th term is in size at most `C`/n²."""
    given = [le(M, R), _later(le(mul(absolute(f()), COUNT, COUNT), C))]
    tail, twice = div(mul(number(2), C), COUNT), mul(number(2), C)
    falls = all_of(le(X, sub(div(twice, _S), div(twice, add(_S, ONE)))), ge(div(twice, _S)))
    step = algebraic(falls, ge(X), ge(_S, ONE), le(mul(X, _S, _S), C))
    step = at(step, {X: absolute(f()), _S: COUNT})
    shown = _using(at(dominated(), {g(): tail}), given, step)
    return prove(CONVERGES, *given, by=[shown])


@cache
def geometric_decay(degree: int) -> Fact:
    """If g(i + 1) = `X`·g(i) with |`X`| < 1, then n^degree times the n-th term of g is bounded."""
    rate, size = absolute(X), absolute(g(K))
    small, given = (
        div(sub(ONE, A), number(degree)),
        [lt(rate, ONE), _later(eq(g(_AFTER), mul(X, g())))],
    )

    def grown(count: Term) -> Term:
        return power(add(ONE, mul(small, count)), degree)

    shrinks = algebraic(le(mul(A, grown(add(_S, ONE))), grown(_S)), ge(A), lt(A, ONE), ge(_S))
    exceeds = algebraic(
        le(power(mul(small, add(_S, ONE)), degree), grown(_S)), ge(A), lt(A, ONE), ge(_S)
    )
    of_product = algebraic(eq(absolute(Y), mul(rate, absolute(B))), eq(Y, mul(X, B)))

    def weighted(law: Fact, index: Term) -> list[Fact]:
        there = at(law, {A: rate, _S: sub(index, R)})
        sides = dict(zip((A, B), there.formula.args[1].args, strict=True))
        return [there, at(scaled("le"), {**sides, C: absolute(g(index))})]

    weight = substitute(grown(sub(K, R)), {A: rate})
    values = {A: absolute(g(NEXT)), B: mul(rate, size), C: substitute(weight, {K: NEXT})}
    by = [*weighted(shrinks, K), at(of_product, {Y: g(NEXT), B: g(K)})]
    by.append(at(scaled("eq"), values))
    kept = _up_to_n(le(mul(size, weight), absolute(g(R))), R, given, *by)
    last = weighted(exceeds, N)
    conclusion = le(mul(last[0].formula.args[1].args[0], absolute(g(N))), absolute(g(R)))
    always = from_on(N, R, conclusion)
    shown = prove(always.args[1], by=[kept, *last, *map(rules.assume, given)])
    return rules.discharge(all_of(*given), rules.generalise(N, shown))


@cache
def outgrown(degree: int) -> Fact:
    """A factor `A` of at most `C`·`Y`^degree, times a `B` that falls faster by two powers."""
    scale, left, right = power(X, degree + 2), absolute(A), absolute(B)
    given = [gt(X), ge(Y, ONE), le(left, mul(C, power(Y, degree)))]
    given.append(le(mul(power(mul(X, Y), degree + 2), right), LEVEL))
    product = absolute(mul(A, B))
    square, factor = mul(Y, Y), mul(scale, Y, Y)
    quotient = algebraic(le(A, div(B, C)), gt(C), le(mul(A, C), B))
    by = (
        algebraic(eq(product, mul(left, right))),
        algebraic(all_of(gt(scale), ge(mul(factor, right))), gt(X)),
        algebraic(ge(C), ge(Y, ONE), le(left, mul(C, power(Y, degree)))),
        at(scaled("eq"), {A: product, B: mul(left, right), C: factor}),
        at(scaled("le"), {A: left, B: mul(C, power(Y, degree)), C: mul(factor, right)}),
        at(scaled("le"), {A: given[-1].args[0], B: LEVEL}),
        at(quotient, {A: mul(product, square), B: mul(C, LEVEL), C: scale}),
    )
    return prove(le(mul(product, square), div(mul(C, LEVEL), scale)), *given, by=by)


@cache
def diverges(side: int) -> Fact:
    """A series diverges if `side` times its n-th term is at least `C`/n, with `C` > 0."""
    given = [le(M, R), gt(C), _later(ge(mul(number(side), f(), COUNT), C))]
    level = add(mul(number(side), sub(SERIES, HEAD)), ONE)
    far = exp(div(X, C))
    values = {g(): mul(C, log(COUNT)), J: add(R, Term("floor", far))}
    law = at(_within_falls(-side), values)
    ratio = add(ONE, div(ONE, _S))
    laws_of_log = (
        at(exp_log.log_of_product(), {X: _S, Y: ratio}),
        of("exp-tangent", log(ratio)),
        of("exp-of-log", ratio),
    )
    slow = implies(ge(_S, ONE), le(mul(_S, sub(log(add(_S, ONE)), log(_S))), ONE))
    slow_fact = prove(slow, by=laws_of_log)
    falls = algebraic(ge(Y, mul(C, A)), ge(_S, ONE), gt(C), le(mul(_S, A), ONE), ge(mul(Y, _S), C))
    gain = sub(log(add(COUNT, ONE)), log(COUNT))
    passes = algebraic(ge(mul(C, A), X), gt(C), lt(div(X, C), A))
    by = (
        at(slow_fact, {_S: COUNT}),
        at(falls, {_S: COUNT, A: gain, Y: mul(number(side), f())}),
        at(exp_log.exp_against_log(), {X: div(X, C), Y: COUNT}),
        at(passes, {A: log(COUNT)}),
        of("exp-positive", div(X, C)),
    )
    absurd = of(_using(law, [*given, CONVERGES], *by), level)
    return prove(Term("not", CONVERGES), *given, by=[rules.discharge(CONVERGES, absurd)])
