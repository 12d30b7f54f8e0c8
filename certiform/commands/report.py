"""`certiform report`."""

from pathlib import Path
from typing import Annotated

import typer

from certiform.options import Jobs, NoCache, Timeout
from certiform.output import Overwrite
from certiform.verify.checking.provers import SECONDS, Settings


def command(
    file: Annotated[
        Path | None,
        typer.Argument(metavar="[FILE]", help="A claims or .tex file. Default: the papers."),
    ] = None,
    *,
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder for the report.")],
    timeout: Timeout = SECONDS,
    jobs: Jobs = None,
    no_cache: NoCache = False,
    overwrite: Overwrite = False,
) -> None:
    """Write the verdicts, errata and proofs as one offline HTML page, and as Markdown."""
    from certiform.figures.ownership import check_paths
    from certiform.figures.report.writing import PAGES, write_report
    from certiform.verdicts import collected, exit_on_surprise
    from certiform.verify.checking.checker import claims_in
    from certiform.verify.checking.table import summary

    settings = Settings(timeout, jobs, cache=not no_cache)
    check_paths([out / page for page in PAGES], overwrite)
    results = collected(claims_in(file), settings)
    pages = write_report(out, results, file, cached=settings.cache, overwrite=overwrite)
    print(*pages, summary(results), sep="\n")
    exit_on_surprise(results)
