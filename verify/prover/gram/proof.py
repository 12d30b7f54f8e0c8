"""Proves a comparison that is linear in inner products and in the values of functions."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import combinations

import numpy as np

from certiform.verify.kernel.building import (
    FALSE,
    ONE,
    ZERO,
    all_of,
    any_of,
    conjuncts,
    eq,
    ge,
    gt,
    le,
    lt,
    ne,
    neg,
)
from certiform.verify.kernel.normal import normal
from certiform.verify.kernel.rules import Fact, RefusedError
from certiform.verify.kernel.terms import Term
from certiform.verify.prover import remembered
from certiform.verify.prover.formulas import (
    PIECEWISE,
    has_matrices,
    is_inverse,
    opposite,
    relation,
    root_degree,
)
from certiform.verify.prover.gram import steps
from certiform.verify.prover.gram.constraints import problems
from certiform.verify.prover.gram.forms import squares, summands, vector_term
from certiform.verify.prover.gram.gathering import unknown_atoms
from certiform.verify.prover.gram.members import Known, congruent
from certiform.verify.prover.gram.multipliers import InfeasibleError
from certiform.verify.prover.gram.parameters import is_plain, shown
from certiform.verify.prover.gram.quotients import Quotient, common_denominator
from certiform.verify.prover.gram.region import values_at
from certiform.verify.prover.gram.replay import Combination
from certiform.verify.prover.gram.setting import Row, Setting
from certiform.verify.prover.scope import Method, Scope, restated

MAX_DEPTH = 6
"""How deep cases may nest."""
MAX_VECTORS = 24
VARIANTS = 2


def nonnegative(scope: Scope, term: Term, depth: int = 0) -> Fact:
    """term ≥ 0, from the facts as they stand. Raises `RefusedError`."""
    goal = ge(term)
    if depth > MAX_DEPTH:
        raise RefusedError("there are too many cases")

    def again(inner: Scope, _: Term) -> Fact:
        return nonnegative(inner, term, depth + 1)

    setting = prepared(scope, term)
    if not setting.region.inner.size:
        if absurd := shown(scope, FALSE):
            return restated(goal, absurd)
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
                normal(eq(atom, x)) in scope.known for x in _pieces(atom).values()
            ):
                return _by_pieces(scope, goal, atom, again)
        for fact in scope.facts:
            cases = fact.formula.args if fact.formula.op == "or" else ()
            if cases and not is_plain(fact.formula) and scope.known.keys().isdisjoint(cases):
                proofs = [remembered.discharge(c, again(scope.assuming(c), goal)) for c in cases]
                return restated(goal, fact, *proofs)
        scope.state.doubts.append(dict(zip(setting.field.atoms, error.point, strict=False)))
        raise
    return _where_it_holds(scope, goal, combination, again)


def prepared(scope: Scope, term: Term, more: Sequence[Known] = ()) -> Setting:
    """With what follows at once: what roots mean, and which vectors are 0 or equal."""
    setting = Setting(scope, term, more)
    if setting.region.inner.size:
        for atom in filter(has_matrices, setting.field.atoms):
            with suppress(RefusedError):
                setting.learn(Known(_meaning(setting, atom), "what a root or an inverse means"))
        while known := next(_consequences(setting), None):
            scope.state.seconds_left()
            setting.learn(known)
    return setting


def multipliers(setting: Setting) -> dict[Row, Quotient]:
    rows = [row for row in setting.rows if setting.form(row.term)]
    effort, failure = setting.scope.state.effort, RefusedError()
    for problem in problems(setting, rows):
        if len(problem.vectors) > MAX_VECTORS:
            raise RefusedError(f"there are more than {MAX_VECTORS} independent vectors")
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
        proofs = [remembered.discharge(c, way(scope.assuming(c), goal)) for c, way in cases.items()]
        return steps.by_cases(goal, proofs, shown(scope, any_of(*cases)))
    return combination.proof(scope)


def _pieces(atom: Term) -> dict[Term, Term]:
    """The value of a min, a max, an abs, a sign or a choice, under conditions that cover all."""
    x, *others = atom.args
    match atom.op:
        case "abs":
            return {ge(x): x, le(x): neg(x)}
        case "sign":
            return {gt(x): ONE, eq(x): ZERO, lt(x): neg(ONE)}
        case "ite":
            return dict(zip((x, opposite(x)), others, strict=True))
    compare = le if atom.op == "min" else ge
    return {all_of(*(compare(a, b) for b in atom.args if b != a)): a for a in atom.args}


def _by_pieces(scope: Scope, goal: Term, atom: Term, prove: Method) -> Fact:
    proofs = []
    for case, value in _pieces(atom).items():
        inner = scope.assuming(case)
        equation = restated(eq(atom, value), *map(remembered.assume, conjuncts(case)))
        proofs.append(remembered.discharge(case, prove(inner.knowing(equation), goal)))
    return steps.by_cases(goal, proofs, restated(any_of(*_pieces(atom))))


def _directly(setting: Setting, term: Term, multipliers: dict[Row, Quotient]) -> Fact:
    return Combination(setting, term, multipliers).proof(setting.scope)


def _meaning(setting: Setting, atom: Term) -> Fact:
    scope, inside = setting.scope, atom.args[0]
    if root_degree(atom) == 2:
        known = scope.known.get(normal(ge(inside)))
        positive = restated(ge(inside), known) if known else _directly(setting, inside, {})
        return steps.root(atom, positive)
    if is_inverse(atom) and (nonzero := remembered.linearly(ne(inside), scope.facts)):
        return steps.inverse(atom, nonzero)
    raise RefusedError("its meaning is not known")


def _consequences(setting: Setting) -> Iterator[Known]:
    """A vector whose square is at most 0 is 0, and equal points have equal values."""
    field = setting.field
    for row in setting.rows:
        form = setting.form(row.term)
        signs = {
            np.sign(values_at(c, setting.region.inner[:, :1])[0])
            for k, c in form.items()
            if len(set(k)) == 1
        }
        is_definite = signs == {-1} or (signs == {1} and row.op == "eq")
        if is_definite and all(len(key) == 2 for key in form):
            found = squares(form, field) or []
            if len(found) == 1:
                [(weight, vector)] = found
                scale = common_denominator(vector.values())
                term = vector_term(vector, scale)
                multiplier = -field.quotient(scale * scale) / weight
                with suppress(RefusedError):
                    short = _directly(setting, neg(Term("norm2", term)), {row: multiplier})
                    yield Known(steps.vanishes(term, short))
    for member in setting.members:
        for one, other in combinations(member.all_uses, 2):
            u, v = one.args[-1], other.args[-1]
            if one.args[:-1] != other.args[:-1] or one.op != other.op or one.op == "inside":
                continue
            if not all(map(is_plain, summands(steps.minus(u, v)).values())) or setting.vector(
                steps.minus(u, v)
            ):
                continue
            if one.shape:
                is_new = bool(setting.vector(steps.minus(one, other)))
            else:
                is_new = all(row[1:] != relation(eq(one, other)) for row in setting.rows)
            if is_new:
                with suppress(RefusedError):
                    short = _directly(setting, neg(Term("norm2", steps.minus(u, v))), {})
                    same = restated(eq(u, v), steps.vanishes(steps.minus(u, v), short))
                    yield Known(congruent(one, same), "two points being equal")
