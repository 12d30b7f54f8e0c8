"""The kinds that the notation leaves no doubt of: sequences, their indices, and vectors."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from certiform.verify.language.tex.kinds import (
    ANY_SQUARE,
    NUMBER,
    VECTOR,
    Kinds,
    Shape,
    is_function,
    shape_of,
)
from certiform.verify.language.tex.nodes import Node
from certiform.verify.language.tex.vocabulary import SMALL_GREEK

COUNTERS = (*"ijklmnstKMNT", "ell", "tau")
"""Only these are taken for integers in a subscript: the δ of C_{1-δ} is none."""
_LINEAR = ("name", "number", "add", "minus", "neg", "bracket", "index")
_MAX_ROUNDS = 10


def infer(kinds: Kinds, formulas: Sequence[Node]) -> None:
    """Add to `kinds.implied`. What stays unclear is refused later, when it is written."""
    _Inference(kinds, formulas).run()


def bare_names(formulas: Sequence[Node]) -> set[str]:
    """Those that occur with no subscript."""
    nodes = [node for formula in formulas for node in formula.walk()]
    stems = {node.args[0] for node in nodes if node.op in ("index", "apply")}
    scripts = (node.args[1] for node in nodes if node.op == "index")
    hidden = stems | {part for script in scripts for part in script.walk()}
    return {node.label for node in nodes if node.label and node not in hidden}


class _Inference:
    def __init__(self, kinds: Kinds, formulas: Sequence[Node]) -> None:
        self._kinds = kinds
        self._bare = bare_names(formulas)
        self._scoped = [each for formula in formulas for each in formula.scoped()]

    def run(self) -> None:
        kinds, bare = self._kinds, self._bare
        for node, bound in self._scoped:
            stem = node.args[0].label if node.op == "index" else None
            if stem and stem not in bare and stem != "I" and self._is_indexed(node, bound):
                self._imply(stem, "sequence")
        for node, _ in self._scoped:
            if node.op == "kind":
                self._membership(node)
        for _round in range(_MAX_ROUNDS):
            before = dict(kinds.implied)
            for node, _ in self._scoped:
                self._vectors(node)
            if before == kinds.implied:
                break
        for node, bound in self._scoped:
            for name in self._integers(node):
                if name not in bound:
                    self._imply(name, "integer")

    def _imply(self, name: str, kind: str) -> None:
        if not self._kinds.of(name) and (kind == "sequence" or name not in ("e", "pi")):
            self._kinds.implied[name] = kind

    def _is_indexed(self, node: Node, bound: frozenset[str]) -> bool:
        script = node.args[1]
        if script.op in ("list", "letters") or node.label in self._kinds.declared:
            return False
        return node.label is None or any(script.mentions(name) for name in bound)

    def _membership(self, node: Node) -> None:
        element, *sizes = node.args
        if not sizes:
            if element.op == "name":
                self._imply(element.text, node.text)
        elif all(each.op in ("name", "number") for each in sizes):
            self._make(element, f"{node.text}({', '.join(each.text for each in sizes)})")
            for each in sizes:
                if each.op == "name":
                    self._imply(each.text, "integer")

    def _integers(self, node: Node) -> Iterator[str]:
        if node.op == "ranged":
            for end in node.args[1:3]:
                if all(each.op in _LINEAR or _is_multiple(each) for each in end.walk()):
                    yield from bare_names([end])
        elif reference := self._kinds.reference(node):
            scripts = [*filter(None, [reference.index]), *reference.entry]
            names = bare_names(scripts)
            yield from sorted(x for x in names if x.partition("_")[0].rstrip("'") in COUNTERS)

    def _vectors(self, node: Node) -> None:
        shape = self._kinds.shape
        match node.op:
            case "norm" if node.text != "F":
                self._demand(node.args[0], VECTOR)
            case "dot" | "add" | "relation":
                common = Kinds.common([*map(shape, node.args)])
                if common.is_vector or (node.op == "dot" and common == NUMBER):
                    for each in node.args:
                        self._demand(each, common if common.is_vector else VECTOR)
            case "name" if node.typed.startswith(r"\vec") and node.text in self._bare:
                self._demand(node, VECTOR)
            case "transpose" | "member":
                self._demand(node.args[0], VECTOR)
            case "grad" | "prox" | "proj" | "apply" if is_function(self._kind(node.args[0])):
                self._demand(node.args[-1], VECTOR)
            case "mul":
                self._after_a_row(node.args)

    def _kind(self, node: Node) -> str:
        return self._kinds.of(node.label) or "real"

    def _after_a_row(self, factors: Sequence[Node]) -> None:
        """What follows a row or a matrix is a column, if there is just one letter that can be."""
        shapes = [self._kinds.shape(each) for each in factors]
        last = max((at for at, each in enumerate(shapes) if each != NUMBER), default=len(shapes))
        total = Kinds.product(shapes)
        candidates = [x for x in factors[last + 1 :] if self._may_be_vector(x, greek=False)]
        if not candidates and total.rows == "1":
            candidates = [x for x in factors[last + 1 :] if self._may_be_vector(x, greek=True)]
        if total.columns != "1" and total != ANY_SQUARE and len(candidates) == 1:
            self._demand(candidates[0], Shape(total.columns, "1"))

    def _may_be_vector(self, node: Node, greek: bool) -> bool:
        if reference := self._kinds.reference(node):
            name = (node.label or "") if reference.entry else reference.name
            is_open = self._kinds.of(name) in ("", "sequence") and name not in self._kinds.declared
            is_greek = any(name.startswith(each) for each in SMALL_GREEK)
            return is_open and name[:1].islower() and name != "pi" and (greek or not is_greek)
        if node.op in ("bracket", "neg", "minus", "frac", "expectation"):
            return self._may_be_vector(node.args[0], greek)
        if node.op == "add":
            return all(self._may_be_vector(each, greek=True) for each in node.args)
        if node.op == "ranged":
            return self._may_be_vector(node.args[-1], greek)
        return node.op == "mul" and any(self._may_be_vector(each, greek) for each in node.args)

    def _demand(self, node: Node, shape: Shape) -> None:
        """The node must be a vector. In a product, small Greek letters are taken for numbers."""
        if self._kinds.shape(node) != NUMBER:
            return
        if self._kinds.reference(node):
            if self._may_be_vector(node, greek=True):
                sizes = {size for each in self._kinds.shapes for size in each} - {"1"}
                size = shape.rows or (sizes.pop() if len(sizes) == 1 else "")
                self._make(node, f"vector({size})" if size else "vector")
        elif node.op in ("bracket", "neg", "minus", "frac", "expectation"):
            self._demand(node.args[0], shape)
        elif node.op == "ranged":
            self._demand(node.args[-1], shape)
        elif node.op == "add":
            for each in node.args:
                self._demand(each, shape)
        elif node.op == "mul" and not any(map(self._is_call, pairwise(node.args))):
            latin = [each for each in node.args if self._may_be_vector(each, greek=False)]
            candidates = latin or [x for x in node.args if self._may_be_vector(x, greek=True)]
            if len(candidates) == 1:
                self._demand(candidates[0], shape)

    def _is_call(self, pair: tuple[Node, Node]) -> bool:
        """As f(x) may be, where x need be no vector."""
        return pair[1].follows and pair[1].bare.label is not None

    def _make(self, node: Node, kind: str) -> None:
        kinds, reference = self._kinds, self._kinds.reference(node)
        name = reference and (node.label if reference.entry else reference.name)
        if name and name not in kinds.declared and shape_of(kinds.of(name)) == NUMBER:
            if kinds.is_sequence(name):
                kinds.implied[name] = f"{kind} sequence"
            else:
                self._imply(name, kind)


def _is_multiple(node: Node) -> bool:
    return node.op == "mul" and len(node.args) == 2 and node.args[0].text.isdecimal()
