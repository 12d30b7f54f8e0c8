"""`certiform check`."""

from pathlib import Path
from typing import Annotated

import typer

from certiform.options import Certificate, Jobs, NoCache, Timeout
from certiform.output import JsonFlag
from certiform.verify.checking.provers import SECONDS, Settings
from certiform.verify.errors import InputError


def command(
    files: Annotated[
        list[Path], typer.Argument(metavar="FILE...", help="Claims files, or .tex files.")
    ],
    changed: Annotated[
        bool,
        typer.Option(
            "--changed",
            help="For hooks: also check each document under this folder that reads a FILE, "
            "and pass if there is no claim.",
        ),
    ] = False,
    timeout: Timeout = SECONDS,
    jobs: Jobs = None,
    no_cache: NoCache = False,
    certificate: Certificate = None,
    as_json: JsonFlag = False,
) -> None:
    """Prove or refute the claims in your own files."""
    from certiform.verdicts import give_verdicts
    from certiform.verify.checking.selection import affected_by, claims_of

    settings, unmarked = Settings(timeout, jobs, cache=not no_cache), list[InputError]()
    claims = claims_of(affected_by(files) if changed else files, unmarked.append)
    if not (claims or changed):
        raise unmarked[0]
    for error in () if changed else unmarked:
        typer.echo(error, err=True)
    give_verdicts(claims, settings, as_json, certificate)
