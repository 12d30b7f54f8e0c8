"""A goal about a probability as an upper bound on one, and the arithmetic that remains of it."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from certiform.verify.kernel.building import ONE, ZERO, div, ge, gt, le, neg, sub
from certiform.verify.kernel.normal import normal
from certiform.verify.kernel.outcomes import body_of, is_random, probability
from certiform.verify.kernel.rules import Fact, RefusedError
from certiform.verify.kernel.terms import Term
from certiform.verify.prover.engine import memoised
from certiform.verify.prover.engine.goals import CLOSING, Goal, Move
from certiform.verify.prover.engine.scope import Scope
from certiform.verify.prover.engine.solver import ask_solver
from certiform.verify.prover.engine.universals import plainly
from certiform.verify.prover.laws.deriving import M, N, at
from certiform.verify.prover.laws.event_laws import complement, fails, from_0_to_1
from certiform.verify.prover.laws.range_laws import counted
from certiform.verify.prover.numbers.atoms import (
    all_atoms,
    atoms,
    coefficients,
    has_op,
    relation,
)
from certiform.verify.prover.numbers.rational_functions import tidy
from certiform.verify.prover.tactics.processes.abstraction import pointwise
from certiform.verify.prover.tactics.processes.hypotheses import all_clauses

GUESS_SECONDS = 1.0
"""For what remains of a goal after one of several bounds, which may be the wrong one."""


def event_of(atom: Term) -> Term | None:
    """The event that an atom is the probability of."""
    body = body_of(atom.args[0]) if atom.op == "mean" else atom
    is_indicator = body is not atom and body.op == "ite" and body.args[1:] == (ONE, ZERO)
    return body.args[0] if is_indicator else None


def events_in(term: Term) -> list[Term]:
    return [event for atom in all_atoms(term) if (event := event_of(atom))]


def plain_facts(scope: Scope) -> list[Fact]:
    """The hypotheses about numbers, means among them, that have no quantifier."""
    own = (fact for fact in all_clauses(scope) if not is_random(fact.formula))
    return [fact for fact in own if relation(fact.formula) or fact.formula.op in ("or", "psd")]


def numerically(scope: Scope, formula: Term, *facts: Fact) -> Fact:
    """A formula in which each mean is just a number, from some facts and the hypotheses."""
    if shown := memoised.linearly(formula, facts):
        return shown
    counts = list(_counts(scope, formula, *(each.formula for each in facts)))
    plain = plain_facts(scope)
    if shown := ask_solver(scope, formula, [*facts, *plain], counts):
        return shown
    simple = [with_counts(scope, each) for each in facts]
    wanted = normal(formula, tuple(each.formula for each in counts))
    is_along = has_op(wanted, "sum", "product", "range_min", "range_max")
    inner = scope.knowing(*simple) if is_along else replace(scope, stated=(*plain, *simple))
    shown = scope.briefly(partial(pointwise, inner, wanted), GUESS_SECONDS)
    return memoised.algebraically(formula, (shown,), tuple(counts), 0)


def with_counts(scope: Scope, fact: Fact) -> Fact:
    """With a number for each sum of ones, which is also what an identity's trace is."""
    counts = tuple(_counts(scope, fact.formula))
    simpler = normal(fact.formula, tuple(each.formula for each in counts))
    return memoised.algebraically(simpler, (fact,), counts, 0) if counts else fact


def _counts(scope: Scope, *formulas: Term) -> Iterator[Fact]:
    """The value of each sum of ones."""
    for atom in dict.fromkeys(x for formula in formulas for x in all_atoms(formula)):
        if atom.op == "sum" and atom.args[3] == ONE:
            law = at(counted(), {M: atom.args[1], N: atom.args[2]})
            if begun := plainly(scope, law.formula.args[0]):
                yield memoised.detach(law, begun)


def sign_of(scope: Scope, term: Term) -> tuple[int, Fact]:
    """1 or −1, and a fact that so many times the term is not negative."""
    for side, formula in (1, ge(term)), (-1, le(term)):
        if fact := memoised.linearly(formula, ()):
            return side, fact
    for side, formula in (1, ge(term)), (-1, le(term)):
        if fact := ask_solver(scope, formula, plain_facts(scope)):
            return side, fact
    with suppress(RefusedError):
        return 1, numerically(scope, ge(term))
    return -1, numerically(scope, le(term))


class Tail(NamedTuple):
    """A goal that follows from P(event) ≤ bound."""

    goal: Goal
    event: Term
    bound: Term
    equations: tuple[Fact, ...]
    """They give the goal's probability in terms of the event's."""

    @property
    def formula(self) -> Term:
        return le(probability(self.event), self.bound)

    def conclude(self, *facts: Fact) -> Fact:
        """The goal, from facts about the event's probability."""
        wanted = self.goal.formula
        if shown := memoised.linearly(wanted, (*facts, *self.equations)):
            return shown
        given = *facts, *self.equations, from_0_to_1(self.event)
        return numerically(self.goal.scope, wanted, *given)


def tails(goal: Goal) -> Iterator[Tail]:
    """For each probability that the goal is linear in. A lower bound is one on the complement."""
    for atom in atoms(goal.f) if goal.is_inequality else ():
        if (event := event_of(atom)) is None or len(line := coefficients(goal.f, atom)) != 2:
            continue
        rest, slope = line
        bound, sides = tidy(div(neg(rest), slope)), [1, -1]
        with suppress(RefusedError):
            sides = [sign_of(goal.scope, slope)[0]]
        if -1 in sides:
            yield Tail(goal, event, bound, ())
        if 1 in sides and not events_in(bound):
            yield Tail(goal, fails(event), tidy(sub(ONE, bound)), (complement(event),))


def tail_moves(
    goal: Goal, text: str, ways: Callable[[Tail], Iterator[Callable[[], Fact]]]
) -> Iterator[Move]:
    for tail in tails(goal):
        yield from (Move(text, run, CLOSING) for run in ways(tail))


def excess(event: Term) -> tuple[Term, bool] | None:
    """For an event f ≥ 0 or f > 0: f, and whether it is strict."""
    found = relation(event)
    return (found.f, found.op == "gt") if found and found.op in ("ge", "gt") else None


def exceeds(term: Term, is_strict: bool) -> Term:
    return gt(term) if is_strict else ge(term)


def linear_in(term: Term, *ops: str) -> tuple[Term, Term, Term] | None:
    """A term as slope·atom + rest, where only the atom is random and it is of one of some kinds."""
    random = [each for each in atoms(term) if is_random(each)]
    if len(random) != 1 or (ops and random[0].op not in ops):
        return None
    rest, *slopes = coefficients(term, random[0])
    return (slopes[0], random[0], rest) if len(slopes) == 1 else None
