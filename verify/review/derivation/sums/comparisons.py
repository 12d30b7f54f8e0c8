"""What holds of a range as a whole: its sign, its extremes, and how it compares with another."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import chain, combinations, permutations

from certiform.verify.kernel.building import ONE, ZERO, add, all_of, between, ge, gt, le, mul, power
from certiform.verify.kernel.normal import normal
from certiform.verify.kernel.rules import Fact, RefusedError
from certiform.verify.kernel.terms import Term
from certiform.verify.prover.engine.scope import Scope, restated
from certiform.verify.prover.laws import mean_laws, range_laws, sum_laws
from certiform.verify.prover.laws.deriving import A, C, J, M, N
from certiform.verify.prover.laws.range_laws import EXTREMES, SCALAR_FOLDS, f, g, h, parts_of
from certiform.verify.prover.laws.vector_laws import norm_positive
from certiform.verify.prover.numbers.atoms import all_atoms, depends, has_op, variables
from certiform.verify.prover.numbers.words import matrix_sub
from certiform.verify.review.derivation import ground
from certiform.verify.review.derivation.sums.lines import Definitions
from certiform.verify.review.derivation.sums.shapes import (
    closed_parts,
    excess,
    is_unknown,
    linear_in,
    linear_sums,
    member,
    names,
    parts_with,
    span_of,
    steps_of,
)
from certiform.verify.review.derivation.sums.steps import (
    concluded,
    directly,
    each_index,
    each_term,
    first_of,
    required,
)
from certiform.verify.review.derivation.sums.summation import estimates


def with_signs(scope: Scope, goal: Term) -> Scope:
    """Knowing the sign of each range, or name for one, that is a factor or under a power or log."""
    products = (x.args for x in parts_with(goal, "mul") if sum(map(is_unknown, x.args)) > 1)
    curved = (x.args[0] for x in parts_with(goal, "pow", "log"))
    added = linear_sums(goal)
    factors = [x for x in chain(*products, parts_with(goal, "product")) if x not in added]
    factors += [x for each in (*curved, *added.values()) for x in closed_parts(each)]
    definitions, facts, asked = Definitions(scope.stated), list[Fact](), []
    for term in dict.fromkeys(factors):
        fold = term if term.op in SCALAR_FOLDS else definitions.of(term)
        if fold and fold.op in SCALAR_FOLDS and gt(term) not in scope.asked:
            asked.append(gt(term))
            for sign in _sign(scope, fold):
                named = Term(sign.formula.op, term, ZERO)
                facts += filter(None, [ground.from_premises(scope.knowing(sign), named)])
    return scope.knowing(*facts).asking(*asked) if asked else scope


def _sign(scope: Scope, fold: Term) -> list[Fact]:
    for op in ("gt", "ge")[not ground.evident(scope, le(*span_of(fold))) :]:
        with suppress(RefusedError):
            each = each_term(scope, fold, lambda x, op=op: Term(op, x, ZERO), required)  # type: ignore[misc]
            return [concluded(scope, range_laws.keeps(fold.op, op, ZERO), parts_of(fold), each)]
    return []


def by_attainment(scope: Scope, goal: Term) -> Fact | None:
    """An extreme is one of the terms.

    Before: max(a(i), i, 1, n) <= c
    After: a(i) <= c, where 1 <= i <= n
    """
    op, term = excess(goal) or ("eq", ZERO)
    if op == "eq":
        is_split = linear_in(term, lambda x: x.op in EXTREMES)[1]
        return restated(goal, *(scope.prove(x(*goal.args)) for x in (le, ge))) if is_split else None

    def attained(extreme: Term, factor: Term) -> Fact:
        rest = linear_in(term, lambda x: x == extreme)[0]
        each = each_term(
            scope, extreme, lambda x: Term(op, add(rest, mul(factor, x)), ZERO), Scope.prove
        )
        values = {**parts_of(extreme), A: rest, C: factor}
        return restated(goal, concluded(scope, sum_laws.attained(extreme.op, op), values, each))

    _, extremes = linear_in(term, lambda x: x.op in EXTREMES)
    adverse = (
        (x, c)
        for x, c in extremes.items()
        if ground.evident(scope, (ge if x.op == "range_min" else le)(c))
    )
    return first_of(scope, (partial(attained, *each) for each in adverse))


def by_comparison(scope: Scope, goal: Term) -> Fact | None:
    """A range beside one of its terms or another range, and Cauchy and Schwarz's inequality."""
    folds, added = parts_with(goal, *SCALAR_FOLDS), linear_sums(goal)
    facts = [fact for fold in folds for fact in _beside_terms(scope, goal, fold)]
    inside = [fold for fold in folds if fold not in added]
    for one, other in () if goal.op == "eq" else permutations(inside, 2):
        if one.op == other.op and span_of(one) == span_of(other):
            with suppress(RefusedError):
                facts.append(_ordered(scope, one, other))
    facts += (
        fact for x in inside if x.op == "sum" and is_unknown(x) for fact in estimates(scope, x)
    )
    facts += _between_centres(scope, list(added))
    facts += _cauchy_schwarz(scope, goal)
    is_signed = any(gt(fold) in scope.asked for fold in inside) and not added
    return ground.from_premises(scope.knowing(*facts), goal) if facts or is_signed else None


def _beside_terms(scope: Scope, goal: Term, fold: Term) -> Iterator[Fact]:
    if fold.op == "product":
        return
    arbitrary = (x for x in variables(goal) if x.symbol in scope.bound and x.sort == "integer")
    for place in dict.fromkeys((*steps_of(goal, of_ranges=False), *arbitrary)):
        is_there = fold.op != "sum" or _has_term(goal, fold, place)
        if is_there and ground.evident(scope, span_of(fold).holds(place)):
            with suppress(RefusedError):
                given = [each_term(scope, fold, ge, directly)] if fold.op == "sum" else []
                law = "sum-exceeds-term" if given else range_laws.beyond_each_term(fold.op)
                yield concluded(scope, law, {**parts_of(fold), J: place}, *given)


def _has_term(goal: Term, total: Term, place: Term) -> bool:
    """Whether the goal has a term of the sum; and no other unknown, if it adds that sum."""
    own = {x for x in all_atoms(member(total, place)) if is_unknown(x)}
    others = [x for x in all_atoms(goal) if is_unknown(x) and x.op != "sum"]
    return own.issubset(others) and (total not in linear_sums(goal) or len(own) == len(others))


def _ordered(scope: Scope, less: Term, more: Term) -> Fact:
    if less.op in EXTREMES:
        return scope.prove(le(less, more))
    i = scope.fresh("i", "integer", less, more)
    values = {**parts_of(less), g(more.args[0]): more.args[3]}
    terms, is_sum = (member(less, i), member(more, i)), less.op == "sum"
    wanted = le(*terms) if is_sum else between(ZERO, *terms)
    each = each_index(scope, i, span_of(less), wanted, directly)
    return concluded(scope, "sum-termwise" if is_sum else sum_laws.ordered_products(), values, each)


def _between_centres(scope: Scope, sums: list[Term]) -> Iterator[Fact]:
    """Two sums of squared distances, one from the average, differ by a square."""
    i, definitions = scope.fresh("i", "integer", *sums), Definitions(scope.stated)
    squares = [x.args[0] for total in sums if (x := member(total, i)).op == "norm2"]
    for one, other in combinations(squares, 2):
        gap = normal(matrix_sub(one, other))
        meanings = (definitions.of(x) or x for x in parts_with(gap, "matrix", "matrix_sum"))
        if not depends(gap, i) and any(has_op(x, "matrix_sum") for x in meanings):
            yield norm_positive(gap)


def _cauchy_schwarz(scope: Scope, goal: Term) -> Iterator[Fact]:
    """For a sum that is squared, or beside roots of sums, whose terms have h² ≤ f·g. g may be 1."""
    i, sums, powers = (
        scope.fresh("i", "integer", goal),
        parts_with(goal, "sum"),
        parts_with(goal, "pow"),
    )
    squared, rooted = (
        {x for each in powers if each.args[1].value == k for x in parts_with(each, "sum")}
        for k in (2, 1 / 2)
    )
    for total in (x for x in sums if x not in rooted):
        span, mixed = span_of(total), member(total, i)
        beside = (x for x in sums if x != total and (total in squared or x in rooted))
        others = [member(x, i) for x in beside if span_of(x) == span]
        for one, other in combinations(dict.fromkeys([*others, ONE]), 2):
            if names(add(one, other)) == names(mixed):
                with suppress(RefusedError):
                    given = all_of(le(power(mixed, 2), mul(one, other)), ge(one), ge(other))
                    each = each_index(scope, i, span, given, directly)
                    values = {f(i): one, g(i): other, h(i): mixed, M: span.first, N: span.last}
                    yield concluded(scope, mean_laws.cauchy_schwarz_for_sums(), values, each)
                    return
