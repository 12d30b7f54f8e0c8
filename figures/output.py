"""Writing figures to a folder."""

import io
import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from matplotlib.figure import Figure
from PIL import Image

from certiform.figures.catalogue import CHECKS
from certiform.figures.ownership import is_ours
from certiform.figures.style import render, save
from certiform.verify.errors import InputError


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


def write_figures(folder: Path) -> Iterator[tuple[Path, str]]:
    """Write every figure as PNG and PDF, and yield each PNG's path with its title."""
    check_folder(folder, (f"{check.name}.{kind}" for check in CHECKS for kind in ("png", "pdf")))
    for check in CHECKS:
        yield save(check.draw(), folder / check.name)[0], check.title


def small_png(figure: Figure) -> bytes:
    """With a palette, which takes about a third of the space."""
    image, stream = Image.open(io.BytesIO(render(figure, "png"))), io.BytesIO()
    image.convert("RGB").quantize(256, Image.Quantize.MAXCOVERAGE).save(stream, "png")
    return stream.getvalue()
