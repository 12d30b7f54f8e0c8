"""Reading text, and writing atomically."""

import math
import os
import secrets
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from certiform.verify.errors import InputError

UNICODE = {"utf_8": 1, "utf_16": 2, "utf_32": 2}
"""Encodings by rank. These leave nothing to guess: the last two need a byte-order mark."""
ANY_WESTERN = UNICODE | {"cp1252": 3, "latin_1": 4, "utf_16_le": 5, "utf_16_be": 5}
"""For files in which a wrong guess can garble only a label. Never for formulas."""


def cache_folder() -> Path:
    """Where downloads and proofs are kept."""
    from platformdirs import user_cache_dir

    folder = os.environ.get("CERTIFORM_CACHE") or user_cache_dir("certiform")
    return Path(os.path.expanduser(folder)).absolute()


def encoding_of(content: bytes, name: object, ranks: Mapping[str, int] = UNICODE) -> str:
    """The best-ranked encoding in which `content` is text, however odd its symbols look."""
    from charset_normalizer import from_bytes

    matches = from_bytes(
        content, cp_isolation=list(ranks), threshold=math.inf, preemptive_behaviour=False
    )
    fitting = [match.encoding for match in matches if "\0" not in str(match)]
    if not fitting:
        raise InputError(f"{name} is not text in UTF-8. Save it as plain text or CSV, in UTF-8.")
    return min(fitting, key=ranks.__getitem__)


def read_text(path: Path, max_bytes: int, ranks: Mapping[str, int] = UNICODE) -> str:
    """Without a byte-order mark, and with plain line endings."""
    try:
        with path.open("rb") as stream:
            content = stream.read(max_bytes + 1)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror or error}.") from error
    if len(content) > max_bytes:
        raise InputError(f"{path} is larger than the limit of {max_bytes // 10**6:,} MB.")
    text = content.decode(encoding_of(content, path, ranks))
    return text.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """Open a stream whose content replaces `path` only once it is complete and on disk."""
    partial = path.parent / f".{path.name}.{secrets.token_hex(4)}.partial"
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with partial.open("xb") as stream:
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
        partial.replace(path)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror or error}.") from error
    finally:
        with suppress(OSError):
            partial.unlink()


def write_text(path: Path, text: str) -> None:
    """Replace `path` with `text`, as UTF-8 with the line endings given."""
    with replacing(path) as stream:
        stream.write(text.encode())
