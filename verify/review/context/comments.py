"""What the `% certiform:` comments declare and give. They win over the prose."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

from certiform.verify.errors import InputError
from certiform.verify.language.files import marks
from certiform.verify.language.kinds import kind_of
from certiform.verify.language.syntax import Node, NotationError, name
from certiform.verify.language.tex.formulas import assumed
from certiform.verify.language.tex.source.document import Display
from certiform.verify.language.tex.tokens import Token
from certiform.verify.language.text.grammar import parse
from certiform.verify.language.text.tokens import is_latex
from certiform.verify.review.context.formulas import head_of, is_kind
from certiform.verify.review.entries import Entry

_KINDS = {"sequence": "real", "noise": "vector", "any_function": "function"}
_KINDS |= {word: word for word in ("real", "integer", "vector", "matrix")}
_CLASSES = {
    "smooth_convex": (("smooth", 0), ("convex", None)),
    "smooth_strongly_convex": (("strongly_convex", 0), ("smooth", 1)),
}
"""The properties that make up a class, each with the place of its parameter."""


class Comments:
    def __init__(self, warnings: list[str]) -> None:
        self._warnings = warnings
        self._defaults: dict[int, dict[str, Any]] = {}
        self._made: dict[tuple[str, str], list[Entry]] = {}
        self.of: dict[Entry, list[Entry]] = {}
        """Those in force at each link."""

    def read(self, display: Display, links: Sequence[Entry]) -> list[Entry]:
        """It gives the new entries. The display's own `given` become conditions of its links."""
        comments, count = [*display.marks, *display.defaults[-1:]], len(self._made)
        if not comments:
            return []
        try:
            keys = marks.keys_at(display, self._defaults)
            own = marks.listed(marks.keys_of(display.marks).get("given", []))
            found = [
                x
                for each in keys["variables"].items()
                for x in self._declared(*each, comments[0], links[0])
            ]
            for typed in (x for x in marks.listed(keys.get("given", [])) if x not in own):
                found += self._entries(
                    ("", typed), _formulas(typed, display), comments[-1], links[0]
                )
            conditions = [x for each in own for x in _formulas(each, display)]
        except InputError as error:
            self._warnings.append(f"{comments[0].place}: this comment is not used: {error}")
            found, conditions = [], []
        for each in links:
            each.conditions, self.of[each] = [*each.conditions, *conditions], found
        return [x for each in [*self._made.values()][count:] for x in each]

    def _declared(self, variable: str, typed: object, at: Token, link: Entry) -> list[Entry]:
        kind, subject = kind_of(str(typed)), name(variable, at)
        arguments = parse(f"f{kind.arguments} = 0").args[0].args[1:] if kind.arguments else ()
        if kind.indexed:
            subject = Node("index", at, (subject, name("i", at)), "_", f"{variable}_i")
        if kind.word in _KINDS:
            nodes = [Node("kind", at, (subject, *arguments), _KINDS[kind.word])]
        elif kind.word in _CLASSES:
            parts = ((x, [] if y is None else arguments[y : y + 1]) for x, y in _CLASSES[kind.word])
            nodes = [Node("property", at, (subject, *own), word) for word, own in parts]
        else:
            nodes = [Node("property", at, (subject, *arguments), kind.word)]
        nodes += [Node("property", at, (subject,), "random")] * kind.is_random
        return self._entries((variable, str(typed)), nodes, at, link)

    def _entries(
        self, key: tuple[str, str], nodes: Sequence[Node], at: Token, link: Entry
    ) -> list[Entry]:
        typed = ": ".join(filter(None, key))
        made = [Entry(at, "assumption", each, link.passage, words=typed) for each in nodes]
        return self._made.setdefault(key, made)


def _formulas(typed: object, display: Display) -> list[Node]:
    if not is_latex(text := str(typed)):
        with suppress(NotationError):
            return [parse(text)]
    return assumed(text, display.macros)


def without_overruled(entries: Iterator[Entry], comments: Sequence[Entry]) -> Iterator[Entry]:
    """Without the kinds and the properties that the prose gives to a declared name."""
    declared = {*map(_declared_in, comments)} - {""}
    return (each for each in entries if _declared_in(each) not in declared) if declared else entries


def _declared_in(entry: Entry) -> str:
    node = entry.formula
    is_class = (
        node and node.op == "property" and node.text.endswith(("convex", "smooth", "lipschitz"))
    )
    head = head_of(node.args[0]) if node and node.args and (is_class or is_kind(node)) else None
    return head.stem if head else ""
