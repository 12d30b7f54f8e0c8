"""Closes a goal from the facts that are offered for it: linearly, by algebra, or by the tactics."""

from collections.abc import Sequence
from functools import lru_cache

from certiform.verify.kernel.building import ONE, add, conjuncts, eq, sub
from certiform.verify.kernel.normal import normal
from certiform.verify.kernel.operators import BINDERS, COUNTING, SMOOTH
from certiform.verify.kernel.rules import Fact
from certiform.verify.kernel.terms import Term
from certiform.verify.prover.engine import memoised
from certiform.verify.prover.engine.scope import Scope, restated
from certiform.verify.prover.engine.solver import ask_solver
from certiform.verify.prover.engine.universals import evident, instances, named_values, unfoldings
from certiform.verify.prover.numbers.atoms import has_matrices, has_op


def close(
    scope: Scope, goal: Term, facts: Sequence[Fact] = (), rewrites: Sequence[Fact] = ()
) -> Fact:
    """`rewrites` are those of the facts whose equations between numbers should rewrite it."""
    values = named_values(goal)
    wider = values | named_values(*(each.formula for each in instances(scope, facts, values)))
    offered = instances(scope, [*facts, *unfoldings(scope, values)], wider)
    offered += _quoted(goal, facts)
    values = wider | named_values(*(each.formula for each in offered))
    assumed, equations = (instances(scope, each, values) for each in (scope.stated, rewrites))
    if any(map(has_matrices, (goal, *(fact.formula for fact in offered)))):
        equations += [fact for fact in assumed + offered if fact.formula.op == "matrix_eq"]
    else:
        assumed = [fact for fact in assumed if not has_matrices(fact.formula)]

    premises, replacing = offered + assumed, tuple(fact.formula for fact in equations)
    unknowns = {f: _unknowns(normal(f, replacing)) for f in (goal, *(p.formula for p in premises))}
    equations += _lengths(scope, frozenset[Term]().union(*unknowns.values()))
    nearby = unknowns[goal].union(*(unknowns[fact.formula] for fact in offered))
    own = [fact for fact in premises if unknowns[fact.formula] <= unknowns[goal]]
    near = [fact for fact in premises if unknowns[fact.formula] <= nearby]
    if own != premises and (fact := memoised.linearly(goal, premises, equations)):
        return fact
    # The reasons that an author gives are seldom idle.
    choices = (own, near) if set(offered) <= set(own) else (near, own)
    for choice in (*choices, premises):
        if fact := ask_solver(scope, goal, choice, equations):
            return fact
    return scope.knowing(*facts, *premises).by_rewriting(goal, equations)


def _quoted(goal: Term, facts: Sequence[Fact]) -> list[Fact]:
    """Each "for all" of the facts that stands inside the goal, which needs it whole."""
    if not has_op(goal, "forall"):
        return []
    inside = {term for term in goal.subterms() if term.op == "forall"}
    return [restated(x, fact) for fact in facts for x in conjuncts(fact.formula) if x in inside]


def _lengths(scope: Scope, unknowns: frozenset[Term]) -> list[Fact]:
    """A sum of ones is the length of its range, where that is not negative."""
    sums = sorted(term for term in unknowns if term.op == "sum" and term.args[3] == ONE)
    equations = (eq(each, add(sub(each.args[2], each.args[1]), ONE)) for each in sums)
    return [fact for each in equations if (fact := evident(scope, each))]


@lru_cache(maxsize=50_000)
def _unknowns(term: Term) -> frozenset[Term]:
    """The parts of a normal form that algebra cannot see into."""
    opaque = term.op in (*SMOOTH, *COUNTING, *BINDERS, "pi", "trace", "matrix_eq")
    if term.symbol or opaque or (term.op == "pow" and term.args[1].op != "number"):
        return frozenset([term])
    return frozenset[Term]().union(*map(_unknowns, term.args))
