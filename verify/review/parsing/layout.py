"""Sorts the clauses of a display into claims, conditions and remarks, and chains the claims."""

from collections.abc import Sequence
from typing import Literal

from certiform.verify.language.tex import vocabulary as known
from certiform.verify.language.tex.cleaning import unknown
from certiform.verify.language.tex.remarks import remark_of
from certiform.verify.language.tex.spacing import is_spaced
from certiform.verify.language.tex.tokens import Token, split
from certiform.verify.review.parsing import clauses as cut
from certiform.verify.review.parsing.chains import Arrow, Chain, Condition, Row, restricts
from certiform.verify.review.parsing.clauses import Clause, signs_in, subject_of
from certiform.verify.review.parsing.tidying import INTERTEXT
from certiform.verify.review.parsing.wording import DEFINING, Purpose, purpose_of

_Mode = Literal["claim", "opening", "closing", "qualifier", "reason"]
"""What the next clause is taken for. A qualifier, such as "w.p. 1 - δ", is a condition in words."""
_NEAR = 8
"""A clause is compared with so many of the claims before it in its row."""
_WORDED = (*known.WORDS_IN, known.FOR_ALL, "(", "[")
_OPTIMA = (r"\min", r"\max", r"\argmin", r"\argmax", r"\inf", r"\sup")
_UNCLEAR_ROW = "this may go on with the formula before it, or not."
_SIDE_BY_SIDE = "it is not clear which chain above this goes on with."
_ALTERNATIVE = "this is one of several alternatives."
_EXISTENTIAL = "it is stated only for some value of a name."
_CONSTRAINED = "this is part of a problem with constraints, and no claim."
_BACKWARD = "an arrow to the left is not read."


def chains(tokens: Sequence[Token]) -> list[Chain]:
    """Of a tidied formula."""
    is_multline = any("multline" in each.words for each in tokens if each.text == "\\\\")
    rows = [(row, texts) for row in split(tokens, "\\\\") if (texts := _printed(row))]
    layout, is_stopped = _Layout(), False
    for (row, texts), (_, following) in zip(rows, [*rows[1:], ([], [""])], strict=False):
        precedes_sign = following[0] in known.RELATIONS
        if texts == [INTERTEXT]:
            layout.interrupt()
        elif precedes_sign or {*texts} != {r"\dots"}:
            layout.add(Row(row, precedes_sign, is_stopped, is_multline))
        is_stopped = texts[-1] in (*known.STOPS, INTERTEXT)
    return layout.finished()


def _printed(row: Sequence[Token]) -> list[str]:
    texts = [each.text for each in row if each.text not in known.BLANKS]
    return [each for each in texts if each != known.REMARK] or texts


class _Layout:
    """Reads the rows in order. Within one, the latest words say what a clause is."""

    def __init__(self) -> None:
        self._chains: list[Chain] = []
        self._own: list[Chain] = []
        """Those that have a part in this row."""
        self._above: list[Chain] = []
        """Those of the last row that had any."""
        self._opening: list[Condition] = []
        self._row = self._paragraph = 0
        self._arrow: Arrow = ""
        self._problem = self._lasting_problem = ""
        """Of the next chain, and of all that follow."""
        self._mode: _Mode = "claim"
        self._word: Token | None = None
        self._is_first = False
        """Whether no clause has followed the latest words."""

    def interrupt(self) -> None:
        self._paragraph += 1
        self._opening, self._lasting_problem = [], ""

    def add(self, row: Row) -> None:
        self._row += 1
        self._above, self._own, self._mode = self._own or self._above, [], "claim"
        found = cut.clauses(row.tokens)
        related = [at for at, each in enumerate(found) if signs_in(each.tokens)][-2:]
        for at, clause in enumerate(found):
            ahead = sum(each >= at for each in related) if related else int(row.precedes_sign)
            for token in clause.lead:
                self._lead(token, clause, ahead, row)
            if clause.tokens and not self._is_taken(clause, found[at + 1 : at + 2], ahead, row):
                self._claim(clause, row)
            self._is_first &= not clause.tokens
        for tag in (each for each in row.tokens if each.text == known.REMARK):
            self._remark(tag, purpose_of(tag), is_step=True)

    def finished(self) -> list[Chain]:
        """A condition that no claim follows, as in "∀ x ∈ C" alone, is given as a chain."""
        for each in () if self._chains else self._opening:
            if each.tokens:
                self._started().extend(each.tokens, self._row)
                self._chains[-1].opening *= each.word.words not in DEFINING
        return self._chains

    def _lead(self, token: Token, clause: Clause, ahead: int, row: Row) -> None:
        """`ahead` counts the clauses with a relation that the row still has, up to two."""
        purpose = purpose_of(token) if token.text in _WORDED else ""
        is_conditional = self._mode in ("opening", "closing")
        if token.text in known.ARROWS or purpose == "implies":
            self._mode, self._arrow = "claim", "iff" if token.text == r"\iff" else "implies"
            if token.text == r"\impliedby":
                self._spoil(_BACKWARD)
        elif token.text == cut.EXISTS or purpose == "some":
            self._spoil(_EXISTENTIAL)
            self._begin("reason" if self._own else "opening", token)
        elif token.text == r"\lor" or purpose == "or":
            if is_conditional:
                self._condition(token, (), is_worded=True)
            elif self._mode == "claim" and (self._own or ahead):
                self._spoil(_ALTERNATIVE)
        elif token.text in ("(", "[") or (token.text in _WORDED and token.inside):
            self._remark(
                token, purpose or ("condition" if is_conditional else ""), self._is_step(row)
            )
        elif purpose == "such that" and self._is_optimum():
            self._spoil(_CONSTRAINED)
            self._lasting_problem = _CONSTRAINED
        elif purpose in ("condition", "such that"):
            is_new = not self._own or self._arrow or clause.is_led_by(known.AND)
            lists_names = bool(clause.tokens) and not (signs_in(clause.tokens) or self._own)
            has_claim = token.words not in DEFINING and ahead > (0 if lists_names else 1)
            opens = self._mode == "opening" or not self._chains or (is_new and has_claim)
            self._begin("opening" if opens else "closing", token)
            if not clause.tokens and token.text != known.FOR_ALL:
                self._condition(token, (), is_worded=True)
        elif purpose == "qualifier":
            opens = not self._own and (ahead > 0 or not self._chains)
            self._begin("opening" if opens else "qualifier", token)
            self._condition(token, (), is_worded=True)
        elif purpose in ("then", "problem") or (token.text == ":" and self._mode == "opening"):
            self._mode = "claim"
        elif token.text in known.WORDS_IN:
            self._other_words(token, clause, is_conditional and not purpose)

    def _other_words(self, token: Token, clause: Clause, is_conditional: bool) -> None:
        """In a condition they are part of it, as in "for n large". Else they start a remark."""
        if is_conditional and not clause.is_led_by(*known.BLANKS):
            self._condition(token, (), is_worded=True)
        elif self._mode == "claim" and self._own and _is_inline(token, clause):
            self._own[-1].tokens.append(token.refused(unknown(token)))
        elif token.words.lower() in ("since", "because") or (
            self._own and not token.words.endswith((":", ")", "]"))
        ):
            self._begin("reason", token)

    def _is_step(self, row: Row) -> bool:
        """Whether the row is one of several of its chain, where a bare formula is a reason."""
        return row.precedes_sign or any(each.row < self._row for each in self._own[-1:])

    def _is_optimum(self) -> bool:
        last = self._chains[-1] if self._chains else None
        is_stated = last and last.rows and not any(x.text in _OPTIMA for x in last.tokens)
        return self._mode == "claim" and not is_stated

    def _begin(self, mode: _Mode, word: Token) -> None:
        if mode == "opening" and self._mode != "opening" and self._chains:
            self._opening = []
        self._mode, self._word, self._is_first = mode, word, True

    def _spoil(self, problem: str) -> None:
        """The chains on both sides of a word are no claims. An ∃ is about one side."""
        if self._own or problem != _EXISTENTIAL:
            for chain in (self._own or self._above)[-_NEAR:]:
                chain.problem = problem
        if not self._own or problem != _EXISTENTIAL:
            self._problem = problem

    def _remark(self, token: Token, purpose: Purpose, is_step: bool) -> None:
        """Of a tag, or of words or formulas in brackets."""
        is_bare = token.text in ("(", "[") and not any(each.words for each in token.inside)
        if purpose == "some":
            self._spoil(_EXISTENTIAL)
        elif purpose in ("condition", "such that", "qualifier"):
            self._condition(token, (), is_worded=True)
        elif is_bare and not purpose:
            for each in (x for typed in remark_of([token]).relations for x in cut.clauses(typed)):
                if _is_index(each.tokens) or (signs_in(each.tokens) and not is_step):
                    self._condition(token, each.tokens)

    def _condition(self, word: Token, tokens: Sequence[Token], is_worded: bool = False) -> None:
        is_opening = self._mode == "opening" or not self._chains
        conditions = self._opening if is_opening else self._chains[-1].closing
        conditions.append(Condition(word, tokens, self._row, is_worded))

    def _is_taken(self, clause: Clause, following: Sequence[Clause], ahead: int, row: Row) -> bool:
        """Whether it is a condition or part of a remark. A condition is recorded."""
        tokens, is_related = clause.tokens, bool(signs_in(clause.tokens))
        goes_on = tokens[0].text in known.RELATIONS or tokens[0].text in known.OPERATORS
        is_apart = clause.is_led_by(*known.BLANKS) and clause.lead[-1] is not self._word
        if (clause.is_aligned and is_related and not self._is_first) or (goes_on and is_apart):
            self._mode = "claim"
        if self._mode == "claim" or self._word is None:
            return self._is_unannounced(clause, following, row)
        if self._mode == "opening":
            return self._opens(self._word, clause, ahead)
        if self._mode == "reason":
            is_announced = self._is_first and purpose_of(self._word) and not clause.is_led_by(",")
            is_claim = is_apart and not (is_announced or clause.is_led_by(known.AND))
        else:
            is_claim = not self._is_first and self._ends_condition(self._word, clause, following)
        if is_claim and is_related:
            self._mode = "claim"
        elif self._mode != "reason":
            self._condition(self._word, tokens, self._mode == "qualifier")
        return self._mode != "claim"

    def _ends_condition(self, word: Token, clause: Clause, following: Sequence[Clause]) -> bool:
        """In doubt it is more of the condition, which must not be lost."""
        if word.words in DEFINING and cut.is_name(cut.sides_of(clause.tokens)[0]):
            return False
        has_own = any(each.is_led_by(known.FOR_ALL) for each in following)
        if has_own and clause.is_led_by(*known.BLANKS, known.AND):
            return not restricts(clause, self._chains[-1:])
        is_joined = clause.is_led_by(known.AND) and clause.is_led_by(",", *known.BLANKS)
        return (is_joined or clause.is_led_by(".")) and not subject_of(clause.tokens)

    def _opens(self, word: Token, clause: Clause, ahead: int) -> bool:
        """The claim after an opening condition is the row's last relation, or no plain bound."""
        tokens = clause.tokens
        if self._is_first and ahead < 2 and (at := _start_of_claim(tokens)):
            self._condition(word, tokens[:at])
            clause.tokens, self._mode = [tokens[at].refused(""), *tokens[at + 1 :]], "claim"
            return False
        is_bound = ahead > 1 and (subject_of(tokens) or clause.is_led_by(known.AND))
        if not (self._is_first or is_bound or cut.are_names(tokens)):
            self._mode = "claim"
            return False
        self._condition(word, tokens, purpose_of(word) == "qualifier")
        return True

    def _is_unannounced(self, clause: Clause, following: Sequence[Clause], row: Row) -> bool:
        """Whether it is a condition or a remark with no word before it, as in "f(x) ≥ 0, x ∈ C"."""
        tokens = clause.tokens
        if self._own and self._own[-1].rows and clause.is_led_by(":") and cut.is_name(tokens):
            return True  # The multiplier of an inequality.
        is_plain = all(x.text in (*known.BLANKS, ",", ";") for x in clause.lead) and not self._arrow
        if not (self._chains and self._chains[-1].rows and is_plain) or clause.is_aligned:
            return False
        is_margin = bool(self._own) and clause.is_led_by("&") and not _is_index(tokens)
        has_words = any(x.text in known.WORDS_IN for each in following for x in each.lead[:1])
        if not self._own:
            is_condition = cut.is_range(tokens)
        elif is_margin and self._is_step(row) and tokens[0].text not in known.OPERATORS:
            return True
        elif signs_in(tokens):
            is_condition = restricts(clause, self._own[-_NEAR:])
        else:
            is_condition = has_words and cut.is_name(tokens)
        if is_condition:
            self._begin("closing", tokens[0])
            self._condition(tokens[0], tokens)
        return is_condition

    def _started(self) -> Chain:
        problem = self._problem or self._lasting_problem
        chain = Chain(self._row, self._paragraph, self._arrow, problem, self._opening[:])
        self._arrow, self._problem = "", ""
        self._chains.append(chain)
        self._own.append(chain)
        return chain

    def _claim(self, clause: Clause, row: Row) -> None:
        first, *others = clause.tokens
        last = self._chains[-1] if self._chains and not (self._arrow or self._problem) else None
        goes_on = self._goes_on(last, clause, row) if last else False
        has_choice = not self._own and self._above[1:] and not self._above[-1].arrow
        if goes_on and has_choice and first.text in known.RELATIONS:
            self._problem, goes_on = _SIDE_BY_SIDE, False
        if last is None or goes_on is False:
            last = self._started()
            last.is_flush_left = row.tokens[0].text == "&" and len(self._own) == 1
        self._own = self._own or [last]
        last.extend([first.refused(_UNCLEAR_ROW) if goes_on is None else first, *others], self._row)

    def _goes_on(self, last: Chain, clause: Clause, row: Row) -> bool | None:
        first, is_related = clause.tokens[0].text, bool(signs_in(clause.tokens))
        is_parted = any(each.text not in known.BLANKS for each in clause.lead)
        if first in known.RELATIONS or last.is_unfinished:
            return True
        if first in known.OPERATORS and not is_related and (self._own or is_parted):
            return True
        if self._own:
            return False if is_related or is_parted or not last.rows else None
        return False if is_parted else last.goes_on(clause.tokens, row)


def _is_inline(words: Token, clause: Clause) -> bool:
    """Whether words of no known purpose follow a formula as if they were more of it."""
    return clause.lead[0] is words and words.words[:1].islower() and not purpose_of(words)


def _is_index(tokens: Sequence[Token]) -> bool:
    return cut.is_range(tokens) or signs_in(tokens) == [r"\in"]


def _start_of_claim(tokens: Sequence[Token]) -> int:
    """Where a space ends the condition in "∀ i \\; x_i ≥ 0" or "∀ x ∈ C \\; f(x) ≥ 0". Else 0."""
    signs = [at for at, each in enumerate(tokens) if each.text in known.RELATIONS]
    joining = (*known.RELATIONS, *known.OPERATORS, ",")
    for at in range(1, max(signs, default=0)):
        if is_spaced(tokens[at]) and not any(x.text in joining for x in tokens[at - 1 : at + 1]):
            return at if at > signs[0] or cut.are_names(tokens[:at]) else 0
    return 0
