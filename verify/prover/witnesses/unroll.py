"""Fixes the integers of a statement and writes out its ranges, so that it is finite."""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property, lru_cache

from flint import arb

from certiform.verify.kernel.building import (
    ONE,
    TRUE,
    ZERO,
    add,
    all_of,
    conjuncts,
    for_each,
    ge,
    joined,
    number,
    range_of,
    sub,
    variable,
)
from certiform.verify.kernel.normal import normal
from certiform.verify.kernel.operators import BINDERS, FOLDS
from certiform.verify.kernel.polynomial import TooLargeError
from certiform.verify.kernel.statement import Statement
from certiform.verify.kernel.substitution import substitute
from certiform.verify.kernel.terms import Term
from certiform.verify.prover.numbers import balls
from certiform.verify.prover.numbers.atoms import depends, has_matrices, has_op, variables
from certiform.verify.prover.numbers.indices import indexed, range_in, shifts
from certiform.verify.prover.numbers.sampling import Sampler

MAX_MEMBERS = 700
MAX_VISITS = 40_000
DRAWS_OF_INTEGERS = 40
"""For each integer, so that few of the small combinations are missed."""
FIRST_CASES = 6
"""A quick check follows a "for all" so far: past the listed values of most points."""
BEHIND = 2
"""A "for all" with no lower end is held to so many indices below 0."""

Member = tuple[str, tuple[int, ...]]


def member_variable(member: Member) -> Term:
    return variable(balls.member_name(*member))


def dimensions(statement: Statement) -> list[Term]:
    """The variables that are sizes of matrices."""
    sizes = (size for part in statement.terms for size in part.shape or part.sizes)
    return sorted({x for size in sizes for x in variables(size)})


def integer_values(
    statement: Statement, names: Sequence[Term], reach: int
) -> list[dict[Term, int]]:
    """Values that the conditions on numbers allow, up to `reach` past their bounds; least first."""
    plain = [f for f in statement.conditions if not (indexed(f) or has_matrices(f))]
    plain = [f for f in plain if not has_op(f, "map") and any(depends(f, x) for x in names)]
    plain += [ge(x, ONE) for x in dimensions(statement) if x in names]
    samples = Sampler(plain, names).samples(DRAWS_OF_INTEGERS * len(names) + 1, 3, reach + 1)
    found = {tuple(int(sample.numbers[x]) for x in names) for sample in samples}
    ordered = sorted(found, key=lambda values: (sum(map(abs, values)), values))
    return [dict(zip(names, values, strict=True)) for values in ordered]


@lru_cache(maxsize=1_000)
def first_cases(formula: Term, count: int = FIRST_CASES) -> Term:
    """With each "for all" that has no end cut to its first indices."""
    if formula.op in ("and", "or", "not", "implies"):
        return formula.with_args(*(first_cases(arg, count) for arg in formula.args))
    if formula.op != "forall":
        return formula
    index, first, last, body = range_in(formula)
    ends = first or sub(last or ZERO, number(count)), last or add(first or ZERO, number(count))
    return for_each(index, *ends, first_cases(body, count))


def written_out(term: Term, leaf: Callable[[Term], Term | None]) -> Term:
    """With each range of known ends unrolled, and with what `leaf` gives for a part, if any."""
    if (found := leaf(term)) is not None:
        return found
    if term.op in (*FOLDS, "forall") and (span := _span(term, {})) is not None:
        body = range_in(term).body if term.op == "forall" else term.args[-1]
        parts = [written_out(substitute(body, {term.args[0]: number(k)}), leaf) for k in span]
        if term.op == "forall":
            return all_of(*parts)
        return term if not parts and term.op in ("range_min", "range_max") else joined(term, parts)
    if term.op in BINDERS:
        return term
    parts = [written_out(arg, leaf) for arg in term.args]
    return all_of(*parts) if term.op == "and" else term.with_args(*parts)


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
    """A statement on sequences with its integers fixed: finitely many members, and conditions.

    `reach` is how far a conclusion with no end is looked at. Raises `TooLargeError`.
    """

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
        begun = max(filter(None, (_whole(each.first, {}) for each in ranges)), default=0)
        self.wanted = bounded(holds, begun + reach)
        for formula in self.wanted, *(each for each in conditions if each not in self.endless):
            self._collect(formula, {})
        for recurrence in statement.recurrences:
            for value in recurrence.free_values:
                self._collect(value, {})
        indices = (at for _, place in self.members | self._visited for at in place)
        self.top = max(begun + 2, *indices, 0)
        self.given = all_of(*(bounded(each, self.top) for each in conditions))
        self._collect(self.given, {})

    @cached_property
    def formulas(self) -> list[Term]:
        """The conditions, one index at a time, with a variable for each free member."""
        return [each for each in conjuncts(self.written_out(self.given)) if normal(each) != TRUE]

    def written_out(self, term: Term) -> Term:
        def leaf(part: Term) -> Term | None:
            if part.op == "function" and (member := _member(part, {})) in self.members:
                return member_variable(member)
            return None if has_op(part, *BINDERS) or indexed(part) else part

        return written_out(term, leaf)

    def _collect(self, term: Term, values: balls.Values) -> None:
        """The free members that a value depends on, through the recurrences too."""
        self._visits += 1
        if self._visits > MAX_VISITS or len(self.members) > MAX_MEMBERS:
            raise TooLargeError("too many members are needed")
        for part in _outermost(term):
            if part.op in BINDERS:
                body = range_in(part).body if part.op == "forall" else part.args[-1]
                for at in _span(part, values) or ():
                    self._collect(body, {**values, part.args[0].symbol: arb(at)})
            elif len((member := _member(part, values))[1]) == len(part.indices):
                self._follow(part, member)

    def _follow(self, term: Term, member: Member) -> None:
        if (recurrence := self._recurrences.get(term.symbol)) is None:
            self.members.add(member)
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


def _whole(term: Term | None, values: balls.Values) -> int | None:
    return None if term is None else balls.whole(balls.value(term, values))


def _span(binder: Term, values: balls.Values) -> range | None:
    limits = range_in(binder)[1:3] if binder.op == "forall" else binder.args[1:3]
    first, last = (_whole(end, values) for end in limits)
    if first is None or last is None:
        return None
    if last - first > MAX_MEMBERS:
        raise TooLargeError("a range is too long")
    return range(first, last + 1)


def _member(term: Term, values: balls.Values) -> Member:
    found = (_whole(index, values) for index in term.indices)
    return term.value, tuple(at for at in found if at is not None)


@lru_cache(maxsize=5_000)
def _outermost(term: Term) -> tuple[Term, ...]:
    """The members of sequences, and the operators over a range that hold some."""
    if not indexed(term):
        return ()
    if term.op in (*FOLDS, "forall") or (term.symbol and term.indices):
        return (term,)
    return tuple(dict.fromkeys(part for arg in term.args for part in _outermost(arg)))
