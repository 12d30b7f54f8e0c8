"""Finds the comments that are marks, or were meant to be, without following any macro.

Each mark found here must have been used by the end of the document, so none is lost on the way.
"""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher

from certiform.verify.language.syntax import NotationError
from certiform.verify.language.tex.tokens import (
    ADDRESS,
    MARK,
    NOT_UTF8,
    UNDECODED,
    VERBATIM,
    Source,
    Token,
)

MAX_LINES = 200
"""Of comments, above one display."""
MIN_LIKENESS = 0.8
"""A word with one slip is more like "certiform" than this, and "certifier" is less."""
MIN_LIKENESS_BEFORE_KEY = 0.6
"""Enough, if the rest of the comment is that of a mark."""

_COMMENT = re.compile(rf"(?P<comment>%[^\n]*) | {VERBATIM} | \\.", re.VERBOSE)
_ADDRESS = re.compile(ADDRESS)
_FIRST_WORD = re.compile(r"%+[^\w%]*(certi[ -]form|[^\W_]{5,12}?)(?:\b|(?=_|default))(.*)")
_KEY = (
    r"(?:given|variables|steps|uses|recurrence|closed_form|expect|repair|id)\s*[=:]\s*"
    r"""(?:\[?\s*["']|\[\s*$|\{[^,=]*=)"""
)
_CONTENT = rf"(?:check\s*(?:[%#].*)?$|{_KEY})"
_ADDRESSING = re.compile(
    rf"[\W_]*\w*\W*$|[\W_]*(?:\w+\s*)?[:：]|[\W_]*(?:\w+\W+)?(?:\w+\s*=|{_CONTENT})"
)
_KEYED = re.compile(rf"\s*(?:default\s*)?:\s*{_CONTENT}")
_UNADDRESSED = re.compile(rf"%+\s*{_KEY}")
_SWITCHED_OFF = re.compile(rf"certiform\s*:\s*{_CONTENT}", re.IGNORECASE)


def marks_in(source: Source) -> Iterator[Token]:
    """A comment that only looks like one is an error."""
    for found in _comments(source.text, 0, len(source.text)):
        mark = Token(MARK, source, found.start(), words=found[0])
        if _ADDRESS.match(mark.words):
            if UNDECODED in mark.words:
                raise NotationError(NOT_UTF8, mark)
            yield mark
        elif _looks_like_mark(mark.words.lower()):
            starts = "`% certiform: ...` or `% certiform default: ...`"
            raise NotationError(
                f"this comment looks like a mark. On each line, write {starts}.", mark
            )


def _comments(text: str, start: int, stop: int) -> Iterator[re.Match[str]]:
    """What a listing shows is no comment. What is hidden, or never closed, may hold some."""
    for found in _COMMENT.finditer(text, start, stop):
        if found["comment"]:
            yield found
        elif found["name"] == "comment" or found["unclosed"] is not None:
            yield from re.compile("%.*").finditer(text, *found.span())


def _looks_like_mark(comment: str) -> bool:
    if _UNADDRESSED.match(comment):
        return True
    found = _FIRST_WORD.match(comment[:200])
    if not found or not _ADDRESSING.match(found[2]):
        return False
    least = MIN_LIKENESS_BEFORE_KEY if _KEYED.match(found[2]) else MIN_LIKENESS
    return SequenceMatcher(None, found[1], "certiform").ratio() >= least


def is_default(mark: Token) -> bool:
    found = _ADDRESS.match(mark.words)
    return bool(found and found["default"])


def unaddressed(mark: Token) -> Token:
    """With only its line of TOML for `words`."""
    return mark._replace(words=_ADDRESS.sub("", mark.words, count=1))


def switched_off_above(opener: Token) -> Token | None:
    """A mark inside another comment, as in `% % certiform: check`, on the lines just above."""
    text, starts = opener.source.text, opener.source.line_starts
    for line in reversed(range(opener.line - 1)[-MAX_LINES:]):
        comment = text[starts[line] : starts[line + 1] - 1].strip()
        if not comment.startswith("%") or ("\\" in comment and "certiform" not in comment):
            break
        if _SWITCHED_OFF.search(comment[:200]) and not _ADDRESS.match(comment):
            return Token(MARK, opener.source, starts[line])
    return None
