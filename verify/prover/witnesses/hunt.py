"""Holds candidate points against a statement, and has the kernel confirm a witness."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from fractions import Fraction

from certiform.verify.kernel import rules
from certiform.verify.kernel.building import all_of, number, variable
from certiform.verify.kernel.evaluation import Point
from certiform.verify.kernel.obligations import at_point
from certiform.verify.kernel.rules import Fact, Judgement, RefusedError
from certiform.verify.kernel.statement import Statement
from certiform.verify.kernel.substitution import substitute
from certiform.verify.kernel.terms import Term
from certiform.verify.prover.engine.scope import Scope
from certiform.verify.prover.engine.state import FAILURES
from certiform.verify.prover.numbers import balls
from certiform.verify.prover.numbers.atoms import has_op, variables
from certiform.verify.prover.numbers.sampling import Sample, sample_of
from certiform.verify.prover.numbers.solver_models import models
from certiform.verify.prover.tactics.analysis.boxes import LONGEST_SUM, has_long_sum
from certiform.verify.prover.witnesses.confirming import proof_at
from certiform.verify.prover.witnesses.minimising import minima
from certiform.verify.prover.witnesses.scattering import counted, sampler_of, scattered
from certiform.verify.prover.witnesses.shrinking import shrunk

MAX_EXAMPLES = 6
MAX_DOUBTS = 12
MAX_PROOFS = 3
SOLVER_SECONDS = 0.4


class Hunt:
    def __init__(self, statement: Statement, scope: Scope) -> None:
        self.examples: list[Sample] = []
        """Points that seem to satisfy the hypotheses."""
        self.count = 0
        self.suspect: Sample | None = None
        """A point at which the statement seems to fail, though the kernel does not confirm it."""
        self._statement, self._blank, self._state = statement, scope.blank(), scope.state
        self._sampler = sampler_of(statement, scope.state.seconds_left)
        self._given = all_of(*statement.conditions)
        self._wanted = statement.domain.holds(statement.conclusion)
        self._unknowns = [variable(*s) for s in statement.symbols if s[1] in ("real", "integer")]
        self._doubts = self._proofs = 0

    def search(self, effort: int) -> Judgement | None:
        """More effort looks at other points, and in other ways."""
        self._doubts = self._proofs = 0
        statement, failing = self._statement, [self._given, Term("not", self._wanted)]
        methods: list[Callable[[], Iterable[Sample]]] = [
            lambda: [self.suspect] if self.suspect else [],
            lambda: self._solutions(failing, effort) if effort else [],
            lambda: counted(statement, self.examples[0]) if self.examples and effort == 1 else [],
            lambda: minima(statement, self._sampler, effort) if effort else [],
            lambda: scattered(statement, self._sampler, effort),
            lambda: [] if self.examples else self._solutions([self._given], effort),
        ]
        for method in methods:
            with suppress(*FAILURES):
                for sample in method():
                    if judgement := self._judge(sample):
                        return judgement
                    self._state.seconds_left()
        return None

    def conclude(self, fact: Fact) -> Judgement:
        """The verdict on a proof, once the hypotheses are shown to be satisfiable."""
        points = [each.point() for each in sorted(self.examples, key=lambda s: not s.is_plain)]
        for point in points:
            with suppress(RefusedError):
                return rules.conclude(self._statement, fact, point)
        for point in points[:MAX_PROOFS]:
            with suppress(*FAILURES):
                return rules.conclude(self._statement, fact, point, self._proof_at(point, False))
        return rules.conclude(self._statement, fact)

    def _solutions(self, formulas: list[Term], effort: int) -> Iterator[Sample]:
        seconds = min(SOLVER_SECONDS * (1 + effort), self._state.seconds_left())
        return (
            sample_of(self._statement, each) for each in models(formulas, self._unknowns, seconds)
        )

    def _fails(self, sample: Sample) -> bool:
        return sample.truth(self._wanted) is False and bool(balls.truth(self._given, sample.values))

    def _judge(self, sample: Sample) -> Judgement | None:
        if not balls.truth(self._given, sample.values):
            return None
        self.count += 1
        if len(self.examples) < MAX_EXAMPLES:
            self.examples.append(sample)
        holds = balls.truth(self._wanted, sample.values)
        if holds or self._doubts >= (2 * MAX_DOUBTS if holds is False else MAX_DOUBTS):
            return None
        self._doubts += 1
        if holds is None:
            return self._by_evaluation(sample, balls.MAX_TERMS)
        simplest = shrunk(sample, self._fails)
        candidates = simplest, sample
        for candidate in candidates:
            if judgement := self._by_evaluation(candidate, LONGEST_SUM):
                return judgement
        if self._fails(simplest):
            self.suspect = self.suspect or simplest
        if (
            self._fails(simplest) or sample.origins or self._state.effort
        ) and self._proofs < MAX_PROOFS:
            self._proofs += 1
            for candidate in (sample,) if simplest is sample else candidates:
                with suppress(*FAILURES):
                    point = candidate.point()
                    return rules.refute(self._statement, point, self._proof_at(point, True))
        return None

    def _by_evaluation(self, sample: Sample, longest: int) -> Judgement | None:
        with suppress(*FAILURES):
            point = sample.point()
            if not _is_long(self._statement, point, longest):
                return rules.refute(self._statement, point)
        return None

    def _proof_at(self, point: Point, refuting: bool) -> Fact:
        """`proof_at` evaluates all that it can, so it is not for a long sum."""
        is_long = _is_long(self._statement, point, LONGEST_SUM)
        if has_op(all_of(self._given, self._wanted), "forall") and not is_long:
            with suppress(RefusedError):
                return proof_at(self._blank, self._statement, point, refuting)
        return self._blank.prove(at_point(self._statement, point, refuting))


def _is_long(statement: Statement, point: Point, longest: int) -> bool:
    """Whether a sum or a sequence at a point is too long to evaluate."""
    whole = {x: point[x.value[0]] for x in variables(statement.conclusion) if x.sort == "integer"}
    values = {x: number(given) for x, given in whole.items() if isinstance(given, Fraction)}
    if statement.recurrences or has_op(statement.conclusion, "product", "range_min", "range_max"):
        return any(abs(each.value) > min(longest, balls.MAX_STEPS) for each in values.values())
    return has_op(statement.conclusion, "sum") and has_long_sum(
        substitute(statement.conclusion, values), longest
    )
