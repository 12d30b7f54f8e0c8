"""Derives one line of a paper from its premises."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial

from flint import ctx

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
from certiform.verify.prover.numbers import balls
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
    fact = None
    with _searching():
        defined = conjuncts(Domain({}).defined(problem.goal))
        fact = scope_of([*premises, *defined], seconds).prove(problem.goal)
        scope = scope_of(premises, SPARE_SECONDS)
        for grant in sorted(fact.assumptions.difference(premises)):
            if (proof := ground.evident(scope, grant)) and proof.assumptions <= set(premises):
                fact = replacing(fact, proof)
    return fact


def contradictory(formulas: Sequence[Term], seconds: float, fact: Fact | None = None) -> bool:
    """Whether the formulas are found not to hold together. `fact` is the proof that used them.

    Each "for all" is taken where the proof took it, and at an arbitrary step of its range.
    """
    deadline = timing.now() + seconds
    with _searching():
        typical = [formula if is_random(formula) else at_outcome(formula) for formula in formulas]
        stated = {
            part for formula in (*formulas, *typical) for part in (formula, *conjuncts(formula))
        }
        if any(each.formula == FALSE and each.assumptions <= stated for each in derivation(fact)):
            return True
        opened = [_opened(formula) for formula in typical]
        used = [each.formula for each in derivation(fact) if each.rule == "specialise"]
        scope = scope_of([*typical, *(x for _, ranges in opened for x in ranges)], seconds)
        if ground.evident(scope, FALSE):  # Perhaps only the ranges exclude each other.
            scope = scope_of(typical, deadline - timing.now())
        return bool(ground.absurdity(scope, [*(body for body, _ in opened), *used]))
    return False


def scope_of(formulas: Sequence[Term], seconds: float) -> Scope:
    """Where these are assumed, the likeliest first."""
    usable = [formula for formula in dict.fromkeys(formulas) if _has_a_normal_form(formula)]
    search = Search(timing.now() + seconds, SOURCES)
    return Scope(search, _prove, tuple(map(memoised.assume, usable)), frozenset(usable))


@contextmanager
def _searching() -> Iterator[None]:
    """At the prover's precision. A failure, or the end of the time, only ends the block."""
    with ctx.workprec(balls.PRECISION), suppress(OutOfTimeError, *FAILURES):
        yield


def _has_a_normal_form(formula: Term) -> bool:
    with suppress(*FAILURES):
        return bool(normal(formula))
    return False


def _opened(formula: Term) -> tuple[Term, list[Term]]:
    """What a "for all" says at its own integers, and the conditions on those."""
    if formula.op not in ("forall", "implies"):
        return formula, []
    body, ranges = _opened(formula.args[1])
    conditions = conjuncts(formula.args[0]) if formula.op == "implies" else ()
    return body, [*(x for x in conditions if {kind for _, kind in x.free} == {"integer"}), *ranges]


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
