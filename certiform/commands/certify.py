"""`certiform certify`."""

from typing import Annotated

import typer

from certiform.options import SECONDS, Certificate, Jobs, NoCache, Timeout, started
from certiform.output import JsonFlag


def command(
    prefixes: Annotated[
        list[str] | None,
        typer.Argument(metavar="[ID_PREFIX]...", help="Only the claims whose ids start like this."),
    ] = None,
    timeout: Timeout = SECONDS,
    jobs: Jobs = None,
    no_cache: NoCache = False,
    certificate: Certificate = None,
    as_json: JsonFlag = False,
) -> None:
    """Prove or refute the statements of the two papers."""
    settings = started(timeout, jobs, no_cache)

    from certiform.verdicts import give_verdicts
    from certiform.verify.checking.catalogue import select

    give_verdicts(select(prefixes or ()), settings, as_json, certificate)
