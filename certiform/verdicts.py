"""Prints verdicts, for every command that gives them."""

import sys
from collections.abc import Callable, Iterable, Sequence
from contextlib import closing
from pathlib import Path

import typer

from certiform.output import print_json
from certiform.verify.checking.annotations import annotations
from certiform.verify.checking.checker import Checker
from certiform.verify.checking.provers import Settings
from certiform.verify.checking.results import Result, save_certificate
from certiform.verify.checking.table import Table, summary
from certiform.verify.language.claims import Claim

_COLOURS = {"proved": "green", "refuted": "magenta", "checked": "cyan"}


def give_verdicts(
    claims: Sequence[Claim],
    settings: Settings,
    as_json: bool,
    certificate: Path | None,
    ending: Callable[[Sequence[Result]], Iterable[str]] = lambda _: (),
) -> None:
    """Print the table or its JSON, and exit 1 unless each verdict is the expected one."""
    if certificate:
        from certiform.verify.checking.certificates.document import check_destination

        check_destination(certificate)
    results = collected(claims, settings, as_json=as_json, as_table=not as_json)
    try:  # The verdicts come first, so that a file that cannot be written does not lose them.
        if as_json:
            print_json({"claims": [result.to_json() for result in results]})
        else:
            typer.echo("\n".join(["", summary(results), *ending(results)]))
        for annotation in annotations(results):
            typer.echo(annotation, err=as_json)
    finally:
        if certificate and not save_certificate(certificate, results):
            typer.echo(f"No claim was decided, so {certificate} was not written.", err=True)
    exit_on_surprise(results)


def collected(
    claims: Sequence[Claim], settings: Settings, *, as_json: bool = False, as_table: bool = False
) -> list[Result]:
    """The results, shown as they come or counted on a terminal. Ctrl-C prints all that are done."""
    checker, table = Checker(settings), Table(claim.id for claim in claims)
    hidden = as_table or len(claims) == 1 or not sys.stderr.isatty()
    try:
        with (
            closing(checker.results(claims)) as results,
            typer.progressbar(
                results, len(claims), hidden=hidden, show_pos=True, show_eta=False, file=sys.stderr
            ) as bar,
        ):
            for result in bar:
                if as_table:
                    _print_lines(table.add(result))
    except KeyboardInterrupt:
        done = checker.finished(claims)
        if as_json:
            print_json({"claims": [result.to_json() for result in done], "interrupted": True})
        else:
            _print_lines(line for result in done for line in table.add(result))
        raise
    finally:
        _print_lines(table.footnote())
    return checker.finished(claims)


def exit_on_surprise(results: Iterable[Result]) -> None:
    if not all(result.as_expected for result in results):
        raise typer.Exit(1)


def _print_lines(lines: Iterable[str]) -> None:
    for line in lines:
        first, space, rest = line.partition(" ")
        typer.echo(typer.style(first, fg=_COLOURS.get(first)) + space + rest)
