"""What is known before a step, and what is independent."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial

from certiform.verify.kernel import rules
from certiform.verify.kernel.building import ONE, add, conjuncts, le
from certiform.verify.kernel.normal import normal
from certiform.verify.kernel.outcomes import body_of, integrable, known
from certiform.verify.kernel.rules import Fact, RefusedError
from certiform.verify.kernel.terms import Term
from certiform.verify.prover.engine.goals import COMMITTING, Goal, Move
from certiform.verify.prover.engine.scope import Scope, restated
from certiform.verify.prover.engine.universals import plainly
from certiform.verify.prover.laws.expectation_laws import granted, known_later, passed_on, tower
from certiform.verify.prover.tactics.processes.hypotheses import about, is_random_name
from certiform.verify.prover.tactics.processes.recurrences import (
    of_every_member,
    recurrence_of,
    unfolded,
)


def by_parts(goal: Goal) -> Iterator[Move]:
    """A term is known if its random parts are, and a recurrence by induction.

    Before: known(grad(f, x(t)), t), given x(t + 1) = x(t) - g(t)
    After: known(x(m + 1), m + 1), given known(x(m), m) and known(g(m), m + 1)
    """
    if goal.f.op == "known":
        source, step = goal.written.args
        yield Move("", partial(_known, goal.scope, body_of(source), step), COMMITTING)


def is_known(scope: Scope, term: Term, step: Term) -> Fact | None:
    return scope.attempt(known(term, step))


def _known(scope: Scope, term: Term, step: Term) -> Fact:
    for fact in about(scope, term, "known"):
        if normal(body_of(fact.formula.args[0])) == normal(term):
            with suppress(RefusedError):
                return _later(scope, fact, step)
    if term.op == "conditional":
        exists = scope.prove(integrable(body_of(term.args[0])))
        return _later(scope, tower(exists, term.args[1])[0], step)
    if is_random_name(term):
        return _of_member(scope, term, step)
    whole = rules.composed(known(term, step))
    needed = conjuncts(whole.formula.args[0]) if whole.formula.op == "implies" else ()
    return granted(whole, *map(scope.prove, needed))


def _later(scope: Scope, fact: Fact, step: Term) -> Fact:
    if (order := plainly(scope, le(fact.formula.args[1], step))) is None:
        raise RefusedError("it is known only later")
    return known_later(fact, step, order)


def _of_member(scope: Scope, member: Term, step: Term) -> Fact:
    """Member t is known at t if its step uses earlier draws, and else it may be at t + 1."""
    if recurrence_of(scope, member) is None:
        raise RefusedError("nothing says when it is known")
    index = member.indices[-1]
    if not plainly(scope, le(index, step)):
        raise RefusedError("it is known only later")
    with suppress(RefusedError):
        return _later(
            scope, of_every_member(scope, member, lambda x: known(x, x.indices[-1])), step
        )
    if (equation := unfolded(scope, member)) and (
        value := is_known(scope, body_of(equation.formula).args[1], step)
    ):
        return restated(known(member, step), passed_on(value, member, equation))
    if not plainly(scope, le(add(index, ONE), step)):
        raise RefusedError("it is known only later")
    late = of_every_member(scope, member, lambda x: known(x, add(x.indices[-1], ONE)))
    return _later(scope, late, step)
