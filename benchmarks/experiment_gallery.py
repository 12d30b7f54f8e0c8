"""Commit experiment results: store their curves, and redo the gallery and the docs' tables.

    python benchmarks/experiment_gallery.py [NAME=RESULTS.json ...]

NAME is a key of `TITLES` or `VARIATIONS` in `certiform.figures.experiments.published`.
"""

import re
import sys
from dataclasses import replace
from pathlib import Path

from certiform.figures.experiments.colored_mnist import at_matched_loss
from certiform.figures.experiments.findings import Comparison
from certiform.figures.experiments.published import CURVES, TITLES, VARIATIONS, published
from certiform.figures.style import save
from certiform.verify.experiments.results import read_results, write_results
from certiform.verify.files import write_text

GALLERY = Path(__file__).parents[1] / "figures" / "gallery" / "experiments"
PAGE = Path(__file__).parents[1] / "docs" / "experiment-results.md"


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


def findings_table(result):
    rows = [
        [item.claim, item.rule, item.measured, f"**{item.outcome}** ({item.tally})"]
        for item in result.findings
    ]
    headers = ["Claim", "Counts as met if", "Measured", "Outcome"]
    return f"`{result.command}`\n\n{table(headers, rows)}"


def colored_row(result):
    runs = Comparison(result.results, ("sgd", "adam", "shampoo"))
    columns = [
        (runs.final("train_loss"), ".2g"),
        (runs.final("train_minority_accuracy"), ".2f"),
        (runs.final("minority_accuracy"), ".2f"),
        (at_matched_loss(runs)[1], ".2f"),
        (runs.final("active_units"), ".0f"),
    ]
    cells = [" / ".join(f"{v.mean():{form}}" for v in values.values()) for values, form in columns]
    return [result.title, *cells, result.findings[0].tally]


def tables():
    """The page's generated parts, by the name in their markers."""
    results = published(TITLES | VARIATIONS)
    summary = [
        [result.title, result.source, str(result.seeds), f"**{result.outcome}**"]
        for result in published()
    ]
    colored = [colored_row(result) for result in results if result.name.startswith("colored")]
    headers = ["Run", "Train loss", "Minority, train", "Minority, test", "At matched loss"]
    return {
        **{result.name: findings_table(result) for result in results},
        "summary": table(["Run", "Source", "Seeds", "Outcome"], summary),
        "colored-study": table([*headers, "Active units", "Shampoo leads"], colored),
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
        print(*save(result.draw(), GALLERY / result.name, ("png",)))
    write_text(PAGE, with_tables(PAGE.read_text(encoding="utf-8")))


if __name__ == "__main__":
    main()
