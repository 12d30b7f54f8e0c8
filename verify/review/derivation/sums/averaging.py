"""Puts an average in the place of a term that it bounds, and orders a monotone sequence's terms."""

from collections.abc import Callable, Iterator
from functools import cache, partial
from itertools import permutations

from certiform.verify.kernel.building import (
    MINUS_ONE,
    ONE,
    ZERO,
    add,
    all_of,
    div,
    ge,
    gt,
    le,
    mul,
    neg,
    number,
    sub,
)
from certiform.verify.kernel.normal import normal
from certiform.verify.kernel.operators import FOLDS
from certiform.verify.kernel.rules import Fact
from certiform.verify.kernel.terms import Term
from certiform.verify.prover.engine.scope import Scope, restated
from certiform.verify.prover.laws import range_laws, sum_laws
from certiform.verify.prover.laws.deriving import A, B, C, J, M, N, X, Y, at
from certiform.verify.prover.numbers.atoms import constant_gap, depends, has_op, variables
from certiform.verify.review.derivation import ground
from certiform.verify.review.derivation.scopes import within
from certiform.verify.review.derivation.sums import jensen
from certiform.verify.review.derivation.sums.jensen import Bound
from certiform.verify.review.derivation.sums.lines import Definitions, has_recursion, lines
from certiform.verify.review.derivation.sums.shapes import (
    Span,
    at_index,
    excess,
    is_unknown,
    linear_in,
    linear_sums,
    member,
    parts_with,
    put,
    span_of,
    steps_of,
)
from certiform.verify.review.derivation.sums.steps import (
    INSIDE,
    ORDERED,
    SIDE_SHARE,
    concluded,
    directly,
    each_index,
    first_of,
    is_far,
    unless_empty,
    weighted_total,
)


def by_jensen(scope: Scope, goal: Term) -> Fact | None:
    """A convex function, a square or a norm, at an average or a sum."""
    definitions = Definitions(scope.stated)
    terms = (linear_in(total.args[3], is_unknown)[1] for total in linear_sums(goal))
    summed = {_curve(x) for atoms in terms for x in atoms}

    def side(atom: Term) -> int:
        if (meaning := definitions.of(atom)) and has_op(atom, "sum") == has_op(meaning, "sum"):
            return 0
        named = (definitions.of(x) for x in atom.subterms() if x.op == "matrix")
        if any(x and has_op(x, "matrix_sum") for x in (atom, *named)):
            return jensen.side_of(atom)
        is_likely = _curve(atom) in summed or atom.op == "mean"
        return jensen.side_of(atom) if is_likely and has_op(atom, "sum") else 0

    return _by_bounds(scope, goal, side, partial(jensen.bounds, scope))


def _curve(atom: Term) -> tuple[object, ...]:
    return atom.op, *atom.args[1:2]


def by_averaging(scope: Scope, goal: Term) -> Fact | None:
    """The least term is at most any average of the terms, and the greatest at least.

    Before: min(gap(k), k, 1, n) <= c/n
    After: sum(gap(k), k, 1, n)/n <= c/n
    """
    if INSIDE in scope.asked:
        return None
    sides = {"range_min": 1, "range_max": -1}
    return _by_bounds(scope, goal, lambda x: sides.get(x.op, 0), partial(_averages, scope, goal))


def by_last_iterate(scope: Scope, goal: Term) -> Fact | None:
    """The last term of a falling sequence is at most any average of the terms."""

    @cache
    def falls(atom: Term) -> bool:
        if not (last := _horizon(scope, goal, atom)):
            return False
        before = normal(sub(last, ONE))
        step = le(atom, at_index(atom, last, before))
        inner = scope.asking(INSIDE, ORDERED).assuming(ge(before, ONE))
        return bool(within(scope, SIDE_SHARE, partial(inner.prove, step)))

    if INSIDE in scope.asked:
        return None
    return _by_bounds(scope, goal, falls, partial(_averages, scope, goal))


def _by_bounds(
    scope: Scope,
    goal: Term,
    side_of: Callable[[Term], int],
    bounds: Callable[[Term], Iterator[Bound]],
) -> Fact | None:
    """Replaces an atom by a bound: an upper one if its side is 1, a lower one if it is -1."""
    op, term = excess(goal) or ("eq", ZERO)
    _, atoms = linear_in(term, lambda x: x.op != "sum" and x not in scope.asked and side_of(x))

    def bounded(atom: Term, sign: Fact, bound: Bound, scope: Scope, _: Term) -> Fact:
        inner, rest = scope.asking(atom, INSIDE), linear_in(term, lambda x: x == atom)[0]
        side, positive = number(int(side_of(atom))), directly(scope, gt(bound.weight))
        average = bound.total if bound.weight == ONE else div(bound.total, bound.weight)
        wanted = ge(mul(side, sub(bound.total, mul(bound.weight, atom))))
        others = inner.prove(Term(op, add(rest, mul(atoms[atom], average)), ZERO))
        values = {A: rest, B: mul(side, bound.total), C: sign.formula.args[0]}
        law = at(sum_laws.below_average(op), values | {X: mul(side, atom), Y: bound.weight})
        return restated(goal, law, positive, sign, others, bound.prove(inner, wanted))

    def attempts() -> Iterator[Callable[[], Fact]]:
        for atom in () if op == "eq" else atoms:
            if sign := ground.from_premises(scope, ge(mul(number(-side_of(atom)), atoms[atom]))):
                for bound in bounds(atom):
                    prove = partial(bounded, atom, sign, bound)
                    yield partial(unless_empty, scope, goal, bound.span, prove)

    return first_of(scope, attempts())


def _horizon(scope: Scope, goal: Term, atom: Term) -> Term | None:
    """The one index of an atom that a premise takes a step on, if the goal counts up to it."""
    own = steps_of(atom)
    if len(own) != 1 or len(variables(own[0])) != 1 or has_op(atom, *FOLDS):
        return None
    [n], rest = variables(own[0]), linear_in(sub(*goal.args), lambda x: x == atom)[0]
    is_alone = not any(depends(step, n) for step in steps_of(rest, of_ranges=False))
    counts = depends(rest, n) and n.symbol not in scope.bound
    return own[0] if is_alone and counts and has_recursion(scope, atom) else None


def _averages(scope: Scope, goal: Term, atom: Term) -> Iterator[Bound]:
    """With the weights whose sum the goal divides by, and with equal ones."""
    i = scope.fresh("i", "integer", goal)
    if last := _horizon(scope, goal, atom):
        formulas = goal, *(line.formula for line in lines(scope.stated))
        spans = (span_of(x) for formula in formulas for x in parts_with(formula, "sum"))
        span = next((x for x in spans if constant_gap(last, x.last) in (0, 1)), Span(ONE, last))
        term = put(at_index(atom, last, i), i, add(i, sub(last, span.last)))
    else:
        span, term = span_of(atom), member(atom, i)
    below = (x.args[0] for x in parts_with(goal, "pow") if x.args[1] == MINUS_ONE)
    weights = [x for each in below for x in parts_with(each, "sum") if span_of(x) == span]
    gap = sub(atom, term) if atom.op == "range_max" else sub(term, atom)

    def beyond(inner: Scope, wanted: Term) -> Fact:
        if last:
            return by_monotony(inner, wanted) or inner.prove(wanted)
        values = {**range_laws.parts_of(atom), J: i}
        return restated(wanted, concluded(inner, range_laws.beyond_each_term(atom.op), values))

    def added(weight: Term, inner: Scope, wanted: Term) -> Fact:
        return restated(wanted, *weighted_total(inner, i, span, weight, gap, beyond))

    for weight, total in (*((member(x, i), x) for x in weights[:1]), (ONE, span.length)):
        yield Bound(span.total(i, mul(weight, term)), total, span, partial(added, weight))


def by_monotony(scope: Scope, goal: Term) -> Fact | None:
    """Orders the terms of a sequence by its steps between them.

    Before: f(x(n)) <= f(x(k)), where k <= n
    After: f(x(i + 1)) <= f(x(i)), where k <= i < n
    """
    i = scope.fresh("i", "integer", goal)
    if ORDERED in scope.asked or goal.op in ("eq", "matrix_eq"):
        return None
    families = _families(goal, i)
    stated = _families(all_of(*(x.formula for x in lines(scope.stated) if not x.variables)), i)

    def falls(family: Term, early: Term, late: Term) -> Fact:
        span = Span(early, normal(sub(late, ONE)))
        step = le(put(family, i, add(i, ONE)), family)
        steps = each_index(scope.asking(ORDERED, INSIDE), i, span, step)
        values = {range_laws.f(i): family, M: span.first, N: span.last}
        law = concluded(scope, sum_laws.falling(), values, steps)
        return restated(le(put(family, i, late), put(family, i, early)), law)

    def ordered(family: Term, pairs: list[tuple[Term, Term]]) -> Fact:
        inner = scope.knowing(*(falls(family, *each) for each in pairs)).asking(ORDERED)
        signs = (ground.evident(inner, gt(x)) for x in parts_with(goal, "function"))
        return inner.knowing(*filter(None, signs)).prove(goal)

    def attempts() -> Iterator[Callable[[], Fact]]:
        for family, own in families.items():
            others = stated.get(family, []) if family.op == "function" else []
            pairs = [x for x in permutations(dict.fromkeys(own + others), 2) if set(x) & set(own)]
            if (
                pairs
                and has_recursion(scope, family)
                and (pairs := [x for x in pairs if is_far(scope, *x)])
            ):
                yield from (partial(ordered, each, pairs) for each in (family, neg(family)))

    return first_of(scope, attempts()) if families else None


def _families(formula: Term, i: Term) -> dict[Term, list[Term]]:
    """Its sequences of numbers as terms in `i`, each with the places where it is taken."""
    found: dict[Term, list[Term]] = {}
    for atom in parts_with(formula, "function", "value", "mean", "norm2", "norm_in", "opaque"):
        if len(own := steps_of(atom)) == 1:
            found.setdefault(at_index(atom, own[0], i), []).extend(own)
    return found
