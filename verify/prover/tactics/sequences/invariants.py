"""Simple bounds that hold for every member of a sequence, guessed from samples."""

from collections.abc import Iterator

from certiform.verify.kernel.building import (
    ONE,
    ZERO,
    add,
    eq,
    ge,
    gt,
    implies,
    le,
    lt,
    mul,
    neg,
    number,
    sub,
)
from certiform.verify.kernel.normal import normal
from certiform.verify.kernel.statement import Recurrence
from certiform.verify.kernel.substitution import substitute
from certiform.verify.kernel.terms import Term
from certiform.verify.prover.engine.scope import Scope
from certiform.verify.prover.numbers.atoms import coefficients, depends, replaced
from certiform.verify.prover.numbers.rational_functions import roots


def guesses(scope: Scope) -> Iterator[Term]:
    """Signs first; then 1, the first value and the fixed points as bounds."""
    simple = [each for each in scope.recurrences if len(each.head.indices) == 1]
    simple = [each for each in simple if scope.can_sample(each.head)]
    for recurrence in simple:
        yield from _conserved(scope, recurrence)
        yield from _bounds(scope, recurrence, ZERO)
    for recurrence in simple:
        for end in dict.fromkeys(
            map(normal, (ONE, recurrence.initial[0], *_fixed(scope, recurrence)))
        ):
            if end != ZERO:
                yield from _bounds(scope, recurrence, end)


def _conserved(scope: Scope, recurrence: Recurrence) -> Iterator[Term]:
    """If x(n + 1) = p·x(n) - x(n - 1), then x(n + 1)² - p·x(n + 1)·x(n) + x(n)² never changes."""
    n, head = recurrence.counter, recurrence.head
    rest, *slope = coefficients(recurrence.step, head)
    if len(recurrence.initial) != 2 or len(slope) != 1 or depends(p := slope[0], n):
        return
    if rest == normal(neg(substitute(head, {n: sub(n, ONE)}))):

        def energy(one: Term, other: Term) -> Term:
            return add(mul(one, one), neg(mul(p, one, other)), mul(other, other))

        index = scope.fresh("j", "integer")
        pair = (substitute(head, {n: at}) for at in (index, add(index, ONE)))
        steady = eq(energy(*pair), energy(*recurrence.initial))
        yield Term("forall", index, implies(ge(index, number(recurrence.start)), steady))


def _fixed(scope: Scope, recurrence: Recurrence) -> list[Term]:
    x = scope.fresh("x", "real", recurrence.step)
    step = replaced(normal(recurrence.step), {recurrence.head: x})
    if recurrence.counter.free <= step.free:
        return []
    return list(roots(normal(sub(step, x)), x))


def _bounds(scope: Scope, recurrence: Recurrence, end: Term) -> Iterator[Term]:
    n = recurrence.counter
    index = scope.fresh(n.value[0], "integer")
    member = substitute(recurrence.head, {n: index})
    for strict, weak in (gt, ge), (lt, le):
        found = (
            implies(begun, op(member, end))
            for begun in (ge(index, number(recurrence.start + late)) for late in (0, 1))
            for op in ((strict, weak) if end == ZERO else (weak,))
            if scope.assuming(begun).suggests(op(member, end))
        )
        if formula := next(found, None):
            yield Term("forall", index, formula)
