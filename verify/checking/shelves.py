"""The files of the cache: each has a checksum, and those used longest ago make room."""

import json
import os
import re
from contextlib import suppress
from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import Any

import z3

from certiform.verify.checking.certificates.tables import checksum
from certiform.verify.errors import InputError
from certiform.verify.files import write_text

SHELF_BYTES = 16_000_000
SHELF_ENTRIES = 1_000
"""The entries are spread over 16 folders, so that keeping to the limits takes a look at one."""
_OURS = re.compile(r"[0-9a-f]{64}\.json|\.[0-9a-f]{64}\.json\.\w+\.partial")


def place(folder: Path, given: object) -> Path:
    """Of the entry for all that was given, in this version of certiform."""
    key = checksum([_version(), given])
    return folder / key[0] / f"{key}.json"


def stored(path: Path | None) -> Any:
    """None if it is missing or damaged."""
    with suppress(OSError, TypeError, ValueError, RecursionError):
        if path and path.is_file() and path.stat().st_size <= SHELF_BYTES:
            written, entry = json.loads(path.read_bytes())
            if written == checksum([path.name, entry]):
                with suppress(OSError):
                    path.touch()
                return entry
    return None


def store(path: Path, entry: object) -> None:
    """Unless the folder is full or cannot be written."""
    with suppress(OSError, InputError):
        write_text(path, json.dumps([checksum([path.name, entry]), entry], separators=(",", ":")))
        _trim(path.parent)


def _trim(shelf: Path) -> None:
    """Keep the entries that were used last. Files with other names are not ours."""
    files = [(each.stat(), each) for each in os.scandir(shelf) if _OURS.fullmatch(each.name)]
    size = 0
    for count, (stat, file) in enumerate(sorted(files, key=lambda pair: -pair[0].st_mtime_ns), 1):
        size += stat.st_size
        if count > SHELF_ENTRIES or size > SHELF_BYTES:
            Path(file).unlink(missing_ok=True)


@cache
def _version() -> str:
    """Of the code that finds a proof."""
    root = Path(__file__).parents[1]
    folders = "kernel", "language", "prover", "review", "checking"
    files = sorted(file for folder in folders for file in (root / folder).rglob("*.py"))
    return f"{z3.get_version_string()} {sha256(b''.join(map(Path.read_bytes, files))).hexdigest()}"
