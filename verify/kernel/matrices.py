"""Matrices of exact numbers and balls, as rows. None is empty."""

from collections.abc import Callable, Iterable, Mapping
from functools import cmp_to_key, reduce
from itertools import chain, combinations
from typing import Any, TypeAlias

from certiform.verify.kernel import numbers
from certiform.verify.kernel.numbers import Number, UndefinedError, UnknownError, exact, whole

Matrix: TypeAlias = tuple[tuple[Number, ...], ...]


def shape(matrix: Matrix) -> tuple[int, ...]:
    """Rows and columns; and more numbers than two, if the rows differ in length."""
    return len(matrix), *{len(row) for row in matrix}


def is_matrix(value: Any, rows: int, columns: int) -> bool:
    nested = isinstance(value, tuple) and all(isinstance(row, tuple) for row in value)
    fits = nested and shape(value) == (rows, columns)
    return fits and all(isinstance(entry, Number) for row in value for entry in row)


def sparse(rows: int, columns: int, entries: Mapping[tuple[int, int], Number]) -> Matrix:
    """Zero but for the entries, whose places count from 1."""
    return tuple(
        tuple(entries.get((row, column), exact(0)) for column in range(1, columns + 1))
        for row in range(1, rows + 1)
    )


def entrywise(function: Callable[..., Number], *matrices: Matrix) -> Matrix:
    return tuple(tuple(map(function, *rows)) for rows in zip(*matrices, strict=True))


def reshaped(matrix: Matrix, columns: int) -> Matrix:
    """The same entries, row by row, in rows of this length."""
    entries = tuple(chain(*matrix))
    return tuple(entries[at : at + columns] for at in range(0, len(entries), columns))


def transpose(matrix: Matrix) -> Matrix:
    return tuple(zip(*matrix, strict=True))


def _dot(one: Iterable[Number], other: Iterable[Number]) -> Number:
    return numbers.bounded(numbers.total(*(a * b for a, b in zip(one, other, strict=True))))


def dot(one: Matrix, other: Matrix) -> Number:
    return _dot(chain(*one), chain(*other))


def scaled(factor: Number | int, matrix: Matrix) -> Matrix:
    return entrywise(lambda entry: numbers.bounded(factor * entry), matrix)


def plus(left: Matrix, factor: Number | int, right: Matrix) -> Matrix:
    return _total(left, scaled(factor, right))


def _total(*parts: Matrix) -> Matrix:
    return entrywise(numbers.total, *parts)


def times(*factors: Matrix) -> Matrix:
    return reduce(lambda left, right: _moment(left, transpose(right)), factors)


def _moment(left: Matrix, right: Matrix) -> Matrix:
    return tuple(tuple(_dot(one, other) for other in right) for one in left)


def orthogonal_power(matrix: Matrix, exponent: Number) -> Matrix | None:
    """`svd_power`, if the rows or the columns are orthogonal: their lengths are singular values."""

    def powered(row: tuple[Number, ...]) -> tuple[Number, ...]:
        square = _dot(row, row)
        factor = numbers.power(square, (exponent - 1) / 2) if numbers.sign(square) else exact(0)
        return tuple(factor * entry for entry in row)

    def is_orthogonal(rows: Matrix) -> bool:
        return all(numbers.signs(_dot(*pair)) == {0} for pair in combinations(rows, 2))

    if is_orthogonal(matrix):
        return tuple(map(powered, matrix))
    if is_orthogonal(columns := transpose(matrix)):
        return transpose(tuple(map(powered, columns)))
    return None


def identity(size: int) -> Matrix:
    return sparse(size, size, {(at, at): exact(1) for at in range(1, size + 1)})


def _completion(matrix: Matrix) -> Matrix:
    """Lengths are divided out last, so that exact columns are known to be dependent or not."""
    basis: list[tuple[Number, ...]] = []
    for vector in (*transpose(matrix), *identity(len(matrix))):
        rest = vector
        for earlier in basis:
            share = _dot(rest, earlier) / _dot(earlier, earlier)
            rest = tuple(numbers.bounded(a - share * b) for a, b in zip(rest, earlier, strict=True))
        if len(basis) < len(matrix) and numbers.sign(_dot(rest, rest)):
            basis.append(rest)
    lengths = (numbers.power(_dot(each, each), exact(1) / 2) for each in basis)
    return transpose(tuple(tuple(a / n for a in b) for b, n in zip(basis, lengths, strict=True)))


def _sorting(matrix: Matrix) -> Matrix:
    def compare(one: int, other: int) -> int:
        return numbers.sign(matrix[other][other] - matrix[one][one])

    units = identity(len(matrix))
    return transpose(tuple(units[at] for at in sorted(range(len(matrix)), key=cmp_to_key(compare))))


def _entry(matrix: Matrix, row: Number, column: Number) -> Number:
    if not (1 <= whole(row) <= len(matrix) and 1 <= whole(column) <= len(matrix[0])):
        raise UndefinedError("an entry that does not exist")
    return matrix[whole(row) - 1][whole(column) - 1]


def _power(matrix: Matrix, exponent: Number) -> Matrix:
    if whole(exponent) < 0:
        raise UndefinedError("a negative power of a matrix")
    if whole(exponent).bit_length() > 64:
        raise UnknownError("an exponent is out of range")
    result = identity(len(matrix))
    for digit in f"{whole(exponent):b}":
        result = times(result, result, matrix) if digit == "1" else times(result, result)
    return result


def _cleared(row: tuple[Number, ...], pivot: tuple[Number, ...], at: int) -> tuple[Number, ...]:
    return plus((row,), -row[at] / pivot[at], (pivot,))[0]


def inverse(matrix: Matrix) -> Matrix:
    """By Gauss and Jordan's elimination."""
    size = len(matrix)
    waiting = [row + unit for row, unit in zip(matrix, identity(size), strict=True)]
    done: list[tuple[Number, ...]] = []
    for at in range(size):
        waiting.sort(key=lambda row: 0 in numbers.signs(row[at]))
        if not any(numbers.sign(row[at]) for row in waiting):
            raise UndefinedError("the inverse of a singular matrix")
        pivot, *others = waiting
        waiting = [_cleared(row, pivot, at) for row in others]
        done = [*(_cleared(row, pivot, at) for row in done), *scaled(1 / pivot[at], (pivot,))]
    return tuple(row[size:] for row in done)


def is_symmetric(matrix: Matrix) -> bool:
    pairs = combinations(range(len(matrix)), 2)
    return not any(numbers.sign(matrix[i][j] - matrix[j][i]) for i, j in pairs)


def is_psd(matrix: Matrix, strictly: bool = False) -> bool:
    """Whether it is symmetric, with no negative eigenvalue; if `strictly`, with no zero either."""
    if not is_symmetric(matrix):
        return False
    rows = list(matrix)
    while rows:
        pivot, *rows = rows
        sign = numbers.sign(pivot[0])
        if sign < 0 or (sign == 0 and (strictly or any(map(numbers.sign, pivot)))):
            return False
        rows = [(_cleared(row, pivot, 0) if sign else row)[1:] for row in rows]
    return True


def _trace(matrix: Matrix) -> Number:
    return numbers.total(*(row[at] for at, row in enumerate(matrix)))


def _norm2(matrix: Matrix) -> Number:
    return dot(matrix, matrix)


def _signs(matrix: Matrix) -> Matrix:
    return entrywise(lambda entry: exact(numbers.sign(entry)), matrix)


OPERATIONS: Mapping[str, Callable[..., object]] = {
    "matrix_add": _total,
    "matrix_mul": times,
    "matrix_power": _power,
    "scale": scaled,
    "transpose": transpose,
    "inverse": inverse,
    "moment": _moment,
    "trace": _trace,
    "dot": dot,
    "norm2": _norm2,
    "entry": _entry,
    "psd": is_psd,
    "completion": _completion,
    "sorting": _sorting,
    "entry_sign": _signs,
}
