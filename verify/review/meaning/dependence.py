"""What each defined name depends on without showing it, as g does on t after "g = ∇f(x_t)"."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from certiform.verify.review.entries import Entry, Passage
from certiform.verify.review.meaning.trees import Name, Tree

EQUALS = ("=", ":=", r"\gets")


class Definition(NamedTuple):
    head: Tree
    body: Tree
    entry: Entry


def definitions(formula: Tree, entry: Entry) -> Iterator[Definition]:
    """Also a hypothesis or a remark that says what a name equals, or what it solves."""
    if formula.op == "and":
        for each in formula.args:
            yield from definitions(each, entry)
    elif formula.op == "phrase" and formula.text in ("minimiser", "minimum") and formula.args[2:]:
        if formula.args[1].op == "name":
            yield Definition(formula.args[1], Tree("list", formula.args[2:]), entry)
    elif formula.op in ("relation", "inside") and formula.args[0].op == "name":
        head, body = formula.args
        is_solution = body.op == "subgradient" or body.text.startswith("arg")
        is_given = entry.role != "claim" or formula.text == ":="
        if is_given and (formula.text in EQUALS or (formula.op == "inside" and is_solution)):
            yield Definition(head, body, entry)


class Dependence:
    def __init__(self, found: Sequence[Definition], entries: Iterable[Entry]) -> None:
        own = defaultdict[Passage, dict[Name, set[Name]]](dict)
        for head, body, entry in found:
            shown = {name for each in head.args for name in each.names()}
            hidden = own[entry.passage].setdefault(head.name, set())
            hidden |= {*body.names()} - shown - {head.name}
        self._own = own
        self._around: dict[Passage, Mapping[Name, set[Name]]] = {}
        around: dict[Name, set[Name]] = {}
        for passage in dict.fromkeys(entry.passage for entry in entries):
            self._around[passage] = around
            if passage.kind != "statement" and own[passage]:
                around = around | own[passage]

    def is_defined_outside(self, name: Name, passage: Passage) -> bool:
        return bool(self._around[passage].get(name)) and name not in self._own[passage]

    def hidden(self, names: Iterable[Name], passage: Passage) -> set[Name]:
        """All that these depend on, at any remove. A label may be a name too, as z is in L_z."""
        found: set[Name] = set()
        waiting = [*names]
        while waiting:
            name = waiting.pop()
            direct = self._own[passage].get(name) or self._around[passage].get(name, set())
            labels = {Name(each) for each in name.text.split("_")[1:]}
            new = (direct | labels) - found
            found |= new
            waiting += new
        return found
