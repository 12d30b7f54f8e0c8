"""Goals that are more than one comparison."""

from contextlib import suppress

from certiform.verify.kernel.building import FALSE, all_of
from certiform.verify.kernel.normal import normal
from certiform.verify.kernel.rules import Fact, RefusedError
from certiform.verify.kernel.substitution import apart
from certiform.verify.kernel.terms import Term
from certiform.verify.prover.engine import memoised
from certiform.verify.prover.engine.scope import Scope, restated
from certiform.verify.prover.engine.splitting import split
from certiform.verify.prover.engine.universals import instances, named_values
from certiform.verify.prover.numbers.atoms import opposite, relation, size
from certiform.verify.prover.tactics.algebra.solver import solve
from certiform.verify.prover.tactics.vectors.vector_moves import by_inner_products, has_vectors


def prove(scope: Scope, formula: Term) -> Fact:
    """With the tactics. A bound variable is renamed, so that it hides nothing."""
    args = formula.args
    match formula.op:
        case "and" | "implies":
            return split(scope, formula, Scope.prove)
        case "forall":
            return split(scope, apart(formula, scope.symbols), Scope.prove)
        case "not" if args[0].op in ("and", "or", "implies", "not"):
            return scope.prove(opposite(args[0]))
        case "or" if normal(formula) != FALSE:
            return _one_of(scope, formula)
        case "matrix_eq" | "inside" | "has_prox" if has_vectors(formula):
            with suppress(RefusedError):
                return by_inner_products(scope, formula)
    scope = scope.knowing(*instances(scope, scope.universals, named_values(formula, *scope.known)))
    with suppress(RefusedError):
        return solve(scope, formula, scope.facts)
    return restated(formula, _contradiction(scope))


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
                return restated(formula, memoised.discharge(others, fact))
    raise RefusedError("no alternative is proved")


def _contradiction(scope: Scope) -> Fact:
    """Disprove one fact from the others."""
    for fact in sorted(scope.facts, key=lambda each: -size(each.formula)):
        doubtful = relation(fact.formula) and not scope.samples(fact.formula)
        if doubtful and (denial := scope.forgetting([fact]).attempt(opposite(fact.formula))):
            return restated(FALSE, fact, denial)
    raise RefusedError("no contradiction is found")
