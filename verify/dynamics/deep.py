"""Deep linear networks W = W_L⋯W_1 on the data model, with a step on every factor at once.

Factor l starts at `scale`·Q_{l+1}·Q_lᵀ. Each Q has k orthonormal columns: Q_1 holds the means'
directions, and Q_{L+1} = I. A run's `diagonal` and `weights` are those of the product.
"""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import reduce
from itertools import pairwise

import numpy as np

from certiform.verify.dynamics.dense import DenseRun, dense_run, trajectory
from certiform.verify.dynamics.exact import ExactRun, exact_run, sign
from certiform.verify.dynamics.means import axis_means, random_means
from certiform.verify.dynamics.population import DataModel, Moments
from certiform.verify.dynamics.problem import Problem
from certiform.verify.dynamics.run import Floats
from certiform.verify.errors import InputError
from certiform.verify.optimizers.base import DivergedError, Optimizer

MAX_DEPTH = 100


def _require_network(depth: int, scale: float | Fraction) -> None:
    if not 1 <= depth <= MAX_DEPTH:
        raise InputError(f"The depth must be from 1 to {MAX_DEPTH}, not {depth}.")
    if not 0 <= scale < np.inf:
        raise InputError("The factors' first scale must be finite and not negative.")


def aligned_factors(
    model: DataModel,
    depth: int,
    scale: float,
    width: int | None = None,
    generator: np.random.Generator | None = None,
) -> list[Floats]:
    """W_1 to W_L at the start. The hidden Q's have `width` rows: axes, or random if asked for."""
    _require_network(depth, scale)
    classes = len(model.priors)
    shape = classes, classes if width is None else width
    hidden = [
        random_means(*shape, generator) if generator else axis_means(*shape)
        for _ in range(depth - 1)
    ]
    bases = [model.means, *hidden, np.eye(classes)]
    return [float(scale) * outputs @ inputs.T for inputs, outputs in pairwise(bases)]


def product(factors: Sequence[Floats]) -> Floats:
    """W_L⋯W_1, from the factors in the order in which they act."""
    return reduce(np.matmul, reversed(factors))


def factor_gradients(moments: Moments, factors: Sequence[Floats]) -> list[Floats]:
    """The gradient of ½ E‖y − Wx‖² for each factor, by backpropagation."""
    upstream, gradients = moments.gradient(product(factors)), []
    for layer in reversed(range(len(factors))):
        gradients.append(upstream @ product(factors[:layer]).T if layer else upstream)
        upstream = factors[layer].T @ upstream
    return gradients[::-1]


def factor_iterates(
    moments: Moments, optimizer: Optimizer, start: Sequence[Floats]
) -> Iterator[tuple[Floats, ...]]:
    """W_1 to W_L at each step, for as long as their product is finite."""
    factors, states = list(start), [optimizer.init(factor) for factor in start]
    while np.isfinite(product(factors)).all():
        yield tuple(factors)
        for layer, gradient in enumerate(factor_gradients(moments, factors)):
            try:
                step, states[layer] = optimizer.update(gradient, states[layer])
            except DivergedError:
                return
            factors[layer] = factors[layer] - step


@np.errstate(over="ignore", invalid="ignore")
def simulate_deep(
    model: DataModel, optimizer: Optimizer, steps: int, factors: Sequence[Floats]
) -> DenseRun:
    """Run any optimiser on matrices, from `aligned_factors` or any others.

    The product's steps grow even when all is well, so only an overflow counts as divergence.
    """
    if not all(np.isfinite(array).all() for array in (*factors, product(factors))):
        raise InputError("The factors and their product must be finite.")
    moments = model.moments()
    products = map(product, factor_iterates(moments, optimizer, factors))
    return dense_run(model, trajectory(moments, products, steps))


def simulate_deep_exact(problem: Problem, depth: int, scale: Fraction) -> ExactRun:
    """SpecGD from the aligned start, in rationals. All factors keep one diagonal, by symmetry."""
    _require_network(depth, scale)
    spectrum = list(zip(problem.singular_values, problem.eigenvalues, strict=True))
    rows = [(Fraction(scale),) * problem.classes]
    for _ in range(problem.steps):
        rows.append(
            tuple(
                entry
                - problem.step_size
                * sign(entry ** (depth - 1) * (eigenvalue * entry**depth - singular_value))
                for entry, (singular_value, eigenvalue) in zip(rows[-1], spectrum, strict=True)
            )
        )
    return exact_run(problem, tuple(tuple(entry**depth for entry in row) for row in rows))
