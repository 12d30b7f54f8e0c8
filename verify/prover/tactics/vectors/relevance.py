"""The instances of recurrences and of each "for all" that bear on a goal about vectors."""

from collections.abc import Iterable, Iterator
from fractions import Fraction

from certiform.verify.kernel.building import ONE, number, sub
from certiform.verify.kernel.normal import expanded, normal
from certiform.verify.kernel.rules import Fact
from certiform.verify.kernel.terms import Term
from certiform.verify.prover.engine import memoised
from certiform.verify.prover.engine.scope import Scope
from certiform.verify.prover.engine.state import LimitError
from certiform.verify.prover.engine.universals import (
    defining_equation,
    evident,
    instances,
    named_values,
    pieces,
)
from certiform.verify.prover.laws.range_laws import one_more
from certiform.verify.prover.squares.interpolation import Member, memberships
from certiform.verify.prover.tactics.sequences.alignment import aligned

MAX_UNFOLDED = 40


def with_instances(scope: Scope, *terms: Term) -> Scope:
    """With each recurrence and each "for all" at the indices in sight."""
    if scope.counters:  # The step of an induction has each sum and power at two ends.
        flat = [*map(normal, terms), *(f for f in scope.known if f.op != "forall")]
        equations = aligned(scope, flat)
        flat += [normal(fact.formula) for fact in equations]
        scope = scope.knowing(*equations, *_last_terms(scope, flat))
    wider = named_values(*map(normal, terms), *(f for f in scope.known if f.op != "forall"))
    equations = list(_unfolded(scope, wider))
    wider |= named_values(*(fact.formula for fact in equations))
    wider = _filled(set(map(_tidy, wider)))
    seen = {index for each in wider for index in each.indices}
    found = [
        fact
        for fact in instances(scope, scope.universals, wider)
        if seen.issuperset(i for x in named_values(fact.formula) for i in _tidy(x).indices)
    ]
    conditions = [fact for each in memberships(scope) for fact in Member(each, ()).conditions()]
    new = [f for f in (*equations, *found, *conditions) if f.formula.op != "implies"]
    return scope.knowing(*(fact for fact in new if normal(fact.formula) not in scope.known))


def _last_terms(scope: Scope, formulas: list[Term]) -> Iterator[Fact]:
    """A sum of vectors that is one term longer than another gives that term up."""
    parts = (part for f in formulas for part in f.subterms() if part.free <= f.free)
    totals = {part for part in parts if part.op == "matrix_sum"}
    for index, first, last, body in (total.args for total in sorted(totals)):
        shorter = normal(sub(last, ONE))
        if any(other.args[1:3] == (first, shorter) for other in totals):
            yield from pieces(scope, one_more("matrix_sum", body, shorter, first, index))


def _filled(values: set[Term]) -> frozenset[Term]:
    """With the members between any two whose indices are numbers."""
    numbered = [each for each in values if [index.op for index in each.indices] == ["number"]]
    at = [int(each.indices[0].value) for each in numbered]
    span = range(min(at, default=0), max(at, default=0))[:MAX_UNFOLDED]
    return frozenset(values).union(x.with_args(*x.sizes, number(k)) for x in numbered for k in span)


def _tidy(value: Term) -> Term:
    return value.with_args(*value.sizes, *map(normal, value.indices))


def _place(member: Term) -> tuple[Term, Fraction]:
    """The last index, as a term with no constant and that constant."""
    index = member.indices[-1]
    offset = expanded(index).get((), Fraction(0))
    return normal(sub(index, number(offset))), offset


def _unfolded(scope: Scope, values: Iterable[Term]) -> Iterator[Fact]:
    """Back to the start from a number, and from an index such as t + 2 back to t."""
    defined = {each.head.symbol: each for each in scope.recurrences}
    waiting = sorted({_tidy(each) for each in values if each.symbol in defined})
    seen, floors = set(waiting), dict[Term, Fraction]()
    for base, offset in map(_place, waiting):
        floors[base] = min(floors.get(base, Fraction(0)), offset)
    while waiting:
        member = waiting.pop()
        base, offset = _place(member)
        if base.free and offset <= floors.get(base, 0):
            continue
        if len(seen) > MAX_UNFOLDED:
            raise LimitError(f"the recurrences would be unrolled more than {MAX_UNFOLDED} times")
        fact = defining_equation(defined[member.symbol], member)
        if fact.formula.op == "implies":
            if (begun := evident(scope, fact.formula.args[0])) is None:
                continue
            fact = memoised.detach(fact, begun)
        yield fact
        new = {_tidy(each) for each in named_values(fact.formula) if each.symbol in defined} - seen
        seen |= new
        waiting += sorted(new)
