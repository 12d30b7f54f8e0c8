"""Cuts a display into statements, and each chain into its links."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise, takewhile

from certiform.verify.language.tex import vocabulary as known
from certiform.verify.language.tex.cleaning import unknown
from certiform.verify.language.tex.remarks import is_unfinished, warning, without_remark
from certiform.verify.language.tex.tokens import TexError, Token, flattened, split
from certiform.verify.language.tex.vocabulary import BLANKS, LOGIC, OPERATORS, STOPS, VERBS

MAX_PARTS = 500
_FOR_ALL, _AND = r"\forall", r"\and"
_ENDLESS = r"it is not clear where this condition ends. Give each claim a row, or use a colon."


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
    warnings: tuple[str, ...] = ()


@dataclass
class _Block:
    """A row, and the rows that go on with it."""

    tokens: list[Token] = field(default_factory=list)
    flush_left: bool = False
    """Whether its first row had an empty left cell."""
    is_stopped: bool = False
    """Whether its last row ended in punctuation."""
    problem: TexError | None = None


def links(tokens: Sequence[Token], assumed: bool = False) -> list[Link]:
    """Of a cleaned display. What is `assumed` may be a list of conditions, with commas."""
    if sum(1 for x in tokens if x.text in VERBS or x.text in (*BLANKS, "\\\\", ",")) > MAX_PARTS:
        raise TexError(f"a display has at most {MAX_PARTS} rows, cells and relations.", tokens[0])
    found: list[Link] = []
    rows = [without_remark(row) for row in split(tokens, "\\\\")]
    is_one_formula = any(each.text == "\\\\" and "multline" in each.words for each in tokens)
    for block in _blocks([row for row, _ in rows], is_one_formula):
        try:
            found += [
                replace(link, problem=block.problem or link.problem)
                for link in _links(block.tokens, assumed)
            ]
        except TexError as error:
            signs = [each for each in block.tokens if each.text in VERBS] or [error.token]
            found += [Link((), sign, (), problem=block.problem or error) for sign in signs]
    for remark in (each for _, remarks in rows for each in remarks if found):
        at = max((at for at, x in enumerate(found) if x.sign.offset <= remark.offset), default=0)
        found[at] = replace(found[at], warnings=(*found[at].warnings, warning(remark)))
        if assumed:  # Without its condition, a hypothesis would assume too much.
            found[at] = replace(found[at], problem=TexError(warning(remark), remark))
    return found


def has_relation(tokens: Sequence[Token]) -> bool:
    """Outside brackets, or in one that is left open."""
    return any(x.text in VERBS or (x.problem and has_relation(x.inside)) for x in tokens)


def _stripped(tokens: Sequence[Token], stops: Sequence[str] = ()) -> list[Token]:
    kept = [at for at, each in enumerate(tokens) if each.text not in (*BLANKS, *stops)]
    start = next((at for at, each in enumerate(tokens) if each.text not in BLANKS), 0)
    return list(tokens[start : kept[-1] + 1]) if kept else []


def _blocks(rows: Sequence[list[Token]], is_one_formula: bool) -> list[_Block]:
    blocks: list[_Block] = []
    for typed in rows:
        if not (row := _separated(_with_conditions(_stripped(typed, STOPS)))):
            continue
        empty_left = typed[0].text == "&" or is_one_formula
        if blocks and _goes_on(blocks[-1], row, typed, empty_left):
            _extend(blocks[-1], row)
        else:
            blocks.append(_Block(row, typed[0].text == "&"))
        blocks[-1].is_stopped = _stripped(typed)[-1].text in STOPS
    return blocks


def _extend(block: _Block, row: list[Token]) -> None:
    """Some authors repeat the sign at which a row is broken."""
    if any(each.text == "&" for each in (*block.tokens, *row)):
        problem = "chains side by side are ambiguous. Give each a display of its own."
        block.problem = TexError(problem, row[0])
    is_repeated = is_unfinished(block.tokens) and block.tokens[-1].text == row[0].text
    if is_repeated and row[0].text == "-":
        problem = "this minus may only repeat the one above. Drop one, or use brackets."
        block.problem = TexError(problem, row[0])
    if is_repeated:
        block.tokens.pop()
    block.tokens += row


def _goes_on(block: _Block, row: list[Token], typed: list[Token], empty_left: bool) -> bool:
    first = row[0].text
    is_condition = all(each.text == _FOR_ALL for each in row)
    if first in VERBS or first == _AND or is_condition or is_unfinished(block.tokens):
        return True
    if not has_relation(row):
        is_joined = empty_left and has_relation(block.tokens) and not block.is_stopped
        if first not in OPERATORS and not is_joined:
            block.tokens.append(row[0].saying(";"))
        return True
    if first in OPERATORS and first != "-":
        return True
    if not has_relation(block.tokens):
        return first == "-" or all(each.text == _FOR_ALL for each in block.tokens)
    if not empty_left or (first != "-" and (block.flush_left or block.is_stopped)):
        return False
    is_indented = known.GAP in (each.text for each in takewhile(lambda x: x.text in BLANKS, typed))
    if first != "-" or block.is_stopped or (block.flush_left and not is_indented):
        fix = r"Start it with \quad and a sign, or put the & before its relation."
        block.problem = TexError(f"this row may go on with the last, or not. {fix}", row[0])
    return True


def _with_conditions(row: list[Token]) -> list[Token]:
    """Each \\forall becomes one token, with its condition inside."""
    if row and row[0].text == _FOR_ALL:
        for ends in (":",), BLANKS, (",",):
            cuts = [at for at, each in enumerate(row) if each.text in ends and at > 1]
            cut = (max if ends == (",",) else min)(cuts, default=0)
            is_range = any(each.text == r"\dots" for each in row[cut - 1 : cut + 2])
            is_list = ends == (",",) and not has_relation(row[:cut])
            if cut and has_relation(row[cut:]) and not is_range and not is_list:
                opening = row[0]._replace(inside=tuple(_stripped(row[1:cut], STOPS)), closer=":")
                if ends == (",",) and not _only_bounds(split(opening.inside, ",")[1:]):
                    opening = opening.refused(_ENDLESS)
                return [opening, *_with_conditions(_stripped(row[cut + 1 :]))]
    if row[1:] and row[-1].text == "(" and not row[-1].problem and row[-1].inside:
        row = [*row[:-1], *row[-1].inside] if row[-1].inside[0].text == _FOR_ALL else row
    starts = [at for at, each in enumerate(row) if each.text == _FOR_ALL]
    for at, token in enumerate(row[: min(starts, default=len(row))]):
        if at and row[at - 1].text in (*BLANKS, ",") and _is_range(row[at:]):
            row = [*row[:at], token.saying(_FOR_ALL), *row[at:]]
            starts = [at, *(each + 1 for each in starts)]
            break
    conditions = [
        row[start]._replace(inside=tuple(_stripped(row[start + 1 : end], (*STOPS, _AND))))
        for start, end in pairwise([*starts, len(row)])
    ]
    conditions = [_alone(each, each is conditions[-1]) for each in conditions]
    return [*_stripped(row[: min(starts, default=len(row))], STOPS), *conditions]


def _alone(condition: Token, is_last: bool) -> Token:
    """A claim that follows a condition must not be taken for more of it."""
    _, *later = split(condition.inside, *BLANKS)
    clauses = [each for each in split(condition.inside, *BLANKS, ",", _AND) if has_relation(each)]
    cells = [each for cell in later for each in split(cell, ",", _AND) if has_relation(each)]
    has_arrow = any(each.text in known.ARROWS for each in condition.inside)
    if _only_bounds(cells) and not has_arrow and (is_last or not (clauses[1:] or cells)):
        return condition
    return condition.refused(_ENDLESS)


def _only_bounds(clauses: Sequence[Sequence[Token]]) -> bool:
    """Whether each has a plain name for a side, as a condition mostly has."""
    sides = (split(each, *known.RELATIONS, _FOR_ALL) for each in clauses if has_relation(each))
    return all(any(_is_name(x) and not _is_power(x) for x in each) for each in sides)


def _is_power(tokens: Sequence[Token]) -> bool:
    return any(x.text == "^" and y.text not in known.MARKS for x, y in pairwise(tokens))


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
        if token.text in BLANKS:
            blanks.append(token)
            continue
        columns = [each for each in blanks if each.text == "&"]
        if blanks and kept and token.text != _FOR_ALL and not is_unfinished(kept):
            has_own = has_relation(kept) and has_relation(row[at:])
            if token.text in VERBS or (token.text in OPERATORS and not has_own):
                kept += columns[:1] if is_aligned and columns[1:] else []
            elif token.text in OPERATORS and kept[-1].text not in STOPS:
                problem = "it is not clear whether a new statement starts here. Add a comma."
                token = token.refused(problem)
                kept.append(blanks[0].refused(problem))
            elif kept[-1].text != _FOR_ALL:
                kept = [*_stripped(kept, STOPS), columns[0] if columns else token.saying(";")]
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
        if verbs is known.RELATIONS and any(each.text in LOGIC for each in statement):
            first = next(each for each in statement if each.text in LOGIC)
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
    if any(each.text in LOGIC for each in tokens):
        for each in tokens:
            if each.text in (",", ";", "&"):
                raise TexError(r"it is not clear how far the logic reaches. Write \land.", each)
        return [[each.saying(r"\land") if each.text == _AND else each for each in tokens]]
    statements: list[list[Token]] = []
    for clause in split(tokens, _AND):
        parts = [x for part in split(clause, ";", "&") if part for x in _between_commas(part)]
        for part in parts:
            if not any(each.text in VERBS for each in part):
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
        if token.text == "(" and has_relation(token.inside):
            fix = r"Put \forall before a condition, or a reason in \tag{...}."
            return TexError(f"this may be a condition or a reason. {fix}", token)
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
        is_one_way = {*signs} <= {"<", r"\le"} or {*signs} <= {">", r"\ge"}
        is_between = _is_number(split(parts[-1], *known.RELATIONS)[0]) and len(signs) == 2
        in_list |= is_one_way and is_between and not (_is_number(before) or _is_number(after))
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
