"""A result whose judgement was made, and stays, in the worker process."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from certiform.verify.checking.certificates.document import Proof
from certiform.verify.checking.certificates.tables import Reader
from certiform.verify.checking.explanation import explanation
from certiform.verify.checking.results import ProvedStep, Result, point_text
from certiform.verify.kernel.evaluation import Point
from certiform.verify.kernel.statement import Statement


@dataclass(frozen=True)
class Report:
    """What the worker's kernel judged. It is no `Judgement`, so no proof can rest on it."""

    statement: Statement
    verdict: str
    point: Point | None
    uses: tuple[str, ...]
    textbook: tuple[str, ...]
    proofs: Mapping[str, Proof] = field(repr=False, compare=False)
    """The proofs that this one uses, and itself last, by checksum."""


@dataclass(frozen=True, kw_only=True)
class Reported(Result):
    report: Report | None = None

    @classmethod
    def of(cls, statement: Statement, reply: Mapping[str, Any]) -> "Reported":
        shown, report = Reader(reply["terms"]), None
        if proofs := reply["proofs"]:
            own = proofs[next(reversed(proofs))]
            table = Reader(own["terms"])
            judged, point = table.statement(own["statement"]), table.point(own["point"])
            uses, textbook = tuple(reply["uses"]), tuple(reply["textbook"])
            report = Report(judged, own["verdict"], point, uses, textbook, proofs)
        steps = tuple(ProvedStep(s[0], shown.term(s[1]), shown.terms(s[2])) for s in reply["steps"])
        evidence, detail = reply["evidence"], reply["detail"]
        return cls(
            statement=statement,
            report=report,
            steps=steps,
            evidence=evidence,
            detail=detail,
            timed_out=reply["timed_out"],
        )

    @property
    def _own(self) -> Report | None:
        """Only a report on this very statement counts."""
        return self.report if self.report and self.report.statement == self.statement else None

    @property
    def verdict(self) -> str:
        return self._own.verdict if self._own else super().verdict

    @property
    def witness(self) -> Point | None:
        return self._own.point if self._own and self.verdict == "refuted" else None

    @cached_property
    def uses(self) -> tuple[str, ...]:
        return self._own.uses if self._own else ()

    @cached_property
    def textbook(self) -> tuple[str, ...]:
        return self._own.textbook if self._own else ()

    @property
    def proofs(self) -> Mapping[str, Proof]:
        return self._own.proofs if self._own else {}

    def explanation(self) -> Iterator[str]:
        yield from explanation(self)
        if self._own and self._own.point and self.verdict == "proved":
            yield from ("", "The hypotheses hold at", f"  {point_text(self._own.point)}")
