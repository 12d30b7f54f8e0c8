"""What `certiform experiment` shows in a terminal. Stored text is never read as markup."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from rich.console import Console
from rich.table import Table

from certiform.figures.progress import progress_bar
from certiform.verify.experiments.devices import CPU
from certiform.verify.experiments.estimate import Estimate
from certiform.verify.experiments.plan import Plan
from certiform.verify.experiments.progress import Progress
from certiform.verify.experiments.results import FINISHED, Results
from certiform.verify.experiments.settings import Settings


def duration(seconds: float) -> str:
    """In the unit that suits it."""
    for limit, size, unit in ((0.1, 1e-3, "ms"), (100, 1, "s"), (6000, 60, "min")):
        if seconds < limit:
            return f"{seconds / size:.{2 if seconds / size < 99 else 3}g} {unit}"
    return f"{seconds / 3600:,.1f} h"


def _status(progress: Progress) -> str:
    left = (
        "" if progress.seconds_left is None else f", about {duration(progress.seconds_left)} left"
    )
    return f"{progress.share:.0%}, {progress.finished} of {progress.runs} runs done{left}"


@contextmanager
def progress_display(name: str) -> Iterator[Callable[[Progress], None]]:
    with progress_bar(name) as show:

        def told(now: Progress) -> None:
            if now.finished == now.runs or now.seconds_left is not None:
                show(now.share, _status(now), is_due=now.finished == now.runs)

        yield told


def _print_table(headers: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    table = Table(box=None, pad_edge=False)
    for number, header in enumerate(headers):
        table.add_column(header, no_wrap=number == 0, overflow="fold")
    for row in rows:
        table.add_row(*row)
    Console(markup=False, highlight=False, emoji=False).print(table)


def print_settings(settings: Settings) -> None:
    """Each setting's name, value and meaning."""
    meanings = settings.meanings()
    rows = [(name, str(value).lower(), meanings[name]) for name, value in settings.values().items()]
    _print_table(("Setting", "Value", "Meaning"), rows)


def print_estimate(plan: Plan, estimate: Estimate) -> None:
    """The cost of one run of each optimiser, and of the whole plan."""
    headers = ["Optimiser", "Steps", "Time a step", "Time a run", "Memory a run"]
    rows = [
        [
            cost.optimizer,
            f"{cost.steps:,}",
            duration(cost.step_seconds),
            duration(cost.seconds),
            f"{cost.memory_bytes / 1e9:.2f} GB",
        ]
        for cost in estimate.costs
    ]
    if estimate.gpu_bytes:
        headers.append("On the GPU")
        for row, cost in zip(rows, estimate.costs, strict=True):
            row.append(f"{cost.gpu_bytes / 1e9:.2f} GB")
    _print_table(headers, rows)
    print(
        f"\n{len(plan.runs())} runs, {estimate.workers} at a time: about "
        f"{duration(estimate.seconds)} and {estimate.memory_bytes / 1e9:.1f} GB of memory."
    )
    if estimate.gpu_bytes:
        needed, total = estimate.gpu_bytes / 1e9, estimate.gpu_total_bytes / 1e9
        advice = " Use fewer --jobs, or a smaller --gpu-chunk." if needed > total else ""
        print(f"They need {needed:.1f} GB of the GPU's {total:.1f} GB.{advice}")


def print_results(results: Results, files: Sequence[Path]) -> None:
    """The last values as means over the seeds, the paper's claims, and where the files are."""
    from certiform.figures.experiments.results import extra_findings, findings

    groups: dict[str, list[dict[str, float]]] = {}
    for run in results.runs:
        if run.status == FINISHED:
            last = {name: values[-1] for name, values in run.metrics.items()}
            groups.setdefault(run.optimizer, []).append(last)
    if groups:
        rows = [["seeds", *(str(len(group)) for group in groups.values())]]
        for name in next(iter(groups.values()))[0]:
            means = (sum(last[name] for last in group) / len(group) for group in groups.values())
            rows.append([name, *(f"{mean:.{4 if mean < 1e4 else 9}g}" for mean in means)])
        _print_table(("At the end", *groups), rows)
    for run in results.runs:
        if run.status != FINISHED:
            print(f"{run.optimizer}, seed {run.seed}: {run.status} after {run.steps:,} steps")
    older = (CPU.name, results.setup.settings["dtype"])
    used = Counter((run.device, run.precision) if run.device else older for run in results.runs)
    if used.keys() != {older}:
        print("Runs:", "; ".join(f"{n} on {where} in {how}" for (where, how), n in used.items()))
    if results.preset != "smoke":
        for finding in findings(results) + extra_findings(results):
            print(f"\n{finding.outcome.capitalize()} ({finding.tally}): {finding.claim}")
            print(f"  Rule: {finding.rule}\n  Measured: {finding.measured}.")
    print(f"\nSaved {', '.join(map(str, files))}")
