"""What a recursion says of its two ends, where the goal is not that statement itself."""

from collections.abc import Iterator
from functools import partial
from itertools import islice, permutations, product

from certiform.verify.kernel.building import (
    MINUS_ONE,
    ONE,
    TRUE,
    ZERO,
    add,
    all_of,
    eq,
    from_on,
    ge,
    gt,
    le,
    mul,
    neg,
    number,
    power,
    sub,
)
from certiform.verify.kernel.normal import normal
from certiform.verify.kernel.outcomes import is_random
from certiform.verify.kernel.rules import Fact
from certiform.verify.kernel.substitution import apart
from certiform.verify.kernel.terms import Term
from certiform.verify.prover.engine.scope import Scope, restated
from certiform.verify.prover.laws import inference, sum_laws
from certiform.verify.prover.laws.deriving import M, N, X
from certiform.verify.prover.laws.range_laws import f
from certiform.verify.prover.numbers.atoms import has_op
from certiform.verify.prover.numbers.indices import shifts
from certiform.verify.prover.numbers.words import matrix_sub
from certiform.verify.review.derivation import ground
from certiform.verify.review.derivation.scopes import for_all, within
from certiform.verify.review.derivation.sums.algebra import Algebra
from certiform.verify.review.derivation.sums.induction import by_induction, up_to
from certiform.verify.review.derivation.sums.lines import Definitions, lines, matched
from certiform.verify.review.derivation.sums.shapes import (
    Span,
    at_index,
    averaged,
    excess,
    is_unknown,
    linear_in,
    names,
    parts_with,
    put,
    steps_of,
    summands,
    unscaled,
)
from certiform.verify.review.derivation.sums.steps import (
    INSIDE,
    ORDERED,
    SIDE_SHARE,
    by_equations,
    concluded,
    each_index,
    first_of,
    is_far,
)

MAX_RECURSIONS = 2
"""The nearest ones are tried."""


def with_positive_weights(scope: Scope, goal: Term) -> Scope:
    """Knowing that a sequence stays positive, if each step multiplies it, as Hedge's weights."""
    definitions = Definitions(scope.stated)
    own = names(goal).union(*(names(definitions.of(x) or x) for x in goal.subterms()))
    own = own.union(
        *(names(x.formula) for x in lines(scope.stated) if x.formula.args[0].value in own)
    )
    for claim in _positivity(scope, own):
        if claim not in scope.asked:
            scope = scope.asking(claim)
            fact = scope.recall(claim) or within(
                scope, SIDE_SHARE, partial(_at_each_step, scope, claim)
            )
            scope = scope.knowing(scope.remember(claim, fact)) if fact else scope
    return scope


def _positivity(scope: Scope, wanted: frozenset[str]) -> Iterator[Term]:
    """For each such sequence: that it is positive from its first step on, at any other index."""
    for counters, formula in lines(scope.stated):
        left, right = formula.args
        is_multiplied = formula.op == "eq" and left.op == "function" and right.op == "mul"
        for old, t in (
            product(right.args, counters) if is_multiplied and left.value in wanted else ()
        ):
            if t.sort == "integer" and old != left and put(old, t, add(t, ONE)) == put(left, t, t):
                starts = (matched(old, x.formula.args[0], counters) for x in lines(scope.stated))
                for first in islice((x[t] for x in starts if x and x[t].op == "number"), 1):
                    claim = from_on(t, first, gt(old))
                    for other in (x for x in counters if x != t and x.sort == "integer"):
                        claim = Term("forall", other, claim)
                    yield claim


def _at_each_step(scope: Scope, claim: Term) -> Fact:
    x, body = apart(claim, scope.symbols).args
    condition, body = body.args if body.op == "implies" else (TRUE, body)
    prove = (
        partial(_at_each_step, claim=body)
        if body.op == "forall"
        else partial(up_to, goal=body, n=x)
    )
    return restated(claim, for_all(scope, x, condition, prove))


def by_contraction(scope: Scope, goal: Term) -> Fact | None:
    """What is not negative and shrinks by a factor, whose sign a paper then need not know.

    Before: E(norm(x(n))^2) <= q^n*norm(x(0))^2
    After: E(norm(x(k + 1))^2) <= q*E(norm(x(k))^2)
    """
    op, term = excess(goal) or ("", ZERO)
    rest, powers = linear_in(term, lambda x: x.op == "pow" and x.args[1].free)
    if op != "ge" or len(powers) != 1 or len(steps := steps_of(rest)) != 1 or INSIDE in scope.asked:
        return None
    [(factor, initial)], [last], (base, length) = powers.items(), steps, next(iter(powers)).args
    i = scope.fresh("i", "integer", goal)
    size = neg(at_index(rest, last, i))
    if not all(map(is_unknown, summands(rest))) or ground.evident(scope, ge(base)):
        return None
    span, after = Span(normal(sub(last, length)), normal(sub(last, ONE))), put(size, i, add(i, ONE))
    scope = scope.asking(INSIDE, ORDERED)
    same = scope.prove(eq(sub(put(size, i, span.first), initial)))
    each = each_index(scope, i, span, all_of(le(after, mul(base, size)), ge(size), ge(after)))
    values = {f(i): size, X: base, M: span.first, N: span.last}
    law = concluded(scope, sum_laws.contraction_of_a_size(), values, each)
    return restated(goal, law, inference.multiple(factor, same))


def by_unrolling(scope: Scope, goal: Term) -> Fact | None:
    """Unrolls a premise's potential between two steps of the goal, which may drop a part of it.

    Before: a(n) <= q^n*(a(0) + b(0))
    After: a(n) + b(n) <= q^n*(a(0) + b(0)), and b(n) >= 0
    """

    def unrolled(lemma: Term) -> Fact | None:
        shown = by_induction(scope, lemma)
        return shown and scope.knowing(shown).asking(INSIDE, ORDERED).prove(goal)

    if INSIDE in scope.asked or not excess(goal):
        return None
    steps = steps_of(goal, of_ranges=False)
    spans = (Span(*ends) for ends in permutations(steps, 2) if is_far(scope, *ends))
    lemmas = (lemma for span in spans for lemma in _closed_forms(scope, goal, span))
    return first_of(scope, (partial(unrolled, x) for x in islice(lemmas, MAX_RECURSIONS)))


def _steps(scope: Scope, goal: Term, i: Term) -> Iterator[Term]:
    """The premises about a step from `i`, that share a name with the goal."""
    own = names(Definitions(scope.stated).unfolded(goal)) | names(goal)
    for counters, formula in lines(scope.stated):
        if [x.sort for x in counters] == ["integer"] and own & names(formula):
            offsets = shifts(formula, counters[0])
            if len(offsets) == 2:
                yield put(formula, counters[0], sub(i, number(offsets[0])))


def _closed_forms(scope: Scope, goal: Term, span: Span) -> Iterator[Term]:
    """Of each premise V(i + 1) <= q·V(i) + c, less some unknowns."""
    i, (first, last) = scope.fresh("i", "integer", goal), span
    for _, term in filter(None, map(excess, _steps(scope, goal, i))):
        algebra = Algebra(i)
        rest = algebra.read(averaged(term) if has_op(goal, "mean") or not is_random(goal) else term)
        step, moving = rest, algebra.moving(rest)
        for letter in (x for x in moving if algebra.predecessor(x) in moving):
            rest = algebra.without(rest, letter)
        potential = algebra.earlier(algebra.term(rest - step))
        before = algebra.read(potential)
        slopes = (
            (algebra.slope(rest, x), algebra.slope(before, x)) for x in algebra.unknowns(before)
        )
        if not (ratio := next((a / b for a, b in slopes if a and b), None)) or algebra.moving(
            ratio
        ):
            continue
        gain = algebra.steady(rest - ratio * before)
        start, end = put(potential, i, first), put(potential, i, last)
        if not ratio - algebra.field.one:
            yield le(end, add(start, mul(algebra.term(gain), sub(last, first))))
        else:
            limit = algebra.term(gain / (algebra.field.one - ratio))
            factor = power(algebra.term(ratio), normal(sub(last, first)))
            yield le(sub(end, limit), mul(factor, sub(start, limit)))


def by_displacement(scope: Scope, goal: Term) -> Fact | None:
    """An iterate is an earlier one plus the moves between them.

    Before: norm(x(n) - x(0)) <= c
    After: norm(-s*sum(g(i), i, 0, n - 1)) <= c
    """
    i = scope.fresh("i", "integer", goal)
    for gap in () if goal.op == "matrix_eq" else parts_with(goal, "matrix_add"):
        for early, late in permutations([x for x in parts_with(gap, "matrix") if x.indices], 2):
            is_gap = normal(gap) in map(normal, (matrix_sub(late, early), matrix_sub(early, late)))
            ends = early.indices[-1], late.indices[-1]
            if is_gap and early.value == late.value and is_far(scope, *ends):
                here = late.with_args(*late.args[:-1], i)
                for move in _moves(scope, here, i):
                    factor, vector = unscaled(move, i)
                    sign = ONE if normal(gap) == normal(matrix_sub(late, early)) else MINUS_ONE
                    whole = Span(ends[0], normal(sub(ends[1], ONE))).total(i, vector)
                    same = scope.prove(eq(gap, Term("scale", mul(sign, factor), whole)))
                    return by_equations(scope, goal, [same], Scope.prove)
    return None


def _moves(scope: Scope, here: Term, i: Term) -> Iterator[Term]:
    """What an update rule adds to the iterate at `i`."""
    after = normal(put(here, i, add(i, ONE)))
    for rule in _steps(scope, here, i):
        left, right = rule.args
        if normal(left) == after and right.op == "matrix_add" and here in right.args:
            others = [x for x in right.args if x != here]
            yield Term("matrix_add", *others) if others[1:] else others[0]
