"""Progress through a list of claims, on standard error if that is a terminal."""

import sys
from collections.abc import Iterator, Sequence

import typer


def counted(ids: Sequence[str]) -> Iterator[str]:
    if not sys.stderr.isatty():
        yield from ids
        return
    with typer.progressbar(ids, file=sys.stderr, show_pos=True, show_eta=False) as bar:
        yield from bar
