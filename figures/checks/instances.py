"""The theory's points and formulas, as numbers for the simulators and for the axes."""

from collections.abc import Mapping
from fractions import Fraction
from typing import Any

import numpy as np
from flint import arb

from certiform.theory.claim import Claim
from certiform.theory.notation import Expr
from certiform.theory.specgd.model import BEFORE_FIT, eta, m, p, v
from certiform.verify.agreement.rationals import exactly, rational
from certiform.verify.dynamics.dense import simulate_dense
from certiform.verify.dynamics.means import random_means
from certiform.verify.dynamics.population import DataModel
from certiform.verify.dynamics.run import Floats
from certiform.verify.kernel.evaluation import Evaluator
from certiform.verify.language.reading import read_point
from certiform.verify.language.sympy.exact import from_sympy
from certiform.verify.optimizers.steepest import GD, NGD, SignGD, SpecGD

PAPER_PRIORS = 1 / np.arange(1, 21) / np.sum(1 / np.arange(1, 21))
PAPER_NOISE = 0.1**2
"""Vasudeva, Deora and Thrampoulidis's linear experiment, Section 3.3."""


def rotated_model(priors: Any, noise: Any, mean_norm: float = 1) -> DataModel:
    """The data model with seeded random means, in two more dimensions than it has classes."""
    means = random_means(len(priors), len(priors) + 2, np.random.default_rng(0))
    return DataModel(priors, means, noise, mean_norm)


def model_at(point: Mapping[Expr, Any]) -> DataModel:
    """`rotated_model` with the priors and the noise of a claim's point."""
    return rotated_model(point[p], point[v])


def last_early_step(point: Mapping[Expr, Any]) -> int:
    """t*, rounded down."""
    horizon = exactly(BEFORE_FIT.rhs, p(m), v, eta)
    values = (min(point[p]), point[v], point[eta])
    return int(horizon(*(rational(Fraction(x.p, x.q)) for x in values)).floor())


def gaps(model: DataModel, rule: GD | NGD | SignGD, steps: int) -> tuple[Floats, Floats]:
    """A rule's minority and balanced loss minus SpecGD's, without the ½, from t = 0."""
    other, specgd = (simulate_dense(model, x, steps) for x in (rule, SpecGD(rule.step_size)))
    apart = 2 * (other.class_loss - specgd.class_loss)
    return apart[:, np.argmin(model.priors)], apart.mean(axis=1)


def value_at(expression: Expr, claim: Claim, changes: Mapping[Expr, Any]) -> Floats:
    """An expression with sums, matrices or the claim's sequences, at its point with `changes`."""
    statement = claim.statement
    point = read_point({**claim.point, **changes}, statement)
    value = Evaluator(point, statement.recurrences).value(from_sympy(expression))
    return np.asarray(np.vectorize(lambda x: float(arb(x)))(np.asarray(value, object)))
