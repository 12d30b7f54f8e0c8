"""Induction on an integer. Every tactic that needs one, for any kind of goal, calls `induct`."""

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from certiform.verify.kernel import rules
from certiform.verify.kernel.building import (
    ONE,
    TRUE,
    add,
    all_of,
    conjuncts,
    for_each,
    from_on,
    ge,
    implies,
    le,
    number,
)
from certiform.verify.kernel.normal import normal
from certiform.verify.kernel.obligations import induction_cases
from certiform.verify.kernel.rules import Fact
from certiform.verify.kernel.substitution import substitute
from certiform.verify.kernel.terms import Term
from certiform.verify.language.printing.text import text
from certiform.verify.prover.engine import memoised
from certiform.verify.prover.engine.goals import CLOSING, Goal, Move
from certiform.verify.prover.engine.scope import Method, Scope, restated
from certiform.verify.prover.engine.universals import plainly
from certiform.verify.prover.numbers.atoms import (
    coefficients,
    depends,
    has_op,
    is_iterated,
    minus,
    opaque_atoms,
    relation,
)
from certiform.verify.prover.numbers.indices import counters, places


def direct(goal: Goal) -> Iterator[Move]:
    """Induction on how far a goal looks along its sequences, sums or powers of matrices.

    Before: a(n) <= q^n*a(0)
    After: a(m + 1) <= q^(m + 1)*a(0), given a(m) <= q^m*a(0)
    """
    for n in counters(goal.f):
        yield from moves(goal, n, weight=CLOSING)


def two_at_a_time(goal: Goal) -> Iterator[Move]:
    """Induction from two first values, for a step that needs both or fails at the first index.

    Before: a(n) <= 2^n
    After: a(m + 2) <= 2^(m + 2), given a(m) <= 2^m and a(m + 1) <= 2^(m + 1)
    """
    for n in counters(goal.f):
        yield from moves(goal, n, 2, weight=CLOSING)


def moves(
    goal: Goal, n: Term, order: int = 1, step: Method = Scope.prove, *, weight: int
) -> Iterator[Move]:
    """One for each start. The method `step` may use the last `order` values."""
    for start in starts(goal.scope, n):
        kind = "" if order == 1 else f", {order} values at a time"
        run = partial(up_to, goal.scope, goal.written, n, start, order, step)
        yield Move(f"induction: on {text(n)}, from {text(start)}{kind}", run, weight)


def starts(scope: Scope, n: Term) -> list[Term]:
    """The lower bounds on n that have names, and the greatest number that is at most n."""
    found = []
    for op, f in filter(None, (relation(fact.formula) for fact in scope.facts)):
        rest, *slope = coefficients(f, n)
        if op == "ge" and len(slope) == 1 and not slope[0].free and not depends(rest, n):
            if slope == [ONE] and rest.free and rest.sort == "integer":
                found.append(minus(rest))
            elif slope[0].op == rest.op == "number" and slope[0].value > 0:
                found.append(number(math.ceil(-rest.value / slope[0].value)))
    numbers = [end.value for end in found if end.op == "number"]
    numbers = numbers or [
        min(seen) for seen in [[int(s.numbers[n]) for s in scope.samples(n)]] if seen
    ]
    numbers = numbers or [k for k in (2, 1, 0) if plainly(scope, ge(n, number(k)))]
    named = [end for end in found if end.free and not has_op(end, "function")]
    return [*named, *([number(max(numbers))] if numbers else [])]


def up_to(
    scope: Scope, formula: Term, n: Term, start: Term, order: int = 1, step: Method = Scope.prove
) -> Fact:
    """A formula about n, from the same about an arbitrary m.

    Where there are samples, the facts about n become conditions on m, so that n drops out. A "for
    all" up to n cannot do that, so elsewhere they stay about n, and m runs up to n.
    """
    begun, m = scope.prove(ge(n, start)), scope.fresh(n.value[0], "integer", formula, start)
    if scope.can_sample(formula) and not scope.path:
        implied = [each.fact for each in scope.limits(n) if not each.is_upper and not each.end.free]
        own = [f for f in scope.facts if depends(f.formula, n) and not is_iterated(f.formula)]
        facts = [fact for fact in own if fact not in implied or start.free]
        given = substitute(all_of(*(fact.formula for fact in facts)), {n: m})
    else:
        late = (f for f in scope.facts if any(depends(each.at, n) for each in places(f.formula)))
        own, facts, given = (
            [f for f in late if not has_op(f.formula, "sum", "product")],
            [],
            le(m, n),
        )
    wanted = substitute(formula, {n: m})
    claim = induct(scope.forgetting(own), m, start, given, wanted, order, step, Scope.prove)
    return restated(formula, memoised.specialise(claim, n), begun, *facts)


def along(
    scope: Scope, m: Term, first: Term, last: Term | None, wanted: Term, order: int, prove: Method
) -> Fact:
    """For all m from `first` to `last`, or from `first` on: `wanted`."""
    given = TRUE if last is None else le(m, last)
    proved = memoised.specialise(induct(scope, m, first, given, wanted, order, prove, prove), m)
    general = from_on(m, first, wanted) if last is None else for_each(m, first, last, wanted)
    return memoised.generalise(m, restated(general.args[1], proved))


def induct(
    scope: Scope,
    m: Term,
    first: Term,
    given: Term,
    wanted: Term,
    order: int = 1,
    step: Method = Scope.prove,
    base: Method = Scope.prove,
) -> Fact:
    """For all m from `first` on: `given` implies `wanted`, at m and the next `order` - 1."""

    def case(prove: Method, outer: Scope, index: Term, earlier: list[Fact]) -> Fact:
        condition, formula = (substitute(each, {m: index}) for each in (given, wanted))
        inner = outer if given == TRUE else outer.assuming(condition)
        known = [fact if given == TRUE else _detached(inner, fact) for fact in earlier]
        shown = prove(inner.knowing(*known).told(*(each.formula for each in known)), formula)
        return shown if given == TRUE else memoised.discharge(condition, shown)

    offsets = [add(m, number(k)) if k else m for k in range(order)]
    hypotheses = [substitute(implies(given, wanted), {m: at}) for at in offsets]
    claim = Term("forall", m, Term("implies", ge(m, first), all_of(*hypotheses)))
    first_cases, successor = induction_cases(claim)
    firsts: list[Fact] = []
    for k in range(order):
        firsts.append(case(base, scope, normal(add(first, number(k))), firsts))
    before, after = successor.args[1].args
    assumed = [memoised.assume(each) for each in conjuncts(before)]
    inner = replace(scope.assuming(ge(m, first)).allowing(before), counters=(*scope.counters, m))
    newest = case(step, inner, add(m, number(order)), [restated(f, *assumed) for f in hypotheses])
    stepped = rules.generalise(m, rules.discharge(before, restated(after, newest, *assumed)))
    return rules.induction(claim, restated(first_cases, *firsts), stepped)


def _detached(scope: Scope, fact: Fact) -> Fact:
    condition = plainly(scope, fact.formula.args[0]) or scope.attempt(fact.formula.args[0])
    return memoised.detach(fact, condition) if condition else fact


def is_in_induction(scope: Scope, atom: Term) -> bool:
    """Whether an induction on a sum with this summand is under way."""
    assumed = (each for formula in scope.local for each in opaque_atoms(formula))
    moving = (each for each in assumed if any(depends(each, m) for m in scope.counters))
    return any(each.op == "sum" and each.args[3] == atom.args[3] for each in moving)
