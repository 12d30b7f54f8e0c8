"""The files of a document. None is opened outside its root: by default its repository or folder."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from fnmatch import fnmatch
from itertools import islice
from pathlib import Path

from certiform.verify.errors import InputError
from certiform.verify.files import read_text
from certiform.verify.language.syntax import NotationError
from certiform.verify.language.tex.source.comments import marks_in
from certiform.verify.language.tex.source.standard import GENERATED, INSTALLED, STYLES
from certiform.verify.language.tex.tokens import NOT_UTF8, UNDECODED, Source, Token

MAX_FILE_BYTES = 100_000_000
MAX_FILE_CHARACTERS = 2_000_000
"""Not counting pictures."""
MAX_CHARACTERS = 5_000_000
MAX_FILES = 1_000
MAX_DEPTH = 15
MAX_SEARCHED = 20_000
"""Files that are tried against a name that is only partly known. The folder may be a home."""

_PICTURE = re.compile(r"(?m)^[ \t]*\\(begin|end)\{(?:pgf|tikz)?picture\}")
_OUTLASTING = (
    r"%.{0,20}(?i:certi|form\b|: *check)"
    r"|\\(?:global|[gx]def|input|include(?!graphics)|(?:sub)?import|subfile)"
)
_REDEFINING = r"|\\(?:[Rr]enew|e?def\b|let\b)"
_UTF8 = rf"[^\0-\x7f{UNDECODED}]"
"""A file that has such a character and undecoded bytes too mixes two encodings."""
_CONTROLS = {
    **{code: 0x2400 + code for code in range(0x20) if chr(code) not in "\t\n\f"},
    **dict.fromkeys((*range(0x7F, 0xA0), *range(0x202A, 0x202F), *range(0x2066, 0x206A)), 0x2426),
}
"""What would steer a terminal becomes a picture of itself, such as ␛."""


class Folder:
    def __init__(self, main: Path, root: Path | None = None, is_lenient: bool = False) -> None:
        self.main = main
        self.is_lenient = is_lenient
        self.warnings: list[str] = []
        """What a lenient reading has passed over."""
        self.folders = [main.parent]
        """Where TeX runs, and then each folder of an \\import that is being read."""
        self.reading: list[Path] = []
        self.marks: list[Token] = []
        """Of all the files that were opened."""
        folder = Path(os.path.realpath(main.parent))
        repositories = (x for x in (folder, *folder.parents) if os.path.exists(x / ".git"))
        repository = next(repositories, None)
        self._root = Path(os.path.realpath(root)) if root else repository or folder
        self._extent = "repository" if repository else "folder, which is in no Git repository"
        self._extent = "folder" if root else self._extent
        self.files: set[Path] = set()
        self._suspects: dict[str, Token] = {}
        self._characters = self._count = 0

    @contextmanager
    def tolerating(self, at: Token | None = None) -> Iterator[None]:
        """A lenient reading notes bad input in here, and goes on."""
        try:
            yield
        except InputError as error:
            if not self.is_lenient:
                raise
            place = error.place if isinstance(error, NotationError) else at and at.place
            self.warnings.append(f"{place}: {error}" if place else str(error))

    def find(self, name: str, extra: Sequence[str] = (), is_relative: bool = True) -> Path | None:
        """As TeX searches, with the `extra` folders of \\input@path, and then beside the file."""
        base, *imported = self.folders if is_relative else self.folders[:1]
        folders = [*imported[::-1], base, *(base / x for x in extra), self.reading[-1].parent]
        names = (x for each in (name, name.replace(" ", "")) for x in (f"{each}.tex", each))
        files = [os.fsdecode(each.encode()) for each in names]
        paths = [folder / file for folder in folders for file in files]
        inside = [each for each in paths if self._is_inside(each)]
        found = next(filter(os.path.isfile, inside), None)
        is_outside = any(base / each not in inside for each in files)
        if not found and is_outside and (name.endswith(STYLES) or not may_be_missing(name)):
            raise InputError(f"{name[:80]!r} is outside the document's {self._extent}. Copy it in.")
        return found

    def exists(self, name: str) -> bool | None:
        """None if only a run of TeX can tell."""
        with suppress(InputError):
            if "\\" not in name:
                return bool(self.find(name)) or (None if may_be_missing(name) else False)
        return None

    def is_new(self, path: Path) -> bool:
        return Path(os.path.realpath(path)) not in self.files

    def _is_inside(self, path: Path) -> bool:
        return Path(os.path.realpath(path)).is_relative_to(self._root)

    @contextmanager
    def opened(self, path: Path, only_preamble: bool = False) -> Iterator[Source]:
        if any(path.samefile(each) for each in self.reading):
            circle = " -> ".join(_shown(each.name) for each in (*self.reading, path))
            raise InputError(f"the inputs are circular: {circle}.")
        if len(self.reading) > MAX_DEPTH:
            raise InputError(f"inputs are nested at most {MAX_DEPTH} deep.")
        self.files.add(Path(os.path.realpath(path)))
        source = self._source(path, only_preamble)
        with self.tolerating():
            self.marks += marks_in(source)
        self.reading.append(path)
        try:
            yield source
        finally:
            self.reading.pop()

    def _source(self, path: Path, only_preamble: bool = False) -> Source:
        text = _without_pictures(read_text(path, MAX_FILE_BYTES, errors="replace"))
        name = _shown(os.path.normpath(path))
        if only_preamble:
            text = "".join(re.split(r"(?m)^([^%\n]*?)\\begin\{document\}", text, maxsplit=1)[:2])
        if len(text) > MAX_FILE_CHARACTERS:
            if not self.reading or re.search(rf"{_OUTLASTING}{_REDEFINING}|\\new", text):
                raise InputError(f"{name} is larger than the limit of 2 MB, without its pictures.")
            text = ""  # It is data, which changes nothing outside it.
        if UNDECODED in text and not name.endswith(STYLES) and re.search(_UTF8, text):
            with self.tolerating():
                raise NotationError(NOT_UTF8, Token("", Source(text, name), text.index(UNDECODED)))
        self._characters += len(text)
        self._count += 1
        if self._characters > MAX_CHARACTERS or self._count > MAX_FILES:
            limits = f"{MAX_CHARACTERS:,} characters in {MAX_FILES:,} files"
            raise InputError(f"a document with its inputs has at most {limits}.")
        return Source(text.rstrip("\x1a").translate(_CONTROLS), name)

    def suspect(self, name: str, command: Token) -> None:
        """The command may load a file of this name, in which a macro stands for any text."""
        known = re.sub(r"\\[a-zA-Z@]*(?:.*\})?|#+\d|[][{}]", "*", name[:200]).replace(" ", "")
        start, *others = known.removesuffix(".tex").split("*")
        start = os.path.normpath(f"/{start}") if start else ""
        self._suspects.setdefault(f"*{start}{'*' + others[-1] if others else ''}.tex", command)

    def refuse_suspects(self) -> None:
        """Those that were never opened, if they could change a verdict."""
        if not self._suspects:
            return
        paths = islice(self.main.parent.rglob("*"), MAX_SEARCHED)
        for path in sorted(each for each in paths if each.suffix == ".tex"):
            for pattern, command in self._suspects.items():
                if (
                    fnmatch(f"/{path}", pattern)
                    and self.is_new(path)
                    and self._matters(path, pattern)
                ):
                    problem = f"this may load {_shown(str(path))}, but is not followed."
                    raise NotationError(f"{problem} Use \\input with a plain name.", command)

    def _matters(self, path: Path, pattern: str) -> bool:
        if not (self._is_inside(path) and path.is_file()):
            return False
        text = read_text(path, MAX_FILE_BYTES, errors="replace")
        redefines = pattern != "**.tex" and re.search(_REDEFINING[1:], _without_pictures(text))
        return bool(redefines) or any(marks_in(Source(text, _shown(str(path)))))


def may_be_missing(name: str) -> bool:
    """Whether it is the name of a figure or of a part of TeX, neither of which holds a mark."""
    return bool(INSTALLED.fullmatch(name.removesuffix(".tex")) or GENERATED.fullmatch(name[:200]))


def _shown(path: str) -> str:
    return os.fsencode(path).decode(errors="replace").replace(os.sep, "/").translate(_CONTROLS)


def _without_pictures(text: str) -> str:
    """A picture is a group, so it matters only if it holds a mark, an input or a global change."""
    kept: list[str] = []
    copied, start = 0, None
    for edge in _PICTURE.finditer(text):
        if edge[1] == "end" and start is not None:
            picture = text[start : edge.start()]
            is_whole = picture.count("{") == picture.count("}")
            if is_whole and not re.search(rf"{_OUTLASTING}|(?m:^\s*\}}\s*\{{)", picture):
                kept += [text[copied:start], "\n" * picture.count("\n")]
                copied = edge.start()
        start = edge.end() if edge[1] == "begin" else None
    return "".join([*kept, text[copied:]])
