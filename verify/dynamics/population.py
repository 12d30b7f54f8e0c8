"""Population moments and losses of a linear model W, of shape (k, d), under squared loss.

Every method that takes weights also takes a stack of them, of shape (..., k, d).
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from certiform.verify.dynamics.means import random_means, require_room
from certiform.verify.dynamics.run import Floats
from certiform.verify.errors import InputError


@dataclass(frozen=True, eq=False)
class Moments:
    """`cross` = E[y xᵀ] (k, d) and `second` = E[x xᵀ] (d, d), which alone drive the dynamics.

    `left` (k, k) and `right` (d, k) are U and the first k columns of V. They serve only to read
    off the diagonal.
    """

    cross: Floats
    second: Floats
    left: Floats
    right: Floats

    @classmethod
    def rotated(
        cls, singular_values: ArrayLike, eigenvalues: ArrayLike, generator: np.random.Generator
    ) -> Self:
        """Moments that satisfy Assumption 1 with these k and d values, and random U and V."""
        sigmas, lambdas = np.asarray(singular_values, float), np.asarray(eigenvalues, float)
        classes, dim = len(sigmas), len(lambdas)
        require_room(classes, dim)
        left, basis = random_means(classes, classes, generator), random_means(dim, dim, generator)
        right = basis[:, :classes]
        return cls((left * sigmas) @ right.T, (basis * lambdas) @ basis.T, left, right)

    def gradient(self, weights: Floats) -> Floats:
        """The gradient of ½ E‖y − Wx‖²."""
        return weights @ self.second - self.cross

    def loss_change(self, weights: Floats) -> Floats:
        """½ E‖y − Wx‖² minus its value at W = 0, which the moments don't determine."""
        return np.asarray(np.sum((weights @ self.second / 2 - self.cross) * weights, (-2, -1)))

    def diagonal(self, weights: Floats) -> Floats:
        """The main diagonal of UᵀWV, of shape (..., k)."""
        return np.asarray(np.sum(self.left * (weights @ self.right), axis=-2))


class DataModel:
    """Class c has probability `priors[c]` and inputs N(`mean_norm`·`means[:, c]`, `noise_var`·I).

    The priors may come in any order, and as floats or Fractions.
    """

    def __init__(
        self, priors: ArrayLike, means: ArrayLike, noise_var: float, mean_norm: float = 1.0
    ) -> None:
        self.priors: Floats = np.array(priors, float)
        self.means: Floats = np.array(means, float)
        self.noise_var, self.mean_norm = float(noise_var), float(mean_norm)
        identity = np.eye(len(self.priors))
        if not ((self.priors > 0).all() and abs(self.priors.sum() - 1) < 1e-9):
            raise InputError("The priors must be positive and sum to 1.")
        overlaps = self.means.T @ self.means
        if overlaps.shape != identity.shape or not np.allclose(overlaps, identity, 0, 1e-9):
            raise InputError("The means must be orthonormal columns, one for each class.")
        if not 0 <= self.noise_var < np.inf:
            raise InputError("The noise variance must be finite and not negative.")
        if not 0 < self.mean_norm < np.inf:
            raise InputError("The mean norm must be finite and positive.")

    def moments(self) -> Moments:
        """The moments, averaged over the classes. Diagonal entry c belongs to class c."""
        dim, classes = self.means.shape
        centres = self.mean_norm * self.means
        cross = self.priors[:, None] * centres.T
        second = centres @ cross + self.noise_var * np.eye(dim)
        return Moments(cross, second, np.eye(classes), self.means)

    def class_loss(self, weights: Floats) -> Floats:
        """½ E[‖y − Wx‖² | class c] for any W, diagonal or not, of shape (..., k)."""
        misses = np.eye(len(self.priors)) - self.mean_norm * (weights @ self.means)
        noise = self.noise_var * np.sum(weights**2, axis=(-2, -1))
        return np.asarray((np.sum(misses**2, axis=-2) + noise[..., None]) / 2)

    def balanced_loss(self, weights: Floats) -> Floats:
        """The mean of the class losses."""
        return np.asarray(self.class_loss(weights).mean(axis=-1))
