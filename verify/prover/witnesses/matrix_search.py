"""The search for witnesses and examples, for a statement about matrices.

Points are drawn, mended until the hypotheses hold, and then moved towards the claim's failure.
"""

from collections.abc import Iterator
from contextlib import suppress
from random import Random

from certiform.verify.kernel.points import Point
from certiform.verify.kernel.rules import Fact, Judgement, RefusedError
from certiform.verify.kernel.statement import Statement
from certiform.verify.prover.engine.scope import Scope
from certiform.verify.prover.witnesses.confirming import proof_at, proved_with, refuted_at
from certiform.verify.prover.witnesses.matrix_sampler import Draft, Drafts

DRAWS = 100, 250, 0, 500, 0, 1_000, 0
"""For each effort: how many points are drawn. Twice as many moves follow."""
MAX_DOUBTS = 6
KEPT = 6


class MatrixHunt:
    suspect = None

    def __init__(self, statement: Statement, scope: Scope) -> None:
        self.examples: list[Point] = []
        """Points that are shown to satisfy the hypotheses."""
        self.count = 0
        self._statement, self._scope = statement, scope.blank()
        self._drafts = Drafts(statement, Random(0), scope.state.seconds_left)
        self._closest: list[tuple[float, int, Draft]] = []
        self._doubts = self._unconfirmed = 0

    def search(self, effort: int) -> Judgement | None:
        self._doubts = self._unconfirmed = 0
        for draft in self._candidates(effort):
            self.count += 1
            self._keep_example(draft)
            if not draft.fails():
                self._closest = sorted([*self._closest, (draft.margin(), -self.count, draft)])[
                    :KEPT
                ]
            elif self._doubts < MAX_DOUBTS:
                self._doubts += 1
                for each in self._drafts.shrunk(draft), draft:
                    with suppress(RefusedError):
                        return refuted_at(self._scope, self._statement, each.point)
        return None

    def conclude(self, fact: Fact) -> Judgement:
        """The verdict on a proof, once the hypotheses are shown to be satisfiable."""
        self._unconfirmed = 0
        for draft in () if self.examples else self._drafts.drawn(max(DRAWS)):
            if self._keep_example(draft):
                break
        if not self.examples:
            raise RefusedError("no point is found that satisfies the hypotheses")
        return proved_with(self._scope, self._statement, fact, self.examples[0])

    def _keep_example(self, draft: Draft) -> bool:
        if not self.examples and self._unconfirmed < MAX_DOUBTS:
            self._unconfirmed += 1
            with suppress(RefusedError):
                proof_at(self._scope, self._statement, draft.point, False)
                self.examples.append(draft.point)
        return bool(self.examples)

    def _candidates(self, effort: int) -> Iterator[Draft]:
        yield from self._drafts.drawn(DRAWS[effort])
        for _ in range(2 * DRAWS[effort] if self._closest else 0):
            *_, parent = self._drafts.random.choice(self._closest)
            if child := self._drafts.moved(parent):
                yield child
        self._closest.clear()
