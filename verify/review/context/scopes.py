"""What is in force at a place. Places share it, so memory is linear in the paper's length."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import IntEnum
from functools import lru_cache
from heapq import merge
from itertools import count
from typing import NamedTuple

from certiform.verify.language.syntax import Node
from certiform.verify.review.context.formulas import (
    defined_by,
    head_of,
    is_kind,
    is_recurrence,
    names_in,
)
from certiform.verify.review.entries import Entry


class Life(IntEnum):
    """Up to the end of what an entry is in force. The first four go by a heading's level."""

    CHAPTER = 0
    SECTION = 1
    SUBSECTION = 2
    SUBSUBSECTION = 3
    STRETCH = 4
    """Of running text, up to the next heading or statement."""
    PARAGRAPH = 5
    DOCUMENT = 6
    ALGORITHM = 7
    """Up to the next algorithm."""
    UNIT = 8
    """A statement with its proof, or an aside."""
    CASE = 9
    """Up to the next heading, from one such as \\paragraph{The convex case}."""


class Hiding(NamedTuple):
    """A name is defined anew, so what rested on its old definition says nothing of it."""

    old: Entry
    since: int
    """When the old one was read. What is older still did not rest on it."""
    stale: frozenset[str]


@dataclass(frozen=True, eq=False, slots=True)
class _Cell:
    order: int
    entries: Sequence[Entry]
    """Nearest last. The list of an assumption that stands later in the text is still empty."""
    hiding: Hiding | None
    rest: "_Cell | None"
    names: frozenset[str]
    """The plain names in its givens and in those of the rest."""


now = count().__next__
"""A number that grows with each call."""


@dataclass(frozen=True, eq=False)
class Scope:
    _chains: Mapping[tuple[Life, bool], _Cell] = field(default_factory=dict)
    """For each life, one of givens and one of the rest."""
    ranges: Mapping[str, tuple[Life, Sequence[Node]]] = field(default_factory=dict)
    """What has been said of a counter, which is a condition of each line that has it."""

    def adding(
        self,
        entries: Sequence[Entry],
        life: Life,
        is_given: bool = True,
        hiding: Hiding | None = None,
    ) -> "Scope":
        rest = self._chains.get((life, is_given))
        names = rest.names if rest else frozenset()
        for each in (x for x in entries if is_given and not is_kind(x.formula)):
            names = names if plain_names(each) <= names else names | plain_names(each)
        cell = _Cell(now(), entries, hiding, rest, names)
        return replace(self, _chains={**self._chains, (life, is_given): cell})

    def without(self, entry: Entry, life: Life) -> "Scope":
        return self.adding([], life, hiding=Hiding(entry, now(), frozenset()))

    def ranging(self, counter: str, conditions: Sequence[Node], life: Life) -> "Scope":
        return replace(self, ranges={**self.ranges, counter: (life, conditions)})

    def ending(self, *lives: Life) -> "Scope":
        chains = {key: cell for key, cell in self._chains.items() if key[0] not in lives}
        return Scope(chains, {x: y for x, y in self.ranges.items() if y[0] not in lives})

    @property
    def names(self) -> set[str]:
        return set[str]().union(*(each.names for each in self._chains.values()))

    def has(self, life: Life) -> bool:
        return (life, True) in self._chains

    def entries(self, only_givens: bool = False) -> Iterator[Entry]:
        """The nearest first, without what a nearer definition hides."""
        chains = (
            _cells(x) for (_, is_given), x in self._chains.items() if is_given or not only_givens
        )
        hidings: list[Hiding] = []
        rules: dict[tuple[str, str], Entry] = {}
        seen: set[Entry] = set()
        for cell in merge(*chains, key=lambda each: -each.order):
            hidings = [each for each in hidings if each.since < cell.order]
            for entry in (each for each in reversed(cell.entries) if each not in seen):
                seen.add(entry)
                if not any(_hides(x, entry) for x in hidings) and not _is_rival(entry, rules):
                    yield entry
            if cell.hiding:
                hidings.append(cell.hiding)
                seen.add(cell.hiding.old)


def _cells(cell: _Cell | None) -> Iterator[_Cell]:
    while cell:
        yield cell
        cell = cell.rest


def _hides(hiding: Hiding, entry: Entry) -> bool:
    """Notation and assumptions outlast an update rule, since they speak of any iterates."""
    if entry.role in ("assumption", "definition") and is_recurrence(hiding.old.formula):
        return False
    return not is_kind(entry.formula) and not hiding.stale.isdisjoint(names_of(entry))


def _is_rival(entry: Entry, rules: dict[tuple[str, str], Entry]) -> bool:
    """Whether another passage has given a nearer definition of the same thing."""
    head = defined_by(entry.formula) if entry.role == "definition" else None
    return head is not None and rules.setdefault(head.key, entry).passage is not entry.passage


def names_of(entry: Entry) -> set[str]:
    return names_in(filter(None, [entry.formula]))


def dependants(name: str, users: Mapping[str, Iterable[str]]) -> frozenset[str]:
    """The name, and all that are defined by way of it."""
    found, waiting = {name}, [name]
    while waiting:
        new = {*users.get(waiting.pop(), ())} - found
        found |= new
        waiting += new
    return frozenset(found)


@lru_cache(maxsize=1 << 14)
def _unindexed(formula: Node) -> frozenset[str]:
    nodes = [*formula.walk()]
    stems = {id(each.args[0]) for each in nodes if each.op in ("index", "pow") and head_of(each)}
    plain = {x.text for x in nodes if x.op == "name" and id(x) not in stems}
    return frozenset(plain & names_in([formula]))


def plain_names(entry: Entry) -> set[str]:
    """Those that stand with no index, and are not the parameters of what it defines."""
    head = defined_by(entry.formula) if entry.role == "definition" else None
    bound = names_in([*(head.parameters if head else ()), *entry.arbitrary])
    return {*_unindexed(entry.formula)} - bound if entry.formula else set()
