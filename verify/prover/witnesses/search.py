"""The one loop that draws points, checks them, shrinks them and has the kernel confirm them.

An example of some hypotheses is a witness against the claim that they imply a contradiction, so
the same loop finds both. Hypotheses that share no name get their values apart.
"""

from collections.abc import Callable, Iterator
from contextlib import suppress
from fractions import Fraction
from functools import cached_property

from certiform.verify.kernel import rules
from certiform.verify.kernel.building import FALSE, all_of
from certiform.verify.kernel.evaluation import Evaluator
from certiform.verify.kernel.norms import EUCLIDEAN
from certiform.verify.kernel.points import Point, Value
from certiform.verify.kernel.rules import Fact, Judgement, RefusedError
from certiform.verify.kernel.statement import Statement
from certiform.verify.kernel.terms import Symbol, Term
from certiform.verify.prover.engine.scope import Scope
from certiform.verify.prover.engine.state import FAILURES
from certiform.verify.prover.witnesses.candidate import Candidate, CandidateSampler, Outlook
from certiform.verify.prover.witnesses.confirm import Confirmation
from certiform.verify.prover.witnesses.samplers.table import Entry, entries_for
from certiform.verify.prover.witnesses.shrink import shrunk

MAX_EVALUATIONS = 24
MAX_PROOFS = 4
"""For a sampler in a round: the candidates that are evaluated exactly, and those worth a proof."""
SAMPLER_SHARE = 0.7
"""The most of the remaining time that a sampler may take, if another follows."""
PROOF_SHARE = 0.6
SHRINKING_SECONDS = 0.6


class WitnessSearch:
    def __init__(self, statement: Statement, scope: Scope) -> None:
        self._statement, self._scope = statement, scope.blank()
        self._witnesses = _Loop(_part(statement, statement.conclusion), self._scope)

    @property
    def count(self) -> int:
        """How many points the conclusion was checked at."""
        return self._witnesses.count

    @property
    def suspect(self) -> Point | None:
        """A point at which the statement seems to fail, though the kernel does not confirm it."""
        return self._witnesses.suspect

    def refute(self, effort: int) -> Judgement | None:
        own = self._witnesses.statement
        if (found := self._witnesses.run(effort)) is None or own == self._statement:
            return found
        others = [e for e in self._examples if e.statement.hypotheses[0] not in own.hypotheses]
        point = {**self._joined(others, effort), **(found.point or {})}
        return Confirmation(self._scope, self._statement).of(point)

    def seems_satisfiable(self, effort: int) -> bool:
        """Whether each hypothesis has been seen to hold, together with those linked to it."""
        seen = self._witnesses.statement.hypotheses if self._witnesses.is_satisfied else ()
        unseen = (each for each in self._examples if each.statement.hypotheses[0] not in seen)
        return all(each.is_satisfied or each.run(effort) or each.is_satisfied for each in unseen)

    def conclude(self, fact: Fact, effort: int) -> Judgement:
        """The verdict on a proof, once the hypotheses are shown to be satisfiable."""
        with suppress(RefusedError):
            point = self._joined(self._examples, effort)
            return Confirmation(self._scope, self._statement, fact).of(point)
        return rules.conclude(self._statement, fact)

    @cached_property
    def _examples(self) -> list["_Loop"]:
        """A search for each group of hypotheses that share names."""
        groups: list[Statement] = []
        for hypothesis in self._statement.hypotheses:
            if not any(hypothesis in group.hypotheses for group in groups):
                groups.append(_part(self._statement, FALSE, hypothesis))
        return [_Loop(group, self._scope) for group in groups]

    def _joined(self, examples: list["_Loop"], effort: int) -> Point:
        """An example of each group, and 1 or a matrix of zeros for the names that are left."""
        point: dict[str, Value] = {}
        for each in examples:
            if (found := each.run(effort)) is None:
                raise RefusedError("no point is found that satisfies the hypotheses")
            point.update(found.point or {})
        heads = self._statement.heads
        point = {name: EUCLIDEAN for name, head in heads.items() if head.sort == "norm"} | point
        point = {name: Fraction(1) for name, head in heads.items() if not head.shape} | point
        for name in heads.keys() - point.keys():
            with suppress(ArithmeticError):
                zeros = Evaluator(point).value(Term("zeros", *heads[name].shape))
                point[name] = [[0] * len(row) for row in zeros]
        return {name: point[name] for name in heads if name in point} | point


class _Loop:
    """The search for a witness against one statement."""

    def __init__(self, statement: Statement, scope: Scope) -> None:
        self.statement, self.count, self.is_satisfied = statement, 0, False
        self.suspect: Point | None = None
        self._scope, self._state = scope, scope.state
        self._confirmation = Confirmation(scope, statement)
        self._samplers: dict[Entry, CandidateSampler] = {}
        self._found: Judgement | None = None

    def run(self, effort: int) -> Judgement | None:
        if self.suspect and not self._found:
            self._found = self._first([self.suspect], self._confirmation.by_proof)
        entries = [] if self._found else entries_for(self.statement)
        for entry in entries:
            share = 1 if entry is entries[-1] else SAMPLER_SHARE
            with suppress(*FAILURES), self._state.within(share):
                self._found = self._found or self._among(self._candidates(entry, effort))
        return self._found

    def _candidates(self, entry: Entry, effort: int) -> Iterator[Candidate]:
        if entry not in self._samplers:
            self._samplers[entry] = entry.sampler(self.statement, self._scope)
        return self._samplers[entry].candidates(effort)

    def _among(self, candidates: Iterator[Candidate]) -> Judgement | None:
        evaluations, proofs = 0, 0
        for candidate in candidates:
            self._state.seconds_left()
            self.count += 1
            outlook = candidate.check(candidate.sample)
            self.is_satisfied |= outlook > Outlook.EXCLUDED
            if evaluations == MAX_EVALUATIONS:
                break
            # Points of which nothing is known leave half of the evaluations to likelier ones.
            least = Outlook.UNKNOWN if 2 * evaluations < MAX_EVALUATIONS else Outlook.TIE
            if outlook < least or not (points := list(candidate.points(candidate.sample))):
                continue
            evaluations += 1
            if is_promising := outlook >= Outlook.TIE and proofs < MAX_PROOFS:
                proofs += 1
                points[:0] = self._simplified(candidate)
            if found := self._first(points, self._confirmation.by_evaluation):
                return found
            if outlook is Outlook.FAILS:
                self.suspect = self.suspect or points[0]
            if is_promising and (found := self._first(points, self._confirmation.by_proof)):
                return found
        return None

    def _simplified(self, candidate: Candidate) -> list[Point]:
        simplest = shrunk(candidate, min(SHRINKING_SECONDS, self._state.seconds_left() / 2))
        return [] if simplest is candidate.sample else list(candidate.points(simplest))

    def _first(self, points: list[Point], way: Callable[[Point], Judgement]) -> Judgement | None:
        for point in points:
            with suppress(*FAILURES), self._state.within(PROOF_SHARE):
                return way(point)
        return None


def _part(statement: Statement, conclusion: Term, hypothesis: Term | None = None) -> Statement:
    """With the hypotheses and recurrences that a chain of shared names links to these formulas."""
    names: frozenset[Symbol] = (hypothesis or conclusion).free
    while True:
        hypotheses = [h for h in statement.hypotheses if h == hypothesis or h.free & names]
        recurrences = [r for r in statement.recurrences if r.head.symbol in names]
        linked = all_of(*hypotheses, *(e for r in recurrences for e in r.equations))
        if linked.free <= names:
            return Statement(statement.id, tuple(hypotheses), conclusion, tuple(recurrences))
        names |= linked.free
