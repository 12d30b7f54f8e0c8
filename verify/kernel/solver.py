"""z3, tried in several ways in turn."""

import threading
from concurrent.futures import Future, wait
from typing import Literal
from weakref import WeakKeyDictionary

import z3

from certiform.verify.kernel import clock
from certiform.verify.kernel.smtlib import Query, Reading

Answer = Literal["sat", "unsat", "unknown"]

LINEAR_SECONDS = 10.0
FIRST_SLICE = 0.1
_SHORTEST_WAIT = 0.002
_GLANCE_MILLISECONDS = 30
_NO_TIMEOUT = 2**32 - 1
_GLANCE_OPERATIONS = 100_000
"""In z3's own units, about as long as `_GLANCE_MILLISECONDS`, but with no thread for a timer."""
_ANSWERS = WeakKeyDictionary[Query, dict[Reading, Answer]]()
"""What z3 has said in this process: a step that fails linearly is often tried again in full."""


class _Shared(threading.local):
    """One solver for all linear queries, since most take less time than making a solver."""

    solver: z3.Solver | None = None
    declared: set[str]

    def answer(self, query: Query) -> Answer:
        """The solver is kept only if it answers, and lets go of the query."""
        solver, self.solver = self.solver, None
        if solver is None:
            solver, self.declared = z3.SimpleSolver(z3.Context()), set()
            solver.set(ctrl_c=False, model=False, rlimit=_GLANCE_OPERATIONS)
        declarations, assertions = query.commands("linear")
        new = [each for each in declarations if each not in self.declared]
        self.declared.update(new)
        solver.push()
        solver.from_string("\n".join([*new, *assertions]))
        if (answer := _answer(solver)) != "unknown":
            solver.pop()
            self.solver = solver
        return answer


_SHARED = _Shared()


def decide(query: Query, seconds: float) -> Answer:
    """Whether the query has a solution. With no `seconds`, only linear reasoning is tried."""
    answers = _ANSWERS.setdefault(query, {})

    def ask(reading: Reading, seconds: float) -> Answer:
        if answers.get(reading, "unknown") == "unknown":
            glance = _SHARED.answer(query) if reading == "linear" else "unknown"
            answers[reading] = (
                attempt(query, reading, seconds)[0] if glance == "unknown" else glance
            )
        return answers[reading]

    answer = ask("linear", seconds or LINEAR_SECONDS)
    if answer == "unsat" or query.is_linear:
        return answer
    deadline, slice_ = clock.now() + seconds, FIRST_SLICE
    readings: list[Reading] = ["real", "full"]
    while True:
        for reading in tuple(readings):
            if (left := deadline - clock.now()) <= 0:
                return "unknown"
            answer = ask(reading, min(slice_, left))
            if answer == "sat" and reading == "real" and not query.is_real:
                readings.remove(reading)
            elif answer != "unknown":
                return answer
        slice_ *= 4


def attempt(query: Query, reading: Reading, seconds: float) -> tuple[Answer, z3.Solver]:
    """One run of z3. After `sat` the solver has a model, in the names of `query.atoms`."""
    context = z3.Context()  # Nonlinear search depends on what its context has seen.
    if reading == "real":
        solver = z3.Tactic("qfnra-nlsat", context).solver()
    else:
        solver = z3.SimpleSolver(context)
    solver.set("ctrl_c", False)  # Or z3 takes Ctrl-C for itself, and answers `unknown`.
    solver.from_string(query.text(reading))
    # Most answers take less time than a thread costs. The rest then get their time in full.
    solver.set("timeout", _GLANCE_MILLISECONDS)
    if (answer := _answer(solver)) != "unknown":
        return answer, solver
    solver.set("timeout", _NO_TIMEOUT)
    return _watched(solver, clock.now() + seconds), solver


def _answer(solver: z3.Solver) -> Answer:
    found = solver.check()
    return "unsat" if found == z3.unsat else "sat" if found == z3.sat else "unknown"


def _watched(solver: z3.Solver, deadline: float) -> Answer:
    """z3's own limit is wall time. So it runs in a thread, and this one watches the clock."""
    outcome = Future[Answer]()

    def run() -> None:
        if outcome.set_running_or_notify_cancel():
            try:
                outcome.set_result(_answer(solver))
            except Exception as error:
                outcome.set_exception(error)

    thread = threading.Thread(target=run)
    try:
        thread.start()
        while not outcome.done() and (left := deadline - clock.now()) > 0:
            wait([outcome], min(max(left, _SHORTEST_WAIT), clock.TICK))
    except BaseException:
        outcome.cancel()
        raise
    finally:
        while not outcome.done():  # An interrupt is lost if it comes before z3 has begun.
            solver.interrupt()
            wait([outcome], _SHORTEST_WAIT)
        if thread.is_alive():  # It must let go of the solver before the context is used again.
            thread.join()
    return outcome.result()
