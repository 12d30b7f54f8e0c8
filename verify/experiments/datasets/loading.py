"""Load a data set by name."""

import os
from dataclasses import dataclass
from pathlib import Path

from certiform.verify.errors import InputError
from certiform.verify.experiments.datasets.folders import read_folder
from certiform.verify.experiments.datasets.published import (
    SOURCES,
    Bytes,
    MissingDataError,
    Source,
    checksum,
    source_named,
    where_to_put,
)


@dataclass(frozen=True, eq=False)
class Dataset:
    """Images of shape (n, 28, 28) and labels from 0 to 9 of shape (n,), all uint8.

    `verified` says that all four arrays match the published checksums.
    """

    train_images: Bytes
    train_labels: Bytes
    test_images: Bytes
    test_labels: Bytes
    location: Path | None = None
    verified: bool = False


def load(name: str, data_dir: Path | str | None = None, *, download: bool = True) -> Dataset:
    """Read `name` from `data_dir`, else from CERTIFORM_DATA, else from the cache.

    Only the cache is ever downloaded into. The arrays are read-only.
    """
    source = source_named(name)
    if source is None:
        raise InputError(f"Unknown data set {name[:40]!r}. Choose {' or '.join(SOURCES)}.")
    if root := data_dir or os.environ.get("CERTIFORM_DATA"):
        location, parts = read_folder(source, Path(os.path.expanduser(root)))
        checksums = {part: checksum(array) for part, array in parts.items()}
        _refuse_other_set(source, location, checksums)
        verified = checksums == source.checksums
    else:
        from certiform.verify.experiments.datasets.cache import read_cache

        location, parts = read_cache(source, download)
        verified = True
    for array in parts.values():
        array.flags.writeable = False
    return Dataset(**parts, location=location, verified=verified)


def _refuse_other_set(source: Source, location: Path, checksums: dict[str, str]) -> None:
    """The sets share their file names, so go by the images, or failing that the folder's name."""
    owners = [
        candidate
        for candidate in SOURCES.values()
        for part in ("train_images", "test_images")
        if checksums[part] == candidate.checksums[part]
    ]
    place = location.absolute()
    named = source_named(place.parent.name if place.name == "raw" else place.stem)
    for owner in owners or [named or source]:
        if owner is not source:
            evidence = "holds the images of" if owners else "is named after"
            raise MissingDataError(
                f"{location} {evidence} {owner.name}, not {source.name}. "
                f"{where_to_put(source, f'a folder named {source.name}')}, "
                "and give that folder or its parent."
            )
