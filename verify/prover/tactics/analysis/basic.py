"""The tactics that need no table of bounds, and so can prove that table."""

from collections.abc import Iterator
from contextlib import suppress

from certiform.verify.prover.engine.goals import Goal, Move, Tactic, Tactics
from certiform.verify.prover.engine.state import FAILURES
from certiform.verify.prover.laws.trigonometry import CIRCULAR
from certiform.verify.prover.numbers.atoms import has_op, variables
from certiform.verify.prover.tactics.algebra import (
    comparisons,
    factoring,
    identities,
    roots,
    solver,
)
from certiform.verify.prover.tactics.analysis import (
    angles,
    asymptotics,
    boxes,
    exp_log_form,
    interval_arithmetic,
    subdivision,
)

QUICK: tuple[Tactic, ...] = (
    solver.positive_exp,
    identities.identities,
    roots.in_equations,
    solver.small_goals,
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


_CALCULUS = (
    boxes.constants,
    circular_first,
    solver.other_goals,
    comparisons.one_sign,
    exp_log_form.canonical,
    factoring.factors,
    subdivision.intervals,
)
CALCULUS = Tactics(QUICK, _CALCULUS)
