"""Send jobs to this machine's cores through joblib, or to a Dask cluster."""

import os
import signal
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor
from contextlib import contextmanager
from multiprocessing import resource_tracker
from typing import NamedTuple

import joblib
from threadpoolctl import threadpool_limits

from certiform.verify.checking.workers import follow
from certiform.verify.errors import InputError
from certiform.verify.experiments.devices import CPU, Device
from certiform.verify.experiments.images import Images
from certiform.verify.experiments.job import Job, execute
from certiform.verify.experiments.results import Run

MAX_DEFAULT_WORKERS = 8
CONNECT_SECONDS = 10.0
_WORKER_LOST = "A worker was lost, perhaps for lack of memory. Run the command again to go on."


class Pool(NamedTuple):
    """`run` yields each job's result as it ends."""

    workers: int
    run: Callable[[Sequence[Job], Images | None], Iterator[Run]]


def local_workers(requested: int | None, threads: int, device: Device = CPU) -> int:
    """As many as asked for, or as many as fill the cores with `threads` each.

    On a GPU it is one: processes would take turns on it, and each needs memory of its own.
    """
    if device != CPU:
        return requested or 1
    return requested or max(1, min(int(joblib.cpu_count()) // threads, MAX_DEFAULT_WORKERS))


@contextmanager
def _ctrl_c_held_back() -> Iterator[None]:
    """Workers started here inherit the mask, so Ctrl-C cannot kill one while it loads."""
    if not hasattr(signal, "pthread_sigmask"):
        yield
        return
    resource_tracker.ensure_running()  # Started later, it would lift the mask.
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


@contextmanager
def local_pool(workers: int) -> Iterator[Pool]:
    """Worker processes, or this process if one is enough."""

    def run(jobs: Sequence[Job], images: Images | None) -> Iterator[Run]:
        count = min(workers, len(jobs))
        if count == 1:
            yield from (execute(job, images) for job in jobs)
            return
        with joblib.parallel_config(
            "loky",
            inner_max_num_threads=jobs[0].settings.threads,
            initializer=follow,
            initargs=(os.getpid(),),
        ):
            parallel = joblib.Parallel(
                count, return_as="generator_unordered", batch_size=1, max_nbytes=None
            )
            calls = [joblib.delayed(execute)(job, images) for job in jobs]
            try:
                with _ctrl_c_held_back():
                    ended = parallel(calls)
                yield from ended
            except BrokenExecutor as error:
                raise InputError(f"{_WORKER_LOST} Use fewer --jobs if it happens again.") from error

    with threadpool_limits(None):  # Puts back the limits that a job in this process sets.
        yield Pool(workers, run)


@contextmanager
def dask_pool(address: str) -> Iterator[Pool]:
    """The workers of the scheduler at `address`, which need this version of certiform."""
    try:
        import distributed
    except ImportError as error:
        raise InputError(
            "--scheduler needs Dask: run pip install '.[dask]' in certiform's folder."
        ) from error
    try:
        # The client itself hangs for a while on an address that it cannot parse.
        distributed.comm.get_address_host_port(address)
        client = distributed.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot reach a Dask scheduler at {address!r:.80}: {error}") from error

    def run(jobs: Sequence[Job], images: Images | None) -> Iterator[Run]:
        sent = client.scatter([images], broadcast=True, hash=False)[0] if images else None
        futures = [client.submit(execute, job, sent, pure=False) for job in jobs]
        for future in distributed.as_completed(futures, loop=client.loop):
            try:
                yield future.result()
            except (distributed.KilledWorker, distributed.CancelledError) as error:
                raise InputError(_WORKER_LOST) from error

    with client:
        try:
            client.wait_for_workers(1, timeout=6 * CONNECT_SECONDS)
        except TimeoutError as error:
            raise InputError(f"The Dask scheduler at {address} has no workers.") from error
        yield Pool(sum(client.nthreads().values()), run)
