"""Chernoff's method, and goals about a generating function itself."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial

from certiform.verify.kernel.building import (
    ONE,
    ZERO,
    add,
    all_of,
    conjuncts,
    div,
    eq,
    exp,
    ge,
    le,
    log,
    mul,
    neg,
    number,
    power,
    sub,
)
from certiform.verify.kernel.normal import normal
from certiform.verify.kernel.outcomes import OUTCOME, almost_surely, body_of, probability
from certiform.verify.kernel.rules import Fact, RefusedError
from certiform.verify.kernel.substitution import substitute
from certiform.verify.kernel.terms import Term
from certiform.verify.prover.engine import memoised
from certiform.verify.prover.engine.goals import CLOSING, Goal, Move
from certiform.verify.prover.engine.scope import Scope, restated
from certiform.verify.prover.engine.universals import plainly
from certiform.verify.prover.laws import concentration_laws as laws
from certiform.verify.prover.laws.concentration_laws import admissible
from certiform.verify.prover.laws.deriving import A, B, C, at, of, parts, scaled
from certiform.verify.prover.laws.event_laws import by_markov, union_bound
from certiform.verify.prover.laws.exp_log import exp_increasing
from certiform.verify.prover.laws.expectation_laws import granted, surely
from certiform.verify.prover.numbers.atoms import atoms, coefficients, relation, replaced
from certiform.verify.prover.numbers.rational_functions import tidy
from certiform.verify.prover.tactics.processes.comparisons import claimed
from certiform.verify.prover.tactics.processes.hypotheses import MEANS, is_random_name, step_of
from certiform.verify.prover.tactics.processes.recurrences import recurrence_of
from certiform.verify.prover.tactics.tails.cumulants import Cumulant, cumulants
from certiform.verify.prover.tactics.tails.events import (
    Tail,
    events_in,
    excess,
    numerically,
    tail_moves,
)


def by_an_exponential(goal: Goal) -> Iterator[Move]:
    """Chernoff's method: Markov's inequality for exp(λ·X), at the best λ.

    Before: P(Sum(X(i), (i, 1, n)) >= c) <= exp(-c^2/(2*n)), for a martingale's steps in [-1, 1]
    After: E(exp(λ*Sum(X(i), (i, 1, n)))) <= exp(n*λ^2/2)
    """
    return tail_moves(goal, "Chernoff's method: bound the generating function", _exponentials)


def _exponentials(tail: Tail) -> Iterator[Callable[[], Fact]]:
    if (found := excess(tail.event)) and not events_in(tail.bound):
        for member, total in _as_sums(tail.goal.scope, found[0]):
            yield partial(_by_its_steps, tail, found[0], member, total)
        yield partial(_by_chernoff, tail, found[0])


def _as_sums(scope: Scope, term: Term) -> Iterator[tuple[Term, Term]]:
    """A member of a sequence, and a guess at it: an earlier member, plus the steps between."""
    members = [x for x in atoms(term) if is_random_name(x) and len(x.indices) == 2]
    i = scope.fresh("t", "integer", term)
    for member in members:
        now, later = (member.with_args(OUTCOME, x) for x in (i, add(i, ONE)))
        last = sub(member.indices[1], ONE)
        if (own := recurrence_of(scope, member)) and not own.initial[1:]:
            step = normal(sub(substitute(own.step, {own.counter: i}), now))
            yield member, add(own.initial[0], Term("sum", i, number(own.start), last, step))
        for other in (x for x in members if x.symbol == member.symbol and x != member):
            if plainly(scope, le(other.indices[1], member.indices[1])):
                yield member, add(other, Term("sum", i, other.indices[1], last, sub(later, now)))


def _by_its_steps(tail: Tail, term: Term, member: Term, total: Term) -> Fact:
    scope, event = tail.goal.scope, ge(replaced(term, {member: total}))
    shown = scope.prove(le(probability(event), tail.bound))
    same = scope.prove(almost_surely(eq(member, total)))
    slope = coefficients(term, member)[1]
    moved = at(scaled("eq"), {A: member, B: total, C: slope})
    return tail.conclude(shown, union_bound(tail.event, [event], same, moved))


def _by_chernoff(tail: Tail, term: Term) -> Fact:
    scope = tail.goal.scope
    rate = scope.fresh("λ", "real", tail.goal.f)
    for found in cumulants(scope, term, rate):
        bound = _at_any_rate(tail.event, found, rate)
        for exponent, facts in _exponents(tail.bound, found):
            for way in _at_the_best_rate, _at_the_usual_rate:
                with suppress(RefusedError):
                    return tail.conclude(way(scope, bound, found, rate, exponent), *facts)
    raise RefusedError("no bound on a generating function gives it")


def _at_any_rate(event: Term, found: Cumulant, rate: Term) -> Fact:
    exists, bound = parts(found.fact)
    exponent = mul(rate, found.subject)
    sign = at(scaled("le"), {A: ZERO, B: found.subject, C: rate}), memoised.assume(ge(rate))
    above = of("exp-tangent", exponent), of("exp-positive", exponent)
    line = by_markov(event, ONE, exists, *sign, *above)
    return restated(le(probability(event), bound.formula.args[1]), line, bound)


def _about_the_rate(fact: Fact, rate: Term) -> list[Term]:
    return sorted(each for each in fact.assumptions if rate.free <= each.free)


def _at_a_rate(scope: Scope, fact: Fact, rate: Term, value: Term) -> Fact:
    """With what it assumes of the rate proved of a value."""
    general = memoised.discharge(all_of(*_about_the_rate(fact, rate)), fact)
    there = memoised.specialise(memoised.generalise(rate, general), value)
    return memoised.detach(there, numerically(scope, there.formula.args[0]))


def _exponents(bound: Term, found: Cumulant) -> Iterator[tuple[Term, tuple[Fact, ...]]]:
    """Each T for which exp(−T) may be within the bound, with facts that help to show that."""
    powers = [each for each in atoms(bound) if each.op == "exp"]
    if len(powers) == 1:
        yield neg(powers[0].args[0]), ()
    elif not powers:
        odds = normal(tidy(div(ONE, bound)))
        undone = of("exp-of-log", odds), of("exp-of-sum", log(odds), neg(log(odds)))
        yield log(odds), undone
    gap = neg(found.centre)
    yield div(power(gap, 2), mul(laws.TWO, add(found.variance, mul(found.scale, gap)))), ()


def _at_the_best_rate(
    scope: Scope, bound: Fact, found: Cumulant, rate: Term, exponent: Term
) -> Fact:
    allowed = memoised.assume(admissible(rate, found.scale))
    for assumption in _about_the_rate(bound, rate):
        bound = memoised.detach(
            memoised.discharge(assumption, bound), restated(assumption, allowed)
        )
    values = {laws.CENTRE: found.centre, laws.VARIANCE: found.variance, laws.SCALE: found.scale}
    values |= {laws.CHANCE: bound.formula.args[0], laws.EXPONENT: exponent}
    law = at(laws.best_rate(), values)
    every = memoised.generalise(rate, memoised.discharge(allowed.formula, bound))
    rest = all_of(*conjuncts(law.formula.args[0])[1:])
    return granted(law, every, numerically(scope, rest, *found.signs))


def _at_the_usual_rate(
    scope: Scope, bound: Fact, found: Cumulant, rate: Term, exponent: Term
) -> Fact:
    """Where a hypothesis allows only some rates: 2·T over the deviation, or half of that."""
    if set(_about_the_rate(bound, rate)) <= set(admissible(rate, found.scale).args):
        raise RefusedError("the best rate is allowed")
    for multiple in laws.TWO, ONE:
        with suppress(RefusedError):
            value = tidy(div(mul(multiple, exponent), neg(found.centre)))
            there = _at_a_rate(scope, bound, rate, value)
            chance, reached = there.formula.args[0], there.formula.args[1].args[0]
            order = numerically(scope, le(reached, neg(exponent)))
            rises = of(exp_increasing(), reached, neg(exponent))
            return restated(le(chance, exp(neg(exponent))), there, order, rises)
    raise RefusedError("neither rate is allowed and gives it")


def generating_function(goal: Goal) -> Iterator[Move]:
    """The mean of an exponential exists, and is at most what Hoeffding's lemma and its kin give.

    Before: E(exp(s*X)) <= exp(s^2/2), given abs(X) <= 1 and E(X) = 0
    After: s^2/2 <= s^2/2
    """
    if goal.f.op == "integrable":
        if (body := body_of(goal.written.args[0])).op == "exp":
            yield Move("", partial(_exists, goal.scope, body.args[0]), CLOSING)
    elif (found := relation(claimed(goal))) and found.op in ("ge", "gt"):
        for atom in (each for each in atoms(found.f) if each.op in MEANS):
            if (body := body_of(atom.args[0])).op == "exp":
                run = partial(_bounded, goal, found.f, body.args[0], step_of(atom))
                yield Move("bound the generating function", run, CLOSING)


def _at_rate_one(scope: Scope, exponent: Term, step: Term | None) -> Iterator[list[Fact]]:
    rate = scope.fresh("λ", "real", exponent)
    for found in cumulants(scope, exponent, rate, step):
        with suppress(RefusedError):
            yield parts(_at_a_rate(scope, found.fact, rate, ONE))


def _exists(scope: Scope, exponent: Term) -> Fact:
    for exists, _ in _at_rate_one(scope, exponent, None):
        return exists
    raise RefusedError("nothing bounds its generating function")


def _bounded(goal: Goal, gap: Term, exponent: Term, step: Term | None) -> Fact:
    scope, formula = goal.scope, claimed(goal)
    for _, bound in _at_rate_one(scope, exponent, step):
        own, limit = (bound.formula if step is None else body_of(bound.formula)).args
        powers = [each.args[0] for each in atoms(gap) if each.op == "exp"]
        with suppress(RefusedError):
            if len(powers) == 1:
                order = numerically(scope, le(limit.args[0], powers[0]))
                return surely(formula, bound, order, of(exp_increasing(), limit.args[0], powers[0]))
        with suppress(RefusedError):
            other = normal(formula, (Term("eq", own, limit),))
            return surely(formula, bound, numerically(scope, other))
    raise RefusedError("no bound on its generating function gives it")
