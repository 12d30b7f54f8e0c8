"""What a point gives each name."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from certiform.verify.kernel.building import variable
from certiform.verify.kernel.draws import Auxiliary, Drawn
from certiform.verify.kernel.members import Member
from certiform.verify.kernel.terms import Term

INDEX = variable("t", "integer")


@dataclass(frozen=True)
class Listed:
    """A sequence of numbers or of matrices: its `values` from `start` on, and `rest` elsewhere."""

    start: int
    values: Sequence[Any]
    rest: Any
    """One number or matrix; or a term with no variable but `INDEX` and the matrices' sizes."""


def parts_of(given: object) -> Iterator[Any]:
    """It, and all that is listed in it."""
    yield given
    if isinstance(given, Listed):
        for each in *given.values, given.rest:
            yield from parts_of(each)


Value = Term | Fraction | int | Sequence[Any] | Listed | Member | Auxiliary | Drawn
"""A number; a matrix's rows; a term, which may use the other names; a sequence; or a map.
A family of maps is a sequence of them. `draws` says how a point gives what is random.

A plain list gives a sequence of numbers at 1, 2, ..., and one value gives a constant sequence.
With two indices, each value of the first is a sequence in turn.
"""
Point = Mapping[str, Value]
