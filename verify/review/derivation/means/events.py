"""Compares the probabilities of events that speak of a whole range, such as a union."""

from collections.abc import Iterator
from functools import partial
from itertools import permutations

from certiform.verify.kernel.building import ONE, ZERO, le, range_of
from certiform.verify.kernel.outcomes import body_of
from certiform.verify.kernel.rules import Fact
from certiform.verify.kernel.substitution import apart
from certiform.verify.kernel.terms import Term
from certiform.verify.prover.engine import memoised
from certiform.verify.prover.engine.scope import Scope, restated
from certiform.verify.prover.laws.event_laws import fails, none_of, union_bound, union_over_a_range
from certiform.verify.prover.numbers.atoms import has_op, opposite
from certiform.verify.prover.tactics.processes.hypotheses import visible
from certiform.verify.review.derivation import scopes
from certiform.verify.review.derivation.means.typical import closed, later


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
    if wanted.op == "forall" and range_of(wanted):
        i, (inside, body) = _opened(inner, wanted)
        shown = scopes.for_all(inner, i, inside, lambda x: restated(body, x.prove(_plainly(body))))
    else:
        shown = inner.prove(_plainly(wanted))
    return closed(scope, memoised.discharge(given, restated(wanted, shown)))


def _opened(scope: Scope, formula: Term) -> tuple[Term, tuple[Term, ...]]:
    i, body = apart(formula, scope.symbols).args
    return i, body.args


def _plainly(formula: Term) -> Term:
    return opposite(formula.args[0]) if formula.op == "not" else formula
