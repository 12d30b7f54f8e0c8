"""Makes the report, on the two papers or on a user's claims, and writes its files."""

from collections.abc import Sequence
from pathlib import Path

from certiform.figures.ownership import write_files
from certiform.figures.report import html, markdown
from certiform.figures.report.content import document
from certiform.verify.checking.results import Result

PAGES = ("report.html", "report.md")


def write_report(
    folder: Path,
    results: Sequence[Result],
    file: Path | None = None,
    *,
    cached: bool = True,
    overwrite: bool = False,
) -> list[Path]:
    """Report on the results of `file`, or on the catalogue's with its figures and experiments.

    Everything is made before anything is written, and the pages go last.
    """
    if file is None:
        from certiform.figures.catalogue import CHECKS
        from certiform.figures.experiments.published import published

        title = "Spectral gradient descent and the directional bias of SGD, checked"
        blocks = document(title, results, CHECKS, published(), cached)
    else:
        title = f"The claims of {file.name}"
        blocks = document(title, results)
    texts = html.page(title, blocks), markdown.page(blocks)
    pages = {name: text.encode(errors="replace") for name, text in zip(PAGES, texts, strict=True)}
    contents = markdown.images(blocks) | pages
    write_files({folder / name: content for name, content in contents.items()}, overwrite)
    return [folder / name for name in PAGES]
