r"""The claims of several files, each once. A .tex file may be an input of another, or unmarked.

With `--changed`, a main file is one with `\documentclass` or `\begin{document}`.
"""

import os
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from certiform.verify.checking.checker import claims_in
from certiform.verify.language.claims import Claim
from certiform.verify.language.files.paper import NoMarksError, is_paper
from certiform.verify.language.tex.source.document import files_read

_PACKAGES = (".sty", ".cls")
_MAIN = re.compile(rb"(?m)^[^%\n]*\\(?:documentclass|begin\s*\{document\})")


def claims_of(files: Sequence[Path], skipped: Callable[[NoMarksError], None]) -> list[Claim]:
    """An input of another of the files is read only there, where its macros are defined."""
    distinct = {file.resolve(): file for file in reversed(files)}
    papers = [path for path, file in distinct.items() if is_paper(file)]
    reads = {path: files_read(distinct[path]) for path in papers} if papers[1:] else {}
    # Files that input each other both stay, and reading one then says so.
    inputs = {x for x in reads if any(x in reads[y] and y not in reads[x] for y in reads)}
    claims: list[Claim] = []
    for path in dict.fromkeys(file.resolve() for file in files):
        try:
            claims += () if path in inputs else claims_in(distinct[path])
        except NoMarksError as error:
            skipped(error)
    return claims


def affected_by(changed: Sequence[Path]) -> list[Path]:
    """The changed files, and each document under the working folder that reads one of them."""
    sources = {x.resolve() for x in changed if is_paper(x) or x.suffix in _PACKAGES}
    documents = [main for main in _main_files() if sources & files_read(main)] if sources else []
    return [*documents, *(file for file in changed if file.suffix not in _PACKAGES)]


def _main_files() -> Iterator[Path]:
    for folder, inner, names in os.walk("."):
        inner[:] = sorted(name for name in inner if not name.startswith("."))
        for path in (Path(folder, name) for name in sorted(names) if is_paper(name)):
            with suppress(OSError):
                if path.is_file() and _MAIN.search(path.read_bytes()):
                    yield path
