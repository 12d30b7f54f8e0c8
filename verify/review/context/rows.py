"""Cuts a display at the prose between its rows, and gives each link its labels and references."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import count, pairwise

from certiform.verify.language.tex.source.document import Display
from certiform.verify.language.tex.source.prose import Inline
from certiform.verify.language.tex.source.stream import DEPTHS, Stream, UnclosedError, joined
from certiform.verify.language.tex.tokens import Token, spelt
from certiform.verify.review.context.formulas import Formula, Row
from certiform.verify.review.entries import Parsed
from certiform.verify.review.parsing.links import parsed

REFERENCE = re.compile(r"\\(?!href|pageref)[a-zA-Z]*ref(?:range)?")
_BETWEEN = (r"\intertext", r"\shortintertext")
_BESIDE = (r"\text", r"\mbox", r"\tag", r"\textrm")
_BY_ROW = re.compile(r"\\begin\{(?:align|gather|eqnarray|flalign|alignat|IEEEeqnarray)\*?\}")
"""The environments in which each row has a number of its own."""
_TYPED = re.compile(r"\b(?:lemma|theorem|proposition) [\d.]*\d|\(\d+\)")


@dataclass
class _Line:
    """One row as it is typeset."""

    piece: int
    """How many stretches of prose stand above it."""
    tokens: list[Token] = field(default_factory=list)
    labels: list[str] = field(default_factory=list)
    cites: list[str] = field(default_factory=list)
    asides: list[list[Token]] = field(default_factory=list)
    is_numbered: bool = True

    def add(self, token: Token, stream: Stream, is_outermost: bool) -> None:
        self.is_numbered &= token.text not in (r"\nonumber", r"\notag", r"\tag")
        if token.text == r"\label":
            self.labels.append(joined(_argument(stream)))
            return
        self.tokens.append(token)
        if REFERENCE.fullmatch(token.text):
            self.cites += joined(_argument(stream, only_looks=True)).split(",")
        elif token.text in _BESIDE:
            aside = _argument(stream, only_looks=True)
            typed = spelt(aside).lower().replace("~", " ")
            self.asides += [aside] if is_outermost else []
            self.cites += _TYPED.findall(typed)
            self.labels += [f"({typed})"] if token.text == r"\tag" and typed.isalnum() else []


class Numbering:
    """Counts equations as the standard classes do, so that "(3)" can be looked up."""

    def __init__(self) -> None:
        self._numbers = count(1)

    def pieces(self, display: Display) -> Iterator[Token | Inline | Formula]:
        """Its rows, with the prose between them."""
        lines, between = _lines(display)
        is_by_row = bool(_BY_ROW.fullmatch(display.opener.text))
        if re.fullmatch(r"\\begin\{(?!display)\w+\}", display.opener.text):
            for line in lines if is_by_row else lines[-1:]:
                line.labels += [f"({next(self._numbers)})"] if line.is_numbered else []
        rows = [*_rows(parsed(display.tokens), lines, is_by_row)]
        for piece, prose in enumerate([*between, []]):
            tokens = [x for line in lines if line.piece == piece for x in line.tokens]
            own = [row for row, line in rows if line.piece == piece]
            yield from [Formula(tokens, own, display)] if tokens or own else []
            yield from in_prose(prose)


def _lines(display: Display) -> tuple[list[_Line], list[list[Token]]]:
    """With the stretches of prose between them."""
    lines, between = [_Line(0)], list[list[Token]]()
    stream = Stream(each for each in display.tokens if each is not display.opener)
    braces = environments = 0
    while token := stream.take():
        braces += DEPTHS.get(token.text, 0)
        environments += token.text.startswith(r"\begin{") - token.text.startswith(r"\end{")
        if token.text in _BETWEEN or token.text == "\\\\":
            between += [_argument(stream)] if token.text in _BETWEEN else []
            lines[-1].is_numbered &= bool(lines[-1].tokens) and not environments
            lines.append(_Line(len(between)))
        else:
            lines[-1].add(token, stream, is_outermost=not braces)
    return lines, between


def _argument(stream: Stream, only_looks: bool = False) -> list[Token]:
    with suppress(UnclosedError), stream.attempt(only_looks):
        stream.skip("*")
        return stream.argument()
    return []


def _starts(links: Sequence[Parsed], lines: Sequence[_Line]) -> Iterator[int]:
    """The line of each link's sign."""
    places = [{(x.source, x.offset) for x in line.tokens} for line in lines]
    at = 0
    for link in links:
        place = link.sign.source, link.sign.offset
        yield (at := next((x for x in range(at, len(lines)) if place in places[x]), at))


def _rows(
    links: Sequence[Parsed], lines: Sequence[_Line], is_by_row: bool
) -> Iterator[tuple[Row, _Line]]:
    """A link has the references of its own lines, and the labels of its whole chain."""
    starts = [*_starts(links, lines)]
    ends = [max(start + 1, end) for start, end in pairwise([*starts, len(lines)])]
    firsts = [at for at, link in enumerate(links) if not (at and link.continues)]
    for first, stop in pairwise([*firsts, len(links)]):
        chain = lines[starts[first] if first else 0 : ends[stop - 1]] if is_by_row else lines
        for at in range(first, stop):
            own = lines[starts[at] : ends[at]]
            labels = [*dict.fromkeys(x for line in (*own, *chain) for x in line.labels)]
            cites = [x for line in own for x in line.cites]
            yield Row(links[at], labels, cites, [x for line in own for x in line.asides]), own[0]


def in_prose(tokens: Sequence[Token]) -> Iterator[Token | Inline]:
    """Words inside a display, with their formulas set apart."""
    formula: list[Token] | None = None
    for token in tokens:
        if token.text in ("$", r"\(", r"\)"):
            yield from [Inline(tuple(formula))] if formula else []
            formula = [] if formula is None else None
        elif formula is None:
            yield token
        else:
            formula.append(token)
