"""z3, tried in several ways in turn."""

import threading
import time
from typing import Literal

import z3

from verify.proof.logic.smtlib import Query, Reading

Answer = Literal["sat", "unsat", "unknown"]

LINEAR_SECONDS = 10.0
FIRST_SLICE = 0.1
_THREAD = threading.local()


def decide(query: Query, seconds: float) -> Answer:
    """Whether the query has a solution. With no `seconds`, only linear reasoning is tried."""
    answer = attempt(query, "linear", seconds or LINEAR_SECONDS)[0]
    if answer == "unsat" or query.is_linear:
        return answer
    deadline, slice_ = time.monotonic() + seconds, FIRST_SLICE
    readings: list[Reading] = ["real", "full"]
    while True:
        for reading in tuple(readings):
            if (left := deadline - time.monotonic()) <= 0:
                return "unknown"
            answer = attempt(query, reading, min(slice_, left))[0]
            if answer == "sat" and reading == "real" and not query.is_real:
                readings.remove(reading)
            elif answer != "unknown":
                return answer
        slice_ *= 4


def attempt(query: Query, reading: Reading, seconds: float) -> tuple[Answer, z3.Solver]:
    """One run of z3. After `sat` the solver has a model, in the names of `query.atoms`."""
    context = _context(reading)
    if reading == "real":
        solver = z3.Tactic("qfnra-nlsat", context).solver()
    else:
        solver = z3.SimpleSolver(context)
    solver.set("timeout", max(1, int(seconds * 1000)))
    solver.from_string(query.text(reading))
    answer = solver.check()
    return "unsat" if answer == z3.unsat else "sat" if answer == z3.sat else "unknown", solver


def _context(reading: Reading) -> z3.Context:
    """Nonlinear search depends on what its context has seen, so each gets a new one.

    A linear goal takes less time than making a context, so those share one.
    """
    if reading != "linear":
        return z3.Context()
    if not hasattr(_THREAD, "context"):
        _THREAD.context = z3.Context()
    return _THREAD.context
