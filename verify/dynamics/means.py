"""Orthonormal class means, as the columns of a d×k matrix."""

import numpy as np

from certiform.verify.dynamics.run import Floats
from certiform.verify.errors import InputError


def require_room(classes: int, dim: int) -> None:
    """Refuse d < k."""
    if dim < classes:
        raise InputError(
            f"The dimension is {dim:,}, but {classes:,} classes with orthonormal means "
            f"need at least {classes:,}."
        )


def axis_means(classes: int, dim: int) -> Floats:
    """The first k coordinate axes."""
    require_room(classes, dim)
    return np.eye(dim, classes)


def hadamard_means(classes: int, dim: int) -> Floats:
    """The first k columns of Sylvester's matrix, with entries ±1/√d. d must be a power of two."""
    require_room(classes, dim)
    if dim.bit_count() != 1:
        raise InputError(f"Hadamard means need a dimension that is a power of two, not {dim}.")
    shared_bits = np.bitwise_count(np.arange(dim)[:, None] & np.arange(classes))
    return np.asarray((-1.0) ** shared_bits / np.sqrt(dim))


def random_means(classes: int, dim: int, generator: np.random.Generator) -> Floats:
    """Uniformly distributed means; for k = d, a uniformly distributed orthogonal matrix."""
    require_room(classes, dim)
    basis, triangle = np.linalg.qr(generator.standard_normal((dim, classes)))
    return np.asarray(basis * np.sign(np.diag(triangle)))
