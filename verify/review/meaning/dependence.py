"""What each defined name depends on without showing it, as g does on t after "g = ∇f(x_t)"."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from certiform.verify.review.entries import Entry, Passage
from certiform.verify.review.meaning.trees import EQUALS, Name, Tree, applied


class Definition(NamedTuple):
    head: Tree
    body: Tree
    entry: Entry
    is_given: bool = True
    """Otherwise it is only claimed, though it may be meant as a definition."""


def definitions(formula: Tree, entry: Entry) -> Iterator[Definition]:
    """Also a hypothesis or a remark that says what a name equals, or what it solves."""
    args = formula.args
    if formula.op == "and":
        for each in args:
            yield from definitions(each, entry)
    elif formula.op == "phrase" and formula.text in ("minimiser", "minimum", "infimum"):
        if args[2:] and args[1].op == args[2].op == "name":
            yield Definition(args[1], applied(args[2], Tree("number", text="0")), entry)
    elif formula.op in ("relation", "inside") and args[0].op == "name":
        is_solution = args[1].op == "subgradient" or args[1].text.startswith("arg")
        is_given = entry.role != "claim" or formula.text == ":="
        is_equation = formula.text in EQUALS or (formula.op == "inside" and is_solution)
        is_general = all(map(is_placeholder, args[0].arguments)) or entry.role == "definition"
        if is_equation and is_general and (is_given or args[0].is_variable):
            yield Definition(args[0], args[1], entry, is_given)


def is_placeholder(argument: Tree) -> bool:
    """Whether it is a plain letter, and no particular point such as x^* or x_0."""
    return argument.is_variable and argument.name.text.rstrip("'") == argument.name.letter


class Dependence:
    """A definition counts in all of its passage, since "where g = ..." comes after the use."""

    def __init__(self, found: Sequence[Definition], entries: Iterable[Entry]) -> None:
        self._own = defaultdict[Passage, dict[Name, set[Name]]](dict)
        for head, body, entry, _ in found:
            shown = {name for each in head.args for name in each.names()}
            hidden = self._own[entry.passage].setdefault(head.name, set())
            hidden |= {*body.names()} - shown - {head.name}
        self._around: dict[Passage, Mapping[Name, set[Name]]] = {}
        around: dict[Name, set[Name]] = {}
        for passage in dict.fromkeys(entry.passage for entry in entries):
            self._around[passage] = around
            if passage.kind != "statement" and self._own[passage]:
                around = around | self._own[passage]

    def hidden(self, names: Iterable[Name], passage: Passage, sequences: bool = True) -> set[Name]:
        """All that these depend on, at any remove, and perhaps through `sequences`.

        A label may be a name, as z is in L_z; and a sequence may be a power, or a call a product.
        """
        found: set[Name] = set()
        waiting = [*names]
        while waiting:
            name = waiting.pop()
            direct = self._own[passage].get(name) or self._around[passage].get(name, set())
            labels = {Name(each) for each in name.text.split("_")[1:]}
            is_doubtful = name.arguments or (name.scripts[:1] == "^" and name.letter in _BASES)
            new = (direct | labels | ({name.bare} if is_doubtful else set())) - found
            found |= new
            waiting += [each for each in new if sequences or not each.scripts]
        return found


_BASES = frozenset("abcqr") | {"beta", "gamma", "lambda", "rho"}
"""The letters whose powers a paper takes."""
