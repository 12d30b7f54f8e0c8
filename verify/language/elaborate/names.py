"""What each name of a claim stands for, and how that is known."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import count
from typing import Literal, NamedTuple

from certiform.verify.kernel.building import ONE, variable
from certiform.verify.kernel.terms import Symbol, Term
from certiform.verify.language.kinds import MAPS, SORTS, Kind
from certiform.verify.language.spelling import COUNTERS
from certiform.verify.language.syntax import Node, Prose

Shape = tuple[Term, ...]
"""Rows and columns, or nothing for a number."""
Evidence = Literal["declared", "default", "symbol", "recurrence", "prose", "notation", "statement"]
"""A default is declared for many displays. To a step, the statement has settled every name."""
SEQUENCE = Kind("sequence", indexed=True)
_UNKNOWN = "unknown size "
_UNKNOWNS = count()


@dataclass(frozen=True)
class Context:
    """What depends on where a claim was typed."""

    implicit: bool = True
    """Whether names need no declaration."""
    declaration: str = 'variables = {{ {name} = "{kind}" }}'
    """How the user declares a variable, for messages."""
    defaults: Collection[str] | None = None
    """In a paper: the names that only a default declares. Unused names then bring no hypothesis."""
    prose: Prose = field(default_factory=dict)
    is_printed: bool = False
    """Text that a printer wrote is taken as it stands, and has no limits."""

    def declare(self, name: str, kind: str) -> str:
        if self.declaration.startswith("--") and kind not in SORTS:
            return f"--var {name}:{kind}" if kind.isalpha() else f'--var "{name}:{kind}"'
        return self.declaration.format(name=name, kind=kind)


class Meaning(NamedTuple):
    kind: Kind
    evidence: Evidence
    shape: Shape = ()
    """Of each value. That of a function, a map or a set is the shape of its points."""


class Reference(NamedTuple):
    """A variable, a value of a sequence, or an entry of either."""

    name: str
    indices: tuple[Node, ...] = ()
    places: tuple[Node, ...] = ()


class Names:
    """A name that has no meaning here is a real number."""

    def __init__(self, context: Context, dimension: Term) -> None:
        self.context = context
        self.dimension = dimension
        """Of the vectors that have no other."""
        self.meanings: dict[str, Meaning] = {}
        self.parameters: dict[str, tuple[Node, ...]] = {}
        """Of the class of each function and map."""
        self.recurrent: set[str] = set()
        """The sequences that a recurrence defines."""
        self._sizes: dict[Term, Term] = {}
        self._own_sizes: dict[Node, Term] = {}

    def settled(self, symbols: Iterable[Symbol]) -> "Names":
        """For the steps of a statement that has these symbols. They can change none of them."""
        other = Names(replace(self.context, prose={}), self.dimension)
        meanings = {
            name: Meaning(Kind(sort), "statement") for name, sort in symbols if sort in SORTS
        }
        other.meanings = meanings | {
            x: y._replace(evidence="statement") for x, y in self.meanings.items()
        }
        other._sizes, other.recurrent = dict(self._sizes), self.recurrent
        return other

    def word(self, name: str) -> str:
        """The first word of its kind, if it has a meaning."""
        return self.meanings[name].kind.word if name in self.meanings else ""

    def evidence(self, name: str) -> Evidence | None:
        return self.meanings[name].evidence if name in self.meanings else None

    def is_declared(self, name: str) -> bool:
        return self.evidence(name) in ("declared", "default", "statement")

    def is_sequence(self, name: str) -> bool:
        return name in self.meanings and self.meanings[name].kind.indexed and not self.is_map(name)

    def is_family(self, name: str) -> bool:
        return self.is_map(name) and self.meanings[name].kind.indexed

    def is_random(self, name: str) -> bool:
        """By its declaration."""
        return name in self.meanings and self.meanings[name].kind.is_random

    @property
    def has_random(self) -> bool:
        return any(each.kind.is_random for each in self.meanings.values())

    @property
    def has_past(self) -> bool:
        """A noise alone is one draw, so there is no step to condition on."""
        return any(x.kind.is_random and x.kind.word != "noise" for x in self.meanings.values())

    def is_map(self, name: str) -> bool:
        """Or a function, or a set."""
        return self.word(name) in MAPS

    def is_open(self, name: str) -> bool:
        """Whether its values may yet turn out to be vectors or matrices."""
        if name not in self.meanings:
            return name not in ("pi", "π")
        return self.word(name) == "sequence" and self.evidence(name) in ("notation", "recurrence")

    def shape(self, name: str) -> Shape:
        """Of one value."""
        has_one = name in self.meanings and not self.is_map(name)
        return tuple(map(self.size, self.meanings[name].shape)) if has_one else ()

    def domain(self, name: str) -> Shape:
        """The shape of a map's points."""
        return tuple(map(self.size, self.meanings[name].shape))

    def member(self, name: str, *indices: Term) -> Term:
        """The function, map or set; or one of its family."""
        rows, columns = self.domain(name)
        others = (columns, *indices) if indices or columns != ONE else ()
        return Term("map", rows, *others, value=name)

    def shapes(self) -> Iterator[Shape]:
        return filter(None, map(self.shape, self.meanings))

    def size(self, size: Term) -> Term:
        """What it has been found to be."""
        while size in self._sizes:
            size = self._sizes[size]
        return size

    def own_size(self, node: Node) -> Term:
        """Of an identity matrix or a unit vector that is typed with none."""
        if node not in self._own_sizes:
            self._own_sizes[node] = unknown_size()
        return self.size(self._own_sizes[node])

    def unify(self, one: Term, other: Term) -> None:
        """Two sizes that are known and differ are left for the terms to refuse."""
        one, other = self.size(one), self.size(other)
        if one != other and is_unknown(one):
            self._sizes[one] = other
        elif one != other and is_unknown(other):
            self._sizes[other] = one

    def reference(self, node: Node) -> Reference | None:
        if node.op == "name" or (node.op == "index" and node.label in self.meanings):
            return Reference(node.label)
        if node.op not in ("index", "pow", "apply"):
            return None
        base = node.args[0]
        if self.is_sequence(base.label) and (indices := self._indices(node)):
            return Reference(base.label, indices)
        if found := self._entry_of_an_iterate(node):
            return found
        if node.op != "index":
            return None
        places = self.places(node, self.shape(base.label))
        if places and not self.is_sequence(base.label):
            return Reference(base.label, places=places)
        return Reference(node.label) if node.label else None

    def places(self, index: Node, shape: Shape) -> tuple[Node, ...]:
        """Those of an entry, if the script fits this shape."""
        script = index.args[1]
        parts = script.args if script.op in ("list", "letters") else (script,)
        if not shape or index.text == "[":
            return parts if shape else ()
        is_place = index.text == "_" and script.op != "word" and script.text != "0"
        is_meant = index.is_latex or any(each.op == "bound" for each in parts)
        return parts if is_place and is_meant and len(parts) == 2 - (shape[1] == ONE) else ()

    def _entry_of_an_iterate(self, node: Node) -> Reference | None:
        """As x_i^{(t)} is, if x is a sequence of vectors."""
        entry, index, *_ = node.args
        if (node.op, node.text, entry.op, entry.text) != ("index", "^", "index", "_"):
            return None
        name = entry.args[0].label
        places = self.places(entry, self.shape(name))
        return Reference(name, (index,), places) if places and self.is_sequence(name) else None

    def _indices(self, node: Node) -> tuple[Node, ...]:
        """Of a sequence, unless its script is a part of another name."""
        stem, script, *others = node.args
        if node.op == "apply":
            return script, *others
        if node.op == "pow":
            return (script,) if node.is_latex else ()
        parts = script.args if script.op in ("list", "letters") else (script,)
        if not node.label or any(each.op == "bound" for each in script.walk()):
            return parts if script.op != "letters" or are_indices(parts) else ()
        if script.op in ("word", "letters") and self.word(script.text) == "integer":
            return (Node("name", script.at, text=script.text, label=script.text),)
        if script.op in ("word", "letters") or any(each.op == "word" for each in parts):
            return ()
        # Beside a sequence that is only written as x(n), the x_0 of x(0) = x_0 is a parameter.
        is_called = self.evidence(stem.label) in ("recurrence", "symbol") and not node.is_latex
        counts = script.op == "mul" or self.word(script.label) == "integer"
        return () if is_called and not counts else parts


def are_indices(letters: tuple[Node, ...]) -> bool:
    """As the letters of a_{ij} are."""
    return all(each.op == "bound" or each.text in COUNTERS for each in letters)


def unknown_size() -> Term:
    return variable(f"{_UNKNOWN}{next(_UNKNOWNS)}", "integer")


def is_unknown(size: Term) -> bool:
    return size.op == "variable" and size.value[0].startswith(_UNKNOWN)
