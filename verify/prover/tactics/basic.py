"""The tactics that need no table of bounds, and so can prove that table."""

from certiform.verify.prover.goals import Tactic, Tactics
from certiform.verify.prover.tactics import (
    boxes,
    canonical,
    comparisons,
    factoring,
    identities,
    intervals,
    roots,
    solver,
)

QUICK: tuple[Tactic, ...] = (
    solver.positive_exp,
    identities.identities,
    roots.in_equations,
    solver.small_goals,
)
_CALCULUS = (
    boxes.constants,
    solver.other_goals,
    comparisons.one_sign,
    canonical.canonical,
    factoring.factors,
    intervals.intervals,
)
CALCULUS = Tactics(QUICK, _CALCULUS)
