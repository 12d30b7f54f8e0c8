"""Class priors, typed or from a CSV file as people save it."""

import csv
import io
import os
import re
from pathlib import Path

from verify.dynamics.numerals import quoted
from verify.dynamics.problem import MAX_CLASSES
from verify.dynamics.shares import Cell, Priors, to_priors
from verify.dynamics.sheet import Grid, is_number, read_sheet
from verify.errors import InputError

MAX_FILE_BYTES = 8 * 2**20
MAX_CELLS = 1_000_000
_MAX_SIDE = MAX_CLASSES + 100  # Room for titles, headers and totals.
_TOO_LARGE = f"the table is past the limit of {MAX_CLASSES:,} classes or {MAX_CELLS:,} cells."
_NO_DELIMITER = "\x1f"


def read_priors(typed: str | None, file: Path | None = None) -> Priors:
    """Read `file`, or else `typed`: a list of numbers, or the name of a file."""
    if file is not None and typed is None:
        return read_file(file)
    if file is not None or typed is None:
        raise InputError("Give the priors with either --priors or --priors-file.")
    path = os.path.expanduser(typed)
    if os.path.exists(path) or re.search(r"\.[a-z]{3,4}$|[a-z][/\\]", typed, re.IGNORECASE):
        return read_file(Path(path))
    try:
        return _read_list(typed)
    except InputError as error:
        raise InputError(f"In --priors, {error}") from error


def _read_list(typed: str) -> Priors:
    """Semicolons separate the numbers if there are any, else commas, else spaces."""
    text = typed.strip().strip("[]()").strip().removesuffix(",").removesuffix(";")
    if ";" in text:
        items, points = text.split(";"), ".,"
    elif "," in text:
        mixed = re.search(r",\s", text) and re.search(r"\d,\d{3}\b", text)
        if mixed or re.search(r",0\d|\d\s+\d", text):
            raise InputError(
                f"the commas in {quoted(typed)} are ambiguous. Write 0.95,0.05 or 1000,50, "
                "or put semicolons between the numbers."
            )
        items, points = text.split(","), "."
    else:
        items, points = re.sub(r"\s+(?=[/%])|(?<=/)\s+", "", text).split(), "."
    return to_priors(
        [Cell(item.strip(), f"number {index}") for index, item in enumerate(items, 1)], points
    )


def read_file(path: Path) -> Priors:
    """The priors in a text table. One that can be read in two ways is refused."""
    try:
        with path.open("rb") as stream:
            content = stream.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error
    if len(content) > MAX_FILE_BYTES:
        raise InputError(f"{path} is larger than the limit of {MAX_FILE_BYTES // 2**20} MB.")
    try:
        return _read_text(_decoded(content))
    except InputError as error:
        raise InputError(f"In {path}, {error}") from error


def _decoded(content: bytes) -> str:
    """The text, with \\n ending its lines. A wrong guess at a code page garbles only labels."""
    encodings = ["utf-8-sig", "cp1252", "latin-1"]
    if content.startswith((b"\xff\xfe", b"\xfe\xff")):
        encodings = ["utf-16"]
    elif 0 in content[:2]:
        encodings = ["utf-16-le" if content[0] else "utf-16-be"]
    for encoding in encodings:
        try:
            text = content.decode(encoding)
        except UnicodeDecodeError:
            continue
        if "\0" not in text:
            return re.sub(r"\r+\n?", "\n", re.sub("[\ufeff\u200b\x1a]", "", text))
    raise InputError("the content is not text. Save a spreadsheet as CSV first.")


def _read_text(text: str) -> Priors:
    if len(re.findall(r"\n+", text)) > _MAX_SIDE or text.count("\n") > MAX_CELLS:
        raise InputError(_TOO_LARGE)
    # Blank out comments, code fences and Excel's "sep=" line, keeping the line numbers.
    text = re.sub(r'(?im)^(#[ #].*|```\w*|"?sep=."?)$', "", text)
    # In a single column, this is how pandas writes a missing value.
    text = re.sub(r'(?m)^""$', "NaN", text)
    # And this is its header for a Series without a name.
    text = re.sub(r"\A([,;\t])0\n", r"\1count\n", text)
    readings, failures = [], []
    for delimiter in _delimiters(text):
        try:
            readings.append(read_sheet(_grid(text, delimiter)))
        except InputError as error:
            failures.append(error)
    if not readings:
        raise failures[0]
    if any(reading.values != readings[0].values for reading in readings):
        raise InputError(
            "it is ambiguous whether each line is one number, or a class and its count. "
            "Add a header: 'count', or 'class,count'."
        )
    return readings[0]


def _delimiters(text: str) -> list[str]:
    """What may separate the cells, likeliest first. Commas and spaces also occur in numbers."""
    lines = [line for line in re.sub(r'"[^"]*"', "0", text).split("\n") if line.strip()]
    numbered = [line for line in lines if re.search(r"\d", line)]
    for mark in "\t;|":
        if 2 * sum(mark in line for line in numbered) > len(numbered):
            return [mark]
    if not any("," in line for line in numbered):
        return [_NO_DELIMITER, " "]
    first = next((i for i, line in enumerate(lines) if is_number(Cell(line.strip(), ""))), None)
    if first is None or (first > 0 and "," in lines[first - 1]):
        return [","]
    columns = len(numbered) == 1 or any(re.search(r",\D|,\d\d?,", line) for line in numbered)
    return [",", _NO_DELIMITER] if columns else [_NO_DELIMITER, ","]


def _grid(text: str, delimiter: str) -> Grid:
    """The rows that hold something, without a footnote set off by a blank line."""
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
    grid: Grid = []
    end = width = 0
    after_gap = in_table = False
    try:
        for texts in reader:
            width = max(width, len(texts))
            if width > _MAX_SIDE or width * (len(grid) + 1) > MAX_CELLS:
                raise InputError(_TOO_LARGE)
            row = [Cell(each.strip(), f"line {reader.line_num}") for each in texts]
            if not any(cell.text for cell in row):
                after_gap = in_table
                continue
            grid.append(row)
            if any(map(is_number, row)):
                in_table, after_gap = True, False
            if not after_gap:
                end = len(grid)
    except csv.Error as error:
        raise InputError(f"line {reader.line_num} is not valid CSV: {error}.") from error
    return grid[:end]
