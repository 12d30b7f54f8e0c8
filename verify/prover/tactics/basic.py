"""The tactics that need no table of bounds, and so can prove that table."""

from certiform.verify.prover.scope import Tactic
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
CALCULUS: tuple[Tactic, ...] = (
    *QUICK,
    boxes.constants,
    solver.other_goals,
    comparisons.one_sign,
    canonical.canonical,
    factoring.factors,
    intervals.intervals,
)
