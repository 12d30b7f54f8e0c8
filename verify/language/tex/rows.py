"""Cuts a display into statements, and each chain into its links."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise

from certiform.verify.language.tex import vocabulary as known
from certiform.verify.language.tex.cleaning import unknown
from certiform.verify.language.tex.tokens import TexError, Token, flattened, split

MAX_PARTS = 500
_FOR_ALL, _AND = r"\forall", r"\and"
_BLANKS = ("&", known.GAP)
_STOPS = (",", ".", ";")
_LOGIC = (*known.ARROWS, r"\land", r"\lor")
_VERBS = known.RELATIONS | set(_LOGIC)
_OPERATORS = (*known.SIGNS, *known.PRODUCTS, "/")
_WORDS = (r"\text", r"\mathrm")
_NO_REMARK = re.compile(r"(?i)(?:s\.? ?t\b|subject|such that|w\.? ?h?\.? ?p\b|with prob|a\.s|or\b)")


@dataclass(frozen=True)
class Link:
    """Two sides and the sign between them, which is a relation or an arrow."""

    left: Sequence[Token]
    sign: Token
    right: Sequence[Token]
    conditions: Sequence[Token] = ()
    """Each is a \\forall with its condition inside."""
    problem: TexError | None = None
    """What is wrong with its statement as a whole."""
    continues: bool = False
    """Whether its left side is the right side of the link before."""


@dataclass
class _Block:
    """A row, and the rows that go on with it."""

    tokens: list[Token] = field(default_factory=list)
    flush_left: bool = False
    """Whether its first row had an empty left cell."""
    problem: TexError | None = None


def links(tokens: Sequence[Token], assumed: bool = False) -> list[Link]:
    """Of a cleaned display. What is `assumed` may be a list of conditions, with commas."""
    if sum(1 for x in tokens if x.text in _VERBS or x.text in (*_BLANKS, "\\\\", ",")) > MAX_PARTS:
        raise TexError(f"a display has at most {MAX_PARTS} rows, cells and relations.", tokens[0])
    found: list[Link] = []
    for block in _blocks(tokens):
        try:
            found += [
                replace(link, problem=block.problem or link.problem)
                for link in _links(block.tokens, assumed)
            ]
        except TexError as error:
            signs = [each for each in block.tokens if each.text in _VERBS] or [error.token]
            found += [Link((), sign, (), problem=block.problem or error) for sign in signs]
    return found


def has_relation(tokens: Sequence[Token]) -> bool:
    """Outside brackets, or in one that is left open."""
    return any(x.text in _VERBS or (x.problem and has_relation(x.inside)) for x in tokens)


def _stripped(tokens: Sequence[Token], stops: Sequence[str] = ()) -> list[Token]:
    kept = [at for at, each in enumerate(tokens) if each.text not in (*_BLANKS, *stops)]
    start = next((at for at, each in enumerate(tokens) if each.text not in _BLANKS), 0)
    return list(tokens[start : kept[-1] + 1]) if kept else []


def _is_unfinished(tokens: Sequence[Token]) -> bool:
    last = [each.text for each in tokens if each.text != _FOR_ALL][-2:]
    is_mark = last[1:] and last[0] in ("^", "_")
    return bool(last) and not is_mark and (last[-1] in _OPERATORS or last[-1] in _VERBS)


def _blocks(tokens: Sequence[Token]) -> list[_Block]:
    blocks: list[_Block] = []
    is_one_formula = any(each.text == "\\\\" and "multline" in each.words for each in tokens)
    for typed in split(tokens, "\\\\"):
        if not (row := _separated(_with_conditions(_stripped(_without_remark(typed), _STOPS)))):
            continue
        empty_left = typed[0].text == "&" or is_one_formula
        if blocks and _goes_on(blocks[-1], row, typed, empty_left):
            block = blocks[-1]
            if any(each.text == "&" for each in (*block.tokens, *row)):
                problem = "chains side by side are ambiguous. Give each a display of its own."
                block.problem = TexError(problem, row[0])
            block.tokens += row
        else:
            blocks.append(_Block(row, typed[0].text == "&"))
    return blocks


def _goes_on(block: _Block, row: list[Token], typed: list[Token], empty_left: bool) -> bool:
    first = row[0].text
    is_condition = all(each.text == _FOR_ALL for each in row)
    if first in _VERBS or first == _AND or is_condition or _is_unfinished(block.tokens):
        return True
    if not has_relation(row):
        if first not in _OPERATORS and not (empty_left and has_relation(block.tokens)):
            block.tokens.append(row[0].saying(";"))
        return True
    if first in _OPERATORS and first != "-":
        return True
    if not has_relation(block.tokens):
        return first == "-" or all(each.text == _FOR_ALL for each in block.tokens)
    if first != "-" or not empty_left:
        return False
    if block.flush_left and known.GAP not in (each.text for each in typed[: typed.index(row[0])]):
        problem = r"this row may go on with the last, or not. Indent it with \quad, or move the &."
        block.problem = TexError(problem, row[0])
    return True


def _without_remark(row: list[Token]) -> list[Token]:
    """A column of text goes, and so does text in round brackets after a wide space."""
    for at, (blank, token) in enumerate(pairwise(row)):
        if blank.text not in _BLANKS:
            continue
        first = token.inside[0] if token.text in ("(", "[") and token.inside else token
        is_text = first.text in _WORDS and len(first.words) > 1
        is_aside = token != first or first.words.startswith(("(", "["))
        if not (is_text or first.text in (r"\because", r"\eqref", r"\ref")):
            continue
        before = _stripped(row[:at])
        is_column = "&" in (each.text for each in row[: at + 1][_last_formula(row[:at]) :])
        is_alone = not _stripped(row[at + 2 :], _STOPS)
        if _NO_REMARK.match(first.words.lstrip("([ ")) or _is_unfinished(before):
            continue
        is_reason = re.match(r"(?i)(?:by|since|because|using|from) ", f"{first.words} ")
        is_value = is_column and not has_relation(before) and not is_reason
        if (is_aside and is_alone) or (before and not is_value and (is_column or is_reason)):
            return row[:at]
    return row


def _last_formula(row: Sequence[Token]) -> int:
    return max((at for at, each in enumerate(row) if each.text not in _BLANKS), default=0)


def _with_conditions(row: list[Token]) -> list[Token]:
    """Each \\forall becomes one token, with its condition inside."""
    if row and row[0].text == _FOR_ALL:
        for ends in (":",), _BLANKS, (",",):
            cuts = [at for at, each in enumerate(row) if each.text in ends and at > 1]
            cut = (max if ends == (",",) else min)(cuts, default=0)
            is_range = any(each.text == r"\dots" for each in row[cut - 1 : cut + 2])
            is_list = ends == (",",) and not has_relation(row[:cut])
            if cut and has_relation(row[cut:]) and not is_range and not is_list:
                opening = row[0]._replace(inside=tuple(_stripped(row[1:cut], _STOPS)), closer=":")
                return [opening, *_with_conditions(_stripped(row[cut + 1 :]))]
    starts = [at for at, each in enumerate(row) if each.text == _FOR_ALL]
    for at, token in enumerate(row[: min(starts, default=len(row))]):
        if at and row[at - 1].text in (*_BLANKS, ",") and _is_range(row[at:]):
            row = [*row[:at], token.saying(_FOR_ALL), *row[at:]]
            starts = [at, *(each + 1 for each in starts)]
            break
    conditions = [
        row[start]._replace(inside=tuple(_stripped(row[start + 1 : end], (*_STOPS, _AND))))
        for start, end in pairwise([*starts, len(row)])
    ]
    return [*_stripped(row[: min(starts, default=len(row))], _STOPS), *conditions]


def _is_range(tokens: Sequence[Token]) -> bool:
    """As "i = 1, ..., n" is, after a formula."""
    texts = [each.text for each in tokens]
    return texts[1:2] == ["="] and r"\dots" in texts and not has_relation(tokens[2:])


def _separated(row: list[Token]) -> list[Token]:
    """Blanks within a statement go. Between two, a column stays & and a gap becomes ;."""
    kept: list[Token] = []
    blanks: list[Token] = []
    is_aligned = False
    for at, token in enumerate(row):
        if token.text in _BLANKS:
            blanks.append(token)
            continue
        columns = [each for each in blanks if each.text == "&"]
        if blanks and kept and token.text != _FOR_ALL and not _is_unfinished(kept):
            has_own = has_relation(kept) and has_relation(row[at:])
            if token.text in _VERBS or (token.text in _OPERATORS and not has_own):
                kept += columns[:1] if is_aligned and columns[1:] else []
            elif token.text in _OPERATORS and kept[-1].text not in _STOPS:
                problem = "it is not clear whether a new statement starts here. Add a comma."
                token = token.refused(problem)
                kept.append(blanks[0].refused(problem))
            elif kept[-1].text != _FOR_ALL:
                kept = [*_stripped(kept, _STOPS), columns[0] if columns else token.saying(";")]
        is_aligned, blanks = is_aligned or bool(columns), []
        kept.append(token)
    return kept


def _links(block: list[Token], assumed: bool) -> Iterator[Link]:
    conditions = [each for each in block if each.text == _FOR_ALL]
    tokens = [each for each in block if each.text != _FOR_ALL]
    order = {id(each): at for at, each in enumerate(block)}
    if not tokens:
        raise TexError("this condition has no formula.", block[0])
    for statement in _statements(tokens, assumed):
        verbs = known.ARROWS if any(x.text in known.ARROWS for x in statement) else known.RELATIONS
        if verbs is known.RELATIONS and any(each.text in _LOGIC for each in statement):
            first = next(each for each in statement if each.text in _LOGIC)
            yield Link(statement, first, (), conditions)
            continue
        signs, sides = [each for each in statement if each.text in verbs], split(statement, *verbs)
        if not all(sides):
            lonely = signs[max(sides.index([]) - 1, 0)]
            raise TexError(f"{lonely.text} needs a formula on each side.", lonely)
        for position, (sign, (left, right)) in enumerate(zip(signs, pairwise(sides), strict=True)):
            applying = _applying(conditions, order[id(sign)], order)
            yield Link(left, sign, right, applying, continues=position > 0)


def _applying(conditions: list[Token], at: int, order: dict[int, int]) -> list[Token]:
    """The opening ones, and those that close the link's own row, else a later or earlier one."""
    runs: list[list[Token]] = []
    for each in (each for each in conditions if not each.closer):
        if runs and order[id(runs[-1][-1])] + 1 == order[id(each)]:
            runs[-1].append(each)
        else:
            runs.append([each])
    later = [run for run in runs if order[id(run[0])] > at]
    closing = [each for run in later[:1] or runs[-1:] for each in run]
    return [*(each for each in conditions if each.closer), *closing]


def _statements(tokens: list[Token], assumed: bool) -> list[list[Token]]:
    if any(each.text in _LOGIC for each in tokens):
        for each in tokens:
            if each.text in (",", ";", "&"):
                raise TexError(r"it is not clear how far the logic reaches. Write \land.", each)
        return [[each.saying(r"\land") if each.text == _AND else each for each in tokens]]
    statements: list[list[Token]] = []
    for clause in split(tokens, _AND):
        parts = [x for part in split(clause, ";", "&") if part for x in _between_commas(part)]
        for part in parts:
            if not any(each.text in _VERBS for each in part):
                raise _no_relation(part)
        for earlier, later in () if assumed else pairwise(parts):
            if _may_be_condition(earlier, later):
                fix = r"Put \forall before a condition, or \text{and} before a claim."
                raise TexError(f"this may be a condition or a second claim. {fix}", later[0])
        statements += parts
    if not statements:
        raise _no_relation(tokens)
    return statements


def _no_relation(tokens: Sequence[Token]) -> TexError:
    for token in tokens:
        if token.problem or token.text in (*known.REFUSED, r"\text"):
            return TexError(unknown(token), token)
    problem = r"this has no relation, such as = or \le, and no sign joins it to the rest."
    return TexError(problem, tokens[0])


def _between_commas(tokens: list[Token]) -> list[list[Token]]:
    """A list of names, as in "a, b > 0", stays with its relation."""
    commas = [each for each in tokens if each.text == ","]
    first, *others = split(tokens, ",")
    parts = [first]
    for comma, part in zip(commas, others, strict=True):
        if not part:
            continue
        if not (has_relation(parts[-1]) and has_relation(part)):
            parts[-1] += [comma, *part]
            continue
        before, after = split(parts[-1], *known.RELATIONS)[-1], split(part, *known.RELATIONS)[0]
        signs = [x.text for x in (*parts[-1], *part) if x.text in known.RELATIONS]
        if ("<", ">") in pairwise(signs) and not (_is_name(after) and _is_number(before)):
            fix = r"Write \langle x, y\rangle for an inner product, or part two formulas by \quad."
            raise TexError(f"this comma is ambiguous. {fix}", comma)
        in_number = parts[-1][-1].is_digit and part[0].is_digit and part[0].after == "nothing"
        in_list = _is_name(before) and _is_name(after) and {*signs} <= {*known.ORDERS}
        if in_list or (in_number and all(each.is_digit for each in after[:3]) and after[2:]):
            fix = r"Write each formula in full, with \text{and} between them."
            raise TexError(f"this comma may part two formulas, or not. {fix}", comma)
        parts.append(part)
    return parts


def _is_number(tokens: Sequence[Token]) -> bool:
    return all(each.is_digit or each.text == "." for each in tokens)


def _is_name(tokens: Sequence[Token]) -> bool:
    texts = [each.text for each in tokens if each.text not in known.ACCENTS and each.text != "'"]
    is_letter = bool(texts) and (texts[0].isalpha() or texts[0] in (*known.LETTERS, "{"))
    return is_letter and all(text in ("_", "^") for text in texts[1::2])


def _may_be_condition(earlier: Sequence[Token], later: Sequence[Token]) -> bool:
    """As "x > 0" is, after a formula in x."""
    if not any(each.text in (*known.ORDERS, r"\in", r"\ne") for each in later):
        return False
    seen = {each.text for each in flattened(earlier)}
    names = [x for side in split(later, *known.RELATIONS, ",") if _is_name(x := side)]
    return any(name[0].text in seen for name in names)
