"""Random recurrences: one step unfolded, and a property that every member has."""

from collections.abc import Callable
from contextlib import suppress

from certiform.verify.kernel.building import ONE, TRUE, all_of, ge, le, number, sub
from certiform.verify.kernel.normal import normal
from certiform.verify.kernel.outcomes import is_random
from certiform.verify.kernel.rules import Fact, RefusedError
from certiform.verify.kernel.statement import Recurrence
from certiform.verify.kernel.substitution import substitute
from certiform.verify.kernel.terms import Term
from certiform.verify.prover.engine import memoised
from certiform.verify.prover.engine.scope import Scope, restated
from certiform.verify.prover.engine.universals import plainly
from certiform.verify.prover.laws.expectation_laws import closed, here
from certiform.verify.prover.tactics.induction import induct


def recurrence_of(scope: Scope, member: Term) -> Recurrence | None:
    own = (each for each in scope.recurrences if each.head.symbol == member.symbol)
    return next((each for each in own if is_random(each.head)), None)


def unfolded(scope: Scope, member: Term) -> Fact | None:
    """Almost surely, a member is its initial value; or its step, if it plainly is no first one."""
    if (recurrence := recurrence_of(scope, member)) is None:
        return None
    _, *values, index = member.indices
    *initial, equation = recurrence.equations
    at = normal(index)
    if at.op == "number" and 0 <= at.value - recurrence.start < len(initial):
        equation = initial[int(at.value) - recurrence.start]
    else:
        values.append(normal(sub(index, ONE)))
    given = memoised.assume(equation)
    fact = here(given)
    for value in values:
        fact = memoised.specialise(fact, value)
    if fact.formula.op == "implies":
        if (begun := plainly(scope, fact.formula.args[0])) is None:
            return None
        fact = memoised.detach(fact, begun)
    return closed(fact, given)


def of_every_member(scope: Scope, member: Term, claim: Callable[[Term], Term]) -> Fact:
    """`claim` of a member, by one induction on its sequence and on all that this depends on.

    If the hypotheses do not reach far enough, the induction ends at the member.
    """
    group, index = _coupled(scope, member), member.indices[-1]
    m = scope.fresh("τ", "integer")
    wanted = all_of(*(claim(substitute(each.head, {each.counter: m})) for each in group))
    start, order = max(each.start for each in group), max(len(each.initial) for each in group)
    kind = claim(substitute(group[0].head, {group[0].counter: number(start)}))
    marks = [claim(substitute(each.head, {each.counter: number(start)})) for each in group]
    begun = plainly(scope, ge(index, number(start)))
    if begun and kind not in scope.asked and all(len(each.head.indices) == 2 for each in group):
        for given in TRUE, le(m, index):
            key = Term("forall", m, all_of(given, wanted))
            with suppress(RefusedError):
                general = scope.recall(key) or scope.remember(
                    key, induct(scope.asking(*marks), m, number(start), given, wanted, order)
                )
                return restated(claim(member), memoised.specialise(general, index), begun)
    raise RefusedError("no induction along the recurrence gives it")


def _coupled(scope: Scope, member: Term) -> list[Recurrence]:
    """The member's recurrence, and then each random one that it leads to."""
    group = [each for each in [recurrence_of(scope, member)] if each]
    if not group:
        raise RefusedError("no recurrence defines it")
    for each in group:
        used = (recurrence_of(scope, part) for part in each.step.subterms() if part.symbol)
        group += [other for other in dict.fromkeys(used) if other and other not in group]
    return group
