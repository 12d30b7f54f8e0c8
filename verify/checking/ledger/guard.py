"""Holds the catalogue, or a user's claims file, against its ledger."""

from pathlib import Path
from typing import NamedTuple

from certiform import theory
from certiform.verify.checking.checker import Checker, claims_in
from certiform.verify.checking.ledger import entries as ledger
from certiform.verify.checking.ledger.changes import Change, changes, followed
from certiform.verify.checking.ledger.entries import Entry, Ledger
from certiform.verify.checking.provers import Settings
from certiform.verify.errors import InputError
from certiform.verify.kernel.axioms import TEXTBOOK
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


def guard(claims_file: Path | None, settings: Settings, update: bool) -> Comparison:
    """A ledger is never replaced if it cannot be read, or if a claim ran out of time."""
    path = ledger_path(claims_file)
    recorded = ledger.load(path) if path.exists() else None
    if recorded is None and not update and (claims_file is None or claims_file.exists()):
        raise InputError(f"There is no ledger {path} yet. Run with --update to write it.")
    claims = claims_in(claims_file)
    results = list(Checker(settings).results(claims))
    current = {} if claims_file else _textbook_entries()
    for claim, result in zip(claims, results, strict=True):
        # A file's dependencies are as declared, since those that a search finds can vary.
        found = *result.uses, *(f"textbook:{name}" for name in result.textbook)
        uses = [each.id for each in claim.lemmas] if claims_file else found
        current[result.id] = Entry.of(result.statement, result.verdict, result.expected, uses)
    recorded = recorded and followed(recorded, current)
    slow = [result.id for result in results if result.timed_out and not result.as_expected]
    known = {name for name, entry in (recorded or {}).items() if entry.verdict == "undecided"}
    timed_out = [name for name in slow if name not in known]
    differences = changes(recorded or {}, current)
    if update and not timed_out and (differences or recorded is None):
        ledger.save(path, current)
    return Comparison(differences, current, timed_out)


def _textbook_entries() -> dict[str, Entry]:
    """A change in what is trusted must be seen."""
    statements = (Statement(name, (), fact.formula) for name, fact in TEXTBOOK.items())
    return {f"textbook:{each.id}": Entry.of(each, "trusted", "trusted", ()) for each in statements}
