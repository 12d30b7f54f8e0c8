"""Takes the "and", "if" and "for all" off the top of a goal."""

from functools import partial

from certiform.verify.kernel.operators import EXTREMA
from certiform.verify.kernel.rules import Fact
from certiform.verify.kernel.terms import Term
from certiform.verify.prover.engine import memoised
from certiform.verify.prover.engine.scope import Method, Scope, restated
from certiform.verify.prover.numbers.atoms import has_op

_SPLIT = ("and", "implies", "forall", "every")


def take_apart(scope: Scope, formula: Term, close: Method) -> Fact:
    """Prove a formula, with `close` for each part that has no "and", "if" or "for all" on top."""
    if fact := next((each for each in scope.stated if each.formula == formula), None):
        return fact
    if fact := scope.recall(formula):
        return restated(formula, fact)
    if formula.op in _SPLIT:
        return split(scope, formula, partial(take_apart, close=close))
    return scope.remember(formula, close(scope, formula))


def _is_existence(part: Term) -> bool:
    return part.op == "converges" or (part.op == "every" and has_op(part, *EXTREMA))


def split(scope: Scope, formula: Term, prove: Method) -> Fact:
    if formula.op == "and":
        # A bound on a series may show on its way that the series converges.
        # A conjunct may need those before it, which say that its inverses exist.
        # Likewise, a bound on an infimum shows that there is one.
        shown: list[Fact] = []
        for part in sorted(formula.args, key=_is_existence):
            existing = (fact for fact in shown if has_op(fact.formula, "inverse"))
            shown.append(prove(scope.knowing(*existing), part))
        return restated(formula, *shown)
    first, rest = formula.args
    if formula.op == "implies":
        return memoised.discharge(first, prove(scope.assuming(first), rest))
    return memoised.generalise(first, prove(scope.binding(first), rest))
