"""`certiform report`."""

from pathlib import Path
from typing import Annotated

import typer

from certiform.options import SECONDS, Timeout


def command(
    file: Annotated[
        Path | None,
        typer.Argument(metavar="[FILE]", help="A TOML file of claims. Default: the two papers."),
    ] = None,
    *,
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder for the report.")],
    timeout: Timeout = SECONDS,
) -> None:
    """Write the verdicts, errata and proofs as one offline HTML page, and as Markdown."""
    from certiform.figures.output import check_folder
    from certiform.figures.report.writing import PAGES, write_report
    from certiform.progress import collected
    from certiform.verify.checking.certify import certify, select
    from certiform.verify.checking.check import Paper
    from certiform.verify.checking.explanation import summary
    from certiform.verify.language.claims_file import read

    check_folder(out, PAGES)
    results = collected(map(certify, select()) if file is None else Paper(read(file), timeout))
    print(*write_report(out, results, file), summary(results), sep="\n")
    if not all(result.as_expected for result in results):
        raise typer.Exit(1)
