"""What every method may do in a scope, beyond what the prover's `Scope` offers."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from typing import NamedTuple, TypeVar

from certiform.verify.kernel import rules
from certiform.verify.kernel.building import TRUE, conjuncts, implies, ne
from certiform.verify.kernel.operators import BINDERS
from certiform.verify.kernel.rules import Fact
from certiform.verify.kernel.terms import Term
from certiform.verify.prover.engine import memoised
from certiform.verify.prover.engine.scope import Scope
from certiform.verify.prover.engine.state import FAILURES, State

_T = TypeVar("_T")


class Source(NamedTuple):
    facts: Callable[[Scope, Sequence[Term]], Iterable[Fact]]
    triggers: tuple[str, ...]
    """It is given the subterms with these operators, of the goal and of the facts in use."""


class Search(State):
    """What the scopes of one line share."""

    def __init__(self, deadline: float, sources: Sequence[Source]) -> None:
        super().__init__(deadline)
        self.sources = sources
        self.goals: list[Term] = []
        self.conditions: list[Term] = []
        """The goals and the side conditions that are under way, the outermost first."""


def search_of(scope: Scope) -> Search:
    assert isinstance(scope.state, Search)
    return scope.state


@contextmanager
def under_way(stack: list[Term], formula: Term) -> Iterator[None]:
    stack.append(formula)
    try:
        yield
    finally:
        stack.pop()


def granted(formula: Term) -> Fact:
    """What a paper takes for granted: that a mean exists, or that a denominator is not 0."""
    return memoised.assume(formula)


def replacing(fact: Fact, proof: Fact) -> Fact:
    """The fact, with a proof in place of its assumption of that proof's formula."""
    return memoised.detach(memoised.discharge(proof.formula, fact), proof)


def for_all(scope: Scope, x: Term, condition: Term, prove: Callable[[Scope], Fact]) -> Fact:
    """For all x: if the condition, then what `prove` shows. Take x from `scope.fresh`."""
    inner = scope.binding(x)
    fact = prove(inner if condition == TRUE else inner.assuming(condition))
    return generalised(x, condition, fact)


def generalised(x: Term, condition: Term, fact: Fact) -> Fact:
    """For all x: if the condition, then the fact. What it grants of x is granted throughout."""
    for grant in sorted(fact.assumptions.difference(conjuncts(condition), [condition])):
        if x.symbol in grant.free:
            binder = "forall" if x.sort == "integer" else "every"
            there = rules.specialise(granted(Term(binder, x, implies(condition, grant))), x)
            if there.formula != grant:
                there = memoised.detach(there, memoised.assume(condition))
            fact = replacing(fact, there)
    fact = fact if condition == TRUE else memoised.discharge(condition, fact)
    return memoised.generalise(x, fact)


def within(scope: Scope, share: float, run: Callable[[], Fact | None]) -> Fact | None:
    """What `run` finds in a share of the time that is left."""
    scope.state.seconds_left()
    try:
        with scope.state.within(share):
            return run()
    except FAILURES:
        return None


def fewest(items: Sequence[_T], suffices: Callable[[list[_T]], object]) -> list[_T]:
    """Those that are left when each is dropped that can be, the last first."""
    kept = list(items)
    for item in reversed(items):
        if suffices(fewer := [each for each in kept if each is not item]):
            kept = fewer
    return kept


@lru_cache(maxsize=20_000)
def denominators(formula: Term) -> tuple[Term, ...]:
    """That each is not 0, as they are written."""
    powers = (x.args for x in _outside_binders(formula) if x.op == "pow")
    below = (base for base, k in powers if k.op == "number" and k.value < 0)
    return tuple(ne(base) for base in below if base.op != "number")


def _outside_binders(term: Term) -> Iterator[Term]:
    if term.op not in (*BINDERS, "ite"):
        yield term
        for arg in term.args:
            yield from _outside_binders(arg)
