"""Finding a data set's files in a user's folder."""

import re
from collections import defaultdict
from pathlib import Path

from certiform.verify.errors import InputError
from certiform.verify.experiments.datasets.binary import IDX_MAGIC, read_idx, read_npz
from certiform.verify.experiments.datasets.published import (
    FILES,
    SOURCES,
    Bytes,
    MissingDataError,
    Source,
    source_named,
    where_to_put,
)
from certiform.verify.experiments.datasets.streams import opened
from certiform.verify.experiments.datasets.table import read_csv

_SPLITS = ("train", "test")


def read_folder(source: Source, root: Path) -> tuple[Path, dict[str, Bytes]]:
    """The four parts, and the folder that held them: one named after the set, or else `root`."""
    try:
        if root.is_file():
            if root.suffix.lower() != ".npz":
                raise InputError(f"{root} is a file. Name the folder that holds the data files.")
            return root, _paired(read_npz(root), dict.fromkeys(FILES, root))
        problem = (
            f"{root} holds no {source.name} files" if root.exists() else f"{root} does not exist"
        )
        for folder in _folders(source, root):
            found = _by_role(source, folder)
            if parts := _read(source, found):
                return folder, parts
            if started := [role for role in found if role != "archive"]:
                problem = f"{folder} lacks {_lacking(started)}"
                break
    except OSError as error:
        raise InputError(f"Cannot read {error.filename or root}: {error.strerror}.") from error
    raise MissingDataError(
        f"{problem}. {where_to_put(source, root)} or in a folder {source.name} inside it. "
        f"{source.name}.npz, or train.csv and test.csv, will do too."
    )


def _folders(source: Source, root: Path) -> list[Path]:
    """Where to look, in order. torchvision keeps its files in MNIST/raw."""
    if not root.is_dir():
        return []
    named = [path for path in sorted(root.iterdir()) if source_named(path.name) is source]
    places = (place for folder in (*named, root) for place in (folder, folder / "raw"))
    return [place for place in places if place.is_dir()]


def _by_role(source: Source, folder: Path) -> dict[str, list[Path]]:
    """The files that may belong to `source`, under a part, a split (for CSV) or "archive"."""
    found = defaultdict(list)
    for entry in sorted(folder.iterdir()):
        if entry.name.startswith((".", "~$")) or _mentioned(entry.name) not in (None, source.name):
            continue
        # Some unzippers wrap each file in a folder of the same name.
        wrapped = entry.is_dir() and "ubyte" in entry.name
        for path in sorted(entry.glob("[!.]*")) if wrapped else [entry]:
            if path.is_file() and (role := _role(path)):
                found[role].append(path)
    return dict(found)


def _mentioned(file_name: str) -> str | None:
    """The data set that a file name mentions. The longer name wins: it contains the other."""
    name = file_name.lower()
    mentions = [
        (len(word), source.name)
        for source in SOURCES.values()
        for word in source.spellings
        if word in name
    ]
    return max(mentions)[1] if mentions else None


def _role(path: Path) -> str | None:
    name = path.name.lower().removesuffix(".gz")
    if name.endswith(".npz"):
        return "archive"
    split = re.search(r"(?<![a-z])(train|test|t10k)", re.sub("mnist", "-", name))
    if split is None:
        return None
    prefix = "train" if split[1] == "train" else "test"
    kind = re.search(r"(images|labels).*(idx|ubyte)", name)
    if kind:
        return f"{prefix}_{kind[1]}"
    if name.endswith((".csv", ".tsv")):
        return prefix
    try:
        with opened(path, path) as stream:
            magic = stream.read(4)
    except InputError:
        return None
    return {IDX_MAGIC + b"\3": f"{prefix}_images", IDX_MAGIC + b"\1": f"{prefix}_labels"}.get(magic)


def _read(source: Source, found: dict[str, list[Path]]) -> dict[str, Bytes] | None:
    """Read the first format that is there in full: IDX, then .npz, then CSV."""
    if all(part in found for part in FILES):
        paths = {part: _choose(found[part], FILES[part]) for part in FILES}
        parts = {part: read_idx(path, part.split("_")[1], path) for part, path in paths.items()}
        return _paired(parts, paths)
    tables = all(split in found for split in _SPLITS)
    archives = found.get("archive", [])
    if tables:  # An archive that doesn't carry the set's name may be anything.
        archives = [path for path in archives if _mentioned(path.name)]
    if archives:
        path = _choose(archives, f"{source.name}.npz")
        return _paired(read_npz(path), dict.fromkeys(FILES, path))
    if not tables:
        return None
    parts = {}
    for split in _SPLITS:
        path = _choose(found[split], f"{source.name}_{split}.csv")
        parts[f"{split}_images"], parts[f"{split}_labels"] = read_csv(path)
    return parts


def _choose(paths: list[Path], usual_name: str) -> Path:
    """The file with the usual name, else the only one. A file and its .gz count as one."""

    def stem(name: str) -> str:
        return re.sub(r"[\W_]", "", name.lower().removesuffix(".gz"))

    paths = [path for path in paths if stem(path.name) == stem(usual_name)] or paths
    if len({stem(path.name) for path in paths}) > 1:
        names = " and ".join(path.name for path in paths[:4])
        raise InputError(f"{paths[0].parent} holds {names}. Rename the one to use {usual_name}.")
    return min(paths, key=lambda path: len(path.name))


def _paired(parts: dict[str, Bytes], paths: dict[str, Path]) -> dict[str, Bytes]:
    for split in _SPLITS:
        images, labels = f"{split}_images", f"{split}_labels"
        if len(parts[images]) != len(parts[labels]):
            raise InputError(
                f"The counts differ: {paths[images]} holds {len(parts[images]):,} {split} images, "
                f"but {paths[labels]} holds {len(parts[labels]):,} labels."
            )
    return parts


def _lacking(roles: list[str]) -> str:
    """What is missing from a set of files that has been started."""
    if any(role in FILES for role in roles):
        return " and ".join(name for part, name in FILES.items() if part not in roles)
    return next(f"a {split} CSV file" for split in _SPLITS if split not in roles)
