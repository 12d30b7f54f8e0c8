"""The instances of the premises that bear on what a model has evaluated so far.

A universal premise is taken at the indices and points at which its names already occur. Its
instances bring new names and points, so this goes round a few times.
"""

from collections.abc import Hashable, Iterator, Sequence
from contextlib import suppress
from itertools import combinations, islice, product

import numpy as np

from certiform.verify.kernel.clock import now
from certiform.verify.kernel.outcomes import is_random
from certiform.verify.kernel.terms import Symbol, Term
from certiform.verify.review.slips.clauses import APPLIED, Clause, arguments_of, name_of
from certiform.verify.review.slips.members import axes
from certiform.verify.review.slips.model import Model
from certiform.verify.review.slips.slacks import unless
from certiform.verify.review.slips.tape import (
    STEPS,
    Node,
    UndefinedError,
    UnsupportedError,
    Value,
    fingerprint,
)
from certiform.verify.review.slips.valuation import Scope

ROUNDS = 3
INSTANCES, INSTANCES_ASIDE = 16, 4
"""Of one clause in one round, at each value of its counters; and of a claim that is not cited."""
COUNTERS = 3
"""A clause with more has too many instances to look through."""
TYPICAL = 1.0, -1.0, 0.25
"""For a variable that stands for any number, where the line suggests none."""
NODES = 2_500
"""Beyond this the search for points would take seconds."""


class Instances:
    def __init__(self, model: Model) -> None:
        self.slacks: list[Value] = []
        self._model, self._done = model, set[Hashable]()
        indices = (x for places in model.seen.values() for each in places.values() for x in each)
        self._horizon = 1 + max((x for x in indices if isinstance(x, float)), default=0.0)

    def extend(self, clauses: Sequence[Clause], deadline: float) -> bool:
        """Add the slacks of those that bear on the model. It is False if time runs out."""
        model = self._model
        for _ in range(ROUNDS):
            before = len(self._done)
            for clause in (each for each in clauses if _bears(model, each)):
                for scope in _scopes(model, clause, self._horizon):
                    if now() > deadline:
                        return False
                    if (key := (clause, *map(fingerprint, scope.values()))) not in self._done:
                        self._done.add(key)
                        self.slacks += _instance(model, clause, scope)
            if len(self._done) == before:
                break
        return True


def _instance(model: Model, clause: Clause, scope: Scope) -> list[Value]:
    try:
        if len(model.tape.nodes) > NODES:
            raise UnsupportedError
        return unless(model, clause.conditions, clause.body, scope)
    except UndefinedError:
        return []
    except UnsupportedError:
        if clause.premise.role != "claim":
            model.unsure.add(clause.body.op)
        return []


def _bears(model: Model, clause: Clause) -> bool:
    """Whether it could rule out some values of the names in use.

    A claim should follow from the rest, so it brings in nothing new unless it is cited.
    """
    body = clause.body
    if len(clause.counters) > COUNTERS:
        return False
    if body.op == "known" and clause.timed and clause.timed not in model.theory.definitions:
        return False  # It was drawn to be so.
    head = name_of(body.args[0]) if body.args else None
    if head and head not in model.seen and clause in model.theory.definitions.get(head, ()):
        return False
    shared = {name for name in clause.names if _is_settled(model, name)}
    return bool(shared) and (shared == clause.names or not _is_aside(clause))


def _is_aside(clause: Clause) -> bool:
    return clause.premise.role == "claim" and not clause.premise.is_cited


def _is_settled(model: Model, name: Symbol) -> bool:
    """Whether it is in use, or is short for a formula in the names that are."""
    return name in model.seen or any(
        (others := clause.names - {name}) and others <= model.seen.keys()
        for clause in model.theory.definitions.get(name, ())
        if clause.premise.role == "definition"
    )


def _scopes(model: Model, clause: Clause, horizon: float) -> Iterator[Scope]:
    choices = [_candidates(model, clause, variable) for variable in clause.others]
    limit = INSTANCES_ASIDE if _is_aside(clause) else INSTANCES
    chosen = [*_along_axes(model, clause), *islice(product(*choices), limit)]
    symbols = [each.symbol for each in clause.others if each.symbol]
    for counts in [each for each in clause.counts() if _is_near(model, clause, each, horizon)]:
        for values in chosen:
            yield counts | dict(zip(symbols, values, strict=True))


def _along_axes(model: Model, clause: Clause) -> Iterator[tuple[Value, ...]]:
    """What is said of a function at any two points limits its curvature in each direction."""
    is_pair = len(clause.others) == 2 and clause.others[0].shape == clause.others[1].shape != ()
    is_assumed = clause.premise.role != "claim" and not clause.conditions
    if is_pair and is_assumed and all(use.op in APPLIED for use in clause.uses):
        with suppress(UndefinedError, UnsupportedError):
            origin = model.value(Term("zeros", *clause.others[0].shape), {})
            for axis in axes(model.shape(clause.others[0].shape, {})):
                yield origin, model.tape.constant(axis)


def _is_near(model: Model, clause: Clause, counts: Scope, horizon: float) -> bool:
    """Whether the instance is about a member that is in use, and about none past the horizon."""
    if not counts:
        return True
    with suppress(UndefinedError, UnsupportedError):
        are_used = []
        for use, place, index in clause.indices:
            if _is_counted(model, index, counts):
                there = model.seen.get(name_of(use), {}).values()
                used = [
                    x for each in there for x in each[place : place + 1] if isinstance(x, float)
                ]
                # A further draw would double the work.
                last = max(used, default=horizon - 1) if is_random(use) else horizon
                if (value := model.integer(index, counts)) > last:
                    return False
                are_used += [value in used] * bool(used)
        is_early = all(isinstance(x, float) and x <= horizon for x in counts.values())
        return (any(are_used) if are_used else is_early) and model.admits(clause, counts)
    return False


def _is_counted(model: Model, index: Term, counts: Scope) -> bool:
    is_plain = all(each in counts or each in model.integers for each in index.free)
    return is_plain and not index.free.isdisjoint(counts)


def _candidates(model: Model, clause: Clause, variable: Term) -> list[Value]:
    """The values for a variable that stands for any real number, or for any matrix."""
    exact: list[Value] = []
    near: list[Value] = []
    for use in clause.uses:
        places = model.seen.get(name_of(use), {})
        for place, argument in enumerate(arguments := arguments_of(use)):
            there = [each[place] for each in places.values() if len(each) == len(arguments)]
            if argument == variable:
                exact += there
            elif variable.free <= argument.free:
                near += there
    if not exact:
        steps = (pair for a, b in combinations(near[:3], 2) for pair in ((a, b), (b, a)))
        exact = [model.tape.apply(np.subtract, *pair) for pair in steps] + near
        if not variable.shape and clause.premise.role != "claim":
            model.unsure.add("every")
            exact += TYPICAL
    with suppress(UndefinedError, UnsupportedError):
        if variable.symbol in model.seen:
            exact.insert(0, model.value(variable, {}))
        shape = model.shape(variable.shape, {})[STEPS:]
        fitting = (
            x
            for x in exact
            if (x.value.shape[STEPS:-1] if isinstance(x, Node) else (1, 1)) == shape
        )
        return list({fingerprint(x): x for x in fitting}.values())
    return []
