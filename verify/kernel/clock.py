"""The clock of every limit that can change a verdict.

It counts this process's CPU time, so a busy machine or a pause costs a proof nothing.
"""

import signal
import time
from collections.abc import Iterator
from contextlib import contextmanager

TICK = 0.1
BACKSTOP_SECONDS = 60.0
BACKSTOP_FACTOR = 20.0


def now() -> float:
    return time.process_time()


@contextmanager
def killed_after(seconds: float) -> Iterator[None]:
    """Have the system end this process, whatever it is doing, if the block takes longer."""
    if not hasattr(signal, "setitimer"):  # Windows has only the backstop.
        yield
        return
    signal.signal(signal.SIGPROF, signal.SIG_DFL)
    signal.setitimer(signal.ITIMER_PROF, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)


def was_killed(exit_code: int) -> bool:
    """Whether `killed_after` ended the process that has this exit code."""
    return hasattr(signal, "SIGPROF") and exit_code == -signal.SIGPROF


def backstop_ticks(seconds: float) -> int:
    """How many waits of a `TICK` show that work with this limit hangs without using the CPU.

    The waits are counted, not timed, so a pause of any length is one of them.
    """
    return round((BACKSTOP_SECONDS + BACKSTOP_FACTOR * seconds) / TICK)
