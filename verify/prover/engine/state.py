"""What all the scopes of one proof share: its time, its effort, and what it has learnt."""

import math
from collections.abc import Iterator
from contextlib import contextmanager

from certiform.verify.kernel.rules import Fact, RefusedError, TimedOutError
from certiform.verify.kernel.statement import Recurrence
from certiform.verify.kernel.terms import MalformedError, Term
from certiform.verify.language.outline import ProvedStep
from certiform.verify.prover.engine import timing
from certiform.verify.prover.numbers.sampling import Sample, Sampler

SAMPLES = 48
SAMPLE_DIGITS = 9
LARGEST_INDEX = 40
FAILURES = (RefusedError, MalformedError, ArithmeticError, RecursionError)


class OutOfTimeError(Exception):
    """The deadline has passed. No tactic catches this."""


class LimitError(RefusedError):
    """A goal is past a stated limit, which the reader is told."""


class State:
    def __init__(self, deadline: float = math.inf) -> None:
        self.deadline = deadline
        self.effort = 0
        self.cut_short = False
        """Whether some work has used up its share of the time."""
        self.lemmas: list[tuple[tuple[Term, ...], Fact]] = []
        """Facts that may be cited, each with the variables that it holds for all values of."""
        self.shown: dict[Term, list[Fact]] = {}
        self.accounts: dict[Fact, tuple[ProvedStep, ...]] = {}
        """For a fact that is a weighted sum of others: which they are, for the reader."""
        self.doubts: list[dict[Term, float]] = []
        """Values of the parameters at which no weighted sum gives a goal about vectors."""
        self.limit = ""
        """The last stated limit that a goal was past."""
        self.solver_answers: dict[object, float] = {}
        """For each failed call of the solver, the seconds that are known not to be enough."""
        self._samples: dict[object, list[Sample]] = {}

    def seconds_left(self) -> float:
        if (left := self.deadline - timing.now()) <= 0:
            raise OutOfTimeError
        return left

    @contextmanager
    def within(self, share: float, at_least: float = 0) -> Iterator[None]:
        """Give a block a share of the time that is left. Past that it is a `TimedOutError`."""
        outer, now = self.deadline, timing.now()
        self.deadline = now + max(at_least, share * (outer - now))
        try:
            yield
        except (OutOfTimeError, *FAILURES) as error:
            if timing.now() < self.deadline:
                raise
            self.cut_short = True
            if isinstance(error, OutOfTimeError):
                raise TimedOutError("it ran out of time") from error
            raise
        finally:
            self.deadline = outer

    def samples(
        self,
        formulas: frozenset[Term],
        unknowns: frozenset[Term],
        recurrences: tuple[Recurrence, ...],
        iterated: bool,
    ) -> list[Sample]:
        if (key := (formulas, unknowns, recurrences, iterated)) not in self._samples:
            sampler = Sampler(formulas, unknowns, recurrences)
            count = SAMPLES * min(max(len(unknowns), 1), 3)
            limits = (SAMPLES, 4, LARGEST_INDEX) if iterated else (count, SAMPLE_DIGITS)
            self._samples[key] = list(sampler.samples(*limits))
        return self._samples[key]
