"""Sums, products and brackets: the grammar of one side of a relation."""

from collections.abc import Sequence
from dataclasses import replace

from certiform.verify.language.syntax import Node, NotationError, joined
from certiform.verify.language.tex import vocabulary as known
from certiform.verify.language.tex.atoms import MAX_DEPTH
from certiform.verify.language.tex.brackets import TOO_DEEP, barred
from certiform.verify.language.tex.operators import Operators, held, invisible, open_ranges
from certiform.verify.language.tex.spacing import is_spaced
from certiform.verify.language.tex.tokens import Token, spelt, split

_STARTS = (*known.PREFIXES, *known.BRACKETS, "{", r"\frac", r"\sqrt", r"\binom", r"\begin{cases}")
_ENCLOSING = {r"\lfloor": "floor", r"\lceil": "ceil"}
_DELIMITED = (r"\lvert", r"\lVert", r"\langle")
_NORMS = {"": "", "2": "2", "F": "F", "Fro": "F"}
_OTHER_NORMS = {word: word for word in ("*", "op", "nuc", "max")}
_OTHER_NORMS |= {r"\star": "*", r"\infty": "oo", r"\max": "max"}
"""By their subscripts."""
_LOOSE = ("add", "neg", "mul", "ranged")
"""What braces cannot hold together after a slash or under a script, since they are not printed."""


class Grammar(Operators):
    def whole(self) -> Node:
        node = self._sum()
        if self._ahead().text:
            raise self._unexpected()
        return node

    def _cases(self, token: Token) -> Node:
        raise NotImplementedError

    def _sum(self) -> Node:
        terms = self._terms()
        for position, term in enumerate(terms):
            for ranged in open_ranges(term):
                index = ranged.args[0].text
                if any(later.mentions(index) for later in terms[position + 1 :]):
                    raise NotationError(
                        f"{index} occurs after the next + or -, so it is not clear how far "
                        f"{ranged.at.text} reaches. Put brackets around what it covers.",
                        ranged.at,
                    )
        return joined("add", terms)

    def _terms(self) -> list[Node]:
        terms = [self._term()]
        while sign := self._take(*known.SIGNS):
            term = self._term()
            terms.append(Node("minus", sign, (held(term),)) if sign.text == "-" else term)
        return terms

    def _term(self) -> Node:
        sign = self._take(*known.SIGNS)
        term = self._product()
        return Node("neg", sign, (held(term),)) if sign and sign.text == "-" else term

    def _product(self) -> Node:
        factors, signs = [self._factor()], set[str]()
        while True:
            if sign := self._take(*known.PRODUCTS):
                signs.add(sign.text)
                minus = self._take("-")
                factor = self._factor()
                factors.append(Node("neg", minus, (held(factor),)) if minus else factor)
            elif slash := self._take("/"):
                factors.append(Node("over", slash, (self._divisor(slash),)))
            elif self._starts_factor():
                factors.append(self._juxtaposed(factors[-1]))
            else:
                break
        if not factors[1:]:
            return factors[0]
        typed = signs.pop() if len(signs) == 1 else ""
        return Node("mul", factors[0].at, tuple(map(held, factors)), typed)

    def _divisor(self, slash: Token) -> Node:
        divisor = self._factor(is_enclosed=False)
        if self._goes_past(divisor) or _is_loose(divisor):
            fix = r"Write \frac{a}{bc} or \frac{a}{b}c, or use brackets."
            raise NotationError(f"it is not clear how far this / reaches. {fix}", slash)
        return divisor

    def _goes_past(self, divisor: Node) -> bool:
        """Whether a factor follows that may be meant to divide too."""
        return self._starts_factor()

    def _juxtaposed(self, before: Node) -> Node:
        last, start = self._ahead(-1), self._ahead()
        factor = self._factor()
        if start.text == "{" and _starts_with_sign(start):
            raise NotationError(
                "this sign may be meant for a sum, or not. Put it before the {.", start
            )
        first = factor.args[0] if factor.op == "pow" else factor
        if first.bare.op == "number" and first.at.text not in known.ROUND:
            is_joined = start.after == "nothing" and not last.closer and factor is first
            if (before.bare.op == "number" and before.at.text not in known.ROUND) or is_joined:
                fix = r"Write x_1 for a name, or \cdot for a product."
                raise NotationError(f"a number follows directly. {fix}", start)
        is_fraction = factor.op == "frac" and all(x.bare.text.isdecimal() for x in factor.args)
        if before.op == "number" and is_fraction:
            raise NotationError(r"this may be a mixed number. Write + or \cdot before it.", start)
        return replace(factor, follows="spaced" if is_spaced(start) else "closely")

    def _starts_factor(self) -> bool:
        token = self._ahead()
        is_number = token.is_digit or (self._has_decimals() and not self._ahead(-1).is_digit)
        return is_number or token.text in _STARTS or self._starts_name()

    def _starts_operator(self) -> bool:
        return self._ahead().text in known.PREFIXES

    def _factor(self, is_enclosed: bool = True) -> Node:
        self._depth += 1
        if self._depth > MAX_DEPTH:
            raise NotationError(TOO_DEEP, self._ahead())
        if self._starts_operator():
            node = self._with_scripts(self._operator(is_enclosed), False)
        elif self._starts_name():
            letter = self._letter()
            node = self._named(letter, letter.op != "euler", is_enclosed)
        elif self._ahead().text == "{":
            node = self._braced(is_enclosed)
        elif self._ahead().text in (r"\lvert", r"\lVert"):
            node = self._bars()
        else:
            node = self._with_scripts(self._atom(), False)
        if mark := self._take("!"):
            if self._ahead().text == "!" or node.op in ("pow", "frac"):
                raise NotationError("this factorial is ambiguous. Use brackets.", mark)
            node = self._with_scripts(Node("call", mark, (held(node),), "factorial"), False)
        self._depth -= 1
        return node

    def _named(self, letter: Node, is_name: bool, is_enclosed: bool) -> Node:
        """After a slash or a function, a bracket can follow a name only as its argument."""
        head = self._with_scripts(letter, is_name)
        if is_enclosed or not (head.label and self._bracket_ahead()):
            return head
        call = Node("apply", head.at, (head, *self._in_brackets(self._ahead())))
        return self._with_scripts(call, False)

    def _braced(self, is_enclosed: bool) -> Node:
        """Braces are not printed, so they must make no difference to the reading."""
        group = self._advance()
        enclosed = barred(group.inside)
        is_delimited = len(enclosed) == 1 and enclosed[0].text in _DELIMITED
        if is_delimited and self._ahead().text != known.CAPTION:
            self._tokens.insert(self._at, enclosed[0])  # Its scripts come after the braces.
            return self._factor(is_enclosed)
        inner = self._read(group.inside, group)
        if caption := self._take(known.CAPTION):
            self._caption(inner, caption)
        if inner.op == "name" or (inner.op == "index" and inner.args[0].op != "bracket"):
            return self._named(inner, True, is_enclosed)
        node = Node("bracket", group, (inner,), "{")
        if self._ahead().text in ("^", "_", "!") and (_is_loose(node) or inner.op == "pow"):
            raise invisible(node)
        return self._with_scripts(node, False)

    def _caption(self, spanned: Node, caption: Token) -> None:
        raise NotImplementedError

    def _atom(self) -> Node:
        if self._ahead().is_digit or self._has_decimals():
            return self._number()
        if self._ahead().text not in _STARTS:
            raise self._unexpected()
        token = self._advance()
        if token.text in (r"\frac", r"\binom"):
            return self._fraction(token)
        if token.text == r"\sqrt":
            return self._root(token)
        if token.text == r"\begin{cases}":
            return self._cases(token)
        self._check_closer(token)
        if token.text == r"\langle":
            return self._inner_product(token)
        for each in token.inside:
            if each.text in known.RELATIONS or each.text == r"\dots":
                self._read([each], token)
        items = tuple(self._read(each, token) for each in split(token.inside, ","))
        inner = Node("list" if items[1:] else "bracket", token, items)
        if token.text in _ENCLOSING:
            return Node("call", token, (inner,), _ENCLOSING[token.text])
        return inner

    def _inner_product(self, bracket: Token) -> Node:
        sides = split(bracket.inside, ",")
        subscript = _plain(self._script_argument()) if self._take("_") else ""
        if len(sides) != 2 or subscript not in _NORMS:
            raise NotationError(r"only the plain \langle x, y\rangle is supported.", bracket)
        return Node("dot", bracket, tuple(self._read(each, bracket) for each in sides))

    def _check_closer(self, bracket: Token) -> None:
        if bracket.closer != known.BRACKETS[bracket.text]:
            closer = known.BRACKETS[bracket.text]
            problem = f"the bracket {bracket.text} is closed by {bracket.closer}, not {closer}."
            raise NotationError(problem, bracket)

    def _enclosed(self, command: Token) -> Node:
        return Node("bracket", command, (self._read(self._argument(), command),))

    def _fraction(self, token: Token) -> Node:
        above, below = self._argument(), self._argument()
        top, bottom = (spelt(x).replace(r"\mathrm{d}", "d").lstrip("{") for x in (above, below))
        is_differential = top.startswith("d") and bottom.startswith("d") and below[1:]
        is_partial = top == r"\partial" and bottom.startswith(top)
        is_operator = is_partial or (is_differential and top == "d" and self._starts_factor())
        if is_operator and (variable := self._read(below[1:], token)).label:
            return self._derivative(token, variable)
        if is_differential and below[1].text not in (*known.SIGNS, *known.PRODUCTS, "_", "^"):
            fix = r"Write \frac{d}{dx}(...) for one, or d \cdot x for a product."
            raise NotationError(f"this may be a derivative. {fix}", token)
        parts = tuple(Node("bracket", token, (self._read(x, token),)) for x in (above, below))
        if token.text == r"\binom":
            return Node("call", token, parts, "binomial")
        if self._ahead().text == "^":
            raise NotationError("a power of a fraction needs brackets around the fraction.", token)
        return Node("frac", token, parts)

    def _derivative(self, token: Token, variable: Node) -> Node:
        """Of one bracket, or of one function's value."""
        unclear = NotationError(
            "it is not clear how far this derivative reaches. Use brackets.", token
        )
        if self._bracket_ahead():
            body = self._one_in_brackets(token)
        elif self._ahead().text in known.FUNCTIONS:
            body = self._factor(is_enclosed=False)
        else:
            raise unclear
        if self._starts_factor() or self._ahead().text in ("^", "/", *known.PRODUCTS):
            raise unclear
        return Node("derivative", token, (variable, body))

    def _root(self, token: Token) -> Node:
        degree = self._take("[")
        inner = self._enclosed(token)
        if degree is None:
            return Node("call", token, (inner,), "sqrt")
        return Node("root", token, (inner, self._read(degree.inside, token)))

    def _bars(self) -> Node:
        bar = self._advance()
        self._check_closer(bar)
        inner = self._read(bar.inside, bar)
        is_doubled = bar.text == r"\lvert" and len(bar.inside) == 1 and inner.op == "abs"
        lower, upper = self._scripts()
        is_norm, subscript = bar.text == r"\lVert" or is_doubled, _plain(lower or ())
        if subscript and not is_norm:
            raise NotationError(r"a norm has double bars, as in \|x\|_1.", bar)
        operand = inner.args if is_doubled else (inner,)
        if subscript in _OTHER_NORMS:
            operand = *operand, Node("word", bar, text=_OTHER_NORMS[subscript])
        elif subscript not in _NORMS:
            operand = *operand, self._read(lower or (), bar)
        node = Node("norm" if is_norm else "abs", bar, operand, _NORMS.get(subscript, ""))
        return node if upper is None else self._raised(node, upper, False)


def _plain(script: Sequence[Token]) -> str:
    """What it prints, whatever the font."""
    return "".join(x.words or (_plain(x.inside) if x.text == "{" else x.text) for x in script)


def _starts_with_sign(group: Token) -> bool:
    first = group.inside[:1]
    return any(x.text in known.SIGNS or (x.text == "{" and _starts_with_sign(x)) for x in first)


def _is_loose(node: Node) -> bool:
    is_braced = node.op == "bracket" and node.text == "{"
    return is_braced and any(each.op in _LOOSE or _is_loose(each) for each in node.args)
