"""Images as a CSV file: a label and 784 pixels a row."""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import BinaryIO

import numpy as np
from numpy.typing import NDArray

from certiform.verify.errors import InputError
from certiform.verify.experiments.datasets.published import Bytes
from certiform.verify.experiments.datasets.streams import (
    CLASSES,
    MAX_IMAGES,
    PIXELS,
    as_bytes,
    first_bytes,
    incomplete,
    opened,
)
from certiform.verify.files import table_encoding

_MAX_LINE = 100_000
_MAX_TITLE_LINES = 20
_CHUNK = 1_000
_LABEL_NAMES = {"label", "labels", "class", "digit", "target", "y"}
_Line = tuple[int, str]


@dataclass(frozen=True)
class _Layout:
    """How a file's rows are written. `columns` has the label's place, then the pixels'."""

    delimiter: str | None
    has_header: bool = False
    width: int = 1 + PIXELS
    columns: Sequence[int] = range(1 + PIXELS)


def read_csv(path: Path) -> tuple[Bytes, Bytes]:
    """The images and the labels. The label comes first, unless a header puts it elsewhere."""
    images, labels = [], []
    with opened(path, path) as stream:
        lines = _lines(stream, path)
        wide = (line for line in islice(lines, _MAX_TITLE_LINES) if _delimiters(line[1]))
        top = next(wide, None)
        if top is None:
            raise InputError(f"{path} has no row of a label and {PIXELS} pixels.")
        layout = _layout(top[1])
        rows = lines if layout.has_header else chain([top], lines)
        while chunk := list(islice(rows, _CHUNK)):
            values = _numbers(chunk, layout, path)
            labels.append(as_bytes(values[:, 0], "labels", path))
            images.append(as_bytes(values[:, 1:], "images", path))
    if not images:
        raise InputError(f"{path} holds no images.")
    _refuse_labels_last(images[0][:, -1, -1], labels[0], path)
    return np.concatenate(images), np.concatenate(labels)


def _lines(stream: BinaryIO, path: Path) -> Iterator[_Line]:
    """The lines that hold something, with their numbers."""
    encoding = table_encoding(first_bytes(stream))
    text = io.TextIOWrapper(stream, encoding, errors="replace")
    for number, line in enumerate(iter(lambda: text.readline(_MAX_LINE), ""), 1):
        if len(line) == _MAX_LINE or number > MAX_IMAGES:
            raise InputError(
                f"{path} is past the limit of {MAX_IMAGES:,} lines of {_MAX_LINE:,} characters."
            )
        if line.strip(' ,;|"\t\n\x1a\ufeff'):
            yield number, line.lstrip("\ufeff").rstrip(" ,;|\t\n")


def _delimiters(line: str) -> list[str]:
    """The characters that cut `line` into enough cells to be a row of pixels."""
    return [mark for mark in "\t;|, " if line.count(mark) >= PIXELS // 2]


def _cells(line: str, delimiter: str | None) -> list[str]:
    cells = next(csv.reader([line], delimiter=delimiter)) if delimiter else line.split()
    return [cell.strip() for cell in cells]


def _layout(top: str) -> _Layout:
    """Work out the layout from the first wide row."""
    mark = _delimiters(top)[0]
    delimiter = None if mark == " " else mark
    names = [cell.lower() for cell in _cells(top, delimiter)]
    words = sum(not re.fullmatch(r"[-+\d.,e]+", name) for name in names)
    counts_up = any(name == str(PIXELS - 1) for name in names[-2:])
    if words < PIXELS // 2 and not counts_up and not _LABEL_NAMES.intersection(names):
        return _Layout(delimiter)
    label = next((column for column, name in enumerate(names) if name in _LABEL_NAMES), None)
    if label is None:
        label = int(names[0] == "")  # pandas leaves the column of row numbers unnamed.
    # Pixels named like pixel12 or 3x4 are put in order, and any other column is left out.
    numbered = sorted(
        ([int(digits) for digits in re.findall(r"[0-9]{1,4}", name)], column)
        for column, name in enumerate(names)
        if column != label and re.fullmatch(r"[a-z_ ]*([0-9]+[a-z_]*)+", name[:12])
    )
    pixels = [column for _, column in numbered]
    if len(pixels) != PIXELS:
        pixels = [column for column in range(len(names)) if column != label]
    if len(pixels) != PIXELS:
        return _Layout(delimiter, True)
    return _Layout(delimiter, True, len(names), [label, *pixels])


def _numbers(chunk: list[_Line], layout: _Layout, path: Path) -> NDArray[np.float32]:
    """Parse rows in one call; only if that fails, look for the cell at fault."""
    width, has_extras = layout.width, layout.width > len(layout.columns)
    texts = [line if layout.delimiter == "," else line.replace(",", ".") for _, line in chunk]
    try:
        values = np.loadtxt(
            texts,
            np.float32,
            comments=None,
            delimiter=layout.delimiter,
            quotechar='"',
            ndmin=2,
            usecols=layout.columns if has_extras else None,
        )
    except ValueError:
        values = np.empty((0, 0), np.float32)
    if values.shape == (len(chunk), 1 + PIXELS):
        return values if has_extras else values[:, layout.columns]
    for (number, _), text in zip(chunk, texts, strict=True):
        cells = _cells(text, layout.delimiter)
        if len(cells) != width:
            found = f"line {number} has {len(cells)} values, not a label and {PIXELS} pixels"
            cut = len(cells) < width and number == chunk[-1][0]
            raise incomplete(path, found) if cut else InputError(f"In {path}, {found}.")
        for cell in (cells[column] for column in layout.columns):
            if not re.fullmatch(r"[-+]?[0-9]+\.?[0-9]*([eE][-+]?[0-9]+)?", cell):
                raise InputError(f"In {path}, line {number}: {cell[:20]!r} is not a number.")
    raise InputError(f"In {path}, the rows from line {chunk[0][0]} on are not plain numbers.")


def _refuse_labels_last(last_pixels: Bytes, labels: Bytes, path: Path) -> None:
    """With its labels last, a file would read as all class 0, the colour of the corner pixel."""
    like_labels = last_pixels.max() < CLASSES and (last_pixels > 0).mean() > 0.5
    if like_labels and (labels == 0).mean() > 0.9:
        raise InputError(
            f"{path} seems to have its labels in the last column. "
            "Put them first, or add a header that calls their column 'label'."
        )
