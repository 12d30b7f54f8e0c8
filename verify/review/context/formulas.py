"""A formula of the text, and what its shape tells before any name has a meaning."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import NamedTuple

from certiform.verify.language.syntax import BY_DEFINITION, ORDERS, Node, conjuncts
from certiform.verify.language.tex.source.document import Display
from certiform.verify.language.tex.tokens import Token
from certiform.verify.review.entries import Parsed
from certiform.verify.review.parsing.links import expression, parsed

DEFINING = (":=", BY_DEFINITION, r"\gets", r"\coloneqq")
DOT = r"\cdot"
"""The text of the open argument in f(., z)."""
_CLAUSES = ("where", "with", "if", "when", "for", "provided", r"\forall")


class Row(NamedTuple):
    """A relation, with what its row of a display adds."""

    link: Parsed
    labels: Sequence[str] = ()
    cites: Sequence[str] = ()
    asides: Sequence[Sequence[Token]] = ()
    """The words beside it."""


@dataclass(eq=False)
class Formula:
    """An inline formula, or the rows of a display between two stretches of prose."""

    tokens: Sequence[Token]
    rows: Sequence[Row] = ()
    display: Display | None = None

    @classmethod
    def inline(cls, tokens: Sequence[Token]) -> "Formula":
        return cls(tokens, [Row(each) for each in parsed(tokens)])

    @cached_property
    def letter(self) -> str:
        """D is a display, F has no relation, S bounds or places plain names, and R is the rest."""
        if self.display or not self.rows:
            return "D" if self.display else "F"
        is_plain = self.subjects and all(each.op == "name" for each in self.subjects)
        return "S" if is_plain and not any(map(is_equation, self.parts)) else "R"

    @property
    def parts(self) -> list[Node]:
        return [x for each in self.rows if each.link.formula for x in conjuncts(each.link.formula)]

    def is_remark(self, clause: Node) -> bool:
        """Whether a "where" brings it in, and no "if" or "for all"."""
        cues = (x for x in self.tokens if x.text in _CLAUSES and x.offset < clause.at.offset)
        return clause.op != "name" and [each.text for each in cues][-1:] in (["where"], ["with"])

    @cached_property
    def subjects(self) -> list[Node]:
        """What a phrase beside it is about: L in "L > 0", and f_i in "f_1, ..., f_n"."""
        if not self.rows:
            return _listed(self.tokens)
        first, parts = self.rows[0].link, self.parts
        if first.formula is None:
            is_map = first.sign.text == r"\mapsto"
            sides = _listed(first.right if is_map else first.left)
            return [each for each in sides if not is_map or each.op == "call"]
        found = [*{text_of(x): x for each in parts if (x := subject_of(each))}.values()]
        if not (self.rows[1:] and self.rows[1].link.continues):
            return found
        is_between = len(parts) == 2 and all(each.text in ORDERS for each in parts)
        return [parts[0].args[1]] if is_between and head_of(parts[0].args[1]) else found[:1]


def _listed(tokens: Sequence[Token]) -> list[Node]:
    if [each.text for each in tokens[-3:]] == ["(", r"\cdot", ")"]:
        tokens = tokens[:-3]
    return [member_of(each) for each in expression(tokens)] if tokens else []


def member_of(node: Node) -> Node:
    """The x_i of a list x_1, ..., x_n or of a sequence {x_i}. Anything else stands for itself."""
    bare = node.bare
    if bare.op == "binder" and bare.text.startswith(("list", "sequence")):
        return member_of(bare.args[2])
    return bare


def is_equation(node: Node) -> bool:
    return node.op == "relation" and node.text in ("=", *DEFINING)


def has_mean(formula: Node | None) -> bool:
    """Or a probability."""
    nodes = formula.walk() if formula else ()
    return any(x.op in ("mean", "statistic") or x.text in ("mean", "probability") for x in nodes)


def subject_of(part: Node) -> Node | None:
    if part.op in ("kind", "inside", "maps"):
        return part.args[0]
    if part.op != "relation":
        return None
    left, right = part.args
    return left if head_of(left) else right if left.op == "number" and head_of(right) else None


class Head(NamedTuple):
    """The left side of a definition."""

    stem: str
    script: str = ""
    """Its index if that is a number, and else _ if it has one."""
    parameters: tuple[Node, ...] = ()

    @property
    def key(self) -> tuple[str, str]:
        return self.stem, self.script


def head_of(node: Node) -> Head | None:
    """Of a name, perhaps with indices and with arguments."""
    if node.op == "name":
        return Head(node.text)
    if node.op in ("index", "pow") and (base := head_of(node.args[0])):
        script = node.args[1].bare
        if script.op == "number":
            is_power = node.op == "pow" and script.text not in ("0", "1")
            return None if is_power else Head(base.stem, base.script + script.text)
        is_shift = all(x.op in ("name", "number", "add", "minus", "list") for x in script.walk())
        is_label = node.op == "index" and not any(x.op == "mul" for x in script.walk())
        return Head(base.stem, "_") if is_shift or is_label else None
    if node.op == "mul" and len(node.args) == 2 and node.args[1].op in ("bracket", "list"):
        base, arguments = head_of(node.args[0]), node.args[1].args
        if base and all(each.op == "name" for each in arguments):
            return base._replace(parameters=arguments)
        if base and arguments[0].text == DOT:
            return base._replace(parameters=arguments)
        if base and _is_step(arguments[0]) and not arguments[1:]:
            return Head(base.stem, arguments[0].text if arguments[0].op == "number" else "_")
    return None


def _is_step(node: Node) -> bool:
    return node.op == "number" or (node.op == "add" and node.args[-1].op == "number")


@lru_cache(maxsize=1 << 14)
def defined_by(formula: Node | None) -> Head | None:
    """What it would define, if it were a definition."""
    if formula is None or not is_equation(formula) or not (head := head_of(formula.args[0])):
        return None
    used, parameters = names_in(formula.args[1:]), {each.text for each in head.parameters}
    if formula.text != "=":
        return head
    if any(re.search("star|hat|bar|tilde", each) for each in parameters):
        return None
    is_circular = head.stem in used and not head.script and not parameters
    return None if is_circular or (parameters and parameters.isdisjoint(used)) else head


def is_recurrence(formula: Node | None) -> bool:
    head = defined_by(formula)
    if not (formula and head and head.script == "_"):
        return False
    is_shifted = any(each.op == "add" for each in formula.args[0].walk())
    return is_shifted or head.stem in names_in(formula.args[1:])


def names_in(nodes: Iterable[Node]) -> set[str]:
    """Without those that a sum or the like binds."""
    found: set[str] = set()
    for node in nodes:
        if node.op == "name":
            found.add(node.text)
        elif node.op in ("ranged", "extremum", "binder") and node.args[1:]:
            bound = node.args[0].args if node.op == "binder" else node.args[:1]
            found |= names_in(node.args[1:]) - {each.text for each in bound}
        else:
            found |= names_in(node.args)
    return found


def counters_in(formula: Node) -> Iterator[str]:
    """The small letters that are shifted in a script, that a sum runs over, or that are whole."""
    for node in formula.walk():
        is_shifted = node.op in ("index", "pow") and node.args[1].bare.op == "add"
        is_whole = node.op == "ranged" or (node.op, node.text) == ("kind", "integer")
        own = node.args[1].bare.args[:1] if is_shifted else node.args[:1] if is_whole else ()
        yield from (x.text for x in own if x.op == "name" and re.fullmatch("[a-z]|tau", x.text))


def optimum_of(node: Node) -> tuple[Node, Node | None] | None:
    """What a min or a max is taken of, and over which set."""
    if node.op != "binder" or node.text not in ("min", "max"):
        return None
    sets = (x.args[1] for x in node.args[1].args if x.op == "inside")
    return node.args[2].bare, next(sets, None)


def is_kind(node: Node | None) -> bool:
    """Whether it only tells what sort of thing a name is."""
    if node is None:
        return False
    if node.op == "property":
        return node.text in ("step_size", "counter", "step_mean", "complex", "generic", "adaptive")
    return all(map(is_kind, node.args)) if node.op == "and" else node.op in ("kind", "maps")


def points_in(formula: Node) -> list[Node]:
    """The plain names at which it takes a function or a gradient."""
    found: dict[str, Node] = {}
    for node in formula.walk():
        is_call = node.op == "mul" or (node.op == "call" and node.text in ("grad", "prox", "proj"))
        for each in node.args[1:] if is_call else ():
            for x in each.args[:1] if each.op in ("bracket", "list") else ():
                if x.op == "name" and re.fullmatch("(?:[u-z]|theta)'*", x.text):
                    found[x.text] = x
    free = names_in([formula])
    return [node for text, node in found.items() if text in free]


def text_of(node: Node) -> str:
    """The same for two trees that are typed alike."""
    return repr(node.outline())


def renamed(node: Node, names: Mapping[str, Node]) -> Node:
    if node.op == "name" and node.text in names:
        return replace(names[node.text], follows=node.follows)
    return node.with_args(*(renamed(each, names) for each in node.args))


def unknown(words: str, at: Token, about: Iterable[Node] = ()) -> Node:
    """A hypothesis that is not understood."""
    found = {x.text: x for each in about for x in each.walk() if x.op == "name"}
    return Node("property", at, tuple(found[x] for x in sorted(found)), f"unknown:{words}")
