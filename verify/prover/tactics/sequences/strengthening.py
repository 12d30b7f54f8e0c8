"""Stronger goals that carry an induction, where the goal itself is too weak."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial

from certiform.verify.kernel.rules import Fact, RefusedError
from certiform.verify.kernel.terms import Term
from certiform.verify.prover.engine.goals import CLOSING, Goal, Move
from certiform.verify.prover.engine.scope import Scope
from certiform.verify.prover.numbers.atoms import atoms, has_op
from certiform.verify.prover.numbers.indices import counters, indexed
from certiform.verify.prover.tactics.induction import starts, up_to
from certiform.verify.prover.tactics.sequences.elimination import by_link, links
from certiform.verify.prover.tactics.sequences.grounding import signed_in
from certiform.verify.prover.tactics.sequences.instantiation import Sight


def through_a_sum(goal: Goal) -> Iterator[Move]:
    """As in Gronwall's lemma: a member is bounded by a sum of earlier ones, so bound that sum.

    Before: a(n) <= (1 + h)^n, given for all t: a(t) <= 1 + h*Sum(a(i), (i, 0, t - 1))
    After: 1 + h*Sum(a(i), (i, 0, n - 1)) <= (1 + h)^n, by induction
    """
    summing = (fact for fact in goal.scope.universals if has_op(fact.formula, "sum"))
    if goal.is_inequality and any(indexed(fact.formula) & indexed(goal.f) for fact in summing):
        yield Move("induction: on the sum that bounds it", partial(_through_a_sum, goal), CLOSING)


def _through_a_sum(goal: Goal) -> Fact:
    scope = goal.scope
    facts = [f for f in Sight(scope, goal.formula).instances() if has_op(f.formula, "sum")]
    members = [atom for atom in atoms(goal.f) if atom.op == "function"]
    signed = partial(signed_in, scope)
    for link in (each for x in members for f in facts for each in links(goal.f, f, x, signed)):
        with suppress(RefusedError):
            return by_link(goal, link, by_induction(scope, goal.like(link.rest)))
    raise RefusedError("no bound on the sum carries an induction")


def by_induction(scope: Scope, formula: Term) -> Fact:
    for n in counters(formula):
        for start in starts(scope, n):
            with suppress(RefusedError):
                return up_to(scope, formula, n, start)
    raise RefusedError("the stronger goal does not carry an induction")
