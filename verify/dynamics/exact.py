"""GD and SpecGD on the diagonal, in rationals. GD's numbers grow by some digits at every step."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction

from certiform.verify.dynamics.problem import Problem
from certiform.verify.errors import InputError

Row = tuple[Fraction, ...]


def sign(value: Fraction) -> Fraction:
    """−1, 0 or 1."""
    return value / abs(value) if value else value


_DIRECTIONS: dict[str, Callable[[Fraction], Fraction]] = {
    "gd": lambda gradient: gradient,
    "specgd": sign,
}


@dataclass(frozen=True)
class ExactRun:
    """`diagonal[t][c]`, `class_loss[t][c]` and `balanced_loss[t]`, with the ½."""

    diagonal: tuple[Row, ...]
    class_loss: tuple[Row, ...]
    balanced_loss: Row


def iterate_exact(
    singular_values: Sequence[Fraction],
    eigenvalues: Sequence[Fraction],
    optimizer: str,
    step_size: Fraction,
    steps: int,
) -> tuple[Row, ...]:
    """The diagonal for t = 0..steps, from zero, for any k pairs (σ, λ) of Assumption 1."""
    if optimizer not in _DIRECTIONS:
        raise InputError(f"Only {' and '.join(_DIRECTIONS)} run in rationals, not {optimizer!r}.")
    direction = _DIRECTIONS[optimizer]
    rows = [(Fraction(0),) * len(singular_values)]
    for _ in range(steps):
        entries = zip(rows[-1], singular_values, eigenvalues, strict=True)
        rows.append(
            tuple(
                weight - step_size * direction(eigenvalue * weight - singular_value)
                for weight, singular_value, eigenvalue in entries
            )
        )
    return tuple(rows)


def simulate_exact(problem: Problem, optimizer: str) -> ExactRun:
    """Run "gd" or "specgd" on the data model."""
    diagonal = iterate_exact(
        problem.singular_values, problem.eigenvalues, optimizer, problem.step_size, problem.steps
    )
    return exact_run(problem, diagonal)


def exact_run(problem: Problem, diagonal: tuple[Row, ...]) -> ExactRun:
    """These iterates, with their losses."""
    losses = tuple(_class_loss(problem, row) for row in diagonal)
    return ExactRun(diagonal, losses, tuple(sum(row, Fraction(0)) / len(row) for row in losses))


def _class_loss(problem: Problem, diagonal: Row) -> Row:
    noise = problem.noise_var * sum(weight**2 for weight in diagonal)
    return tuple(((1 - problem.mean_norm * weight) ** 2 + noise) / 2 for weight in diagonal)
