"""A computation on arrays, recorded so that it can be run again at many points at once.

An array has one axis for the draw of each step, then a matrix's rows and columns, and last the
points. An axis on which a value does not depend has length 1, and NumPy broadcasts it.
"""

from collections.abc import Callable, Hashable, Iterable, Sequence
from math import isfinite, prod
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[np.float64]

STEPS = 4
"""The steps from 0 that can have a draw. Each one doubles the outcomes."""
ROWS, COLUMNS = STEPS, STEPS + 1
NUMBER = (1,) * (STEPS + 2)
"""The shape, at one point, of a number that is not random."""
POINTS = 24
PROBES = 4
"""Further points that never move. Two values that agree at them are taken for the same."""
MOSTLY = 2 / 3
"""The share of first guesses at which a number is positive, unless it has to be."""
SMALLEST, LARGEST = 0.15, 2.5
"""Of a first guess. Steps, constants and distances in papers are thought of as near 1."""


class UndefinedError(Exception):
    """A term has no value, whatever the unknowns are."""


class UnsupportedError(Exception):
    """A term has no counterpart in a small numeric model."""


class Node:
    """A value at the probes and then at the tape's points, and how it is computed."""

    __slots__ = ("args", "function", "is_fixed", "place", "value")

    def __init__(
        self,
        place: int,
        function: Callable[..., Array] | None,
        args: Sequence["Value"],
        value: Array,
    ) -> None:
        self.place, self.function, self.args, self.value = place, function, args, value
        self.is_fixed: bool = function is not None and all(
            arg.is_fixed for arg in args if isinstance(arg, Node)
        )

    @property
    def level(self) -> int:
        """The first step before which it is known."""
        return max((i + 1 for i in range(STEPS) if self.value.shape[i] > 1), default=0)


Value: TypeAlias = Node | float


def array(value: Value) -> Array:
    return value.value if isinstance(value, Node) else np.full((*NUMBER, 1), value)


def fingerprint(value: Value) -> Hashable:
    if not isinstance(value, Node):
        return value
    probed = value.value[..., :PROBES].round(7) + 0.0
    return probed.shape, probed.astype(np.float32).tobytes()


def at_points(value: Value) -> Array:
    """A row for each outcome and entry, and a column for each of the tape's points."""
    rows = array(value).reshape(-1, array(value).shape[-1])
    return rows[:, PROBES:] if rows.shape[1] > 1 else rows.repeat(POINTS, axis=1)


class Tape:
    def __init__(self) -> None:
        self.nodes: list[Node] = []
        self.unknowns: list[Node] = []
        self._applied: dict[Hashable, Value] = {}
        self._random = np.random.default_rng(0)

    def unknown(self, shape: tuple[int, ...], positive: float = 0.0) -> Node:
        """With a first guess at each point. At a share of them it is `positive`, or definite."""
        size = *shape, PROBES + POINTS
        guess = np.exp(self._random.uniform(np.log(SMALLEST), np.log(LARGEST), size))
        signed = guess * self._random.choice((-1.0, 1.0), size)
        if shape[ROWS] == shape[COLUMNS] > 1:
            guess = np.einsum("...ikp,...jkp->...ijp", signed, signed) / shape[ROWS]
        is_positive = np.arange(PROBES + POINTS) % 3 < round(3 * positive)
        node = Node(len(self.nodes), None, (), np.where(is_positive, guess, signed))
        self.nodes.append(node)
        self.unknowns.append(node)
        return node

    def constant(self, value: Array) -> Node:
        self.nodes.append(Node(len(self.nodes), lambda: value, (), value))
        return self.nodes[-1]

    def apply(self, function: Callable[..., Array], *args: Value) -> Value:
        """The same function of the same arguments is one node, and of plain numbers a number."""
        key = function, args
        if (found := self._applied.get(key)) is not None:
            return found
        if any(isinstance(arg, Node) for arg in args):
            value = function(*[arg.value if isinstance(arg, Node) else arg for arg in args])
            found = Node(len(self.nodes), function, args, value)
            self.nodes.append(found)
        elif not isfinite(found := function(*map(array, args)).item()):
            raise UndefinedError
        self._applied[key] = found
        return found

    def move(self, unknowns: Sequence[Node], points: Array) -> None:
        """Put the tape at other points: a column each, with a row for each entry of an unknown."""
        for node, value in zip(unknowns, _split(unknowns, points), strict=True):
            node.value = np.concatenate((node.value[..., :PROBES], value), axis=-1)
        for node in self.nodes:
            if node.function and not node.is_fixed:
                node.value = node.function(
                    *[arg.value if isinstance(arg, Node) else arg for arg in node.args]
                )


class Program:
    """The part of a tape that computes some values from its unknowns."""

    def __init__(self, outputs: Iterable[Node]) -> None:
        self.outputs = list(outputs)
        nodes = sorted(ancestors(self.outputs), key=lambda node: node.place)
        self.unknowns = [node for node in nodes if node.function is None]
        self.size = sum(node.value[..., 0].size for node in nodes)
        """How many numbers it computes at one point."""
        self._steps = [
            (node, node.function, [_settled(arg) for arg in node.args])
            for node in nodes
            if node.function
        ]

    def start(self) -> Array:
        """The points at which the tape is."""
        return np.concatenate([np.empty((0, POINTS)), *map(at_points, self.unknowns)])

    def __call__(self, points: Array) -> Array:
        """A row for each entry of the outputs, and a column for each point."""
        values = dict(zip(self.unknowns, _split(self.unknowns, points), strict=True))
        for node, function, args in self._steps:
            values[node] = function(*[values[x] if isinstance(x, Node) else x for x in args])
        count = points.shape[1]
        rows = (values[node].reshape(-1, count) for node in self.outputs)
        return np.concatenate([np.empty((0, count)), *rows])


def ancestors(values: Iterable[Value], first: int = 0) -> set[Node]:
    """The nodes that these are computed from, from a place on, leaving out the fixed ones."""
    found, stack = set[Node](), list(values)
    while stack:
        node = stack.pop()
        if isinstance(node, Node) and node.place >= first and not (node.is_fixed or node in found):
            found.add(node)
            stack.extend(node.args)
    return found


def _settled(value: Value) -> Value | Array:
    return value.value if isinstance(value, Node) and value.is_fixed else value


def _split(unknowns: Sequence[Node], points: Array) -> Iterable[Array]:
    first = 0
    for node in unknowns:
        shape = node.value.shape[:-1]
        yield points[first : (first := first + prod(shape))].reshape(*shape, -1)
