"""A goal that is linear in some sums, from the same goal about their terms."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial

from certiform.verify.kernel import polynomial as poly
from certiform.verify.kernel.building import ONE, ZERO, add, eq, ge, gt, le, mul, power, sub
from certiform.verify.kernel.normal import expanded, normal
from certiform.verify.kernel.rules import Fact, RefusedError
from certiform.verify.kernel.substitution import substitute
from certiform.verify.kernel.terms import Term
from certiform.verify.prover.engine import memoised
from certiform.verify.prover.engine.goals import CLOSING, Goal, Move
from certiform.verify.prover.engine.scope import Scope, Technique, restated
from certiform.verify.prover.engine.universals import plainly
from certiform.verify.prover.laws.deriving import A, B, C, algebraic
from certiform.verify.prover.numbers.atoms import (
    all_atoms,
    atoms,
    by_size,
    coefficients,
    depends,
    has_op,
    is_inverse,
    relation,
)
from certiform.verify.prover.numbers.indices import indexed
from certiform.verify.prover.tactics.algebra.identities import equal
from certiform.verify.prover.tactics.sequences.alignment import aligned
from certiform.verify.prover.tactics.sequences.grounding import ground
from certiform.verify.prover.tactics.summing import summed

MAX_WEIGHTS = 3


def termwise(goal: Goal) -> Iterator[Move]:
    """A goal that is linear in some sums, from the same goal about one term of each.

    Inside a term, it is only for a sum that depends on that term's index.

    Before: Sum(w(i)*a(i), (i, 1, n)) <= c*Sum(w(i), (i, 1, n))
    After: w(i)*a(i) <= c*w(i), given 1 <= i <= n
    """
    sums = [atom for atom in atoms(goal.f) if atom.op == "sum"]
    if Technique.TERMWISE in goal.scope.path[:-1]:
        index = goal.scope.local[-1].args[0] if goal.scope.local else ONE
        sums = [atom for atom in sums if atom.free & index.free]
    if goal.op != "ne" and sums:
        yield Move("term by term", partial(_aligned, goal), CLOSING)


def _aligned(goal: Goal) -> Fact:
    equations = aligned(goal.scope, [goal.formula])
    return goal.scope.by_rewriting(goal.formula, equations, _without_denominators)


def _without_denominators(scope: Scope, formula: Term) -> Fact:
    """Multiplied by each denominator that holds a sum."""
    if (found := relation(formula)) is None:
        return scope.prove(formula)
    goal = Goal(scope, *found)
    below = [a for a in atoms(goal.f) if is_inverse(a) and has_op(a, "sum")]
    if not below:
        return restated(formula, _spread(goal))
    parts, base = coefficients(goal.f, below[-1]), below[-1].args[0]
    degree = len(parts) - 1
    cleared = normal(add(*(mul(c, power(base, degree - k)) for k, c in enumerate(parts))))
    scale = power(B, degree)
    law = algebraic(goal.like(A), gt(B), goal.like(C), eq(mul(A, scale), C))
    scope = scope.knowing(positive := scope.prove(gt(base)))
    same = equal(scope, mul(goal.f, power(base, degree)), cleared)
    given = positive, same, _without_denominators(scope, goal.like(cleared))
    return restated(formula, scope.apply(law, {A: goal.f, B: base, C: cleared}, *given))


def _spread(goal: Goal) -> Fact:
    sums = [atom for atom in atoms(goal.f) if atom.op == "sum"]
    i = goal.scope.fresh("i", "integer", goal.f)
    for first, last in dict.fromkeys(atom.args[1:3] for atom in reversed(sums)):
        own = [atom for atom in sums if atom.args[1:3] == (first, last)]
        for body, rest in dict.fromkeys(as_one(goal.f, order, i) for order in (own[::-1], own)):
            total = Term("sum", i, first, last, body)
            with suppress(RefusedError):
                return _beside_the_rest(goal, total, rest)
            for weight in _weights(goal.scope, total) if rest != ZERO else ():
                with suppress(RefusedError):
                    return _with_a_share(goal, total, rest, weight)
    if not sums:
        return goal.scope.prove(goal.formula)
    raise RefusedError("it does not hold term by term")


def as_one(f: Term, sums: list[Term], i: Term) -> tuple[Term, Term]:
    """The term at i of one sum, and what is left of f. In a product, the first sum is opened."""
    inside, rest = [], poly.Polynomial()
    for monomial, coefficient in expanded(f).items():
        if atom := next((each for each in sums if each in dict(monomial)), None):
            factor = poly.to_term({poly.quotient(monomial, ((atom, 1),)) or (): coefficient})
            inside.append(mul(factor, substitute(atom.args[3], {atom.args[0]: i})))
        else:
            rest[monomial] = coefficient
    return normal(add(*inside)), poly.to_term(rest)


def _beside_the_rest(goal: Goal, total: Term, rest: Term) -> Fact:
    """What is left holds by itself, once the terms have shared its multiples of the length."""
    scope, (i, first, last, body) = goal.scope, total.args
    length = normal(add(sub(last, first), ONE))
    known = []
    for n in (each for each in atoms(length) if each.op == "variable"):
        _, *slope = coefficients(rest, n)
        fits = coefficients(length, n)[1:] == [ONE] and slope
        if fits and (begun := plainly(scope, ge(length))):
            each = add(*(mul(c, power(n, k)) if k else c for k, c in enumerate(slope)))
            body, rest = add(body, each), normal(sub(rest, mul(each, length)))
            known.append(_counted(total, each, begun))
            break
    total = Term("sum", i, first, last, body)
    if goal.op == "gt" and rest == ZERO:
        return restated(goal.formula, summed(scope, total, "gt"), *known)
    known.append(scope.prove(goal.like(rest)))
    return restated(goal.formula, summed(scope, total, "eq" if goal.op == "eq" else "ge"), *known)


def _counted(total: Term, term: Term, begun: Fact) -> Fact:
    """The sum of a constant term over the same range, which does not run backwards."""
    i, first, last, _ = total.args
    ones, length = Term("sum", i, first, last, ONE), add(sub(last, first), ONE)
    law = algebraic(eq(mul(A, B), mul(A, C)), eq(B, C))
    fact = memoised.instance(law, {A: term, B: ones, C: length})
    return memoised.detach(fact, restated(eq(ones, length), begun))


def _weights(scope: Scope, total: Term) -> list[Term]:
    """1; the terms of the sums that the facts speak of; and the factors that hold no sequence."""
    i, first, last, body = total.args
    known = {a for fact in scope.facts for a in all_atoms(fact.formula) if a.op == "sum"}
    found = [
        normal(substitute(atom.args[3], {atom.args[0]: i}))
        for atom in sorted(known, key=by_size)
        if atom.args[1:3] == (first, last)
    ]
    for monomial in expanded(body):
        plain = [power(a, k) for a, k in monomial if depends(a, i) and not indexed(a)]
        if plain and any(indexed(a) for a, _ in monomial):
            found.append(normal(mul(*plain)))
    return list(dict.fromkeys([ONE, *found]))[: MAX_WEIGHTS + 1]


def _with_a_share(goal: Goal, total: Term, rest: Term, weight: Term) -> Fact:
    """Each term takes a share of the rest, in proportion to its weight."""
    scope, (i, first, last, body) = goal.scope, total.args
    whole, known = Term("sum", i, first, last, weight), []
    if weight == ONE:
        whole = add(sub(last, first), ONE)
        if (begun := plainly(scope, le(first, last))) is None:
            raise RefusedError("the range may be empty")
        known.append(_counted(total, rest, begun))
    scope = scope.knowing(positive := ground(scope, gt(whole)))
    shared = Term("sum", i, first, last, add(mul(whole, body), mul(rest, weight)))
    scaled = restated(goal.like(mul(whole, goal.f)), summed(scope, shared, goal.op), *known)
    law = algebraic(goal.like(A), gt(B), goal.like(mul(B, A)))
    return scope.apply(law, {A: goal.f, B: whole}, positive, scaled)
