"""Gives a goal about free sequences and matrices to the tactics, as one about numbers alone."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import count

from certiform.verify.kernel import rules
from certiform.verify.kernel.building import all_of, variable
from certiform.verify.kernel.operators import BINDERS
from certiform.verify.kernel.rules import Fact
from certiform.verify.kernel.terms import Term
from certiform.verify.prover.engine.scope import Scope, Technique
from certiform.verify.prover.numbers.atoms import by_size, replaced


def _unknowns(scope: Scope, term: Term) -> set[Term]:
    """The variables, and the outermost values that no sample has."""
    is_value = term.symbol or term.op in BINDERS or any(arg.shape for arg in term.args)
    is_opaque = term.op in ("product", "range_min", "range_max")
    if term.op == "variable" or is_opaque or (is_value and not scope.can_evaluate(term)):
        return {term}
    return set[Term]().union(*(_unknowns(scope, arg) for arg in term.args))


def by_names(scope: Scope, formula: Term, facts: Sequence[Fact]) -> Fact:
    unknowns = _unknowns(scope, formula).union(*(_unknowns(scope, f.formula) for f in facts))
    free = sorted((each for each in unknowns if each.op != "variable"), key=by_size)
    taken = {name for name, _ in scope.symbols | formula.free}
    unused = (variable(f"u{k}") for k in count(1) if f"u{k}" not in taken)
    names = dict(zip(free, unused, strict=False))
    conditions = all_of(*(replaced(fact.formula, names) for fact in facts))
    computable = (each for each in scope.recurrences if scope.can_evaluate(each.head))
    general = replace(scope.blank(), path=(Technique.ABSTRACTION,), counters=scope.counters)
    general = general.with_recurrences(computable).assuming(conditions, told=False)
    law = rules.discharge(conditions, general.prove(replaced(formula, names)))
    return scope.apply(law, {name: value for value, name in names.items()}, *facts)
