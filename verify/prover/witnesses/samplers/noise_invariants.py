"""Guesses what stays true along a random recurrence, which the kernel needs of members far out."""

from collections.abc import Iterator

from certiform.verify.kernel.building import ge, gt, variable
from certiform.verify.kernel.draws import Invariant, Law
from certiform.verify.kernel.evaluation import Truth, decide
from certiform.verify.kernel.outcomes import is_random
from certiform.verify.kernel.points import Point
from certiform.verify.kernel.statement import Statement


def with_invariants(statement: Statement, point: Point) -> Iterator[Point]:
    """A step that divides by a sum of squares, as AdaGrad's does, needs that sum's sign."""
    signs = {}
    random = [r for r in statement.recurrences if is_random(r.head)]
    needed = [r.defined(statement.domain) for r in random]
    for r in random if any(isinstance(value, Law) for value in point.values()) else ():
        is_needed = any(r.head.symbol in each.free for each in needed)
        if is_needed and not r.head.shape:
            held = [sign for sign in (gt, ge) if decide(sign(r.initial[0]), point) is Truth.TRUE]
            if held:
                signs[r.head.value] = Invariant(held[0](variable(r.head.value)))
    if signs:
        yield {**point, **signs}
    yield point
