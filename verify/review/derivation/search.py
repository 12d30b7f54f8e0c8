"""Derives one line of a paper from its premises."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial

from certiform.verify.kernel.building import FALSE, TRUE, conjuncts
from certiform.verify.kernel.domain import Domain
from certiform.verify.kernel.normal import normal
from certiform.verify.kernel.outcomes import is_random
from certiform.verify.kernel.probability import at_outcome
from certiform.verify.kernel.rules import Fact, RefusedError
from certiform.verify.kernel.substitution import apart
from certiform.verify.kernel.terms import Term
from certiform.verify.prover.engine import memoised, timing
from certiform.verify.prover.engine.derivation import derivation
from certiform.verify.prover.engine.scope import Scope, restated
from certiform.verify.prover.engine.state import FAILURES, OutOfTimeError
from certiform.verify.prover.numbers.atoms import has_op
from certiform.verify.review.derivation import ground
from certiform.verify.review.derivation.scopes import (
    Search,
    for_all,
    replacing,
    search_of,
    under_way,
    within,
)
from certiform.verify.review.derivation.table import METHODS, SOURCES
from certiform.verify.review.problems import Problem

MAX_DEPTH = 8
"""Of the goals that the methods hand back, one inside another."""
SPARE_SECONDS = 0.2
"""Once a line is derived: to prove from the premises what it has taken for granted."""


def derive(problem: Problem, seconds: float) -> Fact | None:
    """The goal, assuming only the premises that it needs and what a paper takes for granted."""
    premises = [premise.formula for premise in problem.premises]
    try:
        defined = conjuncts(Domain({}).defined(problem.goal))
        fact = scope_of([*premises, *defined], seconds).prove(problem.goal)
    except (OutOfTimeError, *FAILURES):
        return None
    if grants := sorted(fact.assumptions.difference(premises)):
        scope = scope_of(premises, SPARE_SECONDS)
        with suppress(OutOfTimeError, *FAILURES):
            for proof in filter(None, (ground.evident(scope, grant) for grant in grants)):
                fact = replacing(fact, proof) if proof.assumptions <= set(premises) else fact
    return fact


def contradictory(formulas: Sequence[Term], seconds: float, fact: Fact | None = None) -> bool:
    """Whether the formulas are found not to hold together. `fact` is the proof that used them."""
    try:
        typical = [formula if is_random(formula) else at_outcome(formula) for formula in formulas]
        scope = scope_of(typical, seconds)
        used = [each.formula for each in derivation(fact) if each.rule == "specialise"]
        terms = [*typical, *used, *([fact.formula] if fact else [])]
        for ranges in {(): None, tuple(_ranges(typical)): None}:
            inner = scope_of([*typical, *ranges], scope.state.seconds_left())
            is_possible = not ranges or not ground.evident(inner, FALSE)
            if is_possible and ground.absurdity(
                inner, [*terms, *(_opened(typical) if ranges else ())]
            ):
                return True
    except (OutOfTimeError, *FAILURES):
        pass
    return False


def scope_of(formulas: Sequence[Term], seconds: float) -> Scope:
    """Where these are assumed, the likeliest first."""
    usable = [formula for formula in dict.fromkeys(formulas) if _has_a_normal_form(formula)]
    search = Search(timing.now() + seconds, SOURCES)
    return Scope(search, _prove, tuple(map(memoised.assume, usable)), frozenset(usable))


def _has_a_normal_form(formula: Term) -> bool:
    with suppress(*FAILURES):
        return bool(normal(formula))
    return False


def _opened(formulas: Iterable[Term]) -> Iterator[Term]:
    """What each "for all" says at its own variables."""
    for formula in formulas:
        if formula.op in ("forall", "every"):
            yield formula.args[1]
            yield from _opened(
                [formula.args[1].args[1] if formula.args[1].op == "implies" else formula.args[1]]
            )


def _ranges(formulas: Iterable[Term]) -> Iterator[Term]:
    for body in _opened(formulas):
        conditions = conjuncts(body.args[0]) if body.op == "implies" else ()
        yield from (x for x in conditions if all(kind == "integer" for _, kind in x.free))


def _prove(scope: Scope, goal: Term) -> Fact:
    scope.state.seconds_left()
    if normal(goal) == TRUE:
        return restated(goal)
    if fact := scope.known.get(normal(goal)):
        return restated(goal, fact)
    match goal.op:
        case "and":
            return restated(goal, *map(scope.prove, conjuncts(goal)))
        case "implies":
            condition, body = goal.args
            return memoised.discharge(condition, scope.assuming(condition).prove(body))
        case "forall" | "every":
            x, body = apart(goal, scope.symbols).args
            condition, body = body.args if body.op == "implies" else (TRUE, body)
            return restated(goal, for_all(scope, x, condition, lambda inner: inner.prove(body)))
    goals = search_of(scope).goals
    if len(goals) < MAX_DEPTH and goals.count(normal(goal)) < 2:
        with under_way(goals, normal(goal)):
            for prove, triggers, share in METHODS:
                is_triggered = not triggers or has_op(goal, *triggers)
                if is_triggered and (fact := within(scope, share, partial(prove, scope, goal))):
                    return restated(goal, fact)
    raise RefusedError("no method derives it")
