"""The dynamics on the diagonal, in floats, at O(k) a step.

Where a step is the sign of the gradient, one rounding error would become a whole step. Those
signs are decided exactly, so the run follows the trajectory of the exact inputs.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction

import numpy as np

from certiform.verify.dynamics.problem import Problem
from certiform.verify.dynamics.run import Floats, Run
from certiform.verify.errors import InputError
from certiform.verify.optimizers.base import DivergedError, Optimizer
from certiform.verify.optimizers.steepest import GD, NGD

MAX_RECORDED = 25_000_000


def _descend(problem: Problem, optimizer: Optimizer) -> Iterator[Floats]:
    priors = np.array(problem.priors, float)
    eigenvalues = priors + float(problem.noise_var)
    weights = np.zeros(problem.classes)
    state = optimizer.init(weights)
    while True:
        yield weights
        try:
            step, state = optimizer.update(eigenvalues * weights - priors, state)
        except DivergedError:
            return
        weights = weights - step


def _descend_by_sign(problem: Problem, shared_by: int = 1) -> Iterator[Floats]:
    """Move each entry by one stride, η/√`shared_by`, against the sign of its gradient.

    After a net n strides the gradient is λ·n·stride − σ, so its sign is a comparison of the
    integer n with σ/(λ·stride), whose square is rational.
    """
    floors, ceilings = np.empty((2, problem.classes), np.int64)
    beyond_reach = Fraction((problem.steps + 1) ** 2)
    scale = shared_by / problem.step_size**2
    for index, eigenvalue in enumerate(problem.eigenvalues):
        square = min((problem.priors[index] / eigenvalue) ** 2 * scale, beyond_reach)
        floor = math.isqrt(math.floor(square))
        floors[index], ceilings[index] = floor, floor + (floor**2 != square)
    stride = float(problem.step_size) / math.sqrt(shared_by)
    strides = np.zeros(problem.classes, np.int64)
    while True:
        yield stride * strides.astype(np.float64)
        strides = strides + (strides < ceilings) - (strides > floors)


def _ngd(problem: Problem) -> Iterator[Floats]:
    # With equal priors the gradient's entries are equal, and normalising it leaves only its sign.
    if all(prior == problem.priors[0] for prior in problem.priors):
        return _descend_by_sign(problem, shared_by=problem.classes)
    return _descend(problem, NGD(float(problem.step_size)))


OPTIMIZERS: dict[str, Callable[[Problem], Iterator[Floats]]] = {
    "gd": lambda problem: _descend(problem, GD(float(problem.step_size))),
    "ngd": _ngd,
    "specgd": _descend_by_sign,
    "signgd": _descend_by_sign,
}
"""Each rule's iterates. SignGD depends on the basis; this is SignGD for axis-aligned means."""


def check_request(problem: Problem, optimizer: str, rows: int) -> None:
    """Refuse an unknown optimiser, or more recorded steps than fit in memory."""
    if optimizer not in OPTIMIZERS:
        raise InputError(
            f"Unknown optimiser {optimizer[:40]!r}. Choose from {', '.join(OPTIMIZERS)}."
        )
    if rows * problem.classes > MAX_RECORDED:
        raise InputError(
            f"Recording {problem.classes:,} classes at {rows:,} steps is past the limit of "
            f"{MAX_RECORDED:,} values. Record fewer steps, with --every."
        )


@np.errstate(over="ignore", invalid="ignore")
def simulate_diagonal(problem: Problem, optimizer: str, record: Sequence[int] | None = None) -> Run:
    """Run one of `OPTIMIZERS`, keeping the steps in `record`, or all of them."""
    steps = range(problem.steps + 1) if record is None else sorted(set(record))
    check_request(problem, optimizer, len(steps))
    if not steps or steps[0] < 0 or steps[-1] > problem.steps:
        raise InputError(f"Record one or more steps from 0 to {problem.steps:,}.")
    diagonal, losses = np.empty((2, len(steps), problem.classes))
    balanced = np.empty(len(steps))
    noise_var, rows = float(problem.noise_var), 0
    for step, weights in enumerate(OPTIMIZERS[optimizer](problem)):
        if step < steps[rows]:
            continue
        diagonal[rows] = weights
        losses[rows] = ((1 - weights) ** 2 + noise_var * np.sum(weights**2)) / 2
        balanced[rows] = losses[rows].mean()
        if not math.isfinite(balanced[rows]):
            break
        rows += 1
        if rows == len(steps):
            break
    diverged = rows < len(steps) or (
        optimizer == "gd" and problem.step_size > stable_limit(problem)
    )
    return Run(np.array(steps[:rows]), diagonal[:rows], losses[:rows], balanced[:rows], diverged)


def stable_limit(problem: Problem) -> Fraction:
    """The step size past which GD overshoots by more at each step, however short the run."""
    return 2 / (max(problem.priors) + problem.noise_var)


@np.errstate(over="ignore", invalid="ignore")
def loss_gap(problem: Problem, diagonal: Floats, baseline: Floats) -> Floats:
    """Each class's loss at `diagonal` minus its loss at `baseline`, both of shape (..., k).

    Subtracting the losses themselves, which start at ½, would lose a gap below 1e-16.
    """
    apart, together = diagonal - baseline, diagonal + baseline
    noise = float(problem.noise_var) * np.sum(apart * together, axis=-1, keepdims=True)
    return np.asarray((apart * (together - 2) + noise) / 2)
