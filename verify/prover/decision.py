"""Gives a verdict to a statement that comes with no proof."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from types import MappingProxyType
from typing import TypeVar

from flint import ctx

from certiform.verify.kernel import clock, rules
from certiform.verify.kernel.building import FALSE, all_of
from certiform.verify.kernel.evaluation import Point
from certiform.verify.kernel.rules import Fact, Judgement, RefusedError
from certiform.verify.kernel.statement import Statement
from certiform.verify.kernel.terms import Term
from certiform.verify.language.hints import Hint, Step
from certiform.verify.language.outline import ProvedStep
from certiform.verify.language.points import point_text
from certiform.verify.language.printing import text
from certiform.verify.prover import invariants, narration, numeric
from certiform.verify.prover.context import Context
from certiform.verify.prover.formulas import depends, variables
from certiform.verify.prover.prover import FAILURES, OutOfTimeError, Prover
from certiform.verify.prover.script import Script
from certiform.verify.prover.search.hunt import Hunt
from certiform.verify.prover.tactics.order import TACTICS
from certiform.verify.prover.witness import describe_failure

SEARCH_SHARES = (0.5, 0.3, 0, 0.4, 0, 0.5, 0)
PROOF_SHARES = (0.55, 0.8, 0.8, 0.8, 0.8, 0.8, 1)
"""For each round: the most of the remaining time that the search, and then the proof, may take."""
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
) -> Attempt:
    """Prove or refute a statement, or show that its hypotheses contradict each other.

    `lemmas` are the claims that the hints and the tactics may cite. `point` is an example or a
    witness, and is tried first. The limit, in CPU time, is kept between one step and the next.
    """
    if point:
        with suppress(RefusedError):
            refutation = rules.refute(statement, point)
            return Attempt(judgement=refutation, detail=describe_failure(statement, point))
    steps = [each.formula for each in hints if isinstance(each, Step) and not each.text]
    if point or len(steps) < len(hints):
        written = attempt_proof(statement, seconds, hints=hints, lemmas=lemmas, point=point)
        if written.judgement or len(steps) < len(hints):
            return written
    with ctx.workprec(numeric.PRECISION):
        try:
            return _Decision(statement, seconds, list(lemmas.values()), steps).result()
        except FAILURES as error:
            return Attempt(detail=f"the claim is out of reach: {error}")


def attempt_proof(
    statement: Statement,
    seconds: float,
    *,
    hints: Sequence[Hint[Term]] = (),
    lemmas: Mapping[str, Judgement] = NO_LEMMAS,
    point: Point | None = None,
) -> Attempt:
    """As `decide`, but it only follows the hints: it never looks for a counterexample."""

    def lemma(name: str) -> Fact:
        if name not in lemmas or lemmas[name].verdict != "proved":
            raise RefusedError(f"it uses {name}, which is not proved")
        return rules.lemma(lemmas[name])

    script = Script(lemma)
    try:
        context = Context.of(statement, seconds)
        parts = [context.prove(r.defined(statement.domain)) for r in statement.recurrences]
        parts.append(script.prove(statement.domain.holds(statement.conclusion), hints, context))
        judgement = rules.conclude(
            statement, rules.arithmetic(statement.goal, parts), point or None
        )
        return Attempt(judgement=judgement, steps=script.steps)
    except FAILURES as error:
        cause: BaseException | None = error
        while cause and not isinstance(cause, rules.TimedOutError):
            cause = cause.__cause__
        return Attempt(steps=script.steps, detail=str(error), timed_out=cause is not None)


class _Decision:
    """Rounds of search and of proof, each with more effort than the last."""

    def __init__(
        self,
        statement: Statement,
        seconds: float,
        lemmas: Sequence[Judgement],
        steps: Sequence[Term],
    ) -> None:
        self._statement, self._deadline = statement, clock.now() + seconds
        self._prover = Prover(TACTICS, statement.recurrences)
        self._hunt = Hunt(statement, self._prover)
        self._scope = self._prover.scope(statement.conditions, statement.equations)
        self._pending = list(steps)
        self._told: list[ProvedStep] = []
        self._fact: Fact | None = None
        self._cut_short = False
        for lemma in lemmas:
            if lemma.verdict == "proved":
                fact = rules.lemma(lemma)
                self._prover.learn(variables(fact.formula), fact)

    def result(self) -> Attempt:
        judgement = None
        for effort in range(len(PROOF_SHARES)):
            if judgement is None and clock.now() < self._deadline:
                judgement = self._round(effort)
        return self._described(judgement)

    def _round(self, effort: int) -> Judgement | None:
        statement, hunt = self._statement, self._hunt
        share = 0.9 if hunt.suspect else SEARCH_SHARES[effort]
        if share and (found := self._within(effort, share, lambda: hunt.search(effort))):
            return found
        if not hunt.examples and (found := self._within(effort, 0.5, self._contradiction)):
            return found
        for step in tuple(self._pending):
            if self._establish(statement.domain.holds(step), effort, 0.4):
                self._pending.remove(step)
                self._told.append(ProvedStep("a given step", step))
        self._attempt(effort)
        if self._fact is None and effort == 0 and statement.recurrences:
            for guess in invariants.guesses(self._scope):
                self._establish(guess, effort, 0.15)
            self._attempt(effort)
        if fact := self._fact:
            return self._within(effort, 1, lambda: hunt.conclude(fact), at_least=1)
        return None

    def _contradiction(self) -> Judgement:
        return rules.contradict(self._statement, self._scope.prove(FALSE))

    def _attempt(self, effort: int) -> None:
        if self._fact is None:
            share = 0.2 if self._hunt.suspect else PROOF_SHARES[effort]
            self._fact = self._within(
                effort, share, lambda: self._scope.prove(self._statement.goal)
            )

    def _within(
        self, effort: int, share: float, work: Callable[[], _T], at_least: float = 0
    ) -> _T | None:
        """Do some work in a share of the time that is left."""
        now = clock.now()
        self._prover.begin(effort, now + max(at_least, share * (self._deadline - now)))
        with suppress(OutOfTimeError, *FAILURES):
            return work()
        if clock.now() >= self._prover.deadline:
            self._cut_short = True
        return None

    def _establish(self, formula: Term, effort: int, share: float) -> bool:
        """Prove a formula and keep it: as it stands, and for every value of its integers."""
        if (fact := self._within(effort, share, lambda: self._scope.prove(formula))) is None:
            return False
        if formula.op == "forall":
            index = self._scope.fresh(formula.args[0].value[0], "integer", formula)
            self._prover.learn((index,), rules.specialise(fact, index))
            return True
        self._scope = self._scope.knowing(fact)
        fixed = all_of(*self._statement.equations)
        if whole := [
            x for x in variables(formula) if x.sort == "integer" and not depends(fixed, x)
        ]:
            given = [f for f in self._statement.conditions if any(depends(f, n) for n in whole)]
            self._prover.learn(tuple(whole), rules.discharge(all_of(*given), fact))
        return True

    def _described(self, judgement: Judgement | None) -> Attempt:
        result = Attempt(judgement=judgement, steps=tuple(self._told))
        notes = [f"the step {text(step)} is not proved" for step in self._pending]
        if judgement is None:
            notes.append(self._why_undecided())
            result = replace(result, timed_out=self._cut_short or clock.now() >= self._deadline)
        elif judgement.verdict == "refuted":
            notes = [narration.failure(judgement)]
        elif judgement.verdict == "vacuous":
            notes = ["the hypotheses contradict each other"]
        if judgement and (fact := judgement.fact or judgement.point_fact):
            result = replace(result, steps=narration.outline(self._prover, fact, self._told))
        return replace(result, detail="; ".join(notes))

    def _why_undecided(self) -> str:
        if self._fact is not None:
            return "the conclusion follows, but no point is found that satisfies the hypotheses"
        if suspect := self._hunt.suspect:
            return f"it seems to fail at {point_text(suspect.point())}, but that is not confirmed"
        searched = f"no counterexample among {self._hunt.count:,} points"
        return f"{searched}; {narration.remaining(self._prover)}"
