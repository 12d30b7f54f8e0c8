"""Rewrites a goal and its facts by equations, round after round, until none applies."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial

from certiform.verify.kernel.rules import Fact, RefusedError
from certiform.verify.kernel.terms import Term
from certiform.verify.prover.engine.goals import SIMPLIFYING, Goal, Move
from certiform.verify.prover.engine.scope import Scope
from certiform.verify.prover.numbers.atoms import all_atoms, by_size, opaque_atoms

MAX_ROUNDS = 12

Rule = Callable[[Scope, Sequence[Term]], Iterator[tuple[Term, Callable[[], Fact]]]]
"""From the atoms in sight: those to replace, each with a way to prove its equation."""


def steps(goal: Goal, text: str, rules: Sequence[Rule]) -> Iterator[Move]:
    """Each round uses the first of the rules that applies."""
    found = in_sight(goal.scope, goal.formula)
    if any(next(rule(goal.scope, found), None) for rule in rules):
        yield Move(text, partial(rewrite, rules, 0, goal.scope, goal.formula), SIMPLIFYING)


def in_sight(scope: Scope, formula: Term) -> list[Term]:
    linked = [fact.formula for fact in scope.about(formula) if opaque_atoms(fact.formula)]
    return sorted({atom for each in (formula, *linked) for atom in all_atoms(each)}, key=by_size)


def rewrite(rules: Sequence[Rule], done: int, scope: Scope, formula: Term) -> Fact:
    found = in_sight(scope, formula)
    for rule in rules if done < MAX_ROUNDS else ():
        equations: dict[Term, Fact] = {}
        for atom, prove in rule(scope, found):
            if equations.keys().isdisjoint(atom.subterms()):
                with suppress(RefusedError):
                    equations[atom] = prove()
        if equations:
            onwards = partial(rewrite, rules, done + 1)
            return scope.by_rewriting(formula, list(equations.values()), onwards)
    if not done:
        raise RefusedError("no equation is proved")
    return scope.prove(formula)
