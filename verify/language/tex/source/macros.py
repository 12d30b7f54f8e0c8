"""A macro, the commands that define one, and how it takes its arguments."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, NamedTuple

from certiform.verify.language.tex.source.stream import Stream, UnclosedError, joined, unbraced
from certiform.verify.language.tex.tokens import MARK, Token

NO_VALUE = r"\@novalue"
"""What xparse passes for an optional argument that is left out."""
_SIZES = (r"\big", r"\Big", r"\bigg", r"\Bigg")
_BRACKETS = {"o": ("[", "]"), "g": ("{", "}")}


class Parameter(NamedTuple):
    kind: Literal["plain", "delimited", "optional", "nested", "flag", "script", "prefix", "size"]
    """The last two give no argument. Brackets of their kind may be nested in a "nested" one."""
    signs: tuple[str, ...] = ()
    default: tuple[Token, ...] | None = None


_PLAIN = Parameter("plain")


@dataclass(frozen=True, eq=False)
class Macro:
    definer: Token
    body: tuple[Token, ...] = ()
    parameters: tuple[Parameter, ...] = ()
    problem: str = ""
    """Why its meaning is not known."""
    alternatives: tuple["Macro", ...] = ()
    """The meanings that it may have, then."""
    is_tentative: bool = False
    """Whether it may also be undefined. A formula that uses it can only mean this."""

    @cached_property
    def meaning(self) -> object:
        parameters = [(x.kind, x.signs, x.default and joined(x.default)) for x in self.parameters]
        body = " ".join(token.text for token in self.body)
        return body, tuple(parameters), self.copied, self.problem and id(self)

    @property
    def is_robust(self) -> bool:
        """Whether \\edef leaves it as it is."""
        looks_ahead = any(x.kind not in ("plain", "delimited", "prefix") for x in self.parameters)
        return looks_ahead or bool(re.search("Robust|robust|(?<!ble)Document", self.definer.text))

    @property
    def copied(self) -> str:
        """The character, or the command of TeX's own, that it is a copy of."""
        return self.body[0].text if len(self.body) == 1 and self.body[0].final else ""


def opaque(name: str, definer: Token, why: str) -> Macro:
    problem = f"the definition of {name} {why}, which is not followed. Write it out."
    return Macro(definer, problem=problem)


def applied(macro: Macro, use: Token, stream: Stream) -> list[Token]:
    """The body with its arguments. Its own tokens take the place of the use."""
    taken = (_argument(each, use, stream) for each in macro.parameters)
    values = {f"#{at}": x for at, x in enumerate((x for x in taken if x is not None), 1)}
    tokens: list[Token] = []
    for token in macro.body:
        if (value := values.get(token.text)) is None:
            tokens.append(_at(use, token))
        elif value:
            tokens += [value[0]._replace(after=token.after), *value[1:]]
    return [each._replace(after="blank") for each in tokens[:1]] + tokens[1:]


def _at(use: Token, token: Token) -> Token:
    """A mark keeps itself inside, to be accounted for."""
    text = token.text[1:] if token.text.startswith("##") else token.text
    if text == MARK and not token.inside:
        token = token._replace(inside=(token,))
    return Token(text, use.source, use.offset, *token[3:])


def _argument(parameter: Parameter, use: Token, stream: Stream) -> Sequence[Token] | None:
    kind, signs, default = parameter
    if kind == "plain":
        return stream.argument()
    if kind == "delimited":
        return unbraced(stream.until(*signs))
    if kind == "flag":
        return [use.saying(r"\BooleanTrue" if stream.skip(*signs) else r"\BooleanFalse")]
    if kind == "prefix":
        if any(stream.single().text != each for each in signs):
            raise UnclosedError
        return None
    if kind == "size":
        if not stream.skip("*", *_SIZES):
            stream.optional()
        return None
    if not stream.skip(signs[0]):
        return [use.saying(NO_VALUE)] if default is None else [_at(use, x) for x in default]
    if kind == "script":
        return stream.argument()
    is_nested = kind == "nested" and signs[0] != "{"
    return unbraced(stream.until(signs[1], opener=signs[0] if is_nested else ""))


Definitions = list[tuple[Token, Macro]]


def _name(stream: Stream) -> Token:
    stream.skip("*")
    if not (tokens := stream.argument()):
        raise UnclosedError
    return tokens[0] if len(tokens) == 1 else tokens[0].saying(joined(tokens))


def _counted(name: str, definer: Token, stream: Stream) -> Macro:
    """As after \\newcommand, with no body yet."""
    count, default = joined(stream.optional() or []) or "0", stream.optional()
    if count not in tuple("0123456789"):
        return opaque(name, definer, "has no plain number of arguments")
    first = [] if default is None else [Parameter("optional", ("[", "]"), tuple(default))]
    return Macro(definer, (), (*first, *[_PLAIN] * (int(count) - len(first))))


def _specified(name: str, definer: Token, stream: Stream) -> Macro:
    """As after xparse's \\NewDocumentCommand, with no body yet."""
    kinds = Stream(stream.argument())
    try:
        return Macro(definer, (), tuple(_kinds(kinds, name)))
    except UnclosedError:
        return opaque(name, definer, "has a rare kind of argument")


def _kinds(kinds: Stream, name: str) -> Iterator[Parameter]:
    while kinds.peek():
        kind = kinds.single().text
        if kind == "m":
            yield _PLAIN
        elif kind in ("s", "t"):
            yield Parameter("flag", ("*" if kind == "s" else joined(kinds.argument()),))
        elif kind in tuple("oOgGdDrR"):
            signs = _BRACKETS.get(kind.lower()) or (kinds.single().text, kinds.single().text)
            yield Parameter("nested", signs, tuple(kinds.argument()) if kind.isupper() else None)
        elif kind == "e" and len(scripts := kinds.argument()) == 1:  # Several come in any order.
            yield Parameter("script", (scripts[0].text,))
        elif kind == "b":
            yield Parameter("delimited", (rf"\end{{{name}}}",))
        elif kind != "+":
            raise UnclosedError


Signature = Callable[[str, Token, Stream], Macro]


def _command(signature: Signature, definer: Token, stream: Stream) -> Definitions:
    name = _name(stream)
    macro = signature(name.text, definer, stream)
    return [(name, replace(macro, body=tuple(stream.argument())))]


def _environment(signature: Signature, definer: Token, stream: Stream) -> Definitions:
    """As in LaTeX, \\begin{x} runs \\x, and \\end{x} runs \\endx."""
    name = _name(stream)
    begin = signature(name.text, definer, stream)
    body = tuple(stream.argument())
    end = Macro(definer, () if definer.text.endswith("Environ") else tuple(stream.argument()))
    if definer.text.endswith("Environ") or joined(body) in (r"\comment", r"\verbatim"):
        begin = _collecting(name, replace(begin, body=body))
    else:
        taken = (x.signs[0] for x in begin.parameters if x.kind == "delimited")
        begin = replace(begin, body=(*body, *map(name.saying, taken)))
    return [(name.saying(f"\\{name.text}"), begin), (name.saying(rf"\end{name.text}"), end)]


def _collecting(name: Token, macro: Macro) -> Macro:
    """An environment that takes its content as an argument, called \\BODY."""
    end, content = name.saying(rf"\end{{{name.text}}}"), f"#{len(macro.parameters) + 1}"
    body = (each.saying(content) if each.text == r"\BODY" else each for each in macro.body)
    parameters = (*macro.parameters, Parameter("delimited", (end.text,)))
    return replace(macro, body=(*body, end), parameters=parameters)


def _hidden_environment(definer: Token, stream: Stream) -> Definitions:
    name = _name(stream)
    return [(name.saying(f"\\{name.text}"), _collecting(name, Macro(definer)))]


def _primitive(definer: Token, stream: Stream) -> Definitions:
    name = previous = stream.single()
    parameters, is_followed = [Parameter("prefix")], True
    while token := stream.peek():
        is_spaced = token.after != "nothing" and not previous.text[1:].replace("@", "a").isalpha()
        is_followed &= (previous is name or not is_spaced) and token.text != "#"
        if token.text in ("{", "}"):
            break
        previous, (kind, signs, _) = stream.single(), parameters[-1]
        if previous.text == f"#{len(parameters)}":
            parameters.append(_PLAIN)
        else:
            kind = "delimited" if parameters[1:] else kind
            parameters[-1] = Parameter(kind, (*signs, previous.text))
    body = tuple(stream.argument())
    if not is_followed:
        macro = opaque(name.text, definer, "has an argument that a blank or a brace ends")
        return [(name, replace(macro, body=body))]
    return [(name, Macro(definer, body, tuple(x for x in parameters if x != Parameter("prefix"))))]


def _operator(definer: Token, stream: Stream) -> Definitions:
    name, opening = _name(stream), (definer.saying(r"\operatorname"), definer.saying("{"))
    return [(name, Macro(definer, (*opening, *stream.argument(), definer.saying("}"))))]


def _delimiters(definer: Token, stream: Stream) -> Definitions:
    """mathtools' plain form has one argument, X has a body, and XPP has code around that too."""
    name, has_body, has_code = _name(stream), "X" in definer.text, definer.text.endswith("PP")
    macro = _counted(name.text, definer, stream) if has_body else Macro(definer, (), (_PLAIN,))
    before = stream.argument() if has_code else []
    left = definer.saying(r"\left"), *(stream.argument() or [definer.saying(".")])
    right = definer.saying(r"\right"), *(stream.argument() or [definer.saying(".")])
    after = stream.argument() if has_code else []
    inside = stream.argument() if has_body else [definer.saying("#1")]
    body = (*before, *left, *inside, *right, *after)
    return [(name, replace(macro, body=body, parameters=(Parameter("size"), *macro.parameters)))]


def _each(names: str, read: Callable[[Token, Stream], Definitions]) -> dict[str, "Definer"]:
    return {f"\\{name}": read for name in names.split()}


def _xparse(what: str) -> str:
    return " ".join(f"{verb}{what}" for verb in ("New", "Renew", "Declare", "Provide"))


Definer = Callable[[Token, Stream], Definitions]
DEFINING = {
    **_each("def gdef edef xdef protected@edef protected@xdef", _primitive),
    **_each(
        "newcommand renewcommand providecommand DeclareRobustCommand newrobustcmd renewrobustcmd",
        lambda *read: _command(_counted, *read),
    ),
    **_each(
        f"{_xparse('DocumentCommand')} {_xparse('ExpandableDocumentCommand')}",
        lambda *read: _command(_specified, *read),
    ),
    **_each(
        "newenvironment renewenvironment NewEnviron RenewEnviron",
        lambda *read: _environment(_counted, *read),
    ),
    **_each(_xparse("DocumentEnvironment"), lambda *read: _environment(_specified, *read)),
    **_each("excludecomment excludeversion lstnewenvironment", _hidden_environment),
    **_each("DeclareMathOperator", _operator),
    **_each(
        "DeclarePairedDelimiter DeclarePairedDelimiterX DeclarePairedDelimiterXPP", _delimiters
    ),
}
"""Each takes its arguments from the stream."""
