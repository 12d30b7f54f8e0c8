"""Finding the priors in a table, among titles, headers, labels and totals."""

import re
from dataclasses import replace
from fractions import Fraction
from itertools import zip_longest

from verify.dynamics.numerals import POINTS, quoted
from verify.dynamics.shares import Cell, Priors, exact_sum, read_numerals, to_priors
from verify.errors import InputError

Grid = list[list[Cell]]

_BLANK = Cell("", "")
# Stand-ins for a missing number count as numbers, to be refused and not skipped as a heading.
_NUMBER = re.compile(
    r"[-+−(]?[.,]?\d[-+−\d.,/%e\s'’_)]*|[-+]?(nan|inf|infinity|n/?a|null|none|[-–?]|#\S+[!?a])",
    re.IGNORECASE,
)
_VALUE_WORDS = re.compile(
    r"\b(priors?|p|prob\w*|shares?|proportions?|fractions?|percent\w*|pct|freq\w*|counts?|n"
    r"|samples|examples|images|size|weights?|support)\b|%"
)
_LABEL_NAME = re.compile(r"(class|label|category|digit|target)? ?(id|index|no|number)?|y|c|#")
_TOTAL_NAME = re.compile(r"((grand )?total|sum|all|summe|gesamt):?|", re.IGNORECASE)
_AGREEMENT = Fraction(1, 200)
_MAX_VALUE_COLUMNS = 3


def is_number(cell: Cell) -> bool:
    """Whether the cell is meant as a number, valid or not."""
    return _NUMBER.fullmatch(cell.text) is not None


def read_sheet(grid: Grid) -> Priors:
    """The priors in one row or one column of `grid`, whose rows are not blank."""
    used = {index for row in grid for index, cell in enumerate(row) if cell.text}
    left, right = min(used, default=0), max(used, default=0)
    grid = [row[left : right + 1] for row in grid]
    numeric = [row for row in grid if any(map(is_number, row))]
    if not numeric:
        raise InputError("found no numbers.")
    if _runs_across(numeric):
        above = grid[: grid.index(numeric[0])][-1:]
        names = [row for row in above if len(row) == len(numeric[0])]
        grid = _transposed(names + numeric)
    header, rows = _split_header(grid)
    _check_header(header, rows)
    columns = _transposed(rows)
    names_by_column = dict(enumerate(cell.text for cell in header))
    chosen = _value_columns(columns, names_by_column)
    readings = []
    for index in chosen[:_MAX_VALUE_COLUMNS]:
        if re.fullmatch(r"[-.,]?\d\S*", names_by_column.get(index, "")):
            read_numerals([header[index]])  # A mistyped first number is not a header.
        readings.append(_read_column(rows, columns[index], index))
    best = next((each for each in readings if "counts" in "".join(each.notes)), readings[0])
    if len(chosen) > _MAX_VALUE_COLUMNS or not all(_agree(best, each) for each in readings):
        names_shown = " and ".join(quoted(names_by_column.get(i) or str(i + 1)) for i in chosen[:3])
        raise InputError(
            f"columns {names_shown} could each hold the priors. Keep one, or name it 'count'."
        )
    if heading := names_by_column.get(chosen[readings.index(best)]):
        return replace(best, notes=(f"Took the numbers headed {quoted(heading)}.", *best.notes))
    if header:
        return replace(best, notes=(f"Took {header[0].place} for a title.", *best.notes))
    return best


def _split_header(grid: Grid) -> tuple[list[Cell], Grid]:
    """The header and the rows below it: the row that names the values, else the last of text."""
    start = next(index for index, row in enumerate(grid) if any(map(is_number, row)))
    for index in reversed(range(start)):
        pairs = zip(grid[index], grid[start], strict=False)
        if any(is_number(cell) and _VALUE_WORDS.fullmatch(_name(top.text)) for top, cell in pairs):
            if len(grid[start]) == 1 or any(cell.text for cell in grid[index][1:]):
                return grid[index], grid[index + 1 :]
            break
    return grid[start - 1] if start else [], grid[start:]


def _transposed(grid: Grid) -> Grid:
    return [list(column) for column in zip_longest(*grid, fillvalue=_BLANK)]


def _numbers_classes(cells: list[Cell]) -> bool:
    """Whether the numbers among `cells` are 0..k−1 or 1..k, in any order."""
    texts = [cell.text for cell in cells if is_number(cell)]
    return any(set(texts) == set(map(str, range(low, low + len(texts)))) for low in (0, 1))


def _runs_across(numeric: Grid) -> bool:
    """Whether the classes run along one row, perhaps under a row that numbers them."""
    if len(numeric) == 1:
        return True
    if len(numeric) > 2 or sum(map(is_number, numeric[0])) < 2 or not _numbers_classes(numeric[0]):
        return False
    return len(numeric[0]) > 2 or not _numbers_classes([row[0] for row in numeric])


def _name(text: str) -> str:
    return re.sub(r"[_\s.-]+", " ", text.lower()).strip()


def _check_header(header: list[Cell], rows: Grid) -> None:
    """A row wider than its header has a number that was cut at a separator."""
    is_title = len(header) == 1 and not _VALUE_WORDS.fullmatch(_name(header[0].text))
    if not header or is_title:
        return
    for row in rows:
        if any(map(is_number, row[len(header) :])):
            raise InputError(
                f"{row[-1].place} has more cells than the header. "
                "Put numbers that hold a separator in quotes."
            )


def _value_columns(columns: Grid, names: dict[int, str]) -> list[int]:
    """The columns of numbers, without those that only label the classes."""

    def is_label(index: int) -> bool:
        name = _name(names.get(index, ""))
        return name not in ("", "number") and _LABEL_NAME.fullmatch(name) is not None

    found = [
        index
        for index, column in enumerate(columns)
        if 2 * sum(map(is_number, column)) >= max(1, sum(bool(cell.text) for cell in column))
    ]
    found = [index for index in found if not is_label(index)]
    if not found:
        raise InputError("found no column of priors or counts, only labels.")
    if named := [index for index in found if _VALUE_WORDS.search(_name(names.get(index, "")))]:
        found = named
    while len(found) > 1 and _numbers_classes(columns[found[0]]):
        found.pop(0)
    # Beside a column of other things, 1, 2, 3 in order labels the rows.
    in_order = [cell.text for cell in columns[found[0]]] == [
        str(row + 1) for row in range(len(columns[0]))
    ]
    if in_order and not named and found[0] == 0 and len(columns) > 1:
        raise InputError("found no column of priors or counts, only labels.")
    return found


def _read_column(rows: Grid, column: list[Cell], index: int) -> Priors:
    for row, cell in zip(rows, column, strict=True):
        if not cell.text:
            place = cell.place or row[0].place
            raise InputError(f"{place} has no number in column {index + 1}.")
    labels = [cell.text for cell in rows[-1][:index]]
    labelled = all(any(cell.text for cell in row[:index]) for row in rows[:-1])
    if labelled and len(rows) > 2 and all(map(_TOTAL_NAME.fullmatch, labels)):
        *parts, total = read_numerals(column, POINTS)
        if abs(exact_sum(parts) - total.value) <= total.value / 100:
            priors = to_priors(column[:-1])
            return replace(priors, notes=("Left out the total at the end.", *priors.notes))
        if "total" in "".join(labels).lower():
            raise InputError(f"{column[-1].place}: the total is not the sum of the other numbers.")
    return to_priors(column)


def _agree(first: Priors, second: Priors) -> bool:
    """Whether two columns, such as counts and rounded percentages, say the same."""
    pairs = zip(first.values, second.values, strict=True)
    return len(first.values) == len(second.values) and all(
        abs(a - b) <= min(_AGREEMENT, a / 2) for a, b in pairs
    )
