"""Finds a document's displays, with the comments that mark them and the prose around them."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain, pairwise
from pathlib import Path
from typing import NamedTuple

from certiform.verify.errors import InputError
from certiform.verify.language.syntax import NotationError
from certiform.verify.language.tex.source.comments import switched_off_above, unaddressed
from certiform.verify.language.tex.source.inputs import Folder
from certiform.verify.language.tex.source.loading import Loader
from certiform.verify.language.tex.source.macros import Macro
from certiform.verify.language.tex.source.prose import Block, Declared, Inline, Position, Prose
from certiform.verify.language.tex.source.scopes import DEFAULTS
from certiform.verify.language.tex.source.standard import CLOSERS, LAYOUT, commands
from certiform.verify.language.tex.source.stream import DEPTHS, Stream, UnclosedError, joined
from certiform.verify.language.tex.source.substitution import RUNAWAY
from certiform.verify.language.tex.tokens import MARK, Source, Token, lex, spelt

HEADINGS = commands("part chapter section subsection subsubsection paragraph")
_DECLARED = re.compile(r"\*? ?(?:\[[^]]*\])? ?\{(.*?)\} ?(?:\[[^]]*\])? ?(?:\{(.*?)\})?")
_NUMBERING = re.compile(r"(?:\{[^{}]*\} ?\[(\w+)\])?(?:\{[^{}]*\} ?\{[^{}]*\} ?\[(\w+)\])?")
_OPTION = r"[^{}]*?\b(?:%s) ?= ?\{?(\w+)"
"""Of \\declaretheorem, which has them before its argument."""
_TITLE = re.compile(r"\*? ?(?:\[([^]]*)\]|\{(.*?)\}(?: |$))?")
_RESTATED = re.compile(r"(?:\[.*?\])? ?\{\w+\} ?\{(\w+)\}")
_SPACING = re.compile(r"[-+=.,*\d{}]|pt|em|ex|mm|cm|in|\\baselineskip")
FULL_STOP = re.compile(r"(?<!\\right)(?<!\.)\.(?:\W|\\[a-z]+(?:\{[^{}]*\})?)*$")
_GROUP = r"\begin{subequations}"
_DIRECTLY = "this comment must stand directly above a display or a theorem."
_UNUSED = (
    "this comment reaches no display. It may be in text that TeX skips, in a macro that is not "
    "used, or after the end of the document. Move it or delete it."
)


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

    @property
    def labels(self) -> list[str]:
        starts = [at for at, each in enumerate(self.tokens) if each.text == r"\label"]
        found = (re.match(r"\{(.*?)\}", spelt(self.tokens[at + 1 : at + 100])) for at in starts)
        return [each[1].strip() for each in found if each]

    @property
    def defaults(self) -> Sequence[Token]:
        """The comments of the defaults that are in force, in order, as they were typed."""
        return self.macros[DEFAULTS].body if DEFAULTS in self.macros else ()


class Document(NamedTuple):
    displays: list[Display]
    prose: Prose
    marked: list[Block]
    """The statements that have a mark above them."""
    warnings: list[str]


def document(path: Path, root: Path | None = None, is_lenient: bool = False) -> Document:
    """Whatever stops it from being read is an `InputError`.

    If it `is_lenient`, a missing file or a misplaced mark is only a warning.
    """
    try:
        return _Reader(Loader(Folder(path, root, is_lenient))).document()
    except NotationError as error:
        raise InputError(f"{error.place}: {error}") from None


def displays(path: Path) -> list[Display]:
    return document(path).displays


def files_read(path: Path) -> set[Path]:
    """The file and all that it loads, resolved, as far as it can be read."""
    loader = Loader(Folder(path))
    with suppress(InputError):
        _Reader(loader).document()
    return loader.folder.files


class _Reader:
    def __init__(self, loader: Loader) -> None:
        self._loader = loader
        self._tokens = Stream(self._loader.document())
        self._prose = Prose()
        self._found: list[tuple[Display, Position]] = []
        self._marked: list[Block] = []
        self._tolerating = loader.folder.tolerating
        self._seen: set[tuple[object, ...]] = set()
        self._marks: list[Token] = []
        """Those that wait for their display."""
        self._shared: list[Token] = []
        """Those above a subequations environment, which mark each display in it."""
        self._used: set[tuple[Source, int]] = set()
        self._defaults: Sequence[Token] = ()
        self._closer: Token | None = None
        """Of the latest display, if nothing has come since."""

    def document(self) -> Document:
        while token := self._tokens.take():
            closer, self._closer = self._closer, None
            if token.text == MARK:
                with self._tolerating():
                    _refuse_below(closer, token)
                    self._marks.append(token)
            elif token.text in CLOSERS:
                self._display(token, CLOSERS[token.text])
            elif token.text in ("$", r"\(", r"\ensuremath", r"\begin{math}"):
                self._maths(token)
            elif not (self._marks and self._is_layout(token)):
                self._text(token)
        with self._tolerating():
            self._account()
        for display, position in self._found:
            display.prose = self._prose.in_scope(position)
        found = [display for display, _ in self._found]
        return Document(found, self._prose, self._marked, self._loader.folder.warnings)

    def _refuse_marks(self) -> None:
        marks, self._marks = self._marks, []
        self._use(marks)
        with self._tolerating():
            raise NotationError(_DIRECTLY, marks[0])

    def _account(self) -> None:
        """Every mark of every file that was opened has been used."""
        if self._marks:
            self._refuse_marks()
        self._use(self._loader.skipped_defaults)
        for mark in self._loader.folder.marks:
            if (mark.source, mark.offset) not in self._used:
                raise NotationError(_UNUSED, mark)
        self._loader.folder.refuse_suspects()

    def _use(self, marks: Sequence[Token]) -> None:
        self._used.update((x.source, x.offset) for mark in marks for x in mark.inside or [mark])

    def _is_layout(self, token: Token) -> bool:
        """Whether it may stand between a mark and its display. Its arguments are passed over."""
        if token.text in LAYOUT:
            with suppress(UnclosedError):
                for _ in range(LAYOUT[token.text]):
                    self._tokens.skip("*")
                    self._tokens.argument()
            return True
        if token.text == _GROUP:
            self._shared, self._marks = self._marks, []
            return True
        self._declare()
        kind = self._prose.kind_of(token.text[7:-1]) if token.text.startswith(r"\begin{") else ""
        if kind is None:
            self._prose.keep(token)
        if kind is None or _SPACING.fullmatch(token.text):
            return True
        if kind != "statement":
            self._refuse_marks()
        return False

    def _declare(self) -> None:
        while self._loader.theorems:
            source = self._loader.theorems.pop()
            name, title = _groups(_DECLARED, source)
            shared, within = _groups(_NUMBERING, source)
            shared += _groups(re.compile(_OPTION % "sibling|numberlike|sharenumber"), source)[0]
            within += _groups(re.compile(_OPTION % "numberwithin|within|parent"), source)[0]
            counter = "" if source.startswith("*") else shared or name
            self._prose.declared[name] = Declared(title or name, counter, within)

    def _text(self, token: Token) -> None:
        text, prose, ahead = token.text, self._prose, self._loader.ahead
        self._declare()
        if text.startswith(r"\begin{") and prose.kind_of(name := text[7:-1]):
            marks, self._marks = self._marks, []
            self._use(marks)
            title = "".join(_groups(_TITLE, ahead()))
            block = prose.begin(token, title, [unaddressed(each) for each in marks])
            if marks:
                block.macros = self._loader.scopes.snapshot()
                self._use(block.macros[DEFAULTS].body if DEFAULTS in block.macros else ())
                self._marked.append(block)
            if name.startswith("restatable"):
                prose.name(f"\\{_groups(_RESTATED, ahead())[0]}")
            return
        if text.startswith(r"\end{"):
            self._shared = [] if text == r"\end{subequations}" else self._shared
            prose.end(text[5:-1])
        elif text in HEADINGS:
            prose.heading(text, "".join(_groups(_TITLE, ahead())))
        else:
            if text == r"\label":
                prose.name(_groups(_DECLARED, ahead())[0].strip())
            prose.token(text)
        prose.keep(token)

    def _maths(self, opener: Token) -> None:
        if opener.text == "$" and self._loader.skip("$"):
            self._display(opener, "$")
            return
        if self._marks:
            self._refuse_marks()
        self._loader.enter_formula(is_certain=False)
        tokens: list[Token] = []
        depth = 0
        while token := self._tokens.take():
            if token.text in (MARK, r"\par") or token.text in CLOSERS:  # The dollar was a stray.
                self._loader.leave_formula(was_closed=False)
                for each in tokens:
                    self._text(each)
                self._tokens.push([token])
                return
            if depth <= 0 and token.text in ("$", r"\)", r"\end{math}"):
                break
            tokens.append(token)
            depth += DEPTHS.get(token.text, 0)
            if opener.text == r"\ensuremath" and depth <= 0:
                tokens = tokens[1:-1] or tokens
                break
        self._loader.leave_formula()
        self._prose.inline(tokens)

    def _display(self, opener: Token, closer: str) -> None:
        own, macros, self._marks = self._marks, self._loader.scopes.snapshot(), []
        marks = [*self._shared, *own]
        self._loader.enter_formula()
        inside = self._inside(opener, closer, marks)
        self._loader.leave_formula(was_closed=self._closer is not None)
        tokens = inside if opener.text == "$" else [opener, *inside]
        if opener.text.startswith(r"\begin{empheq"):
            tokens = _emphasised(opener, inside)
        display = Display(opener, tokens, [unaddressed(each) for each in marks], macros)
        with self._tolerating():
            self._check_marks(display, own)
        # An id is that of the first display of a group.
        self._shared = [_without_id(each) for each in self._shared]
        identity = opener.source, opener.offset, spelt(tokens), joined(own)
        if identity not in self._seen:  # Several branches may hold the same display.
            self._seen.add(identity)
            has_full_stop = bool(FULL_STOP.search(spelt(tokens[-12:])))
            self._prose.keep(display)
            self._found.append((display, self._prose.display(has_full_stop)))

    def _inside(self, opener: Token, closer: str, marks: Sequence[Token]) -> list[Token]:
        tokens: list[Token] = []
        depth = 0
        is_lenient = self._loader.folder.is_lenient
        while (token := self._tokens.take()) and (token.text != MARK or is_lenient):
            if token.text == MARK:
                continue
            if token.text == closer and (depth <= 0 or closer != "$"):
                self._closer = token
                if closer == "$":
                    self._loader.skip("$")
                return tokens
            if marks and not is_lenient and token.problem.endswith(RUNAWAY):
                raise NotationError(token.problem, token)
            tokens.append(token)
            depth += DEPTHS.get(token.text, 0)
        unclosed = f"{opener.text} is never closed."
        if token and (marks or not any(each.text == r"\par" for each in tokens)):
            raise NotationError("this comment is inside a display. Put it above.", token)
        if marks or is_lenient:
            with self._tolerating():
                raise NotationError(unclosed, opener)
        self._tokens.push([token] if token else [])
        return [opener.saying("=").refused(unclosed)]

    def _check_marks(self, display: Display, own: Sequence[Token]) -> None:
        for mark, following in pairwise([*own, display.opener]):
            if _holds_display(_between(mark, following), display.macros):
                problem = "the display below this comment is commented out or skipped."
                raise NotationError(f"{problem} Put the comment directly above its own.", mark)
        if not display.marks and (mark_off := switched_off_above(display.opener)):
            problem = "this mark is commented out, but its display is not."
            raise NotationError(f"{problem} Restore the mark or delete it.", mark_off)
        if display.marks and DEFAULTS in display.macros and display.macros[DEFAULTS].problem:
            problem = "whether this default holds depends on a condition that is not followed."
            raise NotationError(f"{problem} Move it out.", display.macros[DEFAULTS].definer)
        self._use([*self._shared, *own])
        if display.defaults is not self._defaults:
            self._defaults = display.defaults
            self._use(display.defaults)


def _groups(pattern: re.Pattern[str], text: str) -> Sequence[str]:
    found = pattern.match(text)
    return found.groups("") if found else [""] * pattern.groups


def _without_id(mark: Token) -> Token:
    is_id = re.match(r"\s*id\s*=", unaddressed(mark).words)
    return mark._replace(words="% certiform: check") if is_id else mark


def _emphasised(opener: Token, inside: Sequence[Token]) -> list[Token]:
    """\\begin{empheq}[box=\\fbox]{align} is an align, unless an option adds to the formula."""
    stream = Stream(inside)
    try:
        options = spelt(stream.optional() or [])
        name, _, columns = joined(stream.argument()).partition("=")
    except UnclosedError:
        return [opener, *inside]
    added = re.findall(r"(?:left|right) ?=([^,]*)", options)
    if any(re.sub(r"\\(?:empheq\w*brace|left\b|right\b)|\\?[{}., ]", "", x) for x in added):
        return [opener.saying("=").refused("what empheq puts beside the rows is not read.")]
    start = [opener.saying(rf"\begin{{{name}}}"), *map(opener.saying, columns[:1])]
    return start + stream.drained()


def _refuse_below(closer: Token | None, mark: Token) -> None:
    """A mark that clings to the display above it must not land on the next."""
    if closer and closer.source is mark.source and closer.offset < mark.offset:
        is_set_off = re.compile(r"(?:[ \t]*%.*\n)++[ \t]*\n").match(mark.source.text, mark.offset)
        if closer.line == mark.line or (is_set_off and closer.line + 1 == mark.line):
            raise NotationError(
                "this comment follows a display. Put it directly above its own.", mark
            )


def _between(mark: Token, following: Token) -> str:
    """The source from the line after the mark, without its marks and its comment signs."""
    text = mark.source.text
    if mark.inside:
        return ""
    if mark.source is following.source and mark.offset < following.offset:
        between = text[mark.offset : following.offset]
    else:
        between = re.compile(r"(?:\s*%.*)*+\s*").match(text, mark.offset)[0]  # type: ignore[index]
        if mark.offset + len(between) == len(text):
            raise NotationError(_DIRECTLY, mark)
    return re.sub(r"(?i)%\s*certiform.*|(?<!\\)%", "", between)


def _holds_display(text: str, macros: Mapping[str, Macro]) -> bool:
    names = {each.text for each in lex(Source(text))}
    names |= {f"\\{each[7:-1]}" for each in names if each.startswith(r"\begin{")}
    bodies = (macros[each].body for each in names if each in macros)
    return "$$" in text or any(
        x in CLOSERS for x in chain(names, (y.text for x in bodies for y in x))
    )
