"""The certificate file: a list of proofs, each after those that it uses.

Saving never replaces a file that is not a certificate.
"""

from collections.abc import Iterable
from pathlib import Path
from typing import Literal

import msgspec

from certiform.verify.checking.certificates.tables import Proof, checksum
from certiform.verify.documents import json_pieces, parse_document
from certiform.verify.errors import InputError
from certiform.verify.files import read_text, write_text

FORMAT = 1
MAX_BYTES = 50_000_000
MAX_NESTING = 12


class _Document(msgspec.Struct, forbid_unknown_fields=True):
    format: Literal[1]
    sha256: str
    proofs: list[Proof]


def save(path: Path, proofs: list[Proof]) -> None:
    """One proof a line."""
    document = {"format": FORMAT, "sha256": checksum(proofs), "proofs": iter(proofs)}
    write_text(path, "".join(json_pieces(document)) + "\n")


def check_destination(path: Path | None) -> None:
    """Before any work: a slip such as `--certificate claims.toml` must not cost the user a file."""
    if path and path.exists() and not (path.is_file() and _is_replaceable(path)):
        raise InputError(
            f"{path} exists and is not a certificate as certiform saved it. Choose another name."
        )


def _is_replaceable(path: Path) -> bool:
    try:
        return not read_text(path, MAX_BYTES).strip() or load(path)[1]
    except InputError:
        return False


def is_certificate(path: Path) -> bool:
    """By content: no TOML file starts with a brace."""
    return read_text(path, MAX_BYTES).lstrip().startswith("{") or path.suffix.lower() == ".json"


def load(path: Path) -> tuple[list[Proof], bool]:
    """The proofs, not yet checked, and whether they are the ones that were saved."""
    text, remedy = read_text(path, MAX_BYTES), "Save one with --certificate FILE."
    document = parse_document(text, _Document, FORMAT, path, "a certificate", remedy)
    if _deeper(msgspec.structs.asdict(document), MAX_NESTING):
        raise InputError(f"{path} is nested more than {MAX_NESTING} deep.")
    if not document.proofs:
        raise InputError(f"{path} holds no proof.")
    return document.proofs, document.sha256 == checksum(document.proofs)


def _deeper(document: object, limit: int) -> bool:
    level = [document]
    for _ in range(limit):
        parts = (each.values() if isinstance(each, dict) else each for each in level)
        lists = (part for part in parts if isinstance(part, Iterable))
        level = [each for part in lists for each in part if isinstance(each, list | dict)]
    return bool(level)
