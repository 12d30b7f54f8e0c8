"""The laws of exp, log, roots and powers, derived from the textbook when first needed.

Each is a fact that assumes nothing, in the variables below.
"""

from collections.abc import Mapping
from fractions import Fraction
from functools import cache

from certiform.verify.kernel import rules
from certiform.verify.kernel.building import (
    MINUS_ONE,
    ONE,
    ZERO,
    add,
    all_of,
    conjuncts,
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
    variable,
)
from certiform.verify.kernel.obligations import induction_cases
from certiform.verify.kernel.rules import Fact
from certiform.verify.kernel.terms import Term

A, B, C, X, Y = map(variable, "abcxy")
M, N = (variable(name, "integer") for name in "mn")


@cache
def algebraic(conclusion: Term, *conditions: Term) -> Fact:
    """A small law that the solver proves by itself."""
    return rules.arithmetic(implies(all_of(*conditions), conclusion))


def _derived(conclusion: Term, conditions: list[Term], *premises: Fact) -> Fact:
    return rules.arithmetic(implies(all_of(*conditions), conclusion), premises)


def _at(fact: Fact | str, x: Term, y: Term = Y) -> Fact:
    return _with(fact, {X: x, Y: y})


def _with(fact: Fact | str, values: Mapping[Term, Term]) -> Fact:
    return rules.instance(rules.textbook(fact) if isinstance(fact, str) else fact, values)


@cache
def exp_increasing() -> Fact:
    """x < y exactly when exp(x) < exp(y), and likewise for > and =."""
    gap = sub(Y, X)
    premises = _at("exp-of-sum", X, gap), _at("exp-tangent", gap), _at("exp-positive", X)
    rising = _derived(lt(exp(X), exp(Y)), [lt(X, Y)], *premises)
    return rules.arithmetic(_same_order(X, Y, exp(X), exp(Y)), [rising, _at(rising, Y, X)])


@cache
def log_increasing() -> Fact:
    premises = _at(exp_increasing(), log(X), log(Y)), _at("exp-of-log", X), _at("exp-of-log", Y)
    return _derived(_same_order(X, Y, log(X), log(Y)), [gt(X), gt(Y)], *premises)


@cache
def exp_against_log() -> Fact:
    """exp(x) compares with y as x does with log(y)."""
    premises = _at(exp_increasing(), X, log(Y)), _at("exp-of-log", Y)
    return _derived(_same_order(X, log(Y), exp(X), Y), [gt(Y)], *premises)


def _same_order(x: Term, y: Term, left: Term, right: Term) -> Term:
    return all_of(*(implies(op(x, y), op(left, right)) for op in (lt, eq, gt)))


@cache
def decay() -> Fact:
    """Bounds on exp(-x), for x >= 0."""
    fall = exp(neg(X))
    bounds = gt(fall), ge(fall, sub(ONE, X)), le(mul(add(ONE, X), fall), ONE), le(fall, ONE)
    tangents = _at("exp-tangent", X), _at("exp-tangent", neg(X))
    premises = _at("exp-of-sum", X, neg(X)), _at("exp-positive", neg(X)), *tangents
    return _derived(all_of(*bounds), [ge(X)], *premises)


@cache
def log_of_product() -> Fact:
    whole, parts = log(mul(X, Y)), add(log(X), log(Y))
    undone = (_at("exp-of-log", each) for each in (X, Y, mul(X, Y)))
    premises = *undone, _at("exp-of-sum", log(X), log(Y)), _at(exp_increasing(), whole, parts)
    return _derived(eq(whole, parts), [gt(X), gt(Y)], *premises)


@cache
def log_of_exp() -> Fact:
    premises = _at(exp_increasing(), log(exp(X)), X), _at("exp-of-log", exp(X))
    return _derived(eq(log(exp(X)), X), [], *premises, _at("exp-positive", X))


@cache
def log_one_more_factor() -> Fact:
    """From log(b) = c: log(x^y·b) = y·log(x) + c."""
    scaled, whole = mul(Y, log(X)), mul(power(X, Y), B)
    premises = (
        _at("power-by-exp", X, Y),
        _at("exp-of-sum", scaled, C),
        _at("exp-of-log", B),
        _at("exp-positive", add(scaled, C)),
    )
    conditions = [gt(X), gt(B), eq(log(B), C)]
    known = [rules.assume(each) for each in conditions]
    by_exp = rules.detach(premises[0], known[0])
    undone = rules.arithmetic(eq(exp(C), B), [*known, premises[2]])
    product = rules.arithmetic(eq(whole, exp(add(scaled, C))), [premises[1]], [by_exp, undone])
    conclusion = all_of(gt(whole), eq(log(whole), add(scaled, C)))
    fact = rules.arithmetic(conclusion, [product, premises[3], _at(log_of_exp(), add(scaled, C))])
    return rules.discharge(all_of(*conditions), fact)


@cache
def exp_one_more_factor() -> Fact:
    """From exp(a) = b and exp(c) = x: exp(a + y·c) = b·x^y."""
    conditions = [eq(exp(A), B), eq(exp(C), X)]
    known = [rules.assume(each) for each in conditions]
    positive = rules.arithmetic(gt(X), [known[1], _at("exp-positive", C)])
    logarithm = rules.arithmetic(eq(log(X), C), [known[1], _at(log_of_exp(), C)])
    premises = rules.detach(_at("power-by-exp", X, Y), positive), _at("exp-of-sum", A, mul(Y, C))
    conclusion = eq(exp(add(A, mul(Y, C))), mul(B, power(X, Y)))
    fact = rules.arithmetic(conclusion, [*premises, known[0]], [logarithm])
    return rules.discharge(all_of(*conditions), fact)


@cache
def root_of_power(degree: int) -> Fact:
    """The root of a = b^degree is b, for b >= 0."""
    root, conditions = power(A, Fraction(1, degree)), (ge(B), eq(A, power(B, degree)))
    return algebraic(eq(root, B), *conditions)


@cache
def cleared(degree: int) -> Fact:
    """A polynomial in 1/b, with the `coefficient`s, is 0 if b^degree times it is."""
    inverse, span = power(B, MINUS_ONE), range(degree + 1)
    before = add(*(mul(coefficient(k), power(inverse, k)) for k in span))
    after = add(*(mul(coefficient(k), power(B, degree - k)) for k in span))
    conditions = Term("ne", B, ZERO), eq(after)
    nonzero, vanishes = map(rules.assume, conditions)
    scaling = _with(algebraic(eq(mul(A, B)), eq(A)), {A: after, B: power(inverse, degree)})
    cancelling = rules.arithmetic(eq(mul(B, inverse), ONE), [nonzero])
    fact = rules.arithmetic(eq(before), [rules.detach(scaling, vanishes)], [cancelling])
    return rules.discharge(all_of(*conditions), fact)


def coefficient(k: int) -> Term:
    return variable(f"c{k}")


@cache
def power_sign() -> Fact:
    """A power keeps the sign of a base that is not negative."""
    whole = power(X, Y)
    premises = _at("power-by-exp", X, Y), _at("exp-positive", mul(Y, log(X)))
    zero = rules.arithmetic(eq(whole, power(ZERO, Y)), (), [rules.assume(eq(X))])
    one = rules.arithmetic(eq(whole, ONE), (), [rules.assume(eq(Y))])
    parts = implies(gt(X), gt(whole)), implies(all_of(ge(X), ge(Y)), ge(whole))
    edges = rules.discharge(eq(X), zero), rules.discharge(eq(Y), one), _at("power-of-zero", X)
    return rules.arithmetic(all_of(*parts), [*premises, *edges])


@cache
def power_of_opposite() -> Fact:
    """For n >= 0, x^n is (-x)^n if n is even, and its opposite if not."""
    even = eq(N, mul(number(2), Term("floor", div(N, number(2)))))
    here, mirrored = power(X, N), power(neg(X), N)
    body = all_of(
        implies(even, eq(here, mirrored)), implies(Term("not", even), eq(add(here, mirrored)))
    )
    claim = Term("forall", N, Term("implies", ge(N), body))
    base, step = induction_cases(claim)
    given, wanted = step.args[1].args
    known = [rules.assume(each) for each in conjuncts(given)]
    unfolded = [rules.detach(_at("power-step", x), known[0]) for x in (X, neg(X))]
    scaling = algebraic(eq(mul(A, X)), eq(A))
    scaled = [_with(scaling, {A: join(here, mirrored)}) for join in (add, sub)]
    shown = rules.arithmetic(wanted, [*known, *scaled], unfolded, 0)
    stepped = rules.generalise(N, rules.discharge(given, shown))
    return rules.specialise(rules.induction(claim, rules.arithmetic(base), stepped), N)


@cache
def factorial_positive() -> Fact:
    claim = Term("forall", N, Term("implies", ge(N), ge(Term("factorial", N), ONE)))
    base, step = induction_cases(claim)
    stepped = rules.arithmetic(step.args[1], [rules.textbook("factorial-step")])
    shown = rules.induction(claim, rules.arithmetic(base), rules.generalise(N, stepped))
    return rules.specialise(shown, N)


@cache
def binomial_as_quotient() -> Fact:
    top, *below = (Term("factorial", count) for count in (N, M, sub(N, M)))
    positive = (_with(factorial_positive(), {N: each.args[0]}) for each in below)
    law = algebraic(eq(X, div(C, mul(A, B))), gt(A), gt(B), eq(mul(X, A, B), C))
    solved = _with(
        law, {X: Term("binomial", N, M), C: top, **dict(zip((A, B), below, strict=True))}
    )
    conditions = [ge(M), le(M, N)]
    premises = solved, rules.textbook("binomial-quotient"), *positive
    return _derived(solved.formula.args[1], conditions, *premises)


@cache
def binomial_sign() -> Fact:
    choices, quotient = Term("binomial", N, M), binomial_as_quotient()
    counts = {C: N, A: M, B: sub(N, M)}
    values = {name: Term("factorial", count) for name, count in counts.items()}
    positive = _with(algebraic(gt(div(C, mul(A, B))), gt(A), gt(B), gt(C)), values)
    premises = [quotient, positive, rules.textbook("binomial-outside")]
    premises += [_with(factorial_positive(), {N: count}) for count in counts.values()]
    law = all_of(ge(choices), implies(quotient.formula.args[0], ge(choices, ONE)))
    return rules.arithmetic(law, premises, (), 0)
