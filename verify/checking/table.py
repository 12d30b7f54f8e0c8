"""The table of verdicts."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

from certiform.verify.checking.annotations import failure_line
from certiform.verify.checking.results import Result
from certiform.verify.language.claims import VERDICTS
from certiform.verify.language.origin import UNREAD

_NOT_OWN = "†"


def by_source(results: Iterable[Result]) -> Iterator[tuple[str, Iterator[Result]]]:
    """Runs of results from one paper, each with the paper's name. A user's claims have none."""
    return groupby(results, _source)


class Table:
    """Takes one result at a time, so that each can be shown as it comes."""

    def __init__(self, ids: Iterable[str]) -> None:
        self._width = max(map(len, ids), default=0)
        self._shown: dict[int, Result] = {}
        self._source = ""

    def add(self, result: Result) -> list[str]:
        """Its lines, under its paper's name if that is new; none if it has been added before."""
        if id(result) in self._shown:
            return []
        heading = []
        if _source(result) != self._source:
            self._source = _source(result)
            heading = ["", self._source] if self._shown else [self._source]
        self._shown[id(result)] = result
        # A paper says itself what its letters are.
        kinds = "" if result.citation else result.kinds
        first, *rest = result.entry(self._width, kinds)
        place = filter(None, [failure_line(result)])
        return [*heading, *place, first if result.is_own else f"{first} {_NOT_OWN}", *rest]

    def footnote(self) -> list[str]:
        if all(result.is_own for result in self._shown.values()):
            return []
        return ["", f"{_NOT_OWN} Not the paper's own statement, but one that builds on it."]


def summary(results: Sequence[Result]) -> str:
    if not results:
        return "There is no claim to check."
    counts = Counter(result.verdict for result in results)
    found = ", ".join(f"{counts[each]} {each}" for each in (*VERDICTS, UNREAD) if counts[each])
    surprises = [result for result in results if not result.as_expected]
    return f"{found}: {f'{len(surprises)} NOT' if surprises else 'all'} as expected."


def _source(result: Result) -> str:
    return result.citation.paper if result.citation else ""
