"""What each name stands for, given its kind, and the shape of each part of a formula."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from certiform.verify.language.tex.nodes import Node

NUMBERS = ("real", "integer")
_TENSOR = re.compile(r"\s*(vector|matrix|noise)\s*(?:\((.*)\))?\s*(?:sequence)?\s*")
_MAPS = re.compile(r"\s*(?:lipschitz|monotone|cocoercive)")


class Shape(NamedTuple):
    """Each size is text. That of a plain vector is empty."""

    rows: str
    columns: str

    @property
    def is_vector(self) -> bool:
        return self.columns == "1" and self.rows != "1"

    @property
    def is_matrix(self) -> bool:
        return "1" not in self


NUMBER, VECTOR, ANY_SQUARE = Shape("1", "1"), Shape("", "1"), Shape("?", "?")


def shape_of(kind: str) -> Shape:
    if not (found := _TENSOR.fullmatch(kind)):
        return NUMBER
    rows, _, columns = (each.strip() for each in (found[2] or "").partition(","))
    return Shape(rows, columns if found[1] == "matrix" else "1")


def is_sequence(kind: str) -> bool:
    return kind.rstrip().endswith("sequence")


def is_function(kind: str) -> bool:
    """Or a set, which is no value either."""
    return not (kind in NUMBERS or is_sequence(kind) or _TENSOR.fullmatch(kind))


@dataclass(frozen=True)
class Reference:
    """A variable, a value of a sequence, or an entry."""

    name: str
    index: Node | None = None
    entry: tuple[Node, ...] = ()


class Kinds:
    def __init__(self, declared: Mapping[str, str], recurring: Collection[str]) -> None:
        self.declared = declared
        self.recurring = recurring
        """The sequences that a recurrence defines."""
        self.implied: dict[str, str] = {}

    def of(self, name: str | None) -> str:
        """Empty for a name that nothing is known of."""
        return self.declared.get(name or "") or self.implied.get(name or "", "")

    def is_sequence(self, name: str | None) -> bool:
        return name in self.recurring or is_sequence(self.of(name))

    @property
    def shapes(self) -> set[Shape]:
        return {*map(shape_of, [*self.declared.values(), *self.implied.values()])} - {NUMBER}

    def reference(self, node: Node) -> Reference | None:
        if node.op == "name":
            return Reference(node.text)
        if node.op not in ("index", "pow", "apply"):
            return None
        base, script = node.args
        if node.op == "index" and node.label and self.of(node.label):
            return Reference(node.label)
        if base.label and self.is_sequence(base.label) and script.op not in ("list", "letters"):
            return Reference(base.label, script)
        if node.op != "index":
            return None
        if base.label and node.text == "_" and (entry := self.entry(base, script)):
            inner = self.reference(base)
            return Reference(base.label, entry=entry) if inner == Reference(base.label) else None
        return Reference(node.label) if node.label else None

    def entry(self, base: Node, script: Node) -> tuple[Node, ...]:
        """The indices of an entry of the base, if the script fits its shape."""
        if script.op == "letters" and script.is_word:
            return ()
        shape = self.shape(base)
        parts = script.args if script.op in ("list", "letters") else (script,)
        fits = len(parts) == 2 if shape.is_matrix else shape.is_vector and len(parts) == 1
        return parts if fits and script.text != "0" else ()

    def is_identity(self, node: Node) -> bool:
        stem = node.args[0] if node.op == "index" and node.text == "_" else node
        return stem.label == "I" and not self.of("I") and bool(self.shapes)

    def is_transpose(self, node: Node) -> bool:
        if node.op == "pow" and node.args[1].op == "name" and node.args[1].text == "T":
            return self.reference(node) is None and self.shape(node.args[0]) != NUMBER
        return node.op == "transpose"

    def shape(self, node: Node) -> Shape:
        if self.is_identity(node):
            size = node.args[1].text if node.args and not node.args[1].args else ""
            return Shape(size, size) if size else ANY_SQUARE
        if reference := self.reference(node):
            return NUMBER if reference.entry else shape_of(self.of(reference.name))
        match node.op:
            case "transpose" | "pow":
                shape = self.shape(node.args[0])
                is_turned = node.op == "transpose" or node.args[1].label == "T"
                return Shape(shape.columns, shape.rows) if is_turned else shape
            case "bracket" | "neg" | "minus" | "frac" | "expectation" | "cases":
                return self.shape(node.args[0])
            case "ranged":
                return self.shape(node.args[-1])
            case "add":
                return self.common([*map(self.shape, node.args)])
            case "mul":
                return self.product([*map(self.shape, node.args)])
            case "grad" | "prox" | "proj":
                return self._vector_like(node.args[-1])
            case "apply" if _MAPS.match(self.of(node.args[0].label)):
                return self._vector_like(node.args[-1])
        return NUMBER

    def _vector_like(self, point: Node) -> Shape:
        return shape if (shape := self.shape(point)).is_vector else VECTOR

    @staticmethod
    def common(shapes: list[Shape]) -> Shape:
        """Of a sum, in which a zero or an identity takes its shape from the rest."""
        known = (each for each in shapes if each not in (NUMBER, ANY_SQUARE))
        return next(known, ANY_SQUARE if ANY_SQUARE in shapes else NUMBER)

    @staticmethod
    def product(shapes: list[Shape]) -> Shape:
        total = NUMBER
        for shape in shapes:
            if total in (NUMBER, ANY_SQUARE) and shape != NUMBER:
                total = shape
            elif total.is_vector and shape.is_vector:
                total = NUMBER
            elif shape not in (NUMBER, ANY_SQUARE):
                total = Shape(total.rows, shape.columns)
        return total
