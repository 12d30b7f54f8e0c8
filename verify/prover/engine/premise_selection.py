"""Chooses the hypotheses to search with, so that one which is not needed loses no proof.

Such a hypothesis can leave a goal with no samples, bring instances without end, or slow the solver
down. So the search has a glance with those nearest the goal, then tries fewer, and then all.
"""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import chain

from certiform.verify.kernel.rules import Fact, RefusedError
from certiform.verify.kernel.terms import Symbol, Term
from certiform.verify.prover.engine.scope import Method, Scope
from certiform.verify.prover.engine.state import FAILURES
from certiform.verify.prover.numbers.atoms import linked, size
from certiform.verify.prover.numbers.indices import is_recursive

GLANCE_SECONDS, GLANCE_SHARE = 2.0, 0.4
"""For the first attempt. Nine in ten proofs of the benchmarks take under a third of that."""
TRIALS_SHARE = 0.4
"""For all the smaller selections together. Most goals that fail do so for another reason."""
TRIAL_SECONDS, TRIAL_SHARE = 0.6, 0.7
"""For each of them, out of that. The seconds double with each round."""
MAX_LEFT_OUT = 6
"""How many hypotheses are left out one at a time, from the second round on."""


def prove(scope: Scope, formula: Term, search: Method) -> Fact:
    if not formula.free or not scope.known:  # A contradiction may need any of them.
        return search(scope, formula)
    state, scope = (
        scope.state,
        _linked_to(scope, formula, partial(_with_definitions, scope, _names)),
    )
    nearest = _linked_to(scope, formula, _structures)
    was_cut_short, state.cut_short, failure = state.cut_short, False, None
    try:
        if not state.effort:
            try:
                with state.within(0, _first_seconds(scope, formula)):
                    return search(nearest, formula)
            except FAILURES as error:
                failure = None if state.cut_short or nearest is not scope else error
        with suppress(*FAILURES), state.within(TRIALS_SHARE):
            return _with_fewer(scope, nearest, formula, search)
    finally:
        state.cut_short = was_cut_short
    if failure:
        raise RefusedError(str(failure)) from failure
    return search(scope, formula)


def _first_seconds(scope: Scope, formula: Term) -> float:
    """With samples the first round is short by itself, since it drops false subgoals at once."""
    left = scope.state.seconds_left()
    if scope.samples(formula) or next(_selections(scope, formula), None) is None:
        return left
    return min(GLANCE_SECONDS, GLANCE_SHARE * left)


def _with_fewer(scope: Scope, nearest: Scope, formula: Term, search: Method) -> Fact:
    state = scope.state
    again = [nearest] if state.effort and nearest is not scope else []
    for fewer in chain(again, _selections(nearest, formula)):
        seconds = min(TRIAL_SECONDS * 2**state.effort, TRIAL_SHARE * state.seconds_left())
        with suppress(*FAILURES), state.within(0, seconds):
            return search(fewer, formula)
    raise RefusedError("no smaller selection of the hypotheses gives it")


def _linked_to(scope: Scope, formula: Term, names: Callable[[Term], frozenset[Symbol]]) -> Scope:
    """With the facts that a chain of shared names links to a formula, and those that have none."""
    reached = _with_definitions(scope, names, formula)
    found = set(linked(reached, list(scope.known), names))
    return _with_only(scope, formula, [f for f in scope.known if f in found or not names(f)])


def _with_definitions(
    scope: Scope, names: Callable[[Term], frozenset[Symbol]], *terms: Term
) -> frozenset[Symbol]:
    """The names of some terms, and of the recurrences that they depend on."""
    found = frozenset[Symbol]().union(*map(names, terms))
    while True:
        used = (each for each in scope.recurrences if each.head.symbol in found)
        if (wider := found.union(*(names(f) for each in used for f in each.equations))) == found:
            return found
        found = wider


def _with_only(scope: Scope, formula: Term, kept: Sequence[Term]) -> Scope:
    """With some of its known formulas, and the recurrences that they and the goal depend on."""
    names = _with_definitions(scope, _structures, formula, *kept)
    recurrences = tuple(each for each in scope.recurrences if each.head.symbol in names)
    if len(kept) == len(scope.known) and recurrences == scope.recurrences:
        return scope
    return replace(scope, stated=tuple(scope.known[f] for f in kept), recurrences=recurrences)


def _selections(scope: Scope, formula: Term) -> Iterator[Scope]:
    """Each once."""
    seen = {frozenset(scope.known)}
    others = _by_samples if scope.can_sample(formula) else _by_structures
    for kept in chain(_by_names(scope, formula), others(scope, formula)):
        if frozenset(kept) not in seen:
            seen.add(frozenset(kept))
            yield _with_only(scope, formula, kept)


def _by_names(scope: Scope, formula: Term) -> Iterator[list[Term]]:
    """Those with no name that the goal lacks; and then Hoder and Voronkov's SInE.

    There a fact is about its rarest names. Once one of those is reached, so are all its names.
    """
    known, reached = list(scope.known), _with_definitions(scope, _names, formula)
    yield [f for f in known if f.free <= reached]
    counts = Counter(name for f in known for name in f.free)
    rarest = {f: min(map(counts.__getitem__, f.free), default=0) for f in known}
    while True:
        kept = [
            f for f in known if not f.free or any(counts[x] == rarest[f] for x in f.free & reached)
        ]
        if (wider := _with_definitions(scope, _names, formula, *kept)) == reached:
            yield kept
            return
        reached = wider


def _names(term: Term) -> frozenset[Symbol]:
    return term.free


def _structures(term: Term) -> frozenset[Symbol]:
    """The sequences, matrices and maps."""
    return frozenset(each for each in term.free if each[1] not in ("real", "integer"))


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


def _by_structures(scope: Scope, formula: Term) -> Iterator[list[Term]]:
    """Those about numbers; about the goal's own structures too; and all but the recursions."""
    own, known = _with_definitions(scope, _structures, formula), list(scope.known)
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
