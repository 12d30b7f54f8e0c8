"""Gives a verdict to claims that come with a written proof or a witness."""

import time
from collections.abc import Iterable, Sequence
from dataclasses import replace
from fractions import Fraction
from typing import Any

from certiform.theory.claim import Claim
from certiform.theory.notation import Expr
from certiform.verify.checking.results import Result
from certiform.verify.kernel import rules
from certiform.verify.kernel.evaluation import Point, Value
from certiform.verify.kernel.statement import Recurrence, Statement
from certiform.verify.language.encoding import from_sympy
from certiform.verify.prover.decision import attempt_proof, decide


def statement_of(claim: Claim) -> Statement:
    """What a claim says, in the kernel's terms."""
    recurrences = tuple(
        Recurrence(from_sympy(r.head), (from_sympy(r.first),), from_sympy(r.step))
        for r in claim.recursions
    )
    hypotheses = tuple(map(from_sympy, claim.hypotheses))
    return Statement(claim.id, hypotheses, from_sympy(claim.conclusion), recurrences)


def point_of(claim: Claim, statement: Statement | None = None) -> Point:
    """A claim's example or witness, for the symbols that its statement has."""
    names = {name for name, _ in (statement or statement_of(claim)).symbols}
    named = ((getattr(symbol, "name", symbol), value) for symbol, value in claim.point.items())
    return {name: _value(value) for name, value in named if name in names}


def _value(value: Any) -> Value:
    if isinstance(value, Sequence):
        return tuple(map(_value, value))
    term = from_sympy(value)
    return Fraction(term.value) if term.op == "number" else term


class Certifier:
    """Certifies each claim once, and the claims that it uses before it."""

    def __init__(
        self, seconds: float = rules.SECONDS, abbreviations: Iterable[tuple[Expr, Expr]] = ()
    ) -> None:
        self._abbreviations = tuple((from_sympy(a), from_sympy(b)) for a, b in abbreviations)
        self._seconds = seconds
        self._results: dict[Claim, Result] = {}
        self._begun: set[Claim] = set()
        self._nested = 0.0

    def result(self, claim: Claim) -> Result:
        if claim not in self._results:
            self._begun.add(claim)
            try:
                self._results[claim] = self.attempt(claim, statement_of(claim))
            finally:
                self._begun.remove(claim)
        return self._results[claim]

    def attempt(self, claim: Claim, statement: Statement, refuting: bool = True) -> Result:
        """Try a claim's point, if `refuting`, and then its proof, on a statement."""
        start, nested = time.perf_counter(), self._nested
        result = Result(
            statement=statement,
            expected=claim.expect,
            title=claim.title,
            citation=claim.citation,
            note=claim.note,
            repair=claim.repair,
            abbreviations=self._abbreviations,
        )
        point = point_of(claim, statement) if claim.point else None
        used = [each for each in claim.lemmas if isinstance(each, Claim)]
        used = [each for each in used if each not in self._begun]
        lemmas = {each.id: found for each in used if (found := self.result(each).judgement)}
        method = decide if refuting else attempt_proof
        attempt = method(statement, self._seconds, hints=claim.hints, lemmas=lemmas, point=point)
        result = replace(result, **vars(attempt))
        seconds = time.perf_counter() - start - (self._nested - nested)
        self._nested += seconds
        return replace(result, seconds=seconds)
