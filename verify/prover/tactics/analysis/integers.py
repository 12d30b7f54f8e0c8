"""Integers: a few values one by one and the rest as real numbers."""

import math
from collections.abc import Iterator
from functools import partial

from certiform.verify.kernel.building import eq, ge, le, number
from certiform.verify.kernel.terms import Term
from certiform.verify.language.printing.text import text
from certiform.verify.prover.engine.goals import Goal, Move
from certiform.verify.prover.numbers.atoms import (
    all_atoms,
    has_op,
    is_iterated,
    is_power,
    variables,
)
from certiform.verify.prover.tactics.algebra.substitution import by_substitution
from certiform.verify.prover.tactics.analysis.boxes import interval, position
from certiform.verify.prover.tactics.analysis.subdivision import grid, value_at

MAX_VALUES = 20
"""How many integers are taken one by one, before the rest count as real numbers."""
SHORT_SUM = 10
"""So many terms are what an integral bound adds up exactly: see `closed_forms.estimates`."""


def _ends(goal: Goal, n: Term) -> tuple[int | None, int | None]:
    low, high = interval(goal.scope, n)
    first = None if low is None else math.ceil(position(low))
    return first, None if high is None else math.floor(position(high))


def _one_by_one(goal: Goal, n: Term, first: int, last: int) -> Move:
    cases = [ge(n, number(last + 1)), *(eq(n, number(k)) for k in range(first, last + 1))]
    description = f"cases: {text(n)} = {first}" + (f"..{last} one by one" if last > first else "")
    return Move(description, partial(goal.by_cases, *cases))


def as_reals(goal: Goal) -> Iterator[Move]:
    """A goal in one integer, for the real numbers from where it holds for them.

    Before: exp(n) >= n^3 - 10, given n >= 0
    After: exp(t) >= t^3 - 10, for a real t >= 0
    """
    found = variables(goal.f)
    if [n.sort for n in found] != ["integer"] or is_iterated(goal.f) or not goal.is_inequality:
        return
    if any(is_power(atom) or atom.op == "floor" for atom in all_atoms(goal.f)):
        return
    [n], scope = found, goal.scope
    first, last = _ends(goal, n)
    ends = [None if end is None else number(end) for end in (first, last)]
    failures = [point for point in grid(*ends) if value_at(goal.f, n, point) < 0]
    if not failures:
        t = scope.fresh(n.value[0], "real", goal.f)
        bounds = [op(t, end) for op, end in zip((ge, le), ends, strict=True) if end]
        yield Move("", partial(by_substitution, scope, goal.formula, eq(n, t), t, n, *bounds), 2)
    elif first is not None and failures[-1] < first + MAX_VALUES:
        yield _one_by_one(goal, n, first, math.floor(failures[-1]))
    else:
        gap = math.floor(failures[len(failures) // 2])
        if all(gap < point < gap + 1 for point in failures):
            yield Move("", partial(goal.by_cases, le(n, number(gap)), ge(n, number(gap + 1))))


def short_sums(goal: Goal) -> Iterator[Move]:
    """The first values of n one by one, so that an integral bound can start after exact terms.

    Before: Sum(1/i^2, (i, 1, n)) <= 1.65
    After: the same, given n = 1, ..., given n = 10, and given n >= 11
    """
    for n in variables(goal.f) if has_op(goal.f, "sum") else ():
        first = _ends(goal, n)[0] if n.sort == "integer" else None
        again = any(given.op == "ge" and given.args[0] == n for given in goal.scope.local)
        if first is not None and not again:
            yield _one_by_one(goal, n, first, first + SHORT_SUM - 1)
