"""How every figure looks, and how it is rendered.

The style is a value: importing this module changes nothing in matplotlib, and nothing here needs
a display or LaTeX. Draw inside `canvas`, or inside `styled` for a layout of your own::

    with canvas(PAGE_WIDTH, 2.2, columns=2) as (figure, (left, right)):
        left.plot(steps, losses, **line("gd"))
        right.plot(steps, simulated, **markers("specgd"))
    ownership.save(figure, folder / "losses")
"""

import io
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from types import MappingProxyType
from typing import Any

import matplotlib.style
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler
from PIL import Image

from certiform.verify.errors import InputError

COLUMN_WIDTH = 3.25
PAGE_WIDTH = 6.75
"""Final widths in inches, of one column and of both columns of a two-column paper."""

# Okabe and Ito's palette, without its yellow, which is too faint on white.
BLACK = "#000000"
BLUE = "#0072B2"
SKY = "#56B4E9"
GREEN = "#009E73"
ORANGE = "#E69F00"
VERMILION = "#D55E00"
PURPLE = "#CC79A7"
GREY = "#767676"


@dataclass(frozen=True)
class Look:
    """An optimiser's name, colour and marker, the same in every figure."""

    label: str
    color: str
    marker: str


OPTIMIZERS: Mapping[str, Look] = MappingProxyType(
    {
        "gd": Look("GD", BLUE, "o"),
        "sgd": Look("SGD", ORANGE, "v"),
        "ngd": Look("NGD", SKY, "D"),
        "specgd": Look("SpecGD", VERMILION, "s"),
        "signgd": Look("SignGD", GREEN, "^"),
        "adam": Look("Adam", PURPLE, "P"),
        "shampoo": Look("Shampoo", BLACK, "X"),
        # A rule with momentum has the colour of the same rule without.
        "muon": Look("Muon", VERMILION, "p"),
        "nmd": Look("Normalised momentum", SKY, "d"),
        "signum": Look("Signum", GREEN, "<"),
    }
)

STYLE: Mapping[str, Any] = MappingProxyType(
    {
        "text.usetex": False,
        "font.family": "DejaVu Sans",
        "mathtext.fontset": "dejavusans",
        "font.size": 8,
        "figure.titlesize": 9,
        "axes.titlesize": 8,
        "axes.labelsize": 8,
        "legend.fontsize": 7,
        "xtick.labelsize": 7,
        "ytick.labelsize": 7,
        "axes.linewidth": 0.6,
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.axisbelow": True,
        "axes.grid": True,
        "axes.prop_cycle": cycler(color=[BLUE, VERMILION, GREEN, ORANGE, PURPLE, SKY, BLACK]),
        "grid.color": "#E6E6E6",
        "grid.linewidth": 0.5,
        "xtick.major.width": 0.6,
        "ytick.major.width": 0.6,
        "lines.linewidth": 1.2,
        "lines.markersize": 3.5,
        "lines.markeredgewidth": 0.8,
        "legend.frameon": False,
        "figure.constrained_layout.use": True,
        "savefig.dpi": 200,
        "pdf.fonttype": 42,  # Journals refuse Type 3 fonts.
        "svg.hashsalt": "certiform",
    }
)

# Dates and version numbers are left out, so that the same figure gives the same bytes.
_METADATA: dict[str, dict[str, None]] = {
    "png": {"Software": None},
    "pdf": {"Creator": None, "Producer": None, "CreationDate": None},
    "svg": {"Creator": None, "Date": None},
}


def line(optimizer: str, **changes: Any) -> dict[str, Any]:
    """Keywords for `Axes.plot` that draw an optimiser's curve."""
    look = OPTIMIZERS[optimizer]
    return {"color": look.color, "label": look.label, **changes}


def markers(optimizer: str, **changes: Any) -> dict[str, Any]:
    """Keywords for `Axes.plot` that draw an optimiser's points, hollow and not joined."""
    hollow = {"marker": OPTIMIZERS[optimizer].marker, "markerfacecolor": "none"}
    return line(optimizer, **{**hollow, "linestyle": "none", **changes})


@contextmanager
def styled() -> Iterator[None]:
    """Apply the style, in place of the user's own matplotlib settings, for the block only."""
    with matplotlib.style.context(["default", dict(STYLE)]):
        yield


@contextmanager
def canvas(
    width: float, height: float, *, rows: int = 1, columns: int = 1, **grid: Any
) -> Iterator[tuple[Figure, list[Axes]]]:
    """A styled figure, sized in inches, and its axes row by row. `grid` goes to `subplots`."""
    with styled():
        figure = Figure(figsize=(width, height))
        FigureCanvasAgg(figure)
        yield figure, list(figure.subplots(rows, columns, squeeze=False, **grid).flat)


def render(figure: Figure, kind: str) -> bytes:
    """The figure as the content of a `png`, `pdf` or `svg` file."""
    if kind not in _METADATA:
        raise InputError(f"Cannot draw a figure as {kind!r}: use {', '.join(_METADATA)}.")
    stream = io.BytesIO()
    with styled():
        figure.savefig(stream, format=kind, metadata=_METADATA[kind])
    return stream.getvalue()


def small_png(figure: Figure) -> bytes:
    """With a palette, which takes about a third of the space."""
    image, stream = Image.open(io.BytesIO(render(figure, "png"))), io.BytesIO()
    image.convert("RGB").quantize(256, Image.Quantize.MAXCOVERAGE).save(stream, "png")
    return stream.getvalue()
