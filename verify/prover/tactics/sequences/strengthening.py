"""Stronger goals that carry an induction, where the goal itself is too weak."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial

from certiform.verify.kernel.building import ZERO, div, ge, mul, sub
from certiform.verify.kernel.normal import normal
from certiform.verify.kernel.rules import Fact, RefusedError
from certiform.verify.kernel.substitution import substitute
from certiform.verify.kernel.terms import Term
from certiform.verify.language.printing.text import text
from certiform.verify.prover.engine import memoised
from certiform.verify.prover.engine.goals import CLOSING, Goal, Move
from certiform.verify.prover.engine.scope import Scope
from certiform.verify.prover.numbers.atoms import atoms, has_op
from certiform.verify.prover.numbers.indices import counters, indexed
from certiform.verify.prover.numbers.rational_functions import tidy
from certiform.verify.prover.tactics.induction import starts, up_to
from certiform.verify.prover.tactics.sequences.elimination import by_link, links
from certiform.verify.prover.tactics.sequences.grounding import ground, signed_in
from certiform.verify.prover.tactics.sequences.instantiation import Sight
from certiform.verify.prover.tactics.sequences.telescoping import by_members, cancelling, recursions
from certiform.verify.prover.tactics.sequences.termwise import as_one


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


def with_a_potential(goal: Goal) -> Iterator[Move]:
    """Where the terms of a sum almost telescope, the goal should hold without the last one.

    Before: Sum(b(t), (t, 0, n)) <= a(0), given for all t: a(t + 1) <= a(t) - b(t)
    After: Sum(b(t), (t, 0, n)) <= a(0) - a(n + 1), by induction
    """
    sums = [atom for atom in atoms(goal.f) if atom.op == "sum" and indexed(atom)]
    if not goal.is_inequality or not sums:
        return
    i, span = goal.scope.fresh("i", "integer", goal.f), sums[-1].args[1:3]
    body, _ = as_one(goal.f, [atom for atom in sums if atom.args[1:3] == span], i)
    bodies, ours = [body], by_members(body, i)
    for _, index, gap in recursions(goal.scope, body):
        gap = normal(substitute(gap, {index: i}))
        shared = [(ours[x], c) for x, c in by_members(gap, i).items() if x in ours and indexed(x)]
        bodies += [tidy(sub(body, mul(div(*pair), gap))) for pair in shared]
    for extra in dict.fromkeys(normal(cancelling(each, i)) for each in bodies):
        if extra != ZERO:
            stronger = ge(sub(goal.f, substitute(extra, {i: span[-1]})))
            description = f"induction: on {text(normal(stronger.args[0]))} >= 0"
            yield Move(description, partial(_from_stronger, goal, stronger), CLOSING)


def _from_stronger(goal: Goal, stronger: Term) -> Fact:
    implied = ground(goal.scope.assuming(stronger, told=False), goal.formula)
    shown = by_induction(goal.scope, stronger)
    return memoised.detach(memoised.discharge(stronger, implied), shown)


def by_induction(scope: Scope, formula: Term) -> Fact:
    for n in counters(formula):
        for start in starts(scope, n):
            with suppress(RefusedError):
                return up_to(scope, formula, n, start)
    raise RefusedError("the stronger goal does not carry an induction")
