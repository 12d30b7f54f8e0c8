"""Seeded trials of Theorems 1 to 4 on random, nearly orthogonal data.

A claim is `checked` when, at the largest dimension, the 95% Wilson interval for its success rate
lies above `REQUIRED`, and the rate there is no lower than at the smallest dimension.

A trial draws `POINTS` points with uniform directions and spread lengths, and a Gaussian start. It
runs GD, or reshuffled SGD with batches of 2, for the fewest epochs that the theorem for orthogonal
data allows at `EPSILON`.
"""

import math
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np

from certiform.theory.direction import orthogonal, random_data
from certiform.theory.direction.coordinates import factor
from certiform.theory.direction.min_norm import i
from certiform.theory.direction.toy import eta
from certiform.theory.notation import Expr
from certiform.verify.agreement.instance import Instance
from certiform.verify.dynamics.regression import Regression, run_sgd
from certiform.verify.dynamics.run import Floats
from certiform.verify.kernel.building import all_of
from certiform.verify.kernel.statement import Statement
from certiform.verify.language.claims import Claim
from certiform.verify.language.sympy.exact import from_sympy

DIMENSIONS = (6, 60, 6000)
TRIALS = 60
REQUIRED = 0.9
POINTS = 4
EPSILON = 0.1
DECAYED_EPOCHS = 5
_NORMAL_QUANTILE = 1.959964


@dataclass(frozen=True)
class Rate:
    """How often a conclusion held at one dimension."""

    dim: int
    successes: int
    trials: int

    @property
    def value(self) -> float:
        return self.successes / self.trials

    @property
    def interval(self) -> tuple[float, float]:
        """Wilson's, at 95%."""
        weight = _NORMAL_QUANTILE**2 / self.trials
        half = math.sqrt(weight * self.value * (1 - self.value) + weight**2 / 4)
        low, high = ((self.value + weight / 2 + side * half) / (1 + weight) for side in (-1, 1))
        return max(low, 0), min(high, 1)

    def __str__(self) -> str:
        low, high = self.interval
        return f"{self.successes}/{self.trials} at d = {self.dim:,} ({low:.2f} to {high:.2f})"


def success_rates(
    claim: Claim, dimensions: tuple[int, ...] = DIMENSIONS, trials: int = TRIALS
) -> tuple[Rate, ...]:
    """The success rate of one of `random_data.CLAIMS` at each dimension, from `POINTS` up."""
    return tuple(
        Rate(dim, sum(_succeeds(claim.statement, dim, seed) for seed in range(trials)), trials)
        for dim in dimensions
    )


@cache
def check(claim: Claim, dimensions: tuple[int, ...] = DIMENSIONS) -> tuple[bool, str]:
    """Whether the claim counts as checked, and the rates as the evidence or the reason."""
    rates = success_rates(claim, dimensions)
    passed = rates[-1].interval[0] >= REQUIRED and rates[-1].value >= rates[0].value
    found = f"trials with n = {POINTS} and ε = {EPSILON} that held, with 95% intervals:"
    found += "".join(f"\n{rate}" for rate in rates)
    return passed, found if passed else f"the success rate does not rise above {REQUIRED}; {found}"


def draw_points(lengths: Floats, dim: int, generator: np.random.Generator) -> Floats:
    """Points with uniform directions in `dim` dimensions, as columns in a basis of their span.

    This is the triangle of a Gaussian matrix's QR decomposition, whose distribution is known
    (Bartlett), so the cost does not depend on `dim`.
    """
    count = len(lengths)
    triangle = np.triu(generator.standard_normal((count, count)), 1)
    triangle += np.diag(np.sqrt(generator.chisquare(dim - np.arange(count))))
    return np.asarray(triangle * lengths / np.linalg.norm(triangle, axis=0))


def _succeeds(statement: Statement, dim: int, seed: int) -> bool:
    instance = _trial(statement.id, dim, seed)
    if not instance.truth(all_of(*statement.hypotheses)).holds:
        raise ArithmeticError(f"A trial of {statement.id} does not meet its hypotheses.")
    return instance.truth(statement.conclusion).holds


def _trial(claim_id: str, dim: int, seed: int) -> Instance:
    runs = _runs(dim, seed)
    if claim_id != random_data.THEOREM_4.id:
        return Instance(runs[[claim.id for claim in random_data.CLAIMS].index(claim_id)])
    values = runs[0] | {"mu": 1 / dim, "A": 0.01}
    for error, run in zip(random_data.ERRORS, runs, strict=True):
        # The dynamics are linear in the error, so scaling the start scales the end.
        values[error.name] = run["end"] * math.sqrt(values["A"] / run["loss"])
    return Instance(values)


@cache
def _runs(dim: int, seed: int) -> tuple[dict[str, Any], ...]:
    """Moderate-rate SGD, GD and small-rate SGD on one sample, from one start."""
    generator = np.random.default_rng([dim, seed])
    # One length in the middle half of each equal part of [½, 1], as the theorems need gaps.
    lengths = 1 - (np.arange(POINTS) + generator.uniform(0.25, 0.75, POINTS)) / (2 * POINTS)
    data = Regression(draw_points(lengths, dim, generator), np.zeros(POINTS))
    vectors, singular_values, _ = np.linalg.svd(data.inputs)
    start, squares = generator.standard_normal(POINTS), lengths**2
    shared = {"n": POINTS, "epsilon": EPSILON, "lambda": squares, "gamma": singular_values**2}

    def run(batch_size: int, moderate: bool) -> dict[str, Any]:
        errors = {0: start @ vectors}
        values = shared | {"b": batch_size, "c": lambda at, epoch: errors[epoch][at - 1]}
        rates = _moderate_rates(values) if moderate else _small_rates(values)
        end = run_sgd(data, start, rates, batch_size, generator).weights[-1]
        errors[len(rates)] = end @ vectors
        return values | {"k": len(rates), "end": end @ vectors, "loss": float(data.loss(end))}

    return run(2, True), run(POINTS, False), run(2, False)


def _moderate_rates(values: dict[str, Any]) -> list[float]:
    """Each epoch's rate, for the fewest epochs that Theorem 1 allows. Adds them to `values`."""
    limits = values["b"] / values["lambda"][:2]
    values |= {"eta": limits.mean(), "eta_2": limits[0] / 10}
    sizes = (abs(_value(_FACTOR, values | {"i": at})) for at in range(2, POINTS + 1))
    values["q"] = max(sizes)
    needed = _value(orthogonal.MODERATE_EPOCHS, values | {"k_1": 0, "k": DECAYED_EPOCHS})
    values["k_1"] = max(math.ceil(needed), 0)
    return [values["eta"]] * int(values["k_1"]) + [values["eta_2"]] * DECAYED_EPOCHS


def _small_rates(values: dict[str, Any]) -> list[float]:
    """The same for Theorems 2 and 3."""
    values["eta_2"] = 0.4 * values["b"] / values["lambda"][0]
    return [values["eta_2"]] * max(math.ceil(_value(orthogonal.SMALL_RATE_EPOCHS, values)), 0)


_FACTOR = factor(eta, i)


def _value(expression: Expr, values: dict[str, Any]) -> float:
    return float(Instance(values).value(from_sympy(expression)).mid())
