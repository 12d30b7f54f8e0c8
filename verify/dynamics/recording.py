"""Keep some steps of a run, in bounded memory."""

import math
from collections.abc import Callable, Iterable, Sequence

import numpy as np

from certiform.verify.dynamics.problem import Problem
from certiform.verify.dynamics.run import Floats, Run
from certiform.verify.errors import InputError

MAX_RECORDED = 25_000_000


def recorded_steps(problem: Problem, record: Sequence[int] | None) -> Sequence[int]:
    """The steps in `record` in order, or all steps, if they fit in memory."""
    steps = range(problem.steps + 1) if record is None else sorted(set(record))
    if len(steps) * problem.classes > MAX_RECORDED:
        raise InputError(
            f"Recording {problem.classes:,} classes at {len(steps):,} steps is past the limit of "
            f"{MAX_RECORDED:,} values. Record fewer steps, with --every (in Python, every=)."
        )
    if not steps or steps[0] < 0 or steps[-1] > problem.steps:
        raise InputError(f"Record one or more steps from 0 to {problem.steps:,}.")
    return steps


@np.errstate(over="ignore", invalid="ignore")
def record_run(
    iterates: Iterable[Floats],
    measure: Callable[[Floats], tuple[Floats, Floats]],
    steps: Sequence[int],
    classes: int,
) -> Run:
    """Keep the diagonal and the class losses, from `measure`, at `steps` or until an overflow."""
    diagonal, losses = np.empty((2, len(steps), classes))
    balanced, rows = np.empty(len(steps)), 0
    for step, weights in enumerate(iterates):
        if step < steps[rows]:
            continue
        diagonal[rows], losses[rows] = measure(weights)
        balanced[rows] = losses[rows].mean()
        if not math.isfinite(balanced[rows]):
            break
        rows += 1
        if rows == len(steps):
            break
    ended = rows < len(steps)
    return Run(np.array(steps[:rows]), diagonal[:rows], losses[:rows], balanced[:rows], ended)
