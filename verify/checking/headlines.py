"""The short answer on the two papers, put together from the verdicts at hand."""

from collections.abc import Iterator, Sequence

from certiform.theory.catalogue import MISPRINTS
from certiform.theory.headlines import HEADLINES
from certiform.verify.checking.results import Result
from certiform.verify.checking.table import by_source

_SUBJECTS = {claim.id: subject for claim, subject in HEADLINES.items()}
_IN_WORDS = {"refuted": "false", "checked": "only checked"}


def in_short(results: Sequence[Result]) -> Iterator[str]:
    """It speaks only of claims that are among the results, and hides no unexpected verdict."""
    papers = {source: list(_sentences(list(run))) for source, run in by_source(results)}
    for source, sentences in papers.items():
        if sentences:
            yield from ("", f"In short, for {source}:")
            yield from (f"- {sentence}" for sentence in sentences)
    if surprises := [each for each in results if not each.as_expected]:
        yield from ("", "Not as expected:")
        yield from (f"- {each.id} {_predicate(each)}." for each in surprises)


def _sentences(results: Sequence[Result]) -> Iterator[str]:
    yield from (f"{_SUBJECTS[x.id]} {_predicate(x)}." for x in results if x.id in _SUBJECTS)
    if ids := [each.id for each in results if each.id in MISPRINTS and each.verdict == "refuted"]:
        yield f"Misprints, which may be faults of the text's extraction: {', '.join(ids)}."


def _predicate(result: Result) -> str:
    surprise = "" if result.as_expected else f", but EXPECTED {result.expected}"
    return f"is {_IN_WORDS.get(result.verdict, result.verdict)}{surprise}"
