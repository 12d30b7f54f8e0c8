"""A chain of relations: whether a row goes on with it, and which conditions each link is under."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise, takewhile
from typing import Literal, NamedTuple

from certiform.verify.language.tex import vocabulary as known
from certiform.verify.language.tex.remarks import is_unfinished
from certiform.verify.language.tex.tokens import Token
from certiform.verify.review.parsing import clauses as cut
from certiform.verify.review.parsing.clauses import Clause, letters_in, signs_in, subject_of

Arrow = Literal["", "implies", "iff"]


class Condition(NamedTuple):
    word: Token
    """The \\forall or the words that bring it in, or else its own first token."""
    tokens: Sequence[Token]
    row: int
    is_worded: bool = False
    """Whether it says more than its formula does, as "with probability 1 - δ" does."""


class Row(NamedTuple):
    tokens: Sequence[Token]
    precedes_sign: bool
    """Whether the next row starts with a relation."""
    follows_stop: bool
    """Whether punctuation or prose ends the row above."""
    is_multline: bool


@dataclass
class Chain:
    """Sides and relations in turn."""

    row: int
    paragraph: int
    """How many stretches of prose come before it in its display."""
    arrow: Arrow
    problem: str
    opening: list[Condition]
    closing: list[Condition] = field(default_factory=list)
    tokens: list[Token] = field(default_factory=list)
    rows: list[int] = field(default_factory=list)
    """That of each relation."""
    is_flush_left: bool = False
    """Whether it starts after an & with nothing before that."""

    @property
    def is_unfinished(self) -> bool:
        return is_unfinished(self.tokens[-2:])

    def extend(self, tokens: Sequence[Token], row: int) -> None:
        """Some authors repeat the sign at which a row is broken."""
        is_repeated = self.is_unfinished and self.tokens[-1].text == tokens[0].text
        if is_repeated and self.tokens.pop().text in known.RELATIONS:
            self.rows.pop()
        self.tokens += tokens
        self.rows += [row] * len(signs_in(tokens))

    def goes_on(self, tokens: Sequence[Token], row: Row) -> bool | None:
        """Whether a row that starts with no relation is more of the last side. None if unclear."""
        first, is_related = tokens[0].text, bool(signs_in(tokens))
        margin = [each.text for each in takewhile(lambda x: x.text in known.BLANKS, row.tokens)]
        is_inside = "&" in margin or row.is_multline
        is_indented = is_inside and (known.GAP in margin or not self.is_flush_left)
        is_own = is_related or row.precedes_sign
        if first in known.OPERATORS and first != "-":
            return True
        if row.follows_stop or first == r"\dots":
            return first == "-" and is_indented and not is_own
        if first == "-":
            if is_indented or not (self.rows and is_own):
                return True
            return False if not is_inside and any(x.text == "&" for x in row.tokens) else None
        if is_related and cut.are_names(cut.sides_of(tokens)[0]):
            return False
        if not self.rows:
            return None
        if "&" in margin and not (is_related or self.is_flush_left):
            return True
        if is_own:
            return None if is_indented and not subject_of(tokens) else False
        return True if is_indented else None


def restricts(clause: Clause, claims: Sequence[Chain]) -> bool:
    """Whether a clause bounds a name of these claims, and is not just one more like them."""
    tokens, is_apart = clause.tokens, clause.is_led_by(*known.BLANKS)
    if cut.is_range(tokens):
        return True
    name, *values = cut.sides_of(tokens)
    is_value = signs_in(tokens) == ["="] and len(name) == 1 and cut.is_number(values[0])
    is_bound = any(x in known.ORDERS for each in claims for x in signs_in(each.tokens))
    subject = name if is_value and is_bound else subject_of(tokens)
    stems = [y for x, y in pairwise([*subject[:1], *subject]) if x.text not in ("_", "^")]
    return any(letters_in(stems) & _varying(each.tokens, is_apart) for each in claims)


def _varying(claim: Sequence[Token], is_apart: bool) -> set[str]:
    """Its letters. Of a plain bound such as "x_i ≥ 0", only those of the subscripts."""
    has_power = any(x.text == "^" and y.is_digit for x, y in pairwise(claim))
    are_simple = all(cut.are_names(x) or cut.is_number(x) for x in cut.sides_of(claim))
    is_typed = signs_in(claim) == [r"\in"]
    is_plain = is_typed or not (has_power or (is_apart and not are_simple))
    if not (is_plain and subject_of(claim)):
        return letters_in(claim)
    return letters_in(y for x, y in pairwise(claim) if x.text == "_")


def conditions_of(found: Sequence[Chain]) -> Iterator[list[list[Condition]]]:
    """For each chain, those of each of its relations.

    A relation has the conditions that close its row, or else a later or an earlier row of its
    chain. A chain with none has those of the next chain that has some, if they are about it.
    """
    inherited: list[list[Condition]] = []
    later: Chain | None = None
    for chain in reversed(found):
        shared: list[Condition] = []
        if later and later.paragraph == chain.paragraph and not chain.closing:
            row, letters = max(chain.rows, default=chain.row), letters_in(chain.tokens)
            shared = [each for each in later.closing if _is_about(each, row, letters)]
        inherited.append(chain.closing or shared)
        later = chain if chain.closing else later
    for chain, closing in zip(found, reversed(inherited), strict=True):
        rows = sorted({each.row for each in closing})
        nearest = (next((x for x in rows if x >= row), max(rows, default=0)) for row in chain.rows)
        yield [[*chain.opening, *(x for x in closing if x.row == row)] for row in nearest]


def _is_about(condition: Condition, row: int, letters: set[str]) -> bool:
    """An "if" is about its own row, and a "for all" about whatever has its letter."""
    if condition.word.words.startswith(("if", "when")):
        return condition.row == row
    subject = subject_of(condition.tokens) or cut.sides_of(condition.tokens)[0]
    return condition.is_worded or bool(letters_in(subject) & letters)
