"""Finds the names that must be vectors, such as those under a norm, or added to a vector."""

from collections.abc import Sequence

from certiform.verify.kernel.building import ONE
from certiform.verify.language.elaborate.names import Meaning, Shape, unknown_size
from certiform.verify.language.elaborate.shapes import (
    LIKE_FIRST,
    TRANSPOSES,
    is_matrix,
    is_vector,
    product_shape,
)
from certiform.verify.language.elaborate.usage import Usage, calls, summed_names
from certiform.verify.language.kinds import Kind
from certiform.verify.language.spelling import COUNTERS, SMALL_GREEK, letter_of
from certiform.verify.language.syntax import Node

_GREEK_FACTORS = {*SMALL_GREEK} - {"theta", "xi", "zeta", "phi", "varphi", "psi", "omega"}
"""Beside a Latin letter, these are numbers. The others are as often weights or noise."""
_LATIN_FACTORS = (*"cijknt",)
"""These are no likelier to be vectors than a Greek letter is."""
_ITERATES = (*"guvwxyz",)
"""With a counter above it, such a letter is as likely to be a vector as a plain one is."""


class Vectors:
    def __init__(self, usage: Usage) -> None:
        self._usage, self._names, self._shapes = usage, usage.names, usage.shapes
        self._by_convention = self._has_changed = False

    def infer(self) -> None:
        """Conventions on letters are used only once nothing more is forced."""
        for node in sorted(self._usage.nodes, key=lambda each: bool(each.args)):
            is_marked = "bold" in node.font or node.typed.startswith(r"\vec")
            reference = is_marked and node not in self._usage.stems and self._names.reference(node)
            if reference and not reference.places:
                self._demand(node)
        while self._round(by_convention=False) or self._round(by_convention=True):
            pass

    def _round(self, by_convention: bool) -> bool:
        self._by_convention, self._has_changed = by_convention, False
        for node in self._usage.nodes:
            self._look_at(node)
        return self._has_changed

    def _look_at(self, node: Node) -> None:
        match node.op:
            case "add" | "relation" | "dot":
                common = self._shapes.common(node.args)
                for each in node.args if common or node.op == "dot" else ():
                    self._demand(each, common)
            case "norm" if not (node.text == "F" and node.is_latex):
                self._demand(node.args[0])
            case "call" if node.text == "steepest":
                self._demand(node.args[0])
            case "transpose":
                self._demand(node.args[0])
            case "pow" if node.args[1].label in TRANSPOSES and not self._usage.has_horizon:
                is_number = self._usage.is_number(node.args[0], self._usage.numbers)
                if not is_number and not self._names.reference(node):
                    self._demand(node.args[0])
            case "mul":
                self._after_a_row(node.args)
            case "apply" | "call" | "inside" if applied := self._shapes.applied(node):
                self._demand(applied[1], self._names.domain(applied[0]))

    def _after_a_row(self, factors: Sequence[Node]) -> None:
        """What follows a row or a matrix is a column, if there is just one letter that can be."""
        shapes = [*map(self._shapes.of, factors)]
        total = product_shape(shapes)
        if not total or is_vector(total):
            return
        last = max(at for at, shape in enumerate(shapes) if shape)
        later = self._candidates(factors[last + 1 :], needs_one=total[0] == ONE)
        if len(later) == 1 and not self._shapes.is_identity(factors[last]):
            self._demand(later[0])

    def _demand(self, node: Node, shape: Shape = ()) -> None:
        """The node has this shape. Without one, it is a vector, unless it is a capital."""
        if self._shapes.of(node) or shape[:1] == (ONE,):
            return
        if self._names.reference(node) or self._is_iterate(node):
            self._make(node, shape)
        elif node.op in LIKE_FIRST:
            self._demand(node.args[0], shape)
        elif node.op == "ranged":
            self._demand(node.args[-1], shape)
        elif node.op == "add":
            for each in node.args:
                self._demand(each, shape)
        elif node.op == "mul" and not is_matrix(shape):
            may_call = any(factor.bare.label for _, factor in calls(node))
            if not may_call and len(found := self._candidates(node.args)) == 1:
                self._demand(found[0])

    def _candidates(self, factors: Sequence[Node], needs_one: bool = True) -> list[Node]:
        """The factors that may be the vector. If none is needed, a Greek letter is a number."""
        found = {each: letters for each in factors if (letters := self._letters(each))}
        latin = [x for x, letters in found.items() if not letters <= _GREEK_FACTORS]
        is_plain = all(found[each].isdisjoint(_LATIN_FACTORS) for each in latin)
        if not needs_one or (self._by_convention and latin and is_plain):
            found = {each: found[each] for each in latin}
        is_power = {x for x in found if self._is_iterate(x) and found[x].isdisjoint(_ITERATES)}
        return [each for each in found if each not in is_power] or [*found]

    def _letters(self, node: Node) -> set[str]:
        """Those of which one is a vector if the node is. There are none if it cannot be."""
        if name := self._open_name(node):
            is_small = letter_of(name)[:1].islower()
            return {letter_of(name)} if is_small and name not in self._usage.numbers else set()
        if node.op in LIKE_FIRST:
            return self._letters(node.args[0])
        if node.op == "ranged":
            return self._letters(node.args[-1])
        parts = [*map(self._letters, node.args if node.op in ("add", "mul") else ())]
        return set().union(*parts) if node.op == "mul" or all(parts) else set()

    def _open_name(self, node: Node) -> str:
        reference = self._names.reference(node)
        name = reference and (node.label if reference.places else reference.name)
        name = node.args[0].label if not reference and self._is_iterate(node) else name
        return name if name and self._names.is_open(name) else ""

    def _is_iterate(self, node: Node) -> bool:
        """A vector has no powers, so where one is needed, x^{k+1} is an iterate."""
        if node.op != "pow" or not node.is_latex or node.args[0].label in ("", "e", "pi"):
            return False
        stem, script = node.args
        counters = [each.op == "bound" or each.label in COUNTERS for each in summed_names(script)]
        is_index = all(counters) and (counters or script.text == "0") and script.op != "neg"
        is_turned = script.label in TRANSPOSES and not self._usage.has_horizon
        is_free = stem.label not in self._names.meanings and stem.label not in self._usage.unraised
        return bool(is_index) and is_free and not is_turned

    def _make(self, node: Node, shape: Shape) -> None:
        name = self._open_name(node)
        is_small = letter_of(name)[:1].islower()
        if not name or name == "I" or (is_small if is_matrix(shape) else not (is_small or shape)):
            return
        indexed = self._names.is_sequence(name) or self._is_iterate(node)
        kind = Kind("matrix" if is_matrix(shape) else "vector", indexed=indexed)
        self._names.meanings[name] = Meaning(kind, "notation", shape or (unknown_size(), ONE))
        self._shapes.forget()
        self._has_changed = True
