"""Chooses the premises of each link, from what is in force and what it cites."""

from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import islice, pairwise
from typing import Literal, NamedTuple

from certiform.verify.kernel.operators import OPAQUE
from certiform.verify.kernel.outcomes import almost_surely
from certiform.verify.kernel.terms import Term
from certiform.verify.review.closure import Closures, Line, closed
from certiform.verify.review.context.paper import Paper
from certiform.verify.review.derivation.laws.smoothness import as_a_class
from certiform.verify.review.entries import GIVEN, Entry
from certiform.verify.review.meaning.meanings import Meanings
from certiform.verify.review.problems import Premise, Problem

MAX_GIVENS, MAX_LINES, MAX_LEMMAS, MAX_CITED = 36, 8, 4, 8
"""More premises cost each open link time, and a step of a proof rarely reaches farther."""
MAX_SEEN, MAX_HOPS = 120, 3
"""Of the entries and lemmas that are looked at, and of the shared names that lead to a given."""
_ORDERS = {"lt": "le", "le": "le", "gt": "ge", "ge": "ge", "eq": "", "matrix_eq": ""}
Mended = Mapping[Entry, Term | None]
"""Formulas in place of some entries' own. With None, one is left out. A given among them is
supposed, though it is not in force."""


class Posed(NamedTuple):
    problem: Problem
    sources: tuple[tuple[Entry, ...], ...]
    """For each premise, the entries that state it."""


class _Chosen(NamedTuple):
    premise: Premise
    entries: tuple[Entry, ...]


class Premises:
    def __init__(self, paper: Paper, meanings: Meanings) -> None:
        self._paper, self._meanings = paper, meanings
        self._closures = Closures(paper, meanings)
        pairs = pairwise(each for each in paper.entries if each.link)
        self.before = {x: y for y, x in pairs if x.link and x.link.continues}
        self.after = {x: y for y, x in self.before.items()}

    def posed(self, entry: Entry, mended: Mended | None = None) -> Posed:
        mended = mended or {}
        own = self._line(entry, mended)
        assert own
        chosen = [_chosen(almost_surely(each), "assumption", (entry,)) for each in own.conditions]
        chosen += self._claims(entry, own, mended)
        near = [own.formula, *(each.premise.formula for each in chosen)]
        chosen += self._givens(entry, own, near, [x for x in mended if x.role in GIVEN])
        stated = [own.formula, *(each.premise.formula for each in chosen)]
        chosen += [_chosen(x, "kind", (at,)) for x, at in self._meanings.implicit(stated)]
        distinct = {each.premise.formula: each for each in reversed(chosen)}
        chosen = [each for each in chosen if distinct[each.premise.formula] is each]
        beside = (self.before.get(entry), self.after.get(entry))
        lines = (each and self._line(each, mended) for each in beside)
        before, after = (almost_surely(each.formula) if each else None for each in lines)
        premises = tuple(each.premise for each in chosen)
        problem = Problem(almost_surely(own.formula), premises, before, after)
        return Posed(problem, tuple(each.entries for each in chosen))

    def _line(self, entry: Entry, mended: Mended) -> Line | None:
        line = self._closures.line(entry)
        if line and entry in mended:
            return line._replace(formula=formula) if (formula := mended[entry]) else None
        return line

    def _claims(self, entry: Entry, own: Line, mended: Mended) -> Iterator[_Chosen]:
        """Its own chain, what it cites, the lines most like it, and then other lemmas."""
        seen = [*islice(self._paper.in_force(entry), MAX_SEEN)]
        earlier = [each for each in seen if each.role not in GIVEN]
        lemmas = [*islice(self._paper.conclusions_before(entry), MAX_SEEN)]
        labelled = (x for label in entry.cites for x in self._paper.labelled(label))
        cited = [x for x in dict.fromkeys(labelled) if _is_result(x) and x is not entry]
        chain = [*self._chain(entry)][1:]
        if chain and chain[0] in seen:
            for line in (self._line(chain[0], mended), self._joined(chain, mended)):
                if line and (formula := _as_stated(line, own)):
                    yield _chosen(formula, "claim", line.entries)
        usable = [x for x in cited if x in earlier or self._paper.may_use(entry, x)]
        rest = [x for x in earlier if x not in chain and x not in cited]
        groups = (
            (self._lines(usable, mended)[:MAX_CITED], True),
            (_likeliest(self._lines(rest, mended), own.formula, MAX_LINES), False),
            (_likeliest(self._lines(lemmas, mended), own.formula, MAX_LEMMAS, nearest=0), False),
        )
        for lines, is_cited in groups:
            for line in lines:
                for formula in self._forms(line, entry, own, line.entries[-1] in earlier):
                    yield _Chosen(Premise(formula, "claim", is_cited), line.entries)

    def _forms(self, line: Line, entry: Entry, own: Line, is_in_force: bool) -> Iterator[Term]:
        if not is_in_force:
            yield from filter(None, [self._closures.exported(line, entry)])
            return
        is_here = all(each.symbol in own.formula.free for each in line.counters)
        if is_here:
            yield from filter(None, [_as_stated(line, own)])
        is_inner = not line.entries[1:] and any(
            line.entries[0] in x for x in (self.before, self.after)
        )
        if line.arbitrary or (line.counters and not (is_here and is_inner)):
            yield from filter(None, [self._closures.general(line)])

    def _chain(self, entry: Entry | None) -> Iterator[Entry]:
        """From this link back to the first."""
        while entry:
            yield entry
            entry = self.before.get(entry)

    def _lines(self, entries: Sequence[Entry], mended: Mended) -> list[Line]:
        """Each chain from end to end, and then each entry alone."""
        among = {*entries}
        last = (x for x in entries if x in self.before and self.after.get(x) not in among)
        whole = {each: self._joined([*self._chain(each)], mended) for each in last}
        lines = (x for each in entries for x in (whole.get(each), self._line(each, mended)))
        return [*dict.fromkeys(filter(None, lines))]

    def _joined(self, chain: Sequence[Entry], mended: Mended) -> Line | None:
        """As far back as its links can be read, and all point the same way."""
        joined = self._line(chain[0], mended)
        for entry in chain[1:]:
            line = self._line(entry, mended)
            if not (joined and line and (formula := _transitive(line.formula, joined.formula))):
                break
            conditions, arbitrary, counters = (
                tuple(dict.fromkeys((*one, *other)))
                for one, other in zip(line[2:], joined[2:], strict=True)
            )
            joined = Line((entry, *joined.entries), formula, conditions, arbitrary, counters)
        return joined

    def _givens(
        self, entry: Entry, own: Line, near: Sequence[Term], supposed: Sequence[Entry]
    ) -> Iterator[_Chosen]:
        """Those that shared names lead to. Of two definitions of one thing, the nearer holds."""
        waiting: dict[Entry, Term] = {}
        defined: dict[Term, Entry] = {}
        for each in (*supposed, *self._closures.givens(entry)):
            head = self._meanings.of(each).defines
            rival = defined.setdefault(head, each) if head else each
            is_hidden = rival.passage is not each.passage or (
                head in own.arbitrary and each.passage is not entry.passage
            )
            if not is_hidden and (formula := self._closures.given(each)):
                waiting[each] = formula
        reached, count = _names(own.formula), 0
        for hop in range(MAX_HOPS):
            found = [each for each in waiting if _names(waiting[each]) & reached]
            for each in found[: MAX_GIVENS - count]:
                formula, count = waiting.pop(each), count + 1
                reached |= _names(formula)
                role: Literal["assumption", "definition"] = (
                    "definition" if self._meanings.of(each).defines else "assumption"
                )
                is_cited = not {*each.labels}.isdisjoint(entry.cites)
                for said in filter(None, (formula, as_a_class(formula))):
                    yield _Chosen(Premise(said, role, is_cited), (each,))
            reached = reached.union(*map(_names, near)) if hop == 0 else reached


def _chosen(
    formula: Term, role: Literal["kind", "assumption", "claim"], entries: tuple[Entry, ...]
) -> _Chosen:
    return _Chosen(Premise(formula, role), entries)


def _is_result(entry: Entry) -> bool:
    """A fact that is quoted without proof is given, but has hypotheses as a lemma does."""
    return entry.role not in GIVEN or entry.is_conclusion


def _as_stated(line: Line, user: Line) -> Term | None:
    """At the values that its names have here."""
    conditions = tuple(each for each in line.conditions if each not in user.conditions)
    return closed(line._replace(conditions=conditions), ())


def _transitive(first: Term, second: Term) -> Term | None:
    if first.op not in _ORDERS or second.op not in _ORDERS or first.args[1] != second.args[0]:
        return None
    if len(ways := {_ORDERS[first.op], _ORDERS[second.op]} - {""}) > 1:
        return None
    strict = {first.op, second.op} & {"lt", "gt"}
    return Term(next(iter(strict or ways), first.op), first.args[0], second.args[1])


def _likeliest(lines: Sequence[Line], goal: Term, count: int, nearest: int = 3) -> list[Line]:
    """The nearest few that share a name with the goal, then those that share most of its parts."""
    related = [each for each in lines if _names(each.formula) & _names(goal)]

    def likeness(line: Line) -> float:
        own, wanted = _shapes(line.formula), _shapes(goal)
        return len(own & wanted) / len(own | wanted) + 0.1 * (len(line.entries) > 1)

    return [*related[:nearest], *sorted(related[nearest:], key=likeness, reverse=True)][:count]


@lru_cache(maxsize=1 << 14)
def _names(term: Term) -> frozenset[object]:
    """What it is about. Sizes and steps occur everywhere, so they count only if they are all."""
    parts = [*term.subterms()]
    opaque = {each.value for each in parts if each.op in OPAQUE}
    whole = {each for each in term.free if each[1] == "integer"}
    counted = {
        x.symbol
        for each in parts
        if not each.symbol and each.op not in (*OPAQUE, "zeros", "identity", "conditional", "known")
        for x in each.args
        if x.symbol in whole
    }
    named = {each for each in term.free if each[1] not in ("integer", "outcome")}
    return frozenset[object]((*opaque, *named, *counted))


@lru_cache(maxsize=1 << 14)
def _shapes(term: Term) -> frozenset[object]:
    """Its names, and each operator with the names beneath it, whatever their indices."""
    parts = (each for each in term.subterms() if each.op not in ("add", "mul", "number"))
    return _names(term).union(
        (each.op, frozenset(x for x in each.free if x[1] != "integer")) for each in parts
    )
