"""Says where in a claim, or in a file, bad input is."""

from collections.abc import Iterator
from contextlib import contextmanager

from certiform.verify.errors import InputError
from certiform.verify.kernel.polynomial import TooLargeError
from certiform.verify.kernel.terms import MalformedError
from certiform.verify.language.text.tokens import ReadingError


class ClaimError(ReadingError):
    """Bad input in a claim. The message starts with the place."""


@contextmanager
def located(place: str) -> Iterator[None]:
    """Put the place in front of the message of any bad input."""
    try:
        yield
    except ReadingError as error:
        placed = ClaimError(f"{place}, {error}")
        placed.readings = error.readings
        raise placed from None
    except InputError as error:
        raise ClaimError(f"{place}: {error}") from None
    except (MalformedError, TooLargeError) as error:
        raise ClaimError(f"{place}: {error}.") from None
