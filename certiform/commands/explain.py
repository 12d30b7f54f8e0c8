"""`certiform explain`."""

from pathlib import Path
from typing import Annotated

import typer

from certiform.options import SECONDS, Timeout


def command(
    words: Annotated[
        list[str],
        typer.Argument(metavar="[FILE] ID", help="A claim's id, after your claims file if any."),
    ],
    file: Annotated[
        Path | None, typer.Option("--file", metavar="FILE", help="Your own claims file.")
    ] = None,
    timeout: Timeout = SECONDS,
) -> None:
    """Show a claim's statement, hypotheses and steps, and what it rests on."""
    from certiform.verify.checking.explain import explain

    lines, as_expected = explain(words, file, timeout)
    typer.echo("\n".join(lines))
    if not as_expected:
        raise typer.Exit(1)
