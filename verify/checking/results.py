"""What became of a claim. The table, the explanation, the report and the ledger all read this."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from certiform.theory.claim import Citation
from certiform.verify.kernel import rules
from certiform.verify.kernel.evaluation import Point
from certiform.verify.kernel.names import appearance
from certiform.verify.kernel.statement import Statement
from certiform.verify.kernel.terms import Term
from certiform.verify.language.legible import renamed, sequence_names, unshadowed
from certiform.verify.language.outline import ProvedStep as ProvedStep
from certiform.verify.language.points import plain_value
from certiform.verify.language.points import point_text as point_text
from certiform.verify.language.printing import (
    bare_equation,
    kinds_text,
)
from certiform.verify.language.shorthand import Abbreviation, Shorthand
from certiform.verify.prover.derivation import derivation

VERDICTS = ("proved", "refuted", "checked", "vacuous", "undecided")


@dataclass(frozen=True)
class Shown:
    """A claim and its steps for reading, with short names for the formulas that recur."""

    kinds: str
    """Such as "for all real x, integers n"."""
    definitions: tuple[Term, ...]
    """The equations of the recurrences, and of the short names."""
    hypotheses: tuple[Term, ...]
    conclusion: Term
    steps: tuple[ProvedStep, ...]


@dataclass(frozen=True, kw_only=True)
class Result:
    statement: Statement
    expected: str = "proved"
    judgement: rules.Judgement | None = None
    evidence: str = ""
    """The extent of the checks that passed, for a claim that has no judgement."""
    detail: str = ""
    """What fails at the witness; or what was tried, and which goal remains."""
    steps: tuple[ProvedStep, ...] = ()
    seconds: float = 0.0
    timed_out: bool = False
    """Whether it is undecided because time ran out, so that a higher limit might decide it."""
    title: str = ""
    citation: Citation | None = None
    note: str = ""
    repair: str | None = None
    warnings: tuple[str, ...] = ()
    """Where a user's formula may have been read otherwise than it was meant."""
    abbreviations: tuple[Abbreviation, ...] = ()

    @property
    def id(self) -> str:
        return self.statement.id

    @property
    def verdict(self) -> str:
        """Only the kernel's judgement of this very statement can decide it."""
        if self.judgement is not None and self.judgement.statement == self.statement:
            return self.judgement.verdict
        return "checked" if self.evidence else "undecided"

    @property
    def as_expected(self) -> bool:
        return self.verdict == self.expected

    @property
    def witness(self) -> Point | None:
        return self.judgement.point if self.judgement and self.verdict == "refuted" else None

    @cached_property
    def uses(self) -> tuple[str, ...]:
        """The ids of the claims that the proof uses directly."""
        return tuple(sorted({each.statement.id for each in _cited(self.judgement, "lemma")}))

    @cached_property
    def textbook(self) -> tuple[str, ...]:
        """The names of the textbook facts that the verdict rests on, through other claims too."""
        names, waiting, seen = set(), [self.judgement], set()
        while waiting:
            if (judgement := waiting.pop()) not in seen:
                seen.add(judgement)
                names.update(_cited(judgement, "textbook"))
                waiting += _cited(judgement, "lemma")
        return tuple(sorted(names))

    @cached_property
    def shown(self) -> Shown:
        statement = self.statement
        stated = *statement.equations, *statement.hypotheses, statement.conclusion
        proved = [each for step in self.steps for each in (step.formula, *step.assuming)]
        shorthand = Shorthand(self.abbreviations, (*stated, *proved))
        sequences = sequence_names((*stated, *proved))
        taken = {appearance(name) for name, _ in statement.symbols}

        def legible(term: Term) -> Term:
            return unshadowed(renamed(term, sequences), taken)

        def short(term: Term) -> Term:
            return legible(shorthand.shorten(term))

        recurrences = tuple(short(bare_equation(each)) for each in statement.equations)
        hypotheses = tuple(map(short, statement.hypotheses))
        conclusion = short(statement.conclusion)
        steps = tuple(
            ProvedStep(step.text, short(step.formula), tuple(map(short, step.assuming)))
            for step in self.steps
        )
        definitions = *recurrences, *map(legible, shorthand.definitions())
        return Shown(kinds_text(statement, sequences), definitions, hypotheses, conclusion, steps)

    def to_json(self) -> dict[str, Any]:
        witness = self.witness
        return {
            "id": self.id,
            "verdict": self.verdict,
            "expected": self.expected,
            "witness": None if witness is None else {k: plain_value(v) for k, v in witness.items()},
            "seconds": round(self.seconds, 4),
            "timed_out": self.timed_out,
            "detail": self.detail or self.evidence,
            "repair": self.repair,
            "warnings": list(self.warnings),
            "kinds": kinds_text(self.statement),
        }


def _cited(judgement: rules.Judgement | None, rule: str) -> list[Any]:
    roots = (judgement.fact, judgement.point_fact) if judgement else ()
    return [fact.arguments[0] for fact in derivation(*roots) if fact.rule == rule]
