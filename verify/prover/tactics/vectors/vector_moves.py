"""Hands a goal about vectors to `gram`, which is loaded only then."""

from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache

from certiform.verify.kernel.building import ONE
from certiform.verify.kernel.rules import Fact
from certiform.verify.kernel.terms import Term
from certiform.verify.prover.engine.goals import CLOSING, Goal, Move
from certiform.verify.prover.engine.scope import Scope
from certiform.verify.prover.engine.state import LimitError
from certiform.verify.prover.engine.timing import off_the_clock
from certiform.verify.prover.numbers.atoms import atoms, relation


@lru_cache(maxsize=20_000)
def has_vectors(term: Term) -> bool:
    """Whether a term has a named vector or a map, and no other named matrix."""
    named = [each for each in term.subterms() if each.op in ("matrix", "map")]
    return bool(named) and all(each.op == "map" or each.shape[1] == ONE for each in named)


def by_inner_products(scope: Scope, formula: Term) -> Fact:
    with off_the_clock():
        from certiform.verify.prover.tactics.vectors import inner_products as goals
    try:
        return goals.prove(scope, formula)
    except LimitError as error:
        scope.state.limit = str(error)
        raise


def parameters(goal: Goal) -> Iterator[Move]:
    """A goal about the numbers in a claim about vectors goes to the tactics for numbers."""
    scope = goal.scope
    if scope.can_evaluate(goal.f) and any(has_vectors(fact.formula) for fact in scope.stated):
        own = tuple(fact for fact in scope.facts if scope.can_evaluate(fact.formula))
        numbers = replace(scope, stated=own)
        if numbers.can_sample(goal.f):
            yield Move("", lambda: numbers.prove(goal.formula), CLOSING)


def inner_products(goal: Goal) -> Iterator[Move]:
    own = set(atoms(goal.f))
    linked = (found.f for fact in goal.scope.facts if (found := relation(fact.formula)))
    if any(has_vectors(f) and own.intersection(atoms(f)) for f in (goal.f, *linked)):
        text = "sum of squares: the weighted inequalities add up to the goal"
        yield Move(text, lambda: by_inner_products(goal.scope, goal.formula), CLOSING)
