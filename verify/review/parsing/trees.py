"""Builds the nodes that the strict grammar lacks, and finds the names that are free in a tree."""

from collections.abc import Iterable, Sequence

from certiform.verify.language.syntax import INFINITY, Located, Node, name, number
from certiform.verify.language.tex.relations import ranging

POSITION = "idx"
"""The index of a list that is typed with dots. No paper has a name like it."""


def opaque(template: str, at: Located, *parts: Node) -> Node:
    return Node("opaque", at, parts, template)


def binder(
    word: str, at: Located, names: Sequence[Node], conditions: Sequence[Node], body: Node
) -> Node:
    parts = Node("list", at, tuple(names)), Node("and", at, tuple(conditions)), body
    return Node("binder", at, parts, word)


def functional(template: str, at: Located, *parts: Node) -> Node:
    """What depends on its parts as functions or as random variables, not on their values."""
    return binder(template, at, (), (), Node("list", at, parts) if parts[1:] else parts[0])


def bound_by(node: Node) -> Sequence[Node]:
    if node.op == "binder":
        return node.args[0].args
    is_binding = node.op == "ranged" or (node.op == "extremum" and bool(node.args[1:]))
    return node.args[:1] if is_binding else ()


def key(node: Node) -> str:
    """Of a name. That of x_k is "x_k", since x is not free in it."""
    return node.label or node.text


def free(node: Node) -> set[str]:
    """The keys of its free names, and "x_" for each x that has a subscript."""
    if node.op == "name":
        return {node.text}
    if node.op == "index" and node.args[0].op == "name":
        return {f"{node.args[0].text}_", *filter(None, [node.label]), *free(node.args[1])}
    names = {each for part in node.args for each in free(part)}
    return names - {text for each in bound_by(node) for text in (key(each), f"{key(each)}_")}


def is_call(before: Node, after: Node) -> bool:
    """Whether two factors may be a function and its argument."""
    bracket = after.args[0] if after.op in ("pow", "transpose", "index") else after
    head = before.args[0] if before.op == "pow" else before
    return (
        head.op in ("name", "index") and bracket.op in ("bracket", "list") and bool(after.follows)
    )


def run_of(items: Iterable[Node]) -> tuple[Node, Node, Node] | None:
    """For the terms that are shown of x_1, x_2, ..., x_n: the general one, and the two ends."""
    first, *others = items
    if not others or any(x.op != "index" or x.args[1].op == "list" for x in (first, *others)):
        return None
    if any(x.args[0].outline() != first.args[0].outline() for x in others):
        return None
    start, *middle, end = (each.args[1] for each in (first, *others))
    for step, each in enumerate(middle, 1):
        if not (start.text.isdecimal() and each.text == str(int(start.text) + step)):
            return None
    if end.op == "number" and not (start.text.isdecimal() and float(start.text) < float(end.text)):
        return None
    return at_position(first, name(POSITION, first.at)), start, end


def at_position(term: Node, position: Node) -> Node:
    return Node("index", term.at, (term.args[0], position), term.text, font=term.font)


def positions(first: Node, last: Node | None) -> Sequence[Node]:
    """The conditions on the index of a list."""
    return ranging([name(POSITION, first.at)], first, last or number(INFINITY, first.at)).args
