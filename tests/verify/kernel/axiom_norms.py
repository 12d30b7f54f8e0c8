"""Norms and spectra in floating point, by NumPy's decompositions. A norm is its name."""

import numpy as np

DUALS = {"2": "2", "oo": "1", "1": "oo", "op": "nuc", "nuc": "op", "3": "3/2", "3/2": "3"}
NORMS = [*DUALS]
"""With a pair that the kernel has no name for."""
_ORDERS = {"2": 2, "oo": np.inf, "1": 1, "op": np.inf, "nuc": 1, "3": 3, "3/2": 1.5}


def norm_in(matrix, norm):
    if not matrix.size:
        return 0.0
    sizes = np.linalg.svd(matrix, compute_uv=False) if norm in ("op", "nuc") else matrix.ravel()
    return np.linalg.norm(sizes, _ORDERS[norm])


def _steepest_entries(entries, norm):
    if not entries.any():
        return entries
    if _ORDERS[norm] == np.inf:
        return np.sign(entries)
    if _ORDERS[norm] == 1:
        ties = abs(entries) > abs(entries).max() - 1e-9
        return np.sign(entries) * ties / ties.sum()
    direction = np.sign(entries) * abs(entries) ** (_ORDERS[DUALS[norm]] - 1)
    return direction / norm_in(direction, norm)


def steepest(matrix, norm):
    if norm not in ("op", "nuc") or not matrix.size:
        return _steepest_entries(matrix, norm)
    left, values, right = np.linalg.svd(matrix, full_matrices=False)
    return left * _steepest_entries(values * (values > 1e-9), norm) @ right


def eig(matrix, place):
    is_defined = np.allclose(matrix, matrix.T) and 1 <= place <= len(matrix)
    return np.linalg.eigvalsh(matrix)[-place] if is_defined else 0.0


def sv(matrix, place):
    is_defined = 1 <= place <= min(matrix.shape)
    return np.linalg.svd(matrix, compute_uv=False)[place - 1] if is_defined else 0.0


def stretch(norm, rows, columns):
    """The most that a squared Euclidean norm can be on the unit ball."""
    size = max(rows * columns, 1)
    return {"oo": size, "op": max(min(rows, columns), 1), "3": size ** (1 / 3)}.get(norm, 1)


OPERATIONS = {
    "euclidean": lambda: "2",
    "max_norm": lambda: "oo",
    "operator_norm": lambda: "op",
    "dual": DUALS.get,
    "norm_in": norm_in,
    "steepest": steepest,
    "eig": eig,
    "sv": sv,
    "abs": abs,
    "entry": lambda matrix, row, column: matrix[row - 1, column - 1],
}
