"""Pairs plain bars as a reader does, where more than one pairing would parse."""

from collections import deque
from collections.abc import Sequence
from contextlib import suppress

from certiform.verify.language.syntax import NotationError
from certiform.verify.language.tex import vocabulary as known
from certiform.verify.language.tex.brackets import barred, bracketed
from certiform.verify.language.tex.tokens import Token
from certiform.verify.review.parsing.clauses import is_name

_OPENERS = {"|": r"\lvert", r"\|": r"\lVert"}
_LAYOUT = ("\\\\", *known.BLANKS, known.REMARK)


def paired(tokens: Sequence[Token]) -> Sequence[Token]:
    """With its bars folded. If they cannot be, the strict grammar will say why."""
    if not any(each.text in _OPENERS for each in tokens):
        return tokens
    plain = [each for each in tokens if each.text not in _LAYOUT]
    doubled = _doubled(plain)
    if found := _in_turn(plain) or _in_turn(doubled):
        return found
    for reading in (doubled, plain) if len(doubled) < len(plain) else (plain,):
        with suppress(NotationError):
            return barred(reading)
    return tokens


def _doubled(tokens: Sequence[Token]) -> list[Token]:
    """As in ||x||. In |a||b| the first of the two ends an absolute value."""
    kept: list[Token] = []
    unclosed: list[str] = []
    rest = deque(tokens)
    while rest:
        token = rest.popleft()
        is_ended = bool(kept) and kept[-1].text not in (*known.OPERATORS, "|")
        is_pair = bool(rest) and token.text == rest[0].text == "|" and rest[0].after == "nothing"
        if is_pair and not (is_ended and unclosed[-1:] == ["|"]):
            token = token.saying(r"\|")
            rest.popleft()
        if unclosed[-1:] == [token.text]:
            unclosed.pop()
        elif token.text in _OPENERS:
            unclosed.append(token.text)
        kept.append(token)
    return kept


def _in_turn(tokens: Sequence[Token]) -> list[Token] | None:
    """Bars of one sort open and close in turn, unless they may as well be nested."""
    places = [at for at, each in enumerate(tokens) if each.text in _OPENERS]
    if len(places) % 2:
        return None
    directed, is_sum = list(tokens), False
    for number, (start, end) in enumerate(zip(places[::2], places[1::2], strict=True)):
        inside = [each.text for each in tokens[start + 1 : end]]
        if not inside or tokens[start].text != tokens[end].text:
            return None
        is_mark = inside[-2:-1] in (["^"], ["_"]) or inside == [r"\cdot"]
        if inside[0] in ("^", "_") or (inside[-1] in (*known.OPERATORS, ",") and not is_mark):
            return None
        between = tokens[places[2 * number - 1] + 1 : start] if number else ()
        is_attached = bool(between) and between[-1].text not in (*known.OPERATORS, ",")
        if is_attached and (inside[0] in known.SIGNS or (is_sum and is_name(between))):
            return None  # As in |2|x| - 1|, or in |x - a|y|z|.
        is_sum = any(each in known.SIGNS for each in inside)
        opener = _OPENERS[tokens[start].text]
        directed[start] = tokens[start].saying(opener)
        directed[end] = tokens[end].saying(known.BRACKETS[opener])
    return bracketed(directed)


def around_bar(tokens: Sequence[Token]) -> tuple[Sequence[Token], Token, Sequence[Token]] | None:
    """The two sides of a bar that has no partner, as in E[X | Y], {x | x > 0} or KL(p ‖ q)."""
    for reading in tokens, _doubled(tokens):
        for text in (r"\mid", *_OPENERS):
            places = [at for at, each in enumerate(reading) if each.text == text]
            for at in places[:_MAX_BARS:2] if len(places) % 2 else places[: text == r"\mid"]:
                sides = reading[:at], reading[at + 1 :]
                is_ended = all(sides) and (
                    reading[at - 1].text not in (*known.OPERATORS, *known.RELATIONS, ",")
                    or reading[at - 2].text in ("^", "_")
                )
                if is_ended and sides[1][0].text not in "^_" and all(map(_is_closed, sides)):
                    return sides[0], reading[at], sides[1]
    return None


def _is_closed(tokens: Sequence[Token]) -> bool:
    return not any(each.text in _OPENERS for each in paired(tokens))


_MAX_BARS = 20
"""So many of a bracket's bars are tried as the one that parts it."""
