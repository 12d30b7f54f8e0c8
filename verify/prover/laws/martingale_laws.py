"""Induction with E_t: the generating function of a sum, and Ville's maximal inequality."""

from functools import cache

from certiform.verify.kernel import rules
from certiform.verify.kernel.building import (
    MINUS_ONE,
    ONE,
    ZERO,
    add,
    all_of,
    conjuncts,
    eq,
    exp,
    for_each,
    ge,
    implies,
    le,
    lt,
    mul,
    sub,
)
from certiform.verify.kernel.outcomes import (
    almost_surely,
    body_of,
    conditional,
    indicator,
    integrable,
    known,
    mean,
    probability,
)
from certiform.verify.kernel.probability import X, Y, Z, t
from certiform.verify.kernel.rules import Fact
from certiform.verify.kernel.terms import Term
from certiform.verify.prover.engine import memoised
from certiform.verify.prover.engine.scope import restated
from certiform.verify.prover.laws.deriving import (
    INDEX,
    NEXT,
    A,
    B,
    C,
    K,
    M,
    N,
    algebraic,
    at,
    of,
    parts,
    scaled,
)
from certiform.verify.prover.laws.event_laws import by_markov, in_the_mean
from certiform.verify.prover.laws.exp_log import exp_increasing
from certiform.verify.prover.laws.expectation_laws import (
    alike,
    at_next,
    average,
    between_integrable,
    by_range,
    combined,
    constant,
    each_one,
    granted,
    known_later,
    law_of,
    member,
    one_longer,
    passed_on,
    positive,
    pulled_out,
    surely,
    tower,
    use,
)
from certiform.verify.prover.laws.range_laws import (
    empty,
    for_each_of,
    g,
    over,
)

F = member(False)


def generates(exponent: Term, step: Term | None, bound: Term) -> Term:
    """exp(exponent) has a mean, which is at most exp(bound)."""
    body = exp(exponent)
    return all_of(integrable(body), almost_surely(le(average(body, step), exp(bound))))


def _assumed(*formulas: Term) -> list[Fact]:
    return [memoised.assume(part) for formula in formulas for part in conjuncts(formula)]


def _scaled(small: Term, large: Term, factor: Term) -> Fact:
    return at(scaled("le"), {A: small, B: large, C: factor})


@cache
def known_factor() -> Fact:
    """For X, Y ≥ 0 with Y known and Y·E_t(X) ≤ Z: Y·X has both means, and Z bounds them."""
    product, outside = mul(Y, X), mul(Y, conditional(X, t))
    sure = (almost_surely(each) for each in (ge(Y), ge(X), le(outside, Z)))
    given = _assumed(known(Y, t), integrable(X), integrable(Z), *sure)
    is_known, exists, top, *signs = given
    sign = _scaled(ZERO, conditional(X, t), Y), positive(exists, signs[1], t)
    pulled = between_integrable(outside, constant(ZERO)[0], top, *sign, *signs)
    whole = use("integrable-factor", {}, is_known, exists, pulled, signs[1])
    below = surely(
        le(conditional(product, t), Z), pulled_out(product, 0, t, is_known, exists, whole), *signs
    )
    _, inner, same, _ = tower(whole, t)
    means = restated(
        le(mean(product), mean(Z)), in_the_mean([(ONE, top), (MINUS_ONE, inner)], below), same
    )
    return law_of([whole, below, means], *given)


def _as_exp_of_sum(one: Term, other: Term, exists: Fact, step: Term | None) -> list[Fact]:
    """From integrable(exp(one)·exp(other)): so is exp(one + other), with the same mean."""
    same, whole = of("exp-of-sum", one, other), exp(add(one, other))
    product = body_of(exists.formula.args[0])
    return [passed_on(exists, whole, same), alike(average(whole, step), product, same)]


@cache
def plus_known(is_conditional: bool) -> Fact:
    """If X generates at most Z, a known Y has Y + Z ≤ c: then X + Y generates at most c.

    For the plain mean, a and b stand for Y and Z.
    """
    step, y, z = (t, Y, Z) if is_conditional else (None, A, B)
    given = _assumed(generates(X, step, z), almost_surely(le(add(y, z), C)))
    signs = of("exp-positive", X), of("exp-positive", y)
    by = _scaled(average(exp(X), step), exp(z), exp(y)), of("exp-of-sum", y, z)
    outside = le(mul(exp(y), average(exp(X), step)), exp(C))
    below = surely(outside, *by, of(exp_increasing(), add(y, z), C), *signs, *given[1:])
    if is_conditional:
        given += _assumed(known(Y, t))
        is_known = granted(rules.composed(known(exp(Y), t)), given[-1])
        values, top = {X: exp(X), Y: exp(Y), Z: exp(C)}, constant(exp(C))[0]
        exists, bound, _ = parts(
            use(known_factor(), values, is_known, given[0], top, below, *signs)
        )
    else:
        exists, bound = parts(pulled_out(mul(exp(y), exp(X)), 0, None, given[0]))
    exists, same = _as_exp_of_sum(y, X, exists, step)
    wanted = le(average(exp(add(y, X)), step), exp(C))
    return law_of([exists, surely(wanted, same, bound, below)], *given)


@cache
def independent_sum() -> Fact:
    """If X and Y generate at most a and b, and E(exp(X)·exp(Y)) splits, X + Y does a + b."""
    one, other = mean(exp(X)), mean(exp(Y))
    product = mul(exp(X), exp(Y))
    splits = integrable(product), eq(mean(product), mul(one, other))
    given = _assumed(*splits, generates(X, None, A), generates(Y, None, B))
    exists, same = _as_exp_of_sum(X, Y, given[0], None)
    sign = positive(given[4], of("exp-positive", Y), None)
    by = _scaled(one, exp(A), other), _scaled(other, exp(B), exp(A)), of("exp-positive", A)
    bound = le(mean(exp(add(X, Y))), exp(add(A, B)))
    shown = restated(bound, same, sign, of("exp-of-sum", A, B), *by, *given)
    return law_of([exists, shown], *given)


def _known_so_far(term: Term, each: Fact, step: Term) -> Fact:
    """A term in the members up to `K` is known at a step, if each is known by then."""
    inside = map(memoised.assume, (le(M, INDEX), le(INDEX, K), le(NEXT, N)))
    own = granted(rules.specialise(each, INDEX), *inside)
    order = restated(le(own.formula.args[1], step), memoised.assume(le(INDEX, K)))
    every = for_each_of(INDEX, M, K, known_later(own, step, order))
    return granted(rules.composed(known(term, step)), every)


@cache
def sum_generates() -> Fact:
    """If each F(i) is known at i + 1 and generates at most g(i) given the past, ΣF does Σg."""
    adapted, each = each_one(known(F, add(INDEX, ONE))), each_one(generates(F, INDEX, g()))
    total, bound = over("sum", F, K), over("sum", g(), K)

    def moved(last: Term, exponent: Term, exists: Fact, *facts: Fact) -> Fact:
        whole, wanted = exp(over("sum", F, last)), over("sum", g(), last)
        back = restated(eq(exp(exponent), whole), *facts)
        same = passed_on(exists, whole, back), alike(mean(whole), exp(exponent), back)
        return restated(generates(whole.args[0], None, wanted), *same, *facts)

    def first(last: Term, none: Fact) -> Fact:
        ends = [granted(empty("sum", body, last), none) for body in (F, g())]
        ones = (rules.arithmetic(eq(exp(end.formula.args[0]), ONE), (), [end], 0) for end in ends)
        return moved(last, ZERO, *constant(ONE), *ones)

    def step(before: Fact) -> Fact:
        new, rate = member(False, NEXT), exp(g(NEXT))
        (so_far, earlier), (exists, later) = parts(before), parts(at_next(each))
        top, opened, _ = combined([(rate, so_far)])
        signs = of("exp-positive", total), of("exp-positive", new)
        below = _scaled(conditional(exp(new), NEXT), rate, exp(total))
        values = {X: exp(new), Y: exp(total), Z: mul(rate, exp(total)), t: NEXT}
        is_known = _known_so_far(exp(total), adapted, NEXT)
        product, _, means = parts(
            use(known_factor(), values, is_known, exists, top, later, below, *signs)
        )
        joined, same = _as_exp_of_sum(total, new, product, None)
        by = _scaled(mean(exp(total)), exp(bound), rate), of("exp-positive", g(NEXT))
        facts = of("exp-of-sum", bound, g(NEXT)), earlier, opened, means, same
        ends = (one_longer("sum", body) for body in (F, g()))
        ends = (rules.arithmetic(eq(*map(exp, end.formula.args)), (), [end], 0) for end in ends)
        return moved(NEXT, add(total, new), joined, *by, *facts, *ends)

    return law_of([by_range("sum", generates(total, None, bound), first, step)], adapted, each)


def is_supermartingale_step(before: Term, after: Term, step: Term) -> Term:
    falls = all_of(integrable(after), almost_surely(le(conditional(after, step), before)))
    return implies(integrable(before), falls)


@cache
def ville() -> Fact:
    """For a supermartingale F ≥ 0 from `M` to `N`, and c ≥ 0: c·P(max F ≥ c) ≤ E(F(M)).

    F is held at c once it gets there, and then its mean still falls.
    """
    adapted, signs = each_one(known(F, INDEX)), each_one(almost_surely(ge(F)))
    step_formula = is_supermartingale_step(F, member(False, add(INDEX, ONE)), INDEX)
    falls = memoised.assume(for_each(INDEX, M, sub(N, ONE), step_formula))
    start, sign, begun = _assumed(integrable(member(False, M)), ge(C), le(M, N))

    def reached(last: Term) -> Term:
        return ge(over("range_max", F, last), C)

    def held(last: Term) -> Term:
        return Term("ite", reached(last), C, member(False, last))

    def wanted(last: Term) -> Term:
        exist = integrable(member(False, last)), integrable(held(last))
        return all_of(*exist, le(mean(held(last)), mean(member(False, M))))

    def at_index(fact: Fact, index: Term, *order: Term) -> Fact:
        return granted(rules.specialise(fact, index), *_assumed(*order))

    def first(last: Term, _: Fact) -> Fact:
        facts = at_index(signs, M, le(M, N)), sign
        exists = between_integrable(held(last), constant(ZERO)[0], start, *facts)
        return restated(
            wanted(last), start, exists, in_the_mean([(ONE, start), (MINUS_ONE, exists)])
        )

    def step(before: Fact) -> Fact:
        now, new, running = member(False, K), member(False, NEXT), indicator(lt(*reached(K).args))
        has_now, has_held, earlier = parts(before)
        exists, falling = parts(granted(at_index(falls, K, ge(K, M), le(NEXT, N)), has_now))
        sure = at_index(signs, K, ge(K, M), le(NEXT, N)), at_next(signs), sign
        cases = algebraic(
            all_of(implies(eq(A), eq(mul(A, B))), implies(eq(A, ONE), eq(mul(A, B), B)))
        )
        products = [at(cases, {A: running, B: x}) for x in (now, new, conditional(new, K))]
        top = between_integrable(mul(running, now), constant(ZERO)[0], has_now, *sure, *products)
        values = {X: new, Y: running, Z: mul(running, now), t: K}
        given = _known_so_far(running, adapted, K), exists, top, falling, *sure, *products
        product, _, means = parts(use(known_factor(), values, *given))
        longer = one_longer("range_max", F)
        high = combined([(ONE, constant(C)[0]), (ONE, exists)])[0]
        has_next = between_integrable(held(NEXT), constant(ZERO)[0], high, *sure)
        weighted = [(ONE, has_held), (MINUS_ONE, top), (ONE, product), (MINUS_ONE, has_next)]
        fall = in_the_mean(weighted, longer, *products)
        return restated(wanted(NEXT), exists, has_next, fall, means, earlier)

    _, exists, below = parts(by_range("range_max", wanted(K), first, step))
    line = by_markov(reached(N), C, exists, at_index(signs, N, le(M, N)), sign)
    shown = restated(le(mul(C, probability(reached(N))), mean(member(False, M))), line, below)
    return law_of([shown], adapted, signs, falls, start, sign, begun)
