"""Goals that are more than one comparison."""

from contextlib import suppress

from certiform.verify.kernel import rules
from certiform.verify.kernel.building import FALSE, all_of, any_of
from certiform.verify.kernel.normal import normal
from certiform.verify.kernel.rules import Fact, RefusedError
from certiform.verify.kernel.substitution import substitute
from certiform.verify.kernel.terms import Term
from certiform.verify.prover.formulas import relation, size
from certiform.verify.prover.scope import Scope, restated
from certiform.verify.prover.tactics.solver import solve


def prove(scope: Scope, formula: Term) -> Fact:
    args = formula.args
    match formula.op:
        case "and":
            return restated(formula, *map(scope.prove, args))
        case "implies":
            return rules.discharge(args[0], scope.assuming(args[0]).prove(args[1]))
        case "forall":
            index = scope.fresh(args[0].value[0], "integer", formula)
            return rules.generalise(index, scope.prove(substitute(args[1], {args[0]: index})))
        case "not" if args[0].op in ("and", "or", "implies", "not"):
            return scope.prove(opposite(args[0]))
        case "or" if normal(formula) != FALSE:
            return _one_of(scope, formula)
    with suppress(RefusedError):
        return solve(scope, formula, scope.facts)
    return restated(formula, _contradiction(scope))


def opposite(formula: Term) -> Term:
    """The negation, moved inwards."""
    match formula.op:
        case "and":
            return any_of(*map(opposite, formula.args))
        case "or":
            return all_of(*map(opposite, formula.args))
        case "implies":
            return all_of(formula.args[0], opposite(formula.args[1]))
        case "not":
            return formula.args[0]
    found = relation(formula)
    return found.negation.formula if found else Term("not", formula)


def _one_of(scope: Scope, formula: Term) -> Fact:
    """One alternative that always holds; or one that holds when the others fail."""
    with suppress(RefusedError):
        return solve(scope, formula)
    parts = sorted(formula.args, key=size)
    for part in parts:
        if scope.suggests(part) and (fact := scope.attempt(part)):
            return restated(formula, fact)
    if scope.suggests(formula):
        for part in reversed(parts):
            others = all_of(*(opposite(other) for other in parts if other != part))
            if fact := scope.assuming(others).attempt(part):
                return restated(formula, rules.discharge(others, fact))
    raise RefusedError("no alternative is proved")


def _contradiction(scope: Scope) -> Fact:
    """Disprove one fact from the others."""
    for fact in sorted(scope.facts, key=lambda each: -size(each.formula)):
        doubtful = relation(fact.formula) and not scope.samples(fact.formula)
        if doubtful and (denial := scope.forgetting([fact]).attempt(opposite(fact.formula))):
            return restated(FALSE, fact, denial)
    raise RefusedError("no contradiction is found")
