"""How a claim's formulas use their names, which tells much of what each can be."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import pairwise

from certiform.verify.language.elaborate.binding import argument_of
from certiform.verify.language.elaborate.functions import FUNCTIONS
from certiform.verify.language.elaborate.names import Names
from certiform.verify.language.elaborate.shapes import LIKE_FIRST, TRANSPOSES, Shapes
from certiform.verify.language.spelling import letter_of
from certiform.verify.language.syntax import ORDERS, Node, Source, nodes_in

_GIVE_NUMBERS = ("norm", "dot", "abs", "euler", "root", "bound", "derivative", "statistic")
_LINEAR = ("add", "minus", "neg", "bracket", "mul")
_OF_INTEGERS = ("factorial", "binomial", "I", "zeros", "unit", "e")


class Usage:
    def __init__(self, formulas: Sequence[Node], names: Names) -> None:
        self.names, self.shapes = names, Shapes(names)
        self.parameters = [each for found in names.parameters.values() for each in found]
        self.nodes = nodes_in([*formulas, *self.parameters])

    @cached_property
    def subscripts(self) -> set[Node]:
        indexed = (each for each in self.nodes if each.op == "index" and each.text != "[")
        return {part for each in indexed for part in each.args[1].walk()}

    @cached_property
    def spelt(self) -> dict[str, list[Node]]:
        """Where each label occurs, other than in a subscript."""
        found = defaultdict(list)
        for node in self.nodes:
            if node.label and node.op != "bound" and node not in self.subscripts:
                found[node.label].append(node)
        return dict(found)

    @cached_property
    def stems(self) -> set[Node]:
        """The names that only head an index or a call."""
        return {each.args[0] for each in self.nodes if each.op in ("index", "apply")}

    @cached_property
    def bare(self) -> set[str]:
        """The labels that occur with no index."""
        return self._outside(self.stems)

    @cached_property
    def unraised(self) -> set[str]:
        """The labels that occur with no superscript."""
        return self._outside({each.args[0] for each in self.nodes if each.op == "pow"})

    @cached_property
    def values(self) -> set[str]:
        """The labels that occur with no bracket after them, and so are no functions."""
        called = {head for node in self.nodes for head, _ in calls(node)}
        called |= {each.args[0] for each in self.nodes if each.op == "apply"}
        called |= {x.args[0] for x in self.nodes if x.text == "grad" and x.op == "call"}
        called |= {x.args[0] for x in self.nodes if x.op == "extremum" and not x.args[1:]}
        return self._outside({part for head in called for part in head.walk()}) | {"pi"}

    @cached_property
    def has_horizon(self) -> bool:
        """Whether T occurs other than as a superscript, or is declared for this very claim."""
        raised = {x for each in self.nodes if each.op == "pow" for x in _signed(each.args[1])}
        is_used = any(each.label == "T" and each not in raised for each in self.nodes)
        return is_used or self.names.evidence("T") in ("declared", "symbol", "statement")

    @cached_property
    def scripts(self) -> dict[str, list[Node]]:
        """By stem, where it has a script."""
        found = defaultdict(list)
        for node in self.nodes:
            if node.op in ("index", "pow") and node.args[0].label:
                found[node.args[0].label].append(node)
        return dict(found)

    @cached_property
    def followers(self) -> dict[str, list[Node]]:
        """By label, the factors that follow it with no sign between."""
        found = defaultdict(list)
        for node in self.nodes:
            for first, second in pairwise(node.args if node.op == "mul" else ()):
                if first.label and second.follows:
                    found[first.label].append(second)
        return dict(found)

    @cached_property
    def arguments(self) -> dict[str, set[str]]:
        """By label, the outlines of the brackets that follow it."""
        found = defaultdict(set)
        for head, factor in (call for node in self.nodes for call in calls(node)):
            found[head.label].add(str(factor.outline()))
        return dict(found)

    @cached_property
    def fonts(self) -> dict[str, dict[tuple[str, Source], Node]]:
        """By name, a place for each font that each source has it in. An entry is never bold."""
        found: dict[str, dict[tuple[str, Source], Node]] = defaultdict(dict)
        for node in self.nodes:
            reference = node.is_latex and node not in self.stems and self.names.reference(node)
            if reference and not reference.places and node not in self.subscripts:
                stem = node.args[0] if reference.indices else node
                found[reference.name].setdefault((stem.font, stem.at.source), stem)
        return dict(found)

    def _outside(self, excluded: set[Node]) -> set[str]:
        return {label for label, nodes in self.spelt.items() if not excluded.issuperset(nodes)}

    @cached_property
    def numbers(self) -> set[str]:
        """The names that stand where only a number can, as beside < or under a fraction bar."""
        found: set[str] = set()
        plain = (each for each in self.nodes if each.text != "sqrt" or not self.shapes.of(each))
        for part in (*self.parameters, *(x for node in plain for x in _numeric(node))):
            found.update(self._spread(part))
        alike = [node.args for node in self.nodes if node.op in ("add", "relation")]
        for parts in (*alike, *reversed(alike)):
            if any(self.is_number(each, found) for each in parts):
                found.update(name for each in parts for name in self._spread(each))
        return found

    def is_number(self, node: Node, numbers: set[str]) -> bool:
        """For certain, given some names that are."""
        if reference := self.names.reference(node):
            is_settled = reference.name in self.names.meanings and not self.shapes.of(node)
            return reference.name in numbers or (
                is_settled and not self.names.is_open(reference.name)
            )
        if node.op in (*LIKE_FIRST, "pow"):
            return self.is_number(node.args[0], numbers)
        if node.op in ("add", "mul"):
            parts = (each.op == "over" or self.is_number(each, numbers) for each in node.args)
            return all(parts) if node.op == "mul" else any(parts)
        if node.op == "extremum":
            return node.text != "argmin"
        if node.op == "call" and self.shapes.of(node):
            return False
        is_literal = node.op == "number" and node.text != "0"
        return is_literal or node.op in _GIVE_NUMBERS or _is_scalar_function(node)

    def _spread(self, node: Node) -> Iterator[str]:
        """The names that are numbers if the node is one."""
        if reference := self.names.reference(node):
            yield reference.name
        elif node.op in LIKE_FIRST or (node.op == "pow" and node.args[1].label not in TRANSPOSES):
            yield from self._spread(node.args[0])
        elif node.op == "ranged":
            yield from self._spread(node.args[-1])
        elif node.op == "add" or (node.op == "mul" and not self._may_be_inner_product(node)):
            for each in node.args:
                yield from self._spread(each)

    def _may_be_inner_product(self, product: Node) -> bool:
        for each in product.args:
            is_turned = each.op == "pow" and each.args[1].label in TRANSPOSES
            if is_turned or each.bare.op == "transpose" or self.shapes.of(each):
                return True
        letters = (letter_of(each.bare.label) for each in product.args)
        latin = [x for x in letters if len(x) == 1 and x.islower()]
        return product.text == r"\cdot" and len(latin) > 1

    def is_index(self, name: str, among: Iterable[Node] | None = None) -> bool:
        """Whether it stands where only an integer can, in these nodes or else in any."""
        positions = (x for each in among or self.nodes for x in self.integer_positions(each))
        return any(x.label == name for each in positions for x in summed_names(each))

    def integer_positions(self, node: Node) -> Sequence[Node]:
        """Its operands that must be integers."""
        if self.shapes.is_identity(node):
            return node.args[1:]
        if reference := self.names.reference(node):
            return *reference.indices, *reference.places
        match node.op:
            case "ranged" | "for_all" | "diagonal":
                return node.args[1:-1]
            case "member":
                return node.args
            case "index":
                return self.names.places(node, self.shapes.of(node.args[0]))
            case "pow" if self.shapes.of(node) and not self.shapes.is_transpose(node):
                return node.args[1:]
            case "call" if node.text in ("eig", "sv"):
                return node.args[1:]
            case "call" if node.text in _OF_INTEGERS:
                return node.args
            case "mean" | "statistic" if self.names.has_past:
                return node.args[1:]
            case "given" if node.args[0].op == "index":
                return node.args[0].args[1:]
            case "property" if node.text in ("known", "past"):
                return node.args[-1:]
        return ()


def summed_names(node: Node) -> Iterator[Node]:
    """The names that it is a sum of products of. Those inside floor(...) and the like are not."""
    if node.label:
        yield node
    elif node.op in _LINEAR or (node.op == "pow" and node.args[1].text.isdecimal()):
        for each in node.args:
            yield from summed_names(each)


def calls(node: Node) -> Iterator[tuple[Node, Node]]:
    """Each name that a bracket follows in a product, with the factor that the bracket starts."""
    for before, factor in pairwise(node.args if node.op == "mul" else ()):
        head = before.args[0] if before.op == "pow" else before
        is_exponential = before.op == "pow" and head.label == "e"
        is_named = head.op in ("name", "index") and not is_exponential
        if factor.follows and is_named and argument_of(factor):
            yield head, factor


def _signed(exponent: Node) -> tuple[Node, ...]:
    return exponent.args if exponent.op == "neg" else (exponent,)


def _is_scalar_function(node: Node) -> bool:
    return node.op == "call" and node.text in FUNCTIONS and node.text != "sign"


def _numeric(node: Node) -> Sequence[Node]:
    """Its operands that can only be numbers."""
    if node.op in ("frac", "pow"):
        return () if node.args[1].label in TRANSPOSES and node.op == "pow" else node.args[1:]
    is_ordered = node.op == "relation" and node.text in ORDERS
    takes_numbers = node.op in ("over", "mod", "abs", "root") or _is_scalar_function(node)
    return node.args if is_ordered or (takes_numbers and node.text not in ("eq", "ne")) else ()
