"""`certiform certify`."""

from typing import Annotated

import typer

from certiform.options import Certificate
from certiform.output import JsonFlag


def command(
    prefixes: Annotated[
        list[str] | None,
        typer.Argument(metavar="[ID_PREFIX]...", help="Only the claims whose ids start like this."),
    ] = None,
    certificate: Certificate = None,
    as_json: JsonFlag = False,
) -> None:
    """Prove or refute the statements of the two papers."""
    from certiform.certificates import finish_and_save
    from certiform.progress import collected
    from certiform.verify.checking.certificates.document import check_destination
    from certiform.verify.checking.certify import certify, select

    check_destination(certificate)
    results = collected(map(certify, select(prefixes or ())), as_json)
    finish_and_save(results, as_json, certificate)
