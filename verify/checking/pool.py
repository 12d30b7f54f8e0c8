"""Jobs run side by side, each on one of a team of workers."""

import os
import threading
from collections.abc import Callable, Generator, Hashable, Sequence
from concurrent.futures import Future
from typing import TypeVar

from certiform.verify.checking.workers import Worker
from certiform.verify.errors import InputError

DEFAULT_MAX_JOBS = 8
MAX_JOBS = 64

_Worker = TypeVar("_Worker", bound=Worker)
_Job = TypeVar("_Job", bound=Hashable)
_Answer = TypeVar("_Answer")


def team_size(jobs: int | None) -> int:
    """By default one worker a core, up to `DEFAULT_MAX_JOBS`."""
    if jobs is None:
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
        return min(cores or 1, DEFAULT_MAX_JOBS)
    if not (isinstance(jobs, int) and 1 <= jobs <= MAX_JOBS):
        raise InputError(f"The number of jobs must be from 1 to {MAX_JOBS}.")
    return jobs


def side_by_side(
    team: Sequence[_Worker],
    jobs: Sequence[_Job],
    work: Callable[[_Worker, _Job], _Answer],
    choose: Callable[[_Worker, Sequence[_Job]], _Job | None] = lambda _, waiting: waiting[0],
) -> Generator[_Answer, None, None]:
    """Each job's answer, in order. Closing this closes the workers that are still at work.

    A free worker takes the job that `choose` picks, or with None waits until another one ends.
    """
    answers = {job: Future[_Answer]() for job in jobs}
    waiting, busy, change = list(answers), set[_Worker](), threading.Condition()

    def take(worker: _Worker) -> _Job | None:
        with change:
            while waiting:
                if (job := choose(worker, waiting)) is not None:
                    waiting.remove(job)
                    busy.add(worker)
                    return job
                change.wait()
        return None

    def serve(worker: _Worker) -> None:
        try:
            while (job := take(worker)) is not None:
                answer = work(worker, job)
                with change:
                    busy.remove(worker)
                    if not answers[job].done():
                        answers[job].set_result(answer)
                    change.notify_all()
        except Exception as error:
            with change:
                for unanswered in (each for each in answers.values() if not each.done()):
                    unanswered.set_exception(error)

    threads = [threading.Thread(target=serve, args=[worker], daemon=True) for worker in team]
    try:
        for thread in threads:
            thread.start()
        yield from (answers[job].result() for job in jobs)
    finally:
        with change:
            waiting.clear()
            change.notify_all()
            for worker in busy:
                worker.close()
        for thread in filter(threading.Thread.is_alive, threads):
            thread.join()
