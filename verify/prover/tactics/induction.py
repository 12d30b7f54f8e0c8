"""Induction over an integer in an exponent, a sum or a sequence."""

import math
from collections.abc import Iterator
from functools import partial

from certiform.verify.kernel import rules
from certiform.verify.kernel.building import TRUE, add, all_of, conjuncts, ge, implies, number
from certiform.verify.kernel.normal import expanded, normal
from certiform.verify.kernel.obligations import induction_cases
from certiform.verify.kernel.operators import COUNTING
from certiform.verify.kernel.rules import Fact, RefusedError
from certiform.verify.kernel.substitution import substitute
from certiform.verify.kernel.terms import Term
from certiform.verify.language.printing.text import text
from certiform.verify.prover.engine.goals import CLOSING, SIMPLIFYING, Goal, Move
from certiform.verify.prover.engine.scope import Method, Scope, restated
from certiform.verify.prover.numbers.atoms import (
    atoms,
    depends,
    has_op,
    is_iterated,
    is_power,
    opaque_atoms,
    variables,
)
from certiform.verify.prover.tactics.algebra.rewriting import in_sight
from certiform.verify.prover.tactics.algebra.solver import solve
from certiform.verify.prover.tactics.sequences.unfolding import shifted_powers


def direct(goal: Goal) -> Iterator[Move]:
    """On sums and sequences; and on powers of a fixed base, if the step is algebra alone."""
    for n in _counters(goal):
        moving = [atom for atom in opaque_atoms(goal.f) if depends(atom, n)]
        if iterated := [a for a in moving if is_iterated(a) or a.op in COUNTING]:
            if all(_unfolds(atom, n) for atom in iterated):
                yield from _moves(goal, n, _order(goal), Scope.prove)
        elif not goal.scope.local and all(_unfolds(atom, n) for atom in moving):
            yield from (move._replace(weight=CLOSING) for move in _moves(goal, n, 1, _by_algebra))


def dead_end(goal: Goal) -> Iterator[Move]:
    """Where the hypothesis of an induction on a sum is too weak, other tactics cannot help."""

    def give_up() -> Fact:
        raise RefusedError("the induction hypothesis is too weak")

    for atom in atoms(goal.f):
        if atom.op == "sum" and is_in_induction(goal.scope, atom) and goal.scope.limits(atom):
            yield Move("", give_up, 2 * SIMPLIFYING)


def _by_algebra(scope: Scope, formula: Term) -> Fact:
    equations = [prove() for _, prove in shifted_powers(scope, in_sight(scope, formula))]
    return scope.by_rewriting(formula, equations, solve)


def on_powers_or_pairs(goal: Goal) -> Iterator[Move]:
    """On any power; and one more value at a time, for a negative base or a sequence."""
    for n in _counters(goal):
        moving = [atom for atom in opaque_atoms(goal.f) if depends(atom, n)]
        powers = [atom for atom in moving if is_power(atom)]
        if not is_iterated(goal.f) and (powers or any(atom.op == "exp" for atom in moving)):
            yield from _moves(goal, n, 1, Scope.prove)
        if has_op(goal.f, "function") or any(-1 in goal.scope.signs(a.args[0]) for a in powers):
            yield from _moves(goal, n, _order(goal) + 1, Scope.prove)


def _counters(goal: Goal) -> Iterator[Term]:
    """One induction inside another is only for a goal as simple as a sign."""
    for n in variables(goal.f):
        depth = n.value[0].count("'")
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


def _moves(goal: Goal, n: Term, order: int, prove: Method) -> Iterator[Move]:
    lower = [limit.end for limit in goal.scope.limits(n) if not limit.is_upper]
    starts = [end for end in lower if end.free and end.sort == "integer"]
    if constants := [end.value for end in lower if end.op == "number"]:
        starts.append(number(math.ceil(max(constants))))
    elif not starts and (seen := [each.numbers[n] for each in goal.scope.samples(goal.f)]):
        starts.append(number(int(min(seen))))
    for start in starts[:2]:
        kind = "" if order == 1 else f", {order} values at a time"
        description = f"induction: on {text(n)}, from {text(start)}{kind}"
        yield Move(description, partial(_run, goal, n, start, order, prove))


def _run(goal: Goal, n: Term, start: Term, order: int, prove: Method) -> Fact:
    scope = goal.scope
    begun, m = scope.prove(ge(n, start)), scope.fresh(n.value[0], "integer", goal.f)
    implied = {limit.fact for limit in scope.limits(n) if not limit.is_upper and not limit.end.free}
    facts = [f for f in scope.facts if depends(f.formula, n) and not is_iterated(f.formula)]
    facts = [fact for fact in facts if fact not in implied or start.free]
    given, wanted = (
        substitute(f, {n: m}) for f in (all_of(*(f.formula for f in facts)), goal.formula)
    )
    claim = by_induction(
        scope.forgetting([*facts, *implied]), m, start, given, wanted, order, prove
    )
    return restated(goal.formula, rules.detach(rules.specialise(claim, n), begun), *facts)


def by_induction(
    scope: Scope,
    m: Term,
    start: Term,
    given: Term,
    wanted: Term,
    order: int = 1,
    prove: Method = Scope.prove,
) -> Fact:
    """For all m from `start` on: `given` implies `wanted`, at m and the next `order` - 1."""

    def at(formula: Term, offset: int) -> Term:
        return substitute(formula, {m: add(m, number(offset))}) if offset else formula

    body = all_of(*(at(implies(given, wanted), offset) for offset in range(order)))
    claim = Term("forall", m, Term("implies", ge(m, start), body))
    base, step = induction_cases(claim)
    before, after = step.args[1].args
    inner = scope.assuming(before).assuming(at(given, order))
    for offset in range(order if given != TRUE else 0):
        earlier = rules.assume(at(implies(given, wanted), offset))
        if holds := inner.attempt(at(given, offset)):
            inner = inner.forgetting([restated(normal(earlier.formula), earlier)])
            inner = inner.knowing(rules.detach(earlier, holds))
    newest = rules.discharge(at(given, order), prove(inner, at(wanted, order)))
    stepped = restated(after, newest, *map(rules.assume, conjuncts(before)))
    return rules.induction(
        claim, scope.prove(base), rules.generalise(m, rules.discharge(before, stepped))
    )


def is_in_induction(scope: Scope, atom: Term) -> bool:
    """Whether an induction on a sum with this summand is under way."""
    assumed = (each for formula in scope.local for each in opaque_atoms(formula))
    primed = (each for each in assumed if any("'" in name for name, _ in each.free))
    return any(each.op == "sum" and each.args[3] == atom.args[3] for each in primed)
