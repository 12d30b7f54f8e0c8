"""The sign of a product or a quotient, from the signs of its factors."""

from collections.abc import Iterator
from functools import partial

from certiform.verify.kernel.building import ONE, ZERO, eq, gt, lt, mul, ne, number, power
from certiform.verify.kernel.normal import normal
from certiform.verify.kernel.rules import Fact
from certiform.verify.kernel.terms import Term
from certiform.verify.prover.engine.goals import SIMPLIFYING, Goal, Move
from certiform.verify.prover.engine.scope import Scope, restated
from certiform.verify.prover.laws.deriving import A, B, C, algebraic
from certiform.verify.prover.numbers.atoms import minus
from certiform.verify.prover.numbers.rational_functions import Powers, factored, product
from certiform.verify.prover.tactics.algebra.identities import equal


def factors(goal: Goal) -> Iterator[Move]:
    """The sign of a product or a quotient, from the signs of its factors.

    Before: x*exp(x) - x^2 - x >= 0
    After: x >= 0, and exp(x) - x - 1 >= 0
    """
    powers = factored(goal.f).powers
    above = [k for base, k in powers if k > 0 and base.op != "exp"]
    if goal.is_algebraic or not goal.is_inequality or above != [1] or _is_plain(powers):
        yield from steps(goal)


def numerators(goal: Goal) -> Iterator[Move]:
    """A quotient with one factor above the line, once its derivative has been tried as it is.

    Before: (exp(x) - x*y)/(1 + y) >= 0
    After: exp(x) - x*y >= 0, and 1 + y > 0
    """
    if next(factors(goal), None) is None:
        yield from (step._replace(weight=1) for step in steps(goal))


def _is_plain(powers: Powers) -> bool:
    return all(k > 0 for _, k in powers)


def steps(goal: Goal) -> Iterator[Move]:
    scope, (constant, powers) = goal.scope, factored(goal.f)
    if not constant:
        yield Move("", lambda: restated(goal.formula, equal(scope, goal.f, ZERO)), SIMPLIFYING)
    elif [k for _, k in powers] == [1] and normal(mul(number(constant), powers[0][0])) == goal.f:
        return
    elif goal.op == "eq":
        for base, exponent in powers:
            if exponent > 0 and scope.suggests(eq(base)):
                yield Move("", partial(_zero_factor, goal, base), SIMPLIFYING)
    elif goal.op == "ne":
        yield Move("", lambda: _nonzero_factors(goal), SIMPLIFYING)
    elif mixed := [(b, k) for b, k in powers if k % 2 and scope.signs(b) >= {1, -1}]:
        base, exponent = mixed[0]
        strict = goal.op == "gt" or exponent < 0
        cases = (gt(base), lt(base)) if strict else (gt(base), lt(base), eq(base))
        if len(mixed) > 1:
            yield Move("", lambda: goal.by_cases(*cases), SIMPLIFYING)
    else:
        yield Move("", lambda: _signed_factors(goal), SIMPLIFYING)


def _signed_factors(goal: Goal) -> Fact:
    scope, (constant, powers) = goal.scope, factored(goal.f)
    oriented = orient(scope, powers)
    flips = sum(k for (base, k), (new, _) in zip(powers, oriented, strict=True) if base != new)
    shown = product_sign(scope, oriented, goal.op)
    whole = mul(number(constant * (-1) ** (flips % 2)), product(oriented))
    law = algebraic(goal.like(A), goal.like(B), eq(A, B))
    return scope.apply(law, {A: goal.f, B: whole}, shown, equal(scope, goal.f, whole))


def orient(scope: Scope, powers: Powers) -> Powers:
    """With the opposite of each factor that the samples show is never positive."""
    signs = (scope.signs(base) - {0} for base, _ in powers)
    pairs = zip(powers, signs, strict=True)
    return tuple((minus(base) if seen == {-1} else base, k) for (base, k), seen in pairs)


def product_sign(scope: Scope, powers: Powers, op: str) -> Fact:
    """That a product is positive (gt), or not negative (ge), since each factor is."""
    fact, whole = restated(Term(op, ONE, ZERO)), ONE
    for base, exponent in reversed(powers):
        factor = power(B, exponent)
        if exponent % 2:
            needs = [gt(B) if exponent < 0 else Term(op, B, ZERO)]
        else:
            needs = [ne(B)] if op == "gt" else []
        law = algebraic(Term(op, mul(A, factor), ZERO), Term(op, A, ZERO), *needs)
        fact = scope.apply(law, {A: whole, B: base}, fact)
        whole = mul(whole, power(base, exponent))
    return fact


def by_multiple(goal: Goal, shown: Fact, g: Term, powers: Powers) -> Fact:
    """The goal, from the same for g, where f is g times some positive factors."""
    if not powers and g == goal.f:
        return shown
    scope, ratio = goal.scope, product(powers)
    law = algebraic(goal.like(A), goal.like(B), gt(C), eq(A, mul(B, C)))
    given = shown, product_sign(scope, powers, "gt"), equal(scope, goal.f, mul(g, ratio))
    return scope.apply(law, {A: goal.f, B: g, C: ratio}, *given)


def _zero_factor(goal: Goal, base: Term) -> Fact:
    scope, (constant, powers) = goal.scope, factored(goal.f)
    zero = scope.prove(eq(base))
    rest = mul(number(constant), product(tuple((b, k - 1 if b == base else k) for b, k in powers)))
    law = algebraic(eq(A), eq(B), eq(A, mul(B, C)))
    return scope.apply(
        law, {A: goal.f, B: base, C: rest}, zero, equal(scope, goal.f, mul(base, rest))
    )


def _nonzero_factors(goal: Goal) -> Fact:
    scope, (constant, powers) = goal.scope, factored(goal.f)
    whole = number(constant)
    fact = restated(ne(whole))
    for base, exponent in powers:
        law = algebraic(ne(mul(A, power(B, exponent))), ne(A), ne(B))
        fact = scope.apply(law, {A: whole, B: base}, fact)
        whole = mul(whole, power(base, exponent))
    law = algebraic(ne(A), ne(B), eq(A, B))
    return scope.apply(law, {A: goal.f, B: whole}, fact, equal(scope, goal.f, whole))
