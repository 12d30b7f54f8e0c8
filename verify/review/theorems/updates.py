"""A paper's update rules as the kernel's recurrences."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from certiform.verify.kernel.building import ZERO, conjuncts, eq, number
from certiform.verify.kernel.operators import FOLDS, OPAQUE
from certiform.verify.kernel.outcomes import OUTCOME, almost_surely, is_random
from certiform.verify.kernel.statement import Recurrence
from certiform.verify.kernel.terms import Term
from certiform.verify.language.elaborate.recurrences import recurrences_of
from certiform.verify.language.printing.chance import first_value
from certiform.verify.prover.numbers.atoms import constant_gap, has_op, replaced
from certiform.verify.review.entries import Entry
from certiform.verify.review.meaning.meanings import Meaning


class Update(NamedTuple):
    entry: Entry
    head: Term
    body: Term
    counter: Term
    start: int
    """The index of the sequence's first member."""
    first_step: int
    """The counter's least value."""
    initial: Mapping[int, tuple[Entry, Term]]
    """The first members that the paper defines."""
    provisos: tuple[Term, ...]
    """Those of its conditions that are no range, as in "given η > 0, let". They are hypotheses."""

    def member(self, at: int) -> Term:
        return self.head.with_args(*self.head.args[:-1], number(at))

    @property
    def firsts(self) -> range:
        """The indices of the members that the rule does not give."""
        return range(self.start, self.first_step + (_shift(self.head, self.counter) or 0))


def updates(givens: Mapping[Entry, Meaning], paper: Iterable[Meaning]) -> list[Update]:
    """A sequence with two rules, or with one that has cases, has none."""
    equations = {
        entry: read.formula.args
        for entry, read in givens.items()
        if read.formula and read.formula.op in ("eq", "matrix_eq") and entry.role == "definition"
        if (head := read.formula.args[0]).op in ("function", "matrix") and _has_one_index(head)
    }
    whole = Term("and", *(x for each in paper for x in each.terms))
    found = []
    for entry, (head, body) in equations.items():
        own = {x: y for x, y in equations.items() if y[0].symbol == head.symbol}
        initial = {at: (x, y[1]) for x, y in own.items() if (at := _shift(y[0], ZERO)) is not None}
        counters = [x for x in givens[entry].counters if _shift(head, x) is not None]
        conditions = [x for each in givens[entry].conditions for x in conjuncts(each)]
        provisos = tuple(x for x in conditions if all(y not in x.subterms() for y in counters))
        is_ranged = all(x in provisos or _is_a_bound(x, counters[0]) for x in conditions)
        is_read = not any(has_op(each, *OPAQUE) for each in provisos)
        if counters and is_ranged and is_read and len(own) == len(initial) + 1:
            counter, ahead = counters[0], _shift(head, counters[0]) or 0
            behind = min([*shifts(body, head, counter), ahead - 1])
            named = [*_named_indices(whole, head)]
            if (first := least(counter, givens[entry].conditions)) is None:
                start = min([*named, 1]) if named else 0
                first = max(start - behind, max(initial, default=start) + 1 - ahead)
            start = min([first + behind, *initial])
            found.append(Update(entry, head, body, counter, start, first, initial, provisos))
    return found


def recurrences(rules: Sequence[Update], values: Mapping[Term, Term]) -> list[Recurrence]:
    """`values` are those of `first_values`. What is no recurrence is an `InputError`."""
    equations = [eq(each.head, replaced(each.body, values)) for each in rules]
    firsts = (each.member(at) for each in rules for at in each.firsts)
    defined = {x.member(at): body for x in rules for at, (_, body) in x.initial.items()}
    equations += [eq(x, replaced(defined.get(x, x), values)) for x in firsts]
    return recurrences_of(equations, ())


def first_values(rules: Sequence[Update], is_drawn: bool) -> dict[Term, Term]:
    """A name for each free first member of a random sequence. As in the language, it is not
    random, unless the paper says that it `is_drawn`."""
    values = {}
    for rule in (each for each in rules if is_random(each.head)):
        for at in (each for each in rule.firsts if each not in rule.initial):
            member, name = rule.member(at), f"{rule.head.value}_start" + "'" * (at - rule.start)
            drawn = Term(member.op, *member.sizes, OUTCOME, value=name)
            values[member] = drawn if is_drawn else first_value(member, at)
    for rule in (each for each in rules if is_random(each.head)):
        bodies = {at: replaced(body, values) for at, (_, body) in rule.initial.items()}
        values |= {rule.member(at): x for at, x in bodies.items() if not is_random(x)}
    return values


def started(formula: Term, values: Mapping[Term, Term]) -> Term:
    """With the values of first members, and no "almost surely" where nothing is random then."""
    return _surely(replaced(formula, values))


def _surely(formula: Term) -> Term:
    """Without "almost surely" where nothing is random."""
    if formula.sort != "boolean" or not has_op(formula, "almost_surely"):
        return formula
    if formula.op == "almost_surely":
        return almost_surely(formula.args[1], formula.args[0])
    return formula.with_args(*map(_surely, formula.args))


def least(counter: Term, conditions: Iterable[Term]) -> int | None:
    """The number that the conditions give as its lower bound."""
    bounds = []
    for each in (x for condition in conditions for x in conjuncts(condition)):
        if each.op in ("le", "lt", "ge", "gt"):
            low, high = each.args if each.op in ("le", "lt") else each.args[::-1]
            if high == counter and low.op == "number" and low.sort == "integer":
                bounds.append(int(low.value) + (each.op in ("lt", "gt")))
    return max(bounds, default=None)


def shifts(term: Term, head: Term, counter: Term) -> Iterator[int]:
    """For each member of the head's sequence in a term, how far it is from the counter."""
    members = (each for each in term.subterms() if each.symbol == head.symbol)
    return (at for each in members if (at := _shift(each, counter)) is not None)


def _shift(member: Term, counter: Term) -> int | None:
    gap = constant_gap(member.indices[-1], counter) if member.indices else None
    return None if gap is None else int(gap)


def is_an_end(condition: Term, counter: Term) -> bool:
    """Whether it bounds the counter from above."""
    below = {"le": 0, "lt": 0, "ge": 1, "gt": 1}.get(condition.op)
    return below is not None and condition.args[below] == counter


def _is_a_bound(condition: Term, counter: Term) -> bool:
    """A first step, or a last, which does not matter: the rule may as well go on."""
    return is_an_end(condition, counter) or least(counter, [condition]) is not None


def _has_one_index(head: Term) -> bool:
    return [each.sort for each in head.indices if each != OUTCOME] == ["integer"]


def _named_indices(whole: Term, head: Term) -> Iterator[int]:
    """The members that the paper names, alone or as the first of a sum."""
    yield from shifts(whole, head, ZERO)
    for fold in (each for each in whole.subterms() if each.op in FOLDS):
        index, first, _, body = fold.args
        if first.op == "number":
            yield from (int(first.value) + each for each in shifts(body, head, index))
