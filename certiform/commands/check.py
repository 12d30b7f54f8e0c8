"""`certiform check`."""

from pathlib import Path
from typing import Annotated

import typer

from certiform.options import SECONDS, Certificate, Timeout
from certiform.output import JsonFlag


def command(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A TOML file of claims.")],
    timeout: Timeout = SECONDS,
    certificate: Certificate = None,
    as_json: JsonFlag = False,
) -> None:
    """Prove or refute the claims in your own file."""
    from certiform.progress import collected, counted
    from certiform.verify.checking.certificates.document import check_destination
    from certiform.verify.checking.check import Paper
    from certiform.verify.language.claims_file import read

    check_destination(certificate)
    paper = Paper(read(file), timeout)
    results = collected(map(paper.result, counted(list(paper.claims))), as_json)

    from certiform.certificates import finish_and_save

    finish_and_save(results, as_json, certificate)
