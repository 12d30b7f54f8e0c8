"""Guesses what stays true along a random recurrence, which the kernel needs of members far out."""

from collections.abc import Iterator
from fractions import Fraction

from certiform.verify.kernel.building import TRUE, for_each, ge, gt, le, number
from certiform.verify.kernel.draws import Invariant, Law
from certiform.verify.kernel.evaluation import Truth, decide
from certiform.verify.kernel.outcomes import almost_surely, is_random
from certiform.verify.kernel.points import Point
from certiform.verify.kernel.realisation import Realisation
from certiform.verify.kernel.statement import Recurrence, Statement
from certiform.verify.kernel.substitution import named_like
from certiform.verify.kernel.terms import Term
from certiform.verify.prover.numbers.words import matrix_sub

SEEN = 3
"""The steps after which the radius of a run is guessed."""
_SQUARED_RADII = [
    number(Fraction(x) ** 2) for x in ("0", "1/4", "1/2", "1", "3/2", "2", "3", "4", "10")
]


def has_bounded_run(statement: Statement) -> bool:
    """Whether a hypothesis bounds the size of a random name at every step, as of a gradient."""
    inside = (term for h in statement.hypotheses if h.op == "forall" for term in h.subterms())
    return any(term.op == "norm2" and term.args[0].symbol and is_random(term) for term in inside)


def with_invariants(statement: Statement, point: Point) -> Iterator[Point]:
    """The point, and then with each guess."""
    random = [r for r in statement.recurrences if is_random(r.head)]
    has_draws = any(isinstance(value, Law) for value in point.values())
    signs = {r.head.value: sign for r in random if (sign := _sign(statement, r, point))}
    yield {**point, **signs} if has_draws else point
    if has_bounded_run(statement):
        for r in random:
            yield from (
                {**point, **signs, r.head.value: ball} for ball in _balls(statement, r, point)
            )


def _sign(statement: Statement, recurrence: Recurrence, point: Point) -> Invariant | None:
    """A step that divides by a sum of squares, as AdaGrad's does, needs that sum's sign."""
    head, first = recurrence.head, recurrence.initial[0]
    needed = (r.defined(statement.domain) for r in statement.recurrences)
    if head.shape or not any(head.symbol in each.free for each in needed):
        return None
    held = (sign for sign in (gt, ge) if decide(sign(first), point) is Truth.TRUE)
    return next((Invariant(sign(named_like(head, head.value))) for sign in held), None)


def _balls(statement: Statement, recurrence: Recurrence, point: Point) -> Iterator[Invariant]:
    """That it stays as near to a minimiser as in its first steps, which bounds its gradients."""
    head, first = recurrence.head, recurrence.start
    places = (term.args[1] for term in statement.terms if term.op in ("grad", "image"))
    centres = (x for x in places if x.shape == head.shape and x.symbol and not x.indices)
    for centre in centres:
        there = Realisation(statement, {**point, head.value: Invariant(TRUE)})

        for radius in _SQUARED_RADII:
            inside = almost_surely(_within(head, centre, radius), head.indices[0])
            begun = for_each(recurrence.counter, number(first), number(first + SEEN), inside)
            if decide(there.of(begun, 1), point) is Truth.TRUE:
                yield Invariant(_within(named_like(head, head.value), centre, radius))
                break


def _within(member: Term, centre: Term, squared_radius: Term) -> Term:
    return le(Term("norm2", matrix_sub(member, centre)), squared_radius)
