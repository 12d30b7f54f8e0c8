"""Commit experiment results: store their curves, and redo the gallery and the docs' tables.

    python benchmarks/experiment_gallery.py [NAME=RESULTS.json ...]

NAME is a key of `TITLES`, `VARIATIONS` or `SWEEP` in `certiform.figures.experiments.published`.
"""

import re
import sys
from dataclasses import replace
from pathlib import Path

from certiform.figures.experiments.barcoded_mnist import stalls
from certiform.figures.experiments.findings import Comparison
from certiform.figures.experiments.published import CURVES, SWEEP, TITLES, VARIATIONS, published
from certiform.figures.experiments.results import extra_findings
from certiform.figures.experiments.terminal import duration
from certiform.figures.ownership import save
from certiform.verify.experiments.results import read_results, write_results
from certiform.verify.files import write_text

GALLERY = Path(__file__).parents[1] / "figures" / "gallery" / "experiments"
PAGE = Path(__file__).parents[1] / "docs" / "experiment-results.md"
SIDE_BY_SIDE = {
    "colored-mnist": {"Long": "colored-mnist-long", "Reduced": "colored-mnist"},
    "regression": {"k counts steps": "regression", "k counts epochs": "regression-epochs"},
}


def rounded(run):
    """Five significant digits keep the files small. Whole numbers stay exact."""
    metrics = {
        name: [int(value) if value == int(value) else float(f"{value:.5g}") for value in values]
        for name, values in run.metrics.items()
    }
    return replace(run, metrics=metrics)


def table(headers, rows):
    lines = [headers, ["---"] * len(headers), *rows]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def means(finding):
    """What was measured, without the ranges over the seeds, which the figures show."""
    return re.sub(r" \(\S+ to \S+\)", "", finding.measured)


def findings_table(columns):
    """A row for each claim, and a column for each of these results of one experiment."""
    rows = {}
    for heading, result in columns.items():
        for item in result.findings + extra_findings(result.results):
            cells = rows.setdefault(f"{item.claim} *{item.rule}*", dict.fromkeys(columns, ""))
            cells[heading] = f"**{sum(item.holds)}/{len(item.holds)}** {means(item)}"
    commands = "\n".join(result.command for result in columns.values())
    lines = [[claim, *cells.values()] for claim, cells in rows.items()]
    return f"```console\n{commands}\n```\n\n{table(['Claim', *columns], lines)}"


def sweep_table(results):
    """GD on seed 0 of each of these results, by step size."""
    rows = {}
    for result in results:
        [run] = [run for run in result.results.runs if (run.optimizer, run.seed) == ("gd", 0)]
        runs = Comparison(result.results.with_runs([run]), ["gd"])
        losses = [f"{run.metrics[f'{kind}_loss'][-1]:.2f}" for kind in ("majority", "minority")]
        verdict = ("yes" if stalls(runs).all() else "no") if runs.seeds else run.status
        rows[runs.settings["sgd_step_size"]] = [*losses, verdict]
    headers = ["GD's step size", "Majority loss", "Minority loss", "First claim met"]
    return table(headers, [[f"{size:g}", *rows[size]] for size in sorted(rows)])


def tables():
    """The page's generated parts, by the name in their markers."""
    results = {result.name: result for result in published(TITLES | VARIATIONS)}
    summary = [
        [
            result.title,
            duration(sum(run.seconds for run in result.results.runs)),
            f"**{result.outcome}**",
        ]
        for result in published()
    ]
    return {
        **{name: findings_table({"Measured": results[name]}) for name in TITLES},
        **{
            name: findings_table({heading: results[run] for heading, run in columns.items()})
            for name, columns in SIDE_BY_SIDE.items()
        },
        "summary": table(["Run", "Processor time", "Outcome"], summary),
        "barcoded-mnist-sweep": sweep_table([results["barcoded-mnist"], *published(SWEEP)]),
    }


def with_tables(page):
    parts = tables()
    marked = re.compile(r"(<!-- table: (\S+) -->\n).*?(<!-- end -->)", re.DOTALL)
    return marked.sub(lambda found: f"{found[1]}{parts[found[2]]}\n{found[3]}", page)


def main():
    for argument in sys.argv[1:]:
        name, _, path = argument.partition("=")
        results = read_results(Path(path))
        write_results(CURVES / f"{name}.json", results.with_runs(map(rounded, results.runs)))
    for result in published():
        print(*save(result.draw(), GALLERY / result.name, ("png",), overwrite=True))
    write_text(PAGE, with_tables(PAGE.read_text(encoding="utf-8")))


if __name__ == "__main__":
    main()
