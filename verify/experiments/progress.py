"""How far the jobs have come, and how long the rest will take."""

import statistics
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from certiform.verify.experiments.checkpoints import Position, run_name
from certiform.verify.experiments.job import REPORT_SECONDS, Job
from certiform.verify.experiments.results import Run


@dataclass(frozen=True)
class Progress:
    """`share` is that of the steps, with every run counted alike."""

    finished: int
    runs: int
    share: float
    seconds_left: float | None


def summarize(
    jobs: Sequence[Job], positions: Mapping[str, Position], ended: set[str], workers: int
) -> Progress:
    """A job that has not begun is taken to last as long as its optimiser's other jobs."""
    lengths: dict[str, list[float]] = {}
    for job in jobs:
        if position := positions.get(job.name):
            lengths.setdefault(job.optimizer, []).append(position.steps * position.seconds_per_step)
    everything = [length for group in lengths.values() for length in group]
    share, left = float(len(ended)), []
    for job in jobs:
        if job.name in ended:
            continue
        if position := positions.get(job.name):
            share += position.step / position.steps
            left.append((position.steps - position.step) * position.seconds_per_step)
        elif everything:
            left.append(statistics.mean(lengths.get(job.optimizer, everything)))
    seconds = max(sum(left) / workers, *left) if left else None
    return Progress(len(ended), len(jobs), share / len(jobs), seconds)


@contextmanager
def watching(
    jobs: Sequence[Job], workers: int, show: Callable[[Progress], None]
) -> Iterator[Callable[[Run], None]]:
    """Call `show` from a thread while the block lasts. Yields a function for runs that end."""
    positions: dict[str, Position] = {}
    ended: set[str] = set()
    over = threading.Event()

    def end(run: Run) -> None:
        name = run_name(run.optimizer, run.seed)
        positions.setdefault(name, Position(1, 1, run.seconds))
        ended.add(name)

    def watch() -> None:
        while not over.wait(REPORT_SECONDS):
            for job in jobs:
                if job.name not in ended and (position := job.checkpoints.position(job.name)):
                    positions[job.name] = position
            show(summarize(jobs, positions, set(ended), workers))

    thread = threading.Thread(target=watch, daemon=True)
    thread.start()
    try:
        yield end
    finally:
        over.set()
        thread.join()
    show(summarize(jobs, positions, ended, workers))
