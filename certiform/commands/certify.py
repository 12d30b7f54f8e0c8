"""`certiform certify`."""

from typing import Annotated

import typer

from certiform.options import Certificate, Jobs, NoCache, Timeout
from certiform.output import JsonFlag
from certiform.verify.checking.provers import SECONDS, Settings, start_early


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
    start_early(1 if prefixes else jobs)
    from certiform.verdicts import give_verdicts
    from certiform.verify.checking.catalogue import select
    from certiform.verify.checking.headlines import in_short

    settings = Settings(timeout, jobs, cache=not no_cache)
    give_verdicts(select(prefixes or ()), settings, as_json, certificate, in_short)
