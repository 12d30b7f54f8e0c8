"""Local minima of a claim's margin, and the simple numbers near them."""

import math
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from random import Random

from flint import arb, fmpq

from certiform.verify.kernel.numbers import Number, exact, is_exact
from certiform.verify.kernel.operators import COMPARISONS
from certiform.verify.kernel.statement import Statement
from certiform.verify.kernel.terms import Term
from certiform.verify.prover.engine.timing import off_the_clock
from certiform.verify.prover.numbers import balls
from certiform.verify.prover.numbers.atoms import is_iterated
from certiform.verify.prover.numbers.constant_recognition import closed_forms
from certiform.verify.prover.numbers.rational_functions import rational
from certiform.verify.prover.numbers.sampling import Axis, Sample, Sampler

STARTS = 40
EVALUATIONS = 120
"""For each variable."""
FAR = 1e300

_Scale = Callable[[Number, Number], Number]
_SCALES: tuple[_Scale, ...] = (
    lambda left, right: abs(left) + abs(right),
    lambda left, right: arb(1),
)


def minima(statement: Statement, sampler: Sampler, seed: int) -> Iterator[Sample]:
    """One descent for each comparison of the conclusion, and each way to scale its margin."""
    with off_the_clock():
        from scipy.optimize import minimize

    random, origin = Random(seed), Sample({}, statement.recurrences)
    largest = 200 if is_iterated(statement.conclusion) else math.inf
    comparisons = [term for term in statement.conclusion.subterms() if term.op in COMPARISONS]
    for comparison, scale in ((each, scale) for each in comparisons[:4] for scale in _SCALES):
        if not (axes := sampler.axes()):
            return

        def margin(place: Sequence[float]) -> float:
            return _margin(comparison, scale, _sample_at(origin, axes, place, largest))  # noqa: B023

        spread = random.choice((1, 2, 5))
        starts = [[random.gauss(0, spread) for _ in axes] for _ in range(STARTS)]
        if margin(start := min(starts, key=margin)) < FAR:
            moved = ([*start[:at], z + 0.5, *start[at + 1 :]] for at, z in enumerate(start))
            simplex = [start, *moved]
            options = {"maxfev": EVALUATIONS * len(axes), "xatol": 1e-13, "fatol": 0}
            end = minimize(
                margin, start, method="Nelder-Mead", options={**options, "initial_simplex": simplex}
            )
            if sample := _sample_at(origin, axes, end.x, largest):
                yield from _neighbours(sample)


def _sample_at(
    sample: Sample, axes: list[Axis], place: Sequence[float], largest: float
) -> Sample | None:
    """Maps all of space into the hypotheses' ranges, with the ends at infinity."""
    for axis, z in zip(axes, place, strict=True):
        low, high, ends, is_fixed = axis.range(sample)
        growth = exact(Fraction(math.exp(max(-90.0, min(z, 90.0)))))
        origin = None
        if is_fixed:
            chosen, origin = ends[int(z > 0) % len(ends)]
        elif low is not None and high is not None:
            chosen = low + (high - low) * growth / (1 + growth)
        elif low is not None or high is not None:
            chosen = high - growth if low is None else low + growth
        else:
            chosen = (growth - 1 / growth) / 2
        if axis.x.sort == "integer":
            if not is_exact(chosen) or int(abs(chosen)) > largest:
                return None
            chosen = fmpq((chosen + fmpq(1, 2)).floor())
        if not axis.allows(sample := sample.moved(axis.x, chosen, origin)):
            return None
    return sample


def _margin(comparison: Term, scale: _Scale, sample: Sample | None) -> float:
    if sample is None:
        return FAR
    left, right = map(sample.value, comparison.args)
    gap = right - left if comparison.op in ("le", "lt") else left - right
    gap = -abs(gap) if comparison.op == "eq" else abs(gap) if comparison.op == "ne" else gap
    result = float(gap / scale(left, right))
    return math.asinh(result) if math.isfinite(result) else FAR


def _neighbours(sample: Sample) -> Iterator[Sample]:
    """A strict claim may fail at the exact minimum alone: a fraction, or a number such as e."""
    yield sample
    free = {x: rational(given) for x, given in sample.numbers.items() if is_exact(given)}
    for digits in 2, 4, 7:
        for tolerant in True, False:
            moved = sample
            for x, given in free.items():
                error = (1 if tolerant else abs(given)) * Fraction(1, 10**digits)
                moved = moved.moved(x, exact(balls.simplest(given - error, given + error)))
            yield moved
    for x, given in free.items():
        for closed in closed_forms(given) if x.sort == "real" else ():
            yield moved.moved(x, balls.value(closed, {}), closed)
