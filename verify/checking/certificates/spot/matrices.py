"""Matrices of exact numbers, balls or series. A matrix may be empty."""

from collections.abc import Callable
from typing import Any

import numpy as np
from flint import fmpq, fmpq_mat
from numpy.typing import NDArray

from certiform.verify.checking.certificates.spot.series import (
    MAX_BITS,
    MAX_EXPONENT,
    ONE,
    ZERO,
    Number,
    UndefinedError,
    UnknownError,
    power,
    short,
    sign,
    whole,
)

Matrix = NDArray[Any]

MAX_EIGENVALUES = 6


def filled(shape: tuple[int, ...], entry: Callable[[int, int], Number]) -> Matrix:
    """`entry` takes a row and a column, which count from 1."""
    rows, columns = shape
    cells = [entry(r, c) for r in range(1, rows + 1) for c in range(1, columns + 1)]
    return np.array(cells, dtype=object).reshape(shape)


def identity(shape: tuple[int, ...]) -> Matrix:
    return filled(shape, lambda r, c: ONE if r == c else ZERO)


def mapped(function: Callable[[Number], Number], matrix: Matrix) -> Matrix:
    return np.array([function(x) for x in matrix.flat], dtype=object).reshape(matrix.shape)


def scaled(factor: Number, matrix: Matrix) -> Matrix:
    return mapped(lambda x: short(factor * x), matrix)


def dot(left: Matrix, right: Matrix) -> Number:
    return sum((left * right).flat, ZERO)


def product(left: Matrix, right: Matrix) -> Matrix:
    if not left.size:
        return filled((len(left), len(right.T)), lambda r, c: ZERO)
    return mapped(short, left @ right)


def svd_power(matrix: Matrix, exponent: Number) -> Matrix:
    """f(AAᵀ)·A, where f(s²) is s^(e - 1) and f(0) is 0, by interpolation at the eigenvalues."""
    if not matrix.size:
        return matrix
    gram = product(matrix, matrix.T)
    if not all(isinstance(x, fmpq) for x in gram.flat):
        raise UnknownError
    if len(gram) * max(x.height_bits() for x in gram.flat) > MAX_BITS:
        raise UnknownError
    # FLINT's `minpoly` is wrong for some entries of about 63 bits.
    _, factors = fmpq_mat(gram.tolist()).charpoly().factor()
    if sum(factor.degree() for factor, _ in factors) > MAX_EIGENVALUES:
        raise UnknownError
    eigenvalues = []
    for factor, _ in factors:
        if factor.degree() == 1:
            constant, leading = factor.coeffs()
            eigenvalues.append(-constant / leading)
        else:
            eigenvalues += [root.real for root, _ in factor.complex_roots()]
    result = filled(matrix.shape, lambda r, c: ZERO)
    for own in eigenvalues:
        if own == 0:
            continue
        part = matrix * power(own, (exponent + -ONE) * fmpq(1, 2))
        for other in eigenvalues:
            if other is not own:
                part = (product(gram, part) - part * other) * (ONE / (own - other))
        result = result + part
    return result


def completion(matrix: Matrix) -> Matrix:
    """Gram-Schmidt, by a projector onto what the vectors so far leave out."""
    if not all(isinstance(x, fmpq) for x in matrix.flat):
        raise UnknownError
    shape = len(matrix), len(matrix)
    projector, columns = identity(shape), []
    for vector in (*matrix.T, *identity(shape)):
        rest = product(projector, vector.reshape(len(matrix), 1))
        if square := sum((x * x for x in rest.flat), ZERO):
            projector = projector - product(rest, rest.T) * (ONE / square)
            columns.append(rest * power(square, fmpq(-1, 2)))
    return filled(shape, lambda r, c: columns[c - 1][r - 1, 0])


def sorting(matrix: Matrix) -> Matrix:
    """An entry's place is one more than the number of entries that go before it."""
    entries = dict(enumerate(matrix.diagonal(), start=1))

    def goes_before(one: int, other: int) -> bool:
        side = sign(entries[one] + -entries[other])
        return side > 0 or (side == 0 and one < other)

    ahead = {r: [each for each in entries if each != r and goes_before(each, r)] for r in entries}
    return filled(matrix.shape, lambda r, c: ONE if c == len(ahead[r]) + 1 else ZERO)


def entry(matrix: Matrix, row: Number, column: Number) -> Any:
    place = whole(row) - 1, whole(column) - 1
    if not all(0 <= at < size for at, size in zip(place, matrix.shape, strict=True)):
        raise UndefinedError
    return matrix[place]


def matrix_power(matrix: Matrix, exponent: Number) -> Matrix:
    if (count := whole(exponent)) < 0:
        raise UndefinedError
    if count > MAX_EXPONENT:
        raise UnknownError
    if count == 0:
        return identity(matrix.shape)
    half = matrix_power(product(matrix, matrix), fmpq(count // 2))
    return product(half, matrix) if count % 2 else half


def inverse(matrix: Matrix) -> Matrix:
    _, determinant, adjugate = invariants(matrix)
    return scaled(power(determinant, -ONE), adjugate)


def is_psd(matrix: Matrix, strictly: bool = False) -> bool:
    if any(sign(x) for x in (matrix + -matrix.T).flat):
        return False
    sums, _, _ = invariants(matrix)
    return all(sign(x) > 0 if strictly else sign(x) >= 0 for x in sums)


def invariants(matrix: Matrix) -> tuple[list[Number], Number, Matrix]:
    """The sums of the principal minors of each size, the determinant, and the adjugate.

    By Faddeev and LeVerrier's recurrence.
    """
    sums, adjugate = list[Number](), identity(matrix.shape)
    last: Number = ONE
    so_far = filled(matrix.shape, lambda r, c: ZERO)
    for size in range(1, len(matrix) + 1):
        adjugate = scaled(last, identity(matrix.shape)) + -so_far
        so_far = product(matrix, adjugate)
        last = sum(so_far.diagonal(), ZERO) * fmpq(1, size)
        sums.append(last)
    return sums, last, adjugate
