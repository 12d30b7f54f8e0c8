"""Measures a space, since a thin one multiplies and a wide one parts two statements."""

import re
from collections import deque

from certiform.verify.language.tex.tokens import Token, spelt

WIDE = 15
"""In mu, of which a \\quad has 18."""
NOTICEABLE = 5
"""Wider than the thin space of a product, so it may be meant as a gap."""
_WIDTHS = {
    **dict.fromkeys((r"\,", r"\thinspace"), 3),
    **dict.fromkeys((r"\:", r"\>", r"\medspace"), 4),
    **dict.fromkeys((r"\;", r"\thickspace"), 5),
    **dict.fromkeys(("~", "\\ ", "\\\n", "\\\t", r"\space"), 6),
    **dict.fromkeys((r"\enspace", r"\enskip"), 9),
}
SPACES = frozenset(_WIDTHS)
_UNITS = {"mu": 1, "pt": 1.8, "ex": 7.7, "em": 18, "mm": 5.1, "cm": 51, "in": 130}
_LENGTH = re.compile(rf"([-+]?(?:[0-9]+\.?[0-9]*|\.[0-9]+))({'|'.join(_UNITS)})")
_MAX_CHARACTERS = 12


def width(token: Token, rest: deque[Token]) -> float | None:
    """None if it is no space. A length that it takes goes from the rest."""
    if token.text in (r"\hspace", r"\mspace"):
        if rest and rest[0].text == "*":
            rest.popleft()
        if not rest or rest[0].text != "{":
            return None
        typed = spelt(rest.popleft().inside).replace(" ", "")
        return _in_mu(found) if (found := _LENGTH.fullmatch(typed)) else WIDE
    if token.text in (r"\kern", r"\mkern", r"\hskip", r"\mskip"):
        typed = "".join(rest[at].text for at in range(min(len(rest), _MAX_CHARACTERS)))
        if found := _LENGTH.match(typed):
            for _ in found[0]:
                rest.popleft()
            return _in_mu(found)
    return _WIDTHS.get(token.text)


def is_spaced(token: Token) -> bool:
    """Whether a space is printed before it."""
    return token.after.endswith("space")


def _in_mu(length: re.Match[str]) -> float:
    """One that is set by hand, and is wider than the space between words, is meant as a gap."""
    size = max(float(length[1]), 0) * _UNITS[length[2]]
    return WIDE if size > _WIDTHS["~"] else size
