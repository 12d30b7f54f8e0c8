"""A random index with a given law, and the means of what it picks from a family."""

from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from certiform.verify.kernel import probability
from certiform.verify.kernel.building import ONE, ZERO, conjuncts, eq, ge
from certiform.verify.kernel.normal import normal
from certiform.verify.kernel.outcomes import body_of, indicator, integrable
from certiform.verify.kernel.rules import Fact, RefusedError
from certiform.verify.kernel.substitution import apart
from certiform.verify.kernel.terms import Term
from certiform.verify.prover.engine import memoised
from certiform.verify.prover.engine.scope import Scope
from certiform.verify.prover.engine.solver import FIRST_SECONDS
from certiform.verify.prover.engine.universals import plainly
from certiform.verify.prover.laws import sampling_laws
from certiform.verify.prover.laws.deriving import C, J, M, N, at, parts
from certiform.verify.prover.laws.expectation_laws import (
    between_integrable,
    closed,
    constant,
    granted,
    here,
    square,
    square_sign,
)
from certiform.verify.prover.laws.moment_laws import raised
from certiform.verify.prover.laws.range_laws import f, for_each_of
from certiform.verify.prover.laws.sampling_laws import DRAW
from certiform.verify.prover.numbers.atoms import depends, replaced
from certiform.verify.prover.numbers.indices import range_in
from certiform.verify.prover.tactics.processes.hypotheses import (
    MEANS,
    all_clauses,
    has_chance,
    in_sight,
    normal_atom,
    step_of,
)


class Draw(NamedTuple):
    """`drawn` is each `counter` from `first` to `last` with probability `chance`."""

    drawn: Term
    step: Term | None
    counter: Term
    first: Term
    last: Term
    chance: Term
    fact: Fact

    def at_counter(self, term: Term) -> Term:
        """What the index picks, as a member of a family."""
        names = (each for each in term.subterms() if each.op == "random_integer")
        return replaced(term, {x: self.counter for x in names if normal_atom(x) == self.drawn})

    def by_law(self, scope: Scope, law: Fact, values: dict[Term, Term]) -> Fact:
        varies = depends(self.chance, self.counter)
        scale, weight = (ONE, self.chance) if varies else (self.chance, ONE)
        values = {DRAW: self.drawn, M: self.first, N: self.last, C: scale, **values}
        values |= {f(self.counter): weight, probability.t: self.step or ONE}
        fact = at(law, values)
        return granted(fact, self.fact, *map(scope.prove, conjuncts(fact.formula.args[0])[1:]))

    @property
    def kind(self) -> Term | None:
        """The step, as the laws have it."""
        return self.step and probability.t


def draws(scope: Scope, term: Term) -> Iterator[Draw]:
    """The random indices of a term whose laws the hypotheses give."""
    for index in sorted(each for each in in_sight(term) if each.op == "random_integer"):
        for fact in all_clauses(scope):
            if index.symbol in fact.formula.free and (found := _law(scope, fact, index, term)):
                yield found


def _law(scope: Scope, fact: Fact, index: Term, term: Term) -> Draw | None:
    for at_step in index.indices[1:]:
        if fact.formula.op != "forall":
            return None
        fact = memoised.specialise(fact, at_step)
        if fact.formula.op == "implies":
            if (begun := plainly(scope, fact.formula.args[0])) is None:
                return None
            fact = memoised.detach(fact, begun)
    if fact.formula.op != "forall":
        return None
    j, first, last, body = range_in(apart(fact.formula, scope.symbols | term.free))
    body = body_of(body) if body.op == "almost_surely" else body
    if first is None or last is None or body.op != "eq":
        return None
    for atom, chance in body.args, body.args[::-1]:
        is_law = atom.op in MEANS and not has_chance(chance)
        if is_law and normal(body_of(atom.args[0])) == normal(indicator(eq(index, j))):
            return Draw(index, step_of(atom), j, first, last, chance, fact)
    return None


def in_range(scope: Scope, draw: Draw) -> Fact:
    return draw.by_law(scope, sampling_laws.in_range(draw.kind), {})


def picked(scope: Scope, draw: Draw) -> Iterator[Fact]:
    """What holds for every index in the range holds almost surely of the one that is drawn."""
    for fact in all_clauses(scope):
        is_ranged = fact.formula.op == "forall" and fact.formula.args[1].op == "implies"
        if is_ranged and not has_chance(fact.formula):
            inside, there = in_range(scope, draw), memoised.specialise(fact, draw.drawn)
            with suppress(RefusedError):
                yield closed(granted(there, here(inside)), inside)


def of_member(scope: Scope, draw: Draw, member: Term) -> Fact:
    """The mean of a family's `member`, which is at the counter, when the index picks it."""
    pattern = sampling_laws.family(bool(member.shape), draw.kind, draw.counter)
    if draw.step is None and has_chance(member):
        raise RefusedError("the family may depend on the index that is drawn")
    law = sampling_laws.sampled(bool(member.shape), draw.kind)
    return parts(draw.by_law(scope, law, {pattern: member}))[1]


def moment(scope: Scope, term: Term, order: int) -> Fact:
    """What is picked from finitely many terms has each moment that they all have."""
    for draw in draws(scope, term):
        with suppress(RefusedError):
            member = draw.at_counter(term)
            size = raised(square(member), order)
            ends = draw.counter, draw.first, draw.last
            sign = memoised.algebraically(ge(size), (square_sign(member),), (), 4 * FIRST_SECONDS)
            values = {f(draw.counter): size, M: draw.first, N: draw.last, J: draw.drawn}
            facts = at("sum-exceeds-term", values), for_each_of(*ends, sign), in_range(scope, draw)
            total = scope.prove(integrable(Term("sum", *ends, size)))
            own = raised(square(term), order)
            signs = memoised.algebraically(ge(own), (square_sign(term),), (), 4 * FIRST_SECONDS)
            return between_integrable(own, constant(ZERO)[0], total, signs, *facts)
    raise RefusedError("no law of a random index gives it")
