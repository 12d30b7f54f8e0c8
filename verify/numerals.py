"""Numbers as people type them, read exactly."""

import re
from decimal import Decimal
from fractions import Fraction

from certiform.verify.errors import InputError

MAX_LENGTH = 1_000
MAX_POWER = 300
TYPED_DIGITS = 12
SMALL_DENOMINATOR = 10**6
_DECIMAL = re.compile(
    r"([-+]?)(?=\.?\d)([1-9]\d{0,2}(?:[, '’_]\d{3})+|[1-9]\d?(?:,\d\d)+,\d{3}|0|[1-9]\d*|)"
    r"((?:\.\d*)?(?:e[-+]?0*\d{1,4})?)( ?%)?",
    re.ASCII | re.IGNORECASE,
)


def read_numeral(text: str, point: str = ".", power: int = MAX_POWER) -> tuple[Fraction, Fraction]:
    """A fraction, decimal or percentage, and the unit of the last digit if it may be rounded."""
    if len(text) > MAX_LENGTH:
        raise InputError(f"{text!r:.32} is longer than {MAX_LENGTH:,} characters.")
    plain = " ".join(text.translate(str.maketrans(f"−.{point}", f"-{point}.")).split())
    top, slash, bottom = plain.partition("/")
    value, unit = _decimal(top.strip(), text)
    if slash:
        divisor, _ = _decimal(bottom.strip(), text)
        if not divisor:
            raise InputError(f"{text!r:.32} divides by zero.")
        value, unit = value / divisor, Fraction(0)
    if value and not Fraction(1, 10**power) <= abs(value) <= 10**power:
        raise InputError(f"{text!r:.32} is out of range: sizes run from 1e-{power} to 1e{power}.")
    return value, unit


def _decimal(plain: str, text: str) -> tuple[Fraction, Fraction]:
    if not (match := _DECIMAL.fullmatch(plain)):
        fault = "has a leading zero" if re.match(r"0\d", plain) else "is not a finite number"
        fault = "is out of range" if re.search(r"\de[-+]?\d{5}", plain) else fault
        raise InputError(f"{text!r:.32} {fault}. Write numbers like 19/20, 0.95 or 950.")
    sign, whole, rest, percent = match.groups()
    number, scale = Decimal(sign + re.sub(r"\D", "", whole) + rest), 100 if percent else 1
    return Fraction(number) / scale, Fraction(10) ** int(number.as_tuple().exponent) / scale


def read_number(text: str, name: str, power: int = MAX_POWER) -> Fraction:
    """One setting, with a decimal point or, where that is clear, a decimal comma."""
    try:
        if re.fullmatch(r"\s*[-+]?[1-9]\d{0,2},\d{3}\s*", text):
            raise InputError(f"{text!r} is ambiguous. Use a decimal point, and no separator.")
        point = "," if text.count(",") == 1 and "." not in text else "."
        value, _ = read_numeral(text, point, power)
    except InputError as error:
        raise InputError(f"{name}: {error}") from error
    return value


def read_float(value: float) -> Fraction:
    """The decimal that a finite float prints as or, if that is long, a fraction like 1/90."""
    decimal = Decimal(str(value))
    if len(decimal.as_tuple().digits) > TYPED_DIGITS:
        simple = Fraction(decimal).limit_denominator(SMALL_DENOMINATOR)
        if float(simple) == value:
            return simple
    return Fraction(decimal)
