"""Goals that are no comparison and that the search cannot take apart: "or", "not" and false."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial

from certiform.verify.kernel.building import FALSE, all_of
from certiform.verify.kernel.normal import normal
from certiform.verify.kernel.rules import Fact, RefusedError
from certiform.verify.kernel.terms import Term
from certiform.verify.prover.engine import memoised
from certiform.verify.prover.engine.goals import CLOSING, COMMITTING, Goal, Move
from certiform.verify.prover.engine.scope import Scope, restated
from certiform.verify.prover.engine.universals import instances, named_values
from certiform.verify.prover.numbers.atoms import opposite, relation, size
from certiform.verify.prover.tactics.algebra.solver import solve


def alternatives(goal: Goal) -> Iterator[Move]:
    """A disjunction, from one alternative, which may assume that the others fail.

    Before: x <= 0 or log(x) < x
    After: log(x) < x, given x > 0
    """
    if goal.f.op == "or" and normal(goal.f) != FALSE:
        yield Move("", partial(_one_of, goal.scope, goal.f), COMMITTING)


def _one_of(scope: Scope, formula: Term) -> Fact:
    with suppress(RefusedError):
        return solve(scope, formula)
    parts = sorted(formula.args, key=size)
    for part in parts:
        if scope.suggests(part) and (fact := scope.attempt(part)):
            return fact
    if scope.suggests(formula):
        for part in reversed(parts):
            others = all_of(*(opposite(other) for other in parts if other != part))
            if fact := scope.assuming(others).attempt(part):
                return memoised.discharge(others, fact)
    raise RefusedError("no alternative is proved")


def negation(goal: Goal) -> Iterator[Move]:
    """Proof by contradiction.

    Before: A != 0
    After: false, given A = 0
    """
    if goal.f.op == "not" and goal.f.args[0].op != "converges":
        [denied] = goal.f.args
        inner = goal.scope.assuming(denied)
        yield Move("", lambda: memoised.discharge(denied, inner.prove(FALSE)), CLOSING)


def contradiction(goal: Goal) -> Iterator[Move]:
    """z3 on all the facts; or else one fact that no sample satisfies is disproved from the others.

    Before: false, given x > 1 and exp(x) < x
    After: exp(x) >= x, given x > 1
    """
    yield Move("", partial(_from_the_facts, goal.scope, goal.f), CLOSING)


def _from_the_facts(scope: Scope, formula: Term) -> Fact:
    scope = scope.knowing(*instances(scope, scope.universals, named_values(formula, *scope.known)))
    with suppress(RefusedError):
        return solve(scope, formula, scope.facts)
    for fact in sorted(scope.facts, key=lambda each: -size(each.formula)):
        doubtful = relation(fact.formula) and not scope.samples(fact.formula)
        if doubtful and (denial := scope.forgetting([fact]).attempt(opposite(fact.formula))):
            return restated(FALSE, fact, denial)
    raise RefusedError("no contradiction is found")
