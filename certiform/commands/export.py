"""`certiform export`."""

from typing import Annotated

import typer


def command(
    ids: Annotated[
        list[str], typer.Argument(metavar="ID...", help="Such as specgd.thm3.minority.")
    ],
) -> None:
    """Print claims of the catalogue as a claims file, to alter and check."""
    from certiform.verify.checking.catalogue import find
    from certiform.verify.language.files.export import exported

    typer.echo("\n".join([exported(find(each)) for each in dict.fromkeys(ids)]), nl=False)
