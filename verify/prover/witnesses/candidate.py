"""What a sampler hands to the search: a point that seems to satisfy the hypotheses."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from enum import IntEnum
from typing import NamedTuple, Protocol

from certiform.verify.kernel.building import all_of
from certiform.verify.kernel.evaluation import Evaluator, Point, Truth
from certiform.verify.kernel.statement import Statement
from certiform.verify.kernel.terms import Term
from certiform.verify.prover.engine import timing
from certiform.verify.prover.engine.state import FAILURES, State
from certiform.verify.prover.numbers.sampling import Sample
from certiform.verify.prover.witnesses.unroll import first_cases


class Outlook(IntEnum):
    """How a quick check finds a statement at a point. The higher, the more work it is worth."""

    EXCLUDED = 0
    """A hypothesis fails."""
    HOLDS = 1
    UNKNOWN = 2
    """The kernel's evaluation may tell."""
    TIE = 3
    """A proof may tell."""
    FAILS = 4


class Candidate(NamedTuple):
    sample: Sample
    """The numbers that were drawn, which shrinking may change."""
    check: Callable[[Sample], Outlook]
    points: Callable[[Sample], Iterable[Point]]
    """As the kernel takes it. There are several if a sequence can go on in several ways."""
    fixed: frozenset[Term] = frozenset()
    """The numbers that shrinking must leave."""


class CandidateSampler(Protocol):
    """It is made from a statement and a blank scope."""

    def candidates(self, effort: int) -> Iterator[Candidate]:
        """More effort looks at other points, and in other ways."""


def for_a_while(drawn: Iterator[Candidate], seconds: float, state: State) -> Iterator[Candidate]:
    """Those that are drawn in time. What is done with each has the caller's own deadline."""
    end = timing.now() + seconds
    with suppress(*FAILURES):
        while (left := end - timing.now()) > 0:
            with state.within(0, left):
                candidate = next(drawn, None)
            if candidate is None:
                return
            yield candidate


def evaluated_outlook(statement: Statement, point: Point) -> Outlook:
    """By the kernel's evaluator, at the first indices of each "for all" that has no end."""
    evaluator = Evaluator(point, statement.recurrences)
    given = evaluator.truth(first_cases(all_of(*statement.hypotheses)))
    if given in (Truth.FALSE, Truth.UNDEFINED):
        return Outlook.EXCLUDED
    if (wanted := evaluator.truth(first_cases(statement.conclusion))) is Truth.TRUE:
        return Outlook.HOLDS
    return Outlook.TIE if Truth.UNKNOWN in (given, wanted) else Outlook.FAILS
