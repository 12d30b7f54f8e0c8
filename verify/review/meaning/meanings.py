"""Each entry of a paper as the kernel's terms, which fit together across the whole paper.

Its notation is settled first (`resolution`). Then its names get their kinds (`kinds`), and are
found random or not (`chance`, `steps`). Last come its terms (`formulas`), and the names for which
it holds in general (`generality`).
"""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass

from certiform.verify.kernel.building import ONE, TRUE, add, all_of, eq, number
from certiform.verify.kernel.terms import MalformedError, Symbol, Term
from certiform.verify.language.printing.text import text
from certiform.verify.review.context.paper import Paper
from certiform.verify.review.entries import Entry
from certiform.verify.review.meaning import implicit
from certiform.verify.review.meaning.binders import resolved
from certiform.verify.review.meaning.chance import Chance
from certiform.verify.review.meaning.dependence import Dependence, definitions
from certiform.verify.review.meaning.formulas import Formulas
from certiform.verify.review.meaning.generality import Generality, counters
from certiform.verify.review.meaning.kinds import ResizedError, inferred
from certiform.verify.review.meaning.steps import Steps
from certiform.verify.review.meaning.symbols import Whole
from certiform.verify.review.meaning.trees import Name, Stated, Tree, UnreadError
from certiform.verify.review.meaning.usage import Usage


@dataclass(frozen=True)
class Meaning:
    formula: Term | None = None
    """The bare relation. Its counters are free, and so is the outcome if it is random."""
    conditions: tuple[Term, ...] = ()
    arbitrary: tuple[Term, ...] = ()
    """The variables and named matrices for all of whose values it is stated."""
    defines: Term | None = None
    """The head of a definition, such as x(k + 1) or D(w)."""
    counters: tuple[Term, ...] = ()
    """The free integers that index a sequence, a family or a step, and that no name hides."""
    problem: str = ""

    @property
    def read_as(self) -> str:
        return text(self.formula) if self.formula else ""

    @property
    def terms(self) -> list[Term]:
        return [*filter(None, [self.formula]), *self.conditions]


class Meanings:
    def __init__(self, paper: Paper) -> None:
        usage = Usage(paper.entries)
        self._meanings: dict[Entry, Meaning] = {}
        self._stated = stated = dict[Entry, Stated]()
        for entry in paper.entries:
            try:
                stated[entry] = resolved(entry, usage)
            except (MalformedError, RecursionError) as error:
                self._meanings[entry] = _unread(error)
        self._kinds = inferred(stated)
        self._definitions = {x: [*definitions(y.formula, x)] for x, y in stated.items()}
        found = [each for own in self._definitions.values() for each in own]
        self._dependence = Dependence(found, paper.entries)
        ranks = {passage: kinds.ranks for passage, kinds in self._kinds.items()}
        chance = Chance(stated, found, ranks)
        self._whole = Whole(stated, ranks, usage, chance, Steps(chance, stated, found))
        self._steps = self._whole.steps.of_plain_means()
        self._first: dict[Symbol, Entry] = {}
        self._read_all()

    def of(self, entry: Entry) -> Meaning:
        return self._meanings[entry]

    def implicit(self, terms: Iterable[Term]) -> Iterator[tuple[Term, Entry]]:
        """What the kinds of the names in these terms say, each with the name's first entry."""
        found: dict[Term, Entry] = {}
        whole = Term("and", *terms)
        for term in whole.subterms():
            symbol = (term.args[0] if term.op == "grad" else term).symbol
            if symbol and symbol in whole.free and (entry := self._first.get(symbol)):
                found |= dict.fromkeys(implicit.facts(term, self._whole), entry)
        yield from found.items()

    def kinds(self, entry: Entry) -> dict[str, str]:
        """The kinds of its names, in the words of a claims file. Classes are entries themselves."""
        whole = Term("and", *self.of(entry).terms)
        named = (
            x for x in whole.subterms() if x.symbol in whole.free and x.symbol in self._whole.names
        )
        return {each.symbol[0]: implicit.kind(each) for each in named if each.symbol}

    def _read_all(self) -> None:
        """What is given settles the sizes first. A term whose size changes is built again."""
        waiting = sorted(self._stated, key=lambda entry: entry.role == "claim")
        while waiting:
            self._meanings |= {entry: self._read(entry) for entry in waiting}
            is_current = self._whole.symbols.is_current
            waiting = [x for x in self._stated if not all(map(is_current, self.of(x).terms))]
        for entry in self._stated:
            for symbol in (x for term in self.of(entry).terms for x in term.free):
                self._first.setdefault(symbol, entry)

    def _read(self, entry: Entry) -> Meaning:
        """With the kinds of its passage, or else with those that the formula itself shows."""
        errors = []
        for kinds in self._kinds[entry.passage].choices(self._stated[entry].trees):
            try:
                while True:
                    with suppress(ResizedError):
                        return self._built(entry, Formulas(self._whole, kinds, entry.passage))
            except (MalformedError, RecursionError) as error:
                errors.append(error)
        return _unread(errors[0])

    def _built(self, entry: Entry, terms: Formulas) -> Meaning:
        stated = self._stated[entry]
        if step := self._steps.get(entry):
            counter = terms.symbol(Name(step[0], is_whole=True), [])
            terms.step = add(counter, number(step[1])) if step[1] else counter
        conditions = [x for each in stated.conditions if (x := _condition(terms, each)) != TRUE]
        terms.is_claim = entry.role == "claim"
        formula = terms.formula(stated.formula)
        if terms.is_claim and formula == TRUE:
            raise UnreadError("it only says what kind of thing a name is")
        general = Generality(entry, stated, self._definitions, self._dependence)
        plain = (x for x in map(terms.part, general.arbitrary) if x.symbol and not x.indices)
        arbitrary, head = tuple(plain), terms.part(general.head) if general.head else None
        if head and head.op == "value" and head.args[1] in arbitrary and formula.op == "eq":
            formula = all_of(formula, *self._gradients(head, formula.args[1]))
        shown = general.head.names() if general.head else []
        offered = (
            each
            for each in counters([formula, *conditions])
            if (name := self._whole.names.get(each.value)) and name not in general.hidden
            if name in shown or name.bare not in self._whole.usage.sizes
        )
        return Meaning(formula, tuple(conditions), arbitrary, head, tuple(offered))

    def _gradients(self, head: Term, body: Term) -> Iterator[Term]:
        """Their equation, which goes with the definition of a function from smooth ones."""

        def is_smooth(function: Term) -> bool:
            return self._whole.names[function.value, "map"].bare in self._whole.smooth

        if is_smooth(head.args[0]) and (slope := implicit.slope(body, head.args[1], is_smooth)):
            yield eq(Term("grad", *head.args), slope)


def _condition(terms: Formulas, tree: Tree) -> Term:
    """One that cannot be read is an unknown proposition about its plain names."""
    try:
        return terms.formula(tree)
    except MalformedError:
        return eq(terms.abstracted(Tree("list", (tree,)), ()), ONE)


def _unread(error: Exception) -> Meaning:
    """Without the advice that follows a message's first sentence, which is for a claim's author."""
    problem = "it is nested too deeply" if isinstance(error, RecursionError) else str(error)
    return Meaning(problem=re.split(r"\. [A-Z]", problem)[0].rstrip(".") + ".")
