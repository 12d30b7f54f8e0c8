"""The command line: finds the commands, and turns bad input into one message and exit 2."""

import importlib
import pkgutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated

import typer

from certiform import commands
from certiform.streams import prepare_output
from certiform.verify.errors import InputError

INTERRUPTED = 130

app = typer.Typer(
    help="Prove or refute closed-form optimisation theory, and check it against simulation.",
    add_completion=False,
    context_settings={"help_option_names": ["-h", "--help"]},
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)


def _print_version(is_asked: bool) -> None:
    if is_asked:
        from importlib.metadata import version

        typer.echo(f"certiform {version('certiform')}")
        raise typer.Exit


@app.callback()
def _group(
    version: Annotated[
        bool,
        typer.Option(
            "--version", callback=_print_version, is_eager=True, help="Show the version and exit."
        ),
    ] = False,
) -> None:
    """The options that come before a command."""


@contextmanager
def _interruptible() -> Iterator[None]:
    try:
        yield
    except KeyboardInterrupt:
        typer.echo("Interrupted.", err=True)
        raise typer.Exit(INTERRUPTED) from None


# A formula may start with a minus sign, and even with -h.
_FOR_FORMULAS = {"ignore_unknown_options": True, "help_option_names": ["--help"]}

for _module in pkgutil.iter_modules(commands.__path__):
    _command = importlib.import_module(f"{commands.__name__}.{_module.name}").command
    app.command(
        _module.name,
        context_settings=_FOR_FORMULAS if _module.name == "prove" else {},
        short_help=_command.__doc__,  # Or the list of commands would cut it off.
    )(_interruptible()(_command))


def main() -> None:
    """Run the command in `sys.argv`."""
    prepare_output()
    arguments = sys.argv[1:]
    if arguments[:1] == ["prove"] and "-h" in arguments:
        arguments[arguments.index("-h")] = "--help"
    try:
        try:
            app(arguments, prog_name="certiform")
        finally:
            print(end="", flush=True)
    except InputError as error:
        from certiform.verify.checking.annotations import error_annotations

        print(f"Error: {error}", *error_annotations(str(error)), sep="\n", file=sys.stderr)
        sys.exit(2)
