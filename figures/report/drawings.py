"""The report's figures. Each is drawn once, and cached until the code or a library changes."""

import io
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from hashlib import sha256
from importlib.metadata import version
from pathlib import Path

from matplotlib.figure import Figure
from PIL import Image

from certiform import figures, theory, verify
from certiform.figures.report.document import Picture
from certiform.figures.style import STYLE, small_png
from certiform.verify.errors import InputError
from certiform.verify.files import cache_folder, replacing

_LIBRARIES = ("latex2mathml", "matplotlib", "numpy", "pillow", "python-flint", "scipy", "sympy")
_CHECKSUM_BYTES = sha256().digest_size


def picture(
    name: str, draw: Callable[[], Figure], title: str, caption: str, cached: bool
) -> Picture:
    """`draw` may depend only on certiform's own files, as the `name` stands for it."""
    png = _recalled(name, draw) if cached else small_png(draw())
    with Image.open(io.BytesIO(png)) as image:
        return Picture(name, png, title, caption, image.width / STYLE["savefig.dpi"])


def _recalled(name: str, draw: Callable[[], Figure]) -> bytes:
    """One entry a figure, so the cache does not grow. A stale or damaged one fails its checksum."""
    path = cache_folder() / "drawings" / f"{name}.entry"

    def entry(png: bytes) -> bytes:
        return sha256(code_version() + name.encode() + png).digest() + png

    with suppress(OSError):
        if (stored := path.read_bytes()) == entry(stored[_CHECKSUM_BYTES:]):
            return stored[_CHECKSUM_BYTES:]
    png = small_png(draw())
    with suppress(InputError), replacing(path) as stream:
        stream.write(entry(png))
    return png


@cache
def code_version() -> bytes:
    """A checksum of all that a report is made with."""
    folders = (Path(package.__file__ or "").parent for package in (figures, theory, verify))
    files = sorted(
        x for folder in folders for kind in ("*.py", "*.json", "*.css") for x in folder.rglob(kind)
    )
    libraries = " ".join(map(version, _LIBRARIES)).encode()
    return sha256(b"".join([libraries, *map(Path.read_bytes, files)])).digest()
