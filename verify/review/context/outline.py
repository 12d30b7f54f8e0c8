"""A document as statements, proofs, algorithms and headings, and what each reference means."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from certiform.verify.language.tex.source.document import Document
from certiform.verify.language.tex.source.prose import Block, Declared, Inline
from certiform.verify.language.tex.source.standard import commands
from certiform.verify.language.tex.tokens import Token, spelt
from certiform.verify.review.context.rows import Numbering
from certiform.verify.review.context.sentences import (
    Cutter,
    Sentence,
    group,
    key_of,
    text_at,
    words,
)
from certiform.verify.review.entries import Passage

Kind = Literal["text", "statement", "assumption", "definition", "algorithm", "proof", "aside"]
"""An aside, such as a remark or a figure, is running text whose suppositions end with it."""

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
_ANNOUNCED = words(r"(?:prove|proof of|proving) (?:\w+ ){0,2}(?:\( )?L ")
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
    proves: "Unit | None" = None
    proofs: list["Unit"] = field(default_factory=list)
    restates: "Unit | None" = None
    marks: Sequence[Token] = ()

    @property
    def sentences(self) -> list[Sentence]:
        return [each for each in self.body if isinstance(each, Sentence)]

    @property
    def references(self) -> list[str]:
        return [x for each in (self.title, *self.sentences) for x in each.references.values()]

    def walk(self) -> Iterator["Unit"]:
        yield self
        for each in self.body:
            yield from each.walk() if isinstance(each, Unit) else ()


class Outline:
    def __init__(self, document: Document) -> None:
        self._prose, self._numbering = document.prose, Numbering()
        self.named: dict[str, Unit] = {}
        """By their labels, and by their numbers, as in "lemma 2"."""
        self._units: dict[Block, Unit] = {}
        self._counts: Counter[str] = Counter()
        self._in_appendix = False
        self._latest: Unit | None = None
        """The statement that a proof would follow."""
        self._by_text: dict[str, Unit] = {}
        self.text = Unit("text", Passage("text"))
        self._fill(self.text, self._prose.text.items)
        self.assumptions = [each for each in self.text.walk() if each.kind == "assumption"]

    def _title(self, items: Sequence[object]) -> Sentence:
        return next(Cutter(self._numbering).sentences(items), Sentence())

    def _fill(self, unit: Unit, items: Sequence[object]) -> None:
        cutter, start, at = Cutter(self._numbering, unit.kind == "algorithm"), 0, 0
        while at < len(items):
            item, text = items[at], text_at(items, at)
            is_float = unit.kind != "algorithm" and (_CODE.match(text) or _FLOAT.match(text))
            is_proof = (
                text == "Proof" and _is_bold(items, at) and not (unit.kind == "proof" and at < 9)
            )
            if text == r"\appendix":
                self._in_appendix, self._counts["section"] = True, 0
            if not (isinstance(item, Block) or text in _LEVELS or is_float or is_proof):
                at += 1
                continue
            sentences = [*cutter.sentences(items[start:at])]
            unit.body += sentences
            self._latest = None if sentences[_MAX_BETWEEN:] else self._latest
            if isinstance(item, Block):
                self._block(unit, item)
                at += 1
            elif is_float:
                at = self._float(unit, items, at)
            else:
                at = (
                    self._typed_proof(unit, items, at)
                    if is_proof
                    else self._heading(unit, items, at)
                )
            start = at
        unit.body += cutter.sentences(items[start:])

    def _block(self, outer: Unit, block: Block) -> None:
        items, name = block.items, block.name.rstrip("*")
        title, at = group(items, 0, "[")
        if name == "restatable":
            environment, at = group(items, at)
            name, at = key_of(environment), group(items, at)[1]
        declared = self._prose.declared.get(name, Declared(_NOUNS.get(name, name), name, ""))
        noun = " ".join(re.sub(r"\\\w+|[^\w ]", "", declared.title).split()) or name
        if block.kind == "proof":
            self._proof(outer, self._title(title), items[at:], block)
            return
        kinds = (x for x, pattern in _KINDS.items() if pattern.match(noun.lower()))
        kind: Kind = next(kinds, "statement")
        number = self._number(declared) if block.name[-1] != "*" else ""
        shown = f"{noun[:1].upper()}{noun[1:]} {number}".strip()
        passage = Passage("text" if kind == "aside" else kind, shown, at=block.opener)  # type: ignore[arg-type]
        unit = self._units[block] = Unit(kind, passage, self._title(title), marks=block.marks)
        self._add(outer, unit, items[at:])
        if kind == "statement":
            self._latest, unit.restates = unit, self._original(unit)

    def _add(self, outer: Unit, unit: Unit, items: Sequence[object]) -> None:
        outer.body.append(unit)
        self._fill(unit, items)
        is_whole = unit.kind != "assumption"  # Each item of an assumption can be cited by itself.
        own = (x for each in unit.sentences if is_whole or not each.depth for x in each.labels)
        unit.passage.labels = [*dict.fromkeys([*unit.title.labels, *own])]
        for label in (*unit.passage.labels, unit.passage.title.lower()):
            self.named.setdefault(label, unit)

    def _original(self, unit: Unit) -> Unit | None:
        """The statement that this one repeats, by its title or by its last formula."""
        for cited in self._statements(unit.title):
            return cited
        formulas = [x for each in unit.sentences for x in each.formulas.values() if x.rows]
        last = ([x for x in formulas if x.display] or formulas)[-1:]
        typed = "".join(spelt((*x.link.left, *x.link.right)) for each in last for x in each.rows)
        first = self._by_text.setdefault(typed.replace(" ", ""), unit) if typed else unit
        return first if first is not unit else None

    def _number(self, declared: Declared) -> str:
        owner = self._prose.declared.get(declared.counter, declared)
        if not declared.counter:
            return ""
        prefix = self._prefix(owner.within)
        self._counts[prefix + declared.counter] += 1
        return f"{prefix}{self._counts[prefix + declared.counter]}"

    def _prefix(self, within: str) -> str:
        levels = ["chapter", "section", "subsection"][0 if self._counts["chapter"] else 1 :]
        if within not in levels:
            return ""
        first, *later = (self._counts[x] for x in levels[: levels.index(within) + 1])
        shown = chr(ord("A") + (first - 1) % 26) if self._in_appendix else first
        return "".join(f"{each}." for each in (shown, *later))

    def _float(self, outer: Unit, items: Sequence[object], at: int) -> int:
        opener = items[at]
        assert isinstance(opener, Token)
        closer = opener.text.replace("begin", "end", 1)
        end = next((x for x in range(at, len(items)) if text_at(items, x) == closer), at)
        if any(_CODE.match(text_at(items, x)) for x in range(at, end)):
            title = f"Algorithm {self._number(Declared('', 'algorithm', ''))}"
            unit = Unit("algorithm", Passage("algorithm", title, at=opener))
        else:
            unit = Unit("aside", Passage("text", at=opener))
        self._add(outer, unit, items[group(items, at + 1, "[")[1] : end])
        if unit.kind == "algorithm" and unit.sentences:
            captions = [x for x in unit.sentences if x.opens == "caption" and x.words]
            unit.title = (captions or unit.sentences)[0]
        return end + 1

    def _heading(self, outer: Unit, items: Sequence[object], at: int) -> int:
        name, is_starred = text_at(items, at), text_at(items, at + 1) == "*"
        typed, start = group(items, group(items, at + 1 + is_starred, "[")[1])
        level, title = _LEVELS[name], self._title(typed)
        if not is_starred:
            self._counts[name[1:]] += 1
            for lower in (x for x in _LEVELS if _LEVELS[x] > level):
                self._counts[lower[1:]] = 0
        outer.body.append(Heading(level, title))
        if title.words == ["proof"] and self._latest:
            end = _end_of_proof(items, start)
        elif _PROOF_OF.match(title.text) and self._statements(title):
            ends = (
                x for x in range(start, len(items)) if _LEVELS.get(text_at(items, x), 9) <= level
            )
            end, self._latest = next(ends, len(items)), None
        else:
            self._latest = None
            return start
        self._proof(outer, title, items[start:end])
        return end

    def _typed_proof(self, outer: Unit, items: Sequence[object], at: int) -> int:
        """One that starts with the word in bold or in italics."""
        start, depth = at, 1
        while depth and start < min(at + 50, len(items)):
            depth += {"{": 1, "}": -1}.get(text_at(items, start), 0)
            start += 1
        end = _end_of_proof(items, start)
        self._proof(outer, self._title(items[at:start]), items[start:end])
        return end

    def _proof(
        self, outer: Unit, title: Sentence, items: Sequence[object], block: Block | None = None
    ) -> None:
        """It belongs to the statement that it names, restates or follows."""
        means = _MEANS.search(title.text)
        named = self._statements(title, title.span(means).start if means else len(title.words))
        followed = (
            self._units.get(block.proves) if block and isinstance(block.proves, Block) else None
        )
        if not (named or title.references):
            before = outer.body[-1] if outer.body else None
            if followed and followed.kind == "statement":
                named = [followed]
            elif isinstance(before, Sentence) and (said := _ANNOUNCED.search(before.text)):
                named = self._statements(before, before.span(said).stop)[-1:]
            elif nearest := (outer.proves if block else None) or self._latest:
                named = [nearest]
        proves = named[0] if len(named) == 1 else None
        unit = Unit(
            "proof", proves.passage if proves else Passage("text", "Proof"), title, proves=proves
        )
        if proves:
            proves.proofs.append(unit)
        self._latest = None
        outer.body.append(unit)
        self._fill(unit, items)

    def _statements(self, sentence: Sentence, stop: int | None = None) -> list[Unit]:
        labels = (x for at, x in sentence.references.items() if stop is None or at < stop)
        found = dict.fromkeys(self.named[x] for x in labels if x in self.named)
        return [each for each in found if each.kind == "statement"]


def _is_bold(items: Sequence[object], at: int) -> bool:
    return any(text_at(items, x) in _FONTS for x in range(max(at - 2, 0), at))


def _end_of_proof(items: Sequence[object], start: int) -> int:
    for at in range(start, len(items)):
        item, text = items[at], text_at(items, at)
        is_next = text in _LEVELS or (text == "Proof" and _is_bold(items, at))
        if is_next or isinstance(item, Block):
            return at - 2 if text == "Proof" else at
        if _END_OF_PROOF.search(spelt(item.tokens[-2:]) if isinstance(item, Inline) else text):
            return at + 1
    return len(items)
