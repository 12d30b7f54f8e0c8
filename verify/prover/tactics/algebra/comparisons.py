"""Equations and disequations, as inequalities."""

from collections.abc import Iterator

from certiform.verify.kernel.building import gt, lt
from certiform.verify.prover.engine.goals import SIMPLIFYING, Goal, Move
from certiform.verify.prover.engine.scope import restated


def one_sign(goal: Goal) -> Iterator[Move]:
    """A term is not zero if it has the one sign that the samples show.

    Before: exp(x) - x != 0
    After: exp(x) - x > 0
    """
    if goal.op == "ne" and len(seen := goal.scope.signs(goal.f)) == 1:
        stronger = gt(goal.f) if seen == {1} else lt(goal.f)
        yield Move("", lambda: restated(goal.formula, goal.scope.prove(stronger)), SIMPLIFYING)
