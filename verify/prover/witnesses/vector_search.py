"""The search for witnesses and examples, for a statement about vectors."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from itertools import islice

import numpy as np

from certiform.verify.kernel.building import all_of, conjuncts
from certiform.verify.kernel.evaluation import Truth, decide
from certiform.verify.kernel.normal import normal
from certiform.verify.kernel.points import Point
from certiform.verify.kernel.rules import Fact, Judgement, RefusedError
from certiform.verify.kernel.statement import Statement
from certiform.verify.kernel.terms import Term
from certiform.verify.prover.engine.scope import Scope
from certiform.verify.prover.engine.state import FAILURES
from certiform.verify.prover.numbers.atoms import opposite
from certiform.verify.prover.squares.parameters import is_plain, shown
from certiform.verify.prover.witnesses.confirming import proof_at, proved_with, refuted_at
from certiform.verify.prover.witnesses.gram_points import Case
from certiform.verify.prover.witnesses.vector_unrolling import cases, countings, grounded

COUNTINGS = 3, 7, 9, 14, 20, 30, 40
"""For each effort: at how many values of the counters a witness is sought."""
MAX_CASES = 12
PARAMETER_VALUES = 6

_Counts = Mapping[Term, Term]


class VectorHunt:
    suspect = None

    def __init__(self, statement: Statement, scope: Scope) -> None:
        self.examples: list[Point] = []
        """Points that are shown to satisfy the hypotheses."""
        self.count = 0
        self._statement, self._scope = statement, scope.blank()
        self._given = all_of(*statement.conditions)
        self._cases: dict[tuple[object, ...], Case | None] = {}
        self._tried: set[object] = set()

    def search(self, effort: int) -> Judgement | None:
        self._find_example(0)
        for point in self._candidates(effort):
            self.count += 1
            with suppress(RefusedError):
                return refuted_at(self._scope, self._statement, point)
        self._find_example(effort)
        return None

    def conclude(self, fact: Fact) -> Judgement:
        """The verdict on a proof, once the hypotheses are shown to be satisfiable."""
        self._find_example(self._scope.state.effort)
        if not self.examples:
            raise RefusedError("no point is found that satisfies the hypotheses")
        return proved_with(self._scope, self._statement, fact, self.examples[0])

    def _find_example(self, effort: int) -> None:
        for point in () if self.examples else self._examples(effort):
            with suppress(RefusedError):
                proof_at(self._scope, self._statement, point, False)
                self.examples.append(point)
                return

    def _examples(self, effort: int) -> Iterator[Point]:
        for counts in islice(countings(self._statement), COUNTINGS[effort]):
            for formula in islice(cases(grounded(self._given, counts)), MAX_CASES):
                for blocks in 0, 1:
                    yield from self._from(counts, formula, blocks, Case.at_zero)
                    yield from self._from(counts, formula, blocks, lambda case: case.roomy(2))
                    yield from self._from(counts, formula, blocks, Case.solved)

    def _candidates(self, effort: int) -> Iterator[Point]:
        """Members of the classes through given points, and affine ones where those cannot do."""

        def roomy(case: Case) -> Iterator[Point]:
            return case.roomy(PARAMETER_VALUES * (1 + effort), effort)

        for counts in islice(countings(self._statement), COUNTINGS[effort]):
            for formula in self._failures(counts):
                case, is_hopeful = self._case(counts, formula, 0), False
                for point in self._from(counts, formula, 0, roomy):
                    is_hopeful = True
                    if case and case.needs_blocks:
                        break
                    yield point
                if case is None or (case.has_maps and (is_hopeful or effort)):
                    yield from self._from(counts, formula, 1, roomy)
                if case and case.has_maps and (is_hopeful or (effort and case.needs_blocks)):
                    yield from self._from(counts, formula, 2, roomy)
                yield from self._from(counts, formula, 0, Case.at_zero)
                if effort and (key := (*counts.values(), formula)) not in self._tried:
                    self._tried.add(key)
                    blocks = 1 if case and case.needs_blocks else 0
                    yield from self._from(counts, formula, blocks, Case.solved)

    def _failures(self, counts: _Counts) -> Iterator[Term]:
        """Ways for the hypotheses to hold, and the conclusion to be false or undefined."""
        with suppress(*FAILURES):
            statement = self._statement
            given = grounded(self._given, counts)
            scope = self._scope.assuming(given)
            failing = grounded(opposite(statement.domain.holds(statement.conclusion)), counts)
            for part in islice(cases(failing), MAX_CASES):
                if not (is_plain(normal(part)) and shown(scope, opposite(part))):
                    yield from islice(cases(all_of(given, part)), MAX_CASES)

    def _case(self, counts: _Counts, formula: Term, blocks: int) -> Case | None:
        if (key := (*counts.values(), formula, blocks)) not in self._cases:
            try:
                self._cases[key] = Case(self._statement, self._scope, counts, formula, blocks)
            except FAILURES:
                self._cases[key] = None
        return self._cases[key]

    def _from(
        self, counts: _Counts, formula: Term, blocks: int, way: Callable[[Case], Iterable[Point]]
    ) -> Iterator[Point]:
        self._scope.state.seconds_left()
        with suppress(*FAILURES, np.linalg.LinAlgError), np.errstate(all="ignore"):
            if case := self._case(counts, formula, blocks):
                yield from map(self._defined, way(case))

    def _defined(self, point: Point) -> Point:
        """Where evaluation does not confirm a hypothesis `name = term`, the name gets the term."""
        statement, done = self._statement, set[object]()
        for formula in conjuncts(all_of(*statement.hypotheses)):
            is_equation = formula.op in ("eq", "matrix_eq")
            if is_equation and decide(formula, point, statement.recurrences) is not Truth.TRUE:
                for name, value in formula.args, formula.args[::-1]:
                    is_name = name.symbol and not name.indices and name.sort != "integer"
                    if name.symbol and is_name and name.symbol not in done | value.free:
                        point = {**point, name.symbol[0]: value}
                        done |= value.free | {name.symbol}
                        break
        return point
