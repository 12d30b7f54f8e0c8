"""Splits LaTeX into tokens, each of which knows its place."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple

from certiform.verify.language.syntax import Source as Source

MARK = "%"
"""The text of a token that is a comment addressed to certiform."""
UNDECODED = "\ufffd"
"""What stands for a byte that is not UTF-8."""
ADDRESS = r"%+[^\S\n]*(?i:certiform(?P<default>[^\S\n]+default)?)[^\S\n]*:"
"""How such a comment starts."""
VERBATIM = r"""(?P<verbatim>
    \\begin\{(?P<name>[vV]erbatim\*?|lstlisting|minted|comment|filecontents\*?)\}(?!\})
    (?s:.*?)(?:\\end\{(?P=name)\}|(?P<unclosed>\Z))
  | \\(?:verb\*?|lstinline)(?P<edge>[^a-zA-Z@\s{\[\\]).{0,500}?(?P=edge)
  | \\(?:url|href|lstinline(?:\[[^]\n]{0,200}\])?|mintinline\{\w+\})\{[^{}\n]{0,2000}\})"""
_TOKEN = re.compile(
    rf"""(?P<mark>{ADDRESS}[^\n]*)
    | (?P<comment>%[^\n]*(?:\n[ \t]*(?=\S))?)
    | (?P<par>\n[ \t]*\n\s*)
    | (?P<blank>[^\S\n]+|\n|[\u200b\u2060\ufeff])
    | (?P<undecoded>{UNDECODED})
    | {VERBATIM}
    | (?P<environment>\\(?:begin|end)[ \t]*\{{[\w*]+\}})
    | \\[a-zA-Z@]+ | \\(?s:.) | [a-zA-Z]+ | \#+[1-9] | .""",
    re.VERBOSE,
)
NOT_UTF8 = "this character is in another encoding, such as Latin-1. Save the file in UTF-8."


class Token(NamedTuple):
    """A character, a command or a run of letters. Later stages fold a bracket into one token."""

    text: str
    source: Source
    offset: int
    after: Literal["nothing", "blank", "space", "wide space"] = "blank"
    """What precedes it: a blank is in the source only, and a space is printed."""
    words: str = ""
    """What a comment, a text or an upright name says."""
    inside: tuple["Token", ...] = ()
    closer: str = ""
    problem: str = ""
    """Why it cannot be read. That matters only once it turns up in a formula."""
    final: bool = False
    """Whether it keeps LaTeX's own meaning, as a copy made by \\let does."""
    bold: bool = False

    @property
    def line(self) -> int:
        return bisect_right(self.source.line_starts, self.offset)

    @property
    def column(self) -> int:
        return self.offset - self.source.line_starts[self.line - 1] + 1

    @property
    def place(self) -> str:
        return f"{self.source.name}:{self.line}" if self.source.name else f"line {self.line}"

    @property
    def is_letter(self) -> bool:
        return len(self.text) == 1 and self.text.isalpha()

    @property
    def is_digit(self) -> bool:
        return len(self.text) == 1 and self.text in "0123456789"

    def saying(self, text: str, *inside: "Token") -> "Token":
        """Another token at the same place."""
        return Token(text, self.source, self.offset, self.after, inside=inside)

    def refused(self, problem: str) -> "Token":
        return self._replace(problem=problem)


def lex(source: Source) -> Iterator[Token]:
    after: Literal["nothing", "blank"] = "blank"
    for found in _TOKEN.finditer(source.text):
        kind = found.lastgroup
        if kind in ("blank", "comment"):
            after = "blank" if kind == "blank" else after
            continue
        token = Token(found[0], source, found.start(), after)
        after = "blank" if kind == "par" else "nothing"
        match kind:
            case None:
                yield token
            case "mark":
                yield token._replace(text=MARK, words=found[0])
            case "par":
                yield token.saying(r"\par")
            case "undecoded":
                yield token.refused(NOT_UTF8)
            case "verbatim":
                yield token.saying(r"\verb")
            case "environment":
                yield token.saying("".join(found[0].split()))


def spelt(tokens: Iterable[Token]) -> str:
    """Tokens as LaTeX again, on one line."""
    parts: list[str] = []
    for token in tokens:
        if token.text == MARK:
            continue
        runs_on = parts and re.search(r"\\[a-zA-Z]+$", parts[-1]) and token.text[:1].isalpha()
        gap = " " if runs_on or token.after != "nothing" else ""
        words = f"{{{token.words}}}" if token.words else ""
        parts.append(f"{gap}{token.text}{words}{_within(token)}{token.closer}")
    return "".join(parts).strip()


def _within(token: Token) -> str:
    inside = spelt(token.inside)
    return f" {inside}" if inside and token.text[-1].isalpha() else inside


def split(tokens: Iterable[Token], *separators: str) -> list[list[Token]]:
    parts: list[list[Token]] = [[]]
    for token in tokens:
        if token.text in separators:
            parts.append([])
        else:
            parts[-1].append(token)
    return parts


def flattened(tokens: Iterable[Token]) -> Iterator[Token]:
    for token in tokens:
        yield token
        yield from flattened(token.inside)
