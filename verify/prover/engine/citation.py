"""Closes a goal that is an instance of a lemma's conclusion, before any search."""

from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache

from certiform.verify.kernel.building import TRUE, conjuncts
from certiform.verify.kernel.normal import normal
from certiform.verify.kernel.operators import BINDERS
from certiform.verify.kernel.rules import Fact
from certiform.verify.kernel.substitution import substitute
from certiform.verify.kernel.terms import Symbol, Term
from certiform.verify.prover.engine import memoised
from certiform.verify.prover.engine.scope import Scope, restated
from certiform.verify.prover.engine.state import FAILURES
from certiform.verify.prover.numbers.atoms import index_pattern

SHARE = 0.5
"""Of the time that is left, for a lemma's hypotheses. The goal may have a proof without them."""


def matching(scope: Scope, formula: Term) -> Fact | None:
    """From the first lemma that matches, and whose hypotheses are proved."""
    for general, lemma in scope.state.lemmas:
        for values in (
            () if lemma.formula in scope.asked else _instantiations(general, lemma, formula)
        ):
            with suppress(*FAILURES), scope.state.within(SHARE):
                fact = memoised.instance(lemma, values) if values else lemma
                if scope.admits(fact):
                    return restated(formula, _detached(scope.asking(lemma.formula), fact))
    return None


def parts(lemma: Fact) -> tuple[Term, Term]:
    """Its hypotheses and its conclusion."""
    formula = lemma.formula
    return (formula.args[0], formula.args[1]) if formula.op == "implies" else (TRUE, formula)


@lru_cache(maxsize=1_000)
def _conclusions(lemma: Fact) -> list[Term]:
    """Without what only says that they are defined, which is easier to prove than to cite."""
    found = conjuncts(parts(lemma)[1])
    if lemma.rule != "lemma":
        return list(found)
    statement = lemma.arguments[0].statement
    claimed = (
        conjuncts(statement.domain.holds(each))[-1] for each in conjuncts(statement.conclusion)
    )
    return [each for each in claimed if each in found]


def _detached(scope: Scope, fact: Fact) -> Fact:
    """A lemma about a recurrence has its equations among its hypotheses."""
    equations = (each for recurrence in scope.recurrences for each in recurrence.equations)
    return scope.apply(fact, {}, *map(memoised.assume, equations))


def _instantiations(
    general: tuple[Term, ...], lemma: Fact, goal: Term
) -> Iterator[dict[Term, Term]]:
    """At the same names; or at what the goal, as it is written, has in their places."""
    conclusions = _conclusions(lemma)
    if normal(goal) in map(normal, conclusions):
        yield {}
        return
    names = (
        frozenset(x.symbol for x in general if x.symbol)
        if lemma.assumptions
        else lemma.formula.free
    )
    for conclusion in conclusions:
        found: dict[Term, Term] = {}
        with suppress(*FAILURES):
            if _matches(conclusion, goal, names, found):
                sizes = {x: value for x, value in found.items() if x.op == "variable"}
                resized = {
                    x: x.with_args(*(substitute(s, sizes) for s in x.sizes), *x.indices)
                    for x in found
                }
                values = {resized[x]: value for x, value in found.items()}
                if normal(substitute(conclusion, values)) == normal(goal):
                    yield values


def _matches(pattern: Term, term: Term, names: frozenset[Symbol], found: dict[Term, Term]) -> bool:
    """First-order matching, in which a sequence stands for a sequence. It fills `found`.

    It may accept too much under a binder, so the instance is compared with the goal afterwards.
    """
    if pattern.symbol in names and not pattern.indices:
        sizes = zip(pattern.sizes, term.shape or term.sizes, strict=False)
        is_same = found.setdefault(pattern, term) == term
        return is_same and all(_matches(*pair, names, found) for pair in sizes)
    if (pattern.op, len(pattern.args)) != (term.op, len(term.args)):
        return False
    if pattern.symbol in names:
        found.setdefault(index_pattern(pattern), index_pattern(term))
    elif pattern.value != term.value and pattern.op != "variable":
        return False
    names -= pattern.args[0].free if pattern.op in BINDERS else frozenset()
    return all(_matches(*pair, names, found) for pair in zip(pattern.args, term.args, strict=True))
