"""The kernel's rules with a memory, so that a step which recurs costs nothing the second time.

The same arguments give the same fact, so no proof depends on what was proved before it.
"""

from collections.abc import Mapping, Sequence
from functools import lru_cache

from certiform.verify.kernel import rules
from certiform.verify.kernel.rules import Fact, RefusedError
from certiform.verify.kernel.terms import Term

_remembering = lru_cache(maxsize=20_000)

assume = _remembering(rules.assume)
detach = _remembering(rules.detach)
discharge = _remembering(rules.discharge)
generalise = _remembering(rules.generalise)
specialise = _remembering(rules.specialise)
textbook = _remembering(rules.textbook)
lemma = _remembering(rules.lemma)


def instance(fact: Fact, values: Mapping[Term, Term]) -> Fact:
    return _instance(fact, tuple(values.items()))


def linearly(goal: Term, premises: Sequence[Fact], rewrites: Sequence[Fact] = ()) -> Fact | None:
    """The goal, if it follows by reasoning that is linear in the expanded products."""
    return _linearly(goal, tuple(premises), tuple(rewrites))


@_remembering
def _instance(fact: Fact, values: tuple[tuple[Term, Term], ...]) -> Fact:
    return rules.instance(fact, dict(values))


@_remembering
def _linearly(goal: Term, premises: tuple[Fact, ...], rewrites: tuple[Fact, ...]) -> Fact | None:
    try:
        return rules.arithmetic(goal, premises, rewrites, 0)
    except RefusedError:
        return None


@_remembering
def algebraically(
    goal: Term, premises: tuple[Fact, ...], rewrites: tuple[Fact, ...], seconds: float
) -> Fact:
    return rules.arithmetic(goal, premises, rewrites, seconds)
