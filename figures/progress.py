"""Shows how far a long command is."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

FIRST_LINE_SECONDS, LINE_SECONDS = 2.0, 30.0
"""When progress is written to a file or a pipe, which get lines instead of a bar."""


@contextmanager
def progress_bar(name: str) -> Iterator[Callable[[float, str], None]]:
    """On standard error. It is told the share that is done, and the words to go with that."""
    import rich.progress
    from rich.console import Console

    console = Console(stderr=True)
    if console.is_terminal:
        columns = (name, rich.progress.BarColumn(), "{task.description}")
        with rich.progress.Progress(*columns, console=console, transient=True) as bar:
            task = bar.add_task("starting", total=1)
            yield lambda share, words: bar.update(task, completed=share, description=words)
        return
    due = time.monotonic() + FIRST_LINE_SECONDS

    def show(share: float, words: str) -> None:
        nonlocal due
        if time.monotonic() >= due:
            print(f"{name}: {words}", file=sys.stderr, flush=True)
            due = time.monotonic() + LINE_SECONDS

    yield show
