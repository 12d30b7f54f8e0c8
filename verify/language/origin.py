"""Where a claim in LaTeX stands, and how it was read."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

UNREAD = "unread"
"""The verdict on a link that cannot be read. No claim can expect it."""


@dataclass(frozen=True)
class Origin:
    read_as: str = ""
    """The conclusion, in the text language."""
    given: tuple[str, ...] = ()
    """The recurrence and the hypotheses, likewise."""
    symbols: Mapping[str, str] = field(default_factory=dict)
    """Each name, as the author types it."""
    warnings: tuple[str, ...] = ()
    file: str = ""
    """Empty for a pasted formula."""
    line: int = 0
    problem: str = ""
    """Why it has no reading."""

    @property
    def place(self) -> str:
        return f"{self.file}:{self.line}" if self.file else ""

    def lines(self) -> Iterator[str]:
        if self.read_as:
            yield f"read as: {self.read_as}"
        if self.given:
            yield f"given: {'; '.join(self.given)}"

    def to_json(self) -> dict[str, Any]:
        place = {"file": self.file, "line": self.line} if self.file else {}
        reading = {"read_as": self.read_as or None, "given": list(self.given)}
        return {**place, **reading, "symbols": dict(self.symbols)}
