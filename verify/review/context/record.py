"""The entries of a paper as they are found, each with what is in force at it."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from certiform.verify.language.syntax import Node, conjuncts
from certiform.verify.review.context.formulas import (
    counters_in,
    defined_by,
    is_kind,
    is_recurrence,
    names_in,
    points_in,
    subject_of,
)
from certiform.verify.review.context.outline import Outline
from certiform.verify.review.context.said import Known, Reading, Said
from certiform.verify.review.context.scopes import (
    Hiding,
    Life,
    Scope,
    dependants,
    names_of,
    now,
    plain_names,
)
from certiform.verify.review.entries import Entry, Passage


class Record:
    def __init__(self, outline: Outline) -> None:
        self.outline, self.known = outline, Known()
        self.entries: list[Entry] = []
        self.readings: list[Reading] = []
        self.worded: dict[Passage, list[Reading]] = {}
        """Those of each statement, without its proof."""
        self.scope = Scope()
        """At the place that is being read."""
        self.scopes: dict[Entry, Scope] = {}
        self.reasons: dict[Entry, list[Entry]] = {}
        """For a link, what the words beside it and after its display say."""
        self.supposable: defaultdict[str, list[Entry]] = defaultdict(list)
        """What comes into force if the text supposes a label."""
        self.lasting: set[Entry] = set()
        """The givens that outlast their paragraph."""
        self.seen: set[str] = set()
        """The names that have occurred so far."""
        self.brought: dict[Passage, list[Sequence[Entry]]] = {}
        """What each statement supposes by reference."""
        self.tied: set[str] = set()
        """The names that an update rule depends on, or that the running text has fixed."""
        formulas = (
            x for unit in outline.units for each in unit.sentences for x in each.formulas.values()
        )
        self.counters = {x for each in formulas for part in each.parts for x in counters_in(part)}
        self._defined: set[tuple[str, str]] = set()
        self._times: dict[Entry, int] = {}
        self._users: defaultdict[str, set[str]] = defaultdict(set)

    def note(self, reading: Reading, said: Iterable[Said]) -> None:
        """Lists the entries of a sentence, with its references."""
        references = reading.sentence.references
        self.readings.append(reading)
        for each in sorted(said, key=lambda each: each.at):
            nearest = sorted(references, key=lambda at: abs(at - each.at))
            each.entry.cites = [
                *dict.fromkeys([*each.entry.cites, *(references[x] for x in nearest)])
            ]
            self.scopes.setdefault(each.entry, self.scope)
            self.entries.append(each.entry)
            self.seen |= names_of(each.entry)
            if reading.passage.kind == "text":
                labels = reading.sentence.labels if reading.sentence.depth else []
                for label in (*each.entry.labels, *labels):
                    self.supposable[label].append(each.entry)

    def taken(self) -> set[str]:
        """The plain names that an update rule or a given in force has."""
        return self.tied | self.scope.names

    def definition_of(self, formula: Node | None) -> Entry | None:
        """The one in force for what this would define."""
        head = defined_by(formula)
        if not head or head.key not in self._defined:
            return None
        found = (x for x in self.scope.entries(only_givens=True) if x.role == "definition")
        return next(
            (x for x in found if (own := defined_by(x.formula)) and own.key == head.key), None
        )

    def give(self, entry: Entry, life: Life, beside: Sequence[Entry] = ()) -> None:
        """Puts it in force. A definition hides the earlier one, unless that stands `beside` it."""
        hiding = None
        if entry.role == "definition" and (head := defined_by(entry.formula)):
            old = self.definition_of(entry.formula)
            if old and old not in beside:
                hiding = Hiding(old, self._times.get(old, 0), dependants(head.stem, self._users))
            self.define(entry)
            self._steps(entry, life)
        elif is_kind(entry.formula):
            if entry.formula and entry.formula.text == "step_size":  # It says that it is positive.
                self.limit(entry)
        elif not self._ranges(entry, life):
            self.limit(entry)
        self.lasting.update([] if life == Life.PARAGRAPH else [entry])
        self.scopes.setdefault(entry, self.scope)
        self.scope = self.scope.adding([entry], life, hiding=hiding)

    def define(self, entry: Entry) -> None:
        if head := defined_by(entry.formula):
            self._defined.add(head.key)
            self._times[entry] = now()
            for name in names_of(entry) - {head.stem}:
                self._users[name].add(head.stem)
            if is_recurrence(entry.formula):
                self.tied |= plain_names(entry) - self.counters

    def _steps(self, rule: Entry, life: Life) -> None:
        """The lines about an update rule are about the steps for which it is stated."""
        for counter in names_of(rule) & self.counters if is_recurrence(rule.formula) else ():
            if bounds := [each for each in rule.conditions if self.counter_of(each) == counter]:
                self.scope = self.scope.ranging(counter, bounds, life)

    def _ranges(self, entry: Entry, life: Life) -> bool:
        """Whether it bounds a counter. Then each line that has the counter is under that bound."""
        if (counter := self.counter_of(entry.formula)) and entry.formula and not entry.conditions:
            self.scope = self.scope.ranging(counter, [entry.formula], life)
        return bool(counter)

    def counter_of(self, formula: Node | None) -> str:
        parts = [*conjuncts(formula)] if formula else []
        sides = [y for x in parts if x.op == "relation" and x.text != "=" for y in x.args]
        sides += [y for x in parts if x.op == "inside" and (y := subject_of(x))]
        is_plain = all(
            x.op not in ("index", "norm", "mean", "call") for y in parts for x in y.walk()
        )
        return next(
            (x.text for x in sides if is_plain and x.op == "name" and x.text in self.counters), ""
        )

    def limit(self, entry: Entry) -> None:
        """Gives it the ranges of its counters, but for those that it has itself."""
        own = names_in(entry.arbitrary) | {self.counter_of(each) for each in entry.conditions}
        for name in sorted((names_of(entry) - own) & self.scope.ranges.keys()):
            entry.conditions = [*entry.conditions, *self.scope.ranges[name][1]]

    def state(self, entry: Entry, life: Life) -> None:
        """A claim or a remark, which later lines may use."""
        self.limit(entry)
        self.scopes[entry] = self.scope
        if entry.is_asserted and entry.formula:
            self.scope = self.scope.adding([entry], life, is_given=False)

    def generalise(self, entry: Entry, names: Iterable[Node] = ()) -> None:
        """It is stated for all values of these, and of its points, unless they are tied."""
        points = points_in(entry.formula) if entry.formula else []
        loose = [each for each in (*names, *points) if each.text not in self.tied]
        entry.arbitrary = [*{each.text: each for each in (*entry.arbitrary, *loose)}.values()]
