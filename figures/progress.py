"""Shows how far a long command is: as a bar, or in a line now and then if that is no terminal."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Protocol

FIRST_LINE_SECONDS, LINE_SECONDS = 2.0, 30.0


class Show(Protocol):
    def __call__(self, share: float, words: str, is_due: bool = False) -> None:
        """A line that is due is written however recent the last one is."""


@contextmanager
def progress_bar(name: str) -> Iterator[Show]:
    """On standard error."""
    import rich.progress
    from rich.console import Console

    console, due = Console(stderr=True), time.monotonic() + FIRST_LINE_SECONDS

    def as_line(share: float, words: str, is_due: bool = False) -> None:
        nonlocal due
        if is_due or time.monotonic() >= due:
            print(f"{name}: {words}", file=sys.stderr, flush=True)
            due = time.monotonic() + LINE_SECONDS

    def as_bar(share: float, words: str, is_due: bool = False) -> None:
        bar.update(task, completed=share, description=words)

    if not console.is_terminal:
        yield as_line
        return
    columns = (name, rich.progress.BarColumn(), "{task.description}")
    with rich.progress.Progress(*columns, console=console, transient=True) as bar:
        task = bar.add_task("starting", total=1)
        yield as_bar
