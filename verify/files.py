"""Reading text, and writing atomically."""

import json
import math
import os
import secrets
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from certiform.verify.errors import InputError

_TABLE_ENCODINGS = ["utf_8", "utf_16", "utf_32", "utf_16_le", "utf_16_be", "cp1252"]


def cache_folder() -> Path:
    """Where downloads and proofs are kept."""
    from platformdirs import user_cache_dir

    folder = os.environ.get("CERTIFORM_CACHE") or user_cache_dir("certiform")
    return Path(os.path.expanduser(folder)).absolute()


def table_encoding(content: bytes) -> str:
    """As a spreadsheet may save it. A wrong guess garbles a label, so it is never for formulas."""
    from charset_normalizer import from_bytes

    match = from_bytes(content, cp_isolation=_TABLE_ENCODINGS, threshold=math.inf).best()
    return match.encoding if match else "utf_8"


def read_text(
    path: Path,
    max_bytes: int,
    encoding_of: Callable[[bytes], str] = json.detect_encoding,
    errors: str = "strict",
) -> str:
    """From one of Unicode's encodings, without a byte-order mark, and with plain line endings."""
    try:
        with path.open("rb") as stream:
            content = stream.read(max_bytes + 1)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror or error}.") from error
    if len(content) > max_bytes:
        raise InputError(f"{path} is larger than the limit of {max_bytes // 10**6:,} MB.")
    remedy = f"{path} is not text in UTF-8. Save it as plain text or CSV, in UTF-8."
    try:
        text = content.decode(encoding_of(content), errors)
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise InputError(f"{remedy} Line {line} is in another encoding, such as Latin-1.") from None
    if "\0" in text:
        raise InputError(remedy)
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
