import dataclasses
import gzip
import hashlib
import socket
import struct

import numpy as np
import pytest

from certiform.verify.experiments.datasets import published


@pytest.fixture(autouse=True)
def offline(monkeypatch, tmp_path):
    """Point the mirror at a loopback port that we hold and never answer on."""
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        monkeypatch.setenv("CERTIFORM_MIRROR", f"http://127.0.0.1:{closed.getsockname()[1]}")
        monkeypatch.setenv("CERTIFORM_CACHE", str(tmp_path / "cache"))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.delenv("CERTIFORM_DATA", raising=False)
        yield


class Sample:
    """A small data set that can write itself in each format."""

    def __init__(self, seed):
        generator = np.random.default_rng(seed)
        self.parts = {}
        for split, count in (("train", 12), ("test", 5)):
            self.parts[f"{split}_images"] = generator.integers(0, 256, (count, 28, 28), np.uint8)
            self.parts[f"{split}_labels"] = generator.integers(0, 10, count, np.uint8)

    def idx(self, part):
        array = self.parts[part]
        return struct.pack(f">{1 + array.ndim}I", 2048 + array.ndim, *array.shape) + array.tobytes()

    def write_idx(self, folder, rename=lambda name: f"{name}.gz", pack=gzip.compress):
        paths = {part: folder / rename(name) for part, name in published.FILES.items()}
        for part, path in paths.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(pack(self.idx(part)))
        return paths

    def write_npz(self, path, **replaced):
        keys = ("x_train", "y_train", "x_test", "y_test")
        np.savez_compressed(path, **dict(zip(keys, self.parts.values(), strict=True)) | replaced)
        return path

    def write_csv(self, folder, edit=lambda rows: rows, *, sep=",", prefix="", **text_options):
        for split in ("train", "test"):
            pixels = self.parts[f"{split}_images"].reshape(-1, 784)
            rows = np.column_stack([self.parts[f"{split}_labels"], pixels]).tolist()
            text = "".join(sep.join(map(str, row)) + "\n" for row in edit(rows))
            (folder / f"{prefix}{split}.csv").write_text(text, **text_options)

    def publish(self, monkeypatch, name):
        """Make this sample the published form of `name`."""
        checksums = {part: hashlib.sha256(self.idx(part)).hexdigest() for part in self.parts}
        source = dataclasses.replace(published.SOURCES[name], checksums=checksums)
        monkeypatch.setitem(published.SOURCES, name, source)

    def matches(self, data):
        return all(
            getattr(data, part).dtype == np.uint8 and np.array_equal(getattr(data, part), array)
            for part, array in self.parts.items()
        )


@pytest.fixture
def sample():
    return Sample(0)


@pytest.fixture
def other():
    return Sample(1)
