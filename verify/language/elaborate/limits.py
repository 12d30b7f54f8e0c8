"""Refuses terms that are too large to work with, without computing them.

With the limits of the other modules, these are:

- A claim: 100 variables that are not numbers, and 100 formulas a list.
- A formula: 10,000 characters, brackets and powers 40 deep, 20,000 operations nested 120 deep.
- A display: 10,000 tokens, 500 rows, cells and relations, 30 levels.
- A number: 1,000 digits, an exponent of 10,000. A constant power: 10^±100000. A size in digits:
  1,000.
- Means: nested 8 deep.
- A recurrence: a start and offsets of 10,000; 100 free first values.
"""

import math
from functools import reduce
from typing import NamedTuple

from flint import arb

from certiform.verify.kernel.numbers import exact
from certiform.verify.kernel.operators import COUNTING, SMOOTH
from certiform.verify.kernel.terms import MalformedError, Term
from certiform.verify.language.evaluating import ON_BALLS

MAX_OPERATIONS = 20_000
MAX_DEPTH = 120
MAX_MAGNITUDE = 100_000
"""A constant power lies between ten to the minus this and ten to this."""


class _Measure(NamedTuple):
    size: int
    """As a tree."""
    depth: int
    value: arb | None
    """Roughly, if it is a constant."""


class Sizes:
    """Measures each term once, from the measures of its arguments."""

    def __init__(self) -> None:
        self._known: dict[Term, _Measure] = {}

    def check(self, term: Term) -> Term:
        self._measure(term)
        return term

    def _measure(self, term: Term) -> _Measure:
        if term not in self._known:
            parts = [self._measure(arg) for arg in term.args]
            size = 1 + sum(part.size for part in parts)
            depth = 1 + max((part.depth for part in parts), default=0)
            if size > MAX_OPERATIONS:
                raise MalformedError(f"a formula has at most {MAX_OPERATIONS:,} operations")
            if depth > MAX_DEPTH:
                raise MalformedError(f"operations are nested at most {MAX_DEPTH} deep")
            values = [part.value for part in parts if part.value is not None]
            value = _roughly(term, values) if len(values) == len(parts) else None
            self._known[term] = _Measure(size, depth, value)
        return self._known[term]


def _roughly(term: Term, values: list[arb]) -> arb | None:
    match term.op, values:
        case "number", _:
            return arb(exact(term.value))
        case "floor" | "ceil", [x]:
            return x + arb(0, 1)
        case "factorial", [x] if x > 1:
            _limit(x)
        case "exp", [x]:
            _limit(x)
        case "pow", [base, exponent]:
            _limit(abs(base).log() * exponent)
    if (operation := ON_BALLS.get(term.op)) is None:
        return None
    value = reduce(operation, values) if values[1:] else operation(*values)
    if term.op in (*SMOOTH, *COUNTING):
        _limit(abs(value).log())
    return value


def _limit(logarithm: arb) -> None:
    if abs(logarithm) > MAX_MAGNITUDE * math.log(10) + 1:
        raise MalformedError(
            f"this constant is too large or too small: the limits are 10^±{MAX_MAGNITUDE}"
        )
