"""One run, from its checkpoint to its end, wherever it is sent."""

import math
import time
from dataclasses import dataclass
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from certiform.verify.errors import InputError
from certiform.verify.experiments.checkpoints import Checkpoints, Position, run_name
from certiform.verify.experiments.devices import CPU, Device
from certiform.verify.experiments.images import Images
from certiform.verify.experiments.results import DIVERGED, FINISHED, Results, Run, Setup
from certiform.verify.experiments.settings import Settings
from certiform.verify.experiments.training import Experiment, Training
from certiform.verify.optimizers.base import DivergedError

REPORT_SECONDS = 0.5
SAVE_SPACING = 9
"""A checkpoint is followed by this many times its own duration in training, at least."""


@dataclass(frozen=True)
class Job:
    """What a worker needs, apart from the images."""

    experiment: Experiment[Any]
    preset: str
    settings: Settings
    setup: Setup
    optimizer: str
    seed: int
    checkpoints: Checkpoints
    token: str
    checkpoint_seconds: float
    device: Device = CPU

    @property
    def name(self) -> str:
        """The run's name among the checkpoints."""
        return run_name(self.optimizer, self.seed)


def execute(job: Job, images: Images | None) -> Run:
    """Run a job to its end, or until it diverges."""
    # Not restored afterwards: a Dask worker runs other jobs in its other threads.
    threadpool_limits(job.settings.threads)
    # A worker on another machine may not see the folder. It then runs without checkpoints.
    shared = job.checkpoints.owner() is not None
    with np.errstate(all="ignore"), job.device.session(job.settings) as precision:
        training = job.experiment.start(job.settings, job.optimizer, job.seed, images)
        loop = _Loop(job, training, shared, precision)
        try:
            loop.run()
        except DivergedError:
            return loop.as_run(DIVERGED)
    return loop.as_run(FINISHED)


class _Loop:
    def __init__(self, job: Job, training: Training, shared: bool, precision: str) -> None:
        self.job, self.training, self.shared = job, training, shared
        self.step, self.earlier_seconds = 0, 0.0
        self.metrics: dict[str, list[float]] = {}
        self.device, self.precision = job.device.name, precision
        # Several jobs can share a process, each in a thread of its own.
        self.clock = time.thread_time if job.settings.threads == 1 else time.process_time
        if job.device != CPU:
            self.clock = time.perf_counter
        self.started = self.clock()
        if shared and job.checkpoints.path(job.name).exists():
            self._resume()
        training.move(job.device)

    def as_run(self, status: str) -> Run:
        seconds = round(self.earlier_seconds + self.clock() - self.started, 3)
        job, arithmetic = self.job, (self.device, self.precision)
        return Run(job.optimizer, job.seed, status, self.step, seconds, self.metrics, *arithmetic)

    def run(self) -> None:
        job, training = self.job, self.training
        measured = training.measured_steps(job.settings.measurements)
        if not self.metrics:
            self._measure()
        first, start = self.step, time.monotonic()
        report_at, save_at = start + REPORT_SECONDS, start + job.checkpoint_seconds
        while self.step < training.steps:
            training.advance(self.step)
            self.step += 1
            if self.step in measured:
                self._measure()
            now = time.monotonic()
            if not self.shared or now < min(report_at, save_at):
                continue
            job.checkpoints.require_owner(job.token)
            pace = (now - start) / (self.step - first)
            job.checkpoints.report(job.name, Position(self.step, training.steps, pace))
            report_at = now + REPORT_SECONDS
            if now >= save_at:
                so_far = Results(job.setup, job.preset, (self.as_run("running"),))
                job.checkpoints.save(job.name, so_far, training.snapshot())
                saved = time.monotonic()
                save_at = saved + max(job.checkpoint_seconds, SAVE_SPACING * (saved - now))

    def _measure(self) -> None:
        values = {name: float(value) for name, value in self.training.measure(self.step).items()}
        if not all(map(math.isfinite, values.values())):
            raise DivergedError("a metric is inf or NaN")
        for name, value in {"step": self.step, **values}.items():
            self.metrics.setdefault(name, []).append(value)

    def _resume(self) -> None:
        job = self.job
        stored, arrays = job.checkpoints.load(job.name)
        path, (run,) = job.checkpoints.path(job.name), stored.runs
        job.setup.require_same(stored.setup, path)
        if (run.optimizer, run.seed) != (job.optimizer, job.seed) or not self.training.fits(arrays):
            raise InputError(f"{path} is not a checkpoint of this run. Delete it to start again.")
        self.training.restore(arrays)
        self.step, self.earlier_seconds, self.metrics = run.steps, run.seconds, dict(run.metrics)
        self.device = _joined(run.device or CPU.name, self.device)
        self.precision = _joined(run.precision or job.settings.dtype, self.precision)


def _joined(earlier: str, now: str) -> str:
    return earlier if now in earlier.split("+") else f"{earlier}+{now}"
