"""With sin and its relatives, the methods of analysis come before the solver."""

from collections.abc import Iterator
from contextlib import suppress

from certiform.verify.prover.engine.goals import Goal, Move
from certiform.verify.prover.engine.state import FAILURES
from certiform.verify.prover.laws.trigonometry import CIRCULAR
from certiform.verify.prover.numbers.atoms import has_op, variables
from certiform.verify.prover.tactics.algebra import roots
from certiform.verify.prover.tactics.analysis import (
    angles,
    asymptotics,
    boxes,
    interval_arithmetic,
    subdivision,
)


def circular_first(goal: Goal) -> Iterator[Move]:
    """With sin and its relatives, these seldom fail where a solver would succeed."""
    if has_op(goal.f, *CIRCULAR, "asinh"):
        tactics = (
            roots.alone,
            angles.special_angles,
            interval_arithmetic.regions,
            _missing_ends,
            asymptotics.windows,
        )
        for tactic in tactics:
            with suppress(*FAILURES):
                yield from tactic(goal)


def _missing_ends(goal: Goal) -> Iterator[Move]:
    if any(None in boxes.interval(goal.scope, x) for x in variables(goal.f)):
        yield from subdivision.ranges(goal)
