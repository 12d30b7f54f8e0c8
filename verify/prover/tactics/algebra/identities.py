"""Identities between rational functions, by clearing one denominator at a time."""

from collections.abc import Iterator

from certiform.verify.kernel.building import ZERO, add, eq, mul, power, sub
from certiform.verify.kernel.normal import normal
from certiform.verify.kernel.rules import Fact
from certiform.verify.kernel.terms import Term
from certiform.verify.prover.engine.goals import SIMPLIFYING, Goal, Move
from certiform.verify.prover.engine.scope import Scope, restated
from certiform.verify.prover.laws import inference
from certiform.verify.prover.laws.deriving import B
from certiform.verify.prover.numbers.atoms import atoms, coefficients, is_inverse
from certiform.verify.prover.numbers.rational_functions import numerator


def identities(goal: Goal) -> Iterator[Move]:
    if goal.op == "eq" and any(map(is_inverse, atoms(goal.f))) and numerator(goal.f) == ZERO:
        yield Move("", lambda: equal(goal.scope, goal.f, ZERO), SIMPLIFYING)


def equal(scope: Scope, left: Term, right: Term) -> Fact:
    """left = right. What is left without denominators, if anything, is a subgoal."""
    difference = normal(sub(left, right))
    if not (inverses := [atom for atom in atoms(difference) if is_inverse(atom)]):
        return scope.prove(eq(left, right))
    parts, base = coefficients(difference, inverses[-1]), inverses[-1].args[0]
    degree = len(parts) - 1
    rest = equal(scope, add(*(mul(c, power(base, degree - k)) for k, c in enumerate(parts))), ZERO)
    values = {B: base, **{inference.coefficient(k): part for k, part in enumerate(parts)}}
    return restated(eq(left, right), scope.apply(inference.cleared(degree), values, rest))
