"""A formula's syntax tree. It keeps the notation, since its meaning depends on the kinds."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from certiform.verify.language.tex.tokens import Token

_WORDS_IN_SUBSCRIPTS = re.compile(
    "min|max|init|out|opt|avg|inf|sup|lin|mid|sim|fin|hid|int|ini|dist|noise|train|test|final|tot"
    "|step|batch|total|init|crit|start|stop|next|last|best|true|data|mini|clip|cut|sgd|std|net|est"
)


@dataclass(frozen=True, eq=False)
class Node:
    """`op` is one of these.

    number, name: `text`. A name's `typed` is its LaTeX.
    index: a base and its subscript, or its superscript in round brackets; `text` is _ or ^.
    letters, list: a subscript such as ij, or i,j.
    add, minus (a later term), neg, mul, over (a factor after a slash), frac, pow, bracket.
    call: the text language's function `text`. apply: a declared name, and its argument.
    abs, norm, dot, transpose, grad, prox, proj, expectation, derivative, cases.
    ranged: `text` is Sum, Product, min or max, with the index, two bounds and the body.
    relation, and, or, implies, member (of a declared set), kind (a name is of the kind `text`).
    for_all: an integer, the conditions on it, and the formula.
    """

    op: str
    at: Token
    args: tuple["Node", ...] = ()
    text: str = ""
    typed: str = ""
    note: str = ""
    """A warning for the user, on how this is read."""
    follows: bool = False
    """Of a factor in brackets: whether it follows another with no sign, as an argument would."""
    is_integer: bool = False
    """Of an index: whether the notation says that it is one, which a bare range does not."""

    def walk(self) -> Iterator["Node"]:
        yield self
        for each in self.args:
            yield from each.walk()

    def scoped(
        self, bound: frozenset[str] = frozenset()
    ) -> Iterator[tuple["Node", frozenset[str]]]:
        """Each node, with the indices that are bound there."""
        yield self, bound
        for each in self.args:
            is_bound = self.op == "ranged" and each in (self.args[0], self.args[-1])
            inner = is_bound or self.op == "for_all"
            yield from each.scoped(bound | {self.args[0].text} if inner else bound)

    def mentions(self, name: str) -> bool:
        """Whether the name occurs free."""
        if self.op == "letters" and self.is_word:
            return False
        if self.op == "ranged" and self.args[0].text == name:
            return any(each.mentions(name) for each in self.args[1:-1])
        is_it = self.op == "name" and self.text == name
        return is_it or any(each.mentions(name) for each in self.args)

    @property
    def is_word(self) -> bool:
        return bool(_WORDS_IN_SUBSCRIPTS.fullmatch(self.text))

    @property
    def bare(self) -> "Node":
        """Without brackets around it."""
        return self.args[0].bare if self.op == "bracket" else self

    @property
    def label(self) -> str | None:
        """The name that it has if its subscripts are no indices: x_t, but none for x_{t+1}."""
        if self.op == "name":
            return self.text
        if self.op != "index":
            return None
        base, script = self.args
        parts = script.args if script.op == "list" else (script,)
        is_plain = all(x.op in ("name", "letters") or x.text.isdecimal() for x in parts)
        if not is_plain or base.label is None:
            return None
        return "_".join([base.label, *(each.text for each in parts)])


def number(text: str, at: Token) -> Node:
    return Node("number", at, text=text)


def shifted(node: Node, op: str) -> Node:
    """One more if `op` is bracket, and one less if it is minus."""
    if node.op == "number" and node.text.isdecimal() and (op == "bracket" or node.text != "0"):
        return number(str(int(node.text) + (1 if op == "bracket" else -1)), node.at)
    terms = node.args if node.op == "add" else (node,)
    return Node("add", node.at, (*terms, Node(op, node.at, (number("1", node.at),))))
