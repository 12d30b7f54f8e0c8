"""Taylor and Padé bounds on functions. Each is proved, by its derivatives, when first used."""

import math
from fractions import Fraction
from functools import cache
from typing import NamedTuple

from flint import ctx

from certiform.verify.kernel.building import (
    ONE,
    TRUE,
    add,
    all_of,
    div,
    exp,
    ge,
    gt,
    implies,
    le,
    lt,
    mul,
    neg,
    number,
    power,
    sub,
)
from certiform.verify.kernel.rules import Fact, RefusedError
from certiform.verify.kernel.terms import Term
from certiform.verify.prover.engine.backtracking import Backtracking
from certiform.verify.prover.engine.state import State
from certiform.verify.prover.laws.deriving import X
from certiform.verify.prover.numbers.atoms import sqrt
from certiform.verify.prover.numbers.balls import PRECISION
from certiform.verify.prover.tactics.table import TACTICS


class Estimate(NamedTuple):
    """A bound on a function of `X`, where the condition holds."""

    value: Term
    is_upper: bool
    condition: Term = TRUE


def _polynomial(*coefficients: Fraction | int, at: Term = X) -> Term:
    return add(*(mul(number(c), power(at, k)) for k, c in enumerate(coefficients) if c))


def _taylor(degree: int, at: Term = X) -> Term:
    return _polynomial(*(Fraction(1, math.factorial(k)) for k in range(degree + 1)), at=at)


def _crossing(value: Term, mark: Term, is_upper: bool, *conditions: Term) -> list[Estimate]:
    """A bound from one side to the right of a mark, and from the other side to its left."""
    right, left = (all_of(op(X, mark), *conditions) for op in (ge, le))
    return [Estimate(value, is_upper, right), Estimate(value, not is_upper, left)]


_ZERO, _GAP, _TWO = number(0), sub(X, ONE), number(2)
ESTIMATES = {
    "exp": [
        Estimate(_ZERO, False),
        *_crossing(ONE, _ZERO, False),
        Estimate(_taylor(1), False),
        Estimate(div(ONE, sub(ONE, X)), True, lt(X, ONE)),
        *_crossing(_taylor(2), _ZERO, False),
        *_crossing(div(ONE, _taylor(2, neg(X))), _ZERO, False),
        *_crossing(div(add(_TWO, X), sub(_TWO, X)), _ZERO, True, lt(X, _TWO)),
        Estimate(_polynomial(1, 1, 1), True, le(X, ONE)),
        Estimate(_taylor(3), False),
        Estimate(div(ONE, _taylor(3, neg(X))), True, le(X, ONE)),
        *_crossing(_taylor(4), _ZERO, False),
        *_crossing(div(_polynomial(12, 6, 1), _polynomial(12, -6, 1)), _ZERO, False),
        Estimate(_taylor(5), False),
        Estimate(mul(exp(ONE), X), False),
    ],
    "log": [
        *_crossing(_ZERO, ONE, False),
        Estimate(_GAP, True),
        Estimate(div(_GAP, X), False),
        *_crossing(div(mul(_TWO, _GAP), add(X, ONE)), ONE, False),
        *_crossing(div(_polynomial(-1, 0, 1), mul(_TWO, X)), ONE, True),
        Estimate(div(mul(_GAP, _polynomial(5, 1)), _polynomial(2, 4)), True),
        Estimate(div(mul(_GAP, _polynomial(1, 5)), _polynomial(0, 4, 2)), False),
        Estimate(mul(_TWO, sub(sqrt(X), ONE)), True),
        Estimate(mul(_TWO, sub(ONE, div(ONE, sqrt(X)))), False),
        *_crossing(div(_GAP, sqrt(X)), ONE, True),
        *_crossing(div(_polynomial(-3, 0, 3), _polynomial(1, 4, 1)), ONE, False),
        Estimate(div(X, exp(ONE)), True),
    ],
    "sin": [
        Estimate(ONE, True),
        Estimate(neg(ONE), False),
        *_crossing(X, _ZERO, True),
        *_crossing(_polynomial(0, 1, 0, Fraction(-1, 6)), _ZERO, False),
        *_crossing(_polynomial(0, 1, 0, Fraction(-1, 6), 0, Fraction(1, 120)), _ZERO, True),
    ],
    "cos": [
        Estimate(ONE, True),
        Estimate(neg(ONE), False),
        Estimate(_polynomial(1, 0, Fraction(-1, 2)), False),
        Estimate(_polynomial(1, 0, Fraction(-1, 2), 0, Fraction(1, 24)), True),
    ],
    "atan": [
        *_crossing(X, _ZERO, True),
        *_crossing(div(X, _polynomial(1, 0, 1)), _ZERO, False),
        *_crossing(_polynomial(0, 1, 0, Fraction(-1, 3)), _ZERO, False),
    ],
}


_CALCULUS = {
    "algebra.solver.small_goals",
    "analysis.boxes.constants",
    "analysis.circular.circular_first",
    "algebra.solver.other_goals",
    "algebra.comparisons.one_sign",
    "analysis.exp_log_form.canonical",
    "algebra.factoring.factors",
    "analysis.subdivision.intervals",
    "logic.alternatives",
    "logic.contradiction",
}
"""The tactics that use no bound from this table, and so can prove it."""


@cache
def law(op: str, estimate: Estimate) -> Fact:
    function, domain = Term(op, X), gt(X) if op == "log" else TRUE
    bound = (le if estimate.is_upper else ge)(function, estimate.value)
    search = Backtracking(TACTICS.only(lambda tactic: tactic.name in _CALCULUS), State())
    for effort in range(4):
        search.begin(effort)
        with ctx.workprec(PRECISION):
            if fact := search.blank.attempt(implies(all_of(domain, estimate.condition), bound)):
                return fact
    raise RefusedError(f"a bound on {op} is not proved")
