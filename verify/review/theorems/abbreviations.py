"""A paper's lines as one theorem needs them: abbreviations written out, and steps from the start.

The kernel's statement has no room for a definition, and its sequences have a first member.
"""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from certiform.verify.kernel.building import conjuncts, ge, implies, number
from certiform.verify.kernel.operators import BINDERS, OPAQUE
from certiform.verify.kernel.outcomes import OUTCOME, is_random
from certiform.verify.kernel.substitution import is_pattern, substitute
from certiform.verify.kernel.terms import MalformedError, Term
from certiform.verify.prover.numbers.atoms import has_op
from certiform.verify.review.closure import GIVEN
from certiform.verify.review.context.paper import Paper
from certiform.verify.review.entries import Entry, Passage
from certiform.verify.review.meaning.meanings import Meaning, Meanings
from certiform.verify.review.theorems.updates import Update, is_an_end, least, shifts, updates

Table = Sequence[tuple[Term, Term]]
"""Heads with their bodies, to be written out in this order."""


class WrittenOut(Meanings):
    def __init__(self, paper: Paper, meanings: Meanings, theorem: Passage) -> None:
        vars(self).update(vars(meanings))
        self._paper, self._plain = paper, meanings
        found = (x for each in theorem.conclusions for x in paper.rests_on(each))
        places = {entry: at for at, entry in enumerate(paper.entries)}
        in_force = sorted(dict.fromkeys(found), key=lambda each: places.get(each, 0))
        self.restated = [*_restated(in_force, meanings)]
        """Those that have the form of a definition, but of what is defined already."""
        self.givens = [each for each in in_force if each not in self.restated]
        """Those in force at the statement, in the paper's order."""
        self._taken = {x for each in self.givens for x in _names(meanings.of(each))}
        claimed = (replace(meanings.of(each), arbitrary=()) for each in theorem.conclusions)
        self._taken |= {x for each in claimed for x in _names(each)}
        said = (x for each in paper.entries for x in meanings.of(each).terms)
        self._parts = [*Term("and", *said).subterms()]
        self.abbreviations: set[Entry] = set()
        self._table = self._extended([], (x for x in self.givens if not self._is_parameter(x)))
        rules = {each: self._spelt(each, self._table) for each in self.givens}
        self.updates: list[Update] = updates(rules, map(meanings.of, paper.entries))
        self.provisos = [*dict.fromkeys(x for each in self.updates for x in each.provisos)]
        assumed = (y for x, y in rules.items() if x.role == "assumption")
        self._ends = [x for each in assumed for x in self._last_steps(each)]
        self._done = {each: self._ranged(each, self._in_full(each)) for each in paper.entries}

    def of(self, entry: Entry) -> Meaning:
        return Meaning() if entry in self.abbreviations else self._done[entry]

    def implicit(self, terms: Iterable[Term]) -> Iterator[tuple[Term, Entry]]:
        starts = {each.head.symbol: each.start for each in self.updates}
        for formula, entry in self._plain.implicit(terms):
            own = [starts[each] for each in formula.free if each in starts]
            if own and formula.op == "forall":
                index, body = formula.args
                formula = Term("forall", index, implies(ge(index, number(max(own))), body))
            yield formula, entry

    def spelt(self, term: Term) -> Term:
        """A formula about the statement's names."""
        return written_out(term, self._table)

    def redefines(self, entry: Entry) -> bool:
        """Whether it has the form of a definition, though the statement has that name already."""
        head = self._plain.of(entry).defines
        return entry.role == "definition" and (head is None or name_of(head) in self._taken)

    def _is_parameter(self, entry: Entry) -> bool:
        """A number such as a step size keeps its name, and its equation is a hypothesis."""
        head = self._plain.of(entry).defines
        return head is not None and head.op == "variable"

    def _in_full(self, entry: Entry) -> Meaning:
        near = self._paper.rests_on(entry) if entry.is_conclusion else ()
        near = near or self._paper.givens_in_force(entry)
        own = [*reversed([*near]), *entry.passage.hypotheses * (entry.passage.kind == "statement")]
        local = (x for x in dict.fromkeys(own) if x.role == "definition" and not self.redefines(x))
        return self._spelt(entry, self._extended(self._table, local))

    def _extended(self, table: Table, entries: Iterable[Entry]) -> Table:
        """With each definition that is the only one of its name, and does not lead back to it."""
        read = {x: y for x in entries if (y := self._plain.of(x)).defines and y.formula}
        names = [name_of(each.defines) for each in read.values() if each.defines]
        table = [*table]
        for entry, meaning in read.items():
            head, formula = meaning.defines, meaning.formula
            assert head and formula
            formula, *slopes = conjuncts(formula) or [formula]
            is_plain = formula.op in ("eq", "matrix_eq") and formula.args[0] == head
            is_ranged = all(
                _is_a_range(x) or x.free.isdisjoint(head.free) for x in meaning.conditions
            )
            if (
                is_plain
                and is_ranged
                and names.count(name_of(head)) == 1
                and self._is_a_head(head, slopes)
            ):
                body = written_out(formula.args[1], table)
                is_circular = name_of(head) in map(name_of, body.subterms())
                if not (is_circular or has_op(body, *OPAQUE)) and (
                    is_random(head) or not is_random(body) or not head.symbol
                ):
                    table += [
                        (head, body),
                        *((x.args[0], written_out(x.args[1], table)) for x in slopes),
                    ]
                    self.abbreviations.add(entry)
        return table

    def _is_a_head(self, head: Term, slopes: Sequence[Term]) -> bool:
        """A function keeps its name if more is said of it than its definition can stand for."""
        if head.symbol:
            return head.op != "map" and is_pattern(head) and not slopes
        if head.op == "value":
            uses = {x.op for x in self._parts if x.args and x.args[0].symbol == name_of(head)}
            if not uses <= ({"value", "grad"} if slopes else {"value"}):
                return False
        is_general = all(each.symbol and not each.indices for each in _parameters(head))
        return head.op in ("value", *OPAQUE) and is_general

    def _spelt(self, entry: Entry, table: Table) -> Meaning:
        read = self._plain.of(entry)
        if read.formula is None or entry in self.abbreviations:
            return Meaning(problem=read.problem)
        formula, *conditions = (written_out(each, table) for each in read.terms)
        steps = (x for each in self._paper.givens_in_force(entry) for x in self._hidden(each))
        new = formula.free - read.formula.free
        counters = (*read.counters, *(x for x in (steps if new else ()) if x.symbol in new))
        return replace(
            read,
            formula=formula,
            conditions=tuple(conditions),
            counters=tuple(dict.fromkeys(counters)),
        )

    def _hidden(self, entry: Entry) -> Sequence[Term]:
        """The t of d = x(t) - y, which a line about d has once d is written out."""
        head, formula = (read := self._plain.of(entry)).defines, read.formula
        if entry not in self.abbreviations or not head or not formula:
            return ()
        indices = (x for each in formula.subterms() if each.symbol for x in each.indices)
        hidden = formula.free - head.free
        return [
            x for x in indices if (x.op, x.sort) == ("variable", "integer") and x.symbol in hidden
        ]

    def _last_steps(self, read: Meaning) -> Iterator[Term]:
        """Its conditions such as t <= T - 1, on the counter of an update rule."""
        conditions = [x for each in read.conditions for x in conjuncts(each)]
        for counter in {each.counter for each in self.updates} & {*read.counters}:
            yield from (each for each in conditions if is_an_end(each, counter))

    def _ranged(self, entry: Entry, read: Meaning) -> Meaning:
        """A line about step t is meant for the steps that exist and that the assumptions cover.

        A range that a statement gives itself is never narrowed.
        """
        dropped, own = [*self.provisos], [*self._last_steps(read)]
        if any(entry is each.entry for each in self.updates):
            dropped += own
        conditions = [x for each in read.conditions for x in conjuncts(each) if x not in dropped]
        for counter in read.counters if read.formula else ():
            said = least(counter, read.conditions)
            needed = [
                update.start - shift
                for update in self.updates
                for shift in shifts(Term("and", *read.terms), update.head, counter)
            ]
            if said is None:
                needed += [x.first_step for x in self.updates if x.counter == counter][:1]
            if needed and (said is None or (said < max(needed) and not entry.is_conclusion)):
                conditions.append(ge(counter, number(max(needed))))
            is_open = entry.role not in GIVEN and (said is None or not entry.is_conclusion)
            if is_open and not any(is_an_end(each, counter) for each in own):
                conditions += [each for each in self._ends if is_an_end(each, counter)][:1]
        return replace(read, conditions=tuple(conditions))


def _restated(givens: Sequence[Entry], meanings: Meanings) -> Iterator[Entry]:
    """A first member is a definition of its own, and so is each case of one display."""
    first: dict[object, Entry] = {}
    for entry in givens:
        if entry.role == "definition" and (head := meanings.of(entry).defines):
            fixed = tuple(each for each in head.indices if each.op == "number")
            earlier = first.setdefault((name_of(head), fixed), entry)
            is_a_case = entry.display is not None and entry.display is earlier.display
            if entry is not earlier and not is_a_case:
                yield entry


def _names(read: Meaning) -> set[object]:
    """Those that it is about, without those that it is stated for all values of."""
    whole = Term("and", *read.terms)
    opaque = {each.value for each in whole.subterms() if each.op in OPAQUE}
    return {*opaque, *whole.free} - {each.symbol for each in read.arbitrary}


def name_of(term: Term) -> object:
    """Of a symbol, an opaque term, or the function in a value."""
    named = term.args[0] if term.op in ("value", "grad") else term
    return named.value if named.op in OPAQUE else named.symbol


def written_out(term: Term, table: Table) -> Term:
    for head, body in table:
        with suppress(MalformedError):
            term = substitute(term, {head: body}) if head.symbol else _applied(term, head, body)
    return term


def _is_a_range(condition: Term) -> bool:
    return all(kind == "integer" for _, kind in condition.free)


def _parameters(head: Term) -> Sequence[Term]:
    if head.op in OPAQUE:
        return head.args[len(head.shape) :]
    return *head.args[0].indices, head.args[1]


def _applied(term: Term, head: Term, body: Term) -> Term:
    """With the body for each use of a function that the paper defines."""
    fixed = body.free - head.free - OUTCOME.free
    if term.op in BINDERS and term.args[0].symbol in fixed:
        return term
    term = term.with_args(*(_applied(each, head, body) for each in term.args))
    if (term.op, name_of(term), len(term.args)) != (head.op, name_of(head), len(head.args)):
        return term
    return substitute(body, dict(zip(_parameters(head), _parameters(term), strict=True)))
