"""The dynamics on the diagonal, in floats, at O(k) a step.

Where a step is the sign of the gradient, one rounding error would become a whole step. Those
signs are decided exactly, so the run follows the trajectory of the exact inputs. Rules that
depend on the basis run as they do for axis-aligned means.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from fractions import Fraction

import numpy as np

from certiform.verify.dynamics.arguments import exact_number
from certiform.verify.dynamics.problem import Problem
from certiform.verify.dynamics.recording import record_run, recorded_steps
from certiform.verify.dynamics.rules import named_rule
from certiform.verify.dynamics.run import Floats, Run
from certiform.verify.errors import InputError
from certiform.verify.optimizers.base import Optimizer, descend
from certiform.verify.optimizers.diagonal import on_diagonal, steps_by_sign
from certiform.verify.optimizers.momentum import NormalizedMomentum, Signum
from certiform.verify.optimizers.sgd import SGD
from certiform.verify.optimizers.steepest import GD, NGD


def _descend(problem: Problem, optimizer: Optimizer, unit: float = 1.0) -> Iterator[Floats]:
    """The iterates, when the optimiser counts its steps in multiples of `unit`."""
    mean_norm = float(problem.mean_norm)
    singular_values = mean_norm * np.array(problem.priors, float)
    eigenvalues = mean_norm * singular_values + float(problem.noise_var)

    def gradient(units: Floats) -> Floats:
        slope: Floats = eigenvalues * (unit * units) - singular_values
        return slope

    return (unit * units for units in descend(gradient, optimizer, np.zeros(problem.classes)))


def _descend_by_sign(problem: Problem, shared_by: int = 1) -> Iterator[Floats]:
    """Move each entry by one stride, η/√`shared_by`, against the sign of its gradient.

    After a net n strides the gradient is λ·n·stride − σ, so its sign is a comparison of the
    integer n with σ/(λ·stride), whose square is rational.
    """
    floors, ceilings = np.empty((2, problem.classes), np.int64)
    beyond_reach = Fraction((problem.steps + 1) ** 2)
    scale = shared_by * (problem.mean_norm / problem.step_size) ** 2
    for index, eigenvalue in enumerate(problem.eigenvalues):
        square = min((problem.priors[index] / eigenvalue) ** 2 * scale, beyond_reach)
        floor = math.isqrt(math.floor(square))
        floors[index], ceilings[index] = floor, floor if floor**2 == square else floor + 1
    stride = float(problem.step_size) / math.sqrt(shared_by)
    strides = np.zeros(problem.classes, np.int64)
    while True:
        yield stride * strides.astype(np.float64)
        strides = strides + np.sign(np.sign(floors - strides) + np.sign(ceilings - strides))


def _iterates(problem: Problem, rule: Optimizer) -> Iterator[Floats]:
    if steps_by_sign(rule):
        return _descend_by_sign(problem)
    match rule:
        case Signum():  # Whole strides add up without rounding.
            return _descend(problem, replace(rule, step_size=1), float(problem.step_size))
        # With equal priors the gradient's entries are equal, and normalising leaves only its sign.
        case NGD() | NormalizedMomentum(momentum=0) if len(set(problem.priors)) == 1:
            return _descend_by_sign(problem, shared_by=problem.classes)
    return _descend(problem, rule)


def simulate_diagonal(
    problem: Problem, optimizer: str | Optimizer, record: Sequence[int] | None = None
) -> Run:
    """Run a name from `rules.NAMED`, or one of our optimisers at its own step size.

    It keeps the steps in `record`, or all of them.
    """
    if isinstance(optimizer, str):
        optimizer = named_rule(optimizer, float(problem.step_size))
    if (rule := on_diagonal(optimizer, (problem.classes, problem.dim))) is None:
        raise InputError(f"{optimizer!r:.60} needs whole matrices: use simulate_dense.")
    if (step_size := vars(rule)["step_size"]) != float(problem.step_size):
        problem = replace(problem, step_size=exact_number(step_size, "step_size"))
    noise_var, mean_norm = float(problem.noise_var), float(problem.mean_norm)

    def measure(weights: Floats) -> tuple[Floats, Floats]:
        return weights, ((1 - mean_norm * weights) ** 2 + noise_var * np.sum(weights**2)) / 2

    steps = recorded_steps(problem, record)
    run = record_run(_iterates(problem, rule), measure, steps, problem.classes)
    return replace(run, diverged=run.diverged or _unstable(problem, rule))


def _unstable(problem: Problem, rule: Optimizer) -> bool:
    if isinstance(rule, SGD):
        widened = 1 + exact_number(rule.momentum, "momentum")
        return problem.step_size > widened * stable_limit(problem)
    return isinstance(rule, GD) and problem.step_size > stable_limit(problem)


def stable_limit(problem: Problem) -> Fraction:
    """The step size past which GD overshoots by more at each step, however short the run."""
    return 2 / (problem.mean_norm**2 * max(problem.priors) + problem.noise_var)


@np.errstate(over="ignore", invalid="ignore")
def loss_gap(problem: Problem, diagonal: Floats, baseline: Floats) -> Floats:
    """Each class's loss at `diagonal` minus its loss at `baseline`, both of shape (..., k).

    Subtracting the losses themselves, which start at ½, would lose a gap below 1e-16.
    """
    apart, together, mean_norm = diagonal - baseline, diagonal + baseline, float(problem.mean_norm)
    noise = float(problem.noise_var) * np.sum(apart * together, axis=-1, keepdims=True)
    return np.asarray((mean_norm * apart * (mean_norm * together - 2) + noise) / 2)
