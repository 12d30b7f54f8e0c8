"""Says where in a claim, or in a file, bad input is."""

from collections.abc import Iterator
from contextlib import contextmanager

from certiform.verify.errors import InputError
from certiform.verify.kernel.polynomial import TooLargeError
from certiform.verify.kernel.terms import MalformedError
from certiform.verify.language.syntax import NotationError


class ClaimError(InputError):
    """Bad input in a claim. The message starts with the place."""

    wanted: tuple[str, str] | None = None
    """A name, and a kind that it could be declared as to settle the matter."""


@contextmanager
def located(place: str) -> Iterator[None]:
    """Put the place in front of the message of any bad input."""
    try:
        yield
    except (NotationError, ClaimError) as error:
        rest = pointed_at(error) if isinstance(error, NotationError) else str(error)
        placed = ClaimError(f"{place}, {rest}")
        placed.wanted = error.wanted
        raise placed from None
    except InputError as error:
        raise ClaimError(f"{place}: {error}") from None
    except (MalformedError, TooLargeError) as error:
        raise ClaimError(f"{place}: {error}.") from None


def pointed_at(error: NotationError) -> str:
    """The message, and below it the formula with a caret at the place."""
    formula, offset = error.token.source.text, error.token.offset
    if error.token.source.name:
        return error.located
    start = max(offset - 50, 0)
    before, after = formula[start:offset], formula[offset : offset + 30]
    before = f"...{before}" if start > 0 else before
    after = f"{after}..." if offset + 30 < len(formula) else after
    shown = "".join(c if c.isprintable() else " " for c in before + after)
    return f"column {offset + 1}: {error}\n  {shown}\n  {' ' * len(before)}^"
