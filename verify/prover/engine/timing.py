"""The prover's clock. It counts CPU time, but not the time that a large library takes to load."""

import signal
from collections.abc import Iterator
from contextlib import contextmanager

from certiform.verify.kernel import clock

_uncharged = 0.0


def now() -> float:
    return clock.now() - _uncharged


@contextmanager
def off_the_clock() -> Iterator[None]:
    """For an import. The timer of `clock.killed_after` stands still too."""
    global _uncharged
    start = clock.now()
    left = signal.setitimer(signal.ITIMER_PROF, 0)[0] if hasattr(signal, "setitimer") else 0
    try:
        yield
    finally:
        _uncharged += clock.now() - start
        if left:
            signal.setitimer(signal.ITIMER_PROF, left)
