"""Asks cvc5 whether it agrees with z3."""

import importlib.util
from types import TracebackType
from typing import TYPE_CHECKING, Literal

from verify.errors import InputError
from verify.workers import Worker, WorkerError

if TYPE_CHECKING:
    from verify.certificates.goals import Goal

SECONDS = 2.0
"""For each reading of a goal."""
GRACE_SECONDS = 0.5

Opinion = Literal["confirmed", "unconfirmed", "disputed"]


class SecondSolver:
    def __init__(self, service: str = "verify.certificates.second_solver") -> None:
        if importlib.util.find_spec("cvc5") is None:
            raise InputError(
                "recheck needs the cvc5 solver, which is not installed. "
                "Install it with `pip install cvc5`, or install certiform with its extra [cvc5]."
            )
        self._worker = Worker(service)
        self._answers: dict[str, str] = {}

    def __enter__(self) -> "SecondSolver":
        return self

    def __exit__(self, kind: object, error: object, traceback: TracebackType | None) -> None:
        self._worker.stop()

    def opinion(self, goal: "Goal") -> Opinion:
        """A reading that loses knowledge can confirm, but only the full one can disagree."""
        answer = "unknown"
        for script in goal["scripts"]:
            if (answer := self._answer(script)) == goal["answer"]:
                return "confirmed"
        return "unconfirmed" if answer == "unknown" else "disputed"

    def _answer(self, script: str) -> str:
        if script not in self._answers:
            try:
                request = {"script": script, "seconds": SECONDS}
                self._answers[script] = self._worker.ask(request, SECONDS + GRACE_SECONDS)
            except WorkerError:
                self._answers[script] = "unknown"
        return self._answers[script]
