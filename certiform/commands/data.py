"""`certiform data`."""

from pathlib import Path
from typing import Annotated

import typer

from certiform.output import JsonFlag, print_json


def command(
    name: Annotated[str, typer.Argument(help="mnist or fashion-mnist.", metavar="NAME")],
    data_dir: Annotated[
        Path | None,
        typer.Option(
            metavar="DIR",
            help="Read the files in DIR, or in a folder inside it named after the data set, "
            "and download nothing. Default: $CERTIFORM_DATA.",
        ),
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """Download and verify a data set, or check your own copy of it."""
    from certiform.verify.experiments.datasets import load

    data = load(name, data_dir)
    train, test = len(data.train_images), len(data.test_images)
    if as_json:
        print_json(
            {
                "train": train,
                "test": test,
                "location": str(data.location),
                "verified": data.verified,
            }
        )
        return
    print(f"{name}: {train:,} training and {test:,} test images in {data.location}")
    if data.verified:
        print("They match the published checksums.")
    else:
        print("They differ from the published set, and will be used as they are.")
