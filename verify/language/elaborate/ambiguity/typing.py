"""Plain text that has a meaning in the language, but another one where it was copied from."""

import re
from typing import NamedTuple

from certiform.verify.language.elaborate.usage import Usage
from certiform.verify.language.spelling import canonical
from certiform.verify.language.syntax import NotationError, Source

_NAME = r"(?<![\w'])[^\W\d][\w']*"
_TYPINGS = {
    rf"{_NAME}\*(?:\s+[-−]\s|[-−]\s|\s*\+)|(?<!\w)(?P<own>[^\W\d]\w*)\*[-−](?P=own)(?!\w)": (
        "this star may be a product. Name an optimum as in x_star, or write x*(-y)"
    ),
    rf"{_NAME}\^[-+−](?=\s*[-+−])": "this sign may start an exponent. Name a point as in x_plus",
    r"(?:\^|\*\*)[-−]?1/[0-9]+": "this may be a root or a quotient. Write x^(1/2), or x/2",
    rf"{_NAME}\*[-−]?[0-9]+,0[0-9]+|(?<![\w.])[0-9]+,0[0-9]+": (
        "this comma may part two numbers. Write 1000 or 0.05, or put a space after it"
    ),
    r"(?<![\w.])[0-9.]+%(?=\s+[-+−]|[-+−]\D)": "% is the remainder. Write 5 per cent as 0.05",
    r"(?<= )(?:\+-|-\+)(?= )": "this may be ±. State the two signs as two formulas",
    r"(?<![\w'])(?P<name>[^\W\d]\w*')\*": "this prime may be a transpose. Write x^T",
    r"(?<!\w)d[^\W\d]?/(?P<name>d[^\W\d])(?!\w|\s*\[)": "this may be a derivative. Write d/dx[f]",
    r"(?<!\w)(?P<name>O|Õ)\*\(": "this may be an order of growth. State the bound with a constant",
}
"""Where a pattern has a `name`, declaring that settles it."""
_PATTERNS = {re.compile(pattern): problem for pattern, problem in _TYPINGS.items()}
_SHIFTED = re.compile(r"(?<!\w)(\w+(?:_[ijkmnstKNT]|[ᵢⱼₖₘₙₜ]))([-+−][0-9]+)(?![\w.])")


class _Place(NamedTuple):
    text: str
    source: Source
    offset: int


def check(source: Source, usage: Usage) -> None:
    names = usage.names
    for pattern, problem in _PATTERNS.items():
        for found in pattern.finditer(source.text):
            name = canonical(found.groupdict().get("name") or "")
            if not (name and name in names.meanings):
                fix = f", or declare {names.context.declare(name, 'real')}" if name else ""
                raise NotationError(problem + fix, _Place(found[0], source, found.start()))
    for found in _SHIFTED.finditer(source.text):
        name, shift = canonical(found[1]), found[2]
        typings = {
            x.at.source.text[x.at.offset :][: len(found[0])] for x in usage.spelt.get(name, ())
        }
        if len(typings) > 1 and not names.is_declared(name):
            raise NotationError(
                f"this may be {name} {shift[0]} {shift[1:]}. If that is meant, put in the spaces. "
                "For a value of a sequence, write x_{t+1}.",
                _Place(found[0], source, found.start()),
            )
