"""The binary formats: IDX, and Keras's .npz. Each header is checked before its data is read."""

import math
import struct
import tokenize
import zipfile
from pathlib import Path

import numpy as np

from certiform.verify.errors import InputError
from certiform.verify.experiments.datasets.published import FILES, Bytes
from certiform.verify.experiments.datasets.streams import (
    as_bytes,
    check_shape,
    first_bytes,
    incomplete,
    opened,
)

IDX_MAGIC = b"\0\0\x08"
_KERAS_KEYS = dict(zip(FILES, ("x_train", "y_train", "x_test", "y_test"), strict=True))


def read_idx(content: Path | bytes, kind: str, name: object) -> Bytes:
    """The `kind`, images or labels, in an IDX file of unsigned bytes."""
    with opened(content, name) as stream:
        magic = stream.read(4)
        if not magic.startswith(IDX_MAGIC):
            raise InputError(
                f"{name} is not an IDX file of bytes: it starts with {magic.hex(' ')}, "
                f"not {IDX_MAGIC.hex(' ')}."
            )
        sizes = stream.read(4 * magic[3])
        if len(sizes) < 4 * magic[3]:
            raise incomplete(name, "it stops inside its header")
        shape = struct.unpack(f">{magic[3]}I", sizes)
        check_shape(shape, kind, name)
        promised = math.prod(shape)
        # Asking for one byte more makes gzip check its trailer.
        data = stream.read(promised + 1)
    if len(data) < promised:
        held = len(data) * shape[0] // promised
        raise incomplete(name, f"its header promises {shape[0]:,} {kind} and it holds {held:,}")
    if len(data) > promised:
        raise InputError(f"{name} holds more than the {shape[0]:,} {kind} in its header.")
    return as_bytes(np.frombuffer(data, np.uint8), kind, name)


def read_npz(path: Path) -> dict[str, Bytes]:
    """All four parts from an archive of x_train, y_train, x_test and y_test. Never unpickles."""
    with opened(path, path) as stream:
        if not first_bytes(stream).startswith(b"PK"):
            raise InputError(f"{path} is not an .npz archive.")
        if not zipfile.is_zipfile(stream):
            raise incomplete(path, "the index at the end of the archive is missing")
        with zipfile.ZipFile(stream) as archive:
            members = {name.lower().removesuffix(".npy"): name for name in archive.namelist()}
            parts = {}
            for part, key in _KERAS_KEYS.items():
                member = members.get(key, members.get(part))
                if member is None:
                    needed = ", ".join(_KERAS_KEYS.values())
                    raise InputError(f"{path} has no array {key}; it needs {needed}.")
                parts[part] = _read_member(archive, member, part.split("_")[1], f"{key} in {path}")
    return parts


def _read_member(archive: zipfile.ZipFile, member: str, kind: str, name: str) -> Bytes:
    try:
        with archive.open(member) as stream:
            if np.lib.format.read_magic(stream) == (1, 0):
                shape, _, dtype = np.lib.format.read_array_header_1_0(stream)
            else:
                shape, _, dtype = np.lib.format.read_array_header_2_0(stream)
            if dtype.kind not in "iuf":
                raise InputError(f"{name} holds {dtype} values, not numbers; no pickle is loaded.")
            check_shape(shape, kind, name)
            if math.prod(shape) * dtype.itemsize > archive.getinfo(member).file_size:
                raise incomplete(name, f"it holds fewer than the {shape[0]:,} {kind} it promises")
            stream.seek(0)
            return as_bytes(np.lib.format.read_array(stream, allow_pickle=False), kind, name)
    except InputError:
        raise
    except (ValueError, RuntimeError, tokenize.TokenError) as error:
        raise InputError(f"{name} is damaged ({error}). Download or copy it again.") from error
