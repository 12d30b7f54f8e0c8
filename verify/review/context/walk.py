"""Goes through a paper in order, and decides what is in force in each of its parts."""

import re
from collections import deque
from collections.abc import Sequence

from certiform.verify.language.syntax import Node
from certiform.verify.review.context.algorithms import read_algorithm
from certiform.verify.review.context.arguments import Argument
from certiform.verify.review.context.formulas import defined_by, is_kind
from certiform.verify.review.context.outline import PARAGRAPH, Heading, Outline, Unit
from certiform.verify.review.context.properties import read_assumption, read_definition
from certiform.verify.review.context.record import Record
from certiform.verify.review.context.scopes import Life, Scope, names_of
from certiform.verify.review.context.sentences import Sentence, words
from certiform.verify.review.context.statements import read_statement
from certiform.verify.review.context.supposing import references_in
from certiform.verify.review.context.withdrawing import leave_convexity
from certiform.verify.review.entries import Entry, Passage

MAX_NOTATION = 60
"""Definitions and kinds of its own section that a deferred proof sees: the latest."""

_SETTING = words(
    r"prelimin\w+ |setting |set ?up |notations? |assumptions ",
    "problem (?:formulation|statement|definition|$)",
)
_SPECIAL = words(
    r"case |convex |smooth |stochastic |deterministic |experiment\w* |proofs? |online "
)
"""With one of these, a setting is one of several."""
_CASE = words("case |regime |(?:convex|smooth|stochastic|deterministic) setting ")
_BESIDE = words(
    r"discussion |conclusions? |related |experiment\w* |future |numerical |simulations? "
)
"""The sections whose notation ends with them."""
_STANDING = words("standing |blanket |throughout ")
_QUOTED = words("without proof |we quote ")
_SMALL = {"a", "an", "the", "of", "with", "for", "and", "in", "on", "is", "if", "be", "as", "at"}
_SMALL |= {"method", "algorithm", "step", "one"}


class Walk:
    def __init__(self, outline: Outline) -> None:
        self.record, self._outline = Record(outline), outline
        self.statements: dict[Passage, Scope] = {}
        """What is in force in each."""
        self.proved: dict[Passage, Scope] = {}
        """The same at the end of its longest proof."""
        self._proving: dict[Passage, Scope] = {}
        """The same at the start of a proof."""
        self._places: dict[Passage, int] = {}
        """How many entries there were before each statement."""
        self._lengths: dict[Passage, int] = {}
        self._ranges: dict[Unit, dict[str, Node]] = {}
        self._notation: deque[tuple[int, Entry]] = deque(maxlen=MAX_NOTATION)
        """That of the running text of this section, and of any preliminaries just before it."""
        self._setting: int | None = None
        """The level of the heading of the preliminaries, within them."""
        self._beside: int | None = None
        self._life = Life.CHAPTER
        """Of what is supposed under the latest numbered heading."""
        self._algorithms = [each for each in outline.units if each.kind == "algorithm"]
        titles = {x: re.sub("[^a-z ]", "", x.title.text).strip() for x in outline.assumptions}
        self._titles = {
            x: words(rf"(?<!non )(?<!not )(?<!ly )(?<!strong ){y} ") for x, y in titles.items() if y
        }
        self._is_picked = any(self._picks(x) for x in outline.units if x.kind == "statement")
        argument = Argument(self.record, Passage("text"))
        argument.life, argument.longest = Life.CHAPTER, Life.DOCUMENT
        self._body(outline.text, argument)

    def _body(self, unit: Unit, argument: Argument) -> None:
        entries, before = self.record.entries, Sentence()
        for item in unit.body:
            count = len(entries)
            if isinstance(item, Sentence):
                argument.read(before := item)
                unit.passage.proof += entries[count:] if unit.proves else []
            elif isinstance(item, Unit):
                self._unit(item, argument, before, unit)
            elif unit.kind == "text":
                self._heading(item, argument)
            for entry in entries[count:] if unit.kind == "text" else ():
                is_own = entry.passage is argument.passage or entry.passage.kind == "definition"
                if is_own and (entry.role == "definition" or is_kind(entry.formula)):
                    self._notation.append((count, entry))

    def _heading(self, heading: Heading, argument: Argument) -> None:
        (level, title), record = heading, self.record
        record.scope = record.scope.ending(*map(Life, range(level, Life.PARAGRAPH + 1)), Life.CASE)
        if level == PARAGRAPH:
            argument.life = Life.CASE if title.has(_CASE) else self._life
            return
        if level <= Life.SECTION and self._setting is None:
            self._notation.clear()
        if self._setting is None or level <= self._setting:
            self._setting = level if title.has(_SETTING) and not title.has(_SPECIAL) else None
        if self._beside is None or level <= self._beside:
            self._beside = level if title.has(_BESIDE) else None
        argument.longest = Life.DOCUMENT if self._beside is None else Life(self._beside)
        argument.life = Life(level) if self._setting is None else argument.longest
        self._life = argument.life
        leave_convexity(record, title, Life(level))
        argument.passage, argument.is_discussion = Passage("text", title.said()), False

    def _unit(self, unit: Unit, argument: Argument, before: Sentence, outer: Unit) -> None:
        record = self.record
        if unit.kind in ("statement", "proof"):
            record.scope = record.scope.ending(Life.STRETCH, Life.PARAGRAPH)
            argument.is_discussion = True
        scope = record.scope
        match unit.kind:
            case "definition":
                read_definition(record, unit)
                scope = record.scope
            case "assumption":
                read_assumption(record, unit)
                said = f"{unit.passage.title.lower()} {unit.title.text}{before.text}"
                if _STANDING.search(said) or not self._is_picked:
                    scope = scope.adding(unit.passage.hypotheses, argument.longest)
            case "algorithm":
                self._ranges[unit] = read_algorithm(record, unit)
                scope = self._running(scope, unit)
            case "statement":
                self._statement(unit, before)
            case "proof" if unit.proves and unit.proves is outer.proves:
                self._body(unit, argument)
                scope = record.scope
            case "proof":
                self._proof(unit)
            case _:
                self._body(unit, Argument(record, unit.passage))
        for inner in () if unit.kind in ("proof", "aside") else unit.body:
            if isinstance(inner, Unit):
                self._unit(inner, argument, before, unit)
        record.scope = scope

    def _statement(self, unit: Unit, before: Sentence) -> None:
        record = self.record
        if algorithms := self._algorithms_of(unit):
            record.scope = self._running(record.scope, None if algorithms[1:] else algorithms[0])
        for each in self._named_by(unit):
            record.scope = record.scope.adding(each.passage.hypotheses, Life.UNIT)
        self._places[unit.passage] = len(record.entries)
        is_fact = unit.passage.title.startswith("Fact") or before.has(_QUOTED)
        scopes = read_statement(record, unit, is_quoted=is_fact and not unit.proofs)
        self.statements[unit.passage], self._proving[unit.passage] = scopes

    def _proof(self, unit: Unit) -> None:
        """A deferred one sees what its statement saw, and the notation of its own section."""
        record, passage = self.record, unit.passage
        argument, count = Argument(record, passage, is_proof=True), len(record.entries)
        if passage in self._proving:
            record.scope = self._proving[passage]
            later = (x for at, x in self._notation if at >= self._places[passage])
            new = [*filter(self._is_notation, later)]
            record.scope = record.scope.adding(new, Life.UNIT) if new else record.scope
            argument.fixed.update(*map(names_of, (*passage.hypotheses, *passage.conclusions)))
        self._body(unit, argument)
        if (length := len(record.entries) - count) > self._lengths.get(passage, 0):
            self.proved[passage], self._lengths[passage] = record.scope, length

    def _is_notation(self, entry: Entry) -> bool:
        """Whether it gives no value to a name that the statement has, nor one in passing."""
        record = self.record
        if not (head := defined_by(entry.formula)):
            return is_kind(entry.formula)
        is_new = not (head.stem in record.tied or record.definition_of(entry.formula))
        return is_new and entry in record.lasting

    def _running(self, scope: Scope, algorithm: Unit | None) -> Scope:
        scope = scope.ending(Life.ALGORITHM)
        if algorithm is None:
            return scope
        for counter, bounds in self._ranges.get(algorithm, {}).items():
            scope = scope.ranging(counter, [bounds], Life.ALGORITHM)
        return scope.adding(algorithm.passage.hypotheses, Life.ALGORITHM)

    def _named_by(self, unit: Unit) -> list[Unit]:
        """The assumptions whose titles a statement has among its words."""
        return [
            x
            for x, title in self._titles.items()
            if any(each.has(title) for each in unit.sentences)
        ]

    def _picks(self, unit: Unit) -> bool:
        outline = self._outline
        labels = {x for each in unit.sentences for _, x in references_in(outline, each)}
        cited = (outline.named[each] for each in labels & outline.named.keys())
        is_cited = labels & outline.items or any(each.kind == "assumption" for each in cited)
        return bool(is_cited or self._named_by(unit))

    def _algorithms_of(self, unit: Unit) -> Sequence[Unit]:
        """Those that it cites, or else the latest of those whose titles it comes nearest to."""
        cited = (self._outline.named.get(each) for each in unit.references)
        if found := [*dict.fromkeys(x for x in cited if x and x.kind == "algorithm")]:
            return found
        said = {x for each in (unit.title, *unit.sentences) for x in each.words} - _SMALL
        scores = {each: _likeness(each.title, said) for each in self._algorithms}
        best = max(scores.values(), default=0)
        found = [each for each, score in scores.items() if score == best > 0]
        return ([each for each in found if each in self._ranges] or found)[-1:]


def _likeness(title: Sentence, said: set[str]) -> float:
    """The words of the title that are said, less half of the others. Initials stand for words."""
    own = [each for each in title.words if each.islower() and each not in _SMALL]
    runs = (own[start : start + length] for start in range(len(own)) for length in range(2, 6))
    found = said.intersection(own).union(*(x for x in runs if "".join(y[0] for y in x) in said))
    return len(found) - len({*own} - found) / 2
