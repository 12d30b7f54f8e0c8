"""Derives a goal from the premises at its own terms, with sums and means as unknown numbers."""

from collections.abc import Sequence

from certiform.verify.kernel.rules import Fact
from certiform.verify.kernel.terms import Term
from certiform.verify.prover.engine import memoised, universals
from certiform.verify.prover.engine.scope import Scope
from certiform.verify.prover.engine.solver import ask_solver


def from_premises(scope: Scope, goal: Term) -> Fact | None:
    """With the instances of the premises, and the inequalities of the functions and norms."""
    return from_facts(scope, goal, instances(scope, [goal]))


def from_facts(scope: Scope, goal: Term, facts: Sequence[Fact]) -> Fact | None:
    """From these facts and the signs of the parameters alone. It is quick to fail."""
    facts = [*facts, *scope.facts]
    rewrites = [fact for fact in facts if fact.formula.op == "matrix_eq"]
    return memoised.linearly(goal, facts, rewrites) or ask_solver(scope, goal, facts, rewrites)


def instances(scope: Scope, terms: Sequence[Term]) -> list[Fact]:
    """What the premises say of these terms, with no "for all" and no condition left."""
    return universals.instances(scope, scope.stated, universals.named_values(*terms))


def evident(scope: Scope, condition: Term) -> Fact | None:
    """A range, a sign or another side condition, if it follows at a glance."""
    return universals.plainly(scope, condition)
