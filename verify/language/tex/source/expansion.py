"""Follows macros, conditionals and inputs, as far as that is certain without running TeX."""

import operator
import re
from collections.abc import Iterator, Mapping

from certiform.verify.errors import InputError
from certiform.verify.language.tex.source.inputs import Folder
from certiform.verify.language.tex.source.macros import (
    DEFINING,
    Macro,
    Stream,
    UnclosedError,
    applied,
    definitions,
)
from certiform.verify.language.tex.tokens import MARK, Source, TexError, Token, spelt

MAX_EXPANSIONS = 10_000
"""Of macros, for one use in the source."""
MAX_TOKENS = 1_000_000
"""That macros give, in a whole document."""

_COPYING = (r"\let", r"\LetLtxMacro", r"\NewCommandCopy")
_INPUTS = (r"\input", r"\include", r"\subfile", r"\import", r"\subimport")
_PACKAGES = {r"\usepackage": ".sty", r"\RequirePackage": ".sty", r"\documentclass": ".cls"}
_TRUTHS = {r"\iftrue": True, r"\iffalse": False, r"\ifmmode": True}
_COMPARISONS = {"=": operator.eq, "<": operator.lt, ">": operator.gt}
_FIXED = (r"\left", r"\right", r"\label", r"\begin{document}", r"\end{document}")
"""Redefining these changes only how the page looks."""


def expanded(source: Source, macros: Mapping[str, Macro]) -> list[Token]:
    """A formula that is pasted, or typed in a comment. Pass `{}` for no macros."""
    return [each for each in Expander(macros).tokens(Stream(source)) if each.text != MARK]


class Expander:
    def __init__(self, macros: Mapping[str, Macro], folder: Folder | None = None) -> None:
        self.macros = dict(macros)
        self._folder = folder
        self._streams: list[Stream] = []
        self._shadowed: list[dict[str, Macro | None]] = []
        """For each open group, the meanings that come back when it closes."""
        self._certain: list[bool] = []
        """For each open conditional, whether its outcome is known. If not, all of it is read."""
        self._in_preamble = self._global = False
        self._expansions = self._given = 0
        self._awaited = [0]
        """At each depth of braces, how many arguments a fraction has yet to take."""

    def tokens(self, stream: Stream) -> Iterator[Token]:
        self._streams.append(stream)
        while self._streams:
            stream = self._streams[-1]
            if not stream.pending:
                self._expansions = 0
            if (token := stream.take()) is None:
                self._streams.pop()
                continue
            try:
                kept = self._step(token, stream)
            except UnclosedError:
                raise TexError(f"an argument of {token.text} is never closed.", token) from None
            except InputError as error:
                raise TexError(str(error), token) from None
            if kept:
                self._count_arguments(kept.text)
                yield kept

    def _count_arguments(self, text: str) -> None:
        awaited = self._awaited
        if text == "}" and awaited[1:]:
            awaited.pop()
        elif text.endswith(("frac", "binom")) and text.startswith("\\"):
            awaited[-1] = 2
        elif awaited[-1]:
            awaited[-1] = max(awaited[-1] - (len(text) if text.isalpha() else 1), 0)
        if text == "{":
            awaited.append(0)

    def _step(self, token: Token, stream: Stream) -> Token | None:
        """The token, unless it is used up."""
        name = token.text
        if not name.startswith("\\") and name not in ("{", "}"):
            return token
        macro = None if token.final else self.macros.get(name)
        if macro and not macro.problem:
            self._expand(macro, token, stream)
        elif _is_conditional(name, stream):
            return self._conditional(token, stream)
        elif macro:
            return token.refused(macro.problem)
        elif name in (r"\else", r"\fi") and self._certain:
            return self._branch_end(token, stream)
        elif not (self._definition(token, stream) or self._file(name, stream)):
            self._group(name)
            return token
        return None

    def _expand(self, macro: Macro, use: Token, stream: Stream) -> None:
        tokens = applied(macro, use, stream)
        if self._awaited[-1] and not macro.arguments:  # A fraction takes the macro whole.
            tokens = [use.saying("{"), *tokens, use.saying("}")]
        self._expansions += 1
        self._given += len(tokens)
        if self._expansions > MAX_EXPANSIONS or self._given > MAX_TOKENS:
            raise InputError(
                f"the macro {use.text} is recursive, or expands too far. The limits are "
                f"{MAX_EXPANSIONS:,} expansions for one use, and {MAX_TOKENS:,} tokens in all."
            )
        stream.push(tokens)

    def _definition(self, token: Token, stream: Stream) -> bool:
        name = token.text
        flag = re.fullmatch(r"\\(\w+)(true|false)", name)
        if name == r"\global":
            self._global = True
            return True
        if name in DEFINING:
            found = definitions(token, stream)
            if name.lower().startswith(r"\provide"):
                found = {key: each for key, each in found.items() if key not in self.macros}
        elif name in _COPYING:
            copy = spelt(stream.argument())
            stream.skip("=")
            original = stream.argument()
            own = Macro(tuple(each._replace(final=True) for each in original))
            found = {copy: self.macros.get(spelt(original), own)}
        elif name == r"\newif":
            found = {spelt(stream.argument()): Macro((token.saying(r"\iffalse"),))}
        elif flag and rf"\if{flag[1]}" in self.macros:
            found = {rf"\if{flag[1]}": Macro((token.saying(rf"\if{flag[2]}"),))}
        else:
            return False
        for key in found.keys() - _FIXED:
            self._define(key, found[key], self._global or name in (r"\gdef", r"\xdef"))
        self._global = False
        return True

    def _define(self, name: str, macro: Macro, is_global: bool) -> None:
        """In a preamble, braces are the argument of some command, which may or may not run it."""
        before = self.macros.get(name)
        is_doubtful = not all(self._certain) or (self._in_preamble and self._shadowed)
        if is_doubtful and before and before.meaning != macro.meaning:
            problem = f"which definition of {name} holds depends on a condition. Keep one of them."
            macro = Macro(problem=problem)
        if is_global:
            for group in self._shadowed:
                group.pop(name, None)
        elif self._shadowed and not self._in_preamble:
            self._shadowed[-1].setdefault(name, before)
        self.macros[name] = macro

    def _group(self, name: str) -> None:
        if name == r"\begin{document}":
            self._in_preamble = False
            self._shadowed.clear()
            self._certain.clear()
        elif name == r"\end{document}":
            self._streams.pop()
        elif name in ("{", r"\begingroup", r"\[") or name.startswith(r"\begin{"):
            self._shadowed.append({})
        elif self._shadowed and (name in ("}", r"\endgroup", r"\]") or name.startswith(r"\end{")):
            for key, before in self._shadowed.pop().items():
                self.macros.pop(key, None)
                self.macros |= {key: before} if before else {}

    def _file(self, name: str, stream: Stream) -> bool:
        if self._folder is None:
            return False
        if name == r"\endinput" and all(self._certain):
            self._streams.pop()
        elif name in _INPUTS:
            folder = f"{self._file_name(stream)}/" if name.endswith("import") else ""
            opened = self._folder.input(folder + self._file_name(stream), self._streams)
            self._streams += [opened] if opened else []
        elif name in _PACKAGES:
            self._in_preamble |= name == r"\documentclass"
            stream.optional()
            for package in reversed(self._file_name(stream).split(",")):
                opened = self._folder.package(package.strip() + _PACKAGES[name], self._streams)
                self._streams += [opened] if opened else []
        else:
            return False
        return True

    def _file_name(self, stream: Stream) -> str:
        if stream.peek() == "{":
            tokens = stream.argument()
        else:
            tokens = []
            while token := stream.take():
                if tokens and (token.after != "nothing" or token.text.startswith("\\")):
                    stream.push([token])
                    break
                tokens.append(token)
        return spelt(x for token in tokens for x in self._value(token)).strip('"')

    def _value(self, token: Token) -> tuple[Token, ...]:
        macro = self.macros.get(token.text)
        if macro is None or macro.problem or macro.arguments:
            return (token,)
        return tuple(each._replace(after="nothing") for each in macro.body)

    def _conditional(self, token: Token, stream: Stream) -> Token | None:
        truth = _TRUTHS.get(token.text)
        if token.text == r"\ifnum":
            left, sign, right = self._number(stream), stream.take(), self._number(stream)
            if left and right and sign and sign.text in _COMPARISONS:
                truth = _COMPARISONS[sign.text](int(left), int(right))
        elif token.text == r"\ifdefined":
            truth = spelt(stream.argument()) in self.macros or None
        elif token.text == r"\ifx":
            stream.take()
            stream.take()
        if truth is None:
            self._certain.append(False)
            return token
        if truth or _skipped(stream, r"\else", r"\fi") == r"\else":
            self._certain.append(True)
        return None

    def _number(self, stream: Stream) -> str:
        """Its digits, or nothing if it is not written out."""
        digits = "".join(x.text for token in stream.argument() for x in self._value(token))
        while stream.peek().isdecimal():
            digits += spelt(stream.argument())
        return digits if re.fullmatch("[0-9]{1,9}", digits) else ""

    def _branch_end(self, token: Token, stream: Stream) -> Token | None:
        is_certain = self._certain[-1]
        if is_certain and token.text == r"\else":
            _skipped(stream, r"\fi")
        if is_certain or token.text == r"\fi":
            self._certain.pop()
        return None if is_certain else token


def _is_conditional(name: str, stream: Stream) -> bool:
    """One of TeX's own, which ends at \\fi. Those of packages take their branches in braces."""
    if name in _TRUTHS:
        return True
    return name.startswith(r"\if") and name != r"\iff" and stream.peek() != "{"


def _skipped(stream: Stream, *ends: str) -> str:
    """Drop a branch, and return the command that ends it."""
    depth = 0
    while token := stream.take():
        if depth == 0 and token.text in ends:
            return token.text
        if token.text == r"\newif":
            stream.take()
        elif token.text == r"\fi":
            depth -= 1
        elif _is_conditional(token.text, stream):
            depth += 1
    raise InputError(r"this conditional has no \fi.")
