"""Folds each pair of brackets, with what it holds, into one token."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from certiform.verify.language.syntax import NotationError
from certiform.verify.language.tex.tokens import Token
from certiform.verify.language.tex.vocabulary import ALIASES, BRACKETS, PRODUCTS, RELATIONS, SIGNS

MAX_NESTING = 30
TOO_DEEP = f"a formula is nested at most {MAX_NESTING} deep."
_GROUPS = {"{": "}", r"\begin{cases}": r"\end{cases}"}
_BARS = {"|": r"\lvert", r"\|": r"\lVert"}
_MAX_TRIALS = 5_000


def grouped(tokens: Iterable[Token]) -> list[Token]:
    """With TeX's own groups folded, each letter a token, and one spelling for each command."""
    levels: list[list[Token]] = [[]]
    for token in _single(tokens):
        if token.text in _GROUPS.values():
            if not levels[1:]:
                raise NotationError(f"this {token.text} closes nothing.", token)
            inside = levels.pop()
            opener = levels[-1].pop()
            if _GROUPS[opener.text] != token.text:
                raise NotationError(f"this {opener.text} is never closed.", opener)
            token = opener._replace(inside=tuple(inside), closer=token.text)
        levels[-1].append(token)
        if token.text in _GROUPS and not token.closer:
            if len(levels) > MAX_NESTING:
                raise NotationError(TOO_DEEP, token)
            levels.append([])
    outermost, *unclosed = levels
    if unclosed:
        raise NotationError(f"this {outermost[-1].text} is never closed.", outermost[-1])
    return outermost


def _single(tokens: Iterable[Token]) -> Iterator[Token]:
    for token in tokens:
        if token.text.isalpha():
            yield token._replace(text=token.text[:1])
            for at, letter in enumerate(token.text[1:], 1):
                is_typed = token.source.text.startswith(token.text, token.offset)
                offset = token.offset + at if is_typed else token.offset
                yield Token(letter, token.source, offset, "nothing")
        else:
            yield token._replace(text=ALIASES.get(token.text, token.text))


def bracketed(tokens: Iterable[Token]) -> list[Token]:
    """A bracket that is left open spoils the text up to the next aligned relation, and no more."""
    levels: list[list[Token]] = [[]]

    def close(closer: str) -> None:
        inside = levels.pop()
        opener = levels[-1].pop()._replace(inside=tuple(inside), closer=closer)
        unclosed = f"the bracket {opener.text} is never closed. Add {BRACKETS[opener.text]}."
        levels[-1].append(opener if closer else opener.refused(unclosed))

    for token in tokens:
        if token.text in RELATIONS and levels[-1] and levels[-1][-1].text in ("&", "\\\\"):
            breaks: list[Token] = []
            while levels[1:] and levels[-1] and levels[-1][-1].text in ("&", "\\\\"):
                breaks.insert(0, levels[-1].pop())
            while levels[1:]:
                close("")
            levels[-1] += breaks
        if token.text not in BRACKETS.values():
            levels[-1].append(token)
        elif levels[1:]:
            close(token.text)
        else:
            levels[-1].append(token.refused(f"the bracket {token.text} was never opened."))
        if token.text in BRACKETS and not token.closer:
            if len(levels) > MAX_NESTING:
                raise NotationError(TOO_DEEP, token)
            levels.append([])
    while levels[1:]:
        close("")
    return levels.pop()


def barred(tokens: Sequence[Token]) -> list[Token]:
    """A plain bar may open or close. They are folded if only one way of pairing them reads."""
    bars = [token for token in tokens if token.text in _BARS]
    if not bars:
        return list(tokens)
    ways = list(islice(_pairings(tokens), 2))
    if len(ways) != 1:
        cause = "can be paired in two ways" if ways else "do not pair up"
        fix = r"Write \lvert x \rvert, or \lVert x \rVert for a norm."
        raise NotationError(f"the bars here {cause}. {fix}", bars[0])
    opens = iter(ways.pop())

    def directed(bar: Token) -> Token:
        return bar.saying(_BARS[bar.text] if next(opens) else BRACKETS[_BARS[bar.text]])

    return bracketed(directed(token) if token.text in _BARS else token for token in tokens)


def _pairings(tokens: Sequence[Token]) -> Iterator[tuple[bool, ...]]:
    """For each bar, whether it opens."""
    places = [at for at, token in enumerate(tokens) if token.text in _BARS]
    texts = ["+", *(token.text for token in tokens), ")"]
    waiting: list[tuple[tuple[bool, ...], tuple[str, ...]]] = [((), ())]
    for _ in range(_MAX_TRIALS):
        if not waiting:
            return
        choices, unclosed = waiting.pop()
        if len(unclosed) > len(places) - len(choices):
            continue
        if len(choices) == len(places):
            yield choices
            continue
        at = places[len(choices)]
        before, bar, after = texts[at : at + 3]
        is_mark = at > 1 and texts[at - 1] in ("^", "_")
        ended = is_mark or before not in (*SIGNS, *PRODUCTS, "/", ",")
        ended = not choices[-1] if before in _BARS else ended
        may_close = ended and unclosed[-1:] == (bar,)
        if may_close:
            waiting.append(((*choices, False), unclosed[:-1]))
        starts = after not in (*PRODUCTS, "/", ",", ")", "^", "_", "!")
        if starts and not (may_close and after in (*SIGNS, *_BARS)):
            waiting.append(((*choices, True), (*unclosed, bar)))
    raise NotationError(r"there are too many plain bars. Write \lvert x \rvert.", tokens[places[0]])
