"""The part of the grammar that binds a name: sums and their kin, "for all" and derivatives."""

from collections.abc import Callable, Mapping
from functools import partial

from certiform.verify.kernel.building import for_each, from_on, variable
from certiform.verify.kernel.terms import Term
from certiform.verify.language.cursor import Cursor
from certiform.verify.language.names import INFINITIES
from certiform.verify.language.text.tokens import Token

FOLDED = {"sum": "sum", "product": "product", "min": "range_min", "max": "range_max"}
"""By the name that calls it, the operator over a range."""
_QUANTIFIERS: Mapping[int, Callable[..., Term]] = {
    0: partial(Term, "forall"),
    1: from_on,
    2: for_each,
}
"""By the number of bounds."""
_FOR_ALL = 'Write "for all t >= 0: ...", "for all i = 1..n: ..." or "for all t: ...".'


class Binders(Cursor):
    def _fold(self, name: Token) -> Term:
        """The index comes after the body, and must be known before it."""
        word = name.text.lower()
        noun = word if word in ("sum", "product") else "range"
        form = f"Write {word.title() if word == noun else word}(1/i, (i, 1, n))."
        if (index := self._index_ahead()) is None:
            raise self._error(f"this {noun} has no range. {form}", name)
        with self._binding(index):
            body = (self._value if word == noun else self._number)(self._anything)
        self._expect(",", form)
        bracket = self._expect("(", form)
        self._at += 1
        self._expect(",", form)
        bounds = [self._integer(f"a bound of a {noun}")]
        self._expect(",", form)
        op = f"matrix_{word}" if body.shape else FOLDED[word]
        if not self._take_infinity():
            bounds.append(self._integer(f"a bound of a {noun}"))
        elif op == "sum":
            op = "series"
        else:
            raise self._error("only a sum of numbers may go on to infinity.", name)
        self._close(bracket)
        if op == "matrix_product" and body.shape[0] != body.shape[1]:
            raise self._error("the factors of a Product are numbers or square matrices.", name)
        return self._make(name, Term, op, variable(index, "integer"), *bounds, body)

    def _index_ahead(self) -> str | None:
        """The i of the next argument that starts as (i, 1, n) does."""
        depth = 0
        for at in range(self._at, len(self._tokens) - 3):
            sign = self._tokens[at].text
            depth += {"(": 1, ")": -1}.get(sign, 0)
            if depth < 0:
                break
            bracket, index, comma = self._tokens[at + 1 : at + 4]
            if (depth, sign, bracket.text, index.kind, comma.text) == (0, ",", "(", "name", ","):
                return index.text
        return None

    def _take_infinity(self) -> bool:
        word = self._next.text
        is_infinite = word in (*INFINITIES, "∞") and not self._names.is_declared(word)
        return is_infinite and self._take_words(word)

    def _take_for_all(self) -> bool:
        is_one_word = self._next.text == "forall" and self._tokens[self._at + 1].kind == "name"
        return self._take_words("for", "all") or self._take_words("forall" if is_one_word else "∀")

    def _for_all(self, start: Token) -> Term:
        indices = [self._quantified()]
        while self._take(","):
            indices.append(self._quantified())
        bound = partial(self._integer, 'a bound of "for all"', self._sum)
        if self._take("=", "∈") or self._take_words("in"):
            first = bound()
            self._expect("..", _FOR_ALL)
            ends = [first] if self._take_infinity() else [first, bound()]
        else:
            ends = [bound()] if self._take(">=") else []
        if not self._take(":"):
            raise self._error(
                f"':' is needed here. {_FOR_ALL} It ranges over integers.", self._next
            )
        outer = self._names
        for index in indices:
            self._names = self._names.binding(index.value[0], "integer")
        formula = self._formula(self._anything)
        self._names = outer
        if any(index.free <= end.free for index in indices for end in ends):
            raise self._error("a range cannot depend on its own index.", start)
        for index in reversed(indices):
            formula = self._make(start, _QUANTIFIERS[len(ends)], index, *ends, formula)
        return formula

    def _quantified(self) -> Term:
        token = self._next
        if token.kind != "name":
            raise self._error(f"the name of an index is needed here. {_FOR_ALL}", token)
        is_single = token.text in self._names.kinds and token.text not in self._names.sequences
        if self._names.variables.get(token.text) == "real" or is_single:
            problem = (
                f'"for all" ranges over integers, and {token.text} is declared otherwise. '
                "A claim is about every value of its variables already."
            )
            raise self._error(problem, token)
        self._at += 1
        return variable(token.text, "integer")

    def _derivative_ahead(self) -> str:
        """The t of d/dt[...]."""
        match self._ahead(4):
            case ["d", "/", name, "["] if name.startswith("d") and name not in self._names.kinds:
                return "" if name in self._names.sequences else name.removeprefix("d")
        return ""

    def _derivative(self, name: str) -> Term:
        """d/dt[f], or d/dx[f at x = point]."""
        start, bracket = self._next, self._tokens[self._at + 3]
        self._at += 4
        with self._binding(name, "real"):
            body = self._number(self._anything)
        if self._take_words("at", name, "="):
            point = self._number(self._anything)
        elif (point := self._make(start, self._names.term, name)) != variable(name):
            raise self._error(f"a derivative is in a real variable, and {name} is not one.", start)
        self._close(bracket)
        return self._make(start, Term, "derivative", variable(name), point, body)

    def _diagonal(self, name: Token) -> Term:
        """diag[c: k x d](entry), or diag[c: k](entry)."""
        form = "Write diag[c: k x d](w(c)), or diag[c: k](w(c))."
        bracket, index = self._expect("[", form), self._next
        if index.kind != "name":
            raise self._error(f"the name of an index is needed here. {form}", index)
        self._at += 1
        self._expect(":", form)
        rows = self._integer("a size", self._sum)
        columns = self._integer("a size", self._sum) if self._take_words("x") else rows
        self._close(bracket)
        bracket = self._expect("(", form)
        with self._binding(index.text):
            body = self._number(self._anything)
        self._close(bracket)
        return self._make(name, Term, "diag", variable(index.text, "integer"), rows, columns, body)
