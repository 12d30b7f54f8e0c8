"""Commit experiment results: round their curves into the package, and redraw the gallery.

    python benchmarks/experiment_gallery.py [NAME=RESULTS.json ...]

NAME is a key of `figures.experiments.published.TITLES`. With no arguments it only redraws.
"""

import sys
from dataclasses import replace
from pathlib import Path

from figures.experiments.published import CURVES, published
from figures.style import save
from verify.experiments.results import read_results, write_results

GALLERY = Path(__file__).parents[1] / "figures" / "gallery" / "experiments"


def rounded(run):
    """Five significant digits keep the files small. Whole numbers stay exact."""
    metrics = {
        name: [int(value) if value == int(value) else float(f"{value:.5g}") for value in values]
        for name, values in run.metrics.items()
    }
    return replace(run, metrics=metrics)


def main():
    for argument in sys.argv[1:]:
        name, _, path = argument.partition("=")
        results = read_results(Path(path))
        write_results(CURVES / f"{name}.json", results.with_runs(map(rounded, results.runs)))
    for result in published():
        print(*save(result.draw(), GALLERY / result.name, ("png",)))


if __name__ == "__main__":
    main()
