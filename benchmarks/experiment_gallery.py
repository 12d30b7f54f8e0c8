"""Commit experiment results: store their curves, and redo the gallery and the docs' tables.

    python benchmarks/experiment_gallery.py [NAME=RESULTS.json ...]

NAME is a key of `TITLES` or `VARIATIONS` in `certiform.figures.experiments.published`.
"""

import json
import re
import sys
from dataclasses import replace
from itertools import zip_longest
from pathlib import Path

import numpy as np

from certiform.figures.experiments.findings import label
from certiform.figures.experiments.published import CURVES, TITLES, VARIATIONS, Published, published
from certiform.figures.experiments.results import extra_findings
from certiform.figures.experiments.terminal import duration
from certiform.figures.ownership import save
from certiform.verify.experiments.catalogue import experiment_named
from certiform.verify.experiments.results import (
    FINISHED,
    Results,
    Run,
    Setup,
    read_results,
    write_results,
)
from certiform.verify.files import write_text

GALLERY = Path(__file__).parents[1] / "figures" / "gallery" / "experiments"
PAGE = Path(__file__).parents[1] / "docs" / "experiment-results.md"
BARCODED_PILOT = Path(__file__).parents[1] / "tests" / "reference" / "barcoded_full_size.json"
PILOT = "PyTorch pilot"
COLUMNS = {
    "linear": {"Full size": "linear"},
    "colored-mnist": {"Long": "colored-mnist-long", "Preview": "colored-mnist"},
    "barcoded-mnist": {PILOT: "barcoded-mnist-pilot", "Preview": "barcoded-mnist"},
    "regression": {"k counts steps": "regression", "Epochs": "regression-epochs"},
    "fashion-mnist": {"Preview": "fashion-mnist"},
}
PILOT_SUMMARIES = {
    "colored-mnist": ["**0/22**", "**3/22** Default variant: 0.52, 0.35, 0.53"],
    "fashion-mnist": [
        "**2/5** 0.806, 0.745, 0.807, 0.748",
        "SGD, small: 0.745; GD, small: 0.748",
        "Before the decay: 0.79, -0.08, 0.73, -0.15",
        "After: 0.70, 0.63, 0.01, 0.00",
    ],
}
"""Rule by rule, the full-size pilots in PyTorch whose curves were not kept."""


def rounded(run):
    """Five significant digits keep the files small. Whole numbers stay exact."""
    metrics = {
        name: [int(value) if value == int(value) else float(f"{value:.5g}") for value in values]
        for name, values in run.metrics.items()
    }
    return replace(run, metrics=metrics)


def barcoded_pilot():
    """The full-size run in PyTorch, in our form, so that the same rules judge it."""
    stored, runs = json.loads(BARCODED_PILOT.read_text()), []
    paper = experiment_named("barcoded-mnist").paper
    sizes = {"majority_loss": paper.samples, "minority_loss": 10 * 2**paper.bits * paper.per_class}
    for name in ("gd", "adam", "shampoo"):
        loss = np.average([stored[name][kind] for kind in sizes], 0, list(sizes.values()))
        metrics = {"step": list(range(len(loss))), "train_loss": loss.tolist(), **stored[name]}
        runs.append(Run(name, 0, FINISHED, paper.steps, 0.0, metrics))
    results = Results(Setup("barcoded-mnist", paper.values(), None), "paper", tuple(runs))
    title = "Barcoded MNIST at full size: a pilot in PyTorch"
    return Published("barcoded-mnist-pilot", title, results)


def cell(finding, optimizers):
    """The tally and the means. The ranges are in the figures, and a full list needs no names."""
    means = re.sub(r" \(\S+ to \S+\)", "", finding.measured)
    for names in optimizers:
        listed = "; ".join(rf"{label(name)}: (-?[\d.]*\d)" for name in names)
        means = re.sub(f", (?={listed})", ": ", means)
        means = re.sub(listed, lambda found: ", ".join(found.groups()), means)
    return f"**{sum(finding.holds)}/{len(finding.holds)}** {means}"


def findings_table(name, results):
    """A row for each rule, and a column for each result of the experiment, the largest first."""
    experiment = experiment_named(name)
    groups = [names for names in (experiment.optimizers, experiment.extra_optimizers) if names]
    shown = {heading: results[run] for heading, run in COLUMNS[name].items()}
    columns = {PILOT: PILOT_SUMMARIES[name]} if name in PILOT_SUMMARIES else {}
    for heading, result in shown.items():
        found = result.findings + extra_findings(result.results)
        columns[f"{heading}: {result.outcome}"] = [cell(item, groups) for item in found]
    # The last column has every rule.
    rows = zip_longest((item.rule for item in found), *columns.values(), fillvalue="")
    order = " / ".join(map(label, experiment.optimizers))
    lines = [[f"Rule ({order})", *columns], ["---"] * (1 + len(columns)), *rows]
    commands = [
        f"{result.command}  # {duration(sum(run.seconds for run in result.results.runs))}"
        for heading, result in shown.items()
        if heading != PILOT
    ]
    table = [f"| {' | '.join(line)} |" for line in lines]
    return "\n".join([*table, "", "```console", *commands, "```"])


def with_tables(page):
    results = {each.name: each for each in [*published(TITLES | VARIATIONS), barcoded_pilot()]}
    parts = {name: findings_table(name, results) for name in COLUMNS}
    marked = re.compile(r"(<!-- table: (\S+) -->\n).*?(<!-- end -->)", re.DOTALL)
    return marked.sub(lambda found: f"{found[1]}{parts[found[2]]}\n{found[3]}", page)


def main():
    for argument in sys.argv[1:]:
        name, _, path = argument.partition("=")
        results = read_results(Path(path))
        write_results(CURVES / f"{name}.json", results.with_runs(map(rounded, results.runs)))
    for result in published():
        print(*save(result.draw(), GALLERY / result.name, ("png",), overwrite=True))
    pilot = barcoded_pilot()
    figure = pilot.draw()
    figure.texts[0].set_text(f"{pilot.title}\n(one seed)")
    print(*save(figure, GALLERY / pilot.name, ("png",), overwrite=True))
    write_text(PAGE, with_tables(PAGE.read_text(encoding="utf-8")))


if __name__ == "__main__":
    main()
