"""A document's blocks, and which formulas of their prose are in scope at a display."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal, NamedTuple

from certiform.verify.language.tex.source.macros import Macro
from certiform.verify.language.tex.tokens import Token

Reach = Literal["sentence", "statement", "paragraph", "section", "document"]

_STANDING = re.compile(
    r"ass(?:u?m\w*|n)?$|asm|def(?:[in]\w*)?$|dfn|notation|cond(?:ition)?$|hyp|setting|convention"
)
"""These hold from where they stand. The name or the title of an environment is matched."""
_STATEMENT = re.compile(
    r"thm|lem|prop|cor|\w*(?:theorem|lemma|proposition|corollary)|claim|fact|remark|example"
    r"|observation|conjecture|exercise|restatable"
)
_PROOF = re.compile(r"\w*proof\w*|pf")
_SECTIONS = (r"\section", r"\chapter", r"\part")
_KEYED = re.compile(r"\\(?:label|\w*ref|cite\w*)")
_REFERENCE = re.compile(r"\\(?:[cCv]|auto|name|eq|thm|lem)?ref\*?\{([^{},]*)")


@dataclass(frozen=True)
class Inline:
    """A formula in the prose. It has one hash, and equals itself, whatever its `reach`."""

    tokens: tuple[Token, ...]
    """With its macros expanded, and without its dollars."""
    reach: Reach = field(default="statement", compare=False)
    """How near it is to the display that it was taken from."""
    sentence: Sequence["str | Inline"] = field(default=(), compare=False, repr=False)
    """The words and formulas of the sentence in which it stands."""
    position: int = field(default=0, compare=False)
    """Its own, among those."""

    def reaching(self, reach: Reach) -> "Inline":
        return Inline(self.tokens, reach, self.sentence, self.position)


Span = tuple[Sequence[Inline], range, Reach]


class InScope(Sequence[Inline]):
    """Stretches of lists that all displays share."""

    def __init__(self, spans: Sequence[Span]) -> None:
        self._spans = spans

    def __len__(self) -> int:
        return sum(len(positions) for _, positions, _ in self._spans)

    def __getitem__(self, at: Any) -> Any:
        position = range(len(self))[at]
        if isinstance(position, range):
            return [self[each] for each in position]
        for inlines, positions, reach in self._spans:
            if position < len(positions):
                return inlines[positions[position]].reaching(reach)
            position -= len(positions)
        raise IndexError(at)

    def __iter__(self) -> Iterator[Inline]:
        for inlines, positions, reach in self._spans:
            yield from (inlines[at].reaching(reach) for at in positions)


@dataclass(eq=False)
class _Sentence:
    start: int
    """The position of its first formula in its block."""
    parts: list[str | Inline] = field(default_factory=list)
    """Words in small letters, punctuation, formulas, and `$$` for a display."""

    @cached_property
    def stop(self) -> int:
        return self.start + sum(isinstance(each, Inline) for each in self.parts)


class Declared(NamedTuple):
    """What \\newtheorem says of an environment."""

    title: str
    counter: str
    """The environment whose numbers it shares, or its own name. It is empty if it has none."""
    within: str
    """The kind of heading at which its numbers start again."""


@dataclass(eq=False)
class Block:
    """A theorem-like environment, a proof, or the running text."""

    name: str
    kind: Literal["text", "standing", "statement", "proof"]
    proves: "Block | str | None" = None
    """The statement, or its label."""
    opener: Token | None = None
    marks: Sequence[Token] = ()
    """The comments above it."""
    macros: Mapping[str, Macro] = field(default_factory=dict)
    """Those in force there, if it has comments."""
    items: list[object] = field(default_factory=list)
    """Its tokens, inline formulas, displays and blocks, in order."""
    inlines: list[Inline] = field(default_factory=list)
    sentences: list[_Sentence] = field(default_factory=lambda: [_Sentence(0)])


@dataclass(frozen=True)
class Position:
    """Where a display stands."""

    blocks: Sequence[tuple[Block, int, int]]
    """Each open block, with how many formulas it has had and the number of its sentence."""
    section: int
    """How many formulas the running text had when the section began."""
    paragraph: int
    """The same for the paragraph before its own."""


class Prose:
    """Is told of all that stands outside formulas, in order."""

    def __init__(self) -> None:
        self._blocks = [Block("", "text")]
        self.text = self._blocks[0]
        self.declared: dict[str, Declared] = {}
        self.named: dict[str, Block] = {}
        """Statements by their labels, and by the commands that restate them."""
        self._latest: Block | None = None
        """The statement that has just ended, with no word since."""
        self._section = 0
        self._paragraphs = 0, 0
        self._after_par = False
        self._section_proves: str | None = None
        self._may_end = False
        self._skipped_to = ""
        """The end of a label or a title, whose words are no part of the sentence."""

    def keep(self, item: object) -> None:
        self._blocks[-1].items.append(item)

    def kind_of(self, environment: str) -> Literal["standing", "statement", "proof", None]:
        name = environment.rstrip("*").lower()
        title = self.declared[environment].title.lower() if environment in self.declared else None
        if _PROOF.fullmatch(name):
            return "proof"
        if _STANDING.match(title or name):
            return "standing"
        return "statement" if title is not None or _STATEMENT.fullmatch(name) else None

    def begin(self, opener: Token, title: str, marks: Sequence[Token]) -> Block:
        """A proof belongs to the statement that its title names, or that it directly follows."""
        environment = opener.text[7:-1]
        kind = self.kind_of(environment) or "statement"
        self.keep(block := Block(environment, kind, None, opener, marks))
        title = re.split(r"\b(?:using|by|via|from|assuming|given)\b", title)[0]
        if kind == "proof" and (named := _REFERENCE.search(title)):
            block.proves = named[1].strip()
        elif kind == "proof" and not re.search(r"\d|\bof\b(?! proof)", title.lower()):
            block.proves = self._latest or self._section_proves
        self.stop()
        self._blocks.append(block)
        self._latest = None
        return block

    def end(self, environment: str) -> None:
        if self._blocks[1:] and self._blocks[-1].name == environment:
            block = self._blocks.pop()
            self._latest = block if block.kind == "statement" else None
            if block.kind == "standing":
                self._blocks[-1].inlines += block.inlines
            self.stop()

    def name(self, name: str) -> None:
        if self._blocks[-1].kind == "statement":
            self.named.setdefault(name, self._blocks[-1])

    def heading(self, command: str, title: str) -> None:
        named = _REFERENCE.search(title) if title.lower().startswith("proof") else None
        self._section_proves, self._latest = named[1].strip() if named else None, None
        if command in _SECTIONS:
            del self._blocks[1:]
            self._section = len(self._blocks[0].inlines)
            self._paragraphs = self._section, self._section
        self.stop()

    def token(self, text: str) -> None:
        block = self._blocks[-1]
        if self._skipped_to:
            self._skipped_to = "" if text in (self._skipped_to, r"\par") else self._skipped_to
        elif _KEYED.fullmatch(text):
            self._skipped_to = "}"
        elif text == "[" and not (block.sentences[1:] or block.sentences[0].parts):
            self._skipped_to = "]"
        elif text.isalpha():
            self._add(text.lower(), begins=text[0].isupper())
        elif text in (",", ";", ":", "(", ")", r"\item"):
            self._add(text, begins=text == r"\item")
        elif text == ".":
            self._may_end = True
        elif text == r"\par":
            self._may_end = self._may_end or self._last() == "$$"
            self._after_par = not self._blocks[1:]
        elif text.startswith("\\") and text in self.named:
            self._latest = self.named[text]

    def inline(self, tokens: Sequence[Token]) -> None:
        inline, last = Inline(tuple(tokens)), self._last()
        self.keep(inline)
        self._add(inline, begins=not (isinstance(last, str) and len(last) == 1))  # As in "s.t."
        parts = self._blocks[-1].sentences[-1].parts
        self._blocks[-1].inlines.append(Inline(inline.tokens, "statement", parts, len(parts) - 1))
        self._may_end = bool(tokens) and tokens[-1].text == "."

    def display(self, has_full_stop: bool) -> Position:
        self._add("$$", begins=False)
        blocks = [(each, len(each.inlines), len(each.sentences) - 1) for each in self._blocks]
        self._may_end = True
        if has_full_stop:
            self.stop()
        return Position(blocks, self._section, self._paragraphs[0])

    def stop(self) -> None:
        self._blocks[-1].sentences.append(_Sentence(len(self._blocks[-1].inlines)))
        self._may_end = False

    def _last(self) -> str | Inline:
        return (self._blocks[-1].sentences[-1].parts or [""])[-1]

    def _add(self, part: str | Inline, begins: bool) -> None:
        """A sentence ends at a full stop or a display, if what follows looks like a beginning."""
        if self._may_end and begins:
            self.stop()
        if self._after_par and part != "$$" and not self._blocks[1:]:
            self._paragraphs = self._paragraphs[1], self._blocks[0].sentences[-1].start
        self._blocks[-1].sentences[-1].parts.append(part)
        self._may_end, self._after_par, self._latest = False, False, None

    def in_scope(self, position: Position) -> InScope:
        """Once the document is read. The nearest is last."""
        spans: list[Span] = []
        for block, count, number in position.blocks:
            sentence, inlines = block.sentences[number], block.inlines
            is_innermost = block is position.blocks[-1][0]
            start, stop = (sentence.start, sentence.stop) if is_innermost else (count, count)
            if proved := self._proved(block):
                spans.append((proved.inlines, range(len(proved.inlines)), "statement"))
            if block.kind == "text":
                spans.append((inlines, range(position.section), "document"))
                spans.append((inlines, range(position.section, position.paragraph), "section"))
                spans.append((inlines, range(position.paragraph, start), "paragraph"))
            else:
                if block.kind != "proof":
                    spans.append((inlines, range(stop, len(inlines)), "statement"))
                spans.append((inlines, range(start), "statement"))
            spans.append((inlines, range(start, stop), "sentence"))
        return InScope(spans)

    def _proved(self, block: Block) -> Block | None:
        return self.named.get(block.proves) if isinstance(block.proves, str) else block.proves
