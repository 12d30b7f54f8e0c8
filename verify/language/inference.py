"""Lets notation such as a_i or ||x + y|| say what a name is, where it leaves no choice."""

from collections.abc import Callable, Mapping
from typing import TypeVar

from certiform.verify.errors import InputError
from certiform.verify.language.text.tokens import ReadingError

MAX_ATTEMPTS = 100
T = TypeVar("T")


def only_reading(attempt: Callable[[Mapping[str, str]], T]) -> T:
    """`attempt` reads a claim, given kinds for some names. Just one choice of those may succeed."""
    tried: list[Mapping[str, str]] = []
    found: list[T] = []
    waiting: list[Mapping[str, str]] = [{}]
    fork: InputError | None = None
    while waiting and not found[1:]:
        if (kinds := waiting.pop()) in tried:
            continue
        tried.append(kinds)
        try:
            found.append(attempt(kinds))
        except InputError as error:
            readings = error.readings if isinstance(error, ReadingError) else ()
            readings = [each for each in readings if not each.items() <= kinds.items()]
            if len(tried) >= MAX_ATTEMPTS or not (fork or readings):
                raise (fork or error) from None
            fork = fork or (error if readings[1:] else None)
            waiting += [{**kinds, **each} for each in readings]
    if fork and len(found) != 1:
        raise fork
    (reading,) = found
    return reading
