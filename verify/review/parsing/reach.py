"""How far a sum, a function or a slash reaches, where all readers would agree on it."""

from collections.abc import Sequence
from dataclasses import replace

from certiform.verify.language.syntax import Node, NotationError, joined
from certiform.verify.language.tex import vocabulary as known
from certiform.verify.language.tex.operators import held
from certiform.verify.language.tex.spacing import is_spaced
from certiform.verify.language.tex.tokens import Token
from certiform.verify.review.parsing.clauses import letters_in
from certiform.verify.review.parsing.enclosures import Enclosures
from certiform.verify.review.parsing.trees import binder, bound_by, free, is_call, key, opaque

_PRODUCTS = (r"\odot", r"\otimes", r"\circ", r"\oslash")
"""Operations that bind more tightly than + and more loosely than a product."""
_LOOSE = known.commands("cup cap setminus oplus wedge vee")
"""Readers differ on whether these bind more tightly than +."""
_CLOSED = ("bracket", "abs", "norm", "dot", "frac", "call")
_SPINE = ("mul", "neg", "minus", "mean")
_BODY = {"ranged": 3, "binder": 2, "extremum": 1}
"""Which of its arguments each has as its body."""
_OPEN = ("sum", "prod", "min", "max", "inf", "sup", "arg", "lim", "mean", "Sum", "Product")
"""How the texts of those start that have no closing sign."""


def unclear(name: Token | Node) -> NotationError:
    at = name.at if isinstance(name, Node) else name
    return NotationError(f"readers may differ on how far {at.text} reaches.", at)


class Reach(Enclosures):
    def _sum(self) -> Node:
        terms = self._terms()
        if self._ahead().text in _LOOSE and not terms[1:]:
            return self._operation(terms[0])
        later: list[tuple[Node, set[str]]] = []  # The nearest is last.
        for term in reversed(terms):
            extended = _extended(term, later, False)
            later.append((extended, _surely_free(extended) if terms[1:] else set()))
        return joined("add", [term for term, _ in reversed(later)])

    def _operation(self, first: Node) -> Node:
        sign, parts = self._ahead(), [first]
        while self._take(sign.text):
            parts.append(self._term())
        if self._ahead().text in (*known.SIGNS, *_LOOSE):
            raise unclear(sign)
        return opaque(sign.text.join("#" * len(parts)), sign, *parts)

    def _product(self) -> Node:
        parts, signs = [super()._product()], list[Token]()
        while sign := self._take(*_PRODUCTS):
            signs.append(sign)
            parts.append(super()._product())
        if not signs:
            return parts[0]
        if any(x.op == "transpose" for part in parts if part.op == "mul" for x in part.args[:-1]):
            raise unclear(signs[0])
        return opaque("#" + "".join(f"{each.text}#" for each in signs), signs[0], *parts)

    def _divisor(self, slash: Token) -> Node:
        """The letters of μ/2L and of (1/2t) divide. They are typed with no blank, and come last."""
        is_whole = self._depth > 1 and self._at <= 3 and self._ahead(-2).text != "^"
        is_numeral = self._ahead(-2).is_digit and self._ahead(-3).text not in ("^", "_")
        start, factors = self._at, [self._factor(is_enclosed=False)]
        while self._starts_name() or self._ahead().text == r"\sqrt":
            if self._ahead().after != "nothing" and self._ahead(-1).text[:1] != "\\":
                break
            factors.append(self._juxtaposed(factors[-1]))
        has_power = any(each.op in ("pow", "transpose") for each in factors[1:])
        is_alone = not self._ahead().text and (is_whole or not is_numeral) and self._depth > 1
        is_last = not self._starts_factor() and self._ahead().text not in ("/", *known.PRODUCTS)
        is_settled = not (is_numeral and has_power) if is_alone else not (is_numeral or has_power)
        if factors[1:] and is_last and is_settled:
            return Node("bracket", slash, (Node("mul", slash, tuple(factors)),))
        if not factors[1:] and not self._starts_factor() and factors[0].text != "{":
            return factors[0]
        self._at = start
        return super()._divisor(slash)

    def _goes_past(self, divisor: Node) -> bool:
        """Nobody divides by a sum or a mean after a slash, or by the norm in "1/2 ‖x‖²"."""
        ahead = self._ahead()
        is_squared = ahead.text == r"\lVert" and "^" in (self._ahead(1).text, self._ahead(3).text)
        is_outside = ahead.text in (r"\sum", known.EXPECTATION) or (
            divisor.op == "number" and (is_squared or ahead.text == r"\langle")
        )
        return self._starts_factor() and not is_outside

    def _operand(self, name: Token) -> Node:
        if name.text == known.EXPECTATION:
            return self._averaged(name)
        if self._bracket_ahead() or not self._starts_factor():
            return super()._operand(name)
        if name.text == r"\trace":
            return self._averaged(name)
        start, first = self._at, self._ahead()
        if first.is_digit:
            whole = self._number()
            if self._ahead().text == "/" and whole.text == "1":  # The log of 1 is never meant.
                slash = self._advance()
                over = Node("over", slash, (self._divisor(slash),))
                return Node("bracket", first, (Node("mul", first, (whole, over)),))
            if self._starts_name() and self._ahead().after == "nothing":
                factor = self._juxtaposed(whole)
                if not self._starts_factor() and self._ahead().text != "/":
                    return Node("bracket", first, (Node("mul", first, (whole, factor)),))
        elif self._ahead(1).text == "/" and letters_in([first]):
            divisor = [self._ahead(2), *[self._ahead(3)] * (self._ahead(2).text == r"\sqrt")]
            if letters_in([first]) <= letters_in(divisor):  # As in log n / n.
                return self._factor(is_enclosed=False)
        self._at = start
        return super()._operand(name)

    def _averaged(self, name: Token) -> Node:
        """A mean or a trace covers a bracket, or else the product up to the next one."""
        if bracket := self._bracket_ahead():
            after = self._ahead(1)
            is_sum = any(each.text in known.SIGNS for each in bracket.inside[1:])
            is_square = after.text == "^" and bracket.text == "("
            if not (is_square and is_sum):
                argument = self._one_in_brackets(name)
                is_sum = argument.bare.op == "add"
                is_plain = bool(argument.bare.label) or (bracket.text == "[" and not is_sum)
                is_product = bracket.text == "(" and is_sum and self._bracket_ahead()
                if is_product or after.text in ("!", "_") or (after.text == "^" and not is_plain):
                    raise unclear(name)
                return argument
        factors = [self._factor()]
        while self._starts_factor() and self._ahead().text not in (*known.STATISTICS, name.text):
            factors.append(self._juxtaposed(factors[-1]))
        after = self._ahead(1)
        is_ended = after.is_digit or after.text in (*known.STATISTICS, r"\sqrt")
        if self._ahead().text in (*known.PRODUCTS, *_PRODUCTS) and not is_ended:
            raise unclear(name)
        return joined("mul", [held(each) for each in factors])

    def _covered(self, name: Token, names: Sequence[Node]) -> tuple[Node, list[Node]]:
        """The body of a sum or the like within its term, and the factors that come after it."""
        body = held(self._term(), ends=("add",))
        factors = list(body.args) if body.op == "mul" else [body]
        keys = {text for each in names for text in (key(each), f"{key(each)}_")}
        cut = max((at + 1 for at, x in enumerate(factors) if keys & free(x)), default=len(factors))
        while cut < len(factors) and is_call(factors[cut - 1], factors[cut]):
            cut += 1
        if not (outside := factors[cut:]):
            return body, []
        last = factors[cut - 1]
        is_closed = (last.args[0] if last.op == "pow" else last).op in _CLOSED
        is_linear = name.text in (r"\sum", known.EXPECTATION)
        if is_linear and outside[0].op not in _BODY:
            return body, []
        if name.text == r"\prod" and outside[0].op not in _BODY:
            if not is_closed or outside[0].op == "over" or last.op in ("frac", "call"):
                raise unclear(name)
        elif name.text.startswith(r"\arg") or not (is_closed or outside[0].op in _BODY):
            return body, []
        return replace(body, args=tuple(factors[:cut])) if cut > 1 else factors[0], outside

    def _single(self, name: Token) -> Node:
        """What an operator such as ∇ or "dom" acts on: a bracket, a name or a function's value."""
        if not self._starts_factor():
            raise self._unexpected()
        operand = self._factor(is_enclosed=False)
        is_ended = is_spaced(self._ahead()) or self._ahead().text == name.text
        if self._starts_factor() and not is_ended:
            raise unclear(name)
        return operand


def _extended(term: Node, later: list[tuple[Node, set[str]]], is_negative: bool) -> Node:
    """A sum at the end of a term covers the later terms, up to the last that has its index."""
    if term.op in _SPINE and term.args:
        at = 0 if term.op == "mean" else len(term.args) - 1
        is_negative ^= term.op in ("neg", "minus")
        return _with(term, at, _extended(term.args[at], later, is_negative))
    if term.op not in _BODY or not term.args[1:] or not term.text.startswith(_OPEN):
        return term
    at = _BODY[term.op]
    body = _extended(term.args[at], later, is_negative)
    keys = _keys(term, free(body))
    reaching = [position for position, (_, names) in enumerate(later) if keys & names]
    if term.text.startswith("arg") and (reaching or body.op != "bracket"):
        reaching = [0] if later else []
    elif reaching and not bound_by(term):
        raise unclear(term)
    if reaching:
        if is_negative or term.text in ("prod", "Product"):
            raise unclear(term)
        covered = [each for each, _ in reversed(later[reaching[0] :])]
        del later[reaching[0] :]
        body = joined("add", [body, *covered])
        body = Node("bracket", body.at, (body,))
    if term.op != "ranged" and (names := bound_by(term)):
        in_body = free(body)
        if any(key(x) not in in_body and f"{key(x)}_" in in_body for x in names):
            # In "min_x f(x_1, x_2)" the subscripts pick entries, so x_1 is not free.
            conditions = term.args[1].args if term.op == "binder" else term.args[2:]
            over = [opaque("over:#", term.at, each) for each in names]
            return binder(term.text, term.at, (), [*conditions, *over], body)
    return _with(term, at, body)


def _keys(term: Node, in_body: set[str]) -> set[str]:
    """By which a later term shows that it is covered. A vector may occur only by its entries."""
    if names := bound_by(term):
        return {key(x) if key(x) in in_body or x.is_integer else f"{key(x)}_" for x in names} | {
            key(x) for x in names
        }
    if conditions := term.args[1].args:
        listed = (key(x) for x in conditions[0].walk() if x.op == "name")
        return {*[each for each in listed if each in in_body][:2]}
    return {each for each in in_body if len(each) == 1 and each in "uvwxyz"}


def _surely_free(term: Node) -> set[str]:
    """Without the names that a sum within it may bind."""
    names = free(term)
    for each in term.walk():
        if each.op == "binder" and not bound_by(each) and each.text.startswith(_OPEN):
            names -= _keys(each, names)
    return names


def _with(node: Node, at: int, argument: Node) -> Node:
    return node.with_args(*node.args[:at], argument, *node.args[at + 1 :])
