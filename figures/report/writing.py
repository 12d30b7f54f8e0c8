"""Makes the report, on the two papers or on a user's claims, and writes its files."""

from collections.abc import Sequence
from pathlib import Path

from certiform.figures.ownership import check_folder
from certiform.figures.report import html, markdown
from certiform.figures.report.content import document
from certiform.figures.report.document import Block
from certiform.verify.checking.results import Result
from certiform.verify.files import replacing

PAGES = ("report.html", "report.md")


def write_report(folder: Path, results: Sequence[Result], file: Path | None = None) -> list[Path]:
    """Report on the results of `file`, or on the catalogue's with its figures and experiments."""
    if file is None:
        from certiform.figures.catalogue import CHECKS
        from certiform.figures.experiments.published import published

        title = "Spectral gradient descent and the directional bias of SGD, checked"
        return _write(folder, title, document(title, results, CHECKS, published()))
    title = f"The claims of {file.name}"
    return _write(folder, title, document(title, results))


def _write(folder: Path, title: str, blocks: Sequence[Block]) -> list[Path]:
    """Everything is made before anything is written, and the pages go last."""
    texts = html.page(title, blocks), markdown.page(blocks)
    pages = {name: text.encode(errors="replace") for name, text in zip(PAGES, texts, strict=True)}
    contents = markdown.images(blocks) | pages
    check_folder(folder, contents)
    for name, content in contents.items():
        with replacing(folder / name) as stream:
            stream.write(content)
    return [folder / name for name in PAGES]
