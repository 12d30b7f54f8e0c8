"""A "for all" about one step, added up or multiplied up over all the steps."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from certiform.verify.kernel import rules
from certiform.verify.kernel.building import (
    ONE,
    ZERO,
    add,
    conjuncts,
    div,
    ge,
    mul,
    neg,
    number,
    sub,
)
from certiform.verify.kernel.normal import normal
from certiform.verify.kernel.operators import FOLDS
from certiform.verify.kernel.rules import Fact, RefusedError
from certiform.verify.kernel.substitution import substitute
from certiform.verify.kernel.terms import Term
from certiform.verify.language.printing.text import text
from certiform.verify.prover.engine import memoised
from certiform.verify.prover.engine.goals import CLOSING, Goal, Move
from certiform.verify.prover.engine.scope import Scope, restated
from certiform.verify.prover.engine.universals import pieces, plainly
from certiform.verify.prover.laws import range_laws
from certiform.verify.prover.laws.deriving import M, N, X
from certiform.verify.prover.laws.range_laws import f, g
from certiform.verify.prover.numbers.atoms import atoms, collected, depends, has_op, minus, relation
from certiform.verify.prover.numbers.indices import indexed, patterns, places, range_in, shifts
from certiform.verify.prover.numbers.rational_functions import tidy
from certiform.verify.prover.tactics.sequences.alignment import aligned
from certiform.verify.prover.tactics.sequences.elimination import by_link, links
from certiform.verify.prover.tactics.sequences.grounding import ground, signed_in
from certiform.verify.prover.tactics.sequences.instantiation import signs_of_norms, universals
from certiform.verify.prover.tactics.summing import by_terms, telescoped

MAX_RANGES = 3
MAX_SHARES = 3

_Parts = dict[Term, Term]
"""For each product of members, its coefficient."""


class Recursion(NamedTuple):
    """A "for all" that says, among other things, that `gap` is not negative."""

    fact: Fact
    counter: Term
    gap: Term


def _back(term: Term, index: Term) -> Term:
    return normal(substitute(term, {index: sub(index, ONE)}))


def _latest(term: Term, index: Term) -> _Parts:
    """The terms that look furthest ahead."""
    top, parts = shifts(term, index)[-1:], by_members(term, index)
    return {members: c for members, c in parts.items() if top and shifts(members, index)[:1] == top}


def cancelling(term: Term, index: Term) -> Term:
    """Those of them whose members are also there one index earlier."""
    parts, latest = by_members(term, index), _latest(term, index)
    return _total({members: c for members, c in latest.items() if _back(members, index) in parts})


def by_members(term: Term, index: Term) -> _Parts:
    return collected(term, lambda atom: patterns(atom, index))


def recursions(scope: Scope, term: Term) -> Iterator[Recursion]:
    """The comparisons in each "for all" that share a sequence with a term, and have two shifts."""
    for fact in universals(scope):
        index, _, _, body = range_in(fact.formula)
        for op, gap in filter(None, map(relation, conjuncts(body))):
            if op != "ne" and indexed(gap) & indexed(term) and len(shifts(gap, index)) > 1:
                for side in (gap, minus(gap)) if op == "eq" else (gap,):
                    yield Recursion(fact, index, side)


def moves(goal: Goal) -> Iterator[Move]:
    """Telescoping or unrolling: a "for all" about one step is added or multiplied up over a range.

    Before: n*min(b(t), (t, 0, n - 1)) <= a(0), given for all t: a(t + 1) <= a(t) - b(t)
    After: the same, given a(n) + Sum(b(t), (t, 0, n - 1)) <= a(0)
    """
    if goal.op == "ne":
        return
    for recursion in recursions(goal.scope, goal.f):
        for first, last in ranges(goal, recursion)[:MAX_RANGES]:
            span = f"{text(recursion.counter)} = {text(first)}..{text(last)}"
            for name, unroll in ("unrolling", _multiplied_up), ("telescoping", _added_up):
                run = partial(_use, goal, recursion, first, last, unroll)
                yield Move(f"{name}: over {span}", run, CLOSING)


def ranges(goal: Goal, recursion: Recursion) -> list[tuple[Term, Term]]:
    """Those that end where the goal's members and sums do, and lie within the "for all"."""
    scope, (index, begins, ends, _) = goal.scope, range_in(recursion.fact.formula)
    own = by_members(recursion.gap, index)
    ahead, firsts, lasts = shifts(recursion.gap, index), list[Term](), list[Term]()
    folds = (each for each in goal.f.subterms() if each.op in FOLDS)
    for fold in (each for each in folds if each.free <= goal.f.free):
        theirs = min(shifts(fold.args[3], fold.args[0]), default=0)
        alike = [each for each in own if indexed(each) & indexed(fold)]
        for k in sorted({k for each in alike for k in shifts(each, index)}):
            firsts.append(add(fold.args[1], number(theirs - k)))
            lasts.append(add(fold.args[2], number(theirs - k)))
    members = {at for family, at in places(goal.f) if at.free and family[0] not in FOLDS}
    lasts += [sub(at, number(max(ahead))) for at in sorted(members)]
    firsts += [begins] if begins else [ZERO]
    pairs = dict.fromkeys((normal(first), normal(last)) for last in lasts for first in firsts)
    return [
        (first, last)
        for first, last in pairs
        if plainly(scope, ge(add(last, ONE), first))
        and (begins is None or plainly(scope, ge(first, begins)))
        and (ends is None or plainly(scope, ge(ends, last)))
    ]


def _total(parts: _Parts) -> Term:
    return add(*(mul(coefficient, members) for members, coefficient in parts.items()))


def from_step(recursion: Recursion, scope: Scope, formula: Term) -> Fact:
    """What the recursion says at the arbitrary index of a range."""
    i = scope.local[-1].args[0]
    known = list(pieces(scope, memoised.specialise(recursion.fact, i)))
    return memoised.linearly(formula, known) or ground(scope.knowing(*known), formula)


def _added_up(scope: Scope, recursion: Recursion, first: Term, last: Term) -> Fact:
    _, index, gap = recursion
    if (ahead := cancelling(gap, index)) == ZERO:
        raise RefusedError("nothing cancels")
    potential = _back(neg(ahead), index)
    cost = normal(sub(add(potential, ahead), gap))
    return telescoped(scope, index, first, last, potential, cost, partial(from_step, recursion))


def _multiplied_up(scope: Scope, recursion: Recursion, first: Term, last: Term) -> Fact:
    _, index, gap = recursion
    latest, others = _latest(gap, index), by_members(gap, index)
    constant = others.pop(ONE, ZERO)
    factors = {
        tidy(div(others[before], _back(neg(coefficient), index)))
        for members, coefficient in latest.items()
        if (before := _back(members, index)) in others
    }
    if len(factors) != 1 or ONE in factors:
        raise RefusedError("there is no common factor")
    [factor] = factors
    floor = tidy(div(constant, sub(ONE, factor)))
    potential = sub(_back(neg(_total(latest)), index), floor)
    varies = depends(factor, index)
    values = {f(index): potential, g(index) if varies else X: factor, M: first, N: last}
    return by_terms(scope, range_laws.contraction(varies), values, partial(from_step, recursion))


def _use(
    goal: Goal,
    recursion: Recursion,
    first: Term,
    last: Term,
    unroll: Callable[[Scope, Recursion, Term, Term], Fact],
) -> Fact:
    scope, fact = goal.scope, unroll(goal.scope, recursion, first, last)
    body = recursion.fact.formula.args[1]
    ends = (substitute(body, {recursion.counter: end}) for end in (first, last))
    scope = scope.knowing(*(sign for end in ends for sign in signs_of_norms(end)))
    scope = scope.forgetting([recursion.fact])
    try:
        return ground(scope.knowing(fact), goal.formula)
    except RefusedError:
        if not has_op(fact.formula, "sum"):
            raise
    equations = aligned(scope, [goal.formula, fact.formula])
    simple = normal(fact.formula, tuple(each.formula for each in equations))
    known = rules.arithmetic(simple, [fact], equations, 0)
    return scope.by_rewriting(goal.formula, equations, partial(less_a_multiple, known))


def less_a_multiple(fact: Fact, scope: Scope, formula: Term) -> Fact:
    """The goal, less the multiple of a fact that cancels one of its members or sums."""
    if (wanted := relation(formula)) and (goal := Goal(scope, *wanted)).is_inequality:
        signed = partial(signed_in, scope)
        found = (
            each for x in filter(indexed, atoms(goal.f)) for each in links(goal.f, fact, x, signed)
        )
        for link in list({each.share: each for each in found}.values())[:MAX_SHARES]:
            with suppress(RefusedError):
                return restated(formula, by_link(goal, link, scope.prove(goal.like(link.rest))))
    raise RefusedError("no multiple of the sum gives the goal")
