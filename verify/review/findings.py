"""What a review says of each link: as a line for an editor, and as JSON."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from os.path import relpath
from pathlib import Path
from typing import Any, Literal, NamedTuple, get_args

from certiform.verify.kernel.terms import Term
from certiform.verify.language.printing.text import one_line
from certiform.verify.review.entries import Entry

Status = Literal["suspect", "follows", "given", "open", "unread"]
STATUSES: tuple[Status, ...] = get_args(Status)


class Cited(NamedTuple):
    """A premise, and the line of the paper that states it."""

    entry: Entry
    formula: str


@dataclass(frozen=True)
class Finding:
    entry: Entry
    status: Status
    read_as: str = ""
    premises: Sequence[Cited] = ()
    granted: Sequence[str] = ()
    witness: Mapping[str, str] = field(default_factory=dict)
    repair: str = ""
    reason: str = ""
    repaired: Term | None = None
    weight: float = 0.0
    """Of a suspect: how likely it is a slip."""
    has_failed: bool = False
    """Whether it fails at a point where its premises hold."""

    @property
    def witness_text(self) -> str:
        return ", ".join(f"{name} = {value}" for name, value in self.witness.items())


@dataclass(frozen=True)
class Review:
    main: Path
    findings: Sequence[Finding]
    """One for each link, in the paper's order."""
    warnings: Sequence[str] = ()
    is_unpacked: bool = False
    is_interrupted: bool = False

    @property
    def suspects(self) -> list[Finding]:
        """The likeliest first."""
        found = (each for each in self.findings if each.status == "suspect")
        return sorted(found, key=lambda each: -each.weight)

    @property
    def counts(self) -> dict[Status, int]:
        found = Counter(each.status for each in self.findings)
        return {status: found[status] for status in STATUSES}

    @property
    def summary(self) -> str:
        counts = ", ".join(f"{count} {status}" for status, count in self.counts.items())
        return f"{len(self.findings)} link{'s' * (len(self.findings) != 1)}: {counts}."

    def file(self, entry: Entry) -> str:
        """From the main file's folder."""
        return Path(relpath(entry.at.source.name, self.main.parent)).as_posix()

    def lines(self, every_link: bool = False) -> Iterator[str]:
        for each in self.findings if every_link else self.suspects:
            at = each.entry.at
            file = self.file(each.entry) if self.is_unpacked else at.source.name
            yield one_line(f"{file}:{at.line}:{at.column}: {each.status}: {self.told(each)}")
        yield self.summary

    def told(self, finding: Finding) -> str:
        if finding.status == "suspect":
            parts = finding.repair, f"At {finding.witness_text}, {finding.reason}"
            parts = parts if finding.witness else (finding.repair, finding.reason)
            return " ".join(f"{each.rstrip('.')}." for each in parts if each)
        places = (self._beside(each.entry, finding.entry) for each in finding.premises)
        notes = [f"from {', '.join(dict.fromkeys(places))}"] if finding.premises else []
        notes += [f"granting {'; '.join(finding.granted)}"] if finding.granted else []
        notes += [finding.reason] if finding.reason else []
        told, read_as = "; ".join(notes), finding.read_as
        return f"{read_as} [{told}]" if read_as and told else read_as or told

    def _beside(self, premise: Entry, link: Entry) -> str:
        is_near = premise.at.source.name == link.at.source.name
        return f"{'line ' if is_near else f'{self.file(premise)}:'}{premise.at.line}"

    def to_json(self) -> dict[str, Any]:
        return {
            "main": self.main.name,
            "links": [*map(self._json, self.findings)],
            "counts": self.counts,
            "warnings": list(self.warnings),
            "interrupted": self.is_interrupted,
        }

    def _json(self, finding: Finding) -> dict[str, Any]:
        return {
            "file": self.file(finding.entry),
            "line": finding.entry.at.line,
            "column": finding.entry.at.column,
            "status": finding.status,
            "read_as": finding.read_as or None,
            "premises": [
                {"file": self.file(entry), "line": entry.at.line, "formula": formula}
                for entry, formula in finding.premises
            ],
            "granted": list(finding.granted),
            "witness": dict(finding.witness) or None,
            "repair": finding.repair or None,
            "reason": finding.reason or None,
        }
