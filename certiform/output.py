"""What all commands' output has in common."""

import json
from collections.abc import Mapping
from typing import Annotated

import typer

JSON_FORMAT = 1
JsonFlag = Annotated[bool, typer.Option("--json", help="Print one JSON object.")]
Overwrite = Annotated[
    bool, typer.Option("--overwrite", help="Also replace files that you have made or edited.")
]


def print_json(fields: Mapping[str, object]) -> None:
    """Print a command's result as one line of strict JSON."""
    print(json.dumps({"format": JSON_FORMAT, **fields}, allow_nan=False))
