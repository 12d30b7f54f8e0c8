"""Guesses what stays true along a random recurrence, which the kernel needs of members far out."""

from collections.abc import Iterator

from certiform.verify.kernel.building import ge, gt, le
from certiform.verify.kernel.draws import Invariant, Law
from certiform.verify.kernel.evaluation import Truth, decide
from certiform.verify.kernel.outcomes import is_random
from certiform.verify.kernel.points import Point
from certiform.verify.kernel.statement import Recurrence, Statement
from certiform.verify.kernel.substitution import named_like
from certiform.verify.kernel.terms import Term
from certiform.verify.prover.numbers.words import matrix_sub


def with_invariants(statement: Statement, point: Point) -> Iterator[Point]:
    """The point, and then with each guess."""
    random = [r for r in statement.recurrences if is_random(r.head)]
    has_draws = any(isinstance(value, Law) for value in point.values())
    signs = {r.head.value: sign for r in random if (sign := _sign(statement, r, point))}
    yield {**point, **signs} if has_draws else point
    if any(map(_is_bound_on_a_run, statement.hypotheses)):
        for r in random:
            yield from ({**point, **signs, r.head.value: ball} for ball in _balls(statement, r))


def _sign(statement: Statement, recurrence: Recurrence, point: Point) -> Invariant | None:
    """A step that divides by a sum of squares, as AdaGrad's does, needs that sum's sign."""
    head, first = recurrence.head, recurrence.initial[0]
    needed = (r.defined(statement.domain) for r in statement.recurrences)
    if head.shape or not any(head.symbol in each.free for each in needed):
        return None
    held = (sign for sign in (gt, ge) if decide(sign(first), point) is Truth.TRUE)
    return next((Invariant(sign(named_like(head, head.value))) for sign in held), None)


def _is_bound_on_a_run(hypothesis: Term) -> bool:
    is_bound = any(term.op in ("le", "lt") for term in hypothesis.subterms())
    return is_bound and hypothesis.op == "forall"


def _balls(statement: Statement, recurrence: Recurrence) -> Iterator[Invariant]:
    """That it never gets farther than at first from a minimiser, which bounds its gradients."""
    head, first = recurrence.head, recurrence.initial[0]
    bare = named_like(head, head.value)
    places = (term.args[1] for term in statement.terms if term.op in ("grad", "image"))
    for centre in (x for x in places if x.shape == head.shape and x.symbol and not x.indices):
        now, then = (Term("norm2", matrix_sub(each, centre)) for each in (bare, first))
        yield Invariant(le(now, then))
