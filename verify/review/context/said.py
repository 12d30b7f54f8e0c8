"""What one sentence states, each thing with its mood, before its place gives it a role."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field

from certiform.verify.language.syntax import Node, conjuncts
from certiform.verify.language.tex.tokens import spelt
from certiform.verify.review.context.formulas import (
    Formula,
    Row,
    defined_by,
    names_in,
    renamed,
    unknown,
)
from certiform.verify.review.context.moods import SOME, SUPPOSING, Mood, Moods, moods_of
from certiform.verify.review.context.phrases import KINDS, formulas_at, phrases_in, subjects_of
from certiform.verify.review.context.sentences import Sentence, words
from certiform.verify.review.entries import Entry, Passage

_IDLE = words(
    r"(?:[^a-z ]\S*|[a-z]|an|the|and|also|any|all|each|every|some|be|is|are|being|has|have|holds?|"
    r"that|this|these|such|which|whose|its?|their|we|us|one|there|exists?|let|suppos\w+|assum\w+|"
    r"if|when\w*|where|with|for|of|in|on|over|at|to|by|as|from|under|then|fix\w*|consider|given|"
    r"provided|long|so|defin\w+|denot\w+|writ\w+|sets?|setting|cho+s\w+|choice|tak\w+|pick|put|us\w+|"
    r"satisf\w+|following|further\w*|moreover|addition\w*|now|true|ie|a\.s|almost|surely|i+|iv|"
    r"arbitrary|constants?|parameters?|functions?|objective|loss\w*|costs?|components?|points?|"
    r"numbers?|sequences?|iterat\w+|rounds?|steps?|times?|sizes?|stepsizes?|initial\w*|start\w+|"
    r"generated|produced|outputs?|returned|computed|obtained|run\w*|algorithm|method|update\w*|rule|"
    r"scheme|sgd|gd|stochastic|gradients?|descent|closed|proper|lower|semi|continuous|subset|"
    r"hypothes\w+|conditions?|lemma|theorem|proposition|corollary|definition|eq\w*|inequality|"
    r"problem|above|before|same|known|valued|average|variables?|horizon|case|real|total|two) "
)
"""Words that add nothing to the formulas and the phrases of a hypothesis."""
_CHANCE = words(
    r"with (?:a )?(?:high |overwhelming )?probability (?!1 |one )(?:(?:\w+ ){0,3}?[FR] )?|whp |wp F "  # noqa: E501
)
_EVENTUALLY = words(
    r"(?:sufficiently|suitably) (?:large|small) |(?:large|small) enough |eventually "
)
_PARAMETER = r"(?:(?:[a-z]\w* |[()] ){0,5}?with (?:[a-z]\w* ){0,2}(?P<q>[FSR] ))?"


@dataclass(eq=False)
class Said:
    at: int
    """The number of its word."""
    mood: Mood
    entry: Entry
    is_doubted: bool = False

    @property
    def is_kind(self) -> bool:
        return not self.entry.link and is_kind(self.entry.formula)

    @property
    def is_unknown(self) -> bool:
        return bool(self.entry.formula and self.entry.formula.text.startswith("unknown:"))

    @property
    def condition(self) -> Node:
        """As the condition of another entry."""
        entry = self.entry
        has_range = any(each.op == "relation" for each in entry.conditions)
        if entry.formula and not self.is_doubted and not (has_range and entry.arbitrary):
            return entry.formula
        return unknown(entry.words, entry.at, filter(None, [entry.formula]))


def is_kind(node: Node | None) -> bool:
    """Whether it only tells what sort of thing a name is."""
    if node and node.op == "and":
        return all(map(is_kind, node.args))
    is_telling = (
        node and node.op == "property" and node.text in ("step_size", "counter", "step_mean")
    )
    return bool(node and (node.op in ("kind", "maps") or is_telling))


@dataclass
class Term:
    """A property that the paper defines, such as the PL inequality."""

    pattern: re.Pattern[str]
    subject: Sequence[Node]
    parameter: Sequence[Node]
    body: list[Entry] = field(default_factory=list)

    @staticmethod
    def called(names: Collection[str]) -> re.Pattern[str]:
        """Any of the names, with the parameter that may go with it."""
        spelt = (
            re.sub(r"(?:ness|ity|ly)?\b(?<=\w)", r"\\w*", each)
            for each in sorted(names, key=len)[::-1]
        )
        return words(rf"(?:(?P<p>[FS] )- )?(?:{'|'.join(spelt)}) {_PARAMETER}")


@dataclass
class Known:
    """What the text so far has told, and phrases lean on."""

    terms: list[Term] = field(default_factory=list)
    sets: set[str] = field(default_factory=set)
    objective: Node | None = None


class Reading:
    def __init__(
        self,
        sentence: Sentence,
        passage: Passage,
        known: Known,
        start: Mood = "plain",
        has_iff: bool = False,
    ) -> None:
        self.sentence, self.passage, self._known = sentence, passage, known
        self.moods: Moods = moods_of(sentence, start, has_iff)
        self._understood = {*self.moods.harmless}
        self._kinds: list[Said] = []
        found = [x for at, each in sentence.formulas.items() for x in self._relations(at, each)]
        self._learn(found)
        found += [*self._terms(), *self._phrases()]
        found += self._unknowns(found)
        found.sort(key=lambda each: each.at)
        self.said = [
            *self._kinds,
            *(x for x in found if x.mood != "each" or x.is_kind or x.entry.link),
        ]
        self.bounds = [x for x in found if x.mood == "each" and not x.is_kind]
        """What its quantifiers say."""
        self._quantify()

    def _said(self, at: int, formula: Node | None, typed: str, row: Row | None = None) -> Said:
        token = row.link.sign if row else self.sentence.tokens[at]
        entry = Entry(token, "remark", formula, self.passage, words=typed)
        return Said(at, self.moods.of[at], entry, at in self.moods.doubted)

    def _relations(self, at: int, formula: Formula) -> Iterator[Said]:
        for row in formula.rows:
            link = row.link
            said = self._said(at, link.formula, spelt((*link.left, link.sign, *link.right)), row)
            entry = said.entry
            entry.problem, entry.labels, entry.cites = link.problem, row.labels, row.cites
            entry.conditions = [
                each for each in link.conditions if not each.label or each.op == "relation"
            ]
            entry.arbitrary = [each for each in link.conditions if each.op == "name"]
            entry.arbitrary += [
                x.args[0]
                for x in link.conditions
                if x.op in ("kind", "inside") and x.args[0].op == "name"
            ]
            if formula.display:
                entry.display, entry.link = formula.display, link
            elif link.formula and link.formula.text.startswith(r"\subset"):
                whole = link.formula.args[1]
                if whole.op == "opaque" and whole.text.startswith(r"\mathbb{R}"):
                    entry.formula = Node(
                        "kind", link.sign, (link.formula.args[0], *whole.args), "set"
                    )
            elif link.formula and not is_kind(link.formula):
                for part in (
                    x for x in conjuncts(link.formula) if x.op == "kind" and x.text in KINDS
                ):
                    self._kinds.append(self._said(at, part, entry.words, row))
            yield said

    def _learn(self, found: Sequence[Said]) -> None:
        """The objective is the function that is minimised, or else the latest to be declared."""
        known, text = self._known, self.sentence.text
        parts = [x for each in found if each.entry.formula for x in conjuncts(each.entry.formula)]
        known.sets |= {x.args[1].text for x in parts if x.op == "inside" and x.args[1].op == "name"}
        known.sets |= {x.args[0].text for x in parts if (x.op, x.text) == ("kind", "set")}
        for each in words(
            r"(?:minimi[sz]\w+|objective|problem) (?:\w+ ){0,3}(?P<f>[FSRD] )"
        ).finditer(text):
            for formula in formulas_at(self.sentence, each, "f"):
                heads = [
                    x.args[0] for x in formula.parts[:1] if x.op == "relation"
                ] or formula.subjects
                while heads and heads[0].op in ("binder", "extremum"):
                    heads = [heads[0].args[2 if heads[0].op == "binder" else 1].bare]
                if heads and heads[0].op == "mul" and heads[0].args[0].op == "name":
                    known.objective = heads[0].args[0]
        if not known.objective:
            known.objective = next((x.args[0] for x in parts if x.op == "maps"), None)

    def _phrases(self) -> Iterator[Said]:
        known = self._known
        for span, nodes in phrases_in(self.sentence, known.objective, known.sets):
            self._understood.update(span)
            for node in nodes:
                if node.text in ("smooth", "convex", "strongly_convex", "differentiable"):
                    known.objective = (
                        known.objective or node.args[0]
                        if node.args[0].op == "name"
                        else known.objective
                    )
                at = next((x for x in span if x not in self.sentence.formulas), span.start)
                said = self._said(
                    at, node, f"${node.args[0].shown or '..'}$: {self.sentence.said(span)}"
                )
                said.is_doubted |= at in self.moods.harmless
                if at not in self.moods.harmless:
                    yield said

    def _terms(self) -> Iterator[Said]:
        """Each part of a property that is supposed by its name, with this sentence's names."""
        sentence, taken = self.sentence, set[int]()
        for term in reversed(self._known.terms):
            for found in term.pattern.finditer(sentence.text):
                span = sentence.span(found)
                at = next(x for x in span if sentence.words[x].islower())
                is_narrowed = re.search(
                    r"(?:non|locally|weak\w*|strong\w*|quasi) $", sentence.text[: found.start()]
                )
                if (
                    at in taken
                    or is_narrowed
                    or self.moods.of[at] not in (*SUPPOSING, "plain", "each")
                ):
                    continue
                taken.update(span)
                subjects = [x for each in subjects_of(sentence, found) for x in each.subjects]
                given = [
                    x
                    for name in "pq"
                    for each in formulas_at(sentence, found, name)
                    for x in each.subjects
                ]
                if self.moods.of[at] == "plain" and not subjects:
                    continue
                names = {
                    old.text: new
                    for olds, news in ((term.subject, subjects), (term.parameter, given))
                    for old, new in zip(olds, news, strict=False)
                    if old.op == "name" and old.text != new.text
                }
                own = names_in(x.formula for x in term.body if x.formula) - names.keys()
                if own & names_in(names.values()) or subjects[len(term.subject) or 9 :]:
                    continue
                self._understood.update(span)
                for part in term.body:
                    said = self._said(at, part.formula and renamed(part.formula, names), part.words)
                    said.entry.at, said.entry.labels = part.at, part.labels
                    said.entry.conditions = [renamed(each, names) for each in part.conditions]
                    said.entry.arbitrary, said.entry.problem = part.arbitrary, part.problem
                    yield said

    def _unknowns(self, found: Sequence[Said]) -> list[Said]:
        """One for each mood of supposing, or quantifier, that has words left over."""
        sentence, left = self.sentence, dict[tuple[Mood, int], list[int]]()
        idle = {x for each in _IDLE.finditer(sentence.text) for x in sentence.span(each)}
        defined = {each.at for each in found if defined_by(each.entry.formula)}
        start = 0
        for at, mood in enumerate(self.moods.of):
            start = start if at and self.moods.of[at - 1] == mood else at
            if (
                mood in ("suppose", "let", "when", "each", "with")
                and at not in idle | self._understood
            ):
                left.setdefault((mood, start), []).append(at)
        unknowns = []
        for (mood, start), places in left.items():
            span = [
                x
                for x in range(start, len(self.moods.of))
                if set(self.moods.of[start : x + 1]) == {mood}
            ]
            if mood in ("let", "with") and defined & {*span}:
                continue  # They only name what the formula defines.
            about = [
                x for at in span if at in sentence.formulas for x in sentence.formulas[at].subjects
            ]
            text = " ".join(sentence.words[x] for x in places)
            unknowns.append(
                self._said(
                    places[0], unknown(text, sentence.tokens[places[0]], about), sentence.said(span)
                )
            )
        return unknowns

    def _quantify(self) -> None:
        """A quantifier governs what mentions its names, unless a nearer one binds them."""
        sentence = self.sentence
        bound = [
            (
                span,
                [
                    x
                    for at in span
                    if at in sentence.formulas
                    for x in sentence.formulas[at].subjects
                ],
            )
            for span in self.moods.quantifiers
        ]
        stated = [each for each in self.said if not each.is_kind and each.mood != "each"]
        mentions = {each: names_in(filter(None, [each.entry.formula])) for each in stated}
        for span, names in bound:
            own = names_in(x for x in names if x.op == "name") or names_in(names)
            conditions = [each.condition for each in self.bounds if each.at in span]
            rivals = [x for x, others in bound if x is not span and own & names_in(others)]
            governed = [each for each in stated if own & mentions[each]] or [
                each for each in stated if each.mood not in SUPPOSING
            ]
            for each in governed:
                if all(_distance(span, each.at) <= _distance(x, each.at) for x in rivals):
                    each.entry.conditions = [*each.entry.conditions, *conditions]
                    plain = (x for x in names if x.op == "name" and x.text in mentions[each])
                    each.entry.arbitrary = [*each.entry.arbitrary, *plain]

    @property
    def chance(self) -> list[Node]:
        """That what it asserts holds only with some probability, or in the end."""
        found = (x for each in (_CHANCE, _EVENTUALLY) for x in each.finditer(self.sentence.text))
        spans = (self.sentence.span(each) for each in found)
        return [unknown(self.sentence.said(x), self.sentence.tokens[x.start]) for x in spans]

    @property
    def existing(self) -> list[tuple[range, list[Node]]]:
        """The names of which it says that some value exists."""
        spans = (self.sentence.span(each) for each in SOME.finditer(self.sentence.text))
        formulas = self.sentence.formulas
        return [
            (span, [x for at in span if at in formulas for x in formulas[at].subjects])
            for span in spans
        ]

    def chains(self) -> Iterator[list[Said]]:
        """Each link with those that continue it. A phrase stands alone."""
        chain: list[Said] = []
        for each in self.said:
            if chain and not self._continues(chain[-1], each):
                yield chain
                chain = []
            chain.append(each)
        yield from [chain] if chain else []

    def _continues(self, before: Said, said: Said) -> bool:
        rows = self.sentence.formulas[said.at].rows if said.at in self.sentence.formulas else ()
        return before.at == said.at and any(
            x.link.continues and x.link.sign is said.entry.at for x in rows
        )

    def arrow(self, said: Said) -> str:
        rows = self.sentence.formulas[said.at].rows if said.at in self.sentence.formulas else ()
        return next((x.link.arrow for x in rows if x.link.sign is said.entry.at), "")


def _distance(span: range, at: int) -> int:
    return min(abs(span.start - at), abs(span.stop - 1 - at))
