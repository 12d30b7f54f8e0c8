"""Derives one line of a paper from its premises."""

from collections.abc import Sequence
from functools import partial

from certiform.verify.kernel.building import FALSE, TRUE, all_of, conjuncts
from certiform.verify.kernel.domain import Domain
from certiform.verify.kernel.normal import normal
from certiform.verify.kernel.rules import Fact, RefusedError
from certiform.verify.kernel.substitution import apart
from certiform.verify.kernel.terms import Term
from certiform.verify.prover.engine import memoised, timing
from certiform.verify.prover.engine.scope import Scope, restated
from certiform.verify.prover.engine.state import FAILURES, OutOfTimeError, State
from certiform.verify.prover.numbers.atoms import has_op
from certiform.verify.review.derivation.scopes import for_all, within
from certiform.verify.review.derivation.table import METHODS
from certiform.verify.review.problems import Problem


def derive(problem: Problem, seconds: float) -> Fact | None:
    """The goal, assuming only the premises that it needs and what a paper takes for granted."""
    try:
        scope = scope_of([premise.formula for premise in problem.premises], seconds)
        return scope.assuming(Domain({}).defined(problem.goal), told=False).prove(problem.goal)
    except (OutOfTimeError, *FAILURES):
        return None


def contradictory(formulas: Sequence[Term], seconds: float, fact: Fact | None = None) -> bool:
    """Whether the formulas are found not to hold together. `fact` is the proof that used them."""
    return memoised.linearly(FALSE, [*map(memoised.assume, formulas)]) is not None


def scope_of(formulas: Sequence[Term], seconds: float) -> Scope:
    """Where these are assumed, the likeliest first."""
    return Scope(State(timing.now() + seconds), _prove).assuming(all_of(*formulas), told=False)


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
            return memoised.discharge(
                goal.args[0], scope.assuming(goal.args[0]).prove(goal.args[1])
            )
        case "forall" | "every":
            x, body = apart(goal, scope.symbols).args
            condition, body = body.args if body.op == "implies" else (TRUE, body)
            return restated(goal, for_all(scope, x, condition, lambda inner: inner.prove(body)))
    for method in METHODS:
        is_triggered = not method.triggers or has_op(goal, *method.triggers)
        if is_triggered and (
            fact := within(scope, method.share, partial(method.prove, scope, goal))
        ):
            return restated(goal, fact)
    raise RefusedError("no method derives it")
