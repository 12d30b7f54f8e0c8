"""Arrays on either device: NumPy's on the host, or CuPy's on a GPU.

NumPy's functions hand CuPy's arrays to CuPy, so most code needs to know nothing of this. Only what
makes an array from nothing asks for the `namespace`. Code that runs in every step must not read a
number from an array (`float(x)`, `if x`, a mask as an index), which makes the host wait for a GPU.
"""

import sys
from types import ModuleType
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


def on_host(array: Array) -> bool:
    """Whether `array` is not on a GPU. CuPy is never imported for this."""
    cupy = sys.modules.get("cupy")
    return cupy is None or not isinstance(array, cupy.ndarray)


def namespace(array: Array) -> ModuleType:
    """`numpy` or `cupy`, whichever made `array`. CuPy has no `__array_namespace__`."""
    return np if on_host(array) else sys.modules["cupy"]


def to_host(array: Array) -> Array:
    """`array` itself, or a copy of it from the GPU."""
    return array if on_host(array) else namespace(array).asnumpy(array)


def nonzero_norm(array: Array) -> Array:
    """The Frobenius norm, or 1 if that is 0, so that a division by it leaves zero as it is."""
    norm: Any = np.linalg.norm(array)
    result: Array = norm + (norm == 0)
    return result
