"""Norms, eigenvalues and singular values. A norm is one of `NORMS`."""

from collections.abc import Callable
from functools import reduce
from typing import Any

from flint import acb_mat, arb, fmpq, fmpq_poly

from certiform.verify.checking.certificates.spot import matrices
from certiform.verify.checking.certificates.spot.matrices import Matrix, dot, mapped, product
from certiform.verify.checking.certificates.spot.series import (
    MAX_BITS,
    ONE,
    ZERO,
    Number,
    UndefinedError,
    UnknownError,
    power,
    sign,
    whole,
)

NORMS = "1", "op", "2", "nuc", "oo"
"""Each stands opposite its dual. A search takes a name of a norm for an integer that picks one."""
MAX_SIZE = 16
_HALF = fmpq(1, 2)


def eigenvalues(symmetric: Matrix) -> list[Any]:
    """In falling order. Rational ones of a rational matrix are exact."""
    if len(symmetric) > MAX_SIZE or not all(isinstance(x, fmpq | arb) for x in symmetric.flat):
        raise UnknownError
    if all(isinstance(x, fmpq) and x.height_bits() < MAX_BITS // MAX_SIZE for x in symmetric.flat):
        sums, _, _ = matrices.invariants(-symmetric)
        found: list[Any] = []
        for factor, count in fmpq_poly([*reversed(sums), ONE]).factor()[1]:
            roots = (root.real for root, _ in factor.complex_roots())
            found += count * ([-factor[0] / factor[1]] if factor.degree() == 1 else [*roots])
        ranks = (sum(sign(b + -a) > 0 for b in found if b is not a) for a in found)
        return [found[at] for _, at in sorted((rank, at) for at, rank in enumerate(ranks))]
    balls = [each.real for each in acb_mat(symmetric.tolist()).eig(multiple=True, nonstop=True)]
    if not all(each.is_finite() for each in balls):
        raise UnknownError
    radius = max(each.rad() for each in balls)
    return [arb(centre, radius) for centre in sorted((x.mid() for x in balls), reverse=True)]


def _root(x: Any) -> Any:
    return x.nonnegative_part().sqrt() if isinstance(x, arb) else power(x, _HALF)


def _singular_values(matrix: Matrix) -> list[Any]:
    return [*map(_root, eigenvalues(product(matrix.T, matrix))[: len(matrix)])]


def _larger(one: Any, other: Any) -> Any:
    is_exact = isinstance(one, fmpq) and isinstance(other, fmpq)
    return max(one, other) if is_exact else arb(one).max(arb(other))


def norm_in(matrix: Matrix, norm: str) -> Any:
    if not all(isinstance(x, fmpq | arb) for x in matrix.flat):
        raise UnknownError
    if norm == "2":
        return _root(dot(matrix, matrix))
    sizes = _singular_values(matrix) if norm in ("op", "nuc") else map(abs, matrix.flat)
    return sum(sizes, ZERO) if norm in ("1", "nuc") else reduce(_larger, sizes, ZERO)


def steepest(matrix: Matrix, norm: str) -> Matrix:
    if not any(map(sign, matrix.flat)):
        return matrix
    if norm == "op":
        return matrices.svd_power(matrix, ZERO)
    if norm == "oo":
        return mapped(lambda x: fmpq(sign(x)), matrix)
    if norm == "1":
        top = norm_in(matrix, "oo")
        matrix = mapped(lambda x: ZERO if sign(top + -x * sign(x)) else x, matrix)
    elif norm == "nuc":
        gram = product(matrix.T, matrix)
        top, *others = eigenvalues(gram)
        for other in (each for each in others if each is not top and sign(top + -each)):
            matrix = product(matrix, gram) + -matrices.scaled(other, matrix)
        # What is left has one positive singular value, perhaps several times.
        size = dot(matrix, matrix) * power(norm_in(matrix, "op"), -ONE)
        return matrices.scaled(power(size, -ONE), matrix)
    return matrices.scaled(power(norm_in(matrix, norm), -ONE), matrix)


def _at(values: Callable[[], list[Any]], count: int, place: Number, is_allowed: bool) -> Any:
    if not (is_allowed and 1 <= whole(place) <= count):
        raise UndefinedError
    return values()[whole(place) - 1]


def _eig(matrix: Matrix, place: Number) -> Any:
    is_symmetric = not any(map(sign, (matrix + -matrix.T).flat))
    return _at(lambda: eigenvalues(matrix), len(matrix), place, is_symmetric)


def _positive(matrix: Matrix) -> Matrix:
    if not matrices.is_psd(matrix):
        raise UndefinedError
    return matrix


def stretch(norm: str, shape: tuple[int, ...]) -> fmpq:
    """The largest squared length in the unit ball: that of a corner, a matrix of ones or of I."""
    corner = matrices.identity(shape) if norm == "op" else matrices.filled(shape, lambda r, c: ONE)
    return dot(corner, corner) if norm in ("op", "oo") and corner.size else ONE


def fits_by_entries(hessian: Matrix | None, bound: Number, norm: str) -> bool:
    """Whether a quadratic's entries alone show that it is that smooth in the norm 1 or oo."""
    if hessian is None or norm not in ("1", "oo") or any(map(sign, (hessian + -hessian.T).flat)):
        return False
    return sign(bound) > 0 and sign(bound + -norm_in(hessian, "oo" if norm == "1" else "1")) >= 0


OPERATIONS: dict[str, Callable[..., Any]] = {
    "euclidean": lambda: "2",
    "max_norm": lambda: "oo",
    "operator_norm": lambda: "op",
    "dual": lambda norm: NORMS[-1 - NORMS.index(norm)],
    "norm_in": norm_in,
    "steepest": steepest,
    "eig": _eig,
    "sv": lambda m, place: _at(lambda: _singular_values(m), min(m.shape), place, True),
    "pd": lambda m: matrices.is_psd(m, strictly=True),
    "matrix_root": lambda m: matrices.svd_power(_positive(m), _HALF),
    "weighted_norm": lambda x, m: _root(dot(product(x, x.T), _positive(m))),
}
