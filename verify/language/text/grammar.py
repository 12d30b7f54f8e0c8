"""Parses a formula in plain text, by recursive descent. It needs to know nothing of the names."""

from collections.abc import Callable
from dataclasses import replace
from itertools import takewhile

from certiform.verify.kernel.operators import OPERATORS
from certiform.verify.language.syntax import COMPARISONS, Node, NotationError, joined, name
from certiform.verify.language.text.atoms import Atoms, listed
from certiform.verify.language.text.tokens import Token

_FOR_ALL = 'Write "for all t >= 0: ...", "for all i = 1..n: ..." or "for all u, v: ...".'
_FORMULAS = ("relation", "chain", "inside", "and", "or", "not", "implies", "for_all")
_PREDICATES = {op for op, each in OPERATORS.items() if each.gives == "boolean"}


def parse(formula: str, limited: bool = True) -> Node:
    """A formula, an expression, or a list of those in brackets."""
    return _Grammar(formula, limited).whole()


class _Grammar(Atoms):
    """One method for each level of precedence, the loosest first."""

    def whole(self) -> Node:
        node = self._anything()
        self._end()
        return node

    def _anything(self) -> Node:
        with self._nested():
            if start := self._take("if"):
                condition = self._disjunction()
                self._expect("then")
                return Node("implies", start, (condition, self._anything()))
            node = self._disjunction()
            if sign := self._take("=>"):
                if not _is_formula(node):
                    raise NotationError("this sign means 'implies'. Did you mean >=?", sign)
                return Node("implies", sign, (node, self._anything()))
            if sign := self._take("if"):
                condition = self._anything()
                self._expect("else")
                return Node("cases", sign, (node, condition, self._anything()))
            return node

    def _disjunction(self) -> Node:
        return self._joined("or", self._conjunction, "|")

    def _conjunction(self) -> Node:
        return self._joined("and", self._negation)

    def _joined(self, op: str, read: Callable[[], Node], between_formulas: str = "") -> Node:
        parts, signs = [read()], set()
        while sign := self._take(op) or (_is_formula(parts[0]) and self._take(between_formulas)):
            signs.add(sign.text)
            parts.append(read())
        node = joined(op, parts)
        return replace(node, text="|") if "|" in signs else node

    def _negation(self) -> Node:
        start = self._next
        is_one_word = start.text == "forall" and self._tokens[self._at + 1].kind == "name"
        if self._take_words("for", "all") or self._take_words("forall" if is_one_word else "∀"):
            return self._for_all(start)
        if self._take("not"):
            with self._nested():
                return Node("not", start, (self._negation(),))
        return self._chain()

    def _for_all(self, start: Token) -> Node:
        with self._nested():
            indices, ends, bounds = self._quantifier()
            if not self._take(":"):
                raise NotationError(f"':' is needed here. {_FOR_ALL}", self._next)
            self._depth -= 2  # The first index and the formula are one level.
            formula = self._anything()
        formula = Node("implies", start, (joined("and", bounds), formula)) if bounds else formula
        if any(end.mentions(index.text) for index in indices for end in ends):
            raise NotationError("a range cannot depend on its own index.", start)
        for index in reversed(indices):
            index = replace(index, is_integer=len(ends) == 2)
            formula = Node("for_all", start, (index, *ends, formula))
        return formula

    def _quantifier(self) -> tuple[list[Node], list[Node], list[Node]]:
        """Its names; the ends of their range; and their bounds, if those make no range."""
        clause = [*takewhile(lambda token: token.text != ":", self._tokens[self._at :])]
        if sum(token.text in ("<", "<=") for token in clause) == 2:
            self._deeper()
            chain = self._chain()
            if chain.op != "chain" or not (middle := chain.args[0].args[1]).label:
                raise NotationError(f"one name is needed between the bounds. {_FOR_ALL}", chain.at)
            return [name(middle.label, middle.at)], [], [*chain.args]
        indices = self._listed(self._quantified)
        if self._take(">="):
            return indices, [self._sum()], []
        if sign := self._take(">", "<", "<=", "!="):
            end = self._sum()
            return indices, [], [Node("relation", sign, (x, end), sign.text) for x in indices]
        sign = self._next
        if not (self._take("=", "∈") or self._take_words("in")):
            return indices, [], []
        end = self._sum()
        if sign.text != "=" and end.label and self._next.text == ":":
            return indices, [], [Node("inside", sign, (each, end)) for each in indices]
        self._expect("..", _FOR_ALL)
        return indices, [end, self._sum()], []

    def _quantified(self) -> Node:
        self._deeper()
        return self._index(_FOR_ALL)

    def _chain(self) -> Node:
        left = self._sum()
        if not _is_formula(left) and (membership := self._membership(left)):
            return membership
        links: list[Node] = []
        while sign := self._take(*COMPARISONS):
            is_between_brackets = self._text.endswith(">", 0, sign.offset)
            if self._text.startswith("=<", sign.offset) and not is_between_brackets:
                raise NotationError("=< has no meaning. Did you mean <=?", sign)
            if sign.text == "!=" and any(each.text == "!=" for each in links):
                raise NotationError("a chain of != is ambiguous. Join the pairs with 'and'.", sign)
            right = self._sum()
            links.append(Node("relation", sign, (left, right), sign.text))
            left = right
        return joined("chain", links) if links else left

    def _membership(self, point: Node) -> Node | None:
        sign = self._next
        is_denied = self._take_words("not", "in")
        if not (is_denied or self._take_words("in") or self._take("∈")):
            return None
        if self._next.kind != "name":
            raise NotationError("'in' needs a set. For an interval, write 0 <= x <= 1.", self._next)
        inside = Node("inside", sign, (point, name(self._next.text, self._advance())))
        return Node("not", sign, (inside,)) if is_denied else inside

    def _sum(self) -> Node:
        terms = [self._product()]
        while sign := self._take("+", "-"):
            term = self._product()
            terms.append(Node("minus", sign, (term,)) if sign.text == "-" else term)
        return joined("add", terms)

    def _product(self) -> Node:
        factors = [self._signed()]
        while sign := self._take("*", "/", "%"):
            factor = self._signed()
            op = "over" if sign.text == "/" else "mod"
            factors.append(factor if sign.text == "*" else Node(op, sign, (factor,)))
        return joined("mul", factors)

    def _signed(self) -> Node:
        if sign := self._take("+", "-"):
            with self._nested():
                return Node("bracket" if sign.text == "+" else "neg", sign, (self._signed(),))
        base = self._postfixed()
        if sign := self._take("^"):
            with self._nested():
                return Node("pow", sign, (base, self._signed()))
        return base

    def _postfixed(self) -> Node:
        """An atom with its entries, and with each ^T, which may be a transpose."""
        node, outer = self._atom(), self._depth
        while True:
            sign = self._next
            if self._take("ᵀ") or self._take_words("^", "⊤"):
                node = Node("transpose", sign, (node,))
            elif self._take("["):
                node = Node("index", node.at, (node, listed(sign, self._items(sign))), "[")
            elif node.op == "index" and self._take("("):
                node = Node("apply", node.at, (node, *self._items(sign)))
            elif self._transpose_ahead():
                self._advance()
                node = Node("pow", sign, (node, name(self._next.text, self._advance())))
            else:
                self._depth = outer
                return node
            self._deeper()

    def _transpose_ahead(self) -> bool:
        match self._ahead(3):
            case ["^", "T" | "top", after]:
                return after not in ("(", "_{")
        return False


def _is_formula(node: Node) -> bool:
    """By its form alone."""
    node = node.bare
    if node.op == "apply":
        return node.args[0].text.lower() in _PREDICATES
    return node.op in _FORMULAS or node.label.lower() in ("true", "false")
