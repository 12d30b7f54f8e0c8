"""With sin and its relatives, the methods of analysis come before the solver."""

from collections.abc import Iterator
from contextlib import suppress

from certiform.verify.prover.engine.goals import Goal, Move
from certiform.verify.prover.engine.state import FAILURES
from certiform.verify.prover.laws.trigonometry import CIRCULAR
from certiform.verify.prover.numbers.atoms import has_op
from certiform.verify.prover.tactics.algebra import roots
from certiform.verify.prover.tactics.analysis import angles, asymptotics, interval_arithmetic


def circular_first(goal: Goal) -> Iterator[Move]:
    """With sin and its relatives: their laws, intervals and slopes, all before the solver.

    Before: sin(x + pi/2) >= 1/2, given 0 <= x <= 1
    After: cos(x) >= 1/2, which intervals show
    """
    if has_op(goal.f, *CIRCULAR, "asinh"):
        tactics = (
            roots.alone,
            angles.special_angles,
            interval_arithmetic.regions,
            asymptotics.windows,
        )
        for tactic in tactics:
            with suppress(*FAILURES):
                yield from tactic(goal)
