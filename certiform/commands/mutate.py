"""`certiform mutate`."""

import sys
from contextlib import closing, suppress
from typing import Annotated

import typer

from certiform.options import Jobs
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
    jobs: Jobs = None,
    as_json: JsonFlag = False,
) -> None:
    """Alter the formulas and the simulator, to show that the checks can fail."""
    from certiform.verify.mutation.running import plan, run, summary

    planned = plan(prefixes or (), sample, seed)
    label = f"Running {len(planned)} mutants"
    mutants = []
    with (
        suppress(KeyboardInterrupt),
        closing(run(planned, jobs)) as running,
        typer.progressbar(running, len(planned), label, show_pos=True, file=sys.stderr) as bar,
    ):
        for mutant in bar:
            mutants.append(mutant)
    interrupted = len(mutants) < len(planned)
    if as_json:
        unfinished = {"interrupted": True} if interrupted else {}
        print_json({"mutants": [mutant.to_json() for mutant in mutants], **unfinished})
    else:
        typer.echo("\n".join(summary(mutants)))
    if interrupted:
        raise KeyboardInterrupt
    if any(mutant.outcome == "survived" for mutant in mutants):
        raise typer.Exit(1)
