"""Says where a failure is: in a line that editors jump to, and to GitHub Actions."""

import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from certiform.verify.checking.results import Result
    from certiform.verify.review.findings import Review

_IN_MESSAGE = {ord(each): f"%{ord(each):02X}" for each in "%\r\n"}
_IN_PROPERTY = {ord(each): f"%{ord(each):02X}" for each in "%\r\n:,"}
_PLACE = re.compile(r"(.+?\.\w+)(?::(\d+))?(?::(\d+))?[:, ]")
_TOML_PLACE = re.compile(r"\(at line (\d+), column (\d+)\)")


def failure_line(result: "Result") -> str:
    """FILE:LINE:COLUMN: and the surprise. Empty if there is none, or if it stands in no file."""
    if result.as_expected or not (result.origin and result.origin.file):
        return ""
    origin = result.origin
    return f"{origin.file}:{origin.line}:{origin.column}: {_surprise(result)}"


def annotations(results: Iterable["Result"]) -> Iterator[str]:
    """Under GitHub Actions, the workflow commands to print, one a line."""
    for result in results:
        if result.origin and failure_line(result):
            _, *findings = (line.strip() for line in result.entry())
            message, origin = "\n".join([_surprise(result), *findings]), result.origin
            yield from _annotation(message, origin.file, origin.line, origin.column)


def suspect_annotations(review: "Review") -> Iterator[str]:
    """Likewise for a review, unless its files are in an archive."""
    for each in () if review.is_unpacked else review.suspects:
        at = each.entry.at
        yield from _annotation(f"suspect: {review.told(each)}", at.source.name, at.line, at.column)


def error_annotations(message: str) -> Iterator[str]:
    """Likewise for bad input, at the place that its message starts with, if any."""
    if not ((place := _PLACE.match(message)) and os.path.isfile(place[1])):
        return _annotation(message)
    inner = None if place[2] else _TOML_PLACE.search(message)
    line, column = (inner or place).groups("0")[-2:]
    return _annotation(message, place[1], int(line), int(column))


def _surprise(result: "Result") -> str:
    return f"{result.id} is {result.verdict}, but expected {result.expected}"


def _annotation(message: str, file: str = "", line: int = 0, column: int = 0) -> Iterator[str]:
    if os.environ.get("GITHUB_ACTIONS") == "true":
        file = file and _in_repository(file).translate(_IN_PROPERTY)
        fields = {"file": file, "line": line, "col": column, "title": "certiform"}
        properties = ",".join(f"{key}={value}" for key, value in fields.items() if value)
        yield f"::error {properties}::{message.translate(_IN_MESSAGE)}"


def _in_repository(file: str) -> str:
    root, path = Path(os.environ.get("GITHUB_WORKSPACE", ".")).resolve(), Path(file).resolve()
    return path.relative_to(root).as_posix() if path.is_relative_to(root) else file
