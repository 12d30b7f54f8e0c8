"""The data sets as published: their names, files, mirrors and checksums."""

import hashlib
import re
import struct
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from certiform.verify.errors import InputError

Bytes = NDArray[np.uint8]

FILES = {
    "train_images": "train-images-idx3-ubyte",
    "train_labels": "train-labels-idx1-ubyte",
    "test_images": "t10k-images-idx3-ubyte",
    "test_labels": "t10k-labels-idx1-ubyte",
}
"""The four parts of a data set, and their file names, which both sets use."""


class MissingDataError(InputError):
    """The data set is not there. Files that are there but damaged raise a plain InputError."""


@dataclass(frozen=True)
class Source:
    """A data set, with the SHA-256 of each part's IDX file once uncompressed."""

    name: str
    spellings: tuple[str, ...]
    mirror: str
    checksums: dict[str, str]


SOURCES = {
    "mnist": Source(
        "mnist",
        ("mnist",),
        "https://ossci-datasets.s3.amazonaws.com/mnist/",
        {
            "train_images": "ba891046e6505d7aadcbbe25680a0738ad16aec93bde7f9b65e87a2fc25776db",
            "train_labels": "65a50cbbf4e906d70832878ad85ccda5333a97f0f4c3dd2ef09a8a9eef7101c5",
            "test_images": "0fa7898d509279e482958e8ce81c8e77db3f2f8254e26661ceb7762c4d494ce7",
            "test_labels": "ff7bcfd416de33731a308c3f266cc351222c34898ecbeaf847f06e48f7ec33f2",
        },
    ),
    "fashion-mnist": Source(
        "fashion-mnist",
        ("fashionmnist", "fmnist", "fashion"),
        "http://fashion-mnist.s3-website.eu-central-1.amazonaws.com/",
        {
            "train_images": "c59f468a2f672dc815687fe0f83887768d799fd8a3f3276145d20f83aa44d888",
            "train_labels": "bad3541b69d912435c50bb6ba87bec294ff4f6a2e1246121d8633921760443d9",
            "test_images": "5b4141f0afbad91edebe8549f8fcffe087ea10ca49f1dbef5c9a5cd8815ce37b",
            "test_labels": "0402a96d92fd2663957122ceb108a494c5af83dab82d92729df917d7dec38c34",
        },
    ),
}


def source_named(text: str) -> Source | None:
    """The data set that `text` names, whatever its case and punctuation."""
    letters = re.sub(r"[\W_]", "", text.lower())
    return next((source for source in SOURCES.values() if letters in source.spellings), None)


def checksum(array: Bytes) -> str:
    """The SHA-256 of `array` as an uncompressed IDX file, whichever format it came from."""
    digest = hashlib.sha256(struct.pack(f">4B{array.ndim}I", 0, 0, 8, array.ndim, *array.shape))
    digest.update(np.ascontiguousarray(array).data)
    return digest.hexdigest()


def where_to_put(source: Source, place: object) -> str:
    """The sentence that says which files to put where."""
    files = ", ".join(f"{name}.gz" for name in FILES.values())
    return f"Put {files} (from {source.mirror}) in {place}"
