"""Ville's inequality: a supermartingale that is never negative seldom grows large."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial

from certiform.verify.kernel.building import (
    ONE,
    add,
    between,
    conjuncts,
    div,
    eq,
    ge,
    le,
    mul,
    neg,
    sub,
)
from certiform.verify.kernel.normal import normal
from certiform.verify.kernel.outcomes import conditional, integrable, mean
from certiform.verify.kernel.probability import X, Y, Z, t
from certiform.verify.kernel.rules import Fact, RefusedError
from certiform.verify.kernel.substitution import substitute
from certiform.verify.kernel.terms import Term
from certiform.verify.prover.engine import memoised
from certiform.verify.prover.engine.goals import Goal, Move
from certiform.verify.prover.engine.scope import Scope, restated
from certiform.verify.prover.engine.solver import FIRST_SECONDS
from certiform.verify.prover.laws.deriving import C, M, N, at, parts
from certiform.verify.prover.laws.event_laws import union_bound
from certiform.verify.prover.laws.expectation_laws import (
    alike,
    granted,
    member,
    passed_on,
    surely,
)
from certiform.verify.prover.laws.martingale_laws import (
    is_supermartingale_step,
    known_factor,
    ville,
)
from certiform.verify.prover.laws.range_laws import for_each_of
from certiform.verify.prover.numbers.atoms import collected
from certiform.verify.prover.numbers.rational_functions import tidy
from certiform.verify.prover.tactics.processes.hypotheses import (
    in_sight,
    is_random_name,
    said,
)
from certiform.verify.prover.tactics.processes.linearity import is_settled, opened
from certiform.verify.prover.tactics.processes.recurrences import unfolded
from certiform.verify.prover.tactics.tails.events import (
    GUESS_SECONDS,
    Tail,
    excess,
    linear_in,
    plain_facts,
    tail_moves,
)


def maximal(goal: Goal) -> Iterator[Move]:
    """Ville's inequality bounds a whole run at the price of its first member.

    Before: P(max(M(t), (t, 0, n)) >= c) <= 1/c, given M(0) = 1
    After: almost surely M(t) >= 0 and E_t(M(t + 1)) <= M(t)
    """
    return tail_moves(goal, "Ville's inequality", _runs)


def _runs(tail: Tail) -> Iterator[Callable[[], Fact]]:
    if (found := excess(tail.event)) and (line := linear_in(found[0], "range_max")):
        slope, peak, rest = line
        run = partial(_by_ville, tail, peak, tidy(div(neg(rest), slope)))
        yield partial(tail.goal.scope.briefly, run, 2 * GUESS_SECONDS)


def _by_ville(tail: Tail, peak: Term, level: Term) -> Fact:
    scope, (index, first, last, body) = tail.goal.scope, peak.args
    i = scope.fresh("t", "integer", tail.goal.f)
    now, start = substitute(body, {index: i}), substitute(body, {index: first})
    law = at(ville(), {member(False, i): now, M: first, N: last, C: level})
    adapted, signs, _, *others = conjuncts(law.formula.args[0])
    facts = [scope.prove(each) for each in (adapted, signs, *others)]
    inside = scope.knowing(*facts).binding(i).assuming(between(first, i, sub(last, ONE)))
    step = _falls(inside, now, substitute(body, {index: add(i, ONE)}), i)
    shown = granted(law, *facts, for_each_of(i, first, sub(last, ONE), step))
    reached = ge(peak, level)
    within = surely(
        Term("implies", tail.event, reached), *plain_facts(scope), seconds=FIRST_SECONDS
    )
    value, same = _unfolded(scope, start)
    begins = alike(mean(start), value, same), opened(scope, mean(value))
    return tail.conclude(shown, union_bound(tail.event, [reached], within), *begins)


def _unfolded(scope: Scope, term: Term) -> tuple[Term, Fact]:
    """With the step of each recurrence, or its first value."""
    members = sorted(filter(is_random_name, in_sight(term)))
    equations = [fact for each in members if (fact := unfolded(scope, each))]
    value = normal(term, tuple(map(said, equations)))
    return value, surely(eq(term, value), rewriting=equations)


def _falls(scope: Scope, now: Term, later: Term, i: Term) -> Fact:
    """`is_supermartingale_step`. Where a step multiplies, Tonelli's theorem gives its mean."""
    wanted = is_supermartingale_step(now, later, i)
    inner = scope.assuming(integrable(now))
    value, same = _unfolded(inner, later)
    factors = collected(value, lambda atom: not is_settled(inner, atom, i))
    if len(factors) == 1 and value != normal(later):
        [(drawn, weight)] = factors.items()
        with suppress(RefusedError):
            law = at(known_factor(), {X: drawn, Y: weight, Z: now, t: i})
            needed = map(inner.prove, conjuncts(law.formula.args[0]))
            exists, below, _ = parts(granted(law, *needed))
            moved = alike(conditional(later, i), mul(weight, drawn), same)
            falls = surely(le(conditional(later, i), now), below, moved)
            both = restated(wanted.args[1], passed_on(exists, later, same), falls)
            return memoised.discharge(wanted.args[0], both)
    return scope.prove(wanted)
