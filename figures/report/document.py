"""The parts of a document. A plain string is always text, and never markup."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from certiform.verify.kernel.terms import Term


@dataclass(frozen=True)
class Code:
    text: str


@dataclass(frozen=True)
class Strong:
    text: str


@dataclass(frozen=True)
class Badge:
    """A short label. Its `kind` selects its colour."""

    text: str
    kind: str


@dataclass(frozen=True)
class Link:
    """To a place in the same document."""

    label: str | Code
    anchor: str


Inline = str | Code | Strong | Badge | Link
Line = Sequence[Inline]


@dataclass(frozen=True)
class Heading:
    level: int
    line: Line
    anchor: str


@dataclass(frozen=True)
class Paragraph:
    line: Line
    quiet: bool = False


@dataclass(frozen=True)
class Formulas:
    """Formulas under a label. `compact` ones may share a line."""

    label: str
    terms: Sequence[Term]
    compact: bool = False


@dataclass(frozen=True)
class Table:
    header: Sequence[str]
    rows: Sequence[Sequence[Line]]


@dataclass(frozen=True)
class Picture:
    name: str
    png: bytes
    title: str
    caption: str
    inches: float


@dataclass(frozen=True)
class Diagram:
    """`svg` is markup, in which its maker has escaped any text."""

    name: str
    svg: str
    title: str


@dataclass(frozen=True)
class Fold:
    summary: str
    blocks: Sequence["Block"]
    folded: bool = True


@dataclass(frozen=True)
class Card:
    blocks: Sequence["Block"]
    kind: str = ""


Block = Heading | Paragraph | Formulas | Table | Picture | Diagram | Fold | Card


def anchor(kind: str, name: str) -> str:
    """Different for each name, and safe in a URL and in an attribute."""
    return f"{kind}-" + re.sub(r"[^A-Za-z0-9.-]", lambda found: f"_{ord(found[0]):x}_", name)


def claim_link(claim_id: str) -> Link:
    return Link(Code(claim_id), anchor("claim", claim_id))


def listed(parts: Sequence[Inline], separator: str = ", ") -> list[Inline]:
    return [each for part in parts for each in (separator, part)][1:]


def walk(blocks: Sequence[Block]) -> Iterator[Block]:
    """Every block, nested ones included."""
    for block in blocks:
        yield block
        if isinstance(block, Fold | Card):
            yield from walk(block.blocks)
