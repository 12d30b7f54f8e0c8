"""Instances of lemmas, steps and each "for all", where their atoms match the goal's.

A lemma that does not close the goal serves as a premise wherever its exp, log, roots, sums and
sequences match the goal's.
"""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import islice, product

from certiform.verify.kernel import rules
from certiform.verify.kernel.building import conjuncts, sub
from certiform.verify.kernel.normal import normal
from certiform.verify.kernel.rules import Fact, RefusedError
from certiform.verify.kernel.substitution import substitute
from certiform.verify.kernel.terms import Term
from certiform.verify.prover.engine import citation
from certiform.verify.prover.engine.goals import CLOSING, Goal, Move
from certiform.verify.prover.engine.scope import Scope
from certiform.verify.prover.numbers.atoms import all_atoms, is_inverse, replaced, variables
from certiform.verify.prover.numbers.rational_functions import roots

MAX_CANDIDATES = 150
MAX_INSTANCES = 6

_Instance = tuple[Fact, dict[Term, Term]]


def citing(goal: Goal) -> Iterator[Move]:
    """Instantiation by matching: a lemma or a step is taken where its atoms are the goal's.

    Before: log(1 + x^2) <= 2*x^2, with the lemma log(y) <= y - 1
    After: the same, given log(1 + x^2) <= x^2
    """
    if goal.scope.path and not goal.has_samples:
        return
    known = (*goal.scope.state.lemmas, *(_universals(goal) if goal.has_samples else ()))
    found = [
        instance
        for general, fact in known
        if goal.scope.admits(fact)
        for instance in _instances(goal, general, fact)
    ]
    if found:
        yield Move("", partial(_run, goal, found), CLOSING)


def _universals(goal: Goal) -> Iterator[tuple[tuple[Term, ...], Fact]]:
    """Each "for all" in the scope, as a lemma about a new variable."""
    for fact in goal.scope.universals:
        index = goal.scope.fresh(fact.formula.args[0].value[0], "integer", goal.f)
        yield (index,), rules.specialise(fact, index)


def _run(goal: Goal, found: list[_Instance]) -> Fact:
    scope = goal.scope
    for fact, values in found:
        with suppress(RefusedError):
            scope = scope.knowing(goal.scope.apply(fact, values))
    return scope.prove(goal.formula)


def _landmarks(term: Term) -> set[Term]:
    """The atoms by which a formula is recognised."""
    return {a for a in all_atoms(term) if a.free and a.op != "variable" and not is_inverse(a)}


def _instances(goal: Goal, general: tuple[Term, ...], fact: Fact) -> list[_Instance]:
    scope, (condition, conclusion) = goal.scope, citation.parts(fact)
    seen = _landmarks(goal.f)
    if not seen and goal.scope.local:
        return []
    choices = [_candidates(goal, x, conclusion) for x in general]
    scored: list[tuple[int, int, int, Term, dict[Term, Term]]] = []
    for chosen in islice(product(*choices), MAX_CANDIDATES):
        values = dict(zip(general, chosen, strict=True))
        instance = normal(substitute(conclusion, values))
        own = _landmarks(instance)
        same = (
            chosen == general and not scope.local and instance.free <= goal.f.free | scope.symbols
        )
        if own & seen or (same and not own):
            scored.append((len(own - seen), -len(own), len(scored), instance, values))
    best = [
        each
        for each in sorted(scored)
        if each[0] == min(scored)[0] and (not each[0] or not scope.local)
    ]
    return [
        (fact, values)
        for *_, instance, values in best[:MAX_INSTANCES]
        if _is_new(scope, instance) and scope.suggests(substitute(condition, values))
    ]


def _is_new(scope: Scope, instance: Term) -> bool:
    return any(part not in scope.known for part in conjuncts(instance))


def _candidates(goal: Goal, x: Term, conclusion: Term) -> list[Term]:
    """Values of x that make an argument in the rule equal to one in the goal; then variables."""
    found: list[Term] = [x] if x.free <= goal.f.free | goal.scope.symbols else []
    unknown = goal.scope.fresh("x", "real", goal.f, conclusion)
    for pattern, atom in product(sorted(_landmarks(conclusion)), sorted(_landmarks(goal.f))):
        if (pattern.op, pattern.value, len(pattern.args)) == (atom.op, atom.value, len(atom.args)):
            span = slice(1, 3) if atom.op == "sum" else slice(None)
            for ours, theirs in zip(pattern.args[span], atom.args[span], strict=True):
                if x.free <= ours.free and ours.sort != "boolean":
                    with suppress(ArithmeticError):
                        found += roots(normal(sub(replaced(ours, {x: unknown}), theirs)), unknown)
    found += variables(goal.f)
    visible = goal.f.free | goal.scope.symbols
    return [
        v for v in dict.fromkeys(found) if v.sort in (x.sort, "integer") and v.free <= visible
    ] or [x]
