"""From a list of written numbers to priors that sum to exactly 1."""

import re
from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

from certiform.verify.dynamics.problem import MAX_CLASSES
from certiform.verify.errors import InputError
from certiform.verify.numerals import read_numeral

MAX_DENOMINATOR = 10**1000
_THOUSANDS = re.compile(r"[1-9]\d{0,2}([.,])\d{3}(\1\d{3})*|\d\d?(,\d\d)+,\d{3}")
_TOTAL = re.compile(r"^$|\b(totals?|sum|summe|all|overall|(ins)?gesamt)\b", re.IGNORECASE)


class Cell(NamedTuple):
    """A piece of text, where it stands, such as "line 3", and the name of its class."""

    text: str
    place: str
    label: str | None = None


class Priors(NamedTuple):
    """The priors, and sentences on how they were read if that took more than copying."""

    values: tuple[Fraction, ...]
    notes: tuple[str, ...] = ()


def _read(cells: Sequence[Cell]) -> tuple[list[Fraction], Fraction, Fraction]:
    """The values, all read with one decimal mark; their sum; and its rounding error at most."""
    if len(cells) > MAX_CLASSES:
        raise InputError(f"there are {len(cells):,} classes; the limit is {MAX_CLASSES:,}.")
    marked = [cell for cell in cells if re.search("[.,]", cell.text)]
    decimals = [cell.text for cell in marked if not _THOUSANDS.fullmatch(cell.text)]
    point = "," if any(re.search(r",[^.]*$", text) for text in decimals) else "."
    if marked and not decimals:  # Every mark has three digits after it, as in 1,200.
        sizes = [
            float(cell.text.replace(",", ".")) if re.fullmatch(r"\d+([.,]\d+)?", cell.text) else 100
            for cell in cells
        ]
        point = "," if "." in marked[0].text else "."
        weights = point == "," and max(sizes) < 100
        if len(marked) < len(cells) and (weights or abs(sum(sizes) - 100) < 0.01):
            raise InputError(
                f"{marked[0].place}: {marked[0].text!r} is ambiguous. Leave out the separator."
            )
    values, total, rounding = [], Fraction(0), Fraction(0)
    for cell in cells:
        try:
            value, unit = read_numeral(cell.text, point)
            if value <= 0:
                raise InputError(f"{cell.text!r:.32} is not positive, as priors must be.")
            values.append(value)
            total, rounding = total + value, rounding + unit / 2
            if total.denominator > MAX_DENOMINATOR:
                raise InputError("the common denominator has over 1,000 digits. Use decimals.")
        except InputError as error:
            raise InputError(f"{cell.place}: {error}") from error
    return values, total, rounding


def to_priors(cells: Sequence[Cell]) -> Priors:
    """Whole numbers are counts. Other numbers must sum to 1 or 100, up to their rounding."""
    values, total, rounding = _read(cells)
    if len(values) < 2:
        raise InputError("there must be two classes or more, as in 19/20,1/20.")
    percent = any("%" in cell.text for cell in cells)
    counts = not percent and all(value.denominator == 1 for value in values)
    slack = (
        min(max(rounding, total / 10**6), max(total, Fraction(1)) / 100)
        if rounding and not counts
        else 0
    )
    notes = []
    largest = cells[values.index(max(values))]
    if len(values) > 2 and total != 1 and abs(total - 2 * max(values)) <= slack:
        named = largest.label is not None and _TOTAL.search(largest.label)
        if named or (not counts and max(values) in (1, 100)):
            rest = to_priors([cell for cell in cells if cell is not largest])
            return Priors(rest.values, (f"Left out the total ({largest.place}).", *rest.notes))
        notes.append(
            f"Warning: {largest.place} has the sum of the others. Remove it if it is a total."
        )
    for cell in cells:
        if re.match(r"(?i)(sub|grand )?-?total\b", cell.label or ""):
            raise InputError(f"{cell.place}: the total is not the sum of the other numbers.")
    whole = 100 if total > 2 and not percent else 1
    if counts:
        notes.append(f"Read the priors as counts out of {total.numerator:,}.")
    elif abs(total - whole) > slack:
        raise InputError(
            f"the numbers sum to {float(total):.9g}, not 1. Give shares that sum to 1, or counts."
        )
    elif total != whole:
        notes.append(
            f"The priors miss a sum of {whole} by {float(abs(total - whole)):.1g}; rescaled them."
        )
    elif whole == 100:
        notes.append("Read the priors as percentages.")
    return Priors(tuple(value / total for value in values), tuple(notes))
