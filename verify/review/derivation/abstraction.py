"""Hides terms behind new unknowns, for a method that cannot see into them."""

from collections.abc import Callable, Iterable, Sequence

from certiform.verify.kernel import rules
from certiform.verify.kernel.building import variable
from certiform.verify.kernel.normal import normal
from certiform.verify.kernel.operators import BINDERS
from certiform.verify.kernel.rules import Fact
from certiform.verify.kernel.terms import Term
from certiform.verify.prover.engine.scope import Method, Scope, restated


def abstracted(
    scope: Scope, goal: Term, facts: Sequence[Fact], hides: Callable[[Term], bool], prove: Method
) -> Fact:
    """Prove a goal from some facts alone, with an unknown for each outermost term to hide."""
    names: dict[Term, Term] = {}

    def hidden(term: Term) -> Term:
        if term.sort in ("real", "integer", "matrix") and hides(term):
            if (key := normal(term)) not in names:
                name = f"hidden_{key.digest.hex()[:8]}"
                shaped = term.shape and Term("matrix", *term.shape, value=name)
                names[key] = shaped or variable(name, term.sort)
                values[names[key]] = term
            return names[key]
        return term if term.op in BINDERS else term.with_args(*map(hidden, term.args))

    values: dict[Term, Term] = {}
    given = {hidden(fact.formula): fact for fact in facts}
    inner = scope.blank()
    for formula in given:
        inner = inner.assuming(formula)
    return restated(goal, _restored(prove(inner, hidden(goal)), given.items(), values))


def _restored(fact: Fact, given: Iterable[tuple[Term, Fact]], values: dict[Term, Term]) -> Fact:
    used = [(f, proof) for f, proof in given if not fact.assumptions.isdisjoint((f, *f.args))]
    for formula, _ in used:
        fact = rules.discharge(formula, fact)
    fact = rules.instance(fact, values)
    for _, proof in reversed(used):
        fact = rules.detach(fact, proof)
    return fact
