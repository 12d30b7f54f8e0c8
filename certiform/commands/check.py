"""`certiform check`."""

from pathlib import Path
from typing import Annotated

import typer

from certiform.options import Certificate, Jobs, NoCache, Timeout
from certiform.output import JsonFlag
from certiform.verify.checking.provers import SECONDS, Settings


def command(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A claims file, or a .tex file.")],
    timeout: Timeout = SECONDS,
    jobs: Jobs = None,
    no_cache: NoCache = False,
    certificate: Certificate = None,
    as_json: JsonFlag = False,
) -> None:
    """Prove or refute the claims in your own file."""
    from certiform.verdicts import give_verdicts
    from certiform.verify.checking.checker import claims_in

    settings = Settings(timeout, jobs, cache=not no_cache)
    give_verdicts(claims_in(file), settings, as_json, certificate)
