"""Points of numbers: across scales, along boundaries, and at the edges of a domain."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from typing import NamedTuple

from flint import fmpq

from certiform.verify.kernel.building import ONE, all_of, sub
from certiform.verify.kernel.normal import normal
from certiform.verify.kernel.operators import COMPARISONS, SMOOTH
from certiform.verify.kernel.points import Point
from certiform.verify.kernel.polynomial import TooLargeError
from certiform.verify.kernel.statement import Statement
from certiform.verify.kernel.terms import Term
from certiform.verify.prover.engine.scope import Scope
from certiform.verify.prover.engine.state import FAILURES
from certiform.verify.prover.numbers import balls
from certiform.verify.prover.numbers.atoms import is_iterated, size
from certiform.verify.prover.numbers.sampling import Sample, Sampler, sample_of
from certiform.verify.prover.numbers.solver_models import models
from certiform.verify.prover.witnesses.candidate import Candidate, Outlook
from certiform.verify.prover.witnesses.samplers.local_minima import minima

SOLVER_SECONDS = 0.4
"""In the first round. Each later round adds as much."""
COUNTED, COUNTED_IN_SUMS = 3_000, 100
"""So many integers are tried one after another."""
MAX_CRITICAL, MAX_CRITICAL_SIZE = 40, 300


class _Sweep(NamedTuple):
    """So many points, at scales within 10^±`digits`, with integers up to `largest`."""

    points: int
    digits: int
    largest: int


_SWEEPS = (
    (_Sweep(60, 1, 20), _Sweep(120, 30, 10**40)),
    (_Sweep(500, 6, 10**40), _Sweep(500, 45, 10**60)),
)
"""In the first round and in later ones: plain numbers first, then ever wilder ones."""
_ITERATED_SWEEPS = (
    (_Sweep(40, 1, 8), _Sweep(20, 6, 60), _Sweep(8, 30, 10**40)),
    (_Sweep(60, 12, 290), _Sweep(25, 30, 10**40)),
)
"""Fewer, where each point costs a sum or a recurrence."""


class NumberSampler:
    def __init__(self, statement: Statement, scope: Scope) -> None:
        self._statement, self._state = statement, scope.state
        self._given = all_of(*statement.conditions)
        self._wanted = statement.domain.holds(statement.conclusion)
        self._unknowns = list(statement.heads.values())
        self._sampler = Sampler(
            statement.conditions,
            self._unknowns,
            statement.recurrences,
            _critical(statement.conclusion),
            scope.state.seconds_left,
        )
        self._first: Sample | None = None

    def candidates(self, effort: int) -> Iterator[Candidate]:
        statement, failing = self._statement, Term("not", self._wanted)
        is_long = any(map(is_iterated, (statement.conclusion, *statement.hypotheses)))
        sweeps = (_ITERATED_SWEEPS if is_long else _SWEEPS)[bool(effort)]
        methods: list[Callable[[], Iterable[Sample]]] = [
            lambda: self._solutions(effort, failing) if effort else [],
            lambda: self._counted(self._first) if self._first and effort == 1 else [],
            lambda: minima(statement, self._sampler, effort) if effort else [],
            lambda: (sample for sweep in sweeps for sample in self._sampler.samples(*sweep)),
            lambda: [] if self._first else self._solutions(effort),
        ]
        for method in methods:
            with suppress(*FAILURES):
                for sample in (each for each in method() if balls.truth(self._given, each.values)):
                    self._first = self._first or sample
                    yield Candidate(sample, self._check, _points)

    def _check(self, sample: Sample) -> Outlook:
        if holds := balls.truth(self._wanted, sample.values):
            return Outlook.HOLDS
        if not balls.truth(self._given, sample.values):
            return Outlook.EXCLUDED
        if sample.truth(self._wanted) is False:
            return Outlook.FAILS
        # At a point with no closed form in it, a tie is mostly an underflow.
        is_tie = holds is False and (sample.origins or self._state.effort)
        return Outlook.TIE if is_tie else Outlook.UNKNOWN

    def _solutions(self, effort: int, *more: Term) -> Iterator[Sample]:
        seconds = min(SOLVER_SECONDS * (1 + effort), self._state.seconds_left())
        found = models([self._given, *more], self._unknowns, seconds)
        return (sample_of(self._statement, each) for each in found)

    def _counted(self, example: Sample) -> Iterator[Sample]:
        """Each integer in turn runs up the powers of ten, and through its first values."""
        whole = [n for n in example.numbers if n.sort == "integer"]
        count = COUNTED_IN_SUMS if is_iterated(self._statement.conclusion) else COUNTED
        count //= max(len(whole), 1)
        for n in whole if not example.origins else ():
            ladder = (digit * 10**zeros for zeros in range(2, 16) for digit in (1, 3))
            yield from (example.moved(n, fmpq(k)) for k in (*ladder, *range(-count // 10, count)))


def _points(sample: Sample) -> Iterator[Point]:
    with suppress(*FAILURES):
        yield sample.point()


def _critical(formula: Term) -> list[Term]:
    """Terms at whose zeros a formula is undefined, has a corner, or is tight."""
    found = []
    for term in formula.subterms():
        if term.op in (*COMPARISONS, "min", "max"):
            found.append(sub(*term.args[:2]))
        elif term.op == "tan":
            found += [term.args[0], Term("cos", *term.args)]
        elif term.op in (*SMOOTH, "abs", "sign", "floor", "ceil"):
            found += [term.args[0], sub(term.args[0], ONE)]
        elif term.op == "pow":
            found.append(term.args[0])
        elif term.op == "mod":
            found.append(term.args[1])
    critical = []
    for term in found[:MAX_CRITICAL]:
        with suppress(TooLargeError):
            critical.append(normal(term))
    return [term for term in dict.fromkeys(critical) if size(term) < MAX_CRITICAL_SIZE]
