"""Square roots and other roots: their powers cancel, and squaring removes them."""

from collections.abc import Iterator
from fractions import Fraction
from functools import partial

from certiform.verify.kernel.building import ZERO, add, ge, gt, le, mul, power, sub
from certiform.verify.kernel.terms import Term
from certiform.verify.prover.engine.goals import SIMPLIFYING, Goal, Move
from certiform.verify.prover.laws.deriving import A, B, C, algebraic
from certiform.verify.prover.numbers.atoms import atoms, coefficients, root_degree, sqrt


def alone(goal: Goal) -> Iterator[Move]:
    """A root has the sign of what is under it."""
    if (degree := root_degree(goal.f)) and goal.op != "eq":
        needs = [] if goal.op == "ge" else [gt(A)]
        law = algebraic(goal.like(power(A, Fraction(1, degree))), *needs)
        yield Move("", partial(goal.scope.apply, law, {A: goal.f.args[0]}), SIMPLIFYING)


def squaring(goal: Goal) -> Iterator[Move]:
    """Squaring: a + b·√c is compared with 0 through a² and b²·c. The outermost root goes first.

    Before: x*u + y*v <= sqrt((x^2 + y^2)*(u^2 + v^2))
    After: (x*u + y*v)^2 <= (x^2 + y^2)*(u^2 + v^2)
    """
    found = [atom for atom in atoms(goal.f) if root_degree(atom) == 2 and atom.free]
    if goal.is_inequality and goal.is_algebraic and found:
        yield from squared(goal, found[-1])


def squared(goal: Goal, root: Term) -> Iterator[Move]:
    if len(parts := coefficients(goal.f, root)) != 2 or parts[0] == ZERO:
        return
    scope, values = goal.scope, {A: parts[0], B: parts[1], C: root.args[0]}
    excess = sub(mul(B, B, C), mul(A, A))
    a_signs, b_signs = scope.signs(parts[0]), scope.signs(parts[1])
    if -1 not in a_signs | b_signs:
        ways = [(goal.like(A), ge(B))]
    elif 1 not in a_signs:
        ways = [(goal.like(excess), ge(B))]
    elif 1 not in b_signs:
        ways = [(goal.like(sub(ZERO, excess)), ge(A))]
    else:
        split = parts[0] if -1 in a_signs else parts[1]
        yield Move("", partial(goal.by_cases, gt(split), le(split)))
        return
    for conditions in ways:
        law = algebraic(goal.like(add(A, mul(B, sqrt(C)))), *conditions, ge(C))
        yield Move("squaring", partial(scope.apply, law, values))
