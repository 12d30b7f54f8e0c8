"""Hands a polynomial inequality to `polynomials`, which is loaded only then."""

from collections.abc import Iterator
from functools import partial

from certiform.verify.kernel.rules import Fact
from certiform.verify.prover.engine.goals import CLOSING, Goal, Move
from certiform.verify.prover.engine.timing import off_the_clock
from certiform.verify.prover.numbers.atoms import variables
from certiform.verify.prover.numbers.polynomial_rings import is_polynomial
from certiform.verify.prover.numbers.rational_functions import generators
from certiform.verify.prover.tactics.algebra import factoring

VARIABLES = range(3, 6)
"""With fewer the solver is quick, and with more there are too many orders and monomials."""
_TEXT = "a certificate: squares, or no negative coefficient in each order of the variables"


def certificates(goal: Goal) -> Iterator[Move]:
    """A positivity certificate: squares, or Yang's successive difference substitution.

    Before: a*(a - b)*(a - c) + b*(b - a)*(b - c) + c*(c - a)*(c - b) >= 0
    After: no coefficient is negative in the gaps between a, b and c, in each order
    """
    if _is_in_reach(goal) and is_polynomial(goal.f) and not _is_constrained(goal):
        yield Move(_TEXT, partial(_certified, goal), CLOSING)


def under_a_constraint(goal: Goal) -> Iterator[Move]:
    """Homogenisation: a constraint gives all terms one degree, and a certificate follows.

    It comes before the equation is solved for one variable, which would spoil the symmetry.

    Before: a*b + b*c + c*a <= 3, given a + b + c = 3
    After: 3*(a*b + b*c + c*a) <= (a + b + c)^2
    """
    if _is_in_reach(goal) and _is_constrained(goal):
        if is_polynomial(goal.f):
            yield Move(_TEXT, partial(_certified, goal), CLOSING)
        else:
            yield from (move._replace(weight=CLOSING) for move in factoring.steps(goal))


def _is_in_reach(goal: Goal) -> bool:
    if goal.op != "ge" or len(variables(goal.f)) not in VARIABLES:
        return False
    return all(map(is_polynomial, generators(goal.f)))


def _is_constrained(goal: Goal) -> bool:
    equations = (f for (op, f), _ in goal.scope.relations(goal.f) if op == "eq")
    return any(f.free == goal.f.free for f in equations)


def _certified(goal: Goal) -> Fact:
    with off_the_clock():
        from certiform.verify.prover.tactics.algebra import positivity
    return positivity.prove(goal.scope, goal.f)
