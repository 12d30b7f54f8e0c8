"""Cuts a row into its statements and its conditions, at commas, gaps and words."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from certiform.verify.language.syntax import NotationError
from certiform.verify.language.tex import vocabulary as known
from certiform.verify.language.tex.cleaning import unknown
from certiform.verify.language.tex.tokens import Token, split
from certiform.verify.language.tex.vocabulary import AND, BLANKS, FOR_ALL, LOGIC, STOPS, VERBS

ENDLESS = r"it is not clear where this condition ends. Give each claim a row, or use a colon."


def has_relation(tokens: Sequence[Token]) -> bool:
    """Outside brackets, or in one that is left open."""
    return any(x.text in VERBS or (x.problem and has_relation(x.inside)) for x in tokens)


def stripped(tokens: Sequence[Token], stops: Sequence[str] = ()) -> list[Token]:
    kept = [at for at, each in enumerate(tokens) if each.text not in (*BLANKS, *stops)]
    start = next((at for at, each in enumerate(tokens) if each.text not in BLANKS), 0)
    return list(tokens[start : kept[-1] + 1]) if kept else []


def with_conditions(row: list[Token]) -> list[Token]:
    """Each \\forall becomes one token, with its condition inside."""
    if row and row[0].text == FOR_ALL:
        for ends in (":",), BLANKS, (",",):
            cuts = [at for at, each in enumerate(row) if each.text in ends and at > 1]
            cut = (max if ends == (",",) else min)(cuts, default=0)
            is_range = any(each.text == r"\dots" for each in row[cut - 1 : cut + 2])
            is_list = ends == (",",) and not has_relation(row[:cut])
            if cut and has_relation(row[cut:]) and not is_range and not is_list:
                inside = tuple(stripped(row[1:cut], STOPS))
                opening = row[0]._replace(inside=inside, closer=row[cut].text)
                return [opening, *with_conditions(stripped(row[cut + 1 :]))]
    if row[1:] and row[-1].text == "(" and not row[-1].problem and row[-1].inside:
        row = [*row[:-1], *row[-1].inside] if row[-1].inside[0].text == FOR_ALL else row
    starts = [at for at, each in enumerate(row) if each.text == FOR_ALL]
    for at, token in enumerate(row[: min(starts, default=len(row))]):
        if at and row[at - 1].text in (*BLANKS, ",") and _is_range(row[at:]):
            row = [*row[:at], token.saying(FOR_ALL), *row[at:]]
            starts = [at, *(each + 1 for each in starts)]
            break
    conditions = [
        row[start]._replace(inside=tuple(stripped(row[start + 1 : end], (*STOPS, AND))))
        for start, end in pairwise([*starts, len(row)])
    ]
    conditions = [_alone(each, each is conditions[-1]) for each in conditions]
    return [*stripped(row[: min(starts, default=len(row))], STOPS), *conditions]


def _alone(condition: Token, is_last: bool) -> Token:
    """A claim that follows a condition must not be taken for more of it."""
    clauses = [x for x in split(condition.inside, *BLANKS, ",", AND) if has_relation(x)]
    texts = [each.text for each in condition.inside]
    starts_anew = len(clauses) == 2 and (",", AND) in pairwise(x for x in texts if x not in BLANKS)
    is_aligned = any(x == "&" and y in VERBS for x, y in pairwise(texts))
    is_stopped = any(x == "." and y in BLANKS for x, y in pairwise(texts))
    may_have_ended = bool(clauses[1:]) and (is_aligned or is_stopped or not is_last)
    if starts_anew or may_have_ended or {*texts} & {*known.ARROWS}:
        return condition.refused(ENDLESS)
    return condition


def _is_range(tokens: Sequence[Token]) -> bool:
    """As "i = 1, ..., n" is, after a formula."""
    texts = [each.text for each in tokens]
    return texts[1:2] == ["="] and r"\dots" in texts and not has_relation(tokens[2:])


def statements(tokens: list[Token]) -> Iterator[tuple[list[Token], bool]]:
    """Each, and whether only a comma or a gap parts it from the one before."""
    if any(each.text in LOGIC for each in tokens):
        yield _logical(tokens), False
        return
    clauses = [split(clause, ";", "&") for clause in split(tokens, AND)]
    found = [[x for part in cells if part for x in _between_commas(part)] for cells in clauses]
    if not any(found):
        raise _no_relation(tokens)
    for part in (part for parts in found for part in parts):
        if not any(each.text in VERBS for each in part):
            raise _no_relation(part)
    yield from ((part, at > 0) for parts in found for at, part in enumerate(parts))


def _logical(tokens: list[Token]) -> list[Token]:
    """Commas may join the premises of an implication, as "and" does."""
    premises, *others = split(tokens, r"\implies")
    if len(others) == 1 and premises and not any(each.text in LOGIC for each in premises):
        parts = (x for clause in split(premises, AND) if clause for x in _between_commas(clause))
        joined = [x for part in parts for x in (part[0].saying(AND), *part)]
        tokens = [*joined[1:], *tokens[len(premises) :]]
        later = tokens[len(joined) - 1 :]
    else:
        later = tokens
    for each in tokens:
        if each.text in (";", "&") or (each.text == "," and each in later):
            raise NotationError(r"it is not clear how far the logic reaches. Write \land.", each)
    return [each.saying(r"\land") if each.text == AND else each for each in tokens]


def _no_relation(tokens: Sequence[Token]) -> NotationError:
    for token in tokens:
        if token.problem or token.text in (*known.REFUSED, r"\text"):
            return NotationError(unknown(token), token)
        if token.text == "(" and has_relation(token.inside):
            fix = r"Put \forall before a condition, or a reason in \tag{...}."
            return NotationError(f"this may be a condition or a reason. {fix}", token)
    problem = r"this has no relation, such as = or \le, and no sign joins it to the rest."
    return NotationError(problem, tokens[0])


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
            raise NotationError(f"this comma is ambiguous. {fix}", comma)
        in_number = parts[-1][-1].is_digit and part[0].is_digit and part[0].after == "nothing"
        in_list = _is_name(before) and _is_name(after) and {*signs} <= {*known.ORDERS}
        is_one_way = {*signs} <= {"<", r"\le"} or {*signs} <= {">", r"\ge"}
        is_between = _is_number(split(parts[-1], *known.RELATIONS)[0]) and len(signs) == 2
        in_list |= is_one_way and is_between and not (_is_number(before) or _is_number(after))
        if in_list or (in_number and all(each.is_digit for each in after[:3]) and after[2:]):
            fix = r"Write each formula in full, with \text{and} between them."
            raise NotationError(f"this comma may part two formulas, or not. {fix}", comma)
        parts.append(part)
    return parts


def _is_number(tokens: Sequence[Token]) -> bool:
    return all(each.is_digit or each.text == "." for each in tokens)


def _is_name(tokens: Sequence[Token]) -> bool:
    texts = [each.text for each in tokens if each.text not in known.ACCENTS and each.text != "'"]
    is_letter = bool(texts) and (
        texts[0].isalpha() or texts[0] in (*known.LETTERS, r"\mathrm", "{")
    )
    return is_letter and all(text in ("_", "^") for text in texts[1::2])
