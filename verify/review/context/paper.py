"""From a paper's main file to its entries, and what each of them may rest on."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

from certiform.verify.language.files.marks import keys_of
from certiform.verify.language.tex.source.document import Document, document
from certiform.verify.review.context.outline import Outline, Unit
from certiform.verify.review.context.record import GIVEN
from certiform.verify.review.context.said import is_kind
from certiform.verify.review.context.walk import Walk
from certiform.verify.review.entries import Entry, Passage


class Marked(NamedTuple):
    """A statement with `% certiform: check` above it."""

    passage: Passage
    keys: dict[str, Any]


def read(path: Path, root: Path | None = None, is_lenient: bool = True) -> "Paper":
    """No file outside the `root` is opened, which by default is the paper's repository."""
    return Paper(document(path, root, is_lenient))


class Paper:
    def __init__(self, source: Document) -> None:
        self._outline = Outline(source)
        self._walk = Walk(self._outline)
        self._record = self._walk.record
        self.entries = self._record.entries
        """Each link of each display and each fact of the prose, in order."""
        self.displays = source.displays
        self.warnings = source.warnings
        """What could not be read, such as a missing file, and was passed over."""
        units = [*self._outline.text.walk()]
        self.marked = [Marked(each.passage, keys_of(each.marks)) for each in units if each.marks]
        self._statements = {each.passage: each for each in units if each.kind == "statement"}
        self._places = {entry: at for at, entry in enumerate(self.entries)}
        self._labelled: defaultdict[str, list[Entry]] = defaultdict(list)
        for entry in self.entries:
            for label in dict.fromkeys(entry.labels):
                self._labelled[label].append(entry)
        self._order: list[Unit] = []
        """The statements, each after those that its proof cites."""
        self._ranks: dict[Passage, int] = {}
        for each in self._statements.values():
            self._rank(each)
        self._limits = dict(self._limits_of_entries())

    def in_force(self, entry: Entry, only_givens: bool = False) -> Iterator[Entry]:
        """The nearest first. For a conclusion these start with the lines of its proof."""
        record = self._record
        scopes = [self._walk.proved.get(entry.passage)] if entry.is_conclusion else []
        scopes.append(record.scopes.get(entry))
        reasons = reversed(record.reasons.get(entry, []))
        seen = {entry}
        for each in chain(reasons, *(x.entries(only_givens) for x in scopes if x)):
            if each not in seen and (each.role in GIVEN or not only_givens):
                seen.add(each)
                yield each

    def givens_in_force(self, entry: Entry) -> Iterator[Entry]:
        return self.in_force(entry, only_givens=True)

    def rests_on(self, entry: Entry) -> Iterator[Entry]:
        """The givens under which it is stated. They leave out kinds, and a conclusion's proof."""
        scope = self._walk.statements[entry.passage] if entry.is_conclusion else None
        found = scope.entries(only_givens=True) if scope else self.givens_in_force(entry)
        return (each for each in found if not is_kind(each.formula))

    def labelled(self, label: str) -> list[Entry]:
        """The links of a row or a chain, the conclusions of a statement, or an assumption."""
        if unit := self._outline.named.get(label):
            return unit.passage.conclusions or unit.passage.hypotheses
        return self._labelled.get(label, [])

    def conclusions_before(self, entry: Entry) -> Iterator[Entry]:
        """Those of other statements that it may use without a circle, the nearest first."""
        for at in reversed(range(self._limits.get(entry, 0))):
            if self._is_usable(entry, unit := self._order[at]):
                yield from (each for each in reversed(unit.passage.conclusions) if each.is_asserted)

    def may_use(self, user: Entry, entry: Entry) -> bool:
        """Whether a claim that it cites, and that is not in force, makes no circle."""
        if not entry.is_asserted or user not in self._places or entry not in self._places:
            return False
        if entry.passage is user.passage:
            return not entry.is_conclusion and self._places[entry] < self._places[user]
        if unit := self._statements.get(entry.passage):
            return self._ranks[entry.passage] < self._limits[user] and self._is_usable(user, unit)
        return (
            self._places[entry] < self._places[user] and self._limits[entry] <= self._limits[user]
        )

    def _is_usable(self, user: Entry, unit: Unit) -> bool:
        """It is not if the user's statement repeats it, or the user may be a line of its proof."""
        original = unit.restates or unit
        if own := self._statements.get(user.passage):
            return (own.restates or own) is not original
        is_cited = any(self._outline.named.get(each) is unit for each in user.cites)
        return (
            bool(unit.proofs)
            or is_cited
            or (unit.passage.conclusions[:1] != [] and unit.passage.conclusions[0].role in GIVEN)
        )

    def _rank(self, first: Unit) -> None:
        """Depth first, so a cited statement that closes a circle comes after the one citing it."""
        if first.passage in self._ranks:
            return
        self._ranks[first.passage] = -1
        path = [(first, self._cited(first))]
        while path:
            unit, cited = path[-1]
            if new := next((x for x in cited if x.passage not in self._ranks), None):
                self._ranks[new.passage] = -1
                path.append((new, self._cited(new)))
            else:
                self._ranks[unit.passage] = len(self._order)
                self._order.append(path.pop()[0])

    def _cited(self, unit: Unit) -> Iterator[Unit]:
        for proof in unit.proofs:
            yield from (each for each in proof.walk() if each.kind == "statement")
        for label in dict.fromkeys(x for each in unit.passage.proof for x in each.cites):
            passages = (each.passage for each in self.labelled(label))
            yield from (self._statements[x] for x in passages if x in self._statements)
        named = (self._outline.named.get(x) for each in unit.proofs for x in each.references)
        yield from (each for each in named if each and each.kind == "statement")

    def _limits_of_entries(self) -> Iterator[tuple[Entry, int]]:
        """For each entry, how many of the statements in their order it may use."""
        latest = 0
        for entry in self.entries:
            rank = self._ranks.get(entry.passage)
            latest = latest if rank is None else max(latest, rank + 1)
            yield entry, latest if rank is None else rank
