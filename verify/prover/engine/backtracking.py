"""The search for a proof: it takes logic apart, and tries each tactic's moves on what remains.

A goal that is false at a sample is given up at once. Of the moves for a goal the first is free and
the later ones cost `detours`, so the search follows the tactics' first choices before any other.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from copy import copy
from itertools import tee

from certiform.verify.kernel.building import TRUE
from certiform.verify.kernel.normal import normal
from certiform.verify.kernel.rules import Fact, RefusedError
from certiform.verify.kernel.terms import Term
from certiform.verify.language.outline import ProvedStep
from certiform.verify.prover.engine import logic
from certiform.verify.prover.engine.goals import ORDINARY, Goal, Move, Tactic, Tactics
from certiform.verify.prover.engine.scope import Scope, restated
from certiform.verify.prover.engine.state import FAILURES, State
from certiform.verify.prover.numbers.atoms import has_op, relation, size

MAX_SIZE = 4_000
MAX_NESTING = 45
FIRST_DEPTH = 8

_Place = tuple[Term, object]


class Backtracking:
    def __init__(self, tactics: Tactics, state: State) -> None:
        self.blank = Scope(state, self._prove)
        """The scope in which nothing is assumed."""
        self.notes: dict[Fact, ProvedStep] = {}
        self.tried: dict[str, None] = {}
        self.stuck: ProvedStep | None = None
        """The first goal at which the tactics' first choices ended."""
        self._tactics, self._state = tactics, state
        self._detours, self._depth = 0, FIRST_DEPTH
        self._failed: dict[_Place, tuple[int, int]] = {}
        self._moves: dict[_Place, Iterator[Move]] = {}
        self._active: set[_Place] = set()

    def begin(self, effort: int) -> None:
        """Start a round, which keeps what the earlier ones proved."""
        self._state.effort = effort
        self._detours, self._depth = effort, FIRST_DEPTH + effort
        self._failed.clear()

    def learn(self, general: tuple[Term, ...], fact: Fact) -> None:
        """Let the tactics cite a fact, at any values of the `general` variables."""
        self._state.lemmas.append((general, fact))
        self._moves.clear()
        self._failed.clear()

    def _prove(self, scope: Scope, formula: Term) -> Fact:
        if (key := normal(formula)) == TRUE:
            return restated(formula)
        if fact := scope.known.get(key) or scope.recall(key):
            return restated(formula, fact)
        self._state.seconds_left()
        place = key if relation(key) else formula, scope.key
        detours, depth = self._failed.get(place, (-1, -1))
        if place in self._active or (self._detours <= detours and self._depth <= depth):
            raise RefusedError("no tactic proves it")
        if len(self._active) > MAX_NESTING or size(key) > MAX_SIZE * _room(key):
            raise RefusedError("the goal has grown too large")
        self._active.add(place)
        try:
            fact = self._establish(scope, formula, place)
        except FAILURES as error:
            self._failed[place] = self._detours, self._depth
            raise RefusedError(str(error)) from error
        finally:
            self._active.remove(place)
        return restated(formula, scope.remember(key, fact))

    def _establish(self, scope: Scope, formula: Term, place: _Place) -> Fact:
        core = formula.args[0] if formula.op == "not" else formula
        if core.op == "converges" and self._tactics.convergence:
            return self._tactics.convergence(scope, formula)
        if (found := relation(formula)) is None:
            return logic.prove(scope, formula)
        goal = Goal(scope, *found)
        if place not in self._moves:
            (self._moves[place],) = tee(self._proposals(goal), 1)
        weight, moves = 0, copy(self._moves[place])
        while (cost := (weight + 2) // 3) <= self._detours and (move := next(moves, None)):
            with suppress(*FAILURES):
                return self._take(goal, move, cost)
            weight += move.weight
        if self.stuck is None and scope.suggests(goal.formula):
            self.stuck = ProvedStep("", goal.formula, scope.local)
        raise RefusedError("no tactic proves it")

    def _proposals(self, goal: Goal) -> Iterator[Move]:
        yield from _moves_of(self._tactics.quick, goal)
        if not goal.scope.can_sample(goal.f):
            yield from _moves_of(self._tactics.unguided, goal)
        elif goal.scope.suggests(goal.formula):
            yield from _moves_of(self._tactics.guided, goal)

    def _take(self, goal: Goal, move: Move, cost: int) -> Fact:
        self._state.seconds_left()
        before = self._detours, self._depth
        self._detours -= cost
        if move.weight == ORDINARY:
            self._depth -= 1
        try:
            if self._depth < 0:
                raise RefusedError("the proof is too deep")
            if move.text:
                method, _, _ = move.text.partition(":")
                self.tried[method] = None
            fact = restated(goal.formula, move.run())
        finally:
            self._detours, self._depth = before
        if move.text:
            self.notes[fact] = ProvedStep(move.text, goal.formula, goal.scope.local)
        return fact


def _room(goal: Term) -> int:
    """Inner products make a goal long, and no harder."""
    return 20 if has_op(goal, "trace") else 1


def _moves_of(tactics: Sequence[Tactic], goal: Goal) -> Iterator[Move]:
    for tactic in tactics:
        with suppress(*FAILURES):
            yield from tactic(goal)
