"""What every method may do in a scope, beyond what the prover's `Scope` offers."""

from collections.abc import Callable

from certiform.verify.kernel import rules
from certiform.verify.kernel.building import TRUE, conjuncts, implies
from certiform.verify.kernel.rules import Fact
from certiform.verify.kernel.terms import Term
from certiform.verify.prover.engine import memoised
from certiform.verify.prover.engine.scope import Scope
from certiform.verify.prover.engine.state import FAILURES


def granted(formula: Term) -> Fact:
    """What a paper takes for granted: that a mean exists, or that a denominator is not 0."""
    return memoised.assume(formula)


def replacing(fact: Fact, proof: Fact) -> Fact:
    """The fact, with a proof in place of its assumption of that proof's formula."""
    return memoised.detach(memoised.discharge(proof.formula, fact), proof)


def for_all(scope: Scope, x: Term, condition: Term, prove: Callable[[Scope], Fact]) -> Fact:
    """For all x: if the condition, then what `prove` shows. Take x from `scope.fresh`."""
    inner = scope.binding(x)
    fact = prove(inner if condition == TRUE else inner.assuming(condition))
    return generalised(x, condition, fact)


def generalised(x: Term, condition: Term, fact: Fact) -> Fact:
    """For all x: if the condition, then the fact. What it grants of x is granted throughout."""
    for grant in sorted(fact.assumptions.difference(conjuncts(condition), [condition])):
        if x.symbol in grant.free:
            binder = "forall" if x.sort == "integer" else "every"
            there = rules.specialise(granted(Term(binder, x, implies(condition, grant))), x)
            if there.formula != grant:
                there = memoised.detach(there, memoised.assume(condition))
            fact = replacing(fact, there)
    fact = fact if condition == TRUE else memoised.discharge(condition, fact)
    return memoised.generalise(x, fact)


def within(scope: Scope, share: float, run: Callable[[], Fact | None]) -> Fact | None:
    """What `run` finds in a share of the time that is left."""
    scope.state.seconds_left()
    try:
        with scope.state.within(share):
            return run()
    except FAILURES:
        return None
