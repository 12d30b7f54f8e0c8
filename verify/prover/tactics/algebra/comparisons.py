"""Equations and disequations, as inequalities."""

from collections.abc import Iterator

from certiform.verify.kernel.building import ge, gt, le, lt
from certiform.verify.prover.engine.goals import SIMPLIFYING, Goal, Move
from certiform.verify.prover.engine.scope import restated


def one_sign(goal: Goal) -> Iterator[Move]:
    """A term is not zero if it is positive, or negative."""
    if goal.op == "ne" and len(seen := goal.scope.signs(goal.f)) == 1:
        stronger = gt(goal.f) if seen == {1} else lt(goal.f)
        yield Move("", lambda: restated(goal.formula, goal.scope.prove(stronger)), SIMPLIFYING)


def two_sides(goal: Goal) -> Iterator[Move]:
    if goal.op == "eq" and not goal.is_algebraic:
        sides = ge(goal.f), le(goal.f)
        yield Move(
            "both inequalities", lambda: restated(goal.formula, *map(goal.scope.prove, sides))
        )
