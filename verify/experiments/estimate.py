"""A dry run: the time and memory of a plan, from a few measured steps of each optimiser."""

import heapq
import math
import time
import tracemalloc
from dataclasses import dataclass

import numpy as np
from threadpoolctl import threadpool_limits

from certiform.verify.errors import InputError
from certiform.verify.experiments.devices import CPU
from certiform.verify.experiments.plan import Plan, within_memory
from certiform.verify.optimizers.base import DivergedError

SAMPLE_SECONDS = 0.5
"""For how long steps are timed, if they are quicker than this."""
MAX_PERIOD = 100
INTERPRETER_BYTES = 100 * 10**6
"""An allowance for Python, NumPy and SciPy themselves."""


@dataclass(frozen=True)
class Cost:
    """Of one run."""

    optimizer: str
    steps: int
    step_seconds: float
    seconds: float
    memory_bytes: int
    gpu_bytes: int


@dataclass(frozen=True)
class Estimate:
    """Of a whole plan on `workers` workers. The memory is that of the largest runs side by side."""

    costs: tuple[Cost, ...]
    workers: int
    seconds: float
    memory_bytes: int
    device: str
    gpu_bytes: int
    gpu_total_bytes: int
    """What the GPU has."""


def estimate(plan: Plan, workers: int) -> Estimate:
    """Measure each optimiser, and deal the runs out to the workers as the runner would."""
    costs, device = {}, plan.device
    with within_memory(), threadpool_limits(plan.settings.threads), np.errstate(all="ignore"):
        for name in plan.optimizers:
            with device.session(plan.settings):
                costs[name] = _measure(plan, name)
    runs = [costs[name] for name, _ in plan.runs()]
    busy = [0.0] * min(workers, len(runs))
    for run in runs:
        busy[busy.index(min(busy))] += run.seconds
    return Estimate(
        tuple(costs.values()),
        len(busy),
        max(busy) if device == CPU else sum(busy),  # Workers take turns on a GPU.
        sum(heapq.nlargest(len(busy), (run.memory_bytes for run in runs))),
        device.name,
        sum(heapq.nlargest(len(busy), (run.gpu_bytes for run in runs))),
        device.total_bytes(),
    )


def _measure(plan: Plan, optimizer: str) -> Cost:
    tracemalloc.start()
    try:
        start = time.perf_counter()
        training = plan.experiment.start(plan.settings, optimizer, 0, plan.images)
        training.move(plan.device)
        setup = time.perf_counter() - start
        period = min(training.period, training.steps, MAX_PERIOD)
        # Two periods, since in the second the first one's state is held beside the new.
        times = [training.time_step(step) for step in range(2 * period)][period:]
        measurement = training.time_measurement()
        training.snapshot()  # A checkpoint copies what is on a GPU to the host.
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        # Tracing slows short steps down, and a GPU compiles each kernel on its first use.
        if sum(times) < SAMPLE_SECONDS or plan.device != CPU:
            more = period * min(math.ceil(SAMPLE_SECONDS / sum(times)), 200)
            times = [training.time_step(step) for step in range(2 * period, 2 * period + more)]
            measurement = training.time_measurement()
    except DivergedError as error:
        raise InputError(f"{optimizer} diverges within a few steps at these settings.") from error
    finally:
        tracemalloc.stop()
    step_seconds = sum(times) / len(times)
    measurements = len(training.measured_steps(plan.settings.measurements))
    seconds = setup + training.steps * step_seconds + measurements * measurement
    images = plan.images.train.pixels.nbytes + plan.images.test.pixels.nbytes if plan.images else 0
    memory = peak + images + INTERPRETER_BYTES
    return Cost(optimizer, training.steps, step_seconds, seconds, memory, plan.device.used_bytes())
