"""Finds a paper's main file: from one of its files, its folder, or an archive of it."""

import gzip
import os
import posixpath
import re
import stat
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import islice
from pathlib import Path, PureWindowsPath
from tempfile import TemporaryDirectory
from typing import IO, NamedTuple

from certiform.verify.errors import InputError
from certiform.verify.files import read_text
from certiform.verify.language.files.paper import SUFFIXES
from certiform.verify.language.printing.text import one_line
from certiform.verify.language.tex.source.inputs import MAX_FILE_BYTES

MAX_BYTES = 200_000_000
"""Of an archive, once unpacked. arXiv takes a quarter of this."""
MAX_MEMBERS = 10_000
MAX_NAMED = 10
"""So many main files are named in a message."""
_PICTURES = (".pdf", ".png", ".jpg", ".jpeg", ".eps")
_ROOT = re.compile(r"(?im)^[ \t]*%+ *! *TEX +root *[=:] *(.*\S)")
_COMMENT = re.compile(r"(?<!\\)%.*")
_PART = re.compile(r"\\documentclass\s*(?:\[[^]]*\])?\s*\{(?:subfiles|standalone)\}")
_OPENINGS = re.compile(r"\\begin\s*\{document\}"), re.compile(r"\\document(?:class|style)\b")
_DAMAGE = OSError, EOFError, RuntimeError, ValueError, zlib.error, zipfile.BadZipFile


class Located(NamedTuple):
    main: Path
    root: Path | None = None
    """The folder that holds all of the paper, if the user has named one."""
    is_unpacked: bool = False


class _Member(NamedTuple):
    name: str
    size: int
    content: Callable[[], IO[bytes] | None] | None = None
    """Of a plain file."""
    target: str = ""
    """Of a link, from the top of the archive."""


@contextmanager
def located(path: Path, main: str | None = None) -> Iterator[Located]:
    """An archive is unpacked for as long as this lasts. `main` chooses among several papers."""
    if path.is_dir():
        yield Located(_main_in(path, path, main), path)
    elif path.suffix.lower() in SUFFIXES:
        if main:
            raise InputError("--main chooses a file in a folder or an archive. Leave it out.")
        yield Located(_root_of(path))
    else:
        with TemporaryDirectory(prefix="certiform-") as name:
            _unpack(path, folder := Path(name))
            yield Located(_main_in(folder, path, main), folder, is_unpacked=True)


def _text(path: Path) -> str:
    return read_text(path, MAX_FILE_BYTES, errors="replace")


def _named_root(path: Path, text: str) -> Path | None:
    if not (found := _ROOT.search(text)):
        return None
    root = Path(os.path.normpath(path.parent / found[1].strip("\"'").replace("\\", "/")))
    return root if root.suffix.lower() in SUFFIXES else root.with_name(f"{root.name}.tex")


def _root_of(path: Path) -> Path:
    """A file that is a whole document stays the main one if the root that it names is gone."""
    seen = {path}
    while (root := _named_root(path, text := _text(path))) and root not in seen:
        if not os.path.isfile(root):
            if _OPENINGS[0].search(text):
                break
            raise InputError(
                f"{path} names {one_line(str(root))} as its `% !TEX root`, but there is no such "
                "file. Correct that line, or give the main file."
            )
        seen.add(path := root)
    if not text.strip():
        raise InputError(f"{path} is empty.")
    return path


def _main_in(folder: Path, shown: Path, chosen: str | None) -> Path:
    texts = {path: _text(path) for path in _tex_files(folder, shown)}
    names = {path: path.relative_to(folder).as_posix() for path in texts}
    if chosen:
        wanted = f"/{posixpath.normpath(chosen)}"
        found = [path for path in texts if f"/{names[path]}" == wanted]
        found = found or [path for path in texts if f"/{names[path]}".endswith(wanted)]
    else:
        found = _documents(texts)
    if not found:
        what = f"no file {chosen}" if chosen else r"no .tex file with \begin{document}"
        raise InputError(f"{shown} has {what}.")
    if found[1:]:
        listed = ", ".join(one_line(names[path]) for path in found[:MAX_NAMED])
        more = f" and {len(found) - MAX_NAMED} more" if found[MAX_NAMED:] else ""
        raise InputError(f"{shown} has several main files: {listed}{more}. Choose one with --main.")
    return found[0]


def _tex_files(folder: Path, shown: Path) -> list[Path]:
    def walk() -> Iterator[Path]:
        for parent, folders, files in os.walk(folder):
            folders[:] = [x for x in folders if not x.startswith(".") and x != "__MACOSX"]
            yield from (Path(parent, x) for x in files if not x.startswith("."))

    files = [*islice(walk(), MAX_MEMBERS + 1)]
    if files[MAX_MEMBERS:]:
        raise InputError(f"{shown} has more than {MAX_MEMBERS:,} files. Give the main .tex file.")
    inside = (x for x in files if x.resolve().is_relative_to(folder.resolve()))
    return sorted(x for x in inside if x.suffix.lower() in SUFFIXES and x.is_file())


def _documents(texts: dict[Path, str]) -> list[Path]:
    """Those that could be typeset, other than figures and parts of another."""
    code = {path: _COMMENT.sub("", text) for path, text in texts.items()}
    roots = {path: _named_root(path, text) for path, text in texts.items()}
    whole = [x for x in texts if not _PART.search(code[x]) and roots[x] not in texts.keys() - {x}]
    for opening in _OPENINGS:
        if found := [path for path in whole if opening.search(code[path])]:
            return found
    return whole if len(texts) == 1 else []


def _unpack(path: Path, folder: Path) -> None:
    """Links become copies, so nothing is ever written through one."""
    links: dict[str, str] = {}
    size = 0
    try:
        for count, member in enumerate(_members(path), 1):
            size += member.size
            if size > MAX_BYTES or count > MAX_MEMBERS:
                limits = f"{MAX_BYTES // 10**6} MB in {MAX_MEMBERS:,} files"
                raise InputError(f"{path} unpacks to more than the limit of {limits}.")
            name = _inside(path, member.name, member.name)
            if member.target:
                links[name] = _inside(path, member.name, member.target)
            elif member.content and not name.lower().endswith(_PICTURES):
                _write(folder / name, member.content())
        for name, target in links.items():
            if (folder / target).is_file() and not (folder / name).exists():
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                os.link(folder / target, folder / name)
    except (*_DAMAGE, tarfile.TarError) as error:
        cause = getattr(error, "strerror", None) or f"it is damaged or locked ({error})"
        raise InputError(f"Cannot read {path}: {one_line(cause)}.") from None


def _inside(archive: Path, name: str, path: str) -> str:
    plain = posixpath.normpath(path.replace("\\", "/"))
    if PureWindowsPath(plain).anchor or plain.partition("/")[0] == "..":
        raise InputError(f"{archive} is refused: {one_line(name)[:80]} leads outside it.")
    return plain


def _write(path: Path, stream: IO[bytes] | None) -> None:
    if stream is not None:
        with stream:
            content = stream.read(MAX_FILE_BYTES + 1)
        if len(content) > MAX_FILE_BYTES:
            limit = f"{MAX_FILE_BYTES // 10**6} MB"
            raise InputError(f"{one_line(path.name)} unpacks to more than the limit of {limit}.")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)


def _members(path: Path) -> Iterator[_Member]:
    """arXiv's downloads may have no suffix, and a paper of one file is only gzipped."""
    if tarfile.is_tarfile(path) and (members := _in_tar(path)) and (first := next(members, None)):
        yield first
        yield from members
    elif zipfile.is_zipfile(path):
        yield from _in_zip(path)
    elif path.suffix.lower() in (".zip", ".tar", ".tgz"):
        raise EOFError("it has no list of files")
    else:
        with path.open("rb") as stream:
            if stream.read(2) != b"\x1f\x8b":
                raise InputError(f"{path} is not a .tex file, a folder, a .zip or a .tar.gz.")
        name = f"{path.name.removesuffix('.gz').removesuffix('.tex')}.tex"
        yield _Member(name, 0, partial(gzip.open, path))  # type: ignore[arg-type]


def _in_tar(path: Path) -> Iterator[_Member]:
    with tarfile.open(path) as archive:
        for each in archive:
            folder = posixpath.dirname(each.name) if each.issym() else ""
            target = posixpath.join(folder, each.linkname) if each.linkname else ""
            content = partial(archive.extractfile, each) if each.isfile() else None
            yield _Member(each.name, each.size, content, target)


def _in_zip(path: Path) -> Iterator[_Member]:
    with zipfile.ZipFile(path) as archive:
        for each in archive.infolist():
            if stat.S_ISLNK(each.external_attr >> 16):
                with archive.open(each) as stream:
                    target = os.fsdecode(stream.read(4096))
                folder = posixpath.dirname(each.filename)
                yield _Member(each.filename, 0, target=posixpath.join(folder, target))
            else:
                is_folder = each.filename.endswith(("/", "\\"))
                content = None if is_folder else partial(archive.open, each)
                yield _Member(each.filename, each.file_size, content)
