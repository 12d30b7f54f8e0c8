"""Classification losses. Logits are (outputs, samples), and labels are integers."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from certiform.verify.optimizers.arrays import Array, namespace


def _softmax(logits: Array) -> Array:
    weights: Array = logits - logits.max(axis=0)
    np.exp(weights, out=weights)
    weights /= weights.sum(axis=0)
    return weights


@dataclass(frozen=True)
class CrossEntropy:
    """Softmax cross-entropy in nats, accurate also when the loss is far below rounding error."""

    def values(self, logits: Array, labels: Array) -> Array:
        """Each sample's loss."""
        samples, top = namespace(labels).arange(len(labels)), logits.argmax(axis=0)
        shifted = logits - logits[top, samples]
        others = np.exp(shifted)
        others[top, samples] = 0
        losses: Array = np.log1p(others.sum(axis=0)) - shifted[labels, samples]
        return losses

    def slope(self, logits: Array, labels: Array) -> Array:
        """The derivative of each sample's loss by its logits."""
        slope, own = _softmax(logits), (labels, namespace(labels).arange(len(labels)))
        slope[own] = 0
        slope[own] = -slope.sum(axis=0)  # p − 1 would cancel to 0, and mislead normalised rules.
        return slope

    def curvature(self, logits: Array, tangent: Array) -> Array:
        """The derivative of `slope` along `tangent`."""
        shares = _softmax(logits)
        change: Array = shares * (tangent - (shares * tangent).sum(axis=0))
        return change

    def predict(self, logits: Array) -> Array:
        """The most likely labels."""
        labels: Array = logits.argmax(axis=0)
        return labels


@dataclass(frozen=True)
class Logistic:
    """The logistic loss of a single logit, for labels 0 and 1."""

    def values(self, logits: Array, labels: Array) -> Array:
        """Each sample's loss."""
        losses: Array = np.logaddexp(0, np.where(labels, -logits[0], logits[0]))
        return losses

    def slope(self, logits: Array, labels: Array) -> Array:
        """The derivative of each sample's loss by its logit."""
        slope: Array = np.where(labels, -expit(-logits), expit(logits))
        return slope

    def curvature(self, logits: Array, tangent: Array) -> Array:
        """The derivative of `slope` along `tangent`."""
        change: Array = expit(logits) * expit(-logits) * tangent
        return change

    def predict(self, logits: Array) -> Array:
        """The most likely labels."""
        positive: Array = logits[0] > 0
        return positive.astype(np.int64)


Loss = CrossEntropy | Logistic
