"""The theory's formulas at a user's numbers, in rationals, and those numbers in words."""

from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal

import numpy as np
from flint import fmpq

from certiform.theory.notation import Expr, Formula
from certiform.theory.specgd.model import eta, k, m, p, t, v
from certiform.theory.specgd.scaled import mu
from certiform.verify.agreement.rationals import exactly, rational
from certiform.verify.dynamics.problem import Problem
from certiform.verify.dynamics.run import Floats


@dataclass(frozen=True)
class Hypothesis:
    """It holds when `left` ≤ `right`, which are rationals as strings."""

    holds: bool
    left: str
    right: str
    text: str

    def __str__(self) -> str:
        return f"  {'holds' if self.holds else 'FAILS'}  {self.text}"


class Setting:
    """A problem's smallest prior, noise, number of classes, step size and mean norm."""

    def __init__(self, problem: Problem) -> None:
        self._values = {
            p(m): rational(min(problem.priors)),
            v: rational(problem.noise_var),
            k: problem.classes,
            eta: rational(problem.step_size),
            mu: rational(problem.mean_norm),
        }

    def value(self, expression: Expr, *others: tuple[Expr, fmpq]) -> fmpq:
        values = self._values | dict(others)
        return exactly(expression, *values)(*values.values())

    def compare(self, formula: Formula, words: str, *others: tuple[Expr, fmpq]) -> Hypothesis:
        """`words` has a place for each side, and one between them for the relation that holds."""
        left, right = (self.value(side, *others) for side in (formula.lts, formula.gts))
        holds = self.value(formula, *others)
        show = str if left != right and short(left) == short(right) else short
        text = words.format(show(left), "≤" if holds else ">", show(right))
        return Hypothesis(holds, str(left), str(right), text)

    def at_steps(self, expression: Expr, steps: Sequence[int]) -> Floats:
        at = exactly(expression, *self._values, t)
        exact = (at(*self._values.values(), step) for step in steps)
        return np.array([int(value.p) / int(value.q) for value in exact])


def short(value: fmpq) -> str:
    """Six digits, even outside the range of floats."""
    if value.q == 1 and abs(value) < 10**9:
        return f"{int(value.p):,}"
    decimal = Decimal(int(value.p)) / Decimal(int(value.q))
    return f"{float(decimal) if abs(decimal.adjusted()) < 300 else decimal:.6g}"
