"""Tells the remark that closes a row from its formula, and says when it may hold a condition."""

import re
from collections.abc import Sequence

from certiform.verify.language.tex import vocabulary as known
from certiform.verify.language.tex.tokens import Token, flattened, split

_WORDS = (r"\text", r"\mathrm")
_NO_REMARK = re.compile(
    r"(?i)s\.? ?t\b|subject|such that|w\.? ?h?\.? ?p\b|with prob|a\.s|or\b|for some\b"
)
_REASON = re.compile(r"(?i)(?:by|since|because|using|from)\b")
_CONSEQUENCE = re.compile(
    r"(?i)\W*(?:and|but|so|hence|thus|then|therefore|while|whence|which|equivalently|i\.e"
    r"|implies|iff|(?:if and )?only if)\b"
)
_CONDITIONAL = re.compile(
    r"(?i)\b(?:if|when(?:ever)?|where|for(?:all)?|provided|given|unless|assum(?:e|ing)|suppos\w+"
    r"|as long as|in expectation|almost|with prob\w+)\b"
)
_RELATED = re.compile(r"[<>=≤≥]|\\(?:leq?|geq?|neq?|in)(?![a-z]{2})")
_AFTER_A_NAME = (*known.RELATIONS, *known.OPERATORS, "_", "^")


def may_be_condition(words: str) -> bool:
    is_reason = _REASON.match(words.lstrip("([ ")) or words.lstrip("([ ").startswith("as ")
    return bool(_CONDITIONAL.search(words) or (_RELATED.search(words) and not is_reason))


def warning(remark: Token) -> str:
    fix = r"If it is a condition, write it as in \text{if } x > 0."
    return f"the remark `{remark.words[:60]}` is not read. {fix}"


def without_remark(row: Sequence[Token]) -> tuple[list[Token], list[Token]]:
    """The formula, and those of the remarks that may hold a condition."""
    doubtful = [each for each in flattened(row) if each.text == known.REMARK]
    kept = [each for each in row if each.text != known.REMARK]
    for at in range(1, len(kept)):
        if end := _end_of_remark(kept, at):
            words = " ".join(filter(None, map(_printed, flattened(kept[at:end]))))
            if may_be_condition(words):
                doubtful.append(kept[at]._replace(words=words))
            return [*kept[:at], *kept[end:]], doubtful
    return kept, doubtful


def _printed(token: Token) -> str:
    return token.words or ("" if token.text in (*known.BLANKS, "{", "(") else token.text)


def _end_of_remark(row: Sequence[Token], at: int) -> int | None:
    """Of one that starts there: a column of text, text in brackets, or a reason after a gap."""
    token, rest = row[at], row[at + 1 :]
    is_bracket = token.text in ("(", "[") and bool(token.inside)
    first, *following = token.inside if is_bracket else row[at:]
    is_text = first.text in _WORDS and len(first.words) > 1
    if not (is_text or first.text in (r"\because", r"\eqref", r"\ref")):
        return None
    words, before = first.words.lstrip("([ "), _formula(row[:at])
    is_reason = bool(_REASON.match(words))
    is_name = any(each.text in _AFTER_A_NAME for each in _formula(following)[:1])
    if _NO_REMARK.match(words) or is_unfinished(before) or (is_name and not is_reason):
        return None
    is_aside = is_bracket or first.words.startswith(("(", "["))
    if row[at - 1].text not in known.BLANKS:
        is_plain = is_aside and before and (is_reason or may_be_condition(words))
        return len(row) if is_plain and not _formula(rest, *known.STOPS) else None
    later = _formula(rest, *known.STOPS)
    if is_aside and (not later or later[0].text == r"\forall"):
        return at + 1
    is_column = "&" in (each.text for each in row[row.index(before[-1]) : at]) if before else False
    is_beside = is_column and any(each.text in known.VERBS for each in before)
    if not (before and (is_reason or is_beside)) or _holds_a_statement(first, rest):
        return None
    return len(row)


def _holds_a_statement(text: Token, rest: Sequence[Token]) -> bool:
    """Whether a relation after the words is claimed, and is no part of a reason."""
    own, *cells = split(rest, *known.BLANKS)
    if text.words.lower() in ("since", "because", "using"):
        _, *cells = split(rest, "&")
    claimed = [own, *cells] if _CONSEQUENCE.match(text.words) else cells
    return any(each.text in known.VERBS for cell in claimed for each in cell)


def _formula(tokens: Sequence[Token], *stops: str) -> list[Token]:
    return [each for each in tokens if each.text not in (*known.BLANKS, *stops)]


def is_unfinished(tokens: Sequence[Token]) -> bool:
    """Whether it ends in a sign that needs more."""
    last = [each.text for each in tokens if each.text != r"\forall"][-2:]
    is_mark = last[1:] and last[0] in ("^", "_")
    return bool(last) and not is_mark and (last[-1] in known.OPERATORS or last[-1] in known.VERBS)
