"""Sums, products and brackets: the grammar of one side of a relation."""

from dataclasses import replace

from certiform.verify.language.tex import vocabulary as known
from certiform.verify.language.tex.atoms import MAX_DEPTH
from certiform.verify.language.tex.brackets import TOO_DEEP
from certiform.verify.language.tex.nodes import Node, number
from certiform.verify.language.tex.operators import Operators, held, invisible, open_ranges
from certiform.verify.language.tex.tokens import TexError, Token, spelt, split

_STARTS = (*known.PREFIXES, *known.BRACKETS, "{", r"\frac", r"\sqrt", r"\binom", r"\begin{cases}")
_ENCLOSING = {r"\lfloor": "floor", r"\lceil": "ceil"}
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
        terms = [self._term()]
        while sign := self._take(*known.SIGNS):
            term = self._term()
            terms.append(Node("minus", sign, (held(term),)) if sign.text == "-" else term)
        for position, term in enumerate(terms):
            for ranged in open_ranges(term):
                index = ranged.args[0].text
                if any(later.mentions(index) for later in terms[position + 1 :]):
                    raise TexError(
                        f"{index} occurs after the next + or -, so it is not clear how far "
                        f"{ranged.at.text} reaches. Put brackets around what it covers.",
                        ranged.at,
                    )
        return Node("add", terms[0].at, tuple(terms)) if terms[1:] else terms[0]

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
                divisor = self._factor(is_enclosed=False)
                if self._starts_factor() or _is_loose(divisor):
                    fix = r"Write \frac{a}{bc} or \frac{a}{b}c, or use brackets."
                    raise TexError(f"it is not clear how far this / reaches. {fix}", slash)
                factors.append(Node("over", slash, (divisor,)))
            elif self._starts_factor():
                factors.append(self._juxtaposed(factors[-1]))
            else:
                break
        if not factors[1:]:
            return factors[0]
        typed = signs.pop() if len(signs) == 1 else ""
        return Node("mul", factors[0].at, tuple(map(held, factors)), typed)

    def _juxtaposed(self, before: Node) -> Node:
        last, start = self._ahead(-1), self._ahead()
        factor = self._factor()
        if start.text == "{" and _starts_with_sign(start):
            raise TexError("this sign may be meant for a sum, or not. Put it before the {.", start)
        first = factor.args[0] if factor.op == "pow" else factor
        if first.bare.op == "number" and first.at.text not in known.ROUND:
            is_joined = start.after == "nothing" and not last.closer and factor is first
            if (before.bare.op == "number" and before.at.text not in known.ROUND) or is_joined:
                fix = r"Write x_1 for a name, or \cdot for a product."
                raise TexError(f"a number follows directly. {fix}", start)
        is_fraction = factor.op == "frac" and all(x.bare.text.isdecimal() for x in factor.args)
        if before.op == "number" and is_fraction:
            raise TexError(r"this may be a mixed number. Write + or \cdot before it.", start)
        if start.text in known.ROUND or self._is_braced_bracket(start):
            return replace(factor, follows=True)
        return factor

    def _is_braced_bracket(self, token: Token) -> bool:
        return token.text == "{" and token.inside[:1] != () and token.inside[0].text in known.ROUND

    def _starts_factor(self) -> bool:
        token = self._ahead()
        is_number = token.is_digit or (self._has_decimals() and not self._ahead(-1).is_digit)
        return is_number or token.text in _STARTS or self._starts_name()

    def _factor(self, is_enclosed: bool = True) -> Node:
        self._depth += 1
        if self._depth > MAX_DEPTH:
            raise TexError(TOO_DEEP, self._ahead())
        if self._ahead().text in known.PREFIXES:
            node = self._with_scripts(self._operator(is_enclosed), False)
        elif self._starts_name():
            node = self._named()
        elif self._ahead().text == "{":
            node = self._braced()
        elif self._ahead().text in (r"\lvert", r"\lVert"):
            node = self._bars()
        else:
            node = self._with_scripts(self._atom(), False)
        if mark := self._take("!"):
            if self._ahead().text == "!" or node.op in ("pow", "frac"):
                raise TexError("this factorial is ambiguous. Use brackets.", mark)
            node = self._with_scripts(Node("call", mark, (held(node),), "factorial"), False)
        self._depth -= 1
        return node

    def _named(self) -> Node:
        letter = self._letter()
        return self._called(self._with_scripts(letter, letter.op in ("name", "index")))

    def _called(self, name: Node) -> Node:
        if not self._bracket_ahead():
            return name
        is_projection = name.op == "index" and name.args[0].label in ("Pi", "P", "Pcal")
        if is_projection and name.args[1].label in self._callable:
            return Node("proj", name.at, (name.args[1], self._one_in_brackets(name.at)))
        if name.label not in self._callable:
            return name
        call = Node("apply", name.at, (name, self._one_in_brackets(name.at)))
        return self._with_scripts(call, False)

    def _braced(self) -> Node:
        """Braces are not printed, so they must make no difference to the reading."""
        group = self._advance()
        inner = self._read(group.inside, group)
        if inner.op == "name" or (inner.op == "index" and inner.args[0].op != "bracket"):
            return self._called(self._with_scripts(inner, True))
        node = Node("bracket", group, (inner,), "{")
        if self._ahead().text in ("^", "_", "!") and (_is_loose(node) or inner.op == "pow"):
            raise invisible(node)
        return self._with_scripts(node, False)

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
            sides = split(token.inside, ",")
            if len(sides) != 2 or self._ahead().text == "_":
                raise TexError(r"only the plain \langle x, y\rangle is supported.", token)
            return Node("dot", token, tuple(self._read(each, token) for each in sides))
        for each in token.inside:
            if each.text in known.RELATIONS or each.text == r"\dots":
                self._read([each], token)
            if each.text == "," and not any(x.text == r"\dots" for x in token.inside):
                problem = "a list is read only after \\min or \\max. A function takes one argument."
                raise TexError(problem, each)
        inner = Node("bracket", token, (self._read(token.inside, token),))
        if token.text in _ENCLOSING:
            return Node("call", token, (inner,), _ENCLOSING[token.text])
        return inner

    def _check_closer(self, bracket: Token) -> None:
        if bracket.closer != known.BRACKETS[bracket.text]:
            closer = known.BRACKETS[bracket.text]
            problem = f"the bracket {bracket.text} is closed by {bracket.closer}, not {closer}."
            raise TexError(problem, bracket)

    def _enclosed(self, command: Token) -> Node:
        return Node("bracket", command, (self._read(self._argument(), command),))

    def _fraction(self, token: Token) -> Node:
        above, below = self._argument(), self._argument()
        top, bottom = (spelt(x).replace(r"\mathrm{d}", "d").lstrip("{") for x in (above, below))
        is_differential = top.startswith("d") and bottom.startswith("d") and below[1:]
        if is_differential and top == "d" and self._bracket_ahead():
            variable = self._read(below[1:], token)
            if variable.label:
                body = self._one_in_brackets(token)
                if self._starts_factor() or self._ahead().text in ("^", "/", *known.PRODUCTS):
                    raise TexError("it is not clear how far this derivative reaches.", token)
                return Node("derivative", token, (variable, body))
        if is_differential and below[1].text not in (*known.SIGNS, *known.PRODUCTS, "_", "^"):
            fix = r"Write \frac{d}{dx}(...) for one, or d \cdot x for a product."
            raise TexError(f"this may be a derivative. {fix}", token)
        parts = tuple(Node("bracket", token, (self._read(x, token),)) for x in (above, below))
        if token.text == r"\binom":
            return Node("call", token, parts, "binomial")
        if self._ahead().text == "^":
            raise TexError("a power of a fraction needs brackets around the fraction.", token)
        return Node("frac", token, parts)

    def _root(self, token: Token) -> Node:
        degree = self._take("[")
        inner = self._enclosed(token)
        if degree is None:
            return Node("call", token, (inner,), "sqrt")
        order = self._read(degree.inside, token)
        is_even = order.op == "number" and order.text[-1] in "02468"
        note = "" if is_even else "a root is read as a power, which is undefined below 0."
        exponent = Node("frac", token, (number("1", token), order))
        return Node("pow", token, (inner, exponent), note=note)

    def _bars(self) -> Node:
        bar = self._advance()
        self._check_closer(bar)
        inner = self._read(bar.inside, bar)
        is_doubled = bar.text == r"\lvert" and len(bar.inside) == 1 and inner.op == "abs"
        lower, upper = self._scripts()
        if bar.text == r"\lvert" and not is_doubled:
            node, kinds = Node("abs", bar, (inner,)), [""]
        else:
            kind = "F" if "F" in spelt(lower or ()) else ""
            node = Node("norm", bar, inner.args if is_doubled else (inner,), kind)
            kinds = ["", "2", "F", r"\text{F}", r"\mathrm{Fro}", r"\text{Fro}"]
        if spelt(lower or ()) not in kinds:
            problem = r"only the Euclidean norm \|x\|_2 and Frobenius's \|A\|_F are supported."
            raise TexError(problem, bar)
        return node if upper is None else self._raised(node, upper, False)


def _starts_with_sign(group: Token) -> bool:
    first = group.inside[:1]
    return any(x.text in known.SIGNS or (x.text == "{" and _starts_with_sign(x)) for x in first)


def _is_loose(node: Node) -> bool:
    is_braced = node.op == "bracket" and node.text == "{"
    return is_braced and any(each.op in _LOOSE or _is_loose(each) for each in node.args)
