"""`certiform ledger`."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from certiform.options import SECONDS, Timeout
from certiform.output import JsonFlag, print_json


def command(
    file: Annotated[
        Path | None, typer.Argument(metavar="[FILE]", help="A claims file. Default: the papers.")
    ] = None,
    update: Annotated[bool, typer.Option("--update", help="Accept the changes.")] = False,
    timeout: Timeout = SECONDS,
    as_json: JsonFlag = False,
) -> None:
    """Fail if a statement, a hypothesis or a verdict differs from the recorded one."""
    from verify.regression.guard import guard, ledger_path

    changes, entries = guard(file, timeout, update)
    path = ledger_path(file)
    if as_json:
        print_json({"ledger": str(path), "changes": [asdict(change) for change in changes]})
    else:
        for change in changes:
            typer.echo("\n".join(change.lines()))
        count = f"{len(changes)} change{'' if len(changes) == 1 else 's'}"
        if not changes:
            typer.echo(f"All {len(entries)} entries match {path}.")
        elif update:
            typer.echo(f"Recorded {count} in {path}.")
        else:
            typer.echo(f"{count} against {path}. If that is meant, run with --update.")
    if changes and not update:
        raise typer.Exit(1)
