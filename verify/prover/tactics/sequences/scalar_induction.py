"""Where samples guide an induction: which integer to take, and how many values at a time."""

from collections.abc import Iterator

from certiform.verify.kernel.normal import expanded
from certiform.verify.kernel.operators import COUNTING
from certiform.verify.kernel.rules import Fact
from certiform.verify.kernel.terms import Term
from certiform.verify.prover.engine.goals import CLOSING, ORDINARY, Goal, Move
from certiform.verify.prover.engine.scope import Scope
from certiform.verify.prover.numbers.atoms import (
    depends,
    has_op,
    is_iterated,
    is_power,
    opaque_atoms,
    variables,
)
from certiform.verify.prover.tactics import induction
from certiform.verify.prover.tactics.algebra.rewriting import in_sight
from certiform.verify.prover.tactics.algebra.solver import solve
from certiform.verify.prover.tactics.sequences.unfolding import shifted_powers


def direct(goal: Goal) -> Iterator[Move]:
    """Induction on the end of a sum or an index; or on an exponent, if the step is algebra alone.

    Before: (1 + x)^n >= 1 + n*x
    After: (1 + x)^(m + 1) >= 1 + (m + 1)*x, given (1 + x)^m >= 1 + m*x
    """
    for n in _counters(goal):
        moving = [atom for atom in opaque_atoms(goal.f) if depends(atom, n)]
        if iterated := [a for a in moving if is_iterated(a) or a.op in COUNTING]:
            if all(_unfolds(atom, n) for atom in iterated):
                yield from induction.moves(goal, n, _order(goal), weight=ORDINARY)
        elif not goal.scope.local and all(_unfolds(atom, n) for atom in moving):
            yield from induction.moves(goal, n, 1, _by_algebra, weight=CLOSING)


def _by_algebra(scope: Scope, formula: Term) -> Fact:
    equations = [prove() for _, prove in shifted_powers(scope, in_sight(scope, formula))]
    return scope.by_rewriting(formula, equations, solve)


def on_powers_or_pairs(goal: Goal) -> Iterator[Move]:
    """Induction on any exponent; and with one more first value, for a negative base or a sequence.

    Before: (1 + x)^n >= 1 + n*x, given x >= -2
    After: the same at m + 2, given it at m and at m + 1
    """
    for n in _counters(goal):
        moving = [atom for atom in opaque_atoms(goal.f) if depends(atom, n)]
        powers = [atom for atom in moving if is_power(atom)]
        if not is_iterated(goal.f) and (powers or any(atom.op == "exp" for atom in moving)):
            yield from induction.moves(goal, n, weight=ORDINARY)
        if has_op(goal.f, "function") or any(-1 in goal.scope.signs(a.args[0]) for a in powers):
            yield from induction.moves(goal, n, _order(goal) + 1, weight=ORDINARY)


def _counters(goal: Goal) -> Iterator[Term]:
    """One induction inside another is only for a goal as simple as a sign."""
    for n in variables(goal.f):
        depth = len(goal.scope.counters) if n in goal.scope.counters else 0
        counts = any(depends(atom, n) for atom in opaque_atoms(goal.f))
        if n.sort == "integer" and counts and depth <= (1 if len(expanded(goal.f)) == 1 else 0):
            yield n


def _unfolds(atom: Term, n: Term) -> bool:
    if atom.op == "sum":
        return not depends(atom.args[1], n) and not depends(atom.args[3], n)
    if is_power(atom):
        return not depends(atom.args[0], n) and atom.args[1].sort == "integer"
    return is_iterated(atom) or atom.op in COUNTING


def _order(goal: Goal) -> int:
    used = has_op(goal.f, "function")
    return max((len(each.initial) for each in goal.scope.recurrences if used), default=1)
