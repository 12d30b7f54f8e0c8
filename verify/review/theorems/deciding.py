"""The verdict on a theorem. Its proof must have no gap, and the kernel judges as for any claim."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

from certiform.verify.kernel.building import all_of, conjuncts, implies
from certiform.verify.kernel.domain import Domain
from certiform.verify.kernel.rules import Fact, Judgement
from certiform.verify.kernel.statement import Statement
from certiform.verify.kernel.terms import Term
from certiform.verify.language.hints import Hint, Step
from certiform.verify.language.outline import ProvedStep
from certiform.verify.prover.decide import Attempt, decide, scope_of_statement
from certiform.verify.prover.engine import timing
from certiform.verify.prover.engine.backtracking import Backtracking
from certiform.verify.prover.engine.state import FAILURES, OutOfTimeError, State
from certiform.verify.prover.numbers.atoms import has_op
from certiform.verify.prover.tactics.table import TACTICS
from certiform.verify.review.problems import Problem
from certiform.verify.review.theorems.arguments import Argument
from certiform.verify.review.theorems.following import Following, Gap
from certiform.verify.review.theorems.joining import GrantError, Joining

STEP_SHARE, LINE_SHARE, JOINING_SHARE = 0.3, 0.2, 0.6
"""Of the time that is left: for a comment's step, for the prover on a line, and for joining."""
SEARCH_SHARE = 0.93
"""The rest is for loading these modules, so that there is time left to name the gap."""
WITNESS_SHARE = 0.4
"""For a counterexample, once the proof has a gap."""


class Deciding:
    def __init__(
        self,
        statement: Statement,
        argument: Argument,
        seconds: float,
        hints: Sequence[Hint[Term]],
        lemmas: Mapping[str, Judgement],
    ) -> None:
        self._statement, self._argument = statement, argument
        self._hints, self._lemmas = hints, lemmas
        self._state = State(timing.now() + SEARCH_SHARE * seconds)
        self._scope = scope_of_statement(statement, Backtracking(TACTICS, self._state), lemmas)
        steps = [*self._given_steps()]
        self._scope = self._scope.knowing(*steps)
        self._following = Following(argument, self._state.deadline, steps, self._by_the_prover)

    def decided(self) -> Attempt:
        following, conclusions = self._following, range(len(self._argument.conditions))
        if gap := next(filter(None, map(following.gap_before, conclusions)), None):
            return self._refuted(WITNESS_SHARE) or self._undecided(gap)
        gap, fact = next(filter(None, map(following.gap, conclusions)), None), None
        if gap is None:
            try:
                with self._state.within(JOINING_SHARE):
                    fact = self._joined()
            except (OutOfTimeError, *FAILURES) as error:
                cause = error if isinstance(error, GrantError) else error.__cause__
                line = self._argument.links[conclusions[0]].line
                unjoined = f"{line} follows, but not with all that the proof takes for granted"
                gap = Gap(str(cause) if isinstance(cause, GrantError) else unjoined)
        attempt = decide(
            self._statement, self._left(), hints=self._hints, lemmas=self._lemmas, fact=fact
        )
        if attempt.verdict == "proved":
            return replace(attempt, steps=self._steps() + (() if fact else attempt.steps))
        if attempt.verdict == "vacuous":
            return attempt
        if attempt.verdict == "refuted" and (found := self._refuted(1)):
            return found
        gap = gap or Gap(f"at {self._argument.links[0].line}, {attempt.detail}")
        return self._undecided(gap._replace(timed_out=attempt.timed_out and not gap.has_failed))

    def first_gap(self) -> Attempt:
        """For when a search has overrun the time limit, and its worker was stopped."""
        following, conclusions = self._following, range(len(self._argument.conditions))
        gap = next(filter(None, map(following.gap, conclusions)), None)
        unjoined = f"{self._argument.links[0].line} follows, but not yet with nothing granted"
        return self._undecided(gap or Gap(unjoined, timed_out=True))

    def _left(self) -> float:
        return max(self._state.deadline - timing.now(), 0)

    def _given_steps(self) -> Iterator[Fact]:
        for step in (each for each in self._hints if isinstance(each, Step)):
            with suppress(OutOfTimeError, *FAILURES), self._state.within(STEP_SHARE):
                yield self._scope.prove(self._statement.domain.holds(step.formula))

    def _by_the_prover(self, problem: Problem) -> Fact | None:
        """From the hypotheses and what the line itself supposes, with no other line."""
        own = (each.formula for each in problem.premises if each.role == "assumption")
        ranges = [x for x in own if x.op in ("le", "lt", "ge", "gt")]
        with suppress(OutOfTimeError, *FAILURES), self._state.within(LINE_SHARE):
            return self._scope.assuming(all_of(*ranges)).prove(problem.goal)
        return None

    def _joined(self) -> Fact:
        joining = Joining(self._statement, self._argument.links, self._following.facts, self._scope)
        return joining.goal(self._argument.conditions)

    def _refuted(self, share: float) -> Attempt | None:
        """Only under all the hypotheses, and where the conclusion is defined."""
        statement = self._statement
        if not self._argument.may_refute:
            return None
        parts = conjuncts(statement.conclusion)
        plain = (x for each in parts if each.op != "implies" for x in _domain(each))
        conditional = (
            implies(all_of(x.args[0], *_domain(x.args[1])), x.args[1]) if x.op == "implies" else x
            for x in parts
        )
        hypotheses = *statement.hypotheses, *plain
        guarded = replace(statement, hypotheses=hypotheses, conclusion=all_of(*conditional))
        found = decide(guarded, share * self._left()).judgement
        if found is None or found.verdict != "refuted":
            return None
        attempt = decide(statement, self._left(), point=found.point)
        is_same = attempt.judgement and attempt.judgement.point == found.point
        return attempt if attempt.verdict == "refuted" and is_same else None

    def _undecided(self, gap: Gap) -> Attempt:
        lines = [f"the first gap: {gap.reason}", *self._argument.omitted]
        return Attempt(steps=self._steps(), detail="\n".join(lines), timed_out=gap.timed_out)

    def _steps(self) -> tuple[ProvedStep, ...]:
        facts = self._following.facts.items()
        return tuple(ProvedStep(self._argument.links[at].line, x.formula) for at, x in facts)


def _domain(formula: Term) -> Iterator[Term]:
    """Where its quotients, roots and logarithms are defined."""
    defined = conjuncts(Domain({}).defined(formula))
    return (each for each in defined if not has_op(each, "integrable", "almost_surely"))
