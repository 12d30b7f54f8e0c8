"""From a paper's main file to its entries, and what each of them may rest on."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

from certiform.verify.language.files.marks import keys_of
from certiform.verify.language.tex.source.document import Document, document
from certiform.verify.review.context.comments import Comments, without_overruled
from certiform.verify.review.context.formulas import is_kind
from certiform.verify.review.context.outline import Heading, Outline, Unit
from certiform.verify.review.context.walk import Walk
from certiform.verify.review.entries import GIVEN, Entry, Passage


class Marked(NamedTuple):
    """A statement with `% certiform: check` above it."""

    passage: Passage
    keys: dict[str, Any]


def read(path: Path, root: Path | None = None, is_lenient: bool = True) -> "Paper":
    """No file outside the `root` is opened, which by default is the paper's repository."""
    return Paper(document(path, root, is_lenient))


class Paper:
    def __init__(self, source: Document) -> None:
        self.displays = source.displays
        self.warnings = source.warnings
        """What could not be read, such as a missing file, and was passed over."""
        self._outline = Outline(source)
        self._walk = Walk(self._outline)
        self._record, self._comments = self._walk.record, Comments(self.warnings)
        self.entries = [*self._with_comments(self._record.entries)]
        """Each link of each display and each fact of the prose, in order."""
        self.readings = self._record.readings
        """Each sentence as it was read, in order."""
        self.worded = self._record.worded
        self.headings = [x.title for x in self._outline.text.body if isinstance(x, Heading)]
        self._places = {entry: at for at, entry in enumerate(self.entries)}
        self._labelled: defaultdict[str, list[Entry]] = defaultdict(list)
        for entry in self.entries:
            for label in dict.fromkeys(entry.labels if entry.link else ()):
                self._labelled[label].append(entry)
        self._statements = {x.passage: x for x in self._outline.units if x.kind == "statement"}
        self._order: list[Unit] = []
        """The statements, each after those that its proof cites."""
        self._ranks: dict[Passage, int] = {}
        for each in self._statements.values():
            self._rank(each)
        self._limits = dict(self._limits_of_entries())

    @property
    def marked(self) -> list[Marked]:
        """A mistake in one of their comments is an `InputError`."""
        units = self._outline.units
        return [Marked(each.passage, keys_of(each.marked.marks)) for each in units if each.marked]

    def unit_of(self, statement: Passage) -> Unit:
        return self._statements[statement]

    def in_force(self, entry: Entry, only_givens: bool = False) -> Iterator[Entry]:
        """The nearest first. For a conclusion these start with the lines of its proof."""
        record, comments = self._record, self._comments.of.get(entry, [])
        scopes = [self._walk.proved.get(entry.passage)] if entry.is_conclusion else []
        around = (x.entries(only_givens) for x in (*scopes, record.scopes.get(entry)) if x)
        prose = chain(reversed(record.reasons.get(entry, [])), *around)
        seen = {entry}
        for each in chain(comments, without_overruled(prose, comments)):
            if each not in seen and (each.role in GIVEN or not only_givens):
                seen.add(each)
                yield each

    def givens_in_force(self, entry: Entry) -> Iterator[Entry]:
        return self.in_force(entry, only_givens=True)

    def rests_on(self, entry: Entry) -> Iterator[Entry]:
        """The givens under which it is stated. They leave out kinds, and a conclusion's proof."""
        found = self.givens_in_force(entry)
        if entry.is_conclusion and entry.passage in self._statements:
            comments = self._comments.of.get(entry, [])
            prose = self._walk.statements[entry.passage].entries(only_givens=True)
            found = chain(comments, without_overruled(prose, comments))
        return (each for each in found if not is_kind(each.formula))

    def labelled(self, label: str) -> list[Entry]:
        """The links of a row or a chain, the conclusions of a statement, or an assumption."""
        if unit := self._outline.named.get(label):
            return unit.passage.conclusions if unit.kind == "statement" else unit.passage.hypotheses
        return self._labelled.get(label, [])

    def conclusions_before(self, entry: Entry) -> Iterator[Entry]:
        """Those of other statements that it may use without a circle, the nearest first."""
        for at in reversed(range(self._limits.get(entry, 0))):
            if self._is_usable(entry, unit := self._order[at]):
                own = reversed(unit.passage.conclusions)
                yield from (each for each in own if each.is_asserted and each.formula)

    def may_use(self, user: Entry, entry: Entry) -> bool:
        """Whether a claim that it cites, and that is not in force, makes no circle."""
        if not (entry.is_asserted and user in self._places and entry in self._places):
            return False
        is_earlier = self._places[entry] < self._places[user]
        if entry.passage is user.passage:
            return is_earlier and not entry.is_conclusion
        if unit := self._statements.get(entry.passage):
            return self._ranks[entry.passage] < self._limits[user] and self._is_usable(user, unit)
        return is_earlier and self._limits[entry] <= self._limits[user]

    def _with_comments(self, entries: list[Entry]) -> Iterator[Entry]:
        links: defaultdict[int, list[Entry]] = defaultdict(list)
        for entry in entries:
            links[id(entry.display)].append(entry)
        marked = {each.passage: each.marked for each in self._outline.units if each.marked}
        for entry in entries:
            if entry.passage in marked:
                yield from self._comments.of_statement(marked.pop(entry.passage), entry.passage)
            if entry.display and (own := links[id(entry.display)])[0] is entry:
                yield from self._comments.of_display(entry.display, own)
            yield entry

    def _is_usable(self, user: Entry, unit: Unit) -> bool:
        """It is not if the user's statement repeats it, or the user may be a line of its proof."""
        if own := self._statements.get(user.passage):
            return (own.restates or own) is not (unit.restates or unit)
        is_quoted = any(each.role in GIVEN for each in unit.passage.conclusions)
        is_cited = any(self._outline.named.get(each) is unit for each in user.cites)
        return bool(unit.proofs) or is_quoted or (is_cited and user.passage.title != "Proof")

    def _rank(self, first: Unit) -> None:
        """Depth first. A citation that would close a circle is left out."""
        path = [] if first.passage in self._ranks else [(first, self._cited(first))]
        while path:
            unit, cited = path[-1]
            self._ranks[unit.passage] = len(self._order)
            if new := next((x for x in cited if x.passage not in self._ranks), None):
                path.append((new, self._cited(new)))
            else:
                self._order.append(path.pop()[0])

    def cited_by(self, statement: Passage) -> Iterator[Passage]:
        """The statements that its proof holds, or refers to."""
        unit = self._statements.get(statement)
        return (each.passage for each in (self._cited(unit) if unit else ()) if each is not unit)

    def _cited(self, unit: Unit) -> Iterator[Unit]:
        """The statements that its proof holds, or refers to."""
        labels = [x for each in unit.proofs for x in each.references]
        for label in dict.fromkeys([*labels, *(x for y in unit.passage.proof for x in y.cites)]):
            passages = (each.passage for each in self.labelled(label))
            yield from (self._statements[each] for each in passages if each in self._statements)
        yield from (x for each in unit.proofs for x in each.walk() if x.kind == "statement")

    def _limits_of_entries(self) -> Iterator[tuple[Entry, int]]:
        """For each entry, how many of the statements in their order it may use."""
        latest = 0
        for entry in self.entries:
            rank = self._ranks.get(entry.passage)
            latest = latest if rank is None else max(latest, rank + 1)
            yield entry, latest if rank is None else rank
