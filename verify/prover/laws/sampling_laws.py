"""The mean of a family at a random index, and of a product of independent factors.

The index `DRAW` is j with probability `C`·f(j), for each j from `M` to `N`.
"""

from functools import cache

from certiform.verify.kernel import rules
from certiform.verify.kernel.building import MINUS_ONE, ONE, ZERO, between, eq, ge, le, mul, ne
from certiform.verify.kernel.outcomes import (
    OUTCOME,
    almost_surely,
    body_of,
    independent,
    indicator,
    integrable,
    known,
    mean,
)
from certiform.verify.kernel.probability import DRAWN, U, V, X, Y, fixed
from certiform.verify.kernel.rules import SECONDS, Fact
from certiform.verify.kernel.substitution import substitute
from certiform.verify.kernel.terms import Term
from certiform.verify.prover.engine import memoised
from certiform.verify.prover.engine.scope import restated
from certiform.verify.prover.laws.deriving import INDEX, NEXT, A, C, K, M, N, at, parts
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
    inner,
    law_of,
    member,
    nothing,
    one_longer,
    own_mean,
    passed_on,
    plus,
    pulled_out,
    square,
    square_sign,
    surely,
    times,
    tower,
    use,
)
from certiform.verify.prover.laws.moment_laws import as_integrable, as_moment, grown
from certiform.verify.prover.laws.range_laws import empty, f, over

DRAW = Term("random_integer", OUTCOME, value="I")


def family(of_matrices: bool, step: Term | None, index: Term = INDEX) -> Term:
    """Known at the step; with none, not random."""
    random = member(of_matrices, index)
    return random.with_args(*random.sizes, index) if step is None else random


def _chances(step: Term | None) -> Fact:
    return each_one(almost_surely(eq(average(indicator(eq(DRAW, INDEX)), step), mul(C, f()))))


def _within(last: Term) -> Term:
    return indicator(between(M, DRAW, last))


def _of_event(event: Term) -> Fact:
    ends = constant(ZERO)[0], constant(ONE)[0]
    return between_integrable(indicator(event), *ends, surely(between(ZERO, indicator(event), ONE)))


@cache
def _partial_mean(of_matrices: bool, step: Term | None) -> Fact:
    """The mean of the member at `DRAW`, where that counts only inside the range."""
    op, body = "matrix_sum" if of_matrices else "sum", family(of_matrices, step)
    drawn, weighted = family(of_matrices, step, DRAW), times(f(), body)
    given = [_chances(step)]
    if step is not None:
        given += [each_one(integrable(body)), each_one(known(body, step))]

    def value(last: Term) -> Term:
        return eq(average(times(_within(last), drawn), step), times(C, over(op, weighted, last)))

    def shown(last: Term, exists: Fact, same: Fact, *equations: Fact) -> Fact:
        whole, simpler = times(_within(last), drawn), body_of(exists.formula.args[0])
        moved = alike(average(whole, step), simpler, same)
        facts = passed_on(exists, whole, same), surely(value(last), rewriting=[moved, *equations])
        return restated(Term("and", *(each.formula for each in facts)), *facts)

    def first(last: Term, none: Fact) -> Fact:
        zero, outside = nothing(body), restated(eq(_within(last)), none)
        exists, own = constant(zero)
        own = own if step is None else own_mean(exists, rules.composed(known(zero, step)))
        same = surely(eq(times(_within(last), drawn), zero), rewriting=[outside])
        return shown(last, exists, same, own, granted(empty(op, weighted, last), none))

    def one_more(before: Fact) -> Fact:
        exists, so_far = parts(before)
        hit, last = eq(DRAW, NEXT), family(of_matrices, step, NEXT)
        chance, *settled = map(at_next, given)
        added = times(indicator(hit), last)
        if step is None:
            more, out = parts(pulled_out(added, 1, None, _of_event(hit)))
        else:
            sources = [(last, as_moment(settled[0])), (ZERO, as_moment(constant(ZERO)[0]))]
            smaller = le(square(added), square(last))
            bound = rules.arithmetic(smaller, [square_sign(last)])
            more = as_integrable(added, grown(1, added, ONE, sources, bound))
            out = pulled_out(added, 1, step, _of_event(hit), settled[1], more)
        both, *means = combined([(ONE, exists), (ONE, more)], step or ZERO)
        split = eq(times(_within(NEXT), drawn), plus(times(_within(K), drawn), added))
        begun, yes, no = map(memoised.assume, (le(M, NEXT), hit, ne(DRAW, NEXT)))
        cases = {
            yes: [yes, restated(eq(_within(NEXT), ONE), yes, begun), restated(eq(_within(K)), yes)],
            no: [restated(eq(_within(NEXT), _within(K)), no), restated(eq(indicator(hit)), no)],
        }
        proofs = (
            rules.discharge(case.formula, rules.arithmetic(split, [], equations))
            for case, equations in cases.items()
        )
        same = rules.almost_everywhere(OUTCOME, restated(split, *proofs))
        equations = means[step is not None], so_far, out, chance, one_longer(op, weighted)
        return shown(NEXT, both, same, *equations)

    wanted = Term("and", integrable(times(_within(K), drawn)), almost_surely(value(K)))
    return law_of([by_range(op, wanted, first, one_more)], *given)


def _whole() -> Fact:
    return memoised.assume(eq(mul(C, over("sum", f())), ONE))


@cache
def in_range(step: Term | None) -> Fact:
    """If the probabilities add up to 1, the index is almost surely in the range."""
    law, ones = at(_partial_mean(False, step), {family(False, step): ONE}), []
    if step is not None:
        for fact in constant(ONE)[0], rules.composed(known(ONE, step)):
            ones.append(rules.generalise(INDEX, rules.discharge(between(M, INDEX, N), fact)))
    exists, value = parts(granted(law, _chances(step), *ones))
    certain = surely(eq(average(_within(N), step), ONE), value, _whole())
    means = [certain, constant(ONE)[1]]
    if step is not None:
        means += [tower(exists, step)[2], alike(mean(average(_within(N), step)), ONE, certain)]
    rest, opened, _ = combined([(ONE, constant(ONE)[0]), (MINUS_ONE, exists)])
    missing = body_of(rest.formula.args[0])
    never = parts(use("mean-positive", {X: missing}, rest, surely(ge(missing))))[2]
    none = granted(never, restated(eq(mean(missing)), opened, *means))
    return law_of([surely(between(M, DRAW, N), none)], _chances(step), _whole())


@cache
def sampled(of_matrices: bool, step: Term | None) -> Fact:
    """The member at `DRAW` is integrable, and its mean is the weighted sum of all."""
    law, drawn = _partial_mean(of_matrices, step), family(of_matrices, step, DRAW)
    condition = law.formula.args[0]
    given = list(map(memoised.assume, [condition] if step is None else condition.args))
    exists, value = parts(granted(law, *given))
    inside = surely(eq(_within(N), ONE), granted(in_range(step), _chances(step), _whole()))
    partial = body_of(exists.formula.args[0])
    same = surely(eq(drawn, partial), rewriting=[inside])
    total = (value.formula if step is None else body_of(value.formula)).args[1]
    moved = alike(average(drawn, step), partial, same)
    shown = passed_on(exists, drawn, same), surely(eq(average(drawn, step), total), moved, value)
    return law_of(shown, *given, _whole())


@cache
def independent_product(of_matrices: bool) -> Fact:
    """The mean of the inner product of independent U and V, or X and Y, is that of their means.

    For numbers the product is integrable with its factors. For matrices that is a condition.
    """
    one, other = (U, V) if of_matrices else (X, Y)
    given = [
        memoised.assume(each) for each in (independent(one, other), *map(integrable, (one, other)))
    ]
    held = inner(other, substitute(one, {OUTCOME: DRAWN}))
    tonelli, fubini = parts(granted(rules.freeze(held, given[0].formula), given[0]))
    product = inner(fixed(other), one)
    exists, frozen = parts(at(pulled_out(product, 0, None, given[1]), {fixed(other): other}))
    if of_matrices:
        given.append(joint := memoised.assume(integrable(inner(other, one))))
    else:
        joint = granted(tonelli, surely(exists.formula, exists), _tonelli(*given[1:]))
    _, _, iterated = parts(granted(fubini, joint))
    outer = inner(other, mean(one))
    facts = alike(mean(mean(held, DRAWN)), outer, frozen), pulled_out(outer, 1, None, given[2])
    value = restated(eq(mean(inner(other, one)), inner(mean(other), mean(one))), iterated, *facts)
    return law_of([joint, value], *given)


def _tonelli(first: Fact, second: Fact) -> Fact:
    """From integrable X and Y: the mean of |Y·X| over X alone is integrable."""
    sizes = [Term("abs", each) for each in (X, Y)]
    exist = []
    for fact, size in zip((first, second), sizes, strict=True):
        root = as_moment(fact)
        same = surely(eq(body_of(root.formula.args[0]), size), seconds=SECONDS)
        exist.append(passed_on(root, size, same))
    whole, scaled = Term("abs", mul(A, X)), mul(Term("abs", A), sizes[0])
    same = alike(mean(whole), scaled, surely(eq(whole, scaled), seconds=SECONDS))
    outer = mul(Term("abs", A), mean(sizes[0]))
    value = restated(eq(outer, mean(whole)), same, pulled_out(scaled, 0, None, exist[0]))
    value = at(value, {A: Y})
    return passed_on(combined([(mean(sizes[0]), exist[1])])[0], value.formula.args[1], value)
