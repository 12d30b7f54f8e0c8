"""Proves the side conditions of premises and laws: ranges, signs, and membership of a set."""

from certiform.verify.kernel import rules
from certiform.verify.kernel.building import (
    ONE,
    TRUE,
    ZERO,
    add,
    all_of,
    conjuncts,
    from_on,
    ge,
    implies,
    le,
    lt,
)
from certiform.verify.kernel.normal import normal
from certiform.verify.kernel.obligations import induction_cases
from certiform.verify.kernel.rules import Fact
from certiform.verify.kernel.substitution import apart
from certiform.verify.kernel.terms import Term
from certiform.verify.prover.engine import memoised
from certiform.verify.prover.engine.scope import Scope, restated
from certiform.verify.prover.laws.vector_laws import norm_positive
from certiform.verify.review.derivation.closing.facts import Facts
from certiform.verify.review.derivation.closing.parameters import Parameters
from certiform.verify.review.derivation.closing.rewriting import Rewriting
from certiform.verify.review.derivation.laws import functions, norms, segments
from certiform.verify.review.derivation.premises.index import index_of
from certiform.verify.review.derivation.premises.matching import keys
from certiform.verify.review.derivation.premises.pool import Pool
from certiform.verify.review.derivation.scopes import generalised, search_of, under_way

MAX_NESTED_CONDITIONS = 3
"""A condition of a premise that proves a condition, and so on."""


def evident(scope: Scope, condition: Term) -> Fact | None:
    """A range, a sign or another side condition, if it follows at a glance."""
    shown = index_of(scope.stated).shown
    if (key := (condition, len(search_of(scope).conditions))) not in shown:
        proofs: list[Fact] = []
        for part in conjuncts(condition):
            if not (proof := _evident(scope, part)):
                break
            proofs.append(proof)
        is_whole = len(proofs) == len(conjuncts(condition))
        shown[key] = restated(condition, *proofs) if is_whole else None
    return shown[key]


def _evident(scope: Scope, condition: Term) -> Fact | None:
    if normal(condition) == TRUE:
        return restated(condition)
    if fact := scope.known.get(normal(condition)):
        return restated(condition, fact)
    if condition.op in ("forall", "every"):
        x, body = apart(condition, scope.symbols).args
        begun, body = body.args if body.op == "implies" else (TRUE, body)
        inner = scope.binding(x) if begun == TRUE else scope.binding(x).assuming(begun)
        return (fact := evident(inner, body)) and restated(condition, generalised(x, begun, fact))
    if condition.op == "or" and (
        fact := next(filter(None, (evident(scope, x) for x in condition.args)), None)
    ):
        return restated(condition, fact)
    if condition.op == "ge" and condition.args[0].op == "norm2" and condition.args[1] == ZERO:
        return norm_positive(condition.args[0].args[0])
    if not keys(condition):
        plain = index_of(scope.stated).plain
        return Parameters(scope, plain, Rewriting()).prove(condition)
    asked = search_of(scope).conditions
    if len(asked) >= MAX_NESTED_CONDITIONS or condition in asked:
        return None
    with under_way(asked, condition):
        return _from_own_terms(scope, condition) or _at_every_step(scope, condition)


def _from_own_terms(scope: Scope, condition: Term) -> Fact | None:
    near = Pool(scope, [condition], evident)
    near.take_own()
    signs = [*norms.signs(near.written)]
    if fact := Facts(scope, near.facts, condition, rewrite=False).derived(signs):
        return fact
    near.unfold()
    facts = Facts(scope, near.facts, condition, rewrite=True)
    if condition.op != "inside" or not (
        is_set := evident(scope, Term("convex_set", condition.args[0]))
    ):
        return facts.derived([*norms.signs(near.written)])
    near.add(
        functions.inside(is_set, x) for x in near.written("proj") if x.args[0] == condition.args[0]
    )
    near.add(segments.combinations(is_set, facts.rewriting(condition.args[1])))
    return Facts(scope, near.facts, condition, rewrite=True).derived()


def _at_every_step(scope: Scope, condition: Term) -> Fact | None:
    """An iterate lies in a set if the first does, and no step leaves it."""
    if condition.op != "inside" or (point := condition.args[1]).op != "matrix" or not point.indices:
        return None
    for start in index_of(scope.stated).premises:
        first = start.formula.args[1] if start.formula.op == "inside" else ZERO
        if first.symbol != point.symbol or normal(first.indices[-1]).op != "number":
            continue
        last, t = point.indices[-1], scope.fresh("step", "integer", condition)
        here, later = (
            condition.with_args(condition.args[0], point.with_args(*point.args[:-1], x))
            for x in (t, add(t, ONE))
        )
        claim = from_on(t, first.indices[-1], implies(le(t, last), here))
        before = all_of(ge(t, first.indices[-1]), lt(t, last), here)
        begun = evident(scope, ge(last, first.indices[-1]))
        if begun and (fact := _from_own_terms(scope.binding(t).assuming(before), later)):
            base, step = induction_cases(claim)
            stepped = generalised(t, TRUE, restated(step.args[1], memoised.discharge(before, fact)))
            whole = rules.induction(claim, restated(base, start), stepped)
            return restated(condition, rules.specialise(whole, last), begun)
    return None
