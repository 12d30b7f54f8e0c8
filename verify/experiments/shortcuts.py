"""Train a first layer on fewer inputs, with the same result.

Its gradient's rows lie in the span of the training inputs. Inputs that are always zero can
therefore be dropped for any optimiser here, and a rule that commutes with rotations can work in
a basis of that span.
"""

from collections.abc import Iterable

import numpy as np
import scipy.linalg

from certiform.verify.optimizers.base import Array, Optimizer
from certiform.verify.optimizers.momentum import Muon, NormalizedMomentum
from certiform.verify.optimizers.sgd import SGD
from certiform.verify.optimizers.shampoo import Shampoo

_ROTATING = (SGD, Muon, NormalizedMomentum)


def input_basis(chunks: Iterable[Array], optimizer: Optimizer, units: int) -> Array | None:
    """Orthonormal columns to which a layer of `units` can restrict its inputs, if that helps.

    `chunks` are the training inputs, as (samples, inputs) in float64.
    """
    shampoo = optimizer if isinstance(optimizer, Shampoo) else None
    rotates = shampoo.grafting != "adam" if shampoo else isinstance(optimizer, _ROTATING)
    basis = _span(chunks) if rotates else _used_axes(chunks)
    full, reduced = (units, basis.shape[0]), (units, basis.shape[1])
    if shampoo and (
        len(shampoo.blocks(full)) > 1 or len(shampoo.merged(full)) != len(shampoo.merged(reduced))
    ):
        return None  # The smaller layer would be merged or blocked differently: another rule.
    if isinstance(optimizer, Muon) and optimizer.scale(full) != optimizer.scale(reduced):
        return None
    return basis if 0 < basis.shape[1] < basis.shape[0] else None


def _used_axes(chunks: Iterable[Array]) -> Array:
    used = np.any([chunk.any(axis=0) for chunk in chunks], axis=0)
    return np.eye(len(used))[:, used]


def _span(chunks: Iterable[Array]) -> Array:
    """By QR: a Gram matrix would square the singular values, and lose the faintest pixels."""
    triangle = None
    for chunk in chunks:
        stacked = chunk if triangle is None else np.concatenate([triangle, chunk])
        triangle = scipy.linalg.qr(stacked, mode="raw", check_finite=False)[1]
    _, values, rows = scipy.linalg.svd(triangle, full_matrices=False)
    return np.ascontiguousarray(rows[values > 1e-12 * values[0]].T)
