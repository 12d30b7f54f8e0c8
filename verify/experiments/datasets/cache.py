"""The user's cache of verified downloads."""

import io
import os
import sys
import tempfile
from pathlib import Path
from typing import Any

import pooch

from certiform.verify.errors import InputError
from certiform.verify.experiments.datasets.binary import read_idx
from certiform.verify.experiments.datasets.published import (
    FILES,
    Bytes,
    MissingDataError,
    Source,
    checksum,
    where_to_put,
)
from certiform.verify.files import cache_folder, replacing

_TIMEOUT_SECONDS = 20
_RETRIES = 2
_MAX_DOWNLOAD = 64 * 2**20


class _Download(io.BytesIO):
    """A download, held in memory until it is verified so that no part of one reaches the disk."""

    def write(self, chunk: Any, /) -> int:
        if self.tell() > _MAX_DOWNLOAD:
            raise InputError("The server sends far more than the published file holds.")
        return super().write(chunk)


def read_cache(source: Source, download: bool) -> tuple[Path, dict[str, Bytes]]:
    """The cache folder and the four parts, after fetching any that is absent or damaged."""
    folder = cache_folder() / source.name
    parts = {}
    for part, name in FILES.items():
        path = folder / f"{name}.gz"
        try:
            parts[part] = _cached(source, part, path, download)
        except InputError as error:
            raise MissingDataError(
                f"{error} {where_to_put(source, folder)}, or in any folder that you name with "
                "--data-dir or CERTIFORM_DATA."
            ) from error
    return folder, parts


def _cached(source: Source, part: str, path: Path, download: bool) -> Bytes:
    problem = f"{source.name} has not been downloaded."
    for copy in (path, path.with_suffix("")):  # A browser may have unzipped it.
        if os.path.isfile(copy):
            try:
                return _verified(copy, source, part, copy)
            except InputError as error:
                problem = str(error)
                if download:
                    print(f"Setting a bad copy aside. {problem}", file=sys.stderr)
    if not download:
        raise InputError(problem)
    mirror = os.environ.get("CERTIFORM_MIRROR")
    url = (f"{mirror.rstrip('/')}/{source.name}/" if mirror else source.mirror) + path.name
    content = _fetch(url)
    array = _verified(content, source, part, url)
    with replacing(path) as stream:
        stream.write(content)
        if path.is_file():  # The user may have put it here.
            path.replace(path.with_name(f"{path.name}.bak"))
    print(f"Downloaded {url}", file=sys.stderr)
    return array


def _fetch(url: str) -> bytes:
    buffer = _Download()

    def download(address: str, _file: str, _owner: object) -> None:
        buffer.seek(0)
        buffer.truncate()
        pooch.HTTPDownloader(timeout=_TIMEOUT_SECONDS, chunk_size=2**16)(address, buffer, None)

    pooch.get_logger().setLevel("WARNING")
    try:
        with tempfile.TemporaryDirectory() as unused:
            fetcher = pooch.Pooch(unused, "", {"data": None}, {"data": url}, _RETRIES)
            fetcher.fetch("data", downloader=download)
    except OSError as error:  # All of the HTTP library's errors are OSErrors.
        status = getattr(getattr(error, "response", None), "status_code", None)
        if status:
            reason = f"the server answered with status {status}"
        elif isinstance(error, ValueError):
            reason = "that is not an http or https address"
        else:
            reason = "the connection failed or was cut off"
        raise InputError(f"Cannot download {url}: {reason}.") from error
    return buffer.getvalue()


def _verified(content: Path | bytes, source: Source, part: str, name: object) -> Bytes:
    array = read_idx(content, part.split("_")[1], name)
    if checksum(array) != source.checksums[part]:
        raise InputError(f"{name} does not match the SHA-256 checksum of {source.name}.")
    return array
