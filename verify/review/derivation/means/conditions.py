"""The conditions of the laws of means. That a mean exists is granted; being known is derived."""

from contextlib import suppress
from dataclasses import replace

from certiform.verify.kernel import rules
from certiform.verify.kernel.building import TRUE, conjuncts, le
from certiform.verify.kernel.outcomes import body_of, integrable, is_random, known
from certiform.verify.kernel.rules import Fact, RefusedError
from certiform.verify.kernel.substitution import apart
from certiform.verify.kernel.terms import Term
from certiform.verify.prover.engine.scope import Scope, restated
from certiform.verify.prover.laws.expectation_laws import (
    constant,
    granted,
    known_later,
    passed_on,
    tower,
)
from certiform.verify.review.derivation import ground, scopes
from certiform.verify.review.derivation.means import clauses
from certiform.verify.review.derivation.typical import closed

MAX_DEFINITIONS = 5
"""So many are followed back to show that a name is known."""


def for_conditions(scope: Scope) -> Scope:
    """Where `prove` shows these conditions, as the prover's tactics ask."""
    answers: dict[tuple[Term, frozenset[Term]], Fact | None] = {}

    def search(inner: Scope, goal: Term) -> Fact:
        if (key := (goal, inner.assumed)) not in answers:
            answers[key] = None  # So a name that is defined by itself is not known.
            with suppress(RefusedError):
                is_total = goal.op == "eq"  # The chances of a sampled index add up to 1.
                whole = replace(inner, search=scope.search)
                answers[key] = whole.prove(goal) if is_total else _shown(inner, goal)
        if (fact := answers[key]) is None:
            raise RefusedError("a condition of a law of means is not shown")
        return restated(goal, fact)

    return replace(scope, search=search, asked=frozenset())


def _shown(scope: Scope, goal: Term) -> Fact | None:
    match goal.op:
        case "integrable":
            body = body_of(goal.args[0])
            return scopes.granted(goal) if is_random(body) else constant(body)[0]
        case "known":
            return _known(scope, body_of(goal.args[0]), goal.args[1])
        case "and":
            return restated(goal, *map(scope.prove, goal.args))
        case "forall":
            x, body = apart(goal, scope.symbols).args
            condition, body = body.args if body.op == "implies" else (TRUE, body)
            return scopes.for_all(scope, x, condition, lambda inner: inner.prove(body))
    return ground.evident(scope, goal)


def _known(scope: Scope, term: Term, step: Term) -> Fact | None:
    for fact in clauses.stating(scope, clauses.measurable, term):
        if found := _later(scope, closed(scope, fact), step):
            return found
    if term.op == "conditional":
        exists = scope.prove(integrable(body_of(term.args[0])))
        return _later(scope, tower(exists, term.args[1])[0], step)
    whole = rules.composed(known(term, step))
    needed = conjuncts(whole.formula.args[0]) if whole.formula.op == "implies" else ()
    if known(term, step) not in needed and all(parts := [scope.attempt(x) for x in needed]):
        return granted(whole, *filter(None, parts))
    if len(scope.asked) < MAX_DEFINITIONS:
        for equation in clauses.stating(scope, clauses.defined, term):
            if value := scope.asking(term).attempt(known(equation.formula.args[1], step)):
                return passed_on(value, term, closed(scope, equation))
    return None


def _later(scope: Scope, fact: Fact, step: Term) -> Fact | None:
    if fact.formula.args[1] == step:
        return fact
    order = ground.evident(scope, le(fact.formula.args[1], step))
    return order and known_later(fact, step, order)
