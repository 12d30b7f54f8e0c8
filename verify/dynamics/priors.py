"""Class priors, typed or from a table as people save it.

A file holds the numbers in one column or one row, or is pandas' printed `value_counts()`. It may
have titles, a header, `#` comments and class names, with commas, semicolons, tabs, bars or spaces
between cells, in UTF-8, UTF-16 or a Windows encoding. Of several numeric columns, the one with a
name such as `count` or `share` is used. A number that is the sum of the others is left out if it is
labelled as a total or is the shares' 100%; else you get a warning. A file that can be read in two
ways is refused, with the fix.
"""

import csv
import io
import os
import re
from fractions import Fraction
from itertools import zip_longest
from pathlib import Path

from certiform.verify.dynamics.problem import MAX_CLASSES
from certiform.verify.dynamics.shares import Cell, Priors, to_priors
from certiform.verify.errors import InputError
from certiform.verify.files import read_text, table_encoding

MAX_FILE_BYTES = 9_000_000
MAX_CELLS = 1_000_000
_AGREEMENT = Fraction(1, 200)
_WHOLE_LINE = "\x1f"
# Stand-ins for a missing number count as numbers, to be refused and not skipped as a heading.
_MISSING = r"[-+]?(nan|inf|infinity|n/?a|null|none|[-–?]|\.\.+|#n/a|#\S+[!?])"
_is_number = re.compile(rf"(?i)[-+−(]?[.,]?\d[-+−\d.,/%e\s'’_)]*|{_MISSING}").fullmatch
_VALUE_NAME = re.compile(
    r"(?i)(?<![a-z])(priors?|p|prob\w*|shares?|proportions?|fractions?|percent\w*|pct|freq\w*"
    r"|counts?|n|samples|examples|images|size|weights?|support)(?![a-z])|%"
)
_LABEL_NAME = re.compile(
    r"(?i)(class|label|category|digit|target)[ _]?(number)?"
    r"|(\w+[ _]|class|label)?(id|index|no\.?)|[yc#]"
)
_NOT_DATA = re.compile(
    rf'(?im)^ *((?!{_MISSING}$|#[,;\t|]\w)#.*|```\w*|"?sep=."?)$|[\ufeff\u200b\x1a]'
)
_PANDAS_FOOTER = re.compile(r"(?m)^(\w+: .*, )?dtype: \S+$")


def read_priors(typed: str | None, file: Path | None = None) -> Priors:
    """Read `file`, or else `typed`: a list of numbers, or the name of a file."""
    if (typed is None) == (file is None):
        raise InputError("Give the priors with either --priors or --priors-file.")
    if typed and (os.path.exists(typed) or re.search(r"(?i)\.[a-z]{3,4}$|[a-z][/\\]|^~/", typed)):
        file = Path(os.path.expanduser(typed))
    text = read_text(file, MAX_FILE_BYTES, table_encoding) if file else typed or ""
    try:
        return _read_table(text) if file else _read_list(text)
    except (InputError, csv.Error) as error:
        raise InputError(f"In {file or '--priors'}, {error}") from error


def _read_list(typed: str) -> Priors:
    """Semicolons separate the numbers if there are any, else commas, else spaces."""
    text = re.sub(r"\s+(?=[/%])|(?<=/)\s+", "", typed.strip().strip("[]()").strip().rstrip(",;"))
    mark = next((mark for mark in ";," if mark in text), None)
    mixed = re.search(r",\s", text) and re.search(r"\d,\d{3}\b", text)
    if mark == "," and (mixed or re.search(r",0\d|\d\s+\d", text)):
        raise InputError("the commas are ambiguous. Write 0.95,0.05 or 1000,50, or use semicolons.")
    items = enumerate(text.split(mark), 1)
    return to_priors([Cell(item.strip(), f"number {index}") for index, item in items])


def _read_table(text: str) -> Priors:
    """Commas and spaces also occur within numbers: a table that reads in two ways is refused."""
    hidden = re.findall(r"(?m)^ *(#\S.*\d)$", text)
    skipped = [f"Took {line!r:.32} for a comment." for line in hidden[:3]]
    text = _NOT_DATA.sub("", text)
    # How pandas writes a missing value in one column, and the header of a Series without a name.
    text = re.sub(r"\A([,;\t])0\n", r"\1count\n", re.sub(r'(?m)^""$', "NaN", text))
    if _PANDAS_FOOTER.search(text):  # A printed Series: each line ends with its value.
        if re.search(r"(?m)^[ .]*\.\. *$", text):
            raise InputError("pandas left rows out of this print. Save the counts with to_csv.")
        rows = [
            (line.rsplit(None, 1), f"line {n}")
            for n, line in enumerate(_PANDAS_FOOTER.sub("", text).split("\n"), 1)
        ]
        cells = [
            Cell(row[-1], place, row[0])
            for row, place in rows
            if len(row) == 2 and (place != "line 1" or _is_number(row[-1]))
        ]
        return to_priors(cells)
    readings, failures = [], []
    for delimiter in _delimiters(text):
        try:
            readings.append(_read_rows(_rows(text, delimiter)))
        except InputError as error:
            failures.append(error)
    if not readings:
        raise failures[0]
    if len({reading.values for reading in readings}) > 1:
        raise InputError(
            "it is ambiguous whether each line is one number, or a class and its count. "
            "Add a header: 'count', or 'class,count'."
        )
    return Priors(readings[0].values, (*skipped, *readings[0].notes))


def _delimiters(text: str) -> str:
    """What may separate the cells, likeliest first."""
    lines = [line.strip(" ") for line in re.sub(r'"[^"]*"', "0", text).split("\n") if line.strip()]
    numbered = [line for line in lines if re.search(r"\d", line)]
    for mark in "\t;|":
        if 2 * sum(mark in line for line in numbered) > len(numbered):
            return mark
    if not any("," in line for line in numbered):
        return " " if any(re.search(r"\d  +\d", line) for line in lines) else _WHOLE_LINE + " "
    first = next((index for index, line in enumerate(lines) if _is_number(line)), None)
    if first is None or (first > 0 and "," in lines[first - 1]):
        return ","
    columns = len(numbered) == 1 or any(re.search(r",\D|,\d\d?,", line) for line in numbered)
    return "," + _WHOLE_LINE if columns else _WHOLE_LINE + ","


def _rows(text: str, delimiter: str) -> list[list[Cell]]:
    """The rows that hold something, without a footnote set off by a blank line."""
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
    rows: list[list[Cell]] = []
    end = width = 0
    after_gap = False
    for texts in reader:
        width = max(width, len(texts))
        if (
            max(width, len(rows)) > MAX_CLASSES + 100
            or max(width * len(rows), reader.line_num) > MAX_CELLS
        ):
            raise InputError(
                f"the table is past the limit of {MAX_CLASSES:,} classes or {MAX_CELLS:,} cells."
            )
        if not "".join(texts).strip():
            after_gap = True
            continue
        rows.append([Cell(each.strip(), f"line {reader.line_num}") for each in texts])
        if _has_number(rows[-1]) or not after_gap:
            end, after_gap = len(rows), False
    return rows[:end]


def _has_number(cells: list[Cell]) -> bool:
    return any(_is_number(cell.text) for cell in cells)


def _transposed(rows: list[list[Cell]]) -> list[list[Cell]]:
    return [list(column) for column in zip_longest(*rows, fillvalue=Cell("", ""))]


def _numbers_classes(cells: list[Cell]) -> bool:
    """Whether the numbers among `cells` are 0..k−1 or 1..k, in any order."""
    texts = [cell.text for cell in cells if _is_number(cell.text)]
    return any(set(texts) == set(map(str, range(low, low + len(texts)))) for low in (0, 1))


def _read_rows(rows: list[list[Cell]]) -> Priors:
    """The priors in one row or one column, among titles, a header and labels."""
    numeric = [row for row in rows if _has_number(row)]
    if not numeric:
        raise InputError("found no numbers.")
    top = numeric[0]
    numbered = (
        len(numeric) == 2
        and sum(bool(_is_number(cell.text)) for cell in top) > 1
        and _numbers_classes(top)
    )
    if len(numeric) == 1 or (
        numbered and (len(top) > 2 or not _numbers_classes(_transposed(numeric)[0]))
    ):
        across = [row for row in rows[: rows.index(top)][-1:] if len(row) == len(top)] + numeric
        rows = _transposed(across)
        while not any(cell.text for cell in rows[-1]):
            rows.pop()
    start = next(index for index, row in enumerate(rows) if _has_number(row))
    for index, row in enumerate(rows[:start]):  # The header is the row that names the values.
        pairs = zip(row, rows[start], strict=False)
        if any(_VALUE_NAME.fullmatch(name.text) and _is_number(cell.text) for name, cell in pairs):
            start = (
                index + 1 if len(rows[start]) == 1 or any(cell.text for cell in row[1:]) else start
            )
    header, rows = rows[start - 1] if start else [], rows[start:]
    if len(header) > 1 or (header and _VALUE_NAME.fullmatch(header[0].text)):
        for row in (row for row in rows if _has_number(row[len(header) :])):
            raise InputError(
                f"{row[-1].place} has more cells than the header. Put 1,000 in quotes."
            )
    columns = _transposed(rows)
    names = [cell.text for cell in header] + [""] * len(columns)
    found = _value_columns(columns, names)
    readings = {
        index: _read_column(rows, columns[index], index, names[index]) for index in found[:3]
    }
    best = next(
        (each for each in readings.values() if "as counts" in "".join(each.notes)),
        readings[found[0]],
    )
    pairs_of_values = (
        pair
        for each in readings.values()
        for pair in zip_longest(best.values, each.values, fillvalue=Fraction(0))
    )
    if len(found) > 3 or any(abs(a - b) > min(_AGREEMENT, a / 2) for a, b in pairs_of_values):
        shown = " and ".join(f"{names[index] or index + 1!r:.32}" for index in readings)
        raise InputError(
            f"columns {shown} could each hold the priors. Keep one, or name it 'count'."
        )
    return best


def _value_columns(columns: list[list[Cell]], names: list[str]) -> list[int]:
    """The columns of numbers, without those that only label the classes."""
    filled = {
        index: [cell.text for cell in column if cell.text] for index, column in enumerate(columns)
    }
    found = [
        index
        for index, texts in filled.items()
        if 2 * len(list(filter(_is_number, texts))) >= max(1, len(texts))
        and not _LABEL_NAME.fullmatch(names[index])
    ]
    named = [index for index in found if _VALUE_NAME.search(names[index])]
    found = named or found
    while len(found) > 1 and _numbers_classes(columns[found[0]]):
        found.pop(0)
    # Beside a column of other things, 1, 2, 3 in order labels the rows.
    in_order = filled[0] == [str(row + 1) for row in range(len(columns[0]))]
    if not found or (found == [0] and in_order and not named and len(columns) > 1):
        raise InputError("found no column of priors or counts, only labels.")
    return found


def _read_column(rows: list[list[Cell]], column: list[Cell], index: int, name: str) -> Priors:
    if re.search(r"\b\d", name) and not _VALUE_NAME.search(name):  # Perhaps a mistyped number.
        raise InputError(
            f"{name!r:.32}, above {column[0].place}, is not a number. Mend it, or write 'count'."
        )
    labels = [
        " ".join(cell.text for cell in row if not _is_number(cell.text)).strip() for row in rows
    ]
    labelled = sum(map(bool, labels)) >= len(labels) - 1
    cells = []
    for row, cell, label in zip(rows, column, labels, strict=True):
        if not cell.text:
            raise InputError(f"{cell.place or row[0].place} has no number in column {index + 1}.")
        cells.append(Cell(cell.text, cell.place, label if label or labelled else None))
    values, notes = to_priors(cells)
    return Priors(values, (f"Took the numbers headed {name!r:.32}.", *notes) if name else notes)
