"""Joins the clauses of a display into chains, and gives each condition to those it is about."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise, takewhile
from typing import Literal, NamedTuple

from certiform.verify.language.tex import vocabulary as known
from certiform.verify.language.tex.remarks import is_unfinished, remark_of
from certiform.verify.language.tex.spacing import is_spaced
from certiform.verify.language.tex.tokens import Token, split
from certiform.verify.review.parsing import clauses as cut
from certiform.verify.review.parsing.clauses import Clause, signs_in, subject_of
from certiform.verify.review.parsing.tidying import INTERTEXT
from certiform.verify.review.parsing.wording import Purpose, purpose_of

Arrow = Literal["", "implies", "iff"]
_WORDED = (*known.WORDS_IN, known.FOR_ALL, "(", "[")
_OPTIMA = (r"\min", r"\max", r"\argmin", r"\argmax", r"\inf", r"\sup")
_UNCLEAR_ROW = "this row may go on with the last, or not."
_SIDE_BY_SIDE = "it is not clear which chain above this goes on with."
_ALTERNATIVE = "this is one of several alternatives."
_EXISTENTIAL = "it is stated only for some value of a name."
_CONSTRAINED = "this is part of a problem with constraints, and no claim."
_BACKWARD = "an arrow to the left is not read."


class Condition(NamedTuple):
    word: Token
    """The \\forall or the words that bring it in, or else its own first token."""
    tokens: Sequence[Token]
    row: int
    is_worded: bool = False
    """Whether it is more than its formula says, as "with probability 1 - δ" is."""


@dataclass
class Chain:
    """Sides and relations in turn."""

    row: int
    arrow: Arrow = ""
    problem: str = ""
    tokens: list[Token] = field(default_factory=list)
    rows: list[int] = field(default_factory=list)
    """That of each relation."""
    opening: list[Condition] = field(default_factory=list)
    closing: list[Condition] = field(default_factory=list)
    is_flush_left: bool = False
    """Whether it starts right after its row's first &."""
    paragraph: int = 0
    """How many stretches of prose come before it in its display."""


def chains(tokens: Sequence[Token]) -> list[Chain]:
    """Of a tidied formula."""
    layout = _Layout(any("multline" in x.words for x in tokens if x.text == "\\\\"))
    rows = [row for row in split(tokens, "\\\\") if any(x.text not in known.BLANKS for x in row)]
    for row, following in zip(rows, [*rows[1:], []], strict=False):
        first = next((each.text for each in following if each.text not in known.BLANKS), "")
        layout.add(row, first in known.RELATIONS)
    return layout.finished()


class _Layout:
    """Reads the rows in order. Within one, the latest words say what a clause is."""

    def __init__(self, is_multline: bool) -> None:
        self._is_multline = is_multline
        self._chains: list[Chain] = []
        self._own: list[Chain] = []
        """Those that have a part in this row."""
        self._above: list[Chain] = []
        """Those that the row above ended with. Another row can go on with one only."""
        self._opening: list[Condition] = []
        self._row = self._paragraph = 0
        self._is_stopped = False
        self._arrow: Arrow = ""
        self._problem = self._lasting_problem = ""
        self._word: Token | None = None
        self._mode: Literal["claim", "opening", "closing", "qualifier", "reason"] = "claim"
        self._is_first = False
        """Whether no clause has followed the latest words."""

    def add(self, row: list[Token], precedes_sign: bool) -> None:
        if row[0].text == INTERTEXT:
            self._paragraph += 1
            self._is_stopped, self._opening, self._lasting_problem = True, [], ""
            return
        self._row += 1
        self._above, self._own, self._mode = self._own or self._above, [], "claim"
        found = cut.clauses(row)
        related = [at for at, each in enumerate(found) if signs_in(each.tokens)]
        for at, clause in enumerate(found):
            ahead = sum(1 for each in related[-2:] if each >= at) + precedes_sign * (not related)
            for token in clause.lead:
                self._lead(token, clause, ahead, precedes_sign)
            if clause.tokens and not self._is_taken(clause, found[at + 1 : at + 2], ahead):
                self._claim(clause, row, precedes_sign)
            self._is_first &= not clause.tokens
        for tag in (each for each in row if each.text == known.REMARK):
            self._remark(tag, purpose_of(tag))
        self._is_stopped = not found[-1].tokens and found[-1].is_led_by(*known.STOPS)

    def finished(self) -> list[Chain]:
        """A condition that no claim follows, as in "∀ x ∈ C" alone, is given as a chain."""
        if self._opening and not self._chains:
            for each in self._opening:
                self._extend(self._started(), each.tokens)
                self._chains[-1].opening *= each.word.words != "where"
        return self._chains

    def _lead(self, token: Token, clause: Clause, ahead: int, precedes_sign: bool) -> None:
        """`ahead` counts the clauses with a relation that the row still has, up to two."""
        purpose = purpose_of(token) if token.text in _WORDED else ""
        if token.text in known.ARROWS or purpose == "implies":
            self._mode, self._arrow = "claim", "iff" if token.text == r"\iff" else "implies"
            if token.text == r"\impliedby":
                self._spoil(_BACKWARD)
        elif token.text == cut.EXISTS or purpose == "some":
            self._spoil(_EXISTENTIAL)
            self._begin("reason" if self._own else "opening", token)
        elif (token.text == r"\lor" or purpose == "or") and self._mode == "claim":
            if self._own or ahead:
                self._spoil(_ALTERNATIVE)
        elif token.text == r"\lor" and self._mode in ("opening", "closing"):
            self._condition(token, (), is_worded=True)
        elif token.text in ("(", "[") or (token.text in _WORDED and token.inside):
            self._remark(token, purpose, is_in_chain=precedes_sign or self._is_long())
        elif purpose == "such that" and self._is_optimum():
            self._spoil(_CONSTRAINED)
            self._mode, self._lasting_problem = "claim", _CONSTRAINED
        elif purpose in ("condition", "such that"):
            is_new = not self._own or self._arrow or clause.is_led_by(known.AND)
            is_closing = token.words == "where" or (ahead < 2 and not self._has_body(clause))
            opens = self._mode == "opening" or not self._chains or (is_new and not is_closing)
            self._begin("opening" if opens else "closing", token)
        elif purpose == "qualifier":
            opens = not self._own and (ahead or not self._chains)
            self._begin("opening" if opens else "qualifier", token)
            self._condition(token, (), is_worded=True)
        elif purpose == "reason" and (self._own or token.words.lower() in ("since", "because")):
            self._begin("reason", token)
        elif purpose in ("then", "problem") or (token.text == ":" and self._mode == "opening"):
            self._mode = "claim"
        elif token.text in known.WORDS_IN and not purpose:
            self._other_words(token, clause)

    def _other_words(self, token: Token, clause: Clause) -> None:
        """In a condition they are part of it, as in "for n large". Else they start a remark."""
        if self._mode in ("opening", "closing") and not clause.is_led_by(*known.BLANKS):
            self._condition(token, (), is_worded=True)
        elif self._own and not token.words.endswith((":", ")", "]")):
            self._begin("reason", token)

    def _has_body(self, clause: Clause) -> bool:
        """Whether a claim follows the names of a quantifier, as in "∀ x: f(x) > 0"."""
        return bool(clause.tokens) and not signs_in(clause.tokens) and not self._own

    def _is_long(self) -> bool:
        return any(each.row < self._row for each in self._own)

    def _is_optimum(self) -> bool:
        tokens = (each for chain in (self._own or self._above)[-1:] for each in chain.tokens)
        return self._mode == "claim" and (
            not self._chains or not self._chains[-1].rows or any(x.text in _OPTIMA for x in tokens)
        )

    def _begin(
        self, mode: Literal["opening", "closing", "qualifier", "reason"], word: Token
    ) -> None:
        if mode == "opening" and self._mode != "opening" and self._chains:
            self._opening = []
        self._mode, self._word, self._is_first = mode, word, True

    def _spoil(self, problem: str) -> None:
        """The chains before a word and the next one are not claimed as they stand."""
        if self._own or problem != _EXISTENTIAL:
            for chain in self._own or self._above:
                chain.problem = problem
        if not self._own or problem != _EXISTENTIAL:
            self._problem = problem

    def _remark(self, token: Token, purpose: Purpose, is_in_chain: bool = True) -> None:
        """A bare relation in brackets is a reason beside a step, and else a condition."""
        formulas = [x for each in remark_of([token]).relations for x in cut.clauses(each)]
        is_bare = token.text in ("(", "[") and not any(x.words for x in token.inside)
        if purpose == "some":
            self._spoil(_EXISTENTIAL)
        elif purpose in ("condition", "such that", "qualifier"):
            self._condition(token, (), is_worded=True)
        elif is_bare and not purpose:
            for each in formulas:
                is_index = cut.is_range(each.tokens) or signs_in(each.tokens) == [r"\in"]
                if is_index or (signs_in(each.tokens) and not is_in_chain):
                    self._condition(token, each.tokens)

    def _condition(self, word: Token, tokens: Sequence[Token], is_worded: bool = False) -> None:
        condition = Condition(word, tokens, self._row, is_worded)
        if self._mode == "opening" or not self._chains:
            self._opening.append(condition)
        else:
            self._chains[-1].closing.append(condition)

    def _is_taken(self, clause: Clause, following: Sequence[Clause], ahead: int) -> bool:
        """Whether it is a condition or part of a remark. A condition is recorded."""
        tokens, is_related = clause.tokens, bool(signs_in(clause.tokens))
        goes_on = tokens[0].text in known.RELATIONS or tokens[0].text in known.OPERATORS
        is_direct = self._is_first and clause.lead[-1:] == [self._word]
        is_claim = clause.is_aligned and is_related and not self._is_first
        if is_claim or (goes_on and not is_direct and clause.is_led_by(*known.BLANKS)):
            self._mode = "claim"
        if self._mode == "claim":
            return self._is_unannounced(clause, following)
        if self._mode == "reason" or self._word is None:
            return True
        if self._mode == "opening":
            return self._opens(self._word, clause, ahead)
        starts_anew = clause.is_led_by(".") or (
            clause.is_led_by(known.AND) and clause.is_led_by(",", *known.BLANKS)
        )
        has_own = any(each.is_led_by(known.FOR_ALL) for each in following)
        is_where = self._word.words == "where" and cut.is_name(cut.sides_of(tokens)[0])
        if is_related and not (self._is_first or is_where):
            if has_own and clause.is_led_by(*known.BLANKS, known.AND):
                starts_anew = not self._restricts(tokens)
            elif subject_of(tokens):
                starts_anew = False
            if starts_anew:
                self._mode = "claim"
                return False
        self._condition(self._word, tokens, self._mode == "qualifier")
        return True

    def _opens(self, word: Token, clause: Clause, ahead: int) -> bool:
        """The claim after an opening condition is the row's last relation, or no plain bound."""
        tokens = clause.tokens
        if self._is_first:
            spaces = (at for at, x in enumerate(tokens) if at and is_spaced(x) and x.problem)
            if ahead < 2 and (at := next(spaces, 0) or _after_names(tokens)):
                self._condition(word, tokens[:at])
                clause.tokens, self._mode = [tokens[at].refused(""), *tokens[at + 1 :]], "claim"
                return False
        elif not cut.are_names(tokens):
            is_bound = subject_of(tokens) or clause.is_led_by(known.AND)
            if ahead < 2 or not is_bound:
                self._mode = "claim"
                return False
        self._condition(
            word, tokens, word.text != known.FOR_ALL and purpose_of(word) == "qualifier"
        )
        return True

    def _is_unannounced(self, clause: Clause, following: Sequence[Clause]) -> bool:
        """Whether it is a condition with no word before it, as in "f(x) ≥ 0, x ∈ C"."""
        tokens = clause.tokens
        is_plain = all(x.text in (*known.BLANKS, ",", ";") for x in clause.lead) and not self._arrow
        if not (self._chains and self._chains[-1].rows and is_plain):
            return False
        if not self._own:
            is_condition = cut.is_range(tokens)
        elif signs_in(tokens):
            is_condition = not clause.is_aligned and self._restricts(tokens)
        else:
            words = [x for each in following for x in each.lead[:1] if x.text in known.WORDS_IN]
            if clause.is_led_by("&") or not (words and cut.is_name(tokens)):
                return clause.is_led_by("&") and bool(words)
            is_condition = True
        if is_condition:
            self._begin("closing", tokens[0])
            self._condition(tokens[0], tokens)
        return is_condition

    def _restricts(self, tokens: Sequence[Token]) -> bool:
        """Whether it bounds a name of the claims before it, and is not just one more like them."""
        if cut.is_range(tokens):
            return True
        claims = [each.tokens for each in (self._own or self._chains[-1:])[-_NEAR:]]
        name, *values = cut.sides_of(tokens)
        is_value = signs_in(tokens) == ["="] and len(name) == 1 and cut.is_number(values[0])
        is_value = is_value and any(x in known.ORDERS for each in claims for x in signs_in(each))
        letters = cut.letters_in(
            (name if is_value else subject_of(tokens))[:1] or subject_of(tokens)
        )
        letters = letters or cut.letters_in(subject_of(tokens))
        return any(letters & _varying(each) for each in claims)

    def _started(self) -> Chain:
        problem = self._problem or self._lasting_problem
        chain = Chain(self._row, self._arrow, problem, paragraph=self._paragraph)
        chain.opening = self._opening[:]
        self._arrow, self._problem = "", ""
        self._chains.append(chain)
        self._own.append(chain)
        return chain

    def _extend(self, chain: Chain, tokens: Sequence[Token]) -> None:
        is_repeated = is_unfinished(chain.tokens[-2:]) and chain.tokens[-1].text == tokens[0].text
        if is_repeated and chain.tokens.pop().text in known.RELATIONS:
            chain.rows.pop()
        chain.tokens += tokens
        chain.rows += [self._row] * len(signs_in(tokens))

    def _claim(self, clause: Clause, row: Sequence[Token], precedes_sign: bool) -> None:
        tokens, first = clause.tokens, clause.tokens[0]
        before = self._own[-1:] or self._above[-1:]
        if not before or self._arrow or self._problem:
            goes_on: bool | None = False
        elif first.text in known.RELATIONS or is_unfinished(before[0].tokens[-2:]):
            goes_on = True
        elif self._own:
            is_apart = signs_in(tokens) or any(x.text not in known.BLANKS for x in clause.lead)
            goes_on = False if is_apart or not before[0].rows else None
            goes_on = True if first.text in known.OPERATORS and not signs_in(tokens) else goes_on
        elif any(each.text not in known.BLANKS for each in clause.lead):
            goes_on = False
        else:
            goes_on = self._goes_on(before[0], tokens, row, precedes_sign)
        has_choice = not self._own and self._above[1:] and not self._above[-1].arrow
        if goes_on and has_choice and first.text in known.RELATIONS:
            self._problem, goes_on = _SIDE_BY_SIDE, False
        if goes_on is False:
            chain = self._started()
            chain.is_flush_left = row[0].text == "&" and len(self._own) == 1
        else:
            (chain,) = before
            self._own += [] if self._own else before
        self._extend(
            chain, tokens if goes_on is not None else [first.refused(_UNCLEAR_ROW), *tokens[1:]]
        )

    def _goes_on(
        self, chain: Chain, tokens: Sequence[Token], row: Sequence[Token], precedes_sign: bool
    ) -> bool | None:
        """Whether a row that starts with no relation is more of the last side. None if unclear."""
        first, is_related = tokens[0].text, bool(signs_in(tokens))
        margin = [each.text for each in takewhile(lambda x: x.text in known.BLANKS, row)]
        is_inside = "&" in margin or self._is_multline
        is_indented = is_inside and (known.GAP in margin or not chain.is_flush_left)
        if first in known.OPERATORS and first != "-":
            return True
        if self._is_stopped or first == r"\dots":
            return first == "-" and is_indented and not (is_related or precedes_sign)
        if first == "-":
            if is_indented or not chain.rows or not (is_related or precedes_sign):
                return True
            return False if not is_inside and any(x.text == "&" for x in row) else None
        if not chain.rows:
            return None
        if is_related:
            return None if is_indented and not subject_of(tokens) else False
        if precedes_sign:
            return None if is_indented else False
        return True if is_indented else None


_NEAR = 8
"""A condition is compared with so many of the claims before it in its row."""


def _after_names(tokens: Sequence[Token]) -> int:
    """Where the claim starts in "∀ i \\; x_i ≥ 0", or 0."""
    at = next((at for at, each in enumerate(tokens) if at and is_spaced(each)), 0)
    is_start = tokens[at].text not in known.RELATIONS and tokens[at - 1].text != ","
    return at if at and is_start and cut.are_names(tokens[:at]) else 0


def _varying(claim: Sequence[Token]) -> set[str]:
    """Its letters. Of a plain bound such as "x_i ≥ 0", only those of the subscripts."""
    if not subject_of(claim):
        return cut.letters_in(claim)
    return cut.letters_in(y for x, y in pairwise(claim) if x.text == "_")


def conditions_of(found: Sequence[Chain]) -> Iterator[list[list[Condition]]]:
    """For each chain, those of each of its relations.

    A relation has the conditions that close its row, or else a later or an earlier row of its
    chain. A chain with none has those of a chain beside it, and any "for all" below it that is
    about one of its letters.
    """
    inherited: list[list[Condition]] = []
    later: Chain | None = None
    for chain in reversed(found):
        shared: list[Condition] = []
        if later and later.paragraph == chain.paragraph and not chain.closing:
            last_row, letters = max(chain.rows, default=chain.row), cut.letters_in(chain.tokens)
            shared = [
                each._replace(row=last_row)
                for each in later.closing
                if each.row == last_row or (each.word.words != "if" and _is_about(each, letters))
            ]
        inherited.append(chain.closing or shared)
        later = chain if chain.closing else later
    for chain, closing in zip(found, reversed(inherited), strict=True):
        rows = sorted({each.row for each in closing})
        nearest = (next((x for x in rows if x >= row), max(rows, default=0)) for row in chain.rows)
        yield [[*chain.opening, *(x for x in closing if x.row == row)] for row in nearest]


def _is_about(condition: Condition, letters: set[str]) -> bool:
    subject = subject_of(condition.tokens) or cut.sides_of(condition.tokens)[0]
    return condition.is_worded or bool(cut.letters_in(subject) & letters)
