"""Simple bounds on a free sequence that a recursion ties to its earlier members."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial

from certiform.verify.kernel.building import ONE, ZERO, add, ge, gt, le, number
from certiform.verify.kernel.normal import normal
from certiform.verify.kernel.rules import Fact, RefusedError
from certiform.verify.kernel.terms import Term
from certiform.verify.prover.engine import memoised
from certiform.verify.prover.engine.goals import CLOSING, COMMITTING, Goal, Move
from certiform.verify.prover.engine.scope import Scope
from certiform.verify.prover.engine.universals import pieces
from certiform.verify.prover.numbers.atoms import has_op
from certiform.verify.prover.numbers.indices import (
    indexed,
    is_recursive,
    patterns,
    range_in,
    shifts,
)
from certiform.verify.prover.tactics.induction import along
from certiform.verify.prover.tactics.sequences.grounding import quickly
from certiform.verify.prover.tactics.sequences.instantiation import universals


def simple_bounds(goal: Goal) -> Iterator[Move]:
    """The signs, and the bound 1, that the recursions keep, each by an induction of its own.

    Before: a(n + 1) <= a(n), given a(0) > 0 and for all t >= 0: a(t + 1) = a(t)/(1 + a(t))
    After: the same, given also for all m >= 0: a(m) > 0
    """
    if _recursions(goal.scope) and not goal.scope.path:
        yield Move("", lambda: with_simple_bounds(goal.scope).prove(goal.written), COMMITTING)


def first_members(goal: Goal) -> Iterator[Move]:
    """What a "for all" says of its first members may give the sign of a constant.

    Before: G > 0, given for all t >= 1: 0 < a(t) <= G
    After: G > 0, given 0 < a(1) <= G
    """
    scope = goal.scope
    own = [] if indexed(goal.f) else [f for f in scope.universals if f.formula.free & goal.f.free]
    firsts = (memoised.specialise(fact, range_in(fact.formula).first or ZERO) for fact in own)
    if known := [piece for fact in firsts for piece in pieces(scope, fact)]:
        yield Move("", partial(quickly, scope.knowing(*known), goal.formula), CLOSING)


def _recursions(scope: Scope) -> list[Term]:
    found = (f.formula for f in universals(scope) if is_recursive(*f.formula.args[::-1]))
    return [each for each in found if has_op(each, "function") and each not in scope.asked]


def with_simple_bounds(scope: Scope) -> Scope:
    recursions = _recursions(scope)
    scope = scope.asking(*recursions)
    found: list[Fact] = []
    for formula in recursions:
        index, first, last, body = range_in(formula)
        if first is None or not is_recursive(body, index) or not (ahead := shifts(body, index)):
            continue
        m, top = scope.fresh("m", "integer", formula), number(max(ahead))
        latest = {each.family for each in patterns(body, index) if each.offset == top}
        members = {
            term.with_args(m)
            for term in body.subterms()
            if term.op == "function" and len(term.args) == 1 and (term.symbol, 0) in latest
        }
        begins = normal(add(first, number(min(ahead))))
        ends = last and normal(add(last, top))
        for member in sorted(members):
            for options in [ge(member, ONE), gt(member), ge(member)], [le(member, ONE)]:
                found += _first_kept(scope.knowing(*found), m, begins, ends, options)
    return scope.knowing(*found).asking(*(each.formula for each in found))


def _first_kept(
    scope: Scope, m: Term, first: Term, last: Term | None, options: list[Term]
) -> list[Fact]:
    """The first option that holds from the start, and one before it that holds from the next."""
    found: list[Fact] = []
    for wanted in options:
        with suppress(RefusedError):
            return [*found, along(scope, m, first, last, wanted, 1, quickly)]
        with suppress(RefusedError):
            found = found or [along(scope, m, normal(add(first, ONE)), last, wanted, 1, quickly)]
    return found
