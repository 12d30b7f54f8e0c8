"""What a line of a paper says to other lines: for which values, and under which conditions.

A paper leaves most "for all" unsaid. A line is generalised over a name only together with each
hypothesis in force that speaks of that name, as the kernel's own rule demands.
"""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cache, lru_cache
from itertools import chain, islice
from typing import NamedTuple

from certiform.verify.kernel.building import ONE, ZERO, all_of, conjuncts, ge, implies, number
from certiform.verify.kernel.domain import Domain
from certiform.verify.kernel.operators import FOLDS, OPAQUE
from certiform.verify.kernel.outcomes import OUTCOME, almost_surely
from certiform.verify.kernel.substitution import is_pattern, substitute
from certiform.verify.kernel.terms import MalformedError, Symbol, Term
from certiform.verify.review.context.paper import Paper
from certiform.verify.review.entries import GIVEN, Entry
from certiform.verify.review.meaning.meanings import Meanings

_NUMBERS = "real", "integer", "function"
_RISING = {"le": 1, "lt": 1, "ge": -1, "gt": -1}
_STEPS = frozenset("ijklrst") | {"tau", "ell"}
"""These count steps, even where a sum ends at one. Any other end of a range is one number."""


class Line(NamedTuple):
    """One entry, or the links of a chain from its first side to its last."""

    entries: tuple[Entry, ...]
    formula: Term
    conditions: tuple[Term, ...]
    arbitrary: tuple[Term, ...]
    counters: tuple[Term, ...]


class Closures:
    def __init__(self, paper: Paper, meanings: Meanings) -> None:
        self._paper, self._meanings = paper, meanings
        formulas = [*filter(None, (meanings.of(each).formula for each in paper.entries))]
        parts = [*Term("and", *formulas).subterms()]
        ends = (x for each in parts for x in (each.args[2:3] if each.op in FOLDS else each.sizes))
        self._horizons = {x for each in ends for x in each.free if x[0] not in _STEPS}
        self._firsts: dict[Symbol | None, int] = {}
        """The least index that the paper gives each sequence, if that is 0 or 1."""
        for each in parts:
            first = next((x for x in each.indices if x != OUTCOME), None) if each.symbol else None
            if first == ZERO or (first == ONE and each.symbol not in self._firsts):
                self._firsts[each.symbol] = int(first == ONE)
        self.line = cache(self._line)
        self.given = cache(self._given)
        self.givens = cache(self._givens)
        self.general = cache(self._general)
        self._under = cache(self._with_hypotheses)
        self._rests_on = cache(lambda entry: tuple(paper.rests_on(entry)))

    def _line(self, entry: Entry) -> Line | None:
        read = self._meanings.of(entry)
        if read.formula is None:
            return None
        conditions = *read.conditions, *(() if entry.role in GIVEN else self._starts(entry))
        return Line((entry,), read.formula, conditions, read.arbitrary, read.counters)

    def _starts(self, entry: Entry) -> Iterator[Term]:
        """A line about step k with no range is about the steps of the update rule, as k >= 0."""
        read = self._meanings.of(entry)
        waiting = [x for x in read.counters if x.symbol not in _symbols(read.conditions)]
        rules = [*map(self._meanings.of, self.givens(entry) if waiting else ())]
        for counter in waiting:
            own = [x for x in rules if x.defines and counter in x.counters]
            parts = (y for rule in own for x in rule.conditions for y in conjuncts(x))
            stated = (x for x in parts if _is_start(x, counter))
            heads = (x.defines for x in own if x.defines and counter not in x.defines.args)
            firsts = (self._firsts[x.symbol] for x in heads if x.symbol in self._firsts)
            yield from islice(chain(stated, (ge(counter, number(x)) for x in firsts)), 1)

    def _given(self, entry: Entry) -> Term | None:
        """An assumption or a definition, for all that it is meant for."""
        if (line := self.line(entry)) is None:
            return None
        counters = (each for each in line.counters if self._is_generic(entry, each))
        return closed(line, (*line.arbitrary, *counters))

    def _is_generic(self, entry: Entry, counter: Term) -> bool:
        """Whether it is given for every step, and not for one, as an induction hypothesis is."""
        if entry.role == "definition":
            head = self._meanings.of(entry).defines
            return head is not None and counter.symbol in head.free
        passage = entry.passage
        if counter.symbol in self._horizons:
            return False
        if passage.kind != "statement":
            return True
        if entry not in passage.hypotheses:
            return False
        claimed, own = [*map(self._meanings.of, passage.conclusions)], counter.free
        if all(each.formula and counter.symbol not in each.formula.free for each in claimed):
            return True
        # In "If η_k = 1/k, then f(x_k) <= C/k" the step sizes are a schedule, and no one number.
        is_schedule = all(kind in _NUMBERS for _, kind in _symbols(self._meanings.of(entry).terms))
        return is_schedule and all(
            any(_computes_with(x, own) for x in each.terms) for each in claimed
        )

    def _givens(self, entry: Entry) -> tuple[Entry, ...]:
        """Those in force at an entry, the nearest first."""
        return tuple(self._paper.givens_in_force(entry))

    def _general(self, line: Line) -> Term | None:
        """A claim, for use at other steps of its own proof."""
        return self._guarded(line, (), self._rests_on(line.entries[-1]))

    def exported(self, line: Line, user: Entry) -> Term | None:
        """A claim, for use where its hypotheses may not be in force."""
        in_force = {*self.givens(user)}
        stated = self._rests_on(line.entries[-1])
        return self._under(line, tuple(each for each in stated if each not in in_force))

    def _with_hypotheses(self, line: Line, own: tuple[Entry, ...]) -> Term | None:
        shared = [each for each in self._rests_on(line.entries[-1]) if each not in own]
        taken = _heads(filter(None, map(self.given, shared)))
        if any(self.given(each) is None for each in own):
            return None  # It has a hypothesis that cannot be read.
        guards = [*filter(None, map(self.given, own))]
        for each in own:
            line, guards = self._expanded(each, line, guards, taken)
        return self._guarded(line, guards, shared)

    def _expanded(
        self, entry: Entry, line: Line, guards: list[Term], taken: set[object]
    ) -> tuple[Line, list[Term]]:
        """A lemma's own abbreviation is written out, since it means nothing elsewhere."""
        read, guard = self._meanings.of(entry), self.given(entry)
        head, formula = read.defines, read.formula
        if head is None or formula is None or read.conditions:
            return line, guards
        name = _head(head.args[0] if head.op == "value" else head)
        rest = [each for each in guards if each != guard]
        if name is None or name in taken:
            return line, guards
        if name not in _heads([line.formula, *line.conditions, *rest]):
            return line, rest
        if head.symbol and is_pattern(head) and formula.args[:1] == (head,):
            body = formula.args[1]
            with suppress(MalformedError):
                if head.symbol not in body.free and body.free & OUTCOME.free <= head.free:
                    new, *conditions = (
                        substitute(each, {head: body}) for each in (line.formula, *line.conditions)
                    )
                    expanded = line._replace(formula=new, conditions=tuple(conditions))
                    return expanded, [substitute(each, {head: body}) for each in rest]
        return line, guards

    def _guarded(self, line: Line, guards: Sequence[Term], givens: Iterable[Entry]) -> Term | None:
        """Under the guards, and under those of the givens that speak of what is generalised."""
        names = *line.arbitrary, *line.counters
        stated = [*filter(None, map(self.given, givens))]
        stated += [formula for formula, _ in self._meanings.implicit([line.formula, *guards])]
        quantified = _symbols(names) - _symbols(size for each in names for size in each.sizes)
        about = [each for each in stated if each.free & quantified]
        return closed(line._replace(conditions=(*guards, *about, *line.conditions)), names)


@lru_cache(maxsize=1 << 12)
def closed(line: Line, names: tuple[Term, ...]) -> Term | None:
    """For all values of the names at which its conditions hold and it is defined."""
    try:
        quantified = frozenset(each.symbol for each in names if each.symbol)
        defined = (x for x in conjuncts(Domain({}).defined(line.formula)) if not _is_a_length(x))
        limits = [each for each in defined if each.op != "and" and _computes_with(each, quantified)]
        conditions = all_of(*map(almost_surely, (*line.conditions, *limits)))
        formula = implies(conditions, almost_surely(line.formula))
        for name in sorted(dict.fromkeys(names), key=lambda each: each.sort == "integer"):
            if name.symbol in formula.free:
                formula = Term("forall" if name.sort == "integer" else "every", name, formula)
    except MalformedError:
        return None
    return formula


def _is_start(condition: Term, counter: Term) -> bool:
    if condition.op not in _RISING:
        return False
    low, high = condition.args[:: _RISING[condition.op]]
    return low.op == "number" and high == counter


def _is_a_length(condition: Term) -> bool:
    """Whether it only says that a norm is defined."""
    return condition.op == "ge" and condition.args[0].op == "norm2"


def _computes_with(term: Term, symbols: frozenset[Symbol]) -> bool:
    """Whether one occurs other than as an index. A mean is granted to exist at every step."""
    if term.symbol or term.op == "integrable":
        return term.symbol in symbols
    return bool(term.free & symbols) and any(_computes_with(each, symbols) for each in term.args)


def _symbols(terms: Iterable[Term]) -> frozenset[Symbol]:
    return frozenset[Symbol]().union(*(each.free for each in terms))


def _head(term: Term) -> object:
    return term.value if term.op in OPAQUE else term.symbol


def _heads(formulas: Iterable[Term]) -> set[object]:
    return {*map(_head, Term("and", *formulas).subterms())}
