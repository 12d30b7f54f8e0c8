"""Polynomials of low degree in one unknown: the ends of a line, and the discriminant."""

from collections.abc import Iterator
from functools import partial

from certiform.verify.kernel.building import ZERO, add, ge, gt, mul, number, sub, variable
from certiform.verify.kernel.substitution import substitute
from certiform.verify.kernel.terms import Term
from certiform.verify.language.printing.text import text
from certiform.verify.prover.engine.goals import Goal, Move
from certiform.verify.prover.laws.deriving import A, B, C, X, algebraic
from certiform.verify.prover.numbers.atoms import atoms, coefficients, size

_DISCRIMINANT = sub(mul(number(4), A, C), mul(B, B))


def discriminant(goal: Goal) -> Iterator[Move]:
    """A quadratic in one atom keeps its sign if its discriminant is not positive.

    Before: y^2 - 2*x*y + exp(x^2) >= 0
    After: 4*x^2 - 4*exp(x^2) <= 0
    """
    if not goal.is_inequality or len(atoms(goal.f)) < 2:
        return
    found = [(x, parts) for x in atoms(goal.f) if len(parts := coefficients(goal.f, x)) == 3]
    for x, (c, b, a) in sorted(found, key=lambda each: size(each[1][2])):
        values = {A: a, B: b, C: c, X: x}
        strict = goal.op == "gt" or not a.free
        conditions = goal.like(_DISCRIMINANT), *([gt(A)] if strict else [ge(A), ge(C)])
        if all(goal.scope.suggests(substitute(each, values)) for each in conditions):
            law = algebraic(goal.like(_at(X)), *conditions)
            yield Move(f"a discriminant: in {text(x)}", partial(goal.scope.apply, law, values))
            return


def line_ends(goal: Goal) -> Iterator[Move]:
    """What is linear or concave in a variable is least at an end of its range.

    Before: a*exp(x) + (1 - a)*y^2 >= 0, given 0 <= a <= 1
    After: y^2 >= 0, and exp(x) >= 0
    """
    for x in atoms(goal.f) if goal.is_inequality else ():
        parts = coefficients(goal.f, x)
        if x.op != "variable" or len(parts) > 3 or any(x.free <= part.free for part in parts):
            continue
        c, b, a = (*parts, ZERO)[:3]
        limits = goal.scope.limits(x)
        low, high = (
            next((e.end for e in limits if e.is_upper is up), None) for up in (False, True)
        )
        if low and high:
            values = {A: a, B: b, C: c, X: x, _LOW: low, _HIGH: high}
            conditions = goal.like(_at(_LOW)), goal.like(_at(_HIGH)), ge(ZERO, A)
            if all(goal.scope.suggests(substitute(each, values)) for each in conditions):
                law = algebraic(goal.like(_at(X)), *conditions, ge(X, _LOW), ge(_HIGH, X))
                yield Move(
                    f"the ends of a range: of {text(x)}", partial(goal.scope.apply, law, values)
                )


_LOW, _HIGH = variable("low"), variable("high")


def _at(x: Term) -> Term:
    return add(mul(A, x, x), mul(B, x), C)
