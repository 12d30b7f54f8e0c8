"""The parent's side of the workers that prove claims. It is light, so that they can start first."""

import math
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any

from certiform.verify.checking.pool import DEFAULT_MAX_JOBS, team_size
from certiform.verify.checking.workers import Worker, WorkerError
from certiform.verify.errors import InputError

SERVICE = "certiform.verify.checking.service"
SECONDS = 10.0
LINK_SECONDS = 2.0
"""A review has hundreds of links, and most that follow at all do so at once."""
MAX_SECONDS = 86_400.0
REPLAY_SECONDS = 60.0
TIMEOUT_FLAG = "--timeout SECONDS"


@dataclass(frozen=True)
class Settings:
    """How claims are checked. Only the time limit can change a verdict."""

    timeout: float = SECONDS
    jobs: int | None = None
    cache: bool = True
    timeout_setting: str = TIMEOUT_FLAG
    """How the user raises the limit, for the message of a claim that runs out of time."""

    def __post_init__(self) -> None:
        seconds = self.timeout
        if not (isinstance(seconds, int | float) and math.isfinite(seconds) and seconds > 0):
            raise InputError("The timeout must be a positive number of seconds.")
        team_size(self.jobs)

    @property
    def seconds(self) -> float:
        return min(float(self.timeout), MAX_SECONDS)


class Prover(Worker):
    """A worker with the kernel in it. A judgement cannot be handed to it, only proved there."""

    def __init__(self) -> None:
        super().__init__(SERVICE)
        self.held: set[str] = set()
        """The checksums of the proofs that this process has judged."""

    def stop(self) -> None:
        self.held = set()
        super().stop()

    def restore(self, proofs: Mapping[str, Any]) -> None:
        """Replay those that it does not hold. Each comes after the proofs that it uses."""
        self.wait()
        with suppress(WorkerError):
            for key in [key for key in proofs if key not in self.held]:
                self.replay(key, proofs[key], list(proofs), REPLAY_SECONDS, goals=False)

    def replay(self, key: str, proof: Any, lemmas: list[str], seconds: float, goals: bool) -> Any:
        """The proof may use only `lemmas`, whatever else the worker has proved."""
        reply = self.ask(("replay", proof, lemmas, seconds, goals), seconds)
        if "rejected" not in reply:
            self.held.add(key)
        return reply


_IDLE: list[Prover] = []
_LOCK = threading.Lock()


@contextmanager
def provers(count: int) -> Iterator[list[Prover]]:
    """Some workers, loading or loaded. They are kept for the next caller, with what they hold."""
    with _LOCK:
        team = [_IDLE.pop() if _IDLE else Prover() for _ in range(count)]
    try:
        for prover in team:
            prover.start()
        yield team
    finally:
        with _LOCK:
            _IDLE.extend(prover for prover in reversed(team) if not prover.closed)
            while len(_IDLE) > DEFAULT_MAX_JOBS:
                _IDLE.pop(0).close()


def start_early(jobs: int | None = 1) -> None:
    """Let so many workers load while the parent does."""
    with provers(team_size(jobs)):
        pass
