"""Equations that bring a goal's ranges into the form in which they add up."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import combinations, permutations

from certiform.verify.kernel import rules
from certiform.verify.kernel.building import (
    ONE,
    ZERO,
    add,
    eq,
    exp,
    ge,
    gt,
    implies,
    log,
    mul,
    ne,
    number,
    sub,
)
from certiform.verify.kernel.normal import normal
from certiform.verify.kernel.operators import FOLDS, OPERATORS
from certiform.verify.kernel.rules import Fact, RefusedError
from certiform.verify.kernel.terms import Term
from certiform.verify.prover.engine import memoised
from certiform.verify.prover.engine.scope import Scope, restated
from certiform.verify.prover.engine.state import FAILURES
from certiform.verify.prover.laws import exp_log, matrix_laws, range_laws, sum_laws
from certiform.verify.prover.laws.deriving import J, M, N, R, X, Y, at
from certiform.verify.prover.laws.range_laws import EXTREMES, SCALAR_FOLDS, g, parts_of
from certiform.verify.prover.laws.vector_laws import U
from certiform.verify.prover.numbers.atoms import constant_gap, depends, has_op
from certiform.verify.review.derivation import ground
from certiform.verify.review.derivation.sums.lines import lines
from certiform.verify.review.derivation.sums.shapes import (
    Span,
    closed_parts,
    linear_in,
    linear_sums,
    member,
    names,
    parts_with,
    put,
    span_of,
)
from certiform.verify.review.derivation.sums.steps import (
    concluded,
    directly,
    each_index,
    each_term,
    required,
)

_OUTER = "opaque", "value", "norm2", "norm_in", "exp", "log", "pow", "abs"
"""What a sum may stand inside."""


def powers(scope: Scope, goal: Term) -> Iterator[Fact]:
    """Of two powers of one base, the higher by the lower.

    Before: q^(k + 1) <= q^k
    After: q*q^k <= q^k
    """
    found = [x for x in parts_with(goal, "pow", "matrix_power") if x.args[1].free]
    for high in found:
        base, exponent = high.args
        lower = (x for x in found if x.op == high.op and normal(x.args[0]) == normal(base))
        if any((constant_gap(exponent, x.args[1]) or 0) >= 1 for x in lower):
            with suppress(RefusedError):
                yield power_step(scope, base, normal(sub(exponent, ONE)), high)


def power_step(scope: Scope, base: Term, exponent: Term, high: Term) -> Fact:
    """`high` is the base times its power at the exponent."""
    low = high.with_args(base, exponent)
    if base.shape:
        begun = required(scope, ge(exponent))
        longer = at(
            range_laws.one_more(
                "matrix_product", base, exponent, ONE, scope.fresh("i", "integer", high)
            ),
            {},
            begun,
        )
        same = dict.fromkeys((matrix_laws.Q, U, matrix_laws.P), base)
        passes = at(matrix_laws.power_passes(), {**same, matrix_laws.T: exponent}, begun)
        flipped = rules.arithmetic(eq(high, Term("matrix_mul", low, base)), [longer], (), 0)
        return rules.arithmetic(eq(high, Term("matrix_mul", base, low)), [passes], [flipped], 0)
    if exponent.sort == "integer" and (known := ground.evident(scope, ge(exponent))):
        law = at("power-step", {X: base, N: exponent}, known)
    else:
        values = {X: base, Y: exponent}
        law = at(sum_laws.power_step_of_positive(), values, directly(scope, gt(base)))
    return restated(eq(high, mul(base, low)), law)


def last_terms(scope: Scope, goal: Term) -> Iterator[Fact]:
    """Of two ranges inside other operators, the longer by the shorter.

    Before: sqrt(sum(a(i), i, 1, t)) - sqrt(sum(a(i), i, 1, t - 1))
    After: sqrt(sum(a(i), i, 1, t - 1) + a(t)) - sqrt(sum(a(i), i, 1, t - 1))
    """
    found, outermost = parts_with(goal, *FOLDS), linear_sums(goal)
    for long, short in permutations(found, 2):
        index, first, last, body = long.args
        shorter = long.with_args(index, first, sub(last, ONE), body)
        if long not in outermost and long.op == short.op and normal(shorter) == normal(short):
            with suppress(RefusedError):
                law = range_laws.one_more(long.op, body, sub(last, ONE), first, index)
                joined = Term(OPERATORS[long.op].folds, short, member(long, last))
                yield restated(eq(long, joined), concluded(scope, law, {}))


def logs_of_products(scope: Scope, goal: Term) -> Iterator[Fact]:
    """The log of a product of positive factors, perhaps times a number, as a sum."""
    for atom in parts_with(goal, "log"):
        rest, products = linear_in(atom.args[0], lambda x: x.op == "product")
        for product, factor in products.items() if rest == ZERO and len(products) == 1 else ():
            with suppress(RefusedError):
                positive = each_term(scope, product, gt, directly)
                law = concluded(scope, sum_laws.log_of_a_product(), parts_of(product), positive)
                index, first, last, body = product.args
                value = add(log(factor), Term("sum", index, first, last, log(body)))
                apart = at(exp_log.log_of_product(), {X: factor, Y: product})
                yield restated(eq(atom, value), law, apart, directly(scope, gt(factor)))


def products_of_exps(scope: Scope, goal: Term) -> Iterator[Fact]:
    """Each as the exp of a sum, if the goal has one."""
    for product in parts_with(goal, "product") if has_op(goal, "sum") else ():
        index, first, last, body = product.args
        if body.op == "exp":
            total = Term("sum", index, first, last, body.args[0])
            law = concluded(scope, sum_laws.product_of_exps(), parts_of(total))
            yield restated(eq(product, exp(total)), law)


def single_terms(scope: Scope, goal: Term) -> Iterator[Fact]:
    """A sum over orthogonal vectors, times one of them, has one term.

    Before: sum(a(i)*dot(v(i), v(j)), i, 1, n)
    After: a(j)*dot(v(j), v(j))
    """
    for total in parts_with(goal, "sum") if has_op(goal, "matrix") else ():
        i = scope.fresh("i", "integer", total)
        body, span = member(total, i), span_of(total)
        vectors = [x for x in parts_with(body, "matrix") if x.indices]
        for moving, fixed in permutations(vectors, 2):
            place = fixed.indices[-1]
            is_other = not depends(fixed, i) and put(moving, i, place) == fixed
            if is_other and _has_orthogonality(scope, fixed):
                with suppress(RefusedError):
                    others = each_index(scope, i, span, implies(ne(i, place), eq(body)), _if_so)
                    law = concluded(
                        scope, sum_laws.single_term(), {**parts_of(total), J: place}, others
                    )
                    yield restated(eq(total, member(total, place)), law)
                break


def _has_orthogonality(scope: Scope, vector: Term) -> bool:
    products = (
        x.formula.args[0] for x in lines(scope.stated) if x.formula.op == "eq" and x.variables[1:]
    )
    return any(x.op in ("dot", "trace") and names(x) == names(vector) for x in products)


def _if_so(scope: Scope, goal: Term) -> Fact:
    condition, claim = goal.args
    return memoised.discharge(condition, directly(scope.assuming(condition), claim))


def known_values(scope: Scope, goal: Term) -> Iterator[Fact]:
    """A range inside another operator, if a premise equates it with another part of the goal."""
    parts, added = {normal(x) for x in closed_parts(goal)}, linear_sums(goal)
    inside = {normal(x): x for x in parts_with(goal, *SCALAR_FOLDS) if x not in added}
    for fact in (x for x in scope.stated if inside and x.formula.op == "eq"):
        left, right = fact.formula.args
        if normal(left) in inside and normal(right) in parts and not has_op(right, *FOLDS):
            yield restated(eq(inside.pop(normal(left)), right), fact)


def double_sums(scope: Scope, goal: Term) -> Iterator[Fact]:
    """A double sum in the other order, if the goal has another sum over its inner range.

    Before: sum(sum(a(i, j), j, 1, i), i, 1, n) <= sum(b(j), j, 1, n)
    After: sum(sum(a(i, j), i, j, n), j, 1, n) <= sum(b(j), j, 1, n)
    """
    sums = list(linear_sums(goal))
    for outer in (x for x in sums if x not in scope.asked):
        i = scope.fresh("i", "integer", goal)
        j, span = scope.fresh("j", "integer", goal, i), span_of(outer)
        rest, inner = linear_in(member(outer, i), lambda x: x.op == "sum")
        for total, factor in list(inner.items())[:1]:
            own, body = span_of(total), mul(factor, member(total, j))
            values = {sum_laws.table(i, j): body, M: span.first, N: span.last}
            if own.first == span.first and constant_gap(i, own.last) in (0, 1):
                lag = int(constant_gap(i, own.last) or 0)
                law = sum_laws.triangle_exchanged(lag)
                turned = span.total(j, Span(normal(add(j, number(lag))), span.last).total(i, body))
            elif own != span and (own in map(span_of, sums) or _is_bounded(scope, span, body)):
                law, turned = sum_laws.exchanged(), own.total(j, span.total(i, body))
                values |= {R: own.first, sum_laws.LAST: own.last}
            else:
                continue
            others = [mul(c, x) for x, c in inner.items() if x != total] + [rest] * (rest != ZERO)
            value = add(turned, *(span.total(i, each) for each in others))
            yield restated(eq(outer, value), concluded(scope, law, values))
            return


def _is_bounded(scope: Scope, span: Span, body: Term) -> bool:
    """Whether a premise is about a sum of such terms over the span."""
    sums = (x for line in lines(scope.stated) if line.variables for x in linear_sums(line.formula))
    return any(span_of(x) == span and names(x) == names(body) for x in sums)


def subranges(scope: Scope, goal: Term) -> Iterator[Fact]:
    """A sum in two parts, if the goal has another over the one part.

    Before: sum(a(i), i, 1, k) <= sum(a(i), i, 1, n)
    After: sum(a(i), i, 1, k) <= sum(a(i), i, 1, k) + sum(a(i), i, k + 1, n)
    """
    for whole, part in permutations(linear_sums(goal), 2):
        (first, last), own, (index, *_, body) = span_of(whole), span_of(part), whole.args
        cut = own.last if own.first == first else normal(sub(own.first, ONE))
        is_inside = own.first == first or own.last == last
        if is_inside and constant_gap(cut, last) is None and constant_gap(cut, first) is None:
            with suppress(RefusedError):
                law = concluded(scope, range_laws.split("sum"), {**parts_of(whole), R: cut})
                halves = Span(first, cut), Span(normal(add(cut, ONE)), last)
                yield restated(eq(whole, add(*(x.total(index, body) for x in halves))), law)
                return


def equal_terms(scope: Scope, goal: Term) -> Iterator[Fact]:
    """Of two products or extremes with equal terms, or two equal arguments with sums, the one.

    Before: exp(a(n) - a(0)) = exp(sum(a(i) - a(i - 1), i, 1, n))
    After: a(n) - a(0) = sum(a(i) - a(i - 1), i, 1, n)
    """
    for one, other in combinations(parts_with(goal, "product", *EXTREMES, *_OUTER), 2):
        is_alike = (one.op, one.value, len(one.args)) == (other.op, other.value, len(other.args))
        if not is_alike or (one.op == "pow" and goal.op != "eq"):
            continue
        pairs = [x for x in zip(one.args, other.args, strict=True) if normal(x[0]) != normal(x[1])]
        with suppress(*FAILURES):
            if one.op in FOLDS and span_of(one) == span_of(other) and normal(one) != normal(other):
                yield restated(eq(one, other), _congruent(scope, one, other))
                return
            if one.op in _OUTER and len(pairs) == 1 and has_op(same := eq(*pairs[0]), *FOLDS):
                yield scope.prove(same if has_op(pairs[0][0], *FOLDS) else eq(*pairs[0][::-1]))
                return


def _congruent(scope: Scope, one: Term, other: Term) -> Fact:
    i, span = scope.fresh("i", "integer", one, other), span_of(one)
    same = each_index(scope, i, span, eq(member(one, i), member(other, i)), directly)
    values = {**parts_of(one), g(other.args[0]): other.args[3]}
    return concluded(scope, range_laws.congruent(one.op), values, same)
