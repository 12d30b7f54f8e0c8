"""Small exact matrices, of the kinds that hypotheses ask for and that claims fail at."""

from collections.abc import Sequence
from random import Random

from flint import fmpq, fmpq_mat

SMALL = tuple(map(fmpq, (0, 0, 1, 1, 1, -1, -1, 2, -2, 3)))
SIZES = tuple(fmpq(*pair) for pair in ((1, 2), (1, 4), (1, 10), (1, 100), (2, 1), (10, 1), (-1, 1)))


def diagonal(values: Sequence[fmpq], rows: int, columns: int) -> fmpq_mat:
    return fmpq_mat([[values[i] if i == j else 0 for j in range(columns)] for i in range(rows)])


def identity(size: int) -> fmpq_mat:
    return diagonal([fmpq(1)] * size, size, size)


def plain(random: Random, rows: int, columns: int) -> fmpq_mat:
    return fmpq_mat(rows, columns, random.choices(SMALL, k=rows * columns))


def orthogonal(random: Random, size: int) -> fmpq_mat:
    """A product of at most two reflections."""
    result = identity(size)
    for _ in range(random.choice((0, 1, 1, 2))):
        normal = plain(random, size, 1)
        if length := (normal.transpose() * normal)[0, 0]:
            result -= result * normal * normal.transpose() * (2 / length)
    return result


def orthonormal(random: Random, rows: int, columns: int) -> fmpq_mat:
    return orthogonal(random, rows) * diagonal([fmpq(1)] * rows, rows, columns)


def positive(random: Random, size: int) -> fmpq_mat:
    """Semidefinite, of any rank."""
    factor = plain(random, size, random.randint(1, size))
    return factor * factor.transpose()


def drawn(random: Random, rows: int, columns: int, marks: Sequence[fmpq]) -> fmpq_mat:
    """The `marks` are likely eigenvalues, singular values and lengths."""
    spectrum = diagonal(random.choices(marks, k=rows), rows, columns)
    kinds = ["plain", "plain", "diagonal", "rotated", "orthogonal", "rank one"]
    square = ["symmetric", "skew", "positive", "positive", "spectral", "spectral"]
    match random.choice(kinds + square if rows == columns else kinds):
        case "diagonal":
            return spectrum
        case "rotated":
            return orthogonal(random, rows) * spectrum * orthogonal(random, columns)
        case "orthogonal":
            return orthonormal(random, rows, columns)
        case "spectral":
            basis = orthogonal(random, rows)
            return basis * spectrum * basis.transpose()
        case "rank one":
            return plain(random, rows, 1) * plain(random, 1, columns)
        case "positive":
            return positive(random, rows) * random.choice((1, 1, *SIZES[:3]))
        case "symmetric" | "skew" as kind:
            half = plain(random, rows, rows)
            return half + half.transpose() * (1 if kind == "symmetric" else -1)
    return plain(random, rows, columns)


def nudged(random: Random, matrix: fmpq_mat) -> fmpq_mat:
    """Scaled, or with one entry moved; and its mirror image too, if the matrix is symmetric."""
    if random.random() < 0.25:
        return matrix * random.choice(SIZES)
    moved = fmpq_mat(matrix)
    i, j = random.randrange(matrix.nrows()), random.randrange(matrix.ncols())
    moved[i, j] += random.choice((1, -1)) * random.choice((1, *SIZES))
    if matrix == matrix.transpose() and random.random() < 0.8:
        moved[j, i] = moved[i, j]
    return moved


def solution(columns: Sequence[Sequence[fmpq]], target: Sequence[fmpq]) -> list[fmpq] | None:
    """Weights of the columns that give the target, with 0 for each that is free."""
    table, rank = fmpq_mat([list(each) for each in (*columns, target)]).transpose().rref()
    weights = [fmpq(0)] * len(columns)
    for *row, value in table.tolist()[:rank]:
        if not any(row):
            return None
        weights[row.index(1)] = value
    return weights
