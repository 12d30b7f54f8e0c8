"""What one sentence states, each thing with its mood, before its place gives it a role."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import groupby

from certiform.verify.language.syntax import Node, conjuncts
from certiform.verify.language.tex.tokens import Token, spelt
from certiform.verify.review.context import cues
from certiform.verify.review.context.formulas import (
    DEFINING,
    Formula,
    Head,
    Row,
    defined_by,
    has_mean,
    head_of,
    is_kind,
    names_in,
    optimum_of,
    points_in,
    unknown,
)
from certiform.verify.review.context.moods import CONDITIONAL, SUPPOSING, Mood, moods_of
from certiform.verify.review.context.phrases import KINDS, Setting, phrases_in
from certiform.verify.review.context.sentences import Sentence, words
from certiform.verify.review.context.terms import Term, uses_in
from certiform.verify.review.entries import Entry, Passage
from certiform.verify.review.parsing.links import expression

_MAXIMISED = words("(?:we|to) maximi[sz]e F ")
_AND = words(", and |; ")
_MINIMISED = words(r"(?:minimi[sz]\w+|objective|problem) (?:[a-z]\w* ){0,3}(?:: )?(?P<f>[FSRD] )")


@dataclass(eq=False)
class Said:
    at: int
    """The number of its word."""
    mood: Mood
    entry: Entry
    is_doubted: bool = False
    row: Row | None = None
    """It is None for a phrase."""
    is_antecedent: bool = False
    """Whether an arrow follows its chain."""

    @property
    def is_kind(self) -> bool:
        return not self.entry.link and is_kind(self.entry.formula)

    @property
    def is_unknown(self) -> bool:
        return bool(self.entry.formula and self.entry.formula.text.startswith("unknown:"))

    @property
    def is_defining(self) -> bool:
        """By its sign."""
        entry = self.entry
        return (entry.formula.text if entry.formula else entry.at.text) in DEFINING

    @property
    def head(self) -> Head | None:
        return defined_by(self.entry.formula)

    @property
    def arrow(self) -> str:
        return self.row.link.arrow if self.row else ""

    @cached_property
    def condition(self) -> Node:
        """As the condition of another entry."""
        entry = self.entry
        return (
            self.obscured if self.is_doubted or entry.arbitrary else entry.formula or self.obscured
        )

    @property
    def obscured(self) -> Node:
        """It stands for the entry, as a statement about its free names."""
        entry = self.entry
        parts = filter(None, [entry.formula, *entry.conditions])
        bound = names_in(entry.arbitrary)
        about = (x for each in parts for x in each.walk() if x.op == "name" and x.text not in bound)
        return unknown(entry.words, entry.at, about)

    def as_unknown(self) -> "Said":
        """It is a hypothesis all the same, but not one that can be used."""
        own = self.entry
        entry = Entry(own.at, "assumption", self.obscured, own.passage, words=own.words)
        return Said(self.at, self.mood, entry)


@dataclass
class Known(Setting):
    terms: list[Term] = field(default_factory=list)


class Reading:
    def __init__(
        self,
        sentence: Sentence,
        passage: Passage,
        known: Known,
        start: Mood = "plain",
        is_definition: bool = False,
    ) -> None:
        self.sentence, self.passage, self._known = sentence, passage, known
        self.moods = moods_of(sentence, start, is_definition)
        self.understood = {*self.moods.harmless}
        found = [x for at, each in sentence.formulas.items() for x in self._relations(at, each)]
        self._learn(found)
        found += self._phrases(() if is_definition else known.terms)
        found += self._unknowns(found)
        found.sort(key=lambda each: each.at)
        self.said = [x for x in found if x.mood != "each" or x.is_kind or x.entry.link]
        self.bounds = [x for x in found if x.mood == "each" and not x.is_kind]
        """What its quantifiers say."""
        self._quantify()

    def _said(self, at: int, formula: Node | None, typed: str, row: Row | None = None) -> Said:
        token = row.link.sign if row else self.sentence.tokens[at]
        entry = Entry(token, "remark", formula, self.passage, words=typed)
        return Said(at, self.moods.of[at], entry, at in self.moods.doubted, row)

    def _relations(self, at: int, formula: Formula) -> Iterator[Said]:
        """Before them come the kinds that they tell, and what a "where" in a display defines."""
        links = [each.link for each in formula.rows]
        conditions = (x for each in links for x in each.conditions)
        clauses = {id(x): x for x in conditions if x.text in DEFINING or formula.is_remark(x)}
        for clause in clauses.values():
            said = self._said(at, clause, "what its display says after a where")
            said.entry.at = Token(clause.at.text, clause.at.source, clause.at.offset)
            yield replace(said, mood="where")
        kinds = [] if formula.display else formula.parts
        if not all(map(is_kind, kinds)):
            yield from (
                self._said(at, x, spelt(formula.tokens))
                for x in kinds
                if x.op == "kind" and x.text in KINDS
            )
        for row in formula.rows:
            link = row.link
            said = self._said(at, link.formula, spelt((*link.left, link.sign, *link.right)), row)
            entry, own = said.entry, [x for x in link.conditions if id(x) not in clauses]
            entry.problem, entry.labels, entry.cites = link.problem, row.labels, row.cites
            entry.conditions = [each for each in own if each.op != "name"]
            members = (x.args[0] if x.op in ("kind", "inside") else x for x in own)
            entry.arbitrary = [*{x.text: x for x in members if x.op == "name"}.values()]
            if formula.display:
                entry.display, entry.link = formula.display, link
            else:
                entry.formula = _as_set(link.formula)
            is_unread = link.formula is None and link.sign.text in ("=", *DEFINING)
            for left in expression(link.left) if is_unread else ():
                if left.op == "index":
                    yield self._said(at, Node("property", left.at, (left,), "adaptive"), "")
            if entry.link or not (link.sign.text == r"\mapsto" or at in self.moods.harmless):
                yield said

    def _learn(self, found: Sequence[Said]) -> None:
        """The objective is the function that is minimised, or else the first to be declared."""
        for tree in filter(None, (each.entry.formula for each in found)):
            for part in conjuncts(tree):
                self._known.learn(part)
        for formula in self.sentence.formulas.values():
            for problem in formula.subjects if not formula.rows else ():
                summed, _ = optimum_of(problem) or (None, None)
                is_maximum = problem.text == "max" and bool(formula.display)
                self._known.is_other_problem |= bool(summed and (summed.op == "add" or is_maximum))
        self._known.is_other_problem |= self.sentence.has(_MAXIMISED)
        for each in _MINIMISED.finditer(self.sentence.text):
            (formula,) = self.sentence.formulas_in(self.sentence.span(each, "f"))
            sides = [x.args[0] for x in formula.parts[:1] if x.op == "relation"]
            for side in (sides or formula.subjects)[:1]:
                body, domain = optimum_of(side) or (side, None)
                head = head_of(body)
                is_maximum = side.text == "max" or self.sentence.has(_MAXIMISED)
                if head and head.parameters and body.args[0].op == "name":
                    self._known.objective, self._known.is_other_problem = body.args[0], is_maximum
                    self._known.domain = domain or self._known.domain

    def _phrases(self, terms: Sequence[Term]) -> list[Said]:
        """A term of the paper's own takes its words from the table, if it has more of them."""
        found, names = list[Said](), list[range]()
        for use in uses_in(self.sentence, terms):
            mood = self.moods.of[at := use.name.start]
            names.append(use.name)
            if mood in (*SUPPOSING, "each") or (mood == "plain" and use.has_subject):
                self.understood.update(use.span)
                entries = (replace(each, passage=self.passage) for each in use.entries)
                found += [Said(at, mood, each, at in self.moods.doubted) for each in entries]
        for span, node in phrases_in(self.sentence, self._known):
            own = [x for x in span if self.sentence.words[x].islower()]
            is_part = any(
                x.start < own[0] < x.stop or (own[0] in x[:-1] and own[-1] in x[:-1]) for x in names
            )
            if not is_part and own[0] not in self.moods.harmless:
                self.understood.update(span)
                subject = head.stem if (head := head_of(node.args[0])) else ".."
                typed = f"{node.args[0].shown or subject}: {self.sentence.said(span)}"
                found.append(self._said(own[0], node, typed))
        return found

    def _unknowns(self, found: Sequence[Said]) -> list[Said]:
        """One for each formula near which a supposition has words that nothing explains."""
        sentence, unknowns = self.sentence, []
        idle = self.understood.union(*sentence.spans(cues.IDLE))
        for span in sentence.spans(cues.SPELT_OUT):
            if self.moods.of[span[-1]] in ("suppose", "let"):
                borders = [*(x.at for x in found if x.row), *(x[0] for x in sentence.spans(_AND))]
                start = max((at for at in borders if at < span.start), default=0)
                idle.update(range(start, span.start))
        for mood, run in groupby(range(len(sentence.words)), self.moods.of.__getitem__):
            span = range((own := [*run])[0], own[-1] + 1)
            is_naming = mood in ("let", "with") and any(x.head and x.at in span for x in found)
            if mood not in ("suppose", "let", "each", "with", *CONDITIONAL) or is_naming:
                continue
            places = [at for at in span if at in sentence.formulas]
            left: dict[int, list[int]] = {}
            for at in (x for x in span if x not in idle):
                near = max((x for x in places if x < at), default=(places or [-1])[0])
                left.setdefault(near, []).append(at)
            for near, own in left.items():
                text = " ".join(sentence.words[at] for at in own)
                node = unknown(text, sentence.tokens[own[0]], sentence.subjects_in([near]))
                unknowns.append(self._said(own[0], node, sentence.said(span)))
        return unknowns

    def _quantify(self) -> None:
        """A quantifier governs what mentions its names, unless a nearer one binds them."""
        bound = {x: self.sentence.subjects_in(x) for x in self.moods.quantifiers}
        stated = [each for each in self.said if not each.is_kind and each.mood != "each"]
        mentions = {each: names_in(filter(None, [each.entry.formula])) for each in stated}
        for span, names in bound.items():
            own = names_in(x for x in names if x.op == "name") or names_in(names)
            rivals = [x for x, others in bound.items() if own & names_in(others)]
            governed = [each for each in stated if own & mentions[each]]
            later = [each for each in governed if each.at >= span.stop]
            is_prefix = later and not {*"RSD"} & {*self.sentence.words[: span.start][-2:]}
            governed = later if is_prefix else governed
            if is_prefix and self.moods.of[max(span.start - 1, 0)] not in CONDITIONAL:
                # In "for all x, if P then Q", P is not said of all x.
                governed = [each for each in governed if each.mood not in CONDITIONAL]
            for each in governed or [x for x in stated if x.mood not in SUPPOSING]:
                if all(_distance(span, each.at) <= _distance(x, each.at) for x in rivals):
                    entry = each.entry
                    conditions = (x.condition for x in self.bounds if x.at in span)
                    plain = (x for x in names if x.op == "name" and x.text in mentions[each])
                    entry.conditions = [*entry.conditions, *conditions]
                    entry.arbitrary = [*{x.text: x for x in (*entry.arbitrary, *plain)}.values()]

    @cached_property
    def chance(self) -> list[Node]:
        """That what it asserts holds only with some probability, or in the end."""
        sentence, found = self.sentence, []
        for span in sentence.spans(cues.CHANCE):
            firsts = [each.tokens[0].text for each in sentence.formulas_in(span)]
            # "With probability p" tells how something is drawn, and "1 - delta" tells an event.
            if len(span) != 3 or firsts in ([], ["1"]) or firsts[0].startswith(r"\ge"):
                found.append(unknown(sentence.said(span), sentence.tokens[span[0]]))
        trees = [each.entry.formula for each in self.said if each.row]
        if not any(each is None or has_mean(each) for each in trees):
            found += [
                unknown("on average", sentence.tokens[x[0]])
                for x in sentence.spans(cues.ON_AVERAGE)
            ]
        return found

    @cached_property
    def partly(self) -> list[Node]:
        """That it speaks of some steps or some points only."""
        sentence = self.sentence
        trees = [each.entry.formula for each in self.said if each.row and each.entry.formula]
        steps = [x.args[1] for each in trees for x in each.walk() if x.op == "index"]
        points = [x for each in trees for x in points_in(each)]
        about = [*steps, *points] or sentence.subjects_in(sentence.formulas)
        spans = sentence.spans(cues.PARTLY)
        return [unknown(sentence.said(each), sentence.tokens[each[0]], about) for each in spans]

    @cached_property
    def particular(self) -> set[str]:
        """The names that stand for one value, so that nothing is said of all their values."""
        sentence = self.sentence
        places = (sentence.span(x, "name") for x in cues.PARTICULAR.finditer(sentence.text))
        named = [*self.existing.values(), *map(sentence.subjects_in, places)]
        general = names_in(x for y in self.moods.quantifiers for x in sentence.subjects_in(y))
        return {x.text for each in named for x in each if x.op == "name"} - general

    @cached_property
    def existing(self) -> dict[int, list[Node]]:
        """The names of which it says that some value exists, by the word that says so."""
        return {x.start: self.sentence.subjects_in(x) for x in self.sentence.spans(cues.SOME)}

    def is_of_some_step(self, said: Said, counters: set[str]) -> bool:
        """What is said of some step or point, or of the first such step, is not said of all."""
        formula, some = said.entry.formula, self.particular
        if said.is_kind or not (formula and some):
            return False
        indices = names_in(x.args[1] for x in formula.walk() if x.op == "index")
        points = names_in(points_in(formula) if said.entry.link or self._is_assumed else ())
        return bool(some & (counters | indices | points) & names_in([formula]))

    @property
    def _is_assumed(self) -> bool:
        return self.passage.kind == "assumption"

    @cached_property
    def chains(self) -> list[list[Said]]:
        """Each link with those that continue it. A phrase stands alone."""
        found: list[list[Said]] = []
        for each in self.said:
            is_same = bool(found and each.row and found[-1][0].row and found[-1][0].at == each.at)
            if is_same and each.row and each.row.link.continues:
                found[-1].append(each)
                continue
            for before in found[-1] if is_same and each.arrow else ():
                before.is_antecedent = True
            found.append([each])
        return found


def _as_set(formula: Node | None) -> Node | None:
    """That C is a subset of R^n tells its kind."""
    if formula and formula.text.startswith(r"\subset"):
        part, whole = formula.args
        if whole.op == "opaque" and whole.text.startswith(r"\mathbb{R}"):
            return Node("kind", formula.at, (part, *whole.args), "set")
    return formula


def _distance(span: range, at: int) -> int:
    return min(abs(span[0] - at), abs(span[-1] - at))
