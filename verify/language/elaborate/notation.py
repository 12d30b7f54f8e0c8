"""What each construct means, now that the kinds are known. The result is a plain tree.

A plain tree has only the notation of the text language, with each bracket that its text needs. Its
names are variables, `apply` is a value of a sequence or of a function, and `index` is an entry.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from enum import IntEnum
from functools import cached_property

from certiform.verify.kernel.building import ONE
from certiform.verify.kernel.norms import EUCLIDEAN
from certiform.verify.language.elaborate import advice, conditioning
from certiform.verify.language.elaborate.names import Reference, is_unknown
from certiform.verify.language.elaborate.norms import Norms, takes_norm
from certiform.verify.language.elaborate.quantifiers import check_bound
from certiform.verify.language.elaborate.shapes import (
    OF_A_MAP,
    identity_size,
    is_matrix,
    is_vector,
)
from certiform.verify.language.elaborate.signs import Signs
from certiform.verify.language.elaborate.usage import Usage
from certiform.verify.language.kinds import MAPS, field_of
from certiform.verify.language.syntax import (
    BY_DEFINITION,
    Node,
    NotationError,
    conjuncts,
    joined,
    name,
    number,
)


class Level(IntEnum):
    """How tightly a plain tree holds together."""

    QUANTIFIED = 0
    OR = 1
    AND = 2
    RELATION = 3
    SUM = 4
    NEGATIVE = 5
    QUOTIENT = 6
    PRODUCT = 7
    POWER = 8
    ATOM = 9


_LEVELS = {
    **dict.fromkeys(("for_all", "every", "implies"), Level.QUANTIFIED),
    **dict.fromkeys(("relation", "pointwise", "chain", "inside", "not"), Level.RELATION),
    **dict.fromkeys(("pow", "transpose"), Level.POWER),
    "or": Level.OR,
    "and": Level.AND,
    "add": Level.SUM,
    "neg": Level.NEGATIVE,
    "derivative": Level.QUOTIENT,
}


class Notation:
    """A method that is named after an op is its entry. Any other op only has its parts resolved."""

    def __init__(self, usage: Usage, hypotheses: Sequence[Node]) -> None:
        self._usage, self._names, self._shapes = usage, usage.names, usage.shapes
        self._hypotheses = hypotheses
        self.norms = Norms(usage.names, usage.nodes)
        self.symbols: dict[str, str] = {}
        """Each name that is typed in LaTeX, as it is typed."""

    @cached_property
    def signs(self) -> Signs:
        return Signs(self._hypotheses)

    def plain(self, node: Node) -> Node:
        if self._shapes.is_identity(node):
            return self._identity(node)
        if self.is_euler(node):
            return _call("exp", number("1", node.at))
        if reference := self._names.reference(node):
            return self._variable(node, reference)
        entry: Callable[[Node], Node] = getattr(self, f"_{node.op}", self._with_parts)
        return entry(node)

    def hypothesis(self, node: Node) -> Node | None:
        """Without what only gives a name its kind."""
        parts = [*conjuncts(node)]
        for each in parts:
            if each.op == "kind":
                advice.check_kind(each, self._usage, self.signs)
        if all(each.op != "kind" for each in parts):
            return self.plain(node)
        parts = [each for each in parts if each.op != "kind"]
        return self.plain(joined("and", parts)) if parts else None

    def is_euler(self, node: Node) -> bool:
        is_free = node.op == "name" and node.text == "e" and "e" not in self._names.meanings
        return node.op == "euler" or (is_free and node.is_latex)

    def _with_parts(self, node: Node) -> Node:
        return node.with_args(*map(self.plain, node.args))

    def _tight(self, node: Node, least: Level) -> Node:
        """Plain text has its brackets already."""
        return _held(self.plain(node), least) if node.is_latex else self.plain(node)

    # Names

    def _variable(self, node: Node, reference: Reference) -> Node:
        stem = node
        while stem.label != reference.name:
            stem = stem.args[0]
        advice.check_reference(stem, reference, self._usage)
        if node.is_latex:
            self.symbols.setdefault(reference.name, stem.shown)
        plain = name(reference.name, node.at)
        for op, scripts in ("apply", reference.indices), ("index", reference.places):
            plain = Node(op, node.at, (plain, *map(self.plain, scripts))) if scripts else plain
        return plain

    def _index(self, node: Node) -> Node:
        base = node.args[0]
        if places := self._names.places(node, self._shapes.of(base)):
            return Node("index", node.at, (self._tight(base, Level.ATOM), *map(self.plain, places)))
        if not base.label and base.op != "index":
            self.plain(base)
        raise advice.no_index(node, self._usage)

    def _list(self, node: Node) -> Node:
        raise NotationError("a list is read only after min or max, or as indices.", node.at)

    _letters = _word = _list

    def _identity(self, node: Node) -> Node:
        if typed := identity_size(node):
            return Node("call", node.at, (self.plain(*typed),), "I")
        return Node("call", node.at, (self._own_size(node, "I_n or I(n)"),), "I")

    def _own_size(self, node: Node, fix: str) -> Node:
        size = self._names.own_size(node)
        if is_unknown(size):
            used = (self._names.shape(each) for each in self._usage.spelt)
            sizes = {each for shape in used for each in shape} - {ONE}
            if len(sizes) != 1:
                raise NotationError(f"the size of this is not known. Write {fix}.", node.at)
            size = sizes.pop()
        return Node("term", node.at, term=size)

    # Arithmetic

    def _bracket(self, node: Node) -> Node:
        """LaTeX has brackets for the eye too, so only those that the text needs come back."""
        return self.plain(node.args[0]) if node.is_latex else self._with_parts(node)

    def _add(self, node: Node) -> Node:
        self._check_alike(node.args)
        first, others = self.plain(node.args[0]), node.args[1:]
        terms = [
            x.with_args(self._tight(x.args[0], Level.QUOTIENT))
            if x.op == "minus"
            else self._tight(x, Level.QUOTIENT)
            for x in others
        ]
        return Node("add", node.at, (*_parts("add", first), *terms))

    def _neg(self, node: Node) -> Node:
        first, *others = _parts("mul", self._tight(node.args[0], Level.QUOTIENT))
        return joined("mul", [Node("neg", node.at, (first,)), *others])

    def _mul(self, node: Node) -> Node:
        factors = [*node.args]
        shaped = [each for each in factors if self._shapes.of(each)]
        if node.text == r"\cdot" and [is_vector(self._shapes.of(x)) for x in shaped] == [True] * 2:
            factors[factors.index(shaped[0])] = Node("dot", node.at, tuple(shaped))
            factors.remove(shaped[1])
        first, *others = factors
        leading = self._tight(
            first, Level.PRODUCT if others and first.op != "neg" else Level.NEGATIVE
        )
        return joined("mul", [*_parts("mul", leading), *(self._factor(each) for each in others)])

    def _factor(self, node: Node) -> Node:
        if node.op in ("over", "mod"):
            return node.with_args(self._tight(node.args[0], Level.POWER))
        return self._tight(node, Level.POWER)

    def _frac(self, node: Node) -> Node:
        top = self.plain(node.args[0])
        top = top if _level(top) == Level.NEGATIVE else _held(top, Level.PRODUCT)
        below = self._factor(Node("over", node.at, node.args[1:]))
        return Node("mul", node.at, (*_parts("mul", top), below))

    def _pow(self, node: Node) -> Node:
        base, exponent = node.args
        if self.is_euler(base):
            return Node("call", node.at, (self.plain(exponent),), "exp")
        if self._shapes.is_transpose(node):
            return Node("transpose", node.at, (self._tight(base, Level.ATOM),))
        is_inverse = exponent.op == "neg" and exponent.args[0].text == "1"
        if is_inverse and is_matrix(self._shapes.of(base)):
            return Node("call", node.at, (self.plain(base),), "inv")
        if base.op == "pow" and not self._shapes.of(base):
            raise NotationError("a power of a power is ambiguous. Use brackets.", node.at)
        power = self._tight(exponent, Level.ATOM)
        if power.label == "T" and self._shapes.of(base):
            power = Node("bracket", power.at, (power,))
        return Node("pow", node.at, (self._tight(base, Level.ATOM), power))

    def _root(self, node: Node) -> Node:
        """A power is undefined below 0, and an odd root is not."""
        radicand, order = node.args
        exponent = Node("frac", node.at, (number("1", node.at), order))
        is_odd = order.text.isdecimal() and int(order.text) % 2 == 1
        if not is_odd or self.signs.is_not_negative(radicand):
            return self.plain(Node("pow", node.at, (radicand, exponent)))
        size = Node("pow", node.at, (Node("abs", node.at, (radicand,)), exponent))
        return self.plain(Node("mul", node.at, (_call("sign", radicand), size)))

    def _abs(self, node: Node) -> Node:
        if self._shapes.of(node.args[0]):
            fix = r"\|x\|" if node.is_latex else "||x|| or norm(x)"
            raise NotationError(f"|...| takes a number. Write a norm as {fix}.", node.at)
        return Node("call", node.at, (self.plain(node.args[0]),), "abs")

    def _call(self, node: Node) -> Node:
        if takes_norm(node):
            *others, norm = node.args
            if node.text == "steepest":
                self._check_shaped(*others)
                plain, shape = self.plain(others[0]), self._shapes.of(others[0])
            else:
                plain = self._subject(others[0], "grad")
                shape = self._names.member(plain.text).point_shape
            rest = *map(self.plain, others[1:]), self.norms.plain(norm, shape)
            return node.with_args(plain, *rest)
        if node.text in (*OF_A_MAP, *MAPS, "has_prox"):
            subject, *others = node.args
            field = field_of(node.text) or ("proj" if node.text == "proj" else "grad")
            plain = self._subject(subject, field)
            if node.text == "grad" and self._names.word(subject.label) == "any_function":
                fix = self._names.context.declare(subject.label, "differentiable")
                problem = f"{subject.shown} may have no gradient. Declare {fix}"
                raise NotationError(problem, node.at, (subject.label, "differentiable"))
            self._check_shaped(*others[-1:] if node.text in OF_A_MAP else ())
            return node.with_args(plain, *map(self.plain, others))
        if node.text == "e" and len(node.args) == 1:
            parts = self.plain(node.args[0]), self._own_size(node, "unit(j, n)")
            return Node("call", node.at, parts, "unit")
        is_of_a_number = node.text == "trace" and node.is_latex
        if is_of_a_number and not self._is_shaped(node.args[0]):
            return self.plain(node.args[0])
        return self._with_parts(node)

    # Vectors, matrices and maps

    def _is_shaped(self, node: Node) -> bool:
        """If not, it is a number for certain, and not for want of a declaration."""
        if not self._shapes.of(node):
            advice.check_is_number(node, self._usage)
        return bool(self._shapes.of(node))

    def _check_shaped(self, *nodes: Node) -> None:
        for each in nodes:
            self._is_shaped(each)

    def _check_alike(self, nodes: Sequence[Node]) -> None:
        self._check_shaped(*nodes if {*self._shapes.common(nodes)} - {ONE} else ())

    def _transpose(self, node: Node) -> Node:
        base = self._tight(node.args[0], Level.ATOM)
        return Node("transpose", node.at, (base,)) if self._is_shaped(node.args[0]) else base

    def _norm(self, node: Node) -> Node:
        """That of a number is its absolute value."""
        operand, *which = node.args
        plain, is_barred = self.plain(operand), node.at.text == "|"
        if not self._is_shaped(operand) and (node.is_latex or is_barred) and not which:
            return _call("abs", plain if node.is_latex else _call("abs", plain))
        if which and self._shapes.of(which[0]):
            return Node("call", node.at, (plain, self.plain(which[0])), "norm")
        norm = self.norms.of_bars(node, self._shapes.of(operand))
        return Node("call", node.at, (plain,) if norm.term == EUCLIDEAN else (plain, norm), "norm")

    def _dot(self, node: Node) -> Node:
        plain = Node("call", node.at, tuple(map(self.plain, node.args)), "dot")
        is_shaped = [*map(self._is_shaped, node.args)]
        if any(is_shaped) or not node.is_latex:
            return plain
        return self._mul(Node("mul", node.at, node.args))

    def _subject(self, node: Node, *fields: str) -> Node:
        """A function, a map or a set, of a kind that has one of these."""
        advice.check_subject(node, fields, self._usage)
        if node.is_latex and node.op != "member":
            self.symbols.setdefault(node.label, node.shown)
        indices = map(self.plain, node.args if node.op == "member" else ())
        return Node("map", node.at, tuple(indices), node.label)

    def _member(self, node: Node) -> Node:
        return self._subject(node, "grad")

    def _apply(self, node: Node) -> Node:
        head, point, *others = node.args
        if not head.label and not node.is_latex:
            raise NotationError("only a family's member is called. For a product, use *.", node.at)
        if not self._names.is_map(head.label):
            raise advice.no_function(node, self._usage)
        if others:
            raise NotationError(f"{head.shown} takes one argument.", node.at)
        self._check_shaped(point)
        return node.with_args(self._subject(head, "grad", "image"), self.plain(point))

    def _inside(self, node: Node) -> Node:
        point, subject = node.args
        plain = self._subject(subject, "proj")
        self._check_shaped(point)
        return node.with_args(self.plain(point), plain)

    def _mean(self, node: Node) -> Node:
        """Under a noise a subscript says nothing. Otherwise it is the step that is given."""
        step = conditioning.step_of(node, self._usage, self._hypotheses)
        return node.with_args(*map(self.plain, (node.args[0], *step)))

    _statistic = _mean

    def _property(self, node: Node) -> Node:
        if node.is_latex and node.text == "independent":
            node = conditioning.independence(node, self._usage, self._hypotheses)
        return self._with_parts(node)

    # Binders and logic

    def _derivative(self, node: Node) -> Node:
        variable, body, point = node.args
        parts = name(variable.label, variable.at), self.plain(body), self.plain(point)
        return node.with_args(*parts)

    def _for_all(self, node: Node) -> Node:
        index, *_, formula = node.args
        is_single = not self._names.is_sequence(index.text)
        if self._names.is_declared(index.text) and is_single:
            advice.check_is_integer(index, self._usage)
        plain = self._with_parts(node)
        is_range = node.is_latex and formula.op == "implies" and formula.at is not node.at
        return plain.with_args(*plain.args[:-1], _held(plain.args[-1], Level(int(is_range))))

    def _every(self, node: Node) -> Node:
        check_bound(node, self._names)
        return self._with_parts(node)

    def _extremum(self, node: Node) -> Node:
        first, *others = node.args
        if not others:
            return node.with_args(self._subject(first, "grad"))
        check_bound(node, self._names)
        for kind in others[1:]:
            advice.check_kind(kind, self._usage, self.signs)
        return node.with_args(self.plain(first), self.plain(others[0]))

    def _relation(self, node: Node) -> Node:
        self._check_alike(node.args)
        if not node.text.startswith((r"\succ", r"\prec")):
            sign = "=" if node.text in (":=", BY_DEFINITION) else node.text
            return replace(self._with_parts(node), text=sign)
        high, low = node.args if node.text.startswith(r"\succ") else node.args[::-1]
        for side in high, low:
            if side.text != "0" and not self._is_shaped(side):
                problem = f"{node.text} compares matrices. Multiply a number by I."
                raise NotationError(problem, side.at)
        difference = Node("add", node.at, (high, Node("minus", node.at, (low,))))
        plain = self.plain(high if low.text == "0" else difference)
        return Node("call", node.at, (plain,), "psd" if node.text.endswith("eq") else "pd")

    def _kind(self, node: Node) -> Node:
        raise NotationError("a kind is no claim. Give it as a hypothesis, or declare it.", node.at)

    def _and(self, node: Node) -> Node:
        stated = [x for x in node.args if (x.op, x.text) != ("kind", "interval")]
        parts = [*map(self.plain, stated)]
        if not parts[1:]:
            return parts[0]
        held = (_held(each, Level.AND) for each in parts)
        return joined(node.op, [x for each in held for x in _parts(node.op, each)])

    _or = _and

    def _implies(self, node: Node) -> Node:
        return node.with_args(*(self._tight(each, Level.OR) for each in node.args))


def _call(function: str, argument: Node) -> Node:
    return Node("call", argument.at, (argument,), function)


def _parts(op: str, plain: Node) -> tuple[Node, ...]:
    return plain.args if plain.op == op else (plain,)


def _level(plain: Node) -> Level:
    if plain.op != "mul":
        return _LEVELS.get(plain.op, Level.ATOM)
    if plain.args[0].op == "neg":
        return Level.NEGATIVE
    return Level.QUOTIENT if any(x.op in ("over", "mod") for x in plain.args) else Level.PRODUCT


def _held(plain: Node, least: Level) -> Node:
    return plain if _level(plain) >= least else Node("bracket", plain.at, (plain,))
