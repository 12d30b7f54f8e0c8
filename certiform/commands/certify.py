"""`certiform certify`."""

from typing import Annotated

import typer

from certiform.output import JsonFlag


def command(
    prefixes: Annotated[
        list[str] | None,
        typer.Argument(metavar="[ID_PREFIX]...", help="Only the claims whose ids start like this."),
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """Prove or refute the statements of the two papers."""
    from certiform.verdicts import finish_with
    from verify.certify import certify, select

    finish_with([certify(claim) for claim in select(prefixes or ())], as_json)
