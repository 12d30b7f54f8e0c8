"""The certificate file: a list of proofs, each after those that it uses."""

import hashlib
import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from verify.errors import InputError
from verify.files import write_text
from verify.user.reading import read_text

FORMAT = 1
MAX_BYTES = 50_000_000
MAX_NESTING = 12

Proof = dict[str, Any]
"""One judgement and its derivation, as JSON."""


def checksum(content: object) -> str:
    """The same for any layout of the same JSON. A proof cites another by this."""
    text = json.dumps(content, sort_keys=True, separators=(",", ":"))
    return hashlib.sha256(text.encode()).hexdigest()


def save(path: Path, proofs: list[Proof]) -> None:
    """One proof a line."""
    lines = ",\n".join(json.dumps(proof, separators=(",", ":")) for proof in proofs)
    head = f'"format": {FORMAT}, "sha256": "{checksum(proofs)}"'
    write_text(path, f'{{{head}, "proofs": [\n{lines}\n]}}\n')


def check_destination(path: Path | None) -> None:
    """Before any work: a slip such as `--certificate claims.toml` must not cost the user a file."""
    if path and path.exists() and not (path.is_file() and _is_replaceable(path)):
        raise InputError(f"{path} exists and is not a certificate. Choose another name.")


def _is_replaceable(path: Path) -> bool:
    content = read_text(path, MAX_BYTES).strip()
    return not content or (content.startswith("{") and '"proofs"' in content)


def is_certificate(path: Path) -> bool:
    """By content: no TOML file starts with a brace."""
    return read_text(path, MAX_BYTES).lstrip().startswith("{") or path.suffix.lower() == ".json"


def load(path: Path) -> tuple[list[Proof], bool]:
    """The proofs, not yet checked, and whether they are the ones that were saved."""
    try:
        document = json.loads(read_text(path, MAX_BYTES))
        too_deep = _deeper(document, MAX_NESTING)
    except RecursionError:
        too_deep = True
    except InputError:
        raise
    except ValueError as error:
        raise InputError(f"{path} is incomplete, or is not JSON: {error}.") from None
    if too_deep:
        raise InputError(f"{path} is nested more than {MAX_NESTING} deep.")
    fields = document if isinstance(document, dict) else {}
    version, proofs = fields.get("format"), fields.get("proofs")
    if type(version) is int and version > FORMAT:
        raise InputError(f"{path} has format {version}, newer than {FORMAT}. Upgrade certiform.")
    known = fields.keys() == {"format", "sha256", "proofs"} and repr(version) == repr(FORMAT)
    if not (known and isinstance(proofs, list) and all(isinstance(p, dict) for p in proofs)):
        raise InputError(f"{path} is not a certificate. Save one with --certificate FILE.")
    if not proofs:
        raise InputError(f"{path} holds no proof.")
    return proofs, fields["sha256"] == checksum(proofs)


def _deeper(document: object, limit: int) -> bool:
    level = [document]
    for _ in range(limit):
        parts = (each.values() if isinstance(each, dict) else each for each in level)
        lists = (part for part in parts if isinstance(part, Iterable))
        level = [each for part in lists for each in part if isinstance(each, list | dict)]
    return bool(level)
