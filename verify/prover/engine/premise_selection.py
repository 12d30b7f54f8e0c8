"""Chooses the hypotheses to search with, so that one which is not needed loses no proof.

Such a hypothesis can leave a goal with no samples, bring instances without end, or slow the solver
down. So the search has a glance with all that bear on the goal, then tries fewer, then goes on.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from certiform.verify.kernel.building import all_of
from certiform.verify.kernel.rules import Fact, RefusedError
from certiform.verify.kernel.terms import Symbol, Term
from certiform.verify.prover.engine.scope import Method, Scope
from certiform.verify.prover.engine.state import FAILURES
from certiform.verify.prover.numbers.atoms import linked, size
from certiform.verify.prover.numbers.indices import is_recursive

GLANCE_SECONDS, GLANCE_SHARE = 2.0, 0.4
"""For the first attempt. Nine in ten proofs of the benchmarks take under a third of that."""
TRIALS_SHARE = 0.3
"""For all the smaller selections together. Most goals that fail do so for another reason."""
TRIAL_SECONDS, TRIAL_SHARE = 0.6, 0.7
"""For each of them, out of that. The seconds double with each round."""
MAX_LEFT_OUT = 6
"""How many hypotheses are left out one at a time, from the second round on."""


def prove(scope: Scope, formula: Term, search: Method) -> Fact:
    if not formula.free or not scope.known:  # A contradiction may need any of them.
        return search(scope, formula)
    state, scope = scope.state, _linked_to(scope, formula)
    was_cut_short, state.cut_short, failure = state.cut_short, False, None
    try:
        if not state.effort:
            try:
                with state.within(0, min(GLANCE_SECONDS, GLANCE_SHARE * state.seconds_left())):
                    return search(scope, formula)
            except FAILURES as error:
                failure = None if state.cut_short else error
        with suppress(*FAILURES), state.within(TRIALS_SHARE):
            return _with_fewer(scope, formula, search)
    finally:
        state.cut_short = was_cut_short
    if failure:
        raise RefusedError(str(failure)) from failure
    return search(scope, formula)


def _with_fewer(scope: Scope, formula: Term, search: Method) -> Fact:
    state = scope.state
    for fewer in _selections(scope, formula):
        seconds = min(TRIAL_SECONDS * 2**state.effort, TRIAL_SHARE * state.seconds_left())
        with suppress(*FAILURES), state.within(0, seconds):
            return search(fewer, formula)
    raise RefusedError("no smaller selection of the hypotheses gives it")


def _linked_to(scope: Scope, formula: Term) -> Scope:
    """With what a chain of shared names links to a formula."""
    definitions = [all_of(*each.equations) for each in scope.recurrences]
    kept = linked(formula.free, [*scope.known, *definitions], lambda f: f.free)
    names = formula.free.union(*(each.free for each in kept))
    return _with_only(scope, [f for f in scope.known if f.free <= names], names)


def _with_only(scope: Scope, kept: Sequence[Term], names: frozenset[Symbol]) -> Scope:
    """With some of its known formulas, and the recurrences that define some of the `names`."""
    recurrences = tuple(each for each in scope.recurrences if each.head.symbol in names)
    if len(kept) == len(scope.known) and recurrences == scope.recurrences:
        return scope
    return replace(scope, stated=tuple(scope.known[f] for f in kept), recurrences=recurrences)


def _selections(scope: Scope, formula: Term) -> Iterator[Scope]:
    """Each once, the smallest first. The goal keeps the recurrences that it depends on."""
    definitions = [all_of(*each.equations) for each in scope.recurrences]
    choices = _by_samples if scope.can_sample(formula) else _by_symbols
    seen = {frozenset(scope.known)}
    for kept in choices(scope, formula):
        if frozenset(kept) not in seen:
            seen.add(frozenset(kept))
            used = _structures(formula, *kept)
            names = used.union(*map(_structures, linked(used, definitions, _structures)))
            yield _with_only(scope, kept, names)


def _structures(*terms: Term) -> frozenset[Symbol]:
    """The sequences, matrices and maps."""
    return frozenset(s for term in terms for s in term.free if s[1] not in ("real", "integer"))


def _by_samples(scope: Scope, formula: Term) -> Iterator[list[Term]]:
    """Without each hypothesis, the longest first, that the samples show the goal can do without."""
    if scope.suggests(formula):
        for longest in sorted(scope.known, key=size, reverse=True)[:MAX_LEFT_OUT]:
            scope.state.seconds_left()
            fewer = scope.forgetting([scope.known[longest]])
            scope = fewer if _is_enough(fewer, formula) else scope
        yield list(scope.known)


def _is_enough(scope: Scope, formula: Term) -> bool:
    samples = scope.samples(formula)
    return bool(samples) and all(sample.truth(formula) for sample in samples)


def _by_symbols(scope: Scope, formula: Term) -> Iterator[list[Term]]:
    """Those about numbers; about the goal's own structures too; and all but the recursions."""
    own, known = _structures(formula), list(scope.known)
    recursions = {
        f
        for f, fact in scope.known.items()
        if f.op == "forall" and is_recursive(*fact.formula.args[::-1])
    }
    yield [f for f in known if not _structures(f)]
    yield [f for f in known if _structures(f) <= own and f not in recursions]
    yield [f for f in known if _structures(f) <= own]
    yield [f for f in known if f not in recursions]
    if scope.state.effort:
        for longest in sorted(filter(_structures, known), key=size, reverse=True)[:MAX_LEFT_OUT]:
            yield [f for f in known if f != longest]
