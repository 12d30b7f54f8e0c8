"""Replaces each square root by its tangent where all the variables are equal."""

from collections.abc import Iterator
from functools import partial

from certiform.verify.kernel.building import ONE, add, div, ge, gt, mul, number, power, sub
from certiform.verify.kernel.normal import expanded, normal
from certiform.verify.kernel.rules import Fact
from certiform.verify.kernel.substitution import substitute
from certiform.verify.kernel.terms import Term
from certiform.verify.prover.engine.goals import CLOSING, Goal, Move
from certiform.verify.prover.engine.scope import restated
from certiform.verify.prover.laws.deriving import A, X, Y, algebraic
from certiform.verify.prover.numbers.atoms import atoms, coefficients, root_degree, sqrt, variables
from certiform.verify.prover.numbers.polynomial_rings import is_polynomial
from certiform.verify.prover.tactics.algebra.polynomials import VARIABLES

_TWO = number(2)
_BELOW_INVERSE = sub(div(number(3), mul(_TWO, Y)), div(X, mul(_TWO, power(Y, 3))))
_ABOVE_ROOT = div(add(div(X, Y), Y), _TWO)
"""The tangents of 1/√x and of √x, where √x = y."""

_Bound = tuple[Term, dict[Term, Term]]
"""An amount that is not negative for positive x and y, and the values of x, y and its factor."""


def tangents(goal: Goal) -> Iterator[Move]:
    names = variables(goal.f)
    if goal.op != "ge" or len(names) not in VARIABLES or not goal.is_algebraic:
        return
    bounds = [bound for atom in atoms(goal.f) if (bound := _bound(goal.f, atom, names))]
    rest = normal(sub(goal.f, add(*(substitute(mul(A, gap), values) for gap, values in bounds))))
    if len(bounds) >= len(names) and goal.scope.suggests(ge(rest)):
        text = "tangents: of each root, where the variables are equal"
        yield Move(text, partial(_by_tangents, goal, bounds, rest), CLOSING)


def _bound(f: Term, atom: Term, names: tuple[Term, ...]) -> _Bound | None:
    root = atom if root_degree(atom) or atom.op != "pow" else atom.args[0]
    if root_degree(root) != 2 or not is_polynomial(inside := root.args[0]):
        return None
    _, slope, *higher = coefficients(f, atom)
    size = normal(sqrt(substitute(inside, dict.fromkeys(names, ONE))))
    if higher or size.op != "number" or not size.value:
        return None
    degree, *others = {sum(k for _, k in monomial) for monomial in expanded(inside)}
    if not others and not degree % 2:
        size = mul(size, power(div(add(*names), number(len(names))), degree // 2))
    if root == atom:
        return sub(_ABOVE_ROOT, sqrt(X)), {X: inside, Y: size, A: mul(number(-1), slope)}
    return sub(div(ONE, sqrt(X)), _BELOW_INVERSE), {X: inside, Y: size, A: slope}


def _by_tangents(goal: Goal, bounds: list[_Bound], rest: Term) -> Fact:
    scope, parts = goal.scope, []
    for gap, values in bounds:
        positive = scope.apply(algebraic(ge(gap), gt(X), gt(Y)), {x: values[x] for x in (X, Y)})
        both = {X: values[A], Y: positive.formula.args[0]}
        parts.append(scope.apply(algebraic(ge(mul(X, Y)), ge(X), ge(Y)), both, positive))
    return restated(goal.formula, scope.prove(ge(rest)), *parts)
