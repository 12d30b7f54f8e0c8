"""Goes through a paper in order, and decides what is in force in each of its parts."""

import re
from collections.abc import Sequence

from certiform.verify.language.syntax import Node
from certiform.verify.review.context.algorithms import read_algorithm
from certiform.verify.review.context.arguments import Argument
from certiform.verify.review.context.outline import PARAGRAPH, Heading, Outline, Unit
from certiform.verify.review.context.properties import read_assumption, read_definition
from certiform.verify.review.context.record import Record
from certiform.verify.review.context.scopes import Life, Scope, names_of
from certiform.verify.review.context.sentences import Sentence, words
from certiform.verify.review.context.statements import read_statement
from certiform.verify.review.context.supposing import cited_units
from certiform.verify.review.entries import Entry, Passage

_SETTING = words(
    r"prelimin\w+ |setting |set ?up |notations? |assumptions |problem (?:formulation|statement|definition|$)"  # noqa: E501
)
_SPECIAL = words(
    r"case |convex |smooth |stochastic |deterministic |experiment\w* |proofs? |online "
)
_STANDING = words(r"standing |blanket |throughout |general ")
_QUOTED = words(r"without proof |we quote ")
_SMALL = frozenset(
    ["a", "an", "the", "of", "with", "for", "and", "in", "on", "method", "algorithm", "step", "one"]
)


class Walk:
    def __init__(self, outline: Outline) -> None:
        self.record, self._outline = Record(outline), outline
        self.statements: dict[Passage, Scope] = {}
        """What is in force in each, in their order."""
        self.proved: dict[Passage, Scope] = {}
        """The same at the end of its longest proof."""
        self.units: dict[Entry, Unit] = {}
        """The innermost statement or proof of each entry that has one."""
        self._proving: dict[Passage, Scope] = {}
        self._lengths: dict[Passage, int] = {}
        self._ranges: dict[Unit, dict[str, Node]] = {}
        self._notation: list[Entry] = []
        """That of the running text of this section."""
        self._setting: int | None = None
        """The level of the heading of the preliminaries, within them."""
        units = [*outline.text.walk()]
        self._algorithms = [each for each in units if each.kind == "algorithm"]
        statements = [each for each in units if each.kind == "statement"]
        self._is_picked = any(map(self._assumptions_of, statements))
        argument = Argument(self.record, Passage("text"))
        argument.life = Life.CHAPTER
        self._body(outline.text, argument)

    def _body(self, unit: Unit, argument: Argument) -> None:
        record, before = self.record, Sentence()
        for item in unit.body:
            count = len(record.entries)
            if isinstance(item, Sentence):
                argument.read(before := item)
                if unit.kind == "text":
                    self._notation += [
                        x
                        for x in record.entries[count:]
                        if x.role == "definition" and x.formula and not x.conditions
                    ]
            elif isinstance(item, Heading):
                self._heading(item, argument) if unit.kind == "text" else None
            else:
                self._unit(item, argument, before, unit)
            for entry in record.entries[count:] if unit.kind == "proof" else ():
                if self.units.setdefault(entry, unit) is unit and unit.proves:
                    unit.passage.proof.append(entry)

    def _heading(self, heading: Heading, argument: Argument) -> None:
        level, record = heading.level, self.record
        record.scope = record.scope.ending(*map(Life, range(level, Life.PARAGRAPH + 1)))
        if level == PARAGRAPH:
            return
        self._notation = self._notation if level > 1 else []
        if self._setting is None or level <= self._setting:
            is_setting = _SETTING.search(heading.title.text) and not _SPECIAL.search(
                heading.title.text
            )
            self._setting = level if is_setting else None
        argument.life = Life(level) if self._setting is None else Life.DOCUMENT
        argument.passage, argument.is_discussion = (
            Passage("text", heading.title.said(range(len(heading.title.words)))),
            False,
        )

    def _unit(self, unit: Unit, argument: Argument, before: Sentence, outer: Unit) -> None:
        record = self.record
        if unit.kind in ("statement", "proof"):
            record.scope = record.scope.ending(Life.STRETCH, Life.PARAGRAPH)
            argument.is_discussion = True
        scope, count = record.scope, len(record.entries)
        if unit.kind == "definition":
            read_definition(record, unit)
            scope = record.scope
        elif unit.kind == "assumption":
            read_assumption(record, unit)
            is_standing = _STANDING.search(
                f"{unit.passage.title.lower()} {unit.title.text}{before.text}"
            )
            if is_standing or not self._is_picked:
                life = Life.UNIT if argument.life == Life.UNIT else Life.DOCUMENT
                scope = scope.adding(unit.passage.hypotheses, life)
        elif unit.kind == "algorithm":
            self._ranges[unit] = read_algorithm(record, unit)
            scope = self._running(scope, unit)
        elif unit.kind == "statement":
            self._statement(unit, before)
            self.units |= dict.fromkeys(record.entries[count:], unit)
        elif unit.kind == "proof" and unit.proves and unit.proves is outer.proves:
            self._body(unit, argument)
            scope = record.scope
        elif unit.kind == "proof":
            self._proof(unit)
        else:
            self._body(unit, Argument(record, unit.passage))
        for inner in unit.body if unit.kind not in ("proof", "aside") else ():
            self._unit(inner, argument, before, unit) if isinstance(inner, Unit) else None
        record.scope = scope

    def _statement(self, unit: Unit, before: Sentence) -> None:
        record = self.record
        if algorithms := self._algorithms_of(unit):
            record.scope = self._running(record.scope, None if algorithms[1:] else algorithms[0])
        for each in self._assumptions_of(unit, by_title=True):
            record.scope = record.scope.adding(each.passage.hypotheses, Life.UNIT)
        is_fact = unit.passage.title.startswith("Fact") or _QUOTED.search(before.text)
        scopes = read_statement(record, unit, bool(is_fact) and not unit.proofs)
        self.statements[unit.passage], self._proving[unit.passage] = scopes

    def _proof(self, unit: Unit) -> None:
        """A deferred one sees what its statement saw, and the notation of its own section."""
        record, passage = self.record, unit.passage
        argument, count = Argument(record, passage, is_proof=True), len(record.entries)
        if passage in self._proving:
            record.scope = self._proving[passage]
            known = set[str]().union(*map(names_of, (*passage.hypotheses, *passage.conclusions)))
            for entry in self._notation:
                stem = entry.formula and names_of(entry) & {
                    x.text for x in entry.formula.args[0].walk()
                }
                if not record.definition_of(entry.formula) and not (stem or set()) & record.tied:
                    record.scope = record.scope.adding([entry], Life.UNIT)
            argument.fixed = known
        self._body(unit, argument)
        if len(record.entries) - count > self._lengths.get(passage, 0):
            self.proved[passage], self._lengths[passage] = record.scope, len(record.entries) - count

    def _running(self, scope: Scope, algorithm: Unit | None) -> Scope:
        scope = scope.ending(Life.ALGORITHM)
        for counter, bounds in self._ranges.get(algorithm, {}).items() if algorithm else ():
            scope = scope.ranging(counter, [bounds], Life.ALGORITHM)
        return scope.adding(algorithm.passage.hypotheses, Life.ALGORITHM) if algorithm else scope

    def _assumptions_of(self, unit: Unit, by_title: bool = False) -> list[Unit]:
        """Those that it names by their title, and else also those that it cites."""
        text = "".join(each.text for each in unit.sentences)
        titles = (
            (x, re.sub("[^a-z ]", "", x.title.text).strip()) for x in self._outline.assumptions
        )
        named = [
            x
            for x, title in titles
            if title and re.search(rf"(?<!non )(?<!not )(?<!without )(?<!strong )\b{title} ", text)
        ]
        cited = (x for each in unit.sentences for _, x in cited_units(self._outline, each))
        items = {x for each in self._outline.assumptions for y in each.sentences for x in y.labels}
        if by_title:
            return named
        return [
            *named,
            *(x for x in cited if x.kind == "assumption"),
            *([unit] if items & {*unit.references} else []),
        ]

    def _algorithms_of(self, unit: Unit) -> Sequence[Unit]:
        """Those that it cites, or else the one whose title it comes nearest to."""
        cited = (self._outline.named.get(each) for each in unit.references)
        if found := [*dict.fromkeys(x for x in cited if x and x.kind == "algorithm")]:
            return found
        said = {x for each in (unit.title, *unit.sentences) for x in each.words}
        scores = {each: _likeness(each.title, said) for each in self._algorithms}
        best = max(scores.values(), default=0)
        found = [x for x, score in scores.items() if score == best > 0]
        return ([x for x in found if x in self._ranges] or found)[-1:]


def _likeness(title: Sentence, said: set[str]) -> float:
    """The words of the title that are said, less those that are not. Initials stand for words."""
    own = [each for each in title.words if each.islower() and each not in _SMALL]
    found = {each for each in own if each in said}
    for start in range(len(own)):
        for stop in range(start + 2, min(start + 6, len(own) + 1)):
            if "".join(x[0] for x in own[start:stop]) in said - _SMALL - {
                "is",
                "if",
                "be",
                "as",
                "at",
            }:
                found |= {*own[start:stop]}
    return len(found) - len({*own} - found) / 2
