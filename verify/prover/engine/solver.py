"""Questions to z3, with a time limit that grows with the effort, and a memory of what failed."""

import math
from collections.abc import Sequence

from certiform.verify.kernel.normal import normal
from certiform.verify.kernel.rules import Fact, RefusedError, TimedOutError
from certiform.verify.kernel.terms import Term
from certiform.verify.prover.engine import memoised
from certiform.verify.prover.engine.scope import Scope

FIRST_SECONDS = 0.25
"""z3 answers most questions within a few milliseconds or not at all. Each round doubles this."""


def ask_solver(
    scope: Scope, formula: Term, premises: Sequence[Fact], rewrites: Sequence[Fact] = ()
) -> Fact | None:
    """A question that has failed is asked again only with more time."""
    state = scope.state
    key = _question(formula, premises, rewrites)
    wanted = FIRST_SECONDS * 2**state.effort
    seconds = min(wanted, state.seconds_left())
    if state.solver_answers.get(key, 0) < seconds:
        try:
            return memoised.algebraically(formula, tuple(premises), tuple(rewrites), seconds)
        except RefusedError as error:
            state.solver_answers[key] = seconds if type(error) is TimedOutError else math.inf
    state.cut_short |= state.solver_answers.get(key, 0) < wanted
    return None


def is_beyond_solver(scope: Scope, formula: Term, premises: Sequence[Fact]) -> bool:
    """Whether the solver has been asked, and more time would not help."""
    return scope.state.solver_answers.get(_question(formula, premises, ())) == math.inf


def _question(formula: Term, *facts: Sequence[Fact]) -> object:
    return normal(formula), *(frozenset(fact.formula for fact in each) for each in facts)
