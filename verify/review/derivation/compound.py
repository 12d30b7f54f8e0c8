"""Methods for a goal with an operator that algebra does not see into."""

from functools import partial

from certiform.verify.kernel import polynomial as poly
from certiform.verify.kernel import rules
from certiform.verify.kernel.building import eq, ge, le
from certiform.verify.kernel.normal import expanded, normal
from certiform.verify.kernel.rules import Fact
from certiform.verify.kernel.terms import Term
from certiform.verify.prover.engine import memoised
from certiform.verify.prover.engine.scope import Scope, restated
from certiform.verify.prover.numbers.atoms import (
    PIECEWISE,
    atoms,
    branches,
    has_op,
    linked,
    relation,
)
from certiform.verify.review.derivation import ground
from certiform.verify.review.derivation.abstraction import by_tactics
from certiform.verify.review.derivation.closing.points import is_computed
from certiform.verify.review.derivation.premises.matching import keys


def by_cases(scope: Scope, goal: Term) -> Fact | None:
    """Take apart an absolute value, a max or a min of inner products or of a function's values.

    Before: abs(f(u) - f(v)) <= c
    After: f(u) - f(v) <= c and f(v) - f(u) <= c
    """
    found = relation(goal)
    for atom in atoms(found.f) if found else ():
        if atom.op in PIECEWISE and not is_computed(atom):
            cases = {
                case: partial(_in_case, case, eq(atom, x)) for case, x in branches(atom).items()
            }
            return scope.by_cases(goal, cases)
    return None


def _in_case(case: Term, equation: Term, scope: Scope, goal: Term) -> Fact:
    rule = restated(equation, memoised.assume(case))
    return rules.arithmetic(goal, [scope.prove(normal(goal, (equation,)))], [rule], 0)


def by_extremum(scope: Scope, goal: Term) -> Fact | None:
    """An infimum is at least each lower bound. A supremum is the opposite of an infimum.

    Before: c <= inf(f(u), u)
    After: for all u: c <= f(u)
    """
    found = relation(goal)
    if not found or found.op not in ("ge", "eq"):
        return None
    gap = expanded(found.f)
    for atom in (x for x in atoms(found.f) if x.op == "inf" and ((x, 1),) in gap):
        slope = gap[((atom, 1),)]
        if found.op == "eq":
            return restated(goal, scope.prove(ge(found.f)), scope.prove(le(found.f)))
        if slope > 0:
            bound = poly.to_term(poly.total([poly.atom(atom), poly.scaled(gap, -1 / slope)]))
            law = rules.extremum(atom, bound)
            return restated(goal, memoised.detach(law, scope.prove(law.formula.args[0])))
    return None


def by_the_prover(scope: Scope, goal: Term) -> Fact | None:
    """The prover's own tactics, on the goal and the facts that are about its terms alone."""
    own = [fact for fact in ground.instances(scope, [goal]) if keys(fact.formula) <= keys(goal)]
    facts = linked(goal.free, own, lambda fact: fact.formula.free)
    if has_op(goal, "random", "almost_surely", "outcome"):
        return None
    return by_tactics(scope, goal, facts, lambda term: term.op.startswith("opaque"))
