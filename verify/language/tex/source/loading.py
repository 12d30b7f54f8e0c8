"""Runs a whole document: the commands that load files, its beginning and end, and its defaults."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import takewhile
from pathlib import Path
from typing import cast

from certiform.verify.errors import InputError
from certiform.verify.language.syntax import NotationError
from certiform.verify.language.tex.source import standard
from certiform.verify.language.tex.source.comments import is_default
from certiform.verify.language.tex.source.expansion import Expander, prelude
from certiform.verify.language.tex.source.inputs import Folder, may_be_missing
from certiform.verify.language.tex.source.macros import Macro
from certiform.verify.language.tex.source.scopes import DEFAULTS
from certiform.verify.language.tex.source.standard import commands
from certiform.verify.language.tex.source.stream import Stream, UnclosedError, is_command, joined
from certiform.verify.language.tex.source.substitution import MAX_TOKENS, unsettled
from certiform.verify.language.tex.tokens import MARK, Source, Token, lex, spelt

STYLE_TOKENS = 200_000
"""That the macros of a style file may give, beyond its length. Then its rest is not run."""

_INPUTS = commands("input include includestandalone subfile subfileinclude")
_IMPORTS = commands("import inputfrom includefrom subimport subinputfrom subincludefrom")
_PACKAGES = commands("usepackage RequirePackage RequirePackageWithOptions")
_CLASSES = commands("documentclass LoadClass LoadClassWithOptions")
_HOOKS = commands("AtBeginDocument AtEndPreamble AfterEndPreamble AfterPreamble")
_THEOREMS = commands("newtheorem spnewtheorem declaretheorem newmdtheoremenv newtcbtheorem")
_FIGURES = re.compile(r"\w*(?:figure|table|tabular|picture)\w*\*?")


class _EndOfDocument(Exception):
    pass


class Loader(Expander):
    def __init__(self, folder: Folder) -> None:
        super().__init__(prelude())
        self.folder = folder
        self.theorems: list[str] = []
        """The source after each \\newtheorem, until the reader takes it."""
        self._files: list[Stream] = []
        self._parts: set[Stream] = set()
        """The files that are documents by themselves, and end at their own \\end{document}."""
        self._hooks: list[Token] = []
        self._packages: set[str] = set()
        self._has_class = self._has_begun = False

    def document(self) -> Iterator[Token]:
        with suppress(_EndOfDocument):
            yield from self._file(self.folder.main)

    @property
    def skipped_defaults(self) -> list[Token]:
        return [each for each in self._substituter.skipped if is_default(each)]

    def _exists(self, name: str) -> bool | None:
        return self.folder.exists(name)

    def _distrust_all(self, cause: Token, tokens: Sequence[Token]) -> None:
        super()._distrust_all(cause, tokens)
        if not self._in_style and any(x.text in _INPUTS | _IMPORTS for x in tokens):
            self.folder.suspect("*", cause)

    def _other(self, token: Token, stream: Stream) -> Iterator[Token]:
        name, follows_command = token.text, self._follows_command
        self._follows_command = False
        if name == MARK and is_default(token):
            before = self.scopes.macros.get(DEFAULTS, Macro(token))
            self.scopes.define(
                DEFAULTS, Macro(token, (*before.body, token), problem=before.problem)
            )
            self._substituter.spend(token, len(before.body))
        elif name in _INPUTS or name in _IMPORTS:
            yield from self._input(token, stream)
        elif name in _PACKAGES or name in _CLASSES:
            yield from self._package(token, stream)
        elif name == r"\endinput":
            self._end_file(token, keeps_line=True)
        elif name in _HOOKS and self._has_class and not self._has_begun:
            code = stream.argument()
            is_sure = not (self._branch_depth or any(x.is_argument for x in self.scopes.groups))
            self._hooks.append(unsettled(token, [code] if is_sure else [code, []]))
        elif name in _HOOKS:
            stream.push(stream.argument())
        else:
            if name in _THEOREMS:
                self.theorems.append(self.ahead())
            elif standard.MAY_LOAD.match(name) and not self._in_style:
                for argument in re.findall(
                    r"\{([^{}]+)\}", re.split(r"\}[^{]", self.ahead())[0] + "}"
                ):
                    self.folder.suspect(argument, token)
            self._follows_command = follows_command
            yield from super()._other(token, stream)

    def _environment(self, token: Token, edge: str, name: str, stream: Stream) -> Iterator[Token]:
        if name != "document":
            yield from super()._environment(token, edge, name, stream)
        elif edge == "begin" and not self._in_style:
            self._has_begun, self._follows_command = True, False
            self.scopes.groups.clear()
            yield token
            stream.push(self._hooks)
            self._hooks = []
        elif self._files[-1] in self._parts or self._branch_depth:
            self._end_file(token, keeps_line=False)
        elif not self._in_style:
            raise _EndOfDocument

    def _end_file(self, token: Token, keeps_line: bool) -> None:
        """If the command may not be run, the rest of the file is a branch."""
        file = self._files[-1]
        rest = file.drained()
        self._substituter.spend(token, len(rest))
        line = list(takewhile(lambda x: keeps_line and x.place == token.place, rest))
        is_sure = self._stream is file and not any(x.is_argument for x in self.scopes.groups)
        file.push(line if is_sure else [*line, unsettled(token, [rest[len(line) :], []])])

    def _file(self, path: Path, only_preamble: bool = False) -> Iterator[Token]:
        with self.folder.opened(path, only_preamble) as source:
            self._files.append(stream := Stream(lex(source)))
            try:
                if self._in_style or (path.suffix in standard.STYLES and self._files[1:]):
                    self._style(stream, source)
                else:
                    yield from self.tokens(stream)
            finally:
                self._files.pop()

    def _style(self, stream: Stream, source: Source) -> None:
        """It prints nothing and stops nothing. Its groups and its cost are its own."""
        outer = self._in_style, self.scopes.groups, self._substituter.spent
        self._in_style, self.scopes.groups = True, [x for x in outer[1] if x.is_argument]
        self._substituter.spent = max(MAX_TOKENS - STYLE_TOKENS - len(source.text), 0)
        try:
            for _ in self.tokens(stream):
                pass
        except NotationError as error:
            self._distrust_all(cast(Token, error.token), stream.drained())
        self._in_style, self.scopes.groups, self._substituter.spent = outer
        self._follows_command = False

    def _file_name(self, stream: Stream) -> str:
        """In braces, or else up to a blank."""
        tokens = stream.braced()
        while tokens[0].text != "{" and (token := stream.peek()) and token.after == "nothing":
            if token.text == "}" or (is_command(token.text) and not self._substituter.macro(token)):
                break
            tokens.append(stream.take() or token)
        name = spelt(self._substituter.substituted(tokens)).removeprefix("{").removesuffix("}")
        return name.replace('"', "").replace(r"\jobname", self.folder.main.stem).strip()

    def _input(self, command: Token, stream: Stream) -> Iterator[Token]:
        folders, is_subfile = self.folder.folders, command.text.startswith(r"\subfile")
        stream.skip("*")
        stream.optional()
        folder = self._file_name(stream) if command.text in _IMPORTS else ""
        name = str(Path(folder, self._file_name(stream)))
        search = self.scopes.macros.get(r"\input@path")
        extra = re.findall(r"\{([^{}]*)\}", joined(search.body)) if search else []
        is_known = not re.search(r"[\\#]", name)
        is_relative = command.text not in _IMPORTS or command.text.startswith(r"\sub")
        path = None
        with self.folder.tolerating(command):
            path = self.folder.find(name, extra, is_relative) if is_known else None
            if path is None:
                self._refuse_missing(name, command, is_known)
        if path is None:
            yield command.refused(f"the file {name[:80]!r} is not read.")
            return
        levels = 1 if is_subfile else len(Path(name).parts) - len(Path(folder).parts)
        is_import = is_subfile or command.text in _IMPORTS
        self.folder.folders = [*folders, path.parents[max(levels, 1) - 1]] if is_import else folders
        is_group = is_subfile or command.text == r"\includestandalone"
        if is_group:
            self.scopes.open(command.text)
        yield from self._file(path)
        self.scopes.close(command.text)
        self.folder.folders = folders

    def _refuse_missing(self, name: str, command: Token, is_known: bool) -> None:
        in_figure = any(_FIGURES.fullmatch(each.opener) for each in self.scopes.groups)
        in_argument = any(each.is_argument for each in self.scopes.groups)
        if not is_known:
            if not self._in_style:
                self.folder.suspect(name, command)
        elif self._is_certain and not (in_figure or in_argument or may_be_missing(name)):
            raise InputError(f"there is no file {name[:80]!r} beside {self.folder.main.name}.")

    def _package(self, command: Token, stream: Stream) -> Iterator[Token]:
        options = spelt(stream.optional() or [])
        names = [each.strip() for each in self._file_name(stream).split(",")]
        if command.text == r"\documentclass" and self._files[1:] and self._has_begun:
            self._skip_preamble(stream)
            return
        if command.text == r"\documentclass" and names == ["subfiles"] and not self._files[1:]:
            yield from self._main_preamble(options)
            return
        self._has_class |= command.text == r"\documentclass"
        for name in names:
            file = name + (".cls" if command.text in _CLASSES else ".sty")
            path = None
            with self.folder.tolerating(command):
                path = self.folder.find(file) if "\\" not in file else None
            if file in self._packages or (path and not self.folder.is_new(path)):
                continue
            self._packages.add(file)
            if name in standard.PACKAGES:
                source = Source(standard.PACKAGES[name], file)
                self._style(Stream(lex(source)), source)
            elif path and not standard.WELL_KNOWN.fullmatch(name):
                yield from self._file(path)

    def _skip_preamble(self, stream: Stream) -> None:
        """Of a part that can also be typeset by itself."""
        self._parts.add(self._files[-1])
        with suppress(UnclosedError), stream.attempt():
            self._substituter.skipped += [
                x for x in stream.until(r"\begin{document}") if x.text == MARK
            ]

    def _main_preamble(self, name: str) -> Iterator[Token]:
        """A subfile that is checked by itself starts with it."""
        if (main := self.folder.find(name)) is None:
            raise InputError(f"there is no main file {name[:80]!r} for this subfile.")
        self.folder.folders = [main.parent]
        yield from self._file(main, only_preamble=True)
        self.folder.folders = [main.parent, self.folder.main.parent]
