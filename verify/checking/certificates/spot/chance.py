"""Means and properties of random variables, by walking the tree of the draws that they read.

An outcome starts with nothing drawn. When a value needs a draw, the walk starts again once for
each value of that draw. So it visits finitely many leaves, and each has a positive weight.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import combinations, combinations_with_replacement
from typing import Any, NamedTuple

from flint import fmpq

from certiform.verify.checking.certificates.spot import matrices
from certiform.verify.checking.certificates.spot.classes import certainly
from certiform.verify.checking.certificates.spot.series import ONE, ZERO, UndefinedError, sign

Weighted = tuple[tuple[fmpq, fmpq], ...]
"""Values, each with its weight."""

_HALF_OF_NORMAL = (0, fmpq(7, 18)), (1, fmpq(1, 4)), (2, fmpq(1, 20)), (3, fmpq(1, 180))
LIKE_NORMAL: Weighted = tuple({fmpq(s * x): p for x, p in _HALF_OF_NORMAL for s in (1, -1)}.items())
"""It has a standard normal's first seven moments. It serves to count points, never to reject."""


CUT = 400
"""A geometric draw is cut off at this count, which also serves only to count points."""


@cache
def like_geometric(base: fmpq) -> Weighted:
    return tuple((base**j, fmpq(1, 2) ** min(j, CUT - 1)) for j in range(1, CUT + 1))


class Draw(NamedTuple):
    """It is independent of all the others, and known after its step."""

    name: str
    step: int
    law: Weighted
    is_cut: bool = False

    def __hash__(self) -> int:
        return hash((self.name, self.step))


@dataclass(frozen=True, eq=False)
class Outcome:
    drawn: Mapping[Draw, fmpq] = field(default_factory=dict)
    history: tuple["Outcome", int] | None = None
    """Another outcome, with which this one agrees before a step."""
    choice: int | None = None
    """For an outcome that no mean binds: a number whose digits settle every draw."""

    def __getitem__(self, draw: Draw) -> fmpq:
        if self.history and draw.step < self.history[1]:
            return self.history[0][draw]
        if self.choice is not None:
            return draw.law[(self.choice >> len(draw.name) % len(TABLE_DRAWS)) % len(draw.law)][0]
        if draw not in self.drawn:
            raise _NotDrawnError(self, draw)
        return self.drawn[draw]


class DivergentError(UndefinedError):
    """A mean seems not to exist."""


class _NotDrawnError(Exception):
    """Its arguments are an outcome and a draw."""


Variable = Callable[[Outcome], Any]


class Leaf(NamedTuple):
    drawn: Mapping[Draw, fmpq]
    weight: fmpq
    value: Any


def leaves(variable: Variable, history: tuple[Outcome, int] | None = None) -> Iterator[Leaf]:
    waiting: list[tuple[Mapping[Draw, fmpq], fmpq]] = [({}, ONE)]
    while waiting:
        drawn, weight = waiting.pop()
        outcome = Outcome(drawn, history)
        try:
            value = variable(outcome)
        except _NotDrawnError as error:
            owner, draw = error.args
            if owner is not outcome:
                raise
            waiting += [({**drawn, draw: x}, weight * p) for x, p in draw.law]
        else:
            yield Leaf(drawn, weight, value)


def mean(variable: Variable, history: tuple[Outcome, int] | None = None) -> Any:
    """Raises `DivergentError` if the last count of a geometric draw still adds much."""
    parts = []
    for drawn, weight, value in leaves(variable, history):
        parts.append(matrices.scaled(weight, value) if hasattr(value, "flat") else value * weight)
        is_last = any(draw.is_cut and x == draw.law[-1][0] for draw, x in drawn.items())
        if is_last and any(abs(x) > fmpq(1, 1000) for x in _entries(parts[-1])):
            raise DivergentError
    return sum(parts[1:], parts[0])


def is_known(variable: Variable, step: int) -> bool:
    """Any two leaves that the earlier draws cannot tell apart have one value."""

    def share_a_past(one: Leaf, other: Leaf) -> bool:
        early = (draw for draw in one.drawn if draw in other.drawn and draw.step < step)
        return all(one.drawn[draw] == other.drawn[draw] for draw in early)

    pairs = (pair for pair in combinations(leaves(variable), 2) if share_a_past(*pair))
    return not any(sign(x) for one, other in pairs for x in _entries(one.value + -other.value))


def past_of(variable: Variable, step: int) -> Variable:
    """As much of the past as the variable may depend on."""
    early = sorted({draw for leaf in leaves(variable) for draw in leaf.drawn if draw.step < step})
    return lambda outcome: [outcome[draw] for draw in early]


def are_independent(one: Variable, other: Variable) -> bool:
    joint: dict[tuple[Any, Any], fmpq] = defaultdict(fmpq)
    firsts, seconds = defaultdict[Any, fmpq](fmpq), defaultdict[Any, fmpq](fmpq)
    for _, weight, pair in leaves(lambda outcome: (one(outcome), other(outcome))):
        x, y = map(_entries, pair)
        certainly(all(isinstance(entry, fmpq) for entry in (*x, *y)))
        joint[x, y] += weight
        firsts[x] += weight
        seconds[y] += weight
    return all(joint[x, y] == p * q for x, p in firsts.items() for y, q in seconds.items())


def is_gaussian(variable: Variable, centre: Any, spread: Any) -> bool:
    """Of finite draws, only a constant is. Of `LIKE_NORMAL` ones, four moments are compared."""
    found = list(leaves(variable))
    gaps = [(leaf.weight, _entries(leaf.value + -centre)) for leaf in found]
    size, covariance = len(gaps[0][1]), _entries(spread)
    if all(draw.law is not LIKE_NORMAL for leaf in found for draw in leaf.drawn):
        return not any(map(sign, (*covariance, *(x for _, gap in gaps for x in gap))))
    for places in combinations_with_replacement(range(size), 2):
        v = sum((covariance[i * size + j] for i in places for j in places), ZERO)
        sums = [(weight, gap[places[0]] + gap[places[1]]) for weight, gap in gaps]
        for order, wanted in enumerate((ZERO, v, ZERO, 3 * v * v), 1):
            if abs(sum((weight * x**order for weight, x in sums), -wanted)) > fmpq(1, 10**30):
                return False
    return True


def _entries(value: Any) -> tuple[Any, ...]:
    if hasattr(value, "flat"):
        return tuple(value.flat)
    return tuple(value) if isinstance(value, Sequence) else (value,)


TABLE_DRAWS = tuple(
    Draw(name, step, ((ZERO, 1 - p), (ONE, p)))
    for name, step, p in (("", 0, fmpq(1, 3)), ("'", 0, fmpq(1, 2)), ("''", 1, fmpq(3, 4)))
)
"""The space of a search. At random points a variable has a value for each leaf of some of these."""
