"""Random variables, which sympy lacks, and lemmas on their means.

A formula is written with ordinary names. `Random` then gives some of them the outcome as their
first index, and the result is a term of the kernel.
"""

from certiform.theory.claim import Law, Recursion, Step, Surely, TextbookFact, Use
from certiform.theory.notation import Expr, Formula
from certiform.verify.kernel.building import (
    ONE,
    ZERO,
    add,
    all_of,
    between,
    implies,
    le,
    mul,
    neg,
    variable,
)
from certiform.verify.kernel.outcomes import OUTCOME, almost_surely, indicator, integrable, mean
from certiform.verify.kernel.probability import X, Y, Z, a, c
from certiform.verify.kernel.substitution import substitute
from certiform.verify.kernel.terms import Term
from certiform.verify.language.sympy.exact import from_sympy


class Random:
    """Reads a formula in which these names, such as x(i, a), are random."""

    def __init__(self, *names: Expr) -> None:
        heads = map(from_sympy, names)
        self.names = {x: x.with_args(*x.sizes, OUTCOME, *x.indices) for x in heads}

    def __call__(self, written: Expr | Formula) -> Term:
        return substitute(from_sympy(written), self.names)

    def recursion(self, plain: Recursion) -> Recursion:
        return Recursion(self(plain.head), self(plain.first), self(plain.step))


def _constant(value: Term) -> Use:
    return Use(TextbookFact("mean-constant"), {c: value})


def _linear(factor: Term, scaled: Term, other: Term) -> Use:
    return Use(TextbookFact("mean-linear"), {a: factor, X: scaled, Y: other})


def in_unit_interval(value: Term, *reasons: object) -> Step:
    """What lies between 0 and 1, for these reasons at one outcome, is integrable."""
    return Step(
        "what is bounded has a mean",
        integrable(value),
        (
            _constant(ZERO),
            _constant(ONE),
            Surely(Step("it lies between 0 and 1", between(ZERO, value, ONE), reasons)),
            Use(TextbookFact("integrable-between"), {X: ZERO, Y: value, Z: ONE}),
        ),
    )


def has_probability(event: Term) -> Step:
    return in_unit_interval(indicator(event))


_combined = add(mul(a, X), Y)
_excess = add(mul(ONE, _combined), neg(c))
_MONOTONE: Step[object] = Step(
    "means are linear and keep order",
    implies(
        all_of(integrable(X), integrable(Y), almost_surely(le(c, _combined))),
        le(c, add(mul(a, mean(X)), mean(Y))),
    ),
    (
        _linear(a, X, Y),
        _constant(neg(c)),
        _linear(ONE, _combined, neg(c)),
        Use(TextbookFact("mean-positive"), {X: _excess}),
    ),
    general=True,
)


def in_the_mean(least: Term, factor: Term, scaled: Term, other: Term) -> Use:
    """least ≤ factor·E(scaled) + E(other), since that holds almost surely without the means."""
    return Use(_MONOTONE, {c: least, a: factor, X: scaled, Y: other})


def mean_of_sum(total: Term) -> Use:
    """A sum of integrable terms is integrable, and its mean is the sum of theirs."""
    index, first, last, summand = total.args
    member = Term("function", OUTCOME, index, value="F")
    ends = {variable("m", "integer"): first, variable("n", "integer"): last}
    return Use(Law("mean-of-sum"), {member: summand, **ends})
