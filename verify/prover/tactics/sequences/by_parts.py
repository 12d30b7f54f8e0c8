"""Summation by parts: a sum that would telescope if its weights were constant."""

from collections.abc import Iterator
from functools import partial
from itertools import islice, product

from certiform.verify.kernel.building import (
    ONE,
    ZERO,
    add,
    conjuncts,
    div,
    ge,
    mul,
    neg,
    number,
    sub,
    variable,
)
from certiform.verify.kernel.normal import normal
from certiform.verify.kernel.rules import Fact
from certiform.verify.kernel.substitution import substitute
from certiform.verify.kernel.terms import Term
from certiform.verify.language.printing.text import text
from certiform.verify.prover.engine.goals import CLOSING, Goal, Move
from certiform.verify.prover.engine.scope import Scope, restated
from certiform.verify.prover.engine.universals import named_values
from certiform.verify.prover.numbers.atoms import (
    atoms,
    coefficients,
    depends,
    relation,
    replaced,
    written_gap,
)
from certiform.verify.prover.numbers.indices import indexed, range_in
from certiform.verify.prover.numbers.rational_functions import tidy
from certiform.verify.prover.numbers.words import matrix_sub
from certiform.verify.prover.squares.linear_forms import summands
from certiform.verify.prover.tactics.sequences.strengthening import by_induction


def by_parts(goal: Goal) -> Iterator[Move]:
    """Summation by parts: the goal with its boundary term carries an induction.

    Before: Sum((d(t) - d(t + 1))/eta(t), (t, 1, n)) <= D/eta(n)
    After: Sum((d(t) - d(t + 1))/eta(t), (t, 1, n)) + d(n + 1)/eta(n) <= D/eta(n), by induction
    """
    scope, written = goal.scope, goal.written
    if (gap := written_gap(written)) is None:
        return
    i, found = scope.fresh("i", "integer", gap), dict[Term, Term]()
    for total, weight in _slopes(gap).items():
        if total.op == "sum":
            index, _, last, summand = total.args
            body = mul(weight, substitute(summand, {index: i}))
            for term in (
                *_later(scope, body, i),
                *_distances(scope, body, i),
                *_slacks(scope, body, i),
            ):
                boundary = substitute(term, {i: last})
                found.setdefault(normal(boundary), boundary)
    for boundary in (each for simple, each in found.items() if simple != ZERO):
        line = f"summation by parts: induction, with the boundary term {text(boundary)}"
        yield Move(line, partial(_with_boundary, goal, gap, boundary), CLOSING)


def _with_boundary(goal: Goal, gap: Term, boundary: Term) -> Fact:
    sign = goal.scope.prove(ge(boundary))
    return restated(goal.written, sign, by_induction(goal.scope, goal.like(sub(gap, boundary))))


def _slopes(term: Term) -> dict[Term, Term]:
    """The coefficient of each member, norm, value and sum that a term is linear in, as written."""

    def leaves(part: Term) -> Iterator[Term]:
        if part.op in ("function", "sum") or any(arg.shape for arg in part.args):
            yield from [part] if indexed(part) else []
        else:
            yield from (leaf for arg in part.args for leaf in leaves(arg))

    name, found = variable("#leaf"), {}
    for leaf in leaves(term):
        rest, *slope = coefficients(replaced(term, {leaf: name}), name)
        if len(slope) == 1 and not depends(add(rest, *slope), name):
            found[leaf] = slope[0]
    return found


def _later(scope: Scope, body: Term, i: Term) -> Iterator[Term]:
    """The members that are also there one index earlier: in a summand, or in a bound on it."""
    own, bounds = _slopes(body), [body]
    for fact in scope.universals:
        index, _, _, part = range_in(fact.formula)
        for gap in filter(None, map(written_gap, conjuncts(substitute(part, {index: i})))):
            shared = ((own[x], slope) for x, slope in _slopes(gap).items() if x in own)
            bounds += [neg(mul(div(*pair), gap)) for pair in islice(shared, 1)]
    for slopes in map(_slopes, bounds):
        seen = set(map(normal, slopes))
        later = (x for x in slopes if normal(substitute(x, {i: sub(i, ONE)})) in seen)
        yield add(*(mul(slopes[x], x) for x in later if depends(x, i) and depends(slopes[x], i)))


def _distances(scope: Scope, body: Term, i: Term) -> Iterator[Term]:
    """For a regret: ‖x(i + 1) − u‖²/(2·step), where x moves by that step along one vector."""
    slopes = _slopes(body)
    weights = [slope for leaf, slope in slopes.items() if leaf.op in ("dot", "value")]
    fixed = sorted(x for x in named_values(body) if x.shape and not x.indices)
    rules = *(f.formula for f in scope.universals), *(r.equations[-1] for r in scope.recurrences)
    for rule in rules:
        index, _, _, part = range_in(rule)
        for equation in (each for each in conjuncts(part) if each.op == "matrix_eq"):
            new, moved = (substitute(side, {index: i}) for side in equation.args)
            if new.op != "matrix" or not new.indices:
                continue
            parts = summands(moved.args[-1] if moved.op in ("proj", "prox") else moved)
            old = normal(new.with_args(*new.sizes, sub(new.indices[0], ONE)))
            if parts.pop(next(iter(summands(old))), None) == ONE and len(parts) == 1:
                for weight, step, u in product(weights[:1], parts.values(), fixed):
                    scale = tidy(div(weight, mul(number(2), step)))
                    if depends(scale, i):
                        yield mul(scale, Term("norm2", matrix_sub(new, u)))


def _slacks(scope: Scope, body: Term, i: Term) -> Iterator[Term]:
    """As in Abel's inequality: the slack of a bound on the partial sums, times the last weight."""
    for fact in scope.universals:
        index, _, _, part = range_in(fact.formula)
        for _, slack in filter(None, map(relation, conjuncts(substitute(part, {index: i})))):
            for total in (each for each in atoms(slack) if each.op == "sum" and each.args[2] == i):
                member = substitute(total.args[3], {total.args[0]: i})
                if (weight := _slopes(body).get(member)) is not None:
                    yield mul(div(weight, coefficients(slack, total)[-1]), slack)
