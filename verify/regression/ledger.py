"""The ledger file: what each claim says, what it rests on, and its verdict."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, fields
from pathlib import Path
from typing import Any

from verify.errors import InputError
from verify.files import read_text, write_text
from verify.proof.logic.statement import Statement
from verify.proof.logic.terms import conjuncts
from verify.proof.printing import recurrence_text, text

FORMAT = 1
MAX_BYTES = 20_000_000


@dataclass(frozen=True)
class Entry:
    """Formulas are printed from the kernel's terms, so they do not depend on sympy's version."""

    verdict: str
    expected: str
    variables: tuple[str, ...]
    definitions: tuple[str, ...]
    hypotheses: tuple[str, ...]
    conclusion: tuple[str, ...]
    uses: tuple[str, ...]

    @classmethod
    def of(cls, statement: Statement, verdict: str, expected: str, uses: Iterable[str]) -> "Entry":
        return cls(
            verdict,
            expected,
            _variables(statement),
            tuple(line for each in statement.recurrences for line in recurrence_text(each)),
            tuple(map(text, statement.hypotheses)),
            tuple(map(text, conjuncts(statement.conclusion))),
            tuple(sorted(uses)),
        )


Ledger = Mapping[str, Entry]
"""By claim id."""


def save(path: Path, ledger: Ledger) -> None:
    """In the order of the ids, and one formula a line, so that a diff shows only what changed."""
    claims = {claim_id: asdict(ledger[claim_id]) for claim_id in sorted(ledger)}
    document = {"format": FORMAT, "claims": claims}
    write_text(path, json.dumps(document, indent=1, ensure_ascii=False) + "\n")


def load(path: Path) -> Ledger:
    remedy = "Restore it from version control, or delete it and run with --update."
    try:
        document = json.loads(read_text(path, MAX_BYTES), object_pairs_hook=_without_repeats)
        version = document.get("format") if isinstance(document, dict) else None
        if type(version) is int and version > FORMAT:
            raise InputError(
                f"{path} has format {version}, newer than {FORMAT}. Upgrade certiform."
            )
        if type(version) is not int or version != FORMAT or set(document) != {"format", "claims"}:
            raise ValueError(f'it must hold "format": {FORMAT} and "claims"')
        if not isinstance(document["claims"], dict):
            raise ValueError('"claims" must map ids to entries')
        return {claim_id: _entry(claim_id, each) for claim_id, each in document["claims"].items()}
    except InputError:
        raise
    except (ValueError, RecursionError) as error:
        raise InputError(f"The ledger {path} is damaged: {error}. {remedy}") from None


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(table := dict(pairs)) < len(pairs):
        raise ValueError("a key is repeated")
    return table


def _entry(claim_id: str, table: object) -> Entry:
    names = [field.name for field in fields(Entry)]
    if isinstance(table, dict) and set(table) == set(names):
        verdict, expected, *lists = (table[name] for name in names)
        if all(isinstance(each, list) for each in lists):
            words = verdict, expected, *(word for each in lists for word in each)
            if all(isinstance(word, str) for word in words):
                return Entry(verdict, expected, *map(tuple, lists))
    raise ValueError(f"the entry {claim_id[:80]!r} must have the fields {', '.join(names)}")


def _variables(statement: Statement) -> tuple[str, ...]:
    formulas = *statement.hypotheses, statement.conclusion, *statement.equations
    shapes = {
        term.value: f"{' x '.join(map(text, term.shape))} "
        for formula in formulas
        for term in formula.subterms()
        if term.op == "matrix"
    }
    return tuple(f"{name}: {shapes.get(name, '')}{kind}" for name, kind in statement.symbols)
