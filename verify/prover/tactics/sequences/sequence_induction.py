"""Induction along a sequence: on the goal itself, on a stronger one, and on simple bounds."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial

from certiform.verify.kernel import rules
from certiform.verify.kernel.building import (
    ONE,
    TRUE,
    ZERO,
    add,
    conjuncts,
    for_each,
    from_on,
    ge,
    gt,
    implies,
    le,
    number,
    sub,
)
from certiform.verify.kernel.normal import normal
from certiform.verify.kernel.obligations import induction_cases
from certiform.verify.kernel.rules import Fact, RefusedError
from certiform.verify.kernel.substitution import substitute
from certiform.verify.kernel.terms import Term
from certiform.verify.language.printing.text import text
from certiform.verify.prover.engine import memoised
from certiform.verify.prover.engine.goals import CLOSING, Goal, Move
from certiform.verify.prover.engine.scope import Method, Scope, restated
from certiform.verify.prover.numbers.atoms import coefficients, depends, has_op, relation, variables
from certiform.verify.prover.tactics.sequences.grounding import quickly
from certiform.verify.prover.tactics.sequences.indices import (
    is_recursive,
    patterns,
    places,
    plainly,
    range_in,
    shifts,
)
from certiform.verify.prover.tactics.sequences.instantiation import universals


def counters(term: Term) -> list[Term]:
    """The integers that say how far a term looks along its sequences."""
    return [n for n in variables(term) if n.sort == "integer" and patterns(term, n)]


def starts(scope: Scope, n: Term) -> list[Term]:
    """The greatest number that is plainly at most n, and the other lower bounds on it."""
    found = []
    for op, f in filter(None, (relation(fact.formula) for fact in scope.facts)):
        rest, *slope = coefficients(f, n)
        if op == "ge" and slope == [ONE] and rest.sort == "integer" and not depends(rest, n):
            found.append(normal(sub(ZERO, rest)))
    numbers = [end.value for end in found if end.op == "number"]
    numbers = numbers or [k for k in (2, 1, 0) if plainly(scope, ge(n, number(k)))]
    others = [end for end in found if end.free and not has_op(end, "function")]
    return [*others, *([number(max(numbers))] if numbers else [])]


def direct(goal: Goal) -> Iterator[Move]:
    for n in counters(goal.f):
        for start in starts(goal.scope, n):
            description = f"induction: on {text(n)}, from {text(start)}"
            yield Move(description, partial(up_to, goal.scope, goal.formula, n, start), CLOSING)


def with_two_first_values(goal: Goal) -> Iterator[Move]:
    """For a step that needs the last two values, or that fails at the very first index."""
    for n in counters(goal.f):
        for start in starts(goal.scope, n):
            description = f"induction: on {text(n)}, from {text(start)}, 2 values at a time"
            yield Move(description, partial(up_to, goal.scope, goal.formula, n, start, 2), CLOSING)


def up_to(
    scope: Scope, formula: Term, n: Term, start: Term, order: int = 1, prove: Method = Scope.prove
) -> Fact:
    """A formula about n, from the same for each index up to n. The facts stay about n itself."""
    m = scope.fresh("m", "integer", formula, start)
    derived = (f for f in scope.facts if any(depends(each.at, n) for each in places(f.formula)))
    bare = scope.forgetting(f for f in derived if not has_op(f.formula, "sum", "product"))
    shown = along(bare, m, start, n, substitute(formula, {n: m}), order, prove)
    return restated(formula, memoised.specialise(shown, n), scope.prove(ge(n, start)))


def along(
    scope: Scope, m: Term, first: Term, last: Term | None, wanted: Term, order: int, prove: Method
) -> Fact:
    """For all m from `first` to `last`: `wanted`. A step may use the last `order` values."""

    def at(index: Term) -> tuple[Term, Term]:
        return TRUE if last is None else le(index, last), substitute(wanted, {m: index})

    def case(outer: Scope, index: Term, *earlier: Fact) -> Fact:
        within, formula = at(index)
        inner = outer if within == TRUE else outer.assuming(within)
        known = [_detached(inner, fact) for fact in earlier]
        shown = prove(inner.knowing(*known).told(*(each.formula for each in known)), formula)
        return shown if within == TRUE else memoised.discharge(within, shown)

    def hypothesis(index: Term) -> Term:
        return implies(*at(index))

    offsets = [add(m, number(k)) if k else m for k in range(order)]
    body = Term("and", *map(hypothesis, offsets)) if order > 1 else hypothesis(m)
    claim = Term("forall", m, Term("implies", ge(m, first), body))
    base, step = induction_cases(claim)
    firsts: list[Fact] = []
    for k in range(order):
        firsts.append(case(scope, normal(add(first, number(k))), *firsts))
    before, after = step.args[1].args
    assumed = [memoised.assume(each) for each in conjuncts(before)]
    inner = scope.assuming(ge(m, first)).allowing(before)
    earlier = [restated(hypothesis(each), *assumed) for each in offsets]
    stepped = restated(after, case(inner, add(m, number(order)), *earlier), *assumed)
    stepped = rules.generalise(m, rules.discharge(before, stepped))
    proved = memoised.specialise(rules.induction(claim, restated(base, *firsts), stepped), m)
    general = from_on(m, first, wanted) if last is None else for_each(m, first, last, wanted)
    return memoised.generalise(m, restated(general.args[1], proved))


def _detached(scope: Scope, fact: Fact) -> Fact:
    if fact.formula.op == "implies" and (condition := plainly(scope, fact.formula.args[0])):
        return memoised.detach(fact, condition)
    return fact


def simple_bounds(scope: Scope) -> list[Fact]:
    """The signs, and the bound 1, that the recursions keep from their first index or the next."""
    found: list[Fact] = []
    plain = scope.using("simple bounds")
    for fact in universals(scope):
        index, first, last, body = range_in(fact.formula)
        if first is None or not is_recursive(body, index) or not (ahead := shifts(body, index)):
            continue
        m, top = scope.fresh("m", "integer", fact.formula), number(max(ahead))
        latest = {each.family for each in patterns(body, index) if each.offset == top}
        members = {
            term.with_args(m)
            for term in body.subterms()
            if term.op == "function" and len(term.args) == 1 and (term.symbol, 0) in latest
        }
        begins = normal(add(first, number(min(ahead))))
        ends = last and normal(add(last, top))
        for member in sorted(members):
            for options in [ge(member, ONE), gt(member), ge(member)], [le(member, ONE)]:
                found += _first_kept(plain.knowing(*found), m, begins, ends, options)
    return found


def _first_kept(
    scope: Scope, m: Term, first: Term, last: Term | None, options: list[Term]
) -> list[Fact]:
    """The first option that holds from the start, and one before it that holds from the next."""
    found: list[Fact] = []
    for wanted in options:
        with suppress(RefusedError):
            return [*found, along(scope, m, first, last, wanted, 1, quickly)]
        with suppress(RefusedError):
            found = found or [along(scope, m, normal(add(first, ONE)), last, wanted, 1, quickly)]
    return found
