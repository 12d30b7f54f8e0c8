"""A paper's lines as one theorem needs them: abbreviations written out, and steps from the start.

The kernel's statement has no room for a definition, and its sequences have a first member.
"""

from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from certiform.verify.kernel.building import FALSE, conjuncts, eq, ge, implies, number, variable
from certiform.verify.kernel.operators import BINDERS, OPAQUE
from certiform.verify.kernel.outcomes import OUTCOME, body_of, is_random
from certiform.verify.kernel.substitution import is_pattern, substitute
from certiform.verify.kernel.terms import MalformedError, Term
from certiform.verify.prover.numbers.atoms import has_op, replaced
from certiform.verify.review.context.paper import Paper
from certiform.verify.review.entries import GIVEN, Entry, Passage
from certiform.verify.review.meaning.meanings import Meaning, Meanings
from certiform.verify.review.theorems.updates import Update, is_an_end, least, shifts, updates

Table = Sequence[tuple[Term, Term]]
"""Heads with their bodies, to be written out in this order."""


class WrittenOut(Meanings):
    def __init__(
        self, paper: Paper, meanings: Meanings, theorem: Passage, counts: Collection[str]
    ) -> None:
        """The `counts` are the names of numbers of iterations, which are at least 1."""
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
        numbers = dict(self._numbers())
        heads = ((meanings.of(x).defines, name) for x, name in numbers.items())
        constants = [(head, name) for head, name in heads if head and head != name]
        self._table = self._extended(constants, (x for x in self.givens if x not in numbers))
        rules = {each: self._spelt(each, self._table) for each in self.givens}
        self.updates: list[Update] = updates(rules, map(meanings.of, paper.entries))
        self.provisos = [*dict.fromkeys(x for each in self.updates for x in each.provisos)]
        free = {x for each in theorem.conclusions for y in meanings.of(each).terms for x in y.free}
        whole = (variable(x, "integer") for x in sorted(counts) if (x, "integer") in free)
        self.provisos += [ge(each, number(1)) for each in whole]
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

    def _numbers(self) -> Iterator[tuple[Entry, Term]]:
        """A number such as a step size keeps its name, and its equation is a hypothesis.

        One that is tuned to a constant first member is no more random than that.
        """
        table = [x for each in self._definitions_in(self.givens, []).values() for x in each]
        for entry in self.givens:
            head, formula = (read := self._plain.of(entry)).defines, read.formula
            if head and head.op == "variable":
                yield entry, head
            elif head and formula and head.op == "function" and head.indices == (OUTCOME,):
                body = written_out(formula.args[-1], table)
                said = (
                    x for x, _ in self._plain.implicit([eq(body, body)]) if x.op == "almost_surely"
                )
                firsts = {x.args[0]: x.args[1] for x in map(body_of, said)}
                if not is_random(replaced(body, firsts)):
                    yield entry, variable(head.value)

    def _in_full(self, entry: Entry) -> Meaning:
        """With the abbreviations of its own statement and proof too, if their names are new."""
        near = self._paper.rests_on if entry.is_conclusion else self._paper.givens_in_force
        own = entry.passage.hypotheses if entry.passage.kind == "statement" else []
        heads = {x: self._plain.of(x).defines for x in (*[*near(entry)][::-1], *own, entry)}
        local = (x for x, head in heads.items() if head and name_of(head) not in self._taken)
        return self._spelt(entry, self._extended(self._table, local))

    def _extended(self, table: Table, entries: Iterable[Entry]) -> Table:
        found = self._definitions_in(entries, table)
        self.abbreviations |= found.keys()
        return [*table, *(x for each in found.values() for x in each)]

    def _definitions_in(self, entries: Iterable[Entry], table: Table) -> dict[Entry, Table]:
        """Each that is the only one of its name, and does not lead back to it."""
        heads = {x: y for x in entries if (y := self._plain.of(x).defines)}
        names, found = [*map(name_of, heads.values())], dict[Entry, Table]()
        for entry, head in heads.items():
            read = self._plain.of(entry)
            equation, *slopes = conjuncts(read.formula or FALSE) or [FALSE]
            is_plain = equation.op in ("eq", "matrix_eq") and equation.args[0] == head
            is_total = all(_is_a_range(x) or x.free.isdisjoint(head.free) for x in read.conditions)
            is_alone = names.count(name_of(head)) == 1
            if is_plain and is_total and is_alone and self._is_a_head(head, slopes):
                own = [(x.args[0], written_out(x.args[1], table)) for x in (equation, *slopes)]
                if _stands_for(*own[0]):
                    found[entry], table = own, [*table, *own]
        return found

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


def _stands_for(head: Term, body: Term) -> bool:
    """Whether the body can be put in everywhere, and says more than the name."""
    is_circular = name_of(head) in map(name_of, body.subterms())
    is_caught = head.symbol and is_random(body) and not is_random(head)
    return not (is_circular or is_caught or has_op(body, *OPAQUE))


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
