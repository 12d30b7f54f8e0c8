"""Writing figures to a folder."""

from collections.abc import Iterator
from pathlib import Path

from certiform.figures.catalogue import CHECKS
from certiform.figures.ownership import KINDS, check_paths, save


def write_figures(folder: Path, overwrite: bool = False) -> Iterator[tuple[Path, str]]:
    """Write every figure as PNG and PDF, and yield each PNG's path with its title."""
    check_paths((folder / f"{x.name}.{kind}" for x in CHECKS for kind in KINDS), overwrite)
    for check in CHECKS:
        yield save(check.draw(), folder / check.name, overwrite=overwrite)[0], check.title
