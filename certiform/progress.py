"""Progress through a list of claims, on standard error if that is a terminal."""

import sys
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

import typer

if TYPE_CHECKING:
    from certiform.verify.checking.results import Result

INTERRUPTED = 130


def collected(results: "Iterable[Result]", as_json: bool = False) -> "list[Result]":
    """All the results. Ctrl-C prints those so far, and ends the command."""
    done = []
    try:
        for result in results:
            done.append(result)
    except KeyboardInterrupt:
        from certiform.verdicts import print_unfinished

        print_unfinished(done, as_json)
        typer.echo("Interrupted.", err=True)
        raise typer.Exit(INTERRUPTED) from None
    return done


def counted(ids: Sequence[str]) -> Iterator[str]:
    if not sys.stderr.isatty():
        yield from ids
        return
    with typer.progressbar(ids, file=sys.stderr, show_pos=True, show_eta=False) as bar:
        yield from bar
