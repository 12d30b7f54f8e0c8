"""A witness or an example, as text."""

from collections.abc import Sequence
from fractions import Fraction
from itertools import groupby
from typing import Any

from certiform.verify.kernel.evaluation import Point, Value
from certiform.verify.kernel.terms import Term
from certiform.verify.language.printing import name_text, rational_text, text


def point_text(point: Point) -> str:
    """Such as `p = [19/20, 1/20], M = I, t = 1`."""
    return ", ".join(
        f"{name_text(name)} = {_short(plain_value(value))}" for name, value in point.items()
    )


def _short(value: str | list[Any]) -> str:
    """A diagonal matrix by its diagonal, and a long run of equal entries by its length."""
    if isinstance(value, str):
        return value
    if value and all(isinstance(row, list) and len(row) == len(value) > 1 for row in value):
        diagonal = [row[at] for at, row in enumerate(value)]
        if all({*row[:at], *row[at + 1 :]} == {"0"} for at, row in enumerate(value)):
            return "I" if set(diagonal) == {"1"} else f"diag{_short(diagonal)}"
    runs = ((entry, len(list(run))) for entry, run in groupby(map(_short, value)))
    parts = (f"{x} ({count} times)" if count > 4 else ", ".join([x] * count) for x, count in runs)
    return f"[{', '.join(parts)}]"


def plain_value(value: Value) -> str | list[Any]:
    if isinstance(value, Sequence):
        return [plain_value(each) for each in value]
    return text(value) if isinstance(value, Term) else rational_text(Fraction(value))
