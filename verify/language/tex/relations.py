"""Relations, logic, sets and cases: the grammar of a link."""

from collections.abc import Sequence
from contextlib import suppress
from itertools import pairwise

from certiform.verify.language.syntax import (
    BY_DEFINITION,
    INFINITY,
    Node,
    NotationError,
    joined,
    number,
)
from certiform.verify.language.tex import vocabulary as known
from certiform.verify.language.tex.chance import Chance
from certiform.verify.language.tex.clauses import has_relation
from certiform.verify.language.tex.cleaning import unknown
from certiform.verify.language.tex.remarks import RELATED, remark_of
from certiform.verify.language.tex.rows import Link
from certiform.verify.language.tex.tokens import Token, flattened, spelt, split

_SETS = {r"\mathbb{R}": "real", r"\mathbb{Z}": "integer", r"\mathbb{N}": "integer"}
_SIGNED = {r"\ge0": ">=", ">0": ">", "++": ">", "+": ">="}


class Relations(Chance):
    def link(self, link: Link) -> Node:
        sign = link.sign
        if link.problem:
            raise link.problem
        if not link.right:
            return self._logic(link.left, sign)
        if sign.text not in known.ARROWS:
            return self._relation(link.left, sign, link.right)
        if sign.problem:
            raise NotationError(sign.problem, sign)
        left, right = self._logic(link.left, sign), self._logic(link.right, sign)
        forward, backward = (Node("implies", sign, x) for x in ((left, right), (right, left)))
        if sign.text == r"\iff":
            return Node("and", sign, (forward, backward))
        return forward if sign.text == r"\implies" else backward

    def names(self, tokens: Sequence[Token], where: Token) -> list[Node]:
        names = [self._read(each, where) for each in split(tokens, ",")]
        for each in names:
            if not each.label:
                raise NotationError("only names can be listed here, as in a, b > 0.", each.at)
        return names

    def _logic(self, tokens: Sequence[Token], where: Token) -> Node:
        connectives = [each for each in tokens if each.text in (r"\land", r"\lor")]
        if len({each.text for each in connectives}) > 1:
            raise NotationError(r"\land beside \lor needs brackets.", connectives[0])
        if connectives:
            parts = (self._logic(each, where) for each in split(tokens, r"\land", r"\lor"))
            return Node(connectives[0].text.removeprefix(r"\l"), where, tuple(parts))
        if len(tokens) == 1 and tokens[0].text in known.ROUND and has_relation(tokens[0].inside):
            self._check_closer(tokens[0])
            return self._within((), where)._logic(tokens[0].inside, where)
        signs = [each for each in tokens if each.text in known.RELATIONS]
        if not signs:
            self._read(tokens, where)
            raise NotationError(r"a relation is needed here, such as x \le 1.", where)
        pairs = zip(signs, pairwise(split(tokens, *known.RELATIONS)), strict=True)
        found = tuple(self._relation(left, sign, right) for sign, (left, right) in pairs)
        return joined("and", found)

    def _side(self, tokens: Sequence[Token], sign: Token) -> list[Node]:
        if any(each.text == r"\dots" for each in tokens) or all(x.text != "," for x in tokens):
            return [self._read([each for each in tokens if each.text != ","], sign)]
        return self.names(tokens, sign)

    def _relation(self, left: Sequence[Token], sign: Token, right: Sequence[Token]) -> Node:
        if of_chance := self._property(left, sign, right):
            return of_chance
        if sign.problem or sign.text in known.REFUSED:
            raise NotationError(unknown(sign), sign)
        for remark in (remark_of([each]) for each in sign.inside):
            if remark.relations or remark.problem:
                raise remark.refusal
        lefts = self._side(left, sign)
        if sign.text == r"\in":
            found = [self._member(each, sign, right) for each in lefts]
        else:
            rights = self._side(right, sign)
            if lefts[1:] and rights[1:]:
                raise NotationError("a list on each side is ambiguous. Write each relation.", sign)
            text = known.COMPARISONS.get(sign.text, sign.text)
            found = [_related(x, sign, text, y) for x in lefts for y in rights]
        return Node("and", sign, tuple(found), ",") if found[1:] else found[0]

    def in_range(self, where: Token, tokens: Sequence[Token]) -> Node:
        indices, first, last, _ = self.range(where, tokens)
        return ranging(indices, first, last)

    def _member(self, element: Node, sign: Token, tokens: Sequence[Token]) -> Node:
        first = tokens[0] if tokens else sign
        if first.text in _SETS:
            return self._within(tokens, sign)._number_set(element)
        if (ends := self._whole_set(tokens, sign)) and element.op == "name":
            return ranging([element], *ends)
        if len(tokens) != 1 or first.text not in known.ROUND or first.problem:
            return _inside(element, sign, self._read(tokens, sign))
        items = split(first.inside, ",")
        if first.text == r"\{":
            self._check_closer(first)
            values = (self._read(each, first) for each in items)
            return Node(
                "or", sign, tuple(Node("relation", sign, (element, x), "=") for x in values)
            )
        if len(items) != 2 or first.closer not in (")", "]"):
            raise NotationError("an interval is written [a, b] or (a, b].", first)
        below, above = items
        parts = []
        if spelt(below).replace(" ", "") != r"-\infty":
            order = "<=" if first.text == "[" else "<"
            parts.append(Node("relation", sign, (self._read(below, first), element), order))
        if (last := self._bound(above, first)).text != INFINITY:
            order = "<=" if first.closer == "]" else "<"
            parts.append(Node("relation", sign, (element, last), order))
        if parts[1:] and not any(x.label for x in (*parts[0].args[0].walk(), *last.walk())):
            parts.append(Node("kind", sign, (element,), "interval"))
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
            raise NotationError("this set is not known. Write its bounds.", token)
        order = ">" if (token.text, script) == (r"\mathbb{N}", "+") else _SIGNED.get(script, ">=")
        bound = Node("relation", token, (element, number("0", token)), order)
        if script in ("", "+") and order == ">=":
            return Node("and", token, (kind, bound, Node("kind", token, (element,), "maybe 0")))
        return Node("and", token, (kind, bound))

    def _cases(self, token: Token) -> Node:
        """The values and their conditions in turn. An "otherwise" has none."""
        parts: list[Node] = []
        rows = [split(row, "&") for row in split(token.inside, "\\\\") if row]
        for position, row in enumerate(rows, 1):
            value, *cells = (_trimmed(cell) for cell in row)
            words = [each for cell in cells for each in cell if each.text != known.FOR_ALL]
            parts.append(self._read(value, token))
            is_rest = len(words) == 1 and words[0].words.rstrip(".,") in ("otherwise", "else")
            if is_rest and position == len(rows) and rows[1:]:
                break
            logic = [each.saying(r"\land") if each.text == known.AND else each for each in words]
            parts.append(self._within((), token)._logic(logic, token))
        if not parts:
            raise NotationError("these cases are empty.", token)
        return Node("cases", token, tuple(parts))

    def _caption(self, spanned: Node, caption: Token) -> None:
        """A relation at a brace is claimed of what the brace spans. A name there names that."""
        formula, *words = split(caption.inside, r"\text")
        signs = [each for each in formula if each.text in known.RELATIONS]
        sides = [each for each in split(formula, *known.RELATIONS) if each]
        if words:
            remark = remark_of(caption.inside[len(formula) :])
            if remark.problem or (RELATED.search(remark.words) and not remark.is_reason):
                raise remark.refusal
        if len(sides) == 1 and all(each.text in ("=", *known.DEFINITIONS) for each in signs):
            with suppress(NotationError):
                if (named := self._read(sides[0], caption)).label:
                    self._captions.append(Node("caption", named.at, (named,)))
                    return
        if not any(each.text in known.VERBS for each in flattened(formula)):
            return
        if signs != formula[:1] or signs[0].text not in known.COMPARISONS:
            problem = r"a caption is read only as a relation such as \le 1, or as a name."
            raise NotationError(problem, caption)
        other, sign = self._read(formula[1:], caption), known.COMPARISONS[signs[0].text]
        self._captions.append(Node("relation", signs[0], (spanned, other), sign))


def _related(left: Node, sign: Token, text: str, right: Node) -> Node:
    """A definition has its name on the left."""
    is_named = [each.op in ("name", "index") for each in (left, right)]
    if text == "=:" or (text == BY_DEFINITION and is_named == [False, True]):
        return Node("relation", sign, (right, left), ":=" if text == "=:" else text)
    if text == BY_DEFINITION and not any(is_named):
        text = "="
    return Node("relation", sign, (left, right), text)


def _inside(element: Node, sign: Token, of: Node) -> Node:
    if of.op == "extremum":
        fix = r"Write = if there is just one, or f(x) = \inf f."
        raise NotationError(f"a set of minimisers is not supported. {fix}", sign)
    return Node("inside", sign, (element, of))


def ranging(indices: Sequence[Node], first: Node, last: Node) -> Node:
    parts = []
    for index in indices:
        parts += [Node("kind", index.at, (index,), "integer")]
        parts += [Node("relation", index.at, (first, index), "<=")]
        parts += [Node("relation", index.at, (index, last), "<=")] if last.text != INFINITY else []
    return joined("and", parts)


def _trimmed(cell: Sequence[Token]) -> list[Token]:
    tokens = [each for each in cell if each.text != known.GAP]
    return tokens[:-1] if tokens and tokens[-1].text in known.STOPS else tokens
