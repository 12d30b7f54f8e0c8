"""Derives a comparison with sums from one at each index, and one about the ends of the range."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from itertools import islice

from certiform.verify.kernel.building import ONE, ZERO, add, le, mul, neg, number, sub
from certiform.verify.kernel.normal import normal
from certiform.verify.kernel.rules import Fact, RefusedError
from certiform.verify.kernel.terms import Term
from certiform.verify.prover.engine.scope import Scope, restated
from certiform.verify.prover.laws import range_laws, sum_laws
from certiform.verify.prover.laws.deriving import C, M, N, R, at
from certiform.verify.prover.laws.range_laws import f, g, h
from certiform.verify.prover.numbers.atoms import constant_gap
from certiform.verify.prover.numbers.indices import patterns
from certiform.verify.review.derivation.scopes import within
from certiform.verify.review.derivation.sums.algebra import Algebra
from certiform.verify.review.derivation.sums.averaging import by_monotony
from certiform.verify.review.derivation.sums.plans import plans
from certiform.verify.review.derivation.sums.potentials import Plan, Sum, exact_plans
from certiform.verify.review.derivation.sums.shapes import (
    Span,
    excess,
    is_unknown,
    linear_in,
    member,
    put,
    span_of,
)
from certiform.verify.review.derivation.sums.steps import (
    INSIDE,
    ORDERED,
    concluded,
    each_index,
    first_of,
    required,
    unless_empty,
)

ORDER_SHARE = 0.5
"""Of the time left: the order of a sequence's terms may not be what the line uses."""


def by_summation(scope: Scope, goal: Term) -> Fact | None:
    """Termwise comparison, telescoping and summation by parts.

    Before: sum(gap(t), t, 1, T) <= d(1) + T*c
    After: gap(t) <= d(t) - d(t + 1) + c, and d(T + 1) >= 0
    """
    if not (found := excess(goal)):
        return None
    op, term = found
    _, sums = linear_in(term, lambda x: x.op == "sum")
    for span in dict.fromkeys(_longest(each, list(sums)) for each in sums):
        if span.holds(ZERO) not in scope.asked:
            prove = partial(_over, term=term, op=op, span=span)
            if fact := within(scope, 1, partial(unless_empty, scope, goal, span, prove)):
                return fact
    return None


def estimates(scope: Scope, total: Term) -> Iterator[Fact]:
    """The bounds on a sum that come from the premises about its terms."""
    i, span = scope.fresh("i", "integer", total), span_of(total)
    for side in neg, add:
        whole = Sum(ZERO, side(member(total, i)), i, span, is_equation=False)
        for plan in islice((x for x in exact_plans(scope, whole, []) if not is_unknown(x.kept)), 1):
            rest = neg(_least(whole, plan))
            inner = scope.asking(INSIDE, span.holds(ZERO))
            with suppress(RefusedError):
                yield _by_plan(inner, inner, whole._replace(rest=rest), "ge", plan)


def _is_near(span: Span, other: Span) -> bool:
    return all(constant_gap(*ends) is not None for ends in zip(span, other, strict=True))


def _longest(total: Term, sums: list[Term]) -> Span:
    """Of the ranges whose ends differ from its own by numbers."""
    own = span_of(total)
    near = (span for span in map(span_of, sums) if _is_near(span, own))
    return max(near, key=lambda span: constant_gap(span.length, own.length) or 0)


def _over(scope: Scope, goal: Term, term: Term, op: str, span: Span) -> Fact:
    index = scope.fresh("i", "integer", goal)
    rest, sums = linear_in(term, lambda x: x.op == "sum" and _is_near(span_of(x), span))
    totals = [Term("sum", index, *span_of(x), mul(c, member(x, index))) for x, c in sums.items()]
    totals, laws = _shifted(totals, span)
    firsts, lasts = zip(*map(span_of, totals), strict=True)
    common = Span(max(firsts, key=_from(span.first)), min(lasts, key=_from(span.last)))
    for total in totals:
        outside, known = _peeled(scope, total, common)
        rest, laws = add(rest, *outside), laws + known
    whole = Sum(rest, add(*(total.args[3] for total in totals)), index, common, op == "eq")
    scope = scope.asking(INSIDE)
    ends = scope.asking(span.holds(ZERO), common.holds(ZERO), ORDERED)
    attempts = (
        partial(_by_plan, scope, ends, whole, op, x) for x in _distinct(plans(scope, whole))
    )
    if fact := first_of(scope, attempts):
        return restated(goal, fact, *laws)
    raise RefusedError("the terms are not found to add up")


def _from(end: Term) -> Callable[[Term], int]:
    return lambda other: int(constant_gap(other, end) or 0)


def _distinct(found: Iterator[Plan]) -> Iterator[Plan]:
    seen = set()
    for plan in found:
        if (key := (*map(normal, plan[:3]), plan.skips_first)) not in seen:
            seen.add(key)
            yield plan


def _shifted(totals: list[Term], span: Span) -> tuple[list[Term], list[Fact]]:
    """Each sum counted so that it starts or ends with the longest, whichever cancels more."""
    algebra, done, laws = Algebra(totals[0].args[0]), list[Term](), list[Fact]()

    def size(option: tuple[Term, list[Fact]]) -> tuple[int, int]:
        both = algebra.read(add(*(each.args[3] for each in (*done, option[0]))))
        return len(algebra.moving(both)), both.size[0]

    is_reversed = any(map(_runs_back, totals))
    for total in sorted(totals, key=lambda each: span_of(each) != span):
        options = list(_recounted(total, span, is_reversed and bool(done)))
        moved, known = min(options, key=size) if options[1:] else options[0]
        done.append(moved)
        laws += known
    return done, laws


def _runs_back(total: Term) -> bool:
    return any(each.sign < 0 for each in patterns(total.args[3], total.args[0]))


def _recounted(total: Term, span: Span, reflects: bool) -> Iterator[tuple[Term, list[Fact]]]:
    """The same sum with an end of the span, and the law that says so."""
    index, own, values = total.args[0], span_of(total), range_laws.parts_of(total)
    for shift in sorted({_from(a)(b) for a, b in zip(own, span, strict=True)}, key=abs):
        moved = Span(*(normal(add(end, number(shift))) for end in own))
        laws = [at(range_laws.shifted("sum"), values | {R: number(shift)})] if shift else []
        yield moved.total(index, member(total, sub(index, number(shift)))), laws
    for pivot in (add(own.first, span.last), add(own.last, span.first)) if reflects else ():
        moved = Span(*(normal(sub(pivot, end)) for end in reversed(own)))
        law = at(range_laws.reflected("sum"), values | {R: pivot})
        yield moved.total(index, member(total, sub(pivot, index))), [law]


def _peeled(scope: Scope, total: Term, common: Span) -> tuple[list[Term], list[Fact]]:
    """The terms of a sum that lie outside a range, and the laws that say so."""
    first, last = own = span_of(total)
    if own == common:
        return [], []
    before = [add(first, number(k)) for k in range(_from(first)(common.first))]
    after = [add(common.last, number(k + 1)) for k in range(_from(common.last)(last))]
    split, values = range_laws.split("sum"), range_laws.parts_of(total)
    laws = [
        required(scope, le(sub(common.first, ONE), common.last)),
        at(split, {**values, R: common.last}),
        at(split, {**values, R: sub(common.first, ONE), N: common.last}),
    ]
    return [member(total, place) for place in before + after], laws


def _by_plan(scope: Scope, outer: Scope, whole: Sum, op: str, plan: Plan) -> Fact:
    """`whole`, in the form `op`. The subgoal about the ends is proved in the `outer` scope."""
    rest, summand, index, span, _ = whole
    wanted, laws = Term(op, add(rest, span.total(index, summand)), ZERO), list[Fact]()
    if plan.skips_first:
        later = Span(normal(add(span.first, ONE)), span.last)
        outside, laws = _peeled(scope, span.total(index, summand), later)
        rest, span, outer = add(rest, *outside), later, outer.asking(later.holds(ZERO))
    potential, steady, kept, _ = plan

    ends = outer.prove(Term(op, _total(rest, _least(whole._replace(span=span), plan)), ZERO))
    each_op = "eq" if op == "eq" else "ge"
    taken = _total(put(potential, index, add(index, ONE)), neg(potential), steady, kept)
    step = Term(each_op, _total(summand, neg(taken)), ZERO)
    if normal(potential) == normal(steady) == ZERO:  # Then the range may run backwards.
        law, values = range_laws.keeps("sum", each_op, ZERO), {f(index): step.args[0]}
    else:
        law = sum_laws.by_potential(each_op)
        values = {f(index): summand, g(index): potential, h(index): kept, C: steady}
    steps = each_index(scope, index, span, step, _at_an_index)
    added = concluded(scope, law, values | {M: span.first, N: span.last}, steps)
    return restated(wanted, added, ends, *laws)


def _at_an_index(scope: Scope, goal: Term) -> Fact:
    """A term that is compared with one at an end of the range needs the steps between them."""
    ordered = within(scope, ORDER_SHARE, partial(by_monotony, scope, goal))
    return ordered or scope.asking(ORDERED).prove(goal)


def _least(whole: Sum, plan: Plan) -> Term:
    """What the sum comes to, at the least."""
    span, (potential, steady, kept, _) = whole.span, plan
    start, end = (put(potential, whole.counter, x) for x in (span.first, add(span.last, ONE)))
    return _total(end, neg(start), mul(steady, span.length), span.total(whole.counter, kept))


def _total(*terms: Term) -> Term:
    """Without the unknowns that cancel, of which the premises need not be asked."""
    rest, parts = linear_in(add(*terms), is_unknown)
    alike: dict[Term, list[Term]] = {}
    for atom, coefficient in parts.items():
        alike.setdefault(normal(atom), []).append(mul(coefficient, atom))
    groups = (rest, *(add(*each) for each in alike.values()))
    return add(*(group for group in groups if normal(group) != ZERO))
