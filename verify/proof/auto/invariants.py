"""Simple bounds that hold for every member of a sequence, guessed from samples."""

from collections.abc import Iterator

from verify.proof.auto.algebra import roots
from verify.proof.auto.formulas import replaced
from verify.proof.auto.scope import Scope
from verify.proof.logic.building import ONE, ZERO, ge, gt, implies, le, lt, number, sub
from verify.proof.logic.normal import normal
from verify.proof.logic.statement import Recurrence
from verify.proof.logic.substitution import substitute
from verify.proof.logic.terms import Term


def guesses(scope: Scope) -> Iterator[Term]:
    """Signs first; then 1, the first value and the fixed points as bounds."""
    simple = [each for each in scope.prover.recurrences if len(each.head.indices) == 1]
    for recurrence in simple:
        yield from _bounds(scope, recurrence, ZERO)
    for recurrence in simple:
        for end in dict.fromkeys(
            map(normal, (ONE, recurrence.initial[0], *_fixed(scope, recurrence)))
        ):
            if end != ZERO:
                yield from _bounds(scope, recurrence, end)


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
    for comparisons in (gt, ge), (lt, le):
        found = (
            implies(begun, op(member, end))
            for begun in (ge(index, number(recurrence.start + late)) for late in (0, 1))
            for op in comparisons[end != ZERO :]
            if scope.assuming(begun).suggests(op(member, end))
        )
        if formula := next(found, None):
            yield Term("forall", index, formula)
