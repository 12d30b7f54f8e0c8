"""A bound on a variance or on a probability is not negative, though no hypothesis says so."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial

from certiform.verify.kernel.building import between, ge
from certiform.verify.kernel.outcomes import body_of, integrable
from certiform.verify.kernel.rules import Fact, RefusedError
from certiform.verify.kernel.substitution import apart
from certiform.verify.kernel.terms import Term
from certiform.verify.prover.engine.goals import CLOSING, Goal, Move
from certiform.verify.prover.engine.scope import Scope, restated
from certiform.verify.prover.engine.solver import ask_solver
from certiform.verify.prover.laws.event_laws import from_0_to_1
from certiform.verify.prover.laws.expectation_laws import positive, square_sign
from certiform.verify.prover.laws.range_laws import added_up
from certiform.verify.prover.numbers.atoms import has_op
from certiform.verify.prover.tactics.processes.growth import peeled
from certiform.verify.prover.tactics.processes.hypotheses import visible
from certiform.verify.prover.tactics.tails.events import event_of, plain_facts


def of_means(goal: Goal) -> Iterator[Move]:
    """The mean of a square is not negative, and a probability is from 0 to 1.

    Before: v + c^2 != 0, given E(X^2) <= v and c > 0
    After: the same, given E(X^2) >= 0
    """
    facts = plain_facts(goal.scope)
    bounds = [
        f.formula for f in facts if has_op(f.formula, "mean") and f.formula.free & goal.f.free
    ]
    if bounds:
        yield Move("", partial(_with_signs, goal, bounds, facts), CLOSING)


def _with_signs(goal: Goal, bounds: list[Term], facts: list[Fact]) -> Fact:
    signs = []
    for term in sorted({x for bound in bounds for x in visible(bound) if x.op in ("mean", "sum")}):
        with suppress(RefusedError):
            signs.append(_sign(goal.scope, term))
    if signs and (shown := ask_solver(goal.scope, goal.formula, [*facts, *signs])):
        return shown
    raise RefusedError("the signs of the means do not give it")


def _sign(scope: Scope, term: Term) -> Fact:
    if term.op == "sum":
        i, first, last, body = apart(term, scope.symbols).args
        each = _sign(scope.binding(i).assuming(between(first, i, last)), body)
        return added_up(i, first, last, restated(ge(body), each))
    if event := event_of(term):
        return from_0_to_1(event)
    if term.op != "mean" or peeled(body := body_of(term.args[0]))[1] != 2:
        raise RefusedError("its sign is not plain")
    return positive(scope.prove(integrable(body)), square_sign(peeled(body)[0]), None)
