"""A statement with its integers chosen: finitely many members, and conditions on them."""

from collections.abc import Mapping
from functools import cached_property, lru_cache

from flint import arb

from certiform.verify.kernel.building import (
    TRUE,
    all_of,
    conjuncts,
    for_each,
    joined,
    number,
    range_of,
    variable,
)
from certiform.verify.kernel.normal import normal
from certiform.verify.kernel.operators import BINDERS, FOLDS
from certiform.verify.kernel.polynomial import TooLargeError
from certiform.verify.kernel.statement import Statement
from certiform.verify.kernel.substitution import substitute
from certiform.verify.kernel.terms import Term
from certiform.verify.prover.numbers import balls
from certiform.verify.prover.numbers.atoms import has_matrices, has_op
from certiform.verify.prover.tactics.sequences.indices import indexed, range_in, shifts

MAX_MEMBERS = 700
MAX_VISITS = 40_000
BEHIND = 2
"""A "for all" with no lower end is held to so many indices below 0."""

Member = tuple[str, tuple[int, ...]]


def member_variable(member: Member) -> Term:
    return variable(balls.member_name(*member))


def bounded(term: Term, top: int, bottom: int = -BEHIND) -> Term:
    """With an end to each "for all" and each series of members, so that it looks no further."""
    if not has_op(term, "forall", "series", "converges"):
        return term
    term = term.with_args(*(bounded(arg, top, bottom) for arg in term.args))
    if term.op == "forall" and not range_of(term):
        index, first, last, body = range_in(term)
        end = number(top - max(shifts(body, index), default=0))
        return for_each(index, first or number(bottom), last or end, body)
    if term.op == "series" and indexed(term):
        index, first, body = term.args
        return Term("sum", index, first, number(top - max(shifts(body, index), default=0)), body)
    return TRUE if term.op == "converges" and indexed(term) else term


def is_endless(formula: Term) -> bool:
    return bounded(formula, 0) != formula


class Window:
    """`reach` is how far a conclusion with no end is looked at. Raises `TooLargeError`."""

    def __init__(self, statement: Statement, integers: Mapping[Term, int], reach: int) -> None:
        self.statement, self.integers = statement, integers
        self.members: set[Member] = set()
        self._recurrences = {each.head.symbol: each for each in statement.recurrences}
        self._visited: set[Member] = set()
        self._visits = 0
        known = {x: number(k) for x, k in integers.items()}
        conditions = [substitute(each, known) for each in statement.conditions]
        self.endless = [each for each in conditions if is_endless(each)]
        holds = substitute(statement.domain.holds(statement.conclusion), known)
        ranges = (range_in(each) for each in (*self.endless, holds) if each.op == "forall")
        begun = max(filter(None, (self._whole(each.first, {}) for each in ranges)), default=0)
        self.wanted = bounded(holds, begun + reach)
        for formula in self.wanted, *(each for each in conditions if each not in self.endless):
            self._collect(formula, {})
        for recurrence in statement.recurrences:
            for value in recurrence.free_values:
                self._collect(value, {})
        indices = (at for _, place in self.members | self._visited for at in place)
        self.top = max(begun + 2, *indices, 0)
        self.conditions = [bounded(each, self.top) for each in conditions]
        for formula in self.conditions:
            self._collect(formula, {})

    @cached_property
    def given(self) -> Term:
        """The conditions that are about numbers alone."""
        return all_of(*(each for each in self.conditions if not has_matrices(each)))

    @cached_property
    def formulas(self) -> list[Term]:
        """The same, one index at a time, with a variable for each free member."""
        found = conjuncts(self.written_out(self.given))
        return [each for each in found if normal(each) != TRUE]

    def written_out(self, term: Term) -> Term:
        if not (has_op(term, *BINDERS) or indexed(term)):
            return term
        if (term.op in FOLDS or term.op == "forall") and (span := self._span(term, {})) is not None:
            body = range_in(term).body if term.op == "forall" else term.args[-1]
            parts = [self.written_out(substitute(body, {term.args[0]: number(k)})) for k in span]
            if term.op == "forall":
                return all_of(*parts)
            return joined(term, parts) if parts or term.op in ("sum", "product") else term
        if term.op == "function" and (member := self._member(term, {})) in self.members:
            return member_variable(member)
        if term.op == "and":
            return all_of(*map(self.written_out, term.args))
        return term if term.op in BINDERS else term.with_args(*map(self.written_out, term.args))

    def _whole(self, term: Term | None, values: balls.Values) -> int | None:
        return None if term is None else balls.whole(balls.value(term, values))

    def _span(self, binder: Term, values: balls.Values) -> range | None:
        if binder.op == "diag":
            ends = [1, self._whole(binder.args[1], values)]
        else:
            limits = range_in(binder)[1:3] if binder.op == "forall" else binder.args[1:3]
            ends = [self._whole(end, values) for end in limits]
        first, last = ends
        if first is not None and last is not None and last - first > MAX_MEMBERS:
            raise TooLargeError("a range is too long")
        return None if first is None or last is None else range(first, last + 1)

    def _member(self, term: Term, values: balls.Values) -> Member:
        found = (self._whole(index, values) for index in term.indices)
        return term.value, tuple(at for at in found if at is not None)

    def _collect(self, term: Term, values: balls.Values) -> None:
        """The free members that a value depends on, through the recurrences too."""
        self._visits += 1
        if self._visits > MAX_VISITS or len(self.members) > MAX_MEMBERS:
            raise TooLargeError("too many members are needed")
        for part in _outermost(term):
            if part.op in BINDERS:
                body = range_in(part).body if part.op == "forall" else part.args[-1]
                for at in self._span(part, values) or ():
                    self._collect(body, {**values, part.args[0].symbol: arb(at)})
            elif len((member := self._member(part, values))[1]) == len(part.indices):
                self._follow(part, member)

    def _follow(self, term: Term, member: Member) -> None:
        if (recurrence := self._recurrences.get(term.symbol)) is None:
            self.members.update([] if term.shape else [member])
            return
        (name, (*others, last)), first = member, recurrence.start
        if last - first > MAX_MEMBERS:
            raise TooLargeError("a recurrence is too long")
        fixed = {x.symbol: arb(k) for x, k in self.integers.items()}
        for at in range(first, last + 1) if member not in self._visited else ():
            if (earlier := (name, (*others, at))) not in self._visited:
                self._visited.add(earlier)
                steps = (*recurrence.initial, recurrence.step)
                formula = steps[min(at - first, len(recurrence.initial))]
                if formula in recurrence.free_values:
                    self.members.add(earlier)
                else:
                    places = zip(recurrence.head.indices, (*others, at - 1), strict=True)
                    self._collect(formula, fixed | {x.symbol: arb(k) for x, k in places})


@lru_cache(maxsize=5_000)
def _outermost(term: Term) -> tuple[Term, ...]:
    """The members of sequences, and the operators over a range that hold some."""
    if not indexed(term):
        return ()
    if term.op in (*FOLDS, "forall", "diag") or (term.symbol and term.indices):
        return (term,)
    return tuple(dict.fromkeys(part for arg in term.args for part in _outermost(arg)))
