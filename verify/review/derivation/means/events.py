"""Bounds on probabilities: by their indicators, and for a union over a range."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import permutations

from certiform.verify.kernel import rules
from certiform.verify.kernel.building import ONE, ZERO, le, range_of
from certiform.verify.kernel.outcomes import body_of
from certiform.verify.kernel.rules import Fact, RefusedError
from certiform.verify.kernel.substitution import apart
from certiform.verify.kernel.terms import Term
from certiform.verify.prover.engine import memoised
from certiform.verify.prover.engine.scope import Scope, restated
from certiform.verify.prover.laws.deriving import J
from certiform.verify.prover.laws.event_laws import fails, none_of, union_bound, union_over_a_range
from certiform.verify.prover.laws.range_laws import EXTREMES, beyond_each_term, parts_of
from certiform.verify.prover.laws.vector_laws import norm_positive
from certiform.verify.prover.numbers.atoms import has_op, opposite
from certiform.verify.prover.tactics.processes.hypotheses import visible
from certiform.verify.review.derivation import ground, scopes
from certiform.verify.review.derivation.premises.pool import Pool
from certiform.verify.review.derivation.typical import closed, later

SOLVER_SECONDS = 0.1
"""A true bound of this kind takes the solver a few hundredths."""


def is_indicator(term: Term) -> bool:
    return term.op == "ite" and term.args[1:] == (ONE, ZERO)


def unions(scope: Scope, goal: Term) -> Iterator[Fact]:
    """Guesses: each probability in the goal is at most each sum of them, and each of a union."""
    terms = sorted(visible(goal))
    chances = [each for each in terms if _is_probability(each)]
    for total in (x for x in terms if x.op == "sum" and _is_probability(x.args[3])):
        for chance in chances:
            yield later(scope, le(chance, total), partial(_below_sum, scope, chance, total))
    for pair in permutations(chances, 2) if has_op(goal, "forall") else ():
        yield later(scope, le(*pair), partial(_below, scope, *map(_event, pair)))


def _is_probability(term: Term) -> bool:
    return term.op == "mean" and is_indicator(body_of(term.args[0]))


def _event(probability: Term) -> Term:
    return body_of(probability.args[0]).args[0]


def _below_sum(scope: Scope, chance: Term, total: Term) -> Fact:
    i, first, last, member = apart(total, scope.symbols).args
    event, each = _event(chance), _event(member)
    cover = _excluded(scope, none_of(i, first, last, each), fails(event))
    return union_over_a_range(event, i, first, last, each, cover)


def _below(scope: Scope, event: Term, other: Term) -> Fact:
    return union_bound(event, [other], _excluded(scope, fails(other), fails(event)))


def _excluded(scope: Scope, given: Term, wanted: Term) -> Fact:
    """Almost surely, one failure implies another. The search sees each without its "not"."""
    known = memoised.assume(given)
    if given.op == "forall" and range_of(given):
        i, (inside, body) = _opened(scope, given)
        there = memoised.detach(memoised.specialise(known, i), memoised.assume(inside))
        known = scopes.generalised(i, inside, restated(_plainly(body), there))
    else:
        known = restated(_plainly(given), known)
    inner = scope.allowing(given).knowing(known)
    if wanted.op != "forall" or not range_of(wanted):
        shown = inner.prove(_plainly(wanted))
    else:
        i, (inside, body) = _opened(inner, wanted)
        shown = scopes.for_all(inner, i, inside, partial(_at_index, given, i, body))
    return closed(scope, memoised.discharge(given, restated(wanted, shown)))


def _at_index(given: Term, i: Term, wanted: Term, scope: Scope) -> Fact:
    """What is given of an extreme says something of each of its terms."""
    extremes = (x for x in sorted(visible(given)) if x.op in EXTREMES)
    facts = (scope.apply(beyond_each_term(x.op), {**parts_of(x), J: i}) for x in extremes)
    return restated(wanted, scope.knowing(*facts).prove(_plainly(wanted)))


def by_solver(scope: Scope, claim: Term) -> Fact | None:
    """A bound on indicators at one outcome, as for Markov's inequality. It is seldom linear."""
    near = Pool(scope, [claim], ground.evident)
    near.take_own()
    facts = [*near.facts, *(norm_positive(x.args[0]) for x in near.written("norm2"))]

    def shown(kept: list[Fact]) -> Fact | None:
        with suppress(RefusedError):
            return rules.arithmetic(
                claim, kept, (), min(SOLVER_SECONDS, scope.state.seconds_left())
            )
        return None

    return shown(facts) and shown(scopes.fewest(facts, shown))


def _opened(scope: Scope, formula: Term) -> tuple[Term, tuple[Term, ...]]:
    i, body = apart(formula, scope.symbols).args
    return i, body.args


def _plainly(formula: Term) -> Term:
    return opposite(formula.args[0]) if formula.op == "not" else formula
