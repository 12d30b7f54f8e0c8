"""Tells the files that `figures` and `report` wrote from a user's own of the same names.

It goes by what every version has written, so a folder needs no list of its files.
"""

import os
import re
from collections.abc import Iterable
from pathlib import Path

from PIL import Image

from certiform.figures.style import COLUMN_WIDTH, PAGE_WIDTH, STYLE
from certiform.verify.errors import InputError

_WIDTHS = (COLUMN_WIDTH, PAGE_WIDTH)
_POINTS_PER_INCH = 72
_OPENINGS = {
    ".md": rb'# <a id="top"></a>[^\n]*\s+\[Verdicts\]\(#verdicts\)',
    ".html": rb'<!DOCTYPE html>.*?<main>\s*<h1 id="top">[^\n]*\s*<p[^>]*><a href="#verdicts">',
    ".svg": rb'<svg [^>]*aria-label="What rests on what">',
}
_OPENING_BYTES = 100_000


def check_folder(folder: Path, names: Iterable[str]) -> None:
    """Refuse a folder that cannot be written, or where one of `names` is the user's own file."""
    nearest = next(path for path in (folder, *folder.absolute().parents) if os.path.lexists(path))
    if not nearest.is_dir():
        raise InputError(f"Cannot write to {folder}: {nearest} is not a folder.")
    if not os.access(nearest, os.W_OK | os.X_OK):
        raise InputError(f"Cannot write to {folder}: permission denied.")
    for path in (folder / name for name in names):
        if os.path.lexists(path) and not is_ours(path):
            raise InputError(
                f"{path} is not a file that certiform wrote, so nothing was written. "
                "Move it, or give another folder as --out."
            )


def is_ours(path: Path) -> bool:
    try:
        if not path.is_file():
            return False
        if path.suffix == ".png":
            return _is_our_png(path)
        if path.suffix == ".pdf":
            return _is_our_pdf(path.read_bytes())
        with path.open("rb") as stream:
            return bool(re.match(_OPENINGS[path.suffix], stream.read(_OPENING_BYTES), re.DOTALL))
    except (OSError, Image.DecompressionBombError):
        return False


def _is_our_png(path: Path) -> bool:
    """Ours have one of two exact widths and, unlike matplotlib's by default, name no software."""
    with Image.open(path) as image:
        widths = [round(inches * STYLE["savefig.dpi"]) for inches in _WIDTHS]
        return image.width in widths and set(image.info) <= {"dpi"}


def _is_our_pdf(content: bytes) -> bool:
    boxes = (f"/MediaBox [ 0 0 {inches * _POINTS_PER_INCH:g} ".encode() for inches in _WIDTHS)
    return any(box in content for box in boxes) and b"/Producer" not in content
