"""The ledger file: what each claim says, what it rests on, and its verdict.

An `unread` link's `conclusion` is its LaTeX, with macros expanded; if that list is empty, the next
`--update` fills it.
"""

import json
import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Literal

import msgspec

from certiform.verify.documents import parse_document
from certiform.verify.files import read_text, write_text
from certiform.verify.kernel.building import conjuncts
from certiform.verify.kernel.statement import Statement
from certiform.verify.language.printing.chance import is_random_name
from certiform.verify.language.printing.text import name_text, recurrence_text, text

FORMAT = 1
MAX_BYTES = 20_000_000
_COUNT, _WEIGHTS = "number of outcomes", "weights of outcomes"
_AT_EACH = re.compile(rf'^for all "an outcome" = 1\.\."{_COUNT}": (.+)')
_STATISTICS = {
    re.compile(r"E\(\(1 if (.{1,500}?) else 0\)\)"): r"P(\1)",
    re.compile(r"E\(\((.{1,500}?) - E\(\1\)\)\^2\)"): r"Var(\1)",
}


class Entry(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """Formulas are printed from the kernel's terms, so they do not depend on sympy's version."""

    verdict: str
    expected: str
    variables: tuple[str, ...]
    definitions: tuple[str, ...]
    hypotheses: tuple[str, ...]
    conclusion: tuple[str, ...]
    uses: tuple[str, ...]

    @classmethod
    def of(
        cls,
        statement: Statement,
        verdict: str,
        expected: str,
        uses: Iterable[str],
        typed: str | None = None,
    ) -> "Entry":
        """An unread link has no formula, so its conclusion is the LaTeX that was `typed`."""
        return cls(
            verdict,
            expected,
            _variables(statement),
            tuple(line for each in statement.recurrences for line in recurrence_text(each)),
            tuple(map(text, statement.hypotheses)),
            tuple(map(text, conjuncts(statement.conclusion))) if typed is None else (typed,),
            tuple(sorted(uses)),
        )


Ledger = Mapping[str, Entry]
"""By claim id."""


class _Document(msgspec.Struct, forbid_unknown_fields=True):
    format: Literal[1]
    claims: dict[str, Entry]


def save(path: Path, ledger: Ledger) -> None:
    """In the order of the ids, and one formula a line, so that a diff shows only what changed."""
    claims = {claim_id: msgspec.to_builtins(ledger[claim_id]) for claim_id in sorted(ledger)}
    document = {"format": FORMAT, "claims": claims}
    write_text(path, json.dumps(document, indent=1, ensure_ascii=False) + "\n")


def load(path: Path) -> Ledger:
    remedy = "Restore it from version control, or delete it and run with --update."
    content = read_text(path, MAX_BYTES)
    stored = parse_document(content, _Document, FORMAT, path, "a ledger", remedy).claims
    return {name: _without_outcomes(entry) for name, entry in stored.items()}


def _without_outcomes(entry: Entry) -> Entry:
    """An entry that spells a noise out as weighted outcomes, as that of the random vector."""
    kinds = dict(each.rpartition(": ")[::2] for each in entry.variables)
    if not (kinds.pop(_COUNT, None) and kinds.pop(_WEIGHTS, None)):
        return entry
    lines = (_AT_EACH.sub(r"almost_surely(\1)", x) for x in entry.hypotheses if _WEIGHTS not in x)
    hypotheses = [each for each in lines if _COUNT not in each]
    for name in kinds:
        if f"E({name_text(name)}) = 0" in hypotheses:
            kinds[name] = f"random {kinds[name]}"
            hypotheses.append(f"integrable(||{name_text(name)}||^2)")
    return msgspec.structs.replace(
        entry,
        variables=tuple(f"{name}: {kind}" for name, kind in kinds.items()),
        hypotheses=tuple(map(_abbreviated, hypotheses)),
        conclusion=tuple(map(_abbreviated, entry.conclusion)),
    )


def _abbreviated(formula: str) -> str:
    for pattern, short in _STATISTICS.items():
        formula = pattern.sub(short, formula)
    return formula


def _variables(statement: Statement) -> tuple[str, ...]:
    formulas = *statement.hypotheses, statement.conclusion, *statement.equations
    shapes = {
        term.value: f"{' x '.join(map(text, term.shape))} "
        for formula in formulas
        for term in formula.subterms()
        if term.op == "matrix"
    }
    for name, head in statement.heads.items():
        if is_random_name(head) and head.op != "random_integer":
            shapes[name] = f"random {shapes.get(name, '')}"
    return tuple(f"{name}: {shapes.get(name, '')}{kind}" for name, kind in statement.symbols)
