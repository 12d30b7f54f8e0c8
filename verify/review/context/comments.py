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
from certiform.verify.review.entries import Entry, Passage

_KINDS = {"sequence": "real", "noise": "vector", "any_function": "function"}
_KINDS |= {word: word for word in ("real", "integer", "vector", "matrix")}
_CLASSES = {
    "smooth_convex": {"smooth": (0, 1), "convex": (0, 0)},
    "smooth_strongly_convex": {"strongly_convex": (0, 1), "smooth": (1, 2)},
}
"""The properties that make up a class, each with the range of the parameters that it takes."""


class Comments:
    def __init__(self, warnings: list[str]) -> None:
        self._warnings, self._passage = warnings, Passage("text")
        self._defaults: dict[int, dict[str, Any]] = {}
        self._made: dict[str, list[Entry]] = {}
        """By what is typed, since a default comes up again at each display."""
        self._fresh: list[Entry] = []
        self.of: dict[Entry, list[Entry]] = {}
        """Those in force at an entry."""

    def of_display(self, display: Display, links: Sequence[Entry]) -> list[Entry]:
        """It gives the new entries. The display's own `given` become conditions of its links."""
        found, own = self._read(display)
        for each in links:
            each.conditions = [*each.conditions, *(formula for formula, _ in own)]
            self.of[each] = [*found, *self.of.get(each, [])]
        return self._fresh

    def of_statement(self, marked: Display, passage: Passage) -> list[Entry]:
        """It gives the new entries, which hold in the statement and in its proof."""
        found, own = self._read(marked)
        given = [Entry(marked.marks[0], "assumption", x, passage, words=typed) for x, typed in own]
        passage.hypotheses += [*found, *given]
        self.of |= {each: [*given, *found] for each in (*passage.conclusions, *passage.proof)}
        return [*self._fresh, *given]

    def _read(self, display: Display) -> tuple[list[Entry], list[tuple[Node, str]]]:
        """Its variables and the default `given`; and its own `given`, each as it is typed."""
        comments, self._fresh = [*display.marks, *display.defaults[-1:]], []
        if not comments:
            return [], []
        try:
            keys = marks.keys_at(display, self._defaults)
            own = [*map(str, marks.listed(marks.keys_of(display.marks).get("given", [])))]
            declared = {
                f"{x}: {y}": _declared(x, str(y), comments[0]) for x, y in keys["variables"].items()
            }
            defaults = (str(x) for x in marks.listed(keys.get("given", [])) if x not in own)
            given = {each: _formulas(each, display) for each in defaults}
            conditions = [(x, each) for each in own for x in _formulas(each, display)]
        except InputError as error:
            self._warnings.append(f"{comments[0].place}: this comment is not used: {error}")
            return [], []
        found = [x for each in declared.items() for x in self._entries(*each, comments[0])]
        return found + [
            x for each in given.items() for x in self._entries(*each, comments[-1])
        ], conditions

    def _entries(self, typed: str, nodes: Sequence[Node], at: Token) -> list[Entry]:
        if typed not in self._made:
            self._made[typed] = [
                Entry(at, "assumption", x, self._passage, words=typed) for x in nodes
            ]
            self._fresh += self._made[typed]
        return self._made[typed]


def _declared(variable: str, typed: str, at: Token) -> list[Node]:
    kind, subject = kind_of(typed), name(variable, at)
    arguments = [*parse(f"f{kind.arguments} = 0").args[0].args[1:]] if kind.arguments else []
    if kind.indexed:
        subject = Node("index", at, (subject, name("i", at)), "_", f"{variable}_i")
    if kind.word in _KINDS:
        nodes = [Node("kind", at, (subject, *arguments), _KINDS[kind.word])]
    else:
        parts = _CLASSES.get(kind.word, {kind.word: (0, len(arguments))})
        nodes = [Node("property", at, (subject, *arguments[y:z]), x) for x, (y, z) in parts.items()]
    return nodes + [Node("property", at, (subject,), "random")] * kind.is_random


def _formulas(text: str, display: Display) -> list[Node]:
    if not is_latex(text):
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
