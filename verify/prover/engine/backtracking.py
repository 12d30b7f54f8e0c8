"""The search for a proof: it takes logic apart, and tries each tactic's moves on what remains.

Of the moves for a goal the first is free and the later ones cost `detours`, so the search follows
the tactics' first choices before any other (limited discrepancy search).
"""

from collections.abc import Callable, Iterator
from contextlib import suppress
from copy import copy
from dataclasses import replace
from functools import partial
from itertools import tee

from certiform.verify.kernel.building import TRUE
from certiform.verify.kernel.normal import normal
from certiform.verify.kernel.rules import Fact, RefusedError
from certiform.verify.kernel.substitution import apart
from certiform.verify.kernel.terms import Term
from certiform.verify.language.outline import ProvedStep
from certiform.verify.prover.engine import citation, premise_selection
from certiform.verify.prover.engine.goals import ORDINARY, Goal, Move
from certiform.verify.prover.engine.registry import Registry, Tactic
from certiform.verify.prover.engine.scope import Scope, restated
from certiform.verify.prover.engine.splitting import split
from certiform.verify.prover.engine.state import FAILURES, OutOfTimeError, State
from certiform.verify.prover.numbers.atoms import has_matrices, opposite, relation, size

MAX_SIZE = 4_000
"""Of a goal's normal form, in nodes. A larger one comes from a move that has gone astray."""
MAX_SIZE_WITH_MATRICES = 20 * MAX_SIZE
"""Inner products make a goal long, and no harder."""
MAX_NESTING = 45
"""Of subgoals. It keeps the search within Python's stack."""
FIRST_DEPTH = 8
"""How many ordinary moves a proof may chain in the first round. Each round allows one more."""
WEIGHT_OF_A_DETOUR = 3

_Place = tuple[Term, object]


class Backtracking:
    def __init__(self, registry: Registry, state: State) -> None:
        self.blank = Scope(state, self._prove)
        """The scope in which nothing is assumed."""
        self.notes: dict[Fact, ProvedStep] = {}
        self.tried: dict[str, None] = {}
        """The labels of the tactics that have made a move worth telling."""
        self.stuck: ProvedStep | None = None
        """The first goal at which the tactics' first choices ended."""
        self._registry, self._state = registry, state
        self._detours, self._depth = 0, FIRST_DEPTH
        self._failed: dict[_Place, tuple[int, int]] = {}
        self._moves: dict[_Place, Iterator[tuple[Tactic, Move]]] = {}
        self._active: set[_Place] = set()
        self._is_in_a_move = False

    def begin(self, effort: int) -> None:
        """Start a round, which keeps what the earlier ones proved."""
        self._state.effort = effort
        self._detours, self._depth = effort, FIRST_DEPTH + effort
        self._failed.clear()

    def learn(self, general: tuple[Term, ...], fact: Fact) -> None:
        """Let the search cite a fact, at any values of the `general` variables."""
        self._state.lemmas.append((general, fact))
        self._moves.clear()
        self._failed.clear()

    def _prove(self, scope: Scope, formula: Term) -> Fact:
        if (key := normal(formula)) == TRUE:
            return restated(formula)
        if fact := scope.known.get(key) or scope.recall(key):
            return restated(formula, fact)
        self._state.seconds_left()
        place = _place(scope, formula)
        detours, depth = self._failed.get(place, (-1, -1))
        if place in self._active or (self._detours <= detours and self._depth <= depth):
            raise RefusedError("no tactic proves it")
        largest = MAX_SIZE_WITH_MATRICES if has_matrices(key) else MAX_SIZE
        if len(self._active) > MAX_NESTING or size(key) > largest:
            raise RefusedError("the goal has grown too large")
        self._active.add(place)
        try:
            fact = citation.matching(scope, formula) or self._establish(scope, formula)
        except FAILURES as error:
            self._failed[place] = self._detours, self._depth
            raise RefusedError(str(error)) from error
        finally:
            self._active.remove(place)
        return restated(formula, scope.remember(key, fact))

    def _establish(self, scope: Scope, formula: Term) -> Fact:
        """A bound variable is renamed, so that it hides nothing."""
        match formula.op if relation(formula) is None else None:
            case "and" | "implies":
                return split(scope, formula, Scope.prove)
            case "forall" | "every":
                return split(scope, apart(formula, scope.symbols), Scope.prove)
            case "not" if formula.args[0].op in ("and", "or", "implies", "not"):
                return scope.prove(opposite(formula.args[0]))
        if self._is_in_a_move:
            return self._by_tactics(scope, formula)
        return premise_selection.prove(scope, formula, self._afresh)

    def _afresh(self, scope: Scope, formula: Term) -> Fact:
        """An earlier attempt may have failed only for want of time."""
        self._failed.clear()
        return self._by_tactics(scope, formula)

    def _by_tactics(self, scope: Scope, formula: Term) -> Fact:
        goal, place = Goal.of(scope, formula), _place(scope, formula)
        if place not in self._moves:
            (self._moves[place],) = tee(self._proposals(goal), 1)
        weight, moves = 0, copy(self._moves[place])
        while (cost := -(-weight // WEIGHT_OF_A_DETOUR)) <= self._detours:
            try:
                tactic, move = next(moves)
            except StopIteration:
                break
            except OutOfTimeError:
                self._moves.pop(place, None)  # The error has ended the generator.
                raise
            with suppress(*FAILURES):
                return self._take(goal, tactic, move, cost)
            weight += move.weight
        if self.stuck is None and goal.is_comparison and scope.suggests(goal.formula):
            self.stuck = ProvedStep("", goal.formula, scope.local)
        raise RefusedError("no tactic proves it")

    def _proposals(self, goal: Goal) -> Iterator[tuple[Tactic, Move]]:
        for tactic in self._registry.triggered(goal):
            with suppress(*FAILURES):
                yield from ((tactic, move) for move in _moves_of(tactic, goal))

    def _take(self, goal: Goal, tactic: Tactic, move: Move, cost: int) -> Fact:
        self._state.seconds_left()
        before = self._detours, self._depth, self._is_in_a_move
        self._detours -= cost
        self._depth -= 1 if move.weight == ORDINARY else 0
        self._is_in_a_move = True
        try:
            if self._depth < 0:
                raise RefusedError("the proof is too deep")
            if move.text:
                self.tried[tactic.label] = None
            self._registry.attempts[tactic.name] += 1
            fact = restated(goal.formula, move.run())
        finally:
            self._detours, self._depth, self._is_in_a_move = before
        self._registry.successes[tactic.name] += 1
        if move.text:
            shown = goal.written if has_matrices(goal.f) else goal.formula
            self.notes[fact] = ProvedStep(move.text, shown, goal.scope.local)
        return fact


def _place(scope: Scope, formula: Term) -> _Place:
    return normal(formula) if relation(formula) else formula, scope.key


def _moves_of(tactic: Tactic, goal: Goal) -> Iterator[Move]:
    """A tactic that nests works in a scope that records its technique, and for a limited time."""
    scope, nesting = goal.scope, tactic.nesting
    if nesting is None:
        yield from tactic.moves(goal)
    elif (effort := nesting.first_round(scope.path)) is not None:
        for move in tactic.moves(replace(goal, scope=scope.using(nesting.technique))):
            yield move._replace(run=partial(_from_round, effort, scope, move.run, nesting.seconds))


def _from_round(effort: int, scope: Scope, run: Callable[[], Fact], seconds: float) -> Fact:
    if scope.state.effort < effort:
        raise RefusedError("the move is left for a later round")
    return scope.briefly(run, seconds)
