"""Floors, and so ceilings and remainders."""

import math
from collections.abc import Iterator, Sequence
from functools import partial

from certiform.verify.kernel import polynomial as poly
from certiform.verify.kernel import rules
from certiform.verify.kernel.building import ONE, add, all_of, div, eq, ge, gt, lt, mul, number, sub
from certiform.verify.kernel.normal import expanded, normal
from certiform.verify.kernel.rules import Fact
from certiform.verify.kernel.terms import Term
from certiform.verify.language.printing.text import text
from certiform.verify.prover.engine.goals import SIMPLIFYING, Goal, Move
from certiform.verify.prover.engine.scope import Scope, restated
from certiform.verify.prover.laws.deriving import N, X, algebraic
from certiform.verify.prover.numbers.atoms import all_atoms, atoms, coefficients, depends, variables
from certiform.verify.prover.tactics.algebra import rewriting
from certiform.verify.prover.tactics.algebra.rewriting import Proposals

MAX_PERIOD = 12


def meaning(goal: Goal) -> Iterator[Move]:
    """For a whole k, floor(u) >= k is u >= k, and floor(u) <= k is u < k + 1.

    Before: floor(log(x)) >= n
    After: log(x) >= n
    """
    for atom in reversed(atoms(goal.f)):
        if atom.op != "floor" or goal.op == "ne" or len(parts := coefficients(goal.f, atom)) != 2:
            continue
        if parts[1].op != "number":
            continue
        u, whole = atom.args[0], normal(div(parts[0], number(-parts[1].value)))
        if poly.is_whole(expanded(whole)):
            gap = ONE if goal.op == "gt" else number(0)
            above, below = ge(u, add(whole, gap)), gt(sub(add(whole, ONE), gap), u)
            needed = [above, below] if goal.op == "eq" else [above if parts[1].value > 0 else below]
            yield Move("the meaning of floor", partial(_from, goal, needed), SIMPLIFYING)
            return


def _from(goal: Goal, needed: list[Term]) -> Fact:
    return restated(goal.formula, *map(goal.scope.prove, needed))


def residues(goal: Goal) -> Iterator[Move]:
    """Cases on a remainder: floors of multiples of x repeat with a period.

    Before: mod(n^2 + n, 2) = 0
    After: the same with 2*k for n, and with 2*k + 1
    """
    for x in variables(goal.f):
        inside = [a.args[0] for a in all_atoms(goal.f) if a.op == "floor" and depends(a, x)]
        slopes = [slope for each in inside for slope in _slopes(each, x)]
        again = any(
            g.op == "eq" and g.args[0].op == "variable" and depends(g, x) for g in goal.scope.local
        )
        if again or not slopes or any(slope.op != "number" for slope in slopes):
            continue
        period = math.lcm(*(slope.value.denominator for slope in slopes))
        if period <= MAX_PERIOD and (goal.is_algebraic if x.sort == "real" else period > 1):
            description = f"cases: on the remainder of {text(x)} by {period}"
            yield Move(description, partial(_by_residue, goal, x, period))
            return


def _slopes(term: Term, x: Term) -> list[Term]:
    """The coefficients of x's powers. One of them is x itself if the term is not periodic."""
    rest, *slopes = coefficients(term, x)
    return [x] if depends(rest, x) or (x.sort == "real" and len(slopes) > 1) else slopes


def _by_residue(goal: Goal, x: Term, period: int) -> Fact:
    """x is period·k + r, with k whole and r from the first period."""
    scope, stride = goal.scope, number(period)
    k, r = scope.fresh("k", "integer", goal.f), scope.fresh("r", x.sort, goal.f)
    definition, inside = eq(x, add(mul(stride, k), r)), all_of(ge(r), lt(r, stride))
    inner = scope.defining(definition).assuming(inside)
    cases = [eq(r, number(each)) for each in range(period)]

    def prove(scope: Scope, formula: Term) -> Fact:
        if x.sort == "real":
            return scope.prove(formula)
        return scope.by_cases(formula, dict.fromkeys(cases, Scope.prove))

    shown = inner.by_rewriting(goal.formula, [rules.assume(definition)], prove)
    whole = Term("floor", div(x, stride))
    values = {k: whole, r: sub(x, mul(stride, whole))}
    return scope.apply(rules.discharge(all_of(definition, inside), shown), values)


def whole_parts(goal: Goal) -> Iterator[Move]:
    """What is whole comes out of a floor.

    Before: floor(x + n) <= x + n
    After: floor(x) <= x
    """
    return rewriting.steps(goal, "", (_whole_parts,))


def _whole_parts(scope: Scope, found: Sequence[Term]) -> Proposals:
    for atom in (each for each in found if each.op == "floor"):
        summands = expanded(atom.args[0]).items()
        if whole := {m: c for m, c in summands if m and poly.is_whole({m: c})}:
            law = algebraic(eq(Term("floor", add(X, N)), add(Term("floor", X), N)))
            values = {N: poly.to_term(whole), X: sub(atom.args[0], poly.to_term(whole))}
            yield atom, partial(scope.apply, law, values)
