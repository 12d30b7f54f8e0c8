"""Cuts a row of a display into clauses, at its commas, gaps, words and arrows."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from certiform.verify.language.tex import vocabulary as known
from certiform.verify.language.tex.remarks import is_unfinished
from certiform.verify.language.tex.tokens import Token, flattened, split
from certiform.verify.review.parsing.tidying import BINDERS
from certiform.verify.review.parsing.wording import is_aside, is_prose

EXISTS = r"\exists"
MAPS = (r"\to", r"\mapsto")
_SEPARATORS = {known.FOR_ALL, known.AND, EXISTS, *known.LOGIC, *known.STOPS, ":"}
_JOINING = {*known.RELATIONS, *known.OPERATORS, *known.PREFIXES, "^", "_"}
_BOUNDS = {*known.ORDERS, r"\in", r"\notin", r"\ne", r"\subset", r"\subseteq", r"\sim"}
_BARS = ("|", r"\|", r"\lvert", r"\lVert")
_NAME = re.compile(r"a*[n{]'*(?:[_^](?:a*[n{]|.)'*){0,2}")
"""Over one character a token: n for a letter, and a for an accent."""
_MAX_NAME = 12


@dataclass
class Clause:
    """A formula with nothing in it that could end one."""

    lead: list[Token] = field(default_factory=list)
    """The blanks, stops, words and arrows between the clause before and this one."""
    tokens: list[Token] = field(default_factory=list)
    is_aligned: bool = False
    """Whether it has an & of its own, as a claim in a column does."""

    def is_led_by(self, *texts: str) -> bool:
        return any(each.text in texts for each in self.lead)


def signs_in(tokens: Iterable[Token]) -> list[str]:
    return [each.text for each in tokens if each.text in known.RELATIONS]


def sides_of(tokens: Iterable[Token]) -> list[list[Token]]:
    return split(tokens, *known.RELATIONS)


def letters_in(tokens: Iterable[Token]) -> set[str]:
    return {x.text for x in flattened(tokens) if x.is_letter or x.text in known.LETTERS}


def is_name(tokens: Sequence[Token]) -> bool:
    """A letter with its accents and scripts."""
    if len(tokens) > _MAX_NAME or (tokens and tokens[0].text == "{" and not _holds_name(tokens[0])):
        return False
    return bool(_NAME.fullmatch("".join(map(_sort, tokens))))


def _holds_name(group: Token) -> bool:
    return is_name(group.inside)


def _sort(token: Token) -> str:
    if token.is_letter or token.text in known.LETTERS or token.text in known.WORDS_IN:
        return "n"
    if token.text in known.ACCENTS:
        return "a"
    return token.text if token.text in ("{", "_", "^", "'") else "?"


def is_number(tokens: Sequence[Token]) -> bool:
    return bool(tokens) and all(x.is_digit or x.text in (".", *known.SIGNS) for x in tokens)


def are_names(tokens: Sequence[Token]) -> bool:
    return all(is_name(x) or _is_dots(x) for x in split(tokens, ","))


def _is_dots(tokens: Sequence[Token]) -> bool:
    return any(each.text == r"\dots" for each in tokens)


def is_range(tokens: Sequence[Token]) -> bool:
    """As "i = 1, ..., n" and "i = 1, 2" are."""
    if signs_in(tokens) != ["="]:
        return False
    names, values = sides_of(tokens)
    items = split(values, ",")
    is_listed = any(len(x) == 1 and _is_dots(x) for x in items) or all(map(is_number, items))
    return are_names(names) and bool(items[1:]) and is_listed


def subject_of(tokens: Sequence[Token]) -> list[Token]:
    """What a clause restricts, as "0 < x ≤ 1", "|x| < 1" and "ηL ≤ 1" do; else nothing."""
    signs, sides = signs_in(tokens), sides_of(tokens)
    if is_range(tokens):
        return sides[0]
    is_light = not any(x.text in (*known.STATISTICS, r"\nabla", r"\sum") for x in tokens)
    if not (signs and is_light and {*signs} <= _BOUNDS):
        return []
    subject = sides[1] if signs[1:] or is_number(sides[0]) else sides[0]
    inner = [y for x in subject for y in (x.inside if x.text in _BARS[2:] else [x])]
    is_tuple = len(subject) == 1 and subject[0].text == "(" and are_names(subject[0].inside)
    if are_names([each for each in inner if each.text not in _BARS]) or is_tuple:
        return subject
    is_plain = all(_sort(x) == "n" or x.is_digit or x.text in known.SIGNS for x in subject)
    return subject if is_plain and any(map(is_number, sides)) else []


def clauses(row: Sequence[Token]) -> list[Clause]:
    """The last one is empty if the row ends in words or a stop."""
    row = _with_angles([each for each in row if each.text != known.REMARK])
    last_sign = max((at for at, x in enumerate(row) if x.text in known.RELATIONS), default=-1)
    found, blanks = [Clause()], list[Token]()
    columns, is_related = 0, False
    for at, token in enumerate(row):
        if token.text in known.BLANKS:
            blanks.append(token)
            columns += token.text == "&"
            continue
        tokens, is_between = found[-1].tokens, is_related and at < last_sign
        separates = _separates(row, at, tokens, bool(blanks))
        starts_column = columns % 2 == 0 and any(each.text == "&" for each in blanks)
        if tokens and (separates or _is_gap(blanks, tokens, token, is_between, starts_column)):
            found.append(Clause())
            is_related = False
        elif is_between and _may_part(blanks, tokens, token):
            token = token.refused("a new formula may start after this space, or not.")
        clause = found[-1]
        if clause.tokens:
            clause.is_aligned |= any(each.text == "&" for each in blanks)
        else:
            clause.lead += blanks
        (clause.lead if separates else clause.tokens).append(token)
        is_related |= token.text in known.RELATIONS
        blanks = []
    return _with_lists(found)


def _separates(row: Sequence[Token], at: int, before: Sequence[Token], is_apart: bool) -> bool:
    token, after = row[at], row[at + 1 : at + 3]
    if before and before[-1].text in ("^", "_", *known.ACCENTS):
        return False
    if token.text == ".":
        return not (after and after[0].is_digit and after[0].after == "nothing")
    if token.text == ":" and is_name(before):  # As in f: X \to Y.
        return next((x.text for x in row[at:] if x.text in known.RELATIONS), "") not in MAPS
    if token.text in _SEPARATORS:
        return True
    is_apart = is_apart or not before
    if token.text in ("(", "["):
        ends = not after or after[0].text in (*known.BLANKS, *_SEPARATORS)
        return ends and not is_unfinished(before[-2:]) and is_aside(token, is_apart)
    return is_prose(token, before[-2:], after, is_apart)


def _is_gap(
    blanks: Sequence[Token], before: list[Token], token: Token, is_between: bool, is_column: bool
) -> bool:
    """Whether blanks end a formula. Beside a sign they only indent, except between columns."""
    if not blanks or is_unfinished(before[-2:]):
        return False
    if token.text in known.RELATIONS:
        return False
    return token.text not in known.OPERATORS or (is_between and is_column and token.text == "-")


def _may_part(blanks: Sequence[Token], before: Sequence[Token], token: Token) -> bool:
    """Whether a space between two relations may end a formula, as in "a = b \\; c = d"."""
    if blanks:
        return token.text == "-" and not is_unfinished(before[-2:])
    is_operand = any(x.text in (*BINDERS, r"\int", r"\frac") for x in before[-5:][::-2][1:])
    is_inner = is_operand or "d" in (token.text, token.words) or token.text in BINDERS
    return (
        token.after == "wide space"
        and not is_inner
        and _JOINING.isdisjoint((before[-1].text, token.text))
    )


def _with_angles(row: list[Token]) -> list[Token]:
    """An inner product that is typed as <x, y> is told by a sign that lacks a side."""
    kept: list[Token] = []
    opener, commas = None, 0
    for token, after in zip(row, [*row[1:], None], strict=False):
        if token.text == ">" and opener is not None and commas == 1:
            is_closed = after is None or after.text in {*_JOINING, *known.STOPS} - {"-"}
            if is_closed or not opener or is_unfinished(kept[:opener][-2:]):
                angle = kept[opener].saying(r"\langle", *kept[opener + 1 :])
                kept[opener:], opener = [angle._replace(closer=r"\rangle")], None
                continue
            if after and after.text == "-" and not any(x.is_digit for x in kept[opener:]):
                problem = "this may be an inner product, or two relations."
                kept[opener], token = kept[opener].refused(problem), token.refused(problem)
        if token.text in known.RELATIONS or token.text in known.BLANKS:
            opener, commas = len(kept) if token.text == "<" else None, 0
        commas += token.text == ","
        kept.append(token)
    return kept


def _with_lists(found: list[Clause]) -> list[Clause]:
    """The commas of "a, b > 0" and of "i = 1, ..., n" part no formulas."""
    runs: list[list[Clause]] = []
    for clause in found:
        if runs and clause.tokens and [each.text for each in clause.lead] == [","]:
            runs[-1].append(clause)
        else:
            runs.append([clause])
    return [clause for run in runs for clause in _listed(run)]


def _listed(run: list[Clause]) -> list[Clause]:
    last = max((at for at, each in enumerate(run) if signs_in(each.tokens)), default=-1)
    kept, is_related = run[:1], bool(signs_in(run[0].tokens))
    is_quantified = run[0].is_led_by(known.FOR_ALL, EXISTS)
    for at, clause in enumerate(run[1:], 1):
        before, tokens = kept[-1].tokens, clause.tokens
        if not is_related:
            left = sides_of(tokens)[0]
            is_own = is_quantified and letters_in(left[1:]) & letters_in(before[-_MAX_NAME:])
            joins = not is_quantified or (are_names(left) and not is_own)
        elif signs_in(tokens):
            joins = _is_between(before, tokens)
        else:
            joins = at > last or is_number(tokens) or _is_dots([*before[-1:], *tokens])
        if joins:
            before += [*clause.lead, *tokens]
        else:
            kept.append(clause)
        is_related = (joins and is_related) or bool(signs_in(tokens))
    return kept


def _is_between(before: Sequence[Token], after: Sequence[Token]) -> bool:
    """As in "0 < a, b < 1", where both names have both bounds."""
    if len(before) > _MAX_NAME or not {*signs_in([*before, *after])} <= {"<", r"\le"}:
        return False
    first, second = sides_of(before), sides_of(after)
    are_single = len(first) == len(second) == 2
    return are_single and is_number(first[0]) and is_name(first[1]) and is_name(second[0])
