"""`certiform figures`."""

from pathlib import Path
from typing import Annotated

import typer

from certiform.output import Overwrite


def command(
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder for the PNG and PDF files.")],
    overwrite: Overwrite = False,
) -> None:
    """Draw each formula over the simulation that checks it."""
    from certiform.figures.output import write_figures

    for path, title in write_figures(out, overwrite):
        print(f"{path}  {title}", flush=True)
