"""What every data format shares: opening a file by its content, and checking what it held."""

import gzip
import io
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, BinaryIO, cast

import numpy as np
from numpy.typing import NDArray

from certiform.verify.errors import InputError
from certiform.verify.experiments.datasets.published import Bytes

SIDE = 28
PIXELS = SIDE * SIDE
CLASSES = 10
MAX_IMAGES = 1_000_000


def first_bytes(stream: BinaryIO) -> bytes:
    """The start of a stream, which is left at its start."""
    start = stream.read(512)
    stream.seek(0)
    return start


def incomplete(name: object, evidence: str) -> InputError:
    """The error for a file that was cut short."""
    return InputError(f"{name} is incomplete: {evidence}. Download or copy it again.")


@contextmanager
def opened(content: Path | bytes, name: object) -> Iterator[BinaryIO]:
    """Open a file or a download, unzipped if it is a gzip. Any failure to read names the file."""
    try:
        with ExitStack() as stack:
            stream: BinaryIO = (
                content.open("rb") if isinstance(content, Path) else io.BytesIO(content)
            )
            stack.enter_context(stream)
            for _ in range(2):  # Some servers compress a .gz a second time.
                if first_bytes(stream).startswith(b"\x1f\x8b"):
                    stream = cast(BinaryIO, stack.enter_context(gzip.open(stream)))
            _refuse_stand_ins(first_bytes(stream), name)
            yield stream
    except EOFError as error:
        raise incomplete(name, "its compressed data stops early") from error
    except (gzip.BadGzipFile, zipfile.BadZipFile, zlib.error, NotImplementedError) as error:
        raise InputError(f"{name} is damaged ({error}). Download or copy it again.") from error
    except OSError as error:
        raise InputError(f"Cannot read {name}: {error.strerror or error}.") from error


def _refuse_stand_ins(start: bytes, name: object) -> None:
    """Recognise what a failed download leaves under a data file's name."""
    if len(start) < 4:
        raise incomplete(name, "it is too short to hold data" if start else "it is empty")
    if start.lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"<"):
        raise InputError(f"{name} is a web page, not data. Download the file itself.")
    if start.startswith(b"version https://git-lfs"):
        raise InputError(f"{name} is a Git LFS pointer, not data. Run `git lfs pull`.")


def check_shape(shape: tuple[int, ...], kind: str, name: object) -> None:
    """Refuse, from its shape alone, an array that cannot be the `kind`: images or labels."""
    images = {(SIDE, SIDE), (PIXELS,), (SIDE, SIDE, 1), (1, SIDE, SIDE)}
    if not shape or shape[1:] not in (images if kind == "images" else {(), (1,)}):
        expected = f"{SIDE}×{SIDE} images" if kind == "images" else "one label an image"
        raise InputError(f"{name} should hold {expected}, but its shape is {shape}.")
    if shape[0] == 0:
        raise InputError(f"{name} holds no {kind}.")
    if shape[0] > MAX_IMAGES:
        raise InputError(
            f"The header of {name} promises {shape[0]:,} {kind}; the limit is {MAX_IMAGES:,}."
        )


def as_bytes(array: NDArray[Any], kind: str, name: object) -> Bytes:
    """Images as (n, 28, 28) or labels as (n,) in uint8, provided that this loses nothing."""
    highest = 255 if kind == "images" else CLASSES - 1
    if array.dtype != np.uint8 or array.max() > highest:
        valid = (array >= 0) & (array <= highest) & (array == array.round())
        if not valid.all():
            raise InputError(
                f"{name} holds the value {array[~valid][0]:g} in its {kind}, "
                f"which must be whole numbers from 0 to {highest}."
            )
    shape = (-1, SIDE, SIDE) if kind == "images" else (-1,)
    return np.ascontiguousarray(array, dtype=np.uint8).reshape(shape)
