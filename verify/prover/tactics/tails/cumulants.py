"""Bounds on E exp(λ·X): from a hypothesis, a Gaussian, Hoeffding's lemma or Bernstein's, and
for sums of independent terms or of a martingale's steps.
"""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from certiform.verify.kernel import rules
from certiform.verify.kernel.building import (
    ONE,
    ZERO,
    add,
    between,
    conjuncts,
    div,
    eq,
    exp,
    ge,
    le,
    mul,
    neg,
    number,
    power,
    sub,
)
from certiform.verify.kernel.normal import normal
from certiform.verify.kernel.outcomes import (
    almost_surely,
    body_of,
    conditional,
    integrable,
    is_random,
    known,
)
from certiform.verify.kernel.probability import X, Y, Z, t
from certiform.verify.kernel.rules import Fact, RefusedError
from certiform.verify.kernel.substitution import substitute
from certiform.verify.kernel.terms import Term
from certiform.verify.prover.engine import memoised
from certiform.verify.prover.engine.scope import Scope, restated
from certiform.verify.prover.engine.state import FAILURES
from certiform.verify.prover.laws import concentration_laws as laws
from certiform.verify.prover.laws.concentration_laws import (
    CENTRE,
    FACTOR,
    HIGH,
    LOW,
    RATE,
    SCALE,
    THREE,
    TWO,
    VARIANCE,
    admissible,
    cumulant,
)
from certiform.verify.prover.laws.deriving import A, B, C, M, N, algebraic, at, parts, scaled
from certiform.verify.prover.laws.expectation_laws import (
    average,
    member,
    positive,
    square_sign,
    surely,
    use,
)
from certiform.verify.prover.laws.martingale_laws import (
    generates,
    independent_sum,
    plus_known,
    sum_generates,
)
from certiform.verify.prover.laws.range_laws import added_up, for_each_of, g
from certiform.verify.prover.numbers.atoms import (
    RANGES,
    atoms,
    coefficients,
    collected,
    has_op,
    replaced,
    sqrt,
)
from certiform.verify.prover.numbers.rational_functions import tidy
from certiform.verify.prover.tactics.processes.hypotheses import (
    MEANS,
    about,
    all_clauses,
    is_random_name,
    said,
    step_of,
)
from certiform.verify.prover.tactics.processes.independence import of_independent, unconditioned
from certiform.verify.prover.tactics.processes.integrability import Moments
from certiform.verify.prover.tactics.processes.linearity import is_settled, opened
from certiform.verify.prover.tactics.tails import gaussians
from certiform.verify.prover.tactics.tails.events import GUESS_SECONDS, excess, sign_of
from certiform.verify.prover.tactics.tails.unions import COMPARISONS


class Cumulant(NamedTuple):
    """λ times the subject `generates` at most the `cumulant` of these, if λ is `admissible`."""

    subject: Term
    centre: Term
    variance: Term
    scale: Term
    fact: Fact
    signs: tuple[Fact, ...] = ()
    """Where the scale is not 0, they show that the variance is not negative."""

    def bound(self, rate: Term) -> Term:
        return cumulant(rate, self.centre, self.variance, self.scale)


class Interval(NamedTuple):
    subject: Term
    low: Term | None
    high: Term | None
    facts: tuple[Fact, ...]


_Way = Callable[[], Cumulant]


def cumulants(scope: Scope, term: Term, rate: Term, step: Term | None = None) -> Iterator[Cumulant]:
    """The bounds that are found for a term, each with numbers that are not random."""
    for part in _of_parts(scope, normal(term), rate, step):
        with suppress(*FAILURES):
            yield _completed(scope, term, rate, step, part)


def _of_parts(scope: Scope, term: Term, rate: Term, step: Term | None) -> Iterator[Cumulant]:
    """Bounds for the term less something settled."""
    if step is not None and about(scope, term, "independent"):
        for each in cumulants(scope, term, rate):
            with suppress(*FAILURES):
                yield _given_the_past(scope, each, rate, step)
    for way in _ways(scope, term, rate, step):
        with suppress(*FAILURES):
            yield way()
    if step is None:
        yield from _of_a_sum(scope, term, rate)
        yield from _of_independent(scope, term, rate)


def _ways(scope: Scope, term: Term, rate: Term, step: Term | None) -> Iterator[_Way]:
    for fact in about(scope, term, "every"):
        yield partial(_as_given, scope, term, rate, step, fact)
    for law in about(scope, term, "gaussian") if step is None else ():
        yield partial(_of_a_gaussian, term, rate, law)
    fitting = [
        (factor, each)
        for each in _intervals(scope, term)
        if (factor := _factor(scope, term, each.subject, step))
    ]
    for factor, interval in fitting:
        if _has_second_moment(scope, interval.subject):
            yield partial(_by_bernstein, scope, factor, interval, rate, step)
        if interval.low and interval.high:
            yield partial(_by_hoeffding, factor, interval, rate, step)
    if not fitting and not any(is_random(x) for x in atoms(term) if x.op in RANGES):
        yield partial(_of_a_bounded_size, scope, term, rate, step)


def _factor(scope: Scope, term: Term, subject: Term, step: Term | None) -> Term | None:
    """The k that is not random, for which term − k·subject is settled."""
    ours, theirs = (collected(each, is_random) for each in (term, subject))
    for unit in (x for x in theirs if x in ours and not is_settled(scope, x, step)):
        factor = normal(tidy(div(ours[unit], theirs[unit])))
        return factor if is_settled(scope, normal(sub(term, mul(factor, subject))), step) else None
    return None


def _as_given(scope: Scope, term: Term, rate: Term, step: Term | None, fact: Fact) -> Cumulant:
    """From "for all l: E exp(l·S) ≤ exp(a quadratic in l)", which is what `subgaussian` says.

    If that is for some l only, the fact assumes that the rate gives one of them.
    """
    x, body = fact.formula.args
    body = body.args[1] if body.op == "implies" else body
    bounds = (body_of(f) if f.op == "almost_surely" else f for f in conjuncts(body))
    ordered = (f.args[:: 1 if f.op == "le" else -1] for f in bounds if f.op in ("le", "ge"))
    for small, large in ordered:
        inside = body_of(small.args[0]) if small.op in MEANS and step_of(small) == step else ZERO
        if not x.shape and inside.op == large.op == "exp":
            subject = add(*coefficients(inside.args[0], x)[1:2])
            centre, half = [*coefficients(large.args[0], x), ZERO, ZERO][1:3]
            if factor := _factor(scope, term, subject, step):
                there = memoised.specialise(fact, mul(rate, factor))
                if there.formula.op == "implies":
                    there = memoised.detach(there, memoised.assume(there.formula.args[0]))
                moments = mul(factor, centre), mul(TWO, power(factor, 2), half)
                return _stated(Cumulant(mul(factor, subject), *moments, ZERO, there), rate, step)
    raise RefusedError("it is no bound on this generating function")


def _stated(found: Cumulant, rate: Term, step: Term | None, *facts: Fact) -> Cumulant:
    """With a fact that says just what a cumulant's does."""
    wanted = generates(mul(rate, found.subject), step, found.bound(rate))
    return found._replace(fact=restated(wanted, found.fact, *facts))


def _of_a_gaussian(term: Term, rate: Term, law: Fact) -> Cumulant:
    subject, centre, variance, fact = gaussians.generating(law, term, rate)
    return _stated(Cumulant(subject, centre, variance, ZERO, fact), rate, None)


def _intervals(scope: Scope, term: Term) -> list[Interval]:
    """What the hypotheses bound almost surely, by numbers that are not random."""
    found: dict[Term, Interval] = {}
    for fact in about(scope, term, "almost_surely"):
        for subject, low, high in _sides(said(fact)):
            old = found.get(subject, Interval(subject, None, None, ()))
            found[subject] = Interval(subject, old.low or low, old.high or high, (*old.facts, fact))
    return list(found.values())


def _sides(formula: Term) -> Iterator[tuple[Term, Term | None, Term | None]]:
    if formula.op == "or":
        yield from _of_values(formula.args)
    if (found := excess(formula)) is None:
        return
    groups = collected(found[0], is_random)
    rest, (_, weight) = groups.pop(ONE, ZERO), min(groups.items(), default=(ONE, ZERO))
    if weight.op != "number" or weight == ZERO:
        return
    subject, end = (normal(div(x, weight)) for x in (sub(found[0], rest), neg(rest)))
    if subject.op == "abs" and weight.value < 0:
        yield subject.args[0], neg(end), end
    else:
        yield (subject, end, None) if weight.value > 0 else (subject, None, end)


def _of_values(cases: tuple[Term, ...]) -> Iterator[tuple[Term, Term, Term]]:
    """For X = 0 or X = 1, and the like."""
    if all(each.op == "eq" and each.args[1].op == "number" for each in cases):
        values = sorted((each.args[1] for each in cases), key=lambda each: each.value)
        if len({each.args[0] for each in cases}) == 1:
            yield normal(cases[0].args[0]), values[0], values[-1]


def _by_hoeffding(factor: Term, interval: Interval, rate: Term, step: Term | None) -> Cumulant:
    subject, low, high, facts = interval
    values = {X: subject, LOW: low or ZERO, HIGH: high or ZERO, A: mul(rate, factor)}
    fact = use(laws.hoeffding_lemma(step is not None), {**values, t: step or ZERO}, *facts)
    variance = power(div(mul(factor, sub(values[HIGH], values[LOW])), TWO), 2)
    found = Cumulant(
        mul(factor, subject), mul(factor, average(subject, step)), variance, ZERO, fact
    )
    return _stated(found, rate, step)


def _of_a_bounded_size(scope: Scope, term: Term, rate: Term, step: Term | None) -> Cumulant:
    """Hoeffding's lemma for a product, such as a martingale's step times a known weight."""
    groups = collected(term, is_random)
    subject = add(*(mul(x, weight) for x, weight in groups.items() if x != ONE))
    with scope.state.within(0, min(GUESS_SECONDS / 2, scope.state.seconds_left())):
        bounded = Moments(scope).bound(subject)
    if bounded is None:
        raise RefusedError("it is not shown to be bounded")
    limit, fact = bounded
    law = algebraic(between(neg(sqrt(B)), A, sqrt(B)), le(power(A, 2), B))
    facts = at(law, {A: subject, B: limit}), fact
    found = _by_hoeffding(ONE, Interval(subject, neg(sqrt(limit)), sqrt(limit), facts), rate, step)
    root = at(algebraic(eq(power(sqrt(B), 2), B), le(power(A, 2), B)), {A: subject, B: limit})
    same = surely(root.formula.args[1], root, fact)
    wanted = generates(mul(rate, subject), step, cumulant(rate, found.centre, limit, ZERO))
    return found._replace(variance=limit, fact=rules.arithmetic(wanted, [found.fact], [same], 0))


def _has_second_moment(scope: Scope, subject: Term) -> bool:
    """Whether a hypothesis speaks of the mean of a square of its kind."""
    names = {each.symbol for each in subject.subterms() if is_random_name(each)}
    means = (x for f in all_clauses(scope) for x in f.formula.subterms() if x.op in MEANS)
    return any(x.args[0].args[1].op == "pow" and not names.isdisjoint(x.free) for x in means)


def _by_bernstein(
    scope: Scope, factor: Term, interval: Interval, rate: Term, step: Term | None
) -> Cumulant:
    subject, (side, sign) = interval.subject, sign_of(scope, factor)
    if (end := interval.high if side > 0 else interval.low) is None:
        raise RefusedError("it is not bounded on that side")
    scale, square = normal(div(mul(factor, end), THREE)), power(subject, 2)
    sides = (mul(number(side), each) for each in (subject, end, factor))
    bound = at(scaled("le"), dict(zip((A, B, C), sides, strict=True)))
    exist = [scope.prove(integrable(each)) for each in (subject, square)]
    allowed = map(memoised.assume, admissible(rate, scale).args)
    values = {X: subject, RATE: rate, FACTOR: factor, SCALE: scale, t: step or ZERO}
    law = laws.bernstein_lemma(step is not None)
    fact = use(law, values, *exist, *allowed, bound, sign, *interval.facts)
    second, weight = average(square, step), power(factor, 2)
    product = at(scaled("le"), {A: ZERO, B: second, C: weight})
    signs = positive(exist[1], square_sign(subject), step), square_sign(factor), product
    moments = mul(factor, average(subject, step)), mul(weight, second)
    return Cumulant(mul(factor, subject), *moments, scale, fact, signs)


def _given_the_past(scope: Scope, found: Cumulant, rate: Term, step: Term) -> Cumulant:
    """For what is independent of the past."""
    exists, bound = parts(found.fact)
    body = body_of(exists.formula.args[0])
    same = unconditioned(scope.knowing(exists), body, step)
    below = surely(le(conditional(body, step), bound.formula.args[1]), same, bound)
    return _stated(found, rate, step, below)


def _of_a_sum(scope: Scope, term: Term, rate: Term) -> Iterator[Cumulant]:
    """All the sums over one range are one, whose terms are bounded given the past."""
    sums = [x for x in atoms(term) if x.op == "sum" and len(coefficients(term, x)) == 2]
    for first, last in dict.fromkeys(each.args[1:3] for each in sums if is_random(each)):
        i = scope.fresh("i", "integer", term, rate)
        own = [(coefficients(term, x)[1], x) for x in sums if x.args[1:3] == (first, last)]
        body = add(*(mul(weight, substitute(x.args[3], {x.args[0]: i})) for weight, x in own))
        inside = scope.binding(i).assuming(between(first, i, last))
        for each in cumulants(inside, body, rate, i):
            with suppress(*FAILURES):
                yield _summed(inside, each, rate, i, first, last)


def _summed(scope: Scope, each: Cumulant, rate: Term, i: Term, first: Term, last: Term) -> Cumulant:
    exponent = mul(rate, each.subject)
    adapted = scope.prove(known(exponent, add(i, ONE)))
    given = (for_each_of(i, first, last, fact) for fact in (adapted, each.fact))
    values = {member(False, i): exponent, g(i): each.bound(rate), M: first, N: last}
    fact = use(sum_generates(), values, *given)
    signs = [added_up(i, first, last, sign) for sign in each.signs]
    totals = (Term("sum", i, first, last, x) for x in (each.subject, each.centre, each.variance))
    subject, centre, variance = totals
    return _stated(Cumulant(subject, centre, variance, each.scale, fact, tuple(signs)), rate, None)


def _of_independent(scope: Scope, term: Term, rate: Term) -> Iterator[Cumulant]:
    """For a sum of two independent sub-Gaussian parts."""
    for one, other in gaussians.independent_parts(scope, term):
        for first in (x for x in cumulants(scope, one, rate) if x.scale == ZERO):
            for second in (x for x in cumulants(scope, other, rate) if x.scale == ZERO):
                with suppress(*FAILURES):
                    yield _added(scope, first, second, rate)


def _added(scope: Scope, first: Cumulant, second: Cumulant, rate: Term) -> Cumulant:
    x, y = mul(rate, first.subject), mul(rate, second.subject)
    facts = *parts(first.fact), *parts(second.fact)
    product = of_independent(scope.knowing(*facts), exp(x), exp(y))
    values = {X: x, Y: y, A: first.bound(rate), B: second.bound(rate)}
    fact = use(independent_sum(), values, *facts, *product)
    subject, centre, variance = (add(*pair) for pair in zip(first[:3], second[:3], strict=True))
    return _stated(Cumulant(subject, centre, variance, ZERO, fact), rate, None)


def _completed(scope: Scope, term: Term, rate: Term, step: Term | None, part: Cumulant) -> Cumulant:
    """With the rest of the term, and what the hypotheses say of the centre and the variance."""
    rest = normal(sub(term, part.subject))
    if not is_settled(scope, rest, step):
        raise RefusedError("the bound is for a part only")
    shifted_centre = add(part.centre, rest)
    centre, centred = _at_most(scope, shifted_centre, is_opened=True)
    variance, spread = _at_most(scope, part.variance, is_opened=False)
    values = {A: shifted_centre, B: part.variance, CENTRE: centre, VARIANCE: variance}
    rises = at(laws.cumulant_rises(), {**values, RATE: rate, SCALE: part.scale})
    allowed = map(memoised.assume, admissible(rate, part.scale).args)
    found = Cumulant(term, centre, variance, part.scale, part.fact)
    order = surely(rises.formula.args[1], rises, centred, spread, *allowed)
    facts = [*parts(part.fact), order]
    heads = (A, B) if step is None else (Y, Z)
    values = dict(zip(heads, (mul(rate, rest), part.bound(rate)), strict=True))
    values |= {X: mul(rate, part.subject), C: found.bound(rate), t: step or ZERO}
    if step is not None:
        facts.append(scope.prove(known(mul(rate, rest), step)))
    fact = use(plus_known(step is not None), values, *facts)
    signs = (surely(ge(variance), *part.signs, spread),) if part.signs else ()
    return _stated(found._replace(fact=fact, signs=signs), rate, step)


def _at_most(scope: Scope, term: Term, is_opened: bool) -> tuple[Term, Fact]:
    """A bound that is not random, with the hypotheses' values or bounds for the term's means."""
    given = about(scope, term, *COMPARISONS, "matrix_eq", "almost_surely")
    equations = [x for fact in given if (x := _solved_for_a_mean(fact))]
    value = normal(term, tuple(map(said, equations)))
    means = [each for each in atoms(value) if each.op in MEANS and is_opened]
    equations = [*equations, *(opened(scope, each) for each in means)]
    value = normal(term, tuple(map(said, equations)))
    same = surely(le(term, value), rewriting=equations)
    for fact in given:
        for atom in (each for each in atoms(value) if each.op in MEANS):
            line = coefficients(found[0], atom) if (found := excess(said(fact))) else []
            if len(line) == 2 and line[1].op == "number" and not has_op(line[0], *MEANS):
                larger = normal(replaced(value, {atom: div(neg(line[0]), line[1])}))
                with suppress(RefusedError):
                    run = partial(scope.prove, almost_surely(le(value, larger)))
                    same = surely(le(term, larger), same, scope.briefly(run, GUESS_SECONDS))
                    value = larger
    if is_random(value):
        raise RefusedError("nothing bounds its conditional mean")
    return value, same


def _solved_for_a_mean(fact: Fact) -> Fact | None:
    formula = said(fact)
    for one, other in (formula.args, formula.args[::-1]) if "eq" in formula.op else ():
        if one.op in MEANS and not has_op(other, *MEANS):
            return surely(eq(one, other), fact)
    return None
