"""`certiform explain`."""

from pathlib import Path
from typing import Annotated

import typer

from certiform.options import Jobs, NoCache, Timeout
from certiform.verify.checking.provers import SECONDS, Settings


def command(
    words: Annotated[
        list[str],
        typer.Argument(metavar="[FILE] ID", help="A claim's id, after your own file if any."),
    ],
    file: Annotated[
        Path | None, typer.Option("--file", metavar="FILE", help="Your claims file, or .tex file.")
    ] = None,
    timeout: Timeout = SECONDS,
    jobs: Jobs = None,
    no_cache: NoCache = False,
) -> None:
    """Show a claim's statement, hypotheses and steps, and what it rests on."""
    from certiform.verdicts import collected, exit_on_surprise
    from certiform.verify.checking.explain import named

    settings = Settings(timeout, jobs, cache=not no_cache)
    results = collected(named(words, file), settings)
    typer.echo("\n\n\n".join(result.explain() for result in results))
    exit_on_surprise(results)
