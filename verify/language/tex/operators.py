"""Functions, sums and the other operators, and how far each of them reaches."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from certiform.verify.language.syntax import INFINITY, Node, NotationError, joined, number
from certiform.verify.language.tex import vocabulary as known
from certiform.verify.language.tex.atoms import Atoms
from certiform.verify.language.tex.spacing import is_spaced
from certiform.verify.language.tex.tokens import Token, spelt, split

_LINEAR = (r"\trace", known.EXPECTATION)
_PERIODIC = (r"\sin", r"\cos", r"\tan")


class Operators(Atoms):
    def _factor(self, is_enclosed: bool = True) -> Node:
        """It is not enclosed after a slash or a function, where its end must be certain."""
        raise NotImplementedError

    def _term(self) -> Node:
        raise NotImplementedError

    def _starts_factor(self) -> bool:
        raise NotImplementedError

    def _operator(self, is_enclosed: bool) -> Node:
        token = self._advance()
        if token.text == r"\nabla":
            return self._gradient(token)
        if token.text in known.EXTREMA:
            return self._extremum(token, is_enclosed)
        lower, upper = self._scripts()
        if token.text in known.RANGED:
            if lower is None and upper is None and token.text in (r"\max", r"\min"):
                return self._extreme(token)
            return self._ranged(token, lower or (), upper, is_enclosed)
        if token.text in (r"\prox", r"\proj") and upper is None:
            return self._resolvent(token, self._read(lower or (), token))
        if lower is not None and token.text != r"\log":
            raise NotationError(f"a subscript on {token.text} is not supported.", token)
        argument = self._operand(token)
        if lower is None:
            node = Node("call", token, (argument,), known.FUNCTIONS[token.text])
        elif spelt(lower) in ("2", "10"):
            node = Node("call", token, (argument,), f"log{spelt(lower)}")
        else:
            node = Node("call", token, (argument, self._read(lower, token)), "log")
        return self._powered(node, token, upper)

    def _powered(self, node: Node, token: Token, upper: Sequence[Token] | None) -> Node:
        """With the power that stands on a function's name."""
        if upper is None:
            return node
        exponent = self._read(upper, token)
        if any(each.op == "neg" for each in exponent.walk()) or upper[0].text == "(":
            fix = rf"Write 1/{token.text}(x), or the function that is meant."
            raise NotationError(f"this may be a power, an inverse or an iterate. {fix}", token)
        return Node("pow", token, (node, exponent))

    def _bracket_ahead(self) -> Token | None:
        token = self._ahead()
        while token.text == "{" and len(token.inside) == 1:
            (token,) = token.inside
        return token if token.text in known.ROUND else None

    def _in_brackets(self, name: Token) -> list[Node]:
        if (bracket := self._bracket_ahead()) is None:
            raise NotationError(f"{name.text} needs its argument in brackets.", name)
        self._advance()
        if bracket.problem or bracket.closer != known.BRACKETS[bracket.text]:
            self._read([bracket], name)
        parts = split(bracket.inside, ",")
        return [Node("bracket", bracket, (self._read(part, bracket),)) for part in parts]

    def _one_in_brackets(self, name: Token) -> Node:
        argument, *others = self._in_brackets(name)
        if others:
            raise NotationError(f"{name.text} takes one argument here.", name)
        return argument

    def _operand(self, name: Token) -> Node:
        unclear = NotationError(
            f"it is not clear how far {name.text} reaches. Write {name.text}(a/b) or "
            f"({name.text} a)/b, and likewise for a product or a power.",
            name,
        )
        if self._bracket_ahead():
            argument = self._one_in_brackets(name)
            is_plain = argument.bare.op == "number" or bool(argument.bare.label)
            is_settled = is_plain or name.text in (r"\exp", r"\sign")
            after = self._ahead()
            if after.text in ("!", "_") or (after.text == "^" and not is_settled):
                raise unclear
            if name.text in _PERIODIC and not is_plain and self._starts_name():
                raise unclear
            # The physics package prints the 2 of \sin[2](x) as a power.
            is_option = argument.at.text == "[" and argument.bare.op in ("number", "neg")
            may_go_on = is_option or (not is_settled and not is_spaced(after))
            if may_go_on and name.text not in _LINEAR and self._bracket_ahead():
                raise unclear
            return argument
        if not self._starts_factor():
            raise self._unexpected()
        if self._ahead().text == "{" and len(self._ahead().inside) > 1:
            group = self._advance()
            argument = self._read(group.inside, group)
            is_quotient = argument.op == "mul" and any(x.op == "over" for x in argument.args)
            if argument.op == "add" or self._ahead().text in ("^", "_", "!"):
                raise unclear
            argument = Node("bracket", group, (argument,)) if is_quotient else argument
        else:
            argument = self._factor(is_enclosed=False)
        after = self._ahead()
        if after.text == "/" and name.text not in _LINEAR:
            raise unclear
        # Another function surely ends it. A sum or a root may be its second factor.
        is_ended = after.text in known.FUNCTIONS and after.text not in (r"\exp", r"\trace")
        is_ended = is_ended or name.text == after.text == known.EXPECTATION
        if self._starts_factor() and not is_ended:
            raise unclear
        return argument

    def _extreme(self, name: Token) -> Node:
        arguments = self._in_brackets(name)
        if not arguments[1:]:
            fix = rf"Write {name.text}\{{a, b\}} or {name.text}_{{1 \le i \le n}} a_i."
            raise NotationError(f"{name.text} has no range. {fix}", name)
        return Node("call", name, tuple(arguments), known.RANGED[name.text])

    def _extremum(self, name: Token, is_enclosed: bool) -> Node:
        """Over a whole space: \\inf_u, \\inf_{u \\in \\mathbb R^d}, or \\inf f."""
        word = "argmin" if name.text.startswith(r"\arg") else name.text[1:]
        if name.text == r"\arg" and not self._take(r"\min"):
            raise NotationError(r"only \arg\min is supported. Change the sign.", name)
        lower, upper = self._scripts()
        fix = rf"Write \{word}_u or \{word}_{{u \in \mathbb{{R}}^d}}, or bound it at each point."
        unclear = NotationError(f"{word} is read over a whole space only. {fix}", name)
        if upper is not None or (lower is None and not self._starts_name()):
            raise unclear
        if lower is None:
            function = self._with_scripts(self._letter(), True)
            if self._starts_factor():
                raise unclear
            return Node("extremum", name, (function,), word)
        typed, *sets = split(lower, r"\in")
        if any(each.text in known.RELATIONS for each in typed):
            raise unclear
        index = self._read(typed, name)
        kinds = [self._member(index, name, each) for each in sets]
        if index.op != "name" or any(x.op != "kind" or x.text == "integer" for x in kinds):
            raise unclear
        body = held(self._term(), ends=("add",))
        last = body.args[-1] if body.op == "mul" else body
        if not (is_enclosed and last.mentions(index.text)):
            fix = "Put brackets around what it covers."
            raise NotationError(f"it is not clear how far {word} reaches. {fix}", name)
        return Node("extremum", name, (index, body, *kinds), word)

    def _member(self, element: Node, sign: Token, tokens: Sequence[Token]) -> Node:
        raise NotImplementedError

    def _gradient(self, nabla: Token) -> Node:
        """A subscript may only name the argument, as in ∇_x f(x) or ∇_x f(x_t)."""
        unsupported = NotationError(r"only the gradient \nabla f(x) is supported.", nabla)
        lower, upper = self._scripts()
        if upper is not None or (lower is not None and not self._starts_name()):
            raise unsupported
        if self._ahead().text == "{":
            function = self._read(self._argument(), nabla)
        elif self._starts_name():
            function = self._with_scripts(self._letter(), True)
        else:
            raise NotationError(r"a gradient is written \nabla f(x).", nabla)
        if function.op == "mul" and [x.op for x in function.args[1:]] == ["bracket"]:
            function, point = function.args
        else:
            point = self._one_in_brackets(nabla)
        stem = point.bare.args[0] if point.bare.op == "index" else point.bare
        if lower is not None and not (stem.label and self._read(lower, nabla).label == stem.label):
            raise unsupported
        return Node("call", nabla, (function, point), "grad")

    def _resolvent(self, name: Token, script: Node) -> Node:
        point = self._one_in_brackets(name)
        if name.text == r"\proj":
            return Node("call", name, (script, point), "proj")
        *steps, function = script.args if script.op == "mul" else (script,)
        step = joined("mul", steps or [number("1", name)])
        return Node("call", name, (function, step, point), "prox")

    def _ranged(
        self, name: Token, lower: Sequence[Token], upper: Sequence[Token] | None, is_enclosed: bool
    ) -> Node:
        indices, first, last, is_whole = self.range(name, lower, upper)
        if counts_down(first, last):
            fix = "Give the lower end first: a range from a higher one is empty."
            raise NotationError(f"this {name.text} seems to count down. {fix}", name)
        body = held(self._term(), ends=("add",))
        factors = list(body.args) if body.op == "mul" else [body]
        inside = [at for at, x in enumerate(factors) if any(x.mentions(i.text) for i in indices)]
        cut = max(inside, default=len(factors)) + 1
        outside = factors[cut:]
        if outside and is_enclosed and outside[0].op == "ranged":
            body = replace(body, args=tuple(factors[:cut])) if cut > 1 else factors[0]
        elif outside and not (is_enclosed and name.text == r"\sum"):
            fix = f"Put this factor in front of {name.text}, or use brackets."
            raise NotationError(
                f"it is not clear how far {name.text} reaches. {fix}", outside[0].at
            )
        else:
            outside = []
        for index in reversed(indices):
            parts = replace(index, is_integer=is_whole), first, last, body
            body = Node("ranged", name, parts, known.RANGED[name.text])
        return Node("mul", name, (body, *outside)) if outside else body

    def range(
        self, name: Token, lower: Sequence[Token], upper: Sequence[Token] | None = None
    ) -> tuple[list[Node], Node, Node, bool]:
        """The indices, their first and last value, and whether the notation says "integer"."""
        signs = [each.text for each in lower if each.text in known.RELATIONS]
        sides = split(lower, *known.RELATIONS)
        is_whole, names = True, sides[0]
        if signs == ["="] and upper is not None:
            first, last = self._read(sides[1], name), self._bound(upper, name)
        elif upper is None and (ends := self._listed(signs, sides[-1], name)):
            first, last = ends
        elif signs in ([r"\ge"], [">"]) and upper is None and name.text == r"\sum":
            first, last = self._read(sides[1], name), number(INFINITY, name)
            first = _shifted(first, 1) if signs == [">"] else first
        elif len(signs) == 2 and {*signs} <= {"<", r"\le"} and upper is None:
            below, names, above = sides
            first, last = self._read(below, name), self._read(above, name)
            first = _shifted(first, 1) if signs[0] == "<" else first
            last = _shifted(last, -1) if signs[1] == "<" else last
            is_whole = name.text in (r"\sum", r"\prod")
        else:
            example = "_{i=1}^n" if name.text in (r"\sum", r"\prod") else r"_{1 \le i \le n}"
            fix = f"Write {name.text}{example}."
            if name.text in (r"\min", r"\max"):
                fix += " Over any other set, state the bound at each point."
            raise NotationError(
                f"{name.text} needs an integer index with both its bounds. {fix}", name
            )
        indices = [self._read(each, name) for each in split(names, ",")]
        if any(each.op != "name" for each in indices):
            raise NotationError(f"the index of {name.text} must be a plain letter.", name)
        return indices, first, last, is_whole

    def _bound(self, tokens: Sequence[Token], name: Token) -> Node:
        is_infinite = spelt(tokens).replace(" ", "") in (r"\infty", r"+\infty")
        return number(INFINITY, name) if is_infinite else self._read(tokens, name)

    def _listed(
        self, signs: list[str], tokens: Sequence[Token], name: Token
    ) -> tuple[Node, Node] | None:
        if signs == ["="]:
            return self._dotted(tokens, name)
        return self._whole_set(tokens, name) if signs == [r"\in"] else None

    def _dotted(self, tokens: Sequence[Token], name: Token) -> tuple[Node, Node] | None:
        """The ends of "1, ..., n" or "0, 1, ..., n", which must go in steps of one."""
        head, *tails = split(tokens, r"\dots")
        starts = [self._read(each, name) for each in split(head, ",") if each and len(tails) == 1]
        ends = [each for tail in tails for each in split(tail, ",") if each]
        if not starts or ends[1:] or _is_fraction(starts[0]):
            return None
        for before, after in pairwise(starts):
            if after.op != "number" or _shifted(before, 1).text != after.text:
                return None
        return starts[0], self._read(ends[0], name) if ends else number(INFINITY, name)

    def _whole_set(self, tokens: Sequence[Token], name: Token) -> tuple[Node, Node] | None:
        if len(tokens) != 1 or tokens[0].closer != known.BRACKETS.get(tokens[0].text):
            return None
        (bracket,) = tokens
        if bracket.text == "[" and all(each.text != "," for each in bracket.inside):
            return number("1", name), self._read(bracket.inside, name)
        return self._dotted(bracket.inside, name) if bracket.text == r"\{" else None


def _shifted(node: Node, step: int) -> Node:
    """One more, or one less."""
    if node.op == "number" and node.text.isdecimal() and int(node.text) + step >= 0:
        return number(str(int(node.text) + step), node.at)
    terms, one = node.args if node.op == "add" else (node,), number("1", node.at)
    return joined("add", [*terms, one if step > 0 else Node("minus", node.at, (one,))])


def _is_fraction(node: Node) -> bool:
    return node.op == "frac" or "." in node.text or any(x.op == "over" for x in node.args)


def counts_down(first: Node, last: Node) -> bool:
    """As a product from T to 1 does, which is how papers order matrices."""
    if not last.text.isdecimal():
        return False
    if first.text.isdecimal():
        return int(first.text) > int(last.text) + 1
    leading = first.args[0] if first.op == "add" else first
    return int(last.text) <= 2 and bool(leading.label)


def invisible(braces: Node) -> NotationError:
    problem = "braces are not printed, so a reader sees another formula. Use round brackets."
    return NotationError(problem, braces.at)


def held(factor: Node, ends: Sequence[str] = ("add", "neg")) -> Node:
    """A factor, or what a minus sign or a sum applies to, cannot be a sum that only braces hold."""
    if factor.op == "bracket" and factor.text == "{":
        (inner,) = factor.args
        if inner.op in ends:
            raise invisible(factor)
        held(inner, ends)
    return factor


def open_ranges(term: Node) -> Iterator[Node]:
    """The sums in a term that no bracket closes."""
    if term.op == "ranged" or (term.op == "extremum" and term.args[1:]):
        yield term
        yield from open_ranges(term.args[-1 if term.op == "ranged" else 1])
    elif term.op in ("mul", "neg", "minus", "over", "call", "mean") or term.text == "{":
        for each in term.args:
            yield from open_ranges(each)
