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

Proposals = Iterator[tuple[Term, Callable[[], Fact]]]
"""Atoms to replace, each with a way to prove its equation."""
Rule = Callable[[Scope, Sequence[Term]], Proposals]
"""It is given the atoms in sight."""


def steps(goal: Goal, text: str, rules: Sequence[Rule]) -> Iterator[Move]:
    """Each round uses the first of the rules that applies."""
    found = in_sight(goal.scope, goal.formula)
    if any(next(rule(goal.scope, found), None) for rule in rules):
        yield Move(text, partial(rewrite, rules, 0, goal.scope, goal.formula), SIMPLIFYING)


def in_sight(scope: Scope, formula: Term) -> list[Term]:
    linked = [fact.formula for fact in scope.about(formula) if opaque_atoms(fact.formula)]
    return sorted({atom for each in (formula, *linked) for atom in all_atoms(each)}, key=by_size)


def rewrite(rules: Sequence[Rule], done: int, scope: Scope, formula: Term) -> Fact:
    if done < MAX_ROUNDS and (equations := one_round(rules, scope, in_sight(scope, formula))):
        return scope.by_rewriting(formula, equations, partial(rewrite, rules, done + 1))
    if not done:
        raise RefusedError("no equation is proved")
    return scope.prove(formula)


def one_round(rules: Sequence[Rule], scope: Scope, found: Sequence[Term]) -> list[Fact]:
    """The equations of the first rule that has some. None is about an atom inside another's."""
    for rule in rules:
        equations: dict[Term, Fact] = {}
        for atom, prove in rule(scope, found):
            if equations.keys().isdisjoint(atom.subterms()):
                with suppress(RefusedError):
                    equations[atom] = prove()
        if equations:
            return list(equations.values())
    return []
