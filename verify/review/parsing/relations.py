"""Relations and conditions: the top layer of the lenient grammar."""

from collections.abc import Sequence
from contextlib import suppress
from itertools import pairwise
from pathlib import PurePath

from certiform.verify.language.syntax import (
    BY_DEFINITION,
    Node,
    NotationError,
    conjuncts,
    joined,
    name,
    number,
)
from certiform.verify.language.tex import vocabulary as known
from certiform.verify.language.tex.conditions import check_list
from certiform.verify.language.tex.relations import ranging
from certiform.verify.language.tex.remarks import remark_of
from certiform.verify.language.tex.tokens import Token, split
from certiform.verify.review.parsing import clauses as cut
from certiform.verify.review.parsing.chains import Condition
from certiform.verify.review.parsing.operators import Operators
from certiform.verify.review.parsing.symbols import is_number_space
from certiform.verify.review.parsing.trees import (
    POSITION,
    at_position,
    binder,
    free,
    is_call,
    opaque,
    positions,
    run_of,
)
from certiform.verify.review.parsing.wording import DEFINING, only_announces, words_of

_SAME = {r"\gets": ":=", r"\equiv": "=", r"\sim": "~"}
_MIRRORED = {r"\supset": r"\subset", r"\supseteq": r"\subseteq", r"\ni": r"\in"}
_OF_SETS = (r"\subset", r"\subseteq")


class Formulas(Operators):
    def relation(self, left: Sequence[Token], sign: Token, right: Sequence[Token]) -> Node:
        if not (left and right):
            raise NotationError(f"{sign.text} needs a formula on each side.", sign)
        if sign.text in _MIRRORED:
            return self.relation(right, sign._replace(text=_MIRRORED[sign.text]), left)
        sign = sign._replace(inside=(), problem="" if sign.text == r"\sim" else sign.problem)
        if sign.problem:
            raise NotationError(sign.problem, sign)
        if sign.text == r"\notin":
            return Node("not", sign, (self.relation(left, sign.saying(r"\in"), right),))
        if sign.text in cut.MAPS and len(parts := split(left, ":")) == 2:
            sets = self._read(parts[1], sign), self._read(right, sign)
            functions = self.items(parts[0], sign)
            return _each([Node("maps", sign, (each, *sets)) for each in functions], sign)
        if cut.is_range([*left, sign, *right]):
            return self._enumerated(left, sign, right)
        if sign.text == "=" and "," in (each.text for each in right):
            raise NotationError("a list after = is not read.", sign)
        if sign.text in _SAME or sign.text in _OF_SETS:
            return self._other(left, sign, right)
        formula = self._relation(left, sign, right)
        is_defined = (
            sign.text == BY_DEFINITION and formula.text == "=" and _is_head(formula.args[0])
        )
        return Node("relation", sign, formula.args, sign.text) if is_defined else formula

    def _other(self, left: Sequence[Token], sign: Token, right: Sequence[Token]) -> Node:
        if sign.text == r"\sim" and cut.is_name(left):
            with suppress(NotationError):
                if gaussian := self._property(left, sign, right):
                    return gaussian
        lefts, value = self._side(left, sign), self._read(right, sign)
        if sign.text == r"\sim" and not _is_law(lefts, value):
            raise NotationError(r"this \sim may hide a constant or an error.", sign)
        if sign.text == r"\gets" and any(_occurs(each, value) for each in lefts):
            raise NotationError("this assignment overwrites a name that it uses.", sign)
        text = _SAME.get(sign.text, sign.text)
        return _each([Node("relation", sign, (each, value), text) for each in lefts], sign)

    def _enumerated(self, left: Sequence[Token], sign: Token, right: Sequence[Token]) -> Node:
        """As in "i = 1, ..., n" or "i = 1, 2"."""
        names = self.names(left, sign)
        if any(each.text == r"\dots" for each in right):
            if (ends := self._dotted(right, sign)) is None:
                raise NotationError("this range does not go in steps of one.", sign)
            return ranging(names, *ends)
        if any(
            x.text == "," and y.after == "nothing" and y.text == "0" for x, y in pairwise(right)
        ):
            raise NotationError("this comma may be part of a number.", sign)
        values = sign.saying(r"\{", *right)._replace(closer=r"\}")
        return _each([self._member(each, sign, [values]) for each in names], sign)

    def _side(self, tokens: Sequence[Token], sign: Token) -> list[Node]:
        items = self.items(tokens, sign)
        if any(each.op == "opaque" and each.text == r"\cdot" for each in items):
            raise NotationError("something is missing here.", sign)
        return items

    def _member(self, element: Node, sign: Token, tokens: Sequence[Token]) -> Node:
        first, *rest = tokens
        while first.text == "{" and len(first.inside) == 1:
            (first,) = first.inside
        is_set_off = first.bold or bool(first.words) or first.text == r"\mathcal"
        letter = first.words or first.text
        if letter in ("R", "N", "Z") and (is_set_off or (letter == "R" and _is_raised(rest))):
            first = first.saying(rf"\mathbb{{{letter}}}")
        if is_number_space(first) or (first.text in known.ROUND and not rest):
            is_built = first.text == r"\{" and self._set_builder(first)
            with suppress(NotationError):
                if not is_built:
                    return super()._member(element, sign, [first, *rest])
        return Node("inside", sign, (element, self._read([first, *rest], sign)))

    def _logic(self, tokens: Sequence[Token], where: Token) -> Node:
        """An event, or the condition of a case or of a set."""
        if tokens and tokens[0].text in (known.FOR_ALL, cut.EXISTS):
            return self._quantified(tokens[0], tokens[1:])
        if len(sides := split(tokens, r"\lor")) > 1:
            parts = [self.formulas(each, where) for each in sides]
            if any(each[1:] for each in parts):
                raise NotationError('"and" beside "or" needs brackets.', where)
            return Node("or", where, tuple(each[0] for each in parts))
        if len(tokens) == 1 and tokens[0].text in known.ROUND and cut.signs_in(tokens[0].inside):
            self._check_closer(tokens[0])
            return self._within((), where)._logic(tokens[0].inside, where)
        return joined("and", self.formulas(tokens, where))

    def _quantified(self, word: Token, tokens: Sequence[Token]) -> Node:
        """An event such as "∃ h ∈ H: L(h) > ε"."""
        first, *others = cut.clauses([word, *tokens])
        start = len(first.tokens) + sum(len(each.lead) for each in others[:1])
        if not others or not tokens[start:]:
            raise NotationError("it is not clear where this quantifier's names end.", word)
        names, conditions = self._binding(first.tokens, word)
        body = self._within((), word)._logic(tokens[start:], word)
        return binder(word.text[1:], word, names, conditions, body)

    def formulas(self, tokens: Sequence[Token], where: Token) -> list[Node]:
        found: list[Node] = []
        for clause in cut.clauses(tokens):
            for token in clause.lead:
                if token.text not in (*known.BLANKS, *known.STOPS, known.AND, r"\land"):
                    raise NotationError(f"`{words_of(token)[:40]}` is not read here.", token)
            if clause.tokens and not cut.signs_in(clause.tokens):
                self._read(clause.tokens, where)
                raise NotationError(r"a relation is needed here, such as x \le 1.", where)
            found += self._chain(clause.tokens)
        if not found:
            raise NotationError("something is missing here.", where)
        return found

    def _chain(self, tokens: Sequence[Token]) -> list[Node]:
        signs = [each for each in tokens if each.text in known.RELATIONS]
        pairs = zip(signs, pairwise(cut.sides_of(tokens)), strict=True)
        formulas = (self.relation(left, sign, right) for sign, (left, right) in pairs)
        return [x for each in formulas for x in ([each] if each.op == "or" else conjuncts(each))]

    def condition(self, condition: Condition) -> list[Node]:
        """A bare name is quantified. What cannot be read is opaque, so it is never lost."""
        word, tokens, _, is_worded = condition
        if is_worded and not tokens and (announced := only_announces(word)):
            return [
                each
                for formula in announced
                for each in self.condition(condition._replace(tokens=formula, is_worded=False))
            ]
        with suppress(NotationError):
            if not is_worded:
                return self._stated(word, tokens)
        typed = tokens or [each for part in remark_of([word]).relations for each in part]
        text, names = self.verbatim(typed)
        words = words_of(word) if is_worded or word.words else ""
        said = " ".join(filter(None, [words, text if tokens else ""]))
        # Two claims that each hold "with high probability" need not hold together.
        place = f"{PurePath(word.source.name).name}:{word.line}:{word.column}".lstrip(":")
        return [opaque(f"condition:{said} ({place})", word, *names)]

    def _stated(self, word: Token, tokens: Sequence[Token]) -> list[Node]:
        if not cut.signs_in(tokens):
            if "for" not in words_of(word):
                raise NotationError("this condition has no relation.", word)
            return self.names(tokens, word)
        found = self.formulas(tokens, word)
        check_list(cut.sides_of(tokens)[0], joined("and", found))
        if word.words.strip(", ") not in DEFINING:
            return found
        return [
            Node("relation", x.at, x.args, ":=") if x.text == "=" and _is_head(x.args[0]) else x
            for x in found
        ]

    def monotone(self, first: Sequence[Token], sign: Token, last: Sequence[Token]) -> Node:
        """The general link of "λ_1 ≥ ... ≥ λ_p", as a `binder` over its positions."""
        run = run_of([self._read(first, sign), self._read(last, sign)])
        if run is None or sign.text not in known.COMPARISONS or sign.text == r"\ne":
            raise NotationError(r"\dots leaves terms to be guessed.", sign)
        term, start, end = run
        position = name(POSITION, sign)
        following = at_position(term, Node("add", sign, (position, number("1", sign))))
        bounds = [*positions(start, None), Node("relation", sign, (position, end), "<")]
        formula = Node("relation", sign, (term, following), known.COMPARISONS[sign.text])
        return binder("list", sign, [position], bounds, formula)


def _each(formulas: Sequence[Node], sign: Token) -> Node:
    return Node("and", sign, tuple(formulas), ",") if formulas[1:] else formulas[0]


def _is_head(side: Node) -> bool:
    """Whether it can be defined: a name, or a function at some names."""
    if side.op != "mul" or len(side.args) != 2 or not is_call(*side.args):
        return side.op in ("name", "index")
    return all(each.op == "name" for each in side.args[1].args)


def _occurs(part: Node, whole: Node) -> bool:
    if part.op == "name":
        return part.text in free(whole)
    return any(x.op == part.op and x.outline() == part.outline() for x in whole.walk())


def _is_raised(tokens: Sequence[Token]) -> bool:
    return len(tokens) == 2 and tokens[0].text == "^"


def _is_law(variables: Sequence[Node], law: Node) -> bool:
    """Whether "x ~ P" gives a distribution, where "a_n ~ n^2" gives a rate."""
    head = law.args[0] if law.op in ("mul", "apply", "pow") else law
    is_called = law.op != "mul" or [x.op for x in law.args[1:]] in (
        ["bracket"],
        ["list"],
        ["opaque"],
    )
    is_named = head.op in ("name", "index", "bracket", "opaque", "binder") and is_called
    is_power = law.op == "pow" and not head.label[:1].isupper()
    are_plain = all(x.op in ("name", "index", "list", "binder", "pow") for x in variables)
    return are_plain and is_named and not is_power
