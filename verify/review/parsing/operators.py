"""Gradients, derivatives and named operators, and which layer reads the factor ahead."""

import re
from collections.abc import Sequence
from contextlib import suppress

from certiform.verify.language.syntax import Node, NotationError, name, number
from certiform.verify.language.tex import vocabulary as known
from certiform.verify.language.tex.spacing import is_spaced
from certiform.verify.language.tex.tokens import Token, flattened, spelt
from certiform.verify.review.parsing.bars import around_bar
from certiform.verify.review.parsing.binders import INTEGRALS, Binders
from certiform.verify.review.parsing.clauses import is_name, signs_in
from certiform.verify.review.parsing.reach import unclear
from certiform.verify.review.parsing.symbols import is_macro, is_number_space
from certiform.verify.review.parsing.tidying import BINDERS, MATRIX
from certiform.verify.review.parsing.trees import bound_by, functional, opaque

_NABLA, _PARTIAL = r"\nabla", r"\partial"
_POINTWISE = (
    "det diag Diag rank dim ker span vec erf erfc cot sec csc coth lg deg gcd arg angle "
    "dom epi ri relint int cl bd conv aff range Range supp diam vol"
)
_WORDS = {
    **dict.fromkeys(_POINTWISE.split(), opaque),
    **dict.fromkeys(("Cov", "cov", "Corr", "corr", "sd", "std"), functional),
}
"""Operators that need no brackets around their operand, and have no meaning in the kernel."""
_COMMANDS = known.commands("det dim ker cot sec csc coth lg deg gcd arg angle")
_STARTS = {*BINDERS, *INTEGRALS, *_COMMANDS, _PARTIAL, r"\emptyset"}
_VALUES = (r"\|", "|", r"\langle", r"\begin", r"\operatorname", "sum", "int", r"#\odot")
"""How the texts start of those opaque nodes that are surely no functions."""
_ORDER_MACRO = re.compile(r"(?i)\\(?:big|little|small|tilde|cal|soft|[cot])?(?:oh?|ord\w*|poly\w*)")


class Operators(Binders):
    def _starts_factor(self) -> bool:
        token = self._ahead()
        is_new = token.text in _STARTS or is_number_space(token) or MATRIX.fullmatch(token.text)
        return bool(is_new) or self._is_unknown_call() or super()._starts_factor()

    def _starts_operator(self) -> bool:
        token = self._ahead()
        is_word = token.words in _WORDS and self._ahead(1).text not in ("", "_", *known.OPERATORS)
        is_new = token.text in _STARTS or is_word or self._is_unknown_call()
        return is_new or super()._starts_operator()

    def _is_unknown_call(self) -> bool:
        return self._ahead(1).text == "{" and is_macro(self._ahead())

    def _factor(self, is_enclosed: bool = True) -> Node:
        self._join_word()
        self._name_statistic()
        token = self._ahead()
        if is_number_space(token):
            return self._number_space()
        if token.text in known.ACCENTS and spelt([self._ahead(1)]).strip("{ }") == _NABLA:
            self._at += 2
            return self._differential(token, _NABLA, known.ACCENTS[token.text])
        return self._applied(super()._factor(is_enclosed))

    def _applied(self, head: Node) -> Node:
        """What is opaque may be a function, as f ∘ g is, so a bracket after it may be no factor."""
        inner = head.bare
        is_unknown = inner.op == "opaque" or (inner.op == "binder" and not bound_by(inner))
        is_call = self._ahead().text == "(" and not is_spaced(self._ahead())
        if not (is_unknown and is_call) or inner.text.startswith(_VALUES):
            return head
        arguments = self._arguments()
        template = f"#({','.join('#' * len(arguments))})"
        return self._with_scripts(functional(template, head.at, inner, *arguments), False)

    def _name_statistic(self) -> None:
        """An E is a mean before a square bracket. An upright one is before any operand."""
        token = self._ahead()
        letter = token.words or token.text.removeprefix(r"\mathbb")
        if letter not in ("E", "P", "I", "{I}"):
            return
        after = self._ahead(3 if self._ahead(1).text == "_" else 1)
        is_event = after.text in known.ROUND and bool(signs_in(after.inside))
        if letter == "E":
            is_set_off = bool(token.words) or (
                token.bold and not any(each.bold for each in flattened([after]))
            )
            is_operand = after.text in (*known.ROUND, r"\lVert", r"\lvert") or is_name([after])
            is_conditional = after.text == "(" and around_bar(after.inside)
            if after.text == "[" or is_conditional or (is_set_off and is_operand):
                self._tokens[self._at] = token.saying(known.EXPECTATION)
        elif letter == "P" and is_event:
            self._tokens[self._at] = token.saying(known.PROBABILITY)
        elif letter != "P" and (is_event or signs_in(flattened(self._ahead(2).inside))):
            self._tokens[self._at] = token.saying(known.INDICATOR)

    def _operator(self, is_enclosed: bool) -> Node:
        token = self._ahead()
        if token.text in known.FUNCTIONS:
            return super()._operator(is_enclosed)
        if token.text in (r"\prox", r"\proj"):
            return self._proximal(is_enclosed)
        self._advance()
        if token.text in BINDERS:
            return self._ranging(token, is_enclosed)
        if token.text in INTEGRALS:
            return self._integral(token)
        if token.text in known.STATISTICS:
            return self._statistic(token)
        if token.text == known.INDICATOR:
            return self._indicator(token)
        if token.text in (_NABLA, _PARTIAL):
            return self._differential(token, token.text)
        if token.text == r"\emptyset":
            return opaque(token.text, token)
        return self._word(token) if token.words or token.text in _COMMANDS else self._macro(token)

    def _proximal(self, is_enclosed: bool) -> Node:
        """One with a metric or several scripts is opaque."""
        start = self._at
        with suppress(NotationError):
            return super()._operator(is_enclosed)
        self._at = start
        token, scripts = self._advance(), self._scripts()
        parts = [self._script(each, token) for each in scripts if each is not None]
        shape = "".join(f"{x}{{#}}" for x, each in zip("_^", scripts, strict=True) if each)
        return functional(f"{token.text}{shape}(#)", token, *parts, *self._arguments())

    def _word(self, token: Token) -> Node:
        word = token.words or token.text[1:]
        parts = self._arguments() if self._bracket_ahead() else [self._single(token)]
        template = rf"\operatorname{{{word}}}({','.join('#' * len(parts))})"
        return _WORDS.get(word, opaque)(template, token, *parts)

    def _macro(self, token: Token) -> Node:
        """One that is not known, with what it has in braces."""
        groups = []
        while self._ahead().text == "{":
            groups.append(self._advance().inside)
        if _ORDER_MACRO.fullmatch(token.text) or not all(
            x and x[0].text not in known.SIGNS for x in groups
        ):
            raise NotationError(f"the macro {token.text} is not known.", token)
        parts = (self._listing(token.saying("(", *each)) for each in groups)
        return opaque(token.text + "{#}" * len(groups), token, *parts)

    def _indicator(self, one: Token) -> Node:
        """With no event, it is that of a set, or a vector of ones."""
        script = self._ahead(1) if self._ahead().text == "_" else self._bracket_ahead()
        if script and signs_in(flattened(script.inside)):
            return super()._indicator(one)
        parts = [self._script(self._script_argument(), one)] if self._take("_") else []
        return opaque(one.text + "_{#}" * len(parts), one, *parts)

    def _differential(self, token: Token, sign: str, accent: str = "") -> Node:
        """After a ∇ or a ∂. One that acts on nothing is a name, as ∇_t often is."""
        start = self._at
        lower, upper = self._scripts()
        is_transposed = upper is not None and _is_transposition(upper)
        acts = self._starts_name() or self._ahead().text in (*known.PREFIXES, "{")
        if not self._starts_factor() or (lower is not None and (is_transposed or not acts)):
            if sign == _PARTIAL or (self._bracket_ahead() and not is_transposed):
                raise unclear(token)
            self._at = start
            return self._with_scripts(name(f"nabla{accent}", token, spelt([token])), True)
        order = "1" if upper is None or is_transposed else spelt(upper)
        function, points = self._function_at(token)
        script = [] if lower is None else [self._script(lower, token)]
        stem = points[0].bare if points else None
        while stem and stem.op in ("index", "pow") and script and _differ(stem, script[0]):
            stem = stem.args[0]
        is_whole = not script or (stem is not None and not _differ(stem, script[0]))
        word = _CALLS.get((sign, order))
        if word and is_whole and not accent and (points or function.op in ("name", "index")):
            node = Node("call", token, (function, *points), word)
        else:
            shape = f"{accent}{sign}{'_{#}' * len(script)}^{{#}}#({','.join('#' * len(points))})"
            degree = number("1", token) if order == "1" else self._read(upper or (), token)
            node = functional(f"derivative:{shape}", token, *script, degree, function, *points)
        return self._with_scripts(
            Node("transpose", token, (node,)) if is_transposed else node, False
        )

    def _function_at(self, token: Token) -> tuple[Node, Sequence[Node]]:
        """What is differentiated, and the point. An expression has none."""
        if self._ahead().text == "{":
            self._tokens[self._at : self._at + 1] = self._within(
                self._ahead().inside, token
            )._tokens
        self._join_word()
        if self._starts_name() and self._ahead().words not in _WORDS:
            function = self._with_scripts(self._letter(), True)
            if function.op in ("transpose", "euler"):
                raise unclear(token)
        elif self._bracket_ahead() and self._ahead(1).text in known.ROUND:
            function = self._one_in_brackets(token)
        else:
            return self._single(token), ()
        if self._bracket_ahead():
            return function, self._arguments()
        if self._starts_name():
            raise unclear(token)
        return function, ()

    def _fraction(self, token: Token) -> Node:
        """Leibniz's derivatives are opaque, unless the strict grammar reads them."""
        start = self._at
        above, below = (_unbraced(self._argument()) for _ in range(2))
        signs = {each[0].words or each[0].text for each in (above, below) if each}
        after = below[1].text if below[1:] else "+"
        is_ratio = after in known.OPERATORS or (signs == {"d"} and after in ("^", "_"))
        if signs not in ({"d"}, {_PARTIAL}) or is_ratio:
            if self._ahead().text == "^" and _is_transposition([self._ahead(1)]):
                return self._read(self._tokens[start - 1 : self._at], token)
            self._at = start
            return super()._fraction(token)
        rest = above[3 if above[1:] and above[1].text == "^" else 1 :]
        text, variables = self.verbatim([x for x in below if "d" not in (x.text, x.words)])
        order = self.verbatim(above[1 : len(above) - len(rest)])
        if not rest and not above[1:] and self._bracket_ahead() and is_name(below[1:]):
            self._at = start
            return super()._fraction(token)
        body = self._read(rest, token) if rest else self._single(token)
        points = self._arguments() if rest and self._bracket_ahead() else ()
        if any(each.bare.op == "add" for each in points):
            raise unclear(token)
        shape = f"derivative:{order[0]}/{text}({','.join('#' * len(points))})"
        return functional(shape, token, body, *points, *variables, *order[1])


_CALLS = {(_NABLA, "1"): "grad", (_NABLA, "2"): "hessian", (_PARTIAL, "1"): "subdifferential"}


def _is_transposition(script: Sequence[Token]) -> bool:
    return [x.words or x.text for x in _unbraced(script)] in ([r"\top"], ["T"])


def _differ(first: Node, second: Node) -> bool:
    return not first.label or first.label != second.label


def _unbraced(tokens: Sequence[Token]) -> Sequence[Token]:
    while tokens and tokens[0].text == "{":
        tokens = [*tokens[0].inside, *tokens[1:]]
    return tokens
