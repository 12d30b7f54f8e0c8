"""Random exact values: small, often special, and for matrices often orthonormal."""

from random import Random
from typing import Any

from flint import fmpq

from certiform.verify.checking.certificates.spot import chance, matrices, series
from certiform.verify.checking.certificates.spot.classes import Bounds, Drawn
from certiform.verify.checking.certificates.spot.matrices import Matrix
from certiform.verify.checking.certificates.spot.meaning import Cell
from certiform.verify.checking.certificates.spot.series import ONE, ZERO


def draw(random: Random, cell: Cell) -> Any:
    if cell.kind == "chance":
        return random.sample(chance.TABLE_DRAWS, random.choice([0, 1, 1, 1, 2, 2]))
    if cell.kind == "map":
        return member(random, cell, Bounds(random.choice([-ONE, ZERO, ONE])))
    if cell.kind == "matrix":
        return _matrix(random, cell.shape)
    if cell.kind == "integer":
        return fmpq(random.choice([-2, -1, 0, 0, 1, 1, 1, 2, 2, 2, 2, 3, 3, 3, 4, 5]))
    return real(random)


def real(random: Random) -> fmpq:
    if random.random() < 0.25:
        return fmpq(random.choice([0, 0, 1, 1, -1, 2]))
    size = fmpq(random.randint(1, 12), random.choice([1, 2, 3, 4, 5, 8, 12, 20, 100]))
    return -size if random.random() < 0.25 else size


def member(random: Random, cell: Cell, asked: Bounds) -> Drawn:
    """Of the class, and often at its edge. Most are not quadratic, and have a kink if they may."""
    [size] = cell.shape

    def column(*choices: fmpq) -> Matrix:
        return matrices.filled((size, 1), lambda r, c: random.choice(choices))

    low = _rational_above(asked.low)
    high = low + abs(real(random)) if asked.high is None else -_rational_above(-asked.high)
    turn = ZERO
    if asked.is_map and not asked.is_cocoercive:
        turn = high * random.choice([ZERO, ZERO, ONE / 2, ONE])
        low, high = max(low, turn - high), high - turn
    curvatures = low, high, (low + high) / 2
    inner, basis = column(*curvatures), orthogonal(random, size)
    if asked.is_quadratic or random.random() < 0.25:
        return Drawn(basis, column(ZERO), inner, inner, column(ZERO), ZERO, turn, ONE)
    centre, slope = column(ZERO, ZERO, ONE, -ONE / 2), column(ZERO, ONE, -ONE)
    kink = abs(real(random)) if asked.high is None else ZERO
    return Drawn(basis, centre, inner, column(*curvatures), slope, kink, turn, abs(real(random)))


def _rational_above(x: series.Number) -> fmpq:
    return x if isinstance(x, fmpq) else (series.floor(x * fmpq(1024)) + 1) / 1024


def orthogonal(random: Random, size: int) -> Matrix:
    """A reflection, which is rational, with its rows shuffled."""
    normal = matrices.filled((size, 1), lambda r, c: fmpq(random.randint(-2, 2)))
    result = matrices.identity((size, size))
    if length := sum((x * x for x in normal.flat), ZERO):
        result = result - matrices.product(normal, normal.T) * (2 / length)
    return result[random.sample(range(size), size)]


def _matrix(random: Random, shape: tuple[int, ...]) -> Matrix:
    style = random.choice(["any", "any", "orthonormal", "orthonormal", "orthogonal", "identity"])
    if style == "any" or 0 in shape:
        return matrices.filled(shape, lambda r, c: fmpq(random.randint(-4, 4), 2))
    if style == "identity":
        return matrices.identity(shape)
    rows, columns = shape
    result = orthogonal(random, max(shape))[:rows, :columns]
    if style == "orthogonal":
        return result * matrices.filled((1, columns), lambda r, c: fmpq(random.randint(1, 6), 2))
    return result
