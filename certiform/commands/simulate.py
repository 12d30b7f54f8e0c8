"""`certiform simulate`."""

import sys
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from certiform.output import JSON_FORMAT, JsonFlag


def command(
    *,
    priors: Annotated[
        str | None,
        typer.Option(
            metavar="LIST",
            help="Fractions, decimals or class counts, such as 19/20,1/20; or a CSV file of them.",
        ),
    ] = None,
    priors_file: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A CSV file of priors or class counts.")
    ] = None,
    noise_var: Annotated[str, typer.Option(metavar="NUMBER", help="The noise variance σ².")],
    step_size: Annotated[str, typer.Option(metavar="NUMBER", help="The step size η.")],
    steps: Annotated[int, typer.Option(metavar="T", help="The number of steps.")],
    dim: Annotated[
        int | None,
        typer.Option(metavar="D", help="The input dimension. Default: the number of classes."),
    ] = None,
    optimizers: Annotated[
        str, typer.Option(metavar="LIST", help="Any of gd, ngd, specgd and signgd.")
    ] = "gd,specgd",
    every: Annotated[
        int | None,
        typer.Option(
            metavar="N",
            help="Show every Nth step and the last. Default: about ten steps, or all with --json.",
        ),
    ] = None,
    plot: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Draw the losses and the gaps, as PNG, PDF or SVG."),
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """Run the population dynamics on your own class priors, and say which theorems apply."""
    from certiform.verify.dynamics import summary
    from certiform.verify.dynamics.diagonal import simulate_diagonal
    from certiform.verify.dynamics.priors import read_priors
    from certiform.verify.dynamics.problem import Problem
    from certiform.verify.numerals import read_number

    settings = read_number(noise_var, "--noise-var"), read_number(step_size, "--step-size")
    read = read_priors(priors, priors_file)
    problem = Problem(read.values, *settings, steps, len(read.values) if dim is None else dim)
    shown = summary.spaced_steps(problem, 1 if as_json and every is None else every)
    names = summary.read_optimizers(optimizers, problem, len(shown))

    def run_fields(name: str) -> dict[str, object]:
        return summary.run_fields(simulate_diagonal(problem, name, shown))

    from certiform.verify.agreement.applicability import Applicability

    theorems = Applicability(problem)
    if plot is not None:
        from certiform.figures.simulation import plot_to

        plot_to(plot, theorems, names)
    for note in read.notes:
        print(note, file=sys.stderr)
    if as_json:
        fields = {
            "priors": [str(prior) for prior in problem.priors],
            "noise_var": str(problem.noise_var),
            "step_size": str(problem.step_size),
            "dim": problem.dim,
            **theorems.to_json(names, shown),
            "runs": {name: partial(run_fields, name) for name in names},
        }
        _stream_json(fields)
    else:
        runs = {name: simulate_diagonal(problem, name, shown) for name in names}
        print(*summary.describe(problem, runs, shown), sep="\n")
        print(*theorems.describe(names, shown), sep="\n")


def _stream_json(fields: Mapping[str, object]) -> None:
    """As `print_json`, but written as it is made. Only orjson prints arrays fast enough."""
    import orjson

    from certiform.verify.documents import json_pieces

    def encode(value: object) -> str:
        return orjson.dumps(value, option=orjson.OPT_SERIALIZE_NUMPY).decode()

    sys.stdout.writelines(json_pieces({"format": JSON_FORMAT, **fields}, encode, newline=""))
    print()
