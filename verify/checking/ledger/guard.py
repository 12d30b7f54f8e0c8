"""Holds the catalogue, or a user's claims file, against its ledger.

If `paper.tex` and `paper.toml` both have claims, `paper.ledger.json` could be either's. `--update`
then writes `paper.tex.ledger.json`, and a ledger with such a full name is always the one used.

A claim that runs out of time, or whose worker fails, has no verdict to record. The command names it
(`timed_out` or `crashed` in the JSON), exits 1 and writes nothing, unless the claim is already
recorded as `undecided` or expects that. An unchanged claim is replayed from the cache.
"""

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
from certiform.verify.language.files.paper import SUFFIXES, NoMarksError

CATALOGUE_LEDGER = Path(theory.__file__).with_name("ledger.json")
SUFFIX = ".ledger.json"


class Comparison(NamedTuple):
    path: Path
    changes: list[Change]
    entries: Ledger
    timed_out: list[str]
    """The claims that ran out of time, unless they are expected or recorded as undecided."""
    crashed: list[str]
    """Likewise, those whose worker failed."""


def guard(claims_file: Path | None, settings: Settings, update: bool) -> Comparison:
    """A ledger is never replaced if it cannot be read, or if a claim was cut short."""
    source, target = _paths(claims_file) if claims_file else (CATALOGUE_LEDGER,) * 2
    stored = ledger.load(source) if source.exists() else None
    missing = InputError(f"There is no ledger {target} yet. Run with --update to write it.")
    if stored is None and not update and (claims_file is None or claims_file.exists()):
        raise missing
    claims = claims_in(claims_file)
    results = list(Checker(settings).results(claims))
    current = {} if claims_file else _textbook_entries()
    for claim, result in zip(claims, results, strict=True):
        # A file's dependencies are as declared, since those that a search finds can vary.
        found = *result.uses, *(f"textbook:{name}" for name in result.textbook)
        uses = [each.id for each in claim.lemmas] if claims_file else found
        typed = None if result.is_read else result.origin.typed if result.origin else ""
        current[result.id] = Entry.of(
            result.statement, result.verdict, result.expected, uses, typed
        )
    recorded = followed(stored or {}, current)
    if source != target and not recorded.keys() & current.keys():  # It is the namesake's.
        if not update:
            raise missing
        recorded = {}
    known = {name for name, entry in recorded.items() if entry.verdict == "undecided"}
    doubtful = [each for each in results if not each.as_expected and each.id not in known]
    timed_out = [each.id for each in doubtful if each.timed_out]
    crashed = [each.id for each in doubtful if each.crashed]
    differences = changes(recorded, current)
    lacks_latex = not all(entry.conclusion for entry in recorded.values())
    if update and not (timed_out or crashed) and (differences or lacks_latex or source != target):
        ledger.save(source := target, current)
    return Comparison(source, differences, current, timed_out, crashed)


def _paths(claims_file: Path) -> tuple[Path, Path]:
    """The ledger to read, and the one to write.

    paper.tex has paper.ledger.json. If paper.toml would have that too, it may be either's. It is
    then only read, and paper.tex.ledger.json is written.
    """
    if claims_file.suffix == ".json" or claims_file.is_dir():
        raise InputError(f"{claims_file} is not a claims file. Give the TOML file, not its ledger.")
    short, full = claims_file.with_suffix(SUFFIX), _in_full(claims_file)
    if full.exists():
        return full, full
    namesakes = (claims_file.with_suffix(suffix) for suffix in (".toml", *SUFFIXES))
    is_shared = any(
        each.is_file()
        and not (claims_file.exists() and each.samefile(claims_file))
        and not _in_full(each).exists()
        and _may_have_claims(each)
        for each in namesakes
    )
    return short, full if is_shared else short


def _in_full(claims_file: Path) -> Path:
    return claims_file.with_name(claims_file.name + SUFFIX)


def _may_have_claims(file: Path) -> bool:
    try:
        return bool(claims_in(file))
    except InputError as error:
        return not isinstance(error, NoMarksError)


def _textbook_entries() -> dict[str, Entry]:
    """A change in what is trusted must be seen."""
    statements = (Statement(name, (), fact.formula) for name, fact in TEXTBOOK.items())
    return {f"textbook:{each.id}": Entry.of(each, "trusted", "trusted", ()) for each in statements}
