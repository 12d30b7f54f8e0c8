"""Prints verdicts, for every command that gives them."""

from collections.abc import Sequence

import typer

from certiform.output import print_json
from verify.proof.explanation import table
from verify.proof.results import Result

_COLOURS = {"proved": "green", "refuted": "magenta", "checked": "cyan"}


def finish_with(results: Sequence[Result], as_json: bool) -> None:
    """Print the table or its JSON, and exit 1 unless each verdict is the expected one."""
    if as_json:
        print_json({"claims": [result.to_json() for result in results]})
    else:
        for line in table(results):
            first, space, rest = line.partition(" ")
            typer.echo(typer.style(first, fg=_COLOURS.get(first)) + space + rest)
    if not all(result.as_expected for result in results):
        raise typer.Exit(1)
