"""Cuts a display into statements, and each chain into its links."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise, takewhile

from certiform.verify.language.syntax import NotationError
from certiform.verify.language.tex import vocabulary as known
from certiform.verify.language.tex.clauses import (
    has_relation,
    statements,
    stripped,
    with_conditions,
)
from certiform.verify.language.tex.cleaning import unknown
from certiform.verify.language.tex.remarks import Remark, is_unfinished, remark_of, without_remark
from certiform.verify.language.tex.tokens import Token, split
from certiform.verify.language.tex.vocabulary import (
    AND,
    BLANKS,
    FOR_ALL,
    LOGIC,
    OPERATORS,
    STOPS,
    VERBS,
)

MAX_PARTS = 500
_UNCLEAR_ROW = "this row may go on with the last, or not."
_JOINING = {*VERBS, *OPERATORS, *STOPS, *known.PREFIXES, FOR_ALL, AND, "^", "_"}
"""A space beside one of these is no gap between two formulas."""


@dataclass(frozen=True)
class Link:
    """Two sides and the sign between them, which is a relation or an arrow."""

    left: Sequence[Token]
    sign: Token
    right: Sequence[Token]
    conditions: Sequence[Token] = ()
    """Each is a \\forall with its condition inside."""
    problem: NotationError | None = None
    """What is wrong with its statement as a whole."""
    continues: bool = False
    """Whether its left side is the right side of the link before."""
    is_beside: bool = False
    """Whether only a comma or a gap parts it from the statement before."""
    remarks: tuple[Remark, ...] = ()


@dataclass
class _Block:
    """A row, and the rows that go on with it."""

    tokens: list[Token] = field(default_factory=list)
    flush_left: bool = False
    """Whether its first row had an empty left cell."""
    is_stopped: bool = False
    """Whether its last row ended in punctuation."""
    problem: NotationError | None = None


def links(tokens: Sequence[Token]) -> list[Link]:
    """Of a cleaned display."""
    if sum(1 for x in tokens if x.text in VERBS or x.text in (*BLANKS, "\\\\", ",")) > MAX_PARTS:
        raise NotationError(
            f"a display has at most {MAX_PARTS} rows, cells and relations.", tokens[0]
        )
    found: list[Link] = []
    rows = [without_remark(row) for row in split(tokens, "\\\\")]
    layout = " ".join(each.words for each in tokens if each.text == "\\\\")
    for block in _blocks([row for row, _ in rows], layout):
        try:
            found += [
                replace(link, problem=block.problem or link.problem)
                for link in _links(block.tokens)
            ]
        except NotationError as error:
            signs = [each for each in block.tokens if each.text in VERBS] or block.tokens[:1]
            found += [Link((), sign, (), problem=block.problem or error) for sign in signs]
    for remark in (each for _, remarks in rows for each in remarks if found):
        own = max(
            (at for at, x in enumerate(found) if x.sign.offset <= remark.at.offset), default=0
        )
        for at in range(len(found)) if remark.reaches_far or remark.problem else [own]:
            found[at] = replace(found[at], remarks=(*found[at].remarks, remark))
    return found


def _blocks(rows: Sequence[list[Token]], layout: str) -> list[_Block]:
    """`layout` names the environments, which say whether the rows make one formula."""
    blocks: list[_Block] = []
    for typed in rows:
        if not (row := _separated(with_conditions(stripped(typed, STOPS)))):
            continue
        empty_left = typed[0].text == "&" or "multline" in layout
        is_aligned = any(each.text == "&" for each in typed) and "split" not in layout
        if blocks and _goes_on(blocks[-1], row, typed, empty_left):
            _extend(blocks[-1], row)
        elif blocks and row[0].text == "-" and not (is_aligned or blocks[-1].is_stopped):
            fix = r"End the row above with a comma, or start this one with &\quad."
            blocks[-1].problem = NotationError(f"{_UNCLEAR_ROW} {fix}", row[0])
            _extend(blocks[-1], row)
        else:
            blocks.append(_Block(row, typed[0].text == "&"))
        blocks[-1].is_stopped = stripped(typed)[-1].text in STOPS
    return blocks


def _extend(block: _Block, row: list[Token]) -> None:
    """Some authors repeat the sign at which a row is broken."""
    if any(each.text == "&" for each in (*block.tokens, *row)):
        problem = "chains side by side are ambiguous. Give each a display of its own."
        block.problem = NotationError(problem, row[0])
    is_repeated = is_unfinished(block.tokens) and block.tokens[-1].text == row[0].text
    if is_repeated and row[0].text == "-":
        problem = "this minus may only repeat the one above. Drop one, or use brackets."
        block.problem = NotationError(problem, row[0])
    if is_repeated:
        block.tokens.pop()
    block.tokens += row


def _goes_on(block: _Block, row: list[Token], typed: list[Token], empty_left: bool) -> bool:
    first = row[0].text
    is_condition = all(each.text == FOR_ALL for each in row)
    if first in VERBS or first == AND or is_condition or is_unfinished(block.tokens):
        return True
    if not has_relation(row):
        is_joined = empty_left and has_relation(block.tokens) and not block.is_stopped
        if first not in OPERATORS and not is_joined:
            block.tokens.append(row[0].saying(";"))
        return True
    if first in OPERATORS and first != "-":
        return True
    if not has_relation(block.tokens):
        return first == "-" or all(each.text == FOR_ALL for each in block.tokens)
    if not empty_left or (first != "-" and (block.flush_left or block.is_stopped)):
        return False
    is_indented = known.GAP in (each.text for each in takewhile(lambda x: x.text in BLANKS, typed))
    if first != "-" or block.is_stopped or (block.flush_left and not is_indented):
        fix = r"Start it with \quad and a sign, or put the & before its relation."
        block.problem = NotationError(f"{_UNCLEAR_ROW} {fix}", row[0])
    return True


def _separated(row: list[Token]) -> list[Token]:
    """Blanks within a statement go. Between two, a column stays & and a gap becomes ;."""
    kept: list[Token] = []
    blanks: list[Token] = []
    is_aligned = False
    for at, token in enumerate(row):
        if token.text in BLANKS:
            blanks.append(token)
            continue
        columns = [each for each in blanks if each.text == "&"]
        if blanks and kept and token.text != FOR_ALL and not is_unfinished(kept):
            has_own = has_relation(kept) and has_relation(row[at:])
            if token.text in VERBS or (token.text in OPERATORS and not has_own):
                kept += columns[:1] if is_aligned and columns[1:] else []
            elif token.text in OPERATORS and kept[-1].text not in STOPS:
                problem = "it is not clear whether a new statement starts here. Add a comma."
                token = token.refused(problem)
                kept.append(blanks[0].refused(problem))
            elif kept[-1].text != FOR_ALL:
                kept = [*stripped(kept, STOPS), columns[0] if columns else token.saying(";")]
        elif token.after == "wide space" and _may_be_apart(kept, row[at:]):
            fix = r"Put \forall before a condition, or \cdot before a factor."
            token = token.refused(f"a new formula may start after this space. {fix}")
        is_aligned, blanks = is_aligned or bool(columns), []
        kept.append(token)
    return kept


def _may_be_apart(before: Sequence[Token], after: Sequence[Token]) -> bool:
    are_whole = has_relation(before) and has_relation(after)
    return are_whole and _JOINING.isdisjoint((before[-1].text, after[0].text))


def _links(block: list[Token]) -> Iterator[Link]:
    conditions = [each for each in block if each.text == FOR_ALL]
    tokens = [each for each in block if each.text != FOR_ALL]
    order = {id(each): at for at, each in enumerate(block)}
    if not tokens:
        raise NotationError("this condition has no formula.", block[0])
    for words in (each for each in tokens if each.text == r"\text"):
        if remark_of([words]).is_condition:  # What follows it must not be taken for a claim.
            raise NotationError(unknown(words), words)
    for statement, is_beside in statements(tokens):
        verbs = known.ARROWS if any(x.text in known.ARROWS for x in statement) else known.RELATIONS
        if verbs is known.RELATIONS and any(each.text in LOGIC for each in statement):
            first = next(each for each in statement if each.text in LOGIC)
            yield Link(statement, first, (), conditions)
            continue
        signs, sides = [each for each in statement if each.text in verbs], split(statement, *verbs)
        if not all(sides):
            lonely = signs[max(sides.index([]) - 1, 0)]
            raise NotationError(f"{lonely.text} needs a formula on each side.", lonely)
        for position, (sign, (left, right)) in enumerate(zip(signs, pairwise(sides), strict=True)):
            applying = _applying(conditions, order[id(sign)], order)
            yield Link(left, sign, right, applying, None, position > 0, is_beside and not position)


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
