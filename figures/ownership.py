"""Writes figures and reports, and never over a file that a user made or has edited.

Each file is sealed: it holds a checksum of the rest of itself, in a comment. So a folder needs no
list of its files, and a file may be moved or committed. A file with no seal that looks like ours
may be from a version that did not seal, and may have been edited since. It is kept as NAME.bak.
"""

import io
import os
import re
import sys
import zlib
from collections.abc import Iterable, Mapping
from hashlib import sha256
from pathlib import Path

from matplotlib.figure import Figure
from PIL import Image

from certiform.figures.style import COLUMN_WIDTH, PAGE_WIDTH, STYLE, render
from certiform.verify.errors import InputError
from certiform.verify.files import replacing

KINDS = ("png", "pdf")
REMEDY = "Move it, choose another name, or replace it with --overwrite."
MAX_BYTES = 200_000_000
"""Far more than any report. A larger file is the user's, and is not read."""
_LABEL = b"written by certiform, sha256 "
_SEAL = re.compile(re.escape(_LABEL) + rb"([0-9a-f]{64})")
_PNG_END = b"\0\0\0\0IEND"
_WIDTHS = (COLUMN_WIDTH, PAGE_WIDTH)
_POINTS_PER_INCH = 72
_OPENINGS = {
    ".md": rb'# <a id="top"></a>[^\n]*\s+\[Verdicts\]\(#verdicts\)',
    ".html": rb'<!DOCTYPE html>.*?<main>\s*<h1 id="top">[^\n]*\s*<p[^>]*><a href="#verdicts">',
    ".svg": rb'<svg [^>]*aria-label="What rests on what">'
    rb'|(?!.*<dc:creator>)<\?xml.*?<svg [^>]*width="234pt".*?<cc:Work>',
}
_OPENING_BYTES = 100_000


def save(
    figure: Figure, stem: Path, kinds: Iterable[str] = KINDS, overwrite: bool = False
) -> list[Path]:
    """Write `stem.png` and `stem.pdf`, and return their paths."""
    contents = {stem.with_name(f"{stem.name}.{kind}"): render(figure, kind) for kind in kinds}
    write_files(contents, overwrite)
    return list(contents)


def write_files(contents: Mapping[Path, bytes], overwrite: bool = False) -> None:
    """Each atomically and in order, unless any is in the way."""
    unsealed = check_paths(contents, overwrite)
    for path, content in contents.items():
        if path in unsealed and unsealed[path] != content:
            with replacing(_backup(path)) as stream:
                stream.write(unsealed[path])
            print(f"Kept the earlier {path} as {_backup(path)}.", file=sys.stderr)
        with replacing(path) as stream:
            stream.write(_sealed(content, path.suffix.lower()))


def check_paths(
    paths: Iterable[Path], overwrite: bool = False, remedy: str = REMEDY
) -> dict[Path, bytes]:
    """Refuse any that cannot or must not be written. Returns those to keep a copy of."""
    unsealed = {}
    for path in paths:
        _check_folder(path.parent)
        if overwrite or not os.path.lexists(path):
            continue
        content, suffix = _content(path), path.suffix.lower()
        if content == b"" or (content and _is_intact(content, suffix)):
            continue
        if content and _LABEL in content:
            problem = "has been edited since certiform wrote it"
        elif content and _looks_like_ours(content, suffix) and not os.path.lexists(_backup(path)):
            unsealed[path] = content
            continue
        else:
            problem = "is not a file that certiform wrote"
        raise InputError(f"{path} {problem}, so it was left as it is. {remedy}")
    return unsealed


def as_written(path: Path) -> bytes:
    """The content of a file of ours. Empty if it is missing, edited or not ours."""
    content = _content(path)
    return content if content and _is_intact(content, path.suffix.lower()) else b""


def _check_folder(folder: Path) -> None:
    nearest = next(path for path in (folder, *folder.absolute().parents) if os.path.lexists(path))
    if not nearest.is_dir():
        raise InputError(f"Cannot write to {folder}: {nearest} is not a folder.")
    if not os.access(nearest, os.W_OK | os.X_OK):
        raise InputError(f"Cannot write to {folder}: permission denied.")


def _content(path: Path) -> bytes | None:
    try:
        return path.read_bytes() if path.is_file() and path.stat().st_size <= MAX_BYTES else None
    except OSError:
        return None


def _backup(path: Path) -> Path:
    return path.with_name(f"{path.name}.bak")


def _sealed(content: bytes, suffix: str) -> bytes:
    """The seal goes before a PNG's last chunk or a PDF's last lines, or at the end of a text."""
    ending = {".png": _PNG_END, ".pdf": b"startxref"}.get(suffix, b"")
    before, ending, after = content.rpartition(ending) if ending else (content, b"", b"")
    return before + _comment(sha256(content).hexdigest().encode(), suffix) + ending + after


def _comment(checksum: bytes, suffix: str) -> bytes:
    if suffix == ".png":
        text = b"Comment\0" + _LABEL + checksum
        return len(text).to_bytes(4) + b"tEXt" + text + zlib.crc32(b"tEXt" + text).to_bytes(4)
    return (b"%% %s\n" if suffix == ".pdf" else b"\n<!-- %s -->\n") % (_LABEL + checksum)


def _is_intact(content: bytes, suffix: str) -> bool:
    if suffix not in (".png", ".pdf"):
        content = content.replace(b"\r\n", b"\n")  # As git may check it out.
    seals = _SEAL.findall(content)
    bare = content.replace(_comment(seals[-1], suffix), b"") if seals else content
    return _sealed(bare, suffix) == content


def _looks_like_ours(content: bytes, suffix: str) -> bool:
    """Our figures have one of two exact widths and, unlike matplotlib's own, name no software."""
    if suffix == ".png":
        try:
            with Image.open(io.BytesIO(content)) as image:
                widths = [round(inches * STYLE["savefig.dpi"]) for inches in _WIDTHS]
                return image.width in widths and {*image.info} == (
                    {"dpi"} if image.mode != "P" else set()
                )
        except (OSError, Image.DecompressionBombError):
            return False
    if suffix == ".pdf":
        boxes = (f"/MediaBox [ 0 0 {x * _POINTS_PER_INCH:g} ".encode() for x in _WIDTHS)
        return any(box in content for box in boxes) and b"/Producer" not in content
    return bool(re.match(_OPENINGS[suffix], content[:_OPENING_BYTES], re.DOTALL))
