"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

SECONDS = 10.0
Timeout = Annotated[
    float, typer.Option("--timeout", metavar="SECONDS", help="The CPU time for each claim.")
]
Certificate = Annotated[
    Path | None,
    typer.Option("--certificate", metavar="FILE", help="Save the proofs, for `certiform recheck`."),
]
