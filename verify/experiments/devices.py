"""Where a run computes: on the CPU in NumPy, or on an NVIDIA GPU in CuPy.

A run is always set up on the host, so a seed gives both devices the same data, weights and
batches. `Training.move` then sends it over. Checkpoints and metrics come back to the host.
"""

import importlib
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from types import ModuleType

import numpy as np

from certiform.verify.errors import InputError
from certiform.verify.experiments.settings import Settings
from certiform.verify.optimizers.arrays import Array

GPU_CHUNK = 2048
"""A GPU pays for each call, where a CPU pays for leaving its cache. This many samples make one
chunk of Fashion-MNIST's full batch, and Barcoded MNIST's largest array is still under 0.5 GB."""
CONTEXT_BYTES = 500 * 10**6
"""An allowance for what CUDA and its libraries take for each process, outside CuPy's pool."""
TF32_CAPABILITY = 80
"""Ampere's compute capability, 8.0. Earlier cards have no TF32."""

_INSTALL = "run pip install '.[cuda12]' in certiform's folder ('.[cuda13]' for CUDA 13)"
_OUT_OF_MEMORY = re.compile("cudaErrorMemoryAllocation|CUDA_ERROR_OUT_OF_MEMORY|ALLOC_FAILED")
"""How CUDA's runtime, its driver, and cuBLAS and cuSOLVER say it, when they allocate themselves."""
_GPU_PACKAGES = ("cupy", "cupy_backends", "cuda", "nvmath")


@dataclass(frozen=True)
class Device:
    """The CPU. `GPU` overrides all of it."""

    name = "cpu"

    def require(self) -> None:
        """Refuse a device that this machine cannot use."""

    @contextmanager
    def session(self, settings: Settings) -> Iterator[str]:
        """Around a run. Yields the precision of its matrix products."""
        yield settings.dtype

    def put(self, array: Array) -> Array:
        """`array` on this device."""
        return array

    def chunk_size(self, on_cpu: int) -> int:
        """The number of samples to pass through a network at once."""
        return on_cpu

    def wait(self) -> None:
        """Return when all work so far is done."""

    def used_bytes(self) -> int:
        """The most GPU memory that this session has held."""
        return 0

    def total_bytes(self) -> int:
        """The size of the GPU's memory."""
        return 0


CPU = Device()


@dataclass(frozen=True)
class GPU(Device):
    """The first visible GPU. It holds no handle, so it can be sent to a worker."""

    name = "cuda"
    chunk: int = GPU_CHUNK

    def require(self) -> None:
        """Try each library that a run needs, since CuPy loads them only on their first use."""
        cupy = _cupy()
        try:
            cupy.cuda.runtime.getDeviceCount()
        except RuntimeError as error:
            raise InputError(
                f"--device cuda found no usable NVIDIA GPU ({_brief(error)}). Check the driver "
                "with nvidia-smi, and CUDA_VISIBLE_DEVICES, or use --device cpu."
            ) from error
        try:
            square = cupy.asarray(np.eye(2))
            cupy.asnumpy(cupy.linalg.eigh(square @ square + square)[0])
        except Exception as error:  # Each missing library has an error of its own.
            raise self._shortage(error) or InputError(
                f"CuPy cannot compute on this GPU ({_brief(error)}). For CUDA's libraries, "
                f"{_INSTALL}, or use --device cpu."
            ) from error

    @contextmanager
    def session(self, settings: Settings) -> Iterator[str]:
        """Switch TF32 on or off, and turn the GPU's failures into messages."""
        self.require()
        cupy = _cupy()
        capable = int(cupy.cuda.Device().compute_capability) >= TF32_CAPABILITY
        tf32 = settings.tf32 and settings.dtype == "float32" and capable
        # CuPy's public switch, CUPY_TF32, is read once a process, and workers outlive a run.
        products = cupy._core._routines_linalg
        products.set_compute_type(
            np.float32, products.COMPUTE_TYPE_TF32 if tf32 else products.COMPUTE_TYPE_DEFAULT
        )
        cupy.get_default_memory_pool().free_all_blocks()
        try:
            yield "tf32" if tf32 else settings.dtype
        except Exception as error:
            if shortage := self._shortage(error):
                raise shortage from error
            if type(error).__module__.partition(".")[0] not in _GPU_PACKAGES:
                raise
            raise InputError(
                f"The GPU failed ({_brief(error)}). Finished runs and checkpoints are kept: "
                "run the command again to go on, or use --device cpu."
            ) from error

    def put(self, array: Array) -> Array:
        """A copy of `array` on the GPU."""
        copy: Array = _cupy().asarray(array)
        return copy

    def chunk_size(self, on_cpu: int) -> int:
        """Its own, which is no setting: a run that ran out of memory can go on with less."""
        return self.chunk

    def wait(self) -> None:
        """CuPy only queues its work."""
        _cupy().cuda.Device().synchronize()

    def used_bytes(self) -> int:
        """CuPy's pool keeps what is freed, so its size is the peak."""
        return int(_cupy().get_default_memory_pool().total_bytes()) + CONTEXT_BYTES

    def total_bytes(self) -> int:
        """Other programs may hold some of it."""
        return int(_cupy().cuda.Device().mem_info[1])

    def _shortage(self, error: Exception) -> InputError | None:
        """The message for `error`, if it says that the GPU's memory is full."""
        from_pool = isinstance(error, _cupy().cuda.memory.OutOfMemoryError)
        if not from_pool and not _OUT_OF_MEMORY.search(str(error)):
            return None
        return InputError(
            f"The GPU has too little free memory ({_brief(error)}). Finished runs and checkpoints "
            f"are kept. Go on with fewer --jobs, a --gpu-chunk below {self.chunk}, or --device cpu."
        )


def device_named(name: str, chunk: int | None = None) -> Device:
    """The device of this name. Only a GPU has a `chunk` of its own."""
    if name not in (Device.name, GPU.name):
        raise InputError(
            f"There is no device {name!r:.40}: use cpu or cuda. "
            "CUDA_VISIBLE_DEVICES chooses among several GPUs."
        )
    return GPU(chunk or GPU_CHUNK) if name == GPU.name else CPU


def _cupy() -> ModuleType:
    try:
        return importlib.import_module("cupy")
    except ImportError as error:
        raise InputError(
            f"--device cuda needs CuPy ({_brief(error)}): {_INSTALL}, or use --device cpu."
        ) from error


def _brief(error: Exception) -> str:
    """The first line with words in it. CuPy's errors can fill a screen, inside a frame."""
    lines = (line for line in str(error).splitlines() if any(map(str.isalpha, line)))
    return next(lines, type(error).__name__).strip(" .")[:200]
