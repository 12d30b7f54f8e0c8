"""Tells what the words in a display do: name something, give a reason, or state a condition."""

import re
from collections.abc import Sequence
from typing import Literal

from certiform.verify.language.tex import vocabulary as known
from certiform.verify.language.tex.remarks import is_unfinished, remark_of
from certiform.verify.language.tex.spacing import is_spaced
from certiform.verify.language.tex.tokens import Token, flattened, spelt, split

Purpose = Literal[
    "reason", "some", "qualifier", "such that", "condition", "or", "implies", "then", "problem", ""
]
_PURPOSES: dict[Purpose, str] = {
    "reason": r"(?:(?:this|which) )?(?:follows |holds )?(?:we )?(?:by|since|because"
    r"|us(?:ing|e[sd]?)|from|due to|see|cf|via|recall\w*"
    r"|as(?! well| long| soon|$|.*(?:\\to|\\rightarrow)\b))\b",
    "some": r".*\b(?:for some|there (?:exists?|is|are))\b",
    "qualifier": r"as$|as\b.*(?:\\to|\\rightarrow)\b|.*\b(?:unless|except|with (?:high )?prob\w*"
    r"|in (?:expectation|probability|distribution|law)|on average|w\.? ?(?:h\.?)?p|up to|a\.e"
    r"|almost every\w*|asymptotically|eventually|otherwise|else|modulo|order terms)\b",
    "such that": r"s\.? ?t\b|subject to|subj\b|such that|satisfying",
    "condition": r"(?:and |holds )?(?:for|if|when(?:ever)?|where|with|on|over|under|provided|given"
    r"|assum(?:e|ing)|suppos\w+|as (?:long|soon) as|in case)\b",
    "or": r"or$|either$",
    "implies": r"(?:(?:which|this) )?implies|only if",
    "then": r"(?:and|but|so|hence|thus|then|therefore|while|whence|which|equivalently|or|i\.e"
    r"|that is|we (?:have|get|obtain)|it holds|as well as|let|gives|yields|leads to"
    r"|becomes|is equivalent)\b",
    "problem": r"(?:min|max)imi[sz]e\b",
}
"""The first that matches decides. Any other words are a title or a remark."""
DEFINING = ("where", "with")
"""After these, an equation with a name on its left defines the name."""
_PATTERNS = {purpose: re.compile(rf"(?i)\W*(?:{x})") for purpose, x in _PURPOSES.items()}
_LABEL = re.compile(r"[0-9.]+[a-z]?|[a-z]|[ivx]+|[A-Z]+[0-9.]*|(?:\*|\\star|\\dagger|\\#)+")
_ANNOUNCING = re.compile(
    r"(?i)(?:\W|(?:for|all|any|every|each|if|when|whenever|where|with|and|provided|that|assuming)\b)*"
)
_RESTRICTING = re.compile(r"(?i)\b(?:even|odd|integer|enough|sufficiently)\W*$|\bsufficiently\b")
_AFTER_A_NAME = {*known.RELATIONS, *known.OPERATORS, "_", "^"}
_MAX_WORDS = 300
"""Of the characters of a remark, so many are looked at."""


def words_of(token: Token) -> str:
    return remark_of([token]).words[:_MAX_WORDS]


def purpose_of(token: Token) -> Purpose:
    """Of words, of a tag, or of a remark in brackets."""
    words = words_of(token)
    if token.text == known.FOR_ALL or words.startswith(known.FOR_ALL):
        return "condition"
    found: Purpose = next((purpose for purpose, x in _PATTERNS.items() if x.match(words)), "")
    if found == "condition" and token.text == known.REMARK and not remark_of([token]).is_condition:
        return ""
    is_restricting = token.text != known.REMARK and _RESTRICTING.search(words)
    return found or ("condition" if is_restricting or remark_of([token]).is_condition else "")


def is_prose(token: Token, before: Sequence[Token], after: Sequence[Token], is_apart: bool) -> bool:
    """Whether upright words are addressed to the reader, and are no name in the formula."""
    if token.text not in known.WORDS_IN or len(token.words) < 2:
        return False
    purpose, following = purpose_of(token), after[0].text if after else ""
    is_aside = token.words.startswith(("(", "["))
    if is_unfinished(before):
        return purpose == "reason" and is_aside
    if purpose:
        return purpose == "problem" or following not in ("_", "^")
    is_followed = following in _AFTER_A_NAME or (
        following == "&" and any(each.text in known.RELATIONS for each in after[1:])
    )
    if is_aside:
        return bool(before) or not is_followed
    if is_followed or token.text == r"\operatorname":
        return False
    if following in ("", ":", known.FOR_ALL, known.AND, *known.BLANKS, *known.STOPS):
        return is_apart or is_spaced(token) or " " in token.words
    is_phrase = " " in token.words or token.words.endswith((":", ",", "."))
    return is_phrase and following not in known.ROUND


def is_aside(bracket: Token, is_apart: bool) -> bool:
    """Whether a bracket that ends a formula holds a remark, a label or a condition."""
    inside = bracket.inside
    if not inside:
        return False
    first = inside[0]
    if first.text == known.FOR_ALL or (first.text in known.WORDS_IN and purpose_of(first)):
        return True
    has_words = any(x.text in known.WORDS_IN and len(x.words) > 1 for x in flattened(inside))
    is_related = any(each.text in known.RELATIONS for each in inside)
    if is_apart:
        return has_words or is_related or bool(_LABEL.fullmatch(spelt(inside)))
    is_worded = first.text == r"\text" and not inside[1:]
    return is_spaced(bracket) and (is_related or is_worded)


def only_announces(remark: Token) -> Sequence[Sequence[Token]]:
    """The formulas of a remark such as "(if $x > 0$ and $y > 0$)", if it has no other words."""
    if remark.words:
        words = " ".join(remark.words.split("$")[::2])
        formulas = [each.inside for each in remark.inside]
    else:
        words = " ".join(each.words for each in remark.inside)
        parts = split(remark.inside, *known.WORDS_IN, known.FOR_ALL, known.AND)
        formulas = [tuple(each) for each in parts if each]
    return formulas if _ANNOUNCING.fullmatch(words) else ()
