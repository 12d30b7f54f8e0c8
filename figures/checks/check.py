"""A figure that checks some claims, and the parts that such figures share.

Each plotted series has a `gid`, by which its data can be read back from the figure.
"""

import math
import textwrap
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, NullLocator
from numpy.typing import ArrayLike

from certiform.figures.style import BLACK, COLUMN_WIDTH, GREY, canvas

_TITLE_LETTERS = 46
_LINE_HEIGHT = 0.15
_RAISED = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
ROUNDING = 1e-16


@dataclass(frozen=True, kw_only=True)
class Check:
    """One column wide: a title, a stack of panels, and one legend below them."""

    name: str
    title: str
    caption: str
    claims: tuple[str, ...]
    """The ids of the claims that it illustrates, the main one first."""
    paint: Callable[..., None]
    """Draws on the panels, which it takes as its arguments."""
    heights: tuple[float, ...] = (1.9, 1.0)
    """Of the panels, in inches."""

    def draw(self) -> Figure:
        """Run the simulation, and draw it."""
        title = _even_lines(self.title)
        grid: dict[str, Any] = {"rows": len(self.heights), "height_ratios": self.heights}
        with canvas(COLUMN_WIDTH, sum(self.heights), **grid) as (figure, panels):
            self.paint(*panels)
            figure.suptitle("\n".join(title), fontsize=8.5)
            entries = {
                label: handle
                for panel in panels
                for handle, label in zip(*panel.get_legend_handles_labels(), strict=True)
            }
            figure.legend(
                entries.values(),
                entries.keys(),
                loc="outside lower center",
                ncols=2,
                columnspacing=1.0,
                handlelength=1.7,
                handletextpad=0.5,
            )
            lines = len(title) + math.ceil(len(entries) / 2)
            figure.set_figheight(sum(self.heights) + _LINE_HEIGHT * lines + 0.35)
            figure.align_ylabels()
            for panel in panels:
                _plain_powers(panel.xaxis)
                _plain_powers(panel.yaxis)
        return figure


def _even_lines(title: str) -> list[str]:
    """The fewest lines that fit, as narrow as they can be."""
    widths = range(_TITLE_LETTERS // 2, _TITLE_LETTERS + 1)
    return min((textwrap.wrap(title, width, break_on_hyphens=False) for width in widths), key=len)


def _plain_powers(axis: Axis) -> None:
    """Powers of ten as plain text, which is many times faster to lay out than mathtext."""
    if axis.get_scale() in ("log", "symlog"):
        axis.set_minor_locator(NullLocator())
        low, high = axis.get_view_interval()
        decimal = low > 1e-3 and high < 1e4
        axis.set_major_formatter(FuncFormatter(lambda value, _: _tick(value, decimal)))


def _tick(value: float, decimal: bool) -> str:
    power = round(math.log10(abs(value) or 1))
    if decimal or not power or not math.isclose(abs(value), 10.0**power):
        return f"{value:g}".replace("-", "−")
    return f"{'−' * int(value < 0)}10{str(power).translate(_RAISED)}"


def dots(color: str, marker: str = "o", **changes: Any) -> dict[str, Any]:
    """Keywords for `Axes.plot`, for simulated points that belong to no optimiser."""
    hollow = {"markerfacecolor": "none", "linestyle": "none"}
    return {"color": color, "marker": marker, **hollow, **changes}


def mark_witness(
    panel: Axes, x: ArrayLike, y: ArrayLike, label: str = "Witness", gid: str = "witness"
) -> None:
    """A ring around a point."""
    panel.plot(x, y, **dots(BLACK, markersize=9, label=label, gid=gid), zorder=5, clip_on=False)


def zero_line(panel: Axes) -> None:
    """Where a slack changes its sign."""
    panel.axhline(0, color=GREY, linewidth=0.8)


def residual_scale(panel: Axes, label: str = "|Residual|") -> None:
    """For sizes near rounding error, zero included. Call it last: it grows to fit the data."""
    top = max(-12, math.ceil(math.log10(max(panel.dataLim.y1, ROUNDING))))
    panel.set_yscale("symlog", linthresh=ROUNDING)
    middle = (top - 16) // 2
    panel.set(ylabel=label, ylim=(-ROUNDING / 2, 2 * 10.0**top))
    panel.set_yticks([0, 10.0**middle, 10.0**top])
