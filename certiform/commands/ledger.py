"""`certiform ledger`."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from certiform.options import Jobs, NoCache, Timeout
from certiform.output import JsonFlag, print_json
from certiform.verify.checking.provers import SECONDS, Settings


def command(
    file: Annotated[
        Path | None,
        typer.Argument(metavar="[FILE]", help="A claims or .tex file. Default: the papers."),
    ] = None,
    update: Annotated[bool, typer.Option("--update", help="Accept the changes.")] = False,
    timeout: Timeout = SECONDS,
    jobs: Jobs = None,
    no_cache: NoCache = False,
    as_json: JsonFlag = False,
) -> None:
    """Fail if a statement, a hypothesis or a verdict differs from the recorded one."""
    from certiform.verify.checking.ledger.guard import guard

    settings = Settings(timeout, jobs, cache=not no_cache)
    path, changes, entries, timed_out, crashed = guard(file, settings, update)
    if as_json:
        listed = [asdict(change) for change in changes]
        cut_short = {"timed_out": timed_out, "crashed": crashed}
        print_json({"ledger": str(path), "changes": listed, **cut_short})
    else:
        for change in changes:
            typer.echo("\n".join(change.lines()))
        count = f"{len(changes)} change{'' if len(changes) == 1 else 's'}"
        if timed_out or crashed:
            typer.echo(f"{count} against {path}.")
        elif not changes:
            typer.echo(f"All {len(entries)} entries match {path}.")
        elif update:
            typer.echo(f"Recorded {count} in {path}.")
        else:
            typer.echo(f"{count} against {path}. If that is meant, run with --update.")
    unwritten = " Nothing was written." if update else ""
    if crashed:
        typer.echo(f"The worker failed on {', '.join(crashed)}.{unwritten} Run it again.", err=True)
    if timed_out:
        remedy = " Raise the time limit with --timeout SECONDS."
        typer.echo(f"{', '.join(timed_out)} ran out of time.{unwritten}{remedy}", err=True)
    if timed_out or crashed or (changes and not update):
        raise typer.Exit(1)
