"""`certiform explain`."""

from typing import Annotated

import typer


def command(claim_id: Annotated[str, typer.Argument(metavar="ID", help="A claim's id.")]) -> None:
    """Show a claim's statement, hypotheses and steps, and what it rests on."""
    from verify.certify import certify, find
    from verify.proof.explanation import explanation

    result = certify(find(claim_id))
    typer.echo("\n".join(explanation(result)))
    if not result.as_expected:
        raise typer.Exit(1)
