"""Relations, logic, cases, and the condition of a \\forall."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import pairwise

from certiform.verify.language.tex import vocabulary as known
from certiform.verify.language.tex.cleaning import unknown
from certiform.verify.language.tex.grammar import Grammar
from certiform.verify.language.tex.nodes import Node, number
from certiform.verify.language.tex.rows import Link, has_relation, links
from certiform.verify.language.tex.tokens import TexError, Token, spelt, split

_OPPOSITES = {"<": ">=", "<=": ">", "=": "!=", "!=": "=", ">=": "<", ">": "<="}
_SETS = {r"\mathbb{R}": "real", r"\mathbb{Z}": "integer", r"\mathbb{N}": "integer"}
_SIGNED = {r"\ge0": ">=", ">0": ">", "++": ">", "+": ">="}
MAY_LACK_ZERO = "may or may not hold 0. It is read as holding it."


def formula(link: Link, callable_: Collection[str]) -> Node:
    return _Relations((), link.sign, callable_).link(link)


def condition(quantifier: Token, callable_: Collection[str]) -> Node:
    """A conjunction of what a \\forall says. A name that it only lists is a node of its own."""
    return _Relations((), quantifier, callable_).condition(quantifier)


class _Relations(Grammar):
    def link(self, link: Link) -> Node:
        sign = link.sign
        if link.problem:
            raise link.problem
        if not link.right:
            return self._logic(link.left, sign)
        if sign.text not in known.ARROWS:
            return self._relation(link.left, sign, link.right)
        left, right = self._logic(link.left, sign), self._logic(link.right, sign)
        forward, backward = (Node("implies", sign, x) for x in ((left, right), (right, left)))
        if sign.text == r"\iff":
            return Node("and", sign, (forward, backward))
        return forward if sign.text == r"\implies" else backward

    def condition(self, quantifier: Token) -> Node:
        if quantifier.problem:
            raise TexError(quantifier.problem, quantifier)
        parts: list[Node] = []
        for clause in split(quantifier.inside, r"\and", r"\forall", *known.BLANKS, ";"):
            clause = clause[:-1] if clause and clause[-1].text == "," else clause
            if any(each.text == r"\dots" for each in clause):
                parts.append(self._in_range(quantifier, clause))
            elif has_relation(clause):
                found = links(clause, assumed=True)
                if any(each.conditions for each in found):
                    raise TexError("a condition cannot have a condition of its own.", clause[0])
                parts += [self.link(each) for each in found]
            elif clause:
                parts += self._names(clause, quantifier)
        if not parts:
            raise TexError("this condition is empty.", quantifier)
        return Node("and", quantifier, tuple(parts))

    def _names(self, tokens: Sequence[Token], where: Token) -> list[Node]:
        names = [self._read(each, where) for each in split(tokens, ",")]
        for each in names:
            if each.label is None:
                raise TexError("only names can be listed here, as in a, b > 0.", each.at)
        return names

    def _logic(self, tokens: Sequence[Token], where: Token) -> Node:
        connectives = [each for each in tokens if each.text in (r"\land", r"\lor")]
        if len({each.text for each in connectives}) > 1:
            raise TexError(r"\land beside \lor needs brackets.", connectives[0])
        if connectives:
            parts = (self._logic(each, where) for each in split(tokens, r"\land", r"\lor"))
            return Node(connectives[0].text.removeprefix(r"\l"), where, tuple(parts))
        if len(tokens) == 1 and tokens[0].text in known.ROUND and has_relation(tokens[0].inside):
            self._check_closer(tokens[0])
            return self._within((), where)._logic(tokens[0].inside, where)
        signs = [each for each in tokens if each.text in known.RELATIONS]
        if not signs:
            self._read(tokens, where)
            raise TexError(r"a relation is needed here, such as x \le 1.", where)
        pairs = zip(signs, pairwise(split(tokens, *known.RELATIONS)), strict=True)
        found = tuple(self._relation(left, sign, right) for sign, (left, right) in pairs)
        return Node("and", where, found) if found[1:] else found[0]

    def _side(self, tokens: Sequence[Token], sign: Token) -> list[Node]:
        if any(each.text == r"\dots" for each in tokens) or all(x.text != "," for x in tokens):
            return [self._read([each for each in tokens if each.text != ","], sign)]
        return self._names(tokens, sign)

    def _relation(self, left: Sequence[Token], sign: Token, right: Sequence[Token]) -> Node:
        if sign.problem or sign.text in known.REFUSED:
            raise TexError(unknown(sign), sign)
        lefts = self._side(left, sign)
        if sign.text == r"\in":
            found = [self._member(each, sign, right) for each in lefts]
        else:
            rights = self._side(right, sign)
            if lefts[1:] and rights[1:]:
                raise TexError("a list on each side is ambiguous. Write each relation.", sign)
            text = known.COMPARISONS.get(sign.text, sign.text)
            found = [Node("relation", sign, (x, y), text) for x in lefts for y in rights]
        return Node("and", sign, tuple(found)) if found[1:] else found[0]

    def _in_range(self, where: Token, tokens: Sequence[Token]) -> Node:
        indices, first, last, _ = self.range(where, tokens)
        parts = []
        for index in indices:
            parts += [Node("kind", where, (index,), "integer")]
            parts += [Node("relation", where, (first, index), "<=")]
            parts += [Node("relation", where, (index, last), "<=")] if last.text != "oo" else []
        return Node("and", where, tuple(parts))

    def _member(self, element: Node, sign: Token, tokens: Sequence[Token]) -> Node:
        first = tokens[0] if tokens else sign
        if first.text in _SETS:
            return self._within(tokens, sign)._number_set(element)
        if len(tokens) == 1 and self._whole_set(tokens, sign) and element.op == "name":
            return self._in_range(sign, [element.at, sign, first])
        if len(tokens) != 1 or first.text not in known.ROUND or first.problem:
            return Node("member", sign, (element, self._read(tokens, sign)))
        ends = split(first.inside, ",")
        if first.text == r"\{":
            self._check_closer(first)
            values = (self._read(each, first) for each in ends)
            return Node(
                "or", sign, tuple(Node("relation", sign, (element, x), "=") for x in values)
            )
        if len(ends) != 2 or first.closer not in (")", "]"):
            raise TexError("an interval is written [a, b] or (a, b].", first)
        below, above = ends
        parts = []
        if spelt(below).replace(" ", "") != r"-\infty":
            order = "<=" if first.text == "[" else "<"
            parts.append(Node("relation", sign, (self._read(below, first), element), order))
        if (last := self._bound(above, first)).text != "oo":
            order = "<=" if first.closer == "]" else "<"
            parts.append(Node("relation", sign, (element, last), order))
        return Node("and", sign, tuple(parts) or (Node("kind", sign, (element,), "real"),))

    def _number_set(self, element: Node) -> Node:
        token = self._advance()
        lower, upper = self._scripts()
        if self._ahead().text:
            raise self._unexpected()
        scripts = [spelt(each).replace(" ", "") for each in (lower, upper) if each is not None]
        kind = Node("kind", token, (element,), _SETS[token.text])
        if token.text == r"\mathbb{R}" and lower is None and upper and scripts[0] not in _SIGNED:
            sizes = tuple(self._read(each, token) for each in split(upper, r"\times"))
            return Node("kind", token, (element, *sizes), "matrix" if sizes[1:] else "vector")
        if not scripts and token.text != r"\mathbb{N}":
            return kind
        script = "".join(scripts)
        if script and script not in _SIGNED and (token.text, script) != (r"\mathbb{N}", "0"):
            raise TexError("this set is not known. Write its bounds.", token)
        order = ">" if (token.text, script) == (r"\mathbb{N}", "+") else _SIGNED.get(script, ">=")
        bound = Node("relation", token, (element, number("0", token)), order)
        if script in ("", "+") and order == ">=":
            bound = replace(bound, note=f"{token.text}{script and '_+'} {MAY_LACK_ZERO}")
        return Node("and", token, (kind, bound))

    def _cases(self, token: Token) -> Node:
        """The values and their conditions in turn. The last value has none."""
        parts: list[Node] = []
        rows = [split(row, "&") for row in split(token.inside, "\\\\") if row]
        for position, row in enumerate(rows, 1):
            value, *cells = (_trimmed(cell) for cell in row)
            words = [each for cell in cells for each in cell if each.text != r"\forall"]
            parts.append(self._read(value, token))
            is_rest = len(words) == 1 and words[0].words.rstrip(".,") in ("otherwise", "else")
            if is_rest and position == len(rows) and rows[1:]:
                return Node("cases", token, tuple(parts))
            joined = [each.saying(r"\land") if each.text == r"\and" else each for each in words]
            parts.append(self._within((), token)._logic(joined, token))
        if len(rows) == 2:
            _, first, _, second = parts
            is_same = [*map(_outline, first.args)] == [*map(_outline, second.args)]
            if first.op == "relation" and is_same and _OPPOSITES.get(first.text) == second.text:
                return Node("cases", token, tuple(parts[:-1]))
        problem = r"cases may overlap or leave a gap. Make the last one \text{otherwise}."
        raise TexError(problem, token)


def _trimmed(cell: Sequence[Token]) -> list[Token]:
    tokens = [each for each in cell if each.text != known.GAP]
    return tokens[:-1] if tokens and tokens[-1].text in (",", ".", ";") else tokens


def _outline(node: Node) -> list[tuple[str, str, int]]:
    return [(each.op, each.text, len(each.args)) for each in node.walk()]
