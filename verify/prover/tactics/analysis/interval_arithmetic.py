"""Interval arithmetic on all that the facts allow, where the goal is nowhere tight."""

from collections import Counter
from collections.abc import Iterator
from fractions import Fraction
from functools import lru_cache, partial
from typing import NamedTuple

from certiform.verify.kernel import polynomial as poly
from certiform.verify.kernel import rules
from certiform.verify.kernel.building import (
    TRUE,
    ZERO,
    add,
    all_of,
    ge,
    implies,
    le,
    mul,
    number,
    power,
)
from certiform.verify.kernel.domain import Domain
from certiform.verify.kernel.enclosures import Region, obstacle
from certiform.verify.kernel.intervals import ENCLOSED
from certiform.verify.kernel.normal import expanded
from certiform.verify.kernel.rules import Fact, RefusedError
from certiform.verify.kernel.terms import Term
from certiform.verify.prover.engine import memoised
from certiform.verify.prover.engine.goals import CLOSING, Goal, Move
from certiform.verify.prover.engine.scope import Scope, restated
from certiform.verify.prover.numbers import balls
from certiform.verify.prover.numbers.atoms import (
    all_atoms,
    by_size,
    is_inverse,
    is_iterated,
    relation,
    variables,
)
from certiform.verify.prover.tactics.analysis.boxes import interval, position

MAX_VARIABLES = 8
FIRST_STEPS = 25_000
"""How many operations on intervals and series the first round may spend on one goal."""
STEPS_A_SECOND = 200_000
LEAST_PIECES = 200
CLOSENESS = Fraction(1, 10**30)
"""Of a rational end to the constant that it stands for."""
ALL_BUT_TIGHT = 1e-9
FAR = Fraction(10**9)


class Problem(NamedTuple):
    """The goal, under the facts that are not ends of the region."""

    formula: Term
    region: Region
    pieces: int

    def obstacle(self) -> Region | None:
        return obstacle(*self)


def at_the_start(goal: Goal) -> Iterator[Move]:
    """Interval arithmetic on the goal as it was typed, before any law makes the intervals wider.

    Before: x^y + y^x >= 1/2, given 1/2 <= x <= 2 and 1/2 <= y <= 2
    After: nothing
    """
    if not goal.scope.local and not goal.is_algebraic:
        yield from with_room(goal)


def with_room(goal: Goal) -> Iterator[Move]:
    """Interval arithmetic, where there is room at the lowest and the highest corner, or far out.

    Before: exp(x) - x^2 > 0, given x >= 0
    After: nothing
    """
    if not is_enclosed(goal.f):
        return
    box = {x: interval(goal.scope, x) for x in variables(goal.f)}
    tails = (None, -FAR), (FAR, None)
    for corner, tail in zip(zip(*box.values(), strict=True), tails, strict=False):
        ends = {x.symbol: balls.value(end, {}) for x, end in zip(box, corner, strict=True) if end}
        if len(ends) == len(box):
            if balls.sign(balls.value(goal.f, ends)) == 0:
                return
        elif len(box) > 1 or obstacle(goal.like(nested(goal.f)), dict.fromkeys(box, tail), 1):
            return
    yield from regions(goal)


def regions(goal: Goal) -> Iterator[Move]:
    scope, unknowns = goal.scope, variables(goal.f)
    if goal.op == "eq" or not is_enclosed(goal.f) or not 0 < len(unknowns) <= MAX_VARIABLES:
        return
    values = (sample.value(goal.f) for sample in scope.samples(goal.f))
    if len(unknowns) == 1:
        is_hopeless = any(balls.sign(value) == 0 for value in values)
    elif goal.is_algebraic and any(None in interval(scope, x) for x in unknowns):
        is_hopeless = True
    else:
        is_hopeless = any(abs(value) < ALL_BUT_TIGHT for value in values)
    if not is_hopeless:
        yield Move("interval arithmetic", partial(_enclose, goal), CLOSING)


def is_enclosed(term: Term) -> bool:
    return not is_iterated(term) and all(
        atom.op in ENCLOSED or atom.op == "variable" for atom in all_atoms(term)
    )


def problems(goal: Goal) -> Iterator[Problem]:
    """With the facts about the goal's own variables, and then with all that are linked."""
    scope = goal.scope
    linked = [f.formula for f in scope.about(goal.f) if _restricts(f.formula)]
    own = [formula for formula in linked if formula.free <= goal.f.free]
    for given in dict.fromkeys(map(tuple, (own, linked))):
        formula = implies(all_of(*map(nested, given)), goal.like(nested(goal.f)))
        if len(unknowns := variables(formula)) <= MAX_VARIABLES:
            region = {x: _ends(scope, x) for x in unknowns}
            yield Problem(formula, region, _pieces(scope, formula))


def _restricts(formula: Term) -> bool:
    """Whether a fact can exclude a piece of the region."""
    if not formula.free or not is_enclosed(formula):
        return False
    if (found := relation(formula)) is None:
        return Domain({}).defined(formula) == TRUE
    moving = [monomial for monomial in expanded(found.f) if any(a.free for a, _ in monomial)]
    is_end = moving == [((x, 1),) for x in variables(formula)[:1]]
    return found.op != "ne" and not is_end


def _ends(scope: Scope, x: Term) -> tuple[Fraction | None, Fraction | None]:
    low, high = interval(scope, x)
    return _beyond(low, -1), _beyond(high, 1)


def _beyond(end: Term | None, side: int) -> Fraction | None:
    if end is None:
        return None
    at = position(end)
    if end.op == "number":
        return at
    return balls.simplest(*sorted(at + side * k * abs(at) * CLOSENESS for k in (1, 2)))


def _pieces(scope: Scope, formula: Term) -> int:
    state = scope.state
    steps = min(FIRST_STEPS * 4**state.effort, STEPS_A_SECOND * state.seconds_left())
    each = sum(1 for term in formula.subterms() if term.free) * (len(variables(formula)) + 2)
    # A power of two, so that asking again a moment later finds the remembered answer.
    return LEAST_PIECES + (1 << int(steps / each).bit_length()) // 2


def _enclose(goal: Goal) -> Fact:
    problem = next((each for each in problems(goal) if each.obstacle() is None), None)
    if problem is None:
        raise RefusedError("intervals do not settle it")
    scope, bounds = goal.scope, []
    for x, rounded in problem.region.items():
        for op, end, near in zip((ge, le), interval(scope, x), rounded, strict=True):
            if end is not None and near is not None:
                if end.op != "number":
                    scope = scope.knowing(rules.ball(op(end, number(near)), {}))
                plain = [f for f in scope.about(x) if f.formula.free <= x.free]
                bound = op(x, number(near))
                bounds.append(memoised.linearly(bound, plain) or scope.prove(bound))
    within = goal.scope.apply(rules.enclose(*problem), {}, *bounds)
    return restated(goal.formula, goal.scope.apply(within, {}))


@lru_cache(maxsize=5_000)
def nested(term: Term) -> Term:
    """With common factors taken out, as in Horner's rule, which keeps intervals narrow."""
    if found := term.sort == "boolean" and relation(term):
        return Term(found.op, nested(found.f), ZERO)
    if term.sort == "boolean":
        return term.with_args(*map(nested, term.args))
    return _horner(expanded(term))


def _horner(polynomial: poly.Polynomial) -> Term:
    parts = []
    while counts := Counter(atom for monomial in polynomial for atom, _ in monomial):
        atom = max(counts, key=lambda a: (bool(a.free), is_inverse(a), counts[a], by_size(a)))
        least = min(k for monomial in polynomial for a, k in monomial if a == atom)
        divided = {m: poly.quotient(m, ((atom, least),)) for m in polynomial}
        inner = _horner({q: polynomial[m] for m, q in divided.items() if q is not None})
        polynomial = {m: polynomial[m] for m, q in divided.items() if q is None}
        factor = power(atom.with_args(*map(nested, atom.args)), least)
        parts.append(factor if inner == number(1) else mul(inner, factor))
    return add(*parts, *map(number, polynomial.values()))
