"""Sums, extrema, limits, integrals and means: what binds a name."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from certiform.verify.language.syntax import Node, NotationError, conjuncts, number
from certiform.verify.language.tex import vocabulary as known
from certiform.verify.language.tex.operators import counts_down
from certiform.verify.language.tex.tokens import Token, split
from certiform.verify.review.parsing import clauses as cut
from certiform.verify.review.parsing.bars import around_bar
from certiform.verify.review.parsing.enclosures import infinity_in
from certiform.verify.review.parsing.reach import Reach, unclear
from certiform.verify.review.parsing.tidying import BINDERS
from certiform.verify.review.parsing.trees import at_position, binder, free, key, opaque

INTEGRALS = (r"\int", r"\iint", r"\oint")
_LIMITING = (r"\to", r"\uparrow", r"\downarrow", r"\nearrow", r"\searrow")
_DRAWING = (r"\in", r"\sim", "=", r"\subset", r"\subseteq")
"""The names on the left of these are bound, whatever stands on the right."""
_OVER_VALUES = (*known.commands("min max inf sup argmin argmax lim"), *known.STATISTICS)
_INDICES = frozenset("ijklst")
_JOINING = (*known.BLANKS, *known.STOPS, known.AND, r"\land")


class Binders(Reach):
    def _ranging(self, name: Token, is_enclosed: bool) -> Node:
        """After the sign of a sum, an extremum or a limit."""
        word, (lower, upper) = BINDERS[name.text], self._scripts()
        if lower is None and upper is None and (plain := self._unscripted(name)):
            return plain
        ends = None
        if lower and name.text in known.RANGED:
            with suppress(NotationError):
                ends = self.range(name, lower, upper)
        if ends and counts_down(ends[1], ends[2]):
            raise NotationError(f"this {name.text} seems to count down.", name)
        names, conditions = (ends[0], []) if ends else self._limits(lower or (), upper, name)
        outer, self._outer = self._outer, self._outer | {*map(key, names)}
        body, outside = self._covered(name, names)
        self._outer = outer
        if outside and not is_enclosed:
            raise unclear(name)
        if ends:
            for index in reversed(names):
                parts = replace(index, is_integer=ends[3]), ends[1], ends[2], body
                body = Node("ranged", name, parts, known.RANGED[name.text])
        elif word in ("inf", "sup", "argmin") and _is_whole_space(names, conditions):
            body = Node("extremum", name, (names[0], body, *conditions), word)
        else:
            body = binder(word, name, names, conditions, body)
        return Node("mul", name, (body, *outside)) if outside else body

    def _unscripted(self, name: Token) -> Node | None:
        """The larger of some values, the largest of a set, or the infimum of a function."""
        word, bracket = BINDERS[name.text], self._bracket_ahead()
        if word in ("inf", "sup", "argmin") and self._starts_name():
            start, function = self._at, self._with_scripts(self._letter(), True)
            if not self._starts_factor():
                return Node("extremum", name, (function,), word)
            self._at = start
        if bracket is None or word not in ("min", "max", "inf", "sup"):
            return None
        if bracket.text == r"\{" and (built := self._set_builder(bracket)):
            self._advance()
            return opaque(f"{name.text}#", name, built)
        if all(each.text != "," for each in bracket.inside):
            return None
        arguments = tuple(self._arguments())
        if any(each.bare.op == "binder" and each.bare.text == "list" for each in arguments):
            return opaque(f"{name.text}({','.join('#' * len(arguments))})", name, *arguments)
        return Node("call", name, arguments, "min" if word in ("min", "inf") else "max")

    def _limits(
        self, lower: Sequence[Token], upper: Sequence[Token] | None, at: Token
    ) -> tuple[list[Node], list[Node]]:
        names, conditions = self._binding(lower, at) if lower else ([], [])
        if upper is None:
            return names, conditions
        # Under a sum, "i = 1" is where it starts, and no equation.
        starts = [
            opaque("from:#,#", at, *x.args) if (x.op, x.text) == ("relation", "=") else x
            for x in conditions[:1]
        ]
        return names, [*starts, *conditions[1:], self._end_point("up to", upper, at)]

    def _end_point(self, word: str, tokens: Sequence[Token], at: Token) -> Node:
        """Of a range or of a limit. It may be infinite, or approached from one side."""
        if infinity := infinity_in(tokens):
            return opaque(f"{word}:{infinity}", at)
        side = self.verbatim(tokens[-1:])[0].strip("{}") if tokens[1:] else ""
        if side in known.SIGNS:
            value = tokens[: -2 if tokens[-2].text in ("^", "_") else -1]
            return opaque(f"{word}:#^{side}", at, self._read(value, at))
        return opaque(f"{word}:#", at, self._read(tokens, at))

    def _binding(self, script: Sequence[Token], at: Token) -> tuple[list[Node], list[Node]]:
        with suppress(NotationError):
            return self._bound_by_clauses(script, at)
        return [], [self._label(script, at)]

    def _bound_by_clauses(
        self, script: Sequence[Token], at: Token
    ) -> tuple[list[Node], list[Node]]:
        head, *tails = split(script, ":")
        if not tails and (bar := around_bar(script)):
            head, tails = list(bar[0]), [list(bar[2])]
        conditions = [x for tail in tails for x in self._restriction(tail, at)]
        names: list[Node] = []
        is_certain, own = True, list[Node]()
        for tokens in (each.tokens for each in cut.clauses(head) if each.tokens):
            sign = next((x for x in tokens if x.text in (*_LIMITING, *known.RELATIONS)), None)
            if sign is None:
                names += self._bound_names(tokens, at)
            elif sign.text in _LIMITING:
                left, right = split(tokens, sign.text)[:2]
                names += self._bound_names(left, at)
                own.append(self._end_point(sign.text, right, at))
            else:
                said = self.formulas(tokens, at)
                own += said
                found = self._restricted(tokens, said, names, at)
                is_certain &= found is not None
                names += found or []
        if any(x.text not in _JOINING for each in cut.clauses(head) for x in each.lead):
            own = [self._label(head, at)]
        # A sum over "y_i = 1" or over "x_i ∈ C" binds i. A minimum or a mean may bind x_i.
        is_valued = at.text in _OVER_VALUES and "=" not in cut.signs_in(head)
        if not (is_certain and all(x.op == "name" or (x.label and is_valued) for x in names)):
            return [], [*own, *(opaque("over:#", at, each) for each in names), *conditions]
        return names, [*own, *conditions]

    def _bound_names(self, tokens: Sequence[Token], at: Token) -> list[Node]:
        is_tuple = len(tokens) == 1 and tokens[0].text == "("
        if tokens[1:] and all(each.is_letter for each in tokens):  # As in \sum_{ij}.
            return [self._read([each], at) for each in tokens]
        return self.items(tokens[0].inside if is_tuple else tokens, at)

    def _restricted(
        self, tokens: Sequence[Token], said: Sequence[Node], earlier: Sequence[Node], at: Token
    ) -> list[Node] | None:
        """The names that a clause adds to the bound ones. None for "i ≠ j", which may bind both."""
        signs, sides = cut.signs_in(tokens), cut.sides_of(tokens)
        mentioned = {each for formula in said for each in free(formula)}
        subject = sides[0] if signs[0] in _DRAWING else cut.subject_of(tokens)
        is_listed = cut.are_names(subject) or (len(subject) == 1 and subject[0].text == "(")
        if signs[0] in _DRAWING and is_listed:
            bound = self._bound_names(subject, at)
            return [each for each in bound if key(each) not in map(key, earlier)]
        if mentioned & {*map(key, earlier)}:
            return []
        names = {x.text: x for each in said for x in each.walk() if x.op == "name"}
        if len(mentioned) == 1 and mentioned == {*names}:
            return [*names.values()]
        others = [each for each in sides if each != subject and cut.is_name(each)]
        is_alike = any(len(x) == 1 and x[0].text in _INDICES - self._outer for x in others)
        if not subject or not cut.are_names(subject) or is_alike:
            return None
        return self._bound_names(subject, at)

    def _integral(self, sign: Token) -> Node:
        """Up to its differential. One with none covers its term."""
        lower, upper = self._scripts()
        limits = [
            self._end_point(word, script, sign)
            for word, script in (("from" if upper else "over", lower), ("up to", upper))
            if script
        ]
        end, waiting = self._at, 1
        while waiting and end < len(self._tokens):
            waiting += (self._tokens[end].text in INTEGRALS) - self._is_differential(end)
            end += 1
        if waiting:
            return binder(sign.text[1:], sign, (), limits, self._term())
        typed, self._at = self._tokens[self._at : end - 1], end
        variable = self._with_scripts(self._letter(), True)
        if self._bracket_ahead():
            limits.append(opaque("measure:#", sign, variable))
            names = [*(each.bare for each in self._arguments())]
        else:
            names = [variable]
        if not typed and self._starts_factor():
            raise unclear(sign)
        body = self._read(typed, sign) if typed else number("1", sign)
        keys = {key(each) for each in names}
        # A name that is bound may also be free in a limit, and one after d may be a measure.
        if all(x.label for x in names) and keys <= free(body) - {
            y for x in limits for y in free(x)
        }:
            return binder(sign.text[1:], sign, names, limits, body)
        return binder(sign.text[1:], sign, (), [*limits, opaque("d#", sign, *names)], body)

    def _is_differential(self, at: int) -> bool:
        """Whether it is a d before a name that ends the integrand."""
        token, *rest = self._tokens[at : at + 5]
        if "d" not in (token.text, token.words) or self._tokens[at - 1].text in ("^", "_"):
            return False
        if not rest or not cut.is_name(rest[:1]):
            return False
        return (
            bool(token.words) or not rest[1:] or not cut.is_name(rest[1:2]) or rest[1].text == "d"
        )

    def _statistic(self, token: Token) -> Node:
        """A mean, a variance or a probability, with any subscript and any condition."""
        lower, upper = self._scripts()
        if upper and any(each.label for each in self._read(upper, token).walk()):
            raise NotationError("this superscript may name a measure or a step.", token)
        word, given = known.STATISTICS[token.text], self._condition()
        if word == "P":
            operand = self._event(token)
        else:
            operand = self._averaged(token) if word == "E" else self._operand(token)
        if lower and (cut.signs_in(lower) or around_bar(lower)):
            names, conditions = self._binding(lower, token)
            text = {"E": "mean", "P": "probability", "Var": "variance"}[word]
            node = binder(text, token, names, [*conditions, *given], operand)
            return self._powered(node, token, upper)
        items = self.items(lower, token) if lower and "," in (x.text for x in lower) else []
        scripts = [Node("list", token, tuple(items))] if items[1:] else items
        scripts = scripts or ([self._script(lower, token)] if lower else [])
        op, text = ("mean", "") if word == "E" else ("statistic", word)
        return self._powered(Node(op, token, (operand, *scripts, *given), text), token, upper)

    def _condition(self) -> list[Node]:
        bracket = self._bracket_ahead()
        if bracket is None or (found := around_bar(bracket.inside)) is None:
            return []
        before, bar, after = found
        self._tokens[self._at] = bracket._replace(inside=tuple(before))
        items = self.formulas(after, bar) if cut.signs_in(after) else self.items(after, bar)
        return [Node("given", bar, tuple(map(_through, items)))]

    def _event(self, name: Token) -> Node:
        if (bracket := self._bracket_ahead()) is None:
            raise NotationError(f"{name.text} needs its event in brackets.", name)
        self._advance()
        self._check_closer(bracket)
        inside = bracket.inside
        while len(inside) == 1 and inside[0].text == r"\{" and not self._set_builder(inside[0]):
            inside = inside[0].inside
        is_formula = any(each.text in known.VERBS for each in inside)
        return self._logic(inside, name) if is_formula else self._read(inside, name)


def _through(item: Node) -> Node:
    """After the bar of a mean, x_1, ..., x_k is given by its two ends."""
    if (item.op, item.text) != ("binder", "list"):
        return item
    _, bounds, term = item.args
    _, low, high = conjuncts(bounds)
    ends = (at_position(term, each) for each in (low.args[0], high.args[1]))
    return Node("through", item.at, tuple(ends))


def _is_whole_space(names: Sequence[Node], conditions: Sequence[Node]) -> bool:
    is_free = all(x.op == "kind" and x.text in ("real", "vector", "matrix") for x in conditions)
    return len(names) == 1 and names[0].op == "name" and is_free
