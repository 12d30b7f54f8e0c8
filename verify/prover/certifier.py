"""Gives a verdict to claims that come with a written proof or a witness."""

import time
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from typing import Any

from certiform.theory.claim import Claim
from certiform.theory.notation import Expr
from certiform.verify.checking.results import Result
from certiform.verify.kernel import rules
from certiform.verify.kernel.building import FALSE
from certiform.verify.kernel.evaluation import Point, Value
from certiform.verify.kernel.rules import Fact, RefusedError, TimedOutError
from certiform.verify.kernel.statement import Recurrence, Statement
from certiform.verify.kernel.terms import MalformedError
from certiform.verify.language.encoding import from_sympy
from certiform.verify.language.hints import cited, read_hints
from certiform.verify.prover.context import Context, UnprovedError
from certiform.verify.prover.script import Script
from certiform.verify.prover.witness import describe_failure

CONTRADICTION_SECONDS = 1.0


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
        if refuting and point is not None:
            with suppress(RefusedError):
                refutation = rules.refute(statement, point)
                detail = describe_failure(statement, point)
                result = replace(result, judgement=refutation, detail=detail)
        if result.judgement is None:
            result = self._prove(claim, result, point)
        seconds = time.perf_counter() - start - (self._nested - nested)
        self._nested += seconds
        return replace(result, seconds=seconds)

    def _prove(self, claim: Claim, result: Result, point: Point | None) -> Result:
        claims: dict[str, Any] = {each.id: each for each in cited(claim.proof)}
        statement, script = result.statement, Script(lambda name: self._lemma(claims[name]))
        try:
            context = Context.of(statement, self._seconds)
            parts = [context.prove(r.defined(statement.domain)) for r in statement.recurrences]
            conclusion = statement.domain.holds(statement.conclusion)
            parts.append(script.prove(conclusion, read_hints(claim.proof, from_sympy), context))
            fact = rules.arithmetic(statement.goal, parts)
            judgement = rules.conclude(statement, fact, point)
            return replace(result, judgement=judgement, steps=script.steps)
        except (RefusedError, MalformedError) as error:
            detail = f"this remains: {error}" if isinstance(error, UnprovedError) else str(error)
            timed_out = _is_for_lack_of_time(error)
        with suppress(RefusedError):
            fact = Context.of(statement, min(self._seconds, CONTRADICTION_SECONDS)).prove(FALSE)
            detail = "the hypotheses contradict each other"
            return replace(result, judgement=rules.contradict(statement, fact), detail=detail)
        return replace(result, detail=detail, steps=script.steps, timed_out=timed_out)

    def _lemma(self, claim: Claim) -> Fact:
        if claim in self._begun:
            raise RefusedError(f"the use of {claim.id} is circular")
        result = self.result(claim)
        if result.judgement is None or result.verdict != "proved":
            refusal = TimedOutError if result.timed_out else RefusedError
            raise refusal(f"it uses {claim.id}, which is {result.verdict}")
        return rules.lemma(result.judgement)


def _is_for_lack_of_time(error: BaseException | None) -> bool:
    while error and not isinstance(error, TimedOutError):
        error = error.__cause__
    return error is not None
