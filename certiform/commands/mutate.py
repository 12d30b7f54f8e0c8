"""`certiform mutate`."""

import sys
from typing import Annotated

import typer

from certiform.output import JsonFlag, print_json


def command(
    prefixes: Annotated[
        list[str] | None,
        typer.Argument(metavar="[ID_PREFIX]...", help="Only the claims whose ids start like this."),
    ] = None,
    sample: Annotated[
        int | None, typer.Option(metavar="N", help="Run only this many of the mutants.")
    ] = None,
    seed: Annotated[int, typer.Option(metavar="S", help="Chooses the sample.")] = 0,
    as_json: JsonFlag = False,
) -> None:
    """Alter the formulas and the simulator, to show that the checks can fail."""
    from verify.regression.mutation import plan, run, summary

    jobs = plan(prefixes or (), sample, seed)
    label = f"Running {len(jobs)} mutants"
    with typer.progressbar(run(jobs), len(jobs), label, show_pos=True, file=sys.stderr) as bar:
        mutants = list(bar)
    if as_json:
        print_json({"mutants": [mutant.to_json() for mutant in mutants]})
    else:
        typer.echo("\n".join(summary(mutants)))
    if any(mutant.outcome == "survived" for mutant in mutants):
        raise typer.Exit(1)
