"""The relative Rayleigh quotient, from Hessian-vector products alone."""

import numpy as np
from scipy.sparse.linalg import ArpackError, LinearOperator, eigsh

from certiform.verify.experiments.network import Network, Parameters
from certiform.verify.optimizers.arrays import namespace, to_host
from certiform.verify.optimizers.base import Array, DivergedError, require_finite

TOLERANCE = 1e-2
"""Of Lanczos's residual. The eigenvalue's own error is about its square."""


def gradient_curvature(
    network: Network, parameters: Parameters, inputs: Array, labels: Array, rng: np.random.Generator
) -> tuple[float, float]:
    """The Hessian's Rayleigh quotient along the gradient, and its largest absolute eigenvalue.

    Only the products are taken on the inputs' device. ARPACK works on the host.
    """
    gradient = network.gradient(parameters, inputs, labels)
    ends = np.cumsum([array.size for array in gradient.values()])

    def flatten(arrays: Parameters) -> Array:
        flat = to_host(np.concatenate([arrays[name].ravel() for name in gradient]))
        require_finite(flat)
        return flat.astype(np.float64)

    def hessian_times(vector: Array) -> Array:
        pieces = zip(gradient.items(), np.split(vector, ends[:-1]), strict=True)
        direction = {
            name: namespace(like).asarray(piece.reshape(like.shape).astype(like.dtype))
            for (name, like), piece in pieces
        }
        return flatten(network.hessian_times(parameters, inputs, labels, direction))

    slope = flatten(gradient)
    if not slope.any():
        raise DivergedError("the gradient is zero: the network has saturated")
    slope /= np.linalg.norm(slope)
    bent = hessian_times(slope)
    # H·g is near the top eigenvector as a rule. The noise covers the cases where it is not.
    noise = rng.standard_normal(len(slope))
    start = bent / (np.linalg.norm(bent) or 1) + 0.1 * noise / np.linalg.norm(noise)
    operator = LinearOperator((len(slope),) * 2, matvec=hessian_times, dtype=np.float64)
    try:
        (largest,) = eigsh(
            operator, k=1, which="LM", v0=start, ncv=8, tol=TOLERANCE, return_eigenvectors=False
        )
    except ArpackError as error:
        raise DivergedError("the Hessian has no usable spectrum") from error
    return float(slope @ bent), abs(float(largest))
