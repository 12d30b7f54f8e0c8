"""Python's numbers and priors, read as the exact numbers that they stand for.

A float is read as the decimal that it prints as or, if that has over 12 digits, as a fraction with
a denominator up to 10⁶ that rounds to it: `1 / 90` is 1/90.
"""

import os
import warnings
from collections.abc import Iterable, Mapping, Set
from decimal import Decimal
from fractions import Fraction
from numbers import Integral, Rational, Real
from pathlib import Path
from typing import SupportsFloat

from certiform.verify.dynamics.priors import read_priors
from certiform.verify.dynamics.shares import Cell, to_priors
from certiform.verify.errors import InputError
from certiform.verify.numerals import MAX_LENGTH, read_float, read_number

Number = SupportsFloat | str
PriorsLike = Iterable[Number] | Mapping[str, Number] | Mapping[int, Number] | os.PathLike[str]


def _written(value: object, name: str) -> str:
    """As text. A float is its printed decimal or, if that is long, a fraction like 1/90."""
    if isinstance(value, str):
        return value
    if isinstance(value, bool) or not isinstance(value, Real | Decimal):
        raise InputError(f"{name} must be a number or a string like '1/90', not {value!r:.40}.")
    if isinstance(value, Rational):
        if max(abs(int(value.numerator)), int(value.denominator)) >= 10**MAX_LENGTH:
            raise InputError(f"{name} has over {MAX_LENGTH:,} digits.")
        return str(value)
    decimal = Decimal(str(value))
    if isinstance(value, float) and decimal.is_finite() and read_float(value) != Fraction(decimal):
        return str(read_float(value))
    return f"{decimal:e}"  # The exponent keeps 1.125 from being read as 1,125.


def exact_number(value: Number, name: str) -> Fraction:
    """The number that `value` stands for. `name` is for messages."""
    return read_number(_written(value, name), name)


def whole_number(value: object, name: str) -> int:
    """An integer of any type, but no truth value."""
    if isinstance(value, bool) or not isinstance(value, Integral):
        raise InputError(f"{name} must be an integer, not {value!r:.40}.")
    return int(value)


def exact_priors(priors: PriorsLike) -> tuple[Fraction, ...]:
    """Shares or counts: in a sequence, as a dict's values, as the command's text, or in a file."""
    if isinstance(priors, str | os.PathLike):
        read = read_priors(priors) if isinstance(priors, str) else read_priors(None, Path(priors))
        for note in read.notes:
            if note.startswith("Warning: "):
                warnings.warn(note.removeprefix("Warning: "), stacklevel=3)
        return read.values
    flat = isinstance(priors, Iterable) and getattr(priors, "ndim", 1) == 1
    if not flat or isinstance(priors, Set | bytes):
        raise InputError(f"priors must list one number for each class, not be {priors!r:.40}.")
    items = priors.items() if isinstance(priors, Mapping) else enumerate(priors)
    places = ((f"priors[{key!r:.32}]", value) for key, value in items)
    cells = [Cell(_written(value, place), place) for place, value in places]
    try:
        values = to_priors(cells).values
    except InputError as error:
        raise InputError(f"In priors, {error}") from error
    if len(values) < len(cells):
        raise InputError("In priors, one number is the total of the others. Leave it out.")
    return values
