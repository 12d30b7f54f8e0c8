"""Puts the numbers that a sampler found into a plan of noise, which makes a readable point."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from fractions import Fraction
from typing import Any

from certiform.verify.kernel.building import (
    ONE,
    ZERO,
    mul,
    number,
)
from certiform.verify.kernel.draws import Drawn
from certiform.verify.kernel.evaluation import Evaluator
from certiform.verify.kernel.points import Listed, Point, Value
from certiform.verify.kernel.substitution import substitute
from certiform.verify.kernel.terms import Term
from certiform.verify.prover.witnesses.point_values import as_term, as_value
from certiform.verify.prover.witnesses.samplers.noise_plans import (
    Plan,
    without_idle_draws,
)


def filled(plan: Plan, numbers: Point) -> Point:
    """The plan with numbers for its coefficients. One that nothing has kept is 0."""
    known: dict[Term, Term] = {}
    for x in plan.coefficients:
        given = numbers.get(x.value if x.shape else x.value[0])
        known[x] = _array(x, given or ()) if x.shape else as_term(given or 0)
    for _ in known:
        known = {x: substitute(value, known) for x, value in known.items()}

    def put(value: Any) -> Any:
        if isinstance(value, Drawn):
            return Drawn(formula(value.formula))
        if isinstance(value, Listed):
            return _trimmed(value)
        return as_value(substitute(value, known)) if isinstance(value, Term) else value

    def formula(given: Any) -> Any:
        if isinstance(given, Listed):
            return _trimmed(
                Listed(given.start, (*map(formula, given.values),), formula(given.rest))
            )
        return _tidied(substitute(given, known))

    heads = plan.statement.heads
    point = {name: put(x) for name, x in {**numbers, **plan.values}.items()}
    own = {name: x for name, x in point.items() if name in heads or name in plan.values}
    idle = {name: head for name, head in heads.items() if name not in own}
    return without_idle_draws(own) | dict(_any_values(idle, own))


def _any_values(heads: Mapping[str, Term], point: Point) -> Iterator[tuple[str, Value]]:
    """For the names that the search did not need: 1, or a matrix of zeros."""
    ones = {name: Fraction(1) for name, head in heads.items() if head.sort in ("real", "integer")}
    yield from ones.items()
    for name, head in heads.items():
        with suppress(ArithmeticError):
            if head.shape:
                zeros = Evaluator({**point, **ones}).value(Term("zeros", *head.shape))
                yield name, [[0] * len(row) for row in zeros]


def _trimmed(listed: Listed) -> Listed:
    """Without the values at its ends that the rest gives too."""
    own = [at for at, value in enumerate(listed.values) if value != listed.rest] or [0, -1]
    return Listed(listed.start + own[0], listed.values[own[0] : own[-1] + 1], listed.rest)


def _tidied(term: Term) -> Term:
    """Without terms that are 0 and factors that are 1, and with the numbers first."""
    if term.op not in ("add", "mul", "matrix_add", "scale"):
        return term
    parts = [_tidied(arg) for arg in term.args]
    nothing = Term("zeros", *term.shape) if term.shape else ZERO
    if term.op in ("add", "matrix_add"):
        kept = [part for part in parts if part != nothing] or [nothing]
        return term.with_args(*kept) if kept[1:] else kept[0]
    if ZERO in parts or nothing in parts:
        return nothing
    if term.op == "mul":
        return mul(*sorted((x for x in parts if x != ONE), key=lambda x: x.op != "number"))
    if parts[1].op == "scale":
        return _tidied(Term("scale", mul(parts[1].args[0], parts[0]), parts[1].args[1]))
    return parts[1] if parts[0] == ONE else term.with_args(*parts)


def _array(like: Term, rows: Any) -> Term:
    if isinstance(rows, Term):
        return rows
    parts = [Term("zeros", *like.shape)]
    for i, row in enumerate(rows, 1):
        for j, entry in enumerate(row, 1):
            unit = Term("unit", like.shape[0], number(i))
            if like.shape[1] != ONE:
                across = Term("transpose", Term("unit", like.shape[1], number(j)))
                unit = Term("matrix_mul", unit, across)
            parts.append(Term("scale", as_term(entry), unit))
    return Term("matrix_add", *parts) if parts[1:] else parts[0]
