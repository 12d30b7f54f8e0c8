"""Asks cvc5 whether it agrees with z3.

A goal has up to three readings: with products as unknowns, with integers as reals, and in full.
The first two only lose knowledge, so `unsat` in any reading confirms the goal, and only `sat` in
the full one is a disagreement. Where z3 showed that hypotheses can be satisfied, cvc5 must not deny
it. Each reading gets two tries of `SECONDS` of CPU time.
"""

import importlib.util
from typing import TYPE_CHECKING, Literal

from certiform.verify.checking.workers import Worker, WorkerError
from certiform.verify.errors import InputError

if TYPE_CHECKING:
    from certiform.verify.checking.certificates.goals import Goal

STRATEGIES: tuple[dict[str, str], ...] = ({"nl-cov": "true", "nl-ext": "none"}, {})
"""Cylindrical coverings alone settle most goals at once; cvc5's default settles some others."""
SECONDS = 1.0
"""For each strategy, on each reading of a goal."""
_REMEDY = "Run `pip install cvc5`, or install certiform with its extra [cvc5]."

Opinion = Literal["confirmed", "unconfirmed", "disputed"]


class SecondSolver:
    def __init__(self) -> None:
        if importlib.util.find_spec("cvc5") is None:
            raise InputError(f"recheck needs the cvc5 solver, which is not installed. {_REMEDY}")
        self._worker = Worker("certiform.verify.checking.certificates.second_solver")
        self._answers: dict[str, str] = {}

    def __enter__(self) -> "SecondSolver":
        """A solver that cannot run must not pass for one that has no objection."""
        probe = {"script": "(set-logic QF_LRA)(assert false)", "options": {}}
        try:
            self._worker.ask(probe, 60)
        except WorkerError as error:
            self._worker.stop()
            raise InputError(f"cvc5 does not run: {error}. {_REMEDY}") from None
        return self

    def __exit__(self, *error: object) -> None:
        self._worker.close()

    def opinion(self, goal: "Goal") -> Opinion:
        """A reading that loses knowledge can confirm, but only the full one can disagree."""
        answer = "unknown"
        for script in goal["scripts"]:
            if (answer := self._answer(script)) == goal["answer"]:
                return "confirmed"
        return "unconfirmed" if answer == "unknown" else "disputed"

    def _answer(self, script: str) -> str:
        if script not in self._answers:
            answers = (self._attempt(script, options) for options in STRATEGIES)
            self._answers[script] = next((a for a in answers if a != "unknown"), "unknown")
        return self._answers[script]

    def _attempt(self, script: str, options: dict[str, str]) -> str:
        request = {"script": script, "options": options}
        try:
            return str(self._worker.ask(request, SECONDS))
        except WorkerError:
            return "unknown"
