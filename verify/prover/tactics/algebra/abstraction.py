"""Gives a goal about free sequences and matrices to the tactics, as one about numbers alone."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import count

from certiform.verify.kernel import rules
from certiform.verify.kernel.building import all_of, variable
from certiform.verify.kernel.operators import BINDERS
from certiform.verify.kernel.rules import Fact
from certiform.verify.kernel.terms import Term
from certiform.verify.prover.engine.goals import CLOSING, Goal, Move
from certiform.verify.prover.engine.scope import Scope
from certiform.verify.prover.engine.universals import instances, named_values
from certiform.verify.prover.numbers.atoms import by_size, has_op, replaced


def naming(goal: Goal) -> Iterator[Move]:
    """Each "for all" is taken at the indices in sight, and each free value becomes a variable."""
    scope = goal.scope
    values = named_values(goal.f, *(fact.formula for fact in scope.facts))
    scope = scope.knowing(*instances(scope, scope.universals, values))
    usable = [fact for fact in scope.facts if not has_op(fact.formula, "forall", "matrix_eq")]
    unknowns, linked = _unknowns(scope, goal.f), list[Fact]()
    while (wider := [f for f in usable if unknowns & _unknowns(scope, f.formula)]) != linked:
        linked = wider
        unknowns = unknowns.union(*(_unknowns(scope, fact.formula) for fact in linked))
    yield Move("", partial(by_names, scope, goal.formula, linked), CLOSING)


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
    general = (
        scope.blank().using("numbers").with_recurrences(computable).assuming(conditions, told=False)
    )
    law = rules.discharge(conditions, general.prove(replaced(formula, names)))
    return scope.apply(law, {name: value for value, name in names.items()}, *facts)
