"""A place in a formula's tokens, and the message for whatever is out of place there."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from certiform.verify.language.syntax import Node, NotationError, Source
from certiform.verify.language.text.tokens import Token, tokens

MAX_NESTING = 40
_BRACKETS = {"(": ")", "[": "]", "|": "|", "⌊": "⌋", "⌈": "⌉", "‖": "‖", "⟨": "⟩", "_{": "}"}


class Cursor:
    def __init__(self, formula: str, limited: bool) -> None:
        self._text, self._limited = formula, limited
        self._tokens = list(tokens(Source(formula, is_latex=False), limited))
        self._at = self._depth = 0

    @property
    def _next(self) -> Token:
        return self._tokens[self._at]

    def _ahead(self, count: int) -> list[str]:
        return [token.text for token in self._tokens[self._at : self._at + count]]

    def _advance(self) -> Token:
        self._at += 1
        return self._tokens[self._at - 1]

    def _take(self, *signs: str) -> Token | None:
        token = self._tokens[self._at]
        return self._advance() if token.text in signs and token.kind == "sign" else None

    def _take_words(self, *words: str) -> bool:
        """Such a word is no keyword: elsewhere it may be a variable."""
        found = self._next.text == words[0] and self._ahead(len(words)) == [*words]
        if found:
            self._at += len(words)
        return found

    def _expect(self, sign: str, advice: str = "") -> Token:
        if token := self._take(sign):
            return token
        problem = self._missing_product() or f"{sign!r} is needed here. {advice}".rstrip()
        raise NotationError(problem, self._next)

    def _close(self, bracket: Token) -> None:
        self._expect(_BRACKETS[bracket.text], f"It closes column {bracket.offset + 1}.")

    def _end(self) -> None:
        if self._next.kind != "end":
            sign = self._next.text
            advice = " Join formulas with 'and', and write decimals with a point." * (sign == ",")
            problem = self._missing_product() or f"{sign!r} is not expected here.{advice}"
            raise NotationError(problem, self._next)

    def _missing_product(self) -> str:
        before, after = self._tokens[self._at - 1], self._next
        if after.kind not in ("number", "name") and after.text not in ("(", "√"):
            return ""
        rest = "" if after.kind != "sign" else "...)" if after.text == "(" else "..."
        first = "(...)" if before.text == ")" else before.text[-30:]
        guess = f"{first}*{after.text[:30]}{rest}"
        if before.kind == "name" and len(before.text) > 1 and after.kind != "sign":
            guess += f" or {first}(...)"
        return f"an operator is missing. Did you mean {guess}?"

    def _listed(self, read: Callable[[], Node]) -> list[Node]:
        nodes = [read()]
        while self._take(","):
            nodes.append(read())
        return nodes

    def _deeper(self) -> None:
        if self._limited and self._depth > MAX_NESTING:
            raise NotationError(f"a formula is nested at most {MAX_NESTING} deep.", self._next)
        self._depth += 1

    @contextmanager
    def _nested(self) -> Iterator[None]:
        outer = self._depth
        self._deeper()
        yield
        self._depth = outer
