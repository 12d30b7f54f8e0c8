"""Finds a document's displays, with the comments that mark them and the lemma around them."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from certiform.verify.errors import InputError
from certiform.verify.language.tex.source.expansion import Expander
from certiform.verify.language.tex.source.inputs import Folder
from certiform.verify.language.tex.source.macros import Macro
from certiform.verify.language.tex.source.prose import Inline, Position, Prose
from certiform.verify.language.tex.source.standard import DISPLAYS
from certiform.verify.language.tex.tokens import MARK, TexError, Token, spelt

_ENDS = {rf"\begin{{{name}}}": rf"\end{{{name}}}" for name in DISPLAYS} | {r"\[": r"\]"}
_COMMENT = re.compile(r"certiform(\s+default)?\s*:(.*)", re.IGNORECASE)
_MEANT = re.compile(r"certiform\W*(?:default\W*)?(?:check\s*$|\w+\s*[:=])", re.IGNORECASE)
_BETWEEN = re.compile(
    r"[{}]|\\(?:par|begin\{subequations\}|begingroup|small|footnotesize|allowdisplaybreaks|noindent)"
)
_DEPTHS = {"{": 1, "}": -1}
_DIRECTLY = "this comment must stand directly above a display."


@dataclass
class Display:
    opener: Token
    tokens: list[Token]
    """With its macros expanded."""
    marks: list[Token]
    """The comments above it. The `words` of each are a line of TOML."""
    macros: Mapping[str, Macro]
    prose: Sequence[Inline] = ()
    """The formulas of the prose that are in scope. The nearest is last."""
    assumed: Sequence[Inline] = ()
    """Those that are assumed by the statement that holds it, or whose proof does."""

    @property
    def labels(self) -> list[str]:
        starts = [at for at, each in enumerate(self.tokens) if each.text == r"\label"]
        found = (re.match(r"\{(.*?)\}", spelt(self.tokens[at + 1 : at + 100])) for at in starts)
        return [each[1].strip() for each in found if each]


@dataclass(frozen=True)
class Default:
    marks: list[Token]


def contents(path: Path) -> list[Display | Default]:
    """In order. Whatever stops the document from being read is an `InputError`."""
    folder = Folder(path)
    try:
        return list(_Reader(folder).contents())
    except TexError as error:
        raise InputError(f"{error.token.place}: {error}") from None


def files_read(path: Path) -> set[Path]:
    """The file and all that it loads, resolved, as far as it can be read."""
    folder = Folder(path)
    with suppress(InputError):
        list(_Reader(folder).contents())
    return folder.opened


class _Reader:
    def __init__(self, folder: Folder) -> None:
        self._expander = Expander({}, folder)
        self._tokens = self._expander.tokens(folder.main())
        self._marks: list[Token] = []
        self._defaults: list[Token] = []
        self._text = Prose()
        self._positions: list[tuple[Display, Position]] = []

    def contents(self) -> Iterator[Display | Default]:
        for token in self._tokens:
            if token.text == MARK:
                self._comment(token)
                continue
            if self._defaults:
                yield Default(self._defaults)
                self._defaults = []
            if token.text in _ENDS:
                yield self._display(token, _ENDS[token.text])
            elif token.text in ("$", r"\("):
                yield from self._maths(token)
            elif self._marks and token.text == r"\label":
                self._until(token, "}")
            elif self._marks and not _BETWEEN.fullmatch(token.text):
                raise TexError(_DIRECTLY, self._marks[0])
            else:
                self._prose(token)
        if self._marks:
            raise TexError(_DIRECTLY, self._marks[0])
        for display, position in self._positions:
            display.prose = self._text.in_scope(position)
            display.assumed = self._text.assumed(position)

    def _comment(self, token: Token) -> None:
        if found := _COMMENT.match(token.words):
            (self._defaults if found[1] else self._marks).append(token._replace(words=found[2]))
        elif _MEANT.match(token.words):
            raise TexError("write `% certiform: ...` or `% certiform default: ...`.", token)

    def _prose(self, token: Token) -> None:
        if token.text.startswith(r"\begin{"):
            self._text.begin(token.text[7:-1], "")
        elif token.text.startswith(r"\end{"):
            self._text.end(token.text[5:-1])
        elif token.text == r"\section":
            self._text.heading(token.text, "")
        else:
            self._text.token(token.text)

    def _maths(self, opener: Token) -> Iterator[Display]:
        first = next(self._tokens, opener)
        if first is not opener and opener.text == first.text == "$":
            yield self._display(opener, "$")
            next(self._tokens, None)
            return
        if self._marks:
            raise TexError(_DIRECTLY, self._marks[0])
        tokens, depth = [first], _DEPTHS.get(first.text, 0)
        for token in self._tokens:
            if token.text == MARK:
                self._comment(token)
            elif token.text == r"\par" or (token.text in ("$", r"\)") and depth <= 0):
                break
            else:
                tokens.append(token)
                depth += _DEPTHS.get(token.text, 0)
        self._text.inline(tokens)

    def _display(self, opener: Token, end: str) -> Display:
        macros = dict(self._expander.macros) if self._marks else self._expander.macros
        inside = self._until(opener, end)
        tokens = inside if opener.text == "$" else [opener, *inside]
        marks, self._marks = self._marks, []
        display = Display(opener, tokens, marks, macros)
        self._positions.append((display, self._text.display(spelt(inside).endswith("."))))
        return display

    def _until(self, opener: Token, end: str) -> list[Token]:
        tokens: list[Token] = []
        depth = 0
        for token in self._tokens:
            if token.text == end and (depth <= 0 or end != "$"):
                return tokens
            if token.text != MARK:
                tokens.append(token)
                depth += _DEPTHS.get(token.text, 0)
            elif _COMMENT.match(token.words) or _MEANT.match(token.words):
                raise TexError("this comment is inside a display. Put it above.", token)
        raise TexError(f"{opener.text} is never closed.", opener)
