"""Hides terms behind new unknowns, for a method that cannot see into them."""

from collections.abc import Callable, Sequence

from certiform.verify.kernel import rules
from certiform.verify.kernel.building import conjuncts, variable
from certiform.verify.kernel.normal import normal
from certiform.verify.kernel.operators import BINDERS
from certiform.verify.kernel.rules import Fact, RefusedError
from certiform.verify.kernel.terms import Term
from certiform.verify.prover.engine.backtracking import Backtracking
from certiform.verify.prover.engine.scope import Method, Scope, restated
from certiform.verify.prover.engine.state import State
from certiform.verify.prover.tactics.table import TACTICS

Hides = Callable[[Term], bool]


def abstracted(
    scope: Scope, goal: Term, facts: Sequence[Fact], hides: Hides, prove: Method
) -> Fact:
    """Prove a goal from some facts alone, with an unknown for each outermost term to hide."""
    values: dict[Term, Term] = {}
    given = {hidden(fact.formula, hides, values): fact for fact in facts}
    inner = scope.blank()
    for formula in given:
        inner = inner.assuming(formula)
    fact = prove(inner, hidden(goal, hides, values))
    used = [formula for formula in given if not fact.assumptions.isdisjoint(conjuncts(formula))]
    for formula in used:
        fact = rules.discharge(formula, fact)
    fact = rules.instance(fact, values)
    for formula in reversed(used):
        fact = rules.detach(fact, given[formula])
    return restated(goal, fact)


def by_tactics(scope: Scope, goal: Term, facts: Sequence[Fact], hides: Hides) -> Fact:
    """The same, by the first two rounds of the prover's own search."""
    search = Backtracking(TACTICS, State(scope.state.deadline))

    def prove(inner: Scope, formula: Term) -> Fact:
        try:
            return inner.prove(formula)
        except RefusedError:
            search.begin(1)
            return inner.prove(formula)

    return abstracted(search.blank, goal, facts, hides, prove)


def hidden(term: Term, hides: Hides, values: dict[Term, Term]) -> Term:
    """With unknowns for the terms to hide. `values` is told what each stands for."""
    if term.sort in ("real", "integer", "matrix") and hides(term):
        values[name := name_of(term)] = term
        return name
    if term.op in BINDERS:
        return term
    return term.with_args(*(hidden(arg, hides, values) for arg in term.args))


def name_of(term: Term) -> Term:
    """The unknown that stands for a term, and for all with the same normal form."""
    name = f"hidden_{normal(term).digest.hex()[:10]}"
    return Term("matrix", *term.shape, value=name) if term.shape else variable(name, term.sort)
