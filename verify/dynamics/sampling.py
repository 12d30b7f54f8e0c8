"""Monte Carlo samples of the data model, to hold its population moments and losses against."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from certiform.verify.dynamics.population import DataModel
from certiform.verify.dynamics.run import Floats
from certiform.verify.errors import InputError


@dataclass(frozen=True, eq=False)
class Estimate:
    """A sample mean and its standard error, entry by entry."""

    value: Floats
    standard_error: Floats


@dataclass(frozen=True, eq=False)
class Sample:
    """`inputs` (n, d) and their one-hot `labels` (n, k). Losses have the ½."""

    inputs: Floats
    labels: Floats

    def cross_moment(self) -> Estimate:
        """E[y xᵀ], of shape (k, d)."""
        return _mean_outer_product(self.labels, self.inputs)

    def second_moment(self) -> Estimate:
        """E[x xᵀ], of shape (d, d)."""
        return _mean_outer_product(self.inputs, self.inputs)

    def loss(self, weights: Floats) -> Estimate:
        """The loss over all samples."""
        return _mean(self._losses(weights))

    def class_loss(self, weights: Floats) -> Estimate:
        """The loss of each class, of shape (k,). Every class needs two samples or more."""
        if self.labels.sum(axis=0).min() < 2:
            raise InputError("A class has fewer than two samples. Draw more.")
        losses = self._losses(weights)
        means = [_mean(losses[members > 0]) for members in self.labels.T]
        return Estimate(
            np.array([mean.value for mean in means]),
            np.array([mean.standard_error for mean in means]),
        )

    def balanced_loss(self, weights: Floats) -> Estimate:
        """The mean of the class losses."""
        each = self.class_loss(weights)
        error = np.linalg.norm(each.standard_error) / len(each.value)
        return Estimate(np.asarray(each.value.mean()), np.asarray(error))

    def _losses(self, weights: Floats) -> Floats:
        return np.asarray(np.sum((self.labels - self.inputs @ weights.T) ** 2, axis=1) / 2)


def draw(model: DataModel, count: int, generator: np.random.Generator) -> Sample:
    """`count` independent samples."""
    if count < 2:
        raise InputError("A standard error needs at least two samples.")
    dim, classes = model.means.shape
    drawn: NDArray[np.int64] = generator.choice(classes, size=count, p=model.priors)
    noise = np.sqrt(model.noise_var) * generator.standard_normal((count, dim))
    return Sample(model.mean_norm * model.means.T[drawn] + noise, np.eye(classes)[drawn])


def _mean(values: Floats) -> Estimate:
    error = values.std(ddof=1) / np.sqrt(len(values))
    return Estimate(np.asarray(values.mean()), np.asarray(error))


def _mean_outer_product(left: Floats, right: Floats) -> Estimate:
    count = len(left)
    mean = left.T @ right / count
    variance = np.maximum((left**2).T @ right**2 / count - mean**2, 0)
    return Estimate(mean, np.sqrt(variance / (count - 1)))
