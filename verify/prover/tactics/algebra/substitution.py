"""Changes of variable, and equations among the facts."""

from collections.abc import Iterator
from functools import partial

from certiform.verify.kernel import polynomial as poly
from certiform.verify.kernel import rules
from certiform.verify.kernel.building import (
    ONE,
    TRUE,
    ZERO,
    add,
    all_of,
    div,
    eq,
    ge,
    gt,
    le,
    log,
    lt,
    mul,
    ne,
    neg,
    number,
    power,
    sub,
)
from certiform.verify.kernel.domain import Domain
from certiform.verify.kernel.normal import expanded, normal
from certiform.verify.kernel.operators import SMOOTH
from certiform.verify.kernel.rules import Fact
from certiform.verify.kernel.terms import Term
from certiform.verify.language.printing.text import text
from certiform.verify.prover.engine.goals import SIMPLIFYING, Goal, Move
from certiform.verify.prover.engine.scope import Scope, restated
from certiform.verify.prover.laws import exp_log
from certiform.verify.prover.laws.deriving import A, B, X, algebraic
from certiform.verify.prover.numbers.atoms import (
    all_atoms,
    coefficients,
    depends,
    has_op,
    is_opaque,
    opaque_atoms,
    replaced,
    variables,
)
from certiform.verify.prover.numbers.rational_functions import linear, tidy


def by_substitution(
    scope: Scope, formula: Term, definition: Term, t: Term, back: Term, *conditions: Term
) -> Fact:
    """Prove a formula with the `definition`'s left side replaced. The new variable t is `back`."""
    inner = scope.defining(definition).assuming(all_of(*conditions))
    shown = inner.by_rewriting(formula, [rules.assume(definition)])
    return scope.apply(rules.discharge(all_of(definition, *conditions), shown), {t: back})


def _step(goal: Goal, definition: Term, t: Term, back: Term, *conditions: Term) -> Move:
    run = partial(by_substitution, goal.scope, goal.formula, definition, t, back, *conditions)
    return Move(f"a change of variable: {text(t)} = {text(back)}", run)


def equations(goal: Goal) -> Iterator[Move]:
    """An equation among the facts is solved for one atom, which is replaced.

    Before: p*log(p) + q*log(q) >= -log(2), given p + q = 1
    After: p*log(p) + (1 - p)*log(1 - p) >= -log(2)
    """
    scope, own = goal.scope, {*all_atoms(goal.f), *variables(goal.f)}
    for (op, f), fact in scope.relations(goal.f):
        found = [a for a in all_atoms(f) if a in own and op == "eq" and a.free and linear(f, a)]
        for atom in sorted(found, key=partial(_rank, f)):
            rest, slope = coefficients(f, atom)
            value = normal(div(neg(rest), slope))
            fits = atom.sort == "real" or value.sort == "integer"
            if fits and (atom.op == "variable" or is_opaque(atom)) and scope.suggests(ne(slope)):
                yield Move("", partial(_eliminate, goal, fact, atom, slope, rest), SIMPLIFYING)
                return


def _rank(f: Term, atom: Term) -> tuple[bool, bool, bool]:
    """Sums and sequences go first, then variables; and what needs no division before the rest."""
    _, slope = coefficients(f, atom)
    return atom.op not in ("sum", "function"), atom.op != "variable", bool(slope.free)


def _eliminate(goal: Goal, fact: Fact, atom: Term, slope: Term, rest: Term) -> Fact:
    law = algebraic(eq(X, div(neg(B), A)), ne(A), eq(add(mul(A, X), B)))
    equation = goal.scope.apply(law, {X: atom, A: slope, B: rest}, fact)
    return goal.scope.by_rewriting(goal.formula, [equation])


def pure_powers(goal: Goal) -> Iterator[Move]:
    """A variable of one sign, whose square or cube an equation gives, is a root.

    If there is a choice, it is the one of which the least else is known.

    Before: asin(x) <= x/y, given y^2 = 1 - x^2 and y > 0
    After: asin(x) <= x/sqrt(1 - x^2)
    """
    scope, ways = goal.scope, []
    for (op, f), _ in () if goal.is_algebraic else scope.relations(goal.f):
        for y in (x for x in variables(f) if op == "eq" and x.sort == "real"):
            if len(parts := coefficients(f, y)) < 3 or not (depends(goal.f, y) or f.free == y.free):
                continue
            rest, *middle, top = parts
            pure = set(middle) == {ZERO} and top.op == "number" and not depends(rest, y)
            if pure and len(seen := scope.signs(y) - {0}) == 1:
                side, degree = number(seen.pop()), len(middle) + 1
                values = {A: div(neg(rest), mul(top, power(side, degree))), B: mul(side, y)}
                may_vanish = any(c < 0 for c in expanded(values[A]).values())
                rank = may_vanish, sum(1 for fact in scope.facts if depends(fact.formula, y))
                ways.append((rank, partial(_as_root, goal, y, side, degree, values)))
    if ways:
        _, run = min(ways, key=lambda way: way[0])
        yield Move("", run, SIMPLIFYING)


def _as_root(goal: Goal, y: Term, side: Term, degree: int, values: dict[Term, Term]) -> Fact:
    root = goal.scope.apply(exp_log.root_of_power(degree), values)
    equation = restated(eq(y, mul(side, root.formula.args[0])), root)
    used = (normal(each) for each in (eq(values[A], power(values[B], degree)), ge(values[B])))
    rest = goal.scope.forgetting(
        goal.scope.known[each] for each in used if each in goal.scope.known
    )
    return rest.knowing(goal.scope.prove(ge(values[A]))).by_rewriting(goal.formula, [equation])


def arguments(goal: Goal) -> Iterator[Move]:
    """A change of variable, where the goal depends only on the argument of one function.

    Before: log(x/y) <= x/y - 1
    After: log(t) <= t - 1, given t > 0
    """
    scope = goal.scope
    if not goal.is_inequality or (
        len(variables(goal.f)) < 2 and not has_op(goal.f, "sum", "function")
    ):
        return
    t = scope.fresh("t", "real", goal.f)
    outer = [atom for atom in opaque_atoms(goal.f) if atom.op in SMOOTH and atom.free]
    for u in (atom.args[0] for atom in reversed(outer)):
        monomial, coefficient = max(item for item in expanded(u).items() if item[0])
        left = poly.to_term({monomial: coefficient})
        definition = eq(left, normal(add(left, t, neg(u))))
        f = normal(goal.f, (definition,))
        if f.free == t.free:
            marks = [op(t, mark) for mark in (ZERO, ONE) for op in (gt, lt, ge, le)]
            known = [mark for mark in marks if scope.suggests(replaced(mark, {t: u}))]
            blank, wanted = scope.blank(), Domain({}).holds(goal.like(f))
            options = [*([each] for each in [TRUE, *known]), known]
            if enough := [c for c in options if blank.assuming(all_of(*c)).suggests(wanted)]:
                yield _step(goal, definition, t, u, *enough[0])
                return


def exponentials(goal: Goal) -> Iterator[Move]:
    """A change of variable: t = exp(u), where a variable occurs in no other place.

    Before: log(exp(x) + y) >= log(y)
    After: log(t + y) >= log(y), given t > 0
    """
    scope = goal.scope
    if goal.op == "ne" or has_op(goal.f, "function", "sum") or not has_op(goal.f, "log"):
        return
    t = scope.fresh("t", "real", goal.f)
    for atom in (each for each in all_atoms(goal.f) if each.op == "exp"):
        for x in (each for each in variables(atom) if each.sort == "real"):
            line, is_alone = linear(atom.args[0], x), not depends(replaced(goal.f, {atom: t}), x)
            if line and is_alone and scope.signs(line[0]) in ({1}, {-1}):
                rest, slope = coefficients(atom.args[0], x)
                definition = eq(x, tidy(div(sub(log(t), rest), slope)))
                yield _step(goal, definition, t, atom, gt(t), *_bounds(scope, atom, x, t))
                break


def _bounds(scope: Scope, atom: Term, x: Term, t: Term) -> Iterator[Term]:
    """Constant bounds on x become bounds on t, which stands for the atom."""
    for limit in scope.limits(x):
        if not (end := normal(replaced(atom, {x: limit.end}))).free:
            options = (gt, lt) if limit.is_strict else (ge, le)
            yield from (op(t, end) for op in options if scope.suggests(op(atom, end)))
