"""Finds the claims to explain, in the catalogue or in a user's file."""

from collections.abc import Sequence
from pathlib import Path

from certiform.verify.checking.certify import certify, find
from certiform.verify.checking.check import Paper
from certiform.verify.checking.explanation import explanation
from certiform.verify.errors import InputError
from certiform.verify.language.claims_file import read


def explain(words: Sequence[str], file: Path | None, seconds: float) -> tuple[list[str], bool]:
    """The text, and whether the verdicts are as expected. A file alone means all its claims."""
    ids = list(words)
    if file is None and (ids[1:] or _is_claims_file(ids[0])):
        file = Path(ids.pop(1 if ids[1:] and _is_claims_file(ids[1]) else 0))
    if ids[1:]:
        raise InputError("explain takes one id, and at most one claims file.")
    if file is None:
        result = certify(find(ids[0]))
        return list(explanation(result)), result.as_expected
    paper = Paper(read(file), seconds)
    results = [paper.result(claim_id) for claim_id in ids or paper.claims]
    lines = [line for each in results for line in ("", "", *each.explanation())]
    return lines[2:], all(each.as_expected for each in results)


def _is_claims_file(word: str) -> bool:
    return word.lower().endswith(".toml")
