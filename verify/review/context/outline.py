"""A document as statements, proofs, algorithms and headings, and what each reference means."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import Literal, NamedTuple

from certiform.verify.errors import InputError
from certiform.verify.language.tex.source.document import Display, Document
from certiform.verify.language.tex.source.prose import Block, Declared, Inline
from certiform.verify.language.tex.source.standard import commands
from certiform.verify.language.tex.tokens import Token, spelt
from certiform.verify.review.context.cues import ALTERNATIVES, SETTINGS
from certiform.verify.review.context.cutting import Cutter, group, key_of, text_at
from certiform.verify.review.context.numbering import Counters
from certiform.verify.review.context.rows import Numbering
from certiform.verify.review.context.sentences import Sentence, words
from certiform.verify.review.entries import Passage

Kind = Literal["text", "statement", "assumption", "definition", "algorithm", "proof", "aside"]
"""An aside, such as a remark or a figure, is running text whose suppositions end with it."""

MAX_DEPTH = 50
PARAGRAPH = 4
_LEVELS = {r"\part": 0, r"\chapter": 0, r"\section": 1, r"\subsection": 2, r"\subsubsection": 3}
_LEVELS |= {r"\paragraph": PARAGRAPH}
_KINDS: dict[Kind, re.Pattern[str]] = {
    "assumption": re.compile(r".*(?:assum|hypothes|condition|setting)|(?:ass\w*|asm\w*|hyp|cond)$"),
    "definition": re.compile(r".*(?:definition|notation|convention)|(?:def\w*|dfn)$"),
    "algorithm": re.compile(r".*(?:algo|procedure|method|protocol)|alg$"),
    "aside": re.compile(r".*(?:remark|example|exercise|conjecture|question|note|problem)|rem$|ex$"),
}
_NOUNS = {"thm": "Theorem", "lem": "Lemma", "prop": "Proposition", "cor": "Corollary"}
_CODE = re.compile(r"\\begin\{\w*(?:algo|procedure|pseudocode)\w*\*?\}")
_FLOAT = re.compile(r"\\begin\{(?:\w*(?:figure|table|picture)\w*\*?|abstract|thebibliography)\}")
_FONTS = commands("textbf textit textsc emph bf it em sc bfseries itshape scshape underline")
_END_OF_PROOF = re.compile(r"\\(?:qed|QED|endproof|(?:black)?square|[bB]ox|BlackBox|Halmos)\b")
_PROOF_OF = words(r"(?:\w+ ){0,2}proofs? (?:\w+ )?(?:of|for) ")
_MEANS = words("using |by |via |from |assuming |given ")
_ANNOUNCED = words(
    r"(?<!to )(?:prove|proof of) (?:\w+ ){0,2}L (?!(?:\w+ ){0,5}(?:appendix|section|later))",
    r"ready to prove (?:\w+ ){0,2}L ",
)
_FOLLOWS = words(r"corollary of |consequence |from |special case |variant |extension ")
_MAX_LAYOUT = 9
"""Tokens that an environment of the author's own may set before the word "Proof"."""
_MAX_BETWEEN = 2
"""Sentences between a statement and a proof that does not name it."""


class Heading(NamedTuple):
    level: int
    title: Sentence


@dataclass(eq=False)
class Unit:
    kind: Kind
    passage: Passage
    title: Sentence = field(default_factory=Sentence)
    body: list["Sentence | Heading | Unit"] = field(default_factory=list)
    items: Sequence[object] = ()
    """As they are typed, with what its sentences leave out."""
    proves: "Unit | None" = None
    proofs: list["Unit"] = field(default_factory=list)
    restates: "Unit | None" = None
    marked: Display | None = None
    """The comments above it and the macros there, as a display without rows."""

    @property
    def sentences(self) -> list[Sentence]:
        return [each for each in self.body if isinstance(each, Sentence)]

    @property
    def references(self) -> list[str]:
        return [x for each in (self.title, *self.sentences) for x in each.references.values()]

    @property
    def labels(self) -> list[str]:
        """Its own, and those of its items and its displays."""
        rows = (x for each in self.sentences for y in each.formulas.values() for x in y.rows)
        own = [*(each.labels for each in self.sentences), *(each.labels for each in rows)]
        return [x for each in own for x in each]

    def walk(self) -> Iterator["Unit"]:
        yield self
        for each in self.body:
            yield from each.walk() if isinstance(each, Unit) else ()


def _mark_alternatives(unit: Unit) -> None:
    is_announced = False
    for is_list, run in groupby(unit.sentences, lambda x: bool(x.depth or x.is_numbered)):
        sentences = [*run]
        is_joined = any(each.words[-1:] == ["or"] for each in sentences)
        for each in sentences:
            each.is_alternative = is_list and (is_announced or is_joined)
        has_settings = unit.kind in ("text", "assumption") and sentences[-1].has(SETTINGS)
        is_announced = has_settings or sentences[-1].has(ALTERNATIVES)


class Outline:
    def __init__(self, document: Document) -> None:
        self._declared = document.prose.declared
        self._numbering, self._counters = Numbering(), Counters(self._declared)
        self.named: dict[str, Unit] = {}
        """By their labels, and by their numbers, as in "lemma 2"."""
        self._units: dict[Block, Unit] = {}
        self._latest: Unit | None = None
        """The statement that a proof would follow."""
        self._depth = 0
        self._by_formula: dict[str, Unit] = {}
        self.text = Unit("text", Passage("text"))
        self._fill(self.text, document.prose.text.items)
        self.units = [*self.text.walk()]
        for unit in (each for each in self.units if each.kind != "algorithm"):
            _mark_alternatives(unit)
        self.assumptions = [each for each in self.units if each.kind == "assumption"]
        self.items = {x for each in self.assumptions for x in each.labels} - self.named.keys()
        """The labels of the items and the displays of assumptions."""
        statements = (each for each in self.units if each.kind == "statement")
        self.stating = {x: each.passage for each in statements for x in each.labels}
        """The statement in which a label stands."""

    def _title(self, items: Sequence[object]) -> Sentence:
        return (Cutter(self._numbering).sentences(items) or [Sentence()])[0]

    def _fill(self, unit: Unit, items: Sequence[object]) -> None:
        self._depth += 1
        if self._depth > MAX_DEPTH:
            place = f"{unit.passage.at.place}: " if unit.passage.at else ""
            raise InputError(f"{place}statements and proofs are nested at most {MAX_DEPTH} deep.")
        cutter, start, at = Cutter(self._numbering, unit.kind == "algorithm"), 0, 0
        while at < len(items):
            if text_at(items, at) == r"\appendix":
                self._counters.begin_appendix()
            if not (read := self._reader_of(unit, items, at)):
                at += 1
                continue
            unit.body += (sentences := cutter.sentences(items[start:at]))
            self._latest = None if sentences[_MAX_BETWEEN:] else self._latest
            start = at = read(unit, items, at)
        unit.body += cutter.sentences(items[start:])
        self._depth -= 1

    def _reader_of(
        self, unit: Unit, items: Sequence[object], at: int
    ) -> Callable[[Unit, Sequence[object], int], int] | None:
        """Of a part that starts here. It gives the place after the part."""
        text = text_at(items, at)
        if isinstance(items[at], Block):
            return self._block
        if text in _LEVELS:
            return self._heading
        if unit.kind != "algorithm" and (_CODE.match(text) or _FLOAT.match(text)):
            return self._float
        is_own_title = unit.kind == "proof" and at < _MAX_LAYOUT
        return self._typed_proof if _opens_proof(items, at) and not is_own_title else None

    def _block(self, outer: Unit, siblings: Sequence[object], place: int) -> int:
        block = siblings[place]
        assert isinstance(block, Block)
        items, name = block.items, block.name.rstrip("*")
        title, at = group(items, 0, "[")
        if block.kind == "proof":
            self._proof(outer, self._title(title), items[at:], block)
            return place + 1
        if name == "restatable":
            environment, at = group(items, at)
            name, at = key_of(environment), group(items, at)[1]
        declared = self._declared.get(name, Declared(_NOUNS.get(name, name), name, ""))
        noun = " ".join(re.sub(r"\\\w+|[^\w ]", "", declared.title).split()) or name
        kinds = [x for x, pattern in _KINDS.items() if pattern.match(noun.lower())]
        kind: Kind = kinds[0] if kinds else "statement"
        number = self._counters.next("" if block.name.endswith("*") else declared.counter)
        shown = f"{noun[:1].upper()}{noun[1:]} {number}".strip()
        passage = Passage("text" if kind in ("aside", "proof") else kind, shown, at=block.opener)
        unit = self._units[block] = Unit(kind, passage, self._title(title))
        if block.marks and block.opener:
            unit.marked = Display(block.opener, [], [*block.marks], block.macros)
        self._add(outer, unit, items[at:])
        if kind == "statement":
            self._latest, unit.restates = unit, self._original(unit)
        return place + 1

    def _add(self, outer: Unit, unit: Unit, items: Sequence[object]) -> None:
        outer.body.append(unit)
        unit.items = items
        self._fill(unit, items)
        is_whole = unit.kind != "assumption"  # Each item of an assumption can be cited by itself.
        own = (x for each in unit.sentences if is_whole or not each.depth for x in each.labels)
        unit.passage.labels = [*dict.fromkeys([*unit.title.labels, *own])]
        for label in (*unit.passage.labels, unit.passage.title.lower()):
            self.named.setdefault(label, unit)

    def _original(self, unit: Unit) -> Unit | None:
        """The statement that this one repeats, by its title or by its last formula."""
        if (cited := self._statements(unit.title)) and not unit.title.has(_FOLLOWS):
            return cited[0].restates or cited[0]
        formulas = [x for each in unit.sentences for x in each.formulas.values() if x.rows]
        last = ([each for each in formulas if each.display] or formulas)[-1:]
        typed = "".join(spelt((*x.link.left, *x.link.right)) for each in last for x in each.rows)
        first = self._by_formula.setdefault(typed.replace(" ", ""), unit) if typed else unit
        return None if first is unit else first

    def _float(self, outer: Unit, items: Sequence[object], at: int) -> int:
        opener = items[at]
        assert isinstance(opener, Token)
        closer = opener.text.replace("begin", "end", 1)
        end = next((x for x in range(at, len(items)) if text_at(items, x) == closer), at)
        unit = Unit("aside", Passage("text", at=opener))
        if any(_CODE.match(text_at(items, x)) for x in range(at, end)):
            title = f"Algorithm {self._counters.next('algorithm')}"
            unit = Unit("algorithm", Passage("algorithm", title, at=opener))
        self._add(outer, unit, items[group(items, at + 1, "[")[1] : end])
        captions = (each for each in unit.sentences if each.opens == "caption" and each.words)
        unit.title = next(captions, (unit.sentences or [unit.title])[0])
        return end + 1

    def _heading(self, outer: Unit, items: Sequence[object], at: int) -> int:
        name, is_starred = text_at(items, at), text_at(items, at + 1) == "*"
        typed, start = group(items, group(items, at + 1 + is_starred, "[")[1])
        level, title = _LEVELS[name], self._title(typed)
        self._counters.heading("" if is_starred else name[1:])
        outer.body.append(Heading(level, title))
        if title.words == ["proof"] and self._latest:
            end = _end_of_proof(items, start)
        elif _PROOF_OF.match(title.text) and len(self._statements(title)) == 1:
            closers = [x for x in _LEVELS if _LEVELS[x] <= level]
            ends = (x for x in range(start, len(items)) if text_at(items, x) in closers)
            end, self._latest = next(ends, len(items)), None
        else:
            self._latest = None
            return start
        self._proof(outer, title, items[start:end])
        return end

    def _typed_proof(self, outer: Unit, items: Sequence[object], at: int) -> int:
        """One that starts with the word in bold or in italics."""
        opener = max(x for x in range(at - 2, at) if x == at - 2 or text_at(items, x) == "{")
        title, start = group(items, opener)
        end = _end_of_proof(items, start := max(start, at + 1))
        self._proof(outer, self._title(title), items[start:end])
        return end

    def _proof(
        self, outer: Unit, title: Sentence, items: Sequence[object], block: Block | None = None
    ) -> None:
        proves = self._proved(outer, title, block)
        if proves and self._latest and self._latest.restates is proves:
            proves = self._latest
        passage = proves.passage if proves else Passage("text", "Proof")
        outer.body.append(unit := Unit("proof", passage, title, proves=proves))
        if proves:
            proves.proofs.append(unit)
        self._latest = None
        self._fill(unit, items)

    def _proved(self, outer: Unit, title: Sentence, block: Block | None) -> Unit | None:
        """The statement that it names, restates, is announced for, or follows."""
        means = title.spans(_MEANS)
        if title.references and (not means or min(title.references) < means[0].start):
            named = self._statements(title, means[0].start if means else None)
            return named[0] if len(named) == 1 else None
        followed = (
            self._units.get(block.proves) if block and isinstance(block.proves, Block) else None
        )
        if followed and followed.kind == "statement":
            return followed
        before = outer.body[-1] if outer.body else None
        if isinstance(before, Sentence) and (said := before.spans(_ANNOUNCED)):
            return next(reversed(self._statements(before, said[-1].stop)), None)
        return (outer.proves if block else None) or self._latest

    def _statements(self, sentence: Sentence, stop: int | None = None) -> list[Unit]:
        labels = (x for at, x in sentence.references.items() if stop is None or at < stop)
        found = dict.fromkeys(self.named[x] for x in labels if x in self.named)
        return [each for each in found if each.kind == "statement"]


def _opens_proof(items: Sequence[object], at: int) -> bool:
    return text_at(items, at) == "Proof" and any(
        text_at(items, x) in _FONTS for x in range(max(at - 2, 0), at)
    )


def _end_of_proof(items: Sequence[object], start: int) -> int:
    for at in range(start, len(items)):
        item, text = items[at], text_at(items, at)
        is_next = text in _LEVELS or _opens_proof(items, at)
        if is_next or isinstance(item, Block):
            return max(at - 2, start) if text == "Proof" else at
        if _END_OF_PROOF.search(spelt(item.tokens[-2:]) if isinstance(item, Inline) else text):
            return at + 1
    return len(items)
