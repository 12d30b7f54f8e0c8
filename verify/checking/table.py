"""The table of verdicts."""

from collections import Counter
from collections.abc import Iterator, Sequence

from certiform.verify.checking.results import Result
from certiform.verify.language.claims import VERDICTS
from certiform.verify.language.printing import kinds_text


def row(result: Result, width: int) -> Iterator[str]:
    """One line, then what a reader needs beside it. A paper says itself what its letters are."""
    return result.entry(width, "" if result.citation else kinds_text(result.statement))


def summary(results: Sequence[Result]) -> str:
    counts = Counter(result.verdict for result in results)
    found = ", ".join(f"{counts[verdict]} {verdict}" for verdict in VERDICTS if counts[verdict])
    surprises = [result for result in results if not result.as_expected]
    return f"{found}: {f'{len(surprises)} NOT' if surprises else 'all'} as expected."
