"""Runs a source as TeX would: its definitions and groups. It gives the tokens that remain.

Where the outcome of a condition is not known, every branch is run, and a macro that they leave
with different meanings is refused wherever a formula uses it.
"""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache
from itertools import pairwise

from certiform.verify.errors import InputError
from certiform.verify.language.syntax import NotationError
from certiform.verify.language.tex.source import standard
from certiform.verify.language.tex.source.macros import DEFINING, Definitions, Macro, opaque
from certiform.verify.language.tex.source.scopes import Group, Meanings, Scopes, either
from certiform.verify.language.tex.source.standard import commands
from certiform.verify.language.tex.source.stream import Stream, UnclosedError, is_command, joined
from certiform.verify.language.tex.source.substitution import (
    EITHER,
    RUNAWAY,
    UNKNOWN_NAME,
    Substituter,
    braces,
)
from certiform.verify.language.tex.tokens import MARK, Source, Token, lex, spelt

MAX_BRANCH_DEPTH = 20
"""Of unknown conditions within each other. Only a loop that one of them ends goes so deep."""
MAX_BRANCHES = 500
"""That are run for one place in the source, for the same reason."""
LOOKAHEAD = 60
"""Tokens enough for the title of a proof or a section."""

_COPYING = commands("let LetLtxMacro NewCommandCopy RenewCommandCopy DeclareCommandCopy")
_ENVIRONMENT = re.compile(r"\\(begin|end)\{(.*)\}")
_FORMULA = "$"
"""The opener of the group that a formula is."""


def expanded(source: Source, macros: Mapping[str, Macro]) -> list[Token]:
    """A formula that is pasted, or typed in a comment. Pass `{}` for no macros."""
    expander = Expander({**prelude(), **macros})
    expander.enter_formula()
    return [each for each in expander.tokens(Stream(lex(source))) if each.text != MARK]


@cache
def prelude() -> Mapping[str, Macro]:
    expander = Expander({})
    for _ in expander.tokens(Stream(lex(Source(standard.PRELUDE)))):
        pass
    return expander.scopes.macros


class Expander:
    def __init__(self, macros: Mapping[str, Macro]) -> None:
        self.scopes = Scopes(macros)
        self._substituter = Substituter(self.scopes.macros, self._exists)
        self._stream = Stream([])
        """That of the latest token."""
        self._branch_depth = 0
        self._runs: Counter[tuple[Source, int]] = Counter()
        self._is_global = self._follows_command = self._lacked_argument = False
        self._in_style = False

    def enter_formula(self, is_certain: bool = True) -> None:
        """A dollar is not certain to start one: an unknown command may print it."""
        self._substituter.in_formula = True
        self.scopes.open(_FORMULA, is_argument=not is_certain)

    def leave_formula(self, was_closed: bool = True) -> None:
        self._substituter.in_formula = False
        if was_closed:
            self.scopes.close(_FORMULA)
        else:
            self.scopes.dissolve(_FORMULA)

    def skip(self, text: str) -> bool:
        """Takes the token that follows the latest one, if it is this with no blank before it."""
        token = self._stream.peek()
        return bool(token and token.after == "nothing" and self._stream.skip(text))

    def ahead(self) -> str:
        """The source that follows the latest token."""
        return spelt(self._stream.ahead(LOOKAHEAD))

    def tokens(self, stream: Stream) -> Iterator[Token]:
        while token := stream.take():
            self._stream, text = stream, token.text
            if text[0] not in "\\{}%&" and text not in self.scopes.macros:
                touches = stream.next == "{" and stream.ahead(1)[0].after == "nothing"
                is_star = text == "*" and self._follows_command
                self._follows_command = touches or is_star or text == "]"
                yield token
                continue
            try:
                if not self._substituter.substitute(token, stream):
                    yield from self._step(token, stream)
            except UnclosedError:
                self._lacked_argument = self._follows_command = True
                yield token.refused(f"an argument of {text} is missing, or never closed.")
            except NotationError:
                raise
            except InputError as error:
                raise NotationError(str(error), token) from None
            except RecursionError:
                raise NotationError("the macros are nested too deeply.", token) from None

    def _step(self, token: Token, stream: Stream) -> Iterator[Token]:
        name = token.text
        if name == EITHER:
            yield from self._branches(token, stream)
        elif token.problem:
            if token.problem.endswith(RUNAWAY) and (macro := self.scopes.macros.get(name)):
                self._distrust_all(token, macro.body)
                if "@" in name and name not in prelude():  # A package's loop costs only once.
                    self.scopes.define(name, opaque(name, token, "is recursive"), is_global=True)
            self._lacked_argument = self._follows_command = True
            yield token
        elif name in (r"\global", r"\long", r"\protected", r"\outer"):
            self._is_global |= name == r"\global"
            return
        elif name in DEFINING or name in _COPYING:
            self._definition(token, stream)
            self._follows_command = False
        elif name in (r"\begin", r"\end"):
            environment = joined(self._substituter.substituted(stream.argument()))
            stream.push([token.saying(f"{name}{{{environment}}}")])
        elif edge := _ENVIRONMENT.fullmatch(name):
            yield from self._environment(token, edge[1], edge[2], stream)
        else:
            yield from self._other(token, stream)
        self._is_global = False

    def _other(self, token: Token, stream: Stream) -> Iterator[Token]:
        name, groups, closed = token.text, self.scopes.groups, None
        if name in ("{", r"\begingroup"):
            self.scopes.open(name, name == "{" and self._follows_command and not token.final)
        elif name in ("}", r"\endgroup"):
            closed = self.scopes.close("{" if name == "}" else r"\begingroup")
        elif name in ("&", "\\\\") and self._substituter.in_formula:
            if (
                groups
                and groups[-1].opener != "{"
                and (cell := self.scopes.close(groups[-1].opener))
            ):
                self.scopes.open(cell.opener, cell.is_argument)
        elif name in standard.ARGUMENTS:
            self._brace_macros(token, stream)
        elif standard.MAY_DEFINE.fullmatch(name):
            self._distrust_next(token, stream)
        takes_argument = is_command(name) and name not in standard.SWITCHES
        self._follows_command = takes_argument or bool(closed and closed.is_argument)
        yield token

    def _brace_macros(self, command: Token, stream: Stream) -> None:
        with suppress(UnclosedError), stream.attempt():
            arguments = [stream.braced() for _ in range(standard.ARGUMENTS[command.text])]
            for each in reversed(arguments):
                macro = self._substituter.macro(each[0])
                stream.push(braces(each[0], each) if macro and not macro.parameters else each)
        self._substituter.spend(command, stream.reread)
        stream.reread = 0

    @property
    def _is_certain(self) -> bool:
        return not (self._in_style or self._branch_depth)

    def _branches(self, token: Token, stream: Stream) -> Iterator[Token]:
        """In a formula only their effects count, and the token says why it is unread."""
        outcomes: list[tuple[Meanings, list[Group]]] = []
        refusal, was_global = token._replace(inside=(), text=r"\ifx"), self._is_global
        self._lacked_argument = False
        self._branch_depth += 1
        try:
            for branch in token.inside:
                yield refusal
                is_muted, self._is_global = self._substituter.in_formula, was_global
                self._follows_command = False
                with self.scopes.branch(outcomes):
                    self._substituter.spend(token, len(branch.inside))
                    self._runs[token.source, token.offset] += 1
                    is_loop = self._runs[token.source, token.offset] > MAX_BRANCHES
                    if is_loop or self._branch_depth > MAX_BRANCH_DEPTH:
                        self._distrust_all(token, branch.inside)
                        continue
                    for each in self.tokens(Stream(branch.inside)):
                        if not is_muted or each.text in standard.CLOSERS.values():
                            yield each
        finally:
            self._branch_depth -= 1
        self.scopes.merge(outcomes)
        if self._lacked_argument:
            self._distrust_next(token, stream)
        self._follows_command = True
        yield refusal

    def _environment(self, token: Token, edge: str, name: str, stream: Stream) -> Iterator[Token]:
        code = token.saying(f"\\{name}" if edge == "begin" else rf"\end{name}")
        is_own = name not in standard.DISPLAYS and f"\\{name}" in self.scopes.macros
        has_code = is_own and not token.final and code.text in self.scopes.macros
        if edge == "end" and has_code:
            stream.push([code, token._replace(final=True)])
            return
        if edge == "begin":
            self.scopes.open(name)
        else:
            self.scopes.close(name)
        self._follows_command = False
        if not (is_own and self._substituter.in_formula):
            yield token
        stream.push([code] if has_code else [])

    def _definition(self, definer: Token, stream: Stream) -> None:
        try:
            with stream.attempt() as taken:
                read = self._copy if definer.text in _COPYING else DEFINING[definer.text]
                found = read(definer, stream)
        except UnclosedError:
            self._substituter.spend(definer, len(taken))
            if self._is_certain and joined(taken).count("{") > joined(taken).count("}"):
                raise InputError(f"an argument of {definer.text} is never closed.") from None
            raise
        for name, macro in found:
            if name.text.startswith("#"):  # The name was an argument that is not followed.
                raise UnclosedError
            if macro.problem and not macro.alternatives:  # What its body does still counts.
                macro = replace(macro, alternatives=(Macro(definer, macro.body),))
            if definer.text.endswith(("edef", "xdef")):
                macro = replace(macro, body=tuple(self._substituter.substituted(macro.body)))
            self._define(name, macro, definer)

    def _copy(self, definer: Token, stream: Stream) -> Definitions:
        is_plain = definer.text == r"\let"
        name = stream.single() if is_plain else Stream(stream.argument()).single()
        stream.skip("=")
        original = stream.single() if is_plain else Stream(stream.argument()).single()
        own = Macro(definer, (original._replace(final=True),), problem=original.problem)
        return [(name, self._substituter.macro(original) or own)]

    def _define(self, token: Token, macro: Macro, definer: Token) -> None:
        name, verb = token.text, definer.text.lower()
        before = self.scopes.macros.get(name)
        if name == UNKNOWN_NAME:
            if token.words != ".*" or not self._in_style:
                pattern = re.compile(rf"\\{token.words}")
                for each in [*filter(pattern.fullmatch, self.scopes.macros)]:
                    self._distrust(each, definer.saying(r"\csname"), is_global=True)
            return
        in_style = self._in_style or definer.source.name.endswith(standard.STYLES)
        if name in standard.FIXED or (in_style and _sets_type(name, macro)):
            return
        if not is_command(name):
            if not definer.source.text.startswith(definer.text, definer.offset):
                return  # A macro does it for its own purposes, such as a listing.
            macro = opaque(name, definer, "makes a character active")
        is_defined = before and before.copied not in (r"\relax", r"\undefined", r"\@undefined")
        meaning: Macro | None = macro
        if verb.startswith(r"\provide") and (
            is_defined or (not before and name in standard.STANDARD)
        ):
            meaning = either(name, [before, macro]) if before and before.is_tentative else before
        elif verb.startswith(r"\new") and before and is_defined and _is_surely_defined(before):
            why = f"is unclear, since LaTeX refuses a second {definer.text}"
            meaning = either(name, [before, macro], why)
        is_global = self._is_global or verb.endswith(("gdef", "xdef"))
        self._substituter.spend(definer, len(self.scopes.groups) if is_global else 0)
        self.scopes.define(name, meaning, is_global)

    def _distrust(self, name: str, cause: Token, is_global: bool = False) -> None:
        before = self.scopes.macros.get(name)
        is_standard = name in standard.STANDARD and "ommand" in cause.text
        if (before or is_standard) and name not in prelude():
            macro = opaque(name, cause, f"may be changed by {cause.text} ({cause.place})")
            alternatives = (before.alternatives if before.problem else (before,)) if before else ()
            self.scopes.define(name, replace(macro, alternatives=alternatives), is_global)

    def _distrust_next(self, command: Token, stream: Stream) -> None:
        """A name of expl3, such as \\cs_set:Npn, is several tokens here."""
        following = stream.ahead(10)
        is_expl3 = any(each.text == "_" for each in following[:1])
        names = (
            x.text for x in following if (is_command(x.text) if is_expl3 else x.text not in "*{")
        )
        if not self._substituter.in_formula and is_command(name := next(names, "")):
            self._distrust(name, command, self._is_global or command.text.startswith(r"\g"))

    def _distrust_all(self, cause: Token, tokens: Sequence[Token]) -> None:
        """What these tokens, which are not run, are seen to define."""
        for definer, name in pairwise(each for each in tokens if each.text not in "*{"):
            if definer.text in DEFINING or definer.text in _COPYING:
                self._distrust(name.text, cause.saying(definer.text))

    def _exists(self, name: str) -> bool | None:
        """A formula by itself has no files."""
        return None


def _is_surely_defined(macro: Macro) -> bool:
    return bool(macro.definer.source.name) and not (macro.is_tentative or macro.problem)


def _sets_type(name: str, macro: Macro) -> bool:
    """Whether a style file's definition is its own version of a part of LaTeX or TeX."""
    if name in (r"\[", r"\]", r"\(", r"\)"):
        return any(sign in joined(macro.body) for sign in ("$", "@", "math"))
    followed = DEFINING, prelude(), standard.LAYOUT, standard.FIXED_IN_STYLES
    return any(name in each for each in followed) or not is_command(name)
