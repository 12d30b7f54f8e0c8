"""Writing figures to a folder."""

from collections.abc import Iterator
from pathlib import Path

from certiform.figures.catalogue import CHECKS
from certiform.figures.ownership import check_folder
from certiform.figures.style import save


def write_figures(folder: Path) -> Iterator[tuple[Path, str]]:
    """Write every figure as PNG and PDF, and yield each PNG's path with its title."""
    check_folder(folder, (f"{check.name}.{kind}" for check in CHECKS for kind in ("png", "pdf")))
    for check in CHECKS:
        yield save(check.draw(), folder / check.name)[0], check.title
