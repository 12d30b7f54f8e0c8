"""Reasons at one typical outcome, where all that holds almost surely simply holds.

A fact there assumes what it uses, and `closed` pays those debts. A law of means is such a debt
too, so that only the laws which a proof ends up using are ever derived.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import cache
from typing import NamedTuple
from weakref import WeakKeyDictionary

from certiform.verify.kernel import rules
from certiform.verify.kernel.building import TRUE, conjuncts
from certiform.verify.kernel.outcomes import OUTCOME, almost_surely, is_random
from certiform.verify.kernel.probability import at_outcome
from certiform.verify.kernel.rules import Fact
from certiform.verify.kernel.terms import Term
from certiform.verify.prover.engine import memoised
from certiform.verify.prover.engine.scope import Scope, restated
from certiform.verify.prover.engine.state import State
from certiform.verify.prover.laws import expectation_laws
from certiform.verify.prover.numbers.atoms import has_op
from certiform.verify.prover.tactics.processes.hypotheses import head
from certiform.verify.review.derivation import scopes


class _Debt(NamedTuple):
    assumed: frozenset[Term]
    """In the scope where it arose."""
    proof: Callable[[], Fact]
    """That it holds almost surely."""


_DEBTS = WeakKeyDictionary[State, dict[Term, list[_Debt]]]()


def _owe(scope: Scope, formula: Term, proof: Callable[[], Fact]) -> Fact:
    debt = _Debt(frozenset(each for each in scope.assumed if not is_random(each)), proof)
    for part in {formula, *conjuncts(formula)}:
        _DEBTS.setdefault(scope.state, {}).setdefault(part, []).append(debt)
    return memoised.assume(formula)


def _debt(scope: Scope, formula: Term) -> _Debt | None:
    """The first that arose under no other assumptions than this scope has."""
    debts = _DEBTS.get(scope.state, {}).get(formula, ())
    return min(debts, key=lambda debt: len(debt.assumed - scope.assumed), default=None)


def later(scope: Scope, formula: Term, prove: Callable[[], Fact]) -> Fact:
    """A formula at the typical outcome. If it is used, `prove` shows it there or almost surely."""
    if formula in scope.assumed:
        return memoised.assume(formula)

    @cache
    def proof() -> Fact:
        return expectation_laws.surely(formula, closed(scope, prove()))

    return _owe(scope, formula, proof)


def here(scope: Scope, fact: Fact) -> Fact:
    """What a fact says of the typical outcome."""
    if is_random(fact.formula) or (there := at_outcome(fact.formula)) == fact.formula:
        return fact
    return _owe(scope, there, lambda: closed(scope, fact))


def typical(scope: Scope) -> Scope:
    """Where each premise that holds almost surely holds at `OUTCOME`."""
    stated = tuple(
        here(scope, fact) if has_op(fact.formula, "almost_surely") else fact
        for fact in scope.stated
    )
    if stated == scope.stated:
        return scope
    new = (part for fact in {*stated} - {*scope.stated} for part in conjuncts(fact.formula))
    return replace(scope, stated=stated, assumed=scope.assumed.union(new))


def closed(scope: Scope, fact: Fact) -> Fact:
    """Almost surely, what was shown at the typical outcome."""
    paid = [proof for each in sorted(fact.assumptions) if (proof := _paid(scope, each))]
    if not paid and not is_random(fact.formula):
        return fact
    return rules.almost_everywhere(OUTCOME, fact, paid)


def _paid(scope: Scope, formula: Term) -> Fact | None:
    """That an assumption holds almost surely, unless it is a premise or a plain grant."""
    if debt := _debt(scope, formula):
        return debt.proof()
    if formula in scope.assumed:
        return None
    if formula.op in ("forall", "every"):  # A debt that arose at each index of a range.
        x, body = formula.args
        condition, body = body.args if body.op == "implies" else (TRUE, body)
        if proof := _paid(scope.assuming(condition), body):
            there = restated(almost_surely(body), proof)
            return scopes.generalised(x, condition, there)
    is_denominator = is_random(formula) and head(formula).op == "ne"
    return scopes.granted(almost_surely(formula)) if is_denominator else None


def checked(scope: Scope, fact: Fact) -> Fact:
    """The fact, once its debts are known to be payable; and without them, if it is not random."""
    if not is_random(fact.formula) and not any(
        is_random(each) and each in scope.assumed and not _debt(scope, each)
        for each in fact.assumptions
    ):
        return closed(scope, fact)
    for each in fact.assumptions:
        _paid(scope, each)
    return fact
