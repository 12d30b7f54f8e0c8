"""What became of a claim. The table, the explanation, the report and the ledger all read this."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from certiform.verify.checking.certificates.tables import Proof
from certiform.verify.checking.readback.reading import ReadBack, read_back
from certiform.verify.checking.tasks import Answer, Report
from certiform.verify.errors import InputError
from certiform.verify.kernel.building import conjuncts
from certiform.verify.kernel.statement import Statement
from certiform.verify.language.claims import Citation
from certiform.verify.language.origin import UNREAD, Origin
from certiform.verify.language.printing.points import explicit, plain_value, stated_text
from certiform.verify.language.printing.shown import Shown
from certiform.verify.language.printing.text import text

if TYPE_CHECKING:
    from certiform.verify.kernel.evaluation import Point


@dataclass(frozen=True, kw_only=True, repr=False)
class Result(Answer):
    """What `prove` returns, under the name `Outcome`. It is true only if the claim is proved.

    >>> from certiform import prove
    >>> outcome = prove("x/x = 1")
    >>> bool(outcome), outcome.verdict, outcome.witness
    (False, 'refuted', {'x': Fraction(0, 1)})
    """

    statement: Statement
    expected: str = "proved"
    seconds: float = 0.0
    title: str = ""
    citation: Citation | None = None
    note: str = ""
    repair: str | None = None
    warnings: tuple[str, ...] = ()
    """Always empty: a doubtful reading is refused, so no verdict has a doubt."""
    origin: Origin | None = None
    """For a claim in LaTeX, where it stands and how it was read."""

    @property
    def _judged(self) -> Report | None:
        """Only the kernel's judgement of this very statement counts, once that is read back."""
        is_own = self.report and self.report.statement == self.statement
        return self.report if is_own and not self._read_back.problem else None

    @cached_property
    def _read_back(self) -> ReadBack:
        return read_back(self.statement)

    @property
    def kinds(self) -> str:
        """Such as "for all real x, integers n"."""
        return self._read_back.shown.kinds

    @property
    def id(self) -> str:
        return self.statement.id

    @property
    def verdict(self) -> str:
        """`proved`, `refuted`, `checked`, `vacuous`, `undecided` or `unread`."""
        if not self.is_read:
            return "undecided" if self.origin and self.origin.is_statement else UNREAD
        if self._judged:
            return self._judged.verdict
        return "checked" if self.evidence else "undecided"

    @property
    def is_read(self) -> bool:
        """If not, its statement is not to be shown."""
        return not ((self.origin and self.origin.problem) or self._read_back.problem)

    @property
    def as_expected(self) -> bool:
        return self.verdict == self.expected

    @property
    def is_own(self) -> bool:
        """Whether its source states it. A user's claim has no other source."""
        return self.citation is None or self.citation.original

    @property
    def witness(self) -> "Point | None":
        """Where a refuted claim fails."""
        return self._judged.point if self._judged and self.verdict == "refuted" else None

    @property
    def witness_text(self) -> str:
        """In the author's own symbols."""
        symbols = self.origin.symbols if self.origin else {}
        names = {**self._read_back.shown.names, **symbols}
        return stated_text(self.witness or {}, self.statement, names)

    @property
    def read_as(self) -> str | None:
        """For a claim in LaTeX, the conclusion that was judged, in the text language."""
        return (self.origin and self.origin.read_as) or None

    @property
    def place(self) -> str:
        """For a claim in a .tex file, FILE:LINE."""
        return self.origin.place if self.origin else ""

    @property
    def example(self) -> "Point | None":
        """Where a proved claim's hypotheses hold, if it took a point to show that they can."""
        return self._judged.point if self._judged and self.verdict == "proved" else None

    @property
    def example_text(self) -> str:
        return stated_text(self.example or {}, self.statement, self._read_back.shown.names)

    @property
    def uses(self) -> tuple[str, ...]:
        """The ids of the claims that the proof uses directly."""
        return self._judged.uses if self._judged else ()

    @property
    def textbook(self) -> tuple[str, ...]:
        """The names of the textbook facts that the verdict rests on, through other claims too."""
        return self._judged.textbook if self._judged else ()

    @property
    def proofs(self) -> Mapping[str, Proof]:
        """The proofs that the verdict rests on, and its own last, by checksum."""
        return self._judged.proofs if self._judged else {}

    @cached_property
    def shown(self) -> Shown:
        if self.citation is None:
            return read_back(self.statement, self.steps).shown
        from certiform.verify.checking.catalogue import abbreviations

        return read_back(self.statement, self.steps, abbreviations()).shown

    def __bool__(self) -> bool:
        return self.verdict == "proved"

    def __repr__(self) -> str:
        return "\n".join(self.entry())

    def _repr_html_(self) -> str:
        from certiform.verify.checking.notebook import html

        findings = {
            "witness": [self.witness_text] if self.witness else [],
            "why": (self.detail or self.evidence).splitlines(),
            "uses": self.uses,
        }
        return html(self.verdict, self._heading, self.shown, findings)

    def explain(self) -> str:
        """The statement, the steps, and all that they rest on."""
        return "\n".join(self.explanation())

    def save(self, path: Path | str) -> None:
        """Write a certificate, for `certiform recheck`."""
        from certiform.verify.checking.certificates.document import check_destination

        check_destination(Path(path))
        if not save_certificate(Path(path), [self]):
            raise InputError(f"{self.id} is {self.verdict}, so it has no certificate.")

    def to_json(self) -> dict[str, Any]:
        witness = self.witness and explicit(self.witness, self.statement)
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
            "kinds": self.kinds,
            **(self.origin.to_json() if self.origin else {}),
        }

    def entry(self, width: int = 0, kinds: str = "") -> Iterator[str]:
        """Its lines of the table of verdicts, with `width` columns for the id."""
        surprise = "" if self.as_expected else f"EXPECTED {self.expected}. "
        place = self.place and f"{self.place}  "
        yield f"{self.verdict:<9} {self.id:<{width}}  {place}{surprise}{self.title}".rstrip()
        reading = self.origin.lines() if self.origin else ()
        yield from (f"{'':12}{line}" for line in (*reading, kinds, *self._findings()) if line)

    def explanation(self) -> Iterator[str]:
        """The lines of `explain`."""
        shown = self.shown
        yield self._heading
        yield from filter(None, [self.place])
        if self.citation:
            own = "" if self.citation.original else "Not the paper's own result. It builds on "
            yield f"{own}{self.citation}"
        yield from _section("Note", filter(None, [self.note]))
        yield from _section("Variables", filter(None, [shown.kinds]))
        yield from _section("Definitions", map(shown.text, shown.definitions))
        yield from _section("Hypotheses", map(shown.text, shown.hypotheses))
        if self.is_read:
            yield from _section("Conclusion", map(shown.text, conjuncts(shown.conclusion)))
        verdict = self.verdict + ("" if self.as_expected else f", but EXPECTED {self.expected}")
        yield from _section("Verdict", [verdict, *self._findings()])
        yield from _section("Steps", self._steps())
        if self.example:
            yield from _section("The hypotheses hold at", [self.example_text])
        yield from _section("Claims used", self.uses)
        yield from _section("Textbook facts it rests on", self._textbook())

    @property
    def _heading(self) -> str:
        return f"{self.id}: {self.title}" if self.title else self.id

    def _findings(self) -> Iterator[str]:
        if self.witness:
            yield f"witness: {self.witness_text}"
        yield from (self.detail or self.evidence).splitlines()
        if self.repair and self.verdict == "refuted":
            yield f"repair: {self.repair}"

    def _steps(self) -> Iterator[str]:
        for position, step in enumerate(self.shown.steps, 1):
            yield f"{position}. {step.text}"
            if step.assuming:
                yield f"     where {'; '.join(map(text, step.assuming))}:"
            yield f"     {text(step.formula)}"
        if self.verdict == "proved":
            yield f"{len(self.steps) + 1}. the conclusion is defined and holds, by algebra"

    def _textbook(self) -> Iterator[str]:
        from certiform.verify.kernel.axioms import TEXTBOOK

        for name in self.textbook:
            yield f"{name}: {TEXTBOOK[name].text}"
            yield f"     {text(TEXTBOOK[name].formula)}"
        if self.verdict == "proved" and not self.textbook:
            yield "none"


def proofs_of(results: Iterable[Result]) -> list[Proof]:
    """The proofs of the decided claims and of all that they use, each once and in order."""
    return [*{key: proof for each in results for key, proof in each.proofs.items()}.values()]


def save_certificate(path: Path, results: Iterable[Result]) -> bool:
    """Whether there was any proof to save. If not, `path` is left as it is."""
    from certiform.verify.checking.certificates.document import save

    if proofs := proofs_of(results):
        save(path, proofs)
    return bool(proofs)


def _section(title: str, lines: Iterable[str]) -> Iterator[str]:
    if lines := list(lines):
        yield from ("", title, *(f"  {line}" for line in lines))
