"""Shampoo's preconditioner for one axis: the factor A = Σ G·Gᵀ, and an inverse root of it.

Its state holds either `factor`, which is A, or, while A has low rank, the `history` H with
A = H·Hᵀ. The small matrix Hᵀ·H then gives the same root for far less work. Likewise the root is
either `root`, or a `correction` C that stands for eps^(−power)·I − C·Cᵀ. Statistics and
eigendecompositions are always in float64.
"""

from dataclasses import dataclass

import numpy as np
import scipy.linalg

from certiform.verify.optimizers.arrays import on_host
from certiform.verify.optimizers.base import Array, State, read_checks, require_finite


def _eigh(matrix: Array) -> tuple[Array, Array]:
    require_finite(matrix)
    read_checks()
    if not on_host(matrix):
        return np.linalg.eigh(matrix)  # cuSOLVER's, by the same divide and conquer.
    values, vectors = scipy.linalg.eigh(matrix, driver="evd", check_finite=False)
    return values, vectors


def inverse_root(matrix: Array, power: float, eps: float = 0.0) -> Array:
    """(matrix + eps·I)^(−power) of a positive semidefinite matrix; a pseudo-inverse if eps = 0."""
    values, vectors = _eigh(matrix)
    if eps:
        values = values - np.minimum(values[0], 0.0) + eps  # Only rounding makes one negative.
    else:
        rounding = len(values) * np.finfo(values.dtype).eps * values[-1]
        values = np.where(values > rounding, values, np.inf)
    vectors *= values ** (-power / 2)
    return vectors @ vectors.T


def _correction(history: Array, power: float, eps: float) -> Array:
    """C such that (H·Hᵀ + eps·I)^(−power) = eps^(−power)·I − C·Cᵀ."""
    values, vectors = _eigh(history.T @ history)
    ratios = np.maximum(values / eps, 1e-100)
    # (eps^−power − (value + eps)^−power) / value, in a form that does not cancel near 0.
    weights = -np.expm1(-power * np.log1p(ratios)) / ratios * eps ** (-power - 1)
    correction: Array = history @ (vectors * np.sqrt(weights))
    return correction


@dataclass(frozen=True)
class Preconditioner:
    """Gradients come as matrices: this axis as the rows, all others flattened into the columns."""

    power: float
    eps: float
    beta2: float

    def init(self, length: int) -> State:
        """The state for an axis of this length."""
        if self.beta2 == 1 and self.eps > 0:
            return {"history": np.zeros((length, 0))}
        return {"factor": np.zeros((length, length))}

    def observe(self, gradient: Array, state: State) -> State:
        """Add a gradient to the statistics."""
        columns = gradient.astype(np.float64, copy=False)
        state = dict(state)
        if "history" in state:
            history = np.concatenate([state.pop("history"), columns], axis=1)
            if 2 * history.shape[1] <= history.shape[0]:
                return {**state, "history": history}
            return {**state, "factor": history @ history.T}
        factor = columns @ columns.T
        if self.beta2 == 1:
            factor += state["factor"]
        else:
            factor = self.beta2 * state["factor"] + (1 - self.beta2) * factor
        return {**state, "factor": factor}

    def refresh(self, state: State, step: int, dtype: np.dtype[np.generic]) -> State:
        """Recompute the root from the statistics of `step` gradients."""
        if "history" in state:
            history = state["history"]
            return {"history": history, "correction": _correction(history, self.power, self.eps)}
        factor = state["factor"]
        unbiased = factor if self.beta2 == 1 else factor / (1 - self.beta2**step)
        root = inverse_root(unbiased, self.power, self.eps)
        return {"factor": factor, "root": root.astype(dtype, copy=False)}

    def apply(self, matrix: Array, state: State) -> Array:
        """(root · matrix)ᵀ. The transpose brings the block's next axis to the front."""
        if "root" in state:
            return matrix.T @ state["root"]
        rows, correction = matrix.T.astype(np.float64), state["correction"]
        result: Array = rows * self.eps**-self.power - (rows @ correction) @ correction.T
        return result.astype(matrix.dtype, copy=False)
