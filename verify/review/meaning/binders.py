"""Settles the sums, extremes and means of a syntax tree, and so the whole of an entry."""

import re
from collections.abc import Sequence

from certiform.verify.kernel.terms import MalformedError
from certiform.verify.language.syntax import INFINITY, Node
from certiform.verify.review.entries import Entry
from certiform.verify.review.meaning import properties
from certiform.verify.review.meaning.letters import stem
from certiform.verify.review.meaning.resolution import Resolution
from certiform.verify.review.meaning.trees import (
    TRUTH,
    Name,
    Stated,
    Tree,
    UnreadError,
    applied,
    binder,
    minus,
    named,
    numeral,
    opaque,
    related,
)
from certiform.verify.review.meaning.usage import Usage

_RANGED = {"sum": "Sum", "prod": "Product", "min": "min", "max": "max"}
_PARTIAL = r"derivative:\nabla_{#}^{#}#(#)"
_HISTORY = re.compile("([FGH]|Sigma)(cal|scr|frak)?|[A-Z](cal|scr)")
"""The letter of a filtration."""


def resolved(entry: Entry, usage: Usage) -> Stated:
    if entry.formula is None:
        raise UnreadError(entry.problem or "it cannot be read")
    resolution = _Binders(usage, entry.passage)
    names = [x for x in (*entry.arbitrary, *entry.conditions) if x.op in ("name", "index")]
    conditions = []
    for each in (x for x in entry.conditions if x not in names):
        try:
            conditions.append(resolution.tree(each))
        except MalformedError:
            plain = (resolution.tree(x) for x in each.walk() if x.op == "name")
            conditions.append(
                opaque(f"the condition at {each.at.source.name}:{each.at.offset}", *plain)
            )
    return Stated(resolution.tree(entry.formula), conditions, [*map(resolution.tree, names)])


class _Binders(Resolution):
    def _under(self, names: Sequence[Node], nodes: Sequence[Node], is_whole: bool) -> list[Tree]:
        """The names and the nodes, with the names bound. One that is no integer is made unique."""
        outer = self._bound
        self._bound = dict(outer)
        try:
            for each in names:
                if (found := self._usage.head(each)) is None:
                    raise UnreadError("only a name can be bound")
                name = found[0]
                if is_whole or self._usage.is_whole(self._usage.key(each), self._passage):
                    self._bound[name] = name._replace(is_whole=True)
                else:
                    self._bound[name] = properties.unique(name)
            return [*self._trees([*names, *nodes])]
        finally:
            self._bound = outer

    def _ranged(self, node: Node) -> Tree:
        index, body = self._under(node.args[:1], node.args[3:], is_whole=True)
        first, last = self._trees(node.args[1:3])
        if last.text == INFINITY and node.text != "Sum":
            return binder(node.text, [index], related(first, "<=", index), body)
        return Tree("ranged", (index, first, last, body), node.text)

    def _extremum(self, node: Node) -> Tree:
        if not node.args[1:]:
            point = properties.any_point()
            return binder(node.text, [point], TRUTH, applied(self._function(node.args[0]), point))
        point, body, *kinds = self._under(node.args[:1], node.args[1:], is_whole=False)
        return binder(node.text, [point], Tree("and", tuple(kinds)), body)

    def _derivative(self, node: Node) -> Tree:
        point, body = self._under(node.args[:1], node.args[1:2], is_whole=False)
        return binder("derivative", [point], related(point, "at", self.tree(node.args[0])), body)

    def _binder(self, node: Node) -> Tree:
        names, word = node.args[0].args, node.text
        if word == _PARTIAL and (partial := self._partial(node.args[2])):
            return partial
        if not names:
            return _as_a_whole(word, self._trees(node.args[1:]))
        *bound, within, body = self._under(names, node.args[1:], is_whole=False)
        if word in _RANGED and len(bound) == 1 and bound[0].is_variable:
            ranges = [*self._usage.ranges.get(stem(names[0]), {}).values()]
            if not within.args and len(ranges) == 1 and bound[0].name.is_whole:
                ends = self._trees(ranges[0])
                if ends[1].text != INFINITY and bound[0].name not in ends[1].names():
                    return Tree("ranged", (bound[0], *ends, body), _RANGED[word])
            if found := self._up_to(word, bound[0], within, body, ranges):
                return found
            if found := self._over_a_set(word, bound[0], within, body):
                return found
        return binder(word, bound, within, body)

    def _partial(self, node: Node) -> Tree | None:
        """∇_i f(x) is an entry of the gradient, unless i may number a block of entries."""
        place, order, function, *points = node.args
        is_plain = (
            order.text == "1" and len(points) == 1 and "block" not in node.at.source.text.lower()
        )
        if not is_plain or (index := self.tree(place)).name.letter not in ("i", "j"):
            return None
        return Tree(
            "entry", (Tree("grad", (self._function(function), *self._trees(points))), index)
        )

    def _up_to(
        self, word: str, index: Tree, within: Tree, body: Tree, ranges: Sequence[Sequence[Node]]
    ) -> Tree | None:
        """A range such as t < T starts where all the paper's ranges of that letter do."""
        firsts = {first.text if first.op == "number" else "" for first, _ in ranges}
        if len(within.args) != 1 or len(firsts) != 1 or not (first := firsts.pop()):
            return None
        (limit,) = within.args
        if limit.op != "relation" or limit.text not in ("<", "<=") or not index.name.is_whole:
            return None
        if limit.args[0].name != index.name or index.name in limit.args[1].names():
            return None
        last = minus(limit.args[1], numeral(1)) if limit.text == "<" else limit.args[1]
        return Tree("ranged", (index, numeral(first), last, body), _RANGED[word])

    def _over_a_set(self, word: str, point: Tree, within: Tree, body: Tree) -> Tree | None:
        """A finite set's members have some order, and a listed set's extreme is that of a list."""
        if len(within.args) != 1:
            return None
        (limit,) = within.args
        if (
            limit.op == "inside"
            and limit.args[0].name == point.name
            and (size := self._size(limit.args[1]))
        ):
            place = named(Name(f"i_{point.name.text}", is_whole=True))
            member = properties.member_of(limit.args[1].name, place)
            parts = place, numeral(1), size, _replaced(body, point.name, member)
            return Tree("ranged", parts, _RANGED[word])
        values = [x.args[1] for x in limit.args if x.text == "=" and x.args[0].name == point.name]
        is_listed = limit.op == "or" and len(values) == len(limit.args) > 1
        if is_listed and word in ("min", "max") and not any(each.names() for each in values):
            return Tree("call", tuple(_replaced(body, point.name, x) for x in values), word)
        return None

    # Chance

    def _mean(self, node: Node) -> Tree:
        return self._averaged(self.tree(node.args[0]), node.args[1:])

    def _statistic(self, node: Node) -> Tree:
        operand = self.tree(node.args[0])
        if node.text == "P":
            return self._averaged(Tree("cases", (numeral(1), operand, numeral(0))), node.args[1:])
        centred = Tree("add", (operand, Tree("neg", (self._averaged(operand, node.args[1:]),))))
        return self._averaged(Tree("call", (centred,), "square"), node.args[1:])

    def _averaged(self, body: Tree, scripts: Sequence[Node]) -> Tree:
        if not scripts:
            return Tree("mean", (body,))
        given = [x.args[-1] if x.op == "through" else x for x in scripts[-1].args]
        items = self._trees(given if scripts[-1].op == "given" else scripts[-1:])
        last = items[-1]
        has_step = last.op == "name" and len(last.args) == 1 and _is_step(last.args[0])
        if scripts[-1].op == "given" and len(items) == 1 and has_step:
            name = last.name
            if _HISTORY.fullmatch(name.text):
                return Tree("mean", (body, last.args[0]), "history")
            return Tree("mean", (body, last), "given")
        if scripts[-1].op != "given" and has_step and not last.name.is_capital:
            return Tree("mean", (body, last), "draw")
        is_step = _is_step(last) and all(x.letter in "ktnms" for x in last.names())
        if scripts[-1].op != "given" and is_step and not self._indexes_a_function(last, body):
            return Tree("mean", (body, last), "step")
        others = self._trees([x for x in scripts if x.op != "given" and x is not scripts[-1]])
        word = "mean:given" if scripts[-1].op == "given" else "mean:over"
        return _as_a_whole(word, (Tree("list", (*others, *items)), body))

    def _indexes_a_function(self, step: Tree, body: Tree) -> bool:
        """As n does in E_n[f_n(x)], where it is what is drawn."""
        indexed = [x for x in body.free() if step.name in (i.name for i in x.indices)]
        is_called = (x.name.arguments or x.name in self._usage.functions for x in indexed)
        return step.is_variable and step.name.text not in "kt" and bool(indexed) and all(is_called)


def _is_step(tree: Tree) -> bool:
    """Whether it is a counter, give or take a number."""
    parts = [x.args[0] if x.op == "neg" else x for x in (tree.args if tree.op == "add" else [tree])]
    return all(x.op == "number" or (x.is_variable and x.name.is_whole) for x in parts)


def _as_a_whole(word: str, parts: Sequence[Tree]) -> Tree:
    """Which names it binds is not known. So its text identifies it, and no part has a value."""
    return binder(word, [], Tree("and", tuple(parts[:-1])), parts[-1])


def _replaced(tree: Tree, name: Name, value: Tree) -> Tree:
    if tree.op == "name" and tree.name == name:
        return value
    if name in tree.bound or not tree.args:
        return tree
    return tree.with_args(*(_replaced(each, name, value) for each in tree.args))
