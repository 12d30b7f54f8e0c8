"""`certiform scan`."""

from pathlib import Path
from typing import Annotated

import typer

from certiform.output import JsonFlag, print_json


def command(
    file: Annotated[Path, typer.Argument(metavar="FILE.tex", help="A paper's main file.")],
    as_json: JsonFlag = False,
) -> None:
    """List a paper's displays, how each is read, and the comment that would check it."""
    from certiform.verify.review.scanning.scan import scan, summary

    displays = scan(file)
    if as_json:
        print_json({"displays": [each.to_json() for each in displays]})
    else:
        for each in displays:
            typer.echo("\n".join([*each.lines(), ""]))
        typer.echo(summary(displays))
