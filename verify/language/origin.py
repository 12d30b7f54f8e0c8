"""Where a claim stands in its file, and how its LaTeX was read."""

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
    file: str = ""
    """Empty for a pasted formula."""
    line: int = 0
    column: int = 0
    """Both count from 1. They point at a link's sign, or at the formula in a claims file."""
    typed: str = ""
    """The LaTeX of a link of a display, whatever its spacing. Empty for any other claim."""
    problem: str = ""
    """Why it has no reading."""
    is_statement: bool = False
    """Whether it is a whole theorem. One with no reading has a gap, and so is undecided."""

    @property
    def place(self) -> str:
        """Of a link of a display, whose id may not say where it is."""
        return f"{self.file}:{self.line}" if self.typed else ""

    def lines(self) -> Iterator[str]:
        if self.read_as:
            yield f"read as: {self.read_as}"
        if self.given:
            yield f"given: {'; '.join(self.given)}"

    def to_json(self) -> dict[str, Any]:
        place = {"file": self.file, "line": self.line, "column": self.column} if self.file else {}
        if not (self.typed or self.read_as or self.given):
            return place
        reading = {"read_as": self.read_as or None, "given": list(self.given)}
        return {**place, **reading, "symbols": dict(self.symbols)}
