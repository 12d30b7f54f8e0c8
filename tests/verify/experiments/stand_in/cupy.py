"""A stand-in for CuPy, which computes with NumPy and is at least as strict as CuPy 14.

It refuses to mix its arrays with NumPy's, and has only the names listed here. `test_devices.py`
holds those against the real CuPy wherever that is installed, with or without a GPU. It shows that
code keeps to CuPy's interface, and nothing about a GPU's rounding or speed.
"""

import weakref
from types import SimpleNamespace

import numpy as np

UFUNCS = {
    *("add", "subtract", "multiply", "divide", "negative", "power", "matmul", "square", "sqrt"),
    *("exp", "expm1", "log10", "log1p", "logaddexp", "frexp", "ldexp", "absolute", "sign"),
    *("maximum", "minimum", "equal", "greater", "isfinite", "invert", "bitwise_and", "bitwise_or"),
}
SPECIAL_UFUNCS = {"expit"}
"""CuPy looks for these in `cupyx.scipy.special`."""
FUNCTIONS = {
    "concatenate": {"axis"},
    "empty_like": set(),
    "moveaxis": set(),
    "sum": set(),
    "where": set(),
    "linalg.eigh": set(),
    "linalg.norm": set(),
    "linalg.svd": {"full_matrices"},
}
"""NumPy's functions that reach CuPy through `__array_function__`, and their keywords."""
METHODS = {
    **dict.fromkeys(("all", "copy", "ravel", "reshape", "transpose"), frozenset()),
    **dict.fromkeys(("argmax", "max", "sum"), frozenset({"axis"})),
    "astype": {"copy"},
}
ATTRIBUTES = {"T", "mT", "dtype", "ndim", "shape", "size", "strides"}

card = SimpleNamespace(count=1, capability="90", capacity=10**10, compute_type=None, fault=None)
"""What tests may change. `fault` is an error for the next matrix product to raise."""
usage = SimpleNamespace(waits=0, uploads=0, held=0, peak=0)
"""`waits` counts the times that the host needs a value from the device."""


class OutOfMemoryError(MemoryError):
    pass


class CUDARuntimeError(RuntimeError):
    pass


def _release(size):
    usage.held -= size


def _allocate(values):
    if usage.held + values.nbytes > card.capacity:
        raise OutOfMemoryError(f"Out of memory allocating {values.nbytes:,} bytes.")
    usage.held += values.nbytes
    usage.peak = max(usage.peak, usage.held)
    weakref.finalize(values, _release, values.nbytes)


def _unwrap(value):
    if isinstance(value, ndarray):
        return value._values
    if isinstance(value, np.ndarray):
        raise TypeError("Unsupported type <class 'numpy.ndarray'>")
    if isinstance(value, tuple | list):
        return type(value)(map(_unwrap, value))
    return value


def _wrap(value, given=()):
    """As in CuPy, a reduction gives an array of no axes, never a scalar."""
    if isinstance(value, tuple):
        return tuple(map(_wrap, value))
    if not isinstance(value, np.ndarray | np.generic):
        return value
    values = np.asarray(value)
    if values.base is None and not any(values is each for each in given):
        _allocate(values)
    return ndarray(values)


def _offer(function, keywords=()):
    def call(*arguments, **options):
        if unknown := options.keys() - keywords:
            raise TypeError(f"Wrong arguments {unknown}")
        arguments, options = _unwrap(arguments), {key: _unwrap(x) for key, x in options.items()}
        given = (*arguments, *options.get("out", ()), getattr(function, "__self__", None))
        return _wrap(function(*arguments, **options), given)

    return call


def _index(index):
    index = _unwrap(index)
    parts = index if isinstance(index, tuple) else (index,)
    usage.waits += any(getattr(part, "dtype", None) == np.bool_ for part in parts)
    return index


class ndarray(np.lib.mixins.NDArrayOperatorsMixin):
    def __init__(self, values):
        self._values = values

    def __array__(self, *_, **__):
        raise TypeError("Implicit conversion to a NumPy array is not allowed.")

    def __array_ufunc__(self, ufunc, method, *inputs, **options):
        if method != "__call__" or ufunc.__name__ not in UFUNCS | SPECIAL_UFUNCS:
            return NotImplemented
        if ufunc is np.matmul and card.fault:
            raise card.fault
        return _offer(ufunc, {"out"})(*inputs, **options)

    def __array_function__(self, function, types, arguments, options):
        name = f"{function.__module__}.{function.__name__}".removeprefix("numpy.")
        if name not in FUNCTIONS:
            return NotImplemented
        return _offer(function, FUNCTIONS[name])(*arguments, **options)

    def __getattr__(self, name):
        if name in METHODS:
            return _offer(getattr(self._values, name), METHODS[name])
        if name in ATTRIBUTES:
            value = getattr(self._values, name)
            return ndarray(value) if isinstance(value, np.ndarray) else value
        raise AttributeError(name)

    def __getitem__(self, index):
        return _wrap(self._values[_index(index)])

    def __setitem__(self, index, value):
        self._values[_index(index)] = _unwrap(value)

    def __len__(self):
        return len(self._values)

    def __iter__(self):
        return (self[row] for row in range(len(self)))

    def __bool__(self):
        return bool(asnumpy(self))

    def __float__(self):
        return float(asnumpy(self))


def asarray(array):
    if isinstance(array, ndarray):
        return array
    usage.uploads += 1
    return _wrap(np.array(array))


def asnumpy(array):
    usage.waits += 1
    return np.array(array._values)


def _device_count():
    if not card.count:
        raise CUDARuntimeError("cudaErrorNoDevice: no CUDA-capable device is detected")
    return card.count


def _device():
    return SimpleNamespace(
        compute_capability=card.capability,
        mem_info=(card.capacity - usage.held, card.capacity),
        synchronize=lambda: None,
    )


def get_default_memory_pool():
    return SimpleNamespace(
        total_bytes=lambda: usage.peak, free_all_blocks=lambda: setattr(usage, "peak", usage.held)
    )


arange, empty, zeros = map(_offer, (np.arange, np.empty, np.zeros))
linalg = SimpleNamespace(eigh=_offer(np.linalg.eigh))
lib = SimpleNamespace(
    stride_tricks=SimpleNamespace(as_strided=_offer(np.lib.stride_tricks.as_strided))
)
cuda = SimpleNamespace(
    Device=_device,
    memory=SimpleNamespace(OutOfMemoryError=OutOfMemoryError),
    runtime=SimpleNamespace(getDeviceCount=_device_count),
)
_core = SimpleNamespace(
    _routines_linalg=SimpleNamespace(
        COMPUTE_TYPE_DEFAULT="default",
        COMPUTE_TYPE_TF32="tf32",
        set_compute_type=lambda dtype, kind: setattr(card, "compute_type", kind),
    )
)
