"""Conditional means, probabilities, independence and Gaussians."""

from collections.abc import Sequence

from certiform.verify.language.syntax import Node, NotationError, number
from certiform.verify.language.tex import vocabulary as known
from certiform.verify.language.tex.clauses import has_relation
from certiform.verify.language.tex.grammar import Grammar
from certiform.verify.language.tex.tokens import Token, spelt, split

_NORMAL = (r"\mathcalN", r"\mathscrN", r"\mathrmN", r"\mathsfN", "N")
"""Without braces and blanks."""
_INDEPENDENT = (r"\perp", known.INDEPENDENT)


class Chance(Grammar):
    def _logic(self, tokens: Sequence[Token], where: Token) -> Node:
        raise NotImplementedError

    def _factor(self, is_enclosed: bool = True) -> Node:
        """A plain P is a probability before a relation in brackets, where no product can be."""
        after = self._ahead(1)
        if self._ahead().text == "P" and after.text in known.ROUND and has_relation(after.inside):
            self._tokens[self._at] = self._ahead().saying(known.PROBABILITY)
        return super()._factor(is_enclosed)

    def _operator(self, is_enclosed: bool) -> Node:
        if indicator := self._take(known.INDICATOR):
            return self._indicator(indicator)
        if self._ahead().text not in known.STATISTICS:
            return super()._operator(is_enclosed)
        token = self._advance()
        lower, upper = self._scripts()
        scripts = [self._read(lower, token)] if lower else []
        scripts += self._condition()
        word = known.STATISTICS[token.text]
        if upper and any(each.label for each in self._read(upper, token).walk()):
            fix = "Put a power after the brackets."
            raise NotationError(f"this superscript may name a measure or a step. {fix}", token)
        operand = self._event(token) if word == "P" else self._operand(token)
        op, text = ("mean", "") if word == "E" else ("statistic", word)
        return self._powered(Node(op, token, (operand, *scripts), text), token, upper)

    def _indicator(self, one: Token) -> Node:
        """Of an event in brackets or in its subscript."""
        if self._take("_"):
            script = self._script_argument()
            is_enclosed = len(script) == 1 and script[0].text in known.ROUND
            enclosed = one.saying("(", *script)._replace(closer=")")
            self._tokens.insert(self._at, script[0] if is_enclosed else enclosed)
        if not ((bracket := self._bracket_ahead()) and has_relation(bracket.inside)):
            problem = r"a vector of ones is not supported. An indicator is \mathbb{1}\{X \ge c\}."
            raise NotationError(problem, one)
        return Node("cases", one, (number("1", one), self._event(one), number("0", one)))

    def _condition(self) -> list[Node]:
        """What stands after a bar in the bracket ahead, which then goes without it."""
        if (bracket := self._bracket_ahead()) is None:
            return []
        texts = [each.text for each in bracket.inside]
        bars = [at for at, text in enumerate(texts) if text == "|"]
        if r"\mid" not in texts and len(bars) % 2 == 0:
            return []
        at = texts.index(r"\mid") if r"\mid" in texts else bars[-1]
        bar, after = bracket.inside[at], bracket.inside[at + 1 :]
        if has_relation(after) or "," in texts[at:] or not (at and after):
            fix = r"Write \mathbb{E}_t, or state an event by its indicator."
            raise NotationError(f"only a filtration or an iterate is read after a bar. {fix}", bar)
        self._tokens[self._at] = bracket._replace(inside=bracket.inside[:at])
        return [Node("given", bar, (self._read(after, bar),))]

    def _event(self, name: Token) -> Node:
        bracket = self._bracket_ahead()
        if bracket is None or not has_relation(bracket.inside):
            raise NotationError(rf"write the event out, as in {name.text}(X \ge c).", name)
        self._advance()
        self._check_closer(bracket)
        if comma := next((each for each in bracket.inside if each.text == ","), None):
            raise NotationError(r"this comma may join two events or two names. Write \land.", comma)
        tokens = [x.saying(r"\land") if x.text == known.AND else x for x in bracket.inside]
        return self._within((), name)._logic(tokens, name)

    def _property(self, left: Sequence[Token], sign: Token, right: Sequence[Token]) -> Node | None:
        """The relations that speak of random variables, if this is one."""
        if sign.problem or sign.inside or not (left and right):
            return None
        if sign.text in _INDEPENDENT:
            sides = self._read(left, sign), self._read(right, sign)
            return Node("property", sign, sides, "independent")
        *family, bracket = right
        is_normal = spelt(family).translate(dict.fromkeys(map(ord, "{} "))) in _NORMAL
        if sign.text == r"\sim" and is_normal and bracket.text == "(" and not bracket.problem:
            self._check_closer(bracket)
            parts = [self._read(each, bracket) for each in split(bracket.inside, ",")]
            spread = [*parts[-1].walk()]
            if any(x.label == "sigma" for x in spread) and all(x.op != "pow" for x in spread):
                fix = r"Write the variance, as \sigma^2 or with another letter."
                raise NotationError(f"this may be a variance or its root. {fix}", parts[-1].at)
            return Node("property", sign, (self._read(left, sign), *parts), "gaussian")
        is_finite = sign.text == "<" and spelt(right).replace(" ", "").lstrip("+") == r"\infty"
        if is_finite and left[0].text in known.STATISTICS:
            return Node("property", sign, (_finite(self._read(left, sign)),), "integrable")
        return None


def _finite(mean: Node) -> Node:
    """What is integrable if this is finite. A mean that may be -∞ says less."""
    if mean.op in ("mean", "statistic") and len(mean.args) == 1:
        body = mean.args[0].bare
        if mean.text == "Var":
            return Node("pow", mean.at, (mean.args[0], number("2", mean.at)))
        if body.op in ("abs", "norm"):
            return body.args[0]
        is_even = body.op == "pow" and body.args[1].text in ("2", "4", "6", "8")
        is_power = body.op == "pow" and body.args[0].bare.op in ("abs", "norm", "euler")
        if is_even or is_power or (body.op, body.text) == ("call", "exp"):
            return body
    fix = r"Write \mathbb{E}\lvert X \rvert < \infty."
    raise NotationError(f"this may or may not say that something is integrable. {fix}", mean.at)
