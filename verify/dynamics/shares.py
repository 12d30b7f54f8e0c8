"""From a list of written numbers to priors that sum to exactly 1."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple

from verify.dynamics.numerals import POINTS, Numeral, quoted, read_numeral
from verify.dynamics.problem import MAX_CLASSES
from verify.errors import InputError

MAX_DENOMINATOR_DIGITS = 1_000
_MAX_ROUNDING = Fraction(1, 100)
_FLOAT_NOISE = Fraction(1, 10**6)


class Cell(NamedTuple):
    """A piece of text, and where it stands, such as "line 3"."""

    text: str
    place: str


@dataclass(frozen=True)
class Priors:
    """The priors, and sentences on how they were read if that took more than copying."""

    values: tuple[Fraction, ...]
    notes: tuple[str, ...] = ()


def read_numerals(cells: Sequence[Cell], points: Sequence[str] = POINTS) -> list[Numeral]:
    """Read all cells with the same decimal mark, one of `points`.

    Both marks fit only where every mark has three digits after it, as in "1,200".
    """
    if len(cells) > MAX_CLASSES:
        raise InputError(f"There are {len(cells):,} classes; the limit is {MAX_CLASSES:,}.")
    readings, failures = [], []
    for point in points:
        numerals: list[Numeral] = []
        try:
            for cell in cells:
                numerals.append(read_numeral(cell.text, point))
        except InputError as error:
            failures.append((len(numerals), f"{cells[len(numerals)].place}: {error}"))
        else:
            readings.append(numerals)
            if not any(mark in cell.text for cell in cells for mark in POINTS):
                break
    if not readings:
        raise InputError(max(failures, key=lambda failure: failure[0])[1])
    return readings[0] if len(readings) == 1 else _settle(cells, *readings)


def _settle(cells: Sequence[Cell], first: list[Numeral], second: list[Numeral]) -> list[Numeral]:
    decimals, thousands = sorted((first, second), key=lambda each: sum(n.grouped for n in each))
    pairs = list(zip(decimals, thousands, strict=True))
    differ = [cell for cell, (a, b) in zip(cells, pairs, strict=True) if a.value != b.value]
    if any(numeral.percent for numeral in decimals) or not differ:
        return decimals
    # Nobody writes 9 as "9.000" beside a plain "900", but "1.500" beside "2" may be a weight,
    # and numbers that sum to 100 may be percentages. If all cells differ, the ratios are the same.
    weights = "." in differ[0].text and all(numeral.value < 100 for numeral in decimals)
    if len(differ) < len(cells) and (weights or abs(exact_sum(decimals) - 100) < _MAX_ROUNDING):
        raise InputError(
            f"{differ[0].place}: {quoted(differ[0].text)} is ambiguous. Write counts without "
            "thousands separators, or shares that sum to 1."
        )
    return thousands


def to_priors(cells: Sequence[Cell], points: Sequence[str] = POINTS) -> Priors:
    """Whole numbers are counts. Other numbers must sum to 1 or 100, up to their rounding."""
    numerals = read_numerals(cells, points)
    for cell, numeral in zip(cells, numerals, strict=True):
        if numeral.value <= 0:
            raise InputError(
                f"{cell.place}: {quoted(cell.text)} is not positive, as priors must be."
            )
    if len(numerals) < 2:
        raise InputError("there must be two classes or more, as in 19/20,1/20.")
    total = exact_sum(numerals)
    return Priors(tuple(numeral.value / total for numeral in numerals), _notes(numerals, total))


def exact_sum(numerals: Sequence[Numeral]) -> Fraction:
    """The sum, unless its denominator would be too long to work with."""
    common, limit = 1, 10**MAX_DENOMINATOR_DIGITS
    for denominator in {numeral.value.denominator for numeral in numerals}:
        common = math.lcm(common, denominator)
        if common > limit:
            raise InputError(
                f"the common denominator has over {MAX_DENOMINATOR_DIGITS:,} digits. "
                "Use decimals or counts."
            )
    return sum((numeral.value for numeral in numerals), Fraction(0))


def _notes(numerals: list[Numeral], total: Fraction) -> tuple[str, ...]:
    """Say why the numbers may be divided by their total, or refuse if they may not."""
    if total == 1:
        return ()
    percent = any(numeral.percent for numeral in numerals)
    if not percent and all(numeral.value.denominator == 1 for numeral in numerals):
        return (f"Read the priors as counts out of {total.numerator:,}.",)
    rounding = sum(numeral.last_place for numeral in numerals) / 2
    for whole in (1,) if percent else (1, 100):
        miss = abs(total - whole)
        if miss == 0:
            return ("Read the priors as percentages.",)
        if rounding and miss <= min(max(rounding, whole * _FLOAT_NOISE), whole * _MAX_ROUNDING):
            return (f"The priors miss a sum of {whole} by {float(miss):.1g}; rescaled them.",)
    shown = f"{float(total):.9g}"
    raise InputError(
        f"the numbers sum to {shown}, not 1. Give shares that sum to 1, or whole-number counts."
    )
