"""Under GitHub Actions, a failure in a .tex file is also shown on its line."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from certiform.verify.checking.results import Result

_IN_MESSAGE = {ord(each): f"%{ord(each):02X}" for each in "%\r\n"}
_IN_PROPERTY = {ord(each): f"%{ord(each):02X}" for each in "%\r\n:,"}


def annotations(results: Iterable[Result]) -> Iterator[str]:
    """The workflow commands to print, one a line."""
    if os.environ.get("GITHUB_ACTIONS") != "true":
        return
    for result in results:
        if result.origin and result.place and not result.as_expected:
            _, *findings = (line.strip() for line in result.entry())
            verdict = f"{result.id} is {result.verdict}, but expected {result.expected}"
            message = "\n".join([verdict, *findings]).translate(_IN_MESSAGE)
            file = _in_repository(result.origin.file).translate(_IN_PROPERTY)
            yield f"::error file={file},line={result.origin.line},title=certiform::{message}"


def _in_repository(file: str) -> str:
    root, path = Path(os.environ.get("GITHUB_WORKSPACE", ".")).resolve(), Path(file).resolve()
    return path.relative_to(root).as_posix() if path.is_relative_to(root) else file
