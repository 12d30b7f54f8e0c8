"""Settings: frozen dataclasses whose defaults are the paper's, and overrides typed as text."""

import dataclasses
import difflib
import math
import sys
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Self, TypeVar

from certiform.verify.errors import InputError
from certiform.verify.numerals import read_number

Value = bool | int | float | str
V = TypeVar("V", bool, int, float, str)

_TRUTH = {"true": True, "yes": True, "on": True, "1": True}
_TRUTH |= {"false": False, "no": False, "off": False, "0": False}


@dataclass(frozen=True)
class Rule:
    """What a setting means, and which values it may take."""

    meaning: str
    low: float = 0
    high: float = math.inf
    open_low: bool = False
    open_high: bool = True
    choices: tuple[str, ...] = ()

    def allows(self, value: object, kind: type) -> bool:
        """Whether `value` is of the right kind and in range."""
        if type(value) is not kind:
            return False
        if isinstance(value, bool):
            return True
        if isinstance(value, int | float):
            above = value > self.low if self.open_low else value >= self.low
            return above and (value < self.high if self.open_high else value <= self.high)
        return value in self.choices

    def describe(self, kind: type) -> str:
        """The allowed values, in words."""
        if kind is bool:
            return "true or false"
        if kind is str:
            return f"one of {', '.join(self.choices)}"
        if kind is int:
            return f"a whole number from {self.low:,} to {self.high:,}"
        left, right = "[("[self.open_low], "])"[self.open_high]
        return f"a number in {left}{self.low:g}, {self.high:g}{right}"


def setting(default: V, meaning: str, **limits: Any) -> V:
    """A field of a `Settings` class. `limits` are the other fields of `Rule`."""
    return dataclasses.field(default=default, metadata={"rule": Rule(meaning, **limits)})


def count(default: int, meaning: str, low: int = 1, high: int = 10**9) -> int:
    """A whole number from `low` to `high`."""
    return setting(default, meaning, low=low, high=high, open_high=False)


def positive(default: float, meaning: str) -> float:
    """A finite number above 0."""
    return setting(default, meaning, open_low=True)


def decay(default: float, meaning: str) -> float:
    """A number in [0, 1)."""
    return setting(default, meaning, high=1)


def precision(default: str) -> str:
    """The `dtype` setting."""
    return setting(default, "Precision of the arithmetic", choices=("float32", "float64"))


@dataclass(frozen=True)
class Settings:
    """What every experiment has. An instance is always valid."""

    dtype: str = precision("float32")
    tf32: bool = setting(False, "On a GPU, round the factors of float32 matrix products to TF32")
    measurements: int = count(50, "Points on each curve after the start, at most", high=10**5)
    threads: int = count(1, "BLAS threads of each run", high=1024)

    def __post_init__(self) -> None:
        for field in dataclasses.fields(self):
            rule, kind, value = (
                field.metadata["rule"],
                type(field.default),
                getattr(self, field.name),
            )
            if not rule.allows(value, kind):
                raise InputError(f"{field.name} must be {rule.describe(kind)}, not {value!r:.40}.")

    def changed(self, changes: Mapping[str, Value]) -> Self:
        """A copy with these values, which may also be given as text."""
        kinds = {field.name: type(field.default) for field in dataclasses.fields(self)}
        typed: dict[str, Any] = {}
        for name, value in changes.items():
            if name not in kinds:
                close = difflib.get_close_matches(name, kinds, n=3)
                hint = (
                    f"Did you mean {' or '.join(close)}?"
                    if close
                    else "--show-settings lists them."
                )
                raise InputError(f"There is no setting {name!r:.40}. {hint}")
            typed[name] = _convert(value, kinds[name])
        return dataclasses.replace(self, **typed)

    def values(self) -> dict[str, Value]:
        """Every setting, by name."""
        return dataclasses.asdict(self)

    def meanings(self) -> dict[str, str]:
        """What each setting means, by name."""
        return {field.name: field.metadata["rule"].meaning for field in dataclasses.fields(self)}


def _convert(value: Value, kind: type) -> Value:
    """`value` as a `kind`, or as it is if it is not one: validation then names it."""
    if kind is str or isinstance(value, bool):
        return value
    if kind is bool:
        return _TRUTH.get(str(value).strip().lower(), value)
    try:
        number = read_number(str(value), "", sys.float_info.max_10_exp)
    except InputError:
        return value
    if kind is int:
        return int(number) if number.denominator == 1 else value
    return float(number)


def parse_overrides(texts: Iterable[str]) -> dict[str, Value]:
    """Split texts of the form NAME=VALUE. A name may have hyphens for its underscores."""
    overrides: dict[str, Value] = {}
    for text in texts:
        name, equals, value = text.partition("=")
        if not equals:
            raise InputError(f"Write a setting as NAME=VALUE, not {text!r:.40}.")
        overrides[name.strip().replace("-", "_")] = value.strip()
    return overrides
