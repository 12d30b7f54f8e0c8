"""`certiform check`."""

from pathlib import Path
from typing import Annotated

import typer

from certiform.options import SECONDS, Certificate, Jobs, NoCache, Timeout, started
from certiform.output import JsonFlag


def command(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A TOML file of claims.")],
    timeout: Timeout = SECONDS,
    jobs: Jobs = None,
    no_cache: NoCache = False,
    certificate: Certificate = None,
    as_json: JsonFlag = False,
) -> None:
    """Prove or refute the claims in your own file."""
    settings = started(timeout, jobs, no_cache)

    from certiform.verdicts import give_verdicts
    from certiform.verify.language.claims_file import read

    give_verdicts(read(file), settings, as_json, certificate)
