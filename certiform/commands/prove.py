"""`certiform prove`."""

from typing import Annotated

import typer

from certiform.options import Certificate, NoCache, Timeout
from certiform.output import JsonFlag
from certiform.verify.checking.provers import SECONDS, Settings

Texts = list[str] | None


def command(
    formula: Annotated[
        str, typer.Argument(metavar="FORMULA", help='Such as "(1-x)^n <= exp(-n*x)", or LaTeX.')
    ],
    given: Annotated[
        Texts, typer.Option("--given", metavar="FORMULA", help="A hypothesis. Repeat for more.")
    ] = None,
    integer: Annotated[
        Texts, typer.Option("--integer", metavar="NAMES", help="Variables that are integers.")
    ] = None,
    real: Annotated[
        Texts,
        typer.Option("--real", metavar="NAMES", help="Real variables. Needed only for e and pi."),
    ] = None,
    var: Annotated[
        Texts,
        typer.Option("--var", metavar="NAMES:KIND", help='Such as x,y:vector or "f:smooth(L)".'),
    ] = None,
    recurrence: Annotated[
        Texts,
        typer.Option("--recurrence", metavar="EQUATION", help='Such as "x(k + 1) = x(k)/2".'),
    ] = None,
    step: Annotated[
        Texts, typer.Option("--step", metavar="FORMULA", help="A step to prove first.")
    ] = None,
    timeout: Timeout = SECONDS,
    no_cache: NoCache = False,
    certificate: Certificate = None,
    as_json: JsonFlag = False,
) -> None:
    """Prove or refute one formula, for all values that satisfy the hypotheses."""
    from certiform.verdicts import give_verdicts
    from certiform.verify.language.files.command_line import typed_claim

    settings = Settings(timeout, cache=not no_cache)
    claim = typed_claim(
        formula, *(each or () for each in (given, integer, real, step, var, recurrence))
    )
    give_verdicts([claim], settings, as_json, certificate)
