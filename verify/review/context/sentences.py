"""A sentence of the paper, in a form that regular expressions can search."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import accumulate

from certiform.verify.language.syntax import Node
from certiform.verify.language.tex.tokens import Token, spelt
from certiform.verify.review.context.formulas import Formula


def words(*patterns: str) -> re.Pattern[str]:
    """Any of them, for a `Sentence.text`. In a pattern too, each word has a blank after it."""
    return re.compile(rf"(?<![^ ])(?:{'|'.join(patterns)})")


@dataclass(eq=False)
class Sentence:
    words: list[str] = field(default_factory=list)
    """In small letters. A capital is a `Formula.letter`, L for a reference or C for a citation."""
    tokens: list[Token] = field(default_factory=list)
    """Where each word is."""
    formulas: dict[int, Formula] = field(default_factory=dict)
    references: dict[int, str] = field(default_factory=dict)
    """These two go by the number of the word."""
    labels: list[str] = field(default_factory=list)
    """Those in it, and in its item of a list."""
    stressed: list[str] = field(default_factory=list)
    """What is emphasised."""
    opens: str = ""
    """A paragraph, an item, or a line of pseudocode by its command, such as "for"."""
    depth: int = 0
    """How many lists it is in. In pseudocode, how many braces."""
    is_alternative: bool = False
    """Whether it is in a list of which only one item need hold, or whose items are equivalent."""

    @cached_property
    def text(self) -> str:
        """Each word has a blank after it."""
        return "".join(f"{each} " for each in self.words)

    @property
    def is_numbered(self) -> bool:
        """Whether it starts as an item does that is typed by hand, with "(ii)" or "(b)"."""
        return bool(re.match(r"\( (?:i+|iv|v|[a-e1-9]) \) ", self.text))

    @cached_property
    def _numbers(self) -> dict[int, int]:
        starts = accumulate((len(each) + 1 for each in self.words), initial=0)
        return {start: number for number, start in enumerate(starts)}

    def span(self, found: re.Match[str], group: int | str = 0) -> range:
        """The numbers of the words of a match in the text. A group may be missing."""
        start, end = found.span(group) if group == 0 or group in found.re.groupindex else (-1, -1)
        return range(self._numbers[start], self._numbers[end]) if start >= 0 else range(0)

    def part(self, span: range) -> "Sentence":
        """These words as a sentence of their own."""
        return replace(
            self,
            words=[self.words[at] for at in span],
            tokens=[self.tokens[at] for at in span],
            formulas={at - span.start: x for at, x in self.formulas.items() if at in span},
            references={at - span.start: x for at, x in self.references.items() if at in span},
            opens="" if span.start else self.opens,
        )

    def has(self, pattern: re.Pattern[str]) -> bool:
        return bool(pattern.search(self.text))

    def spans(self, pattern: re.Pattern[str]) -> list[range]:
        return [self.span(each) for each in pattern.finditer(self.text)]

    def formulas_in(self, span: Iterable[int]) -> list[Formula]:
        return [self.formulas[at] for at in span if at in self.formulas]

    def subjects_in(self, span: Iterable[int]) -> list[Node]:
        return [x for each in self.formulas_in(span) for x in each.subjects]

    def said(self, span: Iterable[int] | None = None) -> str:
        """These words, or all, for the reader."""
        shown = self.references | {at: f"${spelt(x.tokens)}$" for at, x in self.formulas.items()}
        places = range(len(self.words)) if span is None else span
        typed = {at: x.text for at, x in enumerate(self.tokens) if x.text.lower() == self.words[at]}
        text = " ".join(shown.get(at) or typed.get(at, self.words[at]) for at in places)
        return text.replace(" - ", "-").replace(" ,", ",")
