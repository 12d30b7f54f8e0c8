"""The few kernel steps that every method on ranges takes."""

from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache

from certiform.verify.kernel import rules
from certiform.verify.kernel.building import (
    MINUS_ONE,
    ONE,
    ZERO,
    eq,
    ge,
    le,
    lt,
    mul,
    ne,
    sub,
    variable,
)
from certiform.verify.kernel.normal import normal
from certiform.verify.kernel.rules import Fact, RefusedError
from certiform.verify.kernel.terms import Term
from certiform.verify.prover.engine import memoised
from certiform.verify.prover.engine.scope import Method, Scope, restated
from certiform.verify.prover.laws import inference, range_laws
from certiform.verify.prover.laws.deriving import M, N, at
from certiform.verify.prover.numbers.atoms import constant_gap, depends, variables
from certiform.verify.review.derivation import ground
from certiform.verify.review.derivation.scopes import for_all, granted, within
from certiform.verify.review.derivation.sums.lines import Definitions
from certiform.verify.review.derivation.sums.shapes import (
    Span,
    closed_parts,
    exchanged,
    linear_in,
    member,
    parts_with,
    span_of,
)

ATTEMPT_SHARE = 0.9
"""Of the time left. The first attempt is mostly right, and a wrong one mostly fails early."""
SIDE_SHARE = 0.3
"""Of the time left, for a fact that the goal may turn out not to need."""
ORDERED = variable("ordered")
"""Among what a scope has `asked`, this ends the search for monotone sequences."""
INSIDE = variable("inside a range")
"""Among what a scope has `asked`, this marks a part of a sum's or an induction's proof."""


def required(scope: Scope, condition: Term) -> Fact:
    """A range or a sign that follows at a glance."""
    if fact := ground.evident(scope, condition):
        return fact
    raise RefusedError("a condition is not evident")


def is_far(scope: Scope, early: Term, late: Term) -> bool:
    """Whether one index is after the other, by more than a number can say."""
    return constant_gap(early, late) is None and bool(ground.evident(scope, le(early, late)))


def directly(scope: Scope, goal: Term) -> Fact:
    """From the premises, with no method on ranges."""
    if goal.op == "and":
        return restated(goal, *(directly(scope, part) for part in goal.args))
    if fact := ground.from_premises(scope, goal):
        return restated(goal, fact)
    raise RefusedError("it does not follow from the premises")


def each_index(scope: Scope, i: Term, span: Span, body: Term, prove: Method = Scope.prove) -> Fact:
    """For each `i` in the span: the body."""
    return for_all(scope, i, span.holds(i), lambda inner: prove(inner, body))


def each_term(scope: Scope, fold: Term, says: Callable[[Term], Term], prove: Method) -> Fact:
    """What `says` says of each term of a sum, or of the like."""
    i = scope.fresh("i", "integer", fold, says(ZERO))
    return each_index(scope, i, span_of(fold), says(member(fold, i)), prove)


def weighted_total(
    scope: Scope, i: Term, span: Span, weight: Term, gap: Term, prove: Method
) -> list[Fact]:
    """That Σ weight·gap ≥ 0, where `prove` shows each gap ≥ 0; and what a sum of ones counts."""

    def product(inner: Scope) -> Fact:
        return inference.product(directly(inner, ge(weight)), prove(inner, ge(gap)))

    ends, each = {M: span.first, N: span.last}, for_all(scope, i, span.holds(i), product)
    law = range_laws.keeps("sum", "ge", ZERO)
    facts = [concluded(scope, law, ends | {range_laws.f(i): mul(weight, gap)}, each)]
    if weight == ONE:
        count = concluded(scope, range_laws.counted(), ends)
        steady = linear_in(normal(gap), lambda x: depends(x, i))[0]
        facts.append(inference.multiple(steady, restated(eq(sub(*count.formula.args)), count)))
    return facts


def concluded(scope: Scope, law: Fact | str, values: dict[Term, Term], *given: Fact) -> Fact:
    """The conclusion of an instance of a law, whose other conditions are evident."""
    fact = at(law, values)
    if fact.formula.op != "implies":
        return fact
    condition, shown = fact.formula.args[0], {normal(each.formula) for each in given}
    parts = condition.args if condition.op == "and" else [condition]
    others = [required(scope, part) for part in parts if normal(part) not in shown]
    return memoised.detach(fact, restated(condition, *given, *others))


def by_equations(scope: Scope, goal: Term, equations: Sequence[Fact], prove: Method) -> Fact:
    """Prove the goal with each equation's right side in place of its left, as it is written."""
    sides = {each.formula.args[0]: each.formula.args[1] for each in equations}
    if (simpler := exchanged(goal, sides)) == goal:
        raise RefusedError("the equations change nothing")
    shown = restated(simpler) if normal(simpler) == Term("and") else prove(scope, simpler)
    olds, news = ([_name(f"{age} {k}", x) for k, x in enumerate(sides)] for age in ("old", "new"))
    shape = exchanged(goal, dict(zip(sides, olds, strict=True)))
    values = dict(zip(olds + news, [*sides, *sides.values()], strict=True))
    law = rules.instance(_leibniz(shape, tuple(olds), tuple(news)), values)
    return restated(goal, law, shown, *equations)


def _name(name: str, like: Term) -> Term:
    return Term("matrix", *like.shape, value=name) if like.shape else variable(name, like.sort)


@lru_cache(maxsize=1_000)
def _leibniz(formula: Term, olds: tuple[Term, ...], news: tuple[Term, ...]) -> Fact:
    """Equals may replace equals."""
    given = [memoised.assume(eq(*pair)) for pair in zip(olds, news, strict=True)]
    renamed = memoised.assume(exchanged(formula, dict(zip(olds, news, strict=True))))
    fact = rules.arithmetic(formula, [renamed], given, 0)
    for each in (renamed, *given):
        fact = rules.discharge(each.formula, fact)
    return fact


def unless_empty(scope: Scope, goal: Term, span: Span, prove: Method) -> Fact:
    """A goal by `prove` where the span has an index, and with no terms where it has none."""
    has_terms = le(*span)
    if ground.evident(scope, has_terms):
        return prove(scope, goal)
    shown = prove(scope.assuming(has_terms), goal)
    if has_terms not in shown.assumptions:
        return shown
    is_empty = lt(span.last, span.first)
    inner = scope.assuming(is_empty)
    other = _by_a_denominator(inner, goal, span) or _with_no_terms(inner, goal, span)
    return restated(goal, memoised.discharge(has_terms, shown), memoised.discharge(is_empty, other))


def _by_a_denominator(scope: Scope, goal: Term, span: Span) -> Fact | None:
    """The span has terms, if the goal has a name that divides by its length, as η(T) = 1/√T."""
    for premise in scope.stated:
        for meaning in filter(None, map(Definitions((premise,)).of, closed_parts(goal))):
            for below in (x.args[0] for x in parts_with(meaning, "pow") if x.args[1] == MINUS_ONE):
                if below.free & span.last.free and (zero := ground.evident(scope, eq(below))):
                    return restated(goal, premise, zero, granted(ne(below)))
    return None


def _with_no_terms(scope: Scope, goal: Term, span: Span) -> Fact:
    for n in (n for n in variables(goal) if constant_gap(span.last, n) is not None):
        if known := ground.evident(scope, eq(n, normal(sub(n, span.length)))):
            return by_equations(scope, goal, [known], written_out)
    return written_out(scope, goal)


def written_out(scope: Scope, goal: Term) -> Fact:
    """With each sum or product that has no terms replaced by its value."""
    equations = []
    for fold in parts_with(goal, "sum", "product", "matrix_sum"):
        index, first, last, body = fold.args
        if known := ground.evident(scope, lt(last, first)):
            law = memoised.detach(range_laws.empty(fold.op, body, last, first, index), known)
            equations.append(restated(eq(fold, law.formula.args[1]), law))
    return by_equations(scope, goal, equations, Scope.prove) if equations else scope.prove(goal)


def first_of(scope: Scope, attempts: Iterable[Callable[[], Fact | None]]) -> Fact | None:
    """What the first attempt that succeeds shows."""
    return next(filter(None, (within(scope, ATTEMPT_SHARE, run) for run in attempts)), None)
