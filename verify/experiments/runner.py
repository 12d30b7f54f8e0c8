"""Carry out a plan: go on from what the output folder holds, and lose nothing of it."""

from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path

from certiform.verify.experiments.checkpoints import Checkpoints, run_name
from certiform.verify.experiments.job import Job
from certiform.verify.experiments.parallel import dask_pool, local_pool, local_workers
from certiform.verify.experiments.plan import Plan, within_memory
from certiform.verify.experiments.progress import Progress, watching
from certiform.verify.experiments.results import Results, read_results, write_results


def results_path(out: Path, name: str) -> Path:
    """Where an experiment's results go. Several experiments can share a folder."""
    return out / f"{name}.json"


def run_plan(
    plan: Plan,
    out: Path,
    *,
    workers: int | None = None,
    scheduler: str | None = None,
    overwrite: bool = False,
    checkpoint_seconds: float = 10.0,
    show: Callable[[Progress], None] = lambda progress: None,
    note: Callable[[str], None] = lambda text: None,
) -> Results:
    """Run what is missing from the results in `out`, and return all that they then hold."""
    path = results_path(out, plan.experiment.name)
    checkpoints = Checkpoints(path.with_suffix(".checkpoints").absolute())
    results = Results(plan.setup, plan.preset)
    if not overwrite:
        asked = plan
        plan, results = _stored(asked, path, checkpoints)
        if changes := asked.setup.changes(plan.setup):
            note(
                f"{out} goes on under its saved settings ({'; '.join(changes)}). "
                "For the preset's, choose another --out."
            )
    done = {(run.optimizer, run.seed) for run in results.runs}
    missing = [run for run in plan.runs() if run not in done]
    if kept := len(plan.runs()) - len(missing):
        note(f"{path} already holds {kept} of the {len(plan.runs())} runs: they are kept.")
    if not overwrite and (resumed := {run_name(*run) for run in missing} & {*checkpoints.runs()}):
        note(f"Resuming {', '.join(sorted(resumed))} from {checkpoints.folder}.")
    if not missing:
        return results

    count = local_workers(workers, plan.settings.threads, plan.device)
    with within_memory(), dask_pool(scheduler) if scheduler else local_pool(count) as pool:
        checkpoints.tidy()
        token = checkpoints.claim()
        jobs = [
            Job(
                plan.experiment,
                plan.preset,
                plan.settings,
                plan.setup,
                optimizer,
                seed,
                checkpoints,
                token,
                checkpoint_seconds,
                plan.device,
            )
            for optimizer, seed in missing
        ]
        try:
            with (
                checkpoints.overwriting(path, token) if overwrite else nullcontext(),
                watching(jobs, pool.workers, show) as end,
            ):
                for run in pool.run(jobs, plan.images):
                    checkpoints.require_owner(token)
                    results = replace(results, setup=plan.setup).with_runs([*results.runs, run])
                    write_results(path, results)
                    checkpoints.discard(run_name(run.optimizer, run.seed))
                    end(run)
        finally:
            if checkpoints.owner() == token:
                checkpoints.tidy()  # With the owner gone, any worker that is still running stops.
    return results


def _stored(plan: Plan, path: Path, checkpoints: Checkpoints) -> tuple[Plan, Results]:
    """The plan that made everything in the folder, and the results so far."""
    files = {path: read_results(path)} if path.exists() else {}
    for run in checkpoints.runs():
        files[checkpoints.path(run)], _ = checkpoints.load(run, arrays=False)
    plan = plan.resuming([*files.values()])
    for file, stored in files.items():
        plan.setup.require_same(stored.setup, file)
    results = files.get(path, Results(plan.setup, plan.preset))
    results.require_whole(plan.experiment.all_optimizers, plan.experiment.metrics, path)
    return plan, results
