"""`certiform experiment`."""

import sys
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from certiform.output import JsonFlag, print_json
from certiform.verify.errors import InputError

NAMES = "linear, colored-mnist, barcoded-mnist, regression or fashion-mnist."
_REMEDY = "Move it, or choose another --out."
"""Not --overwrite, which also discards the runs."""


def command(
    name: Annotated[str, typer.Argument(metavar="NAME", help=NAMES)],
    preset: Annotated[
        str, typer.Option(metavar="P", help="smoke (seconds), quick (minutes) or paper.")
    ] = "quick",
    out: Annotated[
        Path, typer.Option(metavar="DIR", help="Folder for the results, figure and checkpoints.")
    ] = Path("results"),
    data_dir: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Folder with the images. Default: $CERTIFORM_DATA."),
    ] = None,
    seeds: Annotated[
        int | None, typer.Option(metavar="N", help="Run seeds 0 to N − 1. Default: the preset's.")
    ] = None,
    optimizers: Annotated[
        str | None, typer.Option(metavar="A,B", help="Run only these. Default: the preset's.")
    ] = None,
    changes: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="NAME=VALUE", help="Change a setting. Can be repeated."),
    ] = None,
    show_settings: Annotated[
        bool, typer.Option("--show-settings", help="List the settings, and run nothing.")
    ] = False,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Estimate time and memory, and write nothing.")
    ] = False,
    device_name: Annotated[
        str, typer.Option("--device", metavar="D", help="cpu, or cuda for a GPU through CuPy.")
    ] = "cpu",
    gpu_chunk: Annotated[
        int | None,
        typer.Option(metavar="N", min=1, help="Samples on the GPU at once. Default: 2048."),
    ] = None,
    jobs: Annotated[
        int | None,
        typer.Option(
            metavar="N", min=1, help="Runs at a time. Default: one a core, up to 8; one on a GPU."
        ),
    ] = None,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Send the runs to this Dask scheduler.")
    ] = None,
    checkpoint_every: Annotated[
        float, typer.Option(metavar="SECONDS", min=0, help="Time between a run's checkpoints.")
    ] = 10.0,
    overwrite: Annotated[
        bool,
        typer.Option("--overwrite", help="Discard this experiment's results and figure in DIR."),
    ] = False,
    as_json: JsonFlag = False,
) -> None:
    """Run one of the papers' experiments, or go on with it, and draw its figure."""
    from certiform.figures.experiments import terminal
    from certiform.verify.experiments.catalogue import experiment_named
    from certiform.verify.experiments.devices import device_named
    from certiform.verify.experiments.estimate import estimate
    from certiform.verify.experiments.parallel import local_workers
    from certiform.verify.experiments.plan import make_plan
    from certiform.verify.experiments.runner import results_path, run_plan
    from certiform.verify.experiments.settings import parse_overrides

    overrides = parse_overrides(changes or [])
    settings = experiment_named(name).settings(preset, overrides)
    given_chunk = int(settings.values()["chunk"]) if "chunk" in overrides else None
    device = device_named(device_name.lower(), gpu_chunk or given_chunk)
    if show_settings:
        if as_json:
            print_json({"experiment": name, "preset": preset, "settings": settings.values()})
        else:
            terminal.print_settings(settings)
        return
    if jobs and scheduler:
        raise InputError("Give --jobs or --scheduler, not both: a cluster has its own workers.")
    if not scheduler:  # A cluster's workers check their own.
        device.require()

    chosen = None if optimizers is None else optimizers.lower().replace(",", " ").split()
    plan = make_plan(
        name, preset, overrides, optimizers=chosen, seeds=seeds, data_dir=data_dir, device=device
    )
    for note in plan.notes():
        print(note, file=sys.stderr)
    if dry_run:
        print("Timing a few steps of each optimiser...", file=sys.stderr)
        cost = estimate(plan, local_workers(jobs, plan.settings.threads, device))
        if as_json:
            print_json({**asdict(plan.setup), "preset": preset, "estimate": asdict(cost)})
        else:
            terminal.print_estimate(plan, cost)
        return

    from certiform.figures.experiments.results import draw
    from certiform.figures.ownership import KINDS, check_paths, save

    out = out.expanduser()
    figures = [out / f"{name}.{kind}" for kind in KINDS]
    check_paths(figures, overwrite, _REMEDY)
    try:
        with terminal.progress_display(name) as show:
            results = run_plan(
                plan,
                out,
                workers=jobs,
                scheduler=scheduler,
                overwrite=overwrite,
                checkpoint_seconds=checkpoint_every,
                show=show,
                note=lambda text: print(text, file=sys.stderr),
            )
    except KeyboardInterrupt:
        print("Interrupted. Run it again, without --overwrite, to go on.", file=sys.stderr)
        raise typer.Exit(130) from None

    check_paths(figures, overwrite, _REMEDY)  # Hours may have passed.
    files = [results_path(out, name), *save(draw(results), out / name, overwrite=overwrite)]
    if as_json:
        print_json({**results.fields(), "files": list(map(str, files))})
    else:
        terminal.print_results(results, files)
