"""Any optimisers on the data model: `certiform.simulate`, and the runs of `certiform simulate`."""

from collections.abc import Mapping, Sequence

from certiform.verify.dynamics.arguments import (
    Number,
    PriorsLike,
    exact_number,
    exact_priors,
    whole_number,
)
from certiform.verify.dynamics.dense import record_dense
from certiform.verify.dynamics.diagonal import simulate_diagonal
from certiform.verify.dynamics.means import axis_means
from certiform.verify.dynamics.population import DataModel
from certiform.verify.dynamics.problem import Problem
from certiform.verify.dynamics.recording import recorded_steps
from certiform.verify.dynamics.rules import Checked, Choices, rules_by_name
from certiform.verify.dynamics.run import Run
from certiform.verify.errors import InputError
from certiform.verify.optimizers.base import Optimizer
from certiform.verify.optimizers.diagonal import on_diagonal

MAX_DENSE_DIM = 4096


def simulate(
    *,
    priors: PriorsLike,
    noise_var: Number,
    step_size: Number | None = None,
    steps: int,
    optimizers: Choices = ("gd", "specgd"),
    dim: int | None = None,
    mean_norm: Number = 1,
    every: int = 1,
) -> dict[str, Run]:
    """Run each optimiser from W = 0 on the population loss, and return its run under its name.

    `priors` are shares or counts. `optimizers` holds names, which run at `step_size`, and objects
    as in `certiform.optimizers`, which have their own; or it is a dict from your names to those.
    `every` keeps every so many steps, and the last. Bad input raises `certiform.InputError`.

    >>> import certiform
    >>> from certiform.optimizers import Muon
    >>> runs = certiform.simulate(
    ...     priors=[950, 50], noise_var=0.4, step_size="1/90", steps=10,
    ...     optimizers=["gd", Muon(1 / 90, nesterov=True)],
    ... )
    >>> runs["gd"].diagonal.shape
    (11, 2)
    >>> runs["muon"].class_loss[10].round(4)
    array([0.4, 0.4])
    """
    shares = exact_priors(priors)
    problem = Problem(
        priors=shares,
        noise_var=exact_number(noise_var, "noise_var"),
        step_size=exact_number(1 if step_size is None else step_size, "step_size"),
        steps=whole_number(steps, "steps"),
        dim=len(shares) if dim is None else whole_number(dim, "dim"),
        mean_norm=exact_number(mean_norm, "mean_norm"),
    )
    rules = rules_by_name(optimizers, None if step_size is None else float(problem.step_size))
    if whole_number(every, "every") < 1:
        raise InputError("every must be 1 or more.")
    return simulate_problem(problem, rules, [*range(0, problem.steps, every), problem.steps])


def simulate_problem(
    problem: Problem, rules: Mapping[str, Optimizer], record: Sequence[int]
) -> dict[str, Run]:
    """Each rule at its own step size: on the diagonal where that is exact, else on matrices."""
    steps = recorded_steps(problem, record)
    shape = problem.classes, problem.dim
    dense = [name for name, rule in rules.items() if on_diagonal(rule, shape) is None]
    if dense and problem.dim > MAX_DENSE_DIM:
        raise InputError(
            f"{dense[0]!r:.40} runs on whole matrices, for which the dimension's limit is "
            f"{MAX_DENSE_DIM:,}, not {problem.dim:,}."
        )

    def run(name: str, rule: Optimizer) -> Run:
        if name not in dense:
            return simulate_diagonal(problem, rule, steps)
        noise_var, mean_norm = float(problem.noise_var), float(problem.mean_norm)
        shares = [float(prior) for prior in problem.priors]
        model = DataModel(shares, axis_means(*shape), noise_var, mean_norm)
        return record_dense(model, Checked(name, rule), steps)

    return {name: run(name, rule) for name, rule in rules.items()}
