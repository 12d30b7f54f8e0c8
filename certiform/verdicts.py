"""Prints verdicts, for every command that gives them."""

from collections.abc import Iterable, Sequence
from itertools import takewhile

import typer

from certiform.output import print_json
from certiform.verify.checking.explanation import table
from certiform.verify.checking.results import Result

_COLOURS = {"proved": "green", "refuted": "magenta", "checked": "cyan"}


def finish_with(results: Sequence[Result], as_json: bool) -> None:
    """Print the table or its JSON, and exit 1 unless each verdict is the expected one."""
    if as_json:
        print_json({"claims": [result.to_json() for result in results]})
    else:
        _print_lines(table(results))
    if not all(result.as_expected for result in results):
        raise typer.Exit(1)


def print_unfinished(results: Sequence[Result], as_json: bool) -> None:
    """With no summary, which would pass for that of a whole run."""
    if as_json:
        print_json({"claims": [result.to_json() for result in results], "interrupted": True})
    else:
        _print_lines(takewhile(bool, table(results)))


def _print_lines(lines: Iterable[str]) -> None:
    for line in lines:
        first, space, rest = line.partition(" ")
        typer.echo(typer.style(first, fg=_COLOURS.get(first)) + space + rest)
