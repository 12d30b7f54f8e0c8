"""Proves a comparison that is linear in inner products and in the values of functions."""

from certiform.verify.kernel.building import FALSE, any_of, conjuncts, eq, ge, lt
from certiform.verify.kernel.normal import normal
from certiform.verify.kernel.rules import Fact, RefusedError
from certiform.verify.kernel.terms import Term
from certiform.verify.prover.engine import memoised
from certiform.verify.prover.engine.scope import Method, Scope, restated
from certiform.verify.prover.engine.state import LimitError
from certiform.verify.prover.laws import inference
from certiform.verify.prover.numbers.atoms import PIECEWISE, branches, opposite, relation
from certiform.verify.prover.numbers.function_field import Quotient
from certiform.verify.prover.squares.consequences import completed
from certiform.verify.prover.squares.constraints import problems
from certiform.verify.prover.squares.multipliers import InfeasibleError
from certiform.verify.prover.squares.parameters import is_plain, shown
from certiform.verify.prover.squares.replay import Combination
from certiform.verify.prover.squares.setting import Row, Setting, unknown_atoms

MAX_DEPTH = 6
"""How deep cases may nest."""
MAX_VECTORS = 24
VARIANTS = 2


def nonnegative(scope: Scope, term: Term, index: Term | None = None, depth: int = 0) -> Fact:
    """term ≥ 0, from the facts as they stand. `index` is that of a sum of which this is a term."""
    goal = ge(term)
    if depth > MAX_DEPTH:
        raise RefusedError("there are too many cases")

    def again(inner: Scope, _: Term) -> Fact:
        return nonnegative(inner, term, index, depth + 1)

    setting = completed(Setting(scope, term, index=index))
    if not setting.region.inner.size:
        if absurd := shown(scope, FALSE):
            return restated(goal, absurd)
        for fact in setting.parameters.facts:
            found = relation(fact.formula)
            if (
                found
                and found.op == "ge"
                and (tight := shown(scope, eq(found.f)))
                and normal(tight.formula) not in scope.known
            ):
                return again(scope.knowing(tight), goal)
        raise RefusedError("no values of the parameters are found")
    forms = [setting.form(each) for each in (term, *(row.term for row in setting.rows))]
    used = {atom for form in forms for c in form.values() for atom in c.atoms}
    for atom in setting.field.atoms:
        if atom in used and atom.op in PIECEWISE:
            return _by_pieces(scope, goal, atom, again)
    try:
        combination = Combination(setting, term, multipliers(setting))
    except InfeasibleError as error:
        formulas = [term, *(row.known.fact.formula for row in setting.rows)]
        for atom in unknown_atoms(formulas):
            if atom.op in PIECEWISE and not any(
                normal(eq(atom, x)) in scope.known for x in branches(atom).values()
            ):
                return _by_pieces(scope, goal, atom, again)
        for fact in scope.facts:
            cases = fact.formula.args if fact.formula.op == "or" else ()
            if cases and not is_plain(fact.formula) and scope.known.keys().isdisjoint(cases):
                proofs = [memoised.discharge(c, again(scope.assuming(c), goal)) for c in cases]
                return restated(goal, fact, *proofs)
        scope.state.doubts.append(dict(zip(setting.field.atoms, error.point, strict=False)))
        raise
    return _where_it_holds(scope, goal, combination, again)


def multipliers(setting: Setting) -> dict[Row, Quotient]:
    rows = [row for row in setting.rows if setting.form(row.term)]
    effort, failure = setting.scope.state.effort, RefusedError()
    for problem in problems(setting, rows):
        if len(problem.vectors) > MAX_VECTORS:
            raise LimitError(f"there are more than {MAX_VECTORS} independent vectors")
        for variant in range(VARIANTS * effort, VARIANTS * (effort + 1)):
            try:
                found = problem.solve(setting.region.inner.shape[1], variant)
                return dict(zip(rows, found.multipliers, strict=False))
            except InfeasibleError as error:
                failure = error
                break
            except RefusedError as error:
                failure = error
    raise failure


def _where_it_holds(scope: Scope, goal: Term, combination: Combination, other: Method) -> Fact:
    """By the combination where its weights have their signs, and by the `other` way elsewhere."""
    for condition in combination.conditions:
        is_assumed = condition in scope.assumed
        if is_assumed or (combination.may_hold(condition) and shown(scope, condition)):
            continue
        term, cases = condition.args[0], {opposite(condition): other}
        if condition.op == "gt":
            cases = (
                {eq(term): other} if shown(scope, ge(term)) else {eq(term): other, lt(term): other}
            )
        cases[condition] = lambda inner, _: _where_it_holds(inner, goal, combination, other)
        proofs = [memoised.discharge(c, way(scope.assuming(c), goal)) for c, way in cases.items()]
        return inference.by_cases(goal, proofs, shown(scope, any_of(*cases)))
    return combination.proof(scope)


def _by_pieces(scope: Scope, goal: Term, atom: Term, prove: Method) -> Fact:
    proofs = []
    for case, value in branches(atom).items():
        inner = scope.assuming(case)
        equation = restated(eq(atom, value), *map(memoised.assume, conjuncts(case)))
        proofs.append(memoised.discharge(case, prove(inner.knowing(equation), goal)))
    return inference.by_cases(goal, proofs, restated(any_of(*branches(atom))))
