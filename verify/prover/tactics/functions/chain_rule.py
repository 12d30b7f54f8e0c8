"""Derivatives along a path of points."""

from collections.abc import Iterator
from functools import partial

from certiform.verify.kernel import classes
from certiform.verify.kernel.classes import CLASSES, DIFFERENTIABLE
from certiform.verify.kernel.rules import Fact, RefusedError
from certiform.verify.kernel.terms import Term
from certiform.verify.prover.engine.goals import CLOSING, Goal, Move
from certiform.verify.prover.engine.scope import Scope
from certiform.verify.prover.engine.universals import instances, named_values
from certiform.verify.prover.laws.deriving import of_a_map
from certiform.verify.prover.numbers.atoms import has_op
from certiform.verify.prover.tactics.analysis.derivatives import derivatives


def chain_rule(goal: Goal) -> Iterator[Move]:
    """A function of a smooth class is differentiable, and so obeys the chain rule.

    Before: d/dt[f(x + t*y)] >= 0, given smooth(f, L)
    After: dot(grad(f, x + t*y), y) >= 0
    """
    if goal.f.op == "differentiable":
        yield Move("", partial(_by_its_class, goal.scope, goal.f), CLOSING)
    elif goal.is_comparison and has_op(goal.f, "map"):
        yield from derivatives(goal)


def _by_its_class(scope: Scope, formula: Term) -> Fact:
    for fact in (*scope.facts, *instances(scope, scope.universals, named_values(formula))):
        if fact.formula.op in DIFFERENTIABLE and fact.formula.args[0] == formula.args[0]:
            return differentiable(fact)
    raise RefusedError("the function may have kinks")


def differentiable(member: Fact) -> Fact:
    """From a class among the `DIFFERENTIABLE` ones."""
    kind, (f, *parameters) = member.formula.op, member.formula.args
    values = {classes.F: f, **dict(zip(CLASSES[kind].parameters, parameters, strict=True))}
    return of_a_map(f"{kind}-differentiable", values, member) if parameters else member
