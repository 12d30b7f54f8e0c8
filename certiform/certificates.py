"""The end of every command that can save its proofs."""

from collections.abc import Sequence
from pathlib import Path

import typer

from certiform.verdicts import finish_with
from certiform.verify.checking.certificates.saving import save_certificate
from certiform.verify.checking.results import Result


def finish_and_save(results: Sequence[Result], as_json: bool, certificate: Path | None) -> None:
    """The verdicts come first, so that a file that cannot be written does not lose them."""
    try:
        finish_with(results, as_json)
    finally:
        if certificate and not save_certificate(certificate, results):
            typer.echo(f"No claim was decided, so {certificate} was not written.", err=True)
