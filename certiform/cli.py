"""The command line: finds the commands, and turns bad input into one message and exit 2."""

import importlib
import pkgutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager

import typer

from certiform import commands
from certiform.streams import prepare_output
from certiform.verify.errors import InputError

INTERRUPTED = 130

app = typer.Typer(
    help="Prove or refute closed-form optimisation theory, and check it against simulation.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)


@app.callback()
def _group() -> None:
    """Keep the commands as subcommands."""


@contextmanager
def _interruptible() -> Iterator[None]:
    try:
        yield
    except KeyboardInterrupt:
        typer.echo("Interrupted.", err=True)
        raise typer.Exit(INTERRUPTED) from None


for _module in pkgutil.iter_modules(commands.__path__):
    # A formula may start with a minus sign.
    _settings = {"ignore_unknown_options": _module.name == "prove"}
    app.command(_module.name, context_settings=_settings)(
        _interruptible()(importlib.import_module(f"{commands.__name__}.{_module.name}").command)
    )


def main() -> None:
    """Run the command in `sys.argv`."""
    prepare_output()
    try:
        try:
            app(prog_name="certiform")
        finally:
            print(end="", flush=True)
    except InputError as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(2)
