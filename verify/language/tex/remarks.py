"""Tells the remark that closes a row from its formula, and finds what a remark states."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from certiform.verify.language.syntax import NotationError
from certiform.verify.language.tex import vocabulary as known
from certiform.verify.language.tex.tokens import Token, flattened, split

_WORDS = (r"\text", r"\mathrm")
_NO_REMARK = re.compile(
    r"(?i)s\.? ?t\b|subject|such that|w\.? ?h?\.? ?p\b|with prob|a\.s|or\b|for some\b"
)
_REASON = re.compile(
    r"(?i)\W*(?:(?:(?:this|which) )?(?:follows|holds) |we )?"
    r"(?:by|since|because|us(?:ing|e[sd]?)|from|due to|as(?! well| long| soon|.*\\to\b))\b"
)
_CONSEQUENCE = re.compile(
    r"(?i)\W*(?:and|but|so|hence|thus|then|therefore|while|whence|which|equivalently|i\.e"
    r"|implies|iff|(?:if and )?only if)\b"
)
_CONDITIONAL = re.compile(
    r"(?i)\b(?:if|when(?:ever)?|where|forall|for (?:all|any|every|each|large|small|suff\w+)"
    r"|provided|given|assum(?:e|ing)|suppos\w+|as (?:long|soon) as)\b"
    r"|^\W*for\b|\bfor\b.*(?:[<>=]|\\[lg]e)|^\W*(?:on|over) \W*(?:[0-9]|mathbb)"
)
_QUALIFYING = re.compile(
    r"(?i)\b(?:unless|except|in (?:expectation|probability|distribution|law)|almost|with prob\w+"
    r"|on average|w\.(?:h\.)?p|whp"
    r"|with high|up to|asymptotic\w*|eventually|otherwise|mod(?:ulo)?|a\.e|order terms)\b"
    r"|\\to\b|^(?:\+|plus\b)"
)
"""The relation then does not hold as it is printed."""
_RESTRICTING = re.compile(
    r"(?i)\b(?:(?:non-?)?(?:positive|negative|zero)|even|odd|integers?|small|large|enough)\b"
)
INDEPENDENCE = re.compile(r"(?i)\bi\.? ?i\.? ?d\b|\bindep")
"""Beside a hypothesis, it is one too."""
RELATED = re.compile(
    r"[<>=≤≥]|\\(?:[lg]eq?(?:slant)?|neq?|in|[lg]t|(?:succ|prec)(?:eq)?)(?![a-z]{2})"
)
_AFTER_A_NAME = (*known.RELATIONS, *known.OPERATORS, "_", "^")


class Remark(NamedTuple):
    at: Token
    words: str
    relations: Sequence[Sequence[Token]]
    """Those of its formulas that hold one."""

    @property
    def is_condition(self) -> bool:
        return bool(_CONDITIONAL.search(self.words))

    @property
    def is_reason(self) -> bool:
        """A reason tells why a link holds. It adds neither a claim nor a hypothesis."""
        return bool(_REASON.match(self.words)) and not self.is_condition

    @property
    def reaches_far(self) -> bool:
        """Whether it may be about other rows than its own."""
        return self.is_condition or bool(self.at.closer)

    @property
    def problem(self) -> NotationError | None:
        """Unless it only describes, or its formulas hold all that it states."""
        if self.at.problem:
            return NotationError(self.at.problem, self.at)
        states = self.is_condition or RELATED.search(self.words) or _RESTRICTING.search(self.words)
        is_lost = states and not self.relations and not self.is_reason
        return self.refusal if is_lost or _QUALIFYING.search(self.words) else None

    @property
    def refusal(self) -> NotationError:
        fix = r"Write a condition as in \text{if } x > 0, and start a reason with since or by."
        return NotationError(f"the remark `{self.words[:60]}` may change the claim. {fix}", self.at)


def without_remark(row: Sequence[Token]) -> tuple[list[Token], list[Remark]]:
    """The formula, and its remarks: tags, what stands above a relation, and a closing text."""
    remarks = [remark_of([each]) for each in flattened(row) if each.text == known.REMARK]
    kept = [x._replace(inside=()) if x.text in known.VERBS else x for x in row]
    kept = [each for each in kept if each.text != known.REMARK]
    for at in range(1, len(kept)):
        if end := _end_of_remark(kept, at):
            return [*kept[:at], *kept[end:]], [*remarks, remark_of(kept[at:end])]
    return kept, remarks


def remark_of(tokens: Sequence[Token]) -> Remark:
    spoilt = (x for x in flattened(tokens) if x.problem and x.text not in "()[]")
    return Remark(next(spoilt, tokens[0]), " ".join(_spoken(tokens)), [*_relations(tokens)])


def _spoken(tokens: Sequence[Token]) -> Iterator[str]:
    for token in tokens:
        yield from filter(None, [_printed(token)])
        yield from () if token.words else _spoken(token.inside)


def _relations(tokens: Sequence[Token]) -> Iterator[Sequence[Token]]:
    for run in split(tokens, *_WORDS, known.REMARK, known.FOR_ALL, known.AND, *known.BLANKS):
        if any(each.text in known.VERBS for each in run):
            yield _formula(run[:-1] if run[-1].text in known.STOPS else run)
    for token in tokens:
        yield from _relations(token.inside)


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
        is_plain = (
            is_aside
            and before
            and (is_reason or _CONDITIONAL.search(words) or RELATED.search(words))
        )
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
    """Whether what follows the words is claimed, and is no part of a reason."""
    own, *cells = split(rest, *known.BLANKS)
    if any(cell[0].text in known.OPERATORS for cell in cells if cell):
        return True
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
