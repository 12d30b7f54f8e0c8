"""A paper's own formulas as MathML. Whatever they hold stays text."""

from collections.abc import Iterator, Sequence
from html import escape
from itertools import zip_longest

from certiform.figures.html import mathml_of
from certiform.verify.language.syntax import BY_DEFINITION
from certiform.verify.language.tex import vocabulary as known
from certiform.verify.language.tex.tokens import Token, spelt

_DROPPED = ("&", "\\\\", known.REMARK, known.CAPTION)
_SPELLINGS = {
    **{each: rf"\operatorname{{{each[1:]}}}" for each in (*known.NOT_STANDARD, r"\argmin")},
    r"\trace": r"\operatorname{tr}",
    known.AND: r"\text{ and }",
    known.INDEPENDENT: r"\perp\!\!\!\perp",
    known.INDICATOR: r"\mathbf{1}",
    BY_DEFINITION: r"\triangleq",
}
_TALL = (r"\frac", r"\binom", r"\sum", r"\prod", r"\int")


def typeset(tokens: Sequence[Token]) -> str:
    """Cleaned tokens. What the converter cannot take is shown as it is typed."""
    if not tokens:
        return ""
    return mathml_of(" ".join(_latex(tokens))) or f"<code>{escape(spelt(tokens))}</code>"


def _latex(tokens: Sequence[Token], has_rows: bool = False) -> Iterator[str]:
    for token, after in zip_longest(tokens, tokens[1:]):
        text = _SPELLINGS.get(token.text, token.text)
        text += r"\limits" if text in known.RANGED and after and after.text == "_" else ""
        if token.text in _DROPPED and not (has_rows and token.text in _DROPPED[:2]):
            continue
        if token.closer and token.text != known.FOR_ALL:
            inside = " ".join(_latex(token.inside, token.text.startswith(r"\begin")))
            if token.text in known.BRACKETS and any(each in inside for each in _TALL):
                yield rf"\left{text} {inside} \right{token.closer}"
            elif token.text in known.BRACKETS:  # In a row of their own, bars do not grow.
                yield f"{{{text} {inside} {token.closer}}}"
            else:
                yield f"{text} {inside} {token.closer}"
        elif token.words and token.text in (*known.WORDS_IN, known.FOR_ALL):
            words = "".join(x for x in token.words if x not in "\\{}$%#&^_~")
            yield rf"\text{{{words}}}" if token.text != known.FOR_ALL else rf"\text{{ {words} }}"
            yield from _latex(token.inside) if token.text == known.FOR_ALL else ()
        elif token.bold and (token.is_letter or token.text in known.LETTERS):
            yield rf"{{\boldsymbol{{{text}}}}}"
        else:
            yield text
