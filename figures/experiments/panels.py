"""A figure of curves: a line for the mean over seeds, and a band for their range."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import LogLocator, NullFormatter

from certiform.figures import style
from certiform.figures.experiments.findings import label
from certiform.verify.experiments.catalogue import experiment_named
from certiform.verify.experiments.images import GENERATED
from certiform.verify.experiments.results import FINISHED, Results
from certiform.verify.optimizers.base import Array

Scale = Literal["linear", "log"]


@dataclass(frozen=True)
class Metric:
    """A quantity along an axis."""

    name: str
    label: str
    scale: Scale = "linear"


def look(optimizer: str) -> dict[str, Any]:
    """The optimiser's colour and marker. The small step-size scheme is dashed and hollow."""
    method, _, scheme = optimizer.partition("-")
    small = {"linestyle": "--", "markerfacecolor": "white"} if scheme == "small" else {}
    return style.line(
        method, marker=style.OPTIMIZERS[method].marker, label=label(optimizer), **small
    )


def _optimizers(results: Results) -> list[str]:
    present = {run.optimizer for run in results.runs}
    known = experiment_named(results.setup.experiment).all_optimizers
    return [name for name in known if name in present]


def plot(axes: Axes, results: Results, x: Metric, y: Metric, *, skip: int = 0) -> None:
    """Draw `y` against `x` for each optimiser, without the first `skip` measurements."""
    for number, name in enumerate(_optimizers(results)):
        across, values = (_stack(results, name, metric, skip) for metric in (x, y))
        if not values.size:
            continue
        across = across.mean(axis=0)
        shown = np.ones(len(across), bool)
        for metric, lowest in ((x, across), (y, values.min(axis=0))):
            if metric.scale == "log":
                shown &= lowest > 0
        across, values, keywords = across[shown], values[:, shown], look(name)
        # Markers are staggered, so that curves which coincide can both be seen.
        every = max(1, len(across) // 6)
        axes.plot(across, values.mean(axis=0), markevery=(number * every // 4, every), **keywords)
        band = {"color": keywords["color"], "alpha": 0.15, "linewidth": 0}
        axes.fill_between(across, values.min(axis=0), values.max(axis=0), **band)
    _label(axes, x, y)


def scatter(axes: Axes, results: Results, x: Metric, y: Metric, *, skip: int = 0) -> None:
    """As `plot`, but a point for each measurement of each seed."""
    for name in _optimizers(results):
        across, values = (_stack(results, name, metric, skip).ravel() for metric in (x, y))
        shown = across > (0 if x.scale == "log" else -np.inf)
        dots = look(name)
        dots.update(linestyle="none", markersize=3, markeredgewidth=0)
        axes.plot(across[shown], values[shown], alpha=0.7, **dots)
    _label(axes, x, y)


def _stack(results: Results, optimizer: str, metric: Metric, skip: int) -> Array:
    """(seeds, measurements). Runs that diverged are left out."""
    runs = [run for run in results.runs if (run.optimizer, run.status) == (optimizer, FINISHED)]
    return np.array([run.metrics[metric.name][skip:] for run in runs])


def _label(axes: Axes, x: Metric, y: Metric) -> None:
    axes.set(xlabel=x.label, ylabel=y.label)
    if not any(np.size(line.get_xdata()) for line in axes.lines):
        return
    axes.set(xscale=x.scale, yscale=y.scale)
    for axis, metric in ((axes.xaxis, x), (axes.yaxis, y)):
        low, high = axis.get_data_interval()
        if metric.scale == "log" and high < 100 * low:  # The default labels would collide.
            axis.set_major_locator(LogLocator(subs=(1, 2, 3, 5) if high < 12 * low else (1, 3)))
            axis.set_major_formatter("{x:g}")
            axis.set_minor_formatter(NullFormatter())


def _subtitle(results: Results) -> str:
    seeds = len({run.seed for run in results.runs})
    parts = [f"mean and range of {seeds} seeds" if seeds > 1 else "one seed"]
    if results.setup.data and results.setup.data["name"] == GENERATED:
        parts.append("generated images")
    if diverged := sum(run.status != FINISHED for run in results.runs):
        parts.append(f"{diverged} of {len(results.runs)} runs diverged and are not drawn")
    return "; ".join(parts)


@contextmanager
def sheet(
    results: Results, title: str, rows: int, columns: int
) -> Iterator[tuple[Figure, Sequence[Axes]]]:
    """A page-wide figure with a title above, and the optimisers' legend below."""
    height, gaps = 0.8 + 1.9 * rows, {"wspace": 0.06, "hspace": 0.06}
    blank = style.canvas(style.PAGE_WIDTH, height, rows=rows, columns=columns, gridspec_kw=gaps)
    with blank as (figure, axes):
        yield figure, axes
        figure.suptitle(f"{title}\n({_subtitle(results)})")
        handles = [Line2D([], [], **look(name)) for name in _optimizers(results)]
        figure.legend(handles=handles, loc="outside lower center", ncols=4, handlelength=3)
