"""The search for a proof: it takes logic apart, and tries each tactic's steps on what remains.

A goal that is false at a sample is given up at once. Of the steps for a goal the first is free and
the later ones cost `detours`, so the search follows the tactics' first choices before any other.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from copy import copy
from itertools import tee

from certiform.verify.kernel import clock, rules
from certiform.verify.kernel.building import TRUE
from certiform.verify.kernel.normal import normal
from certiform.verify.kernel.rules import Fact, RefusedError
from certiform.verify.kernel.statement import Recurrence
from certiform.verify.kernel.terms import MalformedError, Term
from certiform.verify.language.outline import ProvedStep
from certiform.verify.prover import logic
from certiform.verify.prover.formulas import relation, size
from certiform.verify.prover.sampling import Sample, Sampler
from certiform.verify.prover.scope import Goal, Scope, Step, Tactic, restated

UNGUIDED = 4
"""So many tactics, at the head of the list, settle a goal faster than samples can be drawn."""
SAMPLES = 48
SAMPLE_DIGITS = 9
LARGEST_INDEX = 40
MAX_SIZE = 4_000
MAX_NESTING = 45
FAILURES = (RefusedError, MalformedError, ArithmeticError, RecursionError)

_Place = tuple[Term, object]


class OutOfTimeError(Exception):
    """The deadline has passed. No tactic catches this."""


class Prover:
    def __init__(self, tactics: Sequence[Tactic], recurrences: tuple[Recurrence, ...] = ()) -> None:
        self.recurrences = recurrences
        self.rules: list[tuple[tuple[Term, ...], Fact]] = []
        """Facts that may be cited, each with the variables that it holds for all values of."""
        self.notes: dict[Fact, ProvedStep] = {}
        self.tried: dict[str, None] = {}
        self.stuck: ProvedStep | None = None
        """The first goal at which the tactics' first choices ended."""
        self.solver_answers: dict[object, float] = {}
        """For each failed call of the solver, the seconds that are known not to be enough."""
        self.deadline = float("inf")
        self.effort = 0
        self._tactics = tactics
        self._detours = self._depth = 0
        self._shown: dict[Term, list[Fact]] = {}
        self._failed: dict[_Place, tuple[int, int]] = {}
        self._steps: dict[_Place, Iterator[Step]] = {}
        self._active: set[_Place] = set()
        self._samples: dict[object, list[Sample]] = {}

    def begin(self, effort: int, deadline: float) -> None:
        """Start a round, which keeps what the earlier ones proved."""
        self.effort, self.deadline = effort, deadline
        self._detours, self._depth = effort, 8 + effort
        self._failed.clear()

    def learn(self, general: tuple[Term, ...], fact: Fact) -> None:
        """Let the tactics cite a fact, at any values of the `general` variables."""
        self.rules.append((general, fact))
        self._steps.clear()
        self._failed.clear()

    def seconds_left(self) -> float:
        if (left := self.deadline - clock.now()) <= 0:
            raise OutOfTimeError
        return left

    def samples(
        self, formulas: frozenset[Term], unknowns: frozenset[Term], iterated: bool
    ) -> list[Sample]:
        if (key := (formulas, unknowns, iterated)) not in self._samples:
            sampler = Sampler(formulas, unknowns, self.recurrences)
            count = SAMPLES * min(max(len(unknowns), 1), 3)
            limits = (SAMPLES, 4, LARGEST_INDEX) if iterated else (count, SAMPLE_DIGITS)
            self._samples[key] = list(sampler.samples(*limits))
        return self._samples[key]

    def prove(self, scope: Scope, formula: Term) -> Fact:
        if (key := normal(formula)) == TRUE:
            return restated(formula)
        if key in scope.known:
            return restated(formula, scope.known[key])
        for fact in self._shown.get(key, ()):
            if fact.assumptions <= scope.assumed:
                return restated(formula, fact)
        self.seconds_left()
        place = key if relation(key) else formula, scope.key
        detours, depth = self._failed.get(place, (-1, -1))
        if place in self._active or (self._detours <= detours and self._depth <= depth):
            raise RefusedError("this goal has been tried")
        if len(self._active) > MAX_NESTING or size(key) > MAX_SIZE:
            raise RefusedError("the goal has grown too large")
        self._active.add(place)
        try:
            fact = self._establish(scope, formula, place)
        except FAILURES as error:
            self._failed[place] = self._detours, self._depth
            raise RefusedError(str(error)) from error
        finally:
            self._active.remove(place)
        self._shown.setdefault(key, []).append(fact)
        return restated(formula, fact)

    def _establish(self, scope: Scope, formula: Term, place: _Place) -> Fact:
        if (found := relation(formula)) is None:
            return logic.prove(scope, formula)
        goal = Goal(scope, *found)
        if place not in self._steps:
            self._steps[place] = tee(self._proposals(goal), 1)[0]
        weight, steps = 0, copy(self._steps[place])
        while (cost := (weight + 2) // 3) <= self._detours and (step := next(steps, None)):
            with suppress(*FAILURES):
                return self._take(goal, step, cost)
            weight += step.weight
        if self.stuck is None and scope.suggests(goal.formula):
            self.stuck = ProvedStep("", goal.formula, scope.local)
        raise RefusedError("no tactic proves it")

    def _proposals(self, goal: Goal) -> Iterator[Step]:
        for position, tactic in enumerate(self._tactics):
            if position == UNGUIDED and not goal.scope.suggests(goal.formula):
                return
            with suppress(*FAILURES):
                yield from tactic(goal)

    def _take(self, goal: Goal, step: Step, cost: int) -> Fact:
        self.seconds_left()
        before = self._detours, self._depth
        self._detours, self._depth = before[0] - cost, before[1] - (step.weight == 1)
        try:
            if self._depth < 0:
                raise RefusedError("the proof is too deep")
            if step.text:
                self.tried[step.text.partition(":")[0]] = None
            fact = restated(goal.formula, step.run())
        finally:
            self._detours, self._depth = before
        if step.text:
            self.notes[fact] = ProvedStep(step.text, goal.formula, goal.scope.local)
        return fact

    def scope(self, conditions: Sequence[Term], equations: Sequence[Term] = ()) -> Scope:
        """Where a proof begins."""
        self._shown.update((normal(each), [rules.assume(each)]) for each in equations)
        empty = Scope(self, assumed=frozenset((*conditions, *equations)))
        return empty.knowing(*map(rules.assume, conditions))
