"""The kernel's operators on a tape's arrays.

Each has a finite value just outside its domain, so that a search can find its way back in.
"""

from collections.abc import Callable, Mapping
from functools import reduce, wraps
from math import lgamma
from typing import Any

import numpy as np

from certiform.verify.kernel.operators import OPERATORS
from certiform.verify.review.slips.tape import COLUMNS, ROWS, STEPS, Array

Function = Callable[..., Any]
_ENTRIES = ROWS, COLUMNS
_NEGLIGIBLE = 1e-7
"""Less than this is left by rounding, and must not decide a sign, a floor or a rank."""


def _folded(function: Function) -> Function:
    return lambda *values: reduce(function, values)


def _on_matrices(function: Function) -> Function:
    """NumPy's linear algebra wants the rows and columns last, and every entry finite."""

    @wraps(function)
    def moved(matrix: Array, *numbers: float) -> Array:
        finite = np.nan_to_num(np.moveaxis(matrix, -1, ROWS), posinf=0.0, neginf=0.0)
        return np.moveaxis(np.asarray(function(finite, *numbers), float), ROWS, -1)

    return moved


def transpose(matrix: Array) -> Array:
    return matrix.swapaxes(ROWS, COLUMNS)


def dot(left: Array, right: Array) -> Array:
    return np.asarray((left * right).sum(axis=_ENTRIES, keepdims=True))


def product(left: Array, right: Array) -> Array:
    parts = (left[..., i : i + 1, :] * right[..., i : i + 1, :, :] for i in range(left.shape[-2]))
    return reduce(np.add, parts)


def entry(matrix: Array, row: float, column: float) -> Array:
    return matrix[..., int(row) - 1 : int(row), int(column) - 1 : int(column), :]


def power(base: Array, exponent: Array | float) -> Array:
    is_whole = exponent == np.floor(exponent)
    if isinstance(exponent, float):
        return (base if is_whole else np.abs(base)) ** exponent
    return np.asarray(np.where(is_whole, base, np.abs(base)) ** exponent)


def average(value: Array, step: float) -> Array:
    """The mean over the draws from a step on."""
    return np.asarray(value.mean(axis=tuple(range(int(step), STEPS)), keepdims=True))


def least(value: Array) -> Array:
    """Over all outcomes and entries."""
    return np.asarray(value.min(axis=tuple(range(COLUMNS + 1)), keepdims=True))


@_on_matrices
def eigenvalues(matrix: Array) -> Array:
    """Of the symmetric part, as a falling column."""
    return np.linalg.eigvalsh(matrix + matrix.swapaxes(-1, -2))[..., ::-1, None] / 2


@_on_matrices
def singular_values(matrix: Array) -> Any:
    return np.linalg.svd(matrix, compute_uv=False)[..., None]


@_on_matrices
def _svd_power(matrix: Array, exponent: float) -> Any:
    left, values, right = np.linalg.svd(matrix, full_matrices=False)
    return left * np.where(values > _NEGLIGIBLE, values**exponent, 0.0)[..., None, :] @ right


@_on_matrices
def _inverse(matrix: Array) -> Array:
    is_singular = np.linalg.det(matrix)[..., None, None] == 0
    inverse = np.linalg.inv(np.where(is_singular, np.eye(matrix.shape[-1]), matrix))
    return np.where(is_singular, np.nan, inverse)


def _total(value: Array) -> Array:
    return np.asarray(value.sum(axis=_ENTRIES, keepdims=True))


_log_gamma = np.vectorize(lambda x: lgamma(x) if x > 0 else np.inf, otypes=[float])

NORMS: Mapping[tuple[str, bool], Function] = {
    ("euclidean", False): lambda x: np.sqrt(dot(x, x)),
    ("max_norm", False): lambda x: np.abs(x).max(axis=_ENTRIES, keepdims=True),
    ("max_norm", True): lambda x: _total(np.abs(x)),
    ("operator_norm", False): lambda x: entry(singular_values(x), 1, 1),
    ("operator_norm", True): lambda x: _total(singular_values(x)),
    # Any norm will do for a name, so long as it is not its own dual.
    ("named_norm", False): lambda x: _total(np.abs(x) ** 3) ** (1 / 3),
    ("named_norm", True): lambda x: _total(np.abs(x) ** 1.5) ** (1 / 1.5),
}
"""By a norm's operator, and whether its dual is meant."""

FUNCTIONS: Mapping[str, Function] = {
    **{op: getattr(np, x.numpy) for op, x in OPERATORS.items() if hasattr(np, x.numpy)},
    **dict.fromkeys(("add", "matrix_add"), _folded(np.add)),
    **dict.fromkeys(("mul", "scale"), _folded(np.multiply)),
    "min": _folded(np.minimum),
    "max": _folded(np.maximum),
    "floor": lambda x: np.floor(x + _NEGLIGIBLE),
    "ceil": lambda x: np.ceil(x - _NEGLIGIBLE),
    **dict.fromkeys(("sign", "entry_sign"), lambda x: np.sign(x) * (abs(x) > _NEGLIGIBLE)),
    "pow": power,
    "log": lambda x: np.log(np.abs(x)),
    "asin": lambda x: np.arcsin(np.clip(x, -1, 1)),
    "acos": lambda x: np.arccos(np.clip(x, -1, 1)),
    "factorial": lambda n: np.exp(_log_gamma(n + 1)).round(),
    "binomial": lambda n, k: np.exp(
        _log_gamma(n + 1) - _log_gamma(k + 1) - _log_gamma(n - k + 1)
    ).round(),
    "matrix_mul": _folded(product),
    "transpose": transpose,
    "trace": lambda x: x.trace(axis1=ROWS, axis2=COLUMNS)[..., None, None, :],
    "norm2": lambda x: dot(x, x),
    "dot": dot,
    "entry": entry,
    "inverse": _inverse,
    "svd_power": _svd_power,
    "eig": lambda x, place: entry(eigenvalues(x), place, 1),
}
"""The operators whose value is a function of their arguments' values."""
