"""Matrices of exact numbers and balls, as rows. None is empty."""

from collections.abc import Callable, Iterable, Mapping
from functools import cmp_to_key, reduce
from itertools import combinations
from typing import TypeAlias

from certiform.verify.kernel import numbers
from certiform.verify.kernel.numbers import Number, UnknownError, exact

Matrix: TypeAlias = tuple[tuple[Number, ...], ...]


def shape(matrix: Matrix) -> tuple[int, ...]:
    """Rows and columns; and more numbers than two, if the rows differ in length."""
    return len(matrix), *{len(row) for row in matrix}


def sparse(rows: int, columns: int, entries: Mapping[tuple[int, int], Number]) -> Matrix:
    """Zero but for the entries, whose places count from 1."""
    return tuple(
        tuple(entries.get((row, column), exact(0)) for column in range(1, columns + 1))
        for row in range(1, rows + 1)
    )


def entrywise(function: Callable[..., Number], *matrices: Matrix) -> Matrix:
    return tuple(tuple(map(function, *rows)) for rows in zip(*matrices, strict=True))


def transpose(matrix: Matrix) -> Matrix:
    return tuple(zip(*matrix, strict=True))


def _dot(one: Iterable[Number], other: Iterable[Number]) -> Number:
    return numbers.total(*(a * b for a, b in zip(one, other, strict=True)))


def _moment(left: Matrix, right: Matrix) -> Matrix:
    return tuple(tuple(_dot(one, other) for other in right) for one in left)


def _svd_power(matrix: Matrix, exponent: Number) -> Matrix:
    """Exact where the rows, or the columns, are orthogonal: their lengths are singular values."""

    def scaled(row: tuple[Number, ...]) -> tuple[Number, ...]:
        square = _dot(row, row)
        factor = numbers.power(square, (exponent - 1) / 2) if numbers.sign(square) else exact(0)
        return tuple(factor * entry for entry in row)

    def is_orthogonal(rows: Matrix) -> bool:
        return all(numbers.signs(_dot(*pair)) == {0} for pair in combinations(rows, 2))

    if is_orthogonal(matrix):
        return tuple(map(scaled, matrix))
    if is_orthogonal(columns := transpose(matrix)):
        return transpose(tuple(map(scaled, columns)))
    raise UnknownError("the SVD of this matrix is not known exactly")


def _standard_basis(size: int) -> Matrix:
    return sparse(size, size, {(at, at): exact(1) for at in range(1, size + 1)})


def _completion(matrix: Matrix) -> Matrix:
    """Lengths are divided out last, so that exact columns are known to be dependent or not."""
    basis: list[tuple[Number, ...]] = []
    for vector in (*transpose(matrix), *_standard_basis(len(matrix))):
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

    units = _standard_basis(len(matrix))
    return transpose(tuple(units[at] for at in sorted(range(len(matrix)), key=cmp_to_key(compare))))


OPERATIONS: Mapping[str, Callable[..., object]] = {
    "matrix_add": lambda *parts: entrywise(numbers.total, *parts),
    "matrix_mul": lambda *factors: reduce(lambda a, b: _moment(a, transpose(b)), factors),
    "scale": lambda factor, matrix: entrywise(lambda entry: factor * entry, matrix),
    "transpose": transpose,
    "moment": _moment,
    "trace": lambda matrix: numbers.total(*(row[at] for at, row in enumerate(matrix))),
    "norm2": lambda matrix: numbers.total(*(_dot(row, row) for row in matrix)),
    "svd_power": _svd_power,
    "completion": _completion,
    "sorting": _sorting,
    "entry_sign": lambda matrix: entrywise(lambda entry: exact(numbers.sign(entry)), matrix),
}
