"""The files of a document. None outside its folder is ever opened."""

import os
from collections.abc import Sequence
from pathlib import Path

from certiform.verify.errors import InputError
from certiform.verify.files import ANY_WESTERN, read_text
from certiform.verify.language.tex.source.macros import Stream
from certiform.verify.language.tex.tokens import Source

MAX_FILE_BYTES = 2_000_000
MAX_CHARACTERS = 5_000_000
MAX_FILES = 1_000
MAX_DEPTH = 15


class Folder:
    def __init__(self, main: Path) -> None:
        self._main, self._root = main, Path(os.path.realpath(main.parent))
        self._characters = self._files = 0
        self._packages: set[Path] = set()
        self.opened: set[Path] = set()

    def main(self) -> Stream:
        return self._opened(self._main)

    def input(self, name: str, reading: Sequence[Stream]) -> Stream | None:
        """None for a file that a package asks for and that only a TeX installation has."""
        chain = [each.path for each in reading if each.path]
        folders = dict.fromkeys([self._main.parent, chain[-1].parent])
        paths = [folder / each for folder in folders for each in (f"{name}.tex", name)]
        path = next((each for each in paths if self._exists(each)), None)
        if path is None:
            if chain[-1].suffix in (".sty", ".cls") or name == "glyphtounicode":
                return None
            raise InputError(f"there is no file {name[:80]!r} in {self._root}.")
        if any(path.samefile(each) for each in chain):
            circle = " -> ".join(each.name for each in (*chain, path))
            raise InputError(f"the inputs are circular: {circle}.")
        return self._nested(path, reading)

    def package(self, file: str, reading: Sequence[Stream]) -> Stream | None:
        """None unless it is local, and new."""
        path = self._main.parent / file
        if path in self._packages or not self._exists(path):
            return None
        self._packages.add(path)
        return self._nested(path, reading)

    def _exists(self, path: Path) -> bool:
        if "\0" in str(path):
            return False
        if not Path(os.path.realpath(path)).is_relative_to(self._root):
            raise InputError(f"{path} is outside the document's folder. Copy it in.")
        return os.path.isfile(path)

    def _nested(self, path: Path, reading: Sequence[Stream]) -> Stream:
        if len(reading) > MAX_DEPTH:
            raise InputError(f"inputs are nested at most {MAX_DEPTH} deep.")
        return self._opened(path)

    def _opened(self, path: Path) -> Stream:
        self.opened.add(path.resolve())
        text = read_text(path, MAX_FILE_BYTES, ANY_WESTERN)
        self._characters += len(text)
        self._files += 1
        if self._characters > MAX_CHARACTERS or self._files > MAX_FILES:
            limits = f"{MAX_CHARACTERS:,} characters in {MAX_FILES:,} files"
            raise InputError(f"a document with its inputs has at most {limits}.")
        return Stream(Source(text, Path(os.path.normpath(path)).as_posix()), path)
