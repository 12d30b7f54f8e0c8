"""Makes the report, on the two papers or on a user's claims, and writes its files."""

import json
import re
from collections.abc import Sequence
from hashlib import sha256
from pathlib import Path

from certiform.figures.ownership import as_written, write_files
from certiform.figures.report import markdown
from certiform.figures.report.drawings import code_version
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

    If `cached`, figures come from the cache, and a report that is up to date is left as it is.
    """
    stamp = b"" if file else _stamp(results)
    if not (stamp and cached and _is_up_to_date(folder, stamp)):
        contents = _contents(results, file, cached, stamp)
        write_files({folder / name: content for name, content in contents.items()}, overwrite)
    return [folder / name for name in PAGES]


def _stamp(results: Sequence[Result]) -> bytes:
    """A comment that stands for all that the catalogue's report says: the code, and the results."""
    found = [
        (x.id, x.verdict, [*x.proofs], x.detail, x.evidence, [step.text for step in x.steps])
        for x in results
    ]
    checksum = sha256(code_version() + json.dumps(found).encode()).hexdigest()
    return f"\n<!-- made from {checksum} -->".encode()


def _is_up_to_date(folder: Path, stamp: bytes) -> bool:
    pages = [as_written(folder / name) for name in PAGES]
    images = re.findall(rf"\(({markdown.IMAGES}/[\w.-]+)\)", pages[-1].decode(errors="replace"))
    return all(stamp in page for page in pages) and all(as_written(folder / x) for x in images)


def _contents(
    results: Sequence[Result], file: Path | None, cached: bool, stamp: bytes
) -> dict[str, bytes]:
    """By name, and the pages last, so that they are not written before their images."""
    from certiform.figures.report import html
    from certiform.figures.report.content import document

    if file is None:
        from certiform.figures.catalogue import CHECKS
        from certiform.figures.experiments.published import published

        title = "Spectral gradient descent and the directional bias of SGD, checked"
        blocks = document(title, results, CHECKS, published(), cached)
    else:
        title = f"The claims of {file.name}"
        blocks = document(title, results)
    texts = html.page(title, blocks), markdown.page(blocks)
    pages = (text.encode(errors="replace") + stamp for text in texts)
    return markdown.images(blocks) | dict(zip(PAGES, pages, strict=True))
