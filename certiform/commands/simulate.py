"""`certiform simulate`."""

import json
import sys
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from certiform.output import JSON_FORMAT, JsonFlag, Overwrite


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
    mean_norm: Annotated[
        str, typer.Option(metavar="NUMBER", help="The norm μ of every class mean.")
    ] = "1",
    optimizers: Annotated[
        str,
        typer.Option(
            metavar="LIST",
            help="Any of gd, ngd, specgd, signgd, muon, nmd, signum, shampoo and adam.",
        ),
    ] = "gd,specgd",
    momentum: Annotated[
        str | None, typer.Option(metavar="NUMBER", help="Of muon, nmd and signum. Default: 0.9.")
    ] = None,
    nesterov: Annotated[
        bool, typer.Option("--nesterov", help="Nesterov's variant of muon, nmd and signum.")
    ] = False,
    newton_schulz_steps: Annotated[
        int | None,
        typer.Option(metavar="N", help="Of muon. Default: the exact polar factor instead."),
    ] = None,
    beta1: Annotated[
        str | None, typer.Option(metavar="NUMBER", help="Of adam. Default: 0.9.")
    ] = None,
    beta2: Annotated[
        str | None,
        typer.Option(metavar="NUMBER", help="Of adam (0.999) and shampoo (1, which is a sum)."),
    ] = None,
    eps: Annotated[
        str | None, typer.Option(metavar="NUMBER", help="Of adam (1e-8) and shampoo (0).")
    ] = None,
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
    overwrite: Overwrite = False,
    as_json: JsonFlag = False,
) -> None:
    """Run the population dynamics on your own class priors, and say which theorems apply."""
    from certiform.verify.dynamics import summary
    from certiform.verify.dynamics.priors import read_priors
    from certiform.verify.dynamics.problem import Problem
    from certiform.verify.dynamics.rules import read_rules
    from certiform.verify.dynamics.simulation import simulate_problem
    from certiform.verify.numerals import read_number

    settings = read_number(noise_var, "--noise-var"), read_number(step_size, "--step-size")
    read = read_priors(priors, priors_file)
    dim = len(read.values) if dim is None else dim
    problem = Problem(read.values, *settings, steps, dim, read_number(mean_norm, "--mean-norm"))
    shown = summary.spaced_steps(problem, 1 if as_json and every is None else every)
    typed = {"momentum": momentum, "beta1": beta1, "beta2": beta2, "eps": eps}
    given: dict[str, object] = {
        name: float(read_number(text, f"--{name}"))
        for name, text in typed.items()
        if text is not None
    }
    if nesterov:
        given["nesterov"] = True
    if newton_schulz_steps is not None:
        given["newton_schulz_steps"] = newton_schulz_steps
    rules = read_rules(optimizers, float(problem.step_size), given)
    names = list(rules)

    def run_fields(name: str) -> dict[str, object]:
        return summary.run_fields(simulate_problem(problem, {name: rules[name]}, shown)[name])

    from certiform.verify.agreement.applicability import Applicability

    theorems = Applicability(problem)
    if plot is not None:
        from certiform.figures.simulation import plot_to

        plot_to(plot, theorems, rules, overwrite)
    for note in read.notes:
        print(note, file=sys.stderr)
    if as_json:
        fields = {
            "priors": [str(prior) for prior in problem.priors],
            "noise_var": str(problem.noise_var),
            "step_size": str(problem.step_size),
            "dim": problem.dim,
            "mean_norm": str(problem.mean_norm),
            "optimizers": summary.rule_settings(rules),
            **theorems.to_json(names, shown),
            "runs": {name: partial(run_fields, name) for name in names},
        }
        _stream_json(fields)
    else:
        runs = simulate_problem(problem, rules, shown)
        print(*summary.describe(problem, rules, runs, shown), sep="\n")
        print(*theorems.describe(names, shown), sep="\n")


def _stream_json(fields: Mapping[str, object]) -> None:
    """As `print_json`, but written as it is made. msgspec prints many floats fast enough."""
    import msgspec

    from certiform.verify.documents import json_pieces

    encoder = msgspec.json.Encoder(enc_hook=lambda array: array.tolist())

    def encode(value: object) -> str:
        content = encoder.encode(value)
        # In ASCII it is valid whatever the encoding of standard output.
        return content.decode() if content.isascii() else json.dumps(json.loads(content))

    sys.stdout.writelines(json_pieces({"format": JSON_FORMAT, **fields}, encode, newline=""))
    print()
