"""Numbers as people type them, read exactly."""

import re
from dataclasses import dataclass
from fractions import Fraction

from verify.errors import InputError

MAX_LENGTH = 1_000
MAX_EXPONENT = 300
_LARGEST = 10**MAX_EXPONENT


@dataclass(frozen=True)
class Numeral:
    """A value, and how it was written."""

    value: Fraction
    last_place: Fraction = Fraction(0)
    """The value of a 1 in the last digit of a decimal, which may have been rounded there."""
    percent: bool = False
    grouped: bool = False
    """Whether it has thousands separators."""


def _pattern(point: str, separator: str) -> re.Pattern[str]:
    grouped = (
        rf"[1-9]\d{{0,2}}(?:[{separator} '’_]\d{{3}})+|[1-9]\d?(?:[{separator}]\d\d)+\W\d{{3}}"
    )
    return re.compile(
        rf"(?P<sign>[-+]?)(?=[{point}]?\d)(?:(?P<grouped>{grouped})|(?P<whole>0|[1-9]\d*))?"
        rf"(?:[{point}](?P<decimals>\d*))?(?:e(?P<exponent>[-+]?\d+))?(?P<percent> ?%)?",
        re.ASCII | re.IGNORECASE,
    )


_PATTERNS = {".": _pattern(".", ","), ",": _pattern(",", ".")}
POINTS = tuple(_PATTERNS)


def quoted(text: str) -> str:
    """A user's text, short enough for a message."""
    return repr(text if len(text) <= 30 else f"{text[:30]}…")


def read_numeral(text: str, point: str) -> Numeral:
    """A fraction, decimal or percentage whose decimal mark is `point`."""
    if len(text) > MAX_LENGTH:
        raise InputError(f"{quoted(text)} is longer than {MAX_LENGTH:,} characters.")
    plain = " ".join(text.replace("−", "-").split())
    top, slash, bottom = plain.partition("/")
    numeral = _decimal(top.strip(), point, text)
    if slash:
        divisor = _decimal(bottom.strip(), point, text).value
        if divisor == 0:
            raise InputError(f"{quoted(text)} divides by zero.")
        numeral = Numeral(numeral.value / divisor)
    size, denominator = abs(numeral.value.numerator), numeral.value.denominator
    if size > denominator * _LARGEST or 0 < size * _LARGEST < denominator:
        raise _out_of_range(text)
    return numeral


def _decimal(plain: str, point: str, text: str) -> Numeral:
    match = _PATTERNS[point].fullmatch(plain)
    if match is None or (match["grouped"] and match["exponent"]):
        hint = "has a leading zero" if re.match(r"0\d", plain) else "is not a finite number"
        raise InputError(f"{quoted(text)} {hint}. Write numbers like 19/20, 0.95 or 950.")
    exponent = int(match["exponent"] or 0)
    if abs(exponent) > MAX_EXPONENT + MAX_LENGTH:
        raise _out_of_range(text)
    decimals = match["decimals"] or ""
    digits = re.sub(r"\D", "", match["grouped"] or match["whole"] or "0") + decimals
    place = Fraction(10) ** (exponent - len(decimals) - (2 if match["percent"] else 0))
    value = int(match["sign"] + digits) * place
    return Numeral(value, place, bool(match["percent"]), bool(match["grouped"]))


def _out_of_range(text: str) -> InputError:
    return InputError(
        f"{quoted(text)} is out of range: sizes run from 1e-{MAX_EXPONENT} to 1e{MAX_EXPONENT}."
    )


def read_number(text: str, name: str) -> Fraction:
    """One setting, with a decimal point or, where that is clear, a decimal comma."""
    if re.fullmatch(r"\s*[1-9]\d{0,2},\d{3}\s*", text):
        raise InputError(
            f"{name}: {quoted(text)} is ambiguous. Use a decimal point and no thousands separator."
        )
    try:
        return read_numeral(text, "," if text.count(",") == 1 and "." not in text else ".").value
    except InputError as error:
        raise InputError(f"{name}: {error}") from error
