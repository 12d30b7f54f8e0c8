"""The values of norms, eigenvalues and singular values.

Eigenvalues are roots of the exact characteristic polynomial, so a rank is never guessed. A norm's
value is its name: 2 (Euclid's and Frobenius's), oo, 1, op or nuc. The first three go by entries.
"""

from collections.abc import Callable, Mapping
from functools import cmp_to_key
from itertools import chain

from flint import acb_poly, arb, ctx, fmpq, fmpq_mat, fmpq_poly

from certiform.verify.kernel import matrices, numbers
from certiform.verify.kernel.matrices import Matrix, entrywise, plus, scaled, times, transpose
from certiform.verify.kernel.numbers import Number, UndefinedError, UnknownError, exact, is_exact

MAX_SIZE = 16
MAX_BITS = 20_000
"""Of a matrix whose eigenvalues are taken: its rows, and those times the bits of an entry."""
MAX_PRECISION = 1024
DUALS = {"2": "2", "oo": "1", "1": "oo", "op": "nuc", "nuc": "op"}
_HALF, _GRID = fmpq(1, 2), 2**32


def _roots(factor: fmpq_poly) -> list[Number]:
    """They are real and distinct. The work is limited, since close ones take long to tell apart."""
    bits = min(ctx.prec, MAX_PRECISION)
    try:
        found = acb_poly(factor).roots(tol=arb(2) ** -(bits // 2), maxprec=2 * bits)
        return [root.real for root in found]
    except ValueError:
        raise UnknownError("two eigenvalues are too close") from None


def _distinct(symmetric: Matrix) -> list[tuple[Number, int]]:
    """The eigenvalues of an exact matrix with their multiplicities, the largest first."""
    if len(symmetric) > MAX_SIZE or not all(map(is_exact, chain(*symmetric))):
        raise UnknownError("the eigenvalues of this matrix are not known exactly")
    if len(symmetric) * max(entry.height_bits() for entry in chain(*symmetric)) > MAX_BITS:
        raise UnknownError("the entries of this matrix are too long")
    found: list[tuple[Number, int]] = []
    for factor, count in fmpq_mat([*map(list, symmetric)]).charpoly().factor()[1]:
        if factor.degree() == 1:
            found.append((-factor[0] / factor[1], count))
        else:
            found += [(root, count) for root in _roots(factor)]
    return sorted(found, key=cmp_to_key(_falling))


def _falling(one: tuple[Number, int], other: tuple[Number, int]) -> int:
    return numbers.sign(other[0] - one[0])


def _eigenvalues(symmetric: Matrix) -> list[Number]:
    """In falling order. By Weyl, balls move each by at most the sum of their errors."""

    def centre(entry: Number) -> Number:
        return entry if is_exact(entry) else numbers.floor(entry.mid() * _GRID) / _GRID

    near = entrywise(centre, symmetric)
    near = scaled(_HALF, plus(near, 1, transpose(near)))
    error = _norm(plus(symmetric, -1, near), "1")
    values = [value for value, count in _distinct(near) for _ in range(count)]
    return values if is_exact(error) else [value + error.union(-error) for value in values]


def _gram(matrix: Matrix) -> Matrix:
    """The smaller of AAᵀ and AᵀA."""
    wide = matrix if len(matrix) <= len(matrix[0]) else transpose(matrix)
    return times(wide, transpose(wide))


def _root(square: Number) -> Number:
    """Of what is not negative, though its ball may reach below 0."""
    return numbers.power(square, _HALF) if is_exact(square) else square.nonnegative_part().sqrt()


def _singular_values(matrix: Matrix) -> list[Number]:
    return [*map(_root, _eigenvalues(_gram(matrix)))]


def _on_singular_values(matrix: Matrix, factor: Callable[[int, Number, int], Number]) -> Matrix:
    """Multiplies each positive one by `factor` of its place, its square and its multiplicity."""
    if len(matrix) > len(matrix[0]):
        return transpose(_on_singular_values(transpose(matrix), factor))
    gram, result = _gram(matrix), scaled(0, matrix)
    squares = _distinct(gram)
    for place, (own, count) in enumerate(squares):
        part = matrix  # Sylvester's formula projects it onto the eigenspace.
        for other, _ in (*squares[:place], *squares[place + 1 :]):
            part = scaled(1 / (own - other), plus(times(gram, part), -other, part))
        if numbers.sign(own):
            result = plus(result, factor(place, own, count), part)
    return result


def _svd_power(matrix: Matrix, exponent: Number) -> Matrix:
    """Orthogonal rows or columns may be balls, and of any number. Other matrices must be exact."""
    return matrices.orthogonal_power(matrix, exponent) or _on_singular_values(
        matrix, lambda _, square, __: numbers.power(square, (exponent - 1) / 2)
    )


def _norm(matrix: Matrix, norm: str) -> Number:
    if norm == "2":
        return _root(matrices.dot(matrix, matrix))
    sizes = [*map(abs, chain(*matrix))] if norm in ("oo", "1") else _singular_values(matrix)
    return numbers.greatest(*sizes) if norm in ("oo", "op") else numbers.total(*sizes)


def _steepest(matrix: Matrix, norm: str) -> Matrix:
    """For 1 and nuc, the mean over the entries or the singular values that tie for the largest."""
    if norm == "op":
        return _svd_power(matrix, exact(0))
    if norm == "nuc":
        return _on_singular_values(
            matrix, lambda place, square, count: exact(place == 0) / (count * _root(square))
        )
    if norm == "2":
        length = _norm(matrix, norm)
        return scaled(1 / length if numbers.sign(length) else 0, matrix)
    signs = entrywise(lambda entry: exact(numbers.sign(entry)), matrix)
    if norm == "oo":
        return signs
    top = _norm(matrix, "oo")
    ties = entrywise(lambda entry: exact(not numbers.sign(top - abs(entry))), matrix)
    return entrywise(lambda sign, tie: sign * tie / matrices.dot(ties, ties), signs, ties)


def _at(values: list[Number], place: Number) -> Number:
    if not 1 <= numbers.whole(place) <= len(values):
        raise UndefinedError("an eigenvalue or a singular value that does not exist")
    return values[numbers.whole(place) - 1]


def _eig(matrix: Matrix, place: Number) -> Number:
    if not matrices.is_symmetric(matrix):
        raise UndefinedError("an eigenvalue of a matrix that is not symmetric")
    return _at(_eigenvalues(matrix), place)


def _positive(matrix: Matrix, what: str) -> Matrix:
    if not matrices.is_psd(matrix):
        raise UndefinedError(f"{what} a matrix that is not positive semidefinite")
    return matrix


def stretch(norm: str, shape: tuple[int, int]) -> int:
    """The least c with ‖d‖₂² ≤ c·‖d‖² for all d of this shape."""
    return {"oo": shape[0] * shape[1], "op": min(shape)}.get(norm, 1)


def is_smooth(hessian: Matrix, bound: Number, norm: str, shape: tuple[int, int]) -> bool:
    """Enough, not needed, for a quadratic on matrices of this shape to be that smooth in a norm.

    With c the `stretch`, the dual norm of H·d is at most c·‖H‖·‖d‖. For the norms 1 and oo it is
    also at most ‖d‖ times the largest entry of H, and times the sum of all.
    """
    if norm in ("1", "oo") and numbers.signs(bound - _norm(hessian, DUALS[norm])) <= {0, 1}:
        return numbers.sign(bound) > 0
    room = scaled(bound / stretch(norm, shape), matrices.identity(len(hessian)))
    return numbers.sign(bound) > 0 and all(matrices.is_psd(plus(room, s, hessian)) for s in (1, -1))


OPERATIONS: Mapping[str, Callable[..., object]] = {
    "euclidean": lambda: "2",
    "max_norm": lambda: "oo",
    "operator_norm": lambda: "op",
    "dual": DUALS.__getitem__,
    "norm_in": _norm,
    "steepest": _steepest,
    "svd_power": _svd_power,
    "eig": _eig,
    "sv": lambda matrix, place: _at(_singular_values(matrix), place),
    "pd": lambda matrix: matrices.is_psd(matrix, strictly=True),
    "matrix_root": lambda matrix: _svd_power(_positive(matrix, "the root of"), _HALF),
    "weighted_norm": lambda x, A: _root(matrices.dot(x, times(_positive(A, "a norm by"), x))),
}
"""Each refuses what is outside its own domain."""
