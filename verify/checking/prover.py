"""The parent's side of the worker that proves claims and replays proofs."""

import math
import threading
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from certiform.verify.checking.certificates.document import Proof
from certiform.verify.checking.workers import TimeLimitError, Worker, WorkerError
from certiform.verify.errors import InputError

SECONDS = 10.0
MAX_SECONDS = 86_400.0
REPLAY_SECONDS = 60.0
TIMEOUT_FLAG = "--timeout SECONDS"


class Prover:
    """One worker process, kept from claim to claim."""

    def __init__(self, service: str = "certiform.verify.checking.service") -> None:
        self.worker = Worker(service)
        self.lock = threading.RLock()

    def restore(self, proofs: Mapping[str, Proof]) -> None:
        """A new worker earns the earlier judgements again: they cannot be handed to it."""
        with suppress(WorkerError):
            request = {"task": "missing", "proofs": list(proofs)}
            for key in self.worker.ask(request, REPLAY_SECONDS) if proofs else ():
                self.replay(proofs[key], REPLAY_SECONDS, list(proofs), goals=False)

    def replay(self, proof: Proof, seconds: float, lemmas: list[str], *, goals: bool) -> Any:
        """The proof may use only `lemmas`, whatever else the worker has proved."""
        request = {"task": "replay", "proof": proof, "lemmas": lemmas, "goals": goals}
        try:
            return self.worker.ask({**request, "seconds": seconds}, seconds)
        except TimeLimitError as error:
            raise TimeLimitError(f"{error}; raise the limit with {TIMEOUT_FLAG}") from None


PROVER = Prover()


def checked_seconds(seconds: float) -> float:
    if not (isinstance(seconds, int | float) and math.isfinite(seconds) and seconds > 0):
        raise InputError("The timeout must be a positive number of seconds.")
    return min(float(seconds), MAX_SECONDS)
