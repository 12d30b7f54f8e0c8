"""`certiform review`."""

from pathlib import Path
from typing import Annotated

import typer

from certiform.options import Jobs, NoCache
from certiform.output import JsonFlag, Overwrite, print_json
from certiform.verify.checking.provers import LINK_SECONDS, Settings

PAGE = "review.html"


def command(
    paper: Annotated[
        Path, typer.Argument(metavar="PAPER", help="A .tex file, a folder, a .zip or a .tar.gz.")
    ],
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help=f"Write the page {PAGE} to this folder.")
    ] = None,
    every_link: Annotated[
        bool, typer.Option("--all", help="List every link, not only the suspects.")
    ] = False,
    main: Annotated[
        str | None, typer.Option(metavar="FILE", help="The main file, if there are several.")
    ] = None,
    timeout: Annotated[
        float, typer.Option(metavar="SECONDS", help="The CPU time for each link.")
    ] = LINK_SECONDS,
    jobs: Jobs = None,
    no_cache: NoCache = False,
    overwrite: Overwrite = False,
    as_json: JsonFlag = False,
) -> None:
    """Find the lines of a paper that are worth a look. It needs no marks."""
    from certiform.figures.progress import progress_bar
    from certiform.verify.checking.annotations import suspect_annotations
    from certiform.verify.checking.reviewing.run import review

    settings = Settings(timeout, jobs, cache=not no_cache)
    if out:
        from certiform.figures.ownership import check_paths, write_files
        from certiform.figures.review.page import page

        check_paths([out / PAGE], overwrite)
    with progress_bar("review") as show:
        found = review(paper, settings, main, lambda x, y: show(x / y, f"{x} of {y} claims"))
    for warning in found.warnings:
        typer.echo(f"Warning: {warning}", err=True)
    if as_json:
        print_json(found.to_json())
    else:
        print(*found.lines(every_link), *suspect_annotations(found), sep="\n")
    if out:
        write_files({out / PAGE: page(found).encode()}, overwrite)
        typer.echo(f"Wrote {out / PAGE}.", err=True)
    if found.is_interrupted:
        raise KeyboardInterrupt
    raise typer.Exit(1 if found.suspects else 0)
