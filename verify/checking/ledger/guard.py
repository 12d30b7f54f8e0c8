"""Holds the catalogue, or a user's claims file, against its ledger."""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from certiform import theory
from certiform.verify.checking.ledger import entries as ledger
from certiform.verify.checking.ledger.changes import Change, changes
from certiform.verify.checking.ledger.entries import Entry, Ledger
from certiform.verify.checking.results import Result
from certiform.verify.errors import InputError
from certiform.verify.kernel.statement import Statement

CATALOGUE_LEDGER = Path(theory.__file__).with_name("ledger.json")
SUFFIX = ".ledger.json"


class Comparison(NamedTuple):
    changes: list[Change]
    entries: Ledger
    timed_out: list[str]
    """The claims that ran out of time, unless they are expected or recorded as undecided."""


def ledger_path(claims_file: Path | None) -> Path:
    """paper.claims.toml has paper.claims.ledger.json beside it."""
    if claims_file is None:
        return CATALOGUE_LEDGER
    if claims_file.suffix == ".json" or claims_file.is_dir():
        raise InputError(f"{claims_file} is not a claims file. Give the TOML file, not its ledger.")
    return claims_file.with_suffix(SUFFIX)


def guard(claims_file: Path | None, seconds: float, update: bool) -> Comparison:
    """A ledger is never replaced if it cannot be read, or if a claim ran out of time."""
    path = ledger_path(claims_file)
    recorded = ledger.load(path) if path.exists() else None
    if recorded is None and not update and (claims_file is None or claims_file.exists()):
        raise InputError(f"There is no ledger {path} yet. Run with --update to write it.")
    current, slow = file_entries(claims_file, seconds) if claims_file else catalogue_entries()
    known = {name for name, entry in (recorded or {}).items() if entry.verdict == "undecided"}
    timed_out = [name for name in slow if name not in known]
    found = changes(recorded or {}, current)
    if update and not timed_out and (found or recorded is None):
        ledger.save(path, current)
    return Comparison(found, current, timed_out)


def catalogue_entries() -> tuple[Ledger, list[str]]:
    """The claims, and the textbook facts too: a change in what is trusted must be seen."""
    from certiform.verify.checking.certify import certify, select
    from certiform.verify.kernel.axioms import TEXTBOOK
    from certiform.verify.kernel.rules import textbook

    entries = {}
    for name in TEXTBOOK:
        statement = Statement(name, (), textbook(name).formula)
        entries[f"textbook:{name}"] = Entry.of(statement, "trusted", "trusted", ())
    results = list(map(certify, select()))
    for result in results:
        uses = *result.uses, *(f"textbook:{name}" for name in result.textbook)
        entries[result.id] = Entry.of(result.statement, result.verdict, result.expected, uses)
    return entries, _timed_out(results)


def file_entries(path: Path, seconds: float) -> tuple[Ledger, list[str]]:
    """With the dependencies as declared, since those that a search finds can vary."""
    from certiform.verify.checking.check import Paper
    from certiform.verify.language.claims_file import read

    paper = Paper(read(path), seconds)
    entries = {
        r.id: Entry.of(
            r.statement, r.verdict, r.expected, [x.id for x in paper.claims[r.id].lemmas]
        )
        for r in paper
    }
    return entries, _timed_out(paper)


def _timed_out(results: Iterable[Result]) -> list[str]:
    return [result.id for result in results if result.timed_out and not result.as_expected]
