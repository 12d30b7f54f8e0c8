"""Refuses terms that are too large to work with, without computing them."""

import math
from functools import reduce

from flint import arb

from certiform.verify.kernel.numbers import exact
from certiform.verify.kernel.terms import MalformedError, Term

MAX_OPERATIONS = 20_000
MAX_DEPTH = 120
MAX_MAGNITUDE = 100_000
"""A constant power lies between ten to the minus this and ten to this."""


class Sizes:
    """Measures each term once, from the measures of its arguments."""

    def __init__(self) -> None:
        self._known: dict[Term, tuple[int, int, arb | None]] = {}

    def check(self, term: Term) -> Term:
        self._measure(term)
        return term

    def _measure(self, term: Term) -> tuple[int, int, arb | None]:
        """The size as a tree, the depth, and roughly the value if it is a constant."""
        if term not in self._known:
            parts = [self._measure(arg) for arg in term.args]
            size = 1 + sum(part[0] for part in parts)
            depth = 1 + max((part[1] for part in parts), default=0)
            if size > MAX_OPERATIONS:
                raise MalformedError(f"a formula has at most {MAX_OPERATIONS:,} operations")
            if depth > MAX_DEPTH:
                raise MalformedError(f"operations are nested at most {MAX_DEPTH} deep")
            values = [part[2] for part in parts if part[2] is not None]
            value = _roughly(term, values) if len(values) == len(parts) else None
            self._known[term] = size, depth, value
        return self._known[term]


def _roughly(term: Term, values: list[arb]) -> arb | None:
    match term.op:
        case "number":
            return arb(exact(term.value))
        case "add":
            return sum(values, arb(0))
        case "mul":
            return math.prod(values, start=arb(1))
        case "abs":
            return abs(values[0])
        case "min" | "max":
            return reduce(getattr(arb, term.op), values)
        case "floor" | "ceil":
            return values[0] + arb(0, 1)
        case "log":
            return values[0].log()
        case "exp":
            _limit(values[0])
            return values[0].exp()
        case "pow":
            _limit(abs(values[0]).log() * values[1])
            return values[0] ** values[1]
    return None


def _limit(logarithm: arb) -> None:
    if abs(logarithm) > MAX_MAGNITUDE * math.log(10) + 1:
        raise MalformedError(
            f"this constant is too large or too small: the limits are 10^±{MAX_MAGNITUDE}"
        )
