"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

from certiform.verify.checking.pool import DEFAULT_MAX_JOBS

Timeout = Annotated[
    float, typer.Option("--timeout", metavar="SECONDS", help="The CPU time for each claim.")
]
Jobs = Annotated[
    int | None,
    typer.Option(
        "--jobs",
        metavar="N",
        help=f"How many claims at a time. Default: one a core, up to {DEFAULT_MAX_JOBS}.",
    ),
]
NoCache = Annotated[bool, typer.Option("--no-cache", help="Neither recall nor store proofs.")]
Certificate = Annotated[
    Path | None,
    typer.Option("--certificate", metavar="FILE", help="Save the proofs, for `certiform recheck`."),
]
