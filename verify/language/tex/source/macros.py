"""A stream of tokens to take arguments from, and the ways in which a macro is defined."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from certiform.verify.language.tex.tokens import Source, Token, lex, spelt

_PROGRAMMING = re.compile(
    r"\\(?:.*@.*|csname|expandafter|futurelet|aftergroup|loop|mathchoice|mathpalette"
    r"|if|ifx|ifcat|ifnum|ifdim|ifcase|ifodd|ifthenelse|If[A-Z]\w+)"
)


@dataclass(frozen=True)
class Macro:
    body: tuple[Token, ...] = ()
    arguments: int = 0
    default: tuple[Token, ...] | None = None
    """Of the first argument, if that is optional."""
    sized: bool = False
    """Whether a star or a size may come first, as for a paired delimiter."""
    problem: str = ""
    """Why it is not expanded."""

    @property
    def meaning(self) -> object:
        default = None if self.default is None else spelt(self.default)
        return [token.text for token in self.body], self.arguments, default, self.problem


class Stream:
    """The tokens of one file, with those of the macros that are being expanded in front."""

    def __init__(self, source: Source, path: Path | None = None) -> None:
        self.path = path
        self.pending: list[Token] = []
        """The next one is last."""
        self._rest = lex(source)

    def take(self) -> Token | None:
        return self.pending.pop() if self.pending else next(self._rest, None)

    def push(self, tokens: Sequence[Token]) -> None:
        self.pending += reversed(tokens)

    def peek(self) -> str:
        token = self.take()
        self.push([token] if token else [])
        return token.text if token else ""

    def skip(self, text: str) -> bool:
        return self.peek() == text and self.take() is not None

    def argument(self) -> list[Token]:
        """What is in the next braces, or else the next character or command."""
        if self.peek() in ("}", "") or (token := self.take()) is None:
            return []
        if token.text == "{":
            return list(self._until("}"))
        if token.text.isalpha() and token.text[1:]:
            self.push([token._replace(text=token.text[1:], after="nothing")])
            return [token._replace(text=token.text[:1])]
        return [token]

    def optional(self) -> list[Token] | None:
        return list(self._until("]")) if self.skip("[") else None

    def _until(self, closer: str) -> Iterator[Token]:
        depth = 0
        while (token := self.take()) and (depth > 0 or token.text != closer):
            depth += {"{": 1, "}": -1}.get(token.text, 0)
            yield token
        if token is None:
            raise UnclosedError


class UnclosedError(Exception):
    """The file ends inside an argument."""


def definitions(command: Token, stream: Stream) -> dict[str, Macro]:
    """What a command of `DEFINING` defines. Its arguments are taken from the stream."""
    stream.skip("*")
    name = spelt(stream.argument())
    return DEFINING[command.text](name, command, stream)


def _checked(name: str, macro: Macro) -> Macro:
    for token in macro.body:
        if _PROGRAMMING.fullmatch(token.text):
            return _opaque(name, f"uses {token.text}")
    return macro


def _opaque(name: str, why: str) -> Macro:
    return Macro(problem=f"the definition of {name} {why}, which is not followed. Write it out.")


def _command(name: str, _: Token, stream: Stream) -> dict[str, Macro]:
    count, default = spelt(stream.optional() or []) or "0", stream.optional()
    body = tuple(stream.argument())
    if not re.fullmatch("[0-9]", count):
        return {name: _opaque(name, "has no plain number of arguments")}
    macro = Macro(body, int(count), None if default is None else tuple(default))
    return {name: _checked(name, macro)}


def _environment(name: str, command: Token, stream: Stream) -> dict[str, Macro]:
    """One that holds a display is expanded. Any other, such as a lemma, keeps its name."""
    begin, end = rf"\begin{{{name}}}", rf"\end{{{name}}}"
    found = _command(begin, command, stream) | {end: Macro(tuple(stream.argument()))}
    opening = re.compile(r"\\\[|\\begin\{(?:equation|align|gather|multline|eqnarray).*")
    return found if any(opening.fullmatch(each.text) for each in found[begin].body) else {}


def _primitive(name: str, command: Token, stream: Stream) -> dict[str, Macro]:
    parameters = []
    while stream.peek() != "{" and (token := stream.take()):
        parameters.append(token.text)
    body = tuple(stream.argument())
    if parameters != [f"#{count}" for count in range(1, len(parameters) + 1)]:
        return {name: _opaque(name, "has delimited arguments")}
    if command.text in (r"\edef", r"\xdef") and any(x.text.startswith("\\") for x in body):
        return {name: _opaque(name, f"uses {command.text}")}
    return {name: _checked(name, Macro(body, len(parameters)))}


def _document_command(name: str, _: Token, stream: Stream) -> dict[str, Macro]:
    kinds, body = "".join(token.text for token in stream.argument()), tuple(stream.argument())
    if set(kinds) - {"m"}:
        return {name: _opaque(name, "has optional arguments")}
    return {name: _checked(name, Macro(body, len(kinds)))}


def _operator(name: str, command: Token, stream: Stream) -> dict[str, Macro]:
    opening = command.saying(r"\operatorname"), command.saying("{")
    return {name: Macro((*opening, *stream.argument(), command.saying("}")))}


def _delimiters(name: str, command: Token, stream: Stream) -> dict[str, Macro]:
    left = command.saying(r"\left"), *stream.argument()
    right = command.saying(r"\right"), *stream.argument()
    return {name: Macro((*left, command.saying("#1"), *right), 1, sized=True)}


def _unfollowed(name: str, command: Token, _: Stream) -> dict[str, Macro]:
    return {name: _opaque(name, f"uses {command.text}")}


DEFINING = {
    **dict.fromkeys((r"\newcommand", r"\renewcommand", r"\providecommand"), _command),
    **dict.fromkeys((r"\DeclareRobustCommand", r"\newrobustcmd", r"\renewrobustcmd"), _command),
    **dict.fromkeys((r"\def", r"\gdef", r"\edef", r"\xdef"), _primitive),
    **dict.fromkeys((r"\newenvironment", r"\renewenvironment"), _environment),
    **{rf"\{x}DocumentCommand": _document_command for x in ("New", "Renew", "Declare", "Provide")},
    r"\DeclareMathOperator": _operator,
    r"\DeclarePairedDelimiter": _delimiters,
    **dict.fromkeys((r"\DeclarePairedDelimiterX", r"\DeclarePairedDelimiterXPP"), _unfollowed),
}


def applied(macro: Macro, use: Token, stream: Stream) -> list[Token]:
    """The body with its arguments. Its own tokens take the place of the use."""
    if macro.sized and not stream.skip("*"):
        stream.optional()
    arguments: list[Sequence[Token]] = []
    if macro.default is not None:
        given = stream.optional()
        arguments.append([_at(use, each) for each in macro.default] if given is None else given)
    arguments += [stream.argument() for _ in range(macro.arguments - len(arguments))]
    values = {f"#{count}": each for count, each in enumerate(arguments, 1)}
    tokens: list[Token] = []
    for token in macro.body:
        if token.text in values:
            tokens += values[token.text]
        else:
            inner = token.text[1:] if token.text.startswith("##") else token.text
            tokens.append(_at(use, token._replace(text=inner)))
    return [each._replace(after="blank") for each in tokens[:1]] + tokens[1:]


def _at(use: Token, token: Token) -> Token:
    return token._replace(source=use.source, offset=use.offset)
