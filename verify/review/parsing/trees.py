"""Builds the nodes that the strict grammar lacks, and finds the names that are free in a tree."""

from collections.abc import Sequence
from dataclasses import replace

from certiform.verify.language.syntax import INFINITY, Located, Node, joined, name, number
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


def run_of(items: Sequence[Node]) -> tuple[Node, Node, Node] | None:
    """For the terms that are shown of x_1, x_2, ..., x_n: the general one, and the two ends.

    They must differ in one subscript only, which goes up in steps of one, or be 1, 2, ..., n.
    """
    first, last = items[0], items[-1]
    if first.text in ("0", "1") and last.op != "mul":
        term, (start, end) = name(POSITION, first.at), (first, last)
    else:
        changes: list[tuple[Node, Node]] = []
        general = _generalised(first, last, changes)
        if general is None or len({(*x.outline(), *y.outline()) for x, y in changes}) != 1:
            return None
        term, (start, end) = general, changes[0]
    for step, each in enumerate(items[1:-1], 1):
        value = number(str(int(start.text) + step), each.at) if start.text.isdecimal() else None
        if value is None or at_position(term, value).outline() != each.outline():
            return None
    if end.op == "number":
        is_rising = start.op == "number" and float(start.text) < float(end.text)
    else:
        is_rising = not (free(start) & free(end) and any(x.op == "minus" for x in end.walk()))
    return (term, start, end) if is_rising else None


def _generalised(first: Node, last: Node, changes: list[tuple[Node, Node]]) -> Node | None:
    """With the index of the list for each subscript in which they differ."""
    if (first.op, first.text, len(first.args)) != (last.op, last.text, len(last.args)):
        return None
    if first.op != "index":
        parts = [_generalised(x, y, changes) for x, y in zip(first.args, last.args, strict=True)]
        return None if None in parts else first.with_args(*filter(None, parts))
    own, other = (x.args if x.op == "list" else (x,) for x in (first.args[1], last.args[1]))
    if first.args[0].outline() != last.args[0].outline() or len(own) != len(other):
        return None
    pairs = [(x, y) for x, y in zip(own, other, strict=True) if x.outline() != y.outline()]
    changes += pairs
    parts = [name(POSITION, x.at) if any(x is y for y, _ in pairs) else x for x in own]
    script = joined("list", [*filter(None, parts)])
    return replace(first, args=(first.args[0], script), label="", typed="") if pairs else first


def at_position(term: Node, position: Node) -> Node:
    if (term.op, term.text) == ("name", POSITION):
        return position
    return term.with_args(*(at_position(each, position) for each in term.args))


def positions(first: Node, last: Node | None) -> Sequence[Node]:
    """The conditions on the index of a list."""
    return ranging([name(POSITION, first.at)], first, last or number(INFINITY, first.at)).args
