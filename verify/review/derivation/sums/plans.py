"""The plans for a sum, in the order in which they are tried."""

from collections.abc import Iterator

from certiform.verify.kernel.building import (
    ONE,
    ZERO,
    add,
    div,
    mul,
    neg,
)
from certiform.verify.kernel.normal import normal
from certiform.verify.kernel.terms import Term
from certiform.verify.prover.engine.scope import Scope
from certiform.verify.prover.laws.range_laws import EXTREMES
from certiform.verify.prover.numbers.atoms import depends, has_op
from certiform.verify.review.derivation.sums.algebra import Algebra
from certiform.verify.review.derivation.sums.potentials import MAX_PLANS, Plan, Sum, exact_plans
from certiform.verify.review.derivation.sums.shapes import (
    at_index,
    is_unknown,
    linear_in,
    put,
    summands,
)


def plans(scope: Scope, goal: Sum) -> Iterator[Plan]:
    """The likeliest first."""
    if normal(goal.summand) == ZERO:
        yield Plan()
        return
    spread = Plan(steady=neg(div(goal.rest, goal.span.length)))
    if is_unknown(goal.summand) and normal(goal.rest) == ZERO:
        yield Plan()
    elif has_op(goal.rest, *EXTREMES) or _is_tight(goal):
        yield spread
    loose: list[Plan] = []
    yield from exact_plans(scope, goal, loose)
    yield from _from_the_ends(goal)
    yield from (spread, *loose[:MAX_PLANS], Plan())


def _is_tight(goal: Sum) -> bool:
    """Whether the goal would be an equation if all terms were the first, or all the last."""
    algebra, (rest, summand, index, span, _) = Algebra(goal.counter), goal
    return not all(algebra.read(add(rest, mul(span.length, put(summand, index, x)))) for x in span)


def _from_the_ends(goal: Sum) -> Iterator[Plan]:
    """The terms outside the sum that look at an end of the range are the potential's values."""
    pieces, (first, last) = list(summands(goal.rest)), goal.span
    upper, lower = (
        {x: there for x in pieces if (there := at_index(x, end, goal.counter, reach=1)) != x}
        for end in (add(last, ONE), first)
    )
    if upper:
        others = [x for x in pieces if x not in upper and x not in lower]
        yield _with_share(goal, neg(add(*upper.values())), others)
        singles = [Plan(neg(there)) for there in upper.values()] if len(upper) > 1 else []
        yield from () if goal.is_equation else singles[:MAX_PLANS]
    elif lower:
        yield _with_share(goal, add(*lower.values()), [x for x in pieces if x not in lower])


def _with_share(goal: Sum, potential: Term, others: list[Term]) -> Plan:
    """Each index takes its share of the terms that grow with the range."""
    algebra, length = Algebra(goal.counter), goal.span.length
    _, parts = linear_in(potential, lambda x: depends(x, goal.counter))
    scale = algebra.read(next(iter(parts.values()), ONE)) or algebra.field.one
    growing = [x for x in others if algebra.term(algebra.read(x) / scale).free & length.free]
    return Plan(potential, algebra.term(algebra.read(neg(div(add(*growing), length)))))
