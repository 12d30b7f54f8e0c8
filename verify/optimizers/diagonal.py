"""The optimisers on a matrix that is zero off its diagonal, as rules for the diagonal's entries."""

import math
from dataclasses import dataclass, replace

import numpy as np

from certiform.verify.optimizers.adam import Adam
from certiform.verify.optimizers.base import Array, Optimizer, State
from certiform.verify.optimizers.momentum import Muon, NormalizedMomentum, Signum, apply_quintic
from certiform.verify.optimizers.preconditioner import Preconditioner
from certiform.verify.optimizers.sgd import SGD
from certiform.verify.optimizers.shampoo import Shampoo
from certiform.verify.optimizers.steepest import GD, NGD, SignGD, SpecGD, normalized

_SHAPELESS = (GD, NGD, SignGD, SGD, Adam, NormalizedMomentum, Signum)
"""These see a parameter as a list of entries, and leave those without a gradient alone."""


@dataclass(frozen=True)
class _DiagonalMuon(Muon):
    def direction(self, buffer: Array) -> Array:
        entries = normalized(buffer).reshape(-1, 1, 1)
        return apply_quintic(entries, self.newton_schulz_steps or 0, self.coefficients).ravel()


@dataclass(frozen=True)
class _DiagonalPreconditioner(Preconditioner):
    """Both factors of a diagonal matrix, as one. It keeps their root, which stays in range."""

    def init(self, length: int) -> State:
        return {"size": np.zeros(length)}

    def observe(self, gradient: Array, state: State) -> State:
        weight = 1 if self.beta2 == 1 else 1 - self.beta2
        past, new = math.sqrt(self.beta2) * state["size"], math.sqrt(weight) * gradient.ravel()
        return {**state, "size": np.hypot(past, new)}

    def refresh(self, state: State, step: int, dtype: np.dtype[np.generic]) -> State:
        bias = 1 if self.beta2 == 1 else 1 - self.beta2**step
        size = np.hypot(state["size"] / math.sqrt(bias), math.sqrt(self.eps))
        return {**state, "root": np.where(size > 0, size, np.inf) ** (-2 * self.power)}

    def apply(self, matrix: Array, state: State) -> Array:
        return np.asarray(matrix.T * state["root"])


@dataclass(frozen=True)
class _DiagonalShampoo(Shampoo):
    def _preconditioner(self, axes: int) -> Preconditioner:
        return _DiagonalPreconditioner(1 / (2 * axes), self.eps, self.beta2)


def on_diagonal(optimizer: Optimizer, shape: tuple[int, int]) -> Optimizer | None:
    """The rule for the diagonal of a matrix of this shape, or None if it needs the whole matrix.

    A subclass may do anything, so only the classes themselves are recognised.
    """
    if type(optimizer) in _SHAPELESS:
        return optimizer
    if type(optimizer) is SpecGD:
        return SignGD(optimizer.step_size)
    if type(optimizer) is Muon and optimizer.scale(shape) == 1:
        if optimizer.newton_schulz_steps is None:
            return Signum(optimizer.step_size, optimizer.momentum, optimizer.nesterov)
        return _DiagonalMuon(**vars(optimizer))
    if type(optimizer) is Shampoo:
        whole = optimizer.merged(shape) == shape and len(optimizer.blocks(shape)) == 1
        return _DiagonalShampoo(**vars(replace(optimizer, max_dim=None))) if whole else None
    return None


def steps_by_sign(optimizer: Optimizer) -> bool:
    """Whether a rule for the diagonal moves each entry by its step size × its gradient's sign."""
    match optimizer:
        case (
            SignGD()
            | Signum(momentum=0)
            | Adam(beta1=0, beta2=0, eps=0, decay_steps=None)
            | Shampoo(beta1=0, beta2=0, eps=0, frequency=1, grafting="none")
        ):
            return True
    return False
