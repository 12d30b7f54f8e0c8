"""`certiform recheck`."""

from pathlib import Path
from typing import Annotated

import typer

from certiform.options import Jobs, NoCache
from certiform.output import JsonFlag, print_json
from certiform.verify.checking.provers import SECONDS, Settings


def command(
    file: Annotated[
        Path | None,
        typer.Argument(
            metavar="[FILE]", help="A certificate, or a claims or .tex file. Default: the papers."
        ),
    ] = None,
    timeout: Annotated[
        float | None,
        typer.Option(
            "--timeout", metavar="SECONDS", help="The CPU time to prove, or to replay, each claim."
        ),
    ] = None,
    jobs: Jobs = None,
    no_cache: NoCache = False,
    as_json: JsonFlag = False,
) -> None:
    """Replay proofs with no search, and have cvc5 confirm their arithmetic."""
    from certiform.verify.checking.recheck import recheck

    settings = Settings(SECONDS if timeout is None else timeout, jobs, cache=not no_cache)
    outcome = recheck(file, settings, settings.seconds) if timeout else recheck(file, settings)
    if as_json:
        print_json(outcome.to_json())
    else:
        typer.echo("\n".join(outcome.lines()))
    if not outcome.passed:
        raise typer.Exit(1)
