"""Where a fact has the exp or log and the goal has none: deny the goal, and disprove the fact."""

from collections.abc import Iterator
from functools import partial

from certiform.verify.kernel import rules
from certiform.verify.kernel.rules import Fact
from certiform.verify.prover.engine.goals import Goal, Move
from certiform.verify.prover.engine.scope import restated
from certiform.verify.prover.numbers.atoms import Relation, opaque_atoms


def contraposition(goal: Goal) -> Iterator[Move]:
    """Contraposition: deny the goal, and disprove a fact that has more exp and log than it.

    Before: x <= 1, given exp(x) <= 2
    After: exp(x) > 2, given x > 1
    """
    denied = Relation(goal.op, goal.f).negation.formula
    for found, fact in goal.scope.relations(goal.f):
        if sum(bool(a.free) for a in opaque_atoms(found.f)) <= sum(
            bool(a.free) for a in opaque_atoms(goal.f)
        ):
            continue
        if goal.scope.forgetting([fact]).assuming(denied).suggests(found.negation.formula):
            yield Move("contraposition", partial(_run, goal, fact, found))


def _run(goal: Goal, fact: Fact, found: Relation) -> Fact:
    denied = Relation(goal.op, goal.f).negation.formula
    shown = goal.scope.forgetting([fact]).assuming(denied).prove(found.negation.formula)
    return restated(goal.formula, fact, rules.discharge(denied, shown))
