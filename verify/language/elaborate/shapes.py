"""The shape of each part of a formula, as far as the names' kinds are known."""

from collections.abc import Iterable, Iterator, Sequence

from certiform.verify.kernel.building import ONE, number, variable
from certiform.verify.kernel.terms import Term
from certiform.verify.language.elaborate.names import Names, Shape
from certiform.verify.language.elaborate.quantifiers import functions_in
from certiform.verify.language.kinds import field_of
from certiform.verify.language.syntax import Node

TRANSPOSES = ("T", "top")
LIKE_FIRST = ("bracket", "neg", "minus", "frac", "mean", "cases")
"""These have the shape of their first operand, and `ranged` has that of its last."""
_SAME_SHAPE = ("inv", "inverse", "sorting", "polar", "svd_power", "sign", "steepest")
OF_A_MAP = ("grad", "prox", "proj")


class Shapes:
    """Each is worked out once. Call `forget` after a name has changed."""

    def __init__(self, names: Names) -> None:
        self._names = names
        self._known: dict[Node, Shape] = {}

    def forget(self) -> None:
        self._known.clear()

    def of(self, node: Node) -> Shape:
        if (shape := self._known.get(node)) is None:
            shape = self._known[node] = self._shape(node)
        return shape and tuple(map(self._names.size, shape))

    def common(self, nodes: Iterable[Node]) -> Shape:
        """Of a sum, in which 0 takes its shape from the rest."""
        return next(filter(None, map(self.of, nodes)), ())

    def is_identity(self, node: Node) -> bool:
        stem = node.args[0] if node.op == "index" and node.text == "_" else node
        is_free = stem.op == "name" and stem.text == "I" and "I" not in self._names.meanings
        return is_free and node.label not in self._names.meanings and any(self._names.shapes())

    def is_transpose(self, node: Node) -> bool:
        """After a vector or a matrix, so is ^T."""
        if node.op == "pow" and node.args[1].label in TRANSPOSES:
            return self._names.reference(node) is None and bool(self.of(node.args[0]))
        return node.op == "transpose"

    def agreements(self, node: Node) -> Iterator[tuple[Term, Term]]:
        """The sizes that must be equal for the node to have a meaning."""
        if node.op in ("add", "relation", "dot") and (common := self.common(node.args)):
            for shape in filter(None, map(self.of, node.args)):
                yield from zip(shape, common, strict=True)
        elif node.op == "norm" and node.args[1:] and all(shapes := [*map(self.of, node.args)]):
            yield shapes[0][0], shapes[1][0]
        elif node.op == "mul":
            yield from _multiplied([*map(self.of, node.args)])[1]
        elif (applied := self.applied(node)) and (point := self.of(applied[1])):
            yield point[0], self._names.domain(applied[0])[0]
        elif node.op == "pointwise":
            rows = [self._names.domain(x.label)[0] for x in functions_in(node)]
            yield from ((each, rows[0]) for each in rows)

    def applied(self, node: Node) -> tuple[str, Node] | None:
        """The function, map or set that the node takes at a point, and that point."""
        if node.op == "apply" or (node.op == "call" and node.text in OF_A_MAP):
            subject, point = node.args[0], node.args[-1]
        elif node.op == "inside":
            point, subject = node.args
        else:
            return None
        return (subject.label, point) if self._names.is_map(subject.label) else None

    def _shape(self, node: Node) -> Shape:
        names = self._names
        if self.is_identity(node):
            size = self._size(node, *identity_size(node))
            return size, size
        if reference := names.reference(node):
            return () if reference.places else names.shape(reference.name)
        if self.is_transpose(node):
            return self.of(node.args[0])[::-1]
        if applied := self.applied(node):
            is_vector = node.op == "call" or field_of(names.word(applied[0])) == "image"
            return names.domain(applied[0]) if is_vector else ()
        match node.op:
            case op if op in (*LIKE_FIRST, "pow"):
                return self.of(node.args[0])
            case "ranged":
                return self.of(node.args[-1])
            case "extremum" if node.text == "argmin":
                first = node.args[0]
                return names.domain(first.label) if names.is_map(first.label) else self.of(first)
            case "add":
                return self.common(node.args)
            case "mul":
                return _multiplied([*map(self.of, node.args)])[0]
            case "diagonal":
                return tuple(self._size(each, each) for each in node.args[1:3])
            case "call":
                return self._result(node)
        return ()

    def _result(self, call: Node) -> Shape:
        match call.text, call.args:
            case function, (matrix, *_) if function in _SAME_SHAPE:
                return self.of(matrix)
            case "sqrt", (matrix,) if is_matrix(self.of(matrix)):
                return self.of(matrix)
            case "completion", (matrix,):
                return self.of(matrix)[:1] * 2
            case "moment", (left, right) if self.of(left) and self.of(right):
                return self.of(left)[0], self.of(right)[0]
            case "I", (size,):
                return (self._size(size, size),) * 2
            case "zeros", (_, _):
                return tuple(self._size(each, each) for each in call.args)
            case ("e", (_,)) | ("unit", (_, _)):
                return self._size(call, *call.args[1:]), ONE
        return ()

    def _size(self, owner: Node, typed: Node | None = None) -> Term:
        """One that is computed is taken from its neighbours. The terms check that it fits."""
        if typed and typed.label:
            return variable(typed.label, "integer")
        if typed and typed.text.isdecimal():
            return number(int(typed.text))
        return self._names.own_size(owner)


def identity_size(identity: Node) -> tuple[Node, ...]:
    """The n of I_n or I_{n × n}, if it is typed."""
    if not identity.args:
        return ()
    script = identity.args[1]
    is_square = script.text == r"\times" and len({str(x.outline()) for x in script.args}) == 1
    return (script.args[0] if is_square else script,)


def product_shape(shapes: Sequence[Shape]) -> Shape:
    return _multiplied(shapes)[0]


def is_vector(shape: Shape) -> bool:
    return shape[1:] == (ONE,)


def is_matrix(shape: Shape) -> bool:
    return bool(shape) and ONE not in shape


def _multiplied(shapes: Sequence[Shape]) -> tuple[Shape, list[tuple[Term, Term]]]:
    """The product's shape, and the sizes that must agree. A run such as xᵀAx is a number."""
    runs: list[Shape] = []
    agreements: list[tuple[Term, Term]] = []
    for rows, columns in filter(None, shapes):
        if not runs or (rows == ONE and runs[-1][1] != ONE):
            runs.append((rows, columns))
            continue
        first, last = runs.pop()
        is_dot = last == columns == ONE
        agreements.append((first if is_dot else last, rows))
        runs += [] if is_dot or first == columns == ONE else [(first, columns)]
    return runs[0] if runs else (), agreements
