"""The part of the grammar that holds together by itself: numbers, names, brackets and calls."""

import re
from abc import ABC, abstractmethod
from dataclasses import replace

from certiform.verify.language.spelling import stem_and_subscript
from certiform.verify.language.syntax import (
    INFINITY,
    STATISTICS,
    Node,
    NotationError,
    is_word,
    name,
    number,
)
from certiform.verify.language.text.cursor import Cursor
from certiform.verify.language.text.tokens import Token

_ROUNDING = {"⌊": "floor", "⌈": "ceil"}
_RANGED = {"sum": "Sum", "product": "Product", "min": "min", "max": "max"}
_MULTIPLE = re.compile(r"([0-9]+)([^\W\d_])")


class Atoms(Cursor, ABC):
    @abstractmethod
    def _anything(self) -> Node:
        """A formula, a number or a matrix."""

    @abstractmethod
    def _sum(self) -> Node:
        """As much as can be read before the next comparison."""

    def _atom(self) -> Node:
        token = self._next
        if token.kind == "end":
            raise NotationError("a number, a name or '(' is needed, but the formula ends.", token)
        match self._ahead(4):
            case ["d", "/", differential, "["] if differential[1:] and differential[0] == "d":
                return self._derivative(differential[1:])
            case ["diag", "[", _, ":"]:
                return self._diagonal()
        self._advance()
        if token.kind == "sign":
            return self._enclosed(token)
        return number(token.text, token) if token.kind == "number" else self._named(token)

    def _enclosed(self, token: Token) -> Node:
        match token.text:
            case "(" | "[":
                items = self._items(token)
                return Node("list" if items[1:] else "bracket", token, items)
            case "⌊" | "⌈":
                return Node("call", token, (self._inside(token),), _ROUNDING[token.text])
            case "|":
                return self._between_bars(token)
            case "‖":
                return self._norm(token, self._inside(token))
            case "<" | "⟨":
                return self._inner_product(token)
            case "√":
                return self._root(token)
            case "∞":
                return number(INFINITY, token)
        problem = f"a number, a name or '(' is needed, but there is {token.text!r}."
        raise NotationError(problem, token)

    def _inside(self, bracket: Token) -> Node:
        inside = self._anything()
        self._close(bracket)
        return inside

    def _items(self, bracket: Token) -> tuple[Node, ...]:
        items = self._listed(self._anything)
        self._close(bracket)
        return tuple(items)

    def _root(self, sign: Token) -> Node:
        with self._nested():
            inside = self._atom()
        if self._next.text in ("^", "["):
            raise NotationError("it is not clear how far this root reaches. Use sqrt(...).", sign)
        return Node("call", sign, (inside,), "sqrt")

    def _between_bars(self, bar: Token) -> Node:
        """||x|| is read as two pairs of bars, since ||a| - |b|| starts in the same way."""
        inside = self._inside(bar)
        if inside.op == "abs" and inside.at.offset == bar.offset + 1:
            return self._norm(bar, *inside.args)
        return Node("abs", bar, (inside,))

    def _norm(self, bar: Token, inside: Node) -> Node:
        """A subscript may say that it is Euclid's or Frobenius's."""
        token = self._next
        if token.kind != "name" or not token.text.startswith("_"):
            return Node("norm", bar, (inside,))
        if token.text not in ("_2", "_F"):
            raise NotationError("write another norm as norm(x, 1) or norm(A, op).", token)
        return Node("norm", bar, (inside,), self._advance().text[1:])

    def _inner_product(self, bracket: Token) -> Node:
        with self._nested():
            left = self._sum()
            self._expect(",", "An inner product is written <x, y>.")
            right = self._sum()
        if bracket.text == "⟨":
            self._close(bracket)
        elif self._text.startswith(">=", at := self._next.offset):
            self._tokens[self._at] = self._next._replace(text="=", offset=at + 1)
        else:
            self._expect(">", f"It closes column {bracket.offset + 1}.")
        return Node("dot", bracket, (left, right))

    def _named(self, token: Token) -> Node:
        if bracket := self._take("_{"):
            script = listed(bracket, self._items(bracket))
            node = Node("index", token, (name(token.text, token), script), "_", typed=token.text)
            if token.text in STATISTICS and (bracket := self._take("(")):
                return Node("apply", token, (node, *self._items(bracket)))
            return node
        if bracket := self._take("("):
            return _called(token, self._items(bracket))
        return _subscripted(token)

    def _index(self, form: str) -> Node:
        if self._next.kind != "name":
            raise NotationError(f"the name of an index is needed here. {form}", self._next)
        return name(self._next.text, self._advance())

    def _derivative(self, variable: str) -> Node:
        """d/dt[f], or d/dx[f at x = point]."""
        start, _, differential, bracket = (self._advance() for _ in range(4))
        parts = [name(variable, differential), self._anything()]
        if self._take_words("at", variable, "="):
            parts.append(self._anything())
        self._close(bracket)
        return Node("derivative", start, tuple(parts))

    def _diagonal(self) -> Node:
        """diag[c: k x d](entry), or diag[c: k](entry)."""
        form = "Write diag[c: k x d](w(c)), or diag[c: k](w(c))."
        start, bracket = self._advance(), self._advance()
        index = replace(self._index(form), is_integer=True)
        self._expect(":", form)
        with self._nested():
            rows = self._sum()
            columns = self._sum() if self._take_words("x") else rows
        self._close(bracket)
        return Node(
            "diagonal", start, (index, rows, columns, self._inside(self._expect("(", form)))
        )


def listed(bracket: Token, items: tuple[Node, ...]) -> Node:
    return Node("list", bracket, items) if items[1:] else items[0]


def _subscripted(token: Token) -> Node:
    """Whether x_t is one name or a value of x is left to the elaborator."""
    stem, subscript = stem_and_subscript(token.text)
    if not subscript:
        return name(token.text, token)
    multiple = _MULTIPLE.fullmatch(subscript)
    if subscript.isascii() and subscript.isdecimal() and len(subscript) < 10:
        script = number(subscript, token)
    elif len(subscript) == 1:
        script = name(subscript, token)
    elif multiple and token.source.text.startswith("_{", token.offset + len(stem)):
        script = Node("mul", token, (number(multiple[1], token), name(multiple[2], token)))
    elif subscript.isalpha() and not is_word(subscript):
        script = Node("letters", token, tuple(name(x, token) for x in subscript), subscript)
    else:
        script = Node("word", token, text=subscript)
    return Node("index", token, (name(stem, token), script), "_", label=token.text)


def _called(token: Token, arguments: tuple[Node, ...]) -> Node:
    """Ranges and cases have a form of their own."""
    word, (*_, last) = token.text.lower(), arguments
    if word == "piecewise":
        if any(each.op != "list" or len(each.args) != 2 for each in arguments):
            raise NotationError("write Piecewise((x, x > 0), (0, True)).", token)
        return Node("cases", token, tuple(part for each in arguments for part in each.args))
    if word not in _RANGED or last.op != "list":
        return Node("apply", token, (name(token.text, token), *arguments))
    if len(arguments) != 2 or len(last.args) != 3 or not last.args[0].label:
        raise NotationError(f"write {_RANGED[word]}(1/i, (i, 1, n)).", token)
    index, *ends = last.args
    index = replace(name(index.label, index.at), is_integer=True)
    return Node("ranged", token, (index, *ends, arguments[0]), _RANGED[word])
