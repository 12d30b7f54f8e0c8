"""Identities between rational functions, by clearing one denominator at a time."""

from certiform.verify.kernel import rules
from certiform.verify.kernel.building import ZERO, add, eq, ge, mul, power, sub
from certiform.verify.kernel.normal import normal
from certiform.verify.kernel.rules import Fact
from certiform.verify.kernel.terms import Term
from certiform.verify.prover.engine.scope import Scope, restated
from certiform.verify.prover.laws import inference
from certiform.verify.prover.laws.deriving import A, B, algebraic
from certiform.verify.prover.numbers.atoms import atoms, coefficients, is_inverse, root_degree


def equal(scope: Scope, left: Term, right: Term) -> Fact:
    """left = right. What is left without denominators, if anything, is a subgoal."""
    difference = normal(sub(left, right))
    if not (inverses := [atom for atom in atoms(difference) if is_inverse(atom)]):
        return _without_powers_of_roots(scope, eq(left, right), difference)
    parts, base = coefficients(difference, inverses[-1]), inverses[-1].args[0]
    degree = len(parts) - 1
    rest = equal(scope, add(*(mul(c, power(base, degree - k)) for k, c in enumerate(parts))), ZERO)
    values = {B: base, **{inference.coefficient(k): part for k, part in enumerate(parts)}}
    return restated(eq(left, right), scope.apply(inference.cleared(degree), values, rest))


def _without_powers_of_roots(scope: Scope, equation: Term, difference: Term) -> Fact:
    """Each root is an unknown to the solver, so it is slow to see that √a·√a is a."""
    equations = []
    for atom in atoms(difference):
        if 0 < (degree := root_degree(atom)) < len(coefficients(difference, atom)):
            law = algebraic(eq(power(atom.with_args(A, atom.args[1]), degree), A), ge(A))
            equations.append(scope.apply(law, {A: atom.args[0]}))
    if not equations:
        return scope.prove(equation)
    simpler = normal(equation, tuple(each.formula for each in equations))
    return rules.arithmetic(equation, [scope.prove(simpler)], equations, 0)
