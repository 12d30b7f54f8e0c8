"""Gives a verdict to a statement. It follows the hints, and the tactics do the rest.

Rounds of search and of proof alternate, each with more effort, until there is a verdict or the time
is up.
"""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, partial
from types import MappingProxyType
from typing import TypeVar

from flint import ctx

from certiform.verify.kernel import evaluation, rules
from certiform.verify.kernel.building import FALSE, all_of
from certiform.verify.kernel.evaluation import Point, Truth
from certiform.verify.kernel.normal import normal
from certiform.verify.kernel.rules import Fact, Judgement, RefusedError
from certiform.verify.kernel.statement import Statement
from certiform.verify.kernel.terms import Term
from certiform.verify.language.hints import Hint, Step
from certiform.verify.language.outline import ProvedStep
from certiform.verify.language.printing.points import point_text
from certiform.verify.language.printing.text import text
from certiform.verify.prover.engine import memoised, narration, timing
from certiform.verify.prover.engine.backtracking import Backtracking
from certiform.verify.prover.engine.scope import Scope, restated
from certiform.verify.prover.engine.state import FAILURES, State
from certiform.verify.prover.engine.written_steps import Script, UnprovedError
from certiform.verify.prover.laws import library
from certiform.verify.prover.numbers import balls
from certiform.verify.prover.numbers.atoms import depends, variables
from certiform.verify.prover.tactics.sequences import invariants
from certiform.verify.prover.tactics.table import TACTICS
from certiform.verify.prover.witnesses.explanation import describe_failure, failure, missing_example
from certiform.verify.prover.witnesses.search import WitnessSearch

SEARCH_SHARES = (0.5, 0.3, 0, 0.4, 0, 0.5, 0)
PROOF_SHARES = (0.55, 0.8, 0.8, 0.8, 0.8, 0.8, 1)
"""For each round: the most of the remaining time that the search, and then the proof, may take."""
SUSPECT_SHARE, SUSPECT_PROOF_SHARE = 0.9, 0.2
"""The same, once the claim seems to fail at a point."""
EXAMPLE_SHARE, CONTRADICTION_SHARE = 0.3, 0.5
"""For a point that satisfies the hypotheses, and with none for a proof that there is none."""
STEP_SHARE, INVARIANT_SHARE = 0.4, 0.15
"""For each given step and each guessed invariant, so that a false one leaves time for the rest."""
WRITTEN_ROUNDS = 2
"""A proof that is written out needs little search."""
NO_LEMMAS: Mapping[str, Judgement] = MappingProxyType({})
_T = TypeVar("_T")


@dataclass(frozen=True, kw_only=True)
class Attempt:
    judgement: Judgement | None = None
    steps: tuple[ProvedStep, ...] = ()
    detail: str = ""
    """What fails at the witness; or what was tried, and which goal remains."""
    timed_out: bool = False
    """Whether there is no judgement because time ran out."""

    @property
    def verdict(self) -> str:
        return self.judgement.verdict if self.judgement else "undecided"


def decide(
    statement: Statement,
    seconds: float,
    *,
    hints: Sequence[Hint[Term]] = (),
    lemmas: Mapping[str, Judgement] = NO_LEMMAS,
    point: Point | None = None,
    fact: Fact | None = None,
) -> Attempt:
    """Prove or refute a statement, or show that its hypotheses contradict each other.

    `lemmas` are the claims that the hints and the tactics may cite. `point` is an example or a
    witness, and is tried first. `fact` is a proof of the goal, if there is one already.
    The limit, in CPU time, is kept between one step and the next.
    """
    if point:
        with suppress(RefusedError):
            refutation = rules.refute(statement, point)
            return Attempt(judgement=refutation, detail=describe_failure(statement, point))
    return _guarded(lambda: _Decision(statement, seconds, hints, lemmas, point, fact).decided())


def attempt_proof(
    statement: Statement,
    seconds: float,
    *,
    hints: Sequence[Hint[Term]] = (),
    lemmas: Mapping[str, Judgement] = NO_LEMMAS,
    point: Point | None = None,
) -> Attempt:
    """As `decide`, but briefly, with no search for a counterexample, and no hint left out."""
    return _guarded(lambda: _Decision(statement, seconds, hints, lemmas, point).as_written())


def scope_of_statement(
    statement: Statement, search: Backtracking, lemmas: Mapping[str, Judgement]
) -> Scope:
    """Where its hypotheses and recurrences are assumed, and the lemmas may be cited."""
    scope = search.blank.with_recurrences(statement.recurrences)
    for equation in statement.equations:
        scope.remember(normal(equation), scope.remember(equation, memoised.assume(equation)))
    for lemma in lemmas.values():
        if lemma.verdict == "proved":
            fact = memoised.lemma(lemma)
            search.learn(variables(fact.formula), fact)
    return scope.assuming(all_of(*statement.conditions), told=False)


def _guarded(work: Callable[[], Attempt]) -> Attempt:
    with ctx.workprec(balls.PRECISION):
        try:
            return work()
        except FAILURES as error:
            return Attempt(detail=f"the claim is out of reach: {error}")


class _Decision:
    """Rounds of search and of proof, each with more effort than the last."""

    def __init__(
        self,
        statement: Statement,
        seconds: float,
        hints: Sequence[Hint[Term]],
        lemmas: Mapping[str, Judgement],
        point: Point | None,
        fact: Fact | None = None,
    ) -> None:
        self._statement, self._point = statement, point or None
        self._state = State(timing.now() + seconds)
        self._search, self._script = (
            Backtracking(TACTICS, self._state),
            Script(lemmas, library.cited),
        )
        self._scope = scope_of_statement(statement, self._search, lemmas)
        self._hints, self._pending = list(hints), list[Term]()
        """The leading steps with no text are proved from the hypotheses, and kept in the scope."""
        while self._hints and isinstance(first := self._hints[0], Step) and _is_bare(first):
            self._pending.append(first.formula)
            self._hints.remove(first)
        self._told: list[ProvedStep] = []
        self._fact, self._failure = fact, ""

    @cached_property
    def _witnesses(self) -> WitnessSearch:
        return WitnessSearch(self._statement, self._scope)

    def decided(self) -> Attempt:
        judgement = None
        if self._point and self._state.deadline > timing.now():
            self._prove(0, PROOF_SHARES[0])
            judgement = self._at_point()
        for effort in range(len(PROOF_SHARES)):
            if judgement is None and timing.now() < self._state.deadline:
                judgement = self._round(effort)
        return self._described(judgement)

    def as_written(self) -> Attempt:
        for effort in range(WRITTEN_ROUNDS):
            self._prove_steps(effort, 1)
            if self._fact is None and not self._pending:
                self._fact = self._within(effort, 1, partial(self._goal, self._script.prove))
        if judgement := self._at_point():
            return self._described(judgement)
        return Attempt(detail=self._failure, timed_out=self._state.cut_short)

    def _round(self, effort: int) -> Judgement | None:
        witnesses = self._witnesses
        share = 0 if self._fact else SUSPECT_SHARE if witnesses.suspect else SEARCH_SHARES[effort]
        if share and (found := self._within(effort, share, partial(witnesses.refute, effort))):
            return found
        if self._may_be_vacuous(effort) and (
            found := self._within(effort, CONTRADICTION_SHARE, self._contradiction)
        ):
            return found
        self._prove(effort, SUSPECT_PROOF_SHARE if witnesses.suspect else PROOF_SHARES[effort])
        if fact := self._fact:
            conclude = partial(witnesses.conclude, fact, effort)
            found = self._at_point() if self._point else None
            return found or self._within(effort, PROOF_SHARES[effort], conclude, at_least=1)
        return None

    def _may_be_vacuous(self, effort: int) -> bool:
        """No point seems to satisfy the hypotheses, or a proof has waited a round for one."""
        look = partial(self._witnesses.seems_satisfiable, effort)
        return not self._has_example() and bool(
            self._fact or not self._within(effort, EXAMPLE_SHARE, look)
        )

    def _has_example(self) -> bool:
        given, point = all_of(*self._statement.hypotheses), self._point
        with suppress(*FAILURES):
            if point:
                return evaluation.decide(given, point, self._statement.recurrences) is Truth.TRUE
        return False

    def _at_point(self) -> Judgement | None:
        if fact := self._fact:
            return self._within(0, 1, lambda: rules.conclude(self._statement, fact, self._point))
        return None

    def _contradiction(self) -> Judgement:
        return rules.contradict(self._statement, self._scope.prove(FALSE))

    def _prove(self, effort: int, share: float) -> None:
        self._prove_steps(effort, STEP_SHARE)
        goal = partial(self._goal, self._script.prove_leniently)
        self._fact = self._fact or self._within(effort, share, goal)
        if (
            self._fact is None
            and effort == 0
            and any(not r.head.shape for r in self._statement.recurrences)
        ):
            for guess in invariants.guesses(self._scope):
                self._establish(guess, effort, INVARIANT_SHARE)
            self._fact = self._within(effort, share, goal)

    def _goal(self, follow: Callable[[Scope, Term, Sequence[Hint[Term]]], Fact]) -> Fact:
        statement, scope = self._statement, self._scope
        if not self._hints and not self._point:
            return self._scope.prove(statement.goal)
        parts = [
            self._script.prove(scope, each.defined(statement.domain), ())
            for each in statement.recurrences
        ]
        parts.append(follow(scope, statement.domain.holds(statement.conclusion), self._hints))
        return restated(statement.goal, *parts)

    def _within(
        self, effort: int, share: float, work: Callable[[], _T], at_least: float = 0
    ) -> _T | None:
        """Do some work in a share of the time that is left."""
        self._search.begin(effort)
        try:
            with self._state.within(share, at_least):
                return work()
        except FAILURES as error:
            if isinstance(error, UnprovedError) or not self._failure:
                self._failure = str(error)
        return None

    def _prove_steps(self, effort: int, share: float) -> None:
        for step in tuple(self._pending):
            if self._establish(self._statement.domain.holds(step), effort, share):
                self._pending.remove(step)
                self._told.append(ProvedStep("a given step", step))

    def _establish(self, formula: Term, effort: int, share: float) -> bool:
        """Prove a formula and keep it: as it stands, and for every value of its integers."""
        if (fact := self._within(effort, share, lambda: self._scope.prove(formula))) is None:
            return False
        self._scope = self._scope.knowing(fact)
        fixed = all_of(*self._statement.equations)
        if whole := [
            x for x in variables(formula) if x.sort == "integer" and not depends(fixed, x)
        ]:
            given = [f for f in self._statement.conditions if any(depends(f, n) for n in whole)]
            self._search.learn(tuple(whole), memoised.discharge(all_of(*given), fact))
        return True

    def _described(self, judgement: Judgement | None) -> Attempt:
        steps = (*self._told, *self._script.steps.values())
        notes = [f"the step {text(step)} is not proved" for step in self._pending]
        notes += dict.fromkeys(self._script.unproved.values())
        if judgement is None:
            timed_out = self._state.cut_short or timing.now() >= self._state.deadline
            detail = "; ".join([*notes, self._why_undecided()])
            return Attempt(steps=steps, detail=detail, timed_out=timed_out)
        if judgement.verdict == "refuted":
            notes = [failure(judgement)]
        elif judgement.verdict == "vacuous":
            notes = ["the hypotheses contradict each other"]
        if (fact := judgement.fact or judgement.point_fact) and not self._script.steps:
            steps += narration.outline(self._search, fact)
        return Attempt(judgement=judgement, steps=steps, detail="; ".join(notes))

    def _why_undecided(self) -> str:
        if self._fact is not None:
            return missing_example(self._statement)
        if suspect := self._witnesses.suspect:
            return f"it seems to fail at {point_text(suspect)}, but that is not confirmed"
        if self._hints and self._failure:
            return self._failure
        searched = f"no counterexample among {self._witnesses.count:,} points"
        return f"{searched}; {narration.remaining(self._search)}"


def _is_bare(step: Step[Term]) -> bool:
    return not (step.text or step.by or step.induction or step.general)
