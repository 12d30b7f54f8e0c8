"""What stands in brackets: arguments, tuples, sets, events, matrices, norms and inner products."""

from collections.abc import Sequence
from contextlib import suppress

from certiform.verify.language.syntax import Node, NotationError, name
from certiform.verify.language.tex import vocabulary as known
from certiform.verify.language.tex.cleaning import unknown
from certiform.verify.language.tex.tokens import Token, split
from certiform.verify.review.parsing.bars import around_bar
from certiform.verify.review.parsing.clauses import are_names, signs_in
from certiform.verify.review.parsing.symbols import Symbols
from certiform.verify.review.parsing.tidying import MATRIX
from certiform.verify.review.parsing.trees import (
    POSITION,
    binder,
    functional,
    opaque,
    positions,
    run_of,
)
from certiform.verify.review.parsing.wording import purpose_of

_JOINING = (*known.OPERATORS, r"\cup", r"\cap", r"\setminus")
_EUCLIDEAN = ("", "2", "F")


class Enclosures(Symbols):
    def _binding(self, script: Sequence[Token], at: Token) -> tuple[list[Node], list[Node]]:
        """The names that a subscript such as "x ∈ C" binds, and what it says of them."""
        raise NotImplementedError

    def formulas(self, tokens: Sequence[Token], where: Token) -> list[Node]:
        """Relations that are joined by commas or by "and"."""
        raise NotImplementedError

    def _restriction(self, tokens: Sequence[Token], where: Token) -> list[Node]:
        """What follows the colon of a set or of a range."""
        with suppress(NotationError):
            return self.formulas(tokens, where)
        return [self._label(tokens, where)]

    def _item(self, tokens: Sequence[Token], where: Token) -> Node:
        """A dot holds the place of an argument."""
        if [each.text for each in tokens] == [r"\cdot"]:
            return opaque(r"\cdot", tokens[0])
        return self._read(tokens, where)

    def items(self, tokens: Sequence[Token], where: Token) -> list[Node]:
        """Between commas. The terms x_1, ..., x_n are one item."""
        items: list[Node] = []
        typed = iter(split(tokens, ","))
        for each in typed:
            if [token.text for token in each] != [r"\dots"]:
                items.append(self._item(each, where))
                continue
            last = self._read(next(typed, []) or each, where)
            shown = next((n for n in (2, 1) if items[n - 1 :] and run_of([*items[-n:], last])), 0)
            if not (shown and (run := run_of([*items[-shown:], last]))):
                raise NotationError(unknown(each[0]), each[0])
            term, first, end = run
            index = name(POSITION, each[0])
            items[-shown:] = [binder("list", term.at, [index], positions(first, end), term)]
        return items

    def _listing(self, bracket: Token) -> Node:
        """A `list` has its separators as its text, unless they are all commas."""
        if bar := around_bar(bracket.inside):
            parts, signs = [bar[0], bar[2]], [r"\|" if bar[1].text == r"\|" else "|"]
        else:
            parts = [*split(bracket.inside, ";")]
            signs = [";"] * (len(parts) - 1)
        groups = [self.items(each, bracket) for each in parts]
        items = tuple(item for group in groups for item in group)
        if not items[1:]:
            return Node("bracket", bracket, items)
        commas = ["," * (len(each) - 1) for each in groups]
        text = "".join(x + sign for x, sign in zip(commas, [*signs, ""], strict=True))
        return Node("list", bracket, items, text if signs else "")

    def _arguments(self) -> Sequence[Node]:
        if (bracket := self._bracket_ahead()) is None:
            raise self._unexpected()
        self._advance()
        self._check_closer(bracket)
        listing = self._listing(bracket)
        if "|" in listing.text:
            return [listing]
        return [Node("bracket", bracket, (each,)) for each in listing.args]

    def _check_closer(self, bracket: Token) -> None:
        if bracket.problem:
            raise NotationError(bracket.problem, bracket)
        super()._check_closer(bracket)

    def _atom(self) -> Node:
        token = self._ahead()
        if MATRIX.fullmatch(token.text):
            return self._matrix(self._advance())
        if token.text not in known.ROUND:
            return super()._atom()
        before = self._ahead(-1)
        self._advance()
        texts = [each.text for each in token.inside]
        is_pair = texts.count(",") == 1 and token.closer in (")", "]")
        is_argument = bool(before.text) and before.text not in _JOINING
        if is_pair and not is_argument and token.text + token.closer in ("[]", "[)", "(]"):
            return self._interval(token)
        self._check_closer(token)
        if token.text == r"\{" and (infinity := infinity_in(token.inside)):
            return opaque(rf"\{{{infinity}\}}", token)
        if token.text == r"\{" and (built := self._set_builder(token)):
            return built
        if signs_in(token.inside) and not around_bar(token.inside):
            return opaque(rf"{token.text}#{token.closer}", token, self._logic(token.inside, token))
        inner = self._listing(token)
        if self._ahead().text == "_" and self._is_family():
            return self._family(token, inner)
        is_set = token.text == r"\{" and (inner.op == "list" or inner.args[0].text == "list")
        return (
            opaque(rf"\{{{','.join('#' * len(inner.args))}\}}", token, *inner.args)
            if is_set
            else inner
        )

    def _interval(self, bracket: Token) -> Node:
        ends = split(bracket.inside, ",")
        template = ",".join(infinity_in(each) or "#" for each in ends)
        parts = [self._read(each, bracket) for each in ends if not infinity_in(each)]
        return opaque(bracket.text + template + bracket.closer, bracket, *parts)

    def _set_builder(self, bracket: Token) -> Node | None:
        head, *tails = split(bracket.inside, ":")
        if not tails and (bar := around_bar(bracket.inside)):
            head, tails = list(bar[0]), [list(bar[2])]
        if len(tails) != 1:
            return None
        if signs_in(head) or (are_names(head) and "_" not in (each.text for each in head)):
            names, conditions = self._binding(head, bracket)
            conditions += self._restriction(tails[0], bracket)
            body = self._read(split(head, *known.RELATIONS)[0], bracket)
            return binder("set", bracket, names, conditions, body)
        names, conditions = self._binding(tails[0], bracket)
        return binder("set", bracket, names, conditions, self._read(head, bracket))

    def _is_family(self) -> bool:
        return bool(signs_in(self._ahead(1).inside))

    def _family(self, bracket: Token, term: Node) -> Node:
        """As (x_k)_{k ≥ 0} is."""
        lower, upper = self._scripts()
        names, conditions = self._limits(lower or (), upper, bracket)
        return binder(f"sequence:{bracket.text}", bracket, names, conditions, term)

    def _limits(
        self, lower: Sequence[Token], upper: Sequence[Token] | None, at: Token
    ) -> tuple[list[Node], list[Node]]:
        raise NotImplementedError

    def _matrix(self, token: Token) -> Node:
        rows = [split(row, "&") for row in split(token.inside, "\\\\") if row]
        shape = r"\\".join("&".join("#" * len(row)) for row in rows)
        entries = [self._read(cell, token) for row in rows for cell in row]
        is_determinant = token.text.startswith((r"\begin{v", r"\begin{V"))
        opener = token.text if is_determinant else r"\begin{matrix}"
        return opaque(opener + shape + opener.replace("begin", "end"), token, *entries)

    def _inner_product(self, bracket: Token) -> Node:
        bar = around_bar(bracket.inside)
        sides = [bar[0], bar[2]] if bar else split(bracket.inside, ",", ";")
        parts = tuple(self._item(each, bracket) for each in sides)
        script = self._script_argument() if self._take("_") else ()
        is_plain = "".join(each.words or each.text for each in script) in _EUCLIDEAN
        if len(parts) == 2 and is_plain:
            return Node("dot", bracket, parts)
        weight = [self._script(script, bracket)] if script else []
        template = rf"\langle{','.join('#' * len(parts))}\rangle{'_{#}' * len(weight)}"
        return (opaque if parts[1:] else functional)(template, bracket, *parts, *weight)

    def _bars(self) -> Node:
        """One that the strict grammar does not know is opaque."""
        start, bar = self._at, self._advance()
        self._check_closer(bar)
        lower, upper = self._scripts()
        is_placeholder = [each.text for each in bar.inside] == [r"\cdot"]
        is_doubled = len(bar.inside) == 1 and bar.inside[0].text == r"\lvert"
        is_word = not lower or (len(lower) == 1 and lower[0].text not in known.ROUND)
        script = None if is_word else self._script(lower or (), bar)
        is_known = script is None or script.op not in ("opaque", "binder", "bracket", "list")
        if is_known and not is_placeholder and (bar.text == r"\lVert" or is_doubled or not lower):
            self._at = start
            return super()._bars()
        parts = [
            self._item(bar.inside, bar),
            *([script or self._script(lower, bar)] if lower else []),
        ]
        template = r"\|#\|" if bar.text == r"\lVert" else "|#|"
        node = opaque(template + "_{#}" * bool(lower), bar, *parts)
        return node if upper is None else self._raised(node, upper, False)

    def _cases(self, token: Token) -> Node:
        """A row's condition may follow a comma or a gap, with no &."""
        parts: list[Node] = []
        rows = [row for row in split(token.inside, "\\\\") if row]
        for row in rows:
            ends = ("&",) if "&" in (x.text for x in row[1:]) else (known.GAP, known.FOR_ALL, ",")
            at = next((at for at, x in enumerate(row) if at and x.text in ends), len(row))
            value, condition = (_bare(each) for each in (row[:at], row[at:]))
            parts.append(self._read(value, token))
            words = condition[0].words.rstrip(".,").lower() if len(condition) == 1 else ""
            if words in ("otherwise", "else", "o.w", "o/w") and row is rows[-1] and rows[1:]:
                break
            parts.append(self._case(condition, token))
        if not parts:
            raise NotationError("these cases are empty.", token)
        return Node("cases", token, tuple(parts))

    def _case(self, condition: Sequence[Token], where: Token) -> Node:
        """One in words is opaque, unless they make the value random."""
        words = [each for each in condition if each.text == r"\text"]
        if words and not any(purpose_of(each) == "qualifier" for each in words):
            label = self._label(condition, where)
            return opaque("condition:#", where, label)
        return self._logic(condition, where)


def _bare(cell: Sequence[Token]) -> Sequence[Token]:
    """Without the blanks, stops and "if" around it."""
    idle = (*known.BLANKS, *known.STOPS, known.FOR_ALL)
    kept = [at for at, each in enumerate(cell) if each.text not in idle]
    return cell[kept[0] : kept[-1] + 1] if kept else ()


def infinity_in(tokens: Sequence[Token]) -> str:
    """How ∞ or -∞ is spelt in a template, if the tokens are just that."""
    typed = "".join(each.text for each in tokens).removeprefix("+")
    return typed if typed in (r"\infty", r"-\infty") else ""
